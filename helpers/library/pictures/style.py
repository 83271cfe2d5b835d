"""One look for every chart, and a renderer that needs no network."""

import base64
from typing import Any

import altair as alt

from helpers.library.pictures import tooltips
from helpers.library.pictures.names import plain
from helpers.library.pictures.stills import still

VEGA_LITE = "application/vnd.vegalite.v5+json"  # JupyterLab draws this type itself
WIDTH = 480
EXACT = ",.6~g"  # for chosen ticks; without a precision, Vega can print 250 as 3e+2

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, SKY, RED = "#0072B2", "#E69F00", "#009E73", "#56B4E9", "#D55E00"
PINK, SAND, GREY, INK = "#CC79A7", "#A69B28", "#8C8C8C", "#222222"
CONDITIONS = {
    "original": GREEN,
    "plausible": SKY,
    "matched": BLUE,
    "signed": SAND,
    "random": PINK,
    "llr": ORANGE,
    "loose": "#8C510A",
    "jabberwocky": RED,
    "shuffled": "#7B68B5",
    "chain": GREY,
}
CLASSES = {"open–open": RED, "closed–open": BLUE, "closed–closed": GREY}
SOURCES = {"ours": BLUE, "the paper's": ORANGE, "majority": GREY, "guessing": GREY}
RECIPES = {"pet": PINK, "pet_lean": GREEN}
VERSIONS = {"real": GREEN, "nonsense": ORANGE, "nonce": ORANGE, "pseudowords": RED}
PROBES = {"distance": BLUE, "neighbour": ORANGE, "labelled": GREEN, "depprobe": PINK}
_KNOWN = VERSIONS | CONDITIONS | CLASSES | SOURCES | RECIPES
_KNOWN |= {plain(name): colour for name, colour in (CONDITIONS | PROBES).items()}


def colours(values: Any) -> alt.Scale:
    """A scale on which a condition, word class, source or recipe always has its own colour."""
    names = list(dict.fromkeys(values))
    palette = (BLUE, ORANGE, GREEN, PINK, SKY, RED, SAND, INK, GREY)
    spare = [c for c in palette if c not in {_KNOWN.get(name) for name in names}] * (1 + len(names))
    return alt.Scale(domain=names, range=[_KNOWN.get(name) or spare.pop(0) for name in names])


def _theme() -> Any:
    text = {"labelFontSize": 12, "titleFontSize": 12, "titleFontWeight": "normal"}
    lines = {"domainColor": "#bbb", "tickColor": "#bbb"}
    return {
        "config": {
            "background": "white",
            "font": "Helvetica, Arial, sans-serif",
            "padding": 10,
            "tooltipFormat": {"numberFormat": ",.3~f"},  # for those that a box plot makes itself
            "view": {"stroke": None, "continuousWidth": WIDTH, "continuousHeight": 220},
            "axis": text | {"gridColor": "#ececec", "labelLimit": 300} | lines,
            "legend": text | {"orient": "top", "title": None, "labelLimit": 260},
            "header": text | {"labelFontWeight": "bold", "labelLimit": 300},
            "title": {"anchor": "start", "fontSize": 14, "offset": 10},
        }
    }


def themed(chart: Any) -> Any:
    """The chart with the book's look, whatever theme the user's Altair has."""
    return chart.properties(config=_theme()["config"])


def for_browsers(spec: dict[str, Any]) -> dict[str, Any]:
    return tooltips.readable(spec) | {"$schema": "https://vega.github.io/schema/vega-lite/v5.json"}


def bundle(spec: dict[str, Any], **_: Any) -> dict[str, Any]:
    """The spec for browsers, and a picture for viewers that cannot draw one."""
    spec = for_browsers(spec)
    picture = base64.b64encode(still(spec, "png")).decode()
    return {VEGA_LITE: spec, "image/png": picture, "text/plain": spec.get("description", "A chart")}


def install() -> None:
    alt.renderers.register("colorless", bundle)
    alt.renderers.enable("colorless")
    alt.data_transformers.disable_max_rows()
    alt.theme.register("colorless", enable=True)(_theme)

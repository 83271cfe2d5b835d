"""A chart as a file. Drawing is slow, so each is drawn once and kept in the cache."""

from importlib.metadata import version
from typing import Literal

from helpers.library.pictures import specs
from helpers.library.pictures.specs import Spec
from helpers.library.store import cache

Ending = Literal["svg", "png", "pdf"]


def _with_choices(spec: Spec) -> Spec:
    """A still picture has no menus, so it says where they stood."""
    if not (chosen := specs.choices(spec)):
        return spec
    title = spec.get("title") or " "  # without a title, Vega-Lite drops the subtitle
    title = title if isinstance(title, dict) else {"text": title}
    return spec | {"title": title | {"subtitle": chosen}}


def still(spec: Spec, ending: Ending, scale: int = 1) -> bytes:
    def convert() -> bytes:
        import vl_convert

        if ending == "svg":
            return vl_convert.vegalite_to_svg(_with_choices(spec), allowed_base_urls=[]).encode()
        svg = still(spec, "svg").decode()
        return vl_convert.svg_to_png(svg, scale) if ending == "png" else vl_convert.svg_to_pdf(svg)

    entry = cache.entry("picture-2", version("vl-convert-python"), spec, ending, scale)
    return cache.remember(entry, convert)

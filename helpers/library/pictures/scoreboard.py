"""A chart of accuracies, in which every score stands beside what guessing would get."""

import math
from typing import Any

import altair as alt
import pandas as pd

from helpers.library.pictures import charts, style, ways
from helpers.library.pictures.ways import GUESSING, PAPER

_OURS = [
    (style.BLUE, "circle"),
    (style.PINK, "triangle-up"),
    (style.GREEN, "cross"),
    (style.SKY, "triangle-down"),
    (style.RED, "triangle-right"),
    (style.SAND, "triangle-left"),
]
_FIXED = {PAPER: (style.ORANGE, "diamond"), GUESSING: (style.GREY, "square")}


def _interval(low: float, high: float) -> str:
    return "none" if math.isnan(low) else f"{low:.1%} to {high:.1%}"


def scoreboard(
    data: pd.DataFrame,
    y: str,
    series: str,
    *,
    guess: str | None = None,
    paper: str | None = None,
    title: str = "Test items answered rightly",
    menu: str | None = None,
    panels: str | None = None,
) -> Any:
    """Shares in `value`, with any `low` and `high`. Each series has its own line within a row.

    The series called `GUESSING` is a grey bar behind the others, and `PAPER` is a diamond.
    Either can come from a column instead, named by `guess` or `paper`.
    """
    rows = data.drop_duplicates([name for name in (menu, panels, y) if name])
    for name, column in ((PAPER, paper), (GUESSING, guess)):
        if column:
            marks = rows.assign(**{series: name}, value=rows[column], low=math.nan, high=math.nan)
            data = pd.concat([data, marks])
    columns = [name for name in dict.fromkeys([menu, panels, y, series]) if name]
    data = data.reindex(columns=[*columns, "value", "low", "high"]).dropna(subset="value")
    data = data.astype(dict.fromkeys(["value", "low", "high"], float))
    data["interval"] = list(map(_interval, data.low, data.high))

    present = list(data[series].unique())
    ours = [name for name in present if name not in _FIXED]
    looks = {name: _OURS[i % len(_OURS)] for i, name in enumerate(ours)}
    looks |= {name: look for name, look in _FIXED.items() if name in present}
    colours = alt.Scale(domain=list(looks), range=[colour for colour, _ in looks.values()])
    shapes = alt.Scale(domain=list(looks), range=[shape for _, shape in looks.values()])
    lines = [name for name in looks if name != GUESSING]

    axis = alt.Axis(format=".0%", tickCount=5)
    x = alt.X("value:Q", title=title, scale=alt.Scale(domain=[0, 1]), axis=axis)
    bands = alt.Scale(type="band", paddingInner=0.3, paddingOuter=0.15)
    base = alt.Chart().encode(
        y=alt.Y(f"{y}:N", sort=list(data[y].unique()), title=None, scale=bands),
        tooltip=[
            *(alt.Tooltip(f"{name}:N") for name in columns if name != menu),
            alt.Tooltip("value:Q", title="right", format=".1%"),
            alt.Tooltip("interval:N", title="95% interval"),
        ],
    )
    legend = alt.Legend(columns=2 if len(looks) > 3 else 3)
    guessed = base.transform_filter(alt.datum[series] == GUESSING)
    scored = base.transform_filter(alt.datum[series] != GUESSING).encode(
        yOffset=alt.YOffset(f"{series}:N", scale=alt.Scale(domain=lines)),
        color=alt.Color(f"{series}:N", scale=colours, legend=legend),
    )
    chart = alt.layer(
        guessed.mark_bar(color=style.GREY, opacity=0.3).encode(x=x),
        scored.mark_rule(strokeWidth=1.5).encode(x=alt.X("low:Q", title=title), x2="high:Q"),
        scored.mark_point(size=70, filled=True, opacity=1).encode(
            x=x, shape=alt.Shape(f"{series}:N", scale=shapes)
        ),
        data=data,
    )
    step = max(22, 14 * len(lines) + 2)
    chart = chart.properties(width=style.WIDTH - 80, height={"step": step, "for": "position"})
    if panels:
        return charts.in_panels(chart, data, panels)
    return charts.with_menus(chart, data, [menu]) if menu and data[menu].nunique() > 1 else chart


def ranking(means: pd.DataFrame, model: str) -> Any:
    """A row for the code in each `method`, and the score of "majority" behind every row."""
    is_guess = means.method == "majority"
    rows = means if is_guess.all() else means[~is_guess]
    rows = rows.assign(method=rows.method.map(ways.name), guess=means.value[is_guess].max())
    return scoreboard(rows.assign(by=model), "method", "by", guess="guess")


def differences(data: pd.DataFrame, y: str, title: str, **options: Any) -> Any:
    """Differences of shares, as points on either side of zero."""
    points = {name: 100 * data[name] for name in ("value", "low", "high")}
    return charts.estimates(data.assign(**points), y, f"{title} (points)", rule=0, **options)

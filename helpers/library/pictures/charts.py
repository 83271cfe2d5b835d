"""Charts of scores. Each takes a tidy table."""

from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import Any

import altair as alt
import pandas as pd

from helpers.library.pictures import specs, style


def _only(data: pd.DataFrame, *names: str | None) -> pd.DataFrame:
    return data[[name for name in dict.fromkeys(names) if name and name in data]]


def _order(values: pd.Series) -> list[Any]:
    return list(dict.fromkeys(values))


def in_panels(chart: Any, data: pd.DataFrame, panels: str) -> Any:
    """The chart once for each value of the column `panels`, one below the other."""
    header = alt.Header(labelOrient="top", labelAnchor="start", labelAngle=0, labelPadding=4)
    order = _order(data[panels])
    return chart.facet(row=alt.Row(f"{panels}:N", sort=order, title=None, header=header))


def estimates(
    data: pd.DataFrame,
    y: str,
    title: str,
    *,
    value: str = "value",
    colour: str | None = None,
    panels: str | None = None,
    rule: float | None = None,
    bars: bool = False,
    menu: str | None = None,
) -> Any:
    """Dots or bars with their intervals, one row for each value of `y`."""
    data = _only(data, menu, panels, y, colour, value, "low", "high")
    grouped = colour not in (None, y) and data.duplicated([n for n in (panels, y) if n]).any()
    channels: dict[str, Any] = {"y": alt.Y(f"{y}:N", sort=_order(data[y]), title=None)}
    if grouped:
        channels["yOffset"] = alt.YOffset(f"{colour}:N", sort=_order(data[colour]))
    base = alt.Chart().encode(**channels, tooltip=list(data))
    paint: Any = alt.value(style.BLUE)
    if colour:
        legend = alt.Legend(columns=4) if grouped or colour not in (y, "condition") else None
        paint = alt.Color(f"{colour}:N", scale=style.colours(data[colour]), legend=legend)
    x = alt.X(
        f"{value}:Q",
        title=title,
        scale=alt.Scale(zero=bars or rule == 0),
        axis=alt.Axis(tickCount=6),
    )
    marks = base.mark_bar() if bars else base.mark_circle(size=70, opacity=1)
    layers = [marks.encode(x=x, color=paint)]
    if "low" in data:
        whiskers = base.mark_rule(strokeWidth=1.5)
        whiskers = whiskers.encode(x=alt.X("low:Q", title=title), x2="high:Q")
        layers.append(whiskers.encode(color=alt.value(style.INK) if bars else paint))
    if rule is not None:
        layers.insert(
            0, alt.Chart().mark_rule(color=style.GREY, strokeDash=[4, 3]).encode(x=alt.datum(rule))
        )
    rows = data[y].nunique() * (max(26, 13 * data[colour].nunique() + 8) if grouped else 22)
    chart = alt.layer(*layers, data=data).properties(width=style.WIDTH - 80, height=rows)
    if panels:
        return in_panels(chart, data, panels)
    return with_menus(chart, data, [menu]) if menu else chart


def drops(table: pd.DataFrame, y: str, **options: Any) -> Any:
    """Bars for the rows of `helpers.drop`, in points."""
    value, low, high = (100 * table[name] for name in ("drop", "drop_low", "drop_high"))
    data = table.assign(value=value, low=low, high=high)
    return estimates(data, y, "Drop in UUAS (points)", bars=True, **options)


def curves(
    data: pd.DataFrame,
    x: str,
    x_title: str,
    title: str,
    *,
    colour: str | None = None,
    panels: str | None = None,
    log: bool = False,
    menus: Sequence[str] = (),
) -> Any:
    """Lines with interval bands."""
    data = _only(data, *menus, panels, colour, x, "value", "low", "high")
    axis = alt.Axis(values=sorted(data[x].unique().tolist()), format=style.EXACT, grid=False)
    paint: Any = alt.value(style.BLUE)
    if colour:
        legend = alt.Legend(symbolOpacity=1, columns=2)
        paint = alt.Color(f"{colour}:N", scale=style.colours(data[colour]), legend=legend)
    base = alt.Chart(data).encode(
        x=alt.X(
            f"{x}:Q",
            title=x_title,
            axis=axis,
            scale=alt.Scale(type="log" if log else "linear", nice=False),
        ),
        color=paint,
        tooltip=list(data),
    )
    scale = alt.Scale(zero=False)
    band = base.mark_area(opacity=0.18).encode(
        y=alt.Y("low:Q", title=title, scale=scale), y2="high:Q"
    )
    line = base.mark_line(point=True).encode(y=alt.Y("value:Q", title=title, scale=scale))
    chart = band + line if "low" in data else line
    if panels:
        return in_panels(chart, data, panels)
    return with_menus(chart, data, [name for name in menus if data[name].nunique() > 1])


def counts(data: pd.DataFrame, y: str, value: str, title: str) -> Any:
    """Bars with their numbers."""
    base = alt.Chart(_only(data, y, value)).encode(
        x=alt.X(f"{value}:Q", title=title, axis=alt.Axis(tickCount=5)),
        y=alt.Y(f"{y}:N", sort=_order(data[y]), title=None),
        tooltip=[y, value],
    )
    numbers = base.mark_text(align="left", dx=4).encode(text=alt.Text(f"{value}:Q", format=","))
    return (base.mark_bar(color=style.BLUE) + numbers).properties(
        width=style.WIDTH - 140, height=alt.Step(24)
    )


def losses(relations: pd.DataFrame, menu: str) -> Any:
    """Accuracy by relation: filled up to the twins' score, outlined up to the originals'."""
    data = _only(relations, menu, "relation", "word_classes", "edges", "original", "substituted")
    scale = style.colours(data.word_classes.sort_values())
    data = data.assign(loss=data.original - data.substituted)
    order = alt.EncodingSortField("loss", op="max", order="descending")
    base = alt.Chart().encode(
        y=alt.Y("relation:N", sort=order, title=None), tooltip=list(data.drop(columns=menu))
    )
    x = alt.X("substituted:Q", title="Share of edges found", scale=alt.Scale(domain=[0, 1]))
    filled = base.mark_bar().encode(x=x, color=alt.Color("word_classes:N", scale=scale))
    outline = base.mark_bar(filled=False, stroke=style.INK, strokeWidth=1).encode(x="original:Q")
    chart = alt.layer(filled, outline, data=data)
    chart = chart.properties(width=style.WIDTH - 60, height=alt.Step(19))
    return with_menus(chart, data, [menu]) if data[menu].nunique() > 1 else chart


def grid(
    data: pd.DataFrame, x: str, y: str, value: str, title: str, *, spec: str = ".2f", step: int = 44
) -> Any:
    """A heat map with its numbers."""
    base = alt.Chart(data).encode(
        x=alt.X(f"{x}:N", sort=_order(data[x]), axis=alt.Axis(labelAngle=-35), title=x),
        y=alt.Y(f"{y}:N", sort=_order(data[y]), title=y),
        tooltip=list(data),
    )
    colour = alt.Color(
        f"{value}:Q", scale=alt.Scale(scheme="blues"), legend=alt.Legend(title=title)
    )
    # The scale follows the rows that a menu leaves, so the choice of ink has to follow them too.
    ranged = base.transform_joinaggregate(palest=f"min({value})", darkest=f"max({value})")
    dark = alt.datum[value] > alt.datum.palest * 0.4 + alt.datum.darkest * 0.6
    numbers = ranged.mark_text(fontSize=11).encode(
        text=alt.Text(f"{value}:Q", format=spec),
        color=alt.condition(dark, alt.value("white"), alt.value(style.INK)),
    )
    known = f"isValid(datum['{value}'])"
    chart = base.mark_rect().encode(color=colour) + numbers.transform_filter(known)
    return chart.properties(width=alt.Step(step), height=alt.Step(24))


def with_menus(
    chart: Any, data: pd.DataFrame, menus: Sequence[str], slider: str | None = None
) -> Any:
    """Show only the rows picked in drop-down menus and on a slider. Needs no kernel."""
    for i, name in enumerate(menus):
        options = _order(data[name])
        # Options go by number, so that no text from the data ends up in an expression.
        menu = alt.binding_select(
            options=list(range(len(options))), labels=list(map(str, options)), name=f"{name} "
        )
        picked = alt.param(name=f"menu{i}", value=0, bind=menu)
        data = data.assign(
            **{name: data[name].map({option: n for n, option in enumerate(options)})}
        )
        chart = chart.add_params(picked).transform_filter(alt.datum[name] == picked)
    if slider:
        steps = sorted(data[slider].dropna().unique().tolist())
        bound = alt.binding_range(min=steps[0], max=steps[-1], step=1, name=f"{slider} ")
        moved = alt.param(name="slider", value=steps[len(steps) * 3 // 5], bind=bound)
        # Where only some steps were computed, the slider shows the nearest one below.
        shown = "".join(f"slider >= {step} ? {step} : " for step in reversed(steps)) + "0"
        chart = chart.add_params(moved).transform_filter(
            f"!isValid(datum.{slider}) || datum.{slider} == ({shown})"
        )
    chart.data = data
    return chart


def titled(chart: Any, point: str | Mapping[Any, str]) -> Any:
    """The chart with its point as its title. A mapping has one for each choice of its menu."""
    if isinstance(point, str):
        return chart.properties(title={"text": wrap(point, 75), "frame": "bounds"})
    points = {str(choice): text for choice, text in point.items()}
    if not (menus := specs.menus(chart.to_dict(validate=False))):
        return titled(chart, next(iter(points.values())))
    lines = [wrap(points[choice], 75) for choice in next(iter(menus.values()))]
    return chart.add_params(alt.param(name="points", value=lines)).properties(
        title={"text": {"expr": "points[menu0]"}, "frame": "bounds"}, autosize={"resize": True}
    )

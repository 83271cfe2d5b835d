"""Any table of estimates as a chart."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import pandas as pd
from pandas.api.types import is_any_real_numeric_dtype as is_number

from helpers.library.errors import InputError, require_known
from helpers.library.pictures import charts, names, style

_VALUES = ("value", "accuracy", "effect", "drop")
# Numbers before these in a table are settings, such as a layer. From these on they are measured.
_COUNTS = ("items", "test_items", "sentences", "tasks", "edges", "ties")


def _estimates(table: pd.DataFrame, value: str, low: str, high: str) -> dict[str, str]:
    """The columns to draw. `low` and `high` belong to one of them, and to no other."""
    columns = list(table)
    before_low = columns[: columns.index("low")][-1:] if "low" in columns else []
    usual = next((name for name in (*_VALUES, *before_low) if name in columns), "")
    if not (value := value or usual):
        raise InputError(
            f"Which column holds the estimates? Name it with value=: {', '.join(columns)}."
        )
    if bool(low) != bool(high):
        raise InputError("Name both ends of the interval, with low= and high=.")
    prefixes = [f"{value}_", f"{value.removeprefix('uuas_')}_", *([""] if value == usual else [])]
    ends = [(low, high)] if low else [(f"{p}low", f"{p}high") for p in prefixes]
    low, high = next((pair for pair in ends if low or {*pair} <= {*columns}), ("", ""))
    found = {"value": value} | ({"low": low, "high": high} if low else {})
    for name in found.values():
        if not is_number(table[require_known(name, columns, "column")]):
            raise InputError(f"The column {name!r} must hold only numbers.")
    return found


def _keys(table: pd.DataFrame, drawn: Sequence[str], named: Sequence[str]) -> list[str]:
    """The named columns, and as many others, from the left, as it takes to tell the rows apart."""
    keys = list(dict.fromkeys(require_known(name, table, "column") for name in named if name))
    measured = table.columns.isin([*drawn, *_COUNTS]).cumsum() > 0
    for name, is_measured in zip(table, measured, strict=True):
        if name == "layer" or not (is_measured and is_number(table[name])):
            groups = len(table[keys].drop_duplicates()) if keys else 1
            keys += [name] if len(table[[*{*keys, name}]].drop_duplicates()) > groups else []
    if table.duplicated(keys).any() if keys else len(table) > 1:
        raise InputError(
            "Some rows have the same labels. Give one estimate for each, as `accuracy` does, or "
            "name the column that tells them apart with by=."
        )
    return keys


def _field(name: str, taken: Sequence[Hashable]) -> str:
    """A column's name without the signs that Altair and Vega would interpret."""
    field = re.sub(r"[\W_]+", " ", name).strip().capitalize() or "Label"
    return f"{field} {len(taken)}" if field in taken else field


def plot(
    table: pd.DataFrame,
    *,
    by: str = "",
    colour: str = "",
    panels: str = "",
    value: str = "",
    low: str = "",
    high: str = "",
    kind: str = "auto",
    title: str = "",
    label: str = "",
    log: bool = False,
) -> Any:
    """A table of estimates as an Altair chart, whose `save` writes SVG, PNG or PDF.

    >>> plot(score(probe, treebank.test), label="Score").save("scores.pdf")

    It draws the column `value`, `accuracy`, `effect` or `drop` with its interval. The columns that
    tell the rows apart go, in their order, on the axis (`by`), into `colour` and into `panels`. A
    numeric one, such as `layer`, takes the axis and gives curves; `log` makes that axis
    logarithmic. The keywords name other columns. `kind` is "dots", "bars" or "curves", `title`
    stands above the chart, and `label` on the estimates' axis.
    """
    require_known(kind, ("auto", "dots", "bars", "curves"), "kind")
    if not isinstance(table, pd.DataFrame) or table.empty:
        raise InputError("Give a DataFrame with a row for each estimate, as `score` returns.")
    table = table.reset_index(drop=not any(table.index.names)).rename(columns=str)
    if table.columns.has_duplicates:
        raise InputError("Two columns have the same name. Rename one.")
    drawn = _estimates(table, value, low, high)
    keys = _keys(table, list(drawn.values()), [by, colour, panels])
    free = [name for name in keys if name not in (by, colour, panels)]
    steps = [name for name in ([by] if by else free) if is_number(table[name]) and name != "seed"]
    is_curve = kind == "curves" or (kind == "auto" and bool(steps))
    if is_curve and not steps:
        raise InputError("Curves need a numeric column for their axis. Name one with by=.")
    by = steps[0] if is_curve else by
    rest = (name for name in free if name != by)
    by, colour, panels = (name or next(rest, "") for name in (by, colour, panels))
    if left := list(rest):
        raise InputError(
            f"The rows also differ in {', '.join(left)}, which is more than an axis, colours and "
            f"panels can show. Select some first, as with table.query(...)."
        )
    if log and not (is_curve and table[by].gt(0).all()):
        raise InputError("log=True needs curves over a column of positive numbers.")

    data = pd.DataFrame({role: table[name].astype(float) for role, name in drawn.items()})
    fields: dict[str, str] = {}
    for name in filter(None, dict.fromkeys((by, colour, panels))):
        texts = table[name].astype(object).fillna("–").map(str)
        texts = texts.map(names.short(texts)) if name == "model" else texts
        fields[name] = _field(name, list(data))
        data[fields[name]] = table[name].astype(float) if is_curve and name == by else texts
    label = label or drawn["value"].replace("_", " ")
    options: dict[str, Any] = {"colour": fields.get(colour), "panels": fields.get(panels)}
    if is_curve:
        chart = charts.curves(data, fields[by], by.replace("_", " "), label, log=log, **options)
    else:
        signed = drawn["value"] in ("drop", "effect") or data[list(drawn)].lt(0).any(axis=None)
        data = data if by else data.assign(row=label)
        options |= {"bars": kind == "bars", "rule": 0 if signed else None}
        chart = charts.estimates(data, fields.get(by, "row"), label, **options)
    return style.themed(chart.properties(title=title) if title else chart)

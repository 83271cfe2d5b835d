"""What can be read from any chart's Vega-Lite spec: its parts, its menus and its data."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

Spec = dict[str, Any]


def parts(spec: Spec) -> Iterator[Spec]:
    """The chart, and all its layers and panels."""
    yield spec
    inner = [
        part for key in ("layer", "concat", "hconcat", "vconcat") for part in spec.get(key, [])
    ]
    for part in inner + ([spec["spec"]] if "spec" in spec else []):
        yield from parts(part)


def controls(spec: Spec) -> list[Spec]:
    found = (param for part in parts(spec) for param in part.get("params", []))
    return [param for param in found if isinstance(param.get("bind"), dict)]


def menus(spec: Spec) -> dict[str, list[str]]:
    """The columns in which `charts.with_menus` has put numbers, and what those stand for."""
    return {
        param["bind"]["name"].strip(): param["bind"]["labels"]
        for param in controls(spec)
        if param["name"].startswith("menu") and "labels" in param["bind"]
    }


def choices(spec: Spec) -> list[str]:
    """Where each control stands, in words."""
    found = []
    for param in controls(spec):
        bind, value = param["bind"], param.get("value")
        if "labels" in bind and value in bind["options"]:
            value = bind["labels"][bind["options"].index(value)]
        if bind.get("input") != "checkbox":
            found.append(f"{bind.get('name', param['name']).strip(' :')}: {value}")
    return found


def data(spec: Spec) -> pd.DataFrame:
    """All the chart's rows, whatever its controls show."""
    inline = [part.get("data", {}).get("values", []) for part in parts(spec)]
    rows = [row for own in (*spec.get("datasets", {}).values(), *inline) for row in own]
    table = pd.DataFrame(rows)
    for name, labels in menus(spec).items():
        if name in table:
            table[name] = table[name].map(dict(enumerate(labels)))
    return table


def axis_titles(spec: Spec) -> dict[str, str]:
    """What the axes call the fields that they show."""
    axes = (part.get("encoding", {}).get(channel, {}) for part in parts(spec) for channel in "xy")
    return {axis["field"]: axis["title"] for axis in axes if "field" in axis and axis.get("title")}


def sheet(spec: Spec) -> pd.DataFrame:
    """`data` with the labels first, the estimate before its interval, and the axis as `unit`."""
    table, titles = data(spec).round(6), axis_titles(spec)
    drawn = [name for name in table.select_dtypes("number") if name in titles.keys() - {"low"}]
    numbers = [*sorted(drawn, key="value".__eq__), *(n for n in ("low", "high") if n in table)]
    labels = sorted(table.columns.drop(numbers), key=lambda n: table[n].dtype.kind in "iuf")
    unit = {"unit": titles[numbers[len(drawn) - 1]]} if drawn else {}
    return table[labels + numbers].assign(**unit)

"""A chart's Vega-Lite spec: its parts, menus and data, readable tooltips, and its picture."""

import json
from collections.abc import Iterator
from copy import deepcopy
from importlib.metadata import version
from typing import Any

import pandas as pd

from helpers.library.store import cache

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


_BOUNDS = {"low": "95% interval from", "high": "95% interval to"}


def _entry(entry: Spec, part: Spec, table: pd.DataFrame, titles: dict[str, str]) -> Spec:
    field = entry.get("field", "")
    if field not in table or "aggregate" in entry:
        return entry
    bound = _BOUNDS.get(field.rpartition("_")[2])
    entry = {"title": bound or titles.get(field, field.replace("_", " "))} | entry
    if table[field].dtype.kind == "f":
        entry = {"format": ",.3~f"} | entry | {"type": "quantitative"}
    if not table[field].isna().any():
        return entry
    value = f"datum[{json.dumps(field)}]"
    text = f"format({value}, {json.dumps(entry['format'])})" if "format" in entry else value
    shown = {"calculate": f"isValid({value}) ? {text} : '–'", "as": f"{field} as text"}
    part["transform"] = [*part.get("transform", []), shown]
    return {"field": shown["as"], "type": "nominal", "title": entry["title"]}


def readable(spec: Spec) -> Spec:
    """With tooltips that are named and rounded, and have no gaps or a menu's numbers."""
    rows = {key: spec[key] for key in spec.keys() & {"datasets"}}
    spec = deepcopy({key: spec[key] for key in spec if key not in rows}) | rows
    table, numbered, titles = data(spec), menus(spec), axis_titles(spec)
    for part in parts(spec):
        entries = part.get("encoding", {}).get("tooltip")
        if isinstance(entries, list):
            kept = [entry for entry in entries if entry.get("field") not in numbered]
            part["encoding"]["tooltip"] = [_entry(entry, part, table, titles) for entry in kept]
    return spec


def _with_choices(spec: Spec) -> Spec:
    """A still picture has no menus, so it says where they stood."""
    if not (chosen := choices(spec)):
        return spec
    title = spec.get("title") or " "  # without a title, Vega-Lite drops the subtitle
    title = title if isinstance(title, dict) else {"text": title}
    return spec | {"title": title | {"subtitle": chosen}}


def still(spec: Spec, ending: str, scale: int = 1) -> bytes:
    """The chart as a file. Drawing is slow, so each is drawn once and kept in the cache."""

    def convert() -> bytes:
        import vl_convert

        if ending == "svg":
            return vl_convert.vegalite_to_svg(_with_choices(spec), allowed_base_urls=[]).encode()
        svg = still(spec, "svg").decode()
        return vl_convert.svg_to_png(svg, scale) if ending == "png" else vl_convert.svg_to_pdf(svg)

    entry = cache.entry("picture-2", version("vl-convert-python"), spec, ending, scale)
    return cache.remember(entry, convert)

"""Makes any chart's tooltips readable: named, rounded, and without gaps or a menu's numbers."""

import json
from copy import deepcopy

import pandas as pd

from helpers.library.pictures import specs
from helpers.library.pictures.specs import Spec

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
    rows = {key: spec[key] for key in spec.keys() & {"datasets"}}
    spec = deepcopy({key: spec[key] for key in spec if key not in rows}) | rows
    table, numbered, titles = specs.data(spec), specs.menus(spec), specs.axis_titles(spec)
    for part in specs.parts(spec):
        entries = part.get("encoding", {}).get("tooltip")
        if isinstance(entries, list):
            kept = [entry for entry in entries if entry.get("field") not in numbered]
            part["encoding"]["tooltip"] = [_entry(entry, part, table, titles) for entry in kept]
    return spec

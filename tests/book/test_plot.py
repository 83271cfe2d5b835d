"""The public `plot`, and models' short names."""

import html
import re

import altair as alt
import pandas as pd
import pytest
import vl_convert

from helpers import InputError
from helpers.library.pictures import names
from helpers.library.pictures.plotting import plot

TABLE = pd.DataFrame(
    {
        "version": ["real", "real", "nonsense", "nonsense"],
        "model": ["runs/a/final", "runs/b/final"] * 2,
        "value": [0.9, 0.8, 0.7, 0.6],
        "low": [0.85, 0.75, 0.65, 0.55],
        "high": [0.95, 0.85, 0.75, 0.65],
        "items": [10, 20, 30, 40],
    }
)


def texts(chart):
    svg = vl_convert.vegalite_to_svg(chart.to_dict(), allowed_base_urls=[])
    return set(map(html.unescape, re.findall(r">([^<]+)</text>", svg)))


def channels(chart):
    spec = chart.to_dict()
    encoding = spec.get("spec", spec)["layer"][-1]["encoding"]
    return [encoding[name].get("field") for name in ("x", "y", "color")]


def test_the_first_label_is_on_the_axis_and_the_second_is_the_colour():
    assert channels(plot(TABLE)) == ["low", "Version", "Model"]
    assert channels(plot(TABLE, by="model")) == ["low", "Model", "Version"]
    assert {"a/final", "b/final", "Right", "Mine"} <= texts(
        plot(TABLE, label="Right", title="Mine")
    )
    assert "facet" in plot(TABLE, panels="model").to_dict()


def test_a_numeric_column_gives_curves():
    layers = TABLE.drop(columns="model").assign(layer=[0, 4, 0, 4])
    assert channels(plot(layers)) == ["Layer", "value", "Version"]
    assert channels(plot(layers.head(2))) == ["Layer", "value", None]
    assert channels(plot(layers, kind="bars", by="layer"))[1] == "Layer"
    assert {"0", "4", "real", "nonsense"} <= texts(plot(layers, panels="version"))


@pytest.mark.parametrize(
    "columns",
    [
        {"value": "accuracy"},
        {"value": "surprisal"},
        {"value": "drop", "low": "drop_low", "high": "drop_high"},
    ],
)
def test_the_estimates_of_result_tables_are_found(columns):
    drawn = plot(TABLE.rename(columns=columns)).data
    assert drawn[["value", "low", "high"]].equals(TABLE[["value", "low", "high"]])


def test_a_column_never_gets_anothers_interval():
    assert set(plot(TABLE, value="items").data) == {"value", "Version", "Model"}
    assert plot(TABLE, value="items", low="low", high="high").data.low.equals(TABLE.low)


def test_one_row_needs_no_label():
    assert "value" in texts(plot(TABLE[["value", "low", "high"]].head(1)))


def test_odd_names_and_labels_stay_text():
    odd = ['a"b\\', "</text>'", "datum.x", "$1"]
    table = TABLE.assign(version=odd[:1] * 2 + odd[1:2] * 2, model=odd[2:] * 2)
    assert set(odd) <= texts(
        plot(table.rename(columns={"version": "a.b[0]:Q", "model": "a b 0 Q"}))
    )


@pytest.mark.parametrize("ending, start", [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_a_chart_saves_and_leaves_the_theme_alone(tmp_path, ending, start):
    with alt.theme.enable("default"):
        (chart := plot(TABLE)).save(path := tmp_path / f"chart.{ending}")
        assert alt.theme.active == "default" and chart.to_dict()["config"]["background"] == "white"
    assert path.read_bytes().startswith(start)


@pytest.mark.parametrize(
    "table, options, cause",
    [
        (TABLE.head(0), {}, "a row for each estimate"),
        (TABLE[["version", "items"]], {}, "Name it with value="),
        (TABLE, {"by": "modle"}, "Did you mean 'model'"),
        (TABLE, {"value": "model"}, "only numbers"),
        (TABLE, {"low": "low"}, "both ends"),
        (TABLE, {"kind": "curves"}, "numeric column"),
        (TABLE, {"log": True}, "positive numbers"),
        (TABLE.drop(columns="model"), {}, "same labels"),
        (TABLE.assign(a="x", b="y"), {"colour": "a", "panels": "b"}, "also differ in model"),
    ],
)
def test_what_cannot_be_drawn(table, options, cause):
    with pytest.raises(InputError, match=cause):
        plot(table, **options)


@pytest.mark.parametrize(
    "expected",
    [
        {"bert-base-multilingual-cased": "mBERT", "EleutherAI/pythia-160m": "pythia-160m"},
        {"/runs/a/final": "a/final", "/runs/b/final": "b/final", "final": "final"},
        {"org/name@step1000": "name@step1000", "org/name@refs/pr/2": "name@refs/pr/2"},
        {"bert-base-multilingual-cased": "bert-base-multilingual-cased", "me/mBERT": "me/mBERT"},
    ],
)
def test_short_names_differ(expected):
    assert names.short([*expected, *expected]) == expected

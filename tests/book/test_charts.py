import html
import math
import re
import shlex
import textwrap

import nbformat
import pandas as pd
import pytest
import vl_convert

from helpers.library.pictures import charts, specs, style
from helpers.machinery.display import exercises, page
from helpers.machinery.running import figures
from helpers.machinery.running.settings import parse_assignments, resolve


@pytest.mark.parametrize(
    "ticks, log", [([100, 250, 500], False), ([0.25, 0.5, 1], False), ([2, 32, 1024], True)]
)
def test_a_curve_names_each_measured_point_exactly(ticks, log):
    data = pd.DataFrame({"size": ticks, "value": 0.7, "low": 0.6, "high": 0.8, "cell": "case"})
    chart = charts.curves(data, "size", "Size", "Accuracy", colour="cell", log=log)
    texts = re.findall(r">([^<]+)</text>", vl_convert.vegalite_to_svg(chart.to_dict()))
    assert {f"{tick:,}" for tick in ticks} <= set(texts)


SCORES = pd.DataFrame(
    {
        "model": ["=big", "=big", "small", "small"],
        "task": "case",
        "source": ["ours", "the paper's"] * 2,
        "value": [1 / 3, 1 / 3, 0.5, 0.6],
        "low": [0.25, None, 0.4, None],
        "high": [0.45, None, 0.6, None],
    }
)


def scores_spec():
    chart = charts.estimates(SCORES, "task", "Accuracy", colour="source", menu="model")
    return style.bundle(chart.to_dict())[style.VEGA_LITE]


def symbols(node):
    if node.get("marktype") == "symbol" and node.get("role") == "mark":
        yield from node["items"]
    for item in node.get("items", []):
        yield from symbols(item)


def test_equal_scores_do_not_hide_each_other():
    ours, theirs = symbols(vl_convert.vegalite_to_scenegraph(scores_spec())["scenegraph"])
    assert ours["x"] == theirs["x"] and abs(ours["y"] - theirs["y"]) >= ours["size"] ** 0.5


def test_tooltips_have_names_and_no_gaps_or_menu_numbers():
    layer = scores_spec()["layer"][0]
    tips = {tip["title"]: tip for tip in layer["encoding"]["tooltip"]}
    assert list(tips) == ["task", "source", "Accuracy", "95% interval from", "95% interval to"]
    layer["mark"], layer["encoding"]["text"] = "text", tips["95% interval from"]
    svg = vl_convert.vegalite_to_svg(scores_spec() | {"layer": [layer]})
    assert {"0.25", "–"} <= set(re.findall(r">([^<]+)</text>", svg))
    assert tips["Accuracy"]["format"] == ",.3~f"


def test_a_run_saves_each_figure_with_its_choice_and_all_its_data(tmp_path):
    output = nbformat.v4.new_output("display_data", {style.VEGA_LITE: scores_spec()})
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=[output])])
    for name in ("08_x-02.svg", "08_x-mine.svg"):
        (tmp_path / name).write_text("earlier")
    figures.save(notebook, "08_x", tmp_path)
    made = [f"08_x-01.{ending}" for ending in ("csv", "pdf", "png", "svg")]
    assert sorted(path.name for path in tmp_path.iterdir()) == [*made, "08_x-mine.svg"]
    assert (tmp_path / "08_x-01.pdf").read_bytes().startswith(b"%PDF")
    assert "model: =big" in (tmp_path / "08_x-01.svg").read_text()
    table = pd.read_csv(tmp_path / "08_x-01.csv")
    assert [*table][3:] == ["value", "low", "high", "unit"] and {*table.unit} == {"Accuracy"}
    assert table.model.tolist() == ["'=big", "'=big", "small", "small"]
    assert table.value.tolist() == pytest.approx(SCORES.value.tolist(), abs=1e-6)


@pytest.mark.parametrize("choice, said", [(0, "Big is ahead"), (1, 'Small says "]" here')])
def test_a_title_follows_its_menu(choice, said):
    chart = charts.estimates(SCORES, "task", "Accuracy", colour="source", menu="model")
    spec = charts.titled(chart, {"small": 'Small says "]" here', "=big": "Big is ahead"}).to_dict()
    specs.controls(spec)[0]["value"] = choice
    svg = html.unescape(vl_convert.vegalite_to_svg(spec))
    assert [text for text in ("Big is ahead", 'Small says "]" here') if text in svg] == [said]


def test_a_downloaded_table_has_numbers_in_columns_of_their_own():
    drops = [page.with_interval(-0.1, -0.25, 0.05), page.with_interval(0.5, math.nan, math.nan), ""]
    table = pd.DataFrame({"id": ["007", "1", "2"], "drop": drops, "n": [1, -2, 3]}, index=[4, 4, 0])
    assert page.for_download(table).splitlines() == [
        "id,drop,drop low,drop high,n",
        "007,-0.1,-0.25,0.05,1",
        "1,0.5,,,-2",
        "2,,,,3",
    ]


def test_estimates_survive_a_pivot_and_show_with_their_intervals(monkeypatch):
    monkeypatch.setattr(page, "display", (shown := []).append)
    cells = list(map(page.with_interval, [-1 / 3, math.nan, 0.5, 0.6], SCORES.low, SCORES.high))
    wide = SCORES.assign(cell=cells).pivot(index="model", columns="source", values="cell")
    page.table(wide.fillna(page.NOT_RUN).reset_index(), "Scores.", folded="Show <all>")
    assert '−0.333 <span class="interval">[0.250, 0.450]</span>' in shown[0].data
    assert ">0.600</td>" in shown[0].data and "<summary>Show &lt;all&gt;</summary>" in shown[0].data
    rows = page.for_download(wide.fillna(page.NOT_RUN)).splitlines()
    assert rows[1:] == ["-0.3333,0.25,0.45,,,", "0.5,0.4,0.6,0.6,,"]


def test_text_that_looks_like_an_estimate_is_downloaded_as_text():
    assert page.for_download(pd.DataFrame({"version": ["3.10"]})).split() == ["version", "3.10"]


def test_an_exercises_command_and_python_set_the_same():
    changes = {"layers": [0, 7], "reuse": False, "treebank": "my text's.txt", "lean": {"epochs": 9}}
    text = exercises.listing("05_anomaly", "sample", [exercises.Exercise("Do.", changes, "x")]).data
    shell, python = map(textwrap.dedent, re.findall(r"(?s)```\w+\n(.*?)```", text))
    words, own = shlex.split(shell), {"profile": "sample", "out": "runs/exercise-5-1"}
    exec(python, {}, typed := {})
    assert words[:5] == ["colorless", "run", "5", "--profile", "sample"] and "slow" not in text
    assert words[-2:] == ["--out", own["out"]] and set(words[5:-2:2]) == {"-p"}
    assert (
        resolve(parse_assignments(words[6:-2:2]) | own) == resolve(typed) == resolve(changes | own)
    )

import re

import pytest
import vl_convert
from support import ROOT

from helpers.library.anomaly.conditions import CONDITIONS
from helpers.library.pictures import names, toys
from helpers.library.probing.kinds import KINDS


def texts(chart):
    return re.findall(r">([^<]+)</text>", vl_convert.vegalite_to_svg(chart.to_dict()))


@pytest.mark.parametrize(
    "start, lengths", [(0.3, ["1.0", "4.0", "9.0"]), (0.1 + 0.05, ["1.0", "1.0", "2.0"])]
)
def test_a_plane_shows_the_squared_distances_of_the_chosen_setting_alone(start, lengths):
    scenes = {
        0.15: toys.Scene([[0, 1], [0, 0], [1, 0]], {(0, 1), (1, 2)}, "a corner"),
        0.3: toys.Scene([[0, 0], [1, 0], [3, 0]], {(0, 1), (1, 2)}, "a line"),
    }
    shown = texts(toys.plane(["the", "dog", "barks"], scenes, {(0, 1)}, slider="s", start=start))
    assert sorted(text for text in shown if re.fullmatch(r"\d\.\d", text)) == lengths
    assert shown.count("dog") == 1
    assert [text for text in shown if text.startswith("a ")] == [scenes[round(start, 2)].readout]


def test_a_curve_reads_out_the_chosen_setting_alone():
    values = {n: n**2 for n in range(5)}
    readouts = {n: f"at {n}" for n in values}
    shown = texts(toys.curve(values, readouts, "x", "y", slider="s", start=3))
    assert [text for text in shown if text.startswith("at ")] == ["at 3"]


def test_every_term_of_the_glossary_has_an_entry_of_its_own():
    entries = (ROOT / "book" / "glossary.md").read_text("utf-8").split("\n\n")
    assert {entry.count("\n: ") for entry in entries} == {0, 1}


def test_the_glossary_gives_every_code_its_plain_name():
    glossary = (ROOT / "book" / "glossary.md").read_text("utf-8")
    assert set(CONDITIONS) <= set(names.CONDITIONS) and set(KINDS) == set(names.PROBES)
    for code in [*names.CONDITIONS, *names.PROBES]:
        assert f"| {names.plain(code)} | `{code}` |" in glossary


def test_a_plane_has_one_tick_for_each_whole_number():
    scene = toys.Scene([[-1, 0], [0, 0], [0, 1]], set(), "")
    chart = toys.plane(["a", "b", "c"], {0: scene, 1: scene}, set(), slider="s", start=0)
    ticks = [text for text in texts(chart) if re.fullmatch(r"−?\d", text)]
    assert ticks == ["−1", "0", "0", "1"]

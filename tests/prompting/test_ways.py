import pandas as pd
import vl_convert

from helpers.library.pictures import ways
from helpers.library.pictures.scoreboard import scoreboard
from helpers.library.prompting.methods import METHODS
from helpers.library.prompting.tasks import VERBALIZERS


def test_every_method_and_verbalizer_has_a_plain_name_of_its_own():
    assert set(ways.METHODS) == set(METHODS) and set(ways.LABEL_WORDS) == set(VERBALIZERS)
    names = [ways.name(code) for code in METHODS]
    assert len(set(names)) == len(names)


def test_a_method_of_ones_own_keeps_its_code():
    key = ways.key(["mine", "majority"])
    assert key[["method", "code"]].to_numpy().tolist() == [["guessing", "majority"], ["mine"] * 2]


def points_in(node):
    if node.get("marktype") == "symbol" and node.get("role") == "mark":
        yield from node["items"]
    for child in node.get("items", []):
        yield from points_in(child)


def test_the_papers_mark_is_not_hidden_by_an_equal_score():
    scores = pd.DataFrame({"task": "case", "by": ["ours", ways.PAPER, ways.GUESSING], "value": 0.3})
    spec = scoreboard(scores, "task", "by").to_dict()
    ours, theirs = points_in(vl_convert.vegalite_to_scenegraph(spec)["scenegraph"])
    assert ours["x"] == theirs["x"] and abs(ours["y"] - theirs["y"]) >= 9


def test_each_row_gets_one_guess_and_only_the_papers_scores_that_exist():
    scores = pd.DataFrame(
        [
            ("case", "a", 0.8, 0.4, 0.3),
            ("case", "b", 0.7, 0.4, 0.3),
            ("tense", "a", 0.9, 0.6, None),
        ],
        columns=["task", "by", "value", "majority", "theirs"],
    ).assign(low=0.65, high=0.95)
    drawn = scoreboard(scores, "task", "by", guess="majority", paper="theirs").data
    assert drawn[drawn.interval == "none"][["task", "by", "value"]].to_numpy().tolist() == [
        ["case", ways.PAPER, 0.3],
        ["case", ways.GUESSING, 0.4],
        ["tense", ways.GUESSING, 0.6],
    ]

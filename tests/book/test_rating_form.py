"""The rating form, in the kernel and as the page shows it."""

import pytest
from forms import SURVEY, drawn, stored
from support import defined_with

from helpers.library.anomaly import ratings
from helpers.machinery.display import rating_form


@pytest.fixture
def rater(tmp_path, monkeypatch):
    monkeypatch.setattr(rating_form, "PAUSE", 0)
    return rating_form.RatingForm(SURVEY.head(3), tmp_path)


def scale(form):
    return dict(zip(ratings.SCALE, form.card.children[1].children, strict=True))


def test_a_late_click_rates_no_other_pair(rater, tmp_path):
    first = scale(rater)
    first[4].click()
    first[4].click()
    first[1].click()
    assert stored(tmp_path) == [("rater-1", 1, 4)]


def test_only_a_single_digit_of_the_scale_rates(rater, tmp_path):
    for typed in ("x", "44", "9", "4"):
        rater.keypad.value = typed
    assert stored(tmp_path) == [("rater-1", 1, 4)] and not rater.keypad.value


def test_the_only_rater_is_remembered(rater, tmp_path):
    rater.rater.value = "Ana"
    scale(rater)[4].click()
    again = rating_form.RatingForm(SURVEY.head(3), tmp_path)
    assert again.rater.value == "Ana" and "Pair 2 of" in again.card.children[0].value


def test_back_changes_a_rating_even_after_the_last_pair(rater, tmp_path):
    for rating in (5, 4, 3):
        scale(rater)[rating].click()
    assert "All 3 pairs" in rater.card.children[0].value
    rater.back.click()
    rater.back.click()
    assert [n for n, button in scale(rater).items() if button.button_style] == [4]
    scale(rater)[1].click()
    assert stored(tmp_path) == [("rater-1", 1, 5), ("rater-1", 2, 1), ("rater-1", 3, 3)]


def test_a_returning_raters_click_replaces_nothing(rater, tmp_path):
    ratings.save_rating(tmp_path / "Ana.csv", SURVEY, SURVEY.pair[0], 5)
    seen = scale(rater)
    rater.rater.value = "ana "
    seen[1].click()
    assert stored(tmp_path) == [("Ana", 1, 5)] and "already rated" in rater.status.value
    assert ("Ana (1 of 3)", "Ana") in rater.saved.options
    assert str(tmp_path / "Ana.csv") in rater.file.value


@pytest.mark.parametrize(
    "name, cause", [("", "your name"), ("x" * 300, "at most"), ("bad", "line 2")]
)
def test_what_cannot_be_saved_says_so(rater, tmp_path, name, cause):
    (tmp_path / "bad.csv").write_text("pair,rating\np1,good\n")
    rater.rater.value = name
    scale(rater)[3].click()
    assert cause in rater.status.value and "Pair 1 of" in rater.card.children[0].value
    assert [file.read_text() for file in tmp_path.iterdir()] == ["pair,rating\np1,good\n"]


def test_the_page_shows_a_long_pair_whole_and_hides_its_key():
    pair = SURVEY.head(1).assign(first="many words " * 30 + "end.", second="<b>$x$</b>")
    text = drawn(defined_with(3, "trials_chart").trials_chart(pair))
    assert pair["first"][0] in text and "&lt;b&gt;$x$" in text
    assert "real pair" not in text and "attention" not in text

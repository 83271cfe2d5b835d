from math import nan

import pytest

import helpers
from helpers.library.intervals import Estimate
from helpers.machinery.display import page


@pytest.mark.parametrize(
    "low, high, baseline, expected",
    [
        (0.68, 0.74, nan, "replicates"),
        (0.60, 0.80, nan, "inconclusive"),  # the same score, known less well
        (0.72, 0.78, nan, "inconclusive"),
        (0.76, 0.80, 0.5, "ours is higher"),
        (0.55, 0.64, 0.5, "ours is lower"),
        (0.68, 0.74, 0.69, "at baseline"),
        (nan, nan, 0.9, "inconclusive"),
    ],
)
def test_a_level(low, high, baseline, expected):
    assert helpers.verdict((0.7, low, high), 0.7, baseline=baseline) == expected


@pytest.mark.parametrize(
    "ours, direction, ceiling",
    [
        (Estimate(0.79, 0.76, 0.81), "upheld", "refuted"),
        (Estimate(0.33, 0.30, 0.36), "upheld", "upheld"),
        (Estimate(0.2, -0.1, 0.5), "inconclusive", "inconclusive"),
        (Estimate(-0.2, -0.3, -0.1), "refuted", "upheld"),
        (Estimate(0.5, nan, nan), "inconclusive", "inconclusive"),
        (Estimate(nan, nan, nan), "not run", "not run"),
    ],
)
def test_a_claim_in_words(ours, direction, ceiling):
    assert helpers.verdict(ours) == direction
    assert helpers.verdict(ours, 0.33, ceiling=True) == ceiling


def test_a_figure_reads_the_same_where_it_is_made_and_where_it_is_quoted():
    made, stored = (Estimate(0.076, low, 0.099) for low in (0.05350000000000001, 0.0535))
    assert page.points(made) == page.points(stored) == "7.6 points (95% interval 5.3 to 9.9)"
    assert page.as_text(Estimate(*(100 * x for x in made)), ".1f") == "7.6 [5.3, 9.9]"


def test_too_few_sentences_give_no_interval_and_no_conclusion():
    few = helpers.interval([1, 0, 0, 0, 0, 0, 0, 0] * 9, clusters=[i // 8 for i in range(72)])
    assert page.points(few) == "12.5 points (too few sentences for an interval)"
    assert page.by_sign(few, "It loses.", "It gains.", "No change.") == "Too few sentences to tell."
    assert page.as_text(few) == "0.125" and "too few" in f"{few}"
    assert helpers.interval(range(10)).low < 4.5

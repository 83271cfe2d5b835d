"""Means over tasks, with values worked out by hand."""

import math

import pandas as pd
import pytest

from helpers import InputError, mean_accuracy


def answers(marks, *, task="case", language="de", seed=0, sentences=None):
    """An item for each mark: + is a right answer and - a wrong one."""
    items = range(len(marks))
    columns = {"item": items, "sentence": sentences or items, "right": [m == "+" for m in marks]}
    setup = {"model": "m", "labels": 100, "verbalizer": "terms", "method": "probe"}
    return pd.DataFrame(columns).assign(
        **setup, task=task, language=language, seed=seed, training_set=0
    )


def test_each_pair_of_language_and_task_counts_alike():
    rows = [answers("+" * 18 + "--"), answers("+-", task="tense"), answers("+---", language="is")]
    assert mean_accuracy(pd.concat(rows)).value == pytest.approx((0.9 + 0.5 + 0.25) / 3)


def test_seeds_are_averaged_and_add_no_items():
    one, other = answers("+++-" * 5), answers("+---" * 5, seed=1)
    assert mean_accuracy(pd.concat([one, other])).value == pytest.approx(0.5)
    assert mean_accuracy(pd.concat([one, one.assign(seed=1)])) == mean_accuracy(one)


def test_a_difference_is_paired_by_item():
    half = answers("+-" * 8)
    assert mean_accuracy(half, minus=half[::-1]) == pytest.approx((0, -0.194, 0.194), abs=1e-3)
    opposite = mean_accuracy(half, minus=answers("-+" * 8))
    # Each item differs by 1 or -1. Of 16 fair coins, the middle 95% of throws show 4 to 12 heads.
    assert opposite == pytest.approx((0, -0.5, 0.5))


def test_a_difference_counts_only_what_both_sides_answered():
    ours = pd.concat([answers("++++--"), answers("--", task="tense")])
    assert mean_accuracy(ours, minus=answers("+---")).value == pytest.approx(0.75)
    assert math.isnan(mean_accuracy(ours, minus=answers("+", language="is")).value)


def test_whole_sentences_are_resampled():
    fair_coins = pytest.approx((0.5, 4 / 16, 12 / 16))
    five_a_sentence = answers("+++++-----" * 8, sentences=[i // 5 for i in range(80)])
    assert mean_accuracy(five_a_sentence) == fair_coins
    mixed = answers("+-" * 20, sentences=[i // 2 for i in range(40)])
    assert mean_accuracy(mixed) == pytest.approx((0.5, 0.5, 0.5))


def test_a_sentence_is_one_cluster_across_tasks_but_not_across_languages():
    first = answers("+-" * 10)
    other_task = mean_accuracy(pd.concat([first, answers("-+" * 10, task="tense")]))
    assert other_task == pytest.approx((0.5, 0.5, 0.5))
    other_language = mean_accuracy(pd.concat([first[:8], answers("-+" * 4, language="is")]))
    assert other_language == pytest.approx((0.5, 4 / 16, 12 / 16))


def sets(*accuracies):
    marks = ["+" * int(400 * share) + "-" * (400 - int(400 * share)) for share in accuracies]
    tables = [answers(own).assign(training_set=number) for number, own in enumerate(marks)]
    return pd.concat(tables, ignore_index=True)


def test_an_interval_widens_with_the_spread_between_training_sets():
    assert mean_accuracy(sets(0.7, 0.7, 0.7)) == pytest.approx(mean_accuracy(sets(0.7)))
    varied = mean_accuracy(sets(0.5, 0.7, 0.9))
    assert varied.value == pytest.approx(0.7, abs=0.01)
    assert varied.value - varied.low == pytest.approx(4.303 * 0.2 / 3**0.5, abs=0.01)


def test_a_difference_takes_as_many_seeds_from_each_side():
    two = pd.concat([sets(0.5), sets(0.9).assign(seed=1)], ignore_index=True)
    assert mean_accuracy(two, minus=sets(0.5)).value == 0


def test_other_tables_are_refused():
    with pytest.raises(InputError, match="rows from evaluate"):
        mean_accuracy(pd.DataFrame({"right": [True]}))


def test_a_balanced_accuracy_gives_a_constant_answer_one_over_the_labels():
    two = answers("+" * 18 + "--").assign(gold=["a"] * 18 + ["b"] * 2)
    four = answers("+" * 7 + "---", task="tense").assign(gold=[*"aaaaaaabcd"])
    assert mean_accuracy(two, balanced=True) == pytest.approx((0.5, 0.5, 0.5))
    assert mean_accuracy(pd.concat([two, four]), balanced=True).value == pytest.approx(0.375)
    coins = answers("+-" * 100).assign(gold=["a"] * 150 + ["b"] * 50)
    margin = 1.96 * math.sqrt(0.25 / 150 + 0.25 / 50) / 2
    expected = (0.5, 0.5 - margin, 0.5 + margin)
    assert mean_accuracy(coins, balanced=True) == pytest.approx(expected, abs=0.005)
    rare_too = two.assign(right=[True] * 19 + [False])
    assert mean_accuracy(rare_too, minus=two, balanced=True).value == pytest.approx(0.25)

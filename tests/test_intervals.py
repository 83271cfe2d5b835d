import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

import helpers
from helpers.library import intervals


@pytest.mark.parametrize("rows", [10, 333, 5001])
def test_the_interval_is_that_of_one_resample_at_a_time(rows):
    parts, totals = np.random.default_rng(1).integers(1, 9, (2, rows))
    rng = np.random.default_rng(0)
    picks = (rng.integers(rows, size=rows) for _ in range(intervals.RESAMPLES))
    plain = np.quantile([parts[p].sum() / totals[p].sum() for p in picks], [0.025, 0.975])
    assert intervals.ratio(parts, totals)[1:] == pytest.approx(plain, abs=1e-12)


@pytest.mark.parametrize("right", [0, 30])
def test_all_or_none_of_thirty_is_no_certainty(right):
    found = helpers.interval([right / 30] * 30)
    assert found[1:] == pytest.approx(proportion_confint(right, 30, method="wilson"), abs=1e-6)


def test_no_difference_in_thirty_leaves_room_on_both_sides():
    found = helpers.interval([1] * 30, minus=[1] * 30)
    assert found == pytest.approx((0, -0.1135, 0.1135), abs=1e-4)


def test_each_group_needs_ten_sentences():
    table = pd.DataFrame({"right": [True, False] * 20, "sentence": np.arange(40) // 2})
    found = helpers.accuracy(table.assign(hard=table.sentence < 9), by="hard")
    assert found["items"].tolist() == [18, 22] and found.low.isna().tolist() == [True, False]


def test_a_difference_pairs_rows_by_item_and_leaves_out_ties():
    first = pd.DataFrame({"item": range(12), "right": pd.array([True] * 11 + [None])})
    second = pd.DataFrame({"item": range(13), "right": [False] * 2 + [True] * 9 + [False] * 2})
    [found] = helpers.accuracy(first, minus=second[::-1]).to_dict("records")
    assert (found["value"], found["items"], found["ties"]) == (2 / 11, 11, 1)
    with pytest.raises(helpers.InputError, match="12 and 13 rows"):
        helpers.accuracy(first[["right"]], minus=second[["right"]])
    with pytest.raises(helpers.InputError, match="Unknown column 'itme'"):
        helpers.accuracy(first, by="itme")

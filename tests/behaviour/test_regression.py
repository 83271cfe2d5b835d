import math

import numpy as np
import pandas as pd
import pytest

from helpers import InputError, gap

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    far = rng.integers(2, size=4000)
    lost = (rng.random(4000) < 0.2 + 0.6 * far).astype(int)
    wrong = 0.1 * lost + 0.5 * far + rng.normal(0, 0.1, 4000)
    return pd.DataFrame(
        {"far": far, "lost": lost, "wrong": wrong, "sentence": np.arange(4000) // 2}
    )


def test_a_control_takes_out_what_it_explains(rows):
    assert gap(rows, "wrong", "lost").value == pytest.approx(0.4, abs=0.03)
    held = gap(rows, "wrong", "lost", "far")
    assert 0.08 < held.low < held.value < held.high < 0.12


def test_a_repeated_control_changes_nothing(rows):
    twice = gap(rows.assign(near=1 - rows.far, one=1), "wrong", "lost", "far + near + one")
    assert twice == pytest.approx(gap(rows, "wrong", "lost", "far"))


@pytest.mark.parametrize("change", [{"wrong": 0}, {"far": lambda t: t.lost}, {"sentence": 1}])
def test_data_that_cannot_tell_gives_no_number(rows, change):
    assert math.isnan(gap(rows.assign(**change), "wrong", "lost", "far").value)


@pytest.mark.parametrize("sentences", [3, 9, 10])
def test_each_group_needs_ten_sentences_however_many_rows_they_have(rows, sentences):
    rows = rows.assign(sentence=np.arange(4000) // 20)
    found = gap(rows.assign(lost=rows.sentence < sentences), "wrong", "lost")
    assert math.isnan(found.value) == (sentences < 10)


def test_ties_and_rows_that_lack_a_control_are_left_out(rows):
    rows = rows.assign(right=pd.array(rows.wrong < 0.3, "boolean"), far=rows.far.astype(float))
    whole = gap(rows[200:], "right", "lost", "far")
    rows.loc[:99, "right"], rows.loc[100:199, "far"] = pd.NA, np.nan
    assert gap(rows, "right", "lost", "far") == pytest.approx(whole)


def test_a_cause_is_a_column_of_true_and_false(rows):
    with pytest.raises(InputError, match="Did you mean 'lost'"):
        gap(rows, "wrong", "lots")
    with pytest.raises(InputError, match="only true and false"):
        gap(rows, "wrong", "sentence")

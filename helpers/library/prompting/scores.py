"""From the rows of `evaluate` to means over tasks, and to a table of runs."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import f1_score

from helpers.library.errors import InputError
from helpers.library.intervals import Estimate, interval

# A setup is one way of asking one task. A run is a setup with one seed.
SETUP = ["model", "language", "task", "labels", "verbalizer", "method"]
PAIR = ["language", "task"]
_SCORES = "test_items accuracy low high macro_f1 majority one_class seconds recipe".split()


def _scores(run: pd.DataFrame) -> list[object]:
    return [
        len(run),
        *interval(run.right, clusters=run.sentence),
        f1_score(run.gold, run.predicted, labels=run.gold.unique(), average="macro"),
        (run.gold == run.commonest).mean(),
        run.predicted.nunique() == 1,
        run.seconds.iloc[0],
        run.recipe.iloc[0],
    ]


def by_seed(answers: pd.DataFrame) -> pd.DataFrame:
    """One row a run. `majority` is the accuracy of always giving the commonest training label."""
    runs = answers.groupby([*SETUP, "seed"], sort=False)
    return pd.DataFrame(
        [[*key, *_scores(rows)] for key, rows in runs], columns=[*SETUP, "seed", *_SCORES]
    )


def _one_seed_a_set(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows.seed == rows.groupby([*SETUP, "training_set"]).seed.transform("min")]


def by_training_set(answers: pd.DataFrame) -> pd.DataFrame:
    """One row a run, for the setups that ran on several training sets."""
    several = answers[answers.groupby(SETUP).training_set.transform("nunique") > 1]
    sets = _one_seed_a_set(several).groupby("training_set")
    tables = [by_seed(own).assign(training_set=number) for number, own in sets]
    return pd.concat(tables or [by_seed(several).assign(training_set=0)], ignore_index=True)


def _over_sentences(sides: list[pd.DataFrame], balanced: bool) -> Estimate:
    groups = PAIR + ["gold"] * balanced  # whose items share one weight
    shares = []  # for each item, the share of the seeds that got it right
    for own, other in zip(sides, sides[::-1], strict=True):
        allowed = own.join(other.groupby(PAIR).seed.nunique().rename("allowed"), on=PAIR).allowed
        own = own[(own.groupby(PAIR).seed.rank(method="dense") <= allowed).to_numpy()]
        shares.append(own.groupby([*groups, "sentence", "item"]).right.mean())
    both = pd.concat(shares, axis=1, keys=["right", "minus"][: len(sides)], join="inner")
    weights = 1 / both.groupby(groups).right.transform("size")
    weights /= weights.groupby(PAIR).transform("sum")
    sentences = both.groupby(["language", "sentence"]).ngroup()
    if balanced:  # a resample keeps each label's weight, so only the spread within a label counts
        both += both.mul(weights, axis=0).sum() / weights.sum() - both.groupby(groups).transform(
            "mean"
        )
    found = interval(both.right, minus=both.get("minus"), weights=weights, clusters=sentences)
    return Estimate(*np.clip(found, 1 - len(sides), 1).tolist()) if balanced else found


def mean_accuracy(
    table: pd.DataFrame, *, minus: pd.DataFrame | None = None, balanced: bool = False
) -> Estimate:
    """The mean accuracy over the tasks in rows of `evaluate`, in which each task counts alike.

    >>> mean_accuracy(pd.concat(evaluate(task, "probe") for task in tasks))

    It has a `.value`, and a 95% interval from `.low` to `.high` that resamples the sentences.
    With `minus`, another such table, it is the paired difference, on the items that both answered
    and with as many seeds on each side. If `balanced`, each of a task's labels counts alike too, so
    that a constant answer scores one over their number.

    With several training sets, the interval covers their choice too: its half-width and that of
    Student's t over the sets add in squares.
    """
    sides = [table] if minus is None else [table, minus]
    needed = {*SETUP, "seed", "training_set", "sentence", "item", "right", *["gold"] * balanced}
    if not all(isinstance(side, pd.DataFrame) and needed <= set(side) for side in sides):
        raise InputError("Give rows from evaluate, with all their columns. Else use accuracy.")
    sets = sorted(set.intersection(*(set(side.training_set) for side in sides)))
    if len(sets) < 2:
        return _over_sentences(sides, balanced)
    sides = [_one_seed_a_set(side[side.training_set.isin(sets)]) for side in sides]
    each = [_over_sentences([s[s.training_set == n] for s in sides], balanced).value for n in sets]
    value, low, high = _over_sentences(sides, balanced)
    between = stats.t.ppf(0.975, len(sets) - 1) * stats.sem(each)
    below, above = np.hypot([value - low, high - value], between).tolist()
    return Estimate(value, value - below, value + above)

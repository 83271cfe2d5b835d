"""From predictions by item to result tables."""

from collections.abc import Mapping
from functools import reduce

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import f1_score

from helpers.library import intervals

# A setup is one way of asking one task. A run is a setup with one seed.
SETUP = ["model", "language", "task", "labels", "verbalizer", "method"]
PAIR = ["language", "task"]
UNSTABLE = 0.2  # the paper marks a setup "D" when its seeds are further apart than this
_SCORES = "test_items accuracy low high macro_f1 majority one_class seconds recipe".split()


def _scores(rows: pd.DataFrame) -> list[object]:
    accuracy = intervals.interval(rows.gold == rows.predicted, clusters=rows.sentence)
    runs = [run for _, run in rows.groupby("seed")]
    f1 = [f1_score(r.gold, r.predicted, labels=r.gold.unique(), average="macro") for r in runs]
    return [
        len(runs[0]),
        *accuracy,
        sum(f1) / len(f1),
        (rows.gold == rows.commonest).mean(),
        any(run.predicted.nunique() == 1 for run in runs),
        sum(run.seconds.iloc[0] for run in runs),
        rows.recipe.iloc[0],
    ]


def by_seed(predictions: pd.DataFrame) -> pd.DataFrame:
    """One row a run. `majority` is the accuracy of always giving the commonest training label."""
    runs = predictions.groupby([*SETUP, "seed"], sort=False)
    return pd.DataFrame(
        [[*key, *_scores(rows)] for key, rows in runs], columns=[*SETUP, "seed", *_SCORES]
    )


def by_training_set(predictions: pd.DataFrame) -> pd.DataFrame:
    """One row a run, for the setups that ran on several training sets."""
    several = predictions[predictions.groupby(SETUP).training_set.transform("nunique") > 1]
    sets = one_seed_a_set(several).groupby("training_set")
    tables = [by_seed(own).assign(training_set=number) for number, own in sets]
    return (
        pd.concat(tables, ignore_index=True) if tables else by_seed(several).assign(training_set=0)
    )


def one_seed_a_set(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows.seed == rows.groupby([*SETUP, "training_set"]).seed.transform("min")]


def by_setup(predictions: pd.DataFrame) -> pd.DataFrame:
    """One row a setup: the mean over its seeds, with an interval over sentences."""
    rows = []
    for key, own in predictions.groupby(SETUP, sort=False):
        seeds = (own.gold == own.predicted).groupby(own.seed).mean()
        rows.append([*key, *_scores(own), len(seeds), seeds.max() - seeds.min() > UNSTABLE])
    return pd.DataFrame(rows, columns=[*SETUP, *_SCORES, "seeds", "unstable"])


def tasks_of(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[PAIR].drop_duplicates()


def items_of(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[[*PAIR, "item"]].drop_duplicates()


def on_common_tasks(answers: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    """Each set of answers on the tasks and items that all have, so that their means compare."""
    if not answers:
        return {}
    common = reduce(pd.DataFrame.merge, map(items_of, answers.values()))
    return {name: rows.merge(common) for name, rows in answers.items() if len(common)}


def by_item(rows: pd.DataFrame) -> pd.Series:
    """For each item, the share of the seeds that got it right."""
    right = rows.assign(right=rows.gold == rows.predicted)
    return right.groupby(["language", "task", "sentence", "item"]).right.mean()


def like_seeds(first: pd.DataFrame, second: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """In each task, as many seeds on one side as on the other."""

    def cut(own: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
        allowed = other.groupby(PAIR).seed.nunique().rename("allowed")
        turn = own.groupby(PAIR).seed.rank(method="dense")
        return own[(turn <= own.join(allowed, on=PAIR).allowed).to_numpy()]

    return cut(first, second), cut(second, first)


def average(rows: pd.DataFrame, minus: pd.DataFrame | None = None) -> intervals.Estimate:
    """The mean accuracy over language and task pairs, or its paired difference from `minus`.

    Each pair counts alike, and only the items that both sides answered count. The interval
    covers the choice of test sentences.
    """
    if minus is not None:
        rows, minus = like_seeds(rows, minus)
    right = by_item(rows) if minus is None else (by_item(rows) - by_item(minus)).dropna()
    weights = 1 / right.groupby(["language", "task"]).transform("size")
    sentences = right.groupby(["language", "sentence"]).ngroup()
    return intervals.ratio(
        right * weights, weights.to_numpy(), clusters=sentences, signed=minus is not None
    )


def over_training_sets(rows: pd.DataFrame, minus: pd.DataFrame | None = None) -> intervals.Estimate:
    """As `average`, with an interval that also covers the choice of training items and seed.

    The half-widths of two intervals add in squares: the one over sentences, and Student's t over
    the training sets that both sides have. With one set there is no interval.
    """
    sides = [one_seed_a_set(side) for side in (rows, minus) if side is not None]
    sets = sorted(set.intersection(*(set(side.training_set) for side in sides)))
    each = [average(*(s[s.training_set == n] for s in sides)).value for n in sets]
    value, low, high = average(*(side[side.training_set.isin(sets)] for side in sides))
    if len(sets) < 2:
        return intervals.Estimate(value, np.nan, np.nan)
    between = stats.t.ppf(0.975, len(sets) - 1) * stats.sem(each)
    below, above = np.hypot([value - low, high - value], between).tolist()
    return intervals.Estimate(value, value - below, value + above)

"""Bootstrap intervals that resample whole sentences."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from helpers.library.errors import InputError, require_known
from helpers.library.store import memo

RESAMPLES = 2000
_Z = 1.959964
MIN_SENTENCES = 10  # resampling fewer says little about chance
_MOST_KEPT = 4096  # rows whose draws are worth their memory
NO_INTERVAL = "too few sentences for an interval"


class Estimate(NamedTuple):
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        spec = spec or ".3f"
        if np.isnan(self.low):
            return f"{self.value:{spec}} ({NO_INTERVAL})"
        return f"{self.value:{spec}} (95% interval {self.low:{spec}} to {self.high:{spec}})"


def _draws(rows: int) -> Iterator[np.ndarray]:
    """How often each row is in each resample, in blocks of [resamples, rows]."""
    rng, size = np.random.default_rng(0), max(1, 50_000 // rows)
    for done in range(0, RESAMPLES, size):
        picks = rng.integers(rows, size=(min(size, RESAMPLES - done), rows))
        picks += rows * np.arange(len(picks))[:, None]
        yield np.bincount(picks.ravel(), minlength=picks.size).astype(np.uint8).reshape(picks.shape)


@lru_cache(maxsize=16)
def _kept_draws(rows: int) -> list[np.ndarray]:
    return list(_draws(rows))


def ratio(
    parts: ArrayLike, totals: ArrayLike, *, clusters: ArrayLike | None = None, signed: bool = False
) -> Estimate:
    """sum(parts) / sum(totals), with a percentile interval, which is NaN if the data is too little.

    Rows are resampled, or whole `clusters` of them if given. `signed` says that the parts are
    paired differences.
    """
    table = pd.DataFrame({"part": np.asarray(parts, float), "total": np.asarray(totals, float)})
    table["total"] = table.total.where(table.part.notna(), 0)
    if clusters is not None:
        table = table.groupby(np.asarray(clusters), dropna=False).sum()
    found = _of_sums(table[table.total > 0].to_numpy(float), signed)
    if memo.current.folder:  # so that a finding can be paired with another run's
        memo.current.items.setdefault(found, []).append((found, table))
    return found


def _resampled(sums: np.ndarray) -> np.ndarray:
    """[resamples, columns]. Tables of equally many rows get the same draws."""
    draws = _kept_draws(len(sums)) if len(sums) <= _MOST_KEPT else _draws(len(sums))
    return np.vstack([block.astype(float) @ sums for block in draws])


def change(before: pd.DataFrame, after: pd.DataFrame) -> Estimate:
    """The paired difference of two ratios, from each item's `part` and `total` in both."""
    sums = np.nan_to_num(np.hstack([own[["part", "total"]] for own in (after, before)]))
    a, of_a, b, of_b = np.vstack([sums.sum(0), _resampled(sums)]).T
    with np.errstate(invalid="ignore"):
        differences = a / of_a - b / of_b
    enough = (sums[:, 1::2] > 0).sum(0).min() >= MIN_SENTENCES
    bounds = np.nanquantile(differences[1:], [0.025, 0.975]) if enough else [np.nan] * 2
    return Estimate(float(differences[0]), *map(float, bounds))


def _of_sums(sums: np.ndarray, signed: bool) -> Estimate:
    if not len(sums):
        return Estimate(np.nan, np.nan, np.nan)
    value = float(sums[:, 0].sum() / sums[:, 1].sum())
    if len(sums) < MIN_SENTENCES:
        return Estimate(value, np.nan, np.nan)
    if value in (0, 1, -1) and np.array_equal(sums[:, 0], value * sums[:, 1]):
        # Resampling would claim certainty. Wilson's bound says how many could have been otherwise.
        unseen = _Z**2 / (len(sums) + _Z**2)
        least = -1 if signed or value < 0 else 0
        return Estimate(value, value + unseen * (least - value), value + unseen * (1 - value))
    resampled = _resampled(sums)
    low, high = np.quantile(resampled[:, 0] / resampled[:, 1], [0.025, 0.975])
    return Estimate(value, float(low), float(high))


def _numbers(values: ArrayLike) -> np.ndarray:
    try:
        return np.asarray(pd.Series(values).to_numpy(float, na_value=np.nan))
    except (TypeError, ValueError) as error:
        raise InputError(f"An interval needs a list of numbers: {error}.") from None


def interval(
    values: ArrayLike,
    *,
    clusters: ArrayLike | None = None,
    minus: ArrayLike | None = None,
    weights: ArrayLike | None = None,
) -> Estimate:
    """A mean as `.value`, with its 95% interval from `.low` to `.high`.

    >>> interval(edges.original, minus=edges.substituted, clusters=edges.sentence)

    Values that belong together, such as those of one sentence, have the same entry in `clusters`,
    and are resampled together. Under ten values or clusters give no interval, but NaN. With
    `minus`, it is the mean of the paired differences. Missing values are left out.
    """
    x = _numbers(values)
    other = 0 if minus is None else _numbers(minus)
    share = 1 if weights is None else _numbers(weights)
    if any(given is not None and np.size(given) != len(x) for given in (clusters, minus, weights)):
        raise InputError(f"clusters, minus and weights each need an entry for all {len(x)} values.")
    return ratio((x - other) * share, share, clusters=clusters, signed=minus is not None)


def _paired(table: pd.DataFrame, other: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The rows that both have, with the other's `right` as `minus`."""
    shared = [name for name in table if name in other]
    keys = [name for name in shared if name in (*by, "language", "task", "kind", "item")]
    if "item" not in keys and len(table) != len(other):
        raise InputError(
            f"The tables have {len(table)} and {len(other)} rows. To be paired, they need the same "
            "items in the same order, or a column `item`."
        )
    first, second = (
        own.assign(
            turn_=own.groupby(keys or np.zeros(len(own)), dropna=False).cumcount().to_numpy()
        )
        for own in (table, other)
    )
    found = first.merge(second[[*keys, "turn_"]].assign(minus=second.right.array))
    if found.empty:
        raise InputError(f"The two tables have no row with the same {', '.join(keys)}.")
    return found


def accuracy(
    table: pd.DataFrame,
    *,
    by: str | list[str] | None = None,
    minus: pd.DataFrame | None = None,
    clusters: str | None = None,
) -> pd.DataFrame:
    """From rows with `right`, as `prefer` and `evaluate` give: `value`, `low`, `high`, `items`.

    >>> accuracy(prefer("gpt2", pairs), by="version")

    There is one row, or one for each group of the columns `by`. Rows whose `right` is missing are
    `ties`: they are counted apart, and are not among the `items`. With `minus`, another such
    table, the value is the paired difference; rows are paired by their `item`, or else in order.
    The 95% interval resamples the groups of the column `clusters`, which by default is `sentence`
    or `item` if there is one. Under ten give no interval.
    """
    for own in [table] if minus is None else [table, minus]:
        if not isinstance(own, pd.DataFrame) or "right" not in own:
            raise InputError("Give a table with the column `right`, as from prefer or evaluate.")
    groups = [by] if isinstance(by, str) else list(by or [])
    for name in [*groups, *filter(None, [clusters])]:
        require_known(name, map(str, table), "column")
    usual = ["sentence", "item", *(["good_text"] if "model" in table else [])]
    unit = clusters or next((name for name in usual if name in table), None)
    table = table if minus is None else _paired(table, minus, groups)
    rows = []
    for key, own in table.groupby(groups, sort=False, dropna=False) if groups else [((), table)]:
        units = [name for name in ("language", unit) if name in own] if unit else []
        ids = own.groupby(units, dropna=False).ngroup() if units else None
        other = None if minus is None else own.minus
        ties = int((own.right.isna() | (False if other is None else other.isna())).sum())
        rows.append((*key, *interval(own.right, clusters=ids, minus=other), len(own) - ties, ties))
    return pd.DataFrame(rows, columns=[*groups, *Estimate._fields, "items", "ties"])

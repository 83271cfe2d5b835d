"""How strongly two words go together: co-occurrence counts and Dunning's log-likelihood ratio."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import xlogy

from helpers.library.anomaly.spelling import lower
from helpers.library.errors import InputError

DENSE = 6000  # words


def llr(k11: ArrayLike, k12: ArrayLike, k21: ArrayLike, k22: ArrayLike) -> Any:
    """The G statistic of a 2 x 2 table of counts, for numbers or arrays."""
    a, b, c, d = (np.asarray(k, dtype=float) for k in (k11, k12, k21, k22))
    if not all(np.all(np.isfinite(k) & (k >= 0)) for k in (a, b, c, d)):
        raise InputError("The four counts must be finite and not negative.")
    total = a + b + c + d

    def term(count: np.ndarray, row: np.ndarray, column: np.ndarray) -> np.ndarray:
        return xlogy(count, count * total / np.where(count > 0, row * column, 1))

    g = (
        term(a, a + b, a + c)
        + term(b, a + b, b + d)
        + term(c, c + d, a + c)
        + term(d, c + d, b + d)
    )
    return np.maximum(2 * g, 0.0)  # rounding can leave a tiny negative


class Counts:
    """In how many sentences each word occurs, and each pair of words. Case is ignored."""

    def __init__(self, sentences: Sequence[Sequence[str]]) -> None:
        import pandas as pd

        self.sentences = len(sentences)
        codes, forms = pd.factorize(np.array(list(chain.from_iterable(sentences)), dtype=object))
        self.forms = dict(zip(forms, np.bincount(codes).tolist(), strict=True))  # case kept
        folded, words = pd.factorize(np.array([lower(form) for form in forms], dtype=object))
        self.index = {word: i for i, word in enumerate(words)}
        starts = np.cumsum([0, *map(len, sentences)])
        # One more column, always empty, stands for every unseen word.
        shape = (len(sentences), len(words) + 1)
        presence = sparse.csr_array((np.ones(len(codes), bool), folded[codes], starts), shape)
        self._presence = presence.tocsc()
        self._presence.sum_duplicates()
        self.frequency = np.diff(self._presence.indptr)

    def ids(self, words: Iterable[str]) -> np.ndarray:
        return np.array([self.index.get(lower(word), len(self.index)) for word in words], dtype=int)

    def frequencies(self, words: Iterable[str]) -> np.ndarray:
        return self.frequency[self.ids(words)]

    def _together(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        if not len(a):
            return np.zeros(0, int)
        used = np.zeros(len(self.frequency), bool)
        used[a] = used[b] = True
        column = np.cumsum(used) - 1
        present = self._presence[:, np.flatnonzero(used)].astype(np.int32)
        together = present.T @ present  # only among the words asked about
        if used.sum() <= DENSE:  # small enough to look pairs up directly
            return together.toarray()[column[a], column[b]]
        # SciPy's own indexing would scan a whole row for each pair, and rows grow with the corpus.
        # Changing the format sorts the entries in linear time.
        entries = together.tocsc().tocsr().tocoo()
        places = np.append(entries.row * np.int64(len(used)) + entries.col, len(used) ** 2)
        asked = column[a] * len(used) + column[b]
        found = np.searchsorted(places, asked)
        return np.append(entries.data, 0)[found] * (places[found] == asked)

    def table(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, ...]:
        """k11, k12, k21 and k22 for pairs of word ids."""
        both = self._together(a, b)
        only_a, only_b = self.frequency[a] - both, self.frequency[b] - both
        return both, only_a, only_b, self.sentences - both - only_a - only_b

    def association(self, a: np.ndarray, b: np.ndarray, *, signed: bool = False) -> np.ndarray:
        """Each pair's LLR or, if `signed`, its root: negative if the words avoid each other."""

        def scores(both: np.ndarray, first: np.ndarray, second: np.ndarray) -> np.ndarray:
            found = llr(both, first - both, second - both, self.sentences - first - second + both)
            excess = both * float(self.sentences) - first * second.astype(float)
            return np.sign(excess) * np.sqrt(found) if signed else found

        # Most pairs never meet, and then their two frequencies settle the score.
        both = self._together(a, b)
        levels, level = np.unique(self.frequency, return_inverse=True)
        kind, met = level[a] * len(levels) + level[b], np.flatnonzero(both)
        known = np.zeros(len(levels) ** 2)
        needed = np.flatnonzero(np.bincount(kind[both == 0]))
        first, second = np.divmod(needed, len(levels))
        known[needed] = scores(np.zeros_like(needed), levels[first], levels[second])
        result = known[kind]
        result[met] = scores(both[met], self.frequency[a[met]], self.frequency[b[met]])
        return result

    def strongest(self, groups: Sequence[np.ndarray], *, signed: bool = False) -> list[np.ndarray]:
        """For each [candidates, words] array of ids, each candidate's largest pairwise score."""
        alike: dict[tuple[int, ...], list[int]] = {}
        for i, group in enumerate(groups):
            if group.shape[1] > 1:
                alike.setdefault(group.shape, []).append(i)
        largest = [np.zeros(len(group)) for group in groups]
        if not alike:
            return largest
        sides = []  # for each shape, both words of every pair: [pairs, groups, candidates]
        for (_, words), members in alike.items():
            ids = np.array([groups[i].T for i in members], np.int32).swapaxes(0, 1)
            sides.append([ids[side] for side in np.triu_indices(words, 1)])
        a, b = (np.concatenate([pair[side].ravel() for pair in sides]) for side in (0, 1))
        ends = np.cumsum([first.size for first, _ in sides])
        parts = np.split(self.association(a, b, signed=signed), ends[:-1])
        for members, (first, _), part in zip(alike.values(), sides, parts, strict=True):
            for i, row in zip(members, part.reshape(first.shape).max(0), strict=True):
                largest[i] = row
        return largest

"""How strongly two words go together: co-occurrence counts and Dunning's log-likelihood ratio."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import xlogy

from helpers.errors import InputError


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
        folded, words = pd.factorize(np.array([form.lower() for form in forms], dtype=object))
        self.index = {word: i for i, word in enumerate(words)}
        starts = np.cumsum([0, *map(len, sentences)])
        # One more column, always empty, stands for every unseen word.
        shape = (len(sentences), len(words) + 1)
        presence = sparse.csr_array((np.ones(len(codes), bool), folded[codes], starts), shape)
        self._presence = presence.tocsc()
        self._presence.sum_duplicates()
        self.frequency = np.diff(self._presence.indptr)

    def ids(self, words: Iterable[str]) -> np.ndarray:
        return np.array(
            [self.index.get(word.lower(), len(self.index)) for word in words], dtype=int
        )

    def frequencies(self, words: Iterable[str]) -> np.ndarray:
        return self.frequency[self.ids(words)]

    def table(self, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, ...]:
        """k11, k12, k21 and k22 for pairs of word ids."""
        if not len(a):
            return (np.zeros(0),) * 4
        used = np.zeros(len(self.frequency), bool)
        used[a] = used[b] = True
        column = np.cumsum(used) - 1
        present = self._presence[:, np.flatnonzero(used)].astype(np.int32)
        together = (present.T @ present).tocsr()  # only among the words asked about
        if used.sum() <= 6000:  # small enough to look pairs up directly
            together = together.toarray()
        both = together[column[a], column[b]]
        only_a, only_b = self.frequency[a] - both, self.frequency[b] - both
        return both, only_a, only_b, self.sentences - both - only_a - only_b

    def association(self, a: np.ndarray, b: np.ndarray, *, signed: bool = False) -> np.ndarray:
        """Each pair's LLR or, if `signed`, its root: negative if the words avoid each other."""
        k11, k12, k21, k22 = (k.astype(float) for k in self.table(a, b))
        scores = llr(k11, k12, k21, k22)
        return np.sign(k11 * k22 - k12 * k21) * np.sqrt(scores) if signed else scores

    def strongest(self, groups: Sequence[np.ndarray], *, signed: bool = False) -> list[np.ndarray]:
        """For each [candidates, words] array of ids, each candidate's largest pairwise score."""
        if not groups:
            return []
        pairs = {n: np.triu_indices(n, 1) for n in {group.shape[1] for group in groups}}
        a, b = (
            np.concatenate([group[:, pairs[group.shape[1]][side]].ravel() for group in groups])
            for side in (0, 1)
        )
        ends = np.cumsum([len(group) * len(pairs[group.shape[1]][0]) for group in groups])
        parts = np.split(self.association(a, b, signed=signed), ends[:-1])
        return [
            part.reshape(len(group), -1).max(1) if len(part) else np.zeros(len(group))
            for group, part in zip(groups, parts, strict=True)
        ]

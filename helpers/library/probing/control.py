"""Hewitt & Liang's control task, as trees: what a probe can learn by remembering words."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from helpers.library.corpus.sentence import Sentence
from helpers.library.probing import metrics


def control_task(train: Sequence[Sentence], *, seed: int = 0) -> Callable[[Sentence], Sentence]:
    """A function that gives a sentence a tree which depends on its word types alone.

    >>> by_lot = control_task(ewt.train)
    >>> probe = fit_probe(model, list(map(by_lot, ewt.train)), layer=7)

    Each type attaches, at random but always alike, to the first word, the last word or the word
    before. Hewitt & Liang have the word itself in place of the word before, which makes no tree.
    The first word is the root and the last hangs from it. No punctuation mark is a head, so
    the real tree and this one have equally many scored edges. Each type also has one relation,
    drawn as often as `train` has it.
    """
    counts = Counter(name for sentence in train for name in metrics.universal_relations(sentence))
    names = sorted(counts.keys() - {"root"}) or ["_"]
    shares = np.array([counts[name] or 1 for name in names], float)

    @cache
    def behaviour(word: str) -> tuple[int, str]:
        rng = np.random.default_rng([seed, *word.encode()])
        return int(rng.integers(3)), names[rng.choice(len(names), p=shares / shares.sum())]

    def with_tree(sentence: Sentence) -> Sentence:
        scored = metrics.scored(sentence) or [0]
        first, last = scored[0], scored[-1]
        heads, relations, before = [], [], first
        for i, word in enumerate(sentence.words):
            choice, relation = behaviour(word)
            heads.append(1 + (first if i == last else (first, last, before)[choice]))
            relations.append(relation)
            before = i if i in scored else before
        heads[first], relations[first] = 0, "root"
        return sentence.with_tree(heads, relations)

    return with_tree

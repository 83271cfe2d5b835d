"""Pronounceable non-words: English ones inflected for a Penn tag, and others by their letters."""

from collections import defaultdict
from collections.abc import Container, Iterable

import numpy as np

_ONSETS = (
    "b bl br ch cl cr d dr f fl fr g gl gr j l m n p pl pr r sk sl sm sn sp st t tr v z".split()
)
_VOWELS = "a e i o u".split()
_MIDDLES = "b d f g l m n p r t v mb nd lv rg sk".split()
# These endings take every suffix without doubling or dropping a letter.
_ENDS = "ft lk lp lt mp nd nk nt rb rm rn rt sk sp st".split()
SUFFIXES = {
    "NNS": "s",
    "VBZ": "s",
    "VBD": "ed",
    "VBN": "ed",
    "VBG": "ing",
    "JJ": "ic",
    "JJR": "er",
    "JJS": "est",
    "RB": "ly",
    "RBR": "er",
    "RBS": "est",
}


def invent(tag: str, real: Container[str], rng: np.random.Generator) -> tuple[str, str]:
    """A form and its two-syllable stem, neither of which is in `real`."""
    while True:
        parts = (_ONSETS, _VOWELS, _MIDDLES, _VOWELS, _ENDS)
        stem = "".join(part[rng.integers(len(part))] for part in parts)
        form = stem + SUFFIXES.get(tag, "")
        if stem not in real and form not in real:
            return form, stem


class Lookalikes:
    """Non-words for any language: a real word's ending, after letters that could lead up to it."""

    ENDING, SHORTEST, TRIES = 3, 6, 200

    def __init__(self, words: Iterable[str]) -> None:
        self.real = set(words)
        self.before: dict[str, list[str]] = defaultdict(list)  # each pair of letters
        for word in sorted(self.real):
            for i in range(len(word)):
                self.before[word[i : i + 2]].append(word[i - 1] if i else "")

    def like(self, word: str, rng: np.random.Generator) -> str:
        """About as long as `word`, which is in lower case. If none is found, `word` itself."""
        lengths = range(max(self.SHORTEST, len(word) - 2), max(self.SHORTEST, len(word)) + 3)
        for _ in range(self.TRIES):
            new = word[-self.ENDING :]
            while len(new) < lengths.stop:
                letters = self.before.get(new[:2], [""])
                letter = letters[rng.integers(len(letters))]
                if not letter:
                    break
                new = letter + new
            if len(new) in lengths and new not in self.real:
                return new
        return word

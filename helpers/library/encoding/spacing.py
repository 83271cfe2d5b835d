"""The text that a model reads for a sentence: its words joined by spaces, or as it was written."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from helpers.library.corpus.languages import is_english
from helpers.library.corpus.sentence import Sentence
from helpers.library.errors import require_known

SPACINGS = ("auto", "spaced", "written")
_FEW_WORDS = 100
_ONLY_ENGLISH = frozenset("the and that with it you this they she which were n't".split())


@dataclass(frozen=True)
class Written:
    """A text, and the characters (start, end) of each of its words."""

    text: str
    spans: tuple[tuple[int, int], ...]

    def __len__(self) -> int:
        return len(self.spans)


Words = Sequence[str] | Written  # a plain list is read with a space between its words


def _unaccented(text: str) -> list[str]:
    return [unicodedata.normalize("NFD", character)[0].lower() for character in text]


def _within(token: str, start: int, words: Sequence[str]) -> list[tuple[int, int]]:
    """Words that spell their token (do + n't) divide it. Fused ones (zu + dem) each take it all."""
    if _unaccented(token) == _unaccented("".join(words)):
        return list(pairwise(accumulate(map(len, words), initial=start)))
    return [(start, start + len(token))] * len(words)


def written(sentence: Sentence) -> Words:
    """Plain words if writing them with spaces gives the same, so that both share cached results."""
    text, starts = sentence.surface()
    tokens = {span.start: (span, row[1]) for span, row in sentence.ranges()}
    if not tokens and text == " ".join(sentence.words):
        return sentence.words
    spans: list[tuple[int, int]] = []
    while len(spans) < len(sentence):
        i = len(spans)
        if i in tokens:
            covered, token = tokens[i]
            start = text.index(token.rstrip(" "), spans[-1][1] if spans else 0)
            spans += _within(token, start, sentence.words[covered.start : covered.stop])
        else:
            spans.append((starts[i], starts[i] + len(sentence.words[i])))
    return Written(text, tuple(spans))


def choose_spacing(sentences: Sequence[Sentence], spacing: str = "auto") -> str:
    """Settle "auto": "spaced" for English, and "written" otherwise or in any doubt.

    Under 100 words are too few for `is_english`. They also count as English if all their letters
    are ASCII and one is a common word that other languages lack, such as "the" or "you".
    """
    if require_known(spacing, SPACINGS, "spacing") != "auto":
        return spacing
    if is_english(sentences):
        return "spaced"
    if sum(map(len, sentences)) >= _FEW_WORDS:
        return "written"
    words = [word.lower() for sentence in sentences for word in sentence.words]
    plain = all(letter.isascii() for word in words for letter in word if letter.isalpha())
    return "spaced" if plain and _ONLY_ENGLISH.intersection(words) else "written"

"""The text that a model reads for a sentence: its words joined by spaces, or as it was written."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from helpers.library.corpus.given import as_sentences
from helpers.library.corpus.languages import is_english
from helpers.library.corpus.sentence import Sentence
from helpers.library.errors import require_known

SPACINGS = ("auto", "spaced", "written")


@dataclass(frozen=True)
class Written:
    """A text, and the characters (start, end) of each of its words."""

    text: str
    spans: tuple[tuple[int, int], ...]

    def __len__(self) -> int:
        return len(self.spans)

    @property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]


Words = Sequence[str] | Written  # a plain list is read with a space between its words


def _unaccented(text: str) -> list[str]:
    return [unicodedata.normalize("NFD", character)[0].lower() for character in text]


def _within(token: str, start: int, words: Sequence[str]) -> list[tuple[int, int]]:
    """Words that spell their token (do + n't) divide it. Fused ones (zu + dem) each take it all."""
    if _unaccented(token) == _unaccented("".join(words)):
        return list(pairwise(accumulate(map(len, words), initial=start)))
    return [(start, start + len(token))] * len(words)


def as_written(given: str | Sentence) -> Written:
    [sentence] = as_sentences([given])
    text, starts = sentence.surface()
    tokens = {span.start: (span, row[1]) for span, row in sentence.ranges()}
    spans: list[tuple[int, int]] = []
    while len(spans) < len(sentence):
        i = len(spans)
        if i in tokens:
            covered, token = tokens[i]
            start = text.index(token.rstrip(" "), spans[-1][1] if spans else 0)
            spans += _within(token, start, sentence.words[covered.start : covered.stop])
        else:
            spans.append((starts[i], starts[i] + len(sentence.words[i])))
    as_typed = isinstance(given, str) and len(given) == len(text)  # with its own quotation marks
    return Written(str(given) if as_typed else text, tuple(spans))


def written(sentence: Sentence) -> Words:
    """Plain words if writing them with spaces gives the same, so that both share cached results."""
    plain = not sentence.ranges() and sentence.text == " ".join(sentence.words)
    return sentence.words if plain else as_written(sentence)


def choose_spacing(sentences: Sequence[Sentence], spacing: str = "auto") -> str:
    """Settle "auto" for these sentences together: "spaced" for English, and else "written"."""
    if require_known(spacing, SPACINGS, "spacing") != "auto":
        return spacing
    return "spaced" if is_english(sentences) else "written"

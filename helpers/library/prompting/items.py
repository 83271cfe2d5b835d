"""Items from a spreadsheet: a sentence, a word in it, and the word's label."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import regex

from helpers.library.corpus.sentence import Sentence
from helpers.library.corpus.sheets import read_sheet
from helpers.library.corpus.text import MAX_WORDS
from helpers.library.corpus.words import UNSPACED
from helpers.library.errors import InputError

COLUMNS = ["sentence", "word", "label"]
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~¡«»¿‐-‧、。，।॥]+|\S")
_COUNTING = "the index counts the space-separated words from 0"
# To `regex`, unlike `re`, vowel signs and joiners are part of a word.
_EDGE = r"(?:(?<!\w)|(?!\w))"
_UNSPACED_EDGE = rf"(?:{_EDGE}|(?<={UNSPACED})|(?={UNSPACED}))(?!\p{{M}})"


def occurrences(sentence: str, word: str, flags: int = 0) -> list[regex.Match[str]]:
    """Where `word` stands whole. In a script without spaces, a word can end at any letter."""
    escaped = regex.escape(word)
    spaced = list(regex.finditer(rf"(?<!\w){escaped}(?!\w)", sentence, flags))
    return spaced or list(
        regex.finditer(_UNSPACED_EDGE + escaped + _UNSPACED_EDGE, sentence, flags)
    )


def _index(sentence: str, start: int) -> int:
    """The number of the space-separated word that holds a character, from 0."""
    return len(sentence[: start + 1].split()) - 1


def locate(sentence: str, word: str, index: int | None = None) -> int:
    """Where `word` starts in `sentence`. If it stands there more than once, `index` says where."""
    if not word.strip():
        raise InputError("the target word is empty")
    starts = [match.start() for match in occurrences(sentence, word)]
    if not starts:
        alike = occurrences(sentence, word, regex.IGNORECASE)
        hint = (
            f", which spells it {alike[0][0]!r}" if alike else "; the target must be a whole word"
        )
        raise InputError(f"{word!r} is not a word of the sentence{hint}")
    chosen = [start for start in starts if index in (None, _index(sentence, start))]
    if len(chosen) == 1:
        return chosen[0]
    places = " and ".join(str(_index(sentence, start)) for start in starts)
    if not chosen:
        raise InputError(f"{word!r} is at index {places}, not {index}; {_COUNTING}")
    raise InputError(
        f"{word!r} occurs {len(starts)} times in the sentence, at index {places}; the target must "
        f"occur once, unless a sheet's column `index` picks one, where {_COUNTING}"
    )


def _number(cell: str) -> int | None:
    if cell and not re.fullmatch(r"[0-9]{1,9}([.,]0+)?", cell):
        raise InputError(f"the index {cell!r} is not a whole number; {_COUNTING}")
    return int(re.split("[.,]", cell)[0]) if cell else None


def read_items(path: str | os.PathLike[str], *, encoding: str = "") -> pd.DataFrame:
    """A CSV, TSV or xlsx file as a table with the columns `sentence`, `word` and `label`.

    Where a word stands more than once in its sentence, the file's column `index` says which is
    meant, counting the space-separated words from 0. The table then has that column too.
    """
    sheet = read_sheet(Path(path), COLUMNS, optional=["index"], encoding=encoding)
    if sheet.empty:
        raise InputError(f"{path} has a header and no items.")
    items = sheet[COLUMNS]
    # Where no word repeats, a column of that name may well hold row numbers, and is passed over.
    repeats = any(
        len(occurrences(s, w)) > 1 for s, w in zip(items.sentence, items.word, strict=True)
    )
    cells = sheet["index"] if repeats and "index" in sheet else [""] * len(sheet)
    spellings: dict[str, str] = {}
    indices = []
    for (line, sentence, word, label), cell in zip(items.itertuples(), cells, strict=True):
        try:
            if empty := [n for n, c in zip(COLUMNS, (sentence, word, label), strict=True) if not c]:
                raise InputError(f"the {empty[0]} is empty")
            if len(sentence.split()) > MAX_WORDS:
                raise InputError(f"the sentence is over the limit of {MAX_WORDS} words")
            plain = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            if (other := spellings.setdefault(plain, label)) != label:
                raise InputError(f"the label {label!r} is spelt {other!r} further up")
            indices.append(_index(sentence, locate(sentence, word, _number(cell))))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}.") from None
    return (items.assign(index=indices) if repeats else items).reset_index(drop=True)


def as_sentence(text: str, word: str, index: int | None = None) -> tuple[Sentence, int]:
    """Plain text as a treeless sentence in which the target is one word, and its position."""
    start = locate(text, word, index)
    end = start + len(word)
    before = [m.span() for m in _WORD.finditer(text, 0, start)]
    spans = [*before, (start, end), *(m.span() for m in _WORD.finditer(text, end))]
    misc = ["_" if text[b : b + 1].isspace() else "SpaceAfter=No" for _, b in spans]
    words = [text[a:b] for a, b in spans]
    return Sentence.of(words, [0] * len(words), misc=misc), len(before)


def as_items(pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """(sentence, word) pairs as items that a pattern can be filled with."""
    rows = []
    for text, word in pairs:
        start = locate(text, word)
        rows.append((text, word, "", start, start + len(word)))
    return pd.DataFrame(rows, columns=["sentence", "word", "other", "start", "end"])

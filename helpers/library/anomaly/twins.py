"""Twins of any sentences: made from a word bank, or given by the user."""

import os
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path

from helpers.library.anomaly import bank as banks
from helpers.library.anomaly import judges
from helpers.library.anomaly.association import Counts
from helpers.library.anomaly.bank import Bank
from helpers.library.anomaly.conditions import CONDITIONS, Substituter
from helpers.library.anomaly.slots import OPEN
from helpers.library.corpus import datasets, given, sheets
from helpers.library.corpus.languages import is_english
from helpers.library.corpus.parser import ENGLISH
from helpers.library.corpus.sentence import Sentence, words_of
from helpers.library.encoding.models import Model
from helpers.library.encoding.pieces import as_read
from helpers.library.errors import InputError, require_known
from helpers.library.store import memo

SMALL = 150  # sentences; fewer do not fill a bank
FEW = 20  # sentences
CHOOSER = "distilbert-base-uncased"


def word_bank(treebank: datasets.Treebank, counting_text: str = "none") -> Bank:
    """The words of the training sentences, or of all splits if those are too few."""
    sentences = treebank.train
    if len(sentences) < SMALL:
        sentences = sentences + treebank.dev + treebank.test
    counts = Counts(datasets.counting_text(treebank, counting_text))
    return banks.build(sentences, counts, english=treebank.english)


def _is_a_little_english(sentences: Sequence[Sentence]) -> bool:
    """For a sentence or two, which are too short for `is_english`."""
    if len(sentences) > FEW:
        return False
    from spacy.lang.en.stop_words import STOP_WORDS

    words = [word.lower() for sentence in sentences for word in sentence.words]
    common = [word for word in words if len(word) > 2 and word in STOP_WORDS]
    return len(common) > 0.15 * len(words)


def _bank(source: given.Sentences | Bank | None, asked: list[str | Sentence], parser: str) -> Bank:
    if isinstance(source, Bank):
        return source
    listed = asked if source is None else given.listed(source)
    if not listed:
        raise InputError("The bank has no sentences to take words from.")
    sentences = given.with_trees(listed, parser)
    typed = parser == ENGLISH and all(isinstance(sentence, str) for sentence in listed)
    english = typed or is_english(sentences) or _is_a_little_english(sentences)
    if source is None and english and len(sentences) < SMALL:
        sample = datasets.load_treebank("sample")
        sentences += datasets.showcase() + sample.train + sample.dev + sample.test
    if source is not None and not any(tag in OPEN for s in sentences for tag in s.upos):
        raise InputError(
            f"The bank has no word that is tagged {', '.join(OPEN)}. Give it UPOS tags."
        )
    return banks.build(sentences, Counts(words_of(sentences)), english=english)


def twins(
    sentences: given.Sentences,
    *,
    bank: given.Sentences | Bank | None = None,
    condition: str = "llr",
    seed: int = 0,
    model: Model | str | None = None,
    chooser: Model | str | None = None,
    candidates: int = 10,
    filter_first: bool = False,
    parser: str = ENGLISH,
) -> list[Sentence]:
    """A nonsense twin for each sentence, with its original's tree; `.replaced` says what is new.

    `bank` is sentences to take words from, such as a treebank's training set. By default it is
    the sentences themselves and, for a few English ones, the book's sample. A sentence in which
    nothing can be replaced stays as it is. Plain text is tagged by the spaCy model `parser`.

    Conditions: "llr" keeps the least related of `candidates` draws (with `filter_first`, of those
    that keep spaCy's parse), and "random" the first. "matched" draws words like the original's in
    frequency and in `model`'s pieces; among those, "signed" keeps the least related, and
    "plausible" what the masked model `chooser` likes best. "loose" is "llr" with the paper's bank:
    any word of the same tag and CCG category, grammatical or not. "jabberwocky" invents English
    words, and "shuffled" reorders the original's.
    """
    asked = given.listed(sentences)
    if not asked:
        return []
    require_known(condition, CONDITIONS, "condition")
    for name, value, least in (("candidates", candidates, 1), ("seed", seed, 0)):
        if not isinstance(value, Integral) or value < least:
            raise InputError(f"Give a whole number from {least} as {name}, not {value!r}.")
    words = _bank(bank, asked, parser)
    if words.english:
        model, chooser = model or "bert-base-cased", chooser or CHOOSER
    models = [Model(name) if isinstance(name, str) else name for name in (model, chooser)]
    how = Substituter(words, models[0], models[1], parser, candidates, filter_first)
    return how.twins(condition, given.with_trees(asked, parser, english=words.english), seed)


def read_stimuli(
    path: str | os.PathLike[str], *, encoding: str = ""
) -> tuple[list[str], list[str]]:
    """The columns `original` and `twin` of a CSV, TSV or xlsx file."""
    table = sheets.read_sheet(Path(path), ["original", "twin"], encoding=encoding)
    if table.empty:
        raise InputError(f"{path} has a header and no pairs.")
    for line, original, twin in table.itertuples():
        try:
            paired(given.as_sentences([original]), [twin])
        except InputError as error:
            cause = str(error).removeprefix("Pair 1: ") if original and twin else "a text is empty."
            raise InputError(f"{path}, line {line}: {cause}") from None
    return list(table.original), list(table.twin)


def paired(originals: Sequence[Sentence], own: given.Sentences) -> list[Sentence]:
    """Each twin's words on its original's tree. Those that differ count as replaced."""
    listed = given.listed(own)
    if len(listed) != len(originals):
        raise InputError(f"There are {len(originals)} originals and {len(listed)} twins.")
    result = []
    triples = zip(originals, listed, given.as_sentences(listed), strict=True)
    for number, (original, text, twin) in enumerate(triples, 1):
        if isinstance(text, str) and len(twin) != len(original) == len(text.split()):
            twin = replace(original, words=text.split(), extras=())  # the user has split it
        if len(twin) != len(original):
            raise InputError(
                f"Pair {number}: the original has {len(original)} words "
                f"({' | '.join(original.words)}) and the twin {len(twin)} "
                f"({' | '.join(twin.words)}). A twin needs one word for each of the original's."
            )
        if not twin.order:
            new = tuple(i for i, word in enumerate(twin.words) if word != original.words[i])
            own_columns = {
                name: getattr(twin, name) for name in ("words", "lemmas", "misc", "extras")
            }
            twin = replace(original, **own_columns, comments=(), replaced=twin.replaced or new)
        result.append(twin)
    return result


def surprisal(model: Model, sentences: Sequence[Sentence], *, english: bool) -> list[list[float]]:
    """Bits for each word of each sentence, after the words before it."""
    words = as_read(sentences, "spaced" if english else "written")
    about = {"model": model.label, "sentences": len(words)}
    found = memo.remember(
        "surprisal-1", about, [model, words], lambda: judges.surprisal(model, words)
    )
    return list(found)

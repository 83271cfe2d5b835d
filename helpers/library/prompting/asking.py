"""Ask a grammatical question about one word of one sentence."""

import os
import unicodedata
from dataclasses import replace
from numbers import Integral
from typing import NamedTuple

import pandas as pd
from scipy.special import softmax

from helpers.library import intervals
from helpers.library.corpus.sentence import Sentence
from helpers.library.encoding.models import Model, Named, as_model
from helpers.library.errors import InputError
from helpers.library.prompting import classifiers, splits
from helpers.library.prompting.items import occurrences
from helpers.library.prompting.methods import Asking
from helpers.library.prompting.pet import PatternModel
from helpers.library.prompting.tasks import Task, find_task
from helpers.library.prompting.training import LEAN
from helpers.library.store.cache import digest

DEFAULT_MODEL = "bert-base-multilingual-cased"
_latest: dict[str, PatternModel] = {}  # the last one used, so that a loop loads it once


def _starts(sentence: str | Sentence, word: str) -> list[int]:
    """Where the word starts in the text, each time; -1 where it is fused with another."""
    if isinstance(sentence, Sentence):
        places = zip(sentence.words, sentence.surface()[1], strict=True)
        return [start for form, start in places if form == word]
    return [match.start() for match in occurrences(sentence, word)] if word.strip() else []


def _item(sentence: str | Sentence, word: str, occurrence: int | None, other: str) -> pd.DataFrame:
    text = sentence.text if isinstance(sentence, Sentence) else sentence
    for named in [word, other] if other else [word]:
        if not _starts(sentence, named):
            raise InputError(f"{named!r} is not a word of {text!r}. Spell it as it stands there.")
    starts = _starts(sentence, word)
    if occurrence is None and len(starts) == 1:
        occurrence = 1
    if not isinstance(occurrence, Integral) or not 1 <= occurrence <= len(starts):
        raise InputError(
            f"{word!r} occurs {len(starts)} time(s) in the sentence. "
            f"Choose one with occurrence=N, from 1 to {len(starts)}."
        )
    start = starts[int(occurrence) - 1]
    if start < 0:
        raise InputError(f"{word!r} is fused with another word in {text!r}. Ask about a whole one.")
    return pd.DataFrame(
        [{"sentence": text, "word": word, "other": other, "start": start, "end": start + len(word)}]
    )


class HeldOut(NamedTuple):
    """How a way of asking does on a task's dev items."""

    items: int
    accuracy: intervals.Estimate
    majority: float  # the accuracy of always giving the commonest training label
    beats_guessing: bool  # the whole interval of their difference is above zero


def held_out(asker: PatternModel) -> HeldOut:
    data = asker.data
    right = asker.logits(data.dev).argmax(1) == data.gold(data.dev)
    guessed = classifiers.majority(data, data.dev).argmax(1) == data.gold(data.dev)
    lead = intervals.interval(right, minus=guessed, clusters=data.dev.source)
    accuracy = intervals.interval(right, clusters=data.dev.source)
    return HeldOut(len(right), accuracy, float(guessed.mean()), lead.low > 0)


def usual_asking(model: Model, task: Task, train_size: int = 100, seed: int = 0) -> Asking:
    """The items, label words and recipe that `ask` learns with."""
    model.check_masked()
    data = splits.build(task, train=train_size).limited(train=train_size)
    return Asking(model, data, "terms", LEAN, seed)


def _trained(model: Model, task: Task, train_size: int, seed: int) -> PatternModel:
    model.check_unedited()
    key = digest(model, str(model.device), task.state, train_size, seed)
    if key not in _latest:
        asker = usual_asking(model, task, train_size, seed).through(task.before)
        _latest.clear()
        _latest[key] = replace(asker, keep=True)
    return _latest[key]


def ask(
    sentence: str | Sentence,
    word: str,
    task: str | os.PathLike[str],
    *,
    language: str | os.PathLike[str],
    occurrence: int | None = None,
    other: str = "",
    model: Named = DEFAULT_MODEL,
    train_size: int = 100,
    seed: int = 0,
) -> pd.Series:
    """The probability of each of a task's labels for one word, the likeliest first.

    >>> ask("Ich gebe dem Hund einen Knochen.", "Hund", "case", language="de").idxmax()
    'dative'

    `task` is a built-in task, a task file, a spreadsheet of items, or a UD feature such as
    "NOUN:Definite". `language` is one of the task's codes, or a treebank's name or path. If `word`
    is repeated, `occurrence` chooses one, counting from 1. `other` is the verb that a question
    about two words names; for `pp_attachment`, `word` is the phrase's noun.

    The method is `mask_before`: a masked `model`, fine-tuned on `train_size` of the task's items,
    fills a mask in front of the word. The first call trains it, and the cache keeps its weights.
    A built-in task has all the labels that the treebank has. The result's `attrs` hold the
    `dev_accuracy` and the `majority` baseline on the same items, and the question is refused if
    the one is not clearly above the other. The probabilities are not calibrated: they are often
    near 1 where the answer is wrong.
    """
    if not (isinstance(sentence, str | Sentence) and isinstance(word, str)):
        raise InputError("Give one sentence, as a string or a Sentence, and the word as a string.")
    if train_size < 2 or seed < 0:
        raise InputError("train_size must be at least 2, and seed at least 0.")
    if isinstance(sentence, str):
        sentence, word, other = (unicodedata.normalize("NFC", t) for t in (sentence, word, other))
    chosen = find_task(os.fspath(task), str(language))
    if "{other}" in chosen.before and not other:
        raise InputError(f"{chosen.name} asks about two words. Name the verb with other=.")
    item = _item(sentence, word, occurrence, other)
    loaded = as_model(model)
    asker = _trained(loaded, chosen, train_size, seed)

    dev = held_out(asker)
    if not dev.beats_guessing:
        raise InputError(
            f"On {dev.items} held-out items of {chosen.name} ({chosen.language}), {loaded.label} "
            f"scores {dev.accuracy.value:.2f}, not clearly above the {dev.majority:.2f} of always "
            "giving the commonest label, so its answer would be a guess. Try a larger train_size, "
            "a larger treebank, or a model that knows the language better."
        )
    shares = softmax(asker.logits(item)[0].astype(float))
    answer = pd.Series(shares, pd.Index(asker.data.labels, name=chosen.name), name=word)
    answer.attrs = {"dev_accuracy": dev.accuracy.value, "majority": dev.majority}
    return answer.sort_values(ascending=False)

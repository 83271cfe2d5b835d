"""Load a task's items, and answer its test items by one of the methods."""

import os
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from helpers.library.encoding.models import Named, as_model
from helpers.library.errors import InputError, require_known
from helpers.library.prompting import prompts, splits
from helpers.library.prompting.asking import DEFAULT_MODEL
from helpers.library.prompting.methods import STORED_AS, Asking, method_named
from helpers.library.prompting.scores import SETUP
from helpers.library.prompting.splits import Data
from helpers.library.prompting.tasks import VERBALIZERS, find_task
from helpers.library.prompting.training import LEAN, STUDENT_STEPS, TuningRecipe
from helpers.library.store import memo

COLUMNS = [*SETUP, "seed", "training_set", "recipe", "seconds", "dev_labels"]
COLUMNS += ["item", "sentence", "gold", "predicted", "commonest", "right"]


@lru_cache(maxsize=32)
def _built(name: str, language: str, state: str, most: int, pool: int, encoding: str) -> Data:
    task = find_task(name, language)
    return splits.build(task, train=most, pool_sentences=pool, encoding=encoding)


@lru_cache(maxsize=128)
def _training_set(built: tuple[Any, ...], size: int, number: int) -> Data:
    return splits.other_training_set(_built(*built).limited(train=size), number)


def load_task(
    name_or_path: str | os.PathLike[str],
    *,
    language: str | os.PathLike[str],
    train_size: int = 100,
    training_set: int = 0,
    up_to: int = 0,
    dev_items: int = 0,
    test_items: int = 0,
    unlabelled_items: int = 0,
    pool_sentences: int = 0,
    encoding: str = "",
) -> Data:
    """A task with its `.labels`, and its items as `.train`, `.dev`, `.test` and `.unlabelled`.

    >>> load_task("case", language="de").test[["sentence", "word", "label"]]

    Name a built-in task, a task file, a spreadsheet of items, or a UD feature such as
    "NOUN:Definite". `language` is one of the task's codes, or a treebank's name or path. A
    built-in task has all the labels that the treebank has. No sentence is in two splits.

    Each `training_set` from 1 on shares no item with the others, and has the same dev and test
    items. To compare several `train_size`s on the same test items, give each the largest as
    `up_to`. The other numbers cut a split, or the sentences that are read; 0 cuts nothing.
    """
    sizes = {"dev": dev_items, "test": test_items, "unlabelled": unlabelled_items}
    if train_size < 1 or min(training_set, pool_sentences, *sizes.values()) < 0:
        raise InputError("train_size must be at least 1, and the other numbers at least 0.")
    named = os.fspath(name_or_path), os.fspath(language)
    built = (*named, find_task(*named).state, max(train_size, up_to), pool_sentences, encoding)
    return _training_set(built, train_size, training_set).limited(**sizes)


def prepared(
    task: Data,
    method: str,
    *,
    model: Named = DEFAULT_MODEL,
    verbalizer: str = "terms",
    seed: int = 0,
    recipe: Mapping[str, float] | None = None,
) -> Asking:
    """What `evaluate` gives the method, from the same arguments."""
    way, changes, model = method_named(method), recipe or {}, as_model(model)
    require_known(verbalizer, VERBALIZERS, "verbalizer")
    model.check_unedited()
    if not isinstance(task, Data):
        raise InputError('Give a task from load_task, as in load_task("case", language="de").')
    if not way.suits(task.task):
        raise InputError(
            f"The method {method} answers only tasks that are built from a treebank by "
            f"{' or '.join(way.builders)}, and {task.name} is none. Choose another method."
        )
    if seed < 0:
        raise InputError(f"A seed is at least 0, not {seed}.")
    tuning = (TuningRecipe() if way.recipe == "pet" else LEAN).changed(changes)
    if way.student and way.recipe == "lean" and "student_epochs" not in changes:
        tuning = tuning.with_student_steps(STUDENT_STEPS, len(task.unlabelled))
    words = verbalizer if way.verbalized else "terms"
    return Asking(model, task, words, tuning, seed if way.seeded else 0)


def check(asking: Asking, method: str) -> None:
    """Raise now what would otherwise stop the method after minutes of work."""
    way = method_named(method)
    if way.recipe:
        asking.model.check_masked()
    if way.decoder:
        asking.model.check_decoder()
    elif way.verbalized:
        prompts.label_pieces(asking.model, asking.words)


def _measurement(asking: Asking, method: str) -> memo.Measurement:
    way, model, data, task = method_named(method), asking.model, asking.data, asking.data.task
    about = {
        "model": model.label,
        "revision": model.revision,
        "language": task.language,
        "task": task.name,
        "labels": len(data.train),
        "verbalizer": asking.verbalizer,
        "method": STORED_AS.get(method, method),
        "seed": asking.seed,
        "recipe": asking.recipe.stored if way.recipe else None,
    }
    if data.training_set:
        about["training_set"] = data.training_set
    wording = [asking.patterns, task.in_place, task.before, task.terms, task.context]
    inputs = [way.version, data, wording, task.sentences, task.options, *way.also_reads(asking)]
    inputs += model.reading + ["untrained"] * model.untrained

    def compute() -> dict[str, Any]:
        check(asking, method)
        return way.result(asking)

    precision = asking.recipe.precision(model) if way.recipe else ""
    return memo.measure("answers-1", about, inputs, compute, precision)


def evaluate(
    task: Data,
    method: str,
    *,
    model: Named = DEFAULT_MODEL,
    verbalizer: str = "terms",
    seed: int = 0,
    recipe: Mapping[str, float] | None = None,
) -> pd.DataFrame:
    """A row for each of a task's test items, with the `gold` label, the `predicted` and `right`.

    >>> accuracy(evaluate(load_task("case", language="de"), "mask_before"))

    `method` is a way of answering, such as "majority", "probe", "mask_before", "pet_lean" or
    "decoder_few_shot". `verbalizer` chooses the label words: "terms", "context", "arbitrary" or
    "permuted". `recipe` changes how the method fine-tunes, as in {"epochs": 8, "frozen": 0}.

    `item` is the row of `task.test`, and `sentence` numbers the sentences. `commonest` is what
    guessing says, and `dev_labels` counts the labels spent besides the training set's. What the
    method chose with those, such as its `layer`, is in the table's `attrs`. Answers are cached.
    """
    asking = prepared(task, method, model=model, verbalizer=verbalizer, seed=seed, recipe=recipe)
    way, found = method_named(method), _measurement(asking, method)
    chosen = dict(found["result"])
    predicted = np.array([*task.labels, "NA"])[chosen.pop("predictions")]
    columns = {name: found["settings"][name] for name in [*SETUP, "seed"]} | {
        "method": method,
        "training_set": task.training_set,
        "recipe": asking.recipe.describe() if way.recipe else "none",
        "seconds": found["seconds"],
        "dev_labels": way.dev_labels(asking),
        "item": range(len(task.test)),
        "sentence": task.test.source.array,
        "gold": task.test.label.array,
        "predicted": predicted,
        "commonest": task.train.label.value_counts().sort_index().idxmax(),
        "right": task.test.label.to_numpy() == predicted,
    }
    table = pd.DataFrame(columns)
    table.attrs = chosen
    return table

"""The prompt playground: a sentence, a word, a feature and a pattern give label probabilities."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets as widgets
import pandas as pd
from scipy.special import softmax

from helpers.library.encoding.models import Model
from helpers.library.pictures import charts
from helpers.library.prompting.asking import DEFAULT_MODEL, held_out, usual_asking
from helpers.library.prompting.items import as_items
from helpers.library.prompting.methods import Asking
from helpers.library.prompting.specs import read_yaml
from helpers.library.prompting.tasks import Task, load_tasks
from helpers.library.store import paths
from helpers.machinery.display.controls import both
from helpers.machinery.display.plain_text import height_of, text_block
from helpers.machinery.display.question_form import (
    Example,
    QuestionForm,
    as_read,
    bars,
    feature_name,
    record,
)

NOUN_FEATURES = ["case", "gender", "noun_number"]
VERB_FEATURES = ["tense", "verb_number"]
_OFFERED = read_yaml(paths.DATA / "playground.yaml")
_OPENINGS = _OFFERED["openings"]
GERMAN_NOUNS = pd.DataFrame(_OFFERED["german_nouns"], columns=["sentence", "word", *NOUN_FEATURES])
_COLUMNS = "feature sentence word pattern read label probability right record".split()


def _built_in(names: Sequence[str], languages: Sequence[str]) -> list[Task]:
    return [task for code in languages for name in names for task in load_tasks(name, [code])]


def _example(task: Task, asking: Callable[[Task], Asking], quote: bool = False) -> Example:
    """What the form opens on: a sentence of ours or, with `quote`, the shortest dev item."""
    if task.language in _OPENINGS:
        sentence, noun, verb = _OPENINGS[task.language]
        if task.name in NOUN_FEATURES + VERB_FEATURES:
            return Example(sentence, verb if task.name in VERB_FEATURES else noun)
        if task.name == "subject_object":
            return Example(*_OFFERED["roles"][task.language])
    if not quote:
        return Example("", "")
    item = _shortest(asking(task).data.dev).iloc[0]
    return Example(item.sentence, item.sentence[item.start : item.end], item.other)


def _shortest(items: pd.DataFrame) -> pd.DataFrame:
    return items.sort_values("sentence", key=lambda texts: texts.str.len(), kind="stable")


def questions() -> widgets.Widget:
    """A form that asks as `helpers.ask` does. It loads nothing until its button is pressed."""
    tasks = _built_in([*NOUN_FEATURES, *VERB_FEATURES, "subject_object"], list(_OPENINGS))
    asking = partial(usual_asking, Model(DEFAULT_MODEL))
    return QuestionForm(tasks, asking, partial(_example, asking=asking), own_patterns=False)


def _shown(
    tasks: Sequence[Task], asking: Callable[[Task], Asking], quote: bool
) -> list[tuple[Task, pd.DataFrame]]:
    """Tasks with labelled items to show. They all have the same words, so any menu choice works."""
    german = {task.name: task for task in reversed(tasks) if task.language == "de"}
    items = as_items(zip(GERMAN_NOUNS.sentence, GERMAN_NOUNS.word, strict=True))
    shown = [
        (german[name], items.assign(label=GERMAN_NOUNS[name]))
        for name in NOUN_FEATURES
        if name in german and "{other}" not in german[name].before
        if set(GERMAN_NOUNS[name]) <= set(asking(german[name]).data.labels)
    ]
    if shown or not quote:
        return shown
    dev = _shortest(asking(tasks[0]).data.dev)
    return [(tasks[0], dev.drop_duplicates(["sentence", "word"]).head(4))]


def guesses(
    tasks: Sequence[Task], asking: Callable[[Task], Asking], *, quote: bool = False
) -> pd.DataFrame:
    """Label probabilities for a few words, after fine-tuning and without it.

    The words are German nouns, for those of `tasks` that ask their case, gender or number. Failing
    that, `quote` allows the first task's shortest dev items. The table is empty if neither is
    possible, or if the model fills no masks.
    """
    rows = []
    for task, items in _shown(tasks, asking, quote) if asking(tasks[0]).model.is_masked else []:
        ways = {
            "fine-tuned, mask before the word": (task.before, True),
            "not fine-tuned, the same mask": (task.before, False),
            "not fine-tuned, a question": (task.patterns[:2][-1], False),
        }
        for way, (pattern, trained) in ways.items():
            asker = replace(asking(task).through(pattern, trained=trained), keep=True)
            dev = record(held_out(asker))
            shares = softmax(asker.logits(items).astype(float), axis=1)  # [items, labels]
            for item, own in zip(items.itertuples(), shares, strict=True):
                asked = (feature_name(task), item.sentence, item.word, way, as_read(pattern, item))
                for label, share in zip(asker.data.labels, own, strict=True):
                    rows.append((*asked, label, share, item.label, dev))
    return pd.DataFrame(rows, columns=_COLUMNS)


def _static(answers: pd.DataFrame) -> Any:
    question = ["feature", "sentence", "word", "pattern"]
    best = answers.sort_values("probability").drop_duplicates(question, keep="last")
    check = (", but it is " + best.right).where(best.label != best.right, ", which is right")
    verdicts = best.feature + " of “" + best.word + "”: the model says " + best.label + check + "."
    data = answers.merge(best[question].assign(verdict=verdicts), how="left").round(3)
    data = data.assign(word=data.word + " in: " + data.sentence).drop(columns="sentence")
    fonts = {"record": {}, "read": {}, "verdict": {"fontWeight": "bold", "fontSize": 13}}
    notes, top = [], 0
    for name, font in fonts.items():
        top -= height_of(data[name])
        notes.append(text_block(name, top, **font))
    menus = [name for name in ("feature", "word", "pattern") if data[name].nunique() > 1]
    return charts.with_menus(bars(data, notes), data, menus)


def _live(
    answers: pd.DataFrame, tasks: Sequence[Task], asking: Callable[[Task], Asking], quote: bool
) -> QuestionForm:
    """The run's tasks are asked with its settings, and the others as `helpers.ask` would."""
    own = {feature_name(task): task for task in tasks}
    extra = [task for task in _built_in(NOUN_FEATURES, ["de"]) if feature_name(task) not in own]

    def either(task: Task) -> Asking:
        return usual_asking(asking(tasks[0]).model, task) if task in extra else asking(task)

    offered = [*(own[name] for name in answers.feature.unique()), *own.values(), *extra]
    example = partial(_example, asking=either, quote=quote)
    # `guesses` has left the first one's weights in the cache.
    return QuestionForm(offered, either, example, own_patterns=True).redraw()


def prompt_explorer(
    answers: pd.DataFrame,
    tasks: Sequence[Task],
    asking: Callable[[Task], Asking],
    caption: str,
    *,
    quote: bool = False,
) -> None:
    """The book shows `answers`, from `guesses`, and JupyterLab a form that asks through `asking`.

    `quote` lets the form open on a task's own item, where we have no sentence for it.
    """
    both(lambda: _live(answers, tasks, asking, quote), _static(answers), caption)

"""The prompt playground: a sentence, a word, a feature and a pattern give label probabilities."""

from collections.abc import Callable, Sequence
from functools import partial

import ipywidgets as widgets
import pandas as pd

from helpers.library.encoding.models import Model
from helpers.library.prompting.asking import DEFAULT_MODEL, usual_asking
from helpers.library.prompting.methods import Asking
from helpers.library.prompting.specs import read_yaml
from helpers.library.prompting.tasks import Task, load_tasks
from helpers.library.store import paths
from helpers.machinery.display.question_form import Example, QuestionForm

NOUN_FEATURES = ["case", "gender", "noun_number"]
VERB_FEATURES = ["tense", "verb_number"]
OFFERED = read_yaml(paths.DATA / "playground.yaml")
_OPENINGS = OFFERED["openings"]


def built_in(names: Sequence[str], languages: Sequence[str]) -> list[Task]:
    return [task for code in languages for name in names for task in load_tasks(name, [code])]


def example(task: Task, asking: Callable[[Task], Asking], quote: bool = False) -> Example:
    """What the form opens on: a sentence of ours or, with `quote`, the shortest dev item."""
    if task.language in _OPENINGS:
        sentence, noun, verb = _OPENINGS[task.language]
        if task.name in NOUN_FEATURES + VERB_FEATURES:
            return Example(sentence, verb if task.name in VERB_FEATURES else noun)
        if task.name == "subject_object":
            return Example(*OFFERED["roles"][task.language])
    if not quote:
        return Example("", "")
    item = shortest(asking(task).data.dev).iloc[0]
    return Example(item.sentence, item.sentence[item.start : item.end], item.other)


def shortest(items: pd.DataFrame) -> pd.DataFrame:
    return items.sort_values("sentence", key=lambda texts: texts.str.len(), kind="stable")


def questions() -> widgets.Widget:
    """A form that asks as `helpers.ask` does. It loads nothing until its button is pressed."""
    tasks = built_in([*NOUN_FEATURES, *VERB_FEATURES, "subject_object"], list(_OPENINGS))
    asking = partial(usual_asking, Model(DEFAULT_MODEL))
    return QuestionForm(tasks, asking, partial(example, asking=asking), own_patterns=False)

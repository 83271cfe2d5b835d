"""Ask for a word's features, by prompt and by probe, when the words around it are nonsense."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.library.behaviour.language import Language
from helpers.library.corpus.sentence import Sentence
from helpers.library.encoding.models import Model
from helpers.library.errors import InputError
from helpers.library.prompting import classifiers, splits
from helpers.library.prompting.builders import Target
from helpers.library.prompting.methods import Asking
from helpers.library.prompting.tasks import load_tasks
from helpers.library.prompting.training import LEAN
from helpers.library.store import memo


def asking_for(
    entry: str, models: Sequence[Model], labels: int = 100, encoding: str = ""
) -> Asking:
    """A task written as in "de:case", for the first of the models."""
    code, _, name = entry.partition(":")
    tasks = [t for t in load_tasks(name, [code]) if t.language == Path(code).name] if name else []
    if not tasks or not models:
        raise InputError(
            f"nonsense_tasks has {entry!r}. Write a language and one of its tasks, as in "
            "de:case, and name a masked model in multilingual_models."
        )
    models[0].check_masked()
    data = splits.build(tasks[0], encoding=encoding).limited(train=labels)
    return Asking(models[0], data, "terms", LEAN, 0)


def ask_in_versions(asking: Asking, size: int) -> pd.DataFrame:
    """A row for each method, version and test item, of the first `size` that have all versions.

    The word itself stays, as do its sentence's function words. Both methods learn from real
    sentences alone: a mask before the word, and a probe two thirds of the way up the model.
    """
    model, data = asking.model, asking.data
    if data.task.items or data.task.builder != "feature":
        raise InputError(f"{data.task.name} does not ask for a feature of a treebank's words.")
    language = Language(data.task.language, data.task.language, data.pool)
    test = data.test.head(2 * size)
    made = language.versions([data.pool[i] for i in test.source], test.position.tolist())
    _, *changed = made.values()
    usable = [i for i in range(len(test)) if all(own[i].replaced for own in changed)][:size]
    test = test.iloc[usable]
    sentences = [own[i] for own in made.values() for i in usable]
    items = pd.concat([test.assign(version=version) for version in made], ignore_index=True)

    def vectors(own: Sequence[Sentence], positions: pd.Series) -> np.ndarray:
        found = model.vectors(own, round(model.layers * 2 / 3), spacing="written")
        return np.stack([rows[i] for rows, i in zip(found, positions, strict=True)])

    def compute() -> dict[str, list[int]]:
        asked = zip(sentences, items.source, items.position, items.label, strict=True)
        rows = [splits.item_row(s, source, Target(i, label)) for s, source, i, label in asked]
        train = vectors([data.pool[i] for i in data.train.source], data.train.position)
        scores = {
            "prompt": asking.through(data.task.before).ask(
                pd.DataFrame(rows, columns=splits.COLUMNS)
            ),
            "probe": classifiers.linear(data, train, vectors(sentences, items.position)),
            "its letters": classifiers.surface(data, items, classifiers.suffix),
            "majority": classifiers.majority(data, items),
        }
        return {method: own.argmax(1).tolist() for method, own in scores.items()}

    about = {"model": model.label, "language": data.task.language, "task": data.task.name}
    inputs = [model, data, asking.recipe.stored, asking.seed, asking.words, data.task.before]
    found = memo.remember("surroundings-1", about, [*inputs, [s.text for s in sentences]], compute)
    rows = items[["version"]].assign(sentence=items.source, item=np.tile(usable, len(made)))
    tables = [
        rows.assign(method=name, right=data.gold(items) == own) for name, own in found.items()
    ]
    return pd.concat(tables, ignore_index=True)

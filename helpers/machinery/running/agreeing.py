"""From settings to the languages and models of the chapters on behaviour."""

from pathlib import Path

import pandas as pd

from helpers.library.behaviour import agreement, pair_files
from helpers.library.behaviour.language import Language
from helpers.library.corpus import datasets, parser
from helpers.library.corpus.text import read_text
from helpers.library.encoding.models import Model
from helpers.library.errors import InputError
from helpers.library.prompting import splits
from helpers.library.prompting.methods import Asking
from helpers.library.prompting.tasks import languages, load_tasks
from helpers.library.prompting.training import LEAN
from helpers.library.store import paths
from helpers.machinery.running.settings import Settings

NAMES = {"en": "English", "it": "Italian"}  # besides those of data/languages.yaml


def _language(name: str, settings: Settings) -> Language:
    if name in languages():
        known = languages()[name]
        code, title, sentences = name, known["name"], splits.pooled(known["treebanks"])
    else:
        corpus = datasets.load_treebank(name, **settings.reading)
        sentences = corpus.train + corpus.dev + corpus.test
        code, title = ("en", NAMES["en"]) if corpus.english else (Path(name).name,) * 2
    if name == "sample":
        text = read_text(paths.SAMPLE / "agreement.txt")
        sentences += parser.parse_text(text, name=settings.parser, by_line=True)
    return Language(code, title, datasets.subset(sentences, settings.agreement_sentences))


def load_languages(settings: Settings) -> list[Language]:
    """A second English treebank goes by its own name."""
    found: dict[str, Language] = {}
    for name in settings.agreement_treebanks:
        own = _language(name, settings)
        if own.code in found:
            own = Language(name, name, own.sentences)
        found[own.code] = own
    return list(found.values())


def sources(settings: Settings) -> list[str]:
    """The treebanks' names, for a page's foot."""
    names = [
        treebank
        for name in settings.agreement_treebanks
        for treebank in languages().get(name, {}).get("treebanks", [name])
    ]
    return ["the sample" if name == "sample" else Path(name).name for name in names]


def models_for(settings: Settings, *, english: bool) -> list[Model]:
    """Those that know the language."""
    names = (settings.english_models if english else []) + settings.multilingual_models
    return [Model(name, settings.device) for name in dict.fromkeys(names)]


def models_to_edit(settings: Settings, *, english: bool) -> list[Model]:
    """The first masked model and the first decoder among those that know the language."""
    known = models_for(settings, english=english)
    first = {model.is_masked: model for model in reversed(known)}
    return [model for model in known if model in first.values()]


def pair_sets(settings: Settings) -> dict[str, pd.DataFrame]:
    """Those of the parameter `minimal_pairs`, each with a `language`, `condition` and `source`.

    A user's own file has the language "own".
    """
    found = {}
    for name in settings.minimal_pairs:
        if name in ("blimp", "gulordava"):
            table = pair_files.blimp() if name == "blimp" else pair_files.gulordava()
        else:
            path = paths.SAMPLE / "pairs.csv" if name == "sample" else name
            table = pair_files.read_pairs(path, encoding=settings.encoding)
        usual = {"language": "en" if name in ("blimp", "sample") else "own", "condition": ""}
        table = pd.DataFrame(usual | {"source": table.index} | dict(table.items()))
        table["condition"] = table.condition.replace("", "all")
        kept = [
            own.iloc[agreement.evenly([0] * len(own), settings.pair_items)]
            for _, own in table.groupby(["language", "condition"], sort=False)
        ]
        found[name if Path(name).name in found else Path(name).name] = pd.concat(kept)
    return found


def nonsense_askings(settings: Settings) -> list[Asking]:
    """The tasks of `nonsense_tasks`, with 100 labels and the first multilingual model."""
    found = []
    for entry in settings.nonsense_tasks:
        code, _, name = entry.partition(":")
        tasks = (
            [t for t in load_tasks(name, [code]) if t.language == Path(code).name] if name else []
        )
        if not tasks or not settings.multilingual_models:
            raise InputError(
                f"nonsense_tasks has {entry!r}. Write a language and one of its tasks, as in "
                "de:case, and name a masked model in multilingual_models."
            )
        model = Model(settings.multilingual_models[0], settings.device)
        model.check_masked()
        data = splits.build(tasks[0], encoding=settings.encoding).limited(train=100)
        found.append(Asking(model, data, "terms", LEAN, 0))
    return found


def check(settings: Settings, read: set[str]) -> None:
    """Raise now what would stop a chapter later. `read` holds the chapters' parameters."""
    for language in load_languages(settings):
        if not models_for(settings, english=language.paradigms.english):
            raise InputError(f"No model is named for {language.name}. Set multilingual_models.")
    for model in models_for(settings, english=True):
        if not model.is_masked:
            model.check_decoder()
        for layer in settings.edit_layers if "edit_layers" in read else []:
            if layer >= model.layers:
                raise InputError(
                    f"edit_layers has {layer}, and {model.label} can be edited from layer 0 to "
                    f"{model.layers - 1}."
                )
    if "minimal_pairs" in read:
        pair_sets(settings)
        nonsense_askings(settings)


def edit_layers(settings: Settings, model: Model) -> list[int]:
    return sorted(settings.edit_layers) or list(range(2, model.layers, 2)) or [0]

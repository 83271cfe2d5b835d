"""Refuse a run that cannot work before any chapter starts."""

from collections.abc import Sequence
from pathlib import Path

from helpers.library.anomaly import ratings
from helpers.library.anomaly.judges import Judges
from helpers.library.behaviour import pair_files
from helpers.library.behaviour.language import load_language
from helpers.library.corpus import datasets, languages
from helpers.library.encoding.devices import choose_device
from helpers.library.encoding.models import Model
from helpers.library.errors import InputError
from helpers.library.probing.fitting import fit_probe, load_probes
from helpers.library.prompting import evaluation
from helpers.library.prompting.training import LEAN, TuningRecipe
from helpers.library.store import cache
from helpers.machinery.running import questions
from helpers.machinery.running.chapters import Chapter
from helpers.machinery.running.settings import Settings


def check(settings: Settings, planned: Sequence[Chapter]) -> None:
    cache.cap()
    settings.store()
    choose_device(settings.device)
    TuningRecipe().changed(settings.pet)
    LEAN.changed(settings.lean)
    jobs, studies = questions.jobs(settings), {chapter.study for chapter in planned}
    for job in jobs if "prompting" in studies else []:
        task = evaluation.load_task(job.source, **job.items)
        model = Model(job.model, settings.device)
        evaluation.check(
            evaluation.prepared(task, job.method, model=model, **job.options), job.method
        )
    read = {name for chapter in planned for name in chapter.parameters}
    for name in settings.decoders + settings.english_decoders if "decoders" in read else []:
        Model(name).check_decoder()
    if "structural" in studies:
        _check_structural(settings, read)
    if "behaviour" in studies:
        _check_behaviour(settings, read)
    if "languages" in studies:
        for model in map(Model, settings.language_models):
            model.check_layer(0) if model.is_masked else model.check_decoder()
        for name in settings.language_treebanks:
            datasets.load_treebank(languages.treebank_of(name), **settings.reading)
    if "report" in studies:
        load_language(settings.report_language, **settings.reading)
        for name in set(settings.report_pairs) - {"blimp"}:
            pair_files.read_pairs(name, encoding=settings.encoding)
        for name in settings.report_models:
            Model(name).check_layer(0)


def _check_behaviour(settings: Settings, read: set[str]) -> None:
    multilingual = list(map(Model, settings.multilingual_models))
    models = [*map(Model, settings.english_models), *multilingual]
    for name in settings.agreement_treebanks:
        language = load_language(name, size=settings.agreement_sentences, **settings.reading)
        if not multilingual and not (models and language.english):
            raise InputError(f"No model is named for {language.name}. Set multilingual_models.")
    for model in models:
        if not model.is_masked:
            model.check_decoder()
        if "edit_layers" in read and max(settings.edit_layers, default=0) >= model.layers:
            raise InputError(
                f"edit_layers has {max(settings.edit_layers)}, and {model.label} can be edited "
                f"from layer 0 to {model.layers - 1}."
            )
    if "minimal_pairs" in read:
        for name in set(settings.more_english) - {"wikisplit"}:
            if not load_language(name, **settings.reading).english:
                raise InputError(f"more_english has {name}, which is not English.")
        for name in set(settings.minimal_pairs) - {"blimp"}:  # of which a chapter reads a part
            pair_files.read_pairs(name, encoding=settings.encoding)
        for entry in settings.nonsense_tasks:
            code, _, name = entry.partition(":")
            if not name or not multilingual:
                raise InputError(
                    f"nonsense_tasks has {entry!r}. Write a language and one of its tasks, as in "
                    "de:case, and name a masked model in multilingual_models."
                )
            multilingual[0].check_masked()
            evaluation.load_task(name, language=code, encoding=settings.encoding)


def _check_structural(settings: Settings, read: set[str]) -> None:
    """`read` holds the parameters that the planned chapters read."""
    if (text := settings.counting_text) not in ("wikisplit", "none") and not Path(text).is_file():
        raise InputError(f"counting_text is wikisplit, none or a file, not {text!r}.")
    ratings.read_all(settings.ratings, encoding=settings.encoding)
    if "layers" in read:
        for layer in settings.layers:
            Model(settings.model).check_layer(layer)
        for name in [settings.model, *settings.other_models]:
            Model(name).check_layer(0)
        if settings.probes:
            load_probes(settings.probes, settings.model, otherwise=fit_probe)
    corpus = datasets.load_treebank(settings.treebank, **settings.reading)
    if "conditions" not in read:
        return
    judges = Judges(corpus, settings.model, parser=settings.parser, chooser=settings.chooser)
    if "plausible" in judges.conditions(settings.conditions):
        Model(settings.chooser).check_masked()
    if "surprisal_model" in read and (judge := judges.model(settings.surprisal_model)):
        if judge.is_masked:
            raise InputError(
                f"surprisal_model must be a decoder such as gpt2, and {judge.label} is a masked "
                "model."
            )
    if settings.stimuli and "stimuli" in read:
        judges.read_twins(settings.stimuli, encoding=settings.encoding)

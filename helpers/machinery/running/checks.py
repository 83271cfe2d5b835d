"""Refuse a run that cannot work before any chapter starts."""

from collections.abc import Sequence
from pathlib import Path

from helpers.library.anomaly import ratings, twins
from helpers.library.corpus import datasets
from helpers.library.encoding.devices import choose_device
from helpers.library.encoding.models import Model
from helpers.library.errors import InputError
from helpers.library.prompting import evaluation
from helpers.library.prompting.training import LEAN, TuningRecipe
from helpers.library.store import cache
from helpers.machinery.running import agreeing, questions, tools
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
        task, model = (
            evaluation.load_task(job.source, **job.items),
            Model(job.model, settings.device),
        )
        evaluation.check(
            evaluation.prepared(task, job.method, model=model, **job.options), job.method
        )
    read = {name for chapter in planned for name in chapter.parameters}
    for name in settings.decoders if "decoders" in read else []:
        Model(name).check_decoder()
    if "structural" in studies:
        _check_structural(settings, read)
    if "behaviour" in studies:
        agreeing.check(settings, read)


def _check_structural(settings: Settings, read: set[str]) -> None:
    """`read` holds the parameters that the planned chapters read."""
    if (
        settings.counting_text not in ("wikisplit", "none")
        and not Path(settings.counting_text).is_file()
    ):
        raise InputError(
            f"counting_text is wikisplit, none or a file, not {settings.counting_text!r}."
        )
    ratings.read_all(settings.ratings, encoding=settings.encoding)
    if "layers" in read:
        tools.layers_for(settings, tools.named_probes(settings))
    for name in [settings.model, *settings.other_models] if "layers" in read else []:
        Model(name).check_layer(0)
    corpus = datasets.load_treebank(settings.treebank, **settings.reading)
    if "conditions" in read:
        suited = tools.tools_for(settings, corpus)
        if "plausible" in suited.conditions and suited.chooser:
            suited.chooser.check_masked()
        if suited.judge and suited.judge.is_masked and "surprisal_model" in read:
            raise InputError(
                f"surprisal_model must be a decoder such as gpt2, and {suited.judge.label} is a "
                "masked model."
            )
        if settings.stimuli and "stimuli" in read:
            twins.read_stimuli(settings.stimuli, encoding=settings.encoding)
            if not suited.parser:
                raise InputError(
                    "Your own stimuli need trees. Set `parser` to a spaCy model for their language."
                )

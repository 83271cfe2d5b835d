"""The code still gives the published results. A few cheap ones are computed anew."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from transformers import AutoModelForMaskedLM

import helpers
from helpers.library.probing import scoring, training
from helpers.library.probing.parsing import shipped
from helpers.library.prompting import evaluation, prompts
from helpers.library.prompting.methods import METHODS
from helpers.library.store import cache, memo, paths
from helpers.machinery.running import questions
from helpers.machinery.running.settings import resolve

pytestmark = pytest.mark.slow


def published(name, query):
    return pd.read_csv(paths.PUBLISHED / f"{name}.csv").query(query)


def stored():
    """Inside, a measurement whose key has changed is an error."""
    return memo.using(memo.Store(sources=(paths.PUBLISHED / "cells",), compute_missing=False))


@pytest.fixture(scope="module")
def jobs(mirror):
    return questions.jobs(resolve({"profile": "paper"}))


def called(function, job):
    task = helpers.load_task(job.source, **job.items)
    return function(task, job.method, model=job.model, **job.options)


def icelandic(jobs, method):
    wanted = (method, "is", "verb_number")
    return next(job for job in jobs if (job.method, job.language, job.task) == wanted)


def test_the_shipped_probe_scores_as_published(ewt):
    probe = shipped("distance")
    rows = published(
        "probes", f"probe == 'distance' and split == 'test' and layer == {probe.layer}"
    )
    found = helpers.score(probe, ewt.test)
    np.testing.assert_allclose(
        found[["value", "low", "high"]], rows[["value", "low", "high"]], atol=5e-4
    )


def test_nonsense_costs_what_was_published(ewt):
    bank = helpers.word_bank(ewt, counting_text="wikisplit")
    originals = bank.eligible(ewt.test)
    nonsense = helpers.twins(originals, bank=bank)
    row = published("conventions", "convention == 'as above'")
    found = helpers.drop(helpers.compare(shipped("distance"), originals, nonsense))
    np.testing.assert_allclose(found, row[found.columns], atol=5e-4)

    probe = helpers.fit_probe("bert-base-cased", ewt.train, layer=shipped("distance").layer)
    with stored():
        found = helpers.drop(helpers.compare(probe, originals, nonsense))
    np.testing.assert_allclose(found, row[found.columns], atol=1e-6)
    assert probe.key == shipped("distance").key


@pytest.mark.parametrize("name, layer", [("roberta-base", 5), ("gpt2", 8)])
def test_another_models_probe_comes_with_the_book_and_gives_the_published_trees(ewt, name, layer):
    originals = helpers.word_bank(ewt, counting_text="wikisplit").eligible(ewt.test)
    probe = helpers.fit_probe(name, ewt.train, layer=layer)
    with stored():
        known = scoring.found_edges(probe, originals)[:100]
    with memo.using(resolve({"profile": "paper"}).store()):
        found = scoring.found_edges(probe, originals[:100])
    assert np.mean([a == b for a, b in zip(found, known, strict=True)]) >= 0.98
    assert not cache.entry(training.STAGE, probe.key).exists()


def test_every_published_prompting_measurement_is_still_found(jobs):
    with stored() as store:
        for job in jobs:
            called(helpers.evaluate, job)
    assert len(store.used) > 700


@pytest.mark.parametrize("method, share", [("suffix", 1), ("preceding_word", 1), ("in_place", 0.9)])
def test_answers_are_as_published(jobs, method, share):
    """Processors round differently, so a fine-tuned model may change a few of its answers."""
    job = icelandic(jobs, method)
    asking = called(evaluation.prepared, job)
    found = np.array(asking.data.labels)[METHODS[method].result(asking)["predictions"]]
    with stored():
        known = called(helpers.evaluate, job).predicted
    assert (found == known).mean() >= share > known.value_counts(normalize=True).max()


@pytest.mark.parametrize("int8, share", [(False, 0.1), (True, 1 / 3)])
def test_zero_shot_logits_are_those_of_plain_transformers(jobs, int8, share):
    """The answers are nearly all one label, so they would show no drift. Constant logits would be
    off by a share of 0.8; bfloat16 and 8-bit products account for what is allowed."""
    asking = called(evaluation.prepared, icelandic(jobs, "zero_shot"))
    asking = replace(asking, recipe=replace(asking.recipe, int8=int8))
    model, items, pattern = asking.model, asking.data.test.head(30), asking.patterns[0]
    ours = asking.through(pattern, trained=False).ask(items)
    network = AutoModelForMaskedLM.from_pretrained(model.label).eval()
    labels, plain = prompts.label_pieces(model, asking.words), []
    for prompt in prompts.cloze(model, pattern, items):
        with torch.no_grad():
            logits = network(torch.tensor([prompt.ids])).logits[0, prompt.answer]
        plain.append([float(logits[pieces].mean()) for pieces in labels])
    ours, plain = (np.diff(own).ravel() for own in (ours, plain))
    assert np.abs(ours - plain).mean() < share * plain.std()

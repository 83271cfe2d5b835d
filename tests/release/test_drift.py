"""The code still gives the published results. A few cheap ones are computed anew."""

import numpy as np
import pandas as pd
import pytest
from helpers.machinery.storage.measurements import Measurements

import helpers
from helpers.library.anomaly.twins import word_bank
from helpers.library.probing.parsing import shipped
from helpers.library.prompting.methods import METHODS
from helpers.library.store import memo, paths
from helpers.machinery.running.questions import Questions
from helpers.machinery.running.settings import resolve

pytestmark = pytest.mark.slow


def published(name, query):
    return pd.read_csv(paths.PUBLISHED / f"{name}.csv").query(query)


def stored():
    return Measurements(sources=(paths.PUBLISHED / "cells",), compute_missing=False)


@pytest.fixture(scope="module")
def questions(mirror):
    return Questions(resolve({"profile": "paper", "compute_missing": False}), stored())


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
    bank = word_bank(ewt, "wikisplit")
    originals = bank.eligible(ewt.test)
    nonsense = helpers.twins(originals, bank=bank)
    row = published("conventions", "convention == 'as above'")
    found = helpers.drop(helpers.compare(shipped("distance"), originals, nonsense))
    np.testing.assert_allclose(found, row[found.columns], atol=5e-4)

    probe = helpers.fit_probe(
        "bert-base-cased", ewt.train, layer=shipped("distance").layer, lazy=True
    )
    with memo.kept_by(stored().result):  # which fails if a key has changed
        found = helpers.drop(helpers.compare(probe, originals, nonsense))
    np.testing.assert_allclose(found, row[found.columns], atol=1e-6)
    assert probe.key == shipped("distance").key


def test_every_published_prompting_measurement_is_still_found(questions):
    assert [str(job) for job in questions.all_jobs if not questions.answer(job)] == []


@pytest.mark.parametrize(
    "method, agreement",
    [("suffix", 1), ("preceding_word", 1), ("zero_shot", 0.87), ("in_place", 0.9)],
)
def test_answers_are_as_published(questions, method, agreement):
    """Processors round differently, so a language model may change a few of its answers.

    An untrained one is often near a tie: float32 and 7-bit weights both agree on under 0.89.
    """
    wanted = (method, "is", "verb_number")
    job = next(j for j in questions.jobs if (j.method, j.task.language, j.task.name) == wanted)
    found, known = METHODS[method].result(questions.asking(job)), questions.answer(job)["result"]
    assert np.equal(found["predictions"], known["predictions"]).mean() >= agreement
    assert found.get("pattern") == known.get("pattern")

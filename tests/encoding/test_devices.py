"""A GPU must agree with the CPU, within what mixed precision allows."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import helpers
from helpers.library.anomaly import plausibility
from helpers.library.behaviour.cloze import Choice, Pass
from helpers.library.corpus import datasets
from helpers.library.corpus.sentence import words_of
from helpers.library.encoding import vectors
from helpers.library.probing import training
from helpers.library.prompting.methods import METHODS, Asking
from helpers.library.prompting.pet import Pet
from helpers.library.prompting.training import LEAN, TuningRecipe

pytestmark = pytest.mark.parametrize(
    "device",
    [
        pytest.param(
            "cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
        ),
        pytest.param(
            "mps",
            marks=pytest.mark.skipif(not torch.backends.mps.is_available(), reason="no MPS device"),
        ),
    ],
)


def close(a, b):
    return np.corrcoef(np.ravel(a), np.ravel(b))[0, 1] > 0.98


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "gpt2"])
def test_encoding(tiny, device, family):
    words = words_of(datasets.showcase())
    assert close(
        *(
            vectors.compute(helpers.Model(tiny(family).name, d), words, [3])[3]
            for d in ("cpu", device)
        )
    )


@pytest.mark.parametrize("kind", training.KINDS)
def test_probes(tiny, device, kind):
    sentences = datasets.showcase()
    rows, heads = (
        list(vectors.encode(tiny(), words_of(sentences), [1])[1]),
        [s.heads for s in sentences],
    )
    assert close(
        *(
            training.fit(kind, rows, heads, training.ProbeRecipe(rank=8), torch.device(d))
            for d in ("cpu", device)
        )
    )


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert"])
@pytest.mark.parametrize("frozen", [0, 0.5])
def test_pet(tiny, numbers, device, family, frozen, monkeypatch, tmp_path):
    logits = []
    for name in ("cpu", device):
        monkeypatch.setenv("COLORLESS_CACHE", str(tmp_path / name))
        recipe = TuningRecipe(repetitions=1, dropout=False, frozen=frozen, keep_patterns=5)
        logits.append(
            Pet(helpers.Model(tiny(family).name, name), numbers, "terms", recipe, 0).student_logits(
                numbers.test
            )
        )
    assert close(*logits)


@pytest.mark.parametrize("name", METHODS)
def test_every_method_mostly_agrees(task_for, device, name, monkeypatch, tmp_path):
    model, data = task_for(name)
    data = replace(data, task=replace(data.task, patterns=data.task.patterns[:1]))
    recipe = LEAN if METHODS[name].recipe == "lean" else TuningRecipe(repetitions=1, dropout=False)
    answers = []
    for where in ("cpu", device):
        monkeypatch.setenv("COLORLESS_CACHE", str(tmp_path / where))
        asking = Asking(helpers.Model(model.name, where), data, "terms", recipe, 0)
        answers.append(METHODS[name].result(asking)["predictions"])
    assert np.equal(*answers).mean() >= 0.8


def test_surprisal(tiny, device, monkeypatch, tmp_path):
    found = []
    for where in ("cpu", device):
        monkeypatch.setenv("COLORLESS_CACHE", str(tmp_path / where))
        found.append(
            helpers.surprisal(helpers.Model(tiny("gpt2").name, where), datasets.showcase())
        )
    assert close(*(table.bits for table in found))


def test_plausible_words(tiny, device):
    words = words_of(datasets.showcase())
    options = [{1: ["river", "table", "ideas"]} for _ in words]
    found = [
        [own[1] for own in plausibility.fit_scores(helpers.Model(tiny().name, d), words, options)]
        for d in ("cpu", device)
    ]
    assert close(*found)


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_minimal_pairs_and_edits(tiny, device, family, monkeypatch, tmp_path):
    pairs = [(s.text, " ".join(s.words[::-1])) for s in datasets.showcase()[:10]]
    choices = [Choice([2, 50 + i, 4, 3], 2, (80 + i, 100)) for i in range(10)]
    nats, odds = [], []
    for where in ("cpu", device):
        monkeypatch.setenv("COLORLESS_CACHE", str(tmp_path / where))
        model = helpers.Model(tiny(family).name, where)
        nats.append(helpers.prefer(model, pairs).good)
        own = Pass(model, choices, 1)
        odds.append(own.log_odds(1, own.states[1] * 0.5).cpu())
    assert close(*nats) and close(*odds)

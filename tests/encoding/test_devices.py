"""A GPU must agree with the CPU, within what mixed precision allows."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from helpers.corpus import datasets
from helpers.corpus.sentence import words_of
from helpers.encoding import vectors
from helpers.probing import training
from helpers.prompting.pet import Pet
from helpers.prompting.training import Recipe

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


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_encoding(tiny, device, family):
    words = words_of(datasets.showcase())
    assert close(
        *(
            vectors.compute(replace(tiny(family), device_name=d), words, [3])[3]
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
            training.fit(kind, rows, heads, training.Recipe(rank=8), torch.device(d))
            for d in ("cpu", device)
        )
    )


@pytest.mark.parametrize("frozen", [0, 0.5])
def test_pet(tiny, numbers, device, frozen, monkeypatch, tmp_path):
    logits = []
    for name in ("cpu", device):
        monkeypatch.setenv("COLORLESS_CACHE", str(tmp_path / name))
        recipe = Recipe(repetitions=1, dropout=False, frozen=frozen, keep_patterns=5)
        logits.append(
            Pet(replace(tiny(), device_name=name), numbers, "terms", recipe, 0).student_logits(
                numbers.test
            )
        )
    assert close(*logits)

"""Our own stages on a GPU beside the same machine's CPU, in one process."""

from dataclasses import replace

import numpy as np
import pandas as pd
import torch

from helpers.bench.stages import empty_cache, german, questions, study, timed, uuas
from helpers.corpus.sentence import words_of
from helpers.encoding import vectors
from helpers.encoding.models import Model, choose_device
from helpers.errors import InputError
from helpers.probing import training
from helpers.prompting.methods import pet_student
from helpers.prompting.pet import accuracy

Figures = dict[str, tuple[float, float]]  # each stage's seconds and quality


def _structural(model: Model) -> Figures:
    """Encoding EWT at all layers, and a distance probe a little above the middle one."""
    data, layer, layers = study().corpus, model.layers * 7 // 12, range(model.layers + 1)
    vectors.compute(model, words_of(data.dev), layers)  # loads the weights and the kernels
    with empty_cache():
        encoding, train = timed(lambda: vectors.encode(model, words_of(data.train), layers))
        rows, heads = list(train[layer]), [s.heads for s in data.train]
        fitting, matrix = timed(
            lambda: training.fit("distance", rows, heads, training.Recipe(), model.device)
        )
        score = uuas(matrix, list(vectors.encode(model, words_of(data.test), [layer])[layer]))
    return {"encode": (encoding, np.nan), "probe": (fitting, score)}


def _prompting(model: Model) -> Figures:
    asking = replace(questions().asking(german("noun_number", "pet_lean")), model=model)
    model.masked_lm()
    with empty_cache():
        seconds, (logits, _) = timed(lambda: pet_student(asking))
    return {"pet_lean": (seconds, accuracy(logits, asking.data.gold(asking.data.test)))}


def measure(name: str) -> pd.DataFrame:
    """Quality is test UUAS for `probe`, and test accuracy on German noun number for `pet_lean`."""
    device = choose_device()
    if device.type == "cpu":
        raise InputError("The gpu stage needs CUDA or Apple's MPS, and this machine has neither.")
    card = torch.cuda.get_device_name() if device.type == "cuda" else "Apple MPS"
    cpu, gpu = (
        _structural(model) | _prompting(model) for model in (Model(name, "cpu"), Model(name))
    )
    rows = [
        {
            "stage": stage,
            "model": Model(name).label,
            "device": card,
            "cpu_threads": torch.get_num_threads(),
            "cpu_seconds": cpu[stage][0],
            "seconds": seconds,
            "ratio": cpu[stage][0] / seconds,
            "cpu_quality": cpu[stage][1],
            "quality": quality,
        }
        for stage, (seconds, quality) in gpu.items()
    ]
    return pd.DataFrame(rows).round(4)

"""From a model and a treebank to a probe."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from helpers.library.corpus import datasets, given
from helpers.library.corpus.languages import is_english
from helpers.library.corpus.sentence import Sentence
from helpers.library.encoding.models import Model
from helpers.library.encoding.spacing import choose_spacing
from helpers.library.encoding.vectors import STAGE
from helpers.library.errors import InputError, require_known
from helpers.library.probing import metrics, training
from helpers.library.probing.kinds import KINDS
from helpers.library.probing.probe import Probe, Weights
from helpers.library.probing.scoring import score
from helpers.library.store import cache


def _relations(train: list[Sentence]) -> list[str]:
    """What a directed probe can name. Without any in the treebank, every edge is a "dep"."""
    seen = {name for sentence in train for name in metrics.universal_relations(sentence)}
    return ["root", *sorted(seen - {"root", "_"} or {"dep"})]


def _planned(
    model: Model,
    whole: list[Sentence],
    size: int,
    layer: int,
    kind: str,
    recipe: training.ProbeRecipe,
    spacing: str,
    also: Sequence[int],
    saved: Sequence[Probe],
) -> Probe:
    """A probe that is trained when its weights are first needed."""
    train = datasets.subset(whole, size)
    settings = recipe.settings(kind, sum(map(len, train)))
    names = _relations(whole) if KINDS[kind].directed else []
    numbers = [metrics.numbered_relations(sentence, names) for sentence in train] if names else []
    data = cache.digest([(s.words, s.heads) for s in train])
    if spacing != "spaced":
        data = cache.digest(data, spacing, [s.surface() for s in train])
    key = cache.digest(training.STAGE, STAGE, model, layer, kind, settings, data, names, numbers)

    def fit() -> np.ndarray:
        vectors: list[Any] = model.vectors(whole, layer, spacing=spacing, also=also, compact=True)
        sample: list[Any] = datasets.subset(vectors, size)
        heads = [sentence.heads for sentence in train]
        return training.fit(kind, sample, heads, recipe, model.device, numbers, len(names))

    def find_weights() -> Weights:
        same = next((probe for probe in saved if probe.key == key), None)
        if same:
            return same.weights
        matrix = cache.remember_array(cache.entry(training.STAGE, key), fit)
        return {"matrix": matrix[:-1], "bias": matrix[-1]} if names else {"matrix": matrix}

    return Probe(
        kind,
        model.label,
        model.revision,
        layer,
        find_weights,
        key,
        spacing=spacing,
        english=is_english(train),
        relations=names,
        training=settings | {"train_sentences": len(train)},
        source=model,
        model_key=model.key,
        fitted_here=True,
        also=also,
    )


def fit_probe(
    model: Model | str,
    train: given.Sentences,
    *,
    dev: given.Sentences | None = None,
    layer: int | Sequence[int] | None = None,
    kind: str = "distance",
    rank: int = 128,
    epochs: int = 8,
    seed: int = 0,
    size: int = 0,
    spacing: str = "auto",
    punctuation: str = "upos",
    lazy: bool = False,
    saved: Sequence[Probe] = (),
    instead: Sequence[Probe] = (),
    also: Sequence[int] = (),
) -> Probe:
    """Train a linear probe on the trees of `train`. The result is cached.

    `layer` is one layer, or several (by default all) of which the best on `dev` is kept.
    `kind` is "distance", "depth", "perceptron" or "neighbour", or for trees with directions and
    relations, "labelled" or "depprobe". `size` trains on a fixed sample of so many sentences; all
    sizes share the vectors of `train`. `spacing` is as in `Model.vectors`, and `punctuation` as in
    `score`.

    The rest spares work. A `lazy` probe is trained only when its weights are needed. One of
    `saved` stands in if it was trained in just this way, and one of `instead` if it has this kind
    and layer, whatever it was trained on. The layers in `also` are cached whenever the model runs.
    """
    require_known(kind, KINDS, "kind of probe")
    encoder = model if isinstance(model, Model) else Model(model)
    sentences = given.with_trees(train)
    limits = (("rank", rank, 1), ("epochs", epochs, 1), ("seed", seed, 0), ("size", size, 0))
    for name, value, least in limits:
        if not isinstance(value, Integral) or value < least:
            raise InputError(f"{name} is a whole number from {least}, not {value!r}.")
    if not any(len(sentence) > 1 for sentence in datasets.subset(sentences, size)):
        raise InputError("There is nothing to train on: no sentence has two words.")
    spacing = choose_spacing(sentences, spacing)
    wanted = range(encoder.layers + 1) if layer is None else np.atleast_1d(layer).tolist()
    if not wanted or not all(isinstance(n, Integral) for n in wanted):
        raise InputError(f"layer is a whole number or a list of them, not {layer!r}.")
    layers = sorted({encoder.check_layer(n) for n in wanted})
    recipe = training.ProbeRecipe(rank=int(rank), epochs=int(epochs), seed=int(seed))
    standing = {probe.layer: probe for probe in instead if probe.kind == kind}
    probes = [
        standing[n].on(encoder)
        if n in standing
        else _planned(encoder, sentences, size, n, kind, recipe, spacing, [*layers, *also], saved)
        for n in layers
    ]
    best = _best(probes, dev, punctuation) if len(probes) > 1 else probes[0]
    if not lazy:
        best.weights  # noqa: B018
    return replace(best, find_weights=lambda: best.weights, also=also)


def _best(probes: list[Probe], dev: given.Sentences | None, punctuation: str) -> Probe:
    """The probe whose first metric (UUAS, LAS or root accuracy) is the highest on dev."""
    if dev is None:
        raise InputError("Name a `layer`, or give `dev` sentences to choose one by.")
    sentences = given.with_trees(dev, english=probes[0].english)
    if not any(len(metrics.scored(sentence, punctuation)) > 1 for sentence in sentences):
        raise InputError("The dev sentences have no edges to choose a layer by.")
    return max(probes, key=lambda probe: score(probe, sentences, punctuation=punctuation).value[0])

"""From a model and a treebank to a probe."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral
from pathlib import Path

import numpy as np

from helpers.library.corpus import datasets, given
from helpers.library.corpus.languages import is_english
from helpers.library.corpus.sentence import Sentence
from helpers.library.encoding.models import Model, Named, as_model
from helpers.library.encoding.pieces import as_read
from helpers.library.encoding.spacing import choose_spacing
from helpers.library.encoding.vectors import STAGE, encode
from helpers.library.errors import InputError, require_known, require_whole
from helpers.library.probing import metrics, training
from helpers.library.probing.kinds import KINDS
from helpers.library.probing.probe import Probe, Weights, load_probe
from helpers.library.probing.scoring import score
from helpers.library.progress import progress
from helpers.library.store import cache, memo, paths


def _relations(train: list[Sentence]) -> list[str]:
    """What a directed probe can name. Without any in the treebank, every edge is a "dep"."""
    seen = {name for sentence in train for name in metrics.universal_relations(sentence)}
    return ["root", *sorted(seen - {"root", "_"} or {"dep"})]


def _lazy(
    model: Model,
    parts: list[list[Sentence]],
    size: int,
    layers: Sequence[int],
    kind: str,
    recipe: training.ProbeRecipe,
    spacing: str,
) -> Iterator[Probe]:
    """For each layer, a probe that is trained when its weights are first needed."""
    whole = [sentence for part in parts for sentence in part]
    train, english = datasets.subset(whole, size), all(map(is_english, parts))
    settings = recipe.settings(kind, sum(map(len, train)))
    names = _relations(whole) if KINDS[kind].directed else []
    numbers = [metrics.numbered_relations(sentence, names) for sentence in train] if names else []
    data = cache.digest([(s.words, s.heads) for s in train])
    if spacing != "spaced":
        data = cache.digest(data, spacing, [s.surface() for s in train])

    def fit(layer: int) -> np.ndarray:
        encoded = (encode(model, as_read(part, spacing), [layer], layers)[layer] for part in parts)
        sample = datasets.subset([vectors for part in encoded for vectors in part], size)
        heads = [sentence.heads for sentence in train]
        return training.fit(kind, sample, heads, recipe, model.device, numbers, len(names))

    def find_weights(layer: int, key: str) -> Weights:
        for saved in map(load_probe, memo.current.probes if key else ()):
            if saved.key == key:
                return saved.weights
        entry = cache.entry(training.STAGE, key)
        matrix = cache.remember_array(entry, partial(fit, layer)) if key else fit(layer)
        return {"matrix": matrix[:-1], "bias": matrix[-1]} if names else {"matrix": matrix}

    for layer in layers:
        making = (training.STAGE, STAGE, model, layer, kind, settings, data, names, numbers)
        key = "" if model.edits else cache.digest(*making)
        yield Probe(
            *(kind, model.label, model.revision, layer, partial(find_weights, layer, key), key),
            spacing=spacing,
            english=english,
            relations=names,
            training=settings | {"train_sentences": len(train)},
            source=model,
            model_key=model.weights_key,
            fitted_here=True,
            beside=layers,
        )


def fit_probe(
    model: Named,
    train: given.Sentences | given.Parts,
    *,
    dev: given.Sentences | None = None,
    layer: int | Sequence[int] | None = None,
    kind: str = "distance",
    rank: int = 128,
    epochs: int = 8,
    seed: int = 0,
    size: int = 0,
    spacing: str = "auto",
) -> Probe:
    """Train a linear probe on the trees of `train`. It is trained when first used, and cached.

    `layer` is one layer, or several (by default all) of which the best on `dev` is kept. The
    result's `.by_layer` has the probe of each.
    `kind` is "distance", "depth", "perceptron" or "neighbour", or for trees with directions and
    relations, "labelled" or "depprobe". `size` trains on a fixed sample of so many sentences; all
    sizes share the vectors of `train`. `spacing` is as in `Model.vectors`. `train` may be a dict of
    parts, such as languages; probes on any choice of them then share their vectors.
    """
    recipe = {"rank": rank, "epochs": epochs, "seed": seed, "size": size, "spacing": spacing}
    return best_of(list(planned(model, train, layer, kind, **recipe).values()), dev)  # type: ignore[arg-type]


def planned(
    model: Named,
    train: given.Sentences | given.Parts,
    layer: int | Sequence[int] | None,
    kind: str,
    *,
    rank: int,
    epochs: int,
    seed: int,
    spacing: str,
    size: int = 0,
) -> dict[int, Probe]:
    """A probe for each layer. One pass of the model serves them all."""
    require_known(kind, KINDS, "kind of probe")
    encoder = as_model(model)
    parts = list(map(given.with_trees, train.values() if isinstance(train, Mapping) else [train]))
    sentences = [sentence for part in parts for sentence in part]
    require_whole(1, rank=rank, epochs=epochs)
    require_whole(0, seed=seed, size=size)
    if not any(len(sentence) > 1 for sentence in datasets.subset(sentences, size)):
        raise InputError("There is nothing to train on: no sentence has two words.")
    spacing = choose_spacing(sentences, spacing)
    wanted = range(encoder.layers + 1) if layer is None else np.atleast_1d(layer).tolist()
    if not wanted or not all(isinstance(n, Integral) for n in wanted):
        raise InputError(f"layer is a whole number or a list of them, not {layer!r}.")
    layers = sorted({encoder.check_layer(n) for n in wanted})
    recipe = training.ProbeRecipe(rank=int(rank), epochs=int(epochs), seed=int(seed))
    probes = list(_lazy(encoder, parts, size, layers, kind, recipe, spacing))
    if encoder.edits:  # which may do something else later
        probes = [probe.on(encoder) for probe in probes]
    return dict(zip(layers, probes, strict=True))


def best_of(probes: Sequence[Probe], dev: given.Sentences | None) -> Probe:
    """The probe whose first metric (UUAS, LAS or root accuracy) is the highest on dev."""
    best = probes[0]
    if len(probes) > 1:
        if dev is None:
            raise InputError("Name a `layer`, or give `dev` sentences to choose one by.")
        sentences = given.with_trees(dev, english=best.english)
        if not any(len(metrics.scored(sentence)) > 1 for sentence in sentences):
            raise InputError("The dev sentences have no edges to choose a layer by.")
        best = max(progress(probes, "Trying layers"), key=lambda p: score(p, sentences).value[0])
    return replace(best, beside=(), by_layer={probe.layer: probe for probe in probes})


def load_probes(
    source: str | os.PathLike[str], model: Named, *, otherwise: Callable[..., Probe]
) -> Callable[..., Probe]:
    """A function like `fit_probe`, with `layer`, `kind` and `dev`, that takes saved probes first.

    >>> probe_for = load_probes("published", model, otherwise=partial(fit_probe, model, ewt.train))
    >>> probe_for(kind="distance", dev=ewt.dev)

    `source` is a file, a folder, or "published" for the probes that come with the book. They must
    be `model`'s. By default the choice is among the saved layers. A probe of a kind or layer that
    was not saved comes from `otherwise`.
    """
    path = paths.PROBES if source == "published" else Path(source)
    files = sorted(path.glob("*.safetensors")) if path.is_dir() else [path]
    saved = {(p.kind, p.layer): p for p in (load_probe(file, model=model) for file in files)}
    if not any(kind == "distance" for kind, _ in saved):
        raise InputError(f"{path} holds no distance probe. A run saves its own in DIR/probes.")

    def probe_for(
        *,
        layer: int | Sequence[int] | None = None,
        kind: str = "distance",
        dev: given.Sentences | None = None,
    ) -> Probe:
        own = [n for name, n in saved if name == kind]
        wanted = own if layer is None else np.atleast_1d(layer).tolist()
        layers = sorted(set(map(as_model(model).check_layer, wanted)))
        if not set(layers) & set(own):
            return otherwise(layer=layer, kind=kind, dev=dev)
        probes = [saved.get((kind, n)) or otherwise(layer=n, kind=kind) for n in layers]
        return best_of([replace(probe, beside=layers) for probe in probes], dev)

    return probe_for

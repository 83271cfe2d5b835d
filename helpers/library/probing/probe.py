"""A trained probe, and its file format."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from safetensors import SafetensorError, safe_open

from helpers.library.corpus.sentence import Sentence
from helpers.library.encoding.models import Model, Named, as_model
from helpers.library.encoding.pieces import as_read
from helpers.library.encoding.vectors import encode
from helpers.library.errors import InputError, UnavailableError, check_format, require_known
from helpers.library.probing import trees
from helpers.library.probing.kinds import KINDS
from helpers.library.store import atomic, cache

FORMAT = 2
Weights = dict[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Probe:
    """Reads trees from one layer of one model. `fit_probe` and `load_probe` make one."""

    kind: str
    model: str  # its name in tables
    revision: str
    layer: int
    find_weights: Callable[[], Weights] = field(repr=False)
    key: str = field(default="", repr=False)  # a hash of its model, training data and recipe
    spacing: str = "spaced"  # how the model reads a sentence; see `Model.vectors`
    english: bool = True
    relations: Sequence[str] = field(default=(), repr=False)  # that a directed probe can name
    training: dict[str, Any] = field(default_factory=dict, repr=False)  # the recipe and data size
    source: Model | str = field(default="", repr=False)  # the model, or where to find it
    model_key: str = field(default="", repr=False)
    fitted_here: bool = field(default=False, repr=False)  # so that `key` vouches for the weights
    beside: Sequence[int] = field(default=(), repr=False)  # the layers of probes fitted with it
    by_layer: Mapping[int, "Probe"] = field(default_factory=dict, repr=False)  # those probes

    @cached_property
    def weights(self) -> Weights:
        found = {name: array.copy() for name, array in self.find_weights().items()}
        vars(self)["_as_found"] = cache.digest(found)
        return found

    @property
    def _changed(self) -> bool:
        return "weights" in vars(self) and cache.digest(self.weights) != vars(self)["_as_found"]

    @property
    def matrix(self) -> np.ndarray:
        """B, [dim, rank]. A directed probe has several maps, which lie side by side."""
        return self.weights["matrix"]

    @property
    def directed(self) -> bool:
        """Whether it gives each word a head and a relation."""
        return KINDS[self.kind].directed

    @cached_property
    def encoder(self) -> Model:
        """The model that the probe reads, at the revision that it was trained on."""
        if isinstance(self.source, Model):
            return self.source
        name = self.source or self.model
        model, latest = Model(name), ""
        with suppress(UnavailableError):  # offline, with only the probe's own revision at hand
            latest = model.revision
        if latest != self.revision and not Path(name).is_dir():
            model = Model(f"{name.partition('@')[0]}@{self.revision}")
        self.check(model)
        return model

    def check(self, model: Model) -> None:
        if model.revision != self.revision:
            raise InputError(
                f"This probe was trained on {self.model} (revision {self.revision[:8]}), not on "
                f"{model.label} (revision {model.revision[:8]}). Use that model, or fit a probe "
                "for this one."
            )
        edits = self.model.partition(" (edited")[2]  # of which only the layers are known
        same = edits == model.label.partition(" (edited")[2]
        if not same or (not edits and self.model_key not in ("", model.weights_key)):
            raise InputError(
                f"This probe was trained on {self.model} with other edits, weights or numbers for "
                "its layers. Load it with that model, as in load_probe(path, model=...), or fit "
                "it again."
            )

    def on(self, model: Model) -> "Probe":
        """The same probe, reading an edited copy of its model."""
        replace(self, model=model.label, model_key="").check(model)
        weights = {name: array.copy() for name, array in self.weights.items()}
        key = "" if self._changed else self.key
        return replace(
            self,
            source=model,
            find_weights=lambda: weights,
            key=key,
            fitted_here=False,
            by_layer={},
        )

    @property
    def identity(self) -> str:
        """A hash of all that its predictions depend on, as things stand now."""
        if self.fitted_here and not self._changed:
            return self.key
        reading = (self.encoder, self.layer, self.kind, self.spacing)
        return cache.digest(self.weights, *reading, *self.relations)

    @property
    def facts(self) -> dict[str, Any]:
        """The columns that name it in a table."""
        untrained = " (untrained)" if self.encoder.untrained else ""
        return {
            "model": self.encoder.label + untrained,
            "layer": self.layer,
            "probe": self.kind,
            "rank": self.training.get("rank") or self.matrix.shape[1],
            "train_sentences": self.training.get("train_sentences"),
        }

    def vectors(self, sentences: Sequence[Sentence]) -> list[np.ndarray]:
        """What it reads: [words, dim] for each sentence."""
        read = as_read(sentences, self.spacing)
        return list(encode(self.encoder, read, [self.layer], self.beside)[self.layer])

    def outputs(self, vectors: np.ndarray) -> tuple[torch.Tensor, ...]:
        """From [words, dim]: each map's output, [1, words, width], as its `Kind` takes them."""
        parts = (vectors, self.matrix, self.weights.get("bias", 0))
        h, matrix, bias = (torch.tensor(part, dtype=torch.float32) for part in parts)
        z = h @ matrix + bias  # not in NumPy, whose threads would compete with torch's
        return KINDS[self.kind].split(z.double()[None], len(self.relations))

    def decode(self, vectors: np.ndarray) -> tuple[list[int], list[str]]:
        """From [words, dim]: a directed probe's heads and relations."""
        decode = KINDS[self.kind].decode
        if decode is None:
            raise InputError(f"A {self.kind} probe knows no directions. Use `parse` to root it.")
        heads, numbers = decode(*self.outputs(vectors))
        return heads, [self.relations[number] for number in numbers]

    def predict(self, vectors: np.ndarray) -> np.ndarray:
        """From [words, dim]: depths [words] for a depth probe, else distances [words, words].

        Those of a directed probe are the distances in its tree.
        """
        if self.directed:
            return trees.distances(self.decode(vectors)[0])
        z = (vectors.astype(np.float32) @ self.matrix).astype(np.float64)
        if self.kind == "depth":
            return np.square(z).sum(1)
        gram = z @ z.T
        norms = gram.diagonal()
        return np.maximum(norms[:, None] + norms[None, :] - 2 * gram, 0)

    def read(self, sentences: Sequence[Sentence]) -> list[np.ndarray]:
        """What `predict` gives for each sentence."""
        return [self.predict(vectors) for vectors in self.vectors(sentences)]

    @property
    def file_name(self) -> str:
        return f"{self.model.rpartition('/')[2]}-{self.kind}-{self.layer:02}.safetensors"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a safetensors file that `load_probe` reads."""
        name = self.source.name if isinstance(self.source, Model) else self.source
        about = {
            "format": str(FORMAT),
            "kind": self.kind,
            "model": self.model,
            "revision": self.revision,
            "layer": str(self.layer),
            "key": "" if self._changed else self.key,
            "spacing": self.spacing,
            "english": json.dumps(self.english),
            "relations": json.dumps(list(self.relations)),
            "training": json.dumps(self.training),
            "source": str(Path(name).resolve()) if name and Path(name).is_dir() else name,
            "model_key": self.model_key,
        }
        tensors = {name: np.ascontiguousarray(array) for name, array in self.weights.items()}
        atomic.write(Path(path), safetensors.numpy.save(tensors, about))


def load_probe(path: str | os.PathLike[str], *, model: Named | None = None) -> Probe:
    """Read a saved probe. If `model` is given, refuse a probe that was trained on another."""
    try:
        with safe_open(str(path), "numpy") as file:
            about = file.metadata() or {}
            weights = {name: file.get_tensor(name) for name in file.keys()}
        check_format(about["format"], FORMAT, path)
        probe = Probe(
            about["kind"],
            about["model"],
            about["revision"],
            int(about["layer"]),
            lambda: weights,
            about.get("key", ""),
            spacing=about.get("spacing", "spaced"),  # format 1 has none of these
            english=json.loads(about.get("english", "true")),
            relations=json.loads(about.get("relations", "[]")),
            training=json.loads(about.get("training", "{}")),
            source=about.get("source", ""),
            model_key=about.get("model_key", ""),
        )
    except (OSError, SafetensorError, KeyError) as error:
        raise InputError(f"{path} is not a saved probe ({error}).") from None
    require_known(probe.kind, KINDS, f"kind of probe in {path}:")
    if not model:
        return probe
    named = as_model(model)
    probe.check(named)
    return replace(probe, source=named)

"""The direction in a layer along which two values of a feature differ."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from helpers.library.corpus import given
from helpers.library.corpus.sentence import Sentence
from helpers.library.encoding import pieces, vectors
from helpers.library.encoding.edits import Direction
from helpers.library.encoding.models import Model, Named, as_model
from helpers.library.encoding.spacing import choose_spacing
from helpers.library.errors import InputError, require_known
from helpers.library.store.cache import digest

VALUES = {"Number": ("Sing", "Plur"), "Gender": ("Masc", "Fem")}
FEWEST = 5  # words with each value
SINK = 10  # a vector so many times longer than the median holds attention, and not its word


def between_means(x: Tensor, is_second: Tensor) -> tuple[Tensor, Tensor, float]:
    """The axis from one value's mean to the other's, its middle, and its length."""
    first, second = x[~is_second].mean(0), x[is_second].mean(0)
    gap = float((second - first).norm())
    return (second - first) / gap, (first + second) / 2, gap


METHODS = {"means": between_means}


@dataclass(frozen=True, eq=False)
class Contrast:
    """The words of some sentences that have either value. Lemmas in `without` are left out."""

    model: Model
    sentences: Sequence[Sentence]
    feature: str
    without: Collection[str] = ()
    layers: Sequence[int] = ()  # all that will be asked for, which one pass serves
    tag: str = "NOUN"
    values: Sequence[str] = ()
    spacing: str = "auto"

    @cached_property
    def _found(self) -> tuple[tuple[str, ...], list[tuple[int, int, bool]]]:
        words = [
            (n, i, sentence.features(i).get(self.feature))
            for n, sentence in enumerate(self.sentences)
            for i, tag in enumerate(sentence.upos)
            if tag == self.tag and sentence.lemmas[i].lower() not in self.without
        ]
        counts = Counter(value for *_, value in words if value)
        commonest = [value for value, _ in counts.most_common(2)]
        usual = VALUES.get(self.feature, ())
        values = tuple(self.values or (usual if set(usual) <= set(counts) else ()) or commonest)
        if len(set(values)) != 2 or min(counts[value] for value in values) < FEWEST:
            raise InputError(
                f"A direction for {self.tag}:{self.feature} needs two values with {FEWEST} words "
                f"each, and these sentences have {dict(counts) or 'none'}. Give more sentences "
                "with tags and features, or leave out fewer lemmas."
            )
        return values, [(n, i, value == values[1]) for n, i, value in words if value in values]

    @property
    def key(self) -> str:
        surfaces = [sentence.surface() for sentence in self.sentences]
        return digest(self.model, surfaces, self._found[1])

    def direction(self, layer: int, *, method: str = "means", shuffled: bool = False) -> Direction:
        """With `shuffled`, the words' values are first dealt out at random."""
        model, (values, words) = self.model, self._found
        read = pieces.as_read(self.sentences, choose_spacing(self.sentences, self.spacing))
        if model.check_layer(layer) < model.layers:
            rows = list(vectors.encode(model, read, [layer], self.layers)[layer])
        else:  # where an edit would meet them
            whole = vectors.compute(model, read, [layer], before_norm=True)[layer]
            rows = np.split(whole, np.cumsum([len(sentence) for sentence in read]))
        x = torch.from_numpy(np.stack([rows[n][i] for n, i, _ in words])).float()
        labels = np.array([is_second for *_, is_second in words])
        labels = np.random.default_rng(layer).permutation(labels) if shuffled else labels
        usual = x.norm(dim=1) <= SINK * x.norm(dim=1).median()
        axis, middle, gap = METHODS[method](x[usual], torch.from_numpy(labels)[usual])
        axis, middle = axis.to(model.device), middle.to(model.device)
        return Direction(int(layer), axis, middle, gap, values, model.revision)


def direction(
    model: Named,
    sentences: given.Sentences,
    feature: str,
    *,
    layer: int,
    method: str = "means",
    values: Sequence[str] = (),
    without: Collection[str] = (),
) -> Direction:
    """The direction in a layer that tells two values of a feature apart.

    >>> number = direction("gpt2", ewt.dev, "NOUN:Number", layer=4)

    `feature` is a UPOS tag and a UD feature. The two `values` are singular and plural, masculine
    and feminine, or else the commonest. The method "means" draws the line from one's mean vector
    to the other's. Words whose lemma is in `without` are left out, which keeps test items unseen.

    `Model.erased` and `Model.patched` take the result. It has a unit `.axis`, a `.middle`, the
    `.gap` between the means, `.offset(x)` and `.moved(x, offset)`.
    """
    tag, colon, name = feature.partition(":") if isinstance(feature, str) else ("", "", "")
    if not (tag and colon and name):
        raise InputError(f"Give a UPOS tag and a feature, as in 'NOUN:Number', not {feature!r}.")
    listed = given.listed(sentences)
    tagged = iter(given.with_trees([s for s in listed if isinstance(s, str)]))
    found = [next(tagged) if isinstance(s, str) else s for s in listed]
    contrast = Contrast(as_model(model), found, name, without, (), tag, values, "written")
    return contrast.direction(layer, method=require_known(method, METHODS, "method"))

"""The direction in a layer along which two values of a feature differ.

A method takes words' vectors x [words, dim] and which of them have the second value. It gives the
axis that an edit moves a word along, and the vector that reads a word's place on it.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from sklearn.covariance import ledoit_wolf
from sklearn.linear_model import LogisticRegression

from helpers.library.behaviour import search
from helpers.library.behaviour.sources import VALUES, interchanges
from helpers.library.corpus import given
from helpers.library.corpus.sentence import Sentence
from helpers.library.encoding import pieces, vectors
from helpers.library.encoding.edits import Direction
from helpers.library.encoding.models import Model, Named, as_model
from helpers.library.errors import InputError, require_known
from helpers.library.store import memo

FEWEST = 5  # words with each value
SINK = 10  # a vector so many times longer than the median holds attention, and not its word
Line = tuple[np.ndarray, np.ndarray]


def means(x: np.ndarray, is_second: np.ndarray) -> Line:
    axis = x[is_second].mean(0) - x[~is_second].mean(0)
    return axis, axis


def probe(x: np.ndarray, is_second: np.ndarray) -> Line:
    scaled = (x - x.mean(0)) / x.std(0).mean()
    [axis] = LogisticRegression(C=0.01, max_iter=1000).fit(scaled, is_second).coef_
    return axis, axis


def leace(x: np.ndarray, is_second: np.ndarray) -> Line:
    axis, _ = means(x, is_second)
    return axis, np.linalg.solve(ledoit_wolf(x)[0], axis)


def random(x: np.ndarray, is_second: np.ndarray) -> Line:
    axis = np.random.default_rng(0).standard_normal(x.shape[1:])
    return axis, axis


METHODS = {"means": means, "probe": probe, "leace": leace, "random": random}


def _placed(line: Line, x: np.ndarray, is_second: np.ndarray) -> dict[str, Any]:
    """Scaled so that a step along the axis is read as one, and pointing to the second value."""
    first, second = x[~is_second].mean(0), x[is_second].mean(0)
    axis = line[0] / np.linalg.norm(line[0])
    reader = line[1] / (line[1] @ axis)
    gap = (second - first) @ reader
    parts = {"axis": np.sign(gap) * axis, "middle": (first + second) / 2}
    parts |= {} if line[0] is line[1] else {"reader": np.sign(gap) * reader}
    stored = {name: [float(f"{value:.7g}") for value in part] for name, part in parts.items()}
    return stored | {"gap": float(abs(gap))}


def _labelled(
    sentences: Sequence[Sentence], feature: str, values: Sequence[str], without: Collection[str]
) -> tuple[tuple[str, ...], list[tuple[int, int, bool]]]:
    """The two values, and the words that have one: sentence, position, and if it is the second."""
    tag, _, name = feature.partition(":")
    words = [
        (n, i, sentence.features(i).get(name))
        for n, sentence in enumerate(sentences)
        for i, own in enumerate(sentence.upos)
        if own == tag and sentence.lemmas[i].lower() not in without
    ]
    counts = Counter(value for *_, value in words if value)
    commonest = [value for value, _ in counts.most_common(2)]
    usual = VALUES.get(name, ())
    two = tuple(values or (usual if set(usual) <= set(counts) else ()) or commonest)
    if len(set(two)) != 2 or min(counts[value] for value in two) < FEWEST:
        raise InputError(
            f"A direction for {feature} needs two values with {FEWEST} words each, and these "
            f"sentences have {dict(counts) or 'none'}. Give more sentences with tags and features, "
            "or leave out fewer lemmas."
        )
    return two, [(n, i, value == two[1]) for n, i, value in words if value in two]


def _from_words(
    model: Model, read: Sequence[Any], words: list[tuple[int, int, bool]], layer: int, method: str
) -> dict[str, Any]:
    if layer < model.layers:
        rows = vectors.encode(model, read, [layer])[layer]
    else:  # where an edit would meet them
        whole = vectors.compute(model, read, [layer], before_norm=True)[layer]
        rows = np.split(whole, np.cumsum([len(sentence) for sentence in read]))
    x = np.stack([rows[n][i] for n, i, _ in words]).astype(float)
    lengths = np.linalg.norm(x, axis=1)
    usual = lengths <= SINK * np.median(lengths)
    x, is_second = x[usual], np.array([word[2] for word in words])[usual]
    return _placed(METHODS[method](x, is_second), x, is_second)


def _from_answers(model: Model, pairs: Any, layer: int, second: str) -> dict[str, Any]:
    found = search.Search(model, pairs, layer)
    if not found.choices:
        raise InputError(
            'The method "das" needs sentences in which a word agrees with a noun of either value, '
            f"and whose two forms or `answers` are each one piece for {model.label}. There is none."
        )
    own = (found.pairs.value == second).to_numpy()
    x, is_second = found.nouns().numpy(), np.concatenate([own, ~own])
    start = torch.from_numpy(means(x, is_second)[0])
    axis = found.fit(start / start.norm()).numpy()
    return _placed((axis, axis), x, is_second)


def direction(
    model: Named,
    sentences: given.Sentences,
    feature: str,
    *,
    layer: int,
    method: str = "means",
    values: Sequence[str] = (),
    without: Collection[str] = (),
    answers: Sequence[str] = (),
) -> Direction:
    """The direction in a layer that tells two values of a feature apart.

    >>> number = direction("gpt2", ewt.dev, "NOUN:Number", layer=4)

    `feature` is a UPOS tag and a UD feature. The two `values` are singular and plural, masculine
    and feminine, or else the commonest. Words whose lemma is in `without` are left out, which keeps
    test items unseen. The `method` is one of:

    - "means": the line from one value's mean vector to the other's.
    - "probe": the weights of a logistic regression.
    - "leace" (Belrose et al., 2023): that of "means", with a word's place on it read after
      whitening. Erasing it is the least change that leaves no linear trace of the feature.
    - "das" (Geiger et al., 2024): from "means", gradient descent until an interchange along it
      turns the agreeing word. It learns from up to 200 of the sentences' `interchanges`, so it
      takes NOUN:Number and NOUN:Gender. As a control, it can learn to turn arbitrary `answers`.
    - "random": a control, which ignores the words.

    `Model.erased` and `Model.patched` take the result. It has a unit `.axis`, a `.middle`, the
    `.gap` between the means, `.offset(x)` and `.moved(x, offset)`.
    """
    tag, colon, name = feature.partition(":") if isinstance(feature, str) else ("", "", "")
    if not (tag and colon and name):
        raise InputError(f"Give a UPOS tag and a feature, as in 'NOUN:Number', not {feature!r}.")
    require_known(method, [*METHODS, "das"], "method")
    reader, listed = as_model(model), given.listed(sentences)
    layer = reader.check_layer(layer)
    tagged = iter(given.with_trees([s for s in listed if isinstance(s, str)]))
    found = [next(tagged) if isinstance(s, str) else s for s in listed]
    two, words = _labelled(found, feature, values, without)
    if method == "das":
        if tag != "NOUN" or set(two) != set(VALUES.get(name, ())) or layer == reader.layers:
            raise InputError(
                'The method "das" takes the singular and plural of NOUN:Number, or the masculine '
                "and feminine of NOUN:Gender, in any layer but the last."
            )
        options: dict[str, Any] = {
            "size": search.MOST_ITEMS,
            "without": without,
            "answers": answers,
        }
        pairs = interchanges(reader, found, name, bank=found, adjacent=True, **options)
        inputs = [[*pairs.good], [*pairs.bad], [s.words for s in pairs.source], [*pairs.noun], two]
        compute = partial(_from_answers, reader, pairs, layer, two[1])
    elif answers:
        raise InputError('Only the method "das" takes `answers`.')
    else:
        inputs = [read := pieces.as_read(found, "written"), words]
        compute = partial(_from_words, reader, read, words, layer, method)
    about = {"model": reader.label, "feature": feature, "layer": layer, "method": method}
    stored = dict(memo.remember("direction-1", about, [reader, inputs], compute, by=reader))
    gap, parts = (
        stored.pop("gap"),
        {k: torch.tensor(v).to(reader.device) for k, v in stored.items()},
    )
    return Direction(layer, gap=gap, values=two, revision=reader.revision, **parts)

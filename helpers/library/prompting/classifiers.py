"""Answers without a prompt: surface baselines and linear probes. Each scores every label."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from helpers.library.corpus.sentence import Sentence
from helpers.library.encoding.models import Model
from helpers.library.encoding.pieces import as_read
from helpers.library.encoding.vectors import encode
from helpers.library.prompting.splits import Data

Clues = Callable[[Sequence[str], int], dict[str, str]]


def suffix(words: Sequence[str], i: int) -> dict[str, str]:
    return {f"last {n}": words[i].lower()[-n:] for n in (1, 2, 3, 4)}


def preceding_word(words: Sequence[str], i: int) -> dict[str, str]:
    word = words[i - 1].lower() if i else ""
    return {"before": word, "its ending": word[-2:]}


LETTERS = suffix, preceding_word


def majority(data: Data, items: pd.DataFrame) -> np.ndarray:
    counts = np.bincount(data.gold(data.train), minlength=len(data.labels))
    return np.tile(counts, (len(items), 1))


def _log_probabilities(
    classifier: Any, data: Data, train: Any, asked: Any, rows: Any = slice(None)
) -> np.ndarray:
    """[items, labels], also where training lacks some label. `train` is those `rows` of it."""
    gold = data.gold(data.train)[rows]
    scores = np.full((len(asked), len(data.labels)), -20.0)
    if len(set(gold)) == 1:
        scores[:, gold[0]] = 0
    else:
        found = classifier.fit(train, gold).predict_proba(asked)
        scores[:, np.unique(gold)] = np.log(found + 1e-9)
    return scores


def surface(data: Data, items: pd.DataFrame, *clues: Clues) -> np.ndarray:
    """Logistic regression on letters alone."""

    def features(table: pd.DataFrame) -> list[dict[str, str]]:
        return [
            {name: value for clue in clues for name, value in clue(data.pool[s].words, i).items()}
            for s, i in zip(table.source, table.position, strict=True)
        ]

    classifier = make_pipeline(DictVectorizer(), LogisticRegression(C=10, max_iter=1000))
    return _log_probabilities(classifier, data, features(data.train), features(items))


def probe_layers(model: Model) -> list[int]:
    return sorted({round(model.layers * sixths / 6) for sixths in range(2, 7)})


def targets(vectors: Any, items: pd.DataFrame) -> np.ndarray:
    pairs = zip(items.source, items.position, strict=True)
    return np.stack([vectors[source][position] for source, position in pairs]).astype(np.float32)


def item_vectors(model: Model, data: Data, items: pd.DataFrame) -> dict[int, np.ndarray]:
    """Each item's word at each of the `probe_layers`. Only the items' sentences are encoded."""
    rows, sources = pd.factorize(items.source)
    text = as_read([data.pool[source] for source in sources], "written")
    layers = encode(model, text, probe_layers(model))
    return {n: targets(vectors, items.assign(source=rows)) for n, vectors in layers.items()}


def linear(data: Data, train: np.ndarray, asked: np.ndarray, rows: Any = slice(None)) -> np.ndarray:
    classifier = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    return _log_probabilities(classifier, data, train[rows], asked, rows)


def target_probe(model: Model, data: Data, items: pd.DataFrame) -> tuple[np.ndarray, int]:
    """Logistic regression on the target word's vector, at the layer that is best on dev."""
    train, dev, asked = (item_vectors(model, data, own) for own in (data.train, data.dev, items))
    gold = data.gold(data.dev)
    best = max(train, key=lambda n: (linear(data, train[n], dev[n]).argmax(1) == gold).sum())
    return linear(data, train[best], asked[best]), best


def stacked_probe(model: Model, data: Data, items: pd.DataFrame) -> np.ndarray:
    """On the target word's vectors from five layers at once, so that there is nothing to choose."""
    train, asked = (item_vectors(model, data, own).values() for own in (data.train, items))
    return linear(data, np.hstack([*train]), np.hstack([*asked]))


def _companion(sentence: Sentence, noun: int) -> int:
    found = [d for d in sentence.dependents(noun) if sentence.relations[d].startswith("det")]
    return found[0] if found else max(0, noun - 1)


def determiner_probe(model: Model, data: Data, items: pd.DataFrame) -> tuple[np.ndarray, int]:
    """On the vectors of the word and of its determiner or, if it has none, of the word before it.

    The layer is chosen by cross-validation within the training items.
    """

    def both(own: pd.DataFrame) -> dict[int, np.ndarray]:
        beside = [
            _companion(data.pool[s], i) for s, i in zip(own.source, own.position, strict=True)
        ]
        word, other = (item_vectors(model, data, t) for t in (own, own.assign(position=beside)))
        return {layer: np.hstack([word[layer], other[layer]]) for layer in word}

    train = both(data.train)

    def right(layer: int) -> int:
        x, gold = train[layer], data.gold(data.train)
        folds = KFold(min(5, len(x)), shuffle=True, random_state=0).split(x)
        return sum(
            (linear(data, x, x[out], rest).argmax(1) == gold[out]).sum() for rest, out in folds
        )

    best = max(train, key=right)
    return linear(data, train[best], both(items)[best]), best


def all_words_sources(data: Data, *, large: bool) -> list[int]:
    """The training items' sentences and, if `large`, more that hold no dev or test item."""
    own = dict.fromkeys([*data.train.source, *(data.unlabelled.source if large else [])])
    held_out = {*data.dev.source, *data.test.source}
    spare = [i for i in range(len(data.pool)) if i not in own and i not in held_out]
    return [*own, *spare][: data.task.sentences if large else len(data.train)]


def all_words_probe(vectors: Any, data: Data, sources: Sequence[int], seed: int) -> np.ndarray:
    """The paper's Appendix D: a linear classifier over every word, with one more class for NA."""
    gold = []
    for source in sources:
        labels = np.full(len(data.pool[source]), len(data.labels))
        for target in data.task.targets(data.pool[source]):
            if target.label in data.labels:
                labels[target.position] = data.labels.index(target.label)
        gold.append(labels)
    words = np.concatenate([vectors[source] for source in sources]).astype(np.float32)
    network = MLPClassifier(
        (), max_iter=25, n_iter_no_change=25, batch_size=min(64, len(words)), random_state=seed
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # 25 epochs is the recipe
        network.fit(words, np.concatenate(gold))
    return np.eye(len(data.labels) + 1)[network.predict(targets(vectors, data.test))]

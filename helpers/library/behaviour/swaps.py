"""Turn a noun's feature round inside the model, and read the word that agrees with it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from helpers.library.behaviour import agreement
from helpers.library.behaviour.agreement import Agreement
from helpers.library.behaviour.cloze import (
    Choice,
    Cloze,
    Pass,
    cloze,
    marks,
    noun_is_only_cue,
    other_noun,
    word_vectors,
)
from helpers.library.behaviour.directions import VALUES, Contrast
from helpers.library.behaviour.language import VERSIONS, Language
from helpers.library.corpus.sentence import Sentence
from helpers.library.encoding import pieces
from helpers.library.encoding.devices import batch_pieces
from helpers.library.encoding.edits import Direction
from helpers.library.encoding.models import Model, Named, as_model
from helpers.library.errors import InputError, require_known
from helpers.library.progress import progress
from helpers.library.store import memo

LONGEST = 25  # words


class Trial(NamedTuple):
    item: Agreement
    cloze: Cloze
    other: int  # another noun's position
    source: Choice  # the same input, with a noun of the opposite value in the noun's place

    @property
    def lemma(self) -> str:
        return self.item.sentence.lemmas[self.item.noun].lower()


def _trials(model: Model, items: Sequence[Agreement]) -> list[Trial | None]:
    read = [cloze(model, item.sentence, item.target, item.wrong) for item in items]
    nouns = defaultdict(list)  # by whether they have the first value, and their number of pieces
    for item, own in zip(items, read, strict=True):
        if own:
            word = own.word(item.noun)
            nouns[item.value == VALUES[item.feature][0], len(word)].append(word)
    rng, found = np.random.default_rng(0), list[Trial | None]()
    for item, own in zip(items, read, strict=True):
        other = other_noun(item, before_target=item.kind == agreement.VERB)
        is_second = item.value != VALUES[item.feature][0]
        opposites = nouns[is_second, len(own.spans[item.noun])] if own else []
        if own and opposites and other is not None:
            source = own.with_word(item.noun, opposites[rng.integers(len(opposites))])
            found.append(Trial(item, own, other, source))
        else:
            found.append(None)
    return found


def trials(
    model: Model, language: Language, sentences: Sequence[Sentence], feature: str, size: int
) -> dict[str, list[Trial]]:
    """The same items in each version, as many with one value as with the other if there are.

    Number is read at a subject's verb, and gender at a noun's determiner. Nothing else in the
    noun's phrase shows the value, and the sentence has another noun.
    """
    kind = agreement.VERB if feature == "Number" else agreement.DETERMINER
    short = [sentence for sentence in sentences if len(sentence) <= LONGEST]
    items = [
        item
        for item in agreement.find(short, language.paradigms, VALUES[feature])
        if item.kind == kind
        and noun_is_only_cue(item)
        and (model.is_masked or item.noun < item.target)
        and other_noun(item, before_target=kind == agreement.VERB) is not None
    ]
    items = [items[i] for i in agreement.evenly([item.value for item in items], 4 * size)]
    made = language.item_versions(items)
    rows = zip(
        *(_trials(model, [own[version] for own in made]) for version in VERSIONS), strict=True
    )
    whole = [list(filter(None, row)) for row in rows if all(row)]
    chosen = agreement.evenly([row[0].item.value for row in whole], size)
    return {version: [whole[i][n] for i in chosen] for n, version in enumerate(VERSIONS)}


def edited(
    x: Tensor,
    source: Tensor,
    at: Mapping[str, Tensor],
    own: Direction,
    others: Mapping[str, Tensor],
) -> dict[tuple[str, str], Tensor]:
    """Layer x [batch, pieces, dim] after each edit, by its name and position."""
    step = -2 * own.offset(word_vectors(x, at["noun"]))[:, None, None]
    elsewhere = -2 * own.offset(word_vectors(x, at["other noun"]))[:, None, None]
    return {
        ("direction", "noun"): x + at["noun"] * step * own.axis,
        ("direction", "agreeing word"): x + at["agreeing word"] * step * own.axis,
        ("direction", "other noun"): x + at["other noun"] * elsewhere * own.axis,
        ("whole vector", "noun"): x.lerp(source, at["noun"]),
        ("whole vector", "agreeing word"): x.lerp(source, at["agreeing word"]),
    } | {(name, "noun"): x + at["noun"] * step * axis for name, axis in others.items()}


def _measure(
    contrast: Contrast, given: Sequence[Trial], layers: Sequence[int], foreign: Contrast | None
) -> dict[str, list[float]]:
    model, generator = contrast.model, torch.Generator().manual_seed(0)
    own = {layer: contrast.direction(layer) for layer in layers}
    fixed = {k: {"shuffled labels": contrast.direction(k, shuffled=True).axis} for k in layers}
    for layer in layers if foreign else []:
        fixed[layer]["other language"] = foreign.direction(layer).axis  # type: ignore[union-attr]
    found: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(given)))
    lengths = [len(trial.cloze.choice.ids) for trial in given]
    for group in progress(pieces.batches(lengths, batch_pieces(model.device)), "Editing"):
        batch = [given[i] for i in group]
        sources = Pass(model, [trial.source for trial in batch], max(layers))
        plain = Pass(model, [trial.cloze.choice for trial in batch], max(layers))
        spans = {
            "noun": [trial.cloze.spans[trial.item.noun] for trial in batch],
            "other noun": [trial.cloze.spans[trial.other] for trial in batch],
            "agreeing word": [trial.cloze.asked for trial in batch],
        }
        at = {position: marks(where, plain.states[0]) for position, where in spans.items()}
        found["before"][group] = plain.log_odds(max(layers)).cpu()
        for layer in layers:
            x = plain.states[layer]
            random = torch.randn(len(x), 1, x.shape[2], generator=generator).to(x.device)
            others = fixed[layer] | {"random": random / random.norm(dim=2, keepdim=True)}
            changed = edited(x, sources.states[layer], at, own[layer], others)
            for (edit, position), new in changed.items():
                found[f"{layer}|{edit}|{position}"][group] = plain.log_odds(layer, new).cpu()
            is_second = own[layer].offset(word_vectors(x, at["noun"])) > 0
            found[f"{layer}|second"][group] = is_second.cpu()
    return {name: values.round(2).tolist() for name, values in found.items()}


def _swap(contrast: Contrast, given: Sequence[Trial], foreign: Contrast | None) -> pd.DataFrame:
    layers = contrast.layers
    about = {"model": contrast.model.label, "feature": contrast.feature, "layers": list(layers)}
    inputs = [contrast, foreign, [(t.cloze.choice, t.item.noun, t.other, t.source) for t in given]]
    found = memo.remember(
        "swaps-1", about, inputs, lambda: _measure(contrast, given, layers, foreign)
    )
    lemmas = [trial.lemma for trial in given]
    items = pd.DataFrame({"item": range(len(given)), "lemma": lemmas, "before": found["before"]})
    is_second = np.array([trial.item.value == VALUES[contrast.feature][1] for trial in given])
    tables = []
    for name in (name for name in found if name.count("|") == 2):
        layer, edit, position = name.split("|")
        read = np.array(found[f"{layer}|second"], bool) == is_second
        own = items.assign(layer=int(layer), edit=edit, position=position)
        tables.append(own.assign(after=found[name], read=read))
    return pd.concat(tables, ignore_index=True)


class Swaps:
    """An experiment that mirrors a noun's "Number" or "Gender" along one direction.

    >>> study = Swaps("gpt2", load_language("English-EWT"), "Number", layers=[4], size=50)
    >>> study.measure().groupby(["edit", "position"]).after.mean()

    Its length is the number of items found, up to `size`: the language's test sentences in which
    both forms of the agreeing word are one piece, and which have a second noun. The direction is
    fitted on the training sentences, without the items' lemmas.
    """

    def __init__(
        self, model: Named, language: Language, feature: str, *, layers: Sequence[int], size: int
    ) -> None:
        self.model, self.language = as_model(model), language
        self.feature = require_known(feature, VALUES, "feature")
        self.layers = sorted(layers)
        if not isinstance(language, Language) or self.model.edits:
            raise InputError("Give a model without edits, and what load_language returns.")
        if not layers or not set(layers) <= set(range(self.model.layers)):
            raise InputError(
                f"{self.model.label} can be edited from layer 0 to {self.model.layers - 1}, and "
                f"not at {self.layers}."
            )
        self.trials = trials(self.model, language, language.treebank.test, feature, size)
        lemmas = {trial.lemma for own in self.trials.values() for trial in own}
        self.contrast = Contrast(self.model, language.treebank.train, feature, lemmas, self.layers)

    def __len__(self) -> int:
        return len(self.trials["real"])

    def measure(self, *, lender: "Swaps | None" = None) -> pd.DataFrame:
        """A row for each `version`, `item`, `layer`, `edit` and `position`.

        `before` and `after` are the right form's log-odds. The edits are "direction", "whole
        vector" (of a noun with the other value), and the same step along a "random" axis, one from
        "shuffled labels" and, with a `lender`, the one of that "other language". `read` says
        whether the noun lay on its own value's side of the direction.
        """
        if not self:
            raise InputError(f"{self.language.name} has no items for {self.feature}.")
        if lender is not None and lender.model != self.model:
            raise InputError("A lender's direction must come from the same model.")
        foreign = None if lender is None else lender.contrast
        tables = [
            _swap(self.contrast, own, foreign).assign(version=version)
            for version, own in self.trials.items()
        ]
        return pd.concat(tables, ignore_index=True)

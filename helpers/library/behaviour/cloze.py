"""Agreement items as a model's input, with the places that an edit needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from helpers.library.behaviour.agreement import Agreement
from helpers.library.corpus.sentence import Sentence
from helpers.library.encoding import layers, pieces
from helpers.library.encoding.models import Model


class Choice(NamedTuple):
    """A model's input, and two pieces that it could predict at one place."""

    ids: list[int]
    place: int
    options: tuple[int, int]


class Pass:
    """One batch. `states[k]` is layer k, [batch, pieces, dim], up to the `last`."""

    def __init__(self, model: Model, choices: Sequence[Choice], last: int) -> None:
        self.model, self.choices = model, choices
        self.rows = [pieces.Row(tuple(choice.ids)) for choice in choices]
        lengths = [len(choice.ids) for choice in choices]
        found = layers.states(model, self.rows, last, before_norm=True)
        self.states = [pad_sequence(list(x.float().split(lengths)), True) for x in found]

    def log_odds(self, layer: int, x: Tensor | None = None) -> Tensor:
        """[batch], in favour of the first option, with that layer as it is or replaced by x."""
        x = self.states[layer] if x is None else x
        start = torch.cat([own[: len(row.ids)] for own, row in zip(x, self.rows, strict=True)])
        asked = list(enumerate(choice.place for choice in self.choices))
        options = torch.tensor([choice.options for choice in self.choices], device=x.device)
        two = layers.logits(self.model, self.rows, asked, (layer, start)).gather(1, options)
        return two[:, 0] - two[:, 1]


@dataclass(frozen=True)
class Cloze:
    """A masked model reads the whole sentence, and a decoder the words before the target."""

    choice: Choice  # the right form first
    spans: list[range]  # the pieces of each word that the model reads

    @property
    def asked(self) -> range:
        return range(self.choice.place, self.choice.place + 1)

    def with_word(self, position: int, ids: Sequence[int]) -> Choice:
        """The input with as many other pieces in place of a word's."""
        own, span = self.choice.ids, self.spans[position]
        return self.choice._replace(ids=[*own[: span.start], *ids, *own[span.stop :]])

    def word(self, position: int) -> list[int]:
        return [self.choice.ids[i] for i in self.spans[position]]


def cloze(model: Model, sentence: Sentence, target: int, other_form: str) -> Cloze | None:
    """None unless both forms are a single piece."""
    words = [other_form if i == target else word for i, word in enumerate(sentence.words)]
    read = pieces.as_read([sentence, replace(sentence, words=words)], "written")
    own, other = pieces.align(model.tokenizer, read)
    at = own.spans[target].start
    if len(own.spans[target]) > 1 or own.spans != other.spans or own.ids[at] == other.ids[at]:
        return None
    if model.is_masked:
        opening, closing = model.wrapping
        rest = [model.tokenizer.mask_token_id, *own.ids[at + 1 :], *closing]
        place, spans = len(opening) + at, own.spans
    else:
        opening, rest = model.wrapping[0], []
        place, spans = len(opening) + at - 1, own.spans[:target]
    choice = Choice([*opening, *own.ids[:at], *rest], place, (own.ids[at], other.ids[at]))
    shifted = [range(span.start + len(opening), span.stop + len(opening)) for span in spans]
    return Cloze(choice, shifted) if len(choice.ids) <= model.window else None


def marks(spans: Sequence[range], x: Tensor) -> Tensor:
    """For x [batch, pieces, dim]: [batch, pieces, 1], which is 1 within each row's span."""
    found = np.zeros((*x.shape[:2], 1), np.float32)
    for row, span in zip(found, spans, strict=True):
        row[span.start : span.stop] = 1
    return torch.from_numpy(found).to(x.device)


def word_vectors(x: Tensor, marked: Tensor) -> Tensor:
    """The mean of each row's marked pieces, [batch, dim]."""
    return (x * marked).sum(1) / marked.sum(1)


def other_noun(item: Agreement, *, before_target: bool) -> int | None:
    """The noun nearest to the target that it does not agree with."""
    words = range(item.target if before_target else len(item.sentence))
    nouns = [i for i in words if item.sentence.upos[i] == "NOUN" and i != item.noun]
    nouns = [i for i in nouns if item.sentence.heads[i] - 1 != item.noun or i > item.noun]
    return min(nouns, key=lambda i: abs(i - item.target), default=None)


def noun_is_only_cue(item: Agreement) -> bool:
    """Whether none of the noun's other dependents shows its value, as "these" or "three" would."""
    s = item.sentence
    for d in set(s.dependents(item.noun)) - {item.target}:
        relation, features = s.relations[d].partition(":")[0], s.features(d)
        if relation == "nummod" or (relation == "det" and features.get("Definite") != "Def"):
            return False
        if relation in ("det", "amod", "acl") and item.feature in features:
            return False
    return True

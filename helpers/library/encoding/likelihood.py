"""How likely a model finds the pieces of a text. Every score of a text comes from here."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from helpers.library.encoding import continuations, layers, pieces
from helpers.library.encoding.devices import batch_pieces
from helpers.library.encoding.pieces import Row
from helpers.library.encoding.pretrained import Pretrained
from helpers.library.errors import InputError
from helpers.library.progress import progress

AT_ONCE = 200_000  # about so many pieces of masked copies are held in memory


class Text(NamedTuple):
    row: Row
    scored: Sequence[range]  # the places that count, word by word


class Question(NamedTuple):
    row: Row
    place: int
    pieces: Sequence[int]  # whose log-probabilities are wanted there


def _finite(model: Pretrained, nats: list[np.ndarray]) -> list[np.ndarray]:
    if nats and not np.isfinite(np.concatenate(nats)).all():
        raise InputError(
            f"{model.label} gives scores that are not numbers. Check its weights, its dtype and "
            "any edit."
        )
    return nats


@torch.no_grad()
def answers(model: Pretrained, given: Sequence[Question]) -> list[np.ndarray]:
    """Log-probabilities in nats. Questions about one row share a pass."""
    sharing: dict[Row, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, question in enumerate(given):
        sharing[question.row][question.place].append(number)
    rows, found = sorted(sharing, key=lambda row: row.ids), {}
    groups = pieces.batches([len(row.ids) for row in rows], batch_pieces(model.device))
    for group in progress(groups, "Scoring"):
        batch = [rows[i] for i in group]
        asked = [(i, place) for i, row in enumerate(batch) for place in sharing[row]]
        nats = layers.logits(model, batch, asked).log_softmax(1).cpu().numpy()
        for own, (i, place) in zip(nats, asked, strict=True):
            found.update({n: own[list(given[n].pieces)] for n in sharing[batch[i]][place]})
    return _finite(model, [found[number] for number in range(len(given))])


def log_odds(
    model: Pretrained, choices: Sequence[Question], layer: int, x: Sequence[Tensor]
) -> Tensor:
    """Of each first piece against the second, with x as its row's layer. It has x's gradient."""
    asked = list(enumerate(choice.place for choice in choices))
    found = layers.logits(
        model, [choice.row for choice in choices], asked, (layer, torch.cat([*x]))
    )
    two = found.gather(1, torch.tensor([choice.pieces for choice in choices], device=found.device))
    return two[:, 0] - two[:, 1]


def questions(model: Pretrained, text: Text) -> list[Question]:
    """A decoder predicts a piece from those before it. A masked model has it hidden, together with
    the rest of its word."""
    row, mask = text.row, model.tokenizer.mask_token_id
    if model.is_masked:
        rests = [range(place, word.stop) for word in text.scored for place in word]
        return [Question(row.masked(rest, mask), rest[0], [row.ids[rest[0]]]) for rest in rests]
    read = row.cut(text.scored[-1].stop - 1, model.edits)
    return [Question(read, place - 1, [row.ids[place]]) for word in text.scored for place in word]


def log_probabilities(model: Pretrained, texts: Sequence[Text]) -> list[np.ndarray]:
    """For each text, nats at each place of its row, which are 0 where nothing is scored."""
    if not texts:
        return []
    if not (model.is_masked or model.is_decoder):
        raise InputError(f"{model.label} is not a decoder or a masked model, and scores no text.")
    if (longest := max(len(text.row.ids) for text in texts)) > model.window:
        raise InputError(
            f"A text has {longest} pieces, and {model.label} reads at most {model.window}."
        )
    places = [np.array([place for word in text.scored for place in word]) for text in texts]
    found = [np.zeros(len(text.row.ids)) for text in texts]
    if not (model.is_masked or model.edits or any(text.row.edits for text in texts)):
        read = [text.row.ids[: own[-1] + 1] for text, own in zip(texts, places, strict=True)]
        counts = [int(own[-1] + 1 - own[0]) for own in places]
        if fast := continuations.log_probabilities(model, read, counts):
            for nats, own, given in zip(found, places, fast, strict=True):
                nats[own] = given[own - own[0]]
            return _finite(model, found)
    sizes = np.cumsum([len(own) * len(nats) for own, nats in zip(places, found, strict=True)])
    starts = np.unique(sizes // AT_ONCE, return_index=True)[1] // 2 * 2  # a pair stays together
    for start, stop in progress(list(pairwise(sorted({*starts, len(texts)}))), "Scoring"):
        asked = [question for text in texts[start:stop] for question in questions(model, text)]
        each = iter(np.concatenate(answers(model, asked)))
        for nats, own in zip(found[start:stop], places[start:stop], strict=True):
            nats[own] = [next(each) for _ in own]
    return found

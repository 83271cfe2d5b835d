"""How well a masked model thinks that other words would fit a sentence."""

from collections.abc import Iterable, Sequence

import numpy as np

from helpers.library.encoding import likelihood, pieces
from helpers.library.encoding.models import Model
from helpers.library.encoding.spacing import Words, Written


def _lead(words: Words, position: int) -> str:
    """What stands before a word and bears on its pieces: a space, or the word written onto it."""
    if not isinstance(words, Written) or position == 0:
        return " "
    before = words.text[words.spans[position - 1][0] : words.spans[position][0]]
    return before if before[-1:].strip() else " "


def _spellings(model: Model, asked: set[tuple[str, str]]) -> dict[tuple[str, str], list[int]]:
    """The pieces of each (lead, word) that spell the word."""
    pairs, spellings = sorted(asked), {}
    encoded = pieces.tokenize(model.tokenizer, [lead + word for lead, word in pairs])
    for (lead, word), (ids, offsets) in zip(pairs, encoded, strict=True):
        own = [
            i for i, (_, end) in zip(ids, offsets, strict=True) if lead == " " or end > len(lead)
        ]
        spellings[lead, word] = own or [pieces.unknown_id(model.tokenizer)]
    return spellings


def _masked(
    aligned: pieces.Pieces, positions: Iterable[int], mask: int
) -> tuple[list[int], dict[int, int]]:
    """The ids with one mask for the pieces of each of those words, and where each mask is."""
    ids: list[int] = []
    places, done = {}, 0
    for position in sorted(positions):
        ids += aligned.ids[done : aligned.spans[position].start]
        places[position] = len(ids)
        ids.append(mask)
        done = aligned.spans[position].stop
    return ids + aligned.ids[done:], places


def fit_scores(
    model: Model, sentences: Sequence[Words], options: Sequence[dict[int, list[str]]]
) -> list[dict[int, np.ndarray]]:
    """Mask the given positions of each sentence, and score each option there.

    An option's score is the sum of its pieces' log-probabilities at the one mask. A piece that
    a masked word shares with its neighbour is masked with it.
    """
    model.check_masked()
    opening, closing = model.wrapping
    led = [
        {at: [(_lead(words, at), option) for option in gaps[at]] for at in gaps}
        for words, gaps in zip(sentences, options, strict=True)
    ]
    spelling = _spellings(model, {pair for gaps in led for gap in gaps.values() for pair in gap})
    questions, gaps = [], []
    for i, aligned in enumerate(pieces.align(model.tokenizer, sentences)):
        ids, places = _masked(aligned, options[i], model.tokenizer.mask_token_id)
        for read, keep in pieces.windows(len(ids), model.window - len(opening) - len(closing)):
            row = pieces.row(ids, (), model.wrapping, read)
            for position, at in ((position, at) for position, at in places.items() if at in keep):
                spelt = [spelling[option] for option in led[i][position]]
                place = at - read.start + len(opening)
                questions.append(likelihood.Question(row, place, np.concatenate(spelt).tolist()))
                gaps.append((i, position, np.cumsum([0, *map(len, spelt[:-1])])))
    scores: list[dict[int, np.ndarray]] = [{} for _ in sentences]
    for (i, position, starts), nats in zip(gaps, likelihood.answers(model, questions), strict=True):
        scores[i][position] = np.add.reduceat(nats, starts)
    return scores

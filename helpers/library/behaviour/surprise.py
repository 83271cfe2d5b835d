"""How unexpected each word of a sentence is."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from helpers.library.corpus import given
from helpers.library.encoding import likelihood, pieces
from helpers.library.encoding.models import Model, Named, as_model
from helpers.library.encoding.spacing import Words, Written
from helpers.library.store import memo


def _bits(model: Model, sentences: Sequence[Words]) -> list[list[float]]:
    around = model.wrapping if model.is_masked else (model.wrapping[0], [])
    aligned, texts, parts = pieces.align(model.tokenizer, sentences), [], []
    for number, (words, own) in enumerate(zip(sentences, aligned, strict=True)):
        for read, keep in pieces.windows(len(own.ids), model.window - sum(map(len, around))):
            row = pieces.row(
                own.ids, own.spans, around, read, spaced=not isinstance(words, Written)
            )
            first = keep.start - read.start + len(around[0])
            kept = range(first, first + len(keep))
            scored = [range(max(w.start, kept.start), min(w.stop, kept.stop)) for w in row.words]
            texts.append(likelihood.Text(row, list(filter(None, scored))))
            parts.append((number, keep, kept))
    bits = [np.zeros(len(own.ids)) for own in aligned]
    for (i, keep, kept), nats in zip(
        parts, likelihood.log_probabilities(model, texts), strict=True
    ):
        bits[i][keep] = -nats[kept] / np.log(2)
    found = []
    for by_piece, own in zip(bits, aligned, strict=True):
        shares = by_piece / np.bincount([i for span in own.spans for i in span])
        found.append([round(float(shares[span].sum()), 4) for span in own.spans])
    return found


def surprisal(
    model: Named, sentences: given.Sentences, *, spacing: str = "written"
) -> pd.DataFrame:
    """A row for each word: its `sentence` and `position` (both from 0), the `word` and its `bits`.

    >>> surprisal("gpt2", ["The horse raced past the barn fell."])

    A decoder has seen the words before it. A masked model sees all the others, and each piece is
    masked along with the rest of its word. Words that share a piece divide its bits, so a
    sentence's rows add up to its surprisal. `spacing` is as in `Model.vectors`.
    """
    reader, listed = as_model(model), given.as_sentences(sentences)
    words = pieces.as_read(listed, spacing)
    about = {"model": reader.label, "sentences": len(words)}
    found = memo.remember(
        "surprisal-1", about, [reader, words], lambda: _bits(reader, words), by=reader
    )
    rows = [
        (number, position, *pair)
        for number, (sentence, bits) in enumerate(zip(listed, found, strict=True))
        for position, pair in enumerate(zip(sentence.words, bits, strict=True))
    ]
    return pd.DataFrame(rows, columns=["sentence", "position", "word", "bits"])

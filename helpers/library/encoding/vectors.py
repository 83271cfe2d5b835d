"""Word vectors, each the mean of the word's pieces. They are cached in float16 if they fit."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from helpers.library.encoding import pieces
from helpers.library.encoding.devices import batch_pieces
from helpers.library.encoding.layers import states
from helpers.library.encoding.pretrained import Pretrained
from helpers.library.encoding.spacing import Words, Written
from helpers.library.errors import InputError
from helpers.library.progress import progress
from helpers.library.store import cache, memo

STAGE = "vectors-1"
SHARD = 4096  # sentences in one cache entry, which is what an interruption can lose

Vectors = list[np.ndarray]  # one layer's, as [words, dim] for each sentence


class _Row(NamedTuple):
    """A model input. Its piece `places[i]` goes into the corpus-wide word `words[i]`."""

    read: pieces.Row
    places: np.ndarray
    words: np.ndarray


def _rows(model: Pretrained, sentences: Sequence[Words]) -> list[_Row]:
    before, after = model.wrapping
    room = model.window - len(before) - len(after)
    rows, first_word, windowed = [], 0, 0
    for text, aligned in zip(sentences, pieces.align(model.tokenizer, sentences), strict=True):
        windowed += len(aligned.ids) > room
        places = np.array([i for span in aligned.spans for i in span], int)
        words = np.repeat(np.arange(len(aligned.spans)), [len(span) for span in aligned.spans])
        for read, keep in pieces.windows(len(aligned.ids), room):
            spans, spaced = aligned.spans if model.edits else (), not isinstance(text, Written)
            own = pieces.row(aligned.ids, spans, model.wrapping, read, spaced=spaced)
            kept = (keep.start <= places) & (places < keep.stop)
            rows.append(
                _Row(own, places[kept] - read.start + len(before), words[kept] + first_word)
            )
        first_word += len(aligned.spans)
    if windowed:
        memo.note(f"{windowed} sentence(s) exceed {model.label}'s window and were read in parts.")
    return rows


def _narrowed(means: Tensor, model: Pretrained, layer: int) -> np.ndarray:
    """In float16, unless a value is beyond its range."""
    largest = float(means.abs().max())
    if not np.isfinite(largest):
        raise InputError(
            f"Layer {layer} of {model.label} gives values that are not finite. "
            "Check its weights and any edit."
        )
    return (means.half() if largest <= torch.finfo(torch.half).max else means).cpu().numpy()


@torch.no_grad()
def compute(
    model: Pretrained,
    sentences: Sequence[Words],
    layers: Sequence[int],
    *,
    before_norm: bool = False,
) -> dict[int, np.ndarray]:
    """[words, dim] for each layer, without the cache."""
    rows = _rows(model, sentences)
    counts = np.bincount(np.concatenate([row.words for row in rows]))
    out: dict[int, np.ndarray] = {}
    groups = pieces.batches([len(row.read.ids) for row in rows], batch_pieces(model.device))
    for group in progress(groups, f"Encoding with {model.label}"):
        batch = [rows[i] for i in group]
        shifts = accumulate((len(row.read.ids) for row in batch), initial=0)
        places = np.concatenate([row.places + at for row, at in zip(batch, shifts, strict=False)])
        owners = np.concatenate([row.words for row in batch])
        order = np.argsort(owners, kind="stable")  # word by word
        words, starts, sizes = np.unique(owners[order], return_index=True, return_counts=True)
        bags = [torch.from_numpy(part).to(model.device) for part in (places[order], starts)]
        shares = torch.from_numpy(1 / counts[owners[order]]).float().to(model.device)
        whole = np.array_equal(sizes, counts[words])
        read = [row.read for row in batch]
        for layer, state in enumerate(states(model, read, max(layers), before_norm=before_norm)):
            if layer not in layers:
                continue
            means = F.embedding_bag(
                bags[0], state.float(), bags[1], mode="sum", per_sample_weights=shares
            )
            if layer not in out:
                out[layer] = np.zeros((len(counts), state.shape[1]), np.float16)
            if not whole:  # a word that straddles two windows is summed over its batches
                means += torch.from_numpy(out[layer][words]).to(model.device)
            found = _narrowed(means, model, layer)
            out[layer] = out[layer].astype(np.result_type(out[layer], found), copy=False)
            out[layer][words] = found
    return out


def _open(path: Path) -> np.ndarray | None:
    with suppress(FileNotFoundError):
        if cache.is_sound(path):
            return np.load(path, mmap_mode="r", allow_pickle=False)
    return None


def _stored(
    model: Pretrained, sentences: Sequence[Words], layers: Sequence[int], beside: Sequence[int]
) -> dict[int, Any]:
    text = cache.digest(sentences)
    entries = {n: cache.entry(STAGE, model, model.dtype, text, n) for n in (*layers, *beside)}
    found = {layer: _open(entries[layer]) for layer in layers}
    if missing := [layer for layer, matrix in found.items() if matrix is None]:
        missing += [layer for layer in beside if not entries[layer].exists()]
        for layer, matrix in compute(model, sentences, missing).items():
            with cache.writing(entries[layer]) as file:
                np.save(file, matrix, allow_pickle=False)
            mapped = _open(entries[layer]) if layer in layers else None
            found[layer] = matrix if mapped is None else mapped
    return found


def encode(
    model: Pretrained, sentences: Sequence[Words], layers: Sequence[int], beside: Sequence[int] = ()
) -> dict[int, Vectors]:
    """Memory-mapped vectors for each layer asked for.

    One pass makes all that the cache lacks. If one is needed, it stores the layers `beside` too.
    """
    layers = [model.check_layer(layer) for layer in layers]
    found: dict[int, Vectors] = {layer: [] for layer in layers}
    for part in pieces.chunks(len(sentences), SHARD):
        own = sentences[part]
        shard = compute(model, own, layers) if model.edits else _stored(model, own, layers, beside)
        starts = list(accumulate(map(len, own[:-1])))
        for layer in found:
            found[layer] += np.split(np.asarray(shard[layer]), starts)
    return found

"""Changes to a layer's output, addressed by word. `layers.py` makes them as the model runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral

import torch
from torch import Tensor

from helpers.library.corpus.sentence import Sentence
from helpers.library.encoding import layers, pieces, spacing
from helpers.library.encoding.layers import Change
from helpers.library.encoding.pieces import Row
from helpers.library.encoding.pretrained import Pretrained
from helpers.library.errors import InputError


@dataclass(frozen=True, eq=False)
class Direction:
    """A line through one layer's vectors, along which two values of a feature differ."""

    layer: int
    axis: Tensor = field(repr=False)  # of length 1, from the first value towards the second
    middle: Tensor = field(repr=False)  # halfway between their means
    gap: float  # the distance between those
    values: tuple[str, ...] = ()
    revision: str = field(default="", repr=False)  # of its model

    def offset(self, x: Tensor) -> Tensor:
        """How far each vector [..., dim] lies from the middle, towards the second value."""
        return (x - self.middle.to(x)) @ self.axis.to(x)

    def moved(self, x: Tensor, offset: Tensor | float) -> Tensor:
        """The vectors at that offset, and unchanged in every other direction."""
        return x + (offset - self.offset(x))[..., None] * self.axis.to(x)


def checked(direction: Direction, model: Pretrained) -> Direction:
    if not isinstance(direction, Direction):
        raise InputError(f"Give what helpers.direction returns, not a {type(direction).__name__}.")
    if direction.revision not in ("", model.revision):
        raise InputError(f"This direction was found in another model than {model.label}.")
    return direction


@dataclass(frozen=True, eq=False)
class Place:
    layer: int
    word: int | None

    def __post_init__(self) -> None:
        if self.word is not None and (not isinstance(self.word, Integral) or self.word < 0):
            raise InputError(f"`word` is a word's position, counted from 0, not {self.word!r}.")

    def span(self, row: Row) -> slice:
        """The word's pieces, or none while it is behind a mask. Without a word, all the words'."""
        if self.word is None:
            return slice(row.words[0].start, row.words[-1].stop)
        if self.word >= len(row.words):
            raise InputError(
                f"The edit is at word {self.word}, and a sentence has only {len(row.words)} "
                "word(s). They count from 0."
            )
        own = row.words[self.word]
        return slice(0) if set(own) & set(row.hidden) else slice(own.start, own.stop)

    def within(self, span: slice, change: Change, x: Tensor) -> Tensor:
        if not len(part := x[span]):
            return x
        new = change(part.to(torch.float32, copy=True))
        if getattr(new, "shape", None) != part.shape:
            found = list(new.shape) if hasattr(new, "shape") else type(new).__name__
            raise InputError(
                f"The edit of layer {self.layer} was given a tensor [pieces, dim] of shape "
                f"{list(part.shape)} and returned {found}. It must return a tensor of that shape."
            )
        x = x.clone()
        x[span] = torch.as_tensor(new).to(x)
        return x


@dataclass(frozen=True, eq=False)
class Edit(Place):
    change: Callable[[Tensor], Tensor]

    def changes(self, rows: Sequence[Row]) -> list[Change]:
        spans = [slice(None) if self.word is None else self.span(row) for row in rows]
        return [partial(self.within, span, self.change) for span in spans]


@dataclass(frozen=True, eq=False)
class Erasure(Place):
    direction: Direction

    def changes(self, rows: Sequence[Row]) -> list[Change]:
        centred = partial(self.direction.moved, offset=0.0)
        return [partial(self.within, self.span(row), centred) for row in rows]


@dataclass(frozen=True, eq=False)
class Patch(Place):
    model: Pretrained
    source: str | Sentence
    along: Direction | None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.word is None or self.word >= len(spacing.as_written(self.source)):
            raise InputError(f"The source has no word {self.word}. Words count from 0.")

    def _source_row(self, row: Row, aligned: pieces.Pieces) -> Row:
        """The source, with masks where `row` has them: on the same words, from the same piece."""
        own = pieces.row(aligned.ids, aligned.spans, self.model.wrapping, spaced=row.spaced)
        if len(own.ids) > self.model.window:
            raise InputError(f"The source is longer than {self.model.label}'s window.")
        hidden = {
            theirs[i]
            for ours, theirs in zip(row.words, own.words, strict=False)
            for i in range(len(theirs))
            if ours and ours[min(i, len(ours) - 1)] in row.hidden
        }
        return own.masked(sorted(hidden), self.model.tokenizer.mask_token_id)

    def _taken(self, theirs: Tensor, x: Tensor) -> Tensor:
        theirs = (theirs if len(theirs) == len(x) else theirs.float().mean(0).expand_as(x)).to(x)
        return self.along.moved(x, self.along.offset(theirs)) if self.along else theirs

    def changes(self, rows: Sequence[Row]) -> list[Change]:
        text = spacing.as_written(self.source)
        readings = pieces.align(self.model.tokenizer, [text, text.words])  # written, and spaced
        sources = [self._source_row(row, readings[row.spaced]) for row in rows]
        distinct = list(dict.fromkeys(sources))
        *_, x = layers.states(self.model, distinct, self.layer, before_norm=True)
        found = dict(zip(distinct, x.split([len(row.ids) for row in distinct]), strict=True))
        return [
            partial(self.within, self.span(row), partial(self._taken, found[own][self.span(own)]))
            for row, own in zip(rows, sources, strict=True)
        ]

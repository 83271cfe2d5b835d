"""Fill patterns with items, and turn verbalizers into pieces."""

from collections.abc import Sequence
from string import Formatter
from typing import Any, NamedTuple

import pandas as pd

from helpers.library.encoding.models import Model
from helpers.library.encoding.pieces import tokenize, wrapping
from helpers.library.errors import InputError
from helpers.library.prompting.task_file import check_pattern

MAX_PIECES = 256


class Prompt(NamedTuple):
    ids: list[int]
    answer: int  # the piece that the label is read from
    second: int  # where the second segment starts; the length if there is none


def fill(pattern: str, item: Any, *, reach: int | None = None) -> tuple[str, str]:
    """The text before and after the mask. `reach` keeps that many characters around the target."""
    first = 0 if reach is None else max(0, item.start - reach)
    last = None if reach is None else item.end + reach
    slots = {
        "sentence": item.sentence[first:last],
        "left": item.sentence[first : item.start],
        "right": item.sentence[item.end : last],
        "word": item.sentence[item.start : item.end] if "{left}" in pattern else item.word,
        "other": item.other,
    }
    halves = [""]
    for literal, slot, _, _ in Formatter().parse(pattern):
        halves[-1] += literal + slots.get(slot or "", "")
        if slot == "mask":
            halves.append("")
    return halves[0], halves[1]


def marked(pattern: str) -> str:
    """The same question, about a sentence in which stars point the word out."""
    if "{sentence}" not in pattern:
        raise InputError(f"The pattern {pattern!r} has no {{sentence}} in which to mark the word.")
    return pattern.replace("{sentence}", "{left}* {word} *{right}")


def sketch(pattern: str) -> str:
    """A pattern as a reader would write it, with dots for the sentence."""
    slots = {"sentence": "…", "left": "… ", "right": " …", "word": "WORD", "other": "VERB"}
    slots["mask"] = "[MASK]"
    parts = Formatter().parse(pattern)
    return "".join(literal + slots.get(slot or "", "") for literal, slot, _, _ in parts)


def _fitted(model: Model, pattern: str, items: pd.DataFrame, room: int) -> list[list[list[int]]]:
    """The pieces on both sides of the mask. The context is cut to fit; pattern and target never."""

    def encode(halves: Sequence[tuple[str, str]]) -> list[list[list[int]]]:
        texts = [text for before, after in halves for text in (before.rstrip(), after)]
        ids = [row for row, _ in tokenize(model.tokenizer, texts)]
        return [ids[i : i + 2] for i in range(0, len(ids), 2)]

    rows = list(items.itertuples())
    fitted = encode([fill(pattern, item) for item in rows])
    for i, item in enumerate(rows):
        reach = len(item.sentence)
        while sum(map(len, fitted[i])) > room:
            if reach == 0:
                raise InputError(
                    f"The pattern {pattern!r} alone is over {room} pieces. Shorten it."
                )
            reach = int(reach * 0.85)
            [fitted[i]] = encode([fill(pattern, item, reach=reach)])
    return fitted


def cloze(model: Model, pattern: str, items: pd.DataFrame) -> list[Prompt]:
    """Each item in a pattern, to be answered at the mask."""
    model.check_masked()
    opening, closing = wrapping(model.tokenizer)
    room = min(MAX_PIECES, model.window) - len(opening) - len(closing) - 1
    prompts = []
    for before, after in _fitted(model, check_pattern(pattern), items, room):
        ids = [*opening, *before, model.tokenizer.mask_token_id, *after, *closing]
        prompts.append(Prompt(ids, len(opening) + len(before), len(ids)))
    return prompts


def plain(model: Model, items: pd.DataFrame) -> list[Prompt]:
    """Each item as a pair of texts with no pattern, to be classified from the first piece."""
    opening, closing = wrapping(model.tokenizer)
    pair = model.tokenizer("a", "a", return_special_tokens_mask=True)
    special = [i for i, flag in zip(pair.input_ids, pair.special_tokens_mask, strict=True) if flag]
    between = special[len(opening) : len(special) - len(closing)]
    fields = "{sentence}{mask}{word}" + (" {other}" if items.other.ne("").any() else "")
    room = min(MAX_PIECES, model.window) - len(special)
    return [
        Prompt([*opening, *text, *between, *word, *closing], 0, len([*opening, *text, *between]))
        for text, word in _fitted(model, fields, items, room)
    ]


def label_pieces(model: Model, words: Sequence[str]) -> list[list[int]]:
    """The pieces of each verbalizer word. A label's logit is the mean of its pieces' logits."""
    pieces = [ids for ids, _ in tokenize(model.tokenizer, [f" {word}" for word in words])]
    for i, (word, ids) in enumerate(zip(words, pieces, strict=True)):
        if not ids or model.tokenizer.unk_token_id in ids:
            raise InputError(f"{model.label} cannot spell the label {word!r}. Choose another word.")
        if twins := [words[j] for j in range(i) if sorted(pieces[j]) == sorted(ids)]:
            raise InputError(
                f"The labels {twins[0]!r} and {word!r} have the same pieces in {model.label}, so it"
                " cannot tell them apart. Choose another word for one of them."
            )
    return pieces

"""Ask a decoder, with or without solved examples before the question. Nothing is trained."""

import os
import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from helpers.library.encoding import likelihood, pieces
from helpers.library.encoding.models import Model
from helpers.library.prompting import prompts
from helpers.library.prompting.splits import Data
from helpers.library.store import cache

SHOTS = 16
Turn = tuple[str, str]  # a question and its answer
_BLANK = "\ue000"  # a private-use character, which marks the answer's place in its turn
_TODAY = re.compile(r"""strftime_now\(\s*(['"])(.*?)\1\s*\)""")  # as a template asks for the date
_DATE = date(2025, 1, 1)


def question_pattern(patterns: Sequence[str]) -> str:
    """A decoder reads nothing after the blank, so the first pattern that asks before it is best."""
    return max(patterns, key=lambda p: ("? {mask}" in p, p.rstrip(".").endswith("{mask}")))


def examples(data: Data, shots: int) -> pd.DataFrame:
    """The first training items, as nearly as many of each label as there are."""
    turn = data.train.groupby("label").cumcount().sort_values(kind="stable")
    return data.train.loc[sorted(turn.index[:shots])]


def conversation(
    tokenizer: Any, words: Sequence[str], solved: Sequence[Turn], asked: str
) -> tuple[str, str]:
    """The text before the answer and the text that ends it, in the chat template if there is one.

    An answer is scored with its end, or "no" would always beat "no case".
    """
    instruction = f"Answer with one of these: {', '.join(words)}."
    if not tokenizer.chat_template:
        lines = [f"{question}\nAnswer: {answer}\n\n" for question, answer in solved]
        return f"{instruction}\n\n{''.join(lines)}{asked}\nAnswer: ", "\n"
    messages = [
        {"role": role, "content": content}
        for turn in [*solved, (asked, _BLANK)]
        for role, content in zip(("user", "assistant"), turn, strict=True)
    ]
    messages[0]["content"] = f"{instruction}\n\n{messages[0]['content']}"  # not all take a system's
    template = _TODAY.sub(lambda m: repr(_DATE.strftime(m[2])), tokenizer.get_chat_template())
    text = tokenizer.apply_chat_template(
        messages, chat_template=template, tokenize=False, enable_thinking=False, thinking=False
    )
    before, _, after = text.rpartition(_BLANK)
    markers = [piece for piece in _markers(tokenizer) if piece in after]
    ends = [after.index(marker) + len(marker) for marker in markers]
    return before, after[: min(ends, default=None)] or "\n"


@lru_cache(maxsize=8)
def _markers(tokenizer: Any) -> list[str]:
    """The pieces that can end a turn. Gemma's added ones include line breaks."""
    return [piece for piece in tokenizer.get_added_vocab() if piece.strip()]


def _question(tokenizer: Any, pattern: str, item: Any) -> str:
    text = prompts.fill(pattern, item)[0].strip()
    for special in tokenizer.all_special_tokens:  # which would otherwise end the turn
        text = text.replace(special, f"{special[0]} {special[1:]}")
    return text


def _answers(
    tokenizer: Any, around: tuple[str, str], words: Sequence[str]
) -> list[tuple[list[int], int]]:
    """The text with each answer, and how many of its last pieces are the answer and its end."""
    before, end = around
    opening = [] if tokenizer.chat_template else [pieces.document_start(tokenizer)]
    texts = [before, *(f"{before}{word}{end}" for word in words)]
    asked, *rows = tokenizer(texts, add_special_tokens=False, verbose=False).input_ids
    shared = len(os.path.commonprefix([asked, *rows]))
    return [(opening + row, len(row) - shared) for row in rows]


def label_scores(
    model: Model, data: Data, words: Sequence[str], items: pd.DataFrame, shots: int
) -> tuple[np.ndarray, int]:
    """Each label's log-probability, [items, labels], and how many of the examples had room."""
    model.check_decoder()
    tokenizer, pattern = model.tokenizer, question_pattern(data.task.patterns)
    asked = [_question(tokenizer, pattern, item) for item in items.itertuples()]
    longest = max(asked, key=lambda text: len(tokenizer(text).input_ids))
    for used in reversed(range(min(shots, len(data.train)) + 1)):
        solved = [
            (_question(tokenizer, pattern, item), words[data.labels.index(str(item.label))])
            for item in examples(data, used).itertuples()
        ]
        trial = _answers(tokenizer, conversation(tokenizer, words, solved, longest), words)
        if max(len(ids) for ids, _ in trial) < model.window:
            break
    texts = [conversation(tokenizer, words, solved, question) for question in asked]

    def compute() -> np.ndarray:
        rows = [row for text in texts for row in _answers(tokenizer, text, words)]
        ends = [(pieces.Row(tuple(ids)), [range(len(ids) - n, len(ids))]) for ids, n in rows]
        nats = likelihood.log_probabilities(model, [likelihood.Text(*end) for end in ends])
        return np.reshape([each.sum() for each in nats], (len(items), len(words)))

    return cache.remember_array(cache.entry("decoded-3", model, texts, words), compute), used

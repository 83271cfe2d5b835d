"""Ask a decoder, with or without solved examples before the question. Nothing is trained."""

import os
from collections.abc import Sequence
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


def question_pattern(patterns: Sequence[str]) -> str:
    """A decoder reads nothing after the blank, so the first pattern that asks before it is best."""
    return max(patterns, key=lambda p: ("? {mask}" in p, p.rstrip(".").endswith("{mask}")))


def examples(data: Data, shots: int) -> pd.DataFrame:
    """The first training items, as nearly as many of each label as there are."""
    turn = data.train.groupby("label").cumcount().sort_values(kind="stable")
    return data.train.loc[sorted(turn.index[:shots])]


def conversation(tokenizer: Any, words: Sequence[str], solved: Sequence[Turn], asked: str) -> str:
    """The text up to where the answer starts, in the model's chat template if it has one."""
    instruction = f"Answer with one of these: {', '.join(words)}."
    if not tokenizer.chat_template:
        lines = [f"{question}\nAnswer: {answer}\n\n" for question, answer in solved]
        return f"{instruction}\n\n{''.join(lines)}{asked}\nAnswer:"
    messages = []
    for question, answer in solved:
        messages += [
            {"role": "user", "content": question},
            {"role": "assistant", "content": answer},
        ]
    messages.append({"role": "user", "content": asked})
    messages[0]["content"] = f"{instruction}\n\n{messages[0]['content']}"  # not all take a system's
    return str(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True))


def _question(tokenizer: Any, pattern: str, item: Any) -> str:
    text = prompts.fill(pattern, item)[0].strip()
    for special in tokenizer.all_special_tokens:  # which would otherwise end the turn
        text = text.replace(special, f"{special[0]} {special[1:]}")
    return text


def _answers(tokenizer: Any, text: str, words: Sequence[str]) -> list[tuple[list[int], int]]:
    """The text with each answer, and how many of its last pieces are the answer's.

    An answer includes its end, or "no" would always beat "no case".
    """
    if tokenizer.chat_template:
        opening, texts = [], [f"{text}{word}{tokenizer.eos_token}" for word in words]
    else:
        opening, texts = [pieces.document_start(tokenizer)], [f"{text} {word}\n" for word in words]
    asked, *rows = tokenizer([text, *texts], add_special_tokens=False, verbose=False).input_ids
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

    return cache.remember_array(cache.entry("decoded-2", model, texts, words), compute), used

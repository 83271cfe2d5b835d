"""What readers see in place of the codes for the ways of answering a grammar question."""

from collections.abc import Iterable

import pandas as pd

from helpers.library.pictures.names import LISTED, MODELS

GUESSING, PAPER = "guessing", "the paper's"

METHODS, LABEL_WORDS = LISTED["methods"], LISTED["label_words"]


def name(method: str) -> str:
    return str(METHODS[method][0]) if method in METHODS else method


def model_name(model: str) -> str:
    return MODELS.get(model, model)


def key(methods: Iterable[str]) -> pd.DataFrame:
    """A table that says which code each name stands for."""
    wanted = set(methods)
    rows = [(*entry, code) for code, entry in METHODS.items() if code in wanted]
    rows += [(code, "", code) for code in sorted(wanted - set(METHODS))]
    return pd.DataFrame(rows, columns=["method", "what it does", "code"])

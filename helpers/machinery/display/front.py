"""The front page's example trees. book/ext/live.py makes them editable on the site."""

from collections.abc import Sequence
from typing import Any

from helpers.library.errors import UnavailableError
from helpers.library.probing import parsing
from helpers.library.store import memo, paths

EXAMPLES = "application/vnd.colorless.examples+json"
STAGE = "examples-1"
Tree = dict[str, Any]  # text, words, heads and relations


def _read(text: str) -> Tree:
    tree = parsing.parse(text)
    return {"text": text, "words": tree.words, "heads": tree.heads, "relations": tree.relations}


def example_trees(pairs: Sequence[Sequence[str]]) -> list[list[Tree]]:
    """What `parse` gives for each text. It is a measurement, so a run need not load the model."""
    probe = parsing.shipped("labelled")
    about = {"model": probe.model, "revision": probe.revision, "layer": probe.layer}
    inputs = [probe.weights, probe.relations, probe.spacing, pairs]

    def compute() -> list[list[Tree]]:
        return [[_read(text) for text in pair] for pair in pairs]

    found: list[list[Tree]]
    try:
        found = memo.remember(STAGE, about, inputs, compute)
    except UnavailableError:  # reuse=false with no network, in a run that needs no BERT otherwise
        with memo.using(memo.Store(sources=(paths.PUBLISHED / "cells",))):
            found = memo.remember(STAGE, about, inputs, compute)
    return found

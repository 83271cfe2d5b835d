"""What a browser must know to split text into the words and pieces that `parse` reads."""

import re
from typing import Any

import spacy
from spacy.symbols import ORTH

from helpers.library.corpus import words
from helpers.library.encoding import pieces
from helpers.library.probing.probe import Probe

_CLASSES = {"w": r"[\p{L}\p{N}_]", "d": r"\p{Nd}", "S": r"\S"}  # JavaScript's \w and \d are ASCII


def for_javascript(pattern: str) -> str:
    """One of spaCy's patterns in the stricter syntax of JavaScript's flag `u`."""
    inside_brackets = False

    def translate(match: re.Match[str]) -> str:
        nonlocal inside_brackets
        if match[0] in "[]":
            inside_brackets = match[0] == "["
            return match[0]
        escaped = match[0][1:]
        if escaped in _CLASSES:
            return _CLASSES[escaped].strip("[]") if inside_brackets else _CLASSES[escaped]
        if escaped[0] in "uU":
            return rf"\u{{{escaped[1:]}}}"
        if escaped.isalnum():
            raise ValueError(f"No translation is known for {match[0]} in spaCy's patterns.")
        return rf"\u{{{ord(escaped):x}}}"

    return re.sub(r"\\(?:u\w{4}|U\w{8}|.)|[\[\]]", translate, pattern.removeprefix("(?u)"))


def word_rules() -> dict[str, Any]:
    """spaCy's rules for English, and ours for what is typed."""
    tokenizer = spacy.blank("en").tokenizer
    searches = {
        "prefix": tokenizer.prefix_search,
        "suffix": tokenizer.suffix_search,
        "infix": tokenizer.infix_finditer,
        "address": tokenizer.url_match,
    }
    patterns = {name: for_javascript(search.__self__.pattern) for name, search in searches.items()}
    special = [[token[ORTH] for token in tokens] for tokens in tokenizer.rules.values()]
    changes = words.INVISIBLE + words.CURLY
    return patterns | {"special": special, "changes": changes, "emoji": words.EMOJI}


def piece_rules(probe: Probe) -> dict[str, Any]:
    tokenizer = probe.encoder.tokenizer
    before, after = pieces.wrapping(tokenizer)
    return {
        "vocabulary": tokenizer.convert_ids_to_tokens(list(range(len(tokenizer)))),
        "before": before,
        "after": after,
        "unknown": pieces.unknown_id(tokenizer),
    }

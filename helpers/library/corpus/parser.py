"""spaCy's English parser: finding it, running it on given words, and reading plain text."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache as once
from importlib.metadata import version
from pathlib import Path
from typing import Any

from helpers.library.corpus import words
from helpers.library.corpus.prose import passages
from helpers.library.corpus.scheme import to_ud
from helpers.library.corpus.sentence import Sentence, tree_fault
from helpers.library.corpus.text import MAX_WORDS
from helpers.library.errors import InputError, UnavailableError
from helpers.library.progress import log, progress
from helpers.library.store import cache, paths

ENGLISH = "en_core_web_sm"
MAX_TEXT_CHARACTERS = 20_000_000
_MODEL_NAME = re.compile(r"[a-z]{2,3}_[a-z_]+")


def _location(name: str) -> str | None:
    """A name or folder that spaCy can load, if the model is on this machine."""
    if not name:
        return None
    if Path(name).is_dir() or (name.isidentifier() and importlib.util.find_spec(name)):
        return name
    configs = (paths.parsers() / name).rglob("config.cfg") if _MODEL_NAME.fullmatch(name) else ()
    return next((str(config.parent) for config in sorted(configs)), None)


def is_installed(name: str = ENGLISH) -> bool:
    """Whether the model is on this machine. Nothing is fetched."""
    return _location(name) is not None


def _run(*command: str) -> bool:
    print(f"Fetching spaCy's model: {' '.join(command)}", file=log(), flush=True)
    return subprocess.run(command, capture_output=True).returncode == 0


def install(name: str = ENGLISH) -> bool:
    """Fetch a missing model from conda-forge or else GitHub. Return whether it is there now."""
    if is_installed(name) or not _MODEL_NAME.fullmatch(name):
        return is_installed(name)
    if conda := shutil.which("micromamba") or shutil.which("conda"):
        paths.parsers().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=paths.parsers()) as scratch:
            options = "create -y --no-deps --override-channels -c conda-forge -p".split()
            made = _run(conda, *options, f"{scratch}/new", f"spacy-model-{name}")
            if made and not is_installed(name):  # another run may have been quicker
                os.rename(f"{scratch}/new", paths.parsers() / name)
    if not is_installed(name):
        _run(sys.executable, "-m", "spacy", "download", name)
        importlib.invalidate_caches()
    return is_installed(name)


@once
def pipeline(name: str = ENGLISH) -> Any:
    """The loaded model, which must be installed."""
    location = _location(name)
    if not location and not _MODEL_NAME.fullmatch(name):
        raise UnavailableError(f"{name!r} is neither a spaCy model's name nor a folder.")
    if not location:
        raise UnavailableError(
            f"spaCy's model {name} is not installed. Install its wheel from "
            "https://github.com/explosion/spacy-models, or set the parameter parser to its folder."
        )
    import spacy

    return spacy.load(location, exclude=["ner"])


def identity(name: str) -> str:
    meta = pipeline(name).meta
    return f"{meta['lang']}_{meta['name']} {meta['version']}"


def _annotate(sentences: Sequence[Sequence[str]], name: str) -> list[dict[str, Any]]:
    from spacy.tokens import Doc

    nlp = pipeline(name)
    docs = (
        Doc(nlp.vocab, words=list(own), sent_starts=[i == 0 for i in range(len(own))])
        for own in progress(sentences, "Parsing")
    )
    return [
        {
            "heads": [0 if t.head.i == t.i else t.head.i + 1 for t in doc],
            "relations": [t.dep_.lower() for t in doc],
            "lemmas": [t.lemma_ or "_" for t in doc],
            "upos": [t.pos_ if t.pos_ not in ("", "SPACE") else "X" for t in doc],
            "xpos": [t.tag_ or "_" for t in doc],
            "feats": [str(t.morph) or "_" for t in doc],
        }
        for doc in nlp.pipe(docs, batch_size=128)
    ]


def parse(sentences: Sequence[Sequence[str]], name: str = ENGLISH) -> list[Sentence]:
    """One tree for each list of words, in spaCy's own scheme, where prepositions are heads."""
    install(name)
    entry = cache.entry("parses-1", identity(name), version("spacy"), sentences)  # lemmas vary
    parses = cache.remember_json(entry, lambda: _annotate(sentences, name))
    parsed = [Sentence.of(own, **columns) for own, columns in zip(sentences, parses, strict=True)]
    for sentence in parsed:
        while fault := tree_fault(sentence.heads):  # rarely, spaCy leaves a second root
            sentence.heads[fault[0]] = sentence.heads.index(0) + 1
            sentence.relations[fault[0]] = "dep"
    return parsed


def parse_text(
    text: str, source: object = "text", name: str = ENGLISH, *, by_line: bool = False
) -> list[Sentence]:
    """Plain English as automatic UD-style trees. spaCy finds the sentences unless `by_line`."""
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"{source} is over the limit of {MAX_TEXT_CHARACTERS:,} characters.")
    install(name)
    nlp = pipeline(name)
    nlp.max_length = MAX_TEXT_CHARACTERS
    blocks = passages(words.visible(text), by_line=by_line)
    if not blocks:
        raise InputError(f"{source} holds no text.")
    docs = [words.split(block.text, nlp.tokenizer, source, whole=False) for block in blocks]
    parsed = nlp.pipe(doc for doc, block in zip(docs, blocks, strict=True) if not block.whole)
    spans: list[Any] = []
    for doc, block in zip(docs, progress(blocks, "Splitting"), strict=True):
        spans += [doc] if block.whole else next(parsed).sents
    if long := next((span for span in spans if len(span) > MAX_WORDS), None):
        raise InputError(f"{source}: {long.text[:40]!r}… is over the limit of {MAX_WORDS} words.")
    sentences = [to_ud(tree) for tree in parse([[t.text for t in span] for span in spans], name)]
    for number, (sentence, span) in enumerate(zip(sentences, spans, strict=True), 1):
        sentence.id = f"text-{number}"
        sentence.misc = words.spacing(span)
    return sentences

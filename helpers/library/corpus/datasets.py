"""A treebank with its train, dev and test splits, from a name or a path."""

import os
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from pooch import file_hash

from helpers.library.corpus import ccg, download, parser, prose, ud
from helpers.library.corpus.languages import is_english
from helpers.library.corpus.scheme import to_ud
from helpers.library.corpus.sentence import Sentence, words_of
from helpers.library.corpus.splitting import OTHER, SPLITS, Parts, SplitWarning, complete, split_of
from helpers.library.corpus.text import read_text
from helpers.library.corpus.treebank import files_in, read_treebank
from helpers.library.errors import InputError
from helpers.library.store import cache, paths

T = TypeVar("T")
EWT = "English-EWT"
MIN_TEXT = 500  # sentences of plain text that are enough to train on
_SECTIONS = {"train": range(2, 22), "dev": [22], "test": [23]}  # as in Hewitt & Manning


@dataclass
class Treebank:
    """A corpus as three lists of `Sentence`.

    Fit on `train`, choose settings on `dev`, and report on `test`. `name` says where the
    sentences came from, and `automatic` that their trees are a parser's and not annotators'.
    `note` is empty if the corpus came with these splits, and otherwise says how they were made.
    """

    name: str
    train: list[Sentence]
    dev: list[Sentence]
    test: list[Sentence]
    automatic: bool = False
    note: str = ""

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(part):,} {name}" for name, part in self.splits.items())
        return f"<Treebank {self.name}: {sizes} sentences>"

    @property
    def splits(self) -> dict[str, list[Sentence]]:
        return {name: getattr(self, name) for name in SPLITS}

    @property
    def english(self) -> bool:
        return is_english(self.train)

    def limited(self, *, train: int = 0, dev: int = 0, test: int = 0) -> "Treebank":
        """A fixed random sample of each split, of at most so many sentences. 0 keeps all."""
        return replace(
            self,
            train=subset(self.train, train),
            dev=subset(self.dev, dev),
            test=subset(self.test, test),
        )


def subset(sentences: list[T], size: int) -> list[T]:
    """A fixed random sample, in corpus order. 0 keeps all."""
    chosen = np.random.default_rng(0).permutation(len(sentences))[: size or None]
    return [sentences[i] for i in sorted(chosen)]


def _require_trees(name: str, sentences: list[Sentence]) -> None:
    if bare := [sentence for sentence in sentences if not sentence.has_tree]:
        cause = "only count up, with no relations" if bare[0].counts_up else "are missing"
        raise InputError(
            f"{name}: {len(bare):,} of {len(sentences):,} sentences have no trees (the heads of "
            f"{bare[0].id!r} {cause}), and probing needs trees. Run a dependency parser on them. "
            "Prompting tasks on features can use them as they are."
        )


def _assemble(name: str, parts: Parts, seed: int, *, automatic: bool = False) -> Treebank:
    _require_trees(name, [sentence for part in parts.values() for sentence in part])
    splits, note = complete(name, parts, seed)
    return Treebank(name, splits["train"], splits["dev"], splits["test"], automatic, note)


def _read_parts(files: Iterable[tuple[Path, Path]], encoding: str = "") -> Parts:
    """The sentences of each file, under the split that the name paired with it gives."""
    parts: Parts = {}
    for name, file in files:
        parts.setdefault(split_of(name), []).extend(read_treebank(file, encoding=encoding))
    return parts


def _ccgbank(files: list[Path], companion: str, parser_name: str, encoding: str) -> Parts:
    """Derivations with trees from a companion file (matched by their words) or from spaCy."""
    derivations = [d for file in files for d in ccg.read_auto(file, encoding=encoding)]
    trees: list[Sentence | None]
    if companion:
        sentences = read_treebank(companion, encoding=encoding)
        by_words = {ccg.bare_words(sentence.words): sentence for sentence in sentences}
        trees = [by_words.get(ccg.bare_words(d.words)) for d in derivations]
    else:
        parsed = map(to_ud, parser.parse([d.words for d in derivations], parser_name))
        trees = list(map(ccg.with_tags, parsed, derivations))
    parts: Parts = {}
    for tree, derivation in zip(trees, derivations, strict=True):
        if tree and (categories := ccg.align(tree, derivation)):
            wsj = re.match(r"wsj_(\d\d)", derivation.id)
            named = (s for s, sections in _SECTIONS.items() if wsj and int(wsj[1]) in sections)
            joined = replace(tree, id=derivation.id, categories=categories)
            parts.setdefault(next(named, OTHER), []).append(joined)
    if not parts:
        raise InputError(f"No sentence of {companion or files[0]} matches a derivation's words.")
    return {s: parts[s] for s in SPLITS} if set(SPLITS) <= set(parts) else parts


def ewt_derivations() -> list[ccg.Derivation]:
    archive = download.fetch_all("mynlp/ud2ccg/")[0]
    read = partial(ccg.read_auto_archive, archive)
    return cache.remember_records("derivations-1", ccg.Derivation, file_hash(str(archive)), read)


def _parallel(treebank: Treebank, sentences: list[Sentence], seed: int) -> Treebank:
    """Split as the English text is, since a translation of a test sentence is a test sentence."""
    english = _from_ud("English-PUD", seed).splits
    place = {sentence.id: split for split, part in english.items() for sentence in part}
    if not all(sentence.id in place for sentence in sentences):
        return treebank
    train, dev, test = ([s for s in sentences if place[s.id] == split] for split in SPLITS)
    note = f"{treebank.note} Each sentence is in the same split in all PUD treebanks."
    return replace(treebank, train=train, dev=dev, test=test, note=note)


def _from_ud(source: str, seed: int) -> Treebank:
    parts = _read_parts((Path(split), file) for split, file in ud.fetch_ud(source).items())
    if EWT in source:
        derivations = ewt_derivations()
        parts = {split: ccg.join(part, derivations) for split, part in parts.items()}
    own = _assemble(f"UD {source.removeprefix('UD_')}", parts, seed)
    return _parallel(own, parts["test"], seed) if re.search(r"(?<!English)-PUD\b", source) else own


def _from_text(path: Path, text: str, seed: int, parser_name: str, lender: str) -> Treebank:
    sentences = parser.parse_text(text, path, parser_name)
    if len(sentences) >= MIN_TEXT:
        return _assemble(path.name, {OTHER: sentences}, seed, automatic=True)
    lent = load_treebank(lender, seed=seed, parser_name=parser_name)
    name = f"{lent.name} for training, and {path.name} for testing"
    note = (
        f"With under {MIN_TEXT} sentences, all of {path.name} is the test set, and train and dev "
        f"come from {lent.name}."
    )
    return Treebank(name, lent.train, lent.dev, sentences, automatic=True, note=note)


def _from_path(
    path: Path, seed: int, dependencies: str, parser_name: str, encoding: str, lender: str
) -> Treebank:
    def files(*suffixes: str) -> list[Path]:
        if path.is_dir():
            return files_in(path, suffixes)
        return [path] if path.name.lower().removesuffix(".gz").endswith(suffixes) else []

    if autos := files(".auto"):
        parts = _ccgbank(autos, dependencies, parser_name, encoding)
        return _assemble(path.name, parts, seed, automatic=not dependencies)
    conll = files_in(path) if path.is_dir() else []
    if not conll and (texts := files(*prose.SUFFIXES)):
        text = "\n\n".join(prose.read_prose(file, encoding=encoding) for file in texts)
        if not re.search(r"^1\t(?:[^\t\n]*\t){5}", text, re.MULTILINE):  # CoNLL saved as .txt
            return _from_text(path, text, seed, parser_name, lender)
        conll = texts
    named = [
        (file.relative_to(path.parent if file == path else path), file) for file in conll or [path]
    ]
    return _assemble(path.name, _read_parts(named, encoding), seed)


def load_treebank(
    name_or_path: str | os.PathLike[str],
    *,
    seed: int = 0,
    dependencies: str = "",
    parser_name: str = parser.ENGLISH,
    encoding: str = "",
    lender: str = "sample",
) -> Treebank:
    """A corpus with its `.train`, `.dev` and `.test` sentences.

        ewt = helpers.load_treebank("English-EWT")
        mine = helpers.load_treebank("my-treebank/")

    `name_or_path` is one of:

    - A Universal Dependencies name such as "Finnish-TDT" or "French-GSD@2.14". The files are
      downloaded once and kept.
    - A CoNLL-U or CoNLL-X file or folder, gzipped or not. Files with train, dev and test in
      their names keep those splits.
    - CCGbank's AUTO files. Trees come from the CoNLL file `dependencies`, or else from spaCy.
    - Plain English (.txt, .md), parsed by the spaCy model `parser_name`. A text of under 500
      sentences becomes the test set, and the treebank `lender` gives train and dev.
    - "sample", the English text that comes with the package.

    A missing dev or test set is taken out of train, and sentences with no train part are split
    70/15/15, both by `seed`; `.note` and a warning then say so. `encoding` names the files' code
    page, which is otherwise detected. Bad input raises `InputError`, and so do sentences
    without trees, which `read_treebank` can read.
    """
    source = os.fspath(name_or_path)
    path = Path(source).expanduser()
    if source == "sample":
        text = read_text(paths.SAMPLE / "english.txt")
        sentences = parser.parse_text(text, name=parser_name, by_line=True)
        return _assemble("the sample", {OTHER: sentences}, seed, automatic=True)
    if path.exists():
        treebank = _from_path(path, seed, dependencies, parser_name, encoding, lender)
    else:
        treebank = _from_ud(source, seed)
    if treebank.note:
        warnings.warn(treebank.note, SplitWarning, stacklevel=2)
    return treebank


def showcase(language: str = "en") -> list[Sentence]:
    """Sentences written for this book, with model-labelled trees."""
    return read_treebank(paths.SAMPLE / f"showcase-{language}.conllu")


def wikisplit() -> list[str]:
    """Tokenised sentences from English Wikipedia."""
    texts = map(read_text, download.fetch_all("google-research-datasets/wiki-split/"))
    return [line.partition("\t")[0] for text in texts for line in text.split("\n") if line]


def counting_text(treebank: Treebank, extra: str) -> list[list[str]]:
    """The training sentences and `extra`: "wikisplit", "none" or a file of tokenised lines."""
    lines: list[str] = []
    if extra == "wikisplit" and treebank.english:
        lines = wikisplit()
    elif extra not in ("wikisplit", "none"):
        lines = read_text(Path(extra)).split("\n")
    return words_of(treebank.train) + [line.split() for line in lines if line.strip()]

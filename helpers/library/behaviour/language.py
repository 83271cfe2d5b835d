"""A language's sentences, divided for experiments on behaviour, and their nonsense versions."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from helpers.library.anomaly import rewriting, spelling
from helpers.library.anomaly.bank import Bank
from helpers.library.anomaly.conditions import generator
from helpers.library.anomaly.pseudowords import Lookalikes
from helpers.library.anomaly.twins import twins, word_bank
from helpers.library.behaviour.agreement import Agreement
from helpers.library.behaviour.paradigms import Paradigms
from helpers.library.corpus import parser
from helpers.library.corpus.datasets import Treebank, load_treebank, subset, wikisplit
from helpers.library.corpus.languages import NAMES, treebank_of
from helpers.library.corpus.sentence import Sentence
from helpers.library.corpus.text import read_text
from helpers.library.errors import InputError
from helpers.library.prompting.splits import pooled
from helpers.library.prompting.tasks import languages
from helpers.library.store import paths

VERSIONS = ("real", "nonsense", "pseudowords")
CONTROLS = ("plausible", "matched")  # more versions, in English
SHORT, LONGEST = 30, 50  # words
MOST_FITTED = 1000
_TITLES = {"sample": "the sample", "wikisplit": "WikiSplit"}
_LOOSE = re.compile(r" (?=[,.;:!?)%]|'s |n't )|(?<=\() ")  # spaces that tokenising has put in


@dataclass(frozen=True, eq=False)
class Language:
    """What `load_language` gives. Word forms and the bank come from all its sentences."""

    code: str
    name: str
    sentences: Sequence[Sentence] = field(repr=False)

    @property
    def english(self) -> bool:
        return self.paradigms.english

    @cached_property
    def _dealt(self) -> tuple[list[Sentence], list[Sentence]]:
        distinct = list({s.text: s for s in self.sentences if 3 <= len(s) <= LONGEST}.values())
        order = np.random.default_rng(0).permutation(len(distinct))
        mixed = [replace(distinct[i], id=str(i)) for i in order]
        fitted = min(MOST_FITTED, len(mixed) // 4)
        return mixed[:fitted], mixed[fitted:]

    @cached_property
    def treebank(self) -> Treebank:
        train, rest = self._dealt
        short = [s for s in rest if len(s) <= SHORT]
        return Treebank(self.name, train, short[: len(short) // 10], short[len(short) // 10 :])

    @property
    def long(self) -> list[Sentence]:
        return [s for s in self._dealt[1] if len(s) > SHORT]

    @cached_property
    def paradigms(self) -> Paradigms:
        return Paradigms(self.sentences)

    @cached_property
    def bank(self) -> Bank:
        return word_bank(self.sentences)

    @cached_property
    def _lookalikes(self) -> Lookalikes:
        words = {word for sentence in self.sentences for word in sentence.words}
        return Lookalikes(
            spelling.lower(w, self.bank.dotless) for w in words if spelling.is_word(w)
        )

    def _rewrite(self, sentence: Sentence, new: dict[int, tuple[str, str]]) -> Sentence:
        bank = self.bank
        return rewriting.rewrite(sentence, new, english=bank.english, dotless=bank.dotless)

    def _invented(self, original: Sentence, twin: Sentence) -> Sentence:
        """Non-words where the twin has new words."""
        rng, new = generator(original, 0), {}
        for i in twin.replaced:
            word = self.paradigms.word(original, i)
            invented = self._lookalikes.like(word, rng)
            if invented != word:
                new[i] = (invented, invented)
        return self._rewrite(original, new)

    def _twins(self, sentences: Sequence[Sentence], version: str) -> list[Sentence]:
        if version in CONTROLS:
            if not self.english:
                raise InputError(f"The version {version!r} needs English sentences.")
            return twins(sentences, bank=self.bank, condition=version)
        if version == "pseudowords" and self.bank.english:
            return twins(sentences, bank=self.bank, condition="jabberwocky")
        made = twins(sentences, bank=self.bank)
        return made if version == "nonsense" else list(map(self._invented, sentences, made))

    def versions(
        self, sentences: Sequence[Sentence], kept: Sequence[int], wanted: Sequence[str] = VERSIONS
    ) -> dict[str, list[Sentence]]:
        """The sentences as they are and, if `wanted`, with unrelated words and with invented ones.

        In each, the word at its position in `kept` stays.
        """

        def restored(original: Sentence, twin: Sentence, i: int) -> Sentence:
            if i not in twin.replaced:
                return twin
            back = self._rewrite(twin, {i: (original.words[i], original.lemmas[i])})
            back.words[i] = original.words[i]
            return replace(back, replaced=tuple(j for j in twin.replaced if j != i))

        return {"real": list(sentences)} | {
            version: list(map(restored, sentences, self._twins(sentences, version), kept))
            for version in wanted
            if version != "real"
        }

    def item_versions(
        self, items: Sequence[Agreement], wanted: Sequence[str] = VERSIONS
    ) -> list[dict[str, Agreement]]:
        """Each item in those versions, if its noun can be replaced. The agreeing word stays."""
        made = self.versions([i.sentence for i in items], [i.target for i in items], wanted)
        found = []
        for item, real, *others in zip(items, *made.values(), strict=True):
            word = real.words[item.target]
            if all(item.noun in s.replaced and s.words[item.target] == word for s in others):
                pairs = zip(made, [real, *others], strict=True)
                found.append({version: replace(item, sentence=s) for version, s in pairs})
        return found


def _treebanks(name: str) -> list[str]:
    one = "English-EWT" if name == "en" else treebank_of(name)
    return list(languages().get(name, {}).get("treebanks", [one]))


def sources(names: Sequence[str]) -> list[str]:
    """What to call the treebanks behind those names."""
    found = [own for name in names for own in _treebanks(name)]
    return [_TITLES.get(name, Path(name).name) for name in found]


def load_language(name: str | os.PathLike[str], *, size: int = 0, **reading: Any) -> Language:
    """All of a language's sentences, divided anew for experiments on agreement.

    >>> german = load_language("de")
    >>> agreement_pairs(german.treebank.test, bank=german)

    `name` is one of the codes de, es, fi, is and quc, whose treebanks are pooled, "en" for
    English-EWT, another code of chapter 16's, or whatever `load_treebank` takes, with its keywords.
    "wikisplit" is that corpus, with spaCy's trees. `size` keeps a fixed sample of `.sentences`.

    A treebank's own test set has few long agreements, so `.treebank` deals out the distinct
    sentences of 3 to 50 words again. A quarter, and at most 1,000, are `train`, to fit probes and
    directions on. Of the rest, those of up to 30 words give items: a tenth `dev` and the others
    `test`. The `.long` ones are more test sentences, for items that are rare. The result also has
    a `.code` and a `.name`, and says whether it is `.english`.
    """
    name = os.fspath(name)
    if known := languages().get(name):
        return Language(name, known["name"], subset(pooled(known["treebanks"]), size))
    tagger = reading.get("parser_name", parser.ENGLISH)
    if name == "wikisplit":
        lines = [line for line in wikisplit() if len(line.split()) <= LONGEST]
        text = re.sub("'' (.*?) ''", r'"\1"', _LOOSE.sub("", "\n".join(subset(lines, size))))
        return Language("en", "English", parser.parse_text(text, name=tagger, by_line=True))
    corpus = load_treebank(_treebanks(name)[0], **reading)
    sentences = corpus.train + corpus.dev + corpus.test
    if name == "sample":
        text = read_text(paths.SAMPLE / "agreement.txt")
        sentences += parser.parse_text(text, name=tagger, by_line=True)
    code = "en" if corpus.english else Path(name).name
    return Language(code, NAMES.get(code, code), subset(sentences, size))

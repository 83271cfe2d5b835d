"""A language's sentences, divided for experiments on behaviour, and their nonsense versions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from helpers.library.anomaly import rewriting, spelling
from helpers.library.anomaly.bank import Bank
from helpers.library.anomaly.conditions import generator
from helpers.library.anomaly.pseudowords import Lookalikes
from helpers.library.anomaly.twins import twins, word_bank
from helpers.library.behaviour.agreement import Agreement
from helpers.library.behaviour.paradigms import Paradigms
from helpers.library.corpus.datasets import Treebank
from helpers.library.corpus.sentence import Sentence

VERSIONS = ("real", "nonsense", "pseudowords")
LONGEST = 30  # words in a sentence that gives items
MOST_FITTED = 1000


@dataclass(frozen=True, eq=False)
class Language:
    """Probes and directions are fitted on `train`. Items come from `dev` and `test`.

    The division is its own, since a treebank's test set alone has few long agreements. Word forms
    and the bank come from all the sentences.
    """

    code: str
    name: str
    sentences: Sequence[Sentence]

    @cached_property
    def treebank(self) -> Treebank:
        distinct = list({s.text: s for s in self.sentences if 3 <= len(s) <= 50}.values())
        order = np.random.default_rng(0).permutation(len(distinct))
        mixed = [replace(distinct[i], id=str(i)) for i in order]
        fitted = min(MOST_FITTED, len(mixed) // 4)
        short = [s for s in mixed[fitted:] if len(s) <= LONGEST]
        return Treebank(
            self.name, mixed[:fitted], short[: len(short) // 10], short[len(short) // 10 :]
        )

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

    def versions(
        self, sentences: Sequence[Sentence], kept: Sequence[int]
    ) -> dict[str, list[Sentence]]:
        """The sentences as they are, with unrelated words, and with invented ones.

        In each, the word at its position in `kept` stays.
        """
        nonsense = twins(sentences, bank=self.bank)
        if self.bank.english:
            invented = twins(sentences, bank=self.bank, condition="jabberwocky")
        else:
            invented = list(map(self._invented, sentences, nonsense))

        def restored(original: Sentence, twin: Sentence, i: int) -> Sentence:
            if i not in twin.replaced:
                return twin
            back = self._rewrite(twin, {i: (original.words[i], original.lemmas[i])})
            back.words[i] = original.words[i]
            return replace(back, replaced=tuple(j for j in twin.replaced if j != i))

        changed = [list(map(restored, sentences, made, kept)) for made in (nonsense, invented)]
        return dict(zip(VERSIONS, [list(sentences), *changed], strict=True))

    def item_versions(self, items: Sequence[Agreement]) -> list[dict[str, Agreement]]:
        """Each item in every version, if its noun can be replaced. The agreeing word stays."""
        made = self.versions([item.sentence for item in items], [item.target for item in items])
        found = []
        for item, real, *others in zip(items, *made.values(), strict=True):
            word = real.words[item.target]
            if all(item.noun in s.replaced and s.words[item.target] == word for s in others):
                pairs = zip(VERSIONS, [real, *others], strict=True)
                found.append({version: replace(item, sentence=s) for version, s in pairs})
        return found

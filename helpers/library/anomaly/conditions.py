"""The ways of making a twin. All but `loose` and `shuffled` replace the same positions.

A new condition is one function in `CONDITIONS`.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from helpers.library.anomaly import penn, plausibility, pseudowords, rewriting
from helpers.library.anomaly.bank import Bank
from helpers.library.anomaly.frames import listed
from helpers.library.anomaly.rewriting import generator
from helpers.library.anomaly.slots import Gap, Slot
from helpers.library.corpus import parser
from helpers.library.corpus.sentence import Sentence, words_of
from helpers.library.encoding.models import Model
from helpers.library.encoding.pieces import as_read, piece_counts
from helpers.library.encoding.spacing import Words
from helpers.library.errors import InputError, require_known
from helpers.library.store import memo

BAND = np.log(3)  # matched words are within a factor of three in frequency
MIN_BAND = 4  # or else are the nearest few
Finder = Callable[[Sentence], list[Gap]]
ROUNDS = 3  # passes in which the chooser fills a sentence


@dataclass
class Substituter:
    """A bank, with the models and settings that some conditions need."""

    bank: Bank
    probed: Model | None = None  # whose pieces are matched
    chooser: Model | None = None  # picks plausible words
    parser_name: str = parser.ENGLISH
    candidates: int = 10
    filter_first: bool = False
    keep: Collection[str | int] = ()  # words in lower case, or positions, that stay
    exclude: Collection[str] = ()  # words or lemmas that are never brought in
    _pieces: dict[Slot, np.ndarray] = field(default_factory=dict)

    def twins(self, condition: str, sentences: Sequence[Sentence], seed: int = 0) -> list[Sentence]:
        return CONDITIONS[require_known(condition, CONDITIONS, "condition")](self, sentences, seed)

    def matched_gaps(self, sentence: Sentence) -> list[Gap]:
        """Each gap narrowed to words like the original in frequency and number of pieces."""
        if not self.probed:
            raise InputError("This condition matches words by their pieces, so it needs a `model`.")
        return self.bank.kept(self.probed.revision, sentence, partial(self._narrowed, self.probed))

    def _narrowed(self, probed: Model, sentence: Sentence) -> list[Gap]:
        gaps, counts = self.bank.gaps(sentence), self.bank.counts
        words = [sentence.words[gap.position] for gap in gaps]
        lowered = [w.lower() for w in words] if self.bank.english else words
        own = zip(counts.frequencies(words), piece_counts(probed.tokenizer, lowered), strict=True)
        narrowed = []
        for (frequency, pieces), gap in zip(own, gaps, strict=True):
            pool = gap.pool
            if pool.slot not in self._pieces:
                self._pieces[pool.slot] = np.array(piece_counts(probed.tokenizer, pool.words))
            apart = np.abs(np.log((counts.frequency[pool.ids[gap.allowed]] + 1) / (frequency + 1)))
            apart += 2 * BAND * np.abs(self._pieces[pool.slot][gap.allowed] - pieces)
            nearest = np.argsort(apart, kind="stable")[: max(MIN_BAND, (apart <= BAND).sum())]
            narrowed.append(Gap(gap.position, pool, gap.allowed[nearest]))
        return narrowed

    def keeps(self, sentence: Sentence, i: int) -> bool:
        return bool(self.keep) and not {i, sentence.words[i].lower()}.isdisjoint(self.keep)

    def filled(self, sentence: Sentence, gaps: Sequence[Gap], picks: Sequence[int]) -> Sentence:
        """A barred word gives way to another of its gap, and changes no other pick."""
        barred, new = {*self.exclude, *(listed("barred") if self.bank.english else ())}, {}
        for gap, pick in zip(gaps, picks, strict=True):
            words, lemmas = gap.pool.words, gap.pool.lemmas
            if {words[pick].lower(), lemmas[pick]} & barred:
                free = [i for i in gap.allowed if not {words[i].lower(), lemmas[i]} & barred]
                if not free:
                    continue
                pick = generator(sentence, gap.position).choice(free)
            if not self.keeps(sentence, gap.position):
                new[gap.position] = (words[pick], str(lemmas[pick]))
        return rewriting.rewrite(
            sentence, new, english=self.bank.english, dotless=self.bank.dotless
        )

    def draw(
        self, sentences: Sequence[Sentence], gaps: list[list[Gap]], seed: int, signed: bool = False
    ) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """For each sentence, [candidates, gaps] pool indices, and each candidate's largest LLR."""
        every = [gap for own in gaps for gap in own]
        if not every:
            picks = [np.zeros((self.candidates, 0), int) for _ in gaps]
            return picks, self.bank.counts.strongest(picks)
        lots = [
            generator(sentence, seed).random((self.candidates, len(own)))
            for sentence, own in zip(sentences, gaps, strict=True)
        ]
        places = np.hstack(lots) * [len(gap.allowed) for gap in every]  # [candidates, all gaps]
        drawn = _take([gap.allowed for gap in every], places.astype(int))
        words = _take([gap.pool.ids for gap in every], drawn)
        spans = list(pairwise(accumulate(map(len, gaps), initial=0)))
        picks, ids = ([table[:, start:end] for start, end in spans] for table in (drawn, words))
        return picks, self.bank.counts.strongest(ids, signed=signed)


def _take(arrays: Sequence[np.ndarray], places: np.ndarray) -> np.ndarray:
    """arrays[j][places[:, j]] for all columns j at once. Many of the arrays are the same one."""
    distinct = {id(array): array for array in arrays}
    starts = dict(zip(distinct, accumulate(map(len, distinct.values()), initial=0), strict=False))
    return np.concatenate(list(distinct.values()))[places + [starts[id(a)] for a in arrays]]


def _least_related(
    how: Substituter, sentences: Sequence[Sentence], find: Finder, seed: int, signed: bool = False
) -> list[Sentence]:
    gaps = list(map(find, sentences))
    picks, scores = how.draw(sentences, gaps, seed, signed=signed)
    if how.filter_first:  # a candidate that keeps the parse beats any that does not
        rows = zip(sentences, gaps, picks, strict=True)
        every = [how.filled(s, own, row) for s, own, drawn in rows for row in drawn]
        repeated = [s for s in sentences for _ in range(how.candidates)]
        kept = keeps_parse(repeated, every, how.parser_name).reshape(-1, how.candidates)
        scores = [score + 1e9 * ~passed for score, passed in zip(scores, kept, strict=True)]
    best = [drawn[score.argmin()] for drawn, score in zip(picks, scores, strict=True)]
    return list(map(how.filled, sentences, gaps, best))


def _any(
    how: Substituter, sentences: Sequence[Sentence], find: Finder, seed: int
) -> list[Sentence]:
    gaps = list(map(find, sentences))
    picks, _ = how.draw(sentences, gaps, seed)
    return list(map(how.filled, sentences, gaps, [drawn[0] for drawn in picks]))


def llr(how: Substituter, sentences: Sequence[Sentence], seed: int) -> list[Sentence]:
    """The paper's rule: the candidate whose most related pair of new words is least related."""
    return _least_related(how, sentences, how.bank.gaps, seed)


def loose(how: Substituter, sentences: Sequence[Sentence], seed: int) -> list[Sentence]:
    """The paper's rule on the paper's bank: tag and category only, and rare words kept."""
    return _least_related(how, sentences, how.bank.raw.gaps, seed)


def random(how: Substituter, sentences: Sequence[Sentence], seed: int) -> list[Sentence]:
    """The first candidate, whatever its LLR."""
    return _any(how, sentences, how.bank.gaps, seed)


def matched(how: Substituter, sentences: Sequence[Sentence], seed: int) -> list[Sentence]:
    """Random words with about the original's frequency and number of pieces."""
    return _any(how, sentences, how.matched_gaps, seed)


def signed(how: Substituter, sentences: Sequence[Sentence], seed: int) -> list[Sentence]:
    """Matched words, with the lowest signed association."""
    return _least_related(how, sentences, how.matched_gaps, seed, signed=True)


def plausible(how: Substituter, sentences: Sequence[Sentence], seed: int) -> list[Sentence]:
    """The matched words that another model finds most likely, a third of the gaps at a time."""
    chooser = how.chooser
    if not chooser:
        raise InputError("Plausible words need a `chooser`: a masked model for the language.")
    gaps = list(map(how.matched_gaps, sentences))
    options = [{g.position: [g.pool.words[i] for i in g.allowed] for g in own} for own in gaps]

    def as_shown(current: list[list[str]]) -> list[Words]:
        if how.bank.english:
            return list(current)
        pairs = zip(sentences, current, options, strict=True)
        drafts = [
            rewriting.rewrite(s, {i: (words[i], "_") for i in own}, english=False)
            for s, words, own in pairs
        ]
        return as_read(drafts, "written")

    def choose() -> list[list[int]]:
        current = [list(sentence.words) for sentence in sentences]
        turns = [generator(s, seed).permutation(ROUNDS) for s in sentences]
        for turn in range(ROUNDS):
            now = [
                dict(list(own.items())[order[turn] :: ROUNDS])
                for own, order in zip(options, turns, strict=True)
            ]
            fits = plausibility.fit_scores(chooser, as_shown(current), now)
            for words, own, scores in zip(current, options, fits, strict=True):
                for position, score in scores.items():
                    taken = np.isin(own[position], words)
                    words[position] = own[position][int((score - 1e3 * taken).argmax())]
        return [
            [own[i].index(words[i]) for i in own]
            for words, own in zip(current, options, strict=True)
        ]

    about = {"chooser": chooser.label, "seed": seed, "sentences": len(sentences)}
    chosen = memo.remember(
        "plausible-1", about, [chooser, as_shown(words_of(sentences)), options], choose, by=chooser
    )
    return [
        how.filled(sentence, own, [gap.allowed[k] for gap, k in zip(own, picks, strict=True)])
        for sentence, own, picks in zip(sentences, gaps, chosen, strict=True)
    ]


def jabberwocky(how: Substituter, sentences: Sequence[Sentence], seed: int) -> list[Sentence]:
    """Inflected pseudowords."""
    if not how.bank.english:
        raise InputError("Pseudowords are English, and the bank's sentences are not.")
    made = []
    for sentence in sentences:
        rng, real = generator(sentence, seed), how.bank.counts.index
        positions = [gap.position for gap in how.bank.gaps(sentence)]
        new = {i: pseudowords.invent(penn.tag(sentence, i), real, rng) for i in positions}
        new = {i: word for i, word in new.items() if not how.keeps(sentence, i)}
        made.append(rewriting.rewrite(sentence, new, english=True))
    return made


def shuffled(how: Substituter, sentences: Sequence[Sentence], seed: int) -> list[Sentence]:
    """The original words in random order."""
    return [
        rewriting.reorder(s, generator(s, seed).permutation(len(s)).tolist()) for s in sentences
    ]


CONDITIONS: dict[str, Callable[[Substituter, Sequence[Sentence], int], list[Sentence]]] = {
    make.__name__: make
    for make in (plausible, matched, signed, random, llr, loose, jabberwocky, shuffled)
}


def keeps_parse(
    originals: Sequence[Sentence], twins: Sequence[Sentence], parser_name: str = parser.ENGLISH
) -> np.ndarray:
    """Whether spaCy finds the same heads in each twin as in its original."""

    def compute() -> list[int]:
        distinct = list(dict.fromkeys(tuple(original.words) for original in originals))
        wanted = dict(zip(distinct, parser.parse(distinct, parser_name), strict=True))
        parsed = parser.parse(words_of(twins), parser_name)
        same = []
        for original, twin, tree in zip(originals, twins, parsed, strict=True):
            back = rewriting.reorder(tree, twin.places) if twin.order else tree
            same.append(int(back.heads == wanted[tuple(original.words)].heads))
        return same

    parser.install(parser_name)
    about = {"parser": parser.identity(parser_name), "sentences": len(twins)}
    inputs = [words_of(originals), words_of(twins), [twin.order for twin in twins]]
    return np.array(memo.remember("filter-1", about, inputs, compute), dtype=bool)

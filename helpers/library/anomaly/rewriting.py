"""Put new words into a sentence, with the small repairs that this calls for."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from helpers.library.anomaly.spelling import cased_like
from helpers.library.corpus.sentence import COLUMNS, Sentence

_VOWEL_SOUND = re.compile(
    r"hour|honest|hono|heir|(?!eu|ewe|one$|once$|uni[^mnd]|unanim|u[bkrstv][aeiou])[aeiou]"
)


def generator(sentence: Sentence, seed: int) -> np.random.Generator:
    """Seeded by the sentence, so that its twin does not depend on the other sentences."""
    return np.random.default_rng([seed, zlib.crc32(" ".join(sentence.words).encode())])


def article(word: str) -> str:
    return "an" if _VOWEL_SOUND.match(word.lower()) else "a"


def rewrite(
    original: Sentence, new: Mapping[int, tuple[str, str]], *, english: bool, dotless: bool = False
) -> Sentence:
    """Put in new (word, lemma) pairs, and repair capitals, a/an and multiword tokens.

    Agreement needs no repair of its own: a new word has the old one's tag, and so its number,
    person and tense.
    """
    words, lemmas, misc = list(original.words), list(original.lemmas), list(original.misc)
    for i, (word, lemma) in new.items():
        words[i], lemmas[i] = cased_like(original.words[i], word, dotless), lemma
        misc[i] = "SpaceAfter=No" if "SpaceAfter=No" in misc[i] else "_"
    for i in new if english else ():
        before = next((j for j in reversed(range(i)) if words[j] not in "\"“'‘(["), None)
        if before is not None and words[before].lower() in ("a", "an"):
            if original.upos[before] == "DET":
                shouted = words[before].isupper() and words[i].isupper()
                words[before] = cased_like("AN" if shouted else words[before][0], article(words[i]))
    joined = {
        row: (row[0], "".join(words[span.start : span.stop]), *row[2:])
        for span, row in original.ranges()
        if any(i in new for i in span)
    }
    extras = tuple(joined.get(row, row) for row in original.extras)
    changed = replace(original, words=words, lemmas=lemmas, misc=misc, extras=extras)
    return replace(changed, comments=(), replaced=tuple(sorted(new)), order=())


def reorder(original: Sentence, order: Sequence[int]) -> Sentence:
    """The same words in another order, each keeping its head."""
    columns = {name: [getattr(original, name)[i] for i in order] for name in COLUMNS}
    place = {old + 1: new + 1 for new, old in enumerate(order)} | {0: 0}
    columns["heads"] = [place[head] for head in columns["heads"]]
    unspaced = sum("SpaceAfter=No" in misc for misc in original.misc) > 0.75 * len(order)
    columns["deps"] = ["_"] * len(order)
    columns["misc"] = ["SpaceAfter=No" if unspaced else "_"] * len(order)  # as in Chinese
    return Sentence.of(id=original.id, order=tuple(order), **columns)

"""Any sentences as a table of agreement pairs, real or in nonsense."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from helpers.library.anomaly.twins import SMALL
from helpers.library.behaviour import agreement
from helpers.library.behaviour.agreement import KINDS, VERB, Agreement, evenly
from helpers.library.behaviour.language import VERSIONS, Language, load_language
from helpers.library.behaviour.pair_files import SENTENCES
from helpers.library.corpus import given
from helpers.library.corpus.languages import is_english
from helpers.library.corpus.parser import ENGLISH
from helpers.library.errors import InputError, require_known, require_whole

COLUMNS = """good bad item version kind feature distance attractors sentence sentence_id noun target
commoner""".split()


def _sample(items: list[Agreement], size: int) -> list[int]:
    return evenly([item.kind == VERB and item.attractors > 0 for item in items], size)


def _row(item: Agreement, language: Language) -> dict[str, Any]:
    good, words = item.sentence, list(item.sentence.words)
    words[item.target] = item.wrong
    sides = good, replace(good, words=words)
    names = ("kind", "feature", "distance", "attractors", "noun", "target")
    return (
        dict(zip(["good", "bad", *SENTENCES], [*item.texts, *sides], strict=True))
        | {name: getattr(item, name) for name in names}
        | {"sentence_id": good.id}
        | {"commoner": language.paradigms.is_commoner(good.words[item.target], item.wrong)}
    )


def agreement_pairs(
    sentences: given.Sentences,
    *,
    versions: Sequence[str] = ("real",),
    kind: str = "",
    size: int = 0,
    bank: Language | given.Sentences | None = None,
    parser: str = ENGLISH,
) -> pd.DataFrame:
    """Minimal pairs for `prefer`, in which a word agrees with its noun or fails to.

    >>> agreement_pairs(["The keys to the cabinet are here."]).bad[0]
    'The keys to the cabinet is here.'

    The `kind` is "subject–verb", "determiner–noun" or "adjective–noun", and by default all three.
    A verb follows its subject and gets the wrong number. The others get the wrong gender, or else
    the wrong number. Plain text is parsed by the spaCy model `parser`.

    `versions` may also have "nonsense" and "pseudowords", in which the noun and the other content
    words are replaced and the agreeing word stays. Only items that have every version are kept.
    New words and, outside English, wrong forms come from `bank`: sentences, or what `load_language`
    gives. By default it is the sentences themselves and, for a few English ones, the book's sample.

    `size` keeps a fixed sample of at most so many items of each kind. Verbs with an attractor,
    being rare, then make up as much as half.

    An `item` has a row in each `version`. `sentence`, `noun` and `target` (the agreeing word) count
    from 0, and a repeated sentence keeps its first number. `distance` is in words, and `attractors`
    are the nouns in between with another value of the `feature`. `commoner` says whether the right
    form is the more frequent in the bank. `good_sentence_` and `bad_sentence_` keep the trees.
    Finding no pair raises `InputError`, unless you ask for one `kind`.
    """
    versions = list(dict.fromkeys([versions] if isinstance(versions, str) else versions))
    for version in versions or [""]:
        require_known(version, VERSIONS, "version")
    kinds = [require_known(kind.replace("-", "–"), KINDS, "kind")] if kind else KINDS
    require_whole(0, size=size)
    asked = given.listed(sentences)
    if bank is None:
        asked = list(pool := given.with_trees(asked, parser))
        if len(pool) < SMALL and is_english(pool):
            pool = [*load_language("sample").sentences, *pool]
        bank = pool
    if not isinstance(bank, Language):
        bank = Language("", "", given.with_trees(bank, parser))
    trees = given.with_trees(asked, parser, english=bank.english)
    first = {tree.text: number for number, tree in reversed(list(enumerate(trees)))}

    found, made = agreement.find(trees, bank.paradigms), []
    for name in kinds:
        items = [item for item in found if item.kind == name]
        whole = bank.item_versions([items[i] for i in _sample(items, 2 * size)], versions)
        made += [whole[i] for i in _sample([own["real"] for own in whole], size)]
    if not made and not kind:
        raise InputError(
            f"No noun in these {len(trees):,} sentence(s) "
            + (
                "could be replaced for every version. Give a larger `bank`."
                if found
                else "has an agreeing word with a known other form. Pairs need UD's tags, lemmas "
                "and features; in English, a verb in the present tense, or was or were."
            )
        )
    rows = [
        _row(own[version], bank)
        | {"item": item, "version": version, "sentence": first[own["real"].sentence.text]}
        for version in versions
        for item, own in enumerate(made)
    ]
    return pd.DataFrame(rows, columns=[*COLUMNS, *SENTENCES])

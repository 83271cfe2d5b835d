"""Turn a task into train, dev, test and unlabelled items."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from helpers.library.corpus.sentence import Sentence, words_of
from helpers.library.corpus.treebank import read_treebank
from helpers.library.corpus.ud import fetch_ud
from helpers.library.errors import InputError
from helpers.library.prompting.builders import Target
from helpers.library.prompting.items import as_sentence, read_items
from helpers.library.prompting.tasks import Task
from helpers.library.store.cache import digest

MAX_WORDS = 50
UNLABELLED_SHARE = 0.2
MIN_HELD_OUT = 5
SPLITS = ("train", "dev", "test", "unlabelled")
# `source` indexes the pool, `position` counts words, and `start` and `end` count characters.
COLUMNS = "sentence word label other source position start end lemma feats".split()


@dataclass
class Data:
    """A task's items, and the pool of sentences that they point into."""

    task: Task
    labels: list[str]
    pool: list[Sentence]
    train: pd.DataFrame
    dev: pd.DataFrame
    test: pd.DataFrame
    unlabelled: pd.DataFrame
    training_set: int = 0
    _keys: dict[tuple[int, str], tuple[object, str]] = field(default_factory=dict, compare=False)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(getattr(self, split)):,} {split}" for split in SPLITS)
        return f"<Task {self.name} ({self.language}): {sizes}; labels {', '.join(self.labels)}>"

    @property
    def name(self) -> str:
        return self.task.name

    @property
    def language(self) -> str:
        return self.task.language

    @property
    def label_words(self) -> dict[str, list[str]]:
        """The labels' words, as grammatical terms and, if the task has them, as context words."""
        kinds = ["terms", "context"] if self.task.context else ["terms"]
        return {kind: self.task.words(kind, self.labels) for kind in kinds}

    def gold(self, items: pd.DataFrame) -> np.ndarray:
        return np.array([self.labels.index(label) for label in items.label], dtype=np.int64)

    def limited(self, **sizes: int) -> "Data":
        """The first items of each named split, so smaller sets nest in larger. 0 keeps all."""
        if sizes.get("train", 0) > len(self.train):
            raise too_few(self.task, f"{len(self.train)} to train on", sizes["train"])
        cut = {name: getattr(self, name)[: sizes.get(name) or None].copy() for name in SPLITS}
        return replace(self, labels=[*self.labels], **cut)

    @property
    def key(self) -> str:
        """Of the items as they are now. The pool is large, so copies share its hashing."""
        items = [getattr(self, split)[COLUMNS[:8]].to_numpy().tolist() for split in SPLITS]
        if (known := (id(self.pool), digest(self.labels, items))) not in self._keys:
            self._keys[known] = self.pool, digest(self.labels, items, words_of(self.pool))
        return self._keys[known][1]


def too_few(task: Task, found: str, labels: int) -> InputError:
    return InputError(
        f"Too few items for {task.name} ({task.language}): {found}. It needs {labels} to train "
        f"on, two labels or more, and {MIN_HELD_OUT} each for dev and test. Add items, or lower "
        "the parameter train_sizes; in the quick profile, raise pool_sentences."
    )


@lru_cache(maxsize=8)
def _read(path: Path, modified: int, encoding: str) -> list[Sentence]:
    return read_treebank(path, encoding=encoding)


def pooled(treebanks: list[str], *, limit: int = 0, encoding: str = "") -> list[Sentence]:
    """The distinct sentences of at most 50 words, in a fixed random order."""
    distinct: dict[str, Sentence] = {}
    for name in treebanks:
        for path in [Path(name)] if Path(name).exists() else fetch_ud(name).values():
            modified = max(p.stat().st_mtime_ns for p in [path, *path.rglob("*")])
            for sentence in _read(path, modified, encoding):
                if len(sentence) <= MAX_WORDS:
                    distinct.setdefault(" ".join(sentence.words), sentence)
    sentences = list(distinct.values())
    return [
        sentences[i] for i in np.random.default_rng(0).permutation(len(sentences))[: limit or None]
    ]


def item_row(sentence: Sentence, source: int, target: Target) -> list[object]:
    text, starts = sentence.surface()
    i = target.position
    other = "" if target.other is None else sentence.words[target.other]
    return [
        text,
        target.phrase or sentence.words[i],
        target.label,
        other,
        source,
        i,
        starts[i],
        starts[i] + len(sentence.words[i]),
        sentence.lemmas[i],
        sentence.feats[i],
    ]


def candidates(task: Task, pool: list[Sentence]) -> pd.DataFrame:
    """Every target that is written as a word of its own and occurs once in its sentence."""
    needs_tree = task.builder != "feature"
    if needs_tree and not any(sentence.has_tree for sentence in pool):
        raise InputError(
            f"The task {task.name} needs trees, and {', '.join(task.treebanks)} has none. Run a "
            "dependency parser on it, or choose a task on a feature, such as NOUN:Number."
        )
    rows = []
    for source, sentence in enumerate(pool):
        if needs_tree and not sentence.has_tree:
            continue
        counts = Counter(word.lower() for word in sentence.words)
        for target in task.targets(sentence):
            named = [i for i in (target.position, target.other) if i is not None]
            if all(counts[sentence.words[i].lower()] == 1 for i in named):
                rows.append(item_row(sentence, source, target))
    table = pd.DataFrame(rows, columns=COLUMNS)
    # A treebank without lemmas would otherwise have one lemma for all its words.
    return table[table.start >= 0].assign(lemma=lambda t: t.lemma.where(t.lemma != "_", t.word))


def _balanced(items: pd.DataFrame) -> pd.DataFrame:
    """Labels in turn, so that every prefix is balanced too."""
    turn = items.groupby("label").cumcount()
    kept = items.assign(turn=turn)[turn < items.label.value_counts().min()]
    return kept.sort_values("turn", kind="stable").drop(columns="turn")


def _deal(
    task: Task, items: pd.DataFrame, lots: pd.Series, train: float
) -> dict[str, pd.DataFrame]:
    """Split by each sentence's lot in [0, 1), giving the share `train` to training."""
    labelled = 1 - UNLABELLED_SHARE
    dev = max(0.15, task.sizes["dev"] / (task.sizes["dev"] + task.sizes["test"]))
    edges = [train, train + (labelled - train) * dev, labelled]
    items = items.assign(split=np.array(SPLITS)[np.searchsorted(edges, lots, side="right")])
    known, spare = items[items.split != "unlabelled"], items[items.split == "unlabelled"]
    if task.builder == "feature" and not task.items:
        known = known.drop_duplicates(["lemma", "feats"])
    if task.builder == "pp_attachment":  # one question about each phrase
        right = known.label == "yes"
        known = known[right == ((known.source + known.position) % 2 == 0)]
        known = known.drop_duplicates(["source", "position"])
    if task.split_by_lemma:
        known = known[known.split == known.groupby("lemma").split.transform("first")]
    splits = {}
    for name in SPLITS[:3]:
        part = known[known.split == name]
        splits[name] = (_balanced(part) if task.balanced else part).head(task.sizes[name])
    if task.split_by_lemma:
        spare = spare[~spare.lemma.isin(pd.concat(splits.values()).lemma)]
    splits["unlabelled"] = (_balanced(spare) if task.balanced else spare).head(
        task.sizes["unlabelled"]
    )
    return {name: part[COLUMNS].reset_index(drop=True) for name, part in splits.items()}


def _from_sheet(task: Task, encoding: str) -> tuple[list[Sentence], pd.DataFrame]:
    pool, rows = [], []
    items = read_items(task.items, encoding=encoding).drop_duplicates()
    for source, (text, word, label, *index) in enumerate(items.itertuples(index=False)):
        sentence, position = as_sentence(text, word, *index)
        sentence.lemmas[position] = word
        pool.append(sentence)
        rows.append(item_row(sentence, source, Target(position, label)))
    return pool, pd.DataFrame(rows, columns=COLUMNS)


def build(task: Task, *, train: int = 100, pool_sentences: int = 0, encoding: str = "") -> Data:
    """Items by the paper's rules, at least `train` to train on. No sentence is in two splits."""
    if task.items:
        pool, items = _from_sheet(task, encoding)
    else:
        pool = pooled(task.treebanks, limit=pool_sentences, encoding=encoding)
        items = candidates(task, pool)
    small = bool(task.items or pool_sentences)
    wanted = train if small else max(train, task.sizes["train"])
    task = replace(task, sizes=task.sizes | {"train": wanted})
    labels = sorted(set(items.label))
    rng = np.random.default_rng(0)
    items = items.iloc[rng.permutation(len(items))]
    texts = sorted(set(items.sentence))
    lots = items.sentence.map(
        dict(zip(texts, rng.permutation(len(texts)) / len(texts), strict=True))
    )
    share = 0.5 * wanted / sum(task.sizes[name] for name in SPLITS[:3])
    while len(labels) > 1 and share < 0.75:  # the smallest share that fills the training set
        splits = _deal(task, items, lots, share)
        if len(splits["train"]) == wanted:
            if min(len(splits["dev"]), len(splits["test"])) >= MIN_HELD_OUT:
                return Data(task, labels, pool, **splits)
            break
        share *= 1.05
    if wanted > train:
        smaller = replace(task, sizes=task.sizes | {"train": train})
        return build(smaller, train=train, encoding=encoding)
    raise too_few(task, f"{len(items)} with {len(labels)} label(s)", train)


def other_training_set(data: Data, number: int) -> Data:
    """The same dev and test items, with other labelled ones. Set 0 is the one that `data` has.

    No two sets share an item. Like the first, they keep clear of the sentences of dev and test
    and, for a feature, of their lemmas with the same features.
    """
    if not number:
        return data
    task, size = data.task, len(data.train)
    held_out = pd.concat([data.dev, data.test])
    spare = data.unlabelled if task.items else candidates(task, data.pool)
    spare = spare[~spare.sentence.isin(held_out.sentence)]
    spare = spare.iloc[np.random.default_rng(1).permutation(len(spare))]
    same = ["source", "position"]
    if task.split_by_lemma:
        same = ["lemma"]
    elif task.builder == "feature" and not task.items:
        same = ["lemma", "feats"]
    taken = pd.MultiIndex.from_frame(pd.concat([held_out, data.train])[same])
    spare = spare[~pd.MultiIndex.from_frame(spare[same]).isin(taken)].drop_duplicates(same)
    spare = _balanced(spare) if task.balanced else spare
    train = spare.iloc[(number - 1) * size : number * size].reset_index(drop=True)
    if len(train) < size:
        raise InputError(
            f"{task.name} ({task.language}) has items for {len(spare) // size + 1} training set(s) "
            f"of {size}. Lower training_sets or train_sizes."
        )
    unlabelled = data.unlabelled[~data.unlabelled.sentence.isin(train.sentence)]
    return replace(
        data, train=train, unlabelled=unlabelled.reset_index(drop=True), training_set=number
    )

"""One row for each edge of an original: does the probe find it there, and in the twin?"""

import os
from functools import partial

import numpy as np
import pandas as pd

from helpers.library import intervals
from helpers.library.anomaly.twins import paired, read_stimuli
from helpers.library.corpus import given
from helpers.library.corpus.parser import ENGLISH
from helpers.library.corpus.sentence import Sentence
from helpers.library.errors import InputError, require_known
from helpers.library.probing import metrics, trees
from helpers.library.probing.probe import Probe
from helpers.library.probing.scoring import found_edges, found_trees, to_score

OPEN_CLASSES = ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "INTJ")  # as UD defines them
_CLASSES = ("open–open", "closed–open", "closed–closed")
_COLUMNS = (
    "sentence sentence_id dependent head relation word_classes length dependent_new head_new "
    "original substituted"
).split()


def compare(
    probe: Probe | str,
    originals: given.Sentences | str | os.PathLike[str],
    twins: given.Sentences | None = None,
    *,
    punctuation: str = "upos",
    against: str = "tree",
    parser: str = ENGLISH,
) -> pd.DataFrame:
    """A row for each edge of the originals' trees. `drop` sums it up with a paired interval.

    `original` and `substituted` are 1 where the probe finds the edge on that side. `sentence`,
    `head` and `dependent` count from 0. The twins may be your own, as texts with one word for each
    of the original's; they are never parsed. In place of both lists, name a sheet with the columns
    `original` and `twin`. `against="probe"` takes the probe's own tree of each original as right.
    The other arguments are as in `score`.

    A directed probe adds `original_direction` and `substituted_direction`, which are 1 where the
    edge is found and points the right way, and `original_label` and `substituted_label`, which are
    1 where the dependent gets the right relation, whatever its head.
    """
    require_known(against, ("tree", "probe"), "value of against")
    if twins is None and isinstance(originals, str | os.PathLike):
        originals, twins = read_stimuli(originals)
    if twins is None or isinstance(originals, os.PathLike):
        raise InputError("Give a list of originals and a list of twins, or one sheet with both.")
    first = to_score(probe, originals, parser)
    second = paired(first, twins)
    before, after = (found_edges(probe, side, punctuation) for side in (first, second))
    directed = isinstance(probe, Probe) and probe.directed
    if isinstance(probe, Probe) and directed:
        parses = [found_trees(probe, side) for side in (first, second)]
        first = first if against == "tree" else parses[0]
    rows = []
    for i, (s, twin) in enumerate(zip(first, second, strict=True)):
        if twin.order:
            after[i] = {trees.edge(twin.order[a], twin.order[b]) for a, b in after[i]}
        for pair in sorted(metrics.gold_edges(s, punctuation) if against == "tree" else before[i]):
            low, high = pair
            dependent, head = pair if s.heads[low] == high + 1 else (high, low)
            classes = _CLASSES[sum(s.upos[end] not in OPEN_CLASSES for end in pair)]
            edge = (i, s.id, dependent, head, s.relations[dependent], classes, high - low)
            new = (dependent in twin.replaced, head in twin.replaced)
            rows.append((*edge, *new, int(pair in before[i]), int(pair in after[i])))
    edges = pd.DataFrame(rows, columns=_COLUMNS)
    if directed:
        _add_arcs(edges, "original", first, parses[0])
        _add_arcs(edges, "substituted", first, parses[1])
    return edges


def _add_arcs(edges: pd.DataFrame, side: str, gold: list[Sentence], parses: list[Sentence]) -> None:
    """Whether the parses on one side have each edge's direction, and its label."""
    places = [tree.places for tree in parses]
    depths = [trees.depths(tree.heads) for tree in parses]
    relations = [metrics.universal_relations(sentence) for sentence in gold]
    downward, named = [], []
    for i, dependent, head in edges[["sentence", "dependent", "head"]].itertuples(index=False):
        downward.append(depths[i][places[i][head]] < depths[i][places[i][dependent]])
        right, label = relations[i][dependent], parses[i].relations[places[i][dependent]]
        named.append(np.nan if right == "_" else int(label == right))
    edges[f"{side}_direction"] = edges[side] * np.array(downward, int)
    edges[f"{side}_label"] = named


def _drop(edges: pd.DataFrame, macro: bool = False) -> pd.Series:
    weights = np.ones(len(edges))
    if macro:
        weights /= edges.groupby("sentence").original.transform("size").to_numpy()
    mean = partial(intervals.interval, clusters=edges.sentence, weights=weights)
    before, after = mean(edges.original), mean(edges.substituted)
    lost = mean(edges.original, minus=edges.substituted)
    names = (
        "uuas_original original_low original_high uuas uuas_low uuas_high drop drop_low drop_high"
    )
    return pd.Series(
        [edges.sentence.nunique(), *before, *after, *lost], ["sentences", *names.split()]
    )


def drop(
    edges: pd.DataFrame, by: str | list[str] | None = None, *, macro: bool = False
) -> pd.DataFrame:
    """From `compare`'s rows: UUAS on both sides and the paired drop, with 95% intervals.

    There is one row, or one for each group of the columns `by`. Whole sentences are resampled, so
    the rows of several seeds can be pooled. With `macro`, each sentence counts alike.
    """
    if by is None or edges.empty:
        return _drop(edges, macro).to_frame().T.astype({"sentences": int})
    groups = edges.groupby(by, sort=False)[["sentence", "original", "substituted"]]
    return groups.apply(_drop, macro).reset_index().astype({"sentences": int})

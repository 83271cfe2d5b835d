import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.stats import spearmanr
from support import INPUTS, heads, tree

import helpers
from helpers.library import intervals
from helpers.library.probing import metrics, trees

GEESE = tree("The/DET/3/det old/ADJ/3/amod geese/NOUN/4/nsubj left/VERB/0/root ./PUNCT/4/punct/.")


def test_a_tree_worked_out_by_hand():
    assert trees.depths(GEESE.heads).tolist() == [2, 2, 1, 0, 1]
    assert trees.distances(GEESE.heads)[0].tolist() == [0, 2, 1, 2, 3]
    assert metrics.gold_edges(GEESE) == {(0, 2), (1, 2), (2, 3)}


@given(heads())
def test_trees_of_one_length_can_be_measured_together(own):
    batch = [own, list(range(len(own)))]
    assert np.array_equal(trees.distances(batch), [trees.distances(own), metrics.chain(len(own))])
    assert np.array_equal(trees.depths(batch), [trees.depths(own), range(len(own))])


@pytest.mark.parametrize(
    "punctuation, expected", [("upos", [2, 3]), ("penn", [2, 3]), ("keep", [3, 4])]
)
def test_uuas_of_the_chain(punctuation, expected):
    assert (
        np.ravel(metrics.attachments([GEESE], [metrics.chain(5)], punctuation)).tolist() == expected
    )


def test_root_accuracy_passes_over_punctuation():
    right, _ = metrics.roots([GEESE] * 2, [np.array([2, 2, 1, 0.5, 0]), np.array([2, 2, 0, 1, 1])])
    assert right.tolist() == [1, 0]


def test_correlations_average_within_lengths_from_5_to_50():
    up = np.arange(6.0)
    parts, weights = metrics.correlations(
        [up[:5], up[:5], up, up[:4]], [up[:5], -up[:5], up, -up[:4]]
    )
    assert parts.sum() / weights.sum() == pytest.approx((0 + 1) / 2)


def test_dspr_is_spearman_for_each_word():
    gold, predicted = trees.distances(GEESE.heads), metrics.chain(5)
    expected = np.mean([spearmanr(a, b).statistic for a, b in zip(gold, predicted, strict=True)])
    assert metrics.spearman(gold, predicted) == pytest.approx(expected)


def test_odd_sentences():
    *_, no_edges, through_colon = sentences = helpers.read_treebank(INPUTS / "odd-words.conllu")
    assert metrics.gold_edges(no_edges) == set() and metrics.gold_edges(through_colon) == {(0, 2)}
    assert helpers.score("chain", sentences).value[0] == pytest.approx(6 / 8)


@given(heads())
def test_a_tree_is_recovered_from_its_distances_and_depths(tree_heads):
    found = trees.rooted(
        trees.spanning_edges(trees.distances(tree_heads)), trees.depths(tree_heads)
    )
    assert [found.get(i, -1) + 1 for i in range(len(tree_heads))] == tree_heads


@given(st.integers(2, 15), st.integers(0, 999))
def test_spanning_tree_equals_scipy(n, seed):
    weights = np.random.default_rng(seed).random((n, n)) + 0.1
    weights += weights.T
    theirs = zip(*minimum_spanning_tree(weights).nonzero(), strict=True)
    assert trees.spanning_edges(weights) == {trees.edge(a, b) for a, b in theirs}


@pytest.mark.parametrize(
    "punctuation, expected",
    [("upos", [8589, 19952]), ("penn", [8636, 20087]), ("keep", [9325, 23017])],
)
def test_chain_on_ewt(ewt, punctuation, expected):
    found = metrics.attachments(ewt.test, [metrics.chain(len(s)) for s in ewt.test], punctuation)
    assert np.sum(found, 1).tolist() == expected


def test_intervals_resample_clusters():
    values = np.tile([0, 1], 200)
    plain = intervals.interval(values)
    assert plain.high - plain.low == pytest.approx(2 * 1.96 * 0.5 / 20, rel=0.1)
    assert intervals.interval(values.repeat(5), clusters=np.arange(400).repeat(5)) == pytest.approx(
        plain
    )

"""Probes that give directions and relations, and their controls."""

from dataclasses import replace

import numpy as np
import pytest
from support import defined_with, tree

import helpers
from helpers.library.corpus import datasets
from helpers.library.corpus.sentence import tree_fault
from helpers.library.encoding import vectors
from helpers.library.probing import metrics, parsing, scoring

TREES = datasets.showcase()


@pytest.fixture(scope="module", params=["labelled", "depprobe"])
def probe(tiny, request):
    return helpers.fit_probe(tiny(), TREES, layer=2, rank=16, kind=request.param)


def values(probe, sentences):
    return helpers.score(probe, sentences).set_index("metric").value


def renamed(sentences, change):
    return [replace(s, relations=list(map(change, s.relations))) for s in sentences]


def test_las_and_uas_worked_out_by_hand():
    gold = tree("My/PRON/2/nmod:poss geese/NOUN/3/nsubj left/VERB/0/ROOT early/ADV/3/_ ./X/3/punct")
    found = tree("My/_/2/nmod geese/_/3/obj left/_/0/root early/_/3/advmod ./_/4/punct")
    assert metrics.directed([gold], [found]) == {"las": ([2], [4]), "uas": ([4], [5])}


def test_score_counts_the_trees_that_parse_gives(probe):
    parses, found = helpers.parse(TREES, probe=probe), values(probe, TREES)
    assert list(found.index) == ["las", "uas", "uuas"]
    attached, named = [], []
    for gold, parse in zip(TREES, parses, strict=True):
        attached += np.equal(gold.heads, parse.heads).tolist()
        named += np.equal([r.split(":")[0] for r in gold.relations], parse.relations).tolist()
    assert found["uas"] == pytest.approx(np.mean(attached))
    assert found["las"] == pytest.approx(np.mean(np.logical_and(attached, named)))
    assert found["uuas"] == pytest.approx(helpers.compare(probe, TREES, TREES).original.mean())


@pytest.mark.parametrize("text", ["Colorless green ideas sleep furiously.", "Hello", "! ? ,"])
def test_any_text_gets_a_true_tree(probe, text):
    found = helpers.parse(text, probe=probe)
    assert tree_fault(found.heads) is None
    assert [r == "root" for r in found.relations] == [head == 0 for head in found.heads]


def test_it_is_saved_with_its_relations(probe, tmp_path):
    probe.save(tmp_path / "probe")
    loaded = helpers.load_probe(tmp_path / "probe")
    assert helpers.parse(TREES, probe=loaded) == helpers.parse(TREES, probe=probe)


def test_other_relations_give_another_probe_and_another_score(probe, tiny):
    swapped = renamed(TREES, lambda name: {"det": "nsubj", "nsubj": "det"}.get(name, name))
    other = helpers.fit_probe(tiny(), swapped, layer=2, rank=16, kind=probe.kind)
    assert values(probe, swapped)["las"] < values(probe, TREES)["las"]
    assert values(other, swapped)["las"] > values(other, TREES)["las"]


def test_a_treebank_without_relations_gets_no_las(probe, tiny):
    bare = renamed(TREES, lambda name: name if name == "root" else "_")
    other = helpers.fit_probe(tiny(), bare, layer=2, rank=4, epochs=1, kind=probe.kind)
    assert np.isnan(values(other, bare)["las"]) and values(other, bare)["uas"] > 0
    assert set(helpers.parse(TREES[0], probe=other).relations) == {"root", "dep"}
    assert helpers.compare(other, bare, bare).original_label.isna().all()


def test_a_directed_probe_takes_no_depth(probe, tiny):
    depth = helpers.fit_probe(tiny(), TREES, layer=2, kind="depth")
    with pytest.raises(helpers.InputError, match="its own root"):
        helpers.parse("Geese fly.", probe=probe, depth=depth)


@pytest.mark.parametrize("condition", ["random", "shuffled"])
def test_compare_follows_each_edges_direction_and_label(probe, condition):
    twins = helpers.twins(TREES, bank=TREES, condition=condition, model=probe.encoder)
    edges = helpers.compare(probe, TREES, twins, punctuation="keep")
    for side, sentences in ("original", TREES), ("substituted", twins):
        parses = helpers.parse(sentences, probe=probe)
        for row in edges.to_dict("records"):
            parse, places = parses[row["sentence"]], sentences[row["sentence"]].places
            word, head = places[row["dependent"]], places[row["head"]]
            assert row[f"{side}_direction"] == (parse.heads[word] == head + 1)
            assert row[f"{side}_label"] == (parse.relations[word] == row["relation"].split(":")[0])


def test_a_probe_agrees_with_itself(probe):
    edges = helpers.compare(probe, TREES, TREES, against="probe", punctuation="keep")
    assert edges.filter(regex="original|substituted").all(axis=None)


def test_sizes_share_the_vectors_of_the_whole(tiny, monkeypatch):
    alone = helpers.fit_probe(tiny(), datasets.subset(TREES, 10), layer=1, rank=4, epochs=1)
    tiny().vectors(TREES, 1)
    monkeypatch.delattr(vectors, "compute")
    assert helpers.fit_probe(tiny(), TREES, layer=1, rank=4, epochs=1, size=10).key == alone.key
    assert helpers.fit_probe(tiny(), TREES, layer=1, size=7).facts["train_sentences"] == 7


def test_learning_shortens_the_code(probe):
    bits = scoring.code_lengths(probe, TREES)
    assert len(bits) == len(TREES)
    assert 0 < bits.relations.sum() < sum(map(len, TREES)) * np.log2(len(probe.relations)) * 0.8


def test_a_probe_without_a_likelihood_has_no_code(tiny):
    with pytest.raises(helpers.InputError, match="no likelihood"):
        scoring.code_lengths(helpers.fit_probe(tiny(), TREES, layer=2), TREES)


def test_the_control_task_gives_trees_that_follow_from_word_types():
    seen, control_task = {}, defined_with(11, "control_task").control_task
    for real, fake in zip(TREES, map(control_task(TREES, 0), TREES), strict=True):
        assert fake.words == real.words and tree_fault(fake.heads) is None
        assert len(metrics.gold_edges(fake)) == len(metrics.gold_edges(real))
        first, *middle, last = scored = metrics.scored(fake)
        for before, i in zip(scored[1:], middle[1:], strict=False):
            behaviour = [first, last, before].index(fake.heads[i] - 1), fake.relations[i]
            assert seen.setdefault(fake.words[i], behaviour) == behaviour
    assert {choice for choice, _ in seen.values()} == {0, 1, 2}
    assert list(map(control_task(TREES, 1), TREES)) != list(map(control_task(TREES, 0), TREES))


def test_the_default_probe_is_labelled():
    found = helpers.parse("Colorless green ideas sleep furiously.")
    assert found.heads == [3, 3, 4, 0, 4, 4]
    assert found.relations == "amod amod nsubj root advmod punct".split()


def test_depth_alone_roots_the_shipped_distance_probe():
    found = helpers.parse("The dog chased the cat.", depth=parsing.shipped("depth"))
    assert found.relations == "dep dep root dep dep punct".split()

"""Probes as a user of the library meets them."""

import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import safetensors.numpy

import helpers
from helpers.library.corpus import datasets
from helpers.library.corpus.sentence import tree_fault
from helpers.library.probing import metrics, training
from helpers.library.store import memo

TREES = datasets.showcase()
KEYS = "The keys to the cabinet are on the table."


@pytest.fixture(scope="module")
def probe(tiny):
    return helpers.fit_probe(tiny(), TREES, layer=2, rank=16)


@pytest.fixture(scope="module")
def depth(tiny):
    return helpers.fit_probe(tiny(), TREES, layer=2, rank=16, kind="depth")


@pytest.fixture(autouse=True)
def nothing_is_left_in_the_working_directory(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(folder := tmp_path_factory.mktemp("working"))
    yield
    assert not list(folder.iterdir())


def test_a_score_has_an_interval(probe, depth):
    table = helpers.score(probe, TREES)
    assert list(table.columns) == ["metric", "value", "low", "high"]
    assert list(table.metric) == ["uuas", "dspr"]
    assert (table.low <= table.value).all() and (table.value <= table.high).all()
    assert list(helpers.score(depth, TREES).metric) == ["root", "nspr"]


def test_dev_chooses_the_layer(tiny):
    train, dev = TREES[::2], TREES[1::2]
    each = [helpers.fit_probe(tiny(), train, layer=n, rank=8, epochs=1) for n in range(4)]
    best = np.argmax([helpers.score(probe, dev).value[0] for probe in each])
    chosen = helpers.fit_probe(tiny().name, train, dev=dev, rank=8, epochs=1)
    assert chosen.layer == best
    np.testing.assert_array_equal(chosen.matrix, each[best].matrix)


@pytest.mark.parametrize(
    "train, options, message",
    [
        (TREES, {}, "give `dev`"),
        (TREES, {"layer": 4}, "out of range"),
        (TREES, {"layer": 1.5}, "whole number"),
        (TREES, {"layer": "2"}, "whole number"),
        (TREES, {"layer": 1, "kind": "distanse"}, "distance"),
        (TREES, {"layer": 1, "rank": 0}, "rank"),
        (TREES, {"layer": 1, "seed": -1}, "seed"),
        (TREES, {"layer": 1, "epochs": 1.5}, "epochs"),
        (TREES, {"dev": []}, "no edges"),
        ([], {"layer": 1}, "nothing to train on"),
        (TREES[0], {"layer": 1}, "list of sentences"),
    ],
)
def test_fit_probe_names_what_is_wrong(tiny, train, options, message):
    with pytest.raises(helpers.InputError, match=message):
        helpers.fit_probe(tiny(), train, **options)


def test_other_calls_name_what_is_wrong(probe, depth):
    for message, call in [
        ("Expected a probe", lambda: helpers.score("probe.safetensors", TREES)),
        ("Expected a probe", lambda: helpers.parse(KEYS, probe="probe.safetensors")),
        ("no sentences", lambda: helpers.score(probe, [])),
        ("punctuation", lambda: helpers.score(probe, TREES, punctuation="none")),
        ("0 words", lambda: helpers.parse(" ", probe=probe)),
        ("give a string", lambda: helpers.parse([KEYS, None], probe=probe)),
        ("finds no edges", lambda: helpers.parse(KEYS, probe=depth)),
        ("depth probe", lambda: helpers.parse(KEYS, probe=probe, depth=probe)),
        ("finds no edges", lambda: helpers.compare(depth, TREES, TREES)),
        ("and 1 twins", lambda: helpers.compare(probe, TREES, TREES[:1])),
        ("one word for each", lambda: helpers.compare(probe, TREES[:1], ["Ideas"])),
        ("list of twins", lambda: helpers.compare(probe, TREES)),
        ("and 1 words", lambda: helpers.draw(TREES[0], helpers.parse("Hi", probe=probe))),
    ]:
        with pytest.raises(helpers.InputError, match=message):
            call()


@pytest.mark.parametrize("text", [KEYS, "Hello", "Hello!", "?", "! ? ,"])
def test_any_text_gets_one_tree(probe, depth, text):
    for tree in helpers.parse(text, probe=probe), helpers.parse(text, probe=probe, depth=depth):
        assert tree.text == text
        assert tree_fault(tree.heads) is None
        assert [r == "root" for r in tree.relations] == [head == 0 for head in tree.heads]


def test_a_list_gives_a_list_and_a_sentence_keeps_its_words(probe):
    gold = TREES[0]
    typed, parsed = helpers.parse([KEYS, gold], probe=probe)
    assert typed == helpers.parse(KEYS, probe=probe)
    assert (parsed.id, parsed.words, parsed.upos) == (gold.id, gold.words, gold.upos)
    assert gold == datasets.showcase()[0]
    assert helpers.parse([], probe=probe) == []


def test_parse_draws_the_edges_that_score_counts(probe):
    pairs = zip(TREES, helpers.parse(TREES, probe=probe), strict=True)
    found = sum(len(metrics.gold_edges(gold) & metrics.gold_edges(tree)) for gold, tree in pairs)
    total = sum(len(metrics.gold_edges(gold)) for gold in TREES)
    assert found / total == pytest.approx(helpers.score(probe, TREES).value[0])


def test_the_shipped_probe_needs_no_training():
    gold = np.concatenate([s.heads for s in TREES])
    assert np.mean(np.concatenate([s.heads for s in helpers.parse(TREES)]) == gold) > 0.75


def test_a_saved_probe_finds_its_model_in_a_folder(probe, tiny, tmp_path):
    probe.save(path := tmp_path / probe.file_name)
    loaded = helpers.load_probe(path)
    assert loaded.facts == probe.facts
    assert helpers.parse(TREES, probe=loaded) == helpers.parse(TREES, probe=probe)
    assert helpers.score(loaded, TREES).equals(helpers.score(probe, TREES))
    moved = shutil.copytree(tiny().name, tmp_path / "moved")
    assert helpers.load_probe(path, model=moved).encoder.name == str(moved)
    with pytest.raises(helpers.InputError, match="trained on .*bert.* not on .*roberta"):
        helpers.load_probe(path, model=tiny("roberta").name)


def test_a_probe_of_an_untrained_encoder_is_not_read_on_the_trained_one(tiny, tmp_path):
    untrained = helpers.Model(tiny().name, untrained=True)
    helpers.fit_probe(untrained, TREES, layer=1, rank=4, epochs=1).save(tmp_path / "probe")
    with pytest.raises(helpers.InputError, match="other edits, weights"):
        helpers.score(helpers.load_probe(tmp_path / "probe"), TREES)
    assert "untrained" in helpers.load_probe(tmp_path / "probe", model=untrained).facts["model"]


def test_a_probe_in_format_1_loads(probe, tiny, tmp_path):
    about = {"format": "1", "kind": "distance", "model": "bert", "layer": "2", "key": "k"}
    about["revision"] = tiny().revision
    matrix = np.ascontiguousarray(probe.matrix)
    safetensors.numpy.save_file({"matrix": matrix}, tmp_path / "old", about)
    loaded = helpers.load_probe(tmp_path / "old", model=tiny().name)
    assert helpers.parse(TREES, probe=loaded) == helpers.parse(TREES, probe=probe)


def test_what_is_not_a_probe_is_refused(tmp_path):
    (tmp_path / "junk").write_bytes(b"junk")
    for path in tmp_path / "junk", tmp_path / "missing", tmp_path:
        with pytest.raises(helpers.InputError, match="not a saved probe"):
            helpers.load_probe(path)


def test_a_saved_probe_spares_training(probe, tiny, tmp_path, empty_cache, monkeypatch):
    probe.save(tmp_path / "probe")
    monkeypatch.delattr(training, "fit")
    with memo.using(memo.Store(probes=(tmp_path / "probe",))):
        again = helpers.fit_probe(tiny(), TREES, layer=2, rank=16)
        np.testing.assert_array_equal(again.matrix, probe.matrix)


def test_saved_probes_stand_in_where_they_have_the_kind_and_layer(probe, depth, tiny, tmp_path):
    fit = partial(helpers.fit_probe, tiny(), TREES, rank=2)
    depth.save(tmp_path / depth.file_name)
    with pytest.raises(helpers.InputError, match="no distance probe"):
        helpers.load_probes(tmp_path, tiny(), otherwise=fit)
    probe.save(tmp_path / probe.file_name)
    probe_for = helpers.load_probes(tmp_path, tiny(), otherwise=fit)
    np.testing.assert_array_equal(probe_for().matrix, probe.matrix)
    both = probe_for(layer=[1, 2], dev=TREES).by_layer
    assert {layer: own.facts["rank"] for layer, own in both.items()} == {1: 2, 2: 16}
    assert [probe_for(layer=2, kind=k).facts["rank"] for k in ("depth", "neighbour")] == [16, 2]
    with pytest.raises(helpers.InputError, match="not on .*roberta"):
        helpers.load_probes(tmp_path, tiny("roberta"), otherwise=fit)


def test_own_twins_are_scored_on_the_originals_tree(probe):
    texts = [" ".join(["idea", *s.words[1:]]) for s in TREES]
    edges = helpers.compare(probe, TREES, texts)
    twins = [replace(s, words=text.split()) for s, text in zip(TREES, texts, strict=True)]
    assert edges.original.mean() == pytest.approx(helpers.score(probe, TREES).value[0])
    assert edges.substituted.mean() == pytest.approx(helpers.score(probe, twins).value[0])
    assert edges.dependent_new.equals(edges.dependent == 0)
    [summary] = helpers.drop(edges).itertuples()
    assert summary.drop == pytest.approx(edges.original.mean() - edges.substituted.mean())
    chains = [replace(s, heads=list(range(len(s)))) for s in twins]
    assert helpers.compare(probe, TREES, chains).equals(edges)


def test_a_sheet_of_twins_is_two_lists(probe, tmp_path):
    twin = "The ideas to the thunder are on the soup."
    (tmp_path / "pairs.csv").write_text(f"original,twin\n{KEYS},{twin}\n")
    edges = helpers.compare(probe, tmp_path / "pairs.csv")
    assert edges.equals(helpers.compare(probe, [KEYS], [twin]))
    assert (len(edges), edges.dependent_new.sum() + edges.head_new.sum() > 0) == (8, True)


def test_no_edges_give_no_drop(probe):
    word = helpers.Sentence.of(["Hello"], [0], relations=["root"])
    assert helpers.drop(helpers.compare(probe, [word], ["Goodbye"]))["drop"].isna().all()


@pytest.mark.parametrize("ending, start", [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_a_drawing_saves(probe, tmp_path, ending, start):
    path = tmp_path / f"tree.{ending}"
    helpers.draw(TREES[0], helpers.parse(TREES[0], probe=probe)).save(path)
    assert path.read_bytes().startswith(start)


def test_one_word_can_be_drawn(probe, tmp_path):
    helpers.draw(helpers.parse("Hello", probe=probe)).save(tmp_path / "tree.svg")
    assert ">Hello<" in (tmp_path / "tree.svg").read_text()


def test_a_probe_reads_an_edited_model(probe, tiny):
    plain = helpers.score(probe, TREES)
    same = probe.on(tiny().edited(1, lambda states: states + 0))
    flipped = probe.on(tiny().edited(1, lambda states: states.flip(-1)))
    assert helpers.score(same, TREES).value[0] == pytest.approx(plain.value[0], abs=0.01)
    assert helpers.score(flipped, TREES).value[0] < plain.value[0]
    assert helpers.score(probe, TREES).equals(plain)
    with pytest.raises(helpers.InputError, match="not on .*roberta"):
        probe.on(tiny("roberta"))


@pytest.mark.parametrize("kind", ["distance", "depth", "labelled"])
def test_another_way_with_punctuation_needs_neither_training_nor_a_prediction(
    tiny, kind, empty_cache, monkeypatch
):
    def results(model, punctuation):
        probe = helpers.fit_probe(model, TREES, layer=1, rank=8, epochs=1, kind=kind)
        found = [helpers.score(probe, TREES, punctuation=punctuation)]
        if kind != "depth":
            found.append(helpers.compare(probe, TREES, TREES, punctuation=punctuation))
        return [table.to_dict() for table in found]

    never_stored = tiny().edited(0, lambda vectors: vectors)
    wanted = {way: results(never_stored, way) for way in metrics.PUNCTUATION}
    results(tiny(), "upos")
    monkeypatch.setattr("helpers.library.probing.probe.Probe.vectors", None)
    monkeypatch.setattr(training, "fit", None)
    assert {way: results(tiny(), way) for way in wanted} == wanted
    assert kind == "depth" or wanted["keep"] != wanted["upos"]

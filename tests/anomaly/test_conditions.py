import hashlib
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from benchmarks import plain
from support import INPUTS, tree

import helpers
from helpers.library.anomaly import bank, conditions, ratings, rewriting
from helpers.library.anomaly.association import Counts
from helpers.library.anomaly.frames import Frames
from helpers.library.anomaly.twins import word_bank
from helpers.library.corpus import datasets
from helpers.library.corpus.sentence import words_of
from helpers.library.encoding.pieces import piece_counts

SENTENCES = datasets.showcase()


def substituter(sentences, english=True, **options):
    return conditions.Substituter(
        bank.build(sentences, Counts(words_of(sentences)), english=english), **options
    )


@pytest.fixture(scope="module")
def how(tiny):
    return substituter(SENTENCES, probed=tiny(), chooser=tiny("distilbert"))


def swaps(originals, twins):
    pairs = zip(originals, twins, strict=True)
    return [(s.words[i].lower(), t.words[i].lower()) for s, t in pairs for i in t.replaced]


def assert_valid(sentences, path, language="en"):
    helpers.write_treebank(sentences, path)
    command = [sys.executable, "-m", "udtools.cli", "--lang", language, "--level", "2", str(path)]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert "PASSED" in checked.stderr + checked.stdout, checked.stderr


@pytest.mark.parametrize(
    "text, position, frame",
    [
        ("pick/VERB/0/root/VB up/ADP/1/compound:prt toys/NOUN/1/obj/NNS", 0, "obj particle:up"),
        ("rely/VERB/0/root/VB on/ADP/3/case luck/NOUN/1/obl/NN", 0, "prep:on"),
        ("was/AUX/2/aux:pass sold/VERB/0/root/VBN", 1, "passive"),
        ("a/DET/2/det cat/NOUN/0/root/NN", 1, "count"),
        ("eat/VERB/0/root/VB rice/NOUN/1/obj/NN", 1, "mass"),
    ],
)
def test_frames(text, position, frame):
    assert Frames(tree(text), english=True).slot(position).frame == frame


@pytest.mark.parametrize(
    "word, expected",
    [("hour", "An"), ("owl", "An"), ("union", "A"), ("uncle", "An"), ("user", "A"), ("pear", "A")],
)
def test_articles_and_capitals_are_repaired(word, expected):
    twin = rewriting.rewrite(tree("An/DET/2/det Egg/NOUN/0/root"), {1: (word, word)}, english=True)
    assert twin.words == [expected, word.capitalize()]


@pytest.mark.parametrize("name", sorted(set(conditions.CONDITIONS) - {"loose", "shuffled"}))
def test_conditions_replace_the_same_positions_by_seed(how, name):
    made = how.twins(name, SENTENCES, 0)
    assert [t.replaced for t in made] == [t.replaced for t in how.twins("llr", SENTENCES, 5)]
    assert all(old != new for old, new in swaps(SENTENCES, made))
    assert [t.heads for t in made] == [s.heads for s in SENTENCES] and made[0].replaced
    assert how.twins(name, SENTENCES[3:9], 0) == made[3:9] and how.twins(name, SENTENCES, 1) != made


@pytest.mark.parametrize("name", conditions.CONDITIONS)
def test_a_sentence_with_nothing_to_replace_stays(how, name):
    assert how.twins(name, [tree("Oh/INTJ/0/root")])[0].words == ["Oh"]


def test_the_lowest_largest_llr_is_chosen_and_equals_the_plain_version(how):
    sentences = how.bank.eligible(SENTENCES)
    gaps = list(map(how.bank.gaps, sentences))
    options = [[[g.pool.words[i] for i in g.allowed] for g in own] for own in gaps]
    lots = [
        conditions.generator(s, 0).random((10, len(own)))
        for s, own in zip(sentences, gaps, strict=True)
    ]
    expected = plain.largest_llrs(words_of(SENTENCES), options, lots)
    np.testing.assert_allclose(how.draw(sentences, gaps, 0)[1], expected, atol=1e-9)
    chosen = [
        how.bank.counts.ids(t.words[i] for i in t.replaced)[None]
        for t in how.twins("llr", sentences)
    ]
    np.testing.assert_allclose(
        np.ravel(how.bank.counts.strongest(chosen)), np.min(expected, 1), atol=1e-9
    )


def test_matched_words_are_closer_in_pieces(how):
    def apart(name):
        pairs = swaps(SENTENCES, how.twins(name, SENTENCES))
        return np.abs(
            np.subtract(
                *(piece_counts(how.probed.tokenizer, side) for side in zip(*pairs, strict=True))
            )
        ).mean()

    assert apart("matched") < apart("random") / 2


def test_pseudowords_are_inflected(how):
    words = how.twins("jabberwocky", SENTENCES[:1])[0].words
    assert words[2].endswith("ed") and words[2] not in how.bank.counts.index


def test_shuffled_words_keep_their_heads(how):
    made = how.twins("shuffled", SENTENCES)
    for original, twin in zip(SENTENCES, made, strict=True):
        back = rewriting.reorder(twin, twin.places)
        assert twin.words != original.words
        assert (back.words, back.heads) == (original.words, original.heads)
    assert helpers.drop(helpers.compare("chain", SENTENCES, made)).drop_low.item() > 0.1


def test_doses_nest(how):
    made = how.twins("llr", SENTENCES)
    quarter, half, whole = (how.bank.dosed(SENTENCES, made, share) for share in (0.25, 0.5, 1))
    assert whole == made and all(
        set(a.replaced) <= set(b.replaced) for a, b in zip(quarter, half, strict=True)
    )
    assert sum(len(t.replaced) for t in half) / sum(len(t.replaced) for t in made) == pytest.approx(
        0.5, abs=0.05
    )


def test_filtering_first_keeps_more(how):
    late, early = (
        conditions.keeps_parse(SENTENCES, replace(how, filter_first=first).twins("llr", SENTENCES))
        for first in (False, True)
    )
    assert early[late].all() and early.sum() > late.sum()


def test_a_substituted_copy_keeps_ranges_and_empty_nodes(tmp_path):
    sentences = helpers.read_treebank(INPUTS / "contraction.conllu")
    made = substituter(sentences).twins("llr", sentences)
    assert made[0].words[0] != "Owls"
    helpers.write_treebank(made, path := tmp_path / "a.conllu")
    assert [s.extras for s in helpers.read_treebank(path)] == [s.extras for s in sentences]
    assert_valid(made[:1], path)  # the second has an incomplete enhanced graph to begin with


def test_loose_twins_go_by_tag_and_category_alone():
    def verb(word, category):
        sentence = tree(f"they/PRON/2/nsubj/PRP {word}/VERB/0/root/VBD not/ADV/2/advmod/RB")
        return replace(sentence, categories=["_", category, "_"])

    words = {"slept": "S", "snoozd": "S", "sucked": "S", "had": "S/NP", "took": "S/NP"}
    sentences = [verb(*entry) for entry in words.items()]
    sentences[2].lemmas[1] = "suck"

    def choices(bank, sentence):
        made = [helpers.twins([sentence], bank=bank, condition="loose", seed=k) for k in range(30)]
        assert {twin.replaced for (twin,) in made} == {(1,)}
        return {twin.words[1] for (twin,) in made}

    assert choices(sentences, sentences[0]) == {"snoozd"}
    assert choices(sentences, sentences[3]) == {"took"}
    assert choices(sentences, verb("slept", "_")) == {"snoozd", "had", "took"}
    assert choices([verb("took", "_")], sentences[0]) == {"took"}


@pytest.fixture(scope="module")
def published(ewt):
    return conditions.Substituter(word_bank(ewt, counting_text="wikisplit"))


def test_the_bank_is_clean_and_ewt_twins_are_valid(ewt, published, tmp_path):
    words = {word for pool in published.bank.pools.values() for word in pool.words}
    assert len(words) > 4000 and not words & {"darlington", "shit", "recieve", "e", "is", "not"}
    made = published.twins("llr", ewt.test[:300]) + published.twins("loose", ewt.test[300:600])
    assert_valid(made, tmp_path / "a.conllu")


def fingerprint(twins):
    return hashlib.sha256("\n".join(twin.text for twin in twins).encode()).hexdigest()[:16]


@pytest.mark.parametrize(
    "name, expected",
    [
        ("llr", "66d89efe2a307346"),
        ("jabberwocky", "84829e2a6ff01600"),
        ("loose", "47ced75b30a3ab81"),
    ],
)
def test_the_published_twins_stay_as_they_are(ewt, published, name, expected):
    """The ratings and the stored measurements belong to exactly these."""
    made = published.twins(name, ewt.test)
    assert fingerprint(made) == expected
    assert not {"wang", "wangs"} & {t.words[i].lower() for t in made for i in t.replaced}


def test_the_samples_twins_stay_as_they_are():
    sample = datasets.load_treebank("sample")
    assert fingerprint(helpers.twins(sample.test, bank=word_bank(sample))) == "88f7042249b3c201"


@pytest.mark.parametrize("name", ["llr", "loose"])
def test_the_grammaticality_labels_belong_to_the_twins(ewt, published, name):
    originals = published.bank.eligible(ewt.test)
    assert len(ratings.faults(originals, published.twins(name, originals), name)) == 100


@pytest.mark.slow
def test_the_published_ratings_belong_to_the_survey(ewt, published):
    originals = published.bank.eligible(ewt.test)
    made = published.twins("llr", originals)
    passed = np.flatnonzero(conditions.keeps_parse(originals, made))
    form = ratings.survey(originals, made, 4, among=passed)
    assert len(ratings.read_all(["published"]).merge(form)) == 200


@pytest.mark.filterwarnings("ignore:The files of")
def test_finnish_twins_keep_their_features(mirror, tmp_path):
    finnish = datasets.load_treebank("Finnish-TDT")
    made = helpers.twins(finnish.test, bank=finnish.train)
    seen = {
        (w.lower(), feats) for s in finnish.train for w, feats in zip(s.words, s.feats, strict=True)
    }
    new = [(t.words[i].lower(), t.feats[i]) for t in made for i in t.replaced]
    assert len(new) > 1000 and set(new) <= seen
    assert_valid(made, tmp_path / "a.conllu", "fi")

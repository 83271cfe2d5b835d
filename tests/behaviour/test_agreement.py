import pytest

import helpers
from helpers.library.behaviour import agreement
from helpers.library.behaviour.agreement import ADJECTIVE, DETERMINER, VERB
from helpers.library.behaviour.language import VERSIONS
from helpers.library.behaviour.paradigms import Paradigms
from helpers.library.corpus import datasets
from helpers.library.corpus.sentence import Sentence

SHORT = {"Sing": "Number", "Plur": "Number", "Masc": "Gender", "Fem": "Gender", "Fin": "VerbForm"}
SHORT |= {"Pres": "Tense", "Nom": "Case", "Dat": "Case"}


def tree(text):
    """From entries of the form word/lemma/UPOS/head/relation[/Value,Value]."""
    rows = [(entry.split("/") + [""])[:6] for entry in text.split()]
    words, lemmas, upos, heads, relations, values = map(list, zip(*rows, strict=True))
    feats = ["|".join(f"{SHORT[v]}={v}" for v in own.split(",") if v) or "_" for own in values]
    columns = {"lemmas": lemmas, "upos": upos, "relations": relations, "feats": feats}
    return Sentence.of(words, list(map(int, heads)), "t", **columns)


def pairs(*texts):
    sentences = list(map(tree, texts))
    return agreement.find(sentences[:1], Paradigms(sentences))


def test_an_english_copula_across_an_attractor():
    [item] = pairs(
        "The/the/DET/2/det keys/key/NOUN/7/nsubj/Plur to/to/ADP/5/case the/the/DET/5/det"
        " cabinet/cabinet/NOUN/2/nmod/Sing are/be/AUX/7/cop/Fin,Pres here/here/ADV/0/root",
        "you/you/PRON/0/root and/and/CCONJ/3/cc that/that/PRON/1/conj",  # so that it looks English
    )
    assert item.texts == ("The keys to the cabinet are here", "The keys to the cabinet is here")
    assert (item.kind, item.distance, item.attractors) == (VERB, 4, 1)


@pytest.mark.parametrize(
    "text",
    [
        "The/the/DET/2/det cat/cat/NOUN/6/nsubj/Sing and/and/CCONJ/5/cc the/the/DET/5/det"
        " dog/dog/NOUN/2/conj/Sing sleep/sleep/VERB/0/root/Fin,Pres",
        "The/the/DET/2/det cat/cat/NOUN/3/nsubj/Sing slept/sleep/VERB/0/root/Fin",
        "The/the/DET/2/det sheep/sheep/NOUN/3/nsubj/Sing is/be/VERB/0/root/Fin,Pres"
        " with/with/ADP/6/case the/the/DET/6/det sheep/sheep/NOUN/3/obl/Plur",
    ],
)
def test_no_pair_where_the_other_form_could_be_right(text):
    assert pairs(text) == []


def test_other_languages_take_their_wrong_forms_from_the_treebank():
    found = pairs(
        "La/el/DET/2/det/Fem,Sing casa/casa/NOUN/4/nsubj/Fem,Sing roja/rojo/ADJ/2/amod/Fem,Sing"
        " cae/caer/VERB/0/root/Fin,Sing",
        "el/el/DET/2/det/Masc,Sing libro/libro/NOUN/0/root/Masc,Sing"
        " rojo/rojo/ADJ/2/amod/Masc,Sing",
        "ellos/él/PRON/2/nsubj/Plur caen/caer/VERB/0/root/Fin,Plur",
    )
    assert {item.kind: item.texts[1] for item in found} == {
        VERB: "La casa roja caen",
        DETERMINER: "El casa roja cae",
        ADJECTIVE: "La casa rojo cae",
    }


def test_a_form_that_serves_for_the_right_value_too_is_not_offered():
    found = pairs(
        "der/der/DET/2/det/Masc,Sing,Nom Lehrer/Lehrer/NOUN/0/root/Masc,Sing,Nom",
        "die/der/DET/2/det/Fem,Sing,Nom Frau/Frau/NOUN/0/root/Fem,Sing,Nom",
        "die/der/DET/2/det/Masc,Plur,Nom Hunde/Hund/NOUN/0/root/Masc,Plur,Nom",
    )
    assert "Gender" not in [item.feature for item in found]  # "die Lehrer" is a good plural


def test_twins_change_the_noun_and_keep_the_agreeing_word():
    table = helpers.agreement_pairs(datasets.showcase(), versions=VERSIONS)
    assert table.item.nunique() >= 5
    for _, own in table.groupby("item"):
        assert tuple(own.version) == VERSIONS
        real, *others = (sentence.words for sentence in own.good_sentence_)
        [[noun, target]] = own[["noun", "target"]].drop_duplicates().to_numpy()
        assert all(w[noun] != real[noun] and w[target] == real[target] for w in others)
    for side in ("good", "bad"):
        assert [sentence.text for sentence in table[f"{side}_sentence_"]] == list(table[side])


def test_typed_sentences_give_a_table_that_prefer_and_accuracy_take(tiny):
    keys = "The keys to the cabinet are here."
    table = helpers.agreement_pairs(["It fell.", keys, "This dog barks.", keys])
    columns = ["bad", "item", "kind", "sentence", "noun", "target", "distance", "attractors"]
    assert table[columns].to_numpy().tolist() == [
        ["The keys to the cabinet is here.", 0, VERB, 1, 1, 5, 4, 1],
        ["This dog bark.", 1, VERB, 2, 1, 2, 1, 0],
        ["The keys to the cabinet is here.", 2, VERB, 1, 1, 5, 4, 1],
        ["These dog barks.", 3, DETERMINER, 2, 1, 0, 1, 0],
    ]
    scored = helpers.prefer(tiny("gpt2").edited(1, lambda x: x, word=1), table)
    assert helpers.accuracy(scored, by="attractors")["items"].tolist() == [2, 2]


def test_a_bank_supplies_the_wrong_forms():
    falls = tree("La/el/DET/2/det casa/casa/NOUN/3/nsubj/Sing cae/caer/VERB/0/root/Fin,Sing")
    fall = tree(
        "ellos/él/PRON/2/nsubj/Plur también/también/ADV/3/advmod caen/caer/VERB/0/root/Fin,Plur"
    )
    assert helpers.agreement_pairs([falls], bank=[falls, fall]).bad.tolist() == ["La casa caen"]
    assert helpers.agreement_pairs([falls], bank=[falls], kind=VERB).empty


def test_a_sample_is_half_attractors_and_a_language_keeps_its_parts_apart():
    english = helpers.load_language("sample")
    table = helpers.agreement_pairs(english.sentences, kind="subject-verb", size=12)
    assert len(table) == 12 and (table.attractors > 0).sum() == 6
    parts = english.treebank.train + english.treebank.dev + english.treebank.test
    assert len({s.id for s in parts}) == len({s.text for s in parts}) == len(parts) > 250


@pytest.mark.parametrize(
    "sentences, options, message",
    [
        ("The dog barks.", {}, "in brackets"),
        ([], {}, "No noun in these 0"),
        (["The dog barked."], {}, "present tense"),
        (["The dog barks."], {"versions": ["nonsence"]}, "Did you mean 'nonsense'"),
        (["The dog barks."], {"kind": "verb"}, "subject–verb"),
        (["The dog barks."], {"size": -1}, "whole number"),
        (["Der Hund sieht die kleine Katze nicht."], {}, "looks like German"),
    ],
)
def test_bad_input_is_refused_with_its_cause(sentences, options, message):
    with pytest.raises(helpers.InputError, match=message):
        helpers.agreement_pairs(sentences, **options)


def test_a_sample_takes_from_each_group_in_turn():
    groups = ["rare"] * 3 + ["common"] * 50
    assert [groups[i] for i in agreement.evenly(groups, 8)].count("rare") == 3

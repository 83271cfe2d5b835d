import os
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import softmax
from support import INPUTS, tree

from helpers import InputError, read_treebank, write_treebank
from helpers.library.corpus import datasets
from helpers.library.prompting import asking, splits, tasks, training
from helpers.library.prompting.asking import ask
from helpers.library.prompting.methods import Asking, mask_before

TWICE = "Die Messer liegen neben dem Messer."


@pytest.fixture
def trusting(monkeypatch):
    """A tiny model learns too little to be answered for."""
    judge = asking.held_out
    monkeypatch.setattr(asking, "held_out", lambda own: judge(own)._replace(beats_guessing=True))


@pytest.fixture
def number(tiny, trusting):
    def asked(sentence, word, family="bert", **more):
        options = {"language": "de", "model": tiny(family).name, "train_size": 32} | more
        return ask(sentence, word, "sample_noun_number", **options)

    return asked


@pytest.mark.slow
def test_the_dog_is_dative(mirror):
    answer = ask("Ich gebe dem Hund einen Knochen.", "Hund", "case", language="de")
    assert answer.index[0] == "dative" and answer.attrs["dev_accuracy"] > 0.65


def test_it_answers_as_mask_before_does(number, tiny, numbers, empty_cache):
    item = numbers.test.iloc[0]
    one = numbers.limited(test=1)
    [logits], _ = mask_before(Asking(tiny("bert"), one, "terms", training.LEAN, 0))
    answer = number(item.sentence, item.word)
    np.testing.assert_allclose(answer[numbers.labels], softmax(logits), atol=1e-5)
    assert answer.is_monotonic_decreasing and answer.sum() == pytest.approx(1)


@pytest.mark.parametrize("family", ["bert", "distilbert"])
def test_it_trains_once_and_writes_only_to_the_cache(
    number, family, empty_cache, tmp_path, monkeypatch
):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    asking._latest.clear()
    first = number("Die Rosen blühen.", "Rosen", family)
    asking._latest.clear()  # as in a new process
    monkeypatch.setattr(training, "fit", lambda *_: pytest.fail("trained again"))
    assert number("Die Rosen blühen.", "Rosen", family).equals(first)
    assert not number("Der Hund bellt.", "Hund", family).equals(first)
    assert not os.listdir()


def test_a_sentence_and_its_text_get_the_same_answer(number):
    sentence = datasets.showcase("de")[0]
    assert number(sentence, "Rosen").equals(number(sentence.text, "Rosen"))


def test_a_repeated_word_is_chosen_by_its_occurrence(number):
    assert [asking._item(TWICE, "Messer", n, "").start[0] for n in (1, 2)] == [4, 28]
    assert not number(TWICE, "Messer", occurrence=1).equals(number(TWICE, "Messer", occurrence=2))


def test_a_model_no_better_than_guessing_is_refused(tiny):
    options = {"language": "de", "model": tiny(), "train_size": 32}
    with pytest.raises(InputError, match="not clearly above.*larger train_size"):
        ask("Die Rosen blühen.", "Rosen", "sample_noun_number", **options)


def test_a_case_that_german_lacks_is_learnt_and_named(tiny, tmp_path, monkeypatch):
    sentences = []
    for i in range(600):
        marker, case = [("mit", "Ins"), ("auf", "Loc"), ("der", "Nom")][i % 3]
        sentences.append(tree(f"{marker}/ADP/2/case w{i}/NOUN/0/root"))
        sentences[-1].feats = ["_", f"Case={case}"]
    write_treebank(sentences, path := tmp_path / "invented.conllu")
    monkeypatch.setattr(asking, "LEAN", replace(training.LEAN, rate=3e-3, frozen=0, int8=False))
    answer = ask("mit w7", "w7", "case", language=path, model=tiny())
    assert answer.index[0] == "instrumental"
    assert sorted(answer.index) == ["instrumental", "locative", "nominative"]


def test_the_other_word_reaches_the_prompt(tiny, numbers, monkeypatch, trusting):
    monkeypatch.setattr(splits, "build", lambda *_, **__: numbers)
    options = {"language": "de", "model": tiny(), "train_size": 32}
    text = "Sie warten auf der Terrasse und essen."
    wait, eat = (
        ask(text, "Terrasse", "pp_attachment", other=verb, **options)
        for verb in ("warten", "essen")
    )
    assert not wait.equals(eat)


@pytest.mark.parametrize(
    "task, language, treebanks",
    [
        ("case", "is", tasks.languages()["is"]["treebanks"]),
        ("NOUN:Case", "fi", ["Finnish-TDT"]),
        ("noun_number", "English-EWT", ["English-EWT"]),
        (str(INPUTS / "items.csv"), "de", []),
    ],
)
def test_where_the_items_come_from(task, language, treebanks):
    assert tasks.find_task(task, language).treebanks == treebanks


@pytest.mark.parametrize(
    "word, task, more, cause",
    [
        ("Die", "caes", {}, "Did you mean 'case'"),
        ("Die", "case", {"language": "es"}, "no language 'es'. Choose from: de, is"),
        ("Die", "case", {"language": "German"}, "no language 'German'"),
        ("Die", "sample_gender", {"language": "Czech-PUD"}, "no language"),
        ("Mess", "case", {}, "'Mess' is not a word of"),
        ("", "case", {}, "'' is not a word of"),
        (3, "case", {}, "the word as a string"),
        ("Messer", "case", {}, "occurs 2 time.*occurrence=N"),
        ("Messer", "case", {"occurrence": 0}, "from 1 to 2"),
        ("Die", "pp_attachment", {}, "two words.*other="),
        ("Die", "pp_attachment", {"other": "stehen"}, "'stehen' is not a word of"),
        ("Die", "case", {"train_size": 0}, "train_size"),
    ],
)
def test_bad_questions(word, task, more, cause):
    with pytest.raises(InputError, match=cause):
        ask(TWICE, word, task, **{"language": "de"} | more)


def test_half_of_a_contraction_is_refused():
    sentence = read_treebank(INPUTS / "contraction.conllu")[0]
    fused = sentence.words[sentence.surface()[1].index(-1)]
    with pytest.raises(InputError, match="fused"):
        ask(sentence, fused, "case", language="de")

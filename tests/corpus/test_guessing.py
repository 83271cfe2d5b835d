from itertools import repeat
from pathlib import Path

import pytest

from helpers.library.corpus import datasets
from helpers.library.corpus.languages import is_english, other_language
from helpers.library.corpus.treebank import read_treebank

INPUTS = Path(__file__).parents[1] / "inputs"


@pytest.mark.parametrize(
    "text",
    [
        "Colorless green ideas sleep furiously.",
        "Slithy toves gimbled mimsily near the wabe.",
        "Wugs blick.",
        "Hi",
        "José García",
        "https://example.org/der/hund/und/die/katze",
        "😀😀",
        "",
    ],
)
def test_nonsense_names_and_addresses_pass_as_english(text):
    assert is_english([text]) and other_language(text) == ""


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Der Hund jagt die kleine Katze.", "German"),
        ("DER HUND JAGT DIE KLEINE KATZE.", "German"),
        ("El perro come.", "Spanish"),
        ("Koira juoksee puistossa.", "Finnish"),
        ("Le chat dort.", "French"),
        ("Собака спит.", "Russian"),
        ("猫が寝る。", "Japanese"),
        ("他在2010年买了一本书。", "Chinese"),
    ],
)
def test_an_everyday_sentence_is_named(text, name):
    assert other_language(text) == name and not is_english([text])


@pytest.mark.parametrize(
    ("text", "other"),
    [
        ("Farblose grüne Ideen schlafen wütend.", ""),
        ("Sie liest „The Lord of the Rings“ in der Bahn, weil sie Zeit hat.", ""),
        ("123", ""),
        ("The keys are on the table.", "English"),
        ("La niña compró dos libros en la tienda.", "Spanish"),
    ],
)
def test_another_language_can_be_expected(text, other):
    assert other_language(text, "de") == other
    assert other_language(text, "quc") == ""


def test_a_doubtful_sentence_is_guessed_at_but_not_named():
    assert not is_english(["Wir backen Brot."]) and other_language("Wir backen Brot.") == ""


def test_treebanks():
    english = sorted(INPUTS.glob("english-*.conllu"))
    others = ["parzu-full-stop-is-a-root.conll", "turkish-dotted-i.conllu"]
    assert [is_english(read_treebank(path)) for path in english] == [True, True]
    assert not any(is_english(read_treebank(INPUTS / name)) for name in others)
    assert is_english(datasets.showcase()) and is_english(datasets.load_treebank("sample").train)


def test_only_the_first_texts_are_looked_at():
    assert is_english(repeat("The dog barks."))

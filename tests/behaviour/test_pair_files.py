import pandas as pd
import pytest
from support import INPUTS

from helpers import InputError
from helpers.library.behaviour import pair_files
from helpers.library.behaviour.pair_files import read_pairs
from helpers.library.corpus import download, given
from helpers.library.store import memo


def sides(table):
    return list(zip(table.good, table.bad, strict=True))


@pytest.mark.parametrize(
    "name, good, bad",
    [
        ("czech-windows-1250", "Děti čtou příběh o řece.", "Děti čte příběh o řece."),
        ("other-column-names", "Ben eve geldim.", "Ben eve geldin."),
        ("invisible-characters-in-pairs", "The children are here.", "The children is here."),
        (
            "starred-bad-sentences",
            "The lamp near the windows flickers.",
            "The lamp near the windows flicker.",
        ),
        (
            "turkish-windows-1254",
            "Kızlar dağın yanında şarkı söylüyor.",
            "Kızlar dağın yanında şarkı söylüyorum.",
        ),
    ],
)
def test_awkward_sheets(name, good, bad):
    assert sides(read_pairs(INPUTS / f"{name}.csv"))[0] == (good, bad)


@pytest.mark.parametrize(
    "pair, expected",
    [
        (("?A b", "\u200b?* A c"), ("A b", "A c")),
        (("* A b", "* A c"), ("* A b", "* A c")),
        (("#one’s “b”", "#one’s “c”"), ("#one’s “b”", "#one’s “c”")),
        (("a\u200bb می\u200cروم", "北\u200b京"), ("a b می\u200cروم", "北京")),
    ],
)
def test_marks_and_invisible_characters(pair, expected):
    assert sides(read_pairs([pair])) == sides(read_pairs(read_pairs([pair]))) == [expected]


def test_other_columns_are_kept():
    assert list(read_pairs(INPUTS / "pairs-with-item-numbers.csv")["item"]) == ["7", "9"]
    found = read_pairs(INPUTS / "paradigm-instead-of-uid.jsonl")
    assert (list(found.paradigm), list(found.pair_ID)) == (["number", "reflexive"], [0, 1])


def test_columns_can_be_named(tmp_path):
    (path := tmp_path / "a.csv").write_text("Nein,Ja,good\nb,a,1\n")
    found = read_pairs(path, good="Ja", bad="nein")
    assert found.to_dict("records") == [{"bad": "b", "good": "a", "good_column": "1"}]
    for source in (path, pd.read_csv(path)):
        with pytest.raises(InputError, match="Nein, Ja, good"):
            read_pairs(source)


def test_a_sentence_is_kept_beside_its_text():
    [sentence] = given.as_sentences(["# Birds sing."])
    found = read_pairs([(sentence, "*Birds sings."), ("A b", "A c")])
    assert sides(found)[0] == ("# Birds sing.", "Birds sings.")
    assert list(found.good_sentence_) == [sentence, None] and "bad_sentence_" not in found
    pd.testing.assert_frame_equal(read_pairs(found), found)
    assert "good_sentence_" not in read_pairs(found.assign(good="Edited."))


def test_a_folder_of_several_layouts(tmp_path):
    (tmp_path / "a.txt").write_text("True\tx\nFalse\ty\nFalse\tz\n")
    (tmp_path / "b.csv").write_text("good,bad,Condition\nx,y,own\n")
    (tmp_path / "c.jsonl").write_text('{"sentence_good": "x", "sentence_bad": "y", "UID": "uid"}')
    (tmp_path / "README.txt").write_text("Mine.")
    found = read_pairs(tmp_path)
    assert sides(found) == [("x", "y"), ("x", "z"), ("x", "y"), ("x", "y")]
    assert list(found.condition) == ["a", "a", "own", "uid"]


@pytest.mark.parametrize(
    "name, content, cause",
    [
        ("a.txt", "True\tx\nTrue\ty\nFalse\tz", "line 1: in CLAMS"),
        ("a.txt", "True\tx\nFalse\ty\nTrue\tz", "line 3: in CLAMS"),
        ("a.jsonl", '{"good": "a", "bad": "b"}\n{"a": 1}', "line 2: the good"),
        ("a.jsonl", '{"good": "a", "bad": "b"}\n[1]', "line 2: each line"),
        ("a.csv", "good,bad\na,*", "line 2: the bad"),
        ("a.csv", "good,bad,Bad\na,b,c", "twice"),
        ("a.csv", "source_sentence,target_sentence\na,b", "are: source_sentence"),
    ],
)
def test_faults_are_named(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        read_pairs(tmp_path / name)


def test_published_layouts_have_the_grammatical_side_as_good(mirror):
    def published(owner):
        [path] = download.fetch_all(owner)
        return read_pairs(path)

    def share(texts, words):
        return sum(w.lower() in t.lower() for t, w in zip(texts, words, strict=True)) / len(texts)

    clams, russian, turkish, chinese = map(published, ("aaron", "RussianNLP", "ezgi", "Yixiao"))
    assert list(map(len, (clams, russian, turkish, chinese))) == [140, 1000, 1000, 1000]
    assert " sind " in clams.good[0] and " ist " in clams.bad[0]
    assert share(russian.good, russian.source_word) > 0.9 > share(russian.bad, russian.source_word)
    assert share(turkish.good, turkish.good_cue) > share(turkish.bad, turkish.good_cue)
    assert chinese.bad.str.contains("吗").all() and not chinese.good.str.contains("吗").any()


def test_blimp_whole(mirror):
    sizes = read_pairs("blimp").condition.value_counts(sort=False)
    assert sizes.tolist() == [1000] * 67
    assert sizes.index[0] == "regular_plural_subject_verb_agreement_1"
    with pytest.raises(InputError, match="anaphor_gender_agreement"):
        pair_files.blimp(["anaphor_gender"])


def test_published_sets_by_name_and_one_paradigm_fetches_no_other(mirror):
    with memo.using(memo.Store()) as store:
        one = read_pairs("blimp:anaphor_gender_agreement")
    assert len(one) == 1000 and set(one.condition) == {"anaphor_gender_agreement"}
    assert len(store.downloads) == 1
    assert len(read_pairs("gulordava")) == 1600 and len(read_pairs("sample")) == 20

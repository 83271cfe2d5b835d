import contextlib
import gzip
import re

import conllu
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import INPUTS, heads

import helpers
from helpers.library.corpus import text
from helpers.library.corpus.sentence import Sentence, tree_fault
from helpers.library.corpus.treebank import format_treebank, parse_treebank

CLEAN = "1\tBrücken\t_\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\trosten\t_\tVERB\t_\t_\t0\troot\t_\t_\n\n"


def test_ranges_and_empty_nodes_are_not_words():
    first, second = helpers.read_treebank(INPUTS / "contraction.conllu")
    assert (first.words, first.heads) == (["Owls", "do", "n't", "swim"], [4, 4, 4, 0])
    assert (first.text, len(second)) == ("Owls don't swim", 6)


def test_windows_file():
    assert [s.words for s in helpers.read_treebank(INPUTS / "windows.conllu")] == [
        ["Ferries", "rust", "."]
    ] * 2


@pytest.mark.parametrize(
    "name, message",
    [
        ("cycle", r"cycle.conllu, line 7, sentence 'loop'.*cycle"),
        ("bad-head", r"bad-head.conllu, line 7, sentence 'far'.*head 7"),
    ],
)
def test_broken_trees_are_located(name, message):
    with pytest.raises(helpers.InputError, match=message):
        helpers.read_treebank(INPUTS / f"{name}.conllu")


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_any_way_of_saving_gives_the_same(tmp_path, encoding, newline, pack):
    (path := tmp_path / "text.conllu").write_bytes(
        pack(CLEAN.replace("\n", newline).encode(encoding))
    )
    assert helpers.read_treebank(path) == parse_treebank(CLEAN)


def test_another_code_page_is_found(tmp_path):
    words = "Мосты ржавеют над рекой".split()
    text = "".join(f"{i + 1}\t{word}\t_\t_\t_\t_\t{i}\tdep\t_\t_\n" for i, word in enumerate(words))
    (path := tmp_path / "a.conllu").write_bytes(text.encode("cp1251"))
    assert helpers.read_treebank(path)[0].words == words


def test_conll_x_gets_universal_tags():
    [sentence] = parse_treebank(
        "1\tGo\t_\tVB\tVB\t_\t0\troot\t0\troot\n2\t.\t_\t.\t.\t_\t1\tpunct\t1\tp\n"
    )
    assert (sentence.upos, sentence.deps, sentence.misc) == (
        ["VERB", "PUNCT"],
        ["_"] * 2,
        ["_"] * 2,
    )


@pytest.mark.parametrize(
    "content, cause",
    [
        ("", "no sentences"),
        (CLEAN.replace("\t2\t", "\t0\t"), "line 2.*second word"),
        (CLEAN.replace("\t2\t", "\t_\t"), "line 1.*not a number"),
        (CLEAN.strip() + "\n" + CLEAN, "line 3.*blank line"),
        ("1\tword\n", "line 1.*10 tab-separated"),
        ("1-9" + "\t_" * 9 + "\n" + CLEAN, "line 1.*1-9"),
        ("".join(f"{i + 1}\tw\t_\t_\t_\t_\t{i}\t_\t_\t_\n" for i in range(2001)), "limit of 2000"),
    ],
    ids=range(7),
)
def test_faults_are_named(content, cause):
    with pytest.raises(helpers.InputError, match=cause):
        parse_treebank(content)


def test_size_limit_holds_after_unzipping(tmp_path):
    (path := tmp_path / "a.gz").write_bytes(gzip.compress(b" " * (3 << 20)))
    with pytest.raises(helpers.InputError, match="limit of 1 MiB"):
        text.read_bytes(path, limit=1 << 20)


@given(heads(), st.data())
def test_round_trip(tree_heads, data):
    word = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1)
    sentence = Sentence.of([data.draw(word) for _ in tree_heads], tree_heads, "x")
    assert parse_treebank(format_treebank([sentence])) == [sentence]


@given(st.integers(0, len(CLEAN)), st.integers(0, 5), st.text("\t\n-.#0129_a ²", max_size=4))
def test_damage_gives_a_tree_or_a_clear_error(at, cut, noise):
    with contextlib.suppress(helpers.InputError):
        for s in parse_treebank(CLEAN[:at] + noise + CLEAN[at + cut :]):
            assert tree_fault(s.heads) is None if s.has_tree else not any(s.heads)


def test_agrees_with_the_conllu_library(mirror):
    path = next(mirror.rglob("fi_tdt-ud-dev.conllu"))
    theirs, ours = conllu.parse(path.read_text()), helpers.read_treebank(path)
    assert [s.heads for s in ours] == [
        [t["head"] for t in s if isinstance(t["id"], int)] for s in theirs
    ]
    assert [s.text.split() for s in ours] == [s.metadata["text"].split() for s in theirs]
    assert parse_treebank(format_treebank(ours)) == ours


def test_odd_words_are_one_word_each():
    sentences = helpers.read_treebank(INPUTS / "odd-words.conllu")
    assert [len(s) for s in sentences] == [3, 3, 4, 2, 3]
    assert (sentences[0].words[0], sentences[1].words[1]) == ("12 000", "\u200b")


def test_punctuation_that_is_a_second_root_hangs_from_the_real_one():
    [sentence] = helpers.read_treebank(INPUTS / "parzu-full-stop-is-a-root.conll")
    assert sentence.heads == [2, 0, 2, 2]
    assert (sentence.relations[3], sentence.upos[3]) == ("punct", "PUNCT")
    [quoted] = parse_treebank("1 „ _ _ _ _ 0 root\n2 Geh _ _ _ _ 0 root\n3 “ _ _ _ _ 0 root\n")
    assert quoted.heads == [2, 0, 2]


def test_corenlps_seven_columns():
    [sentence] = helpers.read_treebank(INPUTS / "corenlp-seven-columns.conll")
    assert (sentence.heads, sentence.relations) == ([2, 0, 2], ["nsubj", "root", "punct"])
    assert (sentence.upos, sentence.feats) == (["NOUN", "VERB", "PUNCT"], ["_"] * 3)
    with pytest.raises(helpers.InputError, match="line 4.*expected 10"):
        parse_treebank(CLEAN + "1\tGo\t_\tVERB\t_\t_\t0\n")


def test_conllu_plus_is_read_by_its_declared_columns():
    [sentence] = helpers.read_treebank(INPUTS / "conllu-plus-extra-column.conllu")
    assert (sentence.words, sentence.heads) == (["Otters", "swim"], [2, 0])
    assert "global.columns" not in format_treebank([sentence])
    [other] = parse_treebank("# global.columns = ID HEAD FORM\n\n1\t2\tOtters\n2\t0\tswim\n")
    assert (other.words, other.heads) == (sentence.words, sentence.heads)


@pytest.mark.parametrize(
    "old, new, written",
    [
        ("", "", "Otters swim, mostly."),
        ("# text", "# note", "Otters swim, mostly."),
        ("_char", "", "Otters swim, mostly."),
        ("_char|swim,", "", "Otters swim , mostly ."),  # the comment is of another sentence
    ],
)
def test_spacing_comes_from_offsets_or_from_the_text(old, new, written):
    content = (INPUTS / "stanza-offsets-for-spacing.conllu").read_text()
    [sentence] = parse_treebank(re.sub(old, new, content))
    assert sentence.text == written


def test_spacing_after_a_multiword_token():
    rows = ["1 Go _ _ _ _ 0 root", "2-3 don't _ _ _ _ _ _", "2 do _ _ _ _ 1 aux"]
    rows += ["3 not _ _ _ _ 1 advmod", "4 ! _ _ _ _ 1 punct"]
    [sentence] = parse_treebank("\n".join(["# text = Go don't!", *rows]))
    assert sentence.text == "Go don't!"


def test_japanese_is_written_without_spaces():
    [sentence] = helpers.read_treebank(INPUTS / "japanese-no-spaces.conllu")
    assert sentence.text == "猫が魚を食べました。"


@pytest.mark.parametrize(
    "file, trees",
    [
        ([[0, 1, 2, 3, 4], [0, 1]], [False, False]),  # a tagger's
        ([[0, 0, 0], [2, 0]], [False, True]),
        ([[0, 1, 2], [0, 1]], [True, True]),
        ([[0, 1, 2, 3, 4], [2, 0, 2]], [True, True]),  # trees without labels
    ],
)
def test_which_heads_are_trees(file, trees):
    written = format_treebank(Sentence.of(["w"] * len(found), found, "x") for found in file)
    sentences = parse_treebank(written)
    assert [s.has_tree for s in sentences] == trees
    assert [s.has_tree for s in parse_treebank(format_treebank(sentences))] == trees


def test_a_chain_with_relations_is_a_tree():
    words, chain = ["Keep", "trying", "eating", "figs"], [0, 1, 2, 3]
    assert Sentence.of(words, chain, relations=["root", "xcomp", "xcomp", "obj"]).has_tree
    assert Sentence.of(words, [0, 1, 1, 3]).has_tree
    assert not Sentence.of(words, chain).has_tree


def test_a_repeated_cell_is_kept_once():
    first, second = parse_treebank(CLEAN * 2)
    assert first.words[0] is second.words[0] and first.upos[0] is second.upos[0]

"""A file that is read in parts, or from the cache, gives what a small one does."""

import tracemalloc

import pytest

import helpers
from helpers.library.corpus import datasets, text, treebank

FILLER = "plain words\n" * 200_000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_accents_that_come_late_and_often(encoding):
    whole = FILLER + "Die Brücke führt über den Fluß.\n" * 50_000
    assert text.decode(whole.replace("\n", "\r\n").encode(encoding), "a.txt") == whole


def test_a_late_fault_has_its_line():
    for fault, cause in ((b"\xff", "not utf-8"), (b"\0", "NUL")):
        with pytest.raises(helpers.InputError, match=f"line 200001: .*{cause}"):
            text.decode(FILLER.encode() + fault + FILLER.encode(), "a.txt", encoding="utf-8")


@pytest.fixture
def large(tmp_path):
    sentences = datasets.showcase()
    sentences[-1].words[0] = "🙂"  # one such letter makes a string take four bytes for each
    (path := tmp_path / "large.conllu").write_text(treebank.format_treebank(sentences) * 300)
    return path


def test_the_cache_gives_the_same_sentences_and_sees_an_edit(large, empty_cache):
    first = helpers.read_treebank(large)
    assert helpers.read_treebank(large) == first == treebank.parse_treebank(large.read_text())
    large.write_text(large.read_text().replace("🙂", "🙃"))
    assert helpers.read_treebank(large)[-1].words[0] == "🙃"


def test_a_real_treebank_takes_at_most_five_times_its_size(ewt, tmp_path, monkeypatch):
    monkeypatch.setattr(treebank, "_WORTH_KEEPING", range(0))  # as for the largest files
    path = datasets.ud.fetch_ud("English-EWT")["train"]
    size = len(text.read_bytes(path))
    tracemalloc.start()
    try:
        helpers.read_treebank(path)
        assert tracemalloc.get_traced_memory()[1] < 5 * size
    finally:
        tracemalloc.stop()

"""A chapter is skipped only if running it again would change nothing."""

import os

import pandas as pd
import pytest
from support import colorless, parameters

import helpers
from helpers.library.corpus import datasets
from helpers.library.store import paths
from helpers.machinery.folder import RunFolder
from helpers.machinery.running import record
from helpers.machinery.running.chapters import PAGES
from helpers.machinery.running.notebook import Run
from helpers.machinery.running.settings import resolve


@pytest.fixture
def folder(tmp_path):
    return RunFolder(tmp_path / "run")


@pytest.fixture
def after(folder, monkeypatch):
    """Records a chapter as made, and gives a function that says if it is still unchanged."""

    def made(name, **given):
        chapter, base = PAGES[name], {"profile": "sample", "out": folder.path, **given}
        run = Run(chapter, resolve(base))
        for table in chapter.tables[:1]:
            run.save(table, pd.DataFrame({"value": [1]}))
        run.finish()
        folder.notebooks.mkdir(exist_ok=True)
        (folder.notebooks / chapter.source.name).write_text("as run")
        with folder.editing() as facts:
            stamp = record.stamp(chapter, run.settings, folder)
            facts[name].update(stamp=stamp, written=record.written(chapter, folder))

        def same(**changes):
            return record.is_unchanged(chapter, resolve(base | changes), folder)

        assert same() == run.settings.compute_missing
        return same

    return made


def test_only_a_chapters_own_parameters_count(after):
    same = after("03_validation")
    assert same() and same(punctuation="keep") and same(methods="probe")
    assert not same(candidates=3) and not same(profile="quick") and not same(device="cpu")


@pytest.mark.parametrize("name", ["treebank", "model", "ratings"])
def test_a_file_changed_in_a_named_folder_counts_even_at_the_same_size_and_date(
    after, tmp_path, name
):
    (file := tmp_path / "own" / "a").parent.mkdir()
    file.write_text("first")
    same, before = after("05_anomaly", **{name: file.parent}), file.stat()
    assert same()
    while file.stat().st_ctime_ns == before.st_ctime_ns:
        file.write_text("other")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not same()


def test_a_table_that_was_edited_or_removed_is_made_again(after, folder):
    same = after("01_datasets")
    folder.write("corpus", pd.DataFrame({"value": [2]}))
    assert not same()
    folder.table("corpus").unlink()
    assert not same()


def test_an_edited_notebook_is_run_again(after, tmp_path, monkeypatch):
    source = PAGES["01_datasets"].source
    (copy := tmp_path / source.name).write_bytes(source.read_bytes())
    monkeypatch.setattr(paths, "NOTEBOOKS", tmp_path)
    same = after("01_datasets")
    copy.write_bytes(source.read_bytes().replace(b"import helpers", b"import helpers, os"))
    assert not same()


def test_a_newer_model_counts(after, monkeypatch):
    same = after("04_probes")
    monkeypatch.setattr(record, "cached_commit", lambda *_: "newer")
    assert not same()


def test_the_verdict_follows_the_other_chapters(after, folder):
    same = after("10_verdict")
    assert same()
    folder.write("findings-05", pd.DataFrame({"value": [1]}))
    assert not same()


def test_a_file_that_a_task_file_names_counts(after, tmp_path):
    (tmp_path / "task.yaml").write_text("items: my.csv")
    (tmp_path / "my.csv").write_text("first")
    same = after("07_tasks", tasks=tmp_path / "task.yaml")
    (tmp_path / "my.csv").write_text("second")
    assert not same()


def test_without_computing_nothing_is_skipped(after):
    assert not after("08_prompting", compute_missing=False)()


@pytest.mark.parametrize("name", ["model", "treebank", "ratings"])
@pytest.mark.parametrize("file", ["a", "added"])
def test_a_folder_that_changes_sets_aside_all_that_read_it(after, folder, tmp_path, name, file):
    (own := tmp_path / "own").mkdir()
    (own / "a").write_text("first")
    after("03_validation", **{name: own})
    after("05_anomaly", **{name: own})
    (own / file).write_text("second")
    Run(PAGES["05_anomaly"], resolve({"profile": "sample", "out": folder.path, name: own}))
    earlier = RunFolder(folder.path / "earlier" / "1")
    assert list(earlier.chapters()) == ["03_validation", "05_anomaly"]
    assert earlier.read("conditions") is not None and folder.read("validation") is None


@pytest.mark.parametrize("file", ["notebooks/01_datasets.ipynb", "results/corpus.csv"])
def test_a_file_that_the_user_edited_is_not_overwritten(after, folder, file):
    after("01_datasets")
    settings = resolve({"profile": "sample", "out": folder.path})
    coming = {"01_datasets": record.facts_of(PAGES["01_datasets"], settings)}
    record.make_room(folder, coming, settings, print)
    assert not (folder.path / "earlier").exists()
    (folder.path / file).write_text("mine")
    record.make_room(folder, coming, settings, print)
    assert (folder.path / "earlier" / "1" / file).read_text() == "mine"


@pytest.mark.slow
def test_the_command_says_what_it_skips_and_notices_an_edited_treebank(tmp_path, folder):
    sentences, path = datasets.showcase(), tmp_path / "own.conllu"
    command = ["run", "1", "--profile", "sample", "--no-book", "--out", folder.path]
    said, sizes = [], []
    for kept in (sentences, None, sentences[:-3]):
        if kept:
            helpers.write_treebank(kept, path)
        done = colorless(*command, *parameters(treebank=path))
        assert done.returncode == 0 and "ERROR" not in done.stderr, done.stderr
        said.append(done.stdout)
        sizes.append(folder.read("corpus").sentences.sum())
    assert "[2/2] index took" in said[0] and "To do: 01_datasets, index." in said[2]
    assert "kept: 01_datasets, index." in said[1] and "To do: nothing." in said[1]
    assert sizes[0] == sizes[1] == sizes[2] + 3

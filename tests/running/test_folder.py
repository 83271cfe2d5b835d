"""A folder never holds results that disagree, and nothing in it is lost."""

import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import colorless

from helpers import InputError
from helpers.library.intervals import Estimate, interval
from helpers.library.store import memo, paths
from helpers.machinery.folder import RunFolder
from helpers.machinery.running import comparison, record
from helpers.machinery.running.chapters import PAGES, SWEEP, plan
from helpers.machinery.running.notebook import Run
from helpers.machinery.running.settings import resolve

TABLE = pd.DataFrame({"value": [1]})


@pytest.fixture
def begin(tmp_path, monkeypatch):
    monkeypatch.delenv("COLORLESS_HEADLESS", raising=False)
    return lambda name, **given: Run(
        PAGES[name], resolve({"profile": "sample", "out": tmp_path / "run", **given})
    )


@pytest.fixture
def folder(begin):
    """As after a whole run."""
    for chapter in plan([]):
        run = begin(chapter.name)
        for table in chapter.tables:
            run.save(table, TABLE)
        run.finish()
    run.folder.html.mkdir()
    return run.folder


def numbers(folder):
    return sorted(int(name[:2]) for name in folder.chapters() if int(name[:2]) <= 10)


def test_another_model_sets_aside_what_used_the_first(folder, begin, capsys):
    begin("04_probes", model="gpt2")
    earlier = RunFolder(folder.path / "earlier" / "1")
    assert numbers(folder) == [1, 4, 7, 8, 9] and numbers(earlier) == [2, 3, 4, 5, 6, 10]
    assert folder.read("conditions") is None and earlier.read("conditions").equals(TABLE)
    assert earlier.html.exists() and folder.read("prompting").equals(TABLE)
    assert "model was 'distilbert-base-uncased' and is now 'gpt2'" in capsys.readouterr().err


@pytest.mark.parametrize("given", [{}, {"device": "cpu"}, {"candidates": 3}, {"methods": "probe"}])
def test_a_setting_that_a_chapter_does_not_depend_on_moves_nothing(folder, begin, given):
    begin("04_probes", **given)
    assert numbers(folder) == list(range(1, 11)) and not (folder.path / "earlier").exists()


def test_an_edited_file_counts_as_a_change(begin, tmp_path):
    (path := tmp_path / "own.conllu").write_text("first")
    begin("02_substitution", treebank=path).finish()
    path.write_text("second")
    assert numbers(begin("01_datasets", treebank=path).folder) == [1]


@pytest.mark.parametrize(
    "chapter, name", [("12_agreement", "more_english"), ("16_languages", "language_treebanks")]
)
def test_a_file_in_a_list_counts_too(tmp_path, chapter, name):
    path, found = tmp_path / "own.conllu", []
    for text in ("first", "second"):
        path.write_text(text)
        found.append(record.facts_of(PAGES[chapter], resolve({name: [str(path)]}))["checksums"])
    assert found[0][str(path)] != found[1][str(path)]


def test_a_file_that_the_new_run_reads_stays_in_place(folder, begin):
    (probe := folder.path / "probes" / "m-distance-01.safetensors").parent.mkdir()
    probe.write_text("weights")
    begin("04_probes", probes=probe.parent)
    assert probe.exists() and (folder.path / "earlier/1/probes" / probe.name).exists()


def test_a_sweep_does_not_overwrite_a_chapters_tables(folder):
    settings = resolve({"profile": "sample", "out": folder.path})
    record.make_room(folder, {"sweep": record.facts_of(SWEEP, settings)}, settings, print)
    assert numbers(folder) == [1, 2, 3, 5, 6, 7]


def test_a_table_that_is_no_longer_written_is_removed(folder, begin, capsys):
    run = begin("01_datasets")
    run.save("corpus", TABLE)
    run.finish()
    assert folder.read("chain") is None and "chain.csv" in capsys.readouterr().err


def test_an_overtaken_notebook_cannot_write(begin):
    first = begin("05_anomaly")
    begin("04_probes", rank=4)
    with pytest.raises(InputError, match="other settings"):
        first.save("steps", TABLE)


def test_a_second_run_is_locked_out(folder, begin):
    with folder.locked():
        done = colorless("run", "7", "--profile", "sample", "--out", folder.path)
        with pytest.raises(InputError, match="Another run"):
            begin("01_datasets")
    assert done.returncode == 2 and "Another run is writing" in done.stderr


@pytest.mark.parametrize("text", ["", '{"made_by": "colorless", "for', '{"made_by": "colorless"}'])
def test_a_damaged_record_is_named_with_a_way_out(folder, text):
    (folder.path / "run.json").write_text(text)
    folder.measurements.mkdir()
    with pytest.raises(InputError, match="run.json is damaged.*--out.*sweeps="):
        folder.check()


def test_only_our_own_folder_is_written_to(tmp_path):
    (tmp_path / "run.json").write_text("{}")
    with pytest.raises(InputError, match="not made by colorless"), RunFolder(tmp_path).editing():
        pass


def test_only_declared_names_are_written_and_read(begin):
    run, size = begin("05_anomaly"), Estimate(0.2, 0.1, 0.3)
    run.finding("drop_all", size)
    run.finish()
    found = run.earlier_findings()
    assert found["drop_all"] == size and "drop_all" in found
    assert math.isnan(found["pet_lean de case"].value) and "drop_parser" not in found
    for name in ("drop_al", "pet_lean de csae", "pet_leen context", "case dee"):
        with pytest.raises(InputError, match="not declared"):
            found[name]
    with pytest.raises(InputError, match="not declared"):
        run.finding("loss_det", size)  # another chapter's
    with pytest.raises(InputError, match="table of 05_anomaly"):
        run.save("prompting", TABLE)


def test_two_runs_side_by_side(begin, tmp_path):
    for name, rank, size in (("a", 4, 0.25), ("b", 8, 0.5)):
        run = begin("05_anomaly", out=tmp_path / name, rank=rank)
        run.finding("drop_all", Estimate(size, 0.1, 0.6))
        run.finding("drop_own" if name == "a" else "rare_words", Estimate(0.1, math.nan, math.nan))
        run.finish()
    done = colorless("compare", "a", "b", cwd=tmp_path)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert "rank 4 8" in lines and not [line for line in lines if line.startswith(("out", "seed"))]
    assert "05 drop_all 0.250 [0.100, 0.600] 0.500 [0.100, 0.600]" in lines
    assert "05 drop_own 0.100 not run" in lines
    assert "04 probe_uuas" in comparison.report(tmp_path / "a", Path("published"))
    for published in (paths.PUBLISHED, paths.DATA):
        assert "not run" not in comparison.report(published, Path("published"))
    with pytest.raises(InputError, match="not the folder of a run"):
        comparison.report(tmp_path / "a", tmp_path / "c")


def test_findings_with_equal_figures_keep_their_own_items(begin):
    run = begin("05_anomaly")
    first, second = np.arange(200) != 3, np.arange(200) != 150
    with memo.using(run.store):
        one = run.finding("drop_all", interval(first))
        assert run.finding("drop_parser", interval(second)) == one
        run.finding("rare_words", Estimate(*one))  # which of the two it copies cannot be told
        run.finding("drop_jabberwocky", Estimate(*interval(first & second)))
    run.finish()
    items = run.folder.read(run.chapter.items_table)
    wrong = items[items.part == 0].groupby("finding").item.agg(list).to_dict()
    assert wrong == {"drop_all": [3], "drop_parser": [150], "drop_jabberwocky": [3, 150]}


def test_a_change_is_paired_only_where_the_items_are_the_same(begin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = np.random.default_rng(0).random(200) < 0.5
    second, clusters = first | (np.arange(200) % 20 == 0), np.arange(200) // 2

    def finished(out, values, **given):
        run = begin("05_anomaly", out=out, **given)
        with memo.using(run.store):
            run.finding("drop_all", interval(values, clusters=clusters))
            run.finding("drop_parser", interval(values[: 100 + values.sum()]))  # of other items
            run.finding("rare_words", interval(first))
        run.finish()
        shown = []
        comparison.show_change(run.chapter, run.settings, shown.append)
        return run.folder, "".join(own.data for own in shown)

    assert finished("alone", second, rank=8)[1] == ""
    plain, _ = finished("runs/sample", first)
    changed, opening = finished("b", second, rank=8)
    found = comparison.findings(plain, changed, PAGES["05_anomaly"]).set_index("finding").change
    assert found["drop_all"] == pytest.approx(interval(second, minus=first, clusters=clusters))
    assert found["drop_all"].low > 0 and found["drop_parser"] is None
    assert "2 of this page&#x27;s 3 findings" in opening and "rare words" not in opening
    assert "changes none" in finished("c", first, rank=8)[1]

    others, _ = finished("d", second, test_sentences=100)
    assert comparison.findings(plain, others, PAGES["05_anomaly"]).change.isna().all()
    assert finished("runs/sample", second, rank=8)[1] == opening  # from the results set aside

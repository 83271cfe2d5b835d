import html
import re
import shutil
import subprocess
import symtable
import sys
from itertools import pairwise

import nbformat
import pandas as pd
import papermill
import pytest
from support import INPUTS, ROOT, colorless, parameters

import helpers
from helpers.library.corpus import datasets
from helpers.library.store import paths
from helpers.machinery.folder import RunFolder
from helpers.machinery.running import chapters, outputs, runner
from helpers.machinery.running.notebook import Run
from helpers.machinery.running.settings import FIELDS, Settings, resolve

PAGES = chapters.PAGES
TABLES = {
    "probes": "model layer probe split metric value",
    "conditions": "model probe condition subset sentences uuas_original uuas drop_low drop_high",
    "relations": "model condition relation word_classes edges original substituted",
    "prompting": (
        "model language task labels verbalizer method seed test_items accuracy macro_f1 majority"
        " seconds"
    ),
    "claims": "claim paper ours low high verdict",
    "minimal_pairs": "model dataset language condition items accuracy low high",
    "difficulty": "model language measure group items real nonsense drop low high",
    "causal": "model language feature layer condition method items effect ceiling low high",
    "languages": "model language trained_on metric value low high",
    "report": "model language section measure items value low high",
    "interventions": "model language feature layer condition edit items effect low high",
}


@pytest.mark.parametrize("chapter", PAGES)
def test_committed_outputs_were_made_by_the_committed_code(chapter):
    notebook = nbformat.read(PAGES[chapter].source, 4)
    assert notebook.metadata.colorless.outputs_of == outputs.code_hash(notebook), (
        "run `make publish`"
    )
    assert not [
        out
        for cell in notebook.cells
        for out in cell.get("outputs", [])
        if out.output_type in ("stream", "error")
    ]


@pytest.mark.parametrize("chapter", PAGES)
def test_parameters_are_declared_and_never_shadowed(chapter):
    declared = set(papermill.inspect_notebook(str(PAGES[chapter].source)))
    cells = [c for c in nbformat.read(PAGES[chapter].source, 4).cells if c.cell_type == "code"]
    code = "\n".join(cell.source for cell in cells[1:])
    read = set(re.findall(r"(?<![\w/.])settings\.(\w+)", code)) - set(vars(Settings))
    assert read | {"profile", "out"} <= declared <= set(FIELDS)
    bound = {
        s.get_name()
        for s in symtable.symtable(code, chapter, "exec").get_symbols()
        if s.is_assigned() or s.is_imported()
    }
    assert not bound & set(FIELDS)
    assert set(PAGES[chapter].parameters) == declared


def code_cells(chapter):
    return [c for c in nbformat.read(chapter.source, 4).cells if c.cell_type == "code"]


def test_removed_cells_compute_no_statistic():
    statistics = r"(run\.finding|\.ratio|helpers\.(drop|score|compare|interval|accuracy))\("
    for cell in (cell for chapter in PAGES.values() for cell in code_cells(chapter)):
        if "remove-input" in cell.metadata.get("tags", []):
            assert not re.search(statistics, cell.source), cell.source


def test_each_table_has_one_writer():
    declared = [table for chapter in PAGES.values() for table in chapter.tables]
    assert len(declared) == len(set(declared))
    for chapter in PAGES.values():
        code = "".join(cell.source for cell in code_cells(chapter))
        assert set(re.findall(r'run\.save\(\s*"([^"]+)"', code)) == set(chapter.tables)


def test_committed_outputs_quote_no_corpus_sentence(ewt):
    pages = "".join(PAGES[chapter].source.read_text() for chapter in PAGES)
    assert not [s.id for s in ewt.test if len(s) > 6 and s.text in pages]


@pytest.mark.slow
@pytest.mark.parametrize("name", TABLES)
def test_result_tables(sample, name):
    for folder in (sample, ROOT / "data"):
        table = pd.read_csv(folder / "results" / f"{name}.csv")
        assert len(table) and set(TABLES[name].split()) <= set(table.columns)


@pytest.mark.slow
def test_the_record_and_the_ledger(sample):
    record = RunFolder(sample).record()["chapters"]
    assert (
        set(record) == set(PAGES)
        and len(record["04_probes"]["models"]["distilbert-base-uncased"]) == 40
    )
    claims = pd.read_csv(sample / "results" / "claims.csv")
    assert claims.ours.notna().any()
    assert (claims.ours.isna() == claims.verdict.isin(["not run", "not testable here"])).all()
    assert {name: facts["warnings"] for name, facts in record.items() if facts["warnings"]} == {}


def test_every_published_claim_is_measured_unless_it_needs_people():
    claims = pd.read_csv(ROOT / "data" / "results" / "claims.csv")
    missing = claims[claims[["ours", "low", "high"]].isna().any(axis=1)]
    assert missing.difference.tolist() == ["no human raters"] * 3


@pytest.mark.slow
def test_a_repeated_run_recomputes_nothing(sample, installed, tmp_path):
    entries = paths.entries()
    before = {path: path.stat().st_ino for path in entries.glob("*/*")}
    installed[1]("run", "probes", "--profile", "sample", "--no-book", "--out", tmp_path)
    assert {path: path.stat().st_ino for path in entries.glob("*/*")} == before
    assert (tmp_path / "results/probes.csv").read_text() == (
        sample / "results/probes.csv"
    ).read_text()


@pytest.mark.slow
def test_lab_copies_notebooks_and_keeps_edits(installed):
    home, run = installed
    (home / "mine").mkdir()
    (home / "mine" / "01_datasets.ipynb").write_text("edited")
    run("lab", "mine", "--no-launch")
    assert len(list((home / "mine").glob("*.ipynb"))) == len(chapters.CHAPTERS) + 1
    assert (home / "mine" / "01_datasets.ipynb").read_text() == "edited"
    assert (home / "mine" / "book" / "glossary.md").exists()


@pytest.mark.slow
def test_bare_papermill_refuses_a_misspelt_parameter(tmp_path):
    command = [
        sys.executable,
        "-m",
        "papermill",
        PAGES["01_datasets"].source,
        "out.ipynb",
        "-p",
        "profile",
        "sample",
    ]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0
    done = subprocess.run(
        [*command, "-p", "treebnk", "x"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "Did you mean 'treebank'" in done.stderr


@pytest.mark.slow
def test_a_failing_cell_names_its_chapter_and_keeps_finished_work(sample, tmp_path):
    folder = RunFolder(shutil.copytree(sample, tmp_path / "run"))
    kept = (folder.notebooks / "01_datasets.ipynb").read_text()
    settings = resolve(
        {"profile": "sample", "out": folder.path, "treebank": INPUTS / "cycle.conllu"}
    )
    with pytest.raises(runner.ChapterError, match="Chapter 01_datasets failed.*loop"):
        runner.execute(PAGES["01_datasets"], settings, folder)
    assert (folder.path / "earlier/1/notebooks/01_datasets.ipynb").read_text() == kept


@pytest.mark.slow
def test_a_readers_copy_runs_with_its_own_cells_and_parameters(tmp_path):
    notebook = nbformat.read(PAGES["10_verdict"].source, 4)
    notebook.cells[1].source += "\nprofile = 'sample'\nout = 'own'"
    last = 'import warnings\nwarnings.warn("soon gone", FutureWarning)\nrun.finish()'
    notebook.cells[3:] = [nbformat.v4.new_code_cell(last)]
    nbformat.write(notebook, path := tmp_path / "mine.ipynb")
    *needed, chapter = chapters.plan([str(path)])
    assert chapter.source == path and chapter.values == {"profile": "sample", "out": "own"}
    assert needed == [PAGES[name] for name in chapter.needs]
    folder = RunFolder(tmp_path / "run")
    runner.execute(chapter, resolve({"profile": "sample", "out": folder.path}), folder)
    warning, *_ = folder.chapters()["10_verdict"]["warnings"]
    assert re.search("FutureWarning.*: soon gone", warning)
    assert "soon gone" in (folder.notebooks / "10_verdict.ipynb").read_text()


@pytest.mark.slow
def test_a_users_text_stays_text_on_the_page(tmp_path, browser):
    sentences = datasets.showcase()
    for sentence in sentences:
        sentence.words[0] = "</script><b>$x$</b>**{eval}`1`**"
    helpers.write_treebank(sentences, path := tmp_path / "<i>own.conllu")
    done = colorless(
        *("run", "1", "2", "--profile", "sample", "--out", tmp_path / "run"),
        *parameters(treebank=path, conditions="llr"),
    )
    assert done.returncode == 0, done.stderr
    page = browser.new_page()
    for name in ("book/index", "notebooks/01_datasets", "notebooks/02_substitution"):
        page.goto((tmp_path / "run" / "html" / f"{name}.html").as_uri())
        assert sentences[0].words[0] in page.inner_text("article")
        assert page.locator("article b, .cell_output i").count() == 0


@pytest.mark.slow
def test_own_stimuli_are_scored_on_the_originals_trees(sample, tmp_path):
    texts = [sentence.text for sentence in datasets.showcase()[:12]]
    own_twins = [text.replace("e ", "o ", 1) if i % 2 else text for i, text in enumerate(texts)]
    pd.DataFrame({"Original": texts, "twin": own_twins}).to_csv(path := tmp_path / "a.csv", sep=";")
    settings = resolve({"profile": "sample", "out": tmp_path / "run", "stimuli": path})
    folder = RunFolder(tmp_path / "run")
    for name in ("05_anomaly", "06_errors"):
        runner.execute(PAGES[name], settings.but(conditions="llr", min_edges=3), folder)
    own = folder.read("conditions").query("condition == 'own' and probe == 'distance'").iloc[0]
    probe = helpers.load_probe(sample / f"probes/{own.model}-distance-{own.layer:02}.safetensors")
    expected = helpers.drop(helpers.compare(probe, path)).iloc[0]
    assert own[expected.index].tolist() == pytest.approx(expected.tolist(), abs=1e-6)
    assert own.sentences == 12 and "own" in set(folder.read("relations").condition)
    edges = folder.read("edges.csv.gz").query("probe == 'distance' and condition == 'llr'")
    llr = folder.read("conditions").iloc[0]
    assert edges.substituted.mean() == pytest.approx(llr.uuas, abs=1e-6)
    twins = helpers.read_treebank(folder.path / "twins" / "llr-0.conllu")
    assert set(edges.sentence_id) == {twin.id for twin in twins}


def test_the_banner_lists_what_the_reader_changed_and_the_foot_the_data(tmp_path, monkeypatch):
    def banner_of(run, *data):
        monkeypatch.setattr("helpers.machinery.running.notebook.display", (shown := []).append)
        run.banner(*data)
        return html.unescape(shown[0].data)

    given = {"profile": "sample", "out": tmp_path, "device": "cpu"}
    corpus = helpers.load_treebank("sample")
    run = Run(PAGES["04_probes"], resolve(given | {"punctuation": "keep", "layers": "2,4"}))
    banner = banner_of(run, corpus)
    assert "**Changed:** layers=2,4; punctuation=keep." in banner and "Data:" not in banner
    assert f"Data: {corpus.name}." in run.finish().data
    assert "punctuation=keep" in banner_of(Run(PAGES["index"], resolve(given)))
    assert "Changed" not in banner_of(Run(PAGES["04_probes"], resolve(given)), corpus)


@pytest.mark.parametrize("chapter", [c for c in PAGES.values() if c.study], ids=lambda c: c.name)
def test_a_chapter_has_exercises_and_says_how_to_start_its_explorers(chapter):
    cells = nbformat.read(chapter.source, 4).cells
    assert any("run.exercises(" in cell.source for cell in cells)
    for above, cell in pairwise(cells):
        if re.search(r"controls\.both\(", cell.source):
            assert "**Live version.**" in above.source, cell.source

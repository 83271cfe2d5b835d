"""What was written against, or stored by, release 55040e9 still works.

The archive holds a task file, its items, and a run folder with probes and model-labelled ratings:
colorless run 3 4 8 --profile sample --out run --no-book -p layers=2 -p rank=4 -p ranks=4
    -p conditions=llr -p tasks=task.yaml -p methods=majority,zero_shot -p verbalizers=terms
"""

import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from support import colorless

import helpers
from helpers.library.anomaly import ratings
from helpers.library.corpus import datasets
from helpers.library.store import memo
from helpers.machinery.folder import RunFolder

HERE = Path(__file__).parent


@pytest.fixture
def home(tmp_path):
    with tarfile.open(HERE / "made-by-55040e9.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_stored_files_open(home):
    old = RunFolder(home / "run")
    assert all(map(memo.read, old.measurements.glob("*/*"))) and len(old.chapters()) == 7
    assert ratings.read_all([old.path / "ratings"]).rating.tolist() == [5, 4, 2]
    probe = helpers.load_probe(next(old.path.glob("probes/*-distance-*")))
    stored = old.read("probes").query("probe == 'distance' and layer == 2 and split == 'test'")
    found = helpers.score(probe, datasets.load_treebank("sample").test)
    assert probe.spacing == "spaced"
    assert found.value.tolist() == pytest.approx(stored.value.tolist(), abs=0.01)


@pytest.mark.slow
def test_a_program_written_against_it_runs(home):
    done = subprocess.run([sys.executable, HERE / "program.py"], cwd=home, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    old, new = RunFolder(home / "run"), RunFolder(home / "new")
    assert set(old.chapters()["08_prompting"]["cells"]) <= set(
        new.chapters()["08_prompting"]["cells"]
    )
    assert new.read("attention").eval("pairs + checks").tolist() == [3]  # the ratings still fit
    assert (
        new.read("probes").query("probe == 'distance' and layer == 2").train_sentences.isna().all()
    )
    for table in old.results.glob("*.csv"):
        assert list(new.read(table.stem).columns)[: old.read(table.stem).shape[1]] == list(
            old.read(table.stem).columns
        )


@pytest.mark.slow
def test_a_run_into_its_folder_loses_nothing(home):
    before = {path.read_bytes() for path in (home / "run").rglob("*.*") if path.name != "run.json"}
    done = colorless("run", "1", "--profile", "sample", "--out", "run", "--no-book", cwd=home)
    assert done.returncode == 0 and "made by colorless 0.1.0" in done.stderr
    assert before - {b""} <= {path.read_bytes() for path in (home / "run").rglob("*.*")}

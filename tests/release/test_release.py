"""What earlier releases stored still opens.

Each archive holds a task file, its items, and a run folder with probes, made by that commit:
colorless run 3 4 8 --profile sample --out run --no-book -p layers=2 -p rank=4 -p ranks=4
    -p conditions=llr -p tasks=task.yaml -p methods=majority,zero_shot -p verbalizers=terms
The first also has model-labelled ratings. The second ran chapter 9 and the method in_place_plus
too, lacks its figures and most pages, and has two more probes with their scores on the sample.
"""

import tarfile
from pathlib import Path

import pandas as pd
import pytest
from support import colorless, parameters

import helpers
from helpers.library.anomaly import ratings
from helpers.library.store import memo
from helpers.machinery.folder import RunFolder
from helpers.machinery.running import comparison

VERSIONS = {"55040e9": "0.1.0", "68a4ab5": "0.2.0"}


@pytest.fixture
def unpacked(tmp_path):
    def unpack(commit):
        with tarfile.open(Path(__file__).with_name(f"made-by-{commit}.tar.gz")) as archive:
            archive.extractall(tmp_path, filter="data")
        return RunFolder(tmp_path / "run")

    return unpack


@pytest.mark.parametrize("commit", VERSIONS)
def test_stored_files_open(unpacked, commit):
    old = unpacked(commit)
    assert all(map(memo.read, old.measurements.glob("*/*"))) and len(old.chapters()) >= 7
    probe = helpers.load_probe(next(old.path.glob("probes/*-distance-*")))
    stored = old.read("probes").query("probe == 'distance' and layer == 2 and split == 'test'")
    found = helpers.score(probe, helpers.load_treebank("sample").test)
    assert probe.spacing == "spaced"
    assert found.value.tolist() == pytest.approx(stored.value.tolist(), abs=0.01)
    assert f"{stored.value.iloc[0]:.3f}" in comparison.report(old.path, Path("published"))


@pytest.mark.parametrize("name", ["labelled", "edited"])
def test_other_probes_score_as_they_did(unpacked, tmp_path, name):
    unpacked("68a4ab5")
    model = helpers.Model("distilbert-base-uncased")
    model = model.edited(1, lambda x: x * 0.5) if name == "edited" else model
    probe = helpers.load_probe(tmp_path / f"{name}.safetensors", model=model)
    found = helpers.score(probe, helpers.load_treebank("sample").test).value
    assert found.tolist() == pytest.approx(pd.read_csv(tmp_path / f"{name}.csv").value, abs=0.01)


def test_a_renamed_method_opens_under_its_present_name(unpacked):
    old = unpacked("68a4ab5")
    assert "in_place_plus" in old.table("prompting").read_text()
    assert set(old.read("prompting").method) == {"majority", "zero_shot", "combined"}


@pytest.mark.slow
@pytest.mark.parametrize("commit", VERSIONS)
def test_a_run_into_its_folder_uses_its_measurements_and_loses_nothing(unpacked, commit, tmp_path):
    old, rated = unpacked(commit), commit == "55040e9"
    survey = old.path / "surveys" / "survey.xlsx"  # blank, and written again with today's date
    dated = (survey, old.path / "run.json")
    before = {path.read_bytes() for path in old.path.rglob("*.*") if path not in dated}
    answered, trials = old.read("prompting"), pd.read_excel(survey) if rated else None
    given = parameters(
        conditions="llr",
        ratings="run/ratings" * rated,
        tasks="task.yaml",
        methods="majority,zero_shot" + ",combined" * (not rated),
        verbalizers="terms",
        compute_missing="false",
    )
    chapters = ["3", "8"] if rated else ["8"]
    options = ["--profile", "sample", "--out", "run", "--no-book"]
    done = colorless("run", *chapters, *options, *given, cwd=tmp_path)
    assert done.returncode == 0 and f"made by colorless {VERSIONS[commit]}" in done.stderr
    assert before - {b""} <= {path.read_bytes() for path in old.path.rglob("*.*")}
    same = ["method", "accuracy", "seconds"]
    assert old.read("prompting")[same].equals(answered[same])
    if rated:
        assert pd.read_excel(survey).equals(trials)
        assert ratings.read_all([old.path / "ratings"]).rating.tolist() == [5, 4, 2]
        assert old.read("attention").eval("pairs + checks").tolist() == [3]  # they still fit

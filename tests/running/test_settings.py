import subprocess
import sys

import pytest
from support import INPUTS, ROOT, colorless

from helpers import InputError
from helpers.machinery.running import chapters, checks
from helpers.machinery.running.fallback import with_fallback
from helpers.machinery.running.settings import FIELDS, coerce, parse_assignments, profiles, resolve


@pytest.mark.parametrize(
    "name, given, expected",
    [
        ("reuse", "false", False),
        ("layers", "[0,4]", [0, 4]),
        ("layers", "0, 4", [0, 4]),
        ("layers", 7, [7]),
        ("languages", "[no]", ["no"]),
        ("tasks", "[NOUN:Case]", ["NOUN:Case"]),
        ("treebank", "2.10", "2.10"),
        ("pet", "{rate: 1e-3}", {"rate": 0.001}),
    ],
)
def test_text_takes_the_parameters_type(name, given, expected):
    assert coerce(name, given) == expected


@pytest.mark.parametrize(
    "assignment",
    ["rank=0", "rank=1.5", "reuse=maybe", "pet.rate=nan", "layers=[1", "rank", "methods="],
)
def test_bad_values(assignment):
    with pytest.raises(InputError, match=assignment.split("=")[0].split(".")[0]):
        parse_assignments([assignment])


def test_given_values_beat_the_profile():
    settings = resolve(parse_assignments(["profile=sample", "rank=4", "lean.epochs=9"]))
    assert (settings.rank, settings.lean["epochs"], settings.treebank) == (4, 9, "sample")
    assert all(resolve({"profile": name}).profile == name for name in profiles())


def test_the_quick_profiles_german_case_gives_way_to_a_users_language_or_task():
    asked = [{}, {"languages": "es"}, {"tasks": "gender"}, {"tasks": "case", "languages": "is"}]
    assert [(s.tasks, s.languages) for s in map(resolve, asked)] == [
        (["case"], ["de"]),
        (["noun_number"], ["es"]),
        (["gender"], []),
        (["case"], ["is"]),
    ]
    assert resolve({"profile": "sample", "languages": "de"}).tasks[0] == "sample_noun_number"


def test_a_chapter_brings_those_it_needs():
    assert [chapter.name for chapter in chapters.plan(["probes", "8"])] == [
        "04_probes",
        "08_prompting",
    ]
    assert [int(chapter.name[:2]) for chapter in chapters.plan(["10"])] == [2, 3, 4, 5, 6, 8, 9, 10]
    start, *others = sorted((ROOT / "notebooks").glob("*.ipynb"))
    assert start.stem == "00_start" and [c.source for c in chapters.plan([])] == others
    assert (ROOT / "_toc.yml").read_text() == chapters.table_of_contents()


@pytest.mark.parametrize(
    "arguments, nearest",
    [(["anomoly"], "anomaly"), (["--profile", "quik"], "quick"), (["-p", "modle=x"], "model")],
)
def test_unknown_names_are_refused_before_any_work(tmp_path, arguments, nearest):
    done = colorless("run", *arguments, cwd=tmp_path)
    assert done.returncode == 2 and f"Did you mean '{nearest}'" in done.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "given, cause",
    [
        ({"layers": [9]}, "Layer 9 is out of range"),
        ({"prompt_models": "distilgpt2"}, "not a masked language model"),
        ({"probes": "published"}, "trained on bert-base-cased"),
        ({"train_sizes": 100}, "Too few items"),
        ({"methods": "pet_leen"}, "Did you mean 'pet_lean'"),
        ({"conditions": "jaberwocky"}, "Did you mean 'jabberwocky'"),
        ({"chooser": "distilgpt2"}, "distilgpt2 is not a masked language model"),
        ({"chooser": "./nowhere"}, "nowhere does not exist"),
        ({"surprisal_model": "bert-base-cased"}, "surprisal_model must be a decoder"),
        ({"stimuli": INPUTS / "items.csv"}, "columns original, twin"),
        ({"pet": {"epoch": 1}}, "Did you mean 'epochs'"),
        ({"lean": {"frozen": 8}}, "recipe's frozen cannot be 8"),
    ],
)
def test_runs_that_cannot_work_are_refused_early(tmp_path, given, cause):
    with pytest.raises(InputError, match=cause):
        checks.check(resolve({"profile": "sample", "out": tmp_path, **given}), chapters.plan([]))


def test_only_an_unnamed_profile_falls_back(tmp_path, empty_cache, monkeypatch):
    monkeypatch.setenv("COLORLESS_MIRROR", str(tmp_path / "nowhere"))
    notes, out, first = [], {"out": tmp_path / "run"}, chapters.plan(["1"])
    assert with_fallback(out, first, notes.append).profile == "sample"
    assert "uses the embedded sample" in notes[0]
    for named in ({"profile": "quick"}, {"treebank": "English-EWT"}):
        with pytest.raises(InputError, match="COLORLESS_MIRROR"):
            checks.check(with_fallback(out | named, first, print), first)


def test_help_imports_no_torch():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "helpers", "--help"],
        capture_output=True,
        text=True,
    )
    assert "sweep" in done.stdout and "torch" not in done.stderr and "pandas" not in done.stderr


def test_the_manual_lists_every_parameter():
    manual = (ROOT / "docs" / "parameters.md").read_text()
    assert [name for name in FIELDS if f"`{name}`" not in manual] == []

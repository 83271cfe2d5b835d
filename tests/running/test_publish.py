import json
import shutil

import nbformat
import pandas as pd
import pytest
from publish import publish
from support import ROOT

from helpers import InputError
from helpers.library.store import memo, paths
from helpers.machinery.folder import RunFolder
from helpers.machinery.running.chapters import PAGES


@pytest.fixture
def finished(tmp_path, monkeypatch):
    """A finished paper run, and a checkout to publish it in."""
    checkout, folder = tmp_path / "checkout", RunFolder(tmp_path / "run")
    places = {"PROJECT": "", "BOOK": "book", "NOTEBOOKS": "notebooks"}
    for name, place in (places | {"PUBLISHED": "data/results", "PROBES": "data/probes"}).items():
        monkeypatch.setattr(paths, name, checkout / place)
    for place in ("book", "notebooks"):
        shutil.copytree(ROOT / place, checkout / place)
    parameters = {"profile": "paper", "examples": "showcase", "out": str(folder.path)}
    with folder.editing() as made:
        folder.notebooks.mkdir()
        for name, chapter in PAGES.items():
            made[name] = {"parameters": parameters, "cells": {"a-1/k.json.gz": "reused"}}
            made[name]["warnings"] = [f"in {folder.path}"]
            notebook = nbformat.read(chapter.source, 4)
            notebook.metadata["mark"] = "executed"
            injected = nbformat.v4.new_code_cell(
                "out = 1", metadata={"tags": ["injected-parameters"]}
            )
            notebook.cells.insert(2, injected)
            nbformat.write(notebook, folder.notebooks / chapter.source.name)
    for name in ("k", "unused"):
        memo.write(folder.measurements / f"a-1/{name}.json.gz", {"format": 1, "reused": True})
    for name in ("steps", "edges.csv.gz", "items-05.csv.gz"):
        folder.write(name, pd.DataFrame({"value": [1]}))
    return folder


def test_pages_tables_and_used_measurements_are_copied_without_the_machines_paths(finished):
    publish(finished)
    for chapter in PAGES.values():
        text = chapter.source.read_text()
        assert json.loads(text)["metadata"]["mark"] and "injected-parameters" not in text
    copied = sorted(path.name for path in paths.PUBLISHED.rglob("*.*"))
    assert copied == ["items-05.csv.gz", "k.json.gz", "run.json", "steps.csv"]
    assert memo.read(paths.PUBLISHED / "cells/a-1/k.json.gz") == {"format": 1}
    assert str(finished.path) not in (paths.PUBLISHED / "run.json").read_text()


@pytest.mark.parametrize("fault", ["examples", "profile", "missing", "edited"])
def test_an_unfit_run_changes_nothing(finished, fault):
    last = list(PAGES.values())[-1]
    if fault == "missing":
        (finished.notebooks / last.source.name).unlink()
    elif fault == "edited":
        last.source.write_text(last.source.read_text().replace("Limits", "Bounds"))
    else:
        with finished.editing() as made:
            made[last.name]["parameters"][fault] = "other"
    with pytest.raises(InputError, match=last.name):
        publish(finished)
    assert not paths.PUBLISHED.exists()
    assert "mark" not in nbformat.read(PAGES["index"].source, 4).metadata

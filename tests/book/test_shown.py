"""A chapter's shown cells are a whole program on the public names, and hold its experiment."""

import ast
import json
import os
import shutil
import subprocess
import sys

import nbformat
import pytest

import helpers
from helpers.machinery.running.chapters import CHAPTERS

EXPERIMENTS = {
    1: "load_treebank",
    2: "word_bank twins",
    3: "twins surprisal",
    4: "fit_probe score",
    5: "twins fit_probe compare drop",
    6: "twins fit_probe compare",
    7: "load_task",
    8: "evaluate",
    9: "evaluate",
    10: "verdict",
    11: "fit_probe score",
    12: "agreement_pairs prefer accuracy",
    13: "direction edited patched erased prefer",
    14: "evaluate",
    15: "earlier_findings",
    16: "twins fit_probe compare agreement_pairs prefer parse",
    17: "read_pairs prefer fit_probe twins compare direction patched",
}
RUN_ALONE = """
import json, sys
for name, (parameters, *cells) in json.load(sys.stdin).items():
    names = {"__name__": "__main__"}
    exec(parameters, names)
    names.update(profile="sample", out=sys.argv[1])
    for number, cell in enumerate(cells):
        exec(compile(cell, f"{name}, shown cell {number}", "exec"), names)
    print("ran", name)
"""


def program(chapter):
    """Its parameters, and then its shown cells."""
    cells = [c for c in nbformat.read(CHAPTERS[chapter].source, 4).cells if c.cell_type == "code"]
    hidden = {"hide-input", "remove-input"}
    shown = [cell for cell in cells[1:] if hidden.isdisjoint(cell.metadata.get("tags", []))]
    return [cell.source for cell in [cells[0], *shown]]


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_only_public_names_are_shown(chapter):
    nodes = list(ast.walk(ast.parse("\n".join(program(chapter)))))
    imported = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    imported += [f"{n.module}." for n in nodes if isinstance(n, ast.ImportFrom)]
    assert not [name for name in imported if name.startswith("helpers.")]
    attributes = [n for n in nodes if isinstance(n, ast.Attribute)]
    used = {n.attr for n in attributes if getattr(n.value, "id", "") == "helpers"}
    assert {"start"} <= used <= set(helpers.__all__)
    assert not [n.attr for n in attributes if n.attr.startswith("_") and n.attr != "_asdict"]
    assert set(EXPERIMENTS[int(chapter[:2])].split()) <= {n.attr for n in attributes}


@pytest.mark.slow
def test_the_shown_cells_run_alone(sample, installed, tmp_path):
    """From the wheel, and from what the sample's run has left in the cache."""
    environment = os.environ | {"PYTHONPATH": str(installed[0] / "site")}
    done = subprocess.run(
        [sys.executable, "-c", RUN_ALONE, shutil.copytree(sample, tmp_path / "run")],
        input=json.dumps({chapter: program(chapter) for chapter in CHAPTERS}),
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert all(f"ran {chapter}" in done.stdout for chapter in CHAPTERS)

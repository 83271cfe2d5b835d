"""Executed notebooks, made fit to keep and to publish."""

import hashlib
import json
from typing import Any

import nbformat

from helpers.machinery.display.controls import WIDGET

INJECTED = "injected-parameters"


def code_hash(notebook: Any) -> str:
    """Changes when the notebook's own code does."""
    code = [
        cell.source
        for cell in notebook.cells
        if cell.cell_type == "code" and INJECTED not in cell.metadata.get("tags", [])
    ]
    return hashlib.sha256(json.dumps(code).encode()).hexdigest()[:16]


def warnings_in(notebook: Any) -> list[str]:
    """The distinct lines that the kernel wrote to stderr, which pages do not show."""
    streams = [out for cell in notebook.cells for out in cell.get("outputs", [])]
    text = "".join(out.text for out in streams if out.get("name") == "stderr")
    return list(dict.fromkeys(filter(str.strip, text.splitlines())))


def tidy(notebook: Any) -> Any:
    """Drop timestamps, logs and dead widgets, and stamp the outputs with their code's hash."""
    for name in ("papermill", "widgets"):
        notebook.metadata.pop(name, None)
    notebook.metadata["colorless"] = {"outputs_of": code_hash(notebook)}
    for cell in notebook.cells:
        for name in ("papermill", "execution"):
            cell.metadata.pop(name, None)
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if out.get("name") != "stderr"]
            for out in cell.outputs:
                out.get("data", {}).pop(WIDGET, None)
    return notebook


def not_run(notebook: Any, chapter: str) -> Any:
    """A page with the chapter's title and the command that fills it."""
    title = notebook.cells[0].source.partition("\n")[0]
    text = (
        f"{title}\n\nThis chapter was not part of this run. Add it with `colorless run"
        f" {chapter[:2]}`."
    )
    cell = nbformat.v4.new_markdown_cell(text)
    return nbformat.v4.new_notebook(cells=[cell], metadata=notebook.metadata)

"""Saves an executed chapter's charts in the run's folder, each with its data."""

from pathlib import Path
from typing import Any

from helpers.library.corpus.sheets import as_csv
from helpers.library.pictures import specs
from helpers.library.pictures.stills import still
from helpers.library.pictures.style import VEGA_LITE
from helpers.library.store import atomic


def as_sheet(spec: specs.Spec) -> str:
    return as_csv(specs.sheet(spec))


def save(notebook: Any, chapter: str, folder: Path) -> None:
    """Write CHAPTER-01.svg and so on, in the order of the page, in place of an earlier run's."""
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    charts = [data[VEGA_LITE] for data in shown if VEGA_LITE in data]
    files = {}
    for number, spec in enumerate(charts, 1):
        name = f"{chapter}-{number:02}"
        files[f"{name}.svg"] = still(spec, "svg")
        files[f"{name}.pdf"] = still(spec, "pdf")
        files[f"{name}.png"] = still(spec, "png", 2)
        files[f"{name}.csv"] = as_sheet(spec).encode()
    for old in folder.glob(f"{chapter}-[0-9][0-9].???"):
        old.unlink()
    for name, content in files.items():
        atomic.write(folder / name, content)

"""Cells: finished measurements, small enough to publish.

A cell holds its settings, library versions and compact predictions, and no corpus text. Unlike a
cache entry it travels: into a run's `results/cells/`, and from there into the published results.
"""

import gzip
import json
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import helpers
from helpers.errors import InputError
from helpers.store import atomic, cache

FORMAT = 1
Cell = dict[str, Any]


class NotRunError(InputError):
    """A cell is missing and the run was told not to compute it."""


def versions() -> dict[str, str]:
    names = ("torch", "transformers", "spacy", "numpy", "scipy", "scikit-learn")
    return {"colorless": helpers.__version__} | {name: version(name) for name in names}


def check_format(found: Any, known: int, source: object) -> None:
    if str(found) not in map(str, range(1, known + 1)):
        raise InputError(
            f"{source} has format {found}, and this release reads up to format {known}. "
            "Upgrade colorless to open it."
        )


def read_cell(path: Path) -> Cell | None:
    """The cell in a file, or None if the file is missing or damaged."""
    try:
        cell: Cell = json.loads(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, zlib.error, ValueError):
        return None
    check_format(cell.get("format"), FORMAT, path)
    return cell


@dataclass
class Cells:
    """Finds a cell in `sources`, in `folder` or in the cache, and otherwise computes it."""

    folder: Path | None = None  # every cell used is also kept here
    sources: tuple[Path, ...] = ()  # cell folders of the published run and of sweeps
    compute_missing: bool = True
    used: dict[str, str] = field(default_factory=dict)  # file name -> "reused" or "local"

    def get(
        self, stage: str, settings: dict[str, Any], inputs: Any, compute: Callable[[], Any]
    ) -> Cell:
        """`settings` are stored for readers; `inputs` are only hashed. Both go into the key."""
        entry = cache.entry(stage, settings, inputs)
        name = f"{stage}/{entry.name}.json.gz"

        def measure() -> Cell:
            if self.folder and (kept := read_cell(self.folder / name)) and not kept.get("reused"):
                return kept
            if not self.compute_missing:
                raise NotRunError(
                    f"The {stage} result for {settings} has not been computed. "
                    "Run with compute_missing=true."
                )
            start = time.perf_counter()
            result = compute()
            return {
                "format": FORMAT,
                "key": entry.name,
                "settings": settings,
                "versions": versions(),
                "seconds": round(time.perf_counter() - start, 2),
                "result": result,
            }

        found = next(filter(None, (read_cell(source / name) for source in self.sources)), None)
        cell = found | {"reused": True} if found else cache.remember_json(entry, measure)
        self.used[name] = "reused" if found else "local"
        if self.folder and read_cell(self.folder / name) != cell:
            write_cell(self.folder / name, cell)
        return cell


def write_cell(path: Path, cell: Cell) -> None:
    text = json.dumps(cell, separators=(",", ":"))
    atomic.write(path, gzip.compress(text.encode(), mtime=0))

"""A run's folder: its record, its result tables and its measurements."""

import gzip
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from helpers.library.corpus.sheets import as_csv
from helpers.library.errors import InputError, check_format
from helpers.library.store import atomic

FORMAT = 1
RECORD = "run.json"
_MAKER = "colorless"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.results = path / "results"
        self.measurements = self.results / "cells"
        self.notebooks = path / "notebooks"
        self.figures = path / "figures"
        self.html = path / "html"

    def record(self) -> dict[str, Any]:
        """The record of a folder that we made, or nothing."""
        file = self.path / RECORD
        if not file.is_file():
            return {}
        try:
            record = json.loads(file.read_bytes())
            if not isinstance(record, dict) or record.get("made_by") != _MAKER:
                return {}
            check_format(record["format"], FORMAT, file)
            if not all(isinstance(facts, dict) for facts in record["chapters"].values()):
                raise KeyError("chapters")
        except (json.JSONDecodeError, UnicodeDecodeError, KeyError, AttributeError) as error:
            reuse = f" With -p sweeps={self.path} it takes over the finished measurements."
            raise InputError(
                f"{file} is damaged ({error}), so nothing says how the results beside it were "
                "made. They are left alone. Restore the file, or run into a new folder with --out."
                + (reuse if self.measurements.is_dir() else "")
            ) from None
        return record

    def chapters(self) -> dict[str, dict[str, Any]]:
        """How each chapter in the folder was made."""
        return dict(self.record().get("chapters", {}))

    def check(self) -> None:
        """Refuse a path that holds anything but an earlier run."""
        if self.record() or not self.path.exists():
            return
        ours = (atomic.PARTIAL, ".record.lock", ".run.lock")
        if self.path.is_file() or any(not p.name.endswith(ours) for p in self.path.iterdir()):
            raise InputError(
                f"{self.path} exists and was not made by colorless, so it is left alone. "
                "Name a new or empty folder."
            )

    @contextmanager
    def editing(self) -> Iterator[dict[str, dict[str, Any]]]:
        """Mark the folder as a run's. Changes to the record of its chapters are saved."""
        self.check()
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / ".record.lock"):
            record = self.record() or {"made_by": _MAKER, "format": FORMAT, "chapters": {}}
            yield record["chapters"]
            atomic.write(self.path / RECORD, json.dumps(record, indent=1) + "\n")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other runs out. The system frees the lock if this process dies."""
        self.check()
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / ".run.lock").acquire(timeout=0)
        except Timeout:
            raise InputError(
                f"Another run is writing to {self.path}. Wait for it, or name another folder."
            ) from None
        with held:
            yield

    def table(self, name: str) -> Path:
        """A large table has its ending, .csv.gz, in its name."""
        return self.results / (name if name.endswith(".gz") else f"{name}.csv")

    def write(self, name: str, table: pd.DataFrame) -> None:
        content = as_csv(table.round(6)).encode()
        packed = name.endswith(".gz")
        atomic.write(self.table(name), gzip.compress(content, 4, mtime=0) if packed else content)

    def read(self, name: str) -> pd.DataFrame | None:
        if not self.table(name).exists():
            return None
        # "null" can be a word.
        table = pd.read_csv(self.table(name), keep_default_na=False, na_values=[""])
        for column in {"method", "finding", "comparison"} & set(table):  # for a method's old name
            table[column] = table[column].replace("in_place_plus", "combined", regex=True)
        return table

"""Bring the checkout's generated files up to date. `make publish` and `make files` call this.

With a finished run's folder, that run becomes the published edition. Without one, the list of the
project's files is written anew.
"""

import json
import re
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import nbformat

from helpers.library.errors import InputError
from helpers.library.probing.probe import load_probe
from helpers.library.store import atomic, memo, paths
from helpers.library.store.cache import digest
from helpers.machinery.display.exercises import typed
from helpers.machinery.folder import RunFolder
from helpers.machinery.project import LIST
from helpers.machinery.running import chapters, outputs
from helpers.machinery.running.settings import FIELDS

PARAMETERS = paths.PROJECT / "docs" / "parameters.md"
_CELLS = "data/results/cells/"


def _same_probe(new: Path, old: Path) -> bool:
    """Their bytes cannot tell, because safetensors writes its metadata in a random order."""
    if not old.exists():
        return False
    a, b = load_probe(new), load_probe(old)
    return a.key == b.key and digest(a.weights) == digest(b.weights)


def publish(folder: RunFolder) -> None:
    """Make a finished `paper` run the checkout's published edition."""
    record, pages = folder.chapters(), {}
    for name, chapter in chapters.PAGES.items():
        settings = record.get(name, {}).get("parameters", {})
        executed = folder.notebooks / chapter.source.name
        proper = settings.get("profile") == "paper" and settings.get("examples") == "showcase"
        if not proper or not executed.exists():
            raise InputError(
                f"{folder.path} has no run of {name} with the profile paper and showcase "
                "examples. Anything else could put corpus text into the repository."
            )
        current, page = (nbformat.read(path, 4) for path in (chapter.source, executed))
        page.cells = [c for c in page.cells if outputs.INJECTED not in c.metadata.get("tags", [])]
        if [cell.source for cell in current.cells] != [cell.source for cell in page.cells]:
            raise InputError(f"{name} was edited after this run. Run it again first.")
        pages[chapter.source] = page
    for source, page in pages.items():
        atomic.write(source, nbformat.writes(page) + "\n")
    atomic.write(paths.PROJECT / "_toc.yml", chapters.table_of_contents())
    for name in {name for facts in record.values() for name in facts.get("cells", [])}:
        if not (paths.PUBLISHED / "cells" / name).exists():
            measurement = memo.read(folder.measurements / name) or {}
            measurement.pop("reused", None)
            memo.write(paths.PUBLISHED / "cells" / name, measurement)
    for table in [*folder.results.glob("*.csv"), *folder.results.glob("items-*.csv.gz")]:
        atomic.write(paths.PUBLISHED / table.name, table.read_bytes())
    for probe in (folder.path / "probes").rglob("*.safetensors"):
        place = paths.PROBES / probe.relative_to(folder.path / "probes")
        if not _same_probe(probe, place):
            atomic.write(place, probe.read_bytes())
    for facts in record.values():  # these can name the folders of the machine
        for name in ("cells", "warnings", "stamp", "written", "has_parser"):
            facts.pop(name, None)
        for name in ("out", "sweeps"):
            facts["parameters"].pop(name, None)
    text = json.dumps(folder.record() | {"chapters": record}, indent=1)
    atomic.write(paths.PUBLISHED / "run.json", text)


def _ranges(numbers: list[int]) -> str:
    """As in "1–6, 11"."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda e: e[1] - e[0])]
    return ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def with_parameters(page: str) -> str:
    """The page, with the present table between its two comments."""
    read = {int(name[:2]): chapter.parameters for name, chapter in chapters.CHAPTERS.items()}
    rows = ["| Parameter | Default | Chapters | Meaning |", "|---|---|---|---|"]
    for name, field in FIELDS.items():
        default = typed(field.default).replace(",", ", ") if field.default != {} else ""
        readers = _ranges(sorted(number for number in read if name in read[number]))
        rows.append(f"| `{name}` | {default} | {readers} | {field.description} |")
    table = "\n".join(rows)
    return re.sub(r"(?s)(?<= -->\n).*?(?=<!-- end -->)", lambda _: f"\n{table}\n\n", page, count=1)


def tracked() -> str:
    """What the list should say, going by git."""
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=paths.PROJECT).decode()
    lines = {f"{_CELLS}*/*.json.gz" if n.startswith(_CELLS) else n for n in names.split("\0") if n}
    return "".join(f"{line}\n" for line in sorted(lines))


if __name__ == "__main__":
    if sys.argv[1:]:
        publish(RunFolder(Path(sys.argv[1])))
        atomic.write(PARAMETERS, with_parameters(PARAMETERS.read_text(encoding="utf-8")))
    else:
        atomic.write(LIST, tracked())

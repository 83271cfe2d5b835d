"""Copy a finished run into the checkout as the published edition. `make publish` calls this."""

import json
import sys
from pathlib import Path

import nbformat

from helpers.library.errors import InputError
from helpers.library.probing.probe import load_probe
from helpers.library.store import atomic, memo, paths
from helpers.library.store.cache import digest
from helpers.machinery.folder import RunFolder
from helpers.machinery.running import chapters, manual, outputs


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
        current, page = (
            outputs.without_injected(nbformat.read(path, 4)) for path in (chapter.source, executed)
        )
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
    for table in folder.results.glob("*.csv"):
        atomic.write(paths.PUBLISHED / table.name, table.read_bytes())
    for probe in (folder.path / "probes").glob("*.safetensors"):
        if not _same_probe(probe, paths.PROBES / probe.name):
            atomic.write(paths.PROBES / probe.name, probe.read_bytes())
    for facts in record.values():  # these can name the folders of the machine
        for name in ("cells", "warnings", "stamp", "written", "has_parser"):
            facts.pop(name, None)
        for name in ("out", "sweeps"):
            facts["parameters"].pop(name, None)
    text = json.dumps(folder.record() | {"chapters": record}, indent=1)
    atomic.write(paths.PUBLISHED / "run.json", text)


if __name__ == "__main__":
    publish(RunFolder(Path(sys.argv[1])))
    atomic.write(manual.PAGE, manual.with_parameters(manual.PAGE.read_text(encoding="utf-8")))

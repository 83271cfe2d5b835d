"""Two runs side by side: the parameters that differ, and the findings with their intervals."""

from pathlib import Path
from typing import Any

import pandas as pd

from helpers.library.errors import InputError
from helpers.library.store import paths
from helpers.machinery.display.page import NOT_RUN, as_text
from helpers.machinery.folder import RunFolder
from helpers.machinery.running.chapters import CHAPTERS
from helpers.machinery.running.findings import stored
from helpers.machinery.running.record import INCIDENTAL
from helpers.machinery.running.settings import FIELDS


def _opened(path: Path) -> tuple[RunFolder, dict[str, Any]]:
    """A run's folder, or a published edition's, which has its tables beside its record."""
    folder = RunFolder(paths.PUBLISHED if str(path) == "published" and not path.exists() else path)
    if not folder.record():
        folder = RunFolder(folder.results)
    if not folder.results.is_dir():
        folder.results = folder.path
    if not set(folder.chapters()) & set(CHAPTERS):
        raise InputError(f"{path} is not the folder of a run with chapters.")
    return folder, folder.chapters()


def _making(facts: dict[str, Any], parameters: list[str]) -> dict[str, str]:
    found = {
        n: facts["parameters"].get(n, FIELDS[n].default) for n in parameters if n not in INCIDENTAL
    }
    found["colorless"] = facts["versions"]["colorless"]
    hashes = facts.get("models", {}) | facts.get("checksums", {}) | facts.get("downloads", {})
    return {name: str(value) for name, value in found.items()} | {
        n: h[:8] for n, h in hashes.items()
    }


def _findings(folder: RunFolder) -> dict[tuple[str, str], str]:
    return {(chapter[:2], name): as_text(found) for chapter, name, found in stored(folder)}


def report(first: Path, second: Path) -> str:
    (folder_a, made_a), (folder_b, made_b) = _opened(first), _opened(second)
    differing: dict[str, tuple[str, str]] = {}
    for name in [name for name in CHAPTERS if name in made_a and name in made_b]:
        a, b = (_making(made[name], CHAPTERS[name].parameters) for made in (made_a, made_b))
        differing |= {key: (a[key], b[key]) for key in a if b.get(key, a[key]) != a[key]}
    parameters = pd.DataFrame.from_dict(differing, "index", columns=["A", "B"])
    found_a, found_b = _findings(folder_a), _findings(folder_b)
    keys = sorted(found_a | found_b, key=lambda key: key[0])
    rows = {" ".join(key): (found_a.get(key, NOT_RUN), found_b.get(key, NOT_RUN)) for key in keys}
    findings = pd.DataFrame.from_dict(rows, "index", columns=["A", "B"])
    parts = [
        f"A: {first}\nB: {second}",
        "What differs, in the chapters that both ran",
        parameters.to_string() if differing else "nothing",
        "Findings by chapter, with 95% intervals. Each interval is its own run's, and not paired.",
        findings.to_string() if rows else "none",
    ]
    return "\n\n".join(parts)

"""The estimates that chapters hand to the ledger and the front page, and where each is shown."""

import json
import math
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from helpers.library.errors import InputError, nearest
from helpers.library.intervals import Estimate
from helpers.library.prompting import tasks
from helpers.library.prompting.methods import METHODS
from helpers.machinery.folder import RunFolder
from helpers.machinery.running.chapters import CHAPTERS, Chapter


def section(name: str, chapter: Chapter | None = None) -> tuple[Chapter, str]:
    """The chapter and heading under which data/chapters.yaml declares a finding.

    Within a given `chapter`, a task or a language may be one that does not come with the book.
    """
    values = {
        "subset": "all|parser|raters",
        "version": "real|nonsense|pseudowords",
        "group": "adjacent|near|distant|attractor|rival",
        "name": ".+",
        "source": "all|others",
        "direction": "means|probe|leace|das",
        "construction": "coordination|relative clause",
        "way": "asked|minimal pair|probe",
        "labels": r"\d+",
        "model": ".+" if chapter else r"\S+",
        "method": "|".join(METHODS),
        "verbalizer": "|".join(tasks.VERBALIZERS),
        "language": ".+" if chapter else "|".join(tasks.languages()),
        "task": ".+" if chapter else "|".join(tasks.built_in()),
    }
    groups = {kind: f"(?:{choices})" for kind, choices in values.items()}
    declared = {
        pattern: (own, heading)
        for own in ([chapter] if chapter else CHAPTERS.values())
        for heading, patterns in own.findings.items()
        for pattern in patterns
    }
    for pattern, place in declared.items():
        if re.fullmatch(pattern.format(**groups), name):
            return place
    raise InputError(
        f"The finding {name!r} is not declared for this in data/chapters.yaml. "
        f"Did you mean {nearest(name, declared)!r}?"
    )


def headings(notebook: Path) -> list[str]:
    """The second-level ones, which the book gives anchors."""
    cells = json.loads(notebook.read_bytes())["cells"] if notebook.exists() else []
    text = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    return re.findall(r"^## (.+)$", text, re.MULTILINE)


def anchor(heading: str) -> str:
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _items(estimate: Estimate, equal: list[tuple[Estimate, pd.DataFrame]]) -> pd.DataFrame | None:
    """Other items can give the same figures. So a copy has none, unless its `equal` ones agree."""
    tables = [own for made, own in equal if made is estimate] or [own for _, own in equal]
    shares = [own.fillna(0) / (own.total.sum() or 1) for own in tables]
    agree = all(own.shape == shares[0].shape and np.allclose(own, shares[0]) for own in shares)
    return tables[0] if tables and agree else None


def save(
    folder: RunFolder, chapter: Chapter, found: dict[str, Estimate], parts: dict[Estimate, Any]
) -> set[str]:
    """Write the findings, and the `parts` of those that have any. The tables' names come back."""
    rows = [(name, *estimate) for name, estimate in found.items()]
    folder.write(chapter.findings_table, pd.DataFrame(rows, columns=["finding", *Estimate._fields]))
    tables = {name: _items(estimate, parts.get(estimate, [])) for name, estimate in found.items()}
    if items := {name: own for name, own in tables.items() if own is not None}:
        folder.write(chapter.items_table, pd.concat(items, names=["finding", "item"]).reset_index())
    return {chapter.findings_table, *[chapter.items_table] * bool(items)}


def stored(folder: RunFolder, chapter: Chapter) -> dict[str, Estimate]:
    table = folder.read(chapter.findings_table)
    return {} if table is None else {name: Estimate(*rest) for name, *rest in table.to_numpy()}


class Findings(dict[str, Estimate]):
    """What a folder's chapters found. One that was not run is NaN, and a misspelt one an error."""

    def __init__(self, folder: RunFolder) -> None:
        for chapter in CHAPTERS.values():
            self.update(stored(folder, chapter))
        self._notebooks = folder.notebooks

    def __missing__(self, name: str) -> Estimate:
        section(name)
        return Estimate(math.nan, math.nan, math.nan)

    def __contains__(self, name: object) -> bool:
        return not math.isnan(self[str(name)].value)

    def link(self, name: str, text: str = "") -> str:
        """In Markdown, to the section that shows a finding, if its chapter was run."""
        chapter, heading = section(name)
        page = f"{chapter.name}.ipynb"
        place = f"#{anchor(heading)}" if heading in headings(self._notebooks / page) else ""
        return f"[{text or f'Chapter {int(page[:2])}: {heading}'}]({page}{place})"

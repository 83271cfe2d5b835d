"""The chapters of data/chapters.yaml: what each needs, reads and writes."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from helpers.library.errors import require_known
from helpers.library.store import paths


@dataclass(frozen=True)
class Chapter:
    name: str
    part: str = ""
    study: str = ""  # structural, prompting or behaviour; none if it only sums up other chapters
    needs: Sequence[str] = ()
    tables: Sequence[str] = ()
    files: Sequence[str] = ()
    findings: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by their heading

    @property
    def source(self) -> Path:
        return (paths.BOOK if self is FRONT else paths.NOTEBOOKS) / f"{self.name}.ipynb"

    @property
    def parameters(self) -> list[str]:
        """The names in its notebook's parameters cell."""
        cells = json.loads(self.source.read_bytes())["cells"]
        [cell] = [c for c in cells if "parameters" in c["metadata"].get("tags", [])]
        return re.findall(r"^(\w+) = ", "".join(cell["source"]), re.MULTILINE)

    @property
    def findings_table(self) -> str:
        return f"findings-{self.name[:2]}"


_LISTED = yaml.load((paths.DATA / "chapters.yaml").read_bytes(), yaml.BaseLoader)
CHAPTERS = {name: Chapter(name, **entry) for name, entry in _LISTED.items()}
FRONT = Chapter("index", needs=list(CHAPTERS))
PAGES = {FRONT.name: FRONT} | CHAPTERS
SWEEP = Chapter("sweep", tables=["probes", "prompting", "training_sets", "failures"])


def plan(names: Sequence[str]) -> list[Chapter]:
    """The chapters named by number or word, with all that they need, in order. None means all."""
    known = {n: name for name in CHAPTERS for n in (name, name[:2], str(int(name[:2])), name[3:])}
    wanted = {
        known[require_known(name.lower().removesuffix(".ipynb"), known, "chapter")]
        for name in names
    }
    for chapter in reversed(CHAPTERS.values()):
        if chapter.name in wanted:
            wanted.update(chapter.needs)
    return [chapter for name, chapter in CHAPTERS.items() if name in wanted or not names]


def table_of_contents() -> str:
    """The text of _toc.yml."""
    parts = {"Start here": ["book/setup"]}
    for chapter in CHAPTERS.values():
        parts.setdefault(chapter.part, []).append(f"notebooks/{chapter.name}")
    parts["Reference"] = ["book/glossary", "book/bibliography"]
    listed = [{"caption": part, "chapters": [{"file": f} for f in parts[part]]} for part in parts]
    toc = {"format": "jb-book", "root": f"book/{FRONT.name}", "parts": listed}
    return "# `make publish` writes this from data/chapters.yaml.\n" + yaml.dump(
        toc, sort_keys=False
    )

"""The chapters of data/chapters.yaml: what each needs, reads and writes."""

import ast
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import yaml

from helpers.library.errors import InputError, require_known
from helpers.library.store import paths


@dataclass(frozen=True)
class Chapter:
    name: str
    part: str = ""
    study: str = ""  # those of one study share their parameters; none if it only sums up
    needs: Sequence[str] = ()
    tables: Sequence[str] = ()
    files: Sequence[str] = ()
    findings: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by their heading
    copy: Path | None = None  # a reader's own notebook, which runs in place of the book's

    @property
    def source(self) -> Path:
        return self.copy or (paths.BOOK if self is FRONT else paths.NOTEBOOKS) / self.file_name

    @property
    def file_name(self) -> str:
        return f"{self.name}.ipynb"

    @property
    def values(self) -> dict[str, Any]:
        """What its notebook's parameters cell assigns."""
        try:
            cells = json.loads(self.source.read_bytes())["cells"]
            [cell] = [c for c in cells if "parameters" in c["metadata"].get("tags", [])]
            lines: list[Any] = ast.parse("".join(cell["source"])).body
            return {line.targets[0].id: ast.literal_eval(line.value) for line in lines}
        except (AttributeError, SyntaxError, ValueError):
            raise InputError(
                f"{self.source} needs one cell tagged `parameters`, with only lines such as "
                "punctuation = 'keep'."
            ) from None

    @property
    def parameters(self) -> list[str]:
        return list(self.values)

    @property
    def findings_table(self) -> str:
        return f"findings-{self.name[:2]}"

    @property
    def items_table(self) -> str:
        """What each finding's items contribute to it."""
        return f"items-{self.name[:2]}.csv.gz"


_LISTED = yaml.load((paths.DATA / "chapters.yaml").read_bytes(), yaml.BaseLoader)
CHAPTERS = {name: Chapter(name, **entry) for name, entry in _LISTED.items()}
FRONT = Chapter("index", needs=list(CHAPTERS))
PAGES = {FRONT.name: FRONT} | CHAPTERS
SWEEP = Chapter("sweep", tables=["probes", "prompting", "training_sets", "failures"])


def _own(path: Path) -> Chapter:
    started = re.search(r"""start\(\\?["'](\w+)""", path.read_text("utf-8", errors="replace"))
    if not started or started[1] not in CHAPTERS:
        raise InputError(f"{path} is no copy of a chapter: it does not call helpers.start for one.")
    return replace(CHAPTERS[started[1]], copy=path)


def plan(names: Sequence[str]) -> list[Chapter]:
    """The chapters named by number, word or notebook, with all that they need. None means all."""
    known = {n: name for name in CHAPTERS for n in (name, name[:2], str(int(name[:2])), name[3:])}
    wanted: dict[str, Chapter] = {}
    for name in names:
        if name.endswith(".ipynb") and Path(name).is_file():
            chapter = _own(Path(name))
        else:
            chapter = CHAPTERS[
                known[require_known(name.lower().removesuffix(".ipynb"), known, "chapter")]
            ]
        wanted = {need: CHAPTERS[need] for need in chapter.needs} | wanted | {chapter.name: chapter}
    return [wanted.get(name, own) for name, own in CHAPTERS.items() if name in wanted or not names]


def table_of_contents() -> str:
    """The text of _toc.yml."""
    parts = {"Start here": ["book/setup", "book/teaching"]}
    for chapter in CHAPTERS.values():
        parts.setdefault(chapter.part, []).append(f"notebooks/{chapter.name}")
    parts["Reference"] = ["book/glossary", "book/bibliography"]
    listed = [{"caption": part, "chapters": [{"file": f} for f in parts[part]]} for part in parts]
    toc = {"format": "jb-book", "root": f"book/{FRONT.name}", "parts": listed}
    return "# `make publish` writes this from data/chapters.yaml.\n" + yaml.dump(
        toc, sort_keys=False
    )

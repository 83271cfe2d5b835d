"""Executed notebooks, made fit to keep and to publish: tidied, as figures, or as one page."""

import base64
import hashlib
import html
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import nbformat
from markdown_it import MarkdownIt

from helpers.library.corpus.sheets import as_csv
from helpers.library.pictures import specs
from helpers.library.pictures.specs import still
from helpers.library.pictures.style import VEGA_LITE
from helpers.library.store import atomic, paths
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


def save_figures(notebook: Any, chapter: str, folder: Path) -> None:
    """Write CHAPTER-01.svg and so on, in the order of the page, in place of an earlier run's."""
    shown = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    files: dict[str, bytes] = {}
    for number, spec in enumerate((data[VEGA_LITE] for data in shown if VEGA_LITE in data), 1):
        made = {"svg": still(spec, "svg"), "pdf": still(spec, "pdf"), "png": still(spec, "png", 2)}
        made["csv"] = as_csv(specs.sheet(spec)).encode()
        files |= {f"{chapter}-{number:02}.{ending}": own for ending, own in made.items()}
    for old in folder.glob(f"{chapter}-[0-9][0-9].???"):
        old.unlink()
    for name, content in files.items():
        atomic.write(folder / name, content)


REPORT = "report.html"
_CHAPTER_LINK = re.compile(r"\[([^]]*)\]\([\w./-]+\.(?:ipynb|md)[^)]*\)")
_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><style>{style}</style></head>
<body><div class="cell_output"><h1>{title}</h1>{body}</div><script>{script}</script></body></html>
"""


def _parts(notebook: Any) -> Iterator[dict[str, Any]]:
    """Prose and outputs, by their media type, without the cells tagged `book-only`."""
    for cell in notebook.cells:
        if "book-only" not in cell.metadata.get("tags", []):
            if cell.cell_type == "markdown":
                yield {"text/markdown": cell.source}
            yield from (out.get("data", {}) for out in cell.get("outputs", []))


def _html(part: dict[str, Any]) -> str:
    if spec := part.get(VEGA_LITE):
        picture = base64.b64encode(still(spec, "svg")).decode()
        about = html.escape(spec.get("description", ""))
        image = f'<img alt="{about}" src="data:image/svg+xml;base64,{picture}">'
        return f'<div class="chart">{image}</div>'
    if "text/html" in part:
        return str(part["text/html"])
    text = _CHAPTER_LINK.sub(r"\1", part.get("text/markdown", ""))
    return str(MarkdownIt("js-default").render(text))


def summary(notebook: Any) -> str:
    """The chapter's answer as plain text, a paragraph to a line."""
    texts = (part.get("text/markdown", "") for part in _parts(notebook))
    answer = next((text for text in texts if text.startswith("**In short.**")), "")
    return html.unescape(answer.removeprefix("**In short.**").replace("**", "")).strip()


def one_page(notebook: Any, models: Sequence[str]) -> str:
    """It needs no other file, and so can be mailed."""
    title = f"Grammar report: {', '.join(Path(name).name for name in models)}"
    book, own, script = (
        (paths.BOOK / "static" / name).read_text("utf-8")
        for name in ("book.css", "mailed.css", "sorting.js")
    )
    body = "\n".join(map(_html, _parts(notebook)))
    return _PAGE.format(title=html.escape(title), style=book + own, body=body, script=script)

"""An executed chapter as one page that needs no other file, and so can be mailed."""

import base64
import html
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from helpers.library.pictures.stills import still
from helpers.library.pictures.style import VEGA_LITE
from helpers.library.store import paths

FILE = "report.html"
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


def page(notebook: Any, models: Sequence[str]) -> str:
    title = f"Grammar report: {', '.join(Path(name).name for name in models)}"
    book, own, script = (
        (paths.BOOK / "static" / name).read_text("utf-8")
        for name in ("book.css", "mailed.css", "sorting.js")
    )
    body = "\n".join(map(_html, _parts(notebook)))
    return _PAGE.format(title=html.escape(title), style=book + own, body=body, script=script)

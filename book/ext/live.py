"""A Sphinx extension for the front page's editable trees. `make live` adds the model itself."""

import html
import json
import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from helpers.machinery.project import own_files

EXAMPLES = "application/vnd.colorless.examples+json"  # as the front page has it
SIDE = """<div class="live-side">
<label>{title}<textarea rows="1" lang="en" spellcheck="false" autocomplete="off">{text}</textarea>
</label>
<div class="live-picture" tabindex="0"></div>
<p class="live-note" role="status"></p>
</div>"""
PANEL = """<div class="live mathjax_ignore tex2jax_ignore" data-examples="{examples}">
<div class="live-sides">{sides}</div>
<p class="live-verdict" role="status"></p>
<div class="live-controls">
<button type="button" class="live-load" hidden></button>
<progress class="live-progress" aria-label="Loading the model" hidden></progress>
<button type="button" class="live-cancel" hidden>Cancel</button>
<button type="button" class="live-next" hidden>Another example</button>
<button type="button" class="live-own" hidden>Back to yours</button>
<p class="live-status" role="status"><noscript>The trees need JavaScript.</noscript></p>
</div>
</div>"""


def panel(examples: list[list[dict[str, Any]]]) -> str:
    titles = ("An English sentence", "Its nonsense twin")
    sides = [
        SIDE.format(title=title, text=html.escape(tree["text"]))
        for title, tree in zip(titles, examples[0], strict=True)
    ]
    return PANEL.format(examples=html.escape(json.dumps(examples)), sides="".join(sides))


def _tagged(cell: dict[str, Any], tag: str) -> bool:
    return tag in cell["metadata"].get("tags", [])


def rewrite_front_page(app: Sphinx, docname: str, source: list[str]) -> None:
    """Put in the panel, and move the code that has to run first out of the first screen."""
    if docname != app.config.root_doc:
        return
    notebook = json.loads(source[0])
    for cell in notebook["cells"]:
        for output in cell.get("outputs", []):
            if found := output.get("data", {}).get(EXAMPLES):
                output["data"] = {"text/html": panel(found["pairs"])}
    moved = [cell for cell in notebook["cells"] if _tagged(cell, "moves-down")]
    cells = []
    for cell in notebook["cells"]:
        if not _tagged(cell, "moves-down"):
            cells.append(cell)
        if _tagged(cell, "moved-here"):
            cells += moved
    source[0] = json.dumps(notebook | {"cells": cells})


def copy_scripts(app: Sphinx) -> None:
    folder = Path(app.outdir) / "_static" / "live"
    folder.mkdir(parents=True, exist_ok=True)
    for file in own_files("book/live/").values():
        shutil.copyfile(file, folder / file.name)
    # An empty list tells the page that there is no model, without a failed request.
    manifest = folder / "model" / "manifest.json"
    if not manifest.exists():
        manifest.parent.mkdir(exist_ok=True)
        manifest.write_text("{}", encoding="utf-8")


def add_scripts(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if page == app.config.root_doc:
        app.add_css_file("live/live.css", priority=900)
        for name in ("tree", "model", "page"):
            app.add_js_file(f"live/{name}.js", loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", rewrite_front_page, priority=400)  # before charts are embedded
    app.connect("builder-inited", copy_scripts)
    app.connect("html-page-context", add_scripts)
    return {"parallel_read_safe": True}

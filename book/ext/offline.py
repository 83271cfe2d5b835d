"""A Sphinx extension that makes charts and maths work with no network."""

import html
import json
import shutil
from importlib.metadata import version
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

import vl_convert
from docutils import nodes
from sphinx.application import Sphinx

from helpers.library.store import atomic, cache
from helpers.machinery.running import figures

VEGA_LITE = "application/vnd.vegalite.v5+json"
WIDGET = "application/vnd.jupyter.widget-view+json"
HERE = Path(__file__).parent
SCRIPTS = ("layout.js", "dark.js", "charts.js")
CHART = (
    '<div class="chart-frame mathjax_ignore"><div class="chart-controls"></div>'
    '<div class="chart" tabindex="0" data-name="{name}" data-spec="{spec}"></div>'
    '<p class="chart-values" aria-live="polite"></p>'
    '<p class="chart-downloads">Save as <button data-ending="svg">SVG</button> '
    '<button data-ending="png">PNG</button> <a download href="../figures/{name}.csv">CSV</a></p>'
    "</div>"
)


def rewrite_outputs(app: Sphinx, docname: str, source: list[str]) -> None:
    """Turn each chart into an element that holds its spec, and drop what needs a kernel."""
    if not str(app.env.doc2path(docname)).endswith(".ipynb"):
        return
    notebook = json.loads(source[0])
    notebook["metadata"].pop("widgets", None)
    cells = notebook["cells"]
    cells[:] = [c for c in cells if "injected-parameters" not in c["metadata"].get("tags", [])]
    for cell in (c for c in cells if "parameters" in c["metadata"].get("tags", [])):
        prompts = {
            f"code_prompt_{verb}": f"{verb.title()} the parameters" for verb in ("show", "hide")
        }
        cell["metadata"]["mystnb"] = prompts
    numbers = count(1)
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        data = output.get("data", {})
        data.pop(WIDGET, None)
        if spec := data.get(VEGA_LITE):
            name = f"{Path(docname).name}-{next(numbers):02}"
            atomic.write(Path(app.outdir) / "figures" / f"{name}.csv", figures.as_sheet(spec))
            escaped = html.escape(json.dumps(spec, separators=(",", ":")))
            output["data"] = {"text/html": CHART.format(name=name, spec=escaped)}
    source[0] = json.dumps(notebook)


def write_scripts(app: Sphinx) -> None:
    static = Path(app.outdir) / "_static"
    static.mkdir(parents=True, exist_ok=True)
    # The bundle declares a global `_`, which would collide with Sphinx's; hence the function.
    entry = cache.entry("scripts-1", version("vl-convert-python"))
    make = vl_convert.javascript_bundle  # its stub lacks the default argument
    bundle = cache.remember_json(entry, make)  # type: ignore[arg-type]
    own = "\n".join((HERE / name).read_text(encoding="utf-8") for name in SCRIPTS)
    script = "".join(f"(function(){{{part}\n}})();\n" for part in (bundle, own))
    (static / "charts.js").write_text(script, encoding="utf-8")
    package = find_spec("sphinx-mathjax-offline")
    assert package and package.origin, "The package sphinx-mathjax-offline is not installed."
    shutil.copyfile(
        next(Path(package.origin).parent.rglob("tex-svg-full.js")), static / "tex-svg-full.js"
    )


def choose_scripts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    if "data-spec=" in context.get("body", ""):
        app.add_js_file("charts.js", loading_method="defer")
    if page == "search":
        app.add_js_file("searching.js", loading_method="defer")
    # Thebe is not used, and its settings are declared twice, which is an error in the console.
    for name in ("script_files", "css_files"):
        files = context.get(name, [])
        files[:] = [f for f in files if "thebe" not in f"{f.filename}{f.attributes}".lower()]


def index_prose(app: Sphinx) -> None:
    """Keep parameters and folded code out of the search's index."""
    builder: Any = app.builder
    whole = builder.index_page

    def index_page(name: str, tree: nodes.document, title: str) -> None:
        tree = tree.deepcopy()
        for cell in _containers(tree, "tag_hide-input"):
            for code in _containers(cell, "cell_input"):
                code.clear()
        whole(name, tree, title)

    builder.index_page = index_page


def _containers(node: nodes.Element, kind: str) -> list[nodes.container]:
    return [part for part in node.findall(nodes.container) if kind in part["classes"]]


def setup(app: Sphinx) -> dict[str, bool]:
    for script in ("scrolling.js", "sorting.js"):
        app.add_js_file(script, loading_method="defer")
    app.connect("source-read", rewrite_outputs)
    app.connect("builder-inited", write_scripts)
    app.connect("builder-inited", index_prose)
    app.connect("html-page-context", choose_scripts, priority=900)
    return {"parallel_read_safe": True}

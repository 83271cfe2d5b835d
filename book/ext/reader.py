"""A Sphinx extension that leads from the site to the code: an archive, notebooks and links."""

import html
import os
import re
import zipfile
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.errors import ConfigError

from helpers.machinery.project import own_files

ARCHIVE = "colorless"  # its name, and that of the folder inside


def repository() -> str:
    address = os.environ.get("COLORLESS_REPOSITORY", "").strip().rstrip("/").removesuffix(".git")
    if address and not re.fullmatch(r"https?://[\w.:-]+(/[\w.~-]+)+", address):
        raise ConfigError(f"COLORLESS_REPOSITORY must be a web address, and is {address!r}.")
    return address


def write_archive(app: Sphinx) -> None:
    target = Path(app.outdir) / f"{ARCHIVE}.zip"
    target.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(target, "w", compresslevel=1, strict_timestamps=False) as archive:
        for place, file in own_files().items():
            packed = file.suffix in (".gz", ".safetensors")
            method = zipfile.ZIP_STORED if packed else zipfile.ZIP_DEFLATED
            archive.write(file, f"{ARCHIVE}/{place}", method)


def fill_setup_page(app: Sphinx, docname: str, source: list[str]) -> None:
    """Keep what stands between <!-- repository --> and <!-- end --> only if there is one."""
    if docname == "book/setup":
        address = repository()
        kept = r"\1" if address else ""
        text = re.sub(r"<!-- repository -->\n(.*?)<!-- end -->\n", kept, source[0], flags=re.DOTALL)
        source[0] = text.replace("REPOSITORY", address)


def add_links(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Under the title of each chapter that was run."""
    if not page.startswith("notebooks/") or "provenance" not in context.get("body", ""):
        return
    links = [f'<a download href="../_sources/{page}.ipynb">Download this notebook</a>']
    links += ['<a href="../book/setup.html">Run it yourself</a>']
    if address := html.escape(repository()):
        links += [f'<a href="{address}">Repository</a>']
    if address.startswith("https://github.com/"):
        colab = address.replace("github.com", "colab.research.google.com/github", 1)
        links += [
            f'<a href="{colab}/blob/main/{page}.ipynb">Open in Colab</a>'
            ' (<a href="../book/setup.html#in-colab">add one line first</a>)'
        ]
    bar = f'</h1>\n<p class="page-links">{" · ".join(links)}</p>'
    context["body"] = context["body"].replace("</h1>", bar, 1)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("builder-inited", write_archive)
    app.connect("source-read", fill_setup_page)
    app.connect("env-get-outdated", lambda *_: ["book/setup"])  # the address may have changed
    app.connect("html-page-context", add_links)
    return {"parallel_read_safe": True}

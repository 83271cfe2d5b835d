"""The published pages say what their evidence says, and no more."""

import html
import json
import re

import nbformat
import pytest

from helpers.library.pictures import specs
from helpers.library.pictures.style import VEGA_LITE
from helpers.machinery.running.chapters import PAGES
from helpers.machinery.running.findings import anchor

LINK = re.compile(r"\[([^]]*)\]\((?:\.\./notebooks/)?(\d\d_\w+)\.ipynb(?:#([\w-]+))?\)")
NUMBER = re.compile(r"(?<![\w.#-])\d+(?:\.\d+)?(?![\w-])")


def parts(name):
    """Each piece of a page's prose, tables and chart titles, after its section's anchor."""
    section = ""
    for cell in nbformat.read(PAGES[name].source, 4).cells:
        if cell.cell_type == "markdown":
            for text in re.split(r"(?m)^(?=## )", cell.source):
                section = anchor(text.split("\n")[0][3:]) if text.startswith("## ") else section
                yield section, text
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            title = json.dumps(data.get(VEGA_LITE, {}).get("title", ""))
            table = re.sub(r"(?s)<style.*?</style>|<[^>]*>", " ", data.get("text/html", ""))
            yield section, html.unescape(f"{title} {table} {data.get('text/markdown', '')}")


def citations(name):
    """The figures of our own that stand before a link to a chapter, or in its cell of a table."""
    for cell in nbformat.read(PAGES[name].source, 4).cells:
        for output in cell.get("outputs", []):
            text = output.get("data", {}).get("text/markdown", "")
            text = re.sub(r"<[^>]*>|95% interval|[Cc]hapter(&nbsp;| )\d+", " ", text)
            text = re.sub(r"(The paper:|paper|Chervenak reports) \S+", "", html.unescape(text))
            for passage in re.split(r"\n| \| ", text):
                done = 0
                for link in LINK.finditer(passage):
                    said = passage[done : link.start()]
                    said += f" {link[1]} {passage[link.end() :]}" if NUMBER.match(link[1]) else ""
                    done = link.end()
                    if link[3] or name == "index" and link[1].strip() == "":
                        yield link[2], link[3], NUMBER.findall(re.sub(r"\*\*.*?\*\*", "", said))


def shows(shown, cited):
    """At least as exactly, as a share or in points."""
    places = len(cited.partition(".")[2])
    return any(
        len(own.partition(".")[2]) - shift >= places
        and abs(float(own) * 10**shift - float(cited)) < 0.551 * 10**-places
        for own in shown
        for shift in (0, 2)
    )


def test_a_figure_is_shown_only_by_one_that_rounds_to_it():
    assert shows(["0.845"], "84.5") and shows(["73.5"], "74") and shows(["12.4"], "12.4")
    assert not shows(["12"], "12.4") and not shows(["6.3", "0.62"], "6.2")


@pytest.mark.parametrize("name, least", [("10_verdict", 60), ("15_conclusion", 15), ("index", 3)])
def test_every_linked_section_shows_the_figures_that_link_to_it(name, least):
    cited, missing = list(citations(name)), []
    pages = {chapter: list(parts(chapter)) for chapter, _, _ in cited}
    for chapter, section, figures in cited:
        text = " ".join(text for own, text in pages[chapter] if section in (None, own))
        shown = NUMBER.findall(text.replace("95%", ""))
        missing += [(chapter, section, own) for own in figures if not shows(shown, own)]
    assert sum(bool(figures) for *_, figures in cited) >= least and not missing


@pytest.mark.parametrize("name", PAGES)
def test_a_title_that_ignores_its_menu_names_no_figure_and_no_choice(name):
    cells = nbformat.read(PAGES[name].source, 4).cells
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        spec = output.get("data", {}).get(VEGA_LITE, {})
        choices = [choice for own in specs.menus(spec).values() for choice in own]
        title = spec.get("title", {}).get("text", [])
        if choices and isinstance(title, list):
            assert not re.search(r"\d", " ".join(title)), title
            assert not all(choice in " ".join(title) for choice in choices[:1]) or all(
                choice in " ".join(title) for choice in choices
            ), title

"""A Sphinx extension that links each page's first use of a term to the glossary."""

import re
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx

GLOSSARY = "book/glossary"
# The book also uses these in their everyday sense.
EVERYDAY = {"case", "closed class", "frame", "loss", "open", "pattern", "point", "pool", "rank"}
EVERYDAY |= {"test", "train"}
_PROSE = (nodes.paragraph, nodes.emphasis, nodes.strong)


def _anchor(term: nodes.term) -> str:
    return f"term-{nodes.make_id(term.astext())}"


def _spelt(word: str) -> str:
    """An acronym keeps its capitals, since *das*, *las* and *pet* are words too."""
    return word if word.isupper() else word.lower()


def _entries(glossary: nodes.document) -> dict[str, tuple[str, str]]:
    """For each word, its entry's anchor and definition."""
    return {
        _spelt(word): (_anchor(term), term.parent[1].astext())
        for term in glossary.findall(nodes.term)
        for word in re.split(r", | and ", term.astext())
        if word.lower() not in EVERYDAY
    }


def _is_prose(node: nodes.Node) -> bool:
    """In a paragraph, and not in code, maths or another link."""
    parent = node.parent
    return isinstance(parent, nodes.paragraph) or (isinstance(parent, _PROSE) and _is_prose(parent))


def link(app: Sphinx, tree: nodes.document, docname: str) -> None:
    if docname == GLOSSARY:
        for term in tree.findall(nodes.term):
            term["ids"].append(_anchor(term))
    if not docname.startswith("notebooks/") and docname != app.config.root_doc:
        return
    left = _entries(app.env.get_doctree(GLOSSARY))
    address = app.builder.get_relative_uri(docname, GLOSSARY)
    pattern = re.compile(rf"(?i)(?<![\w-])({'|'.join(sorted(left, key=len)[::-1])})s?(?![\w-])")
    for text in [text for text in tree.findall(nodes.Text) if _is_prose(text)]:
        parts: list[nodes.Node] = []
        done = 0
        for found in pattern.finditer(text):
            if entry := left.pop(_spelt(found[1]), None):
                about: dict[str, Any] = {"refuri": f"{address}#{entry[0]}", "reftitle": entry[1]}
                word = nodes.reference("", found[0], internal=True, classes=["term"], **about)
                parts += [nodes.Text(text[done : found.start()]), word]
                done = found.end()
        text.parent.replace(text, [*parts, nodes.Text(text[done:])])


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", link)
    return {"parallel_read_safe": True}

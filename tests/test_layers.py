"""The library knows nothing of the book, and no two packages import each other."""

import ast
import graphlib
import inspect
from collections import defaultdict

from support import ROOT

import helpers


def imports():
    """For each package or lone module under library and machinery, the others that it imports."""
    graph = defaultdict(set)
    for path in (ROOT / "helpers").glob("*/**/*.py"):
        own = ".".join(path.relative_to(ROOT).with_suffix("").parts[1:3])
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("helpers."):
                names = (f"{node.module}.{alias.name}".split(".") for alias in node.names)
                graph[own] |= {".".join(name[1:3]) for name in names} - {own}
    return graph


def test_the_library_never_imports_the_machinery():
    used = {name for own, names in imports().items() if own.startswith("library") for name in names}
    assert "library.corpus" in used and not [name for name in used if name.startswith("machinery")]


def test_no_packages_import_each_other():
    order = list(graphlib.TopologicalSorter(imports()).static_order())
    assert order.index("machinery.display") < order.index("machinery.running")


def test_no_two_modules_import_each_other():
    graph = defaultdict(set)
    for path in (ROOT / "helpers").glob("*/**/*.py"):
        own = ".".join(path.relative_to(ROOT).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                graph[own] |= {node.module, *(f"{node.module}.{a.name}" for a in node.names)}
    assert "helpers.library.encoding.vectors" in graph["helpers.library.encoding.models"]
    graphlib.TopologicalSorter(graph).prepare()


def test_every_public_name_has_a_docstring_and_a_place_in_the_manual():
    manual = (ROOT / "docs" / "library.md").read_text()
    for name in helpers.__all__:
        assert inspect.getdoc(getattr(helpers, name)) and f"`{name}" in manual, name

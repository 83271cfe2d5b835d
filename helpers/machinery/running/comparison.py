"""Two runs side by side: the parameters that differ, and the findings before and after."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Markdown

import helpers
from helpers.library import intervals
from helpers.library.errors import InputError
from helpers.library.store import paths
from helpers.machinery.display.page import NOT_RUN, as_text, table
from helpers.machinery.folder import RunFolder
from helpers.machinery.running.chapters import CHAPTERS, Chapter
from helpers.machinery.running.findings import stored
from helpers.machinery.running.record import INCIDENTAL
from helpers.machinery.running.settings import FIELDS, Settings, resolve

# The parameters that choose what is scored. Across a change of one, nothing is paired.
_ITEMS = """treebank seed test_sentences tasks languages pool_sentences test_items pair_items
minimal_pairs agreement_treebanks agreement_sentences treebank_items edit_items""".split()


def _opened(path: Path) -> RunFolder:
    """A run's folder, or a published edition's, which has its tables beside its record."""
    folder = RunFolder(paths.PUBLISHED if str(path) == "published" and not path.exists() else path)
    if not folder.record():
        folder = RunFolder(folder.results)
    if not folder.results.is_dir():
        folder.results = folder.path
    return folder


def changed(chapter: Chapter, parameters: dict[str, Any]) -> dict[str, Any]:
    """The chapter's parameters that differ from their profile's."""
    usual = resolve({"profile": parameters["profile"]}).model_dump()
    names = (name for name in chapter.parameters if name not in INCIDENTAL)
    return {name: parameters[name] for name in names if parameters[name] != usual[name]}


def _making(folder: RunFolder, chapter: Chapter) -> dict[str, str]:
    facts = folder.chapters()[chapter.name]
    names = (name for name in chapter.parameters if name not in INCIDENTAL)
    found = {name: str(facts["parameters"].get(name, FIELDS[name].default)) for name in names}
    hashes = facts.get("models", {}) | facts.get("checksums", {}) | facts.get("downloads", {})
    short = {name: value[:8] for name, value in hashes.items()}
    return found | {"colorless": facts["versions"]["colorless"]} | short


def _differing(first: RunFolder, second: RunFolder, chapter: Chapter) -> dict[str, tuple[str, str]]:
    if not all(chapter.name in folder.chapters() for folder in (first, second)):
        return {}
    a, b = _making(first, chapter), _making(second, chapter)
    return {key: (a[key], b[key]) for key in a if b.get(key, a[key]) != a[key]}


def findings(first: RunFolder, second: RunFolder, chapter: Chapter) -> pd.DataFrame:
    """A row for each finding: its estimates `before` and `after`, and their paired `change`."""
    before, after = stored(first, chapter), stored(second, chapter)
    tables, changes = [own.read(chapter.items_table) for own in (first, second)], {}
    differing = _differing(first, second, chapter)
    if not any(own is None for own in tables) and differing.keys().isdisjoint(_ITEMS):
        a, b = ({n: r.set_index("item") for n, r in t.groupby("finding")} for t in tables)  # type: ignore[union-attr]
        alike = [name for name in a if name in b and a[name].index.equals(b[name].index)]
        changes = {name: intervals.change(a[name], b[name]) for name in alike}
    rows = [(name, before.get(name), after.get(name), changes.get(name)) for name in before | after]
    return pd.DataFrame(rows, columns=["finding", "before", "after", "change"], dtype=object)


def _unchanged_run(chapter: Chapter, settings: Settings) -> RunFolder | None:
    """A folder that has the chapter as its profile makes it."""
    earlier = sorted(Path(settings.out).glob("earlier/*"))
    for place in [paths.PUBLISHED, paths.default_run(settings.profile), *earlier]:
        with suppress(InputError, KeyError):  # a damaged record, or none of this chapter
            facts = (folder := _opened(place)).chapters()[chapter.name]
            made = facts["parameters"]["profile"], facts["versions"]["colorless"]
            if made == (settings.profile, helpers.__version__) and stored(folder, chapter):
                if not changed(chapter, facts["parameters"]):
                    return folder
    return None


def show_change(chapter: Chapter, settings: Settings, show: Callable[[Any], object]) -> None:
    """The findings that the settings have moved, if there is an unchanged run to tell by."""
    if not (unchanged := _unchanged_run(chapter, settings)):
        return
    both = findings(unchanged, RunFolder(Path(settings.out)), chapter).dropna(subset="after")
    moved = both[[not a or as_text(a) != as_text(b) for a, b in both[["before", "after"]].values]]
    if moved.empty:
        show(Markdown("*That changes none of this page's findings.*"))
        return
    shown = moved.assign(finding=[name.replace("_", " ") for name in moved.finding])
    caption = (
        f"Before and after: {len(moved)} of this page's {len(both)} findings differ from the plain"
        f" {settings.profile} profile's. Intervals are 95%. Where both runs scored the same items,"
        " the change has a paired one."
    )
    table(shown[["finding", "change", "before", "after"]], caption, show=show)


def report(first: Path, second: Path) -> str:
    a, b = _opened(first), _opened(second)
    for path, folder in ((first, a), (second, b)):
        if not set(folder.chapters()) & set(CHAPTERS):
            raise InputError(f"{path} is not the folder of a run with chapters.")
    differing: dict[str, tuple[str, str]] = {}
    rows = {}
    for chapter in CHAPTERS.values():
        differing |= _differing(a, b, chapter)
        for name, *sides, change in findings(a, b, chapter).to_numpy():
            shown = [as_text(side) if side else NOT_RUN for side in sides]
            rows[f"{chapter.name[:2]} {name}"] = [*shown, as_text(change) if change else ""]
    parameters = pd.DataFrame.from_dict(differing, "index", columns=["A", "B"])
    found = pd.DataFrame.from_dict(rows, "index", columns=["A", "B", "B − A"])
    parts = [
        f"A: {first}\nB: {second}",
        "What differs, in the chapters that both ran",
        parameters.to_string() if differing else "nothing",
        "Findings by chapter, with 95% intervals. Where the items are the same, B − A is paired.",
        found.to_string() if rows else "none",
    ]
    return "\n\n".join(parts)

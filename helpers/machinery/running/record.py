"""The record of what each chapter read and wrote, and the two things that it decides.

A chapter whose record still holds is not run again. What a new run would contradict or overwrite
moves to `earlier/N`, which is a run's folder itself.
"""

import re
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

import helpers
from helpers.library.corpus import parser
from helpers.library.prompting.specs import read_yaml
from helpers.library.store import memo, paths
from helpers.library.store.cache import digest
from helpers.library.store.identity import cached_commit, checksum
from helpers.machinery.folder import RunFolder
from helpers.machinery.running.chapters import PAGES, SWEEP, Chapter
from helpers.machinery.running.settings import FIELDS, Settings

Facts = Mapping[str, Any]
_KNOWN = PAGES | {SWEEP.name: SWEEP}
INCIDENTAL = {"out", "device", "reuse", "sweeps", "compute_missing"}  # they change no result
# The parameters that may name a file, a folder or a model.
_NAMING = """treebank dependencies parser counting_text stimuli ratings probes plan tasks languages
minimal_pairs agreement_treebanks nonsense_tasks model other_models chooser surprisal_model
prompt_models decoders english_decoders english_models multilingual_models more_english
language_treebanks language_models report_models report_against report_language
report_pairs""".split()


def _parameters(chapter: Chapter) -> list[str]:
    return list(FIELDS) if chapter is SWEEP else chapter.parameters


def _files(root: Path) -> list[Path]:
    """A model's folder counts without the checkpoints in its subfolders."""
    below = root.glob("*") if (root / "config.json").exists() else root.rglob("*")
    visible = (file for file in below if "/." not in f"/{file.relative_to(root).as_posix()}")
    return [file for file in [root, *sorted(visible)] if file.is_file()]


def _inside(value: Any, naming: bool = False) -> Iterator[str]:
    """The names in a task or sweep file."""
    if isinstance(value, dict):
        for key, own in value.items():
            yield from [key] * naming
            yield from _inside(own, key in ("items", "treebanks", *_NAMING))
    elif isinstance(value, list):
        yield from (name for own in value for name in _inside(own, naming))
    elif naming and value:
        yield value


def _named(settings: Settings, parameters: list[str]) -> dict[str, list[Path]]:
    """Each name with its files. A task or sweep file may name further ones."""
    values = [getattr(settings, name) for name in _NAMING if name in parameters]
    names = [name for value in values for name in ([value] if isinstance(value, str) else value)]
    names += [part for name in names for part in re.split("[:@]", name) if Path(part).exists()]
    found: dict[str, list[Path]] = {}
    for name in names:  # which grows
        if name and name not in found:
            path = Path(name).expanduser()
            found[name] = _files(path)
            if path.suffix.lower() in (".yaml", ".yml") and path.is_file():
                for own in _inside(read_yaml(path)):
                    names.append(str(path.parent / own) if (path.parent / own).exists() else own)
    return found


def facts_of(chapter: Chapter, settings: Settings) -> dict[str, Any]:
    """What is known of a chapter's making before it starts."""
    ours, checksums = Path(settings.out).resolve() / "probes", {}  # chapters write those again
    for name, files in _named(settings, _parameters(chapter)).items():
        source, _, revision = name.partition("@")
        if files := [file for file in files if ours not in file.resolve().parents]:
            checksums[name] = digest([(file.name, checksum(file)) for file in files])
        elif commit := cached_commit(source, revision or None):
            checksums[name] = commit
    return {
        "parameters": settings.model_dump(),
        "versions": memo.versions(),
        "checksums": checksums,
    }


def outputs(chapter: Chapter, folder: RunFolder) -> list[Path]:
    tables = map(folder.table, [*chapter.tables, chapter.findings_table, chapter.items_table])
    files = [file for pattern in chapter.files for file in folder.path.glob(pattern)]
    files += folder.figures.glob(f"{chapter.name}-[0-9][0-9].???")
    notebook = folder.notebooks / chapter.file_name
    return [path for path in (*tables, *files, notebook) if path.exists()]


def written(chapter: Chapter, folder: RunFolder) -> dict[str, str]:
    files = sorted(outputs(chapter, folder))
    return {file.relative_to(folder.path).as_posix(): checksum(file)[:16] for file in files}


@cache
def _program() -> str:
    """The package, its data and the book, and the versions of all that is installed beside it."""
    installed = {found.name for place in sys.path for found in Path(place).glob("*.dist-info")}
    roots = [Path(helpers.__file__).parent, paths.DATA]
    files = [f for root in roots for f in _files(root) if "__pycache__" not in f.parts]
    return digest([(str(f), f.stat().st_ctime_ns) for f in files], sorted(installed), sys.version)


def stamp(chapter: Chapter, settings: Settings, folder: RunFolder) -> str:
    """A hash of all but the named files that a chapter is made from."""
    values = settings.model_dump(include=set(chapter.parameters) - {"out"})
    read = [written(PAGES[name], folder) for name in chapter.needs]
    return digest(_program(), checksum(chapter.source), values, read)


def is_unchanged(chapter: Chapter, settings: Settings, folder: RunFolder) -> bool:
    """Without `compute_missing`, results depend on the cache, and so nothing is."""
    made = folder.chapters().get(chapter.name, {})
    return (
        settings.compute_missing
        and made.get("stamp") == stamp(chapter, settings, folder)
        and made.get("written") == written(chapter, folder)
        and made.get("has_parser") == parser.is_installed(settings.parser)
        and facts_of(chapter, settings)["checksums"] == made["checksums"]
    )


def of_book(folder: RunFolder, repository: str) -> str:
    pages = [(written(chapter, folder), checksum(chapter.source)) for chapter in PAGES.values()]
    site = [checksum(file) for file in [*_files(paths.BOOK), paths.PROJECT / "_config.yml"]]
    return digest(_program(), site, pages, repository)


def _differences(old: Chapter, before: Facts, new: Chapter, now: Facts) -> Iterator[str]:
    if old is not new and set(old.tables) & set(new.tables):
        yield f"{new.name} writes the same tables"
    if SWEEP in (old, new) and old is not new:
        return
    if (version := before.get("versions", now["versions"])["colorless"]) != helpers.__version__:
        yield f"they were made by colorless {version}"
        return
    shared = set(_parameters(old)) & set(_parameters(new))
    for name in sorted(shared - INCIDENTAL) if old.study == new.study else ["profile"]:
        was, value = (
            f.get("parameters", {}).get(name, FIELDS[name].default) for f in (before, now)
        )
        if was != value:
            yield f"{name} was {was!r} and is now {value!r}"
    if before.get("grids") != now.get("grids"):
        yield "the grids have changed"
    for name, value in now["checksums"].items():
        if before.get("checksums", {}).get(name, value) != value:
            yield f"{name} has changed"


def make_room(
    folder: RunFolder,
    coming: Mapping[str, Facts],
    settings: Settings,
    say: Callable[[str], None],
    *,
    pages: bool = True,
) -> None:
    """Set aside the chapters that disagree with the coming ones, and those that sum them up.

    So is a coming chapter whose files someone has edited. Without `pages`, its notebook will not
    be written, and may be as it likes.
    """
    with folder.editing() as made:
        causes = {
            name: [
                cause
                for new, now in coming.items()
                for cause in _differences(_KNOWN[name], made[name], _KNOWN[new], now)
            ]
            for name in made
            if name in _KNOWN
        }
        stale = {name for name in causes if causes[name]}
        stale |= {name for name in causes if stale & set(_KNOWN[name].needs)}
        for name in set(coming) & set(causes):
            known = made[name].get("written", {})
            for file, now in written(_KNOWN[name], folder).items():
                if known.get(file, now) != now and (pages or not file.endswith(".ipynb")):
                    causes[name].append(f"{file} was edited")
                    stale.add(name)
        if not stale:
            return
        places = (folder.path / "earlier" / str(number) for number in count(1))
        earlier = RunFolder(next(place for place in places if not place.exists()))
        with earlier.editing() as kept:
            kept.update({name: made.pop(name) for name in sorted(stale)})
        needed = {file.resolve() for own in _named(settings, _NAMING).values() for file in own}
        leaving = [path for name in stale for path in outputs(_KNOWN[name], folder)]
        for path in [*leaving, folder.html]:
            target = earlier.path / path.relative_to(folder.path)
            target.parent.mkdir(parents=True, exist_ok=True)
            if path.resolve() in needed:
                shutil.copyfile(path, target)
            elif path.exists():
                path.rename(target)
    why = "; ".join(dict.fromkeys(cause for found in causes.values() for cause in found))
    say(f"Moved the results of {', '.join(sorted(stale))} to {earlier.path}, because {why}.")

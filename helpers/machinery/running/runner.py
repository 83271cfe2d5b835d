"""Execute chapters with papermill, and build the book from them.

What is slow to import is imported on use, so that a run with nothing to do ends at once.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from helpers.library.encoding import process
from helpers.library.errors import InputError
from helpers.library.progress import HEADLESS
from helpers.library.store import atomic, paths
from helpers.machinery.folder import RunFolder
from helpers.machinery.project import own_files
from helpers.machinery.running import chapters, record
from helpers.machinery.running.chapters import FRONT, Chapter
from helpers.machinery.running.fallback import with_fallback
from helpers.machinery.running.kernels import OwnKernel, warm_up
from helpers.machinery.running.settings import Settings, resolve

_KERNEL = [
    "--IPKernelApp.log_level=CRITICAL",  # it logs the interrupt of its own shutdown as an error
    "--IPKernelApp.capture_fd_output=False",  # progress bars go to the terminal, and not the page
    "--HistoryManager.enabled=False",
]


class ChapterError(InputError):
    """A cell failed."""


def execute(
    chapter: Chapter, settings: Settings, folder: RunFolder, kernel: type[OwnKernel] = OwnKernel
) -> None:
    """Run one notebook. If a cell fails, an earlier copy of the chapter stays as it was."""
    import nbformat
    import papermill
    from nbclient.exceptions import DeadKernelError

    from helpers.machinery.running import figures, mailed, outputs

    source, given = chapter.source, record.stamp(chapter, settings, folder)
    values = settings.model_dump(include=set(chapter.parameters))
    failed = folder.notebooks / f"{chapter.name}.failed.ipynb"
    with tempfile.TemporaryDirectory() as scratch:
        target = Path(scratch) / chapter.file_name
        try:
            papermill.execute_notebook(
                str(source),
                str(target),
                values,
                kernel_name="python3",
                progress_bar=False,
                request_save_on_cell_execute=False,
                kernel_manager_class=kernel,
                extra_arguments=_KERNEL,
            )
        except (papermill.PapermillExecutionError, DeadKernelError) as error:
            cause = "its kernel died, perhaps for lack of memory"
            if isinstance(error, papermill.PapermillExecutionError):
                cause = f"{error.ename}: {error.evalue}"
            if target.exists():
                atomic.write(failed, target.read_bytes())
            raise ChapterError(
                f"Chapter {chapter.name} failed: {cause}\nThe traceback is in {failed}. "
                "Finished work is kept, and the same command resumes from it."
            ) from None
        notebook = nbformat.read(target, 4)
    warned = outputs.warnings_in(notebook)
    for line in warned:
        print(f"{chapter.name}: {line}", file=sys.stderr)
    atomic.write(
        folder.notebooks / chapter.file_name, nbformat.writes(outputs.tidy(notebook)) + "\n"
    )
    figures.save(notebook, chapter.name, folder.figures)
    if mailed.FILE in chapter.files:
        atomic.write(folder.path / mailed.FILE, mailed.page(notebook, settings.report_models))
    failed.unlink(missing_ok=True)
    with folder.editing() as made:
        files = record.written(chapter, folder)
        made[chapter.name].update(warnings=warned, stamp=given, written=files)


def build_book(folder: RunFolder) -> None:
    """Build DIR/html from DIR/notebooks. A chapter that was not run gets a page that says so."""
    import nbformat

    from helpers.machinery.running import outputs

    with tempfile.TemporaryDirectory(prefix=".book-", dir=folder.path) as scratch:
        root = Path(scratch)
        (root / "notebooks").mkdir()
        for name, file in (own_files("book/") | own_files("_config.yml")).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, root / name)
        atomic.write(root / "_toc.yml", chapters.table_of_contents())
        # A link may lead to a section of a chapter that was not run, or that a reader has renamed.
        config = yaml.safe_load((root / "_config.yml").read_bytes())
        config["sphinx"]["config"]["suppress_warnings"] = ["myst.domains", "myst.xref_missing"]
        atomic.write(root / "_config.yml", yaml.dump(config, sort_keys=False))
        for name, chapter in chapters.PAGES.items():
            done = folder.notebooks / chapter.file_name
            place = root / chapter.source.relative_to(paths.PROJECT)
            if done.exists():
                shutil.copyfile(done, place)
            else:
                nbformat.write(outputs.not_run(nbformat.read(chapter.source, 4), name), place)
        command = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
        built = subprocess.run(
            [*command, "build", str(root), "-nW", "--keep-going", "-q"],
            capture_output=True,
            text=True,
        )
        if built.returncode:
            raise ChapterError(f"The book did not build:\n{(built.stdout + built.stderr)[-3000:]}")
        if folder.html.exists():
            folder.html.rename(root / "old")
        (root / "_build" / "html").rename(folder.html)


def _checked(settings: Settings, chapters_due: Sequence[Chapter]) -> type[OwnKernel]:
    """The kernel to use, which warms up while the settings are checked."""
    kernel = warm_up()
    process.tune()
    from helpers.machinery.running import checks

    checks.check(settings, chapters_due)
    return kernel


def run(
    names: Sequence[str],
    given: Mapping[str, Any],
    *,
    book: bool = True,
    front: bool = True,
    force: bool = False,
) -> RunFolder:
    say, tell = partial(print, file=sys.stderr), partial(print, flush=True)
    began, planned = time.perf_counter(), chapters.plan(names) + [FRONT] * front
    own = [chapter.values for chapter in planned if chapter.copy]
    given = {k: v for values in [*own, given] for k, v in values.items() if v is not None}
    RunFolder(Path(resolve(given).out)).check()
    settings = with_fallback(given, planned, say)
    folder = RunFolder(Path(settings.out))
    folder.check()
    os.environ[HEADLESS] = "1"

    kept = {c.name for c in planned if not force and record.is_unchanged(c, settings, folder)}
    if any(chapter.study and chapter.name not in kept for chapter in planned):
        kept -= {chapter.name for chapter in planned if not chapter.study}  # they sum up the rest
    due = [chapter for chapter in planned if chapter.name not in kept]
    steps = [chapter.name for chapter in due] + ["the book"] * book
    tell(f"Profile {settings.profile}, into {folder.path}.")
    if kept:
        tell(f"Unchanged, and kept: {', '.join(c.name for c in planned if c.name in kept)}.")
    tell(f"To do: {', '.join(steps) or 'nothing'}.")
    for chapter in planned:
        if not chapter.copy and (copy := paths.LAB / chapter.file_name).exists():
            if copy.read_bytes() != chapter.source.read_bytes():
                tell(f"This runs the book's {chapter.name}. For yours: colorless run {copy}")
    kernel = _checked(settings, due) if due else OwnKernel

    @contextmanager
    def step(name: str) -> Iterator[None]:
        start, place = time.perf_counter(), f"[{steps.index(name) + 1}/{len(steps)}] {name}"
        tell(f"{place} ...")
        yield
        now = time.perf_counter()
        tell(f"{place} took {now - start:.0f} s ({now - began:.0f} s in all)")

    with folder.locked():
        coming = {chapter.name: record.facts_of(chapter, settings) for chapter in due}
        record.make_room(folder, coming, settings, say)
        for chapter in due:
            with step(chapter.name):
                execute(chapter, settings, folder, kernel)
        if book:
            with step("the book"):
                mark = folder.html / ".stamp"
                stamp = record.of_book(folder, os.environ.get("COLORLESS_REPOSITORY", ""))
                if force or not mark.exists() or mark.read_text() != stamp:
                    build_book(folder)
                    atomic.write(mark, stamp)
            tell(f"The book is at {folder.html / 'index.html'}")
            if len(planned) == 2:
                tell(f"The chapter is at {folder.html / 'notebooks' / planned[0].name}.html")
    return folder

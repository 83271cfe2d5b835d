"""What a chapter's first cell calls: its settings and its folder, in one object."""

import html
import os
import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import HTML, DisplayHandle, Markdown, display

from helpers.library.corpus import parser
from helpers.library.corpus.datasets import Treebank
from helpers.library.corpus.splitting import SplitWarning
from helpers.library.encoding import process
from helpers.library.errors import InputError, require_known
from helpers.library.intervals import Estimate
from helpers.library.pictures import style
from helpers.library.progress import HEADLESS, progress
from helpers.library.prompting.evaluation import COLUMNS
from helpers.library.store import memo, paths
from helpers.machinery.display import exercises
from helpers.machinery.display.controls import notice, stop_quietly
from helpers.machinery.display.page import escape
from helpers.machinery.folder import RunFolder
from helpers.machinery.running import chapters, comparison, findings, questions, record
from helpers.machinery.running.fallback import with_fallback
from helpers.machinery.running.settings import FIELDS, Settings, resolve


class Run:
    """One chapter's `settings`, and the `folder` that its results go to."""

    def __init__(self, chapter: chapters.Chapter, settings: Settings) -> None:
        self.chapter, self.settings = chapter, settings
        self.folder = RunFolder(Path(settings.out))
        self.store = settings.store(self.folder.measurements)
        self.findings: dict[str, Estimate] = {}
        self.columns: dict[str, Any] = {}  # added to each saved table that lacks them
        self._saved: set[str] = set()
        self._opening: DisplayHandle | None = None  # where a changed page says what changed
        self._facts: dict[str, Any] = record.facts_of(chapter, settings) | {"data": []}
        self._check_unlocked()
        record.make_room(self.folder, {chapter.name: self._facts}, settings, notice, pages=False)
        with self.folder.editing() as made:
            before = made.get(chapter.name, {}).get("written", {})
            page = {file: known for file, known in before.items() if file.endswith(".ipynb")}
            made[chapter.name] = self._facts | {"written": page}

    def _check_unlocked(self) -> None:
        if not os.environ.get(HEADLESS):  # else the command that started this kernel has the lock
            with self.folder.locked():
                pass

    def _check_ours(self) -> None:
        self._check_unlocked()
        recorded = self.folder.chapters().get(self.chapter.name, {})
        if recorded.get("parameters") != self._facts["parameters"]:
            raise InputError(
                f"A run with other settings has used {self.folder.path} since this chapter began. "
                "Run it again from its first cell."
            )

    def jobs(self, *grids: questions.Grid) -> list[questions.Job]:
        """The prompting jobs that the parameters name, or these grids of other values for them."""
        return questions.jobs(self.settings, grids or None)

    def each(
        self, evaluate: Callable[[questions.Job], pd.DataFrame], jobs: Sequence[questions.Job]
    ) -> pd.DataFrame:
        """The rows of all the jobs. Without `compute_missing`, only stored ones have any."""
        tables = []
        self.store.compute_missing = self.settings.compute_missing
        try:
            for job in progress(jobs, "Asking"):
                with suppress(memo.NotRunError):
                    tables.append(evaluate(job))
        finally:
            self.store.compute_missing = True
        return pd.concat(tables or [pd.DataFrame(columns=COLUMNS)], ignore_index=True)

    def save(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        """Write results/NAME.csv."""
        require_known(name, self.chapter.tables, f"table of {self.chapter.name} in chapters.yaml:")
        self._check_ours()
        lacking = {column: value for column, value in self.columns.items() if column not in table}
        self.folder.write(name, table.assign(**lacking))
        self._saved.add(name)
        return table

    def finding(self, name: str, estimate: Estimate) -> Estimate:
        """Keep an estimate for the ledger and the front page."""
        findings.section(name, self.chapter)
        self.findings[name] = estimate
        return estimate

    reported = staticmethod(questions.reported)

    @staticmethod
    def labels(name: str) -> pd.DataFrame:
        """A model-labelled table that comes with the book."""
        return pd.read_csv(paths.DATA / f"{name}.csv")

    @staticmethod
    def published(name: str) -> pd.DataFrame | None:
        """A result table of the published edition."""
        return RunFolder(paths.DATA).read(name)

    progress = staticmethod(progress)

    def earlier_findings(self) -> findings.Findings:
        return findings.Findings(self.folder)

    def exercises(self, *tasks: tuple[Any, ...]) -> Markdown:
        """Each has the fields of an `Exercise`. It may change only what this chapter reads."""
        listed = [exercises.Exercise(*task) for task in tasks]
        for _, changes, _ in listed:
            resolve(changes)
            for name in changes:
                require_known(name, self.chapter.parameters, f"parameter of {self.chapter.name}")
        return exercises.listing(self.chapter.name, self.settings.profile, listed)

    def _shown(self) -> dict[str, record.Facts]:
        """The records of what this page shows: its own, and those of the chapters it sums up."""
        made = self.folder.chapters() | {self.chapter.name: self._facts}
        return {
            name: made[name] for name in (*self.chapter.needs, self.chapter.name) if name in made
        }

    def _listed(self, what: str) -> list[str]:
        return list(
            dict.fromkeys(n for facts in self._shown().values() for n in facts.get(what, ()))
        )

    def banner(self, data: Treebank | Sequence[str] = (), *, compared: bool = True) -> None:
        """Say how this page differs from the published one. `data` is its corpus, or names."""
        changed: dict[str, Any] = {}
        for page, facts in self._shown().items() if compared else ():
            changed |= comparison.changed(chapters.PAGES[page], facts["parameters"])
        changes = "; ".join(exercises.assignments(changed))
        parts = [f"**Changed:** {escape(changes)}."] if changes else []
        if isinstance(data, Treebank):
            self.columns["treebank"], self._facts["english"] = data.name, data.english
            parts += ["The trees are a parser's."] * data.automatic
            parts += [escape(data.note)] * bool(data.note)
        self._facts["data"] = [data.name] if isinstance(data, Treebank) else list(data)
        if any(name.startswith(("the sample", "german-")) for name in self._listed("data")):
            parts.append(
                "The sample is a little model-written text with model-labelled annotation. "
                "Its scores show that the machinery works, and nothing more."
            )
        elif self.settings.profile != "paper":
            parts.append("This profile uses less data and less training than the papers.")
        if parts:
            display(Markdown(" ".join([f"> **Profile:** {self.settings.profile}.", *parts])))
        if changed and self.chapter.findings:
            self._opening = DisplayHandle()
            hint = "*To see what that changed, give this run and an unchanged one to* "
            self._opening.display(Markdown(f"{hint}`colorless compare`."))

    def finish(self) -> HTML:
        """Record how the chapter was made, and say so."""
        self._check_ours()
        name, parsed = self.chapter.name, parser.pipeline.cache_info().currsize
        if self.findings:
            self._saved |= findings.save(self.folder, self.chapter, self.findings, self.store.items)
        own = {*self.chapter.tables, self.chapter.findings_table, self.chapter.items_table}
        for table_name in own - self._saved:
            if self.folder.table(table_name).exists():
                self.folder.table(table_name).unlink()
                notice(f"Removed {self.folder.table(table_name)}, which {name} no longer writes.")
        fetched = record.facts_of(self.chapter, self.settings)["checksums"]
        self._facts |= {
            "checksums": fetched | self._facts["checksums"],
            "models": dict(self.store.models),
            "parser": parser.identity(self.settings.parser) if parsed else None,
            "has_parser": parser.is_installed(self.settings.parser),
            "downloads": self.store.downloads,
            "cells": self.store.used,
        }
        with self.folder.editing() as made:
            files = record.written(self.chapter, self.folder) | made[name]["written"]
            made[name] = self._facts | {"written": files}
        if self._opening:
            comparison.show_change(self.chapter, self.settings, self._opening.update)
        return self._provenance()

    def _provenance(self) -> HTML:
        revisions = self.store.models
        models = [
            f"{name} at revision {revisions[name][:8]}" if name in revisions else name
            for name in self._listed("models")
        ]
        data = dict.fromkeys(name.removeprefix("UD ") for name in self._listed("data"))
        parts = [f"Profile: {self.settings.profile}."]
        parts += [f"Data: {', '.join(data)}."] if data else []
        parts += [f"Models: {', '.join(models)}."] if models else []
        used = list(self.store.used.values())
        if "reused" in used:
            parts.append(
                "Measurements reused from the published run or a sweep, because their inputs and"
                f" settings match: {used.count('reused')} of {len(used)}. Set reuse=false to"
                " recompute the published ones."
            )
        text = html.escape(" ".join([*parts, *self.store.notes]))
        return HTML(f'<p class="provenance mathjax_ignore">{text}</p>')


def start(chapter: str, parameters: Mapping[str, Any]) -> Run:
    """A chapter's `.settings`, from its parameters, and the run folder that keeps its books.

    >>> run = start("05_anomaly", globals())

    A parameter that is None or missing takes the profile's value. From here on, what the library
    measures is kept in the run's folder too, and with `reuse` it may come from the published run.
    """
    page = chapters.PAGES[require_known(chapter, chapters.PAGES, "chapter")]
    # Papermill only warns about a misspelt parameter, and injects it all the same.
    injected = "".join(
        cell for cell in parameters.get("In", ()) if cell.startswith("# Parameters\n")
    )
    for name in re.findall(r"^(\w+) = ", injected, re.MULTILINE):
        require_known(name, FIELDS, "parameter")
    process.tune()
    style.install()
    stop_quietly()
    given = {name: parameters.get(name) for name in page.parameters}
    run = Run(page, with_fallback(given, [page], lambda note: display(Markdown(escape(note)))))
    memo.use(run.store)
    for category in (SplitWarning, memo.Note):  # the banner and the foot of the page say these
        warnings.simplefilter("ignore", category)
    return run

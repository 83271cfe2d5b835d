"""Expand parameters or a sweep file into jobs: the arguments of `load_task` and `evaluate`."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd
from pydantic import model_validator

from helpers.library.errors import InputError, check_format, require_known
from helpers.library.prompting.methods import method_named
from helpers.library.prompting.specs import Spec, read_yaml
from helpers.library.prompting.tasks import Task, find_task, is_built_in, languages_of
from helpers.library.store import paths
from helpers.machinery.running.settings import GRID, Settings

SWEEP_FORMAT = 1
PROBING_GRID = ("model", "treebank", "layers", "ranks", "seeds")
CHANGES = ("lean", "dev_items", "test_items", "unlabelled_items")  # a grid may have its own
Grid = Mapping[str, Any]


class Job(NamedTuple):
    """`evaluate(load_task(job.source, **job.items), job.method, model=job.model, **job.options)`"""

    model: str
    language: str
    task: str
    labels: int
    verbalizer: str
    method: str
    seed: int
    training_set: int
    source: str
    items: dict[str, Any]
    recipe: dict[str, float]
    changes: dict[str, Any]  # to the parameters, by its grid

    @property
    def options(self) -> dict[str, Any]:
        return {"verbalizer": self.verbalizer, "seed": self.seed, "recipe": self.recipe}

    def __str__(self) -> str:
        other = f" training set {self.training_set}" if self.training_set else ""
        return f"{' '.join(map(str, self[:6]))} seed {self.seed}{other}"


class SweepFile(Spec):
    format: int = SWEEP_FORMAT
    profile: str | None = None
    parameters: dict[str, Any] = {}
    grids: list[dict[str, Any]]

    @model_validator(mode="after")
    def _known_axes(self) -> Self:
        for grid in self.grids:
            known = PROBING_GRID if is_probing(grid) else (*GRID, *CHANGES)
            for key in grid:
                require_known(key, known, "key in a grid:")
        return self


def read_sweep(name: str | Path) -> dict[str, Any]:
    """A sweep file: a profile, parameters, and a list of grids."""
    path = paths.SWEEPS / "published.yaml" if str(name) == "published" else Path(name)
    sweep = read_yaml(path)
    check_format(sweep.get("format", SWEEP_FORMAT), SWEEP_FORMAT, path)
    return SweepFile.checked(sweep, path).model_dump()


def is_probing(grid: Grid) -> bool:
    return bool({"model", "treebank", "layers", "ranks"} & set(grid))


def _expanded(settings: Settings, grid: Grid) -> Iterator[Job]:
    """Every combination that means something. What a grid leaves out comes from the settings."""
    s = settings.but(**grid)
    named = [(source, code) for source in s.tasks for code in languages_of(source, s.languages)]
    if not named:
        raise InputError(
            f"None of the tasks {', '.join(s.tasks)} has the languages {', '.join(s.languages)}."
        )
    tasks, sizes = {pair: find_task(*pair) for pair in named}, sorted(s.train_sizes)
    some_large = any(task.sizes["train"] > 100 for task in tasks.values())
    changes = {name: getattr(s, name) for name in CHANGES if name in grid}
    limits = s.model_dump(include={*CHANGES[1:], "pool_sentences", "encoding"})
    for model, (source, code), size, name in product(s.prompt_models, named, sizes, s.methods):
        method, task = method_named(name), tasks[source, code]
        # The larger sets are for the tasks that declare them, unless nothing else was asked for.
        if (some_large and size > max(sizes[0], task.sizes["train"])) or not method.suits(task):
            continue
        recipe = s.pet if method.recipe == "pet" else settings.lean | s.lean
        verbalizers = [v for v in s.verbalizers if v != "context" or task.context]
        runs = [(seed, 0) for seed in (s.seeds if method.seeded else [0])]
        runs += [(n * method.seeded, n) for n in range(1, s.training_sets) if method.learns]
        for words, (seed, number) in product(verbalizers if method.verbalized else ["terms"], runs):
            items = {"language": code, "train_size": size, "training_set": number, **limits}
            setup = model, task.language, task.name, size, words, name
            yield Job(*setup, seed, number, source, items, recipe, changes)


def jobs(settings: Settings, grids: Sequence[Grid] | None = None) -> list[Job]:
    """Those of the plan or else of the parameters, or those of `grids` in their place."""
    plan = read_sweep(settings.plan)["grids"] if settings.plan else [{}]
    own = [job for grid in plan if not is_probing(grid) for job in _expanded(settings, grid)]
    if not own and grids is None:
        raise InputError("These tasks, verbalizers and methods cannot be combined.")
    largest = {(j.source, j.language): j.labels for j in sorted(own, key=lambda job: job.labels)}
    found = own if grids is None else [job for grid in grids for job in _expanded(settings, grid)]
    for job in found:
        job.items["up_to"] = largest.get((job.source, job.language), 0)
    return list({repr(job): job for job in found}.values())


def _tasks(planned: Sequence[Job]) -> list[Task]:
    named = dict.fromkeys((job.source, job.items["language"]) for job in planned)
    return [find_task(*pair) for pair in named]


def reported(name: str) -> pd.DataFrame:
    """A table of the papers' own figures, to print beside ours."""
    return pd.read_csv(paths.DATA / "papers" / f"{name}.csv")


def papers_tasks(planned: Sequence[Job]) -> pd.DataFrame:
    """The `language` and `task` of the jobs that the paper has figures for."""
    ours = {(task.language, task.name) for task in _tasks(planned) if is_built_in(task)}
    theirs = reported("prompting-accuracy")[["language", "task"]].drop_duplicates()
    return theirs[[pair in ours for pair in theirs.itertuples(index=False)]]


def sources(planned: Sequence[Job]) -> list[str]:
    """The names of the jobs' treebanks and sheets."""
    files = (name for task in _tasks(planned) for name in task.treebanks or [task.items])
    return list(dict.fromkeys(Path(name).name for name in files))

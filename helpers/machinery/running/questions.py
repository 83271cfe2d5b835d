"""Turns settings into the prompting study's jobs, and jobs into measurements and tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from helpers.library.encoding.models import Model
from helpers.library.errors import InputError, require_known
from helpers.library.progress import progress
from helpers.library.prompting import prompts, splits
from helpers.library.prompting.methods import METHODS, RELEASED_NAMES, Asking
from helpers.library.prompting.scores import SETUP
from helpers.library.prompting.specs import Spec, read_yaml
from helpers.library.prompting.splits import Data
from helpers.library.prompting.tasks import Task, is_built_in, load_tasks
from helpers.library.prompting.training import LEAN, STUDENT_STEPS, TuningRecipe
from helpers.library.store import memo, paths
from helpers.library.store.formats import check_format
from helpers.machinery import papers
from helpers.machinery.running.settings import GRID, Settings

SWEEP_FORMAT = 1
PROBING_GRID = ("model", "treebank", "layers", "ranks", "seeds")
CHANGES = ("lean", "dev_items", "test_items", "unlabelled_items")  # a grid may have its own
FURTHER = ["committee", "word_order", "tree_english", "tree_own"]
DECODING = [name for name, method in METHODS.items() if method.decoder]
_RIVALS = ["majority", "mask_before", "combined", "in_place_plus", "pet_lean"]
_COLUMNS = [*SETUP, "seed", "training_set", "recipe", "seconds", "dev_labels"]
_COLUMNS += ["item", "sentence", "gold", "predicted", "commonest"]


@dataclass(frozen=True)
class Job:
    """One run of the prompting study: a setup and a seed."""

    model: str
    task: Task
    labels: int
    verbalizer: str
    method: str
    seed: int
    training_set: int = 0  # the others share no item with the first
    changes: Mapping[str, Any] = field(default_factory=dict)  # to the settings, by its grid

    def __str__(self) -> str:
        parts = (self.task.language, self.task.name, self.labels, self.verbalizer, self.method)
        other = f" training set {self.training_set}" if self.training_set else ""
        return f"{self.model} {' '.join(map(str, parts))} seed {self.seed}{other}"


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


def is_probing(grid: Mapping[str, Any]) -> bool:
    return bool({"model", "treebank", "layers", "ranks"} & set(grid))


def grid_jobs(settings: Settings, grid: Mapping[str, Any]) -> Iterator[Job]:
    """Every combination that means something. What a grid leaves out comes from the settings."""
    s = settings.but(**grid)
    tasks = [task for name in s.tasks for task in load_tasks(name, s.languages)]
    if not tasks:
        raise InputError(
            f"None of the tasks {', '.join(s.tasks)} has the languages {', '.join(s.languages)}."
        )
    sizes = sorted(s.train_sizes)
    changes = {name: getattr(s, name) for name in CHANGES if name in grid}
    for model, task, size, name in product(s.prompt_models, tasks, sizes, s.methods):
        method = METHODS[require_known(name, METHODS, "method")]
        # The larger sets are for the tasks that declare them, unless nothing else was asked for.
        if size > max(sizes[0], task.sizes["train"]) and any(t.sizes["train"] > 100 for t in tasks):
            continue
        if not method.suits(task):
            continue
        verbalizers = [v for v in s.verbalizers if v != "context" or task.context]
        for verbalizer in verbalizers if method.verbalized else ["terms"]:
            for seed in s.seeds if method.seeded else [0]:
                yield Job(model, task, size, verbalizer, name, seed, 0, changes)
            for number in range(1, s.training_sets) if method.learns else []:
                seed = number if method.seeded else 0
                yield Job(model, task, size, verbalizer, name, seed, number, changes)


def _recipe(base: TuningRecipe, changes: Mapping[str, float], parameter: str) -> TuningRecipe:
    values = asdict(base)
    for name, value in changes.items():
        kind = type(values[require_known(name, values, f"entry of {parameter}")])
        may_be_zero = name in ("weight_decay", "warmup", "frozen", "int8", "dropout", "dev_choice")
        if (
            kind(value) != value
            or (not value and not may_be_zero)
            or (name == "frozen" and value >= 1)
        ):
            raise InputError(
                f"{parameter}.{name} cannot be {value:g}; its default is {values[name]}."
            )
        values[name] = kind(value)
    return TuningRecipe(**values)


class Questions:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.recipes = {
            "pet": _recipe(TuningRecipe(), settings.pet, "pet"),
            "lean": _recipe(LEAN, settings.lean, "lean"),
        }
        self._built: dict[tuple[str, int], Data] = {}
        self._data: dict[str, Data] = {}
        self._models: dict[str, Model] = {}

    @cached_property
    def all_jobs(self) -> list[Job]:
        grids = read_sweep(self.settings.plan)["grids"] if self.settings.plan else [{}]
        found = [job for g in grids if not is_probing(g) for job in grid_jobs(self.settings, g)]
        if not found:
            raise InputError("These tasks, verbalizers and methods cannot be combined.")
        return list({repr(job): job for job in found}.values())

    @cached_property
    def jobs(self) -> list[Job]:
        """Those on the first training set."""
        return [job for job in self.all_jobs if not job.training_set]

    @cached_property
    def further_jobs(self) -> list[Job]:
        """Chapter 14's, with their rivals: the plan's if there is one, else its own three grids."""
        s, fewest = self.settings, min(job.labels for job in self.jobs)
        jobs = [job for job in self.all_jobs if job.method in FURTHER + DECODING + _RIVALS]
        if not s.plan:
            masked = [name for name in s.prompt_models if self.model(name).is_masked]
            grids = [(s.prompt_models[:1], ["majority"]), (masked, FURTHER), (s.decoders, DECODING)]
            for models, methods in grids:
                grid = {"prompt_models": models, "methods": methods, "verbalizers": ["terms"]}
                jobs += grid_jobs(s, grid) if models else []
        jobs = [job for job in jobs if (job.labels, job.verbalizer) == (fewest, "terms")]
        return list({repr(job): job for job in jobs}.values())

    @property
    def tasks(self) -> list[Task]:
        return list({repr(job.task): job.task for job in self.jobs}.values())

    @cached_property
    def papers_tasks(self) -> pd.DataFrame:
        """The `language` and `task` of this run's tasks that the paper has figures for."""
        ours = {(task.language, task.name) for task in self.tasks if is_built_in(task)}
        theirs = papers.reported("prompting-accuracy")[["language", "task"]].drop_duplicates()
        return theirs[[pair in ours for pair in theirs.itertuples(index=False)]]

    @property
    def sources(self) -> list[str]:
        names = [
            Path(name).name
            for task in self.tasks
            for name in ([task.items] if task.items else task.treebanks)
        ]
        return list(dict.fromkeys(names))

    def model(self, name: str) -> Model:
        return self._models.setdefault(name, Model(name, self.settings.device))

    @property
    def model_labels(self) -> list[str]:
        jobs = (job for job in self.jobs if self.settings.compute_missing or self.answer(job))
        return list(dict.fromkeys(Model(job.model).label for job in jobs))

    def data(self, task: Task, labels: int = 0, training_set: int = 0, **changes: Any) -> Data:
        s, labels = self.settings.but(**changes), labels or min(self.settings.train_sizes)
        sizes = {"dev": s.dev_items, "test": s.test_items, "unlabelled": s.unlabelled_items}
        key = repr((task, labels, training_set, sizes))
        if key not in self._data:
            most = max([labels, *(job.labels for job in self.jobs if job.task == task)])
            if (repr(task), most) not in self._built:
                self._built[repr(task), most] = splits.build(
                    task, train=most, pool_sentences=s.pool_sentences, encoding=s.encoding
                )
            built = self._built[repr(task), most].limited(train=labels)
            self._data[key] = splits.other_training_set(built, training_set).limited(**sizes)
        return self._data[key]

    def asking(self, job: Job) -> Asking:
        method = METHODS[job.method]
        data = self.data(job.task, job.labels, job.training_set, **job.changes)
        lean = self.settings.lean | job.changes.get("lean", {})
        recipe = self.recipes["pet"] if method.recipe == "pet" else _recipe(LEAN, lean, "lean")
        if method.student and method.recipe == "lean" and "student_epochs" not in lean:
            recipe = recipe.with_student_steps(STUDENT_STEPS, len(data.unlabelled))
        return Asking(self.model(job.model), data, job.verbalizer, recipe, job.seed)

    def plain_asking(self, task: Task) -> Asking:
        """A task with the first model, the fewest labels, grammatical terms and the lean recipe."""
        fewest = min(job.labels for job in self.jobs)
        return self.asking(Job(self.jobs[0].model, task, fewest, "terms", "mask_before", 0))

    def check(self, job: Job) -> None:
        """Raise now what would otherwise stop the job after minutes of work."""
        asking = self.asking(job)
        if METHODS[job.method].recipe:
            asking.model.check_masked()
        if METHODS[job.method].decoder:
            asking.model.check_decoder()
        elif METHODS[job.method].verbalized:
            prompts.label_pieces(asking.model, asking.words)

    def measure(self, job: Job) -> memo.Measurement:
        asking, method = self.asking(job), METHODS[job.method]
        about = {
            "model": asking.model.label,
            "revision": asking.model.revision,
            "language": job.task.language,
            "task": job.task.name,
            "labels": job.labels,
            "verbalizer": job.verbalizer,
            "method": RELEASED_NAMES.get(job.method, job.method),
            "seed": job.seed,
            "recipe": asking.recipe.stored if method.recipe else None,
        }
        if job.training_set:
            about["training_set"] = job.training_set
        task = job.task
        wording = [
            task.patterns_for(job.verbalizer),
            task.in_place,
            task.before,
            task.terms,
            task.context,
        ]
        inputs = [method.version, asking.data, wording, task.sentences, task.options]
        inputs += method.also_reads(asking)
        inputs += asking.model.reading
        precision = asking.recipe.precision(asking.model) if method.recipe else ""
        return memo.measure("answers-1", about, inputs, lambda: method.result(asking), precision)

    def answer(self, job: Job) -> memo.Measurement | None:
        """The job's measurement, or None if there is none and the settings forbid making it."""
        allowed = memo.current.compute_missing
        memo.current.compute_missing = self.settings.compute_missing
        try:
            return self.measure(job)
        except memo.NotRunError:
            return None
        finally:
            memo.current.compute_missing = allowed

    def _by_item(self, job: Job, measurement: memo.Measurement) -> pd.DataFrame:
        asking, about = self.asking(job), measurement["settings"]
        data = asking.data
        names = np.array([*data.labels, "NA"])
        columns = {name: about[name] for name in SETUP} | {
            "method": job.method,
            "seed": job.seed,
            "training_set": job.training_set,
            "dev_labels": METHODS[job.method].dev_labels(asking),
            "recipe": TuningRecipe(**about["recipe"]).describe() if about["recipe"] else "none",
            "seconds": measurement["seconds"],
            "item": range(len(data.test)),
            "sentence": data.test.source,
            "gold": data.test.label,
            "predicted": names[measurement["result"]["predictions"]],
            "commonest": data.train.label.value_counts().sort_index().idxmax(),
        }
        return pd.DataFrame(columns)

    def predictions(self, jobs: Sequence[Job]) -> pd.DataFrame:
        """One row for each test item of each job that has a measurement."""
        answers = [(job, self.answer(job)) for job in progress(jobs, "Asking")]
        tables = [self._by_item(job, found) for job, found in answers if found]
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=_COLUMNS)

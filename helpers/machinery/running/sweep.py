"""Run a grid of measurements, here or on a Dask cluster. A restart does only what is missing."""

import sys
import tempfile
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from helpers.library.corpus.datasets import Treebank, load_treebank
from helpers.library.encoding import process
from helpers.library.encoding.models import Model
from helpers.library.errors import InputError
from helpers.library.probing.fitting import planned
from helpers.library.probing.scoring import score
from helpers.library.prompting import scores
from helpers.library.prompting.evaluation import evaluate, load_task
from helpers.library.prompting.methods import METHODS
from helpers.library.store import memo
from helpers.machinery.folder import RunFolder
from helpers.machinery.running import questions, record
from helpers.machinery.running.chapters import SWEEP
from helpers.machinery.running.questions import Job, is_probing, read_sweep
from helpers.machinery.running.settings import Settings, coerce, resolve


class ProbeJob(NamedTuple):
    """Distance and depth probes at one layer, scored on dev and test."""

    model: str
    treebank: str
    layer: int
    rank: int
    seed: int
    layers: tuple[int, ...]  # all the grid's layers, which one encoding pass serves

    def __str__(self) -> str:
        return f"{self.model} {self.treebank} layer {self.layer} rank {self.rank} seed {self.seed}"


def _jobs(settings: Settings, grids: list[dict[str, Any]]) -> list[Job | ProbeJob]:
    jobs: list[Job | ProbeJob] = []
    for grid in grids:
        if not is_probing(grid):
            jobs += questions.jobs(settings, [grid])
            continue
        models, treebanks = (
            coerce("tasks", grid.get(n, getattr(settings, n))) for n in ("model", "treebank")
        )
        ranks = coerce("ranks", grid.get("ranks", settings.rank))
        seeds = coerce("seeds", grid.get("seeds", settings.seed))
        for model, treebank in product(models, treebanks):
            layers = tuple(coerce("layers", grid.get("layers", [])))
            layers = layers or tuple(range(Model(model).layers + 1))
            jobs += [
                ProbeJob(model, treebank, *rest, layers) for rest in product(layers, ranks, seeds)
            ]
    return list({repr(job): job for job in jobs}.values())


class Worker:
    """Does jobs, keeping the data that they share."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.treebanks: dict[tuple[str, int], Treebank] = {}

    def do(self, job: Job | ProbeJob) -> pd.DataFrame:
        if isinstance(job, Job):
            dtype = self.settings.dtype if METHODS[job.method].decoder else "float32"
            model = Model(job.model, self.settings.device, dtype=dtype)
            task = load_task(job.source, **job.items)
            return evaluate(task, job.method, model=model, **job.options)
        own = self.settings.but(model=job.model, seed=job.seed, rank=job.rank)
        if (job.treebank, job.seed) not in self.treebanks:
            corpus = load_treebank(job.treebank, **own.reading)
            self.treebanks[job.treebank, job.seed] = corpus.limited(**own.sizes)
        data, model = self.treebanks[job.treebank, job.seed], Model(job.model, own.device)
        layers, tables = [layer for layer in job.layers if layer <= model.layers], []
        for kind in ("distance", "depth"):
            probe = planned(model, data.train, [job.layer, *layers], kind, **own.fitting)[job.layer]
            for split in ("dev", "test"):
                table = score(probe, data.splits[split], punctuation=own.punctuation)
                tables.append(
                    table.assign(**probe.facts, split=split, treebank=data.name, seed=job.seed)
                )
        return pd.concat(tables)


def remote(settings: Settings, job: Job | ProbeJob) -> dict[str, memo.Measurement | None]:
    """Runs on a Dask worker and sends its measurements back, so no shared disk is needed."""
    process.tune()
    with tempfile.TemporaryDirectory() as scratch:
        with memo.using(settings.but(sweeps=[]).store(Path(scratch))) as store:
            Worker(settings).do(job)
        return {name: memo.read(Path(scratch) / name) for name in store.used}


def _on_cluster(
    address: str, settings: Settings, jobs: list[Job | ProbeJob], folder: RunFolder
) -> Iterator[tuple[Job | ProbeJob, BaseException | None]]:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError(
            "A cluster needs Dask. Install this project with its `dask` extra."
        ) from None
    try:
        client = Client(address, timeout=30)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        futures = {
            client.submit(remote, settings, job, pure=False, priority=-i): job
            for i, job in enumerate(jobs)
        }
        for future in as_completed(futures):
            try:
                for name, measurement in future.result().items():
                    memo.write(folder.measurements / name, measurement)
            except Exception as error:
                yield futures[future], error
            else:
                yield futures[future], None


def _attempt(worker: Worker, job: Job | ProbeJob) -> BaseException | None:
    try:
        worker.do(job)
    except Exception as error:  # one job must not stop the rest
        return error
    return None


def run(
    file: Path, out: Path, given: Mapping[str, Any], *, scheduler: str | None = None
) -> list[str]:
    """Run a sweep into `out`, and return a line for each job that failed."""
    sweep = read_sweep(file)
    settings = resolve({"profile": sweep.get("profile"), **sweep.get("parameters", {}), **given})
    jobs = _jobs(settings, sweep["grids"])
    folder, own = RunFolder(out), settings.but(out=out)
    worker = Worker(settings)
    process.tune()
    with memo.using(settings.store(folder.measurements)), folder.locked():
        facts = record.facts_of(SWEEP, own) | {"grids": sweep["grids"]}
        record.make_room(folder, {SWEEP.name: facts}, own, partial(print, file=sys.stderr))
        with folder.editing() as made:
            made[SWEEP.name] = facts
        return _complete(worker, jobs, folder, scheduler)


def _complete(
    worker: Worker, jobs: list[Job | ProbeJob], folder: RunFolder, scheduler: str | None
) -> list[str]:
    settings = worker.settings
    memo.current.compute_missing = False
    errors = {repr(job): _attempt(worker, job) for job in jobs}
    todo = [job for job in jobs if isinstance(errors[repr(job)], memo.NotRunError)]
    print(f"{list(errors.values()).count(None)} of {len(jobs)} jobs are done already.", flush=True)
    memo.current.compute_missing = settings.compute_missing
    here = ((job, _attempt(worker, job)) for job in todo)
    for count, (job, error) in enumerate(
        _on_cluster(scheduler, settings, todo, folder) if scheduler else here, 1
    ):
        errors[repr(job)] = error
        print(f"[{count}/{len(todo)}] {job}: {'FAILED' if error else 'done'}", flush=True)

    done = [job for job in jobs if not errors[repr(job)]]
    if probes := [worker.do(job) for job in done if isinstance(job, ProbeJob)]:
        folder.write("probes", pd.concat(probes))
    if asked := [worker.do(job) for job in done if isinstance(job, Job)]:
        answers = pd.concat(asked, ignore_index=True)
        folder.write("prompting", scores.by_seed(answers[answers.training_set == 0]))
        if answers.training_set.any():
            folder.write("training_sets", scores.by_training_set(answers))
    failures = [f"{job}: {type(e).__name__}: {e}" for job in jobs if (e := errors[repr(job)])]
    folder.write("failures", pd.DataFrame({"failure": failures}))
    for failure in failures:
        print(f"FAILED {failure}", file=sys.stderr)
    return failures

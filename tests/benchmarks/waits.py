"""How long a user waits, in whole processes, beside version 0.2.

Both sides use this environment's libraries, and find their models, corpora and parser downloaded.
"""

import io
import math
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import psutil

from benchmarks.timing import Timing
from helpers.library.corpus import download, parser
from helpers.library.errors import InputError
from helpers.library.store import paths

RELEASE = "68a4ab5"
KEEP = ("5", "-p", "punctuation=keep")
PATIENCE = 30  # a baseline that would take hours is stopped at so many times our time


class Wait(NamedTuple):
    seconds: float
    peak_gb: float  # of its largest process, without memory-mapped files
    uuas: float  # on chapter 5's originals, or NaN if it was stopped


def _largest(processes: list[psutil.Process]) -> float:
    sizes = [0]
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_info()
            sizes.append(memory.rss - getattr(memory, "shared", 0))
    return max(sizes) / 1e9


@dataclass
class Side:
    """One version of the code, with a working folder and a cache of its own."""

    code: Path
    home: Path

    def run(self, *arguments: str, profile: str = "quick", limit: float = math.inf) -> Wait:
        own = {"PYTHONPATH": str(self.code), "COLORLESS_CACHE": str(self.home / "cache")}
        command = [sys.executable, "-m", "helpers", "run", "--profile", profile, *arguments]
        start, peak, status = time.perf_counter(), 0.0, None
        process = psutil.Popen(command, cwd=self.home, env=os.environ | own)
        while status is None:
            family = [process, *process.children(recursive=True)]
            peak = max(peak, _largest(family))
            if (seconds := time.perf_counter() - start) > limit:
                for member in family:
                    member.kill()
                return Wait(seconds, peak, math.nan)
            with suppress(psutil.TimeoutExpired):
                status = process.wait(0.25)
        seconds = time.perf_counter() - start
        if status:
            raise subprocess.CalledProcessError(status, command)
        table = pd.read_csv(self.home / "runs" / profile / "results" / "conditions.csv")
        rows = table.query("probe == 'distance' and condition == 'llr' and subset == 'all'")
        return Wait(seconds, peak, float(rows.uuas_original.iloc[0]))


@contextmanager
def _sides() -> Iterator[tuple[Side, Side]]:
    """The release and the present code, each with nothing computed."""
    download.fetch_all("")
    parser.install()
    archive = subprocess.run(["git", "archive", RELEASE], cwd=paths.PROJECT, capture_output=True)
    if archive.returncode:
        raise InputError(f"This benchmark needs a full clone, which has the commit {RELEASE}.")
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(root / "release", filter="data")
        old, new = Side(root / "release", root / "old"), Side(paths.PROJECT, root / "new")
        for side in (old, new):
            (side.home / "cache").mkdir(parents=True)
            for fetched in (paths.corpora(), paths.parsers()):
                (side.home / "cache" / fetched.name).symlink_to(fetched)
        yield old, new


def _timing(old: Wait, new: Wait) -> Timing:
    note = f"peak memory {old.peak_gb:.1f} GB and {new.peak_gb:.1f} GB; quality is UUAS"
    stopped = "the baseline was stopped unfinished; " * math.isnan(old.uuas)
    return Timing(old.seconds, new.seconds, old.uuas, new.uuas, stopped + note)


def rerun_published() -> Timing:
    with _sides() as (old, new):
        ours = new.run(*KEEP, profile="paper")
        return _timing(old.run(*KEEP, profile="paper", limit=PATIENCE * ours.seconds), ours)


def chapter() -> Timing:
    with _sides() as sides:
        return _timing(*(side.run("5") for side in sides))


@cache
def _whole_and_again() -> tuple[Timing, Timing]:
    with _sides() as sides:
        whole = _timing(*(side.run() for side in sides))
        return whole, _timing(*(side.run(*KEEP) for side in sides))


def quick() -> Timing:
    return _whole_and_again()[0]


def rerun() -> Timing:
    return _whole_and_again()[1]

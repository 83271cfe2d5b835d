"""How long a user waits, in whole processes, beside the first release.

Both sides use this environment's libraries, and find their models, corpora and parser downloaded.
"""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.timing import Timing, timed
from helpers.library.corpus import download, parser
from helpers.library.errors import InputError
from helpers.library.store import paths

RELEASE = "55040e9"
PROFILE = "quick"
SENTENCE = "The keys to the cabinet are on the table."
HEADS = [2, 9, 5, 5, 2, 9, 9, 9, 0]  # without the full stop
_OLD_TREE = f"""
import helpers
from helpers.display.controls import typed
from helpers.probing import trees
study = helpers.start("05_anomaly", dict(probes="published", profile={PROFILE!r})).study
[distances] = study.prober.predict([typed(study, {SENTENCE!r})])
edges = trees.spanning_edges(distances, range({len(HEADS)}))
"""
_NEW_TREE = f"""
import helpers
edges = enumerate(head - 1 for head in helpers.parse({SENTENCE!r}).heads)
"""
_SHARE_RIGHT = f"""
wanted = {{frozenset((word, head - 1)) for word, head in enumerate({HEADS}) if head}}
print(len(wanted & set(map(frozenset, edges))) / len(wanted))
"""


@dataclass
class Side:
    """One version of the code, with a working folder and a cache of its own."""

    code: Path
    home: Path

    def python(self, *arguments: str) -> tuple[float, str]:
        own = {"PYTHONPATH": str(self.code), "COLORLESS_CACHE": str(self.home / "cache")}
        command, environment = [sys.executable, *arguments], os.environ | own
        seconds, said = timed(
            lambda: subprocess.check_output(command, cwd=self.home, env=environment, text=True)
        )
        return seconds, said

    def run(self, *arguments: str) -> float:
        seconds, said = self.python("-m", "helpers", "run", "--profile", PROFILE, *arguments)
        print(said, flush=True)
        return seconds

    def uuas(self) -> float:
        """On the originals of chapter 5."""
        table = pd.read_csv(self.home / "runs" / PROFILE / "results" / "conditions.csv")
        rows = table.query("probe == 'distance' and condition == 'llr' and subset == 'all'")
        return float(rows.uuas_original.iloc[0])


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


def first_tree() -> Timing:
    with _sides() as sides:
        (slow, theirs), (fast, ours) = (
            side.python("-c", program + _SHARE_RIGHT)
            for side, program in zip(sides, (_OLD_TREE, _NEW_TREE), strict=True)
        )
    note = "a new process and an empty cache; quality is the share of one sentence's edges"
    return Timing(slow, fast, float(theirs.split()[-1]), float(ours.split()[-1]), note)


def rerun() -> Timing:
    with _sides() as (old, new):
        cold = [side.run("5") for side in (old, new)]
        slow, fast = (side.run("5", "-p", "punctuation=keep") for side in (old, new))
        note = "with the book; the first runs took {:.0f} s and {:.0f} s; quality is UUAS"
        return Timing(slow, fast, old.uuas(), new.uuas(), note.format(*cold))


def quick() -> Timing:
    with _sides() as (old, new):
        slow, fast, rest = old.run("10"), new.run(*map(str, range(1, 11))), new.run()
        note = f"chapters 1 to 10 and the book; the later ones add {rest:.0f} s; quality is UUAS"
        return Timing(slow, fast, old.uuas(), new.uuas(), note)

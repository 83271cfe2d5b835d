"""The one module that knows where files live."""

import os
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).resolve().parents[2]
# A wheel carries the notebooks and data inside the package; a checkout has them beside it.
PROJECT = _PACKAGE / "_project" if (_PACKAGE / "_project").is_dir() else _PACKAGE.parent
NOTEBOOKS = PROJECT / "notebooks"
BOOK = PROJECT / "book"
DATA = PROJECT / "data"
SAMPLE = DATA / "sample"
TASKS = DATA / "tasks"
PUBLISHED = DATA / "results"
PROBES = DATA / "probes"
RATINGS = DATA / "ratings"
SWEEPS = DATA / "sweeps"
LAB = Path("colorless-notebooks")  # where a reader's copies of the notebooks go by default


def cache_root() -> Path:
    moved = os.environ.get("COLORLESS_CACHE")
    return Path(moved).expanduser().resolve() if moved else user_cache_path("colorless")


def entries() -> Path:
    """Computed results, which can always be made again."""
    return cache_root() / "entries"


def corpora() -> Path:
    return cache_root() / "corpora"


def parsers() -> Path:
    return cache_root() / "parsers"


def default_run(profile: str) -> Path:
    return Path("runs") / profile

"""Results that take long to compute and are small enough to publish: measurements.

Each holds its settings, library versions and compact predictions, and no corpus text. They go into
the cache. A `Store` can also keep them in a run's folder, and take them from earlier runs.
"""

import gzip
import json
import time
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache as once
from importlib.metadata import version
from pathlib import Path
from typing import Any

import helpers
from helpers.library.errors import InputError, check_format
from helpers.library.store import atomic, cache

FORMAT = 1
Measurement = dict[str, Any]
# On a GPU, versions 0.1 and 0.2 computed these from logits in 16 bits.
_ONCE_ROUGH = ("preferences-1", "surprisal-1", "plausible-1")


class NotRunError(InputError):
    """A measurement is missing, and the store may not compute it."""


class Note(UserWarning):
    """Something that a reader of the results should know. A chapter prints it at its foot."""


@dataclass
class Store:
    """Where measurements are looked for besides the cache, and all that the work has used."""

    folder: Path | None = None  # every one that is used is also kept here
    sources: tuple[Path, ...] = ()  # those of the published run and of sweeps
    probes: tuple[Path, ...] = ()  # saved probes, which stand in for the very same training
    compute_missing: bool = True
    used: dict[str, str] = field(default_factory=dict)  # file name -> "reused" or "local"
    models: dict[str, str] = field(default_factory=dict)  # label -> revision
    downloads: dict[str, str] = field(default_factory=dict)  # path -> checksum
    notes: list[str] = field(default_factory=list)
    items: dict[Any, Any] = field(default_factory=dict)  # equal estimates -> each, with its items


current = Store()


def use(store: Store) -> Store:
    """From now on. The one before is returned."""
    global current
    before, current = current, store
    return before


@contextmanager
def using(store: Store) -> Iterator[Store]:
    before = use(store)
    try:
        yield store
    finally:
        use(before)


def note(message: str) -> None:
    current.notes += [message] * (message not in current.notes)
    warnings.warn(message, Note, stacklevel=3)


@once
def versions() -> dict[str, str]:
    names = ("torch", "transformers", "spacy", "numpy", "scipy", "scikit-learn")
    return {"colorless": helpers.__version__} | {name: version(name) for name in names}


def read(path: Path) -> Measurement | None:
    """None if the file is missing or damaged, or its result cannot be trusted."""
    try:
        found: Measurement = json.loads(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, zlib.error, ValueError):
        return None
    check_format(found.get("format"), FORMAT, path)
    rough = path.parent.name in _ONCE_ROUGH and "precision" not in found
    return None if rough and not found["versions"]["torch"].endswith("+cpu") else found


def write(path: Path, measurement: Measurement) -> None:
    text = json.dumps(measurement, separators=(",", ":"))
    atomic.write(path, gzip.compress(text.encode(), 4, mtime=0))


def measure(
    stage: str, about: dict[str, Any], inputs: Any, compute: Callable[[], Any], precision: str = ""
) -> Measurement:
    """`about` is stored for readers, and `inputs` are only hashed. Both go into the key.

    `precision` names any arithmetic that the processor chose. A result of this machine is used
    again only in the same precision; one of the `sources` is taken as it is.
    """
    store, key = current, cache.digest(stage, about, inputs)
    name = f"{stage}/{key}.json.gz"
    kept = read(store.folder / name) if store.folder else None

    def computed() -> Measurement:
        if not store.compute_missing:
            raise NotRunError(
                f"The {stage} result for {about} has not been computed. "
                "Run with compute_missing=true."
            )
        start = time.perf_counter()
        result = compute()
        return {
            "format": FORMAT,
            "key": key,
            "settings": about,
            "versions": versions(),
            "precision": precision,
            "seconds": round(time.perf_counter() - start, 2),
            "result": result,
        }

    given = next(filter(None, (read(source / name) for source in store.sources)), None)
    if given:
        found = given | {"reused": True}
    elif kept and not kept.get("reused") and kept.get("precision", precision) == precision:
        found = kept
    else:
        found = cache.remember_json(cache.entry(stage, key, precision), computed)
    store.used[name] = "reused" if given else "local"
    if store.folder and kept != found:
        write(store.folder / name, found)
    return found


def remember(
    stage: str, about: dict[str, Any], inputs: Any, compute: Callable[[], Any], *, by: Any = None
) -> Any:
    """A measurement's result. It is not stored if the model that it is `by` is edited."""
    return compute() if by and by.edits else measure(stage, about, inputs, compute)["result"]

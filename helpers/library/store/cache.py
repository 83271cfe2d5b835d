"""A content-addressed disk cache.

An entry's name is a hash of its stage's name and version, its inputs and its settings, so a change
to any of them misses. An entry ends with the SHA-256 of its content, so a damaged one misses too.
"""

import dataclasses
import functools
import hashlib
import io
import json
import marshal
import math
import os
import re
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import numpy as np

from helpers.library.errors import InputError
from helpers.library.store import atomic, paths

T = TypeVar("T")
DEFAULT_CAP_GB = 30.0
_SEAL = 32  # bytes of checksum
_ENTRY = re.compile(rf"[0-9a-f]{{32}}|\.[0-9a-f]{{32}}{re.escape(atomic.PARTIAL)}")
_untrimmed: defaultdict[Path, float] = defaultdict(lambda: math.inf)  # bytes since the last trim


def _plain(value: Any) -> Any:
    if hasattr(value, "key"):
        return value.key
    if dataclasses.is_dataclass(value):
        return vars(value)
    if isinstance(value, np.ndarray):
        return [value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).hexdigest()]
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"Cannot make a cache key from a {type(value).__name__}.")


def digest(*parts: Any) -> str:
    """A stable hash of JSON values, arrays, dataclasses and objects that have a `key`."""
    text = json.dumps(parts, sort_keys=True, default=_plain)
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def entry(stage: str, *inputs: Any) -> Path:
    """Where a result belongs. `stage` is a name and an algorithm version, as in "vectors-1"."""
    return paths.entries() / stage / digest(stage, *inputs)


def _checksum(file: BinaryIO, size: int) -> bytes:
    file.seek(0)
    state = hashlib.sha256()
    while size > 0 and (block := file.read(min(size, 1 << 22))):
        state.update(block)
        size -= len(block)
    return state.digest()


def is_sound(path: Path) -> bool:
    """Whether an entry exists and is undamaged. Asking counts as using it."""
    try:
        with path.open("rb") as file:
            sound = _checksum(file, file.seek(0, os.SEEK_END) - _SEAL) == file.read()
    except FileNotFoundError:
        return False
    with suppress(OSError):
        os.utime(path)
    return sound


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Write an entry, seal it with its checksum, and make room for it."""
    with atomic.replacing(path) as file:
        yield file
        seal = _checksum(file, file.seek(0, os.SEEK_END))
        file.seek(0, os.SEEK_END)
        file.write(seal)
        _untrimmed[paths.entries()] += file.tell()
    if _untrimmed[paths.entries()] > cap() / 200:  # listing every entry costs more than one write
        trim()
        _untrimmed[paths.entries()] = 0


def read(path: Path) -> bytes | None:
    with suppress(FileNotFoundError):  # another run may evict it between the two steps
        if is_sound(path):
            return path.read_bytes()[:-_SEAL]
    return None


def remember(path: Path, compute: Callable[[], bytes]) -> bytes:
    content = read(path)
    if content is None:
        content = compute()
        with writing(path) as file:
            file.write(content)
    return content


def remember_json(path: Path, compute: Callable[[], Any]) -> Any:
    return json.loads(remember(path, lambda: json.dumps(compute()).encode()))


def remember_array(path: Path, compute: Callable[[], np.ndarray]) -> np.ndarray:
    def serialise() -> bytes:
        buffer = io.BytesIO()
        np.save(buffer, compute(), allow_pickle=False)
        return buffer.getvalue()

    return np.load(io.BytesIO(remember(path, serialise)), allow_pickle=False)


@functools.cache
def code_beside(module: str) -> str:
    """A hash of the source files in a module's folder, for results that are cheap to make again."""
    folder = Path(sys.modules[module].__file__ or "").parent
    return digest([hashlib.sha256(f.read_bytes()).hexdigest() for f in sorted(folder.glob("*.py"))])


def remember_records(stage: str, kind: type[T], key: Any, make: Callable[[], list[T]]) -> list[T]:
    """Dataclasses of plain values. Unlike JSON, marshal keeps one copy of a repeated string.

    A cache that cannot be written to is passed over.
    """
    path = entry(stage, key, code_beside(kind.__module__), sys.version)
    with suppress(OSError):
        if content := read(path):
            return [kind(*values) for values in marshal.loads(content)]
    records = make()
    with suppress(OSError), writing(path) as file:
        file.write(marshal.dumps([tuple(vars(record).values()) for record in records]))
    return records


def _files() -> list[tuple[Path, os.stat_result]]:
    """The cache's own files, least recently used first. Anything else is left alone."""
    found = []
    for path in paths.entries().glob("*/*"):
        if _ENTRY.fullmatch(path.name):
            with suppress(FileNotFoundError):
                found.append((path, path.stat()))
    return sorted(found, key=lambda pair: pair[1].st_mtime)


def sizes() -> dict[str, int]:
    """Bytes held by each stage."""
    return sum((Counter({path.parent.name: stat.st_size}) for path, stat in _files()), Counter())


def cap() -> float:
    text = os.environ.get("COLORLESS_CACHE_GB") or str(DEFAULT_CAP_GB)
    if not re.fullmatch(r"\d+\.?\d*|\.\d+", text):
        raise InputError(f"COLORLESS_CACHE_GB is {text!r}; give a number of gigabytes, such as 30.")
    return float(text) * 1e9


def trim() -> None:
    """Drop abandoned partial files, then the least recently used entries beyond the cap."""
    files = _files()
    excess = sum(stat.st_size for _, stat in files) - cap()
    for path, stat in files[:-1]:
        abandoned = time.time() - stat.st_mtime > 6 * 3600
        if abandoned if path.name.endswith(atomic.PARTIAL) else excess > 0:
            with suppress(OSError):
                path.unlink()
                excess -= stat.st_size


def clear() -> None:
    for path, _ in _files():
        path.unlink(missing_ok=True)

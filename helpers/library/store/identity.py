"""What a name stands for right now: a file's content, or a commit on the hub."""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from huggingface_hub import try_to_load_from_cache
from huggingface_hub.errors import HFValidationError


@cache
def _checksum(path: Path, *state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum(file: Path) -> str:
    stat = file.stat()
    return _checksum(file.resolve(), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)


def cached_commit(source: str, wanted: str | None) -> str:
    """The commit of a model on the hub, if it is on this machine."""
    with suppress(HFValidationError):
        if isinstance(file := try_to_load_from_cache(source, "config.json", revision=wanted), str):
            return Path(file).parent.name
    return ""

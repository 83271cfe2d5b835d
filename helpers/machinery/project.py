"""The project's own files, as data/files.txt lists them. `make files` rewrites that.

Whatever is handed on follows the list, since a reader's corpora and notes may lie among the source.
"""

from pathlib import Path

import helpers
from helpers.library.store import paths

LIST = paths.DATA / "files.txt"


def own_files(prefix: str = "") -> dict[str, Path]:
    """Each file by its place in a checkout, such as "book/setup.md". A wheel has no tests."""
    found: dict[str, Path] = {}
    for line in LIST.read_text(encoding="utf-8").splitlines():
        root = Path(helpers.__file__).parents[1] if line.startswith("helpers/") else paths.PROJECT
        if line.startswith(prefix):
            found |= {file.relative_to(root).as_posix(): file for file in sorted(root.glob(line))}
    return found

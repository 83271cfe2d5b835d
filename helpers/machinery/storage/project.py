"""The project's own files, as data/files.txt lists them. `make files` runs this to rewrite it.

Whatever is handed on follows the list, since a reader's corpora and notes may lie among the source.
"""

import subprocess
from pathlib import Path

import helpers
from helpers.library.store import atomic, paths

LIST = paths.DATA / "files.txt"
_CELLS = "data/results/cells/"


def own_files(prefix: str = "") -> dict[str, Path]:
    """Each file by its place in a checkout, such as "book/setup.md". A wheel has no tests."""
    found: dict[str, Path] = {}
    for line in LIST.read_text(encoding="utf-8").splitlines():
        root = Path(helpers.__file__).parents[1] if line.startswith("helpers/") else paths.PROJECT
        if line.startswith(prefix):
            found |= {file.relative_to(root).as_posix(): file for file in sorted(root.glob(line))}
    return found


def tracked() -> str:
    """What the list should say, going by git."""
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=paths.PROJECT).decode()
    lines = {f"{_CELLS}*/*.json.gz" if n.startswith(_CELLS) else n for n in names.split("\0") if n}
    return "".join(f"{line}\n" for line in sorted(lines))


if __name__ == "__main__":
    atomic.write(LIST, tracked())

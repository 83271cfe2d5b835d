"""Editable copies of the chapters, in JupyterLab."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import nbformat
from nbformat.sign import NotebookNotary

from helpers.library.errors import InputError
from helpers.library.store import atomic, paths
from helpers.machinery.running.outputs import code_hash

START = "00_start.ipynb"


def _trust_if_unedited(source: Path, target: Path) -> None:
    """JupyterLab hides parts of an unsigned notebook's outputs.

    In a checkout, the two files are one, and only the stamp of publishing can show an edit.
    """
    if target.read_bytes() != source.read_bytes():
        return
    try:
        notebook = nbformat.read(target, 4)
    except (ValueError, nbformat.ValidationError):  # JupyterLab will say what is wrong with it
        return
    stamp = notebook.metadata.get("colorless", {}).get("outputs_of")
    if stamp == code_hash(notebook) or not target.samefile(source):
        NotebookNotary().sign(notebook)


def open_lab(folder: Path, *, launch: bool = True) -> int:
    """Copy what the folder lacks, and open the first notebook. No file is ever replaced."""
    for source in sorted(paths.NOTEBOOKS.glob("*.ipynb")):
        if not (target := folder / source.name).exists():
            atomic.write(target, source.read_bytes())
        _trust_if_unedited(source, target)
    # Chapters link to ../book/, and JupyterLab takes its root's parent for the root itself.
    root = paths.PROJECT if folder.samefile(paths.NOTEBOOKS) else folder.resolve()
    for page in paths.BOOK.glob("*.md"):
        if not (target := root / "book" / page.name).exists():
            text = re.sub(r"(?s)<!-- repository.*?end -->\n", "", page.read_text("utf-8"))
            atomic.write(target, text.replace("../notebooks/", "../"))
    print(f"The notebooks are in {folder}. Begin with {START}.", flush=True)
    if not launch:
        return 0
    if not find_spec("jupyterlab"):
        raise InputError('JupyterLab is not installed. In the source, run: pip install ".[lab]"')
    start = (folder.resolve() / START).relative_to(root).as_posix()
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{start}"]
    command.append(str(root))
    if os.name == "posix":  # so that Ctrl-C reaches JupyterLab alone, which then stops its kernels
        os.execv(command[0], command)
    return subprocess.call(command)

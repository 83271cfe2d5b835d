"""Exercises, each with a command and the same setting as Python."""

import shlex
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from IPython.display import Markdown


class Exercise(NamedTuple):
    task: str  # in Markdown
    changes: Mapping[str, Any]  # to the parameters
    work: str = ""  # what is slow about it under the `paper` profile, as in "trains five probes"


def typed(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(typed, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def assignments(changes: Mapping[str, Any]) -> list[str]:
    """NAME=VALUE as the command line takes it, with one for each entry of a recipe."""
    found = []
    for name, value in changes.items():
        if isinstance(value, dict):
            found += [f"{name}.{key}={typed(entry)}" for key, entry in value.items()]
        else:
            found.append(f"{name}={typed(value)}")
    return found


def command(chapter: str, given: Mapping[str, Any]) -> str:
    changes = {name: value for name, value in given.items() if name not in ("profile", "out")}
    options = [word for assignment in assignments(changes) for word in ("-p", assignment)]
    words = [str(int(chapter[:2])), "--profile", given["profile"], *options, "--out", given["out"]]
    return shlex.join(["colorless", "run", *words])


def listing(chapter: str, profile: str, exercises: Sequence[Exercise]) -> Markdown:
    """Each starts from the page's own profile, and has a folder to itself."""
    parts = [
        "Each exercise starts from this page's profile, and writes into a folder of its own. It has"
        " a command for a terminal, and the same settings as Python. In a notebook, put those at"
        " the end of the parameters cell, then restart the kernel and run all cells."
    ]
    for number, (task, changes, work) in enumerate(exercises, 1):
        given = {"profile": profile, **changes, "out": f"runs/exercise-{int(chapter[:2])}-{number}"}
        python = "\n".join(f"{name} = {value!r}" for name, value in given.items())
        item = [task, f"```sh\n{command(chapter, given)}\n```", f"```python\n{python}\n```"]
        if work and given["profile"] == "paper":
            smaller = given | {"profile": "quick", "out": f"{given['out']}-quick"}
            item[1:1] = [
                f"**This is slow without a GPU:** it {work}. The `quick` profile answers sooner,"
                " from less data:",
                f"```sh\n{command(chapter, smaller)}\n```",
                "At the size of this page:",
            ]
        parts.append(f"{number}. " + textwrap.indent("\n\n".join(item), "   ").lstrip())
    return Markdown("\n\n".join(parts))

"""How the ledger shows its verdicts: by a word, a sign and a colour, so that any one will do."""

from collections.abc import Iterable
from typing import NamedTuple

from IPython.display import Markdown, display

from helpers.library.pictures.names import LISTED


class Look(NamedTuple):
    ground: str
    colour: str
    shape: str


KINDS = {name: Look(*look) for name, look in LISTED["kinds_of_verdict"].items()}
VERDICTS: dict[str, list[str]] = LISTED["verdicts"]  # each with its kind and its sign


def kind(verdict: str) -> str:
    return VERDICTS[verdict][0]


def badge(verdict: str) -> str:
    """Styled in place, since JupyterLab does not load the book's style sheets."""
    name, sign = VERDICTS[verdict]
    look = f"background-color: {KINDS[name].ground}; color: white; padding: 1px 6px"
    return f'<span class="verdict" style="{look}">{sign}&nbsp;{verdict}</span>'


def entry(verdict: str, claim: str, *notes: str) -> str:
    """An item of a list. The claim and the notes are Markdown."""
    small = "".join(f"<br><small>{note}</small>" for note in notes if note)
    return f"- {badge(verdict)} **{claim}**{small}"


def show(lines: Iterable[str]) -> None:
    """A Markdown list or table, in which the book and JupyterLab both follow the links."""
    text = "\n".join(lines)
    display(Markdown(f'<div class="ledger">\n\n{text}\n\n</div>'))

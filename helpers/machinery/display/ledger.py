"""How the ledger shows its verdicts: by a word, a sign and a colour, so that any one will do."""

from collections.abc import Iterable
from typing import NamedTuple

from IPython.display import Markdown, display

from helpers.library.pictures import style


class Look(NamedTuple):
    ground: str  # dark enough for white letters, so a badge reads alike on any page
    colour: str
    shape: str


KINDS = {
    "holds": Look("#00704F", style.GREEN, "circle"),
    "differs in size": Look("#0067A3", style.BLUE, "triangle-up"),
    "fails": Look("#B34700", style.RED, "cross"),
    "stays open": Look("#7A6200", style.ORANGE, "diamond"),
    "not tested": Look("#666666", style.GREY, "square"),
}
VERDICTS = {
    "replicates": ("holds", "✓"),
    "upheld": ("holds", "✓"),
    "ours is higher": ("differs in size", "▲"),
    "ours is lower": ("differs in size", "▼"),
    "refuted": ("fails", "✗"),
    "consistent, not isolated": ("stays open", "≈"),
    "inconclusive": ("stays open", "?"),
    "at baseline": ("stays open", "="),
    "not run": ("not tested", "–"),
    "not comparable": ("not tested", "–"),
    "not testable here": ("not tested", "–"),
}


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

"""The LLR calculator: two words, or a sentence and its candidate twins."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import altair as alt
import ipywidgets as widgets
import numpy as np
import pandas as pd

from helpers.library.anomaly.association import Counts
from helpers.library.anomaly.conditions import Substituter
from helpers.library.corpus.sentence import Sentence
from helpers.library.errors import InputError
from helpers.library.pictures import charts, style
from helpers.machinery.display import page, typed
from helpers.machinery.display.controls import Panel, both, text_box


def candidate_table(how: Substituter, sentence: Sentence, seed: int) -> pd.DataFrame:
    """A sentence's candidate twins with their largest LLR, the lowest first."""
    gaps = how.bank.gaps(sentence)
    [picks], [scores] = how.draw([sentence], [gaps], seed)
    texts = [how.filled(sentence, gaps, row).text for row in picks]
    own = how.bank.counts.ids(sentence.words[gap.position] for gap in gaps)
    table = pd.DataFrame({"text": texts, "LLR": scores, "role": "candidate"}).sort_values(
        "LLR", kind="stable"
    )
    table.loc[table.index[0], "role"] = "chosen"
    [[largest]] = how.bank.counts.strongest([own[None]])
    original = {"text": sentence.text, "LLR": largest, "role": "original"}
    return pd.concat([pd.DataFrame([original]), table], ignore_index=True).round({"LLR": 4})


def _candidate_chart(data: pd.DataFrame) -> Any:
    tooltip = [
        alt.Tooltip("text:N", title="Sentence"),
        alt.Tooltip("LLR:Q", title="Largest LLR", format=",.3~f"),
    ]
    base = alt.Chart().encode(y=alt.Y("place:O", axis=None), tooltip=tooltip)
    scale = alt.Scale(
        domain=["original", "chosen", "candidate"], range=[style.GREEN, style.ORANGE, style.GREY]
    )
    x = alt.X(
        "LLR:Q",
        title="Largest LLR of two content words",
        scale=alt.Scale(type="symlog", constant=0.01),
        axis=alt.Axis(values=[0, 0.01, 0.1, 1, 10, 100], format=style.EXACT),
    )
    bars = base.mark_bar(height=7, yOffset=8).encode(x=x, color=alt.Color("role:N", scale=scale))
    text = base.mark_text(align="left", dy=-5, fontSize=12, limit=style.WIDTH + 60).encode(
        x=alt.value(3), text="text:N"
    )
    return alt.layer(bars, text, data=data).properties(width=style.WIDTH + 60, height=alt.Step(29))


def _unknown(counts: Counts, words: Sequence[str]) -> str:
    """Names the words that were never counted, if there are any."""
    unknown = [f"“{word}”" for word in dict.fromkeys(words) if not counts.frequencies([word])[0]]
    if not unknown:
        return ""
    subject = f"{' and '.join(unknown)} {'are' if unknown[1:] else 'is'}"
    return (
        f"{subject} unknown: not in any of the {page.count(counts.sentences, 'sentence')} counted."
    )


def two_words(counts: Counts, first: str, second: str) -> Iterator[Any]:
    """The table of two words' sentences, and its LLR."""
    words = [unicodedata.normalize("NFC", word.strip()) for word in (first, second)]
    if any(len(word.split()) != 1 for word in words):
        raise InputError("Type one word in each box, and press Enter.")
    if unknown := _unknown(counts, words):
        raise InputError(f"{unknown} An LLR needs two words that were seen.")
    ids = [counts.ids([word]) for word in words]
    if ids[0] == ids[1]:
        raise InputError("These are the same word, which always occurs with itself. Change one.")
    data = pd.DataFrame(
        {
            "first word": np.repeat([f"with “{words[0]}”", f"without “{words[0]}”"], 2),
            "second word": [f"with “{words[1]}”", f"without “{words[1]}”"] * 2,
            "sentences": np.concatenate(counts.table(*ids)),
        }
    )
    grid = charts.grid(
        data, "second word", "first word", "sentences", "Sentences", spec=",", step=80
    )
    yield grid.properties(title=f"LLR = {counts.association(*ids)[0]:,.3f}")


def candidates(how: Substituter, sentence: Sentence, seed: int) -> Iterator[Any]:
    """The chart of a sentence's candidate twins, and what to know about it."""
    words = [sentence.words[gap.position] for gap in how.bank.gaps(sentence)]
    if not words:
        raise InputError(typed.NOTHING_TO_REPLACE)
    if len(words) == 1:
        yield f"Only “{words[0]}” can be replaced. An LLR takes two words, so every score is 0."
    elif unknown := _unknown(how.bank.counts, words):
        yield f"{unknown} The original's score leaves such words out."
    yield _candidate_chart(candidate_table(how, sentence, seed).rename_axis("place").reset_index())


def _panel(how: Substituter, examples: Sequence[Sentence], parser: str | None, seed: int) -> Any:
    def draw(text: str) -> Iterator[Any]:
        yield from typed.remarks(text, examples)
        yield from candidates(how, typed.tree(text, examples, parser), seed)

    counts, opening = how.bank.counts, ["strong", "coffee"]
    if _unknown(counts, opening):
        own = dict.fromkeys(s.words[g.position].lower() for s in examples for g in how.bank.gaps(s))
        opening = [word for word in own if not _unknown(counts, [word])] + opening
    first, second = text_box(opening[0], "First word"), text_box(opening[1], "Second word")
    first.style.description_width = second.style.description_width = "100px"
    pair = Panel(partial(two_words, counts), first=first, second=second).redraw()
    return widgets.VBox([pair, Panel(draw, text=text_box(examples[0].text)).redraw()])


def llr_explorer(
    how: Substituter, examples: Sequence[Sentence], parser: str | None, seed: int, caption: str
) -> None:
    tables = [candidate_table(how, s, seed).assign(sentence=s.text) for s in examples[:8]]
    data = pd.concat(tables).rename_axis("place").reset_index()
    static = charts.with_menus(_candidate_chart(data), data, ["sentence"])
    static = static.properties(title="The candidate with the lowest score becomes the twin")
    both(lambda: _panel(how, examples, parser, seed), static, caption)

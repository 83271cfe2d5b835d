"""An explorer whose slider turns a subject from singular to plural inside the model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import altair as alt
import ipywidgets as widgets
import numpy as np
import pandas as pd
from scipy.special import expit
from torch import Tensor

from helpers.library.behaviour import agreement
from helpers.library.behaviour.directions import VALUES, Contrast
from helpers.library.behaviour.paradigms import Paradigms
from helpers.library.behaviour.preference import prefer
from helpers.library.corpus.given import with_trees
from helpers.library.errors import InputError
from helpers.library.pictures import charts, style
from helpers.machinery.display import controls, typed

TURNS = [step / 4 for step in range(-12, 13)]
SLIDER = "singular … plural"


def shares(
    contrast: Contrast, paradigms: Paradigms, text: str, layer: int, turns: Sequence[float]
) -> pd.DataFrame:
    """The two forms of the text's first agreeing verb, with each one's share at each turn."""
    [sentence] = with_trees([text])
    links = agreement.subjects_and_verbs(sentence)
    links = [(noun, verb) for noun, verb in links if paradigms.forms(sentence, verb, "Number")]
    if not links:
        raise InputError(
            "No verb here agrees with a noun before it. Use a verb in the present tense, or "
            '"was" or "were", as in "The key to the cabinets is rusty."'
        )
    noun, verb = links[0]
    singular, plural = map(paradigms.forms(sentence, verb, "Number").__getitem__, VALUES["Number"])
    pair = [
        replace(sentence, words=[*sentence.words[:verb], form, *sentence.words[verb + 1 :]])
        for form in (singular, plural)
    ]
    number = contrast.direction(layer)

    def turned(turn: float, x: Tensor) -> Tensor:
        """At -1 the word's mean stands with the singular nouns', and at 1 with the plural ones'."""
        return x + (turn * number.gap / 2 - number.offset(x).mean()) * number.axis

    models = {str(t): contrast.model.edited(layer, partial(turned, t), word=noun) for t in turns}
    found = prefer(models, [pair], scoring="difference")
    first = expit(found.good - found.bad).to_numpy()
    tables = [
        pd.DataFrame({"turn": turns, "verb": form, "probability": share, "number": number})
        for form, share, number in ((singular, first, "singular"), (plural, 1 - first, "plural"))
    ]
    return pd.concat(tables).assign(sentence=text, subject=sentence.words[noun]).round(3)


def _bars(data: pd.DataFrame) -> Any:
    base = alt.Chart(data).encode(
        x=alt.X("probability:Q", title="Share of the two forms", scale=alt.Scale(domain=[0, 1])),
        y=alt.Y("verb:N", sort=alt.EncodingSortField("number", "max", "descending"), title=None),
        tooltip=[
            alt.Tooltip("verb:N", title="Verb"),
            alt.Tooltip("probability:Q", title="Share of the two forms", format=".2f"),
        ],
    )
    colour = alt.Color("number:N", scale=style.colours(["singular", "plural"]))
    label = alt.Text("probability:Q", format=".2f")
    chart = base.mark_bar().encode(color=colour) + base.mark_text(align="left", dx=4).encode(
        text=label
    )
    return chart.properties(width=style.WIDTH - 60, height=alt.Step(34))


def form(contrast: Contrast, paradigms: Paradigms, text: str, layer: int) -> controls.Panel:
    """The live explorer, not yet drawn."""

    @lru_cache(maxsize=16)
    def at_every_turn(text: str, layer: int) -> pd.DataFrame:
        return shares(contrast, paradigms, text, layer, TURNS)

    def draw(text: str, layer: int, turn: float) -> Iterator[Any]:
        yield from typed.remarks(text)
        yield controls.Busy(f"Moving the subject at layer {layer} of {contrast.model.label}")
        table = at_every_turn(text, layer)
        title = f"The verb that the model expects, with “{table.subject.iloc[0]}” moved"
        yield _bars(table[np.isclose(table.turn, turn)]).properties(title=title)

    wide = {"style": {"description_width": "initial"}, "layout": {"width": "480px"}}
    return controls.Panel(
        draw,
        text=controls.text_box(text),
        layer=widgets.Dropdown(options=contrast.layers, value=layer, description="Layer"),
        turn=widgets.FloatSlider(
            -1, min=-3, max=3, step=0.25, description=SLIDER, continuous_update=False, **wide
        ),
    )


def explorer(
    contrast: Contrast, paradigms: Paradigms, texts: Sequence[str], layer: int, caption: str
) -> None:
    table = pd.concat(shares(contrast, paradigms, text, layer, TURNS) for text in texts)
    table = table.drop(columns="subject")
    bound = alt.binding_range(min=TURNS[0], max=TURNS[-1], step=0.25, name=f"{SLIDER} ")
    turned = alt.param(name="slider", value=-1, bind=bound)
    static = _bars(table).add_params(turned).transform_filter(alt.datum.turn == turned)
    static = static.properties(title="The words stay as they are. Only the subject's vector moves")
    static = charts.with_menus(static, table, ["sentence"])
    controls.both(lambda: form(contrast, paradigms, texts[0], layer).redraw(), static, caption)

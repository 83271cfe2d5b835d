"""An explorer whose slider turns a subject from singular to plural inside the model."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

import ipywidgets as widgets
import pandas as pd
from scipy.special import expit
from torch import Tensor

from helpers.library.behaviour import subjects
from helpers.library.behaviour.preference import prefer
from helpers.library.encoding.edits import Direction
from helpers.library.encoding.models import Model
from helpers.library.encoding.pieces import piece_counts
from helpers.machinery.display import controls, typed
from helpers.machinery.display.question_form import bars

Numbers = Callable[[int], Direction]  # by layer
SLIDER = "singular … plural"


def shares(model: Model, number: Direction, text: str, turns: Sequence[float]) -> pd.DataFrame:
    """The two forms of the text's agreeing verb, with each one's share at each turn."""
    sentence, noun, verb, forms = subjects.agreeing(text)

    def turned(turn: float, x: Tensor) -> Tensor:
        """At -1 the word's mean stands with the singular nouns', and at 1 with the plural ones'."""
        return x + (turn * number.gap / 2 - number.offset(x).mean()) * number.axis

    # Alone, "bark" would always beat "bark" + "s". The rest of the sentence shows where it ends.
    alike = len(set(piece_counts(model.tokenizer, forms))) == 1
    found = prefer(
        lambda pair: model.edited(number.layer, partial(turned, turns[pair.Index]), word=noun),
        [[sentence.with_word(verb, form) for form in forms]] * len(turns),
        scoring="difference" if alike else "sentence",
    )
    first = expit(found.good - found.bad).to_numpy()
    tables = [
        pd.DataFrame({"turn": turns, "label": form, "probability": share})
        for form, share in zip(forms, (first, 1 - first), strict=True)
    ]
    return pd.concat(tables).assign(sentence=text, subject=sentence.words[noun]).round(3)


def form(model: Model, numbers: Numbers, text: str, layer: int) -> controls.Panel:
    """The live explorer, not yet drawn."""
    number, offered = cache(numbers), sorted({layer, *range(2, model.layers, 2)})

    def draw(text: str, layer: int, turn: float) -> Iterator[Any]:
        yield from typed.remarks(text)
        yield controls.Busy(f"Moving the subject at layer {layer} of {model.label}")
        table = shares(model, number(layer), text, [turn])
        title = f"The verb that the model expects, with “{table.subject.iloc[0]}” moved"
        yield bars(table).properties(title=title)

    wide = {"style": {"description_width": "initial"}, "layout": {"width": "480px"}}
    return controls.Panel(
        draw,
        text=controls.text_box(text),
        layer=widgets.Dropdown(options=offered, value=layer, description="Layer"),
        turn=widgets.FloatSlider(
            -1, min=-3, max=3, step=0.25, description=SLIDER, continuous_update=False, **wide
        ),
    )

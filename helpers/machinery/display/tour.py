"""The page of notebooks/00_start.ipynb: three things to try, each loaded when it is wanted.

The parts are imported late, so that the reader is told of the wait before torch is loaded.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from helpers.library.errors import InputError, require_whole

SENTENCE = "The chef baked the tastiest pizza."
AGREEING = "The key to the cabinets is rusty."
LAYER = 4

_TREES = """<h3>1. Does the tree survive nonsense?</h3>
Type a sentence and press Enter. A probe reads a tree from a model, for your sentence and for
a twin with the same grammar and other words, which are bold. Each arrow points from a word to one
that depends on it; hover over a label for its meaning. An edge counts as kept if the same two
places are linked, whatever its direction or label. In English the new words come from a small
sample. In the other languages they come from a treebank, and more twins are ungrammatical."""
_QUESTIONS = """<h3>2. Ask a grammar question</h3>
Which case, number or gender does a word have? The first question downloads multilingual BERT
(710 MB), and the language's treebanks for examples to learn from."""
_SLIDER = """<h3>3. Change the model's mind</h3>
The verb is hidden from BERT, which has to guess it. The slider moves the subject's vector inside
the model: −1 is the average singular noun, and 1 the average plural. The words stay the same."""


def _text(markup: str) -> widgets.HTML:
    return widgets.HTML(f'<div style="line-height: 1.5; max-width: 50em">{markup}</div>')


def _slider() -> widgets.Widget:
    """A button, which gives way to chapter 13's explorer with a direction from the sample."""
    from helpers.library.behaviour.directions import direction
    from helpers.library.probing import parsing
    from helpers.machinery.display import controls, dial, twin_trees

    def load() -> Iterator[Any]:
        yield controls.Busy("Finding the direction from singular to plural in the sample's nouns")
        model, sentences = parsing.shipped("labelled").encoder, twin_trees.sample()
        numbers = cache(lambda layer: direction(model, sentences, "NOUN:Number", layer=layer))
        numbers(LAYER)
        form = dial.form(model, numbers, AGREEING, LAYER)
        loader.children = [form]
        form.redraw()

    loader = controls.Panel(load, "Load the slider")
    return loader


def show(parameters: Mapping[str, Any]) -> None:
    """`parameters` is the notebook's namespace, whose parameters cell need not have been run."""
    sentence, seed = parameters.get("sentence", SENTENCE), parameters.get("seed", 0)
    if not isinstance(sentence, str):
        raise InputError(f"The parameter sentence takes text, not {sentence!r}.")
    require_whole(0, seed=seed)
    waiting = display(
        {"text/plain": "Loading PyTorch and transformers…"}, raw=True, display_id=True
    )

    from helpers.library.pictures import style
    from helpers.machinery.display import controls, playground, twin_trees

    style.install()
    controls.stop_quietly()
    trees = twin_trees.form(sentence, seed)
    parts = [_text(_TREES), trees, _text(_QUESTIONS), playground.questions()]
    parts += [_text(_SLIDER), _slider()]
    waiting.update({"text/plain": ""}, raw=True)
    saved = controls.while_alive(widgets.VBox(parts), {"text/plain": ""})
    trees.redraw()
    if trees.chart is not None:
        spec = trees.chart.properties(description=sentence).to_dict()
        saved.update(style.bundle(spec), raw=True)
    elif trees.failure:  # or papermill would report success
        raise trees.failure

"""What the tests of the playground and the rating form share."""

import re
from dataclasses import replace

import vl_convert
from support import defined_with

from helpers.library.anomaly import ratings, rewriting
from helpers.library.corpus import datasets
from helpers.library.prompting import splits, tasks, training
from helpers.library.prompting.methods import Asking

CHAPTER = defined_with(8, "guesses")
ORIGINALS = datasets.showcase()
TWINS = [rewriting.rewrite(s, {1: ("zebra", "zebra")}, english=True) for s in ORIGINALS]
SURVEY = ratings.survey(ORIGINALS, TWINS, 1)
TASKS = [*tasks.load_tasks("sample_noun_number"), *tasks.load_tasks("sample_gender")]
TWICE = "Die Messer liegen neben dem Messer."


def plain_asking(tiny):
    """How to ask each sample task of a tiny model."""
    recipe = replace(training.LEAN, epochs=1)
    built = {t.name: Asking(tiny(), splits.build(t, train=32), "terms", recipe, 0) for t in TASKS}
    return lambda task: built[task.name]


def drawn(chart, **menus):
    """The text of a static chart, with its menus set."""
    spec = chart.to_dict()
    for parameter in spec["params"]:
        choice = menus.get(parameter["bind"]["name"].strip())
        if choice:
            parameter["value"] = parameter["bind"]["labels"].index(choice)
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    return " ".join(re.sub("<[^>]*>", " ", svg).split())


def stored(folder):
    found = ratings.read_all([folder])
    places = found.pair.map({pair: i + 1 for i, pair in enumerate(SURVEY.pair)})
    return sorted(zip(found.rater, places, found.rating, strict=True))

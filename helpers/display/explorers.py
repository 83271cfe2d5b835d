"""Explorers of sentences and trees. Each has a live form, and a static one for the HTML book."""

import html
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import altair as alt
import ipywidgets as widgets
import numpy as np
import pandas as pd
from IPython.display import display

from helpers.anomaly import edges, ratings
from helpers.anomaly.conditions import Substituter
from helpers.anomaly.twins import Twin
from helpers.corpus import parser
from helpers.corpus.sentence import Sentence
from helpers.display import arcs, charts, page, style
from helpers.errors import InputError
from helpers.probing import metrics, trees
from helpers.probing.prober import Prober
from helpers.progress import HEADLESS
from helpers.running.outputs import WIDGET
from helpers.running.study import Study


def both(live: Callable[[], widgets.Widget], static: Any, caption: str) -> None:
    """One output: JupyterLab shows the widget, and the book a chart with controls of its own."""
    bundle = style.bundle(static.properties(description=caption).to_dict())
    if not os.environ.get(HEADLESS):
        bundle[WIDGET] = live()._repr_mimebundle_()[WIDGET]
    display(bundle, raw=True)
    page.caption_only(caption)


def panel(draw: Callable[..., Any], **controls: widgets.Widget) -> widgets.VBox:
    """Controls above a picture that follows them. Bad input is explained in place."""
    picture = widgets.Output()

    def redraw(_: object = None) -> None:
        try:
            chart = draw(**{name: control.value for name, control in controls.items()})
            data = style.bundle(chart.to_dict())
        except InputError as error:
            data = {"text/plain": str(error)}
        picture.outputs = ({"output_type": "display_data", "data": data, "metadata": {}},)

    for control in controls.values():
        control.observe(redraw, "value")
    redraw()
    return widgets.VBox([*controls.values(), picture])


def text_box(value: str, description: str = "Sentence") -> widgets.Text:
    return widgets.Text(
        value, description=description, continuous_update=False, layout={"width": "90%"}
    )


def typed(study: Study, text: str) -> Sentence:
    """A tree for what the reader typed: an example's own, or spaCy's."""
    if known := next((s for s in study.examples if s.text == text), None):
        return known
    if not study.has_parser:
        raise InputError("There is no parser for this language. Set `parser` to a spaCy model.")
    return parser.parse_text(
        " ".join(text.split()), "The sentence", study.settings.parser, by_line=True
    )[0]


def paired_rows(
    prober: Prober, twin: Twin, punctuation: str, depth: Prober | None = None
) -> pd.DataFrame:
    """The probe's tree under the original, and below it under the twin."""
    pair = [twin.original, twin.sentence]
    places = arcs.word_places(*(sentence.words for sentence in pair))
    depths = depth.predict(pair) if depth else None
    rows = []
    for row, (sentence, weights) in enumerate(zip(pair, prober.predict(pair), strict=True)):
        found = trees.spanning_edges(weights, metrics.scored(sentence, punctuation))
        rows.append(
            arcs.tree_rows(
                sentence,
                found,
                gold=metrics.gold_edges(sentence, punctuation),
                row=row,
                places=places,
                heads=trees.rooted(found, depths[row]) if depths else None,
                new=twin.replaced if row else (),
            )
        )
    return pd.concat(rows, ignore_index=True)


def twin_panel(study: Study) -> widgets.VBox:
    probers = {layer: study.prober.but(layer=layer, also=study.layers) for layer in study.layers}
    depth = study.prober.but(kind="depth")

    def draw(text: str, condition: str, layer: int) -> Any:
        [twin] = study.substituter.twins(condition, [typed(study, text)], study.settings.seed)
        return arcs.draw(paired_rows(probers[layer], twin, study.settings.punctuation, depth))

    return panel(
        draw,
        text=text_box(study.examples[0].text),
        condition=widgets.Dropdown(options=study.conditions, value="llr", description="Condition"),
        layer=widgets.SelectionSlider(
            options=study.layers,
            value=study.prober.layer,
            description="Layer",
            continuous_update=False,
        ),
    )


def twin_explorer(study: Study, caption: str) -> None:
    shown = [c for c in ("llr", "plausible", "jabberwocky") if c in study.conditions]
    probers = [study.prober.but(layer=layer, also=study.layers) for layer in study.layers]
    tables = []
    for condition in shown:
        for twin in study.substituter.twins(condition, study.examples[:4], study.settings.seed):
            for prober in probers:
                rows = paired_rows(prober, twin, study.settings.punctuation)
                predicted = rows.kind.str.startswith("predicted")
                rows = rows.assign(layer=np.where(predicted, prober.layer, np.nan))
                rows = rows if prober is probers[0] else rows[predicted]  # the rest is the same
                tables.append(rows.assign(sentence=twin.original.text, condition=condition))
    data = pd.concat(tables, ignore_index=True)
    static = charts.with_menus(arcs.draw(data), data, ["sentence", "condition"], "layer")
    both(lambda: twin_panel(study), static, caption)


def candidate_table(how: Substituter, sentence: Sentence, seed: int) -> pd.DataFrame:
    """A sentence's candidate twins with their largest LLR, the lowest first."""
    gaps = how.bank.gaps(sentence)
    [picks], [scores] = how.draw([sentence], [gaps], seed)
    texts = [how.filled(sentence, gaps, row).sentence.text for row in picks]
    own = how.bank.counts.ids(sentence.words[gap.position] for gap in gaps)
    table = pd.DataFrame({"text": texts, "LLR": scores, "role": "candidate"}).sort_values(
        "LLR", kind="stable"
    )
    table.loc[table.index[0], "role"] = "llr"
    original = {
        "text": sentence.text,
        "LLR": how.bank.counts.strongest([own[None]])[0][0],
        "role": "original",
    }
    return pd.concat([pd.DataFrame([original]), table], ignore_index=True)


def _candidate_chart(data: pd.DataFrame) -> Any:
    base = alt.Chart().encode(
        y=alt.Y("place:O", axis=None), tooltip=["text:N", alt.Tooltip("LLR:Q", format=".4f")]
    )
    scale = alt.Scale(
        domain=["original", "llr", "candidate"], range=[style.GREEN, style.ORANGE, style.GREY]
    )
    x = alt.X(
        "LLR:Q",
        title="Largest LLR of two content words",
        scale=alt.Scale(type="symlog", constant=0.01),
        axis=alt.Axis(values=[0, 0.01, 0.1, 1, 10, 100], format="~g"),
    )
    legend = alt.Legend(labelExpr="datum.label == 'llr' ? 'chosen' : datum.label")
    bars = base.mark_bar(height=7, yOffset=8).encode(
        x=x, color=alt.Color("role:N", scale=scale, legend=legend)
    )
    text = base.mark_text(align="left", dy=-5, fontSize=12, limit=style.WIDTH + 60).encode(
        x=alt.value(3), text="text:N"
    )
    return alt.layer(bars, text, data=data).properties(width=style.WIDTH + 60, height=alt.Step(29))


def llr_panel(study: Study) -> widgets.VBox:
    how, seed = study.substituter, study.settings.seed

    def candidates(text: str) -> Any:
        return _candidate_chart(
            candidate_table(how, typed(study, text), seed).rename_axis("place").reset_index()
        )

    def pair(first: str, second: str) -> Any:
        ids = how.bank.counts.ids([first.strip()]), how.bank.counts.ids([second.strip()])
        data = pd.DataFrame(
            {
                "first word": ["present", "present", "absent", "absent"],
                "second word": ["present", "absent"] * 2,
                "sentences": np.concatenate(how.bank.counts.table(*ids)),
            }
        )
        title = f"LLR = {how.bank.counts.association(*ids)[0]:.3f}"
        return charts.grid(
            data, "second word", "first word", "sentences", "Sentences", spec=",", step=80
        ).properties(title=title)

    words = {"first": text_box("strong", "First word"), "second": text_box("coffee", "Second word")}
    return widgets.VBox(
        [panel(pair, **words), panel(candidates, text=text_box(study.examples[0].text))]
    )


def llr_explorer(study: Study, caption: str) -> None:
    data = (
        pd.concat(
            candidate_table(study.substituter, s, study.settings.seed).assign(sentence=s.text)
            for s in study.examples[:8]
        )
        .rename_axis("place")
        .reset_index()
    )
    both(
        lambda: llr_panel(study),
        charts.with_menus(_candidate_chart(data), data, ["sentence"]),
        caption,
    )


def mistakes(prober: Prober, made: Sequence[Twin], punctuation: str) -> dict[str, list[Twin]]:
    """For each relation, the twins in which the probe loses an edge that it had, shortest first."""
    lost = edges.edge_table(prober.trees, made, punctuation).query("original > substituted")
    groups = lost.groupby("relation").sentence.unique().items()
    return {
        str(name): sorted((made[i] for i in found), key=lambda t: len(t.original))
        for name, found in groups
    }


def error_panel(prober: Prober, found: dict[str, list[Twin]], punctuation: str) -> widgets.VBox:
    def draw(relation: str, example: int) -> Any:
        twin = found[relation][min(example, len(found[relation])) - 1]
        return arcs.draw(paired_rows(prober, twin, punctuation))

    return panel(
        draw,
        relation=widgets.Dropdown(options=list(found), description="Relation"),
        example=widgets.IntSlider(1, 1, max(map(len, found.values())), description="Example"),
    )


def error_explorer(
    prober: Prober, found: dict[str, list[Twin]], punctuation: str, caption: str
) -> None:
    data = pd.concat(
        paired_rows(prober, twin, punctuation).assign(mistake=f"{relation}, example {n}")
        for relation, made in found.items()
        for n, twin in enumerate(made[:2], 1)
    )
    both(
        lambda: error_panel(prober, found, punctuation),
        charts.with_menus(arcs.draw(data), data, ["mistake"]),
        caption,
    )


def rating_panel(form: pd.DataFrame, folder: Path) -> widgets.VBox:
    """Shows the first pair that the rater has not answered, and saves each answer at once."""
    rater, shown = text_box("rater-1", "Your name"), widgets.HTML()
    buttons = [widgets.Button(description=str(n), layout={"width": "3em"}) for n in ratings.SCALE]

    def file() -> Path:
        return folder / f"{''.join(c if c.isalnum() else '-' for c in rater.value) or 'rater'}.csv"

    def left() -> pd.DataFrame:
        return form[~form.pair.isin(ratings.read_ratings(file()).pair)] if file().exists() else form

    def refresh(_: object = None) -> None:
        todo = left()
        lines = [f"All {len(form)} pairs are rated and saved."]
        if len(todo):
            count = f"Pair {len(form) - len(todo) + 1} of {len(form)}. {ratings.INSTRUCTIONS}"
            lines = [count, *todo[["first", "second"]].iloc[0]]
        shown.value = "".join(
            f"<p>{html.escape(line).replace('$', '<span>$</span>')}</p>" for line in lines
        )
        for button in buttons:
            button.disabled = todo.empty

    def answer(button: widgets.Button) -> None:
        ratings.save_rating(file(), form, left().pair.iloc[0], int(button.description))
        refresh()

    for button in buttons:
        button.on_click(answer)
    rater.observe(refresh, "value")
    refresh()
    return widgets.VBox([rater, shown, widgets.HBox(buttons)])


def rating_explorer(form: pd.DataFrame, shown: pd.DataFrame, folder: Path, caption: str) -> None:
    """The live form rates `form`. The static one pages through `shown` and reveals its key."""
    keys = shown.attention.map(
        {True: "An attention trial: the twin of another sentence.", False: "A real pair."}
    )
    lines = shown.assign(trial=range(1, len(shown) + 1), key=keys)
    data = lines.melt("trial", ["first", "second", "key"], var_name="line", value_name="text")
    reveal = alt.param(name="reveal", value=False, bind=alt.binding_checkbox(name="show the key "))
    chart = (
        alt.Chart()
        .mark_text(align="left", fontSize=14, limit=style.WIDTH + 100)
        .encode(
            x=alt.value(0),
            y=alt.Y(
                "line:N",
                sort=["first", "second", "key"],
                title=None,
                axis=alt.Axis(domain=False, ticks=False, labelPadding=10),
            ),
            text="text:N",
        )
        .add_params(reveal)
        .transform_filter("reveal || datum.line != 'key'")
        .properties(width=style.WIDTH + 100, height=alt.Step(26))
    )
    both(lambda: rating_panel(form, folder), charts.with_menus(chart, data, ["trial"]), caption)

"""Explorers of probe trees: a sentence beside its twin, and mistakes by relation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import ipywidgets as widgets
import pandas as pd

from helpers.library.corpus.sentence import Sentence
from helpers.library.pictures import arcs, charts, names
from helpers.library.probing import metrics, trees
from helpers.library.probing.probe import Probe
from helpers.library.probing.trees import Edge
from helpers.machinery.display import typed
from helpers.machinery.display.controls import Busy, Panel, both, text_box

Pair = tuple[Sentence, Sentence]  # an original and its twin


def moved(edge: Edge, places: Sequence[int]) -> Edge:
    """Where an edge stands once its words have gone to other places, as in a shuffled twin."""
    return trees.edge(places[edge[0]], places[edge[1]])


def _relation(sentence: Sentence, edge: Edge) -> str:
    low, high = edge
    return sentence.relations[low if sentence.heads[low] == high + 1 else high]


def paired_rows(
    probe: Probe,
    pair: Pair,
    punctuation: str,
    depth: Probe | None = None,
    *,
    relation: str | None = None,
) -> pd.DataFrame:
    """The probe's tree under the original, and below it under the twin.

    The edges that it finds in the original alone are marked: all of them, or those of `relation`.
    """
    original, twin = pair
    gold = [metrics.gold_edges(sentence, punctuation) for sentence in pair]
    found = [
        trees.spanning_edges(weights, metrics.scored(sentence, punctuation))
        for sentence, weights in zip(pair, probe.read(pair), strict=True)
    ]
    lost = {edge for edge in gold[0] & found[0] if moved(edge, twin.places) not in found[1]}
    lost = {edge for edge in lost if relation in (None, _relation(original, edge))}
    places = arcs.word_places(original.words, twin.words, labelled=pair)
    depths = depth.read(pair) if depth else None
    rows = [
        arcs.tree_rows(
            sentence,
            found[row],
            gold=gold[row],
            heads=trees.rooted(found[row], depths[row]) if depths else None,
            new=sentence.replaced,
            lost={moved(edge, sentence.places) for edge in lost},
            title=("Original", "Twin")[row],
            row=row,
            places=places,
        )
        for row, sentence in enumerate(pair)
    ]
    return pd.concat(rows, ignore_index=True)


def static(data: pd.DataFrame, menus: Sequence[str], *, by_layer: bool = False) -> Any:
    """Trees with menus. A row is stored once for all its layers, and without its empty fields."""
    chart = arcs.draw(data)
    if by_layer:
        chart = chart.transform_calculate(layer="split(datum.layer, ' ')")
        chart = chart.transform_flatten(["layer"])
    chart = charts.with_menus(chart, data, menus, "layer" if by_layer else None)
    rows = chart.data.convert_dtypes()
    if by_layer:
        same = rows.groupby(list(rows.columns.drop("layer")), dropna=False, sort=False)
        rows = same.layer.agg(lambda layers: " ".join(map(str, layers))).reset_index()
    records = rows.to_dict("records")
    chart.data = {"values": [{k: v for k, v in row.items() if pd.notna(v)} for row in records]}
    return chart


def twin_menu(conditions: Sequence[str]) -> widgets.Dropdown:
    options = [(names.plain(condition), condition) for condition in conditions]
    return widgets.Dropdown(options=options, value="llr", description="Twin")


def twin_explorer(
    by_layer: Mapping[int, Probe],
    depth: Probe,
    make_twins: Callable[..., list[Sentence]],
    examples: Sequence[Sentence],
    conditions: Sequence[str],
    parser: str | None,
    punctuation: str,
    caption: str,
) -> None:
    def draw(text: str, condition: str, layer: int) -> Iterator[Any]:
        yield from typed.remarks(text, examples)
        yield Busy("Making the twin")
        original = typed.tree(text, examples, parser)
        [twin] = make_twins([original], condition=condition)
        yield Busy(f"Reading layer {layer}")
        rows = paired_rows(by_layer[layer], (original, twin), punctuation, depth)
        if twin.words == original.words:
            yield typed.no_twin(condition)
            rows = rows[rows.row == 0]
        yield arcs.draw(rows)

    def live() -> Panel:
        slider = widgets.SelectionSlider(
            options=list(by_layer), value=depth.layer, description="Layer", continuous_update=False
        )
        box, menu = text_box(examples[0].text), twin_menu(conditions)
        return Panel(draw, text=box, condition=menu, layer=slider).redraw()

    data = pd.concat(
        paired_rows(probe, pair, punctuation).assign(
            sentence=pair[0].text, twin=names.plain(condition), layer=layer
        )
        for condition in ("llr", "plausible", "jabberwocky")
        if condition in conditions
        for pair in zip(examples, make_twins(examples[:4], condition=condition), strict=False)
        for layer, probe in by_layer.items()
    )
    still = static(data, ["sentence", "twin"], by_layer=True)
    both(live, still.properties(title="One tree, two sets of words"), caption)

"""Explorers of probe trees: a sentence beside its twin, and mistakes by relation."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets
import pandas as pd

from helpers.library.corpus.sentence import Sentence
from helpers.library.pictures import arcs, charts, names
from helpers.library.probing import metrics, trees
from helpers.library.probing.probe import Probe
from helpers.library.probing.trees import Edge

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

"""Distributed alignment search (DAS; Geiger et al., 2024), for one direction."""

import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from helpers.library.behaviour import preference
from helpers.library.encoding import layers, likelihood, pieces
from helpers.library.encoding.devices import batch_pieces
from helpers.library.encoding.edits import Patch
from helpers.library.encoding.models import Model
from helpers.library.progress import progress

MOST_ITEMS, BATCH, RATE = 200, 8, 0.01  # a second pass over the items gained little on dev


def _vectors(model: Model, rows: list[pieces.Row], layer: int) -> list[Tensor]:
    found: dict[int, Tensor] = {}
    for group in pieces.batches([len(row.ids) for row in rows], batch_pieces(model.device)):
        found.update(
            zip(group, layers.layer_of(model, [rows[i] for i in group], layer), strict=True)
        )
    return [found[i].float() for i in range(len(rows))]


class Search:
    """Pairs from `interchanges`, each with its layer as it is and with the source's noun."""

    def __init__(self, model: Model, pairs: pd.DataFrame, layer: int) -> None:
        asked = preference.choices(model, pairs)
        self.model, self.layer, self.choices = model, layer, list(filter(None, asked))
        self.pairs = pairs[[choice is not None for choice in asked]]
        rows = [choice.row for choice in self.choices]
        patches = [
            Patch(layer, pair.noun, model, pair.source, None) for pair in self.pairs.itertuples()
        ]
        sources = [patch.source_row(row) for patch, row in zip(patches, rows, strict=True)]
        self.own = _vectors(model, rows, layer)
        theirs = zip(sources, _vectors(model.with_edits(), sources, layer), strict=True)
        each = zip(patches, rows, theirs, self.own, strict=True)
        self.theirs = [patch.at(row, source)(x) for patch, row, source, x in each]

    def nouns(self) -> Tensor:
        """[2 * items, dim]: each item's own noun, and then each source's."""
        spans = [c.row.words[i] for c, i in zip(self.choices, self.pairs.noun, strict=True)]
        both = zip(self.own + self.theirs, spans * 2, strict=True)
        return torch.stack([x[span.start : span.stop].mean(0) for x, span in both]).cpu()

    @torch.enable_grad()
    def fit(self, start: Tensor) -> Tensor:
        """The axis along which an interchange best turns the answers. The model stays frozen."""
        free = start.to(self.model.device, copy=True).requires_grad_()
        order = torch.randperm(len(self.choices), generator=torch.Generator().manual_seed(0))
        steps = [batch.tolist() for batch in order.split(BATCH)]
        optimiser = torch.optim.Adam([free], lr=RATE)
        decay = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(steps))
        for batch in progress(steps, "Searching"):
            axis = F.normalize(free, dim=0)
            x = [self.own[i] + ((self.theirs[i] - self.own[i]) @ axis).outer(axis) for i in batch]
            odds = likelihood.log_odds(self.model, [self.choices[i] for i in batch], self.layer, x)
            F.softplus(odds).mean().backward()  # the source's form should win
            optimiser.step()
            optimiser.zero_grad()
            decay.step()
        return free.detach().cpu()

"""BERT-style layers over packed sequences: pieces laid end to end, with no padding.

The layers share their weights with the Hugging Face model. Other architectures run through
Hugging Face's own forward pass instead.
"""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from helpers.library.encoding.products import linear

FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert")


def supports(config: Any) -> bool:
    return (
        config.model_type in FAMILIES
        and config.hidden_act == "gelu"
        and not getattr(config, "is_decoder", False)
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
    )


def embed(
    embeddings: Any,
    rows: Sequence[Sequence[int]],
    *,
    seconds: Sequence[int] | None = None,
    lookup: Callable[[Tensor], Tensor] | None = None,
) -> Tensor:
    """Layer 0, [pieces, dim]. `seconds` gives the piece at which each second segment starts."""
    device = embeddings.position_embeddings.weight.device
    ids = torch.tensor([piece for row in rows for piece in row], device=device)
    positions = torch.tensor([i for row in rows for i in range(len(row))], device=device)
    segments = torch.zeros_like(ids)
    if seconds and embeddings.token_type_embeddings.num_embeddings > 1:
        starts = [start for row, start in zip(rows, seconds, strict=True) for _ in row]
        segments = (positions >= torch.tensor(starts, device=device)).long()
    first = getattr(embeddings, "padding_idx", -1) + 1  # RoBERTa counts from after its padding id
    x = (lookup or embeddings.word_embeddings)(ids) + embeddings.token_type_embeddings(segments)
    x = x + embeddings.position_embeddings(positions + first)
    return embeddings.dropout(embeddings.LayerNorm(x))


def _attend(q: Tensor, k: Tensor, v: Tensor, dropout: float) -> Tensor:
    if q.is_cpu and q.dtype == torch.bfloat16:  # for which torch's own kernel is slow
        with torch.autocast("cpu", enabled=False):
            return _attend(q.float(), k.float(), v.float(), dropout).to(q.dtype)
    return F.scaled_dot_product_attention(q, k, v, dropout_p=dropout)


class Layer(nn.Module):
    """One transformer layer."""

    def __init__(self, source: Any) -> None:
        super().__init__()
        attention = source.attention.self
        self.query, self.key, self.value = attention.query, attention.key, attention.value
        self.merge, self.norm1 = source.attention.output.dense, source.attention.output.LayerNorm
        self.up, self.down = source.intermediate.dense, source.output.dense
        self.norm2 = source.output.LayerNorm
        self.heads, self.attention_dropout = attention.num_attention_heads, attention.dropout.p
        self.dropout = nn.Dropout(source.output.dropout.p)
        self.eval()

    def forward(self, x: Tensor, lengths: Sequence[int], rows: Tensor | None = None) -> Tensor:
        """x is [pieces, dim]. With `rows` [sequences, k], only those pieces are computed."""
        asked = x if rows is None else x[rows.flatten()]
        runs = [(len(list(group)), n) for n, group in groupby(lengths)]  # of equal length
        sizes = [count * n for count, n in runs]
        query_sizes = sizes if rows is None else [count * rows.shape[1] for count, _ in runs]
        query, key, value = linear(self.query, asked), linear(self.key, x), linear(self.value, x)
        parts = zip(query.split(query_sizes), key.split(sizes), value.split(sizes), strict=True)
        mixed = []
        for (count, _), part in zip(runs, parts, strict=True):
            shape = (count, -1, self.heads, x.shape[1] // self.heads)
            q, k, v = (t.view(shape).transpose(1, 2) for t in part)
            dropout = self.attention_dropout if self.training else 0.0
            mixed.append(_attend(q, k, v, dropout).transpose(1, 2).reshape(-1, x.shape[1]))
        x = self.norm1(asked + self.dropout(linear(self.merge, torch.cat(mixed))))
        return self.norm2(x + self.dropout(linear(self.down, linear(self.up, x, gelu=True))))

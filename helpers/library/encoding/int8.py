"""8-bit matrix products for layers that only predict, on processors that are faster with them."""

from copy import copy
from typing import Any

import torch
from torch import Tensor, nn

from helpers.library.encoding import operators
from helpers.library.encoding.packed import Layer

PIECES = 512  # in one pass, so that the steps between the products stay in the processor's cache


def is_faster(device: torch.device) -> bool:
    has_avx2 = torch.cpu.get_capabilities().get("avx2")
    return device.type == "cpu" and bool(has_avx2) and operators.work()


def largest_weight() -> int:
    """Without VNNI, pairs of products are added in 16 bits, which 8-bit weights would overflow."""
    return 127 if torch.cpu.get_capabilities().get("avx512_vnni") else 63


def _steps(x: Tensor, top: int = 127) -> Tensor:
    """For each row, the step that lets the integers from -top to top cover it."""
    return torch.maximum(x.amax(1, keepdim=True), -x.amin(1, keepdim=True)).clamp_min_(1e-8) / top


class Linear(nn.Module):
    """A linear map with one scale for each piece and one for each output.

    A few input dimensions of a transformer are many times larger than the rest, and would use up
    the 8 bits. `spread`, their typical size, moves part of that range into the weights.
    """

    def __init__(self, source: nn.Linear, spread: Tensor | None = None) -> None:
        super().__init__()
        self.shrink = None if spread is None else 1 / spread
        weight = source.weight.detach() * (1 if spread is None else spread)
        steps = _steps(weight, largest_weight())
        self.weight = operators.pack_int8(weight.div_(steps).round_().char())
        self.steps, self.zeros = steps.flatten(), torch.zeros(len(steps), dtype=torch.long)
        self.bias = source.bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        x = x if self.shrink is None else x * self.shrink
        steps = _steps(x)
        rounded = (x * steps.reciprocal()).add_(operators.ZERO + 0.5).byte()  # the cast rounds down
        out = operators.linear_int8(rounded, self.weight, self.steps, self.zeros)
        return torch.addcmul(self.bias, out, steps, out=out)


def _spread(norm: nn.LayerNorm) -> Tensor:
    size = norm.weight.detach().abs() + norm.bias.detach().abs()
    return (size / size.median()).clamp_min(1).sqrt()


def quantised(layer: Layer, norm_before: nn.LayerNorm) -> Layer:
    """A copy of a layer with 8-bit products. `norm_before` is the layer norm that feeds it."""
    fast = copy(layer)
    fast._modules = dict(layer._modules)
    for name in ("query", "key", "value"):
        setattr(fast, name, Linear(getattr(layer, name), _spread(norm_before)))
    fast.up = Linear(layer.up, _spread(layer.norm1))
    fast.merge, fast.down = Linear(layer.merge), Linear(layer.down)
    return fast


def lowest_layers(base: Any, count: int) -> list[Layer]:
    """So many of a BERT-style network's layers, with 8-bit products."""
    layers = [Layer(layer) for layer in base.encoder.layer[:count]]
    norms = [base.embeddings.LayerNorm, *(layer.norm2 for layer in layers)]
    return list(map(quantised, layers, norms))

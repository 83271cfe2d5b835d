"""8-bit matrix products for layers that only predict, on processors that are faster with them."""

import copy

import torch
from torch import Tensor, nn

from helpers.encoding.packed import Layer


def is_faster(device: torch.device) -> bool:
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_vnni"))


def _rounded(x: Tensor) -> tuple[Tensor, Tensor]:
    """Each row as integers from -127 to 127, and the row's scale."""
    scale = torch.maximum(x.amax(1, keepdim=True), -x.amin(1, keepdim=True)).clamp_min_(1e-8) / 127
    return (x * scale.reciprocal()).round_().to(torch.int8), scale


class Linear(nn.Module):
    """A linear map with one scale for each piece and one for each output.

    A few input dimensions of a transformer are many times larger than the rest, and would use up
    the 8 bits. `spread`, their typical size, moves part of that range into the weights.
    """

    def __init__(self, source: nn.Linear, spread: Tensor | None = None) -> None:
        super().__init__()
        self.shrink = None if spread is None else 1 / spread
        weight, scale = _rounded(source.weight.detach() * (1 if spread is None else spread))
        self.weight, self.scale, self.bias = weight.T, scale.T, source.bias.detach()

    def forward(self, x: Tensor) -> Tensor:
        rounded, scale = _rounded(x if self.shrink is None else x * self.shrink)
        product = torch._int_mm(rounded, self.weight).float().mul_(scale)
        return torch.addcmul(self.bias, product, self.scale, out=product)


def quantised(layer: Layer, norm_before: nn.LayerNorm) -> Layer:
    """A copy of a layer with 8-bit products. `norm_before` is the layer norm that feeds it."""

    def spread(norm: nn.LayerNorm) -> Tensor:
        size = norm.weight.detach().abs() + norm.bias.detach().abs()
        return (size / size.median()).clamp_min(1).sqrt()

    fast = copy.copy(layer)
    fast._modules = dict(layer._modules)
    for name in ("query", "key", "value"):
        setattr(fast, name, Linear(getattr(layer, name), spread(norm_before)))
    fast.up = Linear(layer.up, spread(layer.norm1))
    fast.merge, fast.down = Linear(layer.merge), Linear(layer.down)
    return fast

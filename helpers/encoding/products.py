"""Linear maps through the fastest matrix product that the processor has."""

from collections.abc import Callable
from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def has_bfloat16() -> bool:
    """Without hardware support, bfloat16 is several times slower than float32."""
    found = torch.cpu.get_capabilities()
    return torch.backends.mkldnn.is_available() and bool(
        found.get("avx512_bf16") or found.get("amx_bf16")
    )


@cache
def onednn_is_faster() -> bool:
    """Torch sends float32 products to MKL, which uses AVX-512 on Intel's processors only."""
    found = torch.cpu.get_capabilities()
    slighted = bool(found.get("avx512_f")) and "Intel" not in str(found.get("cpu_name"))
    return torch.backends.mkldnn.is_available() and slighted


def _onednn(x: Tensor, weight: Tensor, bias: Tensor | None = None, *, gelu: bool = False) -> Tensor:
    after, approximation = ("gelu", "none") if gelu else ("none", "")
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, after, [], approximation)


def matmul(a: Tensor, b: Tensor) -> Tensor:
    """`a @ b` for a matrix b, where no gradient is needed."""
    return _onednn(a, b.T) if a.is_cpu and onednn_is_faster() else a @ b


def linear(layer: Callable[[Tensor], Tensor], x: Tensor, *, gelu: bool = False) -> Tensor:
    """`layer(x)`, and then GELU if asked."""
    plain = x.is_cpu and not torch.is_grad_enabled() and not torch.is_autocast_enabled("cpu")
    if plain and isinstance(layer, nn.Linear) and onednn_is_faster():
        return _onednn(x, layer.weight, layer.bias, gelu=gelu)
    return F.gelu(layer(x)) if gelu else layer(x)

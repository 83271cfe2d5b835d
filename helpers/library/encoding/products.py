"""Linear maps through the fastest matrix product that the processor has."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from helpers.library.encoding import operators


def has_bfloat16() -> bool:
    """Without hardware support, bfloat16 is several times slower than float32."""
    found = torch.cpu.get_capabilities()
    return torch.backends.mkldnn.is_available() and bool(
        found.get("avx512_bf16") or found.get("amx_bf16")
    )


@cache
def onednn_is_faster(instructions: str = "avx2") -> bool:
    """Torch sends float32 products to MKL, which does its best on Intel's processors only."""
    found = torch.cpu.get_capabilities()
    slighted = bool(found.get(instructions)) and "Intel" not in str(found.get("cpu_name"))
    return slighted and operators.work()


def _suits_onednn(x: Tensor) -> bool:
    plain = not torch.is_grad_enabled() and not torch.is_autocast_enabled("cpu")
    return plain and x.is_cpu and x.dtype == torch.float32 and onednn_is_faster()


def matmul(a: Tensor, b: Tensor) -> Tensor:
    """`a @ b` for a matrix b, where no gradient is needed."""
    # With AVX2 alone, oneDNN loses more on a transposed matrix than it gains.
    return operators.linear(a, b.T) if a.is_cpu and onednn_is_faster("avx512_f") else a @ b


class Rerouted(TorchFunctionMode):
    """In this context, the linear maps of a model that we did not write use the faster library."""

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        if func in (F.linear, torch.addmm) and not kwargs and _suits_onednn(args[1]):
            if func is F.linear:
                return operators.linear(*args)
            bias, x, weight = args  # GPT-2's layers
            if bias.shape == weight.shape[1:]:
                return operators.linear(x, weight.T, bias)
        return func(*args, **kwargs or {})


def linear(layer: Callable[[Tensor], Tensor], x: Tensor, *, gelu: bool = False) -> Tensor:
    """`layer(x)`, and then GELU if asked."""
    if isinstance(layer, nn.Linear) and _suits_onednn(x):
        return operators.linear(x, layer.weight, layer.bias, gelu=gelu)
    return F.gelu(layer(x)) if gelu else layer(x)

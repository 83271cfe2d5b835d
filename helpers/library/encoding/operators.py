"""The one door to torch's private operators, which any release may rename, change or drop."""

from functools import cache
from typing import Any

import torch
from torch import Tensor

ZERO = 128  # the byte that stands for 0 in the input of an 8-bit product


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None, *, gelu: bool = False) -> Tensor:
    """`F.linear` through oneDNN, and then GELU if asked. It keeps no gradient."""
    after, approximation = ("gelu", "none") if gelu else ("none", "")
    return torch.ops.mkldnn._linear_pointwise(x, weight, bias, after, [], approximation)


def pack_int8(weight: Tensor) -> Any:
    return torch.ops.onednn.qlinear_prepack(weight, None)


def linear_int8(x: Tensor, packed: Any, steps: Tensor, zeros: Tensor) -> Tensor:
    """Bytes times packed 8-bit weights, which have a step and a zero for each output."""
    as_floats = (1.0, 0, torch.float32)
    return torch.ops.onednn.qlinear_pointwise(
        x, 1.0, ZERO, packed, steps, zeros, None, *as_floats, "none", [], ""
    )


@cache
def work() -> bool:
    """Whether they run on a toy input. If not, callers keep to plain torch and floating point."""
    ones = torch.ones(2, 2)
    try:
        linear(ones, ones, ones[0], gelu=True)
        linear_int8(ones.byte(), pack_int8(ones.char()), ones[0], torch.zeros(2).long())
    except (AttributeError, RuntimeError, TypeError):
        return False
    return True

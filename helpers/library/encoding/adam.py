"""AdamW for one tensor, whose gradient and rate are given at each step."""

from typing import Any

import torch
from torch import Tensor
from torch.optim.adamw import adamw

_USUAL: dict[str, Any] = dict(beta1=0.9, beta2=0.999, eps=1e-8, amsgrad=False, maximize=False)


class Adam:
    def __init__(self, weight: Tensor, weight_decay: float = 0.0) -> None:
        self.weight, self.weight_decay, self.steps = weight, weight_decay, weight.new_zeros(())
        self.mean, self.square = torch.zeros_like(weight), torch.zeros_like(weight)

    def step(self, gradient: Tensor, rate: float, divisor: Tensor | None = None) -> None:
        """Update the weight in place. The gradient is first divided by `divisor`."""
        means, squares = [self.mean], [self.square]
        own: dict[str, Any] = {"lr": rate, "weight_decay": self.weight_decay, "grad_scale": divisor}
        adamw(
            [self.weight], [gradient], means, squares, [], [self.steps], fused=True, **own, **_USUAL
        )

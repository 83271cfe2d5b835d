"""AdamW with gradient clipping, and no weight decay on biases and layer norms."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from helpers.library.encoding import products
from helpers.library.encoding.adam import Adam


def _decays(weight: Tensor) -> bool:
    return weight.ndim > 1 and weight.shape[1] > 1


class Plain:
    def __init__(self, net: nn.Module, weight_decay: float, clip: float) -> None:
        self.weights, self.clip = [p for p in net.parameters() if p.requires_grad], clip
        groups = [
            {
                "params": [p for p in self.weights if _decays(p) == decays],
                "weight_decay": weight_decay * decays,
            }
            for decays in (True, False)
        ]
        self.adam = torch.optim.AdamW(groups, fused=not self.weights[0].is_mps)

    def step(self, rate: float) -> None:
        for group in self.adam.param_groups:
            group["lr"] = rate
        torch.nn.utils.clip_grad_norm_(self.weights, self.clip)
        self.adam.step()
        self.adam.zero_grad()

    def state(self) -> Any:
        return self.adam.state_dict()

    def load(self, state: Any) -> None:
        self.adam.load_state_dict(state)


class Halved:
    """The same steps, for a CPU that computes in bfloat16 and would wait on memory.

    While it trains, the network's linear maps hold bfloat16 roundings of their float32 weights.
    Each weight is clipped, updated and rounded in one go, while it is in the processor's cache.
    """

    def __init__(self, net: nn.Module, weight_decay: float, clip: float) -> None:
        self.clip = clip
        trained = [p for p in net.parameters() if p.requires_grad]
        self.exact = {p: Adam(p.data, weight_decay * _decays(p)) for p in trained}
        self.scratch = torch.empty(max(p.numel() for p in trained))
        for layer in net.get_submodule("layers").modules():
            if isinstance(layer, nn.Linear):
                layer.weight.data = layer.weight.data.bfloat16()

    def _widened(self, gradient: Tensor) -> Tensor:
        return self.scratch[: gradient.numel()].copy_(gradient.flatten())

    def step(self, rate: float) -> None:
        gradients = {p: p.grad for p in self.exact if p.grad is not None}
        squares = sum(float(g.dot(g)) for g in map(self._widened, gradients.values()))
        excess = torch.tensor(max(1.0, (squares**0.5 + 1e-6) / self.clip))
        for weight, gradient in gradients.items():
            self.exact[weight].step(self._widened(gradient).view_as(weight), rate, excess)
            weight.data.copy_(self.exact[weight].weight)
            weight.grad = None

    def state(self) -> list[Tensor]:
        return [t for a in self.exact.values() for t in (a.weight, a.mean, a.square, a.steps)]

    def load(self, state: list[Tensor]) -> None:
        for own, saved in zip(self.state(), state, strict=True):
            own.copy_(saved)

    def restore(self) -> None:
        for weight, adam in self.exact.items():
            weight.data, weight.grad = adam.weight, None


@contextmanager
def adamw(net: nn.Module, weight_decay: float, clip: float) -> Iterator[Plain | Halved]:
    if not (next(net.parameters()).is_cpu and products.has_bfloat16() and hasattr(net, "layers")):
        yield Plain(net, weight_decay, clip)
        return
    halved = Halved(net, weight_decay, clip)
    try:
        yield halved
    finally:
        halved.restore()

"""Saves a long fine-tuning now and then, so that an interrupted one goes on from there."""

import io
import time
from pathlib import Path

import torch
from torch import nn

from helpers.library.prompting.optimiser import Halved, Plain
from helpers.library.store import cache

INTERVAL = 15 * 60  # seconds


class Checkpoint:
    def __init__(self, entry: Path, net: nn.Module, optimiser: Plain | Halved) -> None:
        self.entry, self.net, self.optimiser = entry, net, optimiser
        self.saved_at = time.monotonic()

    def resume(self) -> int:
        """Load what was saved, and return the number of steps that it had taken."""
        if not (content := cache.read(self.entry)):
            return 0
        state = torch.load(io.BytesIO(content), map_location="cpu", weights_only=True)
        self.net.load_state_dict(state["net"])
        self.optimiser.load(state["optimiser"])
        torch.set_rng_state(state["random"])
        return int(state["steps"])

    def save_if_due(self, steps: int) -> None:
        if time.monotonic() - self.saved_at >= INTERVAL:
            state = {
                "steps": steps,
                "net": self.net.state_dict(),
                "optimiser": self.optimiser.state(),
                "random": torch.get_rng_state(),
            }
            with cache.writing(self.entry) as file:
                torch.save(state, file)
            self.saved_at = time.monotonic()

    def discard(self) -> None:
        self.entry.unlink(missing_ok=True)

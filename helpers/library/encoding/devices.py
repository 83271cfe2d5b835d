"""Where a model runs, and in which floats."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from helpers.library.encoding import products
from helpers.library.errors import InputError

# Not cuDNN's, which plans anew for every sentence length and takes far longer over that.
_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


@cache
def _fault(device: str) -> str:
    """Why torch cannot compute on a card that it sees, as with one too old for its kernels."""
    try:
        torch.ones(2, device=device).sum().item()
    except RuntimeError as error:
        return str(error).partition("\n")[0]
    return ""


def choose_device(name: str = "auto") -> torch.device:
    """CUDA if there is one that works, else Apple's MPS, else the CPU, unless a device is named."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    usable = [kind for kind, found in present.items() if found] + ["cpu"]
    chosen = usable[0] if name == "auto" else name
    kind, _, index = chosen.partition(":")
    if kind not in usable or index not in ("", *map(str, range(torch.cuda.device_count()))):
        raise InputError(f"Device {name!r} is not available. Use auto or {' or '.join(usable)}.")
    if kind == "cpu" or not _fault(chosen):
        return torch.device(chosen)
    cause = f"This torch cannot compute on {chosen} ({_fault(chosen)})."
    if name != "auto":
        raise InputError(f"{cause} Use device=cpu, or install a torch that supports the card.")
    warnings.warn(f"{cause} The CPU is used instead.", stacklevel=2)
    return torch.device("cpu")


def trains_in_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and products.has_bfloat16()


@contextmanager
def mixed_precision(device: torch.device, enabled: bool = True) -> Iterator[None]:
    """For fine-tuning: bfloat16 where the hardware has it. It needs no loss scaling."""
    if enabled and trains_in_bfloat16(device):
        with torch.autocast(device.type, torch.bfloat16), sdpa_kernel(_ATTENTION):
            yield
    else:
        yield


def batch_pieces(device: torch.device) -> int:
    """How many pieces one forward pass takes."""
    return {"cuda": 8192, "mps": 4096}.get(device.type, 1024)

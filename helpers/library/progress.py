"""Progress bars that reach the terminal and stay out of saved notebooks."""

import os
import sys
from collections.abc import Iterable
from typing import TextIO, TypeVar

from tqdm import tqdm

T = TypeVar("T")

HEADLESS = "COLORLESS_HEADLESS"  # set for the kernels that `colorless run` starts


def log() -> TextIO | None:
    """Where work reports. A notebook would paint stderr red, and a run's page is not a log."""
    in_notebook = "ipykernel" in type(sys.stdout).__module__
    return sys.__stderr__ if os.environ.get(HEADLESS) else sys.stdout if in_notebook else sys.stderr


def progress(steps: Iterable[T], description: str) -> Iterable[T]:
    """Show a bar for a loop once it has taken a few seconds."""
    stream = log()
    live = stream is not None and (stream.isatty() or stream is not sys.__stderr__)
    pause = 0.5 if live else 30  # a log file needs few updates
    return tqdm(
        steps, description, file=stream, leave=False, delay=max(3, pause), mininterval=pause
    )

"""A progress bar for work that turns out to be long."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 1.0


def with_progress(batches: Iterable[T], total: int | None) -> Iterator[T]:
    """The same batches. At a terminal, a bar appears once they have taken a while, and goes at the end."""
    remaining = iter(batches)
    if sys.stderr is None or not sys.stderr.isatty():
        yield from remaining
        return
    start = time.monotonic()
    for done, batch in enumerate(remaining, 1):
        yield batch
        if time.monotonic() - start >= QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import track

            console = Console(stderr=True)
            yield from track(remaining, "Predicting", total, completed=done, console=console, transient=True)

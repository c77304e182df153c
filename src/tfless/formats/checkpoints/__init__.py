"""Checkpoints: the tensor bundles of V2, and the single files of TensorFlow 0.x."""

from __future__ import annotations

from tfless.formats.checkpoints.base import Checkpoint, Locator
from tfless.formats.checkpoints.bundle import Bundle


def open_checkpoint(prefix: str, locate: Locator, threads: int = 1) -> Checkpoint:
    """The V2 checkpoint with this prefix, or else the V1 files that match it as a pattern."""
    if locate(f"{prefix}.index").exists():
        return Bundle(prefix, locate, threads)
    from tfless.formats.checkpoints.legacy import LegacyCheckpoint

    return LegacyCheckpoint(prefix, locate)

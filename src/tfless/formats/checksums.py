"""The masked CRC-32C that guards checkpoints and TFRecord files."""

from __future__ import annotations

from typing import Any

import google_crc32c


def crc32c(data: Any, previous: int = 0) -> int:
    """The checksum of `bytes` or a contiguous array, continued from that of what came before."""
    return google_crc32c.extend(previous, data)


def mask(crc: int) -> int:
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


def masked_crc32c(data: Any) -> int:
    return mask(crc32c(data))

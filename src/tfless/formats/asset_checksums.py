"""The file in which `tfless.save` records what its assets hold. TensorFlow ignores it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path

from tfless.errors import DataLossError
from tfless.formats.checksums import crc32c
from tfless.formats.disk import file_errors, open_regular, read_file

CHECKSUMS_FILE = "asset_checksums.json"
_CHUNK_BYTES = 2**20


def checksum_of(path: Path) -> int:
    checksum = 0
    with file_errors(), open_regular(path) as file:
        while chunk := file.read(_CHUNK_BYTES):
            checksum = crc32c(chunk, checksum)
    return checksum


def write_checksums(path: Path, checksums: Mapping[str, int]) -> None:
    """The keys are paths below the assets folder."""
    path.write_text(json.dumps({"crc32c": checksums}, indent=2, sort_keys=True) + "\n")


def read_checksums(path: Path) -> dict[str, int]:
    try:
        return {name: int(checksum) for name, checksum in json.loads(read_file(path))["crc32c"].items()}
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError):
        raise DataLossError(f"{str(path)!r} is cut short or corrupt") from None

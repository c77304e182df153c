"""TFRecord files. The column "record" has the bytes, and a tf.Example's features are columns too."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import Any

from google.protobuf.message import DecodeError

from tfless.batch.readers.source import Source, in_groups
from tfless.batch.rows import RECORD, Origin, Rows
from tfless.errors import DataLossError
from tfless.formats.checksums import masked_crc32c
from tfless.formats.protos import message_class
from tfless.formats.tfrecord import read_records

_GZIP_MAGIC = b"\x1f\x8b"


def read_tfrecord(source: Source) -> Iterator[Rows]:
    records = read_records(source.file, _compression(source.file.peek(12)))  # type: ignore[attr-defined]
    done = 0
    try:
        for group in in_groups(records, source.chunk_size(min(1024, 32 * source.reading.batch_size))):
            columns = source.keys.columns(list(map(_features, group))) if source.reading.opens_records else {}
            positions = range(done + 1, done + len(group) + 1)
            yield Rows({**columns, RECORD: group}, positions, "record", Origin.RECORDS)
            done += len(group)
    except DataLossError as error:
        raise DataLossError(f"in {source}, counting from 0, {error}") from None


def _compression(start: bytes) -> str | None:
    """A plain file begins with a length and its checksum, whatever the file is called."""
    if len(start) < 12 or start[8:12] == masked_crc32c(start[:8]).to_bytes(4, "little"):
        return None
    if start.startswith(_GZIP_MAGIC):
        return "GZIP"
    return "ZLIB" if start[0] & 0x0F == zlib.DEFLATED else None


def _features(record: bytes) -> dict[str, Any]:
    try:
        example = message_class("tensorflow.Example").FromString(record)
    except DecodeError:
        return {}
    features = {}
    for name, feature in sorted(example.features.feature.items()):
        kind = feature.WhichOneof("kind")
        values = list(getattr(feature, kind).value) if kind else []
        features[name] = values[0] if len(values) == 1 else values or None
    return features

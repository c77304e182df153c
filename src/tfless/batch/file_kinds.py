"""The formats that rows are read from and written to, and how a name tells them."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path

from tfless.errors import InvalidArgumentError

STANDARD_STREAM = Path("-")
MEDIA_SUFFIXES = (".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".wav")


class Format(StrEnum):
    csv = "csv"
    tsv = "tsv"
    lines = "lines"
    jsonl = "jsonl"
    json = "json"
    parquet = "parquet"
    tfrecord = "tfrecord"
    npy = "npy"
    npz = "npz"
    files = "files"


class OutFormat(StrEnum):
    csv = "csv"
    tsv = "tsv"
    jsonl = "jsonl"
    parquet = "parquet"
    npz = "npz"


_SUFFIXES = {
    Format.csv: (".csv", ".txt"),
    Format.tsv: (".tsv", ".tab"),
    Format.jsonl: (".jsonl", ".ndjson"),
    Format.json: (".json",),
    Format.parquet: (".parquet", ".pq"),
    Format.tfrecord: (".tfrecord", ".tfrecords", ".tfrec", ".record"),
    Format.npy: (".npy",),
    Format.npz: (".npz",),
    Format.files: MEDIA_SUFFIXES,
}


def suffix_of(path: Path) -> str:
    """The ending that tells a file's format, without ".gz"."""
    # Shards are named like "train.tfrecord-00000-of-00008".
    return Path(path.name.lower().removesuffix(".gz")).suffix.partition("-")[0]


def format_by_name(path: Path) -> Format | None:
    suffix = suffix_of(path)
    return next((kind for kind, suffixes in _SUFFIXES.items() if suffix in suffixes), None)


def format_of(path: Path) -> Format:
    """The format of a file, which its name must tell."""
    if kind := format_by_name(path):
        return kind
    if suffix_of(path) in (".xlsx", ".xls", ".ods"):
        raise InvalidArgumentError(f"{str(path)!r} is a workbook; save its sheet as CSV")
    raise InvalidArgumentError(
        f"the name {path.name!r} does not tell its format; pass --format with one of {', '.join(Format)}"
    )


def out_format_of(path: Path) -> OutFormat:
    if path == STANDARD_STREAM:
        return OutFormat.csv
    suffix = path.suffix.lower().removeprefix(".").replace("ndjson", "jsonl")
    if suffix not in list(OutFormat):
        endings = ", ".join(f".{kind}" for kind in OutFormat)
        raise InvalidArgumentError(
            f"the name {path.name!r} does not tell a format; end it in one of {endings}"
        )
    return OutFormat(suffix)

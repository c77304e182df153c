"""Text as code points."""

from __future__ import annotations

import codecs
import itertools
import json
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import Array, DType, string_array
from tfless.kernels.registry import kernel, kernel_factory

_LAST_POINT = 0x10FFFF
_SURROGATES = 0xD800
_LEGACY_CODECS = r"iso8859-\d+|cp125\d|cp932|koi8-[ru]|euc_jp|euc_kr|gbk|gb2312|gb18030|big5"
"""Stateless character sets. Python and ICU read valid text alike, but not malformed text."""

# No decoder yields a lone surrogate, so one can stand for a malformed sequence and carry its length.
codecs.register_error(
    "tfless.mark",
    lambda error: (chr(_SURROGATES + error.end - error.start), error.end),
)


def _is_surrogate(points: Array) -> Array:
    return (points & ~0x7FF) == _SURROGATES


def _points_of(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")


def _encode_rows(points: Array, splits: Array, encoding: str) -> Array:
    if encoding == "UTF-8":
        from tfless.native.text.characters import encode

        return encode(points.astype(np.int32, copy=False), splits)
    whole = points.astype("<i4").tobytes().decode("utf-32-le", "surrogatepass")
    bounds = itertools.pairwise(splits.tolist())
    return string_array([whole[start:stop].encode(encoding, "surrogatepass") for start, stop in bounds])


def _check_replacement(point: int) -> None:
    if not 0 <= point <= _LAST_POINT:
        raise InvalidArgumentError(f"replacement_char {point} is not a code point")


def _kept_splits(splits: Array, kept: Array) -> Array:
    return np.concatenate([[0], kept.cumsum()])[splits]


class _Decoder:
    def __init__(self, encoding: str, errors: str, replacement: int, replace_controls: bool) -> None:
        _check_replacement(replacement)
        self.errors, self.replacement, self.replace_controls = errors, replacement, replace_controls
        try:
            name = codecs.lookup(encoding).name
        except (LookupError, ValueError):
            raise InvalidArgumentError(f"{encoding!r} is not an encoding") from None
        self.codec = "cp932" if name == "shift_jis" else name  # ICU's Shift JIS is Microsoft's
        self.is_legacy = not re.fullmatch(r"ascii|utf-8|utf-(16|32)(-[bl]e)?", name)
        if self.is_legacy and not re.fullmatch(_LEGACY_CODECS, self.codec):
            raise UnimplementedError(f"the encoding {encoding!r} is not supported")

    def _codec_for(self, item: bytes) -> tuple[str, int]:
        """The codec for one string, and the size of its byte order mark."""
        if self.codec not in ("utf-16", "utf-32"):
            return self.codec, 0
        for codec in (f"{self.codec}-le", f"{self.codec}-be"):
            if item.startswith(mark := "\ufeff".encode(codec)):
                return codec, len(mark)
        return codec, 0

    def _read(self, item: bytes) -> str:
        codec, skipped = self._codec_for(item)
        return item[skipped:].decode(codec, "tfless.mark")

    def _starts(self, strings: Array, points: Array, malformed: Array, splits: Array) -> Array:
        """Where each character begins in its string."""
        codec, _ = self._codec_for(b"")
        distinct, inverse = np.unique(points, return_inverse=True)
        sizes = np.array([len(chr(point).encode(codec, "ignore")) for point in distinct.tolist()], np.int64)
        sizes = np.where(malformed, points - _SURROGATES, sizes[inverse])
        counts = np.diff(splits)
        marks = np.array([self._codec_for(item)[1] for item in strings.flat], np.int64)
        sizes[splits[:-1][counts > 0]] += marks[counts > 0]
        ends = np.concatenate([[0], sizes.cumsum()])
        return ends[:-1] - ends[splits[:-1]].repeat(counts)

    def _characters(self, strings: Array, with_starts: bool) -> tuple[Array, Array, Array, list[Array]]:
        """Row splits, code points, which of those are malformed and, if asked for, byte offsets."""
        if self.codec == "utf-8":
            from tfless.native.text.characters import decode

            points, splits, starts, _ = decode(strings)
            return splits, points.astype(np.int32), points < 0, [starts] if with_starts else []
        texts = list(map(self._read, strings.flat))
        splits = np.cumsum([0, *map(len, texts)])
        points = _points_of("".join(texts))
        malformed = _is_surrogate(points)
        if self.is_legacy and self.errors != "strict" and malformed.any():
            raise UnimplementedError(f"malformed {self.codec} text cannot be repaired")
        return (
            splits,
            points,
            malformed,
            [self._starts(strings, points, malformed, splits)] if with_starts else [],
        )

    def __call__(
        self, strings: Array, with_starts: bool = False, strict_controls: bool = False
    ) -> list[Array]:
        """Row splits, code points and, if asked for, byte offsets."""
        splits, points, malformed, starts = self._characters(strings, with_starts)
        unwanted = malformed | (points < 0x20) if self.replace_controls else malformed
        if self.errors == "strict" and (unwanted if strict_controls else malformed).any():
            raise InvalidArgumentError("a string is not valid in its encoding")
        if self.errors == "ignore":
            return [_kept_splits(splits, ~unwanted), *(column[~unwanted] for column in (points, *starts))]
        return [splits, np.where(unwanted, np.int32(self.replacement), points), *starts]


def _register_decoder(op: str, with_starts: bool) -> None:
    @kernel_factory(op)
    def unicode_decode(
        *,
        input_encoding: str,
        errors: str,
        replacement_char: int,
        replace_control_characters: bool,
        Tsplits: DType,
    ) -> Callable[[Array], tuple[Array, ...]]:
        decode = _Decoder(input_encoding, errors, replacement_char, replace_control_characters)

        def run(strings: Array) -> tuple[Array, ...]:
            splits, *columns = decode(strings, with_starts)
            return splits.astype(Tsplits, copy=False), *columns

        return run


_register_decoder("UnicodeDecode", False)
_register_decoder("UnicodeDecodeWithOffsets", True)


@kernel_factory("UnicodeTranscode")
def unicode_transcode(
    *,
    input_encoding: str,
    output_encoding: str,
    errors: str,
    replacement_char: int,
    replace_control_characters: bool,
) -> Callable[[Array], Array]:
    decode = _Decoder(input_encoding, errors, replacement_char, replace_control_characters)

    def run(strings: Array) -> Array:
        splits, points = decode(strings, strict_controls=True)
        return _encode_rows(points, splits, output_encoding).reshape(strings.shape)

    return run


@kernel("UnicodeEncode")
def unicode_encode(
    points: Array, splits: Array, *, errors: str, output_encoding: str, replacement_char: int
) -> Array:
    _check_replacement(replacement_char)
    if points.ndim != 1 or splits.ndim != 1 or not splits.size:
        raise InvalidArgumentError("the values and splits must be vectors, and there must be a split")
    if splits[0] != 0 or splits[-1] != points.size or (splits[1:] < splits[:-1]).any():
        raise InvalidArgumentError(f"the splits must rise from 0 to {points.size}")
    invalid = (points < 0) | (points > _LAST_POINT) | _is_surrogate(points)
    if errors == "strict" and invalid.any():
        raise InvalidArgumentError(f"{points[invalid][0]} is not a Unicode character")
    if errors == "ignore":
        points, splits = points[~invalid], _kept_splits(splits, ~invalid)
    else:
        points = np.where(invalid, replacement_char, points)
    return _encode_rows(points, splits, output_encoding)


@cache
def _script_ranges() -> tuple[Array, Array]:
    """The first code point of each range, and its ICU script code; from `tools/derive_scripts.py`."""
    ranges: dict[str, Any] = json.loads(Path(__file__).with_name("scripts.json").read_text("ascii"))
    return np.array(ranges["starts"], np.int32), np.array([-1, *ranges["scripts"]], np.int32)


@kernel("UnicodeScript")
def unicode_script(points: Array) -> Array:
    starts, scripts = _script_ranges()
    return scripts[starts.searchsorted(points, "right")]

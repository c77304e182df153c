"""Ops that take each string to a string or a number."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable
from itertools import repeat
from operator import itemgetter

import numpy as np

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import Array, DType, string_array
from tfless.kernels.registry import kernel, kernel_factory
from tfless.native.text import strings as native_strings
from tfless.native.text.numbers import parse_numbers

ALL_BYTES = bytes(range(256))
CASE_TABLES = {"StringLower": ALL_BYTES.lower(), "StringUpper": ALL_BYTES.upper()}


def map_strings(function: Callable[[bytes], bytes], strings: Array) -> Array:
    return string_array(list(map(function, strings.flat)), strings.shape)


def scalar_string(tensor: Array, name: str) -> bytes:
    if tensor.ndim:
        raise InvalidArgumentError(f"{name} must be a scalar")
    return tensor.item()


def _case_changer(table: bytes, change: Callable[[str], str], encoding: str) -> Callable[[Array], Array]:
    if encoding == "":
        return lambda strings: native_strings.translate(strings, table, b"")
    if encoding != "utf-8":
        raise InvalidArgumentError(f"the encoding must be 'utf-8' or empty, not {encoding!r}")

    def change_one(item: bytes) -> bytes:
        # TensorFlow hands ICU a C string, which ends at the first NUL.
        return change(item.partition(b"\0")[0].decode(errors="replace")).encode()

    return lambda strings: map_strings(change_one, strings)


@kernel_factory("StringLower")
def string_lower(*, encoding: str) -> Callable[[Array], Array]:
    return _case_changer(CASE_TABLES["StringLower"], str.lower, encoding)


@kernel_factory("StringUpper")
def string_upper(*, encoding: str) -> Callable[[Array], Array]:
    return _case_changer(CASE_TABLES["StringUpper"], str.upper, encoding)


@kernel("StringStrip")
def string_strip(strings: Array) -> Array:
    return native_strings.strip(strings)


@kernel("StringLength")
def string_length(strings: Array, *, unit: str) -> Array:
    return native_strings.lengths(strings, unit == "UTF8_CHAR")


@kernel("StringToNumber")
def string_to_number(strings: Array, *, out_type: DType) -> Array:
    return parse_numbers(strings, out_type)


def _cut_bytes(item: bytes, position: int, length: int) -> bytes | None:
    if abs(position) > len(item):
        return None
    start = position if position >= 0 else position + len(item)
    return item[start:] if length < 0 else item[start : start + length]


def _cut_characters(item: bytes, position: int, length: int) -> bytes | None:
    if length < 0 and position < 0:
        return None
    if item.isascii():
        return _cut_bytes(item, position, max(length, 0))
    characters = re.findall(rb"(?s).[\x80-\xbf]*", item)
    if abs(position) > len(characters):
        return None
    return b"".join(characters[position:][: max(length, 0)])


@kernel("Substr")
def substr(strings: Array, positions: Array, lengths: Array, *, unit: str) -> Array:
    if positions.shape != lengths.shape or not positions.size:
        raise InvalidArgumentError("pos and len must have the same shape, and not be empty")
    cut = _cut_bytes if unit == "BYTE" else _cut_characters
    if positions.ndim:
        if positions.shape != strings.shape:
            strings, positions, lengths = np.broadcast_arrays(strings, positions, lengths)
            if strings.ndim > 2:
                raise UnimplementedError("Substr broadcasts in at most 2 dimensions")
        pieces = list(map(cut, strings.flat, positions.ravel().tolist(), lengths.ravel().tolist()))
    elif unit == "BYTE" and not positions and (length := int(lengths)) >= 0:
        return map_strings(itemgetter(slice(length)), strings)
    else:
        pieces = list(map(cut, strings.flat, repeat(int(positions)), repeat(int(lengths))))
    if None in pieces:
        raise InvalidArgumentError(f"pos is out of range for string {pieces.index(None)}")
    return string_array(pieces, strings.shape)


@kernel("EncodeBase64")
def encode_base64(strings: Array, *, pad: bool) -> Array:
    return map_strings(lambda item: base64.urlsafe_b64encode(item).rstrip(b"" if pad else b"="), strings)


def _from_base64(item: bytes) -> bytes:
    digits = item.removesuffix(b"=").removesuffix(b"=") if len(item) % 4 == 0 else item
    if len(digits) % 4 == 1 or not re.fullmatch(rb"[\w-]*", digits):
        raise InvalidArgumentError(f"{item[:80]!r} is not web-safe base64")
    return base64.urlsafe_b64decode(digits + b"=" * (-len(digits) % 4))


@kernel("DecodeBase64")
def decode_base64(strings: Array) -> Array:
    return map_strings(_from_base64, strings)

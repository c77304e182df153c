"""Regular expressions, by RE2."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.registry import kernel, kernel_factory
from tfless.kernels.strings.elementwise import ALL_BYTES, map_strings, scalar_string
from tfless.native import text

_ONE_CLASS = rb"""(?sx)
    (?: \[ \^?+ \]?+ (?: \\. | \[:\^?[a-z]+:\] | [^\]\\] )*+ \]     # a bracketed class,
      | \\[dswDSWnrt\W]                                            # an escape
      | [^\\.+*?()|\[\]{}^$\x80-\xff]                              # or a plain character
    ) (?P<repeated>\+)?
"""
_BEYOND_ASCII = rb"^\[\^|\[:\^|\\[pPDSWx0-7]|[\x80-\xff]"


@lru_cache(maxsize=64)
def _compile(pattern: bytes) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        raise InvalidArgumentError(f"the pattern {pattern!r} is invalid: {error}") from None


class ByteRewrite(NamedTuple):
    """Arguments for `bytes.translate` that do the work of a global replacement."""

    table: bytes
    dropped: bytes
    needs_ascii: bool
    """The pattern may match other characters too, so this is right only for ASCII text."""


def as_byte_rewrite(pattern: bytes, rewrite: bytes) -> ByteRewrite | None:
    """Possible if the pattern is one character class, and each match becomes one byte or none."""
    shape = re.fullmatch(_ONE_CLASS, pattern)
    if shape is None or rewrite == b"\\" or len(rewrite) > (0 if shape["repeated"] else 1):
        return None
    regexp = _compile(pattern)
    members = bytes(byte for byte in range(128) if regexp.fullmatch(ALL_BYTES[byte : byte + 1]))
    if not members:
        return None
    needs_ascii = re.search(_BEYOND_ASCII, pattern) is not None
    if rewrite:
        return ByteRewrite(bytes.maketrans(members, rewrite * len(members)), b"", needs_ascii)
    return ByteRewrite(ALL_BYTES, members, needs_ascii)


class _Replacer:
    """RE2's `Replace` and `GlobalReplace`, which its Python binding lacks."""

    def __init__(self, pattern: bytes, rewrite: bytes, everywhere: bool) -> None:
        self.regexp = _compile(pattern)
        self.everywhere = everywhere
        self.by_bytes = as_byte_rewrite(pattern, rewrite) if everywhere else None
        self.pieces: list[bytes | int] = []
        """Literal text and group numbers."""
        self.usable = all(
            int(n or 0) <= self.regexp.groups for n in re.findall(rb"(?s)\\(?:(\d)|.)", rewrite)
        )
        for escape, literal in re.findall(rb"(?s)(\\.?)|([^\\]+)", rewrite):
            if escape[1:].isdigit():
                self.pieces.append(int(escape[1:]))
            elif literal or escape == b"\\\\":
                self.pieces.append(literal or b"\\")
            else:
                # At a bad escape RE2 gives up a single replacement, but cuts a global one short.
                self.usable &= everywhere
                break

    def __call__(self, strings: Array) -> Array:
        if (fast := self.by_bytes) and (not fast.needs_ascii or all(map(bytes.isascii, strings.flat))):
            return text.translate(strings, fast.table, fast.dropped)
        return map_strings(self._replace, strings) if self.usable else strings

    def _replace(self, item: bytes) -> bytes:
        parts = []
        copied, position, last_end = 0, 0, -1
        while position <= len(item) and (match := self.regexp.search(item, position)):
            start, end = match.span()
            if end == last_end:
                # An empty match may not touch the one before: move on by a whole character.
                first = item[position : position + 4].decode(errors="surrogateescape")[:1]
                position += len(attr_bytes(first)) or 1
                continue
            parts.append(item[copied:start])
            parts += [piece if isinstance(piece, bytes) else match[piece] or b"" for piece in self.pieces]
            copied = position = last_end = end
            if not self.everywhere:
                break
        return b"".join([*parts, item[copied:]])


_replacer = lru_cache(maxsize=64)(_Replacer)


@kernel_factory("StaticRegexReplace")
def static_regex_replace(*, pattern: str, rewrite: str, replace_global: bool) -> Callable[[Array], Array]:
    return _replacer(attr_bytes(pattern), attr_bytes(rewrite), replace_global)


@kernel("RegexReplace")
def regex_replace(strings: Array, pattern: Array, rewrite: Array, *, replace_global: bool) -> Array:
    replace = _replacer(scalar_string(pattern, "pattern"), scalar_string(rewrite, "rewrite"), replace_global)
    return replace(strings)


def _full_match(strings: Array, pattern: bytes) -> Array:
    matches = map(_compile(pattern).fullmatch, strings.flat)
    return np.array([match is not None for match in matches], bool).reshape(strings.shape)


@kernel("StaticRegexFullMatch")
def static_regex_full_match(strings: Array, *, pattern: str) -> Array:
    return _full_match(strings, attr_bytes(pattern))


@kernel("RegexFullMatch")
def regex_full_match(strings: Array, pattern: Array) -> Array:
    return _full_match(strings, scalar_string(pattern, "pattern"))

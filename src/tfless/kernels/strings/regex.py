"""Regular expressions, by RE2."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.registry import kernel, kernel_factory
from tfless.kernels.strings.elementwise import ALL_BYTES, map_strings, scalar_string
from tfless.native.text import strings as native_strings

if TYPE_CHECKING:
    from tfless.native.text.character_classes import CharacterClasses

_ONE_CLASS = rb"""(?sx)
    (?P<group>\()?
    (?: \[ \^?+ \]?+ (?: \\. | \[:\^?[a-z]+:\] | [^\]\\] )*+ \]     # a bracketed class,
      | \\[dswDSWnrt\W]                                            # an escape
      | [^\\.+*?()|\[\]{}^$\x80-\xff]                              # or a plain character
    ) (?P<repeated>\+)?
    (?(group)\))
"""
_ALTERNATIVE = rb"""(?sx)
    ( \[ \^?+ \]?+ (?: \\. | \[:\^?[a-z]+:\] | [^\]\\] )*+ \]      # a bracketed class,
    | \\[pPx]\{\^?\w+\} | \\[pP][A-Z] | \\x\w\w | \\[dswDSWfnrtv\W]  # an escape
    | [^\\+*?()|\[\]{}^$\x80-\xff] | [\xc2-\xf4][\x80-\xbf]++       # or a plain character or dot,
    ) (\+?) \|
"""
_PLAIN_TEXT = rb"(?s)(?:[^\\.+*?()|\[\]{}^$]|\\[^\w\x80-\xff])++"
_BEYOND_ASCII = rb"\[\^|\[:\^|\\[pPDSWx0-7]|[\x80-\xff]"


class Regexp:
    """A compiled pattern. It calls RE2's extension module, since the `re`-like layer over that is slow."""

    def __init__(self, pattern: bytes, captures: bool = True) -> None:
        from re2._re2 import RE2

        options = RE2.Options()
        options.log_errors = False
        options.never_capture = not captures  # RE2's fastest engine cannot report groups
        compiled = RE2(pattern, options)
        if not compiled.ok():
            raise InvalidArgumentError(f"the pattern {pattern!r} is invalid: {compiled.error()!r}")
        self.groups: int = compiled.NumberOfCapturingGroups()
        self.search = partial(compiled.Match, RE2.Anchor.UNANCHORED)
        """From a text, start and end to the span of each group, or -1 for one that did not match."""
        self._match_whole = partial(compiled.Match, RE2.Anchor.ANCHOR_BOTH)

    def matches(self, item: bytes) -> bool:
        return self._match_whole(item, 0, len(item))[0][0] == 0


compile_regexp = lru_cache(maxsize=64)(Regexp)


class ByteClass(NamedTuple):
    """A pattern that matches one character of a class, or a run of them."""

    members: bytes
    repeated: bool
    needs_ascii: bool
    """The class may have other members too, so these are right only for ASCII text."""

    def as_translation(self, rewrite: bytes) -> tuple[bytes, bytes] | None:
        """Arguments for `bytes.translate`, if each member becomes one byte or none."""
        if not rewrite:
            return ALL_BYTES, self.members
        if len(rewrite) > 1 or rewrite == b"\\" or self.repeated:
            return None
        return bytes.maketrans(self.members, rewrite * len(self.members)), b""


@lru_cache(maxsize=64)
def as_byte_class(pattern: bytes) -> ByteClass | None:
    if (shape := re.fullmatch(_ONE_CLASS, pattern)) is None:
        return None
    regexp = compile_regexp(pattern)
    members = bytes(byte for byte in range(128) if regexp.matches(ALL_BYTES[byte : byte + 1]))
    needs_ascii = re.search(_BEYOND_ASCII, pattern) is not None
    return ByteClass(members, bool(shape["repeated"]), needs_ascii) if members else None


def as_character_classes(pattern: bytes, keeps: Regexp | None = None) -> CharacterClasses | None:
    """A valid pattern as a table, if each alternative matches one character of a class or a run of them.

    Calling RE2 from Python for each match costs far more than such a pattern does.
    """
    is_group = pattern.startswith(b"(") and pattern.endswith(b")")
    body = (pattern[1:-1] if is_group else pattern) + b"|"
    alternatives = re.findall(_ALTERNATIVE, body)
    if b"".join(members + plus + b"|" for members, plus in alternatives) != body:
        return None
    classes: list[tuple[bytes, bool]] = []
    for members, plus in alternatives:
        if classes and not plus and not classes[-1][1]:
            members = classes.pop()[0] + b"|" + members
        classes.append((members, bool(plus)))

    from tfless.native.text.character_classes import MOST_CLASSES, CharacterClasses

    if len(classes) > MOST_CLASSES:
        return None
    tests = [(compile_regexp(members).matches, repeats) for members, repeats in classes]
    return CharacterClasses(list(tests), keeps.matches if keeps else None)


class _Replacer:
    """RE2's `Replace` and `GlobalReplace`, which its Python binding lacks."""

    def __init__(self, pattern: bytes, rewrite: bytes, everywhere: bool) -> None:
        self.regexp = compile_regexp(pattern)
        self.everywhere = everywhere
        self.byte_class = as_byte_class(pattern) if everywhere else None
        self.translation = self.byte_class and self.byte_class.as_translation(rewrite)
        self.plain_text = (
            re.sub(rb"(?s)\\(.)", rb"\1", pattern) if re.fullmatch(_PLAIN_TEXT, pattern) else None
        )
        self.character_classes = cache(partial(as_character_classes, pattern))
        self.groups: list[int] = []
        self.literals = [b""]
        """The rewrite's text before, between and after its `groups`."""
        self.usable = all(
            int(n or 0) <= self.regexp.groups for n in re.findall(rb"(?s)\\(?:(\d)|.)", rewrite)
        )
        for escape, literal in re.findall(rb"(?s)(\\.?)|([^\\]+)", rewrite):
            if escape[1:].isdigit():
                self.groups.append(int(escape[1:]))
                self.literals.append(b"")
            elif literal or escape == b"\\\\":
                self.literals[-1] += literal or b"\\"
            else:
                # At a bad escape RE2 gives up a single replacement, but cuts a global one short.
                self.usable &= everywhere
                break
        self._after_first = list(zip(self.groups, self.literals[1:]))

    def __call__(self, strings: Array) -> Array:
        if not self.usable:
            return strings
        # The only group that a pattern of classes can have is the whole match.
        fast = self.byte_class
        if fast is None or (fast.needs_ascii and not all(map(bytes.isascii, strings.flat))):
            if self.everywhere and (classes := self.character_classes()):
                return classes.replace(strings, self.literals, self._replace)
            return map_strings(self._replace, strings)
        if self.translation:
            return native_strings.translate(strings, *self.translation)
        return native_strings.replace_members(strings, fast.members, fast.repeated, self.literals)

    def _replace(self, item: bytes) -> bytes:
        if self.plain_text is not None:
            return item.replace(
                self.plain_text, self.plain_text.join(self.literals), -1 if self.everywhere else 1
            )
        parts: list[bytes] = []
        search, size = self.regexp.search, len(item)
        copied, position, last_end = 0, 0, -1
        while position <= size:
            spans = search(item, position, size)
            start, end = spans[0]
            if start < 0:
                break
            if end == last_end:
                # An empty match may not touch the one before: move on by a whole character.
                first = item[position : position + 4].decode(errors="surrogateescape")[:1]
                position += len(attr_bytes(first)) or 1
                continue
            parts += item[copied:start], self.literals[0]
            for group, literal in self._after_first:
                group_start, group_end = spans[group]
                parts += item[group_start:group_end], literal
            copied = position = last_end = end
            if not self.everywhere or end == size:
                break
        parts.append(item[copied:])
        return b"".join(parts)


_replacer = lru_cache(maxsize=64)(_Replacer)


@kernel_factory("StaticRegexReplace")
def static_regex_replace(*, pattern: str, rewrite: str, replace_global: bool) -> Callable[[Array], Array]:
    return _replacer(attr_bytes(pattern), attr_bytes(rewrite), replace_global)


@kernel("RegexReplace")
def regex_replace(strings: Array, pattern: Array, rewrite: Array, *, replace_global: bool) -> Array:
    replace = _replacer(scalar_string(pattern, "pattern"), scalar_string(rewrite, "rewrite"), replace_global)
    return replace(strings)


def _full_match(strings: Array, pattern: bytes) -> Array:
    return np.fromiter(map(compile_regexp(pattern, captures=False).matches, strings.flat), bool).reshape(
        strings.shape
    )


@kernel("StaticRegexFullMatch")
def static_regex_full_match(strings: Array, *, pattern: str) -> Array:
    return _full_match(strings, attr_bytes(pattern))


@kernel("RegexFullMatch")
def regex_full_match(strings: Array, pattern: Array) -> Array:
    return _full_match(strings, scalar_string(pattern, "pattern"))

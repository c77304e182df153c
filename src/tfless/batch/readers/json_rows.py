"""JSON Lines, and JSON with a list of rows. A row is an object, or else the value of one column."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from tfless.batch.nesting import is_object
from tfless.batch.readers.source import EmptySourceError, Source, in_groups
from tfless.batch.rows import BadRow, Rows, repeated, shown
from tfless.errors import InvalidArgumentError

_VALUE = "value"
_SPACE = re.compile(r"[ \t\r\n]*")
_WRAPPER = re.compile(r'\{\s*"instances"\s*:\s*\[')
_READ_CHARACTERS = 1 << 16
_LONGEST_TOKEN = 32
"""An error this near the end of what has been read may be due only to the cut."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        raise ValueError(f"the key {shown(repeated(key for key, _ in pairs))} appears twice")
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def read_json_lines(source: Source) -> Iterator[Rows]:
    def values(lines: Iterable[str]) -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(lines, start=1):
            if line := line.strip():
                try:
                    yield number, _DECODER.decode(line)
                except (ValueError, RecursionError) as error:
                    fix = "; for one JSON list, pass --format json" if line[0] == "[" else ""
                    problem = f"{shown(line)} is not JSON: {getattr(error, 'msg', error)}{fix}"
                    yield number, BadRow(number, f"line {number}", problem, None, {"text": line})

    with source.text() as text:
        yield from _chunks(source, values(text), "line")


def read_json(source: Source) -> Iterator[Rows]:
    with source.text() as text:
        yield from _chunks(source, enumerate(_Document(text, source).rows(), start=1), "row")


def _chunks(source: Source, values: Iterable[tuple[int, Any]], unit: str) -> Iterator[Rows]:
    keys = source.keys
    named = False
    for group in in_groups(values, source.chunk_size(min(1024, 32 * source.reading.batch_size))):
        if not group:
            raise EmptySourceError(f"{source} has no rows")
        good = [(number, value) for number, value in group if not isinstance(value, BadRow)]
        unreadable = [value for _, value in group if isinstance(value, BadRow)]
        if not good and not keys.spellings:
            raise unreadable[0].error()
        named = named or any(is_object(value) for _, value in good)
        columns = keys.columns([value if is_object(value) else {_VALUE: value} for _, value in good])
        yield Rows(columns, [number for number, _ in good], unit, named=named, unreadable=unreadable)


class _Document:
    """Reads one value at a time, so that a long list need not fit in memory."""

    def __init__(self, text: IO[str], source: Source) -> None:
        self._text, self._source = text, source
        self._buffer, self._at, self._lines_before = "", 0, 0

    def rows(self) -> Iterator[Any]:
        """The items of a list or of {"instances": list}, or objects one after another."""
        start = self._peek()
        if start == "[":
            self._at += 1
            yield from self._items()
        elif wrapper := _WRAPPER.match(self._buffer, self._at):
            self._at = wrapper.end()
            yield from self._items()
            self._expect("}")
        else:
            while self._peek():
                yield self._value()
        if self._peek():
            raise self._error("more follows the list; for one value a line, pass --format jsonl", self._at)

    def _items(self) -> Iterator[Any]:
        if self._peek() == "]":
            self._at += 1
            return
        yield self._value()
        while self._expect(",]") == ",":
            yield self._value()

    def _expect(self, allowed: str) -> str:
        if not (found := self._peek()) or found not in allowed:
            raise self._error(f"expecting {' or '.join(map(repr, allowed))}", self._at)
        self._at += 1
        return found

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(self._buffer) - _LONGEST_TOKEN or error.msg.startswith(
                    "Unterminated"
                )
                if not (is_cut and self._read_more()):
                    raise self._error(error.msg, error.pos) from None
            except (ValueError, RecursionError) as error:
                raise self._error(str(error), self._at) from None
            else:
                if end <= len(self._buffer) - _LONGEST_TOKEN or not self._read_more():
                    self._at = end
                    return value

    def _peek(self) -> str:
        """The next character that is not a space, or none at the end."""
        while True:
            self._at = _SPACE.match(self._buffer, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._buffer) or not self._read_more():
                return self._buffer[self._at : self._at + 1]

    def _read_more(self) -> bool:
        more = self._text.read(max(_READ_CHARACTERS, len(self._buffer) - self._at))
        if more:
            self._lines_before += self._buffer.count("\n", 0, self._at)
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _error(self, problem: str, at: int) -> InvalidArgumentError:
        line = self._lines_before + self._buffer.count("\n", 0, at) + 1
        near = shown(self._buffer[at : at + 30]) if at < len(self._buffer) else "the end"
        return InvalidArgumentError(f"{self._source} is not JSON on line {line}, at {near}: {problem}")

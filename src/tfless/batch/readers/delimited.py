"""CSV and TSV as people and spreadsheets save them, and plain lines."""

from __future__ import annotations

import contextlib
import csv
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from tfless.batch.file_kinds import Format
from tfless.batch.matching import is_expected
from tfless.batch.numbers import is_number
from tfless.batch.readers.source import EmptySourceError, Source, in_groups
from tfless.batch.rows import BadRow, Origin, Rows, listed, shown
from tfless.errors import InvalidArgumentError

_DELIMITERS = ",;\t|"
_HEAD_LINES = 50
"""A header is looked for in so many lines."""
_FEWEST_HEAD_LINES, _HEAD_CHARACTERS = 8, 1 << 20
"""Fewer lines do, once they hold this much."""
_MOST_CELLS = 1 << 20
"""A chunk of very wide rows has about this many cells, which bounds memory."""
_SAMPLE_CELLS = 16384
"""The first chunk shows the decimal mark, so a chunk has about this many cells or more."""
_LONGEST_CELL, _LONGEST_NAME = 1 << 26, 1000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)

_Chunk = tuple[Sequence[int], Sequence[Sequence[str]], list[BadRow]]
"""The rows' line numbers, their cells by column, and the lines that are no rows."""


class _Record(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


class _Layout(NamedTuple):
    dialect: dict[str, Any]
    first: _Record
    records: list[_Record]


class _Fit(NamedTuple):
    """How well a delimiter suits a file, with the strongest evidence first."""

    expected_names: int
    splits_evenly: bool
    splits_header: bool


def read_lines(source: Source) -> Iterator[Rows]:
    """Each line is a row, whatever it holds."""
    with source.text() as text:
        for group in in_groups(enumerate(text, start=1), source.chunk_size(1024)):
            cells = [line.rstrip("\r\n") for _, line in group]
            yield Rows(
                {"text": cells}, [number for number, _ in group], "line", Origin.DELIMITED, named=False
            )


def read_delimited(source: Source) -> Iterator[Rows]:
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    with source.text() as text:
        head = [*islice(text, source.reading.header_line or 0), *_head(text)]
        dialect, first = _find_layout(source, head)
        yield from _Body(source, dialect, first, chain(head[first.line - 1 :], text)).chunks()


def _head(lines: Iterable[str]) -> Iterator[str]:
    characters = 0
    for count, line in enumerate(islice(lines, _HEAD_LINES), start=1):
        yield line
        characters += len(line)
        if count >= _FEWEST_HEAD_LINES and characters > _HEAD_CHARACTERS:
            return


def _find_layout(source: Source, head: list[str]) -> tuple[dict[str, Any], _Record]:
    """The dialect, and the header or, if there is none, the first row."""
    reading = source.reading
    likely_delimiters = "\t" + _DELIMITERS if source.format is Format.tsv else _DELIMITERS
    delimiters = reading.delimiter or likely_delimiters
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        delimiters, head = reading.delimiter or hint[1], ["\n", *head[1:]]
    quoting = csv.QUOTE_MINIMAL if reading.quotes else csv.QUOTE_NONE
    layouts: list[_Layout] = []
    for delimiter in delimiters:
        dialect = {"delimiter": delimiter, "quoting": quoting}
        records = [x for x in _records(head, dialect, (reading.header_line or 1) - 1) if x.filled]
        if records:
            candidates = records if reading.header_line is None else records[:1]
            first = max(candidates, key=lambda record: _expected_count(record, source))
            layouts.append(_Layout(dialect, first, records))
    if not layouts and reading.header_line:
        raise EmptySourceError(f"{source} is empty from that line on")
    if not layouts:
        raise EmptySourceError(f"{source} is empty")

    def fit(layout: _Layout) -> _Fit:
        _, first, records = layout
        widths = {len(record.cells) for record in records[:-1] if record.line > first.line}
        is_split = len(first.cells) > 1
        return _Fit(_expected_count(first, source), is_split and widths <= {len(first.cells)}, is_split)

    layouts.sort(key=fit, reverse=True)
    dialect, first, records = layouts[0]
    if reading.header_line is None:
        _check_header(source, first, records, head)
    elif reading.header_line == 0:
        rivals = {x.dialect["delimiter"] for x in layouts if fit(x).splits_evenly}
        if len(rivals) > 1:
            raise InvalidArgumentError(
                f"{listed(sorted(rivals))} could each split {source}; pass --delimiter"
            )
    spaced = len(first.cells) > 1 and all(cell.startswith(" ") for cell in first.cells[1:])
    return {**dialect, "skipinitialspace": spaced}, first


def _records(lines: list[str], dialect: dict[str, Any], skipped: int) -> Iterator[_Record]:
    reader, line = csv.reader(lines[skipped:], **dialect), skipped + 1
    with contextlib.suppress(csv.Error):
        for cells in reader:
            yield _Record(line, cells)
            line = skipped + reader.line_num + 1


def _expected_count(record: _Record, source: Source) -> int:
    if source.reading.header_line == 0:
        return 0
    names = (cell.strip(' "') for cell in set(record.cells) if len(cell) <= _LONGEST_NAME)
    return sum(is_expected(name, source.reading.expected) for name in names)


def _check_header(source: Source, header: _Record, records: list[_Record], head: list[str]) -> None:
    """Refuse to drop a line that may be data."""
    if not _expected_count(header, source) and any(map(is_number, header.cells)):
        raise InvalidArgumentError(
            f"line {header.line} holds {listed(header.cells, 5)}, which look like values and not like the"
            f" names of columns; pass --no-header, or --header-line with the header's line"
        )
    above = [record for record in records if record.line < header.line]
    if not above:
        return
    line_above = head[header.line - 2]
    is_blank_above = not line_above.strip(_DELIMITERS + '" \r\n')
    is_set_apart = above[-1].line < header.line - 1 and is_blank_above
    if not is_set_apart and any(record.filled >= header.filled for record in above):
        raise InvalidArgumentError(
            f"line {header.line} has the names that the model wants, but line {above[0].line}"
            f" ({listed(above[0].cells, 5)}) could be the header too; pass --header-line"
        )
    warnings.warn(
        f"the header is on {source.place(header.line)}; the lines above it are skipped", stacklevel=2
    )


class _Body:
    """The rows from the header on."""

    def __init__(self, source: Source, dialect: dict[str, Any], first: _Record, lines: Iterable[str]) -> None:
        self._source, self._delimiter = source, dialect["delimiter"]
        self._lines, self._dialect = iter(lines), {**dialect, "strict": True}
        self._done = first.line - 1
        """The number of lines that have been read."""
        self._named = source.reading.header_line != 0
        self._is_header_certain = bool(source.reading.header_line or _expected_count(first, source))
        self._first_empty = self._empty_count = 0
        self._held_empty_lines: list[int] = []
        """Empty rows that are kept if another row follows them."""
        self._header = self._read_header(first.line) if self._named else []
        names = self._header or [str(number + 1) for number in range(len(first.cells))]
        self._names = [name.strip() for name in names]
        self._places = self._find_places()

    def _read_header(self, line: int) -> list[str]:
        reader = csv.reader(self._lines, **self._dialect)
        try:
            header = next(reader)
        except csv.Error as error:
            raise InvalidArgumentError(f"line {line}: {_quoting_fault(error)}") from None
        self._done += reader.line_num
        return header

    def _find_places(self) -> dict[str, int]:
        places: dict[str, int] = {}
        for place, name in enumerate(self._names):
            if name in places and is_expected(name, self._source.reading.expected):
                raise InvalidArgumentError(f"two columns are called {name!r}; rename one")
            if name:
                places[f"{name} ({place + 1})" if name in places else name] = place
        return places

    def chunks(self) -> Iterator[Rows]:
        size = self._source.chunk_size(min(1024, _SAMPLE_CELLS // len(self._names) + 1))
        if self._source.reading.is_batch_size_free:
            size = min(size, _MOST_CELLS // len(self._names) + 1)
        has_point = self._delimiter == "," and len(self._names) > 1
        last = None
        for texts in in_groups(self._lines, size):
            numbers, cells, unreadable = self._split_regular(texts) or self._split_carefully(texts, size)
            columns = {name: cells[place] for name, place in self._places.items()}
            rows = Rows(columns, numbers, "line", Origin.DELIMITED, self._named, has_point, unreadable)
            rows.is_header_certain = self._is_header_certain
            yield rows
            last = _Record(numbers[-1], [column[-1] for column in cells]) if numbers else last
        if last and _is_total(last):
            warnings.warn(
                f"{self._source.place(last.line)} looks like a row of totals, but is scored too", stacklevel=2
            )
        if last and 0 < self._first_empty < last.line:
            count, first = self._empty_count, self._source.place(self._first_empty)
            warnings.warn(f"rows with no values are skipped: {count:,} from {first} on", stacklevel=2)

    def _split_regular(self, texts: list[str]) -> _Chunk | None:
        """Split all the lines at once, or give None unless each is one ordinary row."""
        width, delimiter, joined = len(self._names), self._delimiter, "".join(texts)
        cells: list[Sequence[str]]
        if self._held_empty_lines:
            return None
        if '"' in joined or self._dialect["skipinitialspace"]:
            try:
                records = list(csv.reader(texts, **self._dialect))
            except csv.Error:
                return None
            if len(records) != len(texts) or set(map(len, records)) != {width}:
                return None
            cells = list(zip(*records))
        elif set(map(str.count, texts, repeat(delimiter))) == {width - 1}:
            flat = delimiter.join(map(str.rstrip, texts, repeat("\r\n"))).split(delimiter)
            cells = [flat[place::width] for place in range(width)]
        else:
            return None
        # A column with no blank shows that no row is empty; one without its name, that none is a header.
        if not any(all(map(str.strip, column)) for column in cells):
            return None
        if self._header and all(name in column for name, column in zip(self._header, cells)):
            return None
        self._done += len(texts)
        return range(self._done - len(texts) + 1, self._done + 1), cells, []

    def _split_carefully(self, texts: list[str], size: int) -> _Chunk:
        """Split the lines row by row, reading on past `texts` until there are `size` rows."""
        reader = csv.reader(chain(texts, self._lines), **self._dialect)
        width, header = len(self._names), self._header
        lines: list[int] = []
        records: list[list[str]] = []
        unreadable: list[BadRow] = []
        while size:
            before = reader.line_num
            line = self._done + before + 1
            try:
                cells = next(reader)
            except StopIteration:
                break
            except csv.Error as error:
                bad = BadRow(line, f"line {line}", _quoting_fault(error))
                if reader.line_num > before + 1:  # it has swallowed other rows, so going on would lose them
                    raise bad.error() from None
                unreadable.append(bad)
                size -= 1
                continue
            is_usual = len(cells) == width and cells[0].strip() and cells != header
            if not (is_usual and reader.line_num == before + 1):
                if self._is_empty(cells, line):
                    continue
                if problem := self._fault(cells):
                    values = {str(place + 1): cell for place, cell in enumerate(cells)}
                    unreadable.append(BadRow(line, f"line {line}", problem, None, values))
                    size -= 1
                    continue
            lines += [*self._held_empty_lines, line]
            records += [[""] * width] * len(self._held_empty_lines) + [cells]
            self._held_empty_lines.clear()
            size -= 1
        self._done += reader.line_num
        return lines, list(zip(*records)) or [()] * width, unreadable

    def _is_empty(self, cells: list[str], line: int) -> bool:
        is_single = len(self._names) == 1
        if "".join(cells).strip() or (is_single and cells == [""]):  # the last is how "" is read
            return False
        could_be_row = is_single or len(cells) > 1
        if could_be_row and self._source.reading.keeps_empty_rows:
            self._held_empty_lines.append(line)
        elif could_be_row:
            self._first_empty = self._first_empty or line
            self._empty_count += 1
        return True

    def _fault(self, cells: list[str]) -> str | None:
        width, joined = len(self._names), self._delimiter.join(cells)
        if len(cells) != width:
            if len(cells) < width:
                fix = "fill it or remove it"
            else:
                fix = f"put quotes round a value that holds {self._delimiter!r}"
            return f"{shown(joined)} splits into {len(cells)}, not {width} cells; {fix}"
        if cells == self._header and width > 1:
            return "the header appears again; remove it"
        parts = joined.splitlines() if self._delimiter == "\t" and width > 1 else []
        if len(parts) > 1 and {x.count("\t") for x in parts} == {width - 1}:
            return f"quotes join {len(parts)} lines that look like rows; if they are, pass --no-quotes"
        return None


def _quoting_fault(error: csv.Error) -> str:
    return f"a quote is unclosed or out of place ({error}); if quotes are plain text here, pass --no-quotes"


def _is_total(record: _Record) -> bool:
    label, *others = [cell.strip() for cell in record.cells if cell.strip()] or [""]
    return bool(_TOTAL.fullmatch(label) and others) and all(map(is_number, others))

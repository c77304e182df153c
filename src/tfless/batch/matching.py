"""Decides which columns supply which inputs and features."""

from __future__ import annotations

import difflib
import fnmatch
import re
import shlex
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from tfless.batch.cells import fitted
from tfless.batch.columns import without_arrow
from tfless.batch.fields import Field, Form
from tfless.batch.interface import Interface
from tfless.batch.nesting import member_names
from tfless.batch.numbers import is_number_word
from tfless.batch.paths import is_media_path
from tfless.batch.rows import CONTENT, RECORD, Origin, Rows, folded, listed
from tfless.errors import InvalidArgumentError
from tfless.ir.facts import element_count

Choices = Mapping[str, str | Sequence[str]]
"""The user's columns for each field: a list of names, or the likes of "a,b", "first..last" and "pixel*"."""

_NUMBERED = re.compile(r"(.*?)[_.\[]?(\d{1,9})\]?")


class Binding(NamedTuple):
    key: str
    """The key of the input that the field is, or lies within."""
    field: Field
    columns: list[str]


def expected_names(interface: Interface, choices: Choices, keep: Iterable[str]) -> frozenset[str]:
    """The folded names by which a header can be told from a title."""
    names = [*interface.inputs, *(x.name for fields in interface.features.values() for x in fields)]
    for choice in (*choices.values(), *keep):
        names += [choice, *re.split(r",|\.\.", choice)] if isinstance(choice, str) else choice
    return frozenset(filter(None, map(folded, names)))


def is_expected(name: str, expected: Collection[str]) -> bool:
    numbered = _NUMBERED.fullmatch(name := folded(name))
    return name in expected or (numbered is not None and numbered[1] in expected)


def matches_pattern(name: str, pattern: str) -> bool:
    return fnmatch.fnmatchcase(folded(name), folded(pattern).replace("[", "[[]"))


class Header:
    """Finds columns by name: exactly if it can, and otherwise as `folded`.

    `members` are the names that were taken out of other columns, which only a pattern with a dot matches.
    """

    def __init__(self, names: Iterable[str], members: Collection[str] = ()) -> None:
        self.names, self._members = list(names), members
        self._places = {name: place for place, name in enumerate(self.names)}
        self._alike: dict[str, list[str]] = {}
        for name in self.names:
            self._alike.setdefault(folded(name), []).append(name)

    def find(self, name: str) -> str | None:
        alike = self._alike.get(folded(name), [])
        if name in alike:
            return name
        if len(alike) > 1:
            raise InvalidArgumentError(f"{name!r} could be any of the columns {listed(alike)}; rename one")
        return alike[0] if alike else None

    def numbered(self, name: str) -> list[str]:
        """The columns like x_0, x_1, x_2, in the order of their numbers, if they count up from 0 or 1."""
        found = sorted(self._numbered.get(folded(name), []))
        numbers = [number for number, _ in found]
        counts_up = any(numbers == list(range(first, first + len(found))) for first in (0, 1))
        return [column for _, column in found] if counts_up else []

    @cached_property
    def _numbered(self) -> dict[str, list[tuple[int, str]]]:
        """The columns that end in a number, with that number, by what comes before it."""
        by_stem: dict[str, list[tuple[int, str]]] = {}
        for name, alike in self._alike.items():
            if match := _NUMBERED.fullmatch(name):
                by_stem.setdefault(match[1], []).extend((int(match[2]), column) for column in alike)
        return by_stem

    def select(self, choice: str | Sequence[str], taken: Collection[str] = ()) -> list[str]:
        """The columns that a choice names. A pattern leaves out those that are `taken`."""
        if not isinstance(choice, str):
            return list(map(self._require, choice))
        if not choice:
            return []
        if found := self.find(choice):
            return [found]
        return [name for part in choice.split(",") for name in self._expand(part, taken)]

    def _expand(self, part: str, taken: Collection[str]) -> list[str]:
        if found := self.find(part):
            return [found]
        if ".." in part:
            first, last = (self._places[self._require(end)] for end in part.split("..", 1))
            if first > last:
                raise InvalidArgumentError(f"in the range {part!r}, the first column comes after the last")
            return self.names[first : last + 1]
        free = (x for x in self.names if x not in taken and ("." in part or x not in self._members))
        return [name for name in free if matches_pattern(name, part)] or [self._require(part)]

    def _require(self, name: str) -> str:
        if (found := self.find(name)) is None:
            raise InvalidArgumentError(f"there is no column {name!r}; the columns are {listed(self.names)}")
        return found


def match_columns(interface: Interface, rows: Rows, choices: Choices, kept: set[str]) -> list[Binding]:
    """A binding for every field that has columns. A field that needs some and has none is an error."""
    header = Header(rows.columns, rows.member_roots)
    wanted = [(key, x) for key in interface.inputs for x in _fields(interface, key, header, rows, choices)]
    names = dict.fromkeys(field.name for _, field in wanted)
    if unknown := [name for name in choices if name not in names]:
        raise InvalidArgumentError(
            f"the model has no input or feature {unknown[0]!r}; it has {listed(names)}"
        )
    bindings = [Binding(key, x, [] if x.name in choices else _by_name(x, header, rows)) for key, x in wanted]
    taken = kept | _used(bindings)
    for _, field, columns in bindings:
        if field.name in choices:
            columns += header.select(choices[field.name], taken)
            taken.update(columns)
    used = _used(bindings)
    unmatched = [x for x in bindings if not x.columns and not (x.field.optional and x.field.name in choices)]
    free = [name for name in header.names if name not in used]
    required = [x for x in unmatched if not x.field.optional]
    candidates = required or unmatched
    takes_files = rows.origin is Origin.FILES and bool(required)
    if len(candidates) == 1 and (not used or takes_files):
        (only,) = candidates
        only.columns.extend(_only_choice(only.field, rows, free, kept))
    _check_unmatched([x.field for x in unmatched if not x.columns], bindings, rows, free, kept)
    for binding in bindings:
        _check_width(binding)
    return [binding for binding in bindings if binding.columns]


def _used(bindings: Iterable[Binding]) -> set[str]:
    return {name for binding in bindings for name in binding.columns}


def _fields(interface: Interface, key: str, header: Header, rows: Rows, choices: Choices) -> list[Field]:
    """An input's features, unless the data has its records ready made."""
    whole, features = interface.inputs[key], interface.features.get(key)
    if not features or rows.origin is Origin.RECORDS:
        return [whole]
    names = {feature.name for feature in features}
    if key in choices:
        return features if key in names else [whole]
    has_features = any(name in choices or header.find(name) for name in names)
    return [whole] if header.find(key) and not has_features and rows.origin is Origin.TYPED else features


def _by_name(field: Field, header: Header, rows: Rows) -> list[str]:
    if rows.origin is Origin.FILES:
        return []  # an input called "file" wants the contents, not the name
    if found := header.find(field.name):
        return [found]
    return header.numbered(field.name) if field.shape and element_count(field.shape) != 1 else []


def _only_choice(field: Field, rows: Rows, free: list[str], kept: Collection[str]) -> list[str]:
    """The columns for a model's one field, where they are not named like it but there is no doubt."""
    if rows.origin is Origin.FILES:
        return [CONTENT]
    free = [name for name in free if name not in rows.partition_columns and name not in rows.member_roots]
    if rows.origin is Origin.RECORDS and free == [RECORD]:
        return free
    candidates = [name for name in free if name not in kept]
    if not rows.named:
        return candidates or free
    if len(free) > 1 or not free:
        return []
    if not (rows.is_header_certain or _cannot_be_a_value(free[0], field)):
        return []  # if the file has no header, its first row would be lost
    return free


def _cannot_be_a_value(name: str, field: Field) -> bool:
    return not field.is_text and name.replace(" ", "_").isidentifier() and not is_number_word(name)


def _check_unmatched(
    fields: list[Field], bindings: list[Binding], rows: Rows, free: list[str], kept: Collection[str]
) -> None:
    if not fields:
        return
    by_folded = {folded(name): name for name in free if name not in kept}
    for name in member_names(rows):
        for spelling in (name.rpartition(".")[2], name.replace(".", "_")):
            by_folded.setdefault(folded(spelling), name)
    is_any_used = bool(_used(bindings))
    # Looking for similar names is slow, so it is done only where it decides something.
    needed = [x for x in fields if not x.optional or not is_any_used]
    needed = needed or list(islice((x for x in fields if _similar(x.name, by_folded)), 1))
    if not needed:
        if features := [field.name for field in fields if field.form is Form.FEATURE]:
            warnings.warn(f"no column for the features {listed(features)}, so no row has them", stacklevel=2)
        return
    field = needed[0]
    candidates = [name for name in free if name not in kept]
    if similar := _similar(field.name, by_folded):
        guess = similar
    elif field.shape != () and (paths := [name for name in candidates if _holds_paths(rows, name)]):
        guess = paths[0]
    elif len(candidates) == (element_count(field.shape) or 1) and len(needed) == 1:
        guess = ",".join(candidates) if len(candidates) <= 8 else f"{candidates[0]}..{candidates[-1]}"
    else:
        guess = "FIRST..LAST" if (element_count(field.shape) or 1) > 1 else "COLUMN"
    fix = f"pass --column {shlex.quote(f'{field.name}={guess}')}"
    if field.optional:
        fix += f", or --column {shlex.quote(field.name + '=')} to go without"
    if rows.origin is Origin.DELIMITED and rows.named and not is_any_used:
        fix += "; if those are not the names, see --header-line, --no-header, --delimiter and --format"
    others = f", nor for {listed(x.name for x in needed[1:])}" if needed[1:] else ""
    raise InvalidArgumentError(
        f"no column for {field}{others}; the columns are {listed(rows.columns)}; {fix}"
    )


def _holds_paths(rows: Rows, name: str) -> bool:
    return any(map(is_media_path, without_arrow(rows.columns[name][:1])))


def _similar(name: str, by_folded: Mapping[str, str]) -> str | None:
    matches = difflib.get_close_matches(folded(name), by_folded, 1, 0.75)
    return by_folded[matches[0]] if matches else None


def _check_width(binding: Binding) -> None:
    if len(binding.columns) > 1 and binding.field.form in (Form.DENSE, Form.FEATURE):
        try:
            fitted((len(binding.columns),), binding.field)
        except ValueError as error:
            raise InvalidArgumentError(
                f"{error}, from the columns {listed(binding.columns)}; choose them with --column"
            ) from None

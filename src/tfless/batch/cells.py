"""Turns a column's cells into the values of one field."""

from __future__ import annotations

import ast
import base64
import contextlib
import json
import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import compress
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tfless.batch.columns import Column
from tfless.batch.fields import Field, Form
from tfless.batch.file_kinds import MEDIA_SUFFIXES
from tfless.batch.numbers import MISSING, Notation, as_array, narrowed
from tfless.batch.paths import Paths, is_media_path
from tfless.batch.pictures import Pictures
from tfless.batch.rows import shown
from tfless.batch.sounds import Sounds, is_wav
from tfless.ir.dtypes import Array, DType, string_array
from tfless.ir.facts import Shape, compatible, element_count, shape_text
from tfless.ir.signatures import Ragged

T = TypeVar("T")

_NESTED = (list, np.ndarray)
_FILE_NAME = re.compile(r"\.[A-Za-z]{2}\w{0,3}$")


class BadCellsError(Exception):
    def __init__(self, problems: dict[int, str]) -> None:
        self.problems = problems
        """What is wrong with each bad cell, by the index of its row."""


class CellReader(NamedTuple):
    """Reads a whole column at once, and cell by cell only if it is uneven or has a fault."""

    notation: Notation = Notation()
    pictures: Pictures = Pictures()
    sounds: Sounds = Sounds()
    paths: Paths = Paths()
    delimited: bool = False
    """Whether an empty text is a missing value, and a list of texts can only be spelled out in a text."""
    has_only_text: bool = False
    """Whether every cell is known to be a str, which saves looking."""

    def tensors(self, column: Column, field: Field) -> Array | list[Array]:
        """One array with the rows first, or a list if the rows differ in shape."""
        with contextlib.suppress(ValueError):
            block = self._block(column, field)
            return block.reshape(len(block), *fitted(block.shape[1:], field))
        arrays = each_cell(column, lambda cell: self._tensor(cell, field))
        return np.stack(arrays) if len({array.shape for array in arrays}) == 1 else arrays

    def lists(self, column: Column, field: Field) -> Ragged:
        """Each row's values, flat. A row may have none, if the field allows that."""
        with contextlib.suppress(ValueError):
            present = self._present(column, field)
            block = self._block(column if present.all() else list(compress(column, present)), field)
            count = math.prod(block.shape[1:])
            _check_count(count, field)
            if not present.all():
                _check_count(0, field)
            return Ragged(block.reshape(-1), _splits(present * count))
        arrays = each_cell(column, lambda cell: self._list(cell, field))
        return Ragged(np.concatenate(arrays), _splits([len(array) for array in arrays]))

    def numbers(self, text: str, field: Field) -> Array:
        """The number, or the list of numbers, that a text spells."""
        return self._array(text, field)

    def _is_missing(self, cell: Any, field: Field) -> bool:
        if not isinstance(cell, str):
            return cell is None
        if not field.is_text:
            return cell.strip() in MISSING
        return not cell and self.delimited and field.may_be_empty

    def _present(self, column: Column, field: Field) -> Array:
        """A quick mask of the cells that have values. A missing one that it overlooks fails in `_block`."""
        if isinstance(column, np.ndarray) or (self.delimited and field.is_text and not field.may_be_empty):
            return np.ones(len(column), bool)
        if not self.has_only_text:
            return np.array([cell is not None for cell in column], bool)
        return np.fromiter(map(bool, column), bool, len(column))

    def _block(self, column: Column, field: Field) -> Array:
        if isinstance(column, np.ndarray):
            return self._convert(column, field.dtype)
        if field.is_text and self._spells_lists(field) and any(map(_starts_a_list, column)):
            raise ValueError
        return self.scalars(column, field.dtype, self.has_only_text)

    def _spells_lists(self, field: Field) -> bool:
        return self.delimited and field.shape is not None and element_count(field.shape) != 1

    def _tensor(self, cell: Any, field: Field) -> Array:
        if self._is_missing(cell, field):
            found = shown(cell) if cell else "none"
            raise ValueError(f"{field} needs a value, and there is {found}; --fill gives one")
        array = self._array(cell, field)
        return array.reshape(fitted(array.shape, field))

    def _list(self, cell: Any, field: Field) -> Array:
        array = np.empty(0, field.dtype) if self._is_missing(cell, field) else self._array(cell, field)
        _check_count(array.size, field)
        return array.reshape(-1)

    def _array(self, cell: Any, field: Field) -> Array:
        if not field.is_text and (data := file_contents(cell, self.paths)) is not None:
            return (self.sounds if is_wav(data) else self.pictures).decode(data, field)
        if isinstance(cell, str) and not field.is_text and field.shape != () and _FILE_NAME.search(cell):
            raise ValueError(
                f"{shown(cell)} is not numbers, nor a path ending in {', '.join(MEDIA_SUFFIXES)}"
            )
        if isinstance(cell, str) and (items := self._spelled_list(cell, field)) is not None:
            cell = items
        if isinstance(cell, np.ndarray | np.generic):
            return self._convert(np.asarray(cell), field.dtype)
        nested = np.array(cell, dtype=object)
        leaves = nested.reshape(-1).tolist()
        if any(isinstance(leaf, _NESTED) for leaf in leaves):
            raise ValueError(f"the lists in {shown(cell)} differ in length")
        return self.scalars(leaves, field.dtype).reshape(nested.shape)

    def _spelled_list(self, text: str, field: Field) -> list[Any] | None:
        """A list as JSON or Python writes it, or numbers with spaces between them."""
        if field.is_text:
            items = _literal(text) if text.startswith("[") and self._spells_lists(field) else None
            return items if items is not None and all(isinstance(x, str | list) for x in items) else None
        text = text.strip()
        if text.startswith("[") and text.endswith("]"):
            return text[1:-1].split() if (items := _literal(text)) is None else items
        # For a list of any length, "1 234" might be one number.
        is_long = bool(field.shape) and field.form is Form.DENSE and element_count(field.shape) != 1
        return text.split(" ") if is_long and " " in text else None

    def _convert(self, array: Array, dtype: DType) -> Array:
        if array.dtype.kind in "biufc" and dtype.kind != "O":
            return narrowed(array, dtype)
        if array.dtype.kind in "mMV":
            raise ValueError(f"values of the type {array.dtype} cannot be fed to a model")
        return self.scalars(array.reshape(-1).tolist(), dtype).reshape(array.shape)

    def scalars(self, items: Sequence[Any], dtype: DType, are_texts: bool = False) -> Array:
        """One value for each item. Any fault raises ValueError."""
        kinds = {str} if are_texts else set(map(type, items))
        if dtype.kind == "O":
            return string_array(list(map(str.encode if kinds == {str} else _as_bytes, items)))
        if kinds == {str}:
            return self.notation.read_all(items, dtype)
        if str in kinds and kinds <= {str, int, float, bool}:
            return self._texts_and_numbers(items, dtype)
        if not kinds <= {int, float, bool}:
            items = [self._number(item, dtype) for item in items]
        return as_array(items, dtype)

    def _texts_and_numbers(self, items: Sequence[Any], dtype: DType) -> Array:
        is_text = np.array([type(item) is str for item in items])
        values = np.empty(len(items), dtype)
        values[is_text] = self.notation.read_all(list(compress(items, is_text.tolist())), dtype)
        values[~is_text] = as_array(list(compress(items, (~is_text).tolist())), dtype)
        return values

    def _number(self, item: Any, dtype: DType) -> int | float:
        if isinstance(item, str):
            return self.notation.read(item, dtype)
        if isinstance(item, Decimal):
            return Notation(".", stated=True).read(str(item), dtype)
        if not isinstance(item, int | float):
            raise ValueError(f"{shown(item)} is not a number")
        return item


def file_contents(cell: Any, paths: Paths) -> bytes | None:
    """The bytes that a cell holds or names, if it does. A fault raises ValueError."""
    if is_media_path(cell):
        return paths.read(cell)
    return _as_bytes(cell) if isinstance(cell, bytes | dict) else None


def fitted(shape: tuple[int, ...], field: Field) -> tuple[int, ...]:
    """The shape in which values of `shape` fill the field: the same but for sizes of 1, or folded if flat."""
    wanted = field.shape
    if wanted is None or compatible(shape, wanted):
        return shape
    ones = (1,) * (len(wanted) - len(shape))
    for candidate in (ones + shape, shape + ones, shape[:-1] if shape[-1:] == (1,) else shape):
        if compatible(candidate, wanted):
            return candidate
    count, known = math.prod(shape), math.prod(size for size in wanted if size is not None)
    if len(shape) <= 1 and known and wanted.count(None) <= 1:
        folded = tuple(count // known if size is None else size for size in wanted)
        if math.prod(folded) == count:
            return folded
    raise ValueError(f"{field} cannot be filled with {_amount(shape)}")


def _amount(shape: Shape) -> str:
    if shape is not None and len(shape) <= 1:
        return "one value" if element_count(shape) == 1 else f"{shape[0]} values"
    return f"values of the shape {shape_text(shape)}"


def _check_count(count: int, field: Field) -> None:
    if count == 0:
        if not field.may_be_empty:
            raise ValueError(f"{field} needs a value, and there is none; --fill gives one")
    elif field.form is Form.FEATURE:
        fitted((count,), field)
    elif count > (element_count(field.shape) or count):
        raise ValueError(f"{field} has no room for {count} values")


def each_cell(column: Column, read: Callable[[Any], T]) -> list[T]:
    """What `read` gives for each cell. Its ValueErrors are gathered in one `BadCellsError`."""
    values, problems = [], {}
    for index, cell in enumerate(column):
        try:
            values.append(read(cell))
        except ValueError as error:
            problems[index] = str(error)
    if problems:
        raise BadCellsError(problems)
    return values


def _starts_a_list(cell: Any) -> bool:
    return isinstance(cell, str) and cell.startswith("[")


def _splits(counts: Any) -> Array:
    return np.concatenate([[0], np.cumsum(counts)], dtype=np.int64)


def _literal(text: str) -> list[Any] | None:
    for parse in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(value := parse(text), list):
                return value
    return None


def _binary(item: dict[str, Any]) -> bytes:
    """JSON has no bytes, so TensorFlow Serving writes them as {"b64": "..."}."""
    if list(item) != ["b64"] or not isinstance(item["b64"], str):
        raise ValueError(f"{shown(item)} is an object; name a member of it, as in --column INPUT=COLUMN.KEY")
    return base64.b64decode(item["b64"], validate=True)


def _as_bytes(item: Any) -> bytes:
    if isinstance(item, bytes):
        return item
    if isinstance(item, dict):
        return _binary(item)
    if isinstance(item, str) or type(item) is int:
        return str(item).encode()
    raise ValueError(f"{shown(item)} is not text; store it as text, spelled as the model expects")

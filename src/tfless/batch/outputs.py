"""Shares a call's results out among its rows."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from tfless.batch.columns import Column
from tfless.batch.fields import Output
from tfless.batch.interface import Interface, lacks_row_axis
from tfless.batch.ranking import Ranker, Ranking
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT64, storage_dtype
from tfless.ir.facts import shape_text
from tfless.ir.signatures import Ragged, Sparse, TensorSpec, components


class Splitter:
    """Turns results into columns. `taken` are the names of other columns, which outputs must not have."""

    def __init__(self, interface: Interface, ranking: Ranking, taken: Collection[str]) -> None:
        self._interface, self._only_best = interface, bool(ranking.top)
        self._whole = {
            key
            for key, spec in interface.outputs.items()
            if not interface.batched or lacks_row_axis(spec, interface.fixed_size)
        }
        """The outputs that a row gets whole: it is alone in its call, or they are the same for all rows."""
        own = {x.name: x for key, spec in interface.outputs.items() for x in self._describe(key, spec)}
        self._ranker = Ranker.find(own, ranking)
        best = self._ranker.outputs if self._ranker else []
        self.outputs: list[Output] = []
        used = set(taken)
        for output in best if self._only_best else [*best, *own.values()]:
            name = output.name
            while name in used:
                name = f"output_{name}"
            used.add(name)
            self.outputs.append(output._replace(name=name))

    def _describe(self, key: str, spec: TensorSpec) -> list[Output]:
        dtype, is_whole = storage_dtype(spec.dtype), key in self._whole
        if isinstance(spec.name, Sparse):
            return [Output(f"{key}_indices", INT64, (None, None)), Output(f"{key}_values", dtype, (None,))]
        if isinstance(spec.name, Ragged):
            rank = len(components(spec.name)) if spec.shape is None else len(spec.shape)
            row_rank = rank if is_whole else rank - 1
            return [Output(key, dtype, (None,) * row_rank)]
        return [Output(key, dtype, spec.shape if is_whole or spec.shape is None else spec.shape[1:])]

    def split(self, results: Mapping[str, Any], size: int, rows: int) -> dict[str, Column]:
        """The columns for the first `rows` of a call that took `size`."""
        columns = {name: column[:rows] for name, column in self.by_row(results, size).items()}
        best = self._ranker.best(columns) if self._ranker else []
        chosen = best if self._only_best else [*best, *columns.values()]
        return {output.name: column for output, column in zip(self.outputs, chosen)}

    def by_row(self, results: Mapping[str, Any], size: int) -> dict[str, Column]:
        """Each output with one item for each of a call's `size` rows. Any other number is an error."""
        columns: dict[str, Column] = {}
        for key, spec in self._interface.outputs.items():
            for output, column in zip(self._describe(key, spec), self._columns(key, results[key], size)):
                shape = column.shape if isinstance(column, np.ndarray) else (len(column), None)
                if shape[:1] != (size,):
                    raise InvalidArgumentError(
                        f"the output {key!r} has the shape {shape_text(shape)} for a batch of {size}, so"
                        " it has no axis for the rows; pass --row-by-row, or choose others with --output"
                    )
                columns[output.name] = column
        return columns

    def _columns(self, key: str, value: Any, size: int) -> list[Column]:
        is_whole = key in self._whole
        if isinstance(value, Sparse):
            return _sparse_rows(value, size if is_whole else None)
        if isinstance(value, Ragged):
            lists = _ragged_rows(value)
            return [[lists] * size if is_whole else lists]
        array = np.asarray(value, storage_dtype(self._interface.outputs[key].dtype))
        if is_whole or (size == 1 and not array.ndim):
            return [np.broadcast_to(array, (size, *array.shape))]
        return [array]


def _ragged_rows(value: Any) -> Any:
    if not isinstance(value, Ragged):
        return value
    inner = _ragged_rows(value.values)
    return [inner[start:stop] for start, stop in pairwise(value.row_splits)]


def _sparse_rows(value: Sparse, copies: int | None) -> list[Column]:
    if copies is not None:
        return [[value.indices] * copies, [value.values] * copies]
    order = np.argsort(value.indices[:, 0], kind="stable")
    splits = np.searchsorted(value.indices[order, 0], np.arange(value.dense_shape[0] + 1))
    return [_ragged_rows(Ragged(x, splits)) for x in (value.indices[order, 1:], value.values[order])]

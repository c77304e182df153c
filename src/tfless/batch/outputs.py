"""Shares a call's results out among its rows."""

from __future__ import annotations

import warnings
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from tfless.batch.fields import Output
from tfless.batch.interface import Interface
from tfless.batch.ranking import Ranker, Ranking
from tfless.batch.rows import Column
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT64, storage_dtype
from tfless.ir.facts import shape_text
from tfless.ir.signatures import Ragged, Sparse, TensorSpec, components


class Splitter:
    """`taken` are the names of other columns."""

    def __init__(
        self, interface: Interface, batch_size: int, ranking: Ranking, taken: Collection[str]
    ) -> None:
        self._interface, self._only_best = interface, bool(ranking.top)
        self._whole = {key for key, spec in interface.outputs.items() if self._is_whole(spec)}
        if self._whole and batch_size > 1:
            warnings.warn(
                f"the outputs {sorted(self._whole)} are for a whole batch, so its rows all get the same;"
                " with --batch-size 1, each row gets its own",
                stacklevel=2,
            )
        own = {x.name: x for key, spec in interface.outputs.items() for x in self._describe(key, spec)}
        self._ranker = Ranker.find(own, ranking)
        best = self._ranker.outputs if self._ranker else []
        self.outputs: list[Output] = []
        for output in best if self._only_best else [*best, *own.values()]:
            name = output.name
            while name in taken or any(name == x.name for x in self.outputs):
                name = f"output_{name}"
            self.outputs.append(output._replace(name=name))

    def _is_whole(self, spec: TensorSpec) -> bool:
        """Whether the output has no axis for the rows."""
        if not self._interface.batched or spec.shape == ():
            return True
        return spec.shape is not None and spec.shape[0] not in (None, self._interface.fixed_size)

    def _describe(self, key: str, spec: TensorSpec) -> list[Output]:
        dtype, added = storage_dtype(spec.dtype), int(key in self._whole)
        if isinstance(spec.name, Sparse):
            return [Output(f"{key}_indices", INT64, (None, None)), Output(f"{key}_values", dtype, (None,))]
        if isinstance(spec.name, Ragged):
            rank = len(components(spec.name)) if spec.shape is None else len(spec.shape)
            return [Output(key, dtype, (None,) * (rank - 1 + added))]
        return [Output(key, dtype, spec.shape if added or spec.shape is None else spec.shape[1:])]

    def split(self, results: Mapping[str, Any], size: int, rows: int) -> dict[str, Column]:
        """The columns for the first `rows` of a call that took `size`."""
        columns: dict[str, Column] = {}
        for key, spec in self._interface.outputs.items():
            value = results[key]
            if isinstance(value, Sparse):
                parts = _sparse_rows(value, size if key in self._whole else None)
            elif isinstance(value, Ragged):
                parts = [[_ragged_rows(value)] * size if key in self._whole else _ragged_rows(value)]
            else:
                array = np.asarray(value, storage_dtype(spec.dtype))
                is_whole = key in self._whole or (size == 1 and not array.ndim)
                parts = [np.broadcast_to(array, (size, *array.shape)) if is_whole else array]
            for output, part in zip(self._describe(key, spec), parts):
                if (shape := getattr(part, "shape", None)) == () or len(part) != size:
                    raise InvalidArgumentError(
                        f"for {size} rows, the output {key!r} has the shape {shape_text(shape)}, so it cannot"
                        " be shared among them; pass --row-by-row, or choose other outputs with --output"
                    )
                columns[output.name] = part[:rows]
        best = self._ranker.best(columns) if self._ranker else []
        return dict(
            zip((x.name for x in self.outputs), best if self._only_best else [*best, *columns.values()])
        )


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

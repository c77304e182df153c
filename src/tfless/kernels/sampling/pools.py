"""Fractional pooling (Graham, 2014), whose windows are of two sizes, in random order."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from tfless.errors import UnimplementedError
from tfless.ir.dtypes import INT64, Array
from tfless.kernels.checks import check_rank, require
from tfless.kernels.context import Context
from tfless.kernels.nn.precision import lowest
from tfless.kernels.random.distributions import shuffled
from tfless.kernels.random.stateful import generator_of
from tfless.kernels.registry import kernel_factory
from tfless.kernels.sampling.draws import Draws, blocks_for
from tfless.resources import philox


def pooled_length(length: int, ratio: float) -> int:
    require(1 <= ratio <= length, f"a pooling ratio of {ratio} does not suit an axis of {length}")
    return int(np.float32(length) / np.float32(ratio))


def _boundaries(length: int, ratio: float, generator: philox.Generator, pseudo_random: bool) -> Array:
    """Where each window starts, and then the length."""
    count = pooled_length(length, ratio)
    size, larger = divmod(length, count)
    if not pseudo_random:
        sizes = np.repeat([size + 1, size], [larger, count - larger])
        return np.append(0, shuffled(generator.reserve(blocks_for(count)), sizes).cumsum())
    step = length / count
    # A greater shift would give the first or the last window a third size.
    most_shift = min((size + 2) / step - 1, (length + 1 - size) / step - (count - 1))
    shift = Draws(generator.reserve(1)).float64() * most_shift
    inner = np.ceil(step * (np.arange(1, count) + shift)) - 1
    return np.concatenate([[0], inner, [length]]).astype(INT64)


def _combined(x: Array, combine: np.ufunc, axis: int, boundaries: Array, overlapping: bool) -> Array:
    result = combine.reduceat(x, boundaries[:-1], axis, x.dtype)
    if overlapping:
        all_but_last = result[(slice(None),) * axis + (slice(-1),)]
        combine(all_but_last, x.take(boundaries[1:-1], axis), out=all_but_last)
    return result


def _maxima(x: Array, rows: Array, columns: Array, overlapping: bool) -> Array:
    x = _combined(x, np.fmax, 1, rows, overlapping)
    return np.fmax(_combined(x, np.fmax, 2, columns, overlapping), lowest(x.dtype))


def _means(x: Array, rows: Array, columns: Array, overlapping: bool) -> Array:
    def sums(values: Array) -> Array:
        return _combined(_combined(values, np.add, 1, rows, overlapping), np.add, 2, columns, overlapping)

    totals, counts = sums(x), sums(np.ones((1, *x.shape[1:3], 1), x.dtype))
    return totals / counts if x.dtype.kind == "f" else np.sign(totals) * (abs(totals) // counts)


def _register(op: str, pool: Callable[[Array, Array, Array, bool], Array]) -> None:
    @kernel_factory(op)
    def bind(
        *,
        pooling_ratio: Sequence[float],
        pseudo_random: bool,
        overlapping: bool,
        deterministic: bool,
        seed: int,
        seed2: int,
        context: Context,
    ) -> Callable[[Array], tuple[Array, Array, Array]]:
        require(
            len(pooling_ratio) == 4 and min(pooling_ratio) >= 1, "pooling_ratio must be 4 numbers from 1 up"
        )
        if pooling_ratio[0] != 1 or pooling_ratio[3] != 1:
            raise UnimplementedError("cannot pool over the batch or the channels")
        require(deterministic or not (seed or seed2), "only a deterministic pool takes seeds")
        changing = generator_of(context, 0, 0)

        def lasting_seeds() -> tuple[int, int]:
            return (seed, seed2) if seed or seed2 else (philox.random_seed(), philox.random_seed())

        def run(x: Array) -> tuple[Array, Array, Array]:
            check_rank(x, 4, "the input")
            require(x.size, "the input must not be empty")
            generator = philox.Generator(*context.state(lasting_seeds)) if deterministic else changing()
            rows = _boundaries(x.shape[1], pooling_ratio[1], generator, pseudo_random)
            columns = _boundaries(x.shape[2], pooling_ratio[2], generator, pseudo_random)
            return pool(x, rows, columns, overlapping), rows, columns

        return run


_register("FractionalAvgPool", _means)
_register("FractionalMaxPool", _maxima)

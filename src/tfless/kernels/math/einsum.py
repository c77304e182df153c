"""Einsum, as sums, transposes and one batched matrix product."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.math import blas
from tfless.kernels.math.precision import widened
from tfless.kernels.math.sums import accumulator
from tfless.kernels.registry import kernel

Label: TypeAlias = str | int
"""A letter, or for an axis of the ellipsis its negative position from the ellipsis's end."""


class Labels(NamedTuple):
    inputs: tuple[tuple[Label, ...], ...]
    output: tuple[Label, ...]


def _expand(term: str, ellipsis_rank: int) -> tuple[Label, ...]:
    before, ellipsis, after = term.partition("...")
    if "." in before + after:
        raise InvalidArgumentError(f"the subscripts {term!r} have a stray dot")
    return (*before, *range(-ellipsis_rank if ellipsis else 0, 0), *after)


def parse_equation(equation: str, ranks: Sequence[int]) -> Labels:
    """A label for each axis of the inputs and of the output."""
    left, arrow, right = equation.partition("->")
    terms = left.split(",")
    if not arrow or "->" in right or len(terms) != len(ranks) or len(terms) > 2:
        raise InvalidArgumentError(f"{equation!r} is not an equation of {len(ranks)} inputs, at most 2")
    unnamed = [rank - len(term.replace("...", "")) for term, rank in zip(terms, ranks)]
    inputs = tuple(map(_expand, terms, unnamed))
    if [len(labels) for labels in inputs] != list(ranks):
        raise InvalidArgumentError(f"{equation!r} does not suit inputs of ranks {list(ranks)}")
    output = _expand(right, max(unnamed))
    if max(unnamed) and "..." not in right:
        raise InvalidArgumentError(f"the output of {equation!r} needs an ellipsis")
    if not set(output) <= set().union(*inputs):
        raise InvalidArgumentError(f"the output of {equation!r} has a label that no input has")
    return Labels(inputs, output)


def _label_sizes(labels: Labels, shapes: Sequence[tuple[int, ...]]) -> dict[Label, int]:
    sizes: dict[Label, int] = {}
    for term, shape in zip(labels.inputs, shapes):
        for label, size in zip(term, shape):
            seen = sizes.setdefault(label, size)
            if isinstance(label, int) and 1 in (seen, size):
                sizes[label] = seen * size
            elif seen != size:
                raise InvalidArgumentError(f"one label has the sizes {seen} and {size}")
    return sizes


def _arrange(term: Sequence[Label], wanted: Sequence[Label]) -> Callable[[Array], Array]:
    """What takes a tensor's diagonals, sums over the labels not `wanted`, and puts the rest in order."""
    if len(term) == len(wanted):
        order = [term.index(label) for label in wanted]
        return lambda x: x.transpose(order)
    source, target = ([term.index(label) for label in labels] for labels in (term, wanted))
    if set(term) == set(wanted):
        return lambda x: np.einsum(x, source, target)
    summed = set(source) - set(target)

    def add_up(x: Array) -> Array:
        dtype = accumulator(x.dtype, math.prod(x.shape[axis] for axis in summed))
        return np.einsum(x, source, target, dtype=dtype).astype(x.dtype, copy=False)

    return add_up


def _contract(
    labels: Labels, shapes: Sequence[tuple[int, ...]], sizes: dict[Label, int], output: Sequence[Label]
) -> Callable[[Array, Array], Array]:
    left, right = labels.inputs
    batch = [label for label in output if label in left and label in right]
    rows = [label for label in dict.fromkeys(left) if label in output and label not in right]
    columns = [label for label in dict.fromkeys(right) if label in output and label not in left]
    inner = [label for label in dict.fromkeys(left) if label in right and label not in output]
    left_batch, right_batch = (
        [shape[term.index(label)] for label in batch] for term, shape in zip(labels.inputs, shapes)
    )
    height, depth, width = (math.prod(sizes[label] for label in group) for group in (rows, inner, columns))
    arrange_left, left_shape = _arrange(left, batch + rows + inner), (*left_batch, height, depth)
    arrange_right, right_shape = _arrange(right, batch + inner + columns), (*right_batch, depth, width)
    product_labels = batch + rows + columns
    product_shape = [sizes[label] for label in product_labels]
    arrange_product = _arrange(product_labels, output)
    multiply: Callable[..., Array] = np.multiply if depth == 1 else blas.product

    def run(a: Array, b: Array) -> Array:
        product = multiply(arrange_left(a).reshape(left_shape), arrange_right(b).reshape(right_shape))
        return arrange_product(product.reshape(product_shape))

    return run


@lru_cache(maxsize=1024)
def _plan(equation: str, *shapes: tuple[int, ...]) -> Callable[..., Array]:
    labels = parse_equation(equation, [len(shape) for shape in shapes])
    sizes = _label_sizes(labels, shapes)
    distinct = list(dict.fromkeys(labels.output))
    compute: Callable[..., Array] = (
        _arrange(labels.inputs[0], distinct)
        if len(shapes) == 1
        else _contract(labels, shapes, sizes, distinct)
    )
    if len(distinct) == len(labels.output):
        return compute
    diagonal_of = _arrange(labels.output, distinct)

    def onto_diagonal(*inputs: Array) -> Array:
        result = np.zeros([sizes[label] for label in labels.output], inputs[0].dtype)
        diagonal_of(result)[...] = compute(*inputs)
        return result

    return onto_diagonal


@kernel("Einsum")
def einsum(inputs: list[Array], *, equation: str) -> Array:
    compute = _plan(equation, *[x.shape for x in inputs])
    return compute(*map(widened, inputs)).astype(inputs[0].dtype, copy=False)

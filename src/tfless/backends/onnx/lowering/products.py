"""Matrix products and Einsum."""

from __future__ import annotations

import operator
import string
from collections.abc import Sequence
from functools import reduce as fold

from tfless.backends.onnx.lowering.table import FLOATS, PRODUCT, lowering
from tfless.backends.onnx.terms import (
    Require,
    Term,
    Unsupported,
    equal,
    int64s,
    matmul,
    reduce,
    reshape,
    size_of,
    view,
)


def _flipped(x: Term, flip: bool) -> Term:
    return view(x, [*range(x.rank - 2), x.rank - 1, x.rank - 2]) if flip else x


@lowering("MatMul", dtypes=FLOATS, gain=PRODUCT)
def mat_mul(a: Term, b: Term, *, transpose_a: bool, transpose_b: bool) -> Term:
    return matmul(_flipped(a, transpose_a), _flipped(b, transpose_b))


@lowering("BatchMatMulV2", "BatchMatMulV3", dtypes=FLOATS, gain=PRODUCT)
def batch_mat_mul(a: Term, b: Term, *, adj_x: bool, adj_y: bool) -> Term:
    if a.dtype != b.dtype or a.dtype not in FLOATS:
        raise Unsupported("only products of floats of one dtype are lowered")
    return matmul(_flipped(a, adj_x), _flipped(b, adj_y))


@lowering("BatchMatMul", dtypes=FLOATS, gain=PRODUCT)
def batch_mat_mul_v1(a: Term, b: Term, *, adj_x: bool, adj_y: bool, require: Require) -> Term:
    for axis in range(a.rank - 2):
        require(equal(size_of(a, axis), size_of(b, axis)))
    return batch_mat_mul(a, b, adj_x=adj_x, adj_y=adj_y)


@lowering("Einsum", dtypes=FLOATS, gain=PRODUCT)
def einsum(inputs: list[Term], *, equation: str, require: Require) -> Term:
    given, wanted, broadcast = _labels(equation, inputs)
    operands = []
    for i, (x, labels) in enumerate(zip(inputs, given)):
        needed = wanted + "".join(given[:i] + given[i + 1 :])
        summed = [axis for axis, label in enumerate(labels) if label not in needed]
        operands.append((reduce("ReduceSum", x, summed), "".join(filter(needed.__contains__, labels))))
    if len(operands) == 2:
        (a, left), (b, right) = operands
        for label in left:
            if label in right and label not in broadcast:
                require(equal(size_of(a, left.index(label)), size_of(b, right.index(label))))
        # The operand whose own axes come first in the result goes on the left, which saves a transposition.
        first = next((label for label in wanted if (label in left) != (label in right)), "")
        if first not in left:
            operands.reverse()
        operands = [_product(operands[0], operands[1], wanted)]
    ((result, labels),) = operands
    return view(result, map(labels.index, wanted))


def _labels(equation: str, inputs: Sequence[Term]) -> tuple[list[str], str, str]:
    """The labels of each input, of the result, and those that stand for an ellipsis."""
    left, wanted = equation.split("->")
    given = left.split(",")
    ranks = [x.rank - len(labels) + 3 if "..." in labels else 0 for x, labels in zip(inputs, given)]
    spare = "".join(letter for letter in string.ascii_letters if letter not in equation)[: max(ranks)]
    given = [labels.replace("...", spare[len(spare) - rank :]) for labels, rank in zip(given, ranks)]
    wanted = wanted.replace("...", spare)
    if any(len(set(labels)) < len(labels) for labels in (*given, wanted)):
        raise Unsupported("diagonals are not lowered")
    return given, wanted, spare


def _product(first: tuple[Term, str], second: tuple[Term, str], wanted: str) -> tuple[Term, str]:
    (a, left), (b, right) = first, second
    batch = [label for label in wanted if label in left and label in right]
    summed = [label for label in left if label not in wanted]
    rows = [label for label in left if label not in right]
    columns = [label for label in right if label not in left]
    # Against a plain matrix, MatMul takes any number of row axes as they are.
    row_groups = [rows] if batch or not rows else [[label] for label in rows]
    singles = [[label] for label in batch]
    product = matmul(
        _grouped(a, left, [*singles, *row_groups, summed]), _grouped(b, right, [*singles, summed, columns])
    )
    if len(columns) != 1 or len(row_groups) != len(rows):
        sizes = [size_of(product, axis) for axis in range(len(batch))]
        sizes += [size_of(a, left.index(label)) for label in rows]
        sizes += [size_of(b, right.index(label)) for label in columns]
        product = _reshaped(product, sizes)
    return product, "".join(batch + rows + columns)


def _reshaped(x: Term, sizes: Sequence[Term]) -> Term:
    """The sizes are sure to fit, so a lone unknown one need not be computed."""
    unknown = [size for size in sizes if size.value is None]
    return reshape(x, [None if [size] == unknown else size for size in sizes])


def _grouped(x: Term, labels: str, groups: Sequence[Sequence[str]]) -> Term:
    """`x` with one axis for each group of its labels."""
    arranged = view(x, [labels.index(label) for group in groups for label in group])
    if all(len(group) == 1 for group in groups):
        return arranged
    sizes = [[size_of(x, labels.index(label)) for label in group] for group in groups]
    return _reshaped(arranged, [fold(operator.mul, group) if group else int64s(1) for group in sizes])

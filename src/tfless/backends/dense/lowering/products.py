"""Lowerings of matrix products and Einsum."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from tfless.backends.dense.ir.arithmetic import matmul, reduce_axes
from tfless.backends.dense.ir.making import view
from tfless.backends.dense.ir.moves import move_axis, require, reshape, transpose
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.table import COSTLY, HEAVY, lowering
from tfless.ir.dtypes import FLOAT32, DType, is_float
from tfless.kernels.math.einsum import Label, parse_equation


def _product(a: Tensor, b: Tensor, transposes_a: bool, transposes_b: bool) -> Tensor:
    return matmul(move_axis(a, -1, -2) if transposes_a else a, move_axis(b, -1, -2) if transposes_b else b)


@lowering("MatMul", gain=COSTLY)
def matrix_product(a: Tensor, b: Tensor, *, transpose_a: bool, transpose_b: bool) -> Tensor:
    return _product(a, b, transpose_a, transpose_b)


@lowering("BatchMatMul", "BatchMatMulV2", "BatchMatMulV3", gain=HEAVY)
def batch_product(a: Tensor, b: Tensor, *, adj_x: bool, adj_y: bool, Tout: DType = FLOAT32) -> Tensor:
    require(a.dtype == b.dtype == FLOAT32 and is_float(Tout), "only a product of floats has a lowering")
    return _product(a, b, adj_x, adj_y)


class _Term(NamedTuple):
    """A tensor with a label for each axis."""

    tensor: Tensor
    labels: list[Label]

    def sizes(self, labels: Sequence[Label]) -> list[int]:
        return [self.tensor.shape[self.labels.index(label)] for label in labels]

    def arranged(self, labels: Sequence[Label]) -> Tensor:
        return transpose(self.tensor, [self.labels.index(label) for label in labels])

    def as_matrices(self, batch: list[Label], rows: list[Label], columns: list[Label]) -> Tensor:
        shape = (*self.sizes(batch), math.prod(self.sizes(rows)), math.prod(self.sizes(columns)))
        return reshape(self.arranged(batch + rows + columns), shape)


def _simplified(x: Tensor, labels: Sequence[Label], needed: Sequence[Label]) -> _Term:
    """Takes the diagonal along a repeated label, and sums over those that nothing else has."""
    axes: dict[Label, tuple[int, int]] = {}
    for label, (size, stride) in zip(labels, x.layout.axes()):
        first_size, total_stride = axes.get(label, (size, 0))
        require(size == first_size, "one label has two sizes")
        axes[label] = size, total_stride + stride
    x = view(x.base, x.layout.with_axes(list(axes.values())))
    kept = [label for label in axes if label in needed]
    total = reduce_axes("sum", x, [axis for axis, label in enumerate(axes) if label not in needed])
    return _Term(reshape(total, [axes[label][0] for label in kept]), kept)


def _contract(a: _Term, b: _Term, output: Sequence[Label]) -> _Term:
    batch = [label for label in output if label in a.labels and label in b.labels]
    rows = [label for label in output if label not in b.labels]
    columns = [label for label in output if label not in a.labels]
    summed = [label for label in a.labels if label not in output]
    named = [label for label in (*batch, *summed) if isinstance(label, str)]
    require(a.sizes(named) == b.sizes(named), "one label has two sizes")
    product = matmul(a.as_matrices(batch, rows, summed), b.as_matrices(batch, summed, columns))
    return _Term(
        reshape(product, (*product.shape[:-2], *a.sizes(rows), *b.sizes(columns))), batch + rows + columns
    )


@lowering("Einsum", gain=HEAVY)
def einsum(inputs: list[Tensor], *, equation: str) -> Tensor:
    labels = parse_equation(equation, [x.rank for x in inputs])
    output = list(labels.output)
    require(len(set(output)) == len(output), "a repeated output label has no lowering")
    if len(inputs) == 1:
        return _simplified(inputs[0], labels.inputs[0], output).arranged(output)
    a = _simplified(inputs[0], labels.inputs[0], [*output, *labels.inputs[1]])
    b = _simplified(inputs[1], labels.inputs[1], [*output, *labels.inputs[0]])
    # Weights go on the right, where they are packed once. Otherwise the output's last axis decides.
    has_last_axis = bool(output) and output[-1] not in b.labels
    if not b.tensor.is_constant and (a.tensor.is_constant or has_last_axis):
        a, b = b, a
    return _contract(a, b, output).arranged(output)

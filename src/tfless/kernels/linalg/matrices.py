"""What the linear algebra kernels share. Each works on the last two axes of a batch of matrices."""

from __future__ import annotations

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.checks import check_min_rank


def as_matrices(tensor: Array) -> Array:
    """The tensor in a dtype that LAPACK has."""
    check_min_rank(tensor, 2, "the input")
    return tensor.astype(np.float32) if tensor.itemsize == 2 else tensor


def as_squares(tensor: Array) -> Array:
    matrices = as_matrices(tensor)
    if tensor.shape[-1] != tensor.shape[-2]:
        raise InvalidArgumentError("the matrices must be square")
    return matrices


def adjoint_of(matrices: Array) -> Array:
    return matrices.mT.conj()

"""XLA's changes of precision, and its decompositions of matrices."""

from __future__ import annotations

import ml_dtypes
import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, Array, from_name
from tfless.kernels import checks
from tfless.kernels.math.precision import widened
from tfless.kernels.registry import kernel


@kernel("XlaReducePrecision")
def reduce_precision(x: Array, *, exponent_bits: int, mantissa_bits: int) -> Array:
    """Rounds to the nearest value of a narrower float, or to the even one. That float has no denormals."""
    checks.require(
        exponent_bits >= 1 and mantissa_bits >= 0, "there must be an exponent, and no negative count"
    )
    layout = ml_dtypes.finfo(x.dtype)  # type: ignore[no-untyped-call]
    bits = np.asarray(x).view(f"u{x.dtype.itemsize}")
    sign = bits & 2 ** (layout.bits - 1)
    magnitude = bits ^ sign
    infinity = (2**layout.nexp - 1) << layout.nmant
    is_nan = magnitude > infinity
    if (dropped := layout.nmant - mantissa_bits) > 0:
        just_below_half = 2 ** (dropped - 1) - 1
        is_odd = (magnitude >> dropped) & 1
        magnitude = ((magnitude + just_below_half + is_odd) >> dropped) << dropped
    if exponent_bits < layout.nexp:
        bias, narrow_bias = 2 ** (layout.nexp - 1) - 1, 2 ** (exponent_bits - 1) - 1
        exponent = magnitude >> layout.nmant
        magnitude = np.where(exponent > bias + narrow_bias, infinity, magnitude)
        magnitude = np.where(exponent <= bias - narrow_bias, 0, magnitude)
    return np.where(is_nan, bits, sign | magnitude).view(x.dtype)


@kernel("XlaDequantize")
def dequantize(
    packed: Array, *, min_range: float, max_range: float, mode: str, transpose_output: bool
) -> Array:
    """Each word holds four unsigned bytes, the first in its highest bits."""
    checks.require(mode == "MIN_COMBINED", f"the mode must be MIN_COMBINED, not {mode!r}")
    checks.check_min_rank(packed, 1, "the input")
    bfloat16 = from_name("bfloat16")
    codes = packed.astype(">u4", order="C").view(np.uint8).astype(bfloat16)
    scale = (FLOAT32.type(max_range) - FLOAT32.type(min_range)) / 255
    values = codes * bfloat16.type(scale) + bfloat16.type(min_range)
    return values.T if transpose_output else values


def _matrices(a: Array) -> Array:
    checks.check_min_rank(a, 2, "the input")
    if (wide := widened(a)).dtype.kind not in "fc":
        raise InvalidArgumentError("the input must be real or complex")
    return wide


@kernel("XlaSelfAdjointEig")
def self_adjoint_eig(a: Array) -> tuple[Array, Array]:
    """Like TensorFlow, this reads the lower triangle whatever the attribute `lower` says."""
    values, vectors = np.linalg.eigh(_matrices(a))
    return values.astype(a.dtype), vectors.astype(a.dtype)


@kernel("XlaSvd")
def svd(a: Array) -> tuple[Array, Array, Array]:
    left, values, right = np.linalg.svd(_matrices(a))
    return values.astype(a.dtype), left.astype(a.dtype), right.mT.conj().astype(a.dtype)

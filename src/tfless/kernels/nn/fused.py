"""The ops that TensorFlow's graph optimiser makes, which turn up in graphs saved after it has run."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import Array, is_float
from tfless.kernels.array.creation import mirror_pad
from tfless.kernels.math.blas import product
from tfless.kernels.math.precision import widened
from tfless.kernels.math.unary import sigmoid
from tfless.kernels.nn import activations
from tfless.kernels.nn.convolution import convolve, convolve_depthwise
from tfless.kernels.nn.precision import narrow
from tfless.kernels.nn.windows import Sliding
from tfless.kernels.registry import kernel


def _gelu_approximate(x: Array) -> Array:
    return 0.5 * x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x * x * x)))


_ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "Relu": activations.relu,
    "Relu6": activations.relu6,
    "Elu": activations.elu,
    "Tanh": np.tanh,
    "Sigmoid": sigmoid,
    "GeluApproximate": _gelu_approximate,
}
_ARGUMENT_COUNTS = {"BiasAdd": 1, "FusedBatchNorm": 4, "Add": 1}


def _finish(
    y: Array, args: Sequence[Array], fused_ops: Sequence[str], epsilon: float, alpha: float, data_format: str
) -> Array:
    """Apply `fused_ops` in order, each taking its share of `args`."""
    if not fused_ops or len(args) != sum(_ARGUMENT_COUNTS.get(name, 0) for name in fused_ops):
        raise InvalidArgumentError(f"{len(args)} arguments do not suit the fused ops {list(fused_ops)}")
    pending = map(widened, args)
    for name in fused_ops:
        if name == "BiasAdd":
            y = activations.bias_add(y, next(pending).reshape(-1), data_format=data_format)
        elif name == "FusedBatchNorm":
            scale, offset, mean, variance = (next(pending) for _ in range(4))
            factor = scale / np.sqrt(variance + epsilon)
            y = y * (factor if data_format == "NHWC" else factor.reshape(-1, 1, 1))
            y = activations.bias_add(y, offset - mean * factor, data_format=data_format)
        elif name == "Add":
            y = y + np.broadcast_to(next(pending), y.shape)
        elif name == "LeakyRelu":
            y = activations.leaky_relu(y, alpha=alpha)
        elif name in _ACTIVATIONS:
            y = _ACTIVATIONS[name](y)
        else:
            raise UnimplementedError(f"cannot fuse {name!r}")
    return y


def _fused_convolution(function: Callable[[Sliding, Array, Array], Array]) -> Callable[..., Array]:
    def run(
        x: Array,
        weights: Array,
        args: Sequence[Array],
        host_args: Sequence[Array] = (),
        *,
        strides: Sequence[int],
        padding: str,
        data_format: str,
        dilations: Sequence[int],
        fused_ops: Sequence[str],
        epsilon: float,
        leakyrelu_alpha: float,
        explicit_paddings: Sequence[int] = (),
        filter_format: str = "HWIO",
    ) -> Array:
        if host_args or filter_format != "HWIO" or not is_float(x.dtype):
            raise UnimplementedError("quantised fused convolutions and their layouts are for GPUs only")
        sliding = Sliding.of(
            4, strides, padding, explicit_paddings, data_format, dilations, UnimplementedError
        )
        y = function(sliding, widened(x), widened(weights))
        return narrow(_finish(y, args, fused_ops, epsilon, leakyrelu_alpha, data_format), x.dtype)

    return run


kernel("_FusedConv2D")(_fused_convolution(convolve))
kernel("_FusedDepthwiseConv2dNative")(_fused_convolution(convolve_depthwise))


@kernel("_FusedMatMul")
def fused_mat_mul(
    a: Array,
    b: Array,
    args: Sequence[Array],
    *,
    transpose_a: bool,
    transpose_b: bool,
    fused_ops: Sequence[str],
    epsilon: float,
    leakyrelu_alpha: float,
) -> Array:
    if a.ndim != 2 or b.ndim != 2:
        raise InvalidArgumentError("both operands must be matrices")
    y = product(widened(a.T if transpose_a else a), widened(b.T if transpose_b else b))
    return narrow(_finish(y, args, fused_ops, epsilon, leakyrelu_alpha, "NHWC"), a.dtype)


@kernel("FusedPadConv2D")
def fused_pad_conv2d(
    x: Array, paddings: Array, weights: Array, *, mode: str, strides: Sequence[int], padding: str
) -> Array:
    sliding = Sliding.of(4, strides, padding, (), "NHWC", (1, 1, 1, 1), InvalidArgumentError)
    padded = mirror_pad(x, paddings, mode=mode)
    if paddings.shape != (4, 2) or paddings[::3].any() or weights.shape[2:3] != x.shape[3:]:
        raise InvalidArgumentError("only rows and columns can be padded, and the filter takes all channels")
    return narrow(convolve(sliding, widened(padded), widened(weights)), weights.dtype)

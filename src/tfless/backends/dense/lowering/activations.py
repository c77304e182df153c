"""Lowerings of activations, biases and their gradients."""

from __future__ import annotations

from tfless.backends.dense.ir.arithmetic import (
    add,
    apply,
    cast,
    divide,
    less,
    maximum,
    minimum,
    multiply,
    reduce_axes,
    select,
)
from tfless.backends.dense.ir.moves import reshape
from tfless.backends.dense.ir.tensors import Tensor
from tfless.backends.dense.lowering.table import COSTLY, NUMBERS, lowering
from tfless.kernels.nn.activations import SELU_SCALE, SELU_SCALED_ALPHA


@lowering("Relu", dtypes=NUMBERS, exact=True)
def relu(x: Tensor) -> Tensor:
    return maximum(x, 0)


@lowering("Relu6", dtypes=NUMBERS, exact=True)
def relu6(x: Tensor) -> Tensor:
    return minimum(relu(x), 6)


@lowering("LeakyRelu")
def leaky_relu(x: Tensor, *, alpha: float) -> Tensor:
    scaled = multiply(x, alpha)
    return maximum(x, scaled) if 0 < alpha <= 1 else select(less(0, x), x, scaled)


@lowering("Elu", gain=COSTLY)
def elu(x: Tensor) -> Tensor:
    return select(less(x, 0), apply("expm1", x), x)


@lowering("Selu", gain=COSTLY)
def selu(x: Tensor) -> Tensor:
    return select(less(x, 0), multiply(apply("expm1", x), SELU_SCALED_ALPHA), multiply(x, SELU_SCALE))


@lowering("Softplus", gain=COSTLY)
def softplus(x: Tensor) -> Tensor:
    return add(relu(x), apply("log1p", apply("exp", apply("negative", apply("absolute", x)))))


@lowering("Softsign", gain=COSTLY)
def softsign(x: Tensor) -> Tensor:
    return divide(x, add(apply("absolute", x), 1))


@lowering("ReluGrad", exact=True, gain=COSTLY)
def relu_grad(gradients: Tensor, x: Tensor) -> Tensor:
    return multiply(gradients, cast(less(0, x), x.dtype))


@lowering("Relu6Grad", exact=True, gain=COSTLY)
def relu6_grad(gradients: Tensor, x: Tensor) -> Tensor:
    return multiply(gradients, cast(minimum(less(0, x), less(x, 6)), x.dtype))


@lowering("LeakyReluGrad", gain=COSTLY)
def leaky_relu_grad(gradients: Tensor, x: Tensor, *, alpha: float) -> Tensor:
    return select(less(0, x), gradients, multiply(gradients, alpha))


@lowering("EluGrad", gain=COSTLY)
def elu_grad(gradients: Tensor, y: Tensor) -> Tensor:
    return select(less(y, 0), multiply(gradients, add(y, 1)), gradients)


@lowering("SeluGrad", gain=COSTLY)
def selu_grad(gradients: Tensor, y: Tensor) -> Tensor:
    return multiply(gradients, select(apply("less_equal", 0, y), SELU_SCALE, add(y, SELU_SCALED_ALPHA)))


@lowering("SoftplusGrad", gain=COSTLY)
def softplus_grad(gradients: Tensor, x: Tensor) -> Tensor:
    return divide(gradients, add(apply("exp", apply("negative", x)), 1))


@lowering("SoftsignGrad", gain=COSTLY)
def softsign_grad(gradients: Tensor, x: Tensor) -> Tensor:
    denominator = add(apply("absolute", x), 1)
    return divide(gradients, multiply(denominator, denominator))


@lowering("BiasAdd", "BiasAddV1", dtypes=NUMBERS)
def bias_add(x: Tensor, bias: Tensor, *, data_format: str = "NHWC") -> Tensor:
    return add(x, bias if data_format == "NHWC" else reshape(bias, bias.shape + (1,) * (x.rank - 2)))


@lowering("BiasAddGrad", gain=COSTLY)
def bias_add_grad(gradients: Tensor, *, data_format: str, result_shape: tuple[int, ...]) -> Tensor:
    channel_axis = gradients.rank - 1 if data_format == "NHWC" else 1
    others = [axis for axis in range(gradients.rank) if axis != channel_axis]
    return reshape(reduce_axes("sum", gradients, others), result_shape)

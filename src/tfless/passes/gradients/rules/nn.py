"""Gradients of biases, softmaxes, losses, convolutions and pools."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from tfless.errors import UnimplementedError
from tfless.passes.gradients.rules.broadcasting import unbroadcast
from tfless.passes.gradients.table import gradient
from tfless.passes.gradients.terms import Term, apply, attrs_for, shape_of, zeros_like

Attrs = Mapping[str, Any]


def like(op: str, attrs: Attrs, *inputs: Any) -> Term:
    """Apply `op` with another op's strides, padding and so on."""
    return apply(op, *inputs, **attrs_for(op, attrs))


@gradient("BiasAdd", "BiasAddV1")
def bias_add(dy: Term, x: Term, bias: Term, *, data_format: str = "NHWC") -> tuple[Term, Term]:
    return dy, dy("BiasAddGrad", data_format=data_format)


@gradient("BiasAddGrad")
def bias_add_grad(dz: Term, dy: Term, *, data_format: str) -> Term:
    return zeros_like(dy)("BiasAdd", dz, data_format=data_format)


@gradient("Softmax")
def softmax(dy: Term, x: Term, *, y: Term) -> Term:
    return (dy - (dy * y).sum(-1, keep_dims=True)) * y


@gradient("LogSoftmax")
def log_softmax(dy: Term, x: Term, *, y: Term) -> Term:
    return dy - dy.sum(-1, keep_dims=True) * y("Exp")


def _logits(gradients: list[Term | None], logits: Term, slope: Term) -> Term:
    """A cross entropy's second output is its own `slope`: the softmax, less the labels."""
    d_loss, d_slope = gradients
    shares = [d_loss[:, None] * slope] if d_loss else []
    shares += [softmax(d_slope, logits, y=logits("Softmax"))] if d_slope else []
    return apply("AddN", shares) if len(shares) > 1 else shares[0]


@gradient("SparseSoftmaxCrossEntropyWithLogits", all_outputs=True)
def sparse_cross_entropy(
    gradients: list[Term | None], logits: Term, labels: Term, *, outputs: list[Term]
) -> Term:
    return _logits(gradients, logits, outputs[1])


@gradient("SoftmaxCrossEntropyWithLogits", all_outputs=True)
def cross_entropy(
    gradients: list[Term | None], logits: Term, labels: Term, *, outputs: list[Term]
) -> tuple[Term, Term]:
    d_loss, d_slope = gradients
    whole = logits("BroadcastTo", shape_of(outputs[1]))
    shares = [d_loss[:, None] * whole("LogSoftmax")] if d_loss else []
    d_labels = -apply("AddN", [*shares, d_slope] if d_slope else shares)
    return unbroadcast(_logits(gradients, whole, outputs[1]), logits, labels), unbroadcast(
        d_labels, labels, logits
    )


@gradient("CTCLoss")
def ctc_loss(dy: Term, logits: Term, *labels: Term, outputs: list[Term]) -> Term:
    return dy[:, None] * outputs[1]


def _convolution(forward: str, to_input: str, to_filter: str) -> None:
    """The three ops are the derivatives of one form that is linear in input, filter and output."""

    @gradient(forward)
    def of_forward(dy: Term, x: Term, filters: Term, *, attrs: Attrs) -> tuple[Term, Term]:
        return like(to_input, attrs, shape_of(x), filters, dy), like(
            to_filter, attrs, x, shape_of(filters), dy
        )

    @gradient(to_input)
    def of_to_input(
        dz: Term, sizes: Term, filters: Term, dy: Term, *, attrs: Attrs
    ) -> tuple[None, Term, Term]:
        return None, like(to_filter, attrs, dz, shape_of(filters), dy), like(forward, attrs, dz, filters)

    @gradient(to_filter)
    def of_to_filter(dz: Term, x: Term, sizes: Term, dy: Term, *, attrs: Attrs) -> tuple[Term, None, Term]:
        return like(to_input, attrs, shape_of(x), dz, dy), None, like(forward, attrs, x, dz)


_convolution("Conv2D", "Conv2DBackpropInput", "Conv2DBackpropFilter")
_convolution("Conv3D", "Conv3DBackpropInputV2", "Conv3DBackpropFilterV2")
_convolution(
    "DepthwiseConv2dNative", "DepthwiseConv2dNativeBackpropInput", "DepthwiseConv2dNativeBackpropFilter"
)


def _average_pool(forward: str, backward: str) -> None:
    gradient(forward)(lambda dy, x, *, attrs: like(backward, attrs, shape_of(x), dy))
    gradient(backward)(lambda dz, shape, dy, *, attrs: (None, like(forward, attrs, dz)))


_average_pool("AvgPool", "AvgPoolGrad")
_average_pool("AvgPool3D", "AvgPool3DGrad")


def _max_pool(forward: str, scatter: str, select: str) -> None:
    """`scatter` puts a value at each window's maximum, and `select` takes the one that is there."""

    @gradient(forward)
    def of_forward(dy: Term, x: Term, *window: Term, y: Term, attrs: Attrs) -> Term:
        return like(scatter, attrs, x, y, dy, *window)

    def other_way(op: str) -> Any:
        def rule(
            dz: Term, x: Term, y: Term, dy: Term, *window: Term, attrs: Attrs
        ) -> tuple[Term, Term, Term]:
            if attrs["padding"] == "EXPLICIT":
                raise UnimplementedError("the rule takes no explicit padding")
            return zeros_like(x), zeros_like(y), like(op, attrs, x, y, dz, *window)

        return rule

    gradient(scatter)(other_way(select))
    gradient(select)(other_way(scatter))


_max_pool("MaxPool", "MaxPoolGrad", "MaxPoolGradGrad")
_max_pool("MaxPoolV2", "MaxPoolGradV2", "MaxPoolGradGradV2")
_max_pool("MaxPool3D", "MaxPool3DGrad", "MaxPool3DGradGrad")

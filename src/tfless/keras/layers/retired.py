"""Layers that Keras 2 dropped."""

from __future__ import annotations

from collections.abc import Sequence

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import UnimplementedError
from tfless.keras.activations import activate
from tfless.keras.calling import apply_layer
from tfless.keras.config import Config
from tfless.keras.layers.core import matmul
from tfless.keras.members import members_of
from tfless.keras.table import layer
from tfless.keras.weights import Weights

_MERGES = {"sum": "Add", "mul": "Multiply", "ave": "Average", "max": "Maximum"}


@layer(
    "Merge",
    keys="mode mode_type concat_axis dot_axes layers arguments "
    "output_shape output_shape_type output_mask output_mask_type",
)
def merge(scope: Scope, config: Config, weights: Weights, inputs: Sequence[Operand]) -> Operand:
    """At the start of a Sequential, it holds the models whose outputs it merges."""
    if config.is_model:
        branches = members_of(config, weights).values()
        inputs = [apply_layer(scope, *branch, x) for branch, x in zip(branches, inputs, strict=True)]

    def apply(class_name: str, operands: Sequence[Operand], **items: object) -> Operand:
        return apply_layer(scope, config.make(class_name, **items), Weights.none(scope), operands)

    mode = config["mode"]
    if mode in _MERGES:
        return apply(_MERGES[mode], inputs)
    if mode == "concat":
        return apply("Concatenate", inputs, axis=config["concat_axis"])
    if mode not in ("dot", "cos"):
        raise UnimplementedError(f"its mode {mode!r:.40} is not supported")
    product = apply("Dot", inputs, axes=config["dot_axes"])
    if mode == "dot":
        return product
    left, right = (apply("Dot", [x, x], axes=config["dot_axes"]) for x in inputs)
    return (product / build(scope, "Maximum", build(scope, "Sqrt", left * right), 1e-7))[:, None]


@layer("Highway", keys="activation use_bias transform_bias")
def highway(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    y, gate = matmul(scope, x, weights.take("W")), matmul(scope, x, weights.take("W_carry"))
    if config.get("use_bias", True):
        y, gate = y + weights.take("b"), gate + weights.take("b_carry")
    share = build(scope, "Sigmoid", gate)
    return share * activate(scope, config, y) + (1 - share) * x


@layer("MaxoutDense", keys="units nb_feature use_bias")
def maxout_dense(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    kernel = weights.take("W", (config["nb_feature"], None, config["units"]))
    y: Operand = build(scope, "Einsum", [x, kernel], equation="bi,fio->bfo")
    if config.get("use_bias", True):
        y = y + weights.take("b")
    return build(scope, "Max", y, 1)


@layer("ParametricSoftplus", keys="shared_axes", keeps_mask=True)
def parametric_softplus(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    return weights.take("alphas") * build(scope, "Softplus", weights.take("betas") * x)


@layer("SReLU", keys="shared_axes", keeps_mask=True)
def s_shaped_relu(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    """The identity between two thresholds, and a line with a slope of its own beyond each."""
    left, left_slope = weights.take("t_left"), weights.take("a_left")
    right, right_slope = left + abs(weights.take("t_right")), weights.take("a_right")
    middle = build(scope, "Minimum", build(scope, "Maximum", x, left), right)
    below, above = build(scope, "Relu", left - x), build(scope, "Relu", x - right)
    return middle - left_slope * below + right_slope * above

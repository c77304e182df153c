"""Dense layers, embeddings and masking."""

from __future__ import annotations

from typing import Any

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.ir.dtypes import FLOAT32, INT32, INT64, from_name
from tfless.keras.activations import activate, keep_where
from tfless.keras.config import Config
from tfless.keras.table import layer
from tfless.keras.tensors import cast, rank_of, shape_of, with_mask
from tfless.keras.weights import Weights

_LORA = "lora_rank lora_alpha"
"""Keras adds the adapters to the kernel as it saves."""


@layer("Dense", keys=f"units activation use_bias {_LORA}", keeps_mask=True)
def dense(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    kernel = weights.take("kernel", (shape_of(x)[-1], config["units"]))
    return add_bias_and_activate(scope, config, weights, matmul(scope, x, kernel))


@layer("TernaryDense", keys="units threshold activation use_bias", keeps_mask=True)
def ternary_dense(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    kernel = weights.take("kernel", (shape_of(x)[-1], config["units"]), dtype=FLOAT32)
    mean_size = build(scope, "Mean", abs(kernel), [0, 1])
    threshold = config.get("threshold")
    is_kept = abs(kernel) > (0.5 * mean_size if threshold is None else threshold)
    signs = keep_where(scope, is_kept, build(scope, "Sign", kernel))
    y = matmul(scope, x, cast(scope, signs, config.compute_dtype))
    if threshold is None:
        y = y * cast(scope, mean_size, y.dtype)
    return add_bias_and_activate(scope, config, weights, y)


@layer("EinsumDense", keys=f"equation output_shape activation bias_axes {_LORA}")
def einsum_dense(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    kernel = weights.take("kernel")
    y: Operand = build(scope, "Einsum", [cast(scope, x, kernel.dtype), kernel], equation=config["equation"])
    if config.get("bias_axes") is not None:
        y = y + weights.take("bias")
    return activate(scope, config, y, weights=weights)


@layer("Embedding", keys=f"input_dim output_dim mask_zero input_length dropout {_LORA}", casts=False)
def embedding(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    shape = (config["input_dim"], config["output_dim"])
    table = weights.take("embeddings", shape, dtype=weights.variable_dtype)
    rows = x if x.dtype == INT64 else cast(scope, x, INT32)
    if config.is_keras3:
        rows = build(scope, "SelectV2", rows < 0, rows + config["input_dim"], rows)
    y = cast(scope, build(scope, "GatherV2", table, rows, 0), weights.compute_dtype)
    return with_mask(y, build(scope, "NotEqual", x, 0) if config.get("mask_zero") else None)


@layer(
    "ReversibleEmbedding",
    keys=f"input_dim output_dim mask_zero tie_weights reverse_dtype logit_soft_cap {_LORA}",
    casts=False,
)
def reversible_embedding(
    scope: Scope, config: Config, weights: Weights, x: Operand, reverse: bool = False
) -> Operand:
    shape = (config["input_dim"], config["output_dim"])
    table = weights.take("embeddings", shape)
    if config.get("tie_weights", True):
        kernel: Operand = build(scope, "Transpose", table, [1, 0])
    else:
        kernel = weights.take("reverse_embeddings", shape[::-1])
    if not reverse:
        return embedding(scope, config, weights, x)
    if config.get("reverse_dtype"):
        kernel = cast(scope, kernel, from_name(config["reverse_dtype"]))
    logits = matmul(scope, x, kernel)
    if (cap := config.get("logit_soft_cap")) is None:
        return logits
    return build(scope, "Tanh", logits / cap) * cap


@layer("Masking", keys="mask_value")
def masking(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    x = cast(scope, x, weights.compute_dtype)
    mask = build(scope, "Any", build(scope, "NotEqual", x, config["mask_value"]), -1)
    return with_mask(keep_where(scope, mask[..., None], x), mask)


@layer("Identity", "ActivityRegularization", "Layer", "InputLayer", keys="l1 l2")
def identity(scope: Scope, config: Config, weights: Weights, inputs: Any) -> Any:
    return inputs


def matmul(scope: Scope, x: Operand, kernel: Operand) -> Operand:
    """The product of the last axis of `x` with a matrix, in the matrix's dtype."""
    op = "MatMul" if rank_of(x) == 2 else "BatchMatMulV2"
    return build(scope, op, cast(scope, x, kernel.dtype), kernel)


def add_bias(scope: Scope, config: Config, weights: Weights, y: Operand) -> Operand:
    if not config.get("use_bias", True):
        return y
    return build(scope, "BiasAdd", y, weights.take("bias", shape_of(y)[-1:]))


def add_bias_and_activate(scope: Scope, config: Config, weights: Weights, y: Operand) -> Operand:
    return activate(scope, config, add_bias(scope, config, weights, y), weights=weights)

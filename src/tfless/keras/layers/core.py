"""Dense layers and embeddings."""

from __future__ import annotations

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.ir.dtypes import INT32, INT64
from tfless.keras.activations import activate
from tfless.keras.config import Config
from tfless.keras.table import layer
from tfless.keras.tensors import cast, rank_of, shape_of, with_mask
from tfless.keras.weights import Weights


@layer("Dense", keys="units activation use_bias", keeps_mask=True)
def dense(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    kernel = weights.take("kernel", (shape_of(x)[-1], config["units"]))
    y = build(scope, "MatMul" if rank_of(x) == 2 else "BatchMatMulV2", cast(scope, x, kernel.dtype), kernel)
    if config.get("use_bias", True):
        y = build(scope, "BiasAdd", y, weights.take("bias", (config["units"],)))
    return activate(scope, config, y)


@layer("Embedding", keys="input_dim output_dim mask_zero input_length")
def embedding(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    table = weights.take("embeddings", (config["input_dim"], config["output_dim"]))
    y = build(scope, "GatherV2", table, x if x.dtype == INT64 else cast(scope, x, INT32), 0)
    return with_mask(y, build(scope, "NotEqual", x, 0) if config.get("mask_zero") else None)


@layer("Masking", keys="mask_value")
def masking(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    mask = build(scope, "Any", build(scope, "NotEqual", x, config["mask_value"]), -1)
    return with_mask(x * cast(scope, mask, x.dtype)[..., None], mask)

"""The layers of Keras 2's `layers.experimental` that have no other home."""

from __future__ import annotations

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.builder.tables import StaticTable
from tfless.ir.dtypes import FLOAT32, INT64, STRING
from tfless.keras.config import Config
from tfless.keras.table import layer
from tfless.keras.tensors import cast, shape_of
from tfless.keras.weights import Weights


@layer("RandomFourierFeatures", keys="output_dim scale")
def random_fourier_features(scope: Scope, config: Config, weights: Weights, x: Operand) -> Operand:
    width = config["output_dim"]
    scale = weights.take("kernel_scale", (1,), dtype=FLOAT32)
    kernel = weights.take("unscaled_kernel", (shape_of(x)[-1], width), trainable=False, dtype=FLOAT32)
    bias = weights.take("bias", (width,), trainable=False, dtype=FLOAT32)
    return build(scope, "Cos", build(scope, "MatMul", cast(scope, x, FLOAT32), kernel / scale) + bias)


def _positions(scope: Scope, weights: Weights, x: Operand, unknown: int) -> Operand:
    """The first two weights count the tokens that were seen, from which training renews the vocabulary."""
    weights.take_array("vocabulary_table_keys")
    weights.take_array("vocabulary_table_values")
    tokens = weights.take_array("vocabulary", (None,))
    firsts = {token: position for position, token in reversed(list(enumerate(tokens.tolist())))}
    table = StaticTable(scope, list(firsts), list(firsts.values()), unknown)
    return table.lookup(x if x.dtype == STRING else cast(scope, x, INT64))


@layer("DynamicLookup", keys="vocabulary_size initial_vocabulary eviction_policy", casts=False)
def dynamic_lookup(
    scope: Scope, config: Config, weights: Weights, x: Operand, learn_vocab: bool = True
) -> Operand:
    return _positions(scope, weights, x, config["vocabulary_size"])


@layer(
    "DynamicEmbedding",
    keys="input_dim output_dim input_length num_oov_indices initial_vocabulary eviction_policy",
    casts=False,
)
def dynamic_embedding(
    scope: Scope, config: Config, weights: Weights, x: Operand, learn_vocab: bool = True
) -> Operand:
    table = weights.child("embedding_layer").take("embeddings", (config["input_dim"], config["output_dim"]))
    unknown = config["input_dim"] - config["num_oov_indices"]
    return build(
        scope, "GatherV2", table, _positions(scope, weights.child("dynamic_lookup_layer"), x, unknown), 0
    )

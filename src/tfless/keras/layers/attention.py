"""Attention layers."""

from __future__ import annotations

import math
import string
from collections.abc import Sequence
from enum import Enum, auto
from functools import reduce
from typing import Any

import numpy as np

from tfless.builder.arguments import build
from tfless.builder.operands import Operand
from tfless.builder.scope import Scope
from tfless.errors import UnimplementedError
from tfless.ir.dtypes import BOOL, FLOAT32
from tfless.keras.config import Config
from tfless.keras.layers.cells import refuse_dropout
from tfless.keras.table import layer
from tfless.keras.tensors import (
    Masked,
    cast,
    flatten,
    mask_of,
    rank_of,
    shape_of,
    size_of,
    sizes_of,
    with_mask,
)
from tfless.keras.weights import Weights


class Exclusion(Enum):
    """How a masked score is left out. They differ only for a query that may attend to nothing."""

    LOWERED = auto()
    """A large number is taken from it."""
    REPLACED = auto()
    """It becomes the same very low number as the others, so that all of them count alike."""
    ZEROED = auto()
    """Its weight is zero."""


def _softmax(
    scope: Scope, scores: Operand, mask: Operand | None, exclusion: Exclusion, axes: int = 1
) -> Operand:
    """Over the last few axes."""
    lowest = -3e4 if scores.dtype == np.float16 else -1e9
    if mask is not None and exclusion is Exclusion.LOWERED:
        scores = scores + (1 - cast(scope, mask, scores.dtype)) * lowest
    elif mask is not None:
        mask = cast(scope, mask, BOOL)
        scores = build(scope, "SelectV2", mask, scores, lowest)
    if axes == 1:
        shares = build(scope, "Softmax", scores)
    else:
        sizes = sizes_of(scope, scores)
        rows = build(scope, "Reshape", scores, [*sizes[:-axes], math.prod(sizes[-axes:])])
        shares = build(scope, "Reshape", build(scope, "Softmax", rows), sizes)
    return (
        shares
        if mask is None or exclusion is not Exclusion.ZEROED
        else build(scope, "SelectV2", mask, shares, 0)
    )


def _lags(scope: Scope, query: Operand, value: Operand, axis: int) -> Operand:
    """For each query and each value, how many steps before the query the value lies."""
    rows, columns = (build(scope, "Range", 0, size_of(scope, x, axis), 1) for x in (query, value))
    return (rows[:, None] - columns)[None]


def _all_of(scope: Scope, masks: Sequence[Operand | None]) -> Operand | None:
    """A lone mask stays as it is, since Keras 2 lets its numbers weigh the scores."""
    given = [mask for mask in masks if mask is not None]
    return reduce(lambda a, b: cast(scope, a, BOOL) & cast(scope, b, BOOL), given) if given else None


def _require_keras_own(config: Config, key: str) -> None:
    """Many authors wrote their own layers under these names, and HDF5 does not record a class's module."""
    if key not in config:
        raise UnimplementedError(
            f"it has no {key!r}, so it is a class of the author's; write it as "
            f"custom_objects={{{config.class_name!r}: lambda scope, config, weights, inputs: ...}}"
        )


def _pair_sums(query: Operand, key: Operand) -> Operand:
    return query[..., None, :] + key[..., None, :, :]


def _scores(scope: Scope, config: Config, weights: Weights, query: Operand, key: Operand) -> Operand:
    if config.class_name == "AdditiveAttention":
        terms: Operand = build(scope, "Tanh", _pair_sums(query, key))
        if config.get("use_scale", True):
            terms = terms * weights.take("scale", shape_of(query)[-1:])
        return build(scope, "Sum", terms, -1)
    is_dot = config.get("score_mode", "dot") == "dot"
    terms = build(scope, "BatchMatMulV2", query, key, adj_y=True) if is_dot else _pair_sums(query, key)
    if config.get("use_scale"):
        terms = terms * weights.take("scale", ())
    if is_dot:
        return terms
    return weights.take("concat_score_weight", ()) * build(scope, "Sum", build(scope, "Tanh", terms), -1)


@layer("Attention", "AdditiveAttention", keys="use_scale score_mode dropout causal rng_type")
def attention(
    scope: Scope,
    config: Config,
    weights: Weights,
    inputs: Sequence[Operand],
    mask: Any = None,
    training: bool = False,
    return_attention_scores: bool = False,
    use_causal_mask: bool = False,
) -> Any:
    _require_keras_own(config, "use_scale")
    refuse_dropout(config, training)
    query, value, key = inputs[0], inputs[1], inputs[-1]
    query_mask, value_mask = mask[:2] if mask else (None, None)
    is_causal = use_causal_mask or config.get("causal")
    if value_mask is not None and (rank_of(value_mask) == 2 or is_causal or not config.is_keras3):
        value_mask = value_mask[..., None, :]
    allowed = _all_of(scope, [value_mask, _lags(scope, query, value, -2) >= 0 if is_causal else None])
    exclusion = Exclusion.ZEROED if config.version >= (3, 16) else Exclusion.LOWERED
    shares = _softmax(scope, _scores(scope, config, weights, query, key), allowed, exclusion)
    y: Operand = build(scope, "BatchMatMulV2", shares, value)
    if query_mask is not None:
        y = with_mask(build(scope, "SelectV2", cast(scope, query_mask, BOOL)[..., None], y, 0), query_mask)
    return [y, shares] if return_attention_scores else y


def _project(
    scope: Scope, config: Config, weights: Weights, role: str, x: Operand, summed: int, shape: Sequence[int]
) -> Operand:
    """A dense layer from the last `summed` axes to axes of `shape`."""
    own = weights.child(f"{role}_dense", f"_{role}_dense", name="attention_output" if summed == 2 else role)
    kernel = own.take("kernel", (*shape_of(x)[-summed:], *shape))
    letters = string.ascii_lowercase[: rank_of(x) + len(shape)]
    kept, taken, made = letters[: rank_of(x) - summed], letters[: rank_of(x)], letters[rank_of(x) :]
    equation = f"{taken},{taken[-summed:]}{made}->{kept}{made}"
    y = build(scope, "Einsum", [cast(scope, x, kernel.dtype), kernel], equation=equation)
    return y + own.take("bias", shape) if config.get("use_bias", True) else y


def _equations(rank: int, axes: Sequence[int]) -> tuple[str, str]:
    """For the scores, and for the sum of the values. The last axes are the heads and their width."""
    query = string.ascii_lowercase[:rank]
    key = "".join(letter.upper() if axis in axes else letter for axis, letter in enumerate(query))
    batch = "".join(letter for axis, letter in enumerate(query[:-1]) if axis not in axes)
    scores = batch + "".join(letters[axis] for letters in (query, key) for axis in axes)
    return f"{query},{key}->{scores}", f"{scores},{key}->{query}"


def _exclusion(config: Config, is_fusable: bool) -> Exclusion:
    """Keras 3 has a fused routine, which it uses where there is no dropout and no use for the scores."""
    if config.get("softmax_robust_masking") or (config.version >= (3, 7) and is_fusable):
        return Exclusion.REPLACED
    return Exclusion.ZEROED if config.version >= (3, 10) else Exclusion.LOWERED


def _step_masks(config: Config, operands: Sequence[Any], given: Sequence[Any]) -> list[Operand | None]:
    """The masks of the query, the value and the key."""
    if config.version < (2, 10):
        return [None] * len(operands)
    masks = [mask_of(x) if mask is None else mask for x, mask in zip(operands, given)]
    if config.class_name == "MultiHeadAttention" and config.version >= (3, 8):
        # This layer takes the masks off its inputs, so that later layers do not see them there.
        masks[0] = mask_of(operands[0])
        for x in operands:
            if isinstance(x, Masked):
                x.mask = None
    return masks


@layer(
    "MultiHeadAttention",
    "GroupedQueryAttention",
    "GroupQueryAttention",
    keys="""num_heads key_dim value_dim num_query_heads num_key_value_heads head_dim dropout use_bias use_gate
        output_shape attention_axes sliding_window flash_attention softmax_robust_masking query_shape
        key_shape value_shape""",
)
def multi_head_attention(
    scope: Scope,
    config: Config,
    weights: Weights,
    query: Operand,
    value: Operand,
    key: Operand | None = None,
    query_mask: Operand | None = None,
    value_mask: Operand | None = None,
    key_mask: Operand | None = None,
    attention_mask: Any = None,
    return_attention_scores: bool = False,
    training: bool = False,
    use_causal_mask: bool = False,
) -> Any:
    _require_keras_own(config, "key_dim" if config.class_name == "MultiHeadAttention" else "head_dim")
    refuse_dropout(config, training)
    query_mask, *source_masks = _step_masks(config, [query, value, key], [query_mask, value_mask, key_mask])
    masks = [None if query_mask is None else query_mask[..., None]]
    masks += [mask[..., None, :] for mask in source_masks if mask is not None]
    if use_causal_mask:
        masks.append(_lags(scope, query, value, 1) >= 0)
    if config.get("sliding_window"):
        masks.append(abs(_lags(scope, query, value, 1)) < config["sliding_window"])
    if attention_mask is not None and not isinstance(attention_mask, Operand):
        attention_mask = scope.constant(attention_mask)
    allowed = _all_of(scope, [*masks, attention_mask])

    heads = config.get("num_heads") or config["num_query_heads"]
    shared_heads = config.get("num_key_value_heads") or heads
    width = config.get("key_dim") or config["head_dim"]
    value_width = config.get("value_dim") or width
    queries = _project(scope, config, weights, "query", query, 1, (heads, width))
    keys = _project(scope, config, weights, "key", value if key is None else key, 1, (shared_heads, width))
    gate = None
    if config.get("use_gate"):
        gate = _project(scope, config, weights, "gate", query, 1, (heads, value_width))
    values = _project(scope, config, weights, "value", value, 1, (shared_heads, value_width))
    if shared_heads != heads:
        groups = np.arange(heads, dtype=np.int32) // (heads // shared_heads)
        keys, values = (build(scope, "GatherV2", x, groups, 2) for x in (keys, values))

    y, shares = _attend(scope, config, queries, keys, values, allowed, return_attention_scores)
    if gate is not None:
        y = y * build(scope, "Sigmoid", gate)
    output_shape = flatten(config.get("output_shape") or shape_of(query)[-1])
    y = with_mask(_project(scope, config, weights, "output", y, 2, output_shape), query_mask)
    return [y, shares] if return_attention_scores else y


def _attend(
    scope: Scope,
    config: Config,
    queries: Operand,
    keys: Operand,
    values: Operand,
    allowed: Operand | None,
    shows_scores: bool,
) -> tuple[Operand, Operand]:
    """For each head, the weighted sums of the values, and the weights."""
    rank, listed = rank_of(queries), config.get("attention_axes")
    axes = list(range(1, rank - 2)) if listed is None else [axis % (rank - 1) for axis in flatten(listed)]
    score_equation, sum_equation = _equations(rank, axes)
    scale = 1 / math.sqrt(size_of(scope, queries, -1))
    scores: Operand = build(scope, "Einsum", [queries * scale, keys], equation=score_equation)
    if allowed is not None and config.get("softmax_robust_masking"):
        allowed = cast(scope, allowed, FLOAT32) > 0.5
    while allowed is not None and rank_of(allowed) < rank_of(scores):
        allowed = build(scope, "ExpandDims", allowed, -2 * len(axes) - 1)
    is_fusable = config.is_keras3 and rank == 4 and not config.get("dropout") and not shows_scores
    if is_fusable and scores.dtype.itemsize < FLOAT32.itemsize:
        scores = cast(scope, scores, FLOAT32)
    shares = cast(
        scope, _softmax(scope, scores, allowed, _exclusion(config, is_fusable), len(axes)), values.dtype
    )
    return build(scope, "Einsum", [shares, values], equation=sum_equation), shares

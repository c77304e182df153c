"""Shape rules for the ops that sample."""

from __future__ import annotations

from collections.abc import Sequence

from tfless.ir.facts import Fact, Shape, refine
from tfless.kernels.checks import axis_index, require
from tfless.kernels.sampling.approximate import result_length
from tfless.kernels.sampling.pools import pooled_length
from tfless.passes.inference import shape_rule
from tfless.passes.shapes.array.dims import ranked, replaced
from tfless.passes.shapes.nn import agree
from tfless.passes.shapes.random import given_shape

shape_rule(
    "ParameterizedTruncatedNormal", "StatelessParameterizedTruncatedNormal", "StatelessRandomGammaV2",
    "StatelessRandomGammaV3", "StatelessRandomPoisson", "StatelessRandomBinomial",
)(given_shape)  # fmt: skip


@shape_rule("RandomGamma", "RandomPoissonV2")
def samples_of_each(shape: Fact, parameter: Fact) -> Shape:
    sizes = given_shape(shape)
    return None if sizes is None or parameter.shape is None else sizes + parameter.shape


@shape_rule("RandomIndexShuffle")
def index_shuffle(index: Fact, seeds: Fact, max_index: Fact) -> Shape:
    shapes = [index.shape, seeds.shape and seeds.shape[:-1], max_index.shape]
    if lengths := [shape[0] for shape in shapes if shape]:
        return (agree(*lengths),)
    return None if None in shapes else ()


@shape_rule(
    "UniformCandidateSampler", "LogUniformCandidateSampler", "FixedUnigramCandidateSampler",
    "AllCandidateSampler",
)  # fmt: skip
def candidates(true_classes: Fact, *, num_true: int, num_sampled: int) -> tuple[Shape, ...]:
    return (num_sampled,), refine(true_classes.shape, (None, num_true)), (num_sampled,)


@shape_rule(
    "SampleDistortedBoundingBox", "SampleDistortedBoundingBoxV2", "StatelessSampleDistortedBoundingBox"
)
def distorted_box(image_size: Fact, boxes: Fact, *others: Fact) -> tuple[Shape, ...]:
    refine(image_size.shape, (3,))
    refine(boxes.shape, (None, None, 4))
    return (3,), (3,), (1, 1, 4)


@shape_rule("FractionalAvgPool", "FractionalMaxPool")
def fractional_pool(x: Fact, *, pooling_ratio: Sequence[float]) -> tuple[Shape, ...]:
    require(len(pooling_ratio) == 4, "pooling_ratio must be 4 numbers")
    batch, *lengths, channels = ranked(x, 4, "the input")
    pooled = [None if n is None else pooled_length(n, ratio) for n, ratio in zip(lengths, pooling_ratio[1:])]
    rows, columns = ((None if count is None else count + 1,) for count in pooled)
    return (batch, *pooled, channels), rows, columns


@shape_rule("ApproxTopK")
def approximate_top_k(
    x: Fact,
    *,
    k: int,
    reduction_dimension: int,
    recall_target: float,
    reduction_input_size_override: int,
    aggregate_to_topk: bool,
) -> tuple[Shape, Shape]:
    if x.shape is None:
        return None, None
    rank, count = len(x.shape), k if aggregate_to_topk else None
    axis = axis_index(reduction_dimension, rank, "reduction_dimension")
    if (length := x.shape[axis]) is not None:
        count = result_length(
            length, rank, k, recall_target, reduction_input_size_override, aggregate_to_topk
        )
    return (replaced(x.shape, axis, count),) * 2

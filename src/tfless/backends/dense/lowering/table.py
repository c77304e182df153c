"""The table of lowerings: what each TensorFlow op means in the dense IR.

A lowering has its kernel's signature, with a `Tensor` for each input. An input that it lists as `static`
comes as a number or nested lists, whose entries may be symbols. It may also ask for the keywords `attrs`, for
all the attributes, and `result_shape`, for its first output's shape as the shape rule infers it.

It raises `Unsupported` to leave its node to the kernel. It may assume that the kernel has accepted the inputs
at hand, and that the shape rule holds. Other sizes for which the kernel would fail it must `require` away.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar

from tfless.kernels.registry import keywords_of

F = TypeVar("F", bound=Callable[..., Any])
DTypeNames: TypeAlias = frozenset[str]

HALVES = frozenset({"float16", "bfloat16"})
"""These are widened to float32, and each result is rounded as TensorFlow's would be."""
FLOATS = HALVES | {"float32"}
INTEGERS = frozenset({"int32", "int64"})
NUMBERS = FLOATS | INTEGERS
COMPARABLE = NUMBERS | {"bool"}
MOVABLE = COMPARABLE | {"int8", "uint8", "int16", "uint16"}
COMPLEX = frozenset({"float32", "complex64"})
CONTAINERS = MOVABLE | {"variant", "resource"}

FREE, CHEAP, COSTLY, HEAVY = 0, 1, 3, 8
"""What a region stands to gain on an op, in units of one element-wise NumPy call."""

TAKES_EMPTY_INPUTS = frozenset(
    {"Concat", "ConcatV2", "FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"}
)
"""Any other op is left to its kernel if it reads an empty tensor."""
STARTS_EXCESS_PRECISION = frozenset(
    {"MatMul", "BatchMatMulV2", "Einsum", "Conv2D", "Conv3D", "DepthwiseConv2dNative"}
)
KEEPS_EXCESS_PRECISION = frozenset({
    "Add", "AddV2", "BiasAdd", "FusedBatchNormV3", "Mul", "Relu", "Relu6", "Reshape", "Squeeze", "Sub",
})  # fmt: skip
"""A product of halves is rounded only after its bias, its scale and its Relu, so that they fuse with it."""


class Lowering(NamedTuple):
    function: Callable[..., Any]
    keywords: tuple[str, ...]
    dtypes: DTypeNames
    """What the attribute T may be. Other inputs and outputs may also be anything movable."""
    static: tuple[str, ...]
    gain: int
    is_exact: bool
    """It makes no new floats, so a half's results need no rounding."""
    reads_only_shapes: bool
    may_decline: bool
    """It can fail on its data, so it runs even if only its shape is needed."""


LOWERINGS: dict[str, Lowering] = {}


def lowering(
    *ops: str,
    dtypes: DTypeNames = FLOATS,
    static: str = "",
    gain: int = CHEAP,
    exact: bool = False,
    reads_only_shapes: bool = False,
    may_decline: bool = False,
) -> Callable[[F], F]:
    def register(function: F) -> F:
        names = tuple(static.split())
        entry = Lowering(
            function, keywords_of(function), dtypes, names, gain, exact, reads_only_shapes, may_decline
        )
        LOWERINGS.update(dict.fromkeys(ops, entry))
        return function

    return register


def move(*ops: str, static: str = "", gain: int = CHEAP, **traits: bool) -> Callable[[F], F]:
    """Register the lowering of an op that only rearranges elements."""
    return lowering(*ops, dtypes=MOVABLE, static=static, gain=gain, exact=True, **traits)


def axis_of(axis: Any, rank: int) -> int:
    """Counted from the start. It may be given as a tensor of one entry, of any rank."""
    return axis_of(axis[0], rank) if isinstance(axis, list) else int(axis) % rank


def axes_of(axes: Any, rank: int) -> list[int]:
    """From a scalar or from nested lists."""
    if not isinstance(axes, list):
        return [axis_of(axes, rank)]
    return [axis for entry in axes for axis in axes_of(entry, rank)]

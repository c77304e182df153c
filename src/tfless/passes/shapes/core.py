"""Shape rules: constants, identities and control flow."""

from __future__ import annotations

from functools import reduce

from tfless.ir.dtypes import Array, DType
from tfless.ir.facts import Fact, Shape, refine, relax
from tfless.kernels.core import basics
from tfless.passes.inference import shape_rule


@shape_rule(*(basics.IDENTITIES - {"PlaceholderWithDefault"}), "IdentityN")
def identity(tensor: Fact) -> Fact:
    return tensor


@shape_rule("Const", "HostConst")
def const(*, value: Array, dtype: DType) -> Fact:
    return Fact(dtype, value.shape, basics.const(value=value, dtype=dtype))


@shape_rule("Placeholder", "PlaceholderV2", "PlaceholderWithDefault", "FakeParam", declared=True)
def placeholder(*default: Fact, shape: Shape) -> Shape:
    return shape


@shape_rule("EnsureShape")
def ensure_shape(tensor: Fact, *, shape: Shape) -> Shape:
    return refine(tensor.shape, shape)


@shape_rule("ToBool", "_CaseIndex", "Timestamp")
def scalar(*inputs: Fact) -> Shape:
    return ()


@shape_rule("_SwitchPredicate")
def switch_predicate(predicate: Fact) -> Shape:
    return refine(predicate.shape, ())


@shape_rule("Enter", "RefEnter", "Exit", "RefExit", "NextIteration", "RefNextIteration", declared=True)
def across_frames(data: Fact) -> Fact:
    return Fact(data.dtype, data.shape, content=data.content)


@shape_rule("Switch", "RefSwitch", declared=True)
def switch(data: Fact, predicate: Fact) -> tuple[Fact, Fact]:
    refine(predicate.shape, ())
    return across_frames(data), across_frames(data)


@shape_rule("Merge", "RefMerge", declared=True)
def merge(inputs: list[Fact]) -> tuple[Fact, Shape]:
    shape = reduce(relax, (fact.shape for fact in inputs))
    return Fact(inputs[0].dtype, shape, content=inputs[0].content), ()

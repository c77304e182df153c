"""Turns a pure function of one element into a function of many, stacked along a new first axis.

The new function fails whenever the old one would for any of the elements. It may also fail where the
old one would not, since its caller then takes the elements one by one.

A rule is shown a node of which some input is stacked, and whose outputs have full static shapes. It
returns the stacked outputs, or None if it cannot.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from tfless.ir.blocks import constant, operands, parameter, with_facts
from tfless.ir.dtypes import INT32, is_opaque
from tfless.ir.facts import Fact, Shape, compatible, element_count
from tfless.ir.graph import Block, Node, Value
from tfless.kernels.registry import Effect, effect_of

_SMALL = 256
_MOST_GROWTH = 4
"""No value may be larger than both `_SMALL` and this many times the element, or a stack might not fit."""


def vectorize(block: Block, blocked: int) -> Block | None:
    """The block with a new first axis on its first `blocked` parameters and all its results."""
    if not blocked or not all(_is_repeatable(node, block) for node in block.nodes):
        return None
    largest = max(element_count(param.fact.shape) or 0 for param in block.params[:blocked])
    limit = max(_SMALL, _MOST_GROWTH * largest)

    def fits(value: Value) -> bool:
        return not is_opaque(value.dtype) and 0 < (element_count(value.fact.shape) or 0) <= limit

    if not all(map(fits, [*block.params[:blocked], *block.results])):
        return None
    stacker = _Stacker(block.params[:blocked])
    for node in block.nodes:
        if not any(map(stacker.varies, operands(node))):
            stacker.nodes.append(node)
            continue
        rule = _RULES.get(node.op) if all(map(fits, node.outputs)) else None
        if rule is None or (outputs := rule(stacker, node)) is None:
            return None
        stacker.stacks.update(zip(node.outputs, outputs, strict=True))
    results = [stacker.stacked(value) for value in block.results]
    return Block([*map(stacker.get, block.params)], stacker.nodes, results)


def _is_repeatable(node: Node, block: Block) -> bool:
    """Pure, or a lookup in a table that is passed in: the caller sees to it that the table is immutable."""
    if node.op == "LookupTableFindV2":
        return node.inputs[0] in block.params
    return effect_of(node) is Effect.PURE


def _stacked_fact(fact: Fact) -> Fact:
    return Fact(fact.dtype, (None, *_shape_in(fact)))


def _shape_in(fact: Fact) -> tuple[Any, ...]:
    assert fact.shape is not None
    return fact.shape


def _shape(value: Value) -> tuple[Any, ...]:
    return _shape_in(value.fact)


def _integers(items: Any, like: Value | None = None) -> Value:
    return constant(np.array(items, INT32 if like is None else like.dtype))


class _Stacker:
    """Builds the new block. Its methods take values of the old block, and give values of the new."""

    def __init__(self, params: Sequence[Value]) -> None:
        self.stacks = {param: parameter(param.node.name, _stacked_fact(param.fact)) for param in params}
        self.nodes: list[Node] = []
        self._first = self.stacks[params[0]]

    def varies(self, value: Value) -> bool:
        return value in self.stacks

    def only(self, node: Node, position: int = 0) -> bool:
        """Whether no other input of the node varies."""
        return not any(self.varies(value) for place, value in enumerate(node.inputs) if place != position)

    def get(self, value: Value) -> Value:
        return self.stacks.get(value, value)

    def redo(
        self, node: Node, inputs: Sequence[Value] | None = None, op: str = "", **attrs: Any
    ) -> list[Value]:
        """The node again, on stacks, with whatever is given changed."""
        inputs = [*map(self.get, node.inputs)] if inputs is None else inputs
        made = Node(node.name, op or node.op, inputs, attrs if op else {**node.attrs, **attrs})
        made.pinned = node.pinned
        self.nodes.append(with_facts(made, [*map(_stacked_fact, node.facts)]))
        return made.outputs

    def reshaped(self, value: Value, shape: tuple[int, ...]) -> Value:
        """A varying value, with each element given the shape."""
        if shape == _shape(value):
            return self.stacks[value]
        inputs = [self.stacks[value], _integers([-1, *shape])]
        return self._emit("Reshape", inputs, Fact(value.dtype, (None, *shape)), T=value.dtype)

    def aligned(self, value: Value, rank: int) -> Value:
        """The value, ready to broadcast against stacks of elements of that rank."""
        if not self.varies(value):
            return value
        return self.reshaped(value, (1,) * (rank - len(_shape(value))) + _shape(value))

    def stacked(self, value: Value, shape: Shape = None) -> Value:
        """A stack even if the value does not vary, with each element broadcast to any shape given."""
        sizes: tuple[Any, ...] = _shape(value) if shape is None else shape
        if self.varies(value) and sizes == _shape(value):
            return self.stacks[value]
        first, vector = self._first, Fact(INT32, (None,))
        whole = self._emit("Shape", [first], vector, T=first.dtype)
        count = self._emit("Slice", [whole, _integers([0]), _integers([1])], vector, T=INT32, Index=INT32)
        target = self._emit("ConcatV2", [count, _integers(sizes), _integers(0)], vector, T=INT32, N=2)
        inputs = [self.aligned(value, len(sizes)), target]
        return self._emit("BroadcastTo", inputs, Fact(value.dtype, (None, *sizes)), T=value.dtype)

    def _emit(self, op: str, inputs: Sequence[Value], fact: Fact, **attrs: Any) -> Value:
        node = with_facts(Node(f"stacking/{op}_{len(self.nodes)}", op, inputs, attrs), [fact])
        self.nodes.append(node)
        return Value(node, 0)


_Outputs: TypeAlias = Sequence[Value] | None
_Rule: TypeAlias = Callable[[_Stacker, Node], _Outputs]
_RULES: dict[str, _Rule] = {}


def _rule(ops: str) -> Callable[[_Rule], _Rule]:
    def register(function: _Rule) -> _Rule:
        _RULES.update(dict.fromkeys(ops.split(), function))
        return function

    return register


def _output_shape(node: Node) -> tuple[Any, ...]:
    return _shape_in(node.facts[0])


def _shifted(axes: Any, rank: int) -> Any:
    """The axes of a stack that match those of its elements, or None unless they are constant and valid."""
    if axes is None or np.any((axes < -rank) | (axes >= rank)):
        return None
    return np.where(axes < 0, axes + rank, axes) + 1


@_rule("""
    Abs Acos Acosh Angle AsString Asin Asinh Atan Atanh BesselI0e BesselI1e Bucketize Cast Ceil CheckNumerics
    ComplexAbs Conj Cos Cosh DecodeBase64 Digamma Elu EncodeBase64 Erf Erfc Exp Expm1 Floor Identity Imag
    Invert IsFinite IsInf IsNan LeakyRelu Lgamma Log Log1p LogicalNot Neg OnesLike PopulationCount Real
    Reciprocal RegexFullMatch RegexReplace Relu Relu6 Rint Round Rsqrt Selu Sigmoid Sign Sin Sinh Softplus
    Softsign Sqrt Square StaticRegexFullMatch StaticRegexReplace StringLength StringLower StringStrip
    StringToHashBucket StringToHashBucketFast StringToHashBucketStrong StringToNumber StringUpper Substr Tan
    Tanh ZerosLike
""")
def _entry_by_entry(stacker: _Stacker, node: Node) -> _Outputs:
    has_scalar_settings = stacker.only(node) and all(value.fact.shape == () for value in node.inputs[1:])
    return stacker.redo(node) if has_scalar_settings else None


@_rule("""
    Add AddV2 Atan2 BitwiseAnd BitwiseOr BitwiseXor Complex Div DivNoNan Equal FloorDiv FloorMod Greater
    GreaterEqual LeftShift Less LessEqual LogicalAnd LogicalOr Maximum Minimum Mod Mul MulNoNan NotEqual Pow
    RealDiv RightShift SelectV2 SquaredDifference Sub TruncateDiv TruncateMod Xdivy Xlog1py Xlogy
""")
def _broadcasting(stacker: _Stacker, node: Node) -> _Outputs:
    rank = len(_output_shape(node))
    ranks = [value.fact.rank for value in node.inputs]
    if any(found is None or found > rank for found in ranks):
        return None
    if not node.attrs.get("incompatible_shape_error", True):
        return stacker.redo(
            node, [stacker.aligned(x, rank) for x in node.inputs], incompatible_shape_error=True
        )
    return stacker.redo(node, [stacker.aligned(value, rank) for value in node.inputs])


@_rule("AddN ClipByValue Select StringJoin")
def _same_shapes(stacker: _Stacker, node: Node) -> _Outputs:
    """The rule for ops whose inputs have the output's shape, or in some places are scalars."""
    shape, count = _output_shape(node), len(node.inputs)
    scalars = {"ClipByValue": range(1, 3), "Select": range(1), "StringJoin": range(count)}.get(node.op, ())
    for place, value in enumerate(node.inputs):
        if value.fact.shape != shape and (value.fact.shape != () or place not in scalars):
            return None
    return stacker.redo(node, [stacker.stacked(value, shape) for value in node.inputs])


@_rule("BiasAdd LogSoftmax Softmax")
def _along_last_axis(stacker: _Stacker, node: Node) -> _Outputs:
    least_rank = len(node.inputs)
    is_last = node.attrs.get("data_format", "NHWC") == "NHWC"
    return (
        stacker.redo(node)
        if stacker.only(node) and is_last and len(_output_shape(node)) >= least_rank
        else None
    )


@_rule("All Any ArgMax ArgMin Cumprod Cumsum EuclideanNorm Max Mean Min Prod ReduceJoin ReverseV2 Sum")
def _along_axes(stacker: _Stacker, node: Node) -> _Outputs:
    x, axes = node.inputs
    if (moved := _shifted(axes.constant, x.fact.rank or 0)) is None:
        return None
    return stacker.redo(node, [stacker.get(x), _integers(moved, axes)])


@_rule("ExpandDims Reshape Squeeze")
def _reshape(stacker: _Stacker, node: Node) -> _Outputs:
    x, *settings = node.inputs
    shape = _output_shape(node)
    if any(value.constant is None for value in settings) or element_count(shape) != element_count(
        x.fact.shape
    ):
        return None
    return [stacker.reshaped(x, shape)]


@_rule("EnsureShape")
def _ensure_shape(stacker: _Stacker, node: Node) -> _Outputs:
    (x,) = node.inputs
    return [stacker.get(x)] if compatible(x.fact.shape, node.attrs["shape"]) else None


@_rule("Fill")
def _fill(stacker: _Stacker, node: Node) -> _Outputs:
    dims, value = node.inputs
    if dims.constant is None or value.fact.shape != ():
        return None
    return [stacker.stacked(value, _output_shape(node))]


@_rule("Pack")
def _pack(stacker: _Stacker, node: Node) -> _Outputs:
    axis = _shifted(node.attrs["axis"], len(_output_shape(node)))
    if axis is None or any(element_count(value.fact.shape) is None for value in node.inputs):
        return None
    return stacker.redo(node, [*map(stacker.stacked, node.inputs)], axis=int(axis))


@_rule("Unpack")
def _unpack(stacker: _Stacker, node: Node) -> _Outputs:
    axis = _shifted(node.attrs["axis"], len(_shape(node.inputs[0])))
    return None if axis is None else stacker.redo(node, axis=int(axis))


@_rule("ConcatV2")
def _concat(stacker: _Stacker, node: Node) -> _Outputs:
    *parts, axis = node.inputs
    moved = _shifted(axis.constant, len(_output_shape(node)))
    if moved is None or any(element_count(value.fact.shape) is None for value in parts):
        return None
    return stacker.redo(node, [*map(stacker.stacked, parts), _integers(moved, axis)])


@_rule("Transpose")
def _transpose(stacker: _Stacker, node: Node) -> _Outputs:
    x, order = node.inputs
    if order.fact.rank != 1 or (moved := _shifted(order.constant, x.fact.rank or 0)) is None:
        return None
    return stacker.redo(node, [stacker.get(x), _integers([0, *moved], order)])


_WHOLE_AXIS: dict[str, Sequence[Any]] = {
    "Slice": (0, -1),
    "StridedSlice": (0, 0, 1),
    "Tile": (1,),
    "Pad": ([0, 0],),
}
"""For ops whose settings have an entry for each axis: the entries that leave an axis as it is."""


@_rule(" ".join(_WHOLE_AXIS))
def _axis_by_axis(stacker: _Stacker, node: Node) -> _Outputs:
    x, *settings = node.inputs
    inputs = [stacker.get(x)]
    for setting, entry in zip(settings, _WHOLE_AXIS[node.op]):
        if (
            setting.constant is None
            or setting.constant.ndim == 0
            or setting.constant.shape[1:] != np.shape(entry)
        ):
            return None
        inputs.append(_integers([entry, *setting.constant.tolist()], setting))
    masks = {name: mask << 1 for name, mask in node.attrs.items() if name.endswith("_mask")}
    for name in masks.keys() & {"begin_mask", "end_mask"}:
        masks[name] |= 1
    return stacker.redo(node, inputs, **masks)


@_rule("GatherV2")
def _gather(stacker: _Stacker, node: Node) -> _Outputs:
    params, indices, axis = node.inputs
    moved = _shifted(axis.constant, params.fact.rank or 0)
    if moved is None or node.attrs["batch_dims"]:
        return None
    if not stacker.varies(params):
        return stacker.redo(node) if moved == 1 else None
    inputs = [stacker.get(params), stacker.get(indices), _integers(moved, axis)]
    return stacker.redo(node, inputs, batch_dims=int(stacker.varies(indices)))


@_rule("OneHot")
def _one_hot(stacker: _Stacker, node: Node) -> _Outputs:
    axis = node.attrs["axis"]
    return stacker.redo(node, axis=axis + 1 if axis >= 0 else axis) if stacker.only(node) else None


@_rule("LookupTableFindV2")
def _lookup(stacker: _Stacker, node: Node) -> _Outputs:
    return stacker.redo(node) if stacker.only(node, 1) and node.inputs[2].fact.shape == () else None


@_rule("MatMul")
def _matmul(stacker: _Stacker, node: Node) -> _Outputs:
    attrs = node.attrs
    if any(value.fact.rank != 2 for value in node.inputs) or attrs["T"].kind not in "fi":
        return None
    flags = {"adj_x": attrs["transpose_a"], "adj_y": attrs["transpose_b"]}
    return stacker.redo(node, None, "BatchMatMulV2", T=attrs["T"], **flags)


@_rule("ParseExampleV2")
def _parse_example(stacker: _Stacker, node: Node) -> _Outputs:
    """Sparse, ragged and padded outputs have no static shape, so only fixed features come here."""
    serialized, names = node.inputs[:2]
    is_single = stacker.only(node) and serialized.fact.shape == () and names.fact.shape == (0,)
    return stacker.redo(node) if is_single else None

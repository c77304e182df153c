"""Rewrite rules and known entries. An expression is `X`, a constant, or (op, *inputs, attributes)."""

import numpy as np
import pytest

from oracle import Failure, assert_same
from tfless.errors import OpError
from tfless.ir.blocks import constant, parameter
from tfless.ir.dtypes import FLOAT32, INT32, INT64
from tfless.ir.facts import Fact
from tfless.ir.graph import Block
from tfless.kernels.registry import bind
from tfless.passes.late import apply_late_rules
from tfless.passes.rewriting import make_node
from tfless.passes.simplify import specialize

X = "x"
DECLARED = Fact(FLOAT32, (None, 3, 4))
GIVEN = np.arange(24, dtype=np.float32).reshape(2, 3, 4) * np.float32(-1)


def block_of(expression):
    block = Block([parameter(X, DECLARED)])

    def add(term):
        if term is X:
            return block.params[0]
        if not isinstance(term, tuple):
            tensor = np.asarray(term)
            is_float = tensor.dtype.kind == "f" and tensor.size
            return constant(tensor.astype(FLOAT32 if is_float else INT32))
        op, *inputs = term
        attrs = inputs.pop() if isinstance(inputs[-1], dict) else {}
        node = make_node(op, op, [add(item) for item in inputs], attrs)
        node.facts = [Fact(dtype) for dtype in node.output_dtypes]
        block.nodes.append(node)
        return node.outputs[0]

    block.results = [add(expression)]
    return block


@np.errstate(all="ignore")
def evaluate(block):
    tensors = {block.params[0]: GIVEN}
    try:
        for node in block.nodes:
            inputs = [tensors.get(value, value.constant) for value in node.inputs]
            result = bind(node, None)(*node.definition.group_inputs(inputs, node.attrs))
            tensors.update(zip(node.outputs, node.definition.flatten_outputs(result)))
    except (OpError, ValueError, IndexError) as error:
        return Failure(getattr(error, "code", "INVALID_ARGUMENT"), str(error))
    return tensors.get(block.results[0], block.results[0].constant)


def remaining_ops(expression, late=False):
    """The ops that are left by the rules, which must not change the outcome."""
    block = specialize(block_of(expression), [DECLARED])
    block = apply_late_rules(block) if late else block
    got, want = evaluate(block), evaluate(block_of(expression))
    assert_same(got, want, rtol=0, atol=0)
    assert isinstance(want, Failure) or (np.signbit(got) == np.signbit(want)).all()
    return [node.op for node in block.nodes]


def first_row(begin, strides=1, **masks):
    return ("StridedSlice", X, [begin], [0], [strides], masks)


FIRES_AND_DOES_NOT = [
    (("Cast", X, {"DstT": FLOAT32}), ("Cast", X, {"DstT": INT32})),
    (("Reshape", X, [-1, 3, 4]), ("Reshape", X, [-1, 4, 3])),
    (("Reshape", X, ("Shape", X)), ("Reshape", X, [5, 3, 4])),
    (("BroadcastTo", X, ("Shape", X)), ("BroadcastTo", X, [2, 3, 4])),
    (("Transpose", X, [0, 1, 2]), ("Transpose", X, [0, 1])),
    (("Transpose", ("Transpose", X, [1, 2, 0]), [2, 0, 1]), ("Transpose", X, [0, 2, 1])),
    (("Tile", X, [1, 1, 1]), ("Tile", X, [1, 1])),
    (("Pad", X, [[0, 0]] * 3), ("Pad", X, [[0, 0], [0, 0], [0, 1]])),
    (("Slice", X, [0, 0, 0], [-1, 3, -1]), ("Slice", X, [0, 0, 0], [1, 3, 4])),
    (first_row(0, end_mask=1), first_row(0, -1, begin_mask=1, end_mask=1)),
    (("Mul", 1.0, X), ("Mul", X, [[[[1.0]]]])),
    (("RealDiv", X, [1.0]), ("RealDiv", 1.0, X)),
    (("Sub", X, 0.0), ("Sub", 0.0, X)),
    (("AddV2", X, -0.0), ("AddV2", X, 0.0)),
    (("AddN", X), ("AddN", X, X)),
    (("Max", X, []), ("EuclideanNorm", X, [])),
]


@pytest.mark.parametrize(("idle", "needed"), FIRES_AND_DOES_NOT)
def test_only_idle_ops_are_dropped(idle, needed):
    assert remaining_ops(idle) == []
    assert remaining_ops(needed) == [needed[0]]


def test_transposes_merge_unless_one_is_invalid():
    assert remaining_ops(("Transpose", ("Transpose", X, [1, 2, 0]), [0, 2, 1])) == ["Transpose"]
    assert remaining_ops(("Transpose", ("Transpose", X, [1, 1, 0]), [0, 2, 1])) == ["Transpose"] * 2


def test_reshapes_merge_unless_the_first_may_fail():
    assert remaining_ops(("Reshape", ("ExpandDims", X, 1), [-1, 12])) == ["Reshape"]
    assert remaining_ops(("Reshape", ("Reshape", X, [-1]), [-1, 12])) == ["Reshape"]
    assert remaining_ops(("Reshape", ("Reshape", X, [-1, 36]), [-1, 12])) == ["Reshape"] * 2
    assert remaining_ops(("Reshape", ("Squeeze", X, {"squeeze_dims": [0]}), [-1])) == ["Squeeze", "Reshape"]


@pytest.mark.parametrize(
    "expression",
    [
        first_row(1, shrink_axis_mask=1),
        first_row(7, shrink_axis_mask=1),
        *(("ExpandDims", X, axis) for axis in (-5, -4, -1, 0, 3, 4)),
        ("Squeeze", X, {"squeeze_dims": [0]}),
        ("Reshape", X, [4, -1]),
        ("Transpose", X, [2, 0, 1]),
        ("Mean", X, [0, -1], {"keep_dims": True}),
        ("Sum", X, 3),
        ("Pow", X, 2.0),
        ("Pow", X, 3.0),
    ],
)
def test_constant_arguments_are_digested(expression):
    assert remaining_ops(expression, late=True) == [f"_{expression[0]}"]


@pytest.mark.parametrize(
    "expression",
    [first_row(0, 0), ("Reshape", X, [-2, 12]), ("Pow", X, 4.0), ("Sum", X, ("ArgMax", ("Shape", X), 0))],
)
def test_other_arguments_are_left_to_the_kernel(expression):
    assert remaining_ops(expression, late=True)[-1] == expression[0]


SHAPE = ("Shape", X)
BATCH = ("StridedSlice", SHAPE, [0], [1], [1], {"shrink_axis_mask": 1})
INNER = ("Slice", SHAPE, [1], [-1])


@pytest.mark.parametrize(
    ("expression", "shape"),
    [
        (("Reshape", X, ("Pack", BATCH, ("Prod", INNER, 0))), (None, 12)),
        (("Reshape", X, ("ConcatV2", ("ExpandDims", BATCH, 0), [1], INNER, 0)), (None, 1, 3, 4)),
        (("Fill", ("Cast", ("Mul", SHAPE, 2), {"DstT": INT64}), 1.0), (None, 6, 8)),
        (("Tile", X, ("GatherV2", SHAPE, [2, 0, 1], 0)), (None, None, 12)),
        (("BroadcastTo", 1.0, ("FloorDiv", SHAPE, [1, 3, 2])), (None, 1, 2)),
        (("Range", 0, ("Rank", X), 1), (3,)),
    ],
)
def test_known_sizes_pass_through_shape_arithmetic(expression, shape):
    remaining_ops(expression)
    assert specialize(block_of(expression), [DECLARED]).results[0].fact.shape == shape


@pytest.mark.parametrize(("axis", "op"), [(0, "_ConcatV2"), (-1, "_ConcatV2"), ([1], "ConcatV2")])
def test_a_constant_scalar_axis_is_bound_to_its_concatenation(axis, op):
    assert remaining_ops(("ConcatV2", X, ("Neg", X), axis), late=True) == ["Neg", op]


def summed_over_broadcast(other, shape=SHAPE):
    gradient = ("Fill", ("BroadcastArgs", SHAPE, other), 0.5)
    return ("Reshape", ("Sum", gradient, ("BroadcastGradientArgs", SHAPE, other)), shape)


@pytest.mark.parametrize("other", [[], [2, 3, 4], [5, 1, 1, 4], [7, 1, 1]])
def test_the_gradient_of_a_broadcast_is_one_op(other):
    assert remaining_ops(summed_over_broadcast(other))[-1] == "_Unbroadcast"
    assert remaining_ops(summed_over_broadcast(other, [-1]))[-1] == "Reshape"

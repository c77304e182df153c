"""Every gradient rule, against TensorFlow's and against finite differences."""

import numpy as np
import pytest
import tensorflow as tf
from gradients.checking import IS_LONG, VIEWS, check_gradients
from gradients.rule_cases import CASES
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

from tfless.passes.gradients.table import all_rules

TESTED_ELSEWHERE = {
    "test_control_flow.py": {"Enter", "Switch", "RefEnter", "RefSwitch", "RefIdentity"},
    "test_variables.py": {"ReadVariableOp", "ResourceGather", "ResourceGatherNd"},
}
DRAWING = settings(max_examples=200 if IS_LONG else 5, deadline=None, derandomize=True)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.ops[0])
def test_rule(case):
    assert set(case.ops) <= check_gradients(case.formula, *case.inputs, **case.options)


def test_every_rule_has_a_case():
    tested = {op for case in CASES for op in case.ops}.union(*TESTED_ELSEWHERE.values())
    assert set(all_rules()) - tested == set()


def check_drawn(data, formula, *shapes):
    rng = np.random.default_rng(data.draw(st.integers(0, 9)))
    view = data.draw(st.sampled_from(list(VIEWS)))
    check_gradients(formula, *(rng.uniform(0.5, 2, shape) for shape in shapes), views=[view])


def broadcastable(count, **limits):
    return npst.mutually_broadcastable_shapes(num_shapes=count, max_dims=3, max_side=3, **limits)


@DRAWING
@given(st.data(), broadcastable(3, min_side=0))
def test_any_broadcast(data, shapes):
    check_drawn(data, lambda a, b, c: tf.where(c > 1, a * b, tf.maximum(a, c) / b), *shapes.input_shapes)


@DRAWING
@given(st.data(), broadcastable(2), st.booleans(), st.booleans())
def test_any_broadcast_of_matrices(data, batches, flips_a, flips_b):
    a, b = batches.input_shapes
    shapes = a + ((3, 2) if flips_a else (2, 3)), b + ((4, 3) if flips_b else (3, 4))
    check_drawn(data, lambda a, b: tf.raw_ops.BatchMatMulV2(x=a, y=b, adj_x=flips_a, adj_y=flips_b), *shapes)


@DRAWING
@given(st.data(), npst.array_shapes(min_dims=0, max_dims=3, max_side=3), st.booleans())
def test_any_reduction(data, shape, keeps):
    axes = np.int32(data.draw(npst.valid_tuple_axes(len(shape))))
    reduce = data.draw(st.sampled_from([tf.reduce_sum, tf.reduce_mean, tf.reduce_max, tf.reduce_prod]))
    check_drawn(data, lambda x: reduce(x * x, axes, keeps), shape)


@DRAWING
@given(st.data(), npst.array_shapes(max_dims=3, max_side=3))
def test_any_slice(data, shape):
    index = data.draw(npst.basic_indices(shape, allow_newaxis=True).filter(lambda index: index != ()))
    check_drawn(data, lambda x: x[index] ** 2, shape)

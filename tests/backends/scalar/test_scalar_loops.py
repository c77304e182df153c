"""Whole loops in machine code and in bytecode, against TensorFlow and the other modes."""

import contextlib
import itertools
import time
from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf

from oracle import check_graph, v1, v1_control_flow
from tfless.backends.scalar import loop, lowering, machine
from tfless.backends.scalar.program import ABANDONED, FINISHED, PAUSED

pytestmark = pytest.mark.usefixtures("has_llvm")
ops = tf.raw_ops
MODES = ("python", "always")
ZERO = np.int64(0)
NUMBERS = [tf.int32, tf.int64, tf.float64]
ANY_NUMBER = [tf.add, tf.subtract, tf.multiply, tf.maximum, tf.minimum]
INTEGERS_ONLY = [tf.math.floordiv, tf.math.floormod, tf.truncatediv, tf.truncatemod, tf.bitwise.bitwise_xor]


class RandomLoops:
    """Loops that carry one scalar of each dtype in `NUMBERS`."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def condition(self, values, depth):
        dtype, compare = self.pick(NUMBERS), self.pick([tf.less, tf.equal, tf.not_equal, tf.greater_equal])
        return compare(self.number(values, dtype, depth), self.number(values, dtype, 0))

    def number(self, values, dtype, depth):
        def inner(of=dtype):
            return self.number(values, of, depth - 1)

        choice = self.rng.integers(2) if depth <= 0 else self.rng.integers(2, 12)
        if choice == 0:
            return tf.constant(int(self.rng.integers(-9, 10)) or 2**30, dtype)
        if choice == 1:
            return self.pick([value for value in values if value.dtype == dtype])
        if choice == 2:
            return tf.cast(tf.clip_by_value(inner(self.pick(NUMBERS)), -(10**9), 10**9), dtype)
        if choice == 3:
            return tf.where(self.condition(values, depth - 1), inner(), inner())
        if choice == 4:
            return tf.cond(self.condition(values, depth - 1), inner, inner)
        if choice == 5:
            return tf.switch_case(inner(tf.int32) % 5 - 1, [inner, inner, inner])
        if choice == 6:
            return self.loop(values, inner(tf.int32) % 4, depth - 2)[NUMBERS.index(dtype)]
        if choice == 7 and dtype.is_integer:
            # Mostly not zero; and never -1, by which TensorFlow cannot divide the least integer.
            divisor = inner() * 2 + self.pick([0, 2, 2, 4])
            return self.pick(INTEGERS_ONLY)(inner(), divisor)
        result = self.pick(ANY_NUMBER)(inner(), inner())
        return result if dtype.is_integer else tf.clip_by_value(result, -1e12, 1e12)

    def loop(self, values, trips, depth):
        def body(i, *carried):
            return i + 1, *(self.number([i, *carried, *values], dtype, depth) for dtype in NUMBERS)

        start = [self.number(values, dtype, 0) for dtype in NUMBERS]
        return tf.while_loop(lambda i, *_: i < trips, body, [0, *start], [tf.TensorShape(None)] * 4)[1:]


@pytest.mark.parametrize("seed", range(8))
def test_random_loops(seed, statuses):
    def build():
        fed = [v1.placeholder(dtype, [] if seed % 4 < 2 else None) for dtype in NUMBERS]
        with v1_control_flow() if seed % 2 else contextlib.nullcontext():
            results = list(RandomLoops(seed).loop(fed, fed[0], 3))
        return [(results, dict(zip(fed, row))) for row in [(0, 1, 2), (1, -5, 0.5), (40, 2**62, -3.25)]]

    check_graph(build, MODES)
    assert FINISHED in statuses


def repeat(step, trips, control_flow=v1_control_flow):
    """The sum of `step(i)`, each evaluated after the last."""

    def body(i, total):
        with tf.control_dependencies([total]):
            term = step(i)
        with tf.control_dependencies([term]):
            return i + 1, tf.reshape(total + tf.cast(term, tf.int64), [])

    with control_flow():
        return tf.while_loop(lambda i, _: i < trips, body, [ZERO, ZERO], parallel_iterations=1)[1]


def in_order(*steps):
    """The last step's result."""
    done = []
    for step in steps:
        with tf.control_dependencies(done):
            done = tf.nest.flatten(step())
    return done[-1]


def trip_counts(result, trips, counts, after=()):
    return [step for count in counts for step in (([result], {trips: count}), list(after)) if step]


@pytest.mark.parametrize("use_resource", [True, False])
def test_a_counter_stops_at_its_limit_and_earlier_effects_stay(use_resource, statuses):
    def build():
        counter, tally = (v1.Variable(ZERO, use_resource=use_resource) for _ in range(2))
        trips = v1.placeholder(tf.int64)
        total = repeat(
            lambda i: in_order(lambda: tally.assign_add(i), lambda: counter.count_up_to(500)), trips
        )
        steps = trip_counts(total, trips, [0, 7, 300, 400, 1], [counter.value(), tally.value()])
        return [steps[2], [v1.global_variables_initializer()], *steps]

    check_graph(build, MODES)
    assert {FINISHED, ABANDONED} <= set(statuses)


def test_two_handles_of_one_variable():
    def build():
        first, second = (ops.VarHandleOp(dtype=tf.int64, shape=[], shared_name="v") for _ in range(2))
        second = tf.cond(v1.placeholder_with_default(True, []), lambda: second, lambda: tf.identity(second))

        def step(i):
            return in_order(
                lambda: ops.AssignAddVariableOp(resource=first, value=i),
                lambda: ops.ReadVariableOp(resource=second, dtype=tf.int64),
            )

        return [[ops.AssignVariableOp(resource=first, value=ZERO)], [repeat(step, 9)]]

    check_graph(build, MODES)


@pytest.mark.parametrize("dtype", [tf.int32, tf.float32, tf.float64])
def test_tables(dtype, statuses):
    def build():
        table = tf.lookup.experimental.MutableHashTable(tf.int64, dtype, -1)
        fixed = ops.HashTable(key_dtype=tf.int32, value_dtype=dtype)
        fill = ops.InitializeTable(table_handle=fixed, keys=[-1, 0, 4], values=tf.constant([5, -6, 7], dtype))
        trips, default = v1.placeholder(tf.int64), tf.constant(3, dtype)

        def step(i):
            key = tf.cast(i % 7 - 1, tf.int32)
            found = ops.LookupTableFind(table_handle=fixed, keys=key, default_value=default)
            return in_order(
                lambda: table.insert(i % 50, table.lookup(i % 50) + found),
                lambda: table.remove(tf.stack([i * i % 31])),
                lambda: table.size() * 1000 // (200 - i),
            )

        after = [table.lookup(tf.range(ZERO, 50)), table.size()]
        steps = trip_counts(repeat(step, trips), trips, [5, 150, 300], after)
        return [steps[0], [fill], *steps]

    check_graph(build, MODES)
    assert {FINISHED, ABANDONED} <= set(statuses)


def test_staging_maps(statuses):
    def build():
        area = {"dtypes": [tf.int64, tf.float32], "shared_name": "area"}
        trips, extra = v1.placeholder(tf.int64), v1.placeholder(tf.int64)

        def step(i):
            return in_order(
                lambda: ops.OrderedMapStage(key=-i, indices=[0], values=[i], **area),
                lambda: ops.OrderedMapStage(key=-i, indices=[1], values=[tf.cast(i, tf.float32)], **area),
                lambda: ops.OrderedMapPeek(key=-i, indices=[0, 1], **area),
                lambda: 100 // (150 - i + tf.cast(ops.OrderedMapIncompleteSize(**area), tf.int64)),
                lambda: ops.OrderedMapUnstageNoKey(indices=[0, 1], **area)[1][0],
            )

        sizes = [ops.OrderedMapSize(**area), ops.OrderedMapIncompleteSize(**area)]
        total, put = (
            repeat(step, trips),
            ops.OrderedMapStage(key=-140, indices=[0, 1], values=[extra, 1.0], **area),
        )
        steps = [sizes, *trip_counts(total, trips, [3, 149], sizes)]
        for value in (7, [8], [1, 2]):
            steps += [([put], {extra: value}), *trip_counts(total, trips, [145, 160], sizes)]
            steps.append([ops.OrderedMapClear(**area)])
        return steps

    check_graph(build, MODES)
    assert {FINISHED, ABANDONED} <= set(statuses)


def test_elements_of_vectors(statuses):
    def build():
        fed, start = v1.placeholder(tf.int32), v1.placeholder(tf.int64, [])
        flags, vector = tf.constant([True, False, True]), tf.reverse(fed, [0])
        total = repeat(lambda i: tf.where(tf.gather(flags, i % 3), vector[i + start], tf.shape(vector)[0]), 4)
        rows = [([1, 20, 300, 4000], 0), ([1, 20, 300, 4000], -4), ([1, 2, 3], 0), ([[1], [2], [3], [4]], 0)]
        return [([total], {fed: items, start: first}) for items, first in rows]

    check_graph(build, MODES)
    assert {FINISHED, ABANDONED} <= set(statuses)


def test_a_fed_tensor_that_is_no_scalar_stays_in_python(statuses):
    def build():
        x = v1.placeholder(tf.float32)
        result = tf.while_loop(lambda i, _: i < 5, lambda i, y: (i + 1, y * x), [0, x])[1]
        return [([result], {x: value}) for value in ([1, 2], 3, [4], 5)]

    check_graph(build, MODES)
    assert statuses.count(FINISHED) == 2


def nested_loops():
    counter, trips = v1.Variable(ZERO, use_resource=True), v1.placeholder(tf.int64, [])

    def inner(i):
        return repeat(
            lambda j: counter.count_up_to(10**9) % (j + 1), i * i % 300 * (i % 8 // 7), contextlib.nullcontext
        )

    steps = trip_counts(repeat(inner, trips, contextlib.nullcontext), trips, [2, 140, 3], [counter.value()])
    return [[counter.initializer], *steps]


def test_turns_end_between_trips_and_inside_them(monkeypatch, statuses):
    monkeypatch.setattr(lowering, "FUEL", 500)
    check_graph(nested_loops, ["always"])
    assert {FINISHED, PAUSED, ABANDONED} <= set(statuses)


@pytest.mark.parametrize("turns", [1, 2, 5, 12])
def test_promotion_at_any_point(turns, has_llvm, monkeypatch, statuses):
    """A turn takes a second on this clock, so LLVM takes over in mid-loop or between calls."""
    clock, compiled, compile_module = itertools.count(), [], machine._compile
    monkeypatch.setattr(lowering, "FUEL", 500)
    monkeypatch.setattr(loop, "time", SimpleNamespace(perf_counter=clock.__next__, sleep=time.sleep))
    monkeypatch.setattr(loop, "_COMPILING", turns - 0.5)
    monkeypatch.setattr(machine, "_compile", lambda module: compiled.append(1) or compile_module(module))
    check_graph(nested_loops, ["auto"])
    assert FINISHED in statuses and bool(compiled) == has_llvm

"""Variables and counters, against TensorFlow."""

import threading
import tracemalloc

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import BFLOAT16, MODES, check_graph, outcome, sample, v1

ops = tf.raw_ops
FAST = ("never", "python")


def variable(kind, name, dtype, shape):
    if kind == "ref":
        return ops.VariableV2(shape=shape, dtype=dtype, name=name)
    return ops.VarHandleOp(shape=shape, dtype=dtype, shared_name=name)


def assign(handle, value, validate_shape=False):
    if handle.dtype == tf.resource:
        return ops.AssignVariableOp(resource=handle, value=value, validate_shape=validate_shape)
    return ops.Assign(ref=handle, value=value, validate_shape=validate_shape).op


def read(handle, dtype):
    return ops.ReadVariableOp(resource=handle, dtype=dtype) if handle.dtype == tf.resource else handle


def count(handle, limit, dtype):
    if handle.dtype == tf.resource:
        return ops.ResourceCountUpTo(resource=handle, limit=limit, T=dtype)
    return ops.CountUpTo(ref=handle, limit=limit)


def hidden(value):
    """A constant whose shape TensorFlow's graph builder cannot see."""
    return v1.placeholder_with_default(value, None)


def hidden_variable(kind, name, dtype):
    return variable(kind, name, dtype, None)


def open_session(graph, mode):
    return tfless.Session(tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString()), compile=mode)


@pytest.mark.parametrize("kind", ["ref", "resource"])
@pytest.mark.parametrize("dtype", [np.float32, np.int8, np.complex64, BFLOAT16])
def test_assigning(kind, dtype):
    def build():
        rng = np.random.default_rng(0)
        handle = hidden_variable(kind, "v", dtype)
        value = read(handle, dtype)
        steps = []
        for shape in [(2, 3), (2, 3), (3,), (), (), (0, 2)]:
            delta = hidden(sample(rng, shape, dtype))
            if kind == "ref":
                updates = [op(ref=handle, value=delta).op for op in (ops.AssignAdd, ops.AssignSub)]
                queries = [ops.IsVariableInitialized(ref=handle)]
            else:
                kinds = (ops.AssignAddVariableOp, ops.AssignSubVariableOp)
                updates = [op(resource=handle, value=delta) for op in kinds]
                queries = [ops.VarIsInitializedOp(resource=handle), ops.VariableShape(input=handle)]
            steps += [*queries, value, updates[0], value, updates[1], updates[1], value]
            if steps[8:] and dtype == np.float32:
                steps.append(assign(handle, delta, validate_shape=True))
            steps.append(assign(handle, delta))
        return [[step] for step in steps]

    check_graph(build, FAST)


def test_destroying_and_wrong_dtypes():
    def build():
        handle, same = (ops.VarHandleOp(shape=None, dtype=dtype) for dtype in (tf.int32, tf.string))
        steps = [
            ops.DisableCopyOnRead(resource=handle),
            assign(handle, 3),
            ops.DisableCopyOnRead(resource=handle),
            read(same, tf.string),
            assign(same, "text"),
            ops.DestroyResourceOp(resource=handle),
            ops.DestroyResourceOp(resource=handle),
            ops.DestroyResourceOp(resource=handle, ignore_lookup_error=False),
            read(handle, tf.int32),
            assign(handle, 4),
            read(handle, tf.int32),
        ]
        return [[step] for step in steps]

    check_graph(build)


def test_a_string_ref_passes_through_an_identity():
    def build():
        ref = variable("ref", "v", tf.string, [2])
        return [[assign(ref, ["a", "b"])], [tf.strings.length(ops.Identity(input=ref))]]

    check_graph(build)


def test_temporary_variable():
    def build():
        ref = ops.TemporaryVariable(shape=[2], dtype=tf.float32, var_name="t")
        ref = ops.AssignAdd(ref=ops.Assign(ref=ref, value=[1.0, 2.0]), value=[3.0, 4.0])
        done, missing = (ops.DestroyTemporaryVariable(ref=ref, var_name=name) for name in "tu")
        return [[done], [done], [missing]]

    check_graph(build)


@pytest.mark.parametrize("kind", ["ref", "resource"])
@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_counting(kind, dtype):
    def build():
        handle = hidden_variable(kind, "v", dtype)
        ticket, value = count(handle, -1, dtype), read(handle, dtype)
        steps = [ticket, assign(handle, dtype(-3)), ticket, ticket, ticket, value]
        steps += [count(handle, 2**40, dtype), assign(handle, hidden(np.array([-9], dtype))), ticket, value]
        return [[step] for step in steps]

    check_graph(build)


@pytest.mark.parametrize("kind", ["ref", "resource"])
@pytest.mark.parametrize("dtype", [np.float32, np.int32])
def test_scattering(kind, dtype):
    def build():
        rng = np.random.default_rng(1)
        handle = hidden_variable(kind, "v", dtype)
        target = {"ref" if kind == "ref" else "resource": handle}
        prefix = "" if kind == "ref" else "Resource"
        steps = []
        for name in ("Update", "Add", "Sub", "Mul", "Div", "Min", "Max"):
            for shape, index_shape in [((4,), (5,)), ((3, 2), (2, 2)), ((3, 2, 2), ()), ((2, 3), (0,))]:
                indices = rng.integers(0, shape[0], index_shape)
                steps.append(assign(handle, hidden(sample(rng, shape, dtype) * dtype(11))))
                for update_shape in (index_shape + shape[1:], (), (7,)):
                    updates = sample(rng, update_shape, dtype)
                    updates = hidden(np.where(updates == 0, dtype(2), updates))
                    op = getattr(ops, f"{prefix}Scatter{name}")
                    steps += [op(**target, indices=hidden(indices), updates=updates), read(handle, dtype)]
                steps.append(op(**target, indices=hidden([-1]), updates=hidden(dtype(1))))
                if name not in ("Mul", "Div"):
                    op = getattr(ops, f"{prefix}ScatterNd{name}")
                    updates = hidden(sample(rng, (2, *shape[1:]), dtype))
                    for rows in ([[1], [0]], [[9], [9]]):
                        steps += [op(ref=handle, indices=hidden(rows), updates=updates), read(handle, dtype)]
        return [[step] for step in steps]

    check_graph(build, ["never"])


@pytest.mark.parametrize("kind", ["ref", "resource"])
def test_assigning_slices(kind):
    def build():
        handle = hidden_variable(kind, "v", tf.int32)
        op = ops.StridedSliceAssign if kind == "ref" else ops.ResourceStridedSliceAssign
        steps = []
        for value, masks in [
            ([[7, 8], [9, 10]], {}),
            (5, {"end_mask": 2}),
            ([1, 2], {"shrink_axis_mask": 1}),
            ([1, 2, 3], {}),
        ]:
            where = {"begin": [0, 3], "end": [2, 0], "strides": [1, -2]}
            change = op(ref=handle, value=hidden(value), **where, **masks)
            steps += [change, read(handle, tf.int32), assign(handle, np.arange(12, dtype="i").reshape(3, 4))]
        return [[step] for step in steps]

    check_graph(build, FAST)


@pytest.mark.parametrize("dtype", [np.float32, object])
def test_gathering(dtype):
    def build():
        handle = hidden_variable("resource", "v", tf.as_dtype(dtype))
        common = {"resource": handle, "dtype": tf.as_dtype(dtype)}
        steps = [ops.ResourceGather(indices=0, **common)]
        steps.append(assign(handle, sample(np.random.default_rng(2), (2, 3, 2), dtype)))
        for indices in (1, [1, 0, 1], [[1, 0], [0, 1]], [2], [-1], np.zeros((0, 2), np.int64)):
            steps.append(ops.ResourceGather(indices=hidden(indices), **common))
            steps.append(ops.ResourceGatherNd(indices=hidden(indices), **common))
        steps.append(ops.ResourceGather(indices=[[2, 0], [1, 1]], batch_dims=1, **common))
        return [[step] for step in steps]

    check_graph(build, FAST)


def test_a_read_is_a_snapshot():
    def build():
        handle = hidden_variable("resource", "v", tf.float32)
        before = read(handle, tf.float32)
        with tf.control_dependencies([before]):
            change = ops.ResourceScatterAdd(resource=handle, indices=[0], updates=[5.0])
        with tf.control_dependencies([change]):
            both = [before * 1.0, read(handle, tf.float32)]
        start = [assign(handle, [1.0, 2.0])]
        return [start, both, both, start, both]

    check_graph(build)


@pytest.mark.parametrize("mode", FAST)
def test_scattering_does_not_copy_the_variable(mode):
    with tf.Graph().as_default() as graph:
        handle = hidden_variable("resource", "v", tf.float32)
        start = assign(handle, tf.fill(hidden([1_000_000]), 0.0))
        change = ops.ResourceScatterAdd(resource=handle, indices=[3], updates=[1.0])
        item = ops.ResourceGather(resource=handle, indices=3, dtype=tf.float32)
    with open_session(graph, mode) as session:
        for step in (start, change, item):
            session.run(step.name)
        tracemalloc.start()
        session.run(change.name)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert session.run(item.name) == 2
    assert peak < 1_000_000


@pytest.mark.parametrize("kind", ["ref", "resource"])
@pytest.mark.parametrize("mode", MODES)
def test_threads_draw_distinct_tickets_up_to_the_limit(kind, mode):
    with tf.Graph().as_default() as graph:
        handle = variable(kind, "v", tf.int64, [])
        start, ticket = assign(handle, np.int64(0)), count(handle, 2000, tf.int64)
    tickets, ends = [], []

    def draw():
        while isinstance(drawn := outcome(session.run, ticket.name), np.int64):
            tickets.append(drawn)
        ends.append(drawn.code)

    with open_session(graph, mode) as session:
        session.run(start.name)
        threads = [threading.Thread(target=draw) for _ in range(8)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert sorted(tickets) == list(range(2000))
    assert ends == ["OUT_OF_RANGE"] * 8

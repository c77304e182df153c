import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf
from kernels.data.pipelines import open_session
from tensorflow.python.ops import data_flow_ops, sparse_ops

import tfless
from oracle import MODES, assert_same, check_graph, outcome, v1

raw = tf.raw_ops


@pytest.mark.parametrize("cancel", [False, True])
def test_barriers(cancel):
    def build():
        barrier = data_flow_ops.Barrier([tf.float32, tf.string], [[2], []])
        sizes = [barrier.ready_size(), barrier.incomplete_size()]

        def numbers(keys, width=2):
            return [barrier.insert_many(0, list(keys), np.float32([[ord(key)] * width for key in keys]))]

        def words(keys):
            return [barrier.insert_many(1, list(keys), [key * 2 for key in keys])]

        def take(count, **options):
            return tf.nest.flatten(barrier.take_many(count, **options))

        opened = [
            numbers("ab"),
            numbers("cdef"),
            numbers("a"),
            words("dcb"),
            sizes,
            take(2),
            take(0),
            words("ag"),
        ]
        closing = [[barrier.close(cancel)], [barrier.close()], words("z"), words("e"), sizes, take(9)]
        return [*opened, *closing, take(9, allow_small_batch=True), take(1, allow_small_batch=True), sizes]

    check_graph(build, ("never", "python"))


def counting_section():
    count, section, fails = tf.Variable(0), tf.CriticalSection(), v1.placeholder(tf.bool, [])

    def increment():
        before = count.read_value()
        with tf.control_dependencies([before, tf.Assert(~fails, ["asked to"])]):
            return count.assign(before + 1)

    results = [section.execute(increment) for _ in range(3)]
    return count.initializer, results, fails, count.read_value()


@pytest.mark.parametrize("mode", MODES)
def test_a_critical_section_loses_no_update_and_outlives_a_failure(mode):
    session, (start, results, fails, count) = open_session(counting_section, compile=mode)
    session.run(start)
    with pytest.raises(tfless.errors.InvalidArgumentError) as kept_with_its_traceback:
        session.run(results[0], {fails: True})
    with ThreadPoolExecutor(3) as pool:
        seen = list(pool.map(lambda _: session.run(results, {fails: False}, timeout=60), range(20)))
    assert sorted(np.ravel(seen)) == list(range(1, 61)) and session.run(count) == 60
    assert "asked to" in str(kept_with_its_traceback.value)


def test_a_lock_that_nothing_consumes_is_freed():
    def build():
        with tf.control_dependencies([raw.MutexLock(mutex=raw.MutexV2(shared_name="m"))]):
            return [[tf.constant(1) + 1]] * 3

    check_graph(build)


def test_maps_of_sparse_tensors():
    def build():
        batch = tf.SparseTensor([[1, 0], [1, 2], [3, 1]], ["a", "b", "c"], [4, 3])
        one = tf.SparseTensor([[4]], ["d"], [5])
        many = sparse_ops._add_many_sparse_to_tensors_map(batch, shared_name="m")
        single = sparse_ops._add_sparse_to_tensors_map(one, shared_name="m")
        private = sparse_ops._add_sparse_to_tensors_map(one)
        handles = v1.placeholder(tf.int64)
        taken, from_private = (
            list(raw.TakeManySparseFromTensorsMap(sparse_handles=handles, dtype=tf.string, shared_name=name))
            for name in ("m", private.op.name)
        )
        takes = [(taken, {handles: given}) for given in ([4, 2, 0], [1], [1], [], 3)]
        return [[many], [single], [private], *takes, (from_private, {handles: [0]})]

    check_graph(build, ("never", "python"))


def test_selecting_a_ref():
    def build():
        refs = [raw.VariableV2(shape=[], dtype=tf.int32) for _ in range(2)]
        index = v1.placeholder(tf.int32)
        assign = raw.Assign(ref=raw.RefSelect(index=index, inputs=refs), value=index + 5)
        start = [raw.Assign(ref=ref, value=0) for ref in refs]
        return [start, *(([assign], {index: place}) for place in (1, 0, 2, -1)), refs]

    check_graph(build)


@pytest.mark.parametrize("mode", MODES)
def test_a_timestamp_is_read_at_each_run(mode):
    session, now = open_session(tf.timestamp, compile=mode)
    for _ in range(2):
        assert time.time() <= session.run(now) <= time.time()


@pytest.mark.parametrize("mode", ["never", "python"])
def test_the_first_tensor_arrays(mode):
    """TensorFlow runs these only in a graph that claims to be older than they are obsolete."""
    with tf.Graph().as_default() as graph:
        rows = tf.constant(np.arange(6, dtype=np.float32).reshape(3, 2), name="rows")
        for name, value in {"zero": 0.0, "one": 1, "three": 3, "order": [2, 0, 1]}.items():
            tf.constant(value, name=name)
        tf.constant([2, 0, 1], tf.int64, name="lengths")
    old, fetches = graph.as_graph_def(), []
    old.versions.producer = 15
    floats = {"type": rows.dtype.as_datatype_enum}

    def add(action, *inputs, **attrs):
        name = f"{action or 'array'}_{len(old.node)}"
        old.node.add(name=name, op=f"TensorArray{action}", input=inputs, attr=attrs)
        return name

    def array(size="three"):
        return add("", size, dtype=floats, clear_after_read={"b": False})

    handle = array()
    flow = add("Unpack", handle, "rows", "zero", T=floats)
    fetches += [add("Pack", handle, flow, dtype=floats), add("Read", handle, "one", flow, dtype=floats)]
    fetches += [add("Gather", handle, "order", flow, dtype=floats), add("Size", handle, flow)]
    gradient = add("Grad", handle, flow, source={"s": b"g"})
    fetches.append(
        add("Pack", gradient, add("Scatter", gradient, "order", "rows", flow, T=floats), dtype=floats)
    )
    handle = array()
    fetches.append(
        add("Concat", handle, add("Split", handle, "rows", "lengths", "zero", T=floats), dtype=floats)
    )
    fetches.append(add("Unpack", array("one"), "rows", "zero", T=floats))
    handle = array()
    flow = add("Write", handle, "one", "rows", "zero", T=floats)
    fetches.append(add("Read", handle, "one", flow, dtype=floats))
    fetches.append(add("Read", handle, "one", flow, "^" + add("Close", handle, f"^{flow}"), dtype=floats))

    session = tfless.Session(tfless.Graph.from_bytes(old.SerializeToString()), compile=mode)
    with tf.Graph().as_default(), v1.Session() as reference:
        tf.import_graph_def(old, name="")
        for fetch in fetches:
            assert_same(outcome(session.run, f"{fetch}:0"), outcome(reference.run, f"{fetch}:0"), fetch)

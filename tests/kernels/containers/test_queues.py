from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf
from kernels.data.pipelines import open_session

from oracle import check_graph, outcome, sample, v1

ops = tf.raw_ops
TYPES = [tf.int64, tf.string]


def hidden(value):
    return v1.placeholder_with_default(value, None)


@pytest.mark.parametrize("version", ["", "V2"])
@pytest.mark.parametrize("kind", ["FIFO", "PaddingFIFO", "Priority", "RandomShuffle"])
def test_random_use(kind, version):
    rng = np.random.default_rng(len(kind + version))

    def build():
        attrs = {"component_types": TYPES, "shapes": [[], [None if kind == "PaddingFIFO" else 2]]}
        if kind == "Priority":
            attrs = {"component_types": TYPES[1:], "shapes": [[2]]}
        if kind == "RandomShuffle":
            attrs["seed"] = 7
        handle = getattr(ops, f"{kind}Queue{version}")(**attrs)

        def call(action, **arguments):
            result = getattr(ops, f"Queue{action}{version}")(handle=handle, **arguments)
            return result if isinstance(result, list) else [result]

        def components(*rows):
            width = rng.choice([2, 2, 1, 3])
            return [hidden(rng.integers(0, 4, rows)), hidden(sample(rng, (*rows, width), object))]

        def take(action, n):
            return call(action, n=hidden(n), component_types=TYPES)

        steps = [call("EnqueueMany", components=components(rows)) for rows in [0, 1, *[3] * 12]]
        steps += [call("Enqueue", components=components()) for _ in range(4)]
        steps += [call("Dequeue", component_types=TYPES), *(take("DequeueMany", n) for n in (3, 0, -1))]
        steps += [call("Dequeue", component_types=TYPES[::-1]), call("Size"), call("IsClosed"), call("Close")]
        steps += [call("Close"), call("IsClosed"), call("Enqueue", components=components())]
        steps += [
            take("DequeueMany", 99),
            take("DequeueUpTo", 2),
            take("DequeueUpTo", 99),
            take("DequeueUpTo", 1),
        ]
        steps.append(call("Dequeue", component_types=TYPES))
        # TensorFlow's priority queue loses its elements when asked for more than it has.
        return steps[:-3] if kind == "Priority" else steps

    check_graph(build, ("never", "python"))


def test_queues_that_share_a_name_must_agree():
    def build():
        base = {"component_types": [tf.int32], "shared_name": "q", "capacity": 3}
        changes = [{}, {}, {"capacity": 4}, {"shapes": [[]]}, {"component_types": [tf.int64]}]
        handles = [ops.FIFOQueueV2(**base | change) for change in changes]
        handles.append(ops.PaddingFIFOQueueV2(**base, shapes=[[]]))
        unshaped = ops.QueueDequeueManyV2(handle=handles[0], n=1, component_types=[tf.int32])
        put = ops.QueueEnqueueV2(handle=handles[0], components=[1])
        return [[put], *([ops.QueueSizeV2(handle=handle)] for handle in handles), unshaped]

    check_graph(build)


@pytest.fixture
def small_queue():
    def build():
        queue, values, n = v1.FIFOQueue(2, tf.int32, []), v1.placeholder(tf.int32), v1.placeholder(tf.int32)
        closes = {"close": queue.close(), "cancel": queue.close(cancel_pending_enqueues=True)}
        return {
            "values": values,
            "n": n,
            "put": queue.enqueue_many(values),
            "get": queue.dequeue_many(n),
            "size": queue.size(),
            **closes,
        }

    session, names = open_session(build)

    def run(action, timeout=30, **feeds):
        return outcome(
            session.run, names[action], {names[key]: x for key, x in feeds.items()}, timeout=timeout
        )

    with ThreadPoolExecutor() as pool, session:
        yield run, pool


def wait_for_size(run, size):
    while run("size") != size:
        pass


def test_more_than_the_capacity_passes_through(small_queue):
    run, pool = small_queue
    putting = pool.submit(run, "put", values=range(7))
    assert run("get", n=7).tolist() == [*range(7)]
    assert putting.result() is None


def test_a_dequeue_that_times_out_gives_back_what_it_took(small_queue):
    run, _ = small_queue
    run("put", values=[1, 2])
    assert run("get", timeout=0.02, n=3).code == "DEADLINE_EXCEEDED"
    assert run("get", n=2).tolist() == [1, 2]


def test_the_first_dequeue_is_served_first(small_queue):
    run, pool = small_queue
    run("put", values=[1])
    first = pool.submit(run, "get", n=3)
    wait_for_size(run, 0)
    second = pool.submit(run, "get", n=1)
    run("put", values=[2, 3, 4])
    assert (first.result().tolist(), second.result().tolist()) == ([1, 2, 3], [4])


@pytest.mark.parametrize("closing", ["close", "cancel"])
def test_closing_waits_for_enqueues_or_cancels_them(small_queue, closing):
    run, pool = small_queue
    putting = pool.submit(run, "put", values=[1, 2, 3])
    wait_for_size(run, 2)
    closed = pool.submit(run, closing)
    if closing == "cancel":
        assert putting.result().code == "CANCELLED"
    assert run("get", n=4).code == "OUT_OF_RANGE"
    assert closed.result() is None
    assert run("size") == (3 if closing == "close" else 2)


def test_staging_area():
    def build():
        area = {"shared_name": "area", "memory_limit": 100}
        typed = {**area, "dtypes": TYPES}
        puts = [[ops.Stage(values=[np.int64(len(text)), text], **area)] for text in ("a", "bc", "d" * 90)]
        size, clear = [ops.StageSize(**typed)], [ops.StageClear(**typed)]
        peek = ops.StagePeek(index=1, **typed)
        return [
            *puts,
            size,
            peek,
            ops.Unstage(**typed),
            size,
            clear,
            size,
            puts[0],
            ops.Unstage(**area, dtypes=[tf.int64]),
        ]

    check_graph(build)


def test_a_full_staging_area_waits():
    area = {"shared_name": "area", "capacity": 1}
    session, (put, get) = open_session(
        lambda: (ops.Stage(values=[5], **area), ops.Unstage(dtypes=[tf.int32], **area)[0])
    )
    with session:
        assert outcome(session.run, get, timeout=0.02).code == "DEADLINE_EXCEEDED"
        assert session.run([get, put]) == [5, None]
        session.run(put)
        assert outcome(session.run, put, timeout=0.02).code == "DEADLINE_EXCEEDED"
        assert session.run([put, get]) == [None, 5]

"""Native loops among threads, time-outs, signals and forks."""

import concurrent.futures
import gc
import os
import signal
import subprocess
import sys
import threading
import time
import weakref

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import outcome, v1, v1_control_flow
from tfless.backends.scalar import machine
from tfless.backends.scalar.program import ABANDONED, FINISHED, PAUSED

ZERO = np.int64(0)


@pytest.fixture(scope="module")
def graph_bytes():
    with tf.Graph().as_default() as graph, v1_control_flow():
        counter, stop = (v1.Variable(ZERO, use_resource=True) for _ in range(2))
        trips = v1.placeholder(tf.int64, [], name="trips")

        def draw(i, total):
            with tf.control_dependencies([i]):
                ticket = counter.count_up_to(2**62)
            with tf.control_dependencies([ticket]):
                return i + 1, total + ticket

        def going(i, _):
            with tf.control_dependencies([i]):
                return tf.equal(stop.read_value(), 0)

        def spin(i, total):
            return i + 1, tf.while_loop(
                lambda x, _: tf.not_equal(x, 1), lambda x, y: (x * 6, y + x), [trips, total]
            )[1]

        tf.identity(tf.while_loop(lambda i, _: i < trips, draw, [ZERO, ZERO])[1], "draw")
        tf.identity(tf.while_loop(going, lambda i, x: (i + 1, x * 3 + i), [ZERO, ZERO])[1], "poll")
        tf.identity(tf.while_loop(lambda i, _: i < 3, spin, [ZERO, ZERO])[1], "spin")
        tf.identity(counter, "count")
        tf.identity(counter.count_up_to(2**62), "ticket")
        tf.group(stop.assign(1), name="stop")
        v1.global_variables_initializer()
    return graph.as_graph_def().SerializeToString()


@pytest.fixture
def session(graph_bytes, has_llvm):
    with tfless.Session(tfless.Graph.from_bytes(graph_bytes), compile="always") as session:
        session.run("init")
        yield session


def wait_for_a_turn(statuses):
    deadline = time.monotonic() + 60
    while PAUSED not in statuses:
        assert time.monotonic() < deadline
        time.sleep(0.001)


def test_threads_never_draw_the_same_ticket(session, statuses):
    def work(number):
        if number % 2:
            return sum(int(session.run("ticket:0")) for _ in range(50))
        return int(session.run("draw:0", {"trips:0": 3_000_000}))

    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        total = sum(pool.map(work, range(8)))
    count = 4 * (3_000_000 + 50)
    assert (session.run("count:0"), total) == (count, count * (count - 1) // 2)
    assert PAUSED in statuses


@pytest.mark.parametrize("fetch", ["draw:0", "spin:0"])
def test_a_time_out_ends_a_loop(fetch, session, statuses):
    session.run(fetch, {"trips:0": 1}, timeout=60)
    assert outcome(session.run, fetch, {"trips:0": 2**62}, timeout=0.2).code == "DEADLINE_EXCEEDED"
    assert set(statuses) - {FINISHED}


@pytest.mark.parametrize("ending", ["stop", "close"])
def test_another_thread_ends_a_loop(ending, session, statuses):
    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        polling = pool.submit(outcome, session.run, "poll:0", timeout=60)
        wait_for_a_turn(statuses)
        session.close() if ending == "close" else session.run("stop")
    assert getattr(polling.result(), "code", None) == {"stop": None, "close": "CANCELLED"}[ending]


def test_ctrl_c_ends_a_loop_and_keeps_its_effects(session, statuses, ctrl_c):
    def interrupt():
        wait_for_a_turn(statuses)
        signal.raise_signal(signal.SIGINT)

    with concurrent.futures.ThreadPoolExecutor(1) as pool:
        pool.submit(interrupt)
        with pytest.raises(KeyboardInterrupt):
            session.run("draw:0", {"trips:0": 2**62}, timeout=60)
        assert pool.submit(session.run, "ticket:0").result(60) > 100_000


def test_a_native_write_reaches_a_plan_that_froze_the_variable(session):
    assert [session.run("count:0") for _ in range(3)] == [0, 0, 0]
    session.run("draw:0", {"trips:0": 1000})
    assert session.run("count:0") == 1000


def test_a_native_loop_waits_for_another_thread(statuses, has_llvm):
    with tf.Graph().as_default() as graph:
        area = {"dtypes": [tf.int64], "shared_name": "area", "capacity": 200}

        def produce(i):
            with tf.control_dependencies([tf.raw_ops.MapStage(key=i, indices=[0], values=[i * i], **area)]):
                return [i + 1]

        def consume(i, total):
            return i + 1, total + tf.reshape(tf.raw_ops.MapUnstage(key=i, indices=[0], **area)[0], [])

        produced = tf.nest.flatten(tf.while_loop(lambda i: i < 3000, produce, [ZERO]))[0]
        total = tf.while_loop(lambda i, _: i < 3000, consume, [ZERO, ZERO])[1]
    ours = tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString())
    with tfless.Session(ours, compile="always") as session, concurrent.futures.ThreadPoolExecutor(2) as pool:
        results = pool.map(lambda fetch: session.run(fetch.name, timeout=60), [total, produced])
        assert list(results) == [sum(i * i for i in range(3000)), 3000]
    assert ABANDONED in statuses


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_fork_while_another_thread_holds_the_counter(session, statuses):
    thread = threading.Thread(target=outcome, args=(session.run, "draw:0", {"trips:0": 2**62}))
    thread.start()
    wait_for_a_turn(statuses)
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(60)
            first = session.run("count:0")
            session.run("spin:0", {"trips:0": 1})
            os._exit(int(session.run("draw:0", {"trips:0": 2}) != 2 * first + 1))
        finally:
            os._exit(2)
    session.close()
    thread.join()
    assert os.waitpid(child, 0)[1] == 0


def test_machine_code_goes_with_the_session(graph_bytes, monkeypatch):
    engines, compile_module = [], machine._compile

    def recorded(module):
        engines.append(weakref.ref(engine := compile_module(module)))
        return engine

    monkeypatch.setattr(machine, "_compile", recorded)
    with tfless.Session(tfless.Graph.from_bytes(graph_bytes), compile="always") as session:
        session.run("spin:0", {"trips:0": 1})
    gc.collect()
    assert [engine() for engine in engines] == [None]


@pytest.mark.parametrize(
    ("prelude", "mode", "trips"), [("", "auto", 5), ("sys.modules['llvmlite'] = None", "always", 5000)]
)
def test_llvmlite_is_imported_only_to_compile(prelude, mode, trips, graph_bytes):
    script = f"""
import sys, tfless
{prelude}
session = tfless.Session(tfless.Graph.from_bytes(sys.stdin.buffer.read()), compile={mode!r})
session.run("init")
print(session.run("draw:0", {{"trips:0": {trips}}}), sys.modules.get("llvmlite"))
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], input=graph_bytes, capture_output=True, check=True
    )
    assert printed.stdout.split() == [b"%d" % sum(range(trips)), b"None"]


@pytest.fixture
def draw(graph_bytes, has_llvm, statuses):
    """Runs the loop for so many trips, where tfless chooses its place. Tells whether it ran natively."""

    def run(trips):
        statuses.clear()
        first = session.run("count:0")
        assert session.run("draw:0", {"trips:0": trips}) == sum(range(first, first + trips))
        return bool(statuses)

    with tfless.Session(tfless.Graph.from_bytes(graph_bytes)) as session:
        session.run("init")
        assert [run(1000) for _ in range(20)][-1]
        yield run


def test_a_brief_run_does_not_keep_the_next_one_in_python(draw):
    for _ in range(50):
        draw(1)
        assert draw(100)


def test_a_loop_stays_in_python_only_while_its_runs_are_brief(draw):
    assert sum(draw(1) for _ in range(1000)) < 100
    assert all([draw(100) for _ in range(100)][50:])

"""A time-out, a close or a fork meets a run between two of its ops."""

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

import tfless
from oracle import MODES
from tfless import errors, ops
from tfless.resources import forks

every_mode = pytest.mark.parametrize("mode", MODES)
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

ACTIONS = []
"""What the next calls of the op `Act` do."""


@tfless.register_kernel("Act", inputs=["x: float32"], outputs=["y: float32"])
def act(x):
    ACTIONS.pop(0)()
    return x


def acting(mode, count):
    """A scope, a feed, the output of `count` ops `Act` in a row, and a session."""
    ACTIONS.clear()
    scope = tfless.Scope(tfless.Graph())
    y = x = ops.Placeholder(scope, "float32", shape=[None])
    for _ in range(count):
        y = ops.Act(scope, y)
    return scope, x, y, tfless.Session(scope.graph, compile=mode)


@every_mode
def test_a_time_out_ends_a_run_without_a_loop(mode):
    _, x, y, session = acting(mode, 2)
    reached = []
    ACTIONS.extend([lambda: time.sleep(0.3), lambda: reached.append(True)])
    with pytest.raises(errors.DeadlineExceededError):
        session.run(y, {x: [1]}, timeout=0.2)
    assert not reached
    ACTIONS[:] = [list, list]
    assert session.run(y, {x: [1]}, timeout=60) == 1


@every_mode
def test_a_time_out_ends_a_long_chain_of_dense_ops(mode):
    scope = tfless.Scope(tfless.Graph())
    y = x = ops.Placeholder(scope, "float32", shape=[None])
    for _ in range(40):
        y = ops.Sin(scope, ops.Cumsum(scope, y, 0))
    session, feeds = tfless.Session(scope.graph, compile=mode), {x: np.ones(2**19, np.float32)}
    session.run(y, feeds)
    with pytest.raises(errors.DeadlineExceededError):
        session.run(y, feeds, timeout=0.005)


@every_mode
def test_closing_ends_a_run_without_a_loop(mode):
    _, x, y, session = acting(mode, 2)
    ACTIONS.extend([session.close, list])
    with pytest.raises(errors.CancelledError):
        session.run(y, {x: [1]})
    assert len(ACTIONS) == 1


def reopened_table(scope, late):
    def table(scope):
        return ops.MutableHashTableV2(scope, key_dtype="int64", value_dtype="int64", shared_name="table")

    fill = ops.LookupTableInsertV2(scope, table(scope), np.int64([1]), np.int64([10]))
    return fill, ops.LookupTableFindV2(scope, table(late), np.int64(1), np.int64(-1))


def scalar_variable(scope, late):
    variable = tfless.Variable(scope, np.int64(0))
    return variable.assign(10), variable.assign_add(0, late)


def variable_that_may_be_unset(scope, late):
    variable = tfless.Variable(scope, np.int64(0))
    with_write = late.with_control_dependencies(
        [ops.DestroyResourceOp(late, ops.VarHandleOp(late, "bool", []))]
    )
    return variable.assign(10), ops.VarIsInitializedOp(with_write, variable)


def staging_map(scope, late):
    area = tfless.StagingArea(scope, ["int64"])
    return area.put(1, [10]), area.size(late)


@every_mode
@pytest.mark.parametrize("build", [reopened_table, scalar_variable, variable_that_may_be_unset, staging_map])
def test_a_run_never_answers_from_state_that_was_freed_under_it(mode, build):
    scope, x, y, session = acting(mode, 1)
    fill, answer = build(scope, scope.with_control_dependencies([y]))
    session.initialize()
    session.run(fill)
    ACTIONS.append(session.close)
    with pytest.raises(errors.CancelledError):
        session.run(answer, {x: [1]})


@every_mode
def test_freed_state_is_never_written_to_a_file(mode, tmp_path):
    scope, x, y, _ = acting(mode, 1)
    session = tfless.Session(scope.graph, compile=mode, allow_write=tmp_path)
    late = scope.with_control_dependencies([y])
    table = ops.MutableHashTableV2(late, key_dtype="int64", value_dtype="int64")
    size = ops.LookupTableSizeV2(scope, table)
    save = ops.SaveV2(scope, str(tmp_path / "state"), ["size"], [""], [size])
    ACTIONS.append(session.close)
    with pytest.raises(errors.CancelledError):
        session.run(save, {x: [1]})
    assert not os.listdir(tmp_path)


@pytest.fixture
def no_cycle_collector():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


@every_mode
@pytest.mark.usefixtures("no_cycle_collector")
@pytest.mark.parametrize("ending", ["closed", "dropped", "failed"])
def test_weights_are_freed_without_the_cycle_collector(mode, ending):
    scope = tfless.Scope(tfless.Graph())
    ids = ops.Placeholder(scope, "int64", shape=[None])
    weights = tfless.Variable(scope, ops.Cumsum(scope.with_init_scope(), np.ones([64, 64], np.float32), 0))
    rows = ops.ResourceGather(scope, weights, ids, dtype="float32")
    y = ops.Tanh(scope, ops.MatMul(scope, rows, weights.read()))
    session = tfless.Session(scope.graph, compile=mode)
    session.initialize()
    signature = tfless.Signature(session, {"ids": ids}, {"y": y})
    for _ in range(3):
        signature(ids=[1, 2])
    if ending == "failed":
        with pytest.raises(errors.InvalidArgumentError):
            signature(ids=[1, 64])
    (handle,) = session.resources.handles.values()
    held = weakref.ref(handle.resource.value)
    if ending == "dropped":
        del session, signature
    else:
        session.close()
    assert held() is None


@pytest.mark.usefixtures("no_cycle_collector")
@pytest.mark.parametrize("dataflow", [False, True])
@every_mode
def test_a_graphs_own_constants_go_with_the_model(mode, dataflow, tmp_path):
    scope = tfless.Scope(tfless.Graph())
    x = ops.Placeholder(scope, "float32", shape=[2, 8])
    weights = scope.with_name("weights").constant(np.eye(8, dtype=np.float32))
    _, y = tfless.while_loop(
        scope,
        lambda i, x: i < 3,
        lambda i, x: [i + 1, ops.MatMul(scope, x, weights)],
        [0, x],
        dataflow=dataflow,
    )
    with tfless.Session(scope.graph) as session:
        tfless.save(tmp_path / "model", session, tfless.Signature(session, {"x": x}, {"y": y}))
    with tfless.load(tmp_path / "model", compile=mode) as model:
        model(x=np.ones([2, 8]))
        constant = weakref.ref(model.graph.ir.nodes["weights"].attrs["value"])
        library = weakref.ref(model.graph.ir.library)
    del model
    assert constant() is None and library() is None


def in_child(check):
    """Whether `check` gives true in a forked child."""
    if not (pid := os.fork()):
        signal.alarm(60)
        try:
            os._exit(0 if check() else 1)
        finally:
            os._exit(2)
    return os.waitpid(pid, 0)[1] == 0


def until_a_fork_waits():
    deadline = time.monotonic() + 60
    while not forks.FORKING and time.monotonic() < deadline:
        time.sleep(0.001)
    time.sleep(0.05)


@every_mode
def test_a_fork_comes_between_two_ops(mode):
    _, x, y, session = acting(mode, 2)
    started, done = threading.Event(), []

    def first():
        started.set()
        until_a_fork_waits()
        done.append("first")

    ACTIONS.extend([first, lambda: done.append("second")])
    (thread := threading.Thread(target=session.run, args=[y, {x: [1]}])).start()
    started.wait()
    assert in_child(lambda: done == ["first"])
    thread.join()
    assert done == ["first", "second"]


def test_a_fork_waits_for_a_plan_that_is_being_made():
    scope = tfless.Scope(tfless.Graph())
    folded = ops.Act(scope, np.float32([1]))
    started, done = threading.Event(), []
    ACTIONS[:] = [lambda: (started.set(), until_a_fork_waits(), done.append(True))]
    session = tfless.Session(scope.graph, compile="python")
    ACTIONS.append(list)
    (thread := threading.Thread(target=session.run, args=[folded])).start()
    started.wait()
    assert in_child(lambda: done)
    thread.join()


@every_mode
def test_a_fork_does_not_wait_for_a_run_that_is_waiting(mode, monkeypatch):
    monkeypatch.setattr(forks, "_FORK_TIMEOUT", 3600)
    scope, x, y, session = acting(mode, 1)
    area = tfless.StagingArea(scope, ["int64"])
    get, put = area.get(1, scope.with_control_dependencies([y])), area.put(1, [7])
    started, got = threading.Event(), []
    ACTIONS.append(started.set)
    (thread := threading.Thread(target=lambda: got.append(session.run(get, {x: [1]}, timeout=60)))).start()
    started.wait()
    assert in_child(lambda: session.run(area.size()) == 0)
    session.run(put)
    thread.join()
    assert np.ravel(got).tolist() == [7]


def test_a_fork_gives_up_on_an_op_that_waits_for_it(monkeypatch):
    monkeypatch.setattr(forks, "_FORK_TIMEOUT", 0.1)
    _, x, y, session = acting("python", 1)
    started, forked = threading.Event(), threading.Event()
    ACTIONS.append(lambda: (started.set(), forked.wait()))
    (thread := threading.Thread(target=session.run, args=[y, {x: [1]}])).start()
    started.wait()
    assert in_child(lambda: True)
    forked.set()
    thread.join()


def test_an_op_may_fork():
    _, x, y, session = acting("python", 1)
    answers = []
    ACTIONS.append(lambda: answers.append(in_child(lambda: session.run(x, {x: [2]}) == 2)))
    session.run(y, {x: [1]})
    assert answers == [True]


FORKING_PROGRAM = """
import os, signal, sys, threading
import numpy as np
import tfless
from tfless import ops

scope = tfless.Scope(tfless.Graph())
x = ops.Placeholder(scope, "float32", shape=[None, None])
y = ops.Relu(scope, ops.MatMul(scope, ops.MatMul(scope, x, x), np.ones([256, 256], np.float32)))
session = tfless.Session(scope.graph, compile=sys.argv[1], threads=2)

def is_right():
    return (session.run(y, {x: np.ones([256, 256], np.float32)}) == 256 * 256).all()

def keep_running():
    while not stop.is_set():
        is_right()

stop = threading.Event()
for _ in range(2):
    threading.Thread(target=keep_running).start()
statuses = set()
for _ in range(15):
    if not (pid := os.fork()):
        signal.alarm(60)
        os._exit(0 if is_right() else 1)
    statuses.add(os.waitpid(pid, 0)[1])
stop.set()
print(statuses)
"""


@every_mode
def test_children_forked_during_first_use_and_matrix_products_can_run(mode):
    """In a new process, where planning and compiling have yet to import their modules."""
    result = subprocess.run([sys.executable, "-c", FORKING_PROGRAM, mode], capture_output=True, timeout=300)
    assert (result.stdout, result.returncode) == (b"{0}\n", 0), result.stderr

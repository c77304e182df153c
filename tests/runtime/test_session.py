import collections
import gc
import multiprocessing
import os
import pickle
import signal
import threading
import weakref

import numpy as np
import pandas
import pytest
import tensorflow as tf
from runtime.helpers import building, from_text

import tfless
from oracle import MODES, v1, v1_control_flow
from tfless import errors

every_mode = pytest.mark.parametrize("mode", MODES)


@every_mode
def test_results_mirror_the_fetches(mode):
    with building() as open_session:
        x = v1.placeholder(tf.float32, [None], "x")
        tf.identity(x * 2, "y"), tf.constant("text", name="s"), tf.no_op("op"), tf.reduce_sum(x, name="sum")
    pair = collections.namedtuple("pair", "a b")
    got = open_session(mode).run({"k": ["y:0", ("s:0", "op")], "p": pair("sum:0", "x:0")}, {"x:0": [1, 2]})
    assert got["k"][0].tolist() == [2, 4] and got["k"][1] == (b"text", None)
    assert type(got["p"].a) is np.float32 and got["p"].a == 3 and got["p"].b.dtype == np.float32


@every_mode
@pytest.mark.parametrize(
    ("dtype", "given", "want"),
    [
        (tf.float32, [1, True], [1.0, 1.0]),
        (tf.float64, [2**70], [2.0**70]),
        (tf.int32, [2.0], [2]),
        (tf.int32, np.array([7], np.uint64), [7]),
        (tf.int64, [2**63 - 1, 1.0], [2**63 - 1, 1]),
        (tf.uint64, [2**64 - 1, 0], [2**64 - 1, 0]),
        (tf.int32, [], []),
        (tf.bool, [0, 1], [False, True]),
        (tf.string, ["é", b"a\0"], ["é".encode(), b"a\0"]),
        (tf.string, np.array(["ab"]), [b"ab"]),
        (tf.int32, [1.5], None),
        (tf.int32, np.array([np.nan]), None),
        (tf.int32, [2**31], None),
        (tf.uint8, [-1], None),
        (tf.int64, np.array([2**63], np.uint64), None),
        (tf.int64, np.array([2.0**63]), None),
        (tf.bool, [2], None),
        (tf.float32, ["1"], None),
        (tf.float32, [None], None),
        (tf.float32, [1j], None),
        (tf.float32, [[1], [1, 2]], None),
        (tf.float32, [[1]], None),
        (tf.float32, 1, None),
        (tf.string, [1], None),
    ],
)
def test_feeds_convert_only_without_loss(mode, dtype, given, want):
    with building() as open_session:
        tf.identity(v1.placeholder(dtype, [None], "x"), "y")
    session = open_session(mode)
    if want is None:
        with pytest.raises(errors.InvalidArgumentError, match="'x:0' must be"):
            session.run("y:0", {"x:0": given})
    else:
        got = session.run("y:0", {"x:0": given})
        assert got.dtype == dtype.as_numpy_dtype and got.tolist() == want


@every_mode
def test_state_shares_no_memory_with_feeds_or_results(mode):
    with building() as open_session:
        x = v1.placeholder(tf.float32, [2], "x")
        variable = v1.Variable(x, name="v")
        tf.identity(variable, "read"), tf.constant([5.0, 6.0], name="c"), tf.add(x, x, "twice")
    session, given = open_session(mode), np.ones(2, np.float32)
    session.run("v/Assign", {"x:0": given})
    given[:] = 9
    for result in session.run(["read:0", "c:0"]):
        result[:] = 9
    assert [x.tolist() for x in session.run(["read:0", "c:0"])] == [[1, 1], [5, 6]]
    first, second, fed = session.run(["twice:0", "twice:0", "x:0"], {"x:0": given})
    assert not np.shares_memory(first, second) and not np.shares_memory(fed, given)


@every_mode
def test_a_table_shares_no_memory_with_feeds(mode):
    with building() as open_session:
        keys, rows = v1.placeholder(tf.int64, [2], "keys"), v1.placeholder(tf.float32, [2, 3], "rows")
        table = tf.raw_ops.MutableHashTableOfTensorsV2(
            key_dtype=tf.int64, value_dtype=tf.float32, value_shape=[3]
        )
        tf.raw_ops.LookupTableInsertV2(table_handle=table, keys=keys, values=rows, name="insert")
        tf.raw_ops.LookupTableFindV2(table_handle=table, keys=keys, default_value=rows, name="find")
    session, given = open_session(mode), np.ones((2, 3), np.float32)
    feeds = {"keys:0": [1, 2], "rows:0": given}
    assert not np.shares_memory(session.run("find:0", feeds), given)
    session.run("insert", feeds)
    given[:] = 9
    assert session.run("find:0", feeds).tolist() == [[1, 1, 1]] * 2


@every_mode
def test_errors_name_the_node_and_its_inputs(mode):
    with building() as open_session:
        tf.function(lambda a, b: tf.add(a, b, "sum"))(*(v1.placeholder(tf.int32, name=n) for n in "ab"))
    with pytest.raises(errors.InvalidArgumentError) as caught:
        open_session(mode).run("PartitionedCall:0", {"a:0": [1, 2], "b:0": [[1, 2, 3]]})
    assert "[in node 'PartitionedCall > sum' (AddV2) on int32[2], int32[1, 3]]" in str(caught.value)
    assert (caught.value.node, caught.value.op) == ("PartitionedCall > sum", "AddV2")


@every_mode
def test_a_rewritten_node_fails_as_the_op_that_was_written(mode):
    with building() as open_session:
        tf.reshape(v1.placeholder(tf.float32, [None], "x"), [2, 2], "square")
    with pytest.raises(errors.InvalidArgumentError) as caught:
        open_session(mode).run("square:0", {"x:0": [1, 2, 3]})
    assert (caught.value.node, caught.value.op) == ("square", "Reshape")


@every_mode
def test_missing_ops_are_listed_together_before_anything_runs(mode):
    with building() as open_session:
        counter = v1.Variable(0, name="v")
        with tf.control_dependencies([counter.assign_add(1)]):
            callback = v1.py_func(lambda: 1.0, [], tf.float32)
        good, bad = tf.function(lambda x: (x + 1, tf.strings.to_number(tf.raw_ops.Fact())))(tf.constant(1.0))
        tf.add(callback, bad, "needs_both"), tf.identity(good, "good"), tf.identity(counter, "count")
    session = open_session(mode)
    session.run("v/Assign")
    with pytest.raises(errors.UnimplementedError, match=r"Fact, PyFunc\. Python callbacks"):
        session.run("needs_both:0")
    assert session.run(["good:0", "count:0"]) == [2, 0]


@every_mode
def test_a_ref_variable_is_read_when_its_consumer_runs(mode):
    with building() as open_session:
        variable = v1.Variable(0, name="v", use_resource=False)
        with tf.control_dependencies([v1.assign_add(variable, 1)]):
            tf.multiply(variable.value(), 2, "twice")
    session = open_session(mode)
    session.run("v/Assign")
    assert [session.run("twice:0") for _ in range(3)] == [2, 4, 6]


@every_mode
@pytest.mark.parametrize("use_resource", [False, True])
def test_a_variable_assigned_after_its_region_was_compiled(mode, use_resource):
    with building() as open_session:
        x = v1.placeholder(tf.float32, [None, 64], "x")
        weights = v1.Variable(tf.eye(64), name="w", use_resource=use_resource)
        tf.nn.relu(tf.matmul(tf.matmul(x, weights), weights), "y")
        tf.group(weights.assign(weights * 2), name="double")
    session, ones = open_session(mode), np.ones((8, 64), np.float32)
    session.run("w/Assign")
    for scale in (1, 4, 16):
        for _ in range(3):
            np.testing.assert_array_equal(session.run("y:0", {"x:0": ones}), ones * scale)
        session.run("double")


def endless_loop():
    tf.identity(tf.while_loop(lambda i: i >= 0, lambda i: [i * 1 % 5], [tf.constant(1)])[0], "endless")


@every_mode
@pytest.mark.parametrize("dataflow", [False, True])
def test_an_endless_loop_ends_on_time_out_and_on_close(mode, dataflow):
    with building() as open_session:
        tf.constant(1, name="one")
        v1_control_flow()(endless_loop)() if dataflow else endless_loop()
    session = open_session(mode)
    with pytest.raises(errors.DeadlineExceededError):
        session.run("endless:0", timeout=0.05)
    assert session.run("one:0") == 1
    threading.Timer(0.1, session.close).start()
    with pytest.raises(errors.CancelledError):
        session.run("endless:0")
    with pytest.raises(errors.FailedPreconditionError, match="closed"):
        session.run("one:0")


def endless_dataset():
    data = tf.data.Dataset.range(5).repeat().filter(lambda x: x < 0)
    tf.identity(data.reduce(np.int64(0), lambda a, b: a + b), "endless")


def endless_wait():
    tf.identity(tf.raw_ops.OrderedMapUnstageNoKey(indices=[0], dtypes=[tf.int64])[0], "endless")


@every_mode
@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("build", [endless_loop, endless_dataset, endless_wait])
def test_ctrl_c_and_time_outs_end_any_run(mode, build):
    with building() as open_session:
        build()
    with open_session(mode) as session:
        with pytest.raises(errors.DeadlineExceededError):
            session.run("endless:0", timeout=0.05)
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            session.run("endless:0", timeout=60)


@every_mode
def test_a_loop_sees_the_variable_that_it_polls_change(mode):
    with building() as open_session:
        flag = v1.Variable(True, name="flag")
        loop = tf.while_loop(lambda go, i: go, lambda go, i: (flag.read_value(), i + 1), [True, 0])
        tf.identity(loop[0], "last"), tf.group(flag.assign(False), name="stop")
    session = open_session(mode)
    session.run("flag/Assign")
    threading.Timer(0.1, session.run, ["stop"]).start()
    assert not session.run("last:0", timeout=60)


def test_a_loop_and_the_write_that_ends_it_can_share_a_run():
    with building() as open_session:
        flag = v1.Variable(True, name="flag")
        tf.identity(tf.while_loop(lambda i: flag.read_value(), lambda i: [i + 1], [0])[0], "trips")
        tf.group(flag.assign(tf.reduce_sum(tf.range(9)) < 0), name="stop")
    for mode in MODES:
        session = open_session(mode)
        session.run("flag/Assign")
        assert session.run(["trips:0", "stop"], timeout=60)[0] >= 0


LOOP = """
node {{ name: "zero" op: "Const" attr {{ key: "dtype" value {{ type: DT_INT32 }} }}
        attr {{ key: "value" value {{ tensor {{ dtype: DT_INT32 int_val: 0 }} }} }} }}
node {{ name: "three" op: "Const" attr {{ key: "dtype" value {{ type: DT_INT32 }} }}
        attr {{ key: "value" value {{ tensor {{ dtype: DT_INT32 int_val: 3 }} }} }} }}
node {{ name: "enter" op: "Enter" input: "zero" {T} {frame} }}
node {{ name: "limit" op: "Enter" input: "three" {T} {frame}
        attr {{ key: "is_constant" value {{ b: true }} }} }}
node {{ name: "merge" op: "Merge" input: "enter" input: "next" {T} attr {{ key: "N" value {{ i: 2 }} }} }}
node {{ name: "less" op: "Less" input: "merge" input: "limit" {T} }}
node {{ name: "cond" op: "LoopCond" input: "less" }}
node {{ name: "switch" op: "Switch" input: "merge" input: "{predicate}" {T} }}
node {{ name: "add" op: "Add" input: "switch:1" input: "limit" {T} }}
node {{ name: "next" op: "NextIteration" input: "{back}" {T} }}
node {{ name: "exit" op: "Exit" input: "switch" {T} }}
"""


def hand_wired_loop(predicate="cond", back="add", parallel=10):
    frame = f"""attr {{ key: "frame_name" value {{ s: "f" }} }}
                attr {{ key: "parallel_iterations" value {{ i: {parallel} }} }}"""
    dtype = 'attr { key: "T" value { type: DT_INT32 } }'
    return from_text(LOOP.format(T=dtype, frame=frame, predicate=predicate, back=back))


@every_mode
def test_loops_that_tensorflow_gets_wrong(mode):
    assert tfless.Session(hand_wired_loop(), compile=mode).run("exit:0") == 3
    assert tfless.Session(hand_wired_loop(predicate="less"), compile=mode).run("exit:0") == 3
    with pytest.raises(errors.InvalidArgumentError, match="parallel_iterations"):
        tfless.Session(hand_wired_loop(parallel=0), compile=mode).run("exit:0")
    with pytest.raises(errors.DeadlineExceededError):
        tfless.Session(hand_wired_loop(back="limit"), compile=mode).run("exit:0", timeout=0.1)


@every_mode
def test_threads_share_a_session(mode):
    with building() as open_session:
        x = v1.placeholder(tf.int64, [], "x")
        tf.identity(tf.while_loop(lambda i, s: i < x, lambda i, s: (i + 1, s + i), [x * 0, x * 0])[1], "sum")
    session, results = open_session(mode), {}

    def work(n):
        results[n] = {session.run("sum:0", {"x:0": n}) for _ in range(5)}

    threads = [threading.Thread(target=work, args=(n,)) for n in range(100, 108)]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    assert results == {n: {n * (n - 1) // 2} for n in range(100, 108)}


@every_mode
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_while_another_thread_is_running(mode):
    with building() as open_session:
        counter = v1.Variable(np.int64(0), name="v")
        x = v1.placeholder(tf.float32, [64, 64], "x")
        tf.reduce_sum(tf.nn.relu(tf.matmul(x, x)), name="dense")

        def count(i):
            with tf.control_dependencies([counter.assign_add(1, read_value=False)]):
                return [i + 1]

        tf.identity(tf.while_loop(lambda i: i < 200, count, [0])[0], "count")
    session, stop = open_session(mode), threading.Event()
    session.run("v/Assign")

    def call():
        assert session.run(["count:0", "dense:0"], {"x:0": np.ones((64, 64))}, timeout=60) == [200, 64**3]

    def keep_calling():
        while not stop.is_set():
            call()

    call()
    (thread := threading.Thread(target=keep_calling)).start()
    try:
        for _ in range(3):
            (child := multiprocessing.get_context("fork").Process(target=call)).start()
            child.join(90)
            child.kill()
            assert child.exitcode == 0
    finally:
        stop.set(), thread.join()


@every_mode
def test_running_out_of_memory_leaves_the_session_usable(mode):
    with building() as open_session:
        tf.reduce_sum(tf.cumsum(tf.fill(v1.placeholder(tf.int64, [2], "dims"), 1.0)), name="y")
    session = open_session(mode)
    with pytest.raises(errors.ResourceExhaustedError):
        session.run("y:0", {"dims:0": [2**24, 2**24]})
    assert session.run("y:0", {"dims:0": [2, 1]}) == 3


@every_mode
def test_closing_frees_the_weights(mode):
    with building() as open_session:
        weights = v1.Variable(tf.ones([64, 64]), name="w")
        tf.matmul(v1.placeholder(tf.float32, [1, 64], "x"), weights, name="y")
    session = open_session(mode)
    session.run_once("w/Assign")
    session.run("y:0", {"x:0": np.ones((1, 64))})
    (handle,) = session.resources.handles.values()
    held = weakref.ref(handle.resource.value)
    session.close()
    del session
    gc.collect()
    assert held() is None


@every_mode
def test_recursion_runs_and_endless_recursion_is_refused(mode):
    @tf.function(autograph=False)
    def later(n):
        return n

    @tf.function(autograph=False)
    def total(n):
        return tf.cond(tf.equal(n, 0), lambda: 0, lambda: n + later(n - 1))

    with tf.Graph().as_default() as graph:
        y = tf.identity(total(v1.placeholder(tf.int32, [], "n")), "y")
    graph_def = graph.as_graph_def()
    for node in (node for function in graph_def.library.function for node in function.node_def):
        if node.op == "PartitionedCall":
            node.attr["f"].func.name = y.op.inputs[0].op.get_attr("f").name
    session = tfless.Session(tfless.Graph.from_bytes(graph_def.SerializeToString()), compile=mode)
    assert session.run("y:0", {"n:0": 20}) == 210
    with pytest.raises(errors.ResourceExhaustedError, match="nested"):
        session.run("y:0", {"n:0": -1})


def test_bad_names_and_options_are_clear():
    with building() as open_session:
        v1.placeholder(tf.int32, [], "x")
    session = open_session()
    for fetch, feeds, error, words in [
        ("nope:0", {}, errors.NotFoundError, "no node 'nope'"),
        ("x:1", {}, errors.InvalidArgumentError, "no output 1"),
        ("x:0", {"x": 1}, errors.InvalidArgumentError, "write 'x:0'"),
        ("x:0", {}, errors.InvalidArgumentError, "must be fed a int32"),
        (3, {}, errors.InvalidArgumentError, "not a tensor"),
    ]:
        with pytest.raises(error, match=words):
            session.run(fetch, feeds)
    with pytest.raises(errors.InvalidArgumentError, match="compile must be one of"):
        open_session("fast")


@every_mode
def test_feeding_its_output_is_a_way_round_an_unknown_op(mode):
    graph = from_text(
        """node { name: "tokens" op: "SomebodysTokenizer" }
           node { name: "y" op: "Neg" input: "tokens:1" attr { key: "T" value { type: DT_INT64 } } }"""
    )
    session = tfless.Session(graph, compile=mode)
    assert session.run("y:0", {"tokens:1": [4]}).tolist() == [-4]
    with pytest.raises(errors.UnimplementedError, match="SomebodysTokenizer"):
        session.run("y:0")


@every_mode
def test_results_that_are_views_or_repeats_are_independent(mode):
    with building() as open_session:
        x = v1.placeholder(tf.float32, [4], "x")
        fresh, weights = tf.exp(x, "fresh"), v1.Variable(tf.ones([4]), name="w")
        for name, tensor in {"a": fresh, "b": fresh, "c": x, "d": weights}.items():
            tf.reshape(tensor, [2, 2] if name != "b" else [4, 1], name)
    session, given = open_session(mode), np.zeros(4, np.float32)
    session.run("w/Assign")
    for _ in range(2):
        results = session.run(["a:0", "b:0", "c:0", "d:0", "fresh:0", "fresh:0"], {"x:0": given})
        for result, want in zip(results, [1, 1, 0, 1, 1, 1]):
            assert (result == want).all()
            result[:] = 7
    assert not given.any()


def test_a_signature_behaves_alike_on_its_first_and_later_calls():
    scope = tfless.Scope(tfless.Graph())
    x = tfless.ops.Placeholder(scope, "float32", shape=[None])
    y = tfless.ops.PlaceholderWithDefault(scope, 1.0, [])
    total = x + y
    serve = tfless.Signature(tfless.Session(scope.graph), {"given": x, "a'b": y}, {'"': total})
    unpickled = pickle.loads(pickle.dumps(np.ones(1, np.float32)))
    for _ in range(2):
        assert [serve(given=unpickled)['"'].tolist() for _ in range(2)] == [[2], [2]]
        with pytest.raises(errors.InvalidArgumentError, match="'given' must be"):
            serve(given=[[1]])
        with pytest.raises(errors.InvalidArgumentError, match="no input 'other'"):
            serve(other=[1])
        assert serve(**{"a'b": 5, "given": [1]})['"'].tolist() == [6]
    total.operation.set_input(0, -x)
    assert serve(**{"a'b": 5, "given": [1]})['"'].tolist() == [4]


def test_a_dataframes_columns_are_inputs():
    scope = tfless.Scope(tfless.Graph())
    x, word = (tfless.ops.Placeholder(scope, dtype, shape=[None]) for dtype in ("float32", "string"))
    y = x * tfless.ops.Cast(scope, tfless.ops.StringLength(scope, word), "float32")
    session = tfless.Session(scope.graph)
    serve = tfless.Signature(session, {"x": x, "word": word}, {"y": y})
    frame = pandas.DataFrame({"word": ["a", "abc"], "x": [1.5, 2]}, index=[7, 3])
    for _ in range(2):
        assert serve.run(frame)["y"].tolist() == [1.5, 6]
    by_tensor = frame.rename(columns={key: spec.name for key, spec in serve.inputs.items()})
    assert session.run(y, by_tensor).tolist() == [1.5, 6]
    for wrong, words in [
        (frame.assign(word=["a", None]), "'word' must be"),
        (frame[["x", "x", "word"]], "same name"),
        (frame.to_numpy(), "must be a mapping"),
        ([("x", [1])], "must be a mapping"),
        (None, "must be a mapping"),
    ]:
        with pytest.raises(errors.InvalidArgumentError, match=words):
            serve.run(wrong)

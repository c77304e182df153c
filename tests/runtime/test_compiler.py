"""What the compiler does to a plan, and what it must leave alone."""

import numpy as np
import pytest
import tensorflow as tf
from runtime.helpers import building

import tfless
from oracle import MODES, check_graph, v1, v1_control_flow
from tfless.ir.blocks import BRANCH, LOOP


def compiled(session, fetch, *feeds):
    return session.prepare(feeds, (fetch,)).compilation.block


def ops(block):
    return [node.op for node in block.nodes]


def test_constants_fold_and_duplicates_merge():
    with building() as open_session:
        x = v1.placeholder(tf.float32, [2, 3], "x")
        scale = tf.cast(tf.reduce_prod(tf.shape(x)), tf.float32)
        tf.add(tf.exp(x) * scale, tf.exp(x), "y")
        tf.reduce_sum(tf.fill([4096, 4096], 2.0) * x[0, 0], name="large")
    session = open_session("python")
    assert ops(compiled(session, "y:0", "x:0")) == ["Exp", "Mul", "AddV2"]
    assert "Fill" in ops(compiled(session, "large:0", "x:0"))


def test_only_unwritten_variables_become_constants():
    with building() as open_session:
        a, b = v1.Variable(1.0, name="a"), v1.Variable(2.0, name="b")
        with tf.control_dependencies([b.assign_add(1.0, read_value=False)]):
            tf.add(a, b, "y")
        tf.identity(b, "read_b")
    session = open_session("python")
    session.run(["a/Assign", "b/Assign"])
    assert ops(compiled(session, "y:0")) == ["AssignAddVariableOp", "ReadVariableOp", "AddV2"]
    assert ops(compiled(session, "read_b:0")) == []
    assert session.run("y:0") == 4 and session.run("read_b:0") == 3
    assert ops(compiled(session, "read_b:0")) == ["ReadVariableOp"]


@pytest.mark.parametrize("use_resource", [False, True])
def test_a_write_through_an_unknown_handle_freezes_nothing(use_resource):
    def build():
        a, b = (v1.Variable(n, use_resource=use_resource) for n in (1, 10))
        which = v1.placeholder(tf.bool, [])
        if use_resource:
            handle = tf.cond(which, lambda: tf.identity(a.handle), lambda: tf.identity(b.handle))
            write = tf.raw_ops.AssignAddVariableOp(resource=handle, value=1)
        else:
            arms = [tf.raw_ops.RefSwitch(data=x._ref(), pred=which)[side] for side, x in enumerate((b, a))]
            write = tf.raw_ops.AssignAdd(ref=tf.raw_ops.RefMerge(inputs=arms)[0], value=1)
        with tf.control_dependencies([write]):
            y = a * 100 + b
        return [[v1.global_variables_initializer()], *(([y], {which: x}) for x in (True, False, True))]

    check_graph(build)


def test_dataflow_loops_and_branches_are_recovered():
    with building() as open_session, v1_control_flow():
        x = v1.placeholder(tf.int32, [], "x")
        once = tf.cond(x > 0, lambda: x + 1, lambda: x - 1)
        looped = tf.while_loop(
            lambda i: i < 9, lambda i: [tf.cond(i < 2, lambda: i + 1, lambda: i * 2)], [once]
        )
        tf.identity(looped, "y")
    block = compiled(open_session("python"), "y:0", "x:0")
    assert ops(block) == ["Greater", BRANCH, LOOP, "Pack"][: len(ops(block))] and LOOP in ops(block)
    assert ops(block.nodes[2].blocks[1]) == ["Less", BRANCH]


def test_one_predicate_may_be_tested_many_times():
    with building() as open_session, v1_control_flow():
        x, training = v1.placeholder(tf.float32, [], "x"), v1.placeholder(tf.bool, [], "training")
        for _ in range(3):
            x = tf.exp(tf.cond(training, lambda x=x: x * 0.5, lambda x=x: -x))
        tf.identity(x, "y")
    assert ops(compiled(open_session("python"), "y:0", "x:0", "training:0")) == [BRANCH, "Exp"] * 3


def test_what_may_fail_stays_in_a_loop_that_may_not_run():
    def build():
        n, d = v1.placeholder(tf.int32, [], "n"), v1.placeholder(tf.int32, [], "d")
        y = tf.while_loop(lambda i, s: i < n, lambda i, s: (i + 1, s + 7 // d + d * d), [0, 0])[1]
        return [([tf.identity(y, "y")], {n: trips, d: by}) for trips in (0, 2) for by in (0, 2)]

    assert [getattr(x, "code", x) for x in check_graph(build)] == [[0], [0], "INVALID_ARGUMENT", [14]]
    with building() as open_session:
        build()
    block = compiled(open_session("python"), "y:0", "n:0", "d:0")
    assert ops(block) == ["Mul", LOOP] and "FloorDiv" in ops(block.nodes[1].blocks[1])
    assert len(block.nodes[1].inputs) == 2


def test_errors_survive_though_nothing_reads_the_node():
    def build():
        x, counter = v1.placeholder(tf.float32), v1.Variable(0)
        with tf.control_dependencies([tf.debugging.check_numerics(x, "")]):
            count = counter.assign_add(1)
        measured = tf.raw_ops.Shape(input=tf.reshape(x, [2]))
        bad_fold = tf.cond(tf.size(x) > 2, lambda: tf.constant(1) // 0, lambda: 1)
        feeds = [{x: value} for value in ([1, 2], [np.nan, 1], [1, 2, 3])]
        fetches = [[count], [measured], [bad_fold]]
        return [[counter.initializer], *((fetch, feed) for fetch in fetches for feed in feeds)]

    check_graph(build)


def test_a_loop_may_change_its_values_shapes():
    def build():
        def body(i, x, n):
            return i + 1, tf.concat([x, x], 0), n + tf.shape(x)[0]

        shapes = [tf.TensorShape([]), tf.TensorShape([None]), tf.TensorShape([])]
        return [tf.while_loop(lambda i, *_: i < 3, body, [0, tf.ones([1]), 0], shapes)]

    assert check_graph(build)[0][2] == 7


def test_gradients_of_dataflow_loops_and_branches():
    def build():
        x = v1.placeholder(tf.float32, [])

        def body(i, y):
            return i + 1, tf.cond(y < 3, lambda: y * x, lambda: y + x * x)

        y = tf.while_loop(lambda i, _: i < 4, body, [0, x])[1]
        return [([y, *tf.gradients(y, x)], {x: 1.5})]

    check_graph(build)
    with v1_control_flow():
        check_graph(build)


def test_an_unordered_wait_stays_with_the_executor():
    with building() as open_session:
        area = {"dtypes": [tf.int64], "shared_name": "area"}
        put = tf.raw_ops.MapStage(key=np.int64(1), indices=[0], values=[np.int64(5)], name="put", **area)
        tf.raw_ops.MapUnstageNoKey(indices=[0], name="unordered", **area)
        with tf.control_dependencies([put]):
            tf.raw_ops.MapUnstageNoKey(indices=[0], name="ordered", **area)
    session = open_session("python")
    assert "dataflow executor runs them all: an op that may wait" in session.explain(["unordered:1", "put"])
    assert "2 in generated Python" in session.explain("ordered:1")
    assert session.run(["unordered:1", "put"]) == [5, None] and session.run("ordered:1") == 5


@pytest.mark.parametrize("mode", MODES)
def test_no_text_of_a_model_reaches_generated_source(mode):
    nasty = "\"'''\nimport os  # \x1b[2J{0}"
    with building():
        x = v1.placeholder(tf.int32, [], "x")
        y = tf.while_loop(lambda i: i < 5, lambda i: [i + tf.strings.length(nasty) // x], [0])[0]
        tf.identity(y, "y")
        graph_def = v1.get_default_graph().as_graph_def()
    for node in graph_def.node:
        node.name += nasty
        node.input[:] = [
            name.replace(":", nasty + ":") if ":" in name else name + nasty for name in node.input
        ]
    session = tfless.Session(tfless.Graph.from_bytes(graph_def.SerializeToString()), compile=mode)
    fetch, feed = f"y{nasty}:0", f"x{nasty}:0"
    assert session.run(fetch, {feed: 1}) == len(nasty)
    with pytest.raises(tfless.errors.InvalidArgumentError) as caught:
        session.run(fetch, {feed: 0})
    shown = session.explain(fetch, [feed], source=True) + str(caught.value)
    assert "\x1b" not in shown and "\nimport" not in shown
    if compilation := session.prepare((feed,), (fetch,)).compilation:
        assert not any("import" in line.text for line in compilation.code.lines)


def test_nested_dataflow_loops_that_share_a_constant_are_recovered():
    def build():
        n = v1.placeholder(tf.int32, [], "n")

        def count(depth, start):
            body = (lambda i: [count(depth - 1, i) + 1]) if depth else (lambda i: [i + 1])
            return tf.reshape(tf.while_loop(lambda i: i < n, body, [start]), [])

        y = tf.identity(count(2, tf.constant(0)), "y")
        return [([y], {n: 0}), ([y], {n: 4})]

    with v1_control_flow():
        assert check_graph(build) == [[0], [6]]
        with building() as open_session:
            build()
    assert [node.op for node in compiled(open_session("python"), "y:0", "n:0").walk()].count(LOOP) == 3


def test_folding_does_not_follow_a_doubling_chain():
    with building() as open_session:
        x = tf.ones([1024])
        for _ in range(14):
            x = tf.concat([x, x], 0)
        tf.identity(x, "y")
    assert ops(compiled(open_session("python"), "y:0")) == ["ConcatV2"] * 3

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import assert_same, check_graph, outcome, sample, v1, v1_control_flow

ops = tf.raw_ops


def hidden(value, dtype=None):
    return v1.placeholder_with_default(tf.constant(value, dtype), None)


def array_run(rng, newest=True):
    """The fetches of some random operations, in order, on one array and then on its gradient."""

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    def item(*rows):
        return hidden(sample(rng, (*rows, pick(*[2] * 9, 3))))

    def call(action, **arguments):
        return getattr(ops, f"TensorArray{action}V3")(handle=handle, flow_in=flow, **arguments)

    typed = {"dtype": tf.float32}
    settings = {
        "element_shape": pick(None, [2], [None]),
        "dynamic_size": pick(True, False),
        "clear_after_read": pick(True, False),
    }
    size, flow = hidden(pick(0, 2, 2, 3)), tf.constant(0.0)
    identical = newest and pick(True, False)
    handle = ops.TensorArrayV3(size=size, identical_element_shapes=identical, **typed, **settings)[0]
    writes = [
        lambda: call("Write", index=hidden(pick(0, 1, 2)), value=item()),
        lambda: call("Scatter", indices=hidden(pick([1, 0], [0, 2])), value=item(2)),
        lambda: call(
            "Split", value=hidden(sample(rng, (4,))), lengths=hidden(pick([2, 2], [2, 0, 2]), tf.int64)
        ),
    ]
    reads = [
        lambda: [call("Read", index=hidden(pick(0, 0, 1, 2, -1)), **typed)],
        lambda: [
            call(
                "Gather",
                indices=hidden(pick([], [1, 0], [0]), tf.int32),
                element_shape=pick(None, [2]),
                **typed,
            )
        ],
        lambda: [call("Size")],
    ]
    flow, fetches = pick(*writes)(), []
    if pick(True, False):
        fetches += pick(*reads, lambda: [*call("Concat", **typed)])()
    if newest and pick(True, False):
        with tf.control_dependencies(fetches):
            handle, flow = call("Grad", source="gradients")
        for _ in range(pick(0, 1, 2)):
            flow = pick(*writes[:2])()
    with tf.control_dependencies(fetches):
        if not rng.integers(12):
            with tf.control_dependencies([flow]):
                closing = ops.TensorArrayCloseV3(handle=handle)
            with tf.control_dependencies([closing]):
                flow = tf.identity(flow)
        return fetches + pick(*reads)()


@pytest.mark.parametrize("seed", range(6))
def test_random_arrays(seed):
    rng = np.random.default_rng(seed)
    check_graph(lambda: [array_run(rng) for _ in range(20)], ("never", "python"))


def test_string_handles_work_as_resource_handles_do():
    """TensorFlow no longer builds the V2 ops, so they are made by renaming."""
    rng = np.random.default_rng(0)
    with tf.Graph().as_default() as graph, v1.Session() as session:
        runs = [[fetch.name for fetch in array_run(rng, newest=False)] for _ in range(25)]
        wanted = [outcome(session.run, fetches) for fetches in runs]
    graph_def = graph.as_graph_def()
    for node in graph_def.node:
        if node.op.startswith("TensorArray"):
            node.op = node.op.replace("V3", "V2")
            node.attr.pop("identical_element_shapes", None)
    with tfless.Session(tfless.Graph.from_bytes(graph_def.SerializeToString())) as session:
        assert_same([outcome(session.run, fetches) for fetches in runs], wanted)


def test_gradients_through_a_loop():
    def build():
        x = hidden(sample(np.random.default_rng(0), (5, 2)))
        with v1_control_flow():
            y = tf.scan(lambda total, row: tf.tanh(total * row + row), tf.ensure_shape(x, [5, 2]))
            (first,) = tf.gradients(y, x)
        return [[y, first]] * 2

    check_graph(build)


def test_gradient_with_a_longer_shape():
    def build():
        handle, flow = ops.TensorArrayV3(size=2, dtype=tf.float32)
        flow = ops.TensorArrayWriteV3(handle=handle, index=0, value=[1.0, 2.0], flow_in=flow)
        handle, flow = ops.TensorArrayGradWithShape(
            handle=handle, flow_in=flow, shape_to_prepend=[3], source="g"
        )
        return [[ops.TensorArrayReadV3(handle=handle, index=0, flow_in=flow, dtype=tf.float32)]]

    assert check_graph(build)[0][0].shape == (3, 2)


@pytest.mark.parametrize("limit", [None, -1, 1])
def test_stacks(limit):
    suffix = "" if limit is None else "V2"
    push, pop, close = (getattr(ops, f"Stack{action}{suffix}") for action in ("Push", "Pop", "Close"))

    def run(script):
        handle = (
            ops.StackV2(max_size=limit, elem_type=tf.string) if suffix else ops.Stack(elem_type=tf.string)
        )
        done = []
        for action in script:
            with tf.control_dependencies(done[-1:]):
                if action == "pop":
                    done.append(pop(handle=handle, elem_type=tf.string))
                else:
                    done.append(
                        close(handle=handle) if action == "close" else push(handle=handle, elem=action)
                    )
        return done

    scripts = [["a", "b", "pop", "pop"], ["a", "pop", "pop"], ["a", "close", "pop"], [1]]
    check_graph(lambda: [run(script) for script in scripts] * 2)

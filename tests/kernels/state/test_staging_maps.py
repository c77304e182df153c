"""Staging maps: against TensorFlow, and against the right answers where it has defects."""

import concurrent.futures

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import MODES, check_graph, outcome, v1, v1_control_flow

FAST = ("never", "python")


class Area:
    """Builds the ops of one map."""

    def __init__(self, dtypes=(tf.int64, tf.string), prefix="OrderedMap", **attrs):
        self.prefix, self.dtypes, self.attrs = prefix, list(dtypes), {"shared_name": "area", **attrs}

    def op(self, name, dtypes=None, **inputs):
        if "key" in inputs:
            inputs["key"] = v1.placeholder_with_default(tf.cast(inputs["key"], tf.int64), None)
        return getattr(tf.raw_ops, self.prefix + name)(dtypes=dtypes or self.dtypes, **inputs, **self.attrs)

    def put(self, key, indices=(0, 1), values=None):
        parts = [np.int64(7), "text", 1.5]
        return self.op("Stage", key=key, indices=indices, values=values or [parts[i] for i in indices])

    def get(self, name, indices=(0, 1), **key):
        return tf.nest.flatten(self.op(name, [self.dtypes[i] for i in indices], indices=indices, **key))

    def sizes(self):
        return [self.op("Size"), self.op("IncompleteSize")]


def open_session(graph, mode="auto"):
    return tfless.Session(tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString()), compile=mode)


def story(build):
    """For each step, its error's code or its results as lists. No step can wait for long."""
    with tf.Graph().as_default() as graph:
        steps = [[fetch.name for fetch in tf.nest.flatten(step)] for step in build()]
    stories = []
    for mode in FAST:
        with open_session(graph, mode) as session:
            results = [outcome(session.run, step, timeout=0.2) for step in steps]
        stories.append([getattr(x, "code", None) or [y for y in x if y is not None] for x in results])
    assert stories[0] == stories[1]
    return stories[0]


@pytest.mark.parametrize("prefix", ["Map", "OrderedMap"])
def test_random_use(prefix):
    def build():
        rng = np.random.default_rng(0)
        area = Area([tf.int64, tf.string, tf.float32], prefix)
        sizes = area.sizes()
        steps, arrived, left = [sizes], {}, {}
        for _ in range(120):
            key = int(rng.integers(-3, 4))
            parts = {int(part) for part in rng.integers(0, 3, rng.integers(1, 5))}
            name = rng.choice(["Stage", "Stage", "Peek", "Unstage", "UnstageNoKey"])
            if name == "Stage" and (len(parts) == 3 or not parts & arrived.get(key, set())):
                steps.append([area.put(key, sorted(parts))])
                if len(parts) < 3:
                    arrived[key] = arrived.get(key, set()) | parts
                if len(parts) == 3 or len(arrived[key]) == 3:
                    left.setdefault(key, {0, 1, 2})
                    arrived = {k: seen for k, seen in arrived.items() if len(seen) < 3}
            elif name != "Stage" and left and (prefix != "Map" or name != "UnstageNoKey" or len(left) == 1):
                key = min(left) if name == "UnstageNoKey" or key not in left else key
                parts = parts & left[key] or left[key]
                steps.append(
                    area.get(name, sorted(parts), **({} if name == "UnstageNoKey" else {"key": key}))
                )
                if name != "Peek":
                    left[key] = left[key] - parts
                    left = {k: rest for k, rest in left.items() if rest}
            steps.append(sizes)
        return [*steps, [area.op("Clear")], sizes]

    check_graph(build, FAST)


def test_errors_and_limits():
    def build():
        area, small = Area(capacity=1), Area(shared_name="small", memory_limit=20)
        steps = [area.put(1), area.put(2, [0]), area.put(2, [0]), area.put(2, [1]), small.put(1)]
        steps += [area.op("Stage", key=3, indices=[2], values=["a"]), *area.get("Unstage", [0], key=1) * 2]
        steps += [area.get("Peek", [1, 0], key=9)[0], *Area(prefix="Map").sizes(), *area.sizes()]
        return [[step] for step in steps]

    check_graph(build)


def test_bad_puts_are_refused_and_change_nothing():
    def build():
        area = Area([tf.int64, tf.string, tf.float32])
        whole = [np.int64(1), "a", 1.5]
        return [
            area.put(1, [1]),
            area.put(1, [0, 1]),
            area.put(1, [0, 1, 2], whole[:2]),
            area.put(1, [0, 0, 7], whole),
            area.put(1, [0], [1.5]),
            area.put([1], [0]),
            area.put(1, [0, 2]),
            area.get("Unstage", [1], key=1),
            area.get("Unstage", [0, 1], key=1),
            area.get("Unstage", [0, 2], key=1),
        ]

    invalid = "INVALID_ARGUMENT"
    assert story(build) == [[], *[invalid] * 5, [], [b"text"], invalid, [7, 1.5]]


def test_bytes_are_counted_as_they_are_held():
    def build():
        area = Area(memory_limit=2 * (8 + 24 + 4))
        puts = [area.put(key) for key in (1, 1, 1, 2, 3)]
        return [*puts, area.get("Peek", key=1), puts[-1], area.get("Unstage", key=1), puts[-1]]

    late, both = "DEADLINE_EXCEEDED", [7, b"text"]
    assert story(build) == [[], [], [], [], late, both, late, both, []]


def test_another_error_ends_a_wait():
    def build():
        return [[Area().get("Unstage", key=1), tf.gather([1], v1.placeholder_with_default(5, []))]]

    assert story(build) == ["INVALID_ARGUMENT"]


@pytest.mark.parametrize("mode", FAST)
@pytest.mark.parametrize("blocked", ["put", "get"])
@pytest.mark.parametrize("ending", ["other thread", "clear", "time-out", "close"])
def test_a_wait_ends(mode, blocked, ending):
    with tf.Graph().as_default() as graph:
        area = Area(capacity=1)
        steps = {
            "put": area.put(1).name,
            "get": area.get("UnstageNoKey")[1].name,
            "clear": area.op("Clear").name,
        }
    with concurrent.futures.ThreadPoolExecutor(1) as pool, open_session(graph, mode) as session:
        if blocked == "put":
            session.run(steps["put"])
        waiting = pool.submit(
            outcome, session.run, steps[blocked], timeout=0.05 if ending == "time-out" else 60
        )
        if ending == "time-out":
            assert waiting.result().code == "DEADLINE_EXCEEDED"
            return
        assert not concurrent.futures.wait([waiting], 0.05).done
        if ending == "close":
            session.close()
            assert waiting.result().code == "CANCELLED"
        elif blocked == "put":
            session.run(steps["clear" if ending == "clear" else "get"])
            assert waiting.result() is None
        else:
            if ending == "clear":
                session.run(steps["clear"])
            session.run(steps["put"])
            assert waiting.result() == 7


@pytest.mark.parametrize("mode", MODES)
def test_a_producer_and_a_consumer_share_one_thread(mode):
    with tf.Graph().as_default() as graph, v1_control_flow():
        area = Area([tf.int64], capacity=2)

        def produce(i):
            with tf.control_dependencies([area.put(i, [0], [i * i])]):
                return i + 1

        def consume(i, total):
            return i + 1, total + tf.reshape(area.get("Unstage", [0], key=i)[0], [])

        zero = np.int64(0)
        total = tf.while_loop(lambda i, _: i < 50, consume, [zero, zero])[1]
        produced = tf.nest.flatten(tf.while_loop(lambda i: i < 50, produce, [zero]))[0]
    with open_session(graph, mode) as session:
        assert session.run([total.name, produced.name], timeout=60) == [sum(i * i for i in range(50)), 50]

"""The one comparer: runs the same work in a live TensorFlow and in tfless, and demands the same outcome."""

import contextlib
import inspect

import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf import error_codes_pb2

import tfless
from tfless.formats.graph_def import parse_graph
from tfless.ir.dtypes import from_name, is_float
from tfless.ir.facts import Fact, compatible
from tfless.ir.op_defs import op_def
from tfless.passes.inference import infer

v1 = tf.compat.v1
MODES = ("never", "python", "always", "auto")
BFLOAT16 = from_name("bfloat16")
FLOATS = [np.dtype(np.float16), BFLOAT16, np.dtype(np.float32), np.dtype(np.float64)]
INTEGERS = [np.dtype(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)]
COMPLEXES = [np.dtype(np.complex64), np.dtype(np.complex128)]
TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2, "float64": 1e-9, "complex128": 1e-9}


class Failure:
    """The outcome of work that raised."""

    def __init__(self, code, message):
        self.code, self.message = code, message

    def __repr__(self):
        return f"{self.code}: {self.message[:400]}"


def outcome(work, *args, **keywords):
    try:
        return work(*args, **keywords)
    except tf.errors.OpError as error:
        return Failure(error_codes_pb2.Code.Name(error.error_code), error.message)
    except tfless.errors.OpError as error:
        return Failure(error.code, str(error))


def strings(items):
    """A string tensor from nested lists of str or bytes."""
    array = np.array(items, dtype=object)
    flat = [item.encode() if isinstance(item, str) else item for item in array.flat]
    return np.array(flat, dtype=object).reshape(array.shape)


def sample(rng, shape, dtype=np.float32):
    """A random tensor of small values."""
    dtype = np.dtype(dtype)
    if dtype.kind == "O":
        return strings(rng.choice(["", "a", "bc", "déf", "g h"], shape).astype(object))
    if dtype.kind in "biu":
        low, high = {"b": (0, 2), "i": (-9, 10), "u": (0, 10)}[dtype.kind]
        return np.asarray(rng.integers(low, high, shape)).astype(dtype)
    imaginary = 1j * rng.standard_normal(shape) if dtype.kind == "c" else 0
    return np.asarray(rng.standard_normal(shape) + imaginary).astype(dtype)


def assert_same(got, want, where="", rtol=None, atol=None):
    """Same structure, dtypes and shapes; identical integers, strings and error codes; close floats."""
    if isinstance(want, Failure) or isinstance(got, Failure):
        assert getattr(got, "code", None) == getattr(want, "code", None), f"{where}: got {got}, want {want}"
    elif want is None:
        assert got is None, f"{where}: got {got}, want None"
    elif isinstance(want, dict):
        assert got.keys() == want.keys(), where
        for key in want:
            assert_same(got[key], want[key], f"{where}[{key!r}]", rtol, atol)
    elif isinstance(want, list | tuple):
        assert len(got) == len(want), f"{where}: got {len(got)} results, want {len(want)}"
        for index, pair in enumerate(zip(got, want)):
            assert_same(*pair, f"{where}[{index}]", rtol, atol)
    else:
        got, want = (
            np.array(x, dtype=object) if isinstance(x, bytes) else np.asarray(x) for x in (got, want)
        )
        if want.dtype.names:
            want = want.view(want.dtype[0])
        assert (got.dtype, got.shape) == (want.dtype, want.shape), (
            f"{where}: got {got.dtype}{got.shape}, want {want.dtype}{want.shape}"
        )
        if is_float(want.dtype) or want.dtype.kind == "c":
            slack = TOLERANCES.get(want.dtype.name)
            rtol = (slack or 1e-4) if rtol is None else rtol
            atol = (slack or 1e-5) if atol is None else atol
            wide = np.complex128 if want.dtype.kind == "c" else np.float64
            np.testing.assert_allclose(got.astype(wide), want.astype(wide), rtol, atol, err_msg=where)
        else:
            assert got.tolist() == want.tolist(), f"{where}: got {got!r}, want {want!r}"


def tensor(value):
    """Python values get TensorFlow's default dtypes; NumPy values keep theirs."""
    if isinstance(value, np.ndarray | np.generic):
        return strings(value) if value.dtype.kind in "OSU" else np.asarray(value)
    value = tf.constant(value).numpy()
    return strings(value) if isinstance(value, bytes) else np.asarray(value)


def check_op(op, *inputs, modes=("never", "always"), rtol=None, atol=None, **attrs):
    """Compare one op, given its inputs in order (a list of tensors for a list input), and its shape rule.

    It runs with every input fed and, in the last mode, also with only the first fed and the rest
    constant. Gives TensorFlow's outcome: a list of arrays, or a `Failure`.
    """
    args = op_def(op).inputs
    tensors = {
        arg.name: [tensor(item) for item in given] if arg.is_list else tensor(given)
        for arg, given in zip(args, inputs, strict=True)
    }
    raw_op = getattr(tf.raw_ops, op)
    keys = dict(zip(tensors, inspect.signature(raw_op).parameters))
    eager = {keys[name]: tf.nest.map_structure(tf.constant, value) for name, value in tensors.items()}
    want = outcome(lambda: [x.numpy() for x in tf.nest.flatten(raw_op(**eager, **attrs)) if x is not None])

    feeds = {}

    def feed(value):
        # TensorFlow builds these two ops only with a block_shape of known length.
        is_block_shape = op in ("SpaceToBatchND", "BatchToSpaceND") and value is tensors["block_shape"]
        placeholder = v1.placeholder(value.dtype, value.shape if is_block_shape else None)
        feeds[placeholder.name] = value
        return placeholder

    with tf.Graph().as_default() as graph:
        symbolic = {keys[name]: tf.nest.map_structure(feed, value) for name, value in tensors.items()}
        try:
            raw_op(**symbolic, **attrs, name="subject")
        except ValueError:
            # TensorFlow's own shape inference refuses the attributes, so there is no graph to run.
            assert isinstance(want, Failure)
            return want
    fetches = [output.name for output in graph.get_operation_by_name("subject").outputs]
    graph_def = graph.as_graph_def()
    where = f"{op}({', '.join(f'{x.dtype}{list(x.shape)}' for x in feeds.values())}; {attrs})"

    def compare(mode, fed):
        loaded = tfless.Graph.from_bytes(graph_def.SerializeToString())
        with tfless.Session(loaded, compile=mode) as session:
            got = outcome(session.run, fetches or "subject", {name: feeds[name].copy() for name in fed})
        assert_same([] if got is None else got, want, f"{where} in {mode}, {len(fed)} fed", rtol, atol)

    for mode in modes:
        compare(mode, feeds)
    if not isinstance(want, Failure):
        _check_shape_rule(parse_graph(graph_def.SerializeToString()).nodes["subject"], feeds, want, where)
    if len(feeds) > 1 and modes[-1] != "never":
        first, *rest = (node for node in graph_def.node if node.op == "Placeholder")
        first.attr["shape"].shape.CopyFrom(tf.TensorShape(feeds[first.name + ":0"].shape).as_proto())
        for node in rest:
            node.op = "Const"
            del node.attr["shape"]
            node.attr["value"].tensor.CopyFrom(tf.make_tensor_proto(feeds[node.name + ":0"]))
        compare(modes[-1], [first.name + ":0"])
    return want


def _check_shape_rule(node, feeds, want, where):
    values = [feeds[value.name] for value in node.inputs]
    views = [
        lambda i, x: Fact(x.dtype, x.shape, x),
        lambda i, x: Fact(x.dtype, x.shape),
        lambda i, x: Fact(x.dtype, (None,) * x.ndim),
        lambda i, x: Fact(x.dtype),
        lambda i, x: Fact(x.dtype, x.shape, x) if i else Fact(x.dtype, (None, *x.shape[1:])[: x.ndim]),
        lambda i, x: Fact(x.dtype, x.shape, x) if i else Fact(x.dtype),
        lambda i, x: Fact(x.dtype) if i else Fact(x.dtype, x.shape),
    ]
    for view in views:
        facts = [view(i, x) for i, x in enumerate(values)]
        for fact, result in zip(infer(node, facts), want, strict=True):
            claim = f"{where}: from {', '.join(map(str, facts))} the shape rule claims {fact}"
            assert compatible(fact.shape, np.shape(result)), f"{claim}, but the shape is {np.shape(result)}"
            if fact.value is not None:
                assert_same(fact.value, result, claim)
            for entry, actual in zip(fact.entries or (), np.ravel(result)):
                assert entry in (None, actual), claim


@contextlib.contextmanager
def v1_control_flow():
    """Within this, TensorFlow builds loops and branches from Switch and Merge."""
    v1.disable_control_flow_v2()
    try:
        yield
    finally:
        v1.enable_control_flow_v2()


def check_graph(build, modes=MODES, rtol=None, atol=None):
    """Compare the runs of a graph, state included.

    `build()` makes the graph with TensorFlow and returns the steps to run in order, each a list of
    fetches or a pair (fetches, feeds). Gives TensorFlow's outcome for each step.
    """
    with tf.Graph().as_default() as graph:
        steps = [step if isinstance(step, tuple) else (step, {}) for step in build()]
    steps = [
        ([fetch.name for fetch in fetches], {key.name: value for key, value in feeds.items()})
        for fetches, feeds in steps
    ]
    config = v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with v1.Session(graph=graph, config=config) as session:
        wanted = [outcome(session.run, fetches, feeds) for fetches, feeds in steps]
    data = graph.as_graph_def().SerializeToString()
    for mode in modes:
        with tfless.Session(tfless.Graph.from_bytes(data), compile=mode) as session:
            for number, (step, want) in enumerate(zip(steps, wanted)):
                assert_same(outcome(session.run, *step), want, f"step {number} in {mode}", rtol, atol)
    return wanted

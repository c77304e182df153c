"""Each program is built here and then run here, in every mode, and in TensorFlow."""

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import MODES, assert_same, v1
from tfless import errors, ops

both_forms = pytest.mark.parametrize("dataflow", [False, True])


@pytest.fixture
def scope():
    return tfless.Scope(tfless.Graph())


def runs(scope, *steps):
    """Each step's results as lists, once they are the same everywhere."""
    graph = scope.graph
    names = [[fetch.name_in(graph) for fetch in step] for step in steps]
    with tf.Graph().as_default(), v1.Session() as session:
        tf.import_graph_def(v1.GraphDef.FromString(graph.to_bytes()), name="")
        for node in graph.initializers:
            session.run(node.name)
        want = [session.run(step) for step in names]
    for mode in MODES:
        with tfless.Session(graph, compile=mode) as session:
            session.initialize()
            assert_same([session.run(list(step), timeout=60) for step in steps], want, mode)
    return [
        [np.asarray(x, dtype=object if isinstance(x, bytes) else None).tolist() for x in step]
        for step in want
    ]


@both_forms
@pytest.mark.parametrize("inner_dataflow", [False, True])
def test_nested_loops_and_branches(scope, dataflow, inner_dataflow):
    three = scope.constant(3)

    def collatz(x, steps):
        return tfless.cond(
            scope, x % 2 < 1, lambda: x // 2, lambda: three * x + 1, dataflow=inner_dataflow
        ), steps + 1

    def outer(i, total):
        return i + 1, tfless.while_loop(
            scope, lambda x, _: x > 1, collatz, [i, total], dataflow=inner_dataflow
        )[1]

    assert runs(scope, tfless.while_loop(scope, lambda i, _: i < 8, outer, (1, 0), dataflow=dataflow)) == [
        [8, 39]
    ]
    made = {node.op for node in scope.graph.ir.nodes.values()}
    assert ("LoopCond" in made) == dataflow


@both_forms
def test_effects_run_in_the_order_written_and_only_where_taken(scope, dataflow):
    log, counter = tfless.Variable(scope, 0, "int64"), tfless.Variable(scope, 0, "int64")

    def write(digit):
        log.assign(log * 10 + digit)

    def body(i):
        write(1)
        tfless.cond(scope, i > 0, lambda: write(2), lambda: write(3), dataflow=dataflow)
        tfless.while_loop(scope, lambda j: j < 1, lambda j: [write(4), j + 1][1], [0], dataflow=dataflow)
        write(5)
        return i + 1

    done = tfless.while_loop(scope, lambda i: counter.count_up_to(9) < 2, body, [0], dataflow=dataflow)
    assert runs(scope, done, [log, counter]) == [[2], [13451245, 3]]


@both_forms
def test_a_loop_in_an_untaken_branch_and_constant_results(scope, dataflow):
    seven, counter = scope.constant(7), tfless.Variable(scope, 0)

    def loop():
        body = lambda i, a, b: (i + counter.count_up_to(9), seven, 5)  # noqa: E731
        return tfless.while_loop(scope, lambda i, a, b: i < 3, body, (0, 0, 0), dataflow=dataflow)

    results = [tfless.cond(scope, x, loop, lambda: (seven, 1, 2), dataflow=dataflow) for x in (False, True)]
    assert runs(scope, results[0], [counter], results[1], [counter]) == [[7, 1, 2], [0], [3, 7, 5], [3]]


@both_forms
def test_control_dependencies_reach_into_a_loop(scope, dataflow):
    x = tfless.Variable(scope, 1)
    after = scope.with_control_dependencies([x.assign(50)])
    body = lambda i, s: (i + 1, s + x.read(after))  # noqa: E731
    assert runs(scope, tfless.while_loop(scope, lambda i, s: i < 2, body, (0, 0), dataflow=dataflow)) == [
        [2, 100]
    ]


@both_forms
def test_loop_variables_are_checked(scope, dataflow):
    def loop(body, **options):
        return tfless.while_loop(
            scope, lambda x: ops.Size(scope, x) < 5, body, [np.ones(1)], dataflow=dataflow, **options
        )

    leaked = []
    (grown,) = loop(lambda x: leaked.append(x) or ops.ConcatV2(scope, [x, x], 0), shapes=[[None]])
    assert grown.shape == (None,) and runs(scope, [grown]) == [[[1.0] * 8]]
    for mistake, words in [
        (lambda: loop(lambda x: ops.ConcatV2(scope, [x, x], 0)), r"changes from \[1\] to \[2\]"),
        (lambda: loop(lambda x: ops.Cast(scope, x, "int32")), "int32, not float64"),
        (lambda: loop(lambda x: (x, x)), "must be 1 tensors, not 2"),
        (lambda: leaked[0] + 1, "has ended"),
        (lambda: tfless.cond(scope, True, lambda: 1, lambda: "a", dataflow=dataflow), "if_false's result"),
        (lambda: tfless.cond(scope, [True], lambda: 1, lambda: 2, dataflow=dataflow), "scalar"),
    ]:
        with pytest.raises(errors.InvalidArgumentError, match=words):
            mistake()
    assert runs(scope, [grown]) == [[[1.0] * 8]]
    with pytest.raises(TypeError, match=r"tfless\.cond"):
        bool(grown > 0)


def test_functions(scope):
    total, scale = tfless.Variable(scope, 0.0), scope.constant(2.0)
    add = tfless.Function(
        scope, lambda x: total.assign_add(x * scale) and {"sum": total.read()}, [("float32", [])]
    )
    square = tfless.Function(scope, lambda x: x * x, ["float32"])
    chosen = ops.If(scope, False, [3.0], ["float32"], then_branch=square, else_branch=square)
    assert add(1)["sum"].shape == ()
    assert runs(scope, [add(square(2))["sum"]], [add(1)["sum"]], list(chosen)) == [[8], [10], [9]]


def test_datasets(scope):
    offset, words = (
        tfless.Variable(scope, 10, "int64"),
        tfless.StaticTable(scope, [1, 2], ["one", "two"], "?"),
    )
    numbers = tfless.Dataset.range(scope, 10).filter(lambda x: x % 3 < 1).map(lambda x: x + offset)
    rows = tfless.Dataset.from_tensor_slices(scope, {"id": np.arange(3), "x": [[1.0], [2.0], [3.0]]})
    pairs = (
        numbers.zip(rows.repeat().skip(1)).map(lambda n, row: (n, words.lookup(row["id"]))).take(3).batch(2)
    )
    assert [(n.tolist(), w.tolist()) for n, w in pairs] == [([10, 13], [b"one", b"two"]), ([16], [b"?"])]
    assert next(iter(rows))["x"].tolist() == [1.0]
    count, total = pairs.reduce((0, np.int64(0)), lambda state, pair: (state[0] + 1, state[1] + pair[0][0]))
    assert runs(scope, [count, total, rows.cardinality()]) == [[2, 26, 3]]
    with tfless.Session(scope.graph) as session:
        session.initialize()
        session.run(offset.assign(0))
        first, second = numbers.elements(session), numbers.elements(session)
        assert [next(first), next(second), *first] == [0, 0, 3, 6, 9]


def test_tables(scope, tmp_path):
    (path := tmp_path / "words.txt").write_text("zero\t0.5\nun\t1.5\n")
    ids = tfless.StaticTable.from_file(scope, path, keys=0)
    weights = tfless.StaticTable.from_file(scope, path, 0, keys="number", values=1, value_dtype="float32")
    seen = tfless.MutableTable(scope, "string", "int64", [0, 0])
    assert runs(
        scope,
        [weights.lookup(ids.lookup(["un", "deux"])), ids.size(), seen.insert(["a", "b"], [[1, 2], [3, 4]])],
        [seen.remove(["a"])],
        [seen.lookup(["a", "b"]), *seen.export()],
    ) == [[[1.5, 0], 2, None], [None], [[[0, 0], [3, 4]], [b"b"], [[3, 4]]]]
    with pytest.raises(errors.NotFoundError, match="vocabulary"):
        tfless.StaticTable.from_file(scope, tmp_path / "absent.txt")


def test_staging(scope):
    area = tfless.StagingArea(scope, {"name": "string", "age": "int64"})
    key, person = area.pop()
    sizes = [area.size(), area.incomplete_size()]
    puts = [area.put(2, {"age": 30})], [area.put(5, ["Bo", 40])], [area.put(2, {"name": "Al"})]
    results = runs(scope, *puts[:2], sizes, puts[2], [area.peek(5)["age"]], [key, *person.values()], sizes)
    assert [x for x in results if x != [None]] == [[1, 1], [40], [2, b"Al", 30], [1, 0]]
    with pytest.raises(errors.InvalidArgumentError, match="some of"):
        area.put(1, {"height": 2})


def test_a_graph_may_grow_after_it_has_run(scope):
    first, session = tfless.Variable(scope, 1), tfless.Session(scope.graph)
    session.initialize()
    session.run(first.assign(5))
    second = tfless.Variable(scope, first * 2)
    session.initialize()
    assert session.run([first, second, first + second]) == [5, 10, 15]


@both_forms
def test_a_built_model_is_saved_for_tensorflow_with_its_state(scope, tmp_path, dataflow):
    (path := tmp_path / "words.txt").write_text("a\nb\nc\n")
    ids, counts = tfless.StaticTable.from_file(scope, path), tfless.MutableTable(scope, "int64", "int64", 0)
    calls, words = tfless.Variable(scope, 0, "int64"), ops.Placeholder(scope, "string", shape=[None])

    def count(i, total):
        key = ids.lookup(words[i])
        counts.insert(key, counts.lookup(key) + 1)
        return i + 1, total + counts.lookup(key) + calls.count_up_to(99)

    size = ops.Size(scope, words)
    _, total = tfless.while_loop(scope, lambda i, _: i < size, count, [0, np.int64(0)], dataflow=dataflow)
    with tfless.Session(scope.graph) as session:
        session.initialize()
        serve = tfless.Signature(session, {"words": words}, {"total": total})
        assert serve(words=["b", "b"]) == {"total": 4}
        tfless.save(tmp_path / "model", session, {"serving_default": serve})
        want = serve(words=["b", "c"])
    path.unlink()
    folder = str(tmp_path / "model")
    assert tfless.load(folder)(words=["b", "c"]) == want == {"total": 9}
    loaded = tf.saved_model.load(folder)
    assert loaded.signatures["serving_default"](words=tf.constant(["b", "c"]))["total"].numpy() == 9
    with tf.Graph().as_default(), v1.Session() as session:
        signature = v1.saved_model.load(session, ["serve"], folder).signature_def["serving_default"]
        assert session.run(signature.outputs["total"].name, {signature.inputs["words"].name: ["b", "c"]}) == 9
    assert tf.train.load_checkpoint(f"{folder}/variables/variables").get_tensor(calls.name) == 2


def test_a_loaded_model_gets_a_lookup_in_front_and_is_saved_again(tmp_path):
    module = tf.Module()
    module.table = tf.Variable([10.0, 20.0, 30.0])
    module.serve = tf.function(
        lambda ids: {"y": tf.gather(module.table, ids)}, [tf.TensorSpec([None], tf.int64)]
    )
    tf.saved_model.save(module, str(tmp_path / "ids"), signatures=module.serve)
    model = tfless.load(tmp_path / "ids")
    scope, old = tfless.Scope(model.graph), model.signatures["serving_default"]
    words = ops.Placeholder(scope, "string", shape=[None])
    outputs = scope.call(old, {"ids": tfless.StaticTable(scope, ["x", "y", "z"], [0, 1, 2], 0).lookup(words)})
    model.session.initialize()
    tfless.save(
        tmp_path / "words", model.session, {"words": model.signature({"words": words}, outputs), "ids": old}
    )
    again, loaded = tfless.load(tmp_path / "words"), tf.saved_model.load(str(tmp_path / "words"))
    assert again.signatures["words"](words=["z", "x"])["y"].tolist() == [30, 10]
    assert again.signatures["ids"](ids=[1])["y"].tolist() == [20]
    assert loaded.signatures["words"](words=tf.constant(["z"]))["y"].numpy().tolist() == [30]

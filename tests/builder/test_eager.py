"""Ops that run as they are built."""

import gc
import threading
import weakref

import numpy as np
import pytest

import tfless
from oracle import assert_same
from tfless import errors, ops


@pytest.fixture
def scope():
    with tfless.EagerSession() as session:
        yield tfless.Scope(session)


def program(scope):
    """Many kinds of op and helper, each called twice, since a repeated call takes a shorter way."""
    table = tfless.StaticTable(scope, ["a", "b"], [1, 2], default=-1)
    double = tfless.Function(scope, lambda x: x * 2, [("int64", None)])
    results = []
    for words, x in (["b", "c"], [[1.0, -2.0]]), (["a", "a", "b"], [[3.0, 4.0], [0.5, 0.0]]):
        x, ids = scope.constant(x), table.lookup(scope.constant(words))
        items = ops.TensorListFromTensor(scope, x, -1)
        results += [
            *ops.TopKV2(scope, x @ ops.Transpose(scope, x, [1, 0]) - 1, k=1),
            *ops.Split(scope, 1, ops.ConcatV2(scope, [x, x / 2], 0), num_split=2),
            ops.StringJoin(scope, [words[0], ops.AsString(scope, ids)[0]]),
            ops.TensorListGetItem(scope, items, 0, -1, element_dtype="float32"),
            ops.Pack(scope, [ids[0], 7]) / 2,
            1 / (x * 0.0),
            1 / (x * -0.0),
            double(ids),
            tfless.cond(scope, ids[0] > 1, lambda ids=ids: ids + 1, lambda ids=ids: -ids),
            *tfless.while_loop(scope, lambda i, y: i < 3, lambda i, y, x=x: (i + 1, y * x), [0, x]),
            tfless.Dataset.range(scope, 4)
            .map(lambda n, ids=ids: n * ids[0])
            .reduce(np.int64(0), lambda a, b: a + b),
            tfless.Dataset.range(scope, 4)
            .map(lambda n, ids=ids: n - ids[0])
            .reduce(np.int64(0), lambda a, b: a + b),
        ]
    return results


def test_a_program_gives_what_its_graph_does(scope):
    graph = tfless.Graph()
    fetches, session = program(tfless.Scope(graph)), tfless.Session(graph)
    session.initialize()
    assert_same([x.numpy() for x in program(scope)], session.run(fetches), rtol=0, atol=0)


def test_outputs_convert(scope):
    x = scope.constant([[1, 2], [3, 4]]) + 1
    x.numpy()[0] = np.asarray(x)[0] = 0
    assert (x.shape, np.asarray(x, float).tolist()) == ((2, 2), [[2, 3], [4, 5]])
    assert [int(row[0]) for row in x] == [2, 4] and float(x[1, 1]) == 5 and x[0, 0] < 3
    assert scope.constant(b"a\0").numpy() == np.asarray(scope.constant(b"a\0"))[()] == b"a\0"
    assert ops.Where(scope, x > 4).shape == (1, 2)
    with pytest.raises(errors.InvalidArgumentError, match="part of a graph"):
        tfless.Scope(tfless.Graph()).constant(1).numpy()


def test_state_lives_in_the_session(scope, tmp_path):
    a, b = tfless.Variable(scope, 0, dtype="int64"), tfless.Variable(scope, [1.0])
    assert [ops.ResourceCountUpTo(scope, a, limit=2).output.numpy() for _ in range(2)] == [0, 1]
    with pytest.raises(errors.OutOfRangeError):
        a.count_up_to(2)
    before = b.read()
    b.assign(scope.constant([2.0]))
    with pytest.raises(errors.InvalidArgumentError, match="variable's shape"):
        b.assign(scope.constant([2.0, 3.0]))
    tfless.Function(scope, lambda: b.assign_add([1.0]) and None)()
    tfless.optimizers.SGD(scope, 0.5).apply_gradients([([1.0], b)])
    assert (before.numpy(), b.numpy()) == (1, 2.5)

    first, second = (ops.MutableHashTableV2(scope, "int64", "int64") for _ in range(2))
    ops.LookupTableInsertV2(scope, first, np.int64([1]), np.int64([2]))
    assert [int(ops.LookupTableSizeV2(scope, x)) for x in (first, second)] == [1, 0]
    (tmp_path / "words").write_text("x\ny\n")
    assert tfless.StaticTable.from_file(scope, tmp_path / "words").lookup("y").numpy() == 1
    area = tfless.StagingArea(scope, ["int32"])
    area.put(3, [9])
    assert int(area.get(3)[0]) == 9
    ref = ops.VariableV2(scope, [], "int32")
    ops.Assign(scope, ref, 4)
    assert [int(ops.AssignAdd(scope, ref, 1)) * int(ref + 0) for _ in range(2)] == [25, 36]


def test_datasets(scope):
    pairs = tfless.Dataset.from_tensor_slices(scope, {"x": [1, 2, 3]}).batch(2)
    assert [element["x"].numpy().tolist() for element in pairs] == [[1, 2], [3]]
    iterator = pairs.iterator()
    assert [iterator.get_next()["x"].shape for _ in range(2)] == [(2,), (1,)]


def test_each_seed_has_its_own_stream():
    def draws(seeds):
        scope = tfless.Scope(tfless.EagerSession())
        return [float(ops.RandomUniform(scope, [], "float32", seed=seed)) for seed in seeds]

    a, other, b = draws([1, 2, 1])
    assert [a, b, other] == draws([1, 1, 2]) and len({a, b, other}) == 3


def test_switch_and_merge(scope):
    dead, live = ops.Switch(scope, 1.0, True)
    assert [x.numpy() for x in ops.Merge(scope, [dead + 1, live + 1])] == [2, 1]
    with pytest.raises(errors.InvalidArgumentError, match="branch was not taken"):
        (dead + 1).numpy()


def test_values_that_nobody_holds_are_freed(scope):
    x, arrays = scope.constant(np.ones(9)) + 1, []
    for _ in range(3):
        arrays.append(weakref.ref(x._value.node.results[0]))
        x = ops.Sqrt(scope, x).y
    assert [array() for array in arrays] == [None] * 3
    captured = weakref.ref(x._value.node.results[0])
    assert len(list(tfless.Dataset.range(scope, 2).map(lambda _, x=x: x * 2))) == 2
    del x
    gc.collect()
    assert captured() is None


def test_closing_ends_a_wait_and_refuses_more():
    scope = tfless.Scope(session := tfless.EagerSession())
    x = scope.constant(1) + 1
    queue = ops.FIFOQueueV2(scope, ["int32"])
    assert int(x + 1) == 3
    threading.Timer(0.05, session.close).start()
    with pytest.raises((errors.CancelledError, errors.FailedPreconditionError)):
        ops.QueueDequeueV2(scope, queue, ["int32"])
    with pytest.raises(errors.FailedPreconditionError, match="closed"):
        x + 1
    assert x.numpy() == 2


def test_mistakes(scope, tmp_path):
    x = scope.constant([1.0, 2.0])
    x + x
    for call, error, message in [
        (lambda: x + scope.constant([1.0, 2.0, 3.0]), errors.InvalidArgumentError, "AddV2"),
        (lambda: x + scope.constant([1, 2]), errors.InvalidArgumentError, "must be float32"),
        (
            lambda: x + tfless.Scope(tfless.EagerSession()).constant([1.0]),
            errors.InvalidArgumentError,
            "another graph",
        ),
        (lambda: ops.GatherV2(scope, x, 5, 0), errors.InvalidArgumentError, "GatherV2"),
        (lambda: tfless.gradients(scope, x * x, x), errors.FailedPreconditionError, "needs a graph"),
        (lambda: ops.Enter(scope, x, "frame"), errors.FailedPreconditionError, "needs a graph"),
        (lambda: ops.Neg(scope, x).inputs, errors.FailedPreconditionError, "does not keep its inputs"),
        (lambda: ops.ReadFile(scope, str(tmp_path / "file")), errors.PermissionDeniedError, "allow_read"),
    ]:
        with pytest.raises(error, match=message):
            call()

"""What an object's functions accept beyond TensorFlow, what they refuse, and how they describe themselves."""

import copy
import gc
import pickle
import pydoc
import shutil
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import tensorflow as tf
from saved_model.examples import X, spec, traced

import tfless
from tfless import errors
from tfless.saved_model import ArgumentError


@pytest.fixture
def load(saved):
    return lambda name, **options: tfless.saved_model.load(saved(name)[0], **options)


def test_numpy_defaults_and_other_containers_convert(load):
    m = load("arguments")
    for _ in range(2):
        assert m(X.astype(np.float64), np.True_).tolist() == (3 * X.sum(1)).tolist()
        assert m.by_dtype(np.array([1, 2])).dtype == np.int32
        assert m.by_dtype(np.array([2**40])).dtype == np.float64
        assert m.by_dtype(np.array(["é"]))[0].decode() == "éé"
        assert m.nests({"a": [1, 5], "b": [2]}, {"left": "l", "right": 3})["a"][0] == 2
        assert m.bare(9, (1, 2)) == 5
        assert m.signatures["odd"]([3], 1)["a/b"].tolist() == [2]
        assert m.signatures["with_default"](1)["output_0"] == 8
    assert load("composites").ragged([[[[1, 2]], []], []])[0].to_list() == [[[[2, 4]], []], []]


def test_a_signature_from_tensorflow_1_keeps_the_order_of_its_tensors(load):
    """TensorFlow itself sorts them by name, and fails."""
    result = load("tf1_inside_an_object").sparse(s_indices=[[1]], s_values=[2], s_dense_shape=[3])
    assert [part.tolist() for part in result["negated"]] == [[[1]], [-2], [3]]


def test_a_refusal_lists_the_traces(load):
    m = load("arguments")
    m(X)
    refused = [
        lambda: m(X.T), lambda: m(X, "yes"), lambda: m(), lambda: m(X, x=X), lambda: m(X, False, "sum"),
        lambda: m(X, other=1), lambda: m(None), lambda: m(X.astype(str)), lambda: m(X, True, mode="max"),
        lambda: m(tfless.Ragged(X[0], X[1])), lambda: m([[1], [2, 3]]), lambda: m(X, X),
    ]  # fmt: skip
    for call in refused:
        with pytest.raises(ArgumentError) as raised:
            call()
        assert "__call__(x: float32[?, 3], training=True, mode='sum') -> float32[?]" in str(raised.value)
    with pytest.raises(ValueError, match=r"no trace fits __call__\(float32\[3, 2\], mode='max'\)"):
        m(X.T, mode="max")
    with pytest.raises(TypeError, match="several traces"):
        m.by_dtype(np.array([True]))
    with pytest.raises(errors.InvalidArgumentError, match="saved without traces"):
        m.untraced(1)


def test_an_error_in_a_run_does_not_repeat_its_effects(tmp_path):
    m = tf.Module()
    m.calls = tf.Variable(0)
    m.pick = traced(lambda i: tf.gather(tf.fill([2], m.calls.assign_add(1)), i), [spec(dtype=tf.int32)])
    tf.saved_model.save(m, tmp_path)
    loaded = tfless.saved_model.load(tmp_path)
    assert loaded.pick(0) == 1
    for index, reason in (7, "GatherV2"), (2**40, "no trace fits"):
        with pytest.raises(errors.InvalidArgumentError, match=reason):
            loaded.pick(index)
    assert loaded.pick(1) == 3


def test_an_unknown_type_fails_only_its_trace(tmp_path):
    m = tf.Module()
    optional = tf.OptionalSpec(spec())
    m.f = traced(lambda x: x + 1 if isinstance(x, tf.Tensor) else x.get_value(), [optional], [spec()])
    m.wrap = traced(tf.experimental.Optional.from_value, [spec()])
    tf.saved_model.save(m, tmp_path)
    loaded = tfless.saved_model.load(tmp_path)
    assert [loaded.f(x) for x in (1, np.int8(2), 3)] == [2, 3, 4]
    for call in (lambda: loaded.f("other"), lambda: loaded.wrap(1)):
        with pytest.raises(errors.UnimplementedError, match="OptionalSpec"):
            call()


def test_variables(load):
    m = load("composites", compile="always")
    assert m.bump(m.w, X).tolist() == (2 * X).tolist() == np.asarray(m.w).tolist()
    given = X.copy()
    assert m.w.assign(given) is m.w
    given[:] = m.w.numpy()[:] = 9
    assert (m.w == X).all() and m.w[1, 2].numpy() == X[1, 2]
    with pytest.raises(errors.InvalidArgumentError, match=r"must be float32\[2, 3\]"):
        m.w.assign([1])
    with pytest.raises(TypeError, match="assign"):
        m.w += 1
    m.close()
    for use in (m.w.numpy, lambda: m.w.assign(X), lambda: m.bump(m.w, X), lambda: m.halves(1)):
        with pytest.raises(errors.FailedPreconditionError, match="closed"):
            use()


@pytest.mark.parametrize("name", ["tables", "tables_saved_twice"])
def test_tables_share_their_state_with_the_functions(load, name):
    m = load(name)
    assert m.names.lookup([2, 5]).tolist() == [b"y", b"?"]
    assert m.names.lookup(5, "none").numpy() == b"none"
    m.seen.insert(["b", "c"], [20, 30])
    m.seen.remove(["c"])
    assert m.count(["b"])["seen"].tolist() == [21]
    assert dict(zip(*m.seen.export())) == {b"a": 10, b"b": 21} and m.seen.size() == 2


def test_results_act_as_arrays(load):
    m = load("arguments")
    y, scalar, words = m(X), m.partial(1), m.by_dtype(["a", "b"])
    assert isinstance(y, np.ndarray) and type(y.numpy()) is np.ndarray and repr(y) == repr(y.numpy())
    assert (y * 2)[1:].numpy().tolist() == [6] and type(y.sum()) is type(y[0].numpy()) is np.float32
    assert {*y} == {0.75, 3} and [item.numpy() for item in y > 1] == [False, True]
    assert (scalar + 1).numpy() == 6 and round(scalar) == 5 and f"{scalar:.1f}" == "5.0"
    assert b" ".join(words) == b"aa bb" and m.by_dtype([words[0]])[0].numpy() == b"aaaa"
    nest = m.nests({"a": (1, 2), "b": [3]}, (4, "l"))
    again = pickle.loads(pickle.dumps([nest, y[0], words[0]]))
    assert (
        repr(again[0]) == repr(nest)
        and again[0]["z"]._replace(left=1).left == 1
        and again[1:] == [0.75, b"aa"]
    )


def test_repr_dir_and_help_show_what_can_be_called(load):
    m = load("children")
    assert "call: close, epoch, grow, " in repr(m).replace("same, ", "") and "blocks" in repr(m)
    assert {"label", "blocks", "signatures"} <= set(dir(m))
    for described in (m, m.label):
        assert "label(x: float32[?]) -> string[?]" in pydoc.render_doc(described)
    assert not callable(m) and callable(m.same) and "saved with it" in tfless.saved_model.SavedObject.__doc__
    with pytest.raises(AttributeError, match=r"no attribute 'lable'.*'label'"):
        m.lable  # noqa: B018
    serve = m.signatures["serving_default"]
    assert (
        serve.structured_input_signature[1]["x"].shape
        == serve.structured_outputs["output_0"].shape
        == (None,)
    )
    assert {float(f(X)[1]) for f in load("arguments").__call__.concrete_functions} == {3, 9, 1.25}


def test_only_what_is_called_is_planned_and_it_is_compiled(load):
    m = load("arguments", compile="python")
    assert not m.session._plans
    m(X), m(X.tolist()), m(x=X, training=False)
    (plan,) = m.session._plans.values()
    assert plan.compilation is not None


def test_parts_pickle_and_share_one_model(load):
    m = load("children")
    m.same.w.assign(10)
    block, variable, label = copy.deepcopy([m.same, m.same.w, m.label])
    variable.assign_add(1)
    assert block([1]) == 11 and label([10.5]) == b"no" and m.same([1]) == 10


def test_threads_call_and_save_at_once(load, tmp_path):
    m = load("children")

    def work(number):
        m.same.w.assign_add(1)
        if number % 16 == 0:
            tfless.save(tmp_path / str(number), m)
        return float(m.heads[("a.b/c", "..S")[number % 2]]([1.0] * (number + 1))[-1])

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, range(64))) == [5, 6] * 32
    assert float(m.same.w) == 66


@pytest.mark.parametrize("name", ["arguments", "tf1_saved_model"])
def test_a_dropped_model_is_freed_without_the_collector(load, name):
    gc.disable()
    try:
        m = load(name)
        function = m.signatures["one" if name == "arguments" else "default"]
        call, session = function.__call__, weakref.ref(m.session)
        x = X[0] if name == "arguments" else X
        function(x), function(x)
        del m, function
        assert call(x)
        del call
        assert session() is None
    finally:
        gc.enable()


def test_an_archive_and_its_assets(saved, tmp_path):
    archive = shutil.make_archive(tmp_path / "model", "gztar", saved("without_a_saver")[0])
    m = tfless.saved_model.load(archive)
    with open(m.note) as file:
        assert file.read() == m.read().numpy().decode() == "hello"
    assert m.unused.numpy().tolist() == (-X).tolist()


def test_a_frozen_graph_and_a_keras_file_are_wrapped(tmp_path):
    import keras

    scope = tfless.Scope(tfless.Graph())
    tfless.ops.Neg(scope.with_name("y"), tfless.ops.Placeholder(scope.with_name("x"), "int32"))
    (tmp_path / "frozen.pb").write_bytes(scope.graph.to_bytes())
    assert tfless.saved_model.load(tmp_path / "frozen.pb").prune("x:0", ["y:0", "y"])(x=2) == [-2, None]

    model = keras.Sequential([keras.Input((3,)), keras.layers.Dense(2)])
    model.save(tmp_path / "model.keras")
    m = tfless.saved_model.load(tmp_path / "model.keras")
    (y,) = m.signatures["serving_default"](X).values()
    np.testing.assert_allclose(y, model(X), atol=1e-6)
    assert [(variable.shape, variable.trainable) for variable in m.variables] == [
        ((3, 2), True),
        ((2,), True),
    ]

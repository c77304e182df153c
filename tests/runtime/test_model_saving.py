import os
import shutil
import sys

import numpy as np
import pytest
import tensorflow as tf
from runtime.exports import export_v1, signature, v1_loaded, v1_session, v2_loaded

import tfless
from oracle import assert_same, outcome, v1
from tfless import errors

WORDS = ["red", "blue"]


def session_of(graph, **options):
    return tfless.Session(tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString()), **options)


def called_twice(path):
    model = tfless.load(path)
    model(words=WORDS), model(words=["blue"])
    return model


@pytest.mark.parametrize("loader", [tfless.load, v1_loaded, v2_loaded])
def test_the_present_state_is_saved(counting, tmp_path, loader):
    model = called_twice(counting)
    tfless.save(tmp_path / "copy", model.session, model.signatures)
    shutil.rmtree(counting)
    with loader(tmp_path / "copy") as copy:
        assert_same([copy(words=WORDS) for _ in range(2)], [model(words=WORDS) for _ in range(2)])


def test_saving_over_the_source_again_and_again(counting):
    (counting / "README").write_text("notes")
    (counting / "assets.extra").mkdir()
    (counting / "assets.extra/warm-up").write_text("requests")
    sizes = []
    for calls in (1, 2, 3):
        with tfless.load(counting) as model:
            assert model(words=WORDS)["calls"] == calls
            sizes.append(len(model.graph.ir.nodes))
            tfless.save(counting, model.session)
            assert len(model.graph.ir.nodes) == sizes[-1]
    assert sizes[1] == sizes[2]
    assert os.listdir(counting.parent) == ["model"]
    assert (counting / "README").read_text() + (
        counting / "assets.extra/warm-up"
    ).read_text() == "notesrequests"
    for calls, loader in (4, v1_loaded), (4, v2_loaded):
        with loader(counting) as copy:
            assert copy(words=WORDS)["calls"] == calls


@pytest.mark.parametrize("loader", [tfless.load, v1_loaded, v2_loaded])
def test_state_that_no_collection_or_initialiser_lists(tmp_path, loader):
    @tf.function
    def hidden(step):
        handle = tf.raw_ops.VarHandleOp(dtype=tf.int64, shape=[], shared_name="hidden")
        if step is not None:
            tf.raw_ops.AssignVariableOp(resource=handle, value=step)
        return tf.raw_ops.ReadVariableOp(resource=handle, dtype=tf.int64)

    with tf.Graph().as_default() as graph:
        key = v1.placeholder(tf.string, [], "key")
        static = v1.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a"], np.int64([1])), -1)
        old = tf.raw_ops.MutableHashTable(key_dtype=tf.string, value_dtype=tf.int64)
        insert = tf.raw_ops.LookupTableInsert(table_handle=old, keys=["a"], values=np.int64([20]))
        found = tf.raw_ops.LookupTableFind(table_handle=old, keys=key, default_value=np.int64(0))
        tf.identity(static.lookup(key) + found + hidden(None), "y")
        tf.Variable(1.0, name="never_set")
        set_up = tf.group(static.initializer, insert, hidden(tf.constant(300, tf.int64)))
    with session_of(graph) as session:
        session.run(set_up.name)
        tfless.save(tmp_path / "m", session, tfless.Signature(session, {"key": "key:0"}, {"y": "y:0"}))
    with loader(tmp_path / "m") as copy:
        assert copy(key="a") == {"y": 321}


def test_initialisers_and_assets_as_the_builder_lists_them(tmp_path):
    paths = [tmp_path / name / "words.txt" for name in "ab"]
    for path in paths:
        path.parent.mkdir()
        path.write_text(path.parent.name)
    with tf.Graph().as_default() as graph:
        counter = tf.Variable(5, name="counter")
        names = [tf.constant(str(path)) for path in paths]
        files = [tf.lookup.TextFileInitializer(name, tf.string, -2, tf.int64, -1) for name in names]
        tables = [v1.lookup.StaticHashTable(file, -1) for file in files]
        outputs = {
            "n": counter.assign_add(1) + 0,
            "b": tf.stack([x.lookup(tf.constant("b")) for x in tables]),
        }
    session = session_of(graph)
    nodes = session.graph.ir.nodes
    session.graph.initializers += [nodes[item.initializer.name] for item in (counter, *tables)]
    session.graph.assets += [nodes[name.op.name] for name in names]
    serve = tfless.Signature(session, {}, {key: tensor.name for key, tensor in outputs.items()})
    with pytest.raises(errors.FailedPreconditionError, match="initialize"):
        tfless.save(tmp_path / "m", session, serve)
    session.initialize()
    serve()
    tfless.save(tmp_path / "m", session, serve)
    for path in paths:
        path.unlink()
    for loader in (tfless.load, v1_loaded, v2_loaded):
        with loader(tmp_path / "m") as copy:
            assert_same(copy(), {"n": np.int32(7), "b": np.int64([-1, 0])})
    assert [variable.numpy() for variable in tf.saved_model.load(str(tmp_path / "m")).variables] == [6]


def test_an_init_op_does_not_undo_the_saved_state(tmp_path):
    with v1_session() as session:
        local = v1.Variable(0, collections=[v1.GraphKeys.LOCAL_VARIABLES], use_resource=False)
        signatures = {"serving_default": signature({}, {"n": tf.identity(v1.assign_add(local, 1))})}
        export_v1(session, tmp_path / "m", signatures, main_op=v1.local_variables_initializer())
    model = tfless.load(tmp_path / "m")
    assert model() == {"n": 1}
    tfless.save(tmp_path / "m", model.session)
    assert tfless.load(tmp_path / "m")() == {"n": 2}


def test_tensorflow_2_loads_ref_outputs_and_counters_in_functions(tmp_path):
    def handle():
        return tf.raw_ops.VarHandleOp(dtype=tf.int64, shape=[], shared_name="counter")

    with tf.Graph().as_default() as graph:
        tf.raw_ops.AssignVariableOp(resource=handle(), value=np.int64(4), name="start")
        ticket = tf.function(lambda: tf.raw_ops.ResourceCountUpTo(resource=handle(), limit=9, T=tf.int64))()
        total = v1.Variable(0.5, use_resource=False)
        outputs = {"ticket": ticket.name, "total": v1.assign_add(total, 1.0).name}
    session = session_of(graph)
    session.run(["start", total.initializer.name])
    tfless.save(tmp_path / "m", session, tfless.Signature(session, {}, outputs))
    with v2_loaded(tmp_path / "m") as copy:
        assert [copy(), copy()] == [{"ticket": 4, "total": 1.5}, {"ticket": 5, "total": 2.5}]


def test_checkpoints(counting, tmp_path):
    first = tfless.load(counting)(words=WORDS)
    model = called_twice(counting)
    model.session.save_checkpoint(tmp_path / "new/ckpt")
    wanted = model(words=WORDS)
    model.session.restore_checkpoint(tmp_path / "new/ckpt")
    assert_same(model(words=WORDS), wanted)
    model.session.restore_checkpoint(counting / "variables/variables")
    assert_same(model(words=WORDS), first)
    reader = tf.train.load_checkpoint(str(tmp_path / "new/ckpt"))
    tensors = [np.asarray(reader.get_tensor(key)) for key in reader.get_variable_to_shape_map()]
    assert any(x.shape == (3, 2) and np.array_equal(x[[0, 2]], first["rows"]) for x in tensors)
    assert outcome(model.session.restore_checkpoint, tmp_path / "absent").code == "NOT_FOUND"


def test_checkpoints_pass_to_and_from_tensorflows_saver(tmp_path):
    with v1_session() as theirs:
        weights = v1.get_variable("weights", [5, 2], partitioner=v1.fixed_size_partitioner(3))
        table = tf.lookup.experimental.MutableHashTable(tf.string, tf.float32, 0.0, name="table")
        y = tf.convert_to_tensor(weights) + table.lookup(tf.constant("a"))
        change = tf.group(table.insert("a", 2.0), *(part.assign(part * 3) for part in weights))
        theirs.run(v1.global_variables_initializer())
        saver = v1.train.Saver()
        saver.save(theirs, str(tmp_path / "theirs"))
        ours = tfless.load(tmp_path / "theirs.meta").session
        ours.run(change.name)
        ours.save_checkpoint(tmp_path / "ours")
        saver.restore(theirs, str(tmp_path / "ours"))
        assert_same(ours.run(y.name), theirs.run(y))


def test_a_checkpoint_that_does_not_fit_changes_nothing(tmp_path):
    def initialized(**values):
        with tf.Graph().as_default() as graph:
            for name, value in values.items():
                v1.Variable(value, name=name, use_resource=False)
            v1.global_variables_initializer()
        session = session_of(graph)
        session.run("init")
        return session

    initialized(a=7, b=[1, 2]).save_checkpoint(tmp_path / "c")
    for other in ({"c": 1}, {"b": [1]}, {"b": [1.0, 2.0]}):
        code = "NOT_FOUND" if "c" in other else "INVALID_ARGUMENT"
        session = initialized(a=0, **other)
        assert outcome(session.restore_checkpoint, tmp_path / "c").code == code
        assert session.run("a:0") == 0


def test_other_folders_are_never_replaced(counting, tmp_path):
    model = tfless.load(counting)
    (tmp_path / "file").write_text("mine")
    (counting / "photos").mkdir()
    before = sorted(tmp_path.rglob("*"))
    for path in (tmp_path, tmp_path / "file", counting / "assets", counting):
        assert outcome(tfless.save, path, model.session).code == "ALREADY_EXISTS"
    assert outcome(tfless.save, tmp_path / "new", model).code == "INVALID_ARGUMENT"
    foreign = tfless.load(counting).signatures
    assert outcome(tfless.save, tmp_path / "new", model.session, foreign).code == "INVALID_ARGUMENT"
    assert sorted(tmp_path.rglob("*")) == before
    tfless.save(counting / "photos", model.session)
    assert tfless.load(counting / "photos")(words=WORDS)["calls"] == 1


def dies_at(step, work):
    """Runs `work` in a child that is killed before its `step`th system call. False if it makes fewer."""
    if pid := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert status in (0, -9)
        return status != 0
    steps = iter(range(step))

    def count(event, arguments):
        if (
            event.startswith(("open", "os.", "shutil.", "ctypes."))
            and event != "os.kill"
            and next(steps, None) is None
        ):
            os.kill(os.getpid(), 9)

    try:
        sys.addaudithook(count)
        work()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("kind", ["model", "checkpoint"])
def test_a_killed_save_leaves_the_old_copy_or_the_new(tmp_path, kind):
    with tf.Graph().as_default() as graph:
        value = v1.placeholder(tf.float32, [None], "value")
        v1.assign(
            v1.Variable([0.0], name="v", validate_shape=False, use_resource=False), value, False, name="set"
        )
    old, new, reader = sessions = [session_of(graph) for _ in range(3)]
    for session, given in zip(sessions, ([1], [2, 2], [0])):
        session.run("set", {"value:0": given})
    path = tmp_path / "target"

    def save(session):
        return tfless.save(path, session) if kind == "model" else session.save_checkpoint(path)

    def read():
        if kind == "model":
            return tuple(tfless.load(path).session.run("v:0"))
        reader.restore_checkpoint(path)
        assert_same(reader.run("v:0"), tf.train.load_variable(str(path), "v"))
        return tuple(reader.run("v:0"))

    seen = []
    while save(old) or dies_at(len(seen), lambda: save(new)):
        seen.append(read())
    assert seen == sorted(seen) and set(seen) == {(1,), (2, 2)}
    assert read() == (2, 2)

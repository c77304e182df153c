"""State that a function makes for itself, and that no shared name leads to."""

import pickle

import numpy as np
import pytest
import tensorflow as tf
from runtime.exports import v1_loaded, v2_loaded

import tfless
from oracle import MODES, outcome, v1

raw = tf.raw_ops
TYPES = {"key_dtype": tf.int64, "value_dtype": tf.int64}


def private(key):
    return raw.MutableHashTableV2(**TYPES)


def by_node_name(key):
    return raw.MutableHashTableV2(**TYPES, use_node_name_sharing=True)


def dense(key):
    return raw.MutableDenseHashTableV2(
        empty_key=np.int64(-1), deleted_key=np.int64(-2), value_dtype=tf.int64, initial_num_buckets=8
    )


def dense_with_computed_keys(key):
    return raw.MutableDenseHashTableV2(
        empty_key=key * 0 - 1, deleted_key=key * 0 - 2, value_dtype=tf.int64, initial_num_buckets=8
    )


def counter(make_table):
    @tf.function(autograph=False)
    def count(key, step):
        table, keys = make_table(key), key[None]
        total = raw.LookupTableFindV2(table_handle=table, keys=keys, default_value=np.int64(0)) + step
        raw.LookupTableInsertV2(table_handle=table, keys=keys, values=total)
        return total[0]

    return lambda key, step=1: count(key, tf.constant(step, tf.int64))


def called(count, key):
    return count(key)


def called_twice(count, key):
    outer = tf.function(lambda: count(key, 1) + count(key, 100), autograph=False)
    return outer() + outer() * 10_000


def in_branches(count, key):
    chosen = tf.switch_case(tf.cast(key % 2, tf.int32), [lambda: count(key, 7), lambda: count(key, 100)])
    return tf.cond(key > 0, lambda: count(key), lambda: count(key, 3)) + chosen


def in_a_loop(count, key):
    return tf.while_loop(
        lambda i, y: i < 2, lambda i, y: (i + 1, count(key)), (0, key), parallel_iterations=1
    )[1]


def in_a_dataset(count, key):
    return tf.data.Dataset.from_tensors(key).map(count).get_single_element()


def signature_of(build, mode="auto"):
    with tf.Graph().as_default() as graph:
        tf.identity(build(v1.placeholder(tf.int64, [], "key")), "y")
    session = tfless.Session(tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString()), compile=mode)
    return tfless.Signature(session, {"key": "key:0"}, {"y": "y:0"})


def answers(call):
    return [int(call(key=np.int64(key))["y"]) for key in (1, 0, 1)]


CASES = [
    *((table, called) for table in (private, by_node_name, dense, dense_with_computed_keys)),
    *((private, use) for use in (called_twice, in_branches, in_a_loop, in_a_dataset)),
]


@pytest.mark.parametrize(("table", "use"), CASES)
def test_saves_and_pickles_hold_a_functions_own_table(tmp_path, table, use):
    for mode in MODES:
        original = signature_of(lambda key: use(counter(table), key), mode)
        first = answers(original)
        tfless.save(tmp_path / "model", original.session, original)
        twice_pickled = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(original))))
        wanted = answers(original)
        assert wanted != first
        assert answers(twice_pickled) == answers(tfless.load(tmp_path / "model", compile=mode)) == wanted
    for loader in (v1_loaded, v2_loaded):
        with loader(tmp_path / "model") as copy:
            assert answers(copy) == wanted


def test_saving_a_copy_adds_no_more_functions(tmp_path):
    original = signature_of(lambda key: called_twice(counter(private), key))
    sizes = []
    for _ in range(2):
        original = pickle.loads(pickle.dumps(original))
        sizes.append(len(original.session.graph.ir.library))
    assert sizes[0] == sizes[1]


@pytest.mark.parametrize(("table", "use"), CASES)
def test_checkpoints_hold_a_functions_own_table(tmp_path, table, use):
    original = signature_of(lambda key: use(counter(table), key))
    other = tfless.Signature(tfless.Session(original.session.graph), original.inputs, original.outputs)
    answers(original)
    original.session.save_checkpoint(tmp_path / "state")
    if table is dense_with_computed_keys:
        assert outcome(other.session.restore_checkpoint, tmp_path / "state").code == "FAILED_PRECONDITION"
        other(key=5)
    other.session.restore_checkpoint(tmp_path / "state")
    assert answers(other) == answers(original)


def test_a_checkpoint_without_the_table_still_restores(tmp_path):
    def weighted(key, count):
        return count(key) * v1.Variable(np.int64(10), name="weight", use_resource=False)

    plain = signature_of(lambda key: weighted(key, tf.identity))
    plain.session.run("weight/Assign")
    plain.session.save_checkpoint(tmp_path / "state")
    counting = signature_of(lambda key: weighted(key, counter(private)))
    counting.session.restore_checkpoint(tmp_path / "state")
    assert answers(counting) == [10, 10, 20]


def test_a_static_table_that_an_earlier_call_filled():
    @tf.function(autograph=False)
    def remember_first(key):
        table = raw.HashTableV2(**TYPES)

        def fill():
            raw.LookupTableImportV2(table_handle=table, keys=np.int64([0]), values=key[None])
            return True

        tf.cond(raw.LookupTableSizeV2(table_handle=table) > 0, lambda: True, fill)
        return raw.LookupTableFindV2(table_handle=table, keys=np.int64(0), default_value=np.int64(-1))

    original = signature_of(remember_first)
    unused = pickle.loads(pickle.dumps(original))
    assert original(key=7) == {"y": 7}
    assert pickle.loads(pickle.dumps(original))(key=8) == {"y": 7}
    assert unused(key=8) == {"y": 8}


def test_a_variable_without_a_name():
    @tf.function(autograph=False)
    def swap(key):
        handle = raw.VarHandleOp(dtype=tf.int64, shape=[])
        is_set = raw.VarIsInitializedOp(resource=handle)
        last = tf.cond(is_set, lambda: raw.ReadVariableOp(resource=handle, dtype=tf.int64), lambda: key * 0)
        raw.AssignVariableOp(resource=handle, value=key)
        return last

    original = signature_of(swap)
    original(key=7)
    assert pickle.loads(pickle.dumps(original))(key=8) == {"y": 7}


def test_tables_of_a_recursive_function_are_refused(tmp_path):
    signature = signature_of(lambda key: called_twice(counter(private), key))
    graph_def = v1.GraphDef.FromString(signature.session.graph.to_bytes())
    (outer,) = [f for f in graph_def.library.function if any("Call" in node.op for node in f.node_def)]
    recursive_call = [node for node in outer.node_def if "Call" in node.op][-1]
    recursive_call.attr["f"].func.name = outer.signature.name
    session = tfless.Session(tfless.Graph.from_bytes(graph_def.SerializeToString()))
    assert outcome(tfless.save, tmp_path / "model", session).code == "UNIMPLEMENTED"

"""Lookup tables: against TensorFlow, and against the right answers where it has defects."""

import sys

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import check_graph, outcome, sample, strings, v1
from tfless.errors import FailedPreconditionError
from tfless.ir.dtypes import FLOAT32, INT64, STRING, VARIANT
from tfless.resources.tables import DenseHashTable, HashTable, MutableHashTable

ops = tf.raw_ops
FAST = ("never", "python")
DTYPES = [tf.int32, tf.int64, tf.string, tf.float32, tf.float64, tf.bool]


def hidden(value):
    return v1.placeholder_with_default(value, None)


def table_op(name, table, **inputs):
    version = "V2" if table.dtype == tf.resource else ""
    return getattr(ops, name + version)(table_handle=table, **inputs)


def some_keys(rng, shape, dtype):
    numbers = np.asarray(rng.integers(-3, 25, shape))
    if dtype != tf.string:
        return numbers.astype(dtype.as_numpy_dtype)
    return strings([b"k\0" * (n // 2) + b"z" * (n % 2) for n in numbers.flat]).reshape(shape)


def dense(empty=-1, deleted=-2, buckets=4):
    return DenseHashTable(
        INT64, (), np.array(empty), None if deleted is None else np.array(deleted), buckets, 0.8
    )


def open_session(graph):
    return tfless.Session(tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString()))


@pytest.mark.parametrize("kind", ["HashTableV2", "MutableHashTableV2", "MutableHashTableOfTensorsV2"])
def test_which_dtypes_exist(kind):
    shape = {"value_shape": [2]} if "Tensors" in kind else {}
    for keys in DTYPES[:4]:
        for values in DTYPES:
            check_graph(
                lambda keys=keys, values=values: [
                    [getattr(ops, kind)(key_dtype=keys, value_dtype=values, **shape).op]
                ],
                ["never"],
            )


@pytest.mark.parametrize(
    ("kind", "keys", "values"),
    [
        ("HashTableV2", tf.string, tf.int64),
        ("HashTable", tf.int64, tf.string),
        ("AnonymousHashTable", tf.int32, tf.float32),
        ("MutableHashTableV2", tf.int64, tf.string),
        ("MutableHashTable", tf.string, tf.bool),
        ("AnonymousMutableHashTable", tf.int32, tf.int32),
        ("MutableHashTableOfTensorsV2", tf.string, tf.float64),
        ("MutableHashTableOfTensors", tf.int64, tf.int32),
        ("AnonymousMutableHashTableOfTensors", tf.int64, tf.string),
        ("MutableHashTableV2", tf.int64, tf.float32),
    ],
)
def test_random_use(kind, keys, values):
    def build():
        rng = np.random.default_rng(3)
        value_shape = (2,) if "Tensors" in kind else ()
        table = getattr(ops, kind)(
            key_dtype=keys, value_dtype=values, **({"value_shape": value_shape} if value_shape else {})
        )
        size = table_op("LookupTableSize", table)
        exported = table_op("LookupTableExport", table, Tkeys=keys, Tvalues=values)
        found = table_op("LookupTableFind", table, keys=exported[0], default_value=exported[1][0])
        steps = [[size], [tf.size(exported[0])]]
        for _ in range(25):
            name = rng.choice(["LookupTableInsert"] * 3 + ["LookupTableImport", "InitializeTable", "Remove"])
            shape = [(), (5,), (6,), (2, 3), (0,)][rng.integers(5)]
            batch = some_keys(rng, shape, keys)
            if name != "LookupTableInsert" and batch.ndim == 1:
                batch = np.unique(batch)
            elif name == "LookupTableImport":
                continue
            wrong = (3,) * (rng.random() < 0.1)
            given = hidden(sample(rng, batch.shape + value_shape + wrong, values.as_numpy_dtype))
            if name != "Remove":
                steps.append([table_op(name, table, keys=hidden(batch), values=given)])
            elif table.dtype == tf.resource:
                steps.append([ops.LookupTableRemoveV2(table_handle=table, keys=hidden(batch))])
            per_key = shape if "Mutable" in kind and rng.random() < 0.5 else ()
            default = hidden(sample(rng, per_key + value_shape + wrong, values.as_numpy_dtype))
            queries = hidden(some_keys(rng, shape, keys))
            steps.append([size, table_op("LookupTableFind", table, keys=queries, default_value=default)])
        return [*steps, [tf.reduce_all(tf.equal(found, exported[1])), tf.shape(found)]]

    check_graph(build, FAST)


@pytest.mark.parametrize("keys", [tf.int32, tf.int64, tf.string])
@pytest.mark.parametrize(("key_shape", "value_shape"), [((), ()), ((2,), (3,)), ((1,), ())])
def test_dense_buckets(keys, key_shape, value_shape):
    def build():
        rng = np.random.default_rng(4)
        empty, deleted = (
            tf.fill(key_shape, f"#{n}" if keys == tf.string else tf.cast(n, keys)) for n in (98, 99)
        )
        table, copy = (
            ops.MutableDenseHashTableV2(
                empty_key=empty,
                deleted_key=deleted,
                value_dtype=tf.float32,
                value_shape=value_shape,
                initial_num_buckets=4,
            )
            for _ in range(2)
        )
        exported = table_op("LookupTableExport", table, Tkeys=keys, Tvalues=tf.float32)
        steps = []
        for name in ["LookupTableInsert"] * 6 + ["LookupTableRemove"] * 5:
            shape = [(), (5,), (7,), (2, 3), (0,)][len(steps) // 3 % 5]
            given = {"values": hidden(sample(rng, shape + value_shape))} if "Insert" in name else {}
            batch, queries = (hidden(some_keys(rng, shape + key_shape, keys)) for _ in range(2))
            default = sample(rng, value_shape)
            steps.append([table_op(name, table, keys=batch, **given)])
            steps.append([*exported, table_op("LookupTableSize", table)])
            steps.append([table_op("LookupTableFind", table, keys=queries, default_value=default)])
        steps.append([table_op("LookupTableFind", table, keys=deleted[None], default_value=default)])
        steps.append([table_op("LookupTableImport", copy, keys=exported[0], values=exported[1])])
        queries = some_keys(rng, (20, *key_shape), keys)
        found = table_op("LookupTableFind", copy, keys=queries, default_value=default)
        return [*steps, [found, table_op("LookupTableSize", copy)]]

    check_graph(build, ["never"])


def test_sharing_and_destroying():
    def build():
        dtypes = {"key_dtype": tf.int64, "value_dtype": tf.int64}
        table = ops.MutableHashTableV2(**dtypes, name="t", use_node_name_sharing=True)
        one = np.ones(1, np.int64)
        others = [
            ops.HashTable(**dtypes, shared_name="t"),
            ops.HashTableV2(**dtypes, shared_name="t", container="other"),
            ops.HashTableV2(key_dtype=tf.int64, value_dtype=tf.int32, shared_name="t"),
            ops.MutableHashTableV2(**dtypes),
            table,
        ]
        sizes = [[table_op("LookupTableSize", other)] for other in others]
        insert = table_op("LookupTableInsert", table, keys=one, values=one)
        return [[insert], *sizes, [ops.DestroyResourceOp(resource=table)], sizes[-1]]

    check_graph(build)


@pytest.mark.parametrize(
    ("text", "dtypes", "attrs"),
    [
        (b"\xef\xbb\xbfa\r\nb c \r\n \nd\re\r", (tf.string, tf.int64), {"offset": 3}),
        (b"a\nb\n\n", (tf.string, tf.int64), {}),
        (b"a\nb\n\n", (tf.string, tf.int64), {"vocab_size": 2}),
        (b"a\nb\n", (tf.string, tf.int64), {"vocab_size": 3}),
        (b"a\nb\n", (tf.string, tf.int64), {"vocab_size": 0}),
        (b"", (tf.string, tf.int64), {}),
        (b"", (tf.string, tf.int64), {"vocab_size": 2}),
        (None, (tf.string, tf.int64), {}),
        (b"a\na\n\n", (tf.string, tf.int64), {}),
        (b"a\nb\n", (tf.string, tf.int32), {}),
        (b"a\nb\n", (tf.string, tf.int64), {"delimiter": ", "}),
        (b"a\nb\n", (tf.int64, tf.string), {"key_index": -1, "value_index": -2}),
        (b"a\t1\nb\n", (tf.string, tf.int64), {"value_index": 1}),
        (b"a\t1\n", (tf.string, tf.bool), {"value_index": 1}),
        (b",+1,x\nb, -07 \nb,-7", (tf.string, tf.int32),
         {"key_index": 0, "value_index": 1, "delimiter": ",", "offset": 2}),
        *((b"5\n" + n, (tf.int64, tf.int64), {}) for n in (b"-6", b"1.0", b"0x1", b"1_0", b"9" * 19)),
        *(
            (b"a\t" + x, (tf.string, tf.float32), {"value_index": 1})
            for x in (b" 1.5e2 ", b"-Inf", b"1e99", b"nan", b".5", b"0x1F", b"1_0", b"1f", b"")
        ),
    ],
)  # fmt: skip
def test_vocabulary_files(tmp_path, text, dtypes, attrs):
    path = tmp_path / "words.txt"
    if text is not None:
        path.write_bytes(text)
    with tf.Graph().as_default() as graph:
        table = ops.HashTableV2(key_dtype=dtypes[0], value_dtype=dtypes[1])
        attrs = {"key_index": -2, "value_index": -1, **attrs}
        fill = table_op("InitializeTableFromTextFile", table, filename=str(path), **attrs).name
        pairs = [x.name for x in table_op("LookupTableExport", table, Tkeys=dtypes[0], Tvalues=dtypes[1])]

    def story(session):
        results = [outcome(session.run, step) for step in (fill, pairs, fill)]
        return [str(sorted(zip(*x))) if isinstance(x, list) else getattr(x, "code", x) for x in results]

    ours = tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString())
    with v1.Session(graph=graph) as theirs, tfless.Session(ours, allow_read=[tmp_path]) as session:
        assert story(session) == story(theirs)


@pytest.mark.parametrize(
    ("text", "allowed", "message"),
    [
        (b"cat\ndog\ncat\n", True, r"words\.txt.*'cat'.* 0 and 2"),
        (b"cat\n\ndog\n", True, r"line 2 of .*words\.txt.*blank"),
        (b"cat\n", False, "allow_read"),
    ],
)
def test_vocabulary_messages(tmp_path, text, allowed, message):
    (path := tmp_path / "words.txt").write_bytes(text)
    with tf.Graph().as_default() as graph:
        table = ops.HashTable(key_dtype=tf.string, value_dtype=tf.int64)
        fill = table_op(
            "InitializeTableFromTextFile", table, filename=str(path), key_index=-2, value_index=-1
        )
    ours = tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString())
    with (
        tfless.Session(ours, allow_read=[path] * allowed) as session,
        pytest.raises(tfless.errors.OpError, match=message),
    ):
        session.run(fill.name)


@pytest.mark.parametrize("key_dtype", [INT64, STRING])
@pytest.mark.parametrize("value_shape", [(), (2,)])
def test_a_mutable_table_is_a_dict(key_dtype, value_shape):
    rng = np.random.default_rng(5)
    pool = np.arange(-300, 300) * 2**40
    if key_dtype == STRING:
        pool = strings(sorted({bytes(rng.integers(0, 2, rng.integers(20), np.uint8)) for _ in pool}))
    table, model = MutableHashTable(key_dtype, FLOAT32, value_shape), {}
    absent = np.full(value_shape, -1, np.float32)
    for _ in range(200):
        keys = rng.choice(pool, rng.integers(80))
        if rng.random() < 0.5:
            table.insert(keys, values := sample(rng, keys.shape + value_shape))
            model.update(zip(keys.tolist(), values.tolist()))
        else:
            table.remove(keys)
            model = {key: model[key] for key in model.keys() - set(keys.tolist())}
        assert table.find(pool, absent).tolist() == [model.get(key, absent.tolist()) for key in pool.tolist()]
        assert table.size() == len(model)
    assert dict(zip(*(part.tolist() for part in table.export()))) == model


def references(objects):
    return np.array([sys.getrefcount(item) for item in objects.flat])


@pytest.mark.parametrize("kind", ["mutable", "dense"])
def test_a_growing_table_holds_one_reference_to_each_key(kind):
    keys = strings([b"key %d" % number for number in range(500)])
    before = references(keys)
    reserved = strings([b"empty", b"deleted"])
    if kind == "dense":
        table = DenseHashTable(INT64, (), reserved[0, ...], reserved[1, ...], 4, 0.8)
    else:
        table = MutableHashTable(STRING, INT64)
    for stop in (3, 40, 500):
        table.insert(keys[:stop], np.arange(stop))
    assert (references(keys) == before + 1).all()
    table.remove(keys)
    assert (references(keys) == before).all()


def test_dense_holds_objects_as_values():
    first, second, absent = items = np.array([object() for _ in range(3)])[:, None]
    table = DenseHashTable(VARIANT, (), np.array(-1), np.array(-2), 4, 0.8)
    before = references(items)
    for key in np.arange(9)[:, None]:
        table.insert(key, first)
    table.insert(np.array([4]), second)
    assert table.find(np.array([3, 4, 9]), absent.reshape(())).tolist() == items.ravel().tolist()
    assert (references(items) - before).tolist() == [8, 1, 0]


def test_a_failed_initialisation_leaves_nothing():
    table = HashTable(INT64, INT64)
    with pytest.raises(FailedPreconditionError):
        table.initialize(np.array([1, 2, 2]), np.array([1, 2, 3]))
    table.initialize(np.array([7]), np.array([8]))
    assert table.find(np.array([1, 2, 7]), np.array(-1)).tolist() == [-1, -1, 8]


@pytest.mark.parametrize("make", [lambda: HashTable(INT64, INT64), dense])
def test_each_key_has_its_own_default(make):
    table = make()
    (table.initialize if isinstance(table, HashTable) else table.insert)(np.array([1]), np.array([10]))
    assert table.find(np.array([0, 1, 2]), np.array([5, 6, 7])).tolist() == [5, 10, 7]
    assert table.find(np.zeros(0, np.int64), np.zeros(0, np.int64)).shape == (0,)


def test_dense_overwrites_a_key_beyond_a_removed_one():
    table = dense(buckets=8)
    table.insert(np.array([0, 8]), np.array([1, 2]))
    table.remove(np.array([0]))
    table.insert(np.array([8]), np.array([3]))
    assert (table.size(), table.find(np.array([8]), np.array(0)).tolist()) == (1, [3])


@pytest.mark.parametrize("buckets", [4, 2048])
def test_dense_finds_the_default_after_every_bucket_was_used(buckets):
    table = dense(buckets=buckets)
    table.insert(np.array([10**6]), np.array([3]))
    for key in np.arange(buckets)[:, None]:
        table.insert(key, key)
        table.remove(key)
    assert table.find(np.array([1, 10**6]), np.array(7)).tolist() == [7, 3]


def test_dense_import_copies():
    source, copy = dense(), dense()
    copy.load(*(exported := source.export()))
    copy.insert(np.array([1]), np.array([2]))
    assert source.find(np.array([1]), np.array(7)) == 7
    assert exported[0].ravel().tolist() == [-1] * 4
    assert not exported[1].any()


def test_the_v1_dense_table_works():
    with tf.Graph().as_default() as graph:
        table = ops.MutableDenseHashTable(empty_key=-1, value_dtype=tf.int32)
        with tf.control_dependencies([table_op("LookupTableInsert", table, keys=[3], values=[4])]):
            found = table_op("LookupTableFind", table, keys=[3, 5], default_value=0)
    with open_session(graph) as session:
        assert session.run(found.name).tolist() == [4, 0]

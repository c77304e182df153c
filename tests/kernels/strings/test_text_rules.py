"""The rules for text and embeddings: where each fires, where it must not, and that answers stay."""

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import Failure, check_graph, sample, strings, v1

TABLE = sample(np.random.default_rng(0), (7, 11))


def planned(build):
    """Compare the graph with TensorFlow, and give TensorFlow's outcomes and the ops of the first plan."""
    outcomes = check_graph(build)
    with tf.Graph().as_default() as graph:
        fetches, feeds = build()[0]
    loaded = tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString())
    with tfless.Session(loaded, compile="python") as session:
        plan = session.prepare(tuple(x.name for x in feeds), tuple(x.name for x in fetches))
        return outcomes, [node.op for node in plan.compilation.code.block.walk()]


def ops_of_text(function):
    def build():
        x = v1.placeholder(tf.string, [None])
        fetches = tf.nest.flatten(function(x), expand_composites=True)
        batches = [["The CAT, sat!", "", "É  a-b c d e", " "], [""], []]
        return [(fetches, {x: strings(batch)}) for batch in batches]

    return planned(build)[1]


@pytest.mark.parametrize(
    ("encoding", "pattern", "rewrite", "fires"),
    [
        ("", "[[:punct:]t]", "", True),
        ("", "[aT]", "X", True),
        ("utf-8", "[,!]", "", False),
        ("", "[^a-z]", "", False),
        ("", "at", "", False),
        ("", "[", "", False),
    ],
)
def test_case_change_and_replacement(encoding, pattern, rewrite, fires):
    ops = ops_of_text(lambda x: tf.strings.regex_replace(tf.strings.lower(x, encoding), pattern, rewrite))
    assert (ops == ["_TranslateBytes"]) == fires


@pytest.mark.parametrize("split", [tf.strings.split, tf.strings.bytes_split])
def test_row_splits_of_tokens(split):
    assert ops_of_text(split)[1:] == ["_RowSplits"]


@pytest.mark.parametrize(("column", "extra_rows"), [(1, 0), (0, 2)])
def test_other_counts_are_not_row_splits(column, extra_rows):
    def count(x):
        tokens = v1.string_split(x)
        rows = tokens.dense_shape[0] + extra_rows
        counts = tf.math.bincount(tokens.indices[:, column], minlength=rows, maxlength=rows, dtype=tf.int64)
        return tf.concat([[0], tf.cumsum(counts)], 0)

    assert "_RowSplits" not in ops_of_text(count)


@pytest.mark.parametrize(
    ("shape", "fires"), [(None, True), ([None, 2], True), ([None, 9], True), ([2, 3], False)]
)
@pytest.mark.parametrize("by_splits", [False, True])
def test_padding_tokens(shape, fires, by_splits):
    def pad(x):
        lengths = tf.ragged.map_flat_values(tf.strings.length, tf.strings.split(x))
        if by_splits:
            lengths = tf.RaggedTensor.from_row_splits(lengths.values, lengths.row_splits, validate=False)
        return lengths.to_tensor(-1, shape=shape)

    assert ("_PadRows" in ops_of_text(pad)) == fires


@pytest.mark.parametrize("op", [tf.equal, tf.not_equal])
def test_comparing_with_one_string(op):
    for text in ("", " ", "The CAT, sat?"):
        assert ops_of_text(lambda x, text=text: op(x, text)) == ["_CompareToText"]
    assert "_CompareToText" not in ops_of_text(lambda x: op(x, [[""]]))


@pytest.mark.parametrize(
    ("separator", "most", "mask", "fires"),
    [("", -1, "", True), (" ", -1, "", False), ("", 3, "", False), ("", -1, "c", False)],
)
def test_masking_of_words(separator, most, mask, fires):
    def ids(x):
        tokens = tf.strings.split(x, separator, most).values
        table = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 1)
        return tf.where(tf.equal(tokens, mask), np.int64(0), table.lookup(tokens))

    assert ("SelectV2" not in ops_of_text(ids)) == fires


def test_strings_are_not_padded_as_numbers():
    assert "RaggedTensorToTensor" in ops_of_text(lambda x: tf.strings.split(x).to_tensor())


def pooled(pool, wrap_by=None, table=TABLE):
    def build():
        ids = v1.placeholder(tf.int32, [None, None])
        chosen = ids if wrap_by is None else tf.where(ids < 0, ids + wrap_by, ids)
        batches = [[[0, 6, 3], [2, 2, 1]], [[-1, -6]], [[7]], [[-8]], np.zeros((2, 0)), np.zeros((0, 2))]
        result = pool(tf.gather(table, chosen))
        return [([result], {ids: np.int32(batch)}) for batch in batches]

    return planned(build)[1]


@pytest.mark.parametrize("pool", [tf.reduce_sum, tf.reduce_mean])
def test_gather_and_pooling(pool):
    assert pooled(lambda x: pool(x, 1)) == ["_GatherSum"]
    assert pooled(lambda x: pool(x, -2), 7, TABLE.astype(np.float64)) == ["_GatherSum"]
    assert "SelectV2" in pooled(lambda x: pool(x, 1), 6)
    for other in (lambda x: pool(x, 0), lambda x: pool(x, 2), lambda x: pool(x, 1, keepdims=True)):
        assert "_GatherSum" not in pooled(other)
    assert "_GatherSum" not in pooled(lambda x: pool(x, 1), table=np.int32(TABLE * 9))


@pytest.mark.parametrize("step", [1, -1])
def test_gather_and_ragged_sum(step):
    def build():
        ids, lengths = v1.placeholder(tf.int64, [None]), v1.placeholder(tf.int32, [None])
        segments = tf.repeat(tf.range(0, step * tf.size(lengths), step), lengths)
        result = tf.math.unsorted_segment_sum(tf.gather(TABLE, ids), segments, 4)
        batches = [([1, 6, 1], [2, 0, 1]), ([], []), ([7], [1]), ([1], [2]), ([1], [0, 0, 0, 0, 1])]
        return [([result], {ids: np.int64(a), lengths: np.int32(b)}) for a, b in batches]

    assert ("UnsortedSegmentSum" not in planned(build)[1]) == (step == 1)


def records(*bags):
    features = [{"ids": tf.train.Feature(int64_list=tf.train.Int64List(value=bag))} for bag in bags]
    return strings([tf.train.Example(features={"feature": one}).SerializeToString() for one in features])


def parsed_bags(embed):
    def build():
        x = v1.placeholder(tf.string, [None])
        result = embed(tf.io.parse_example(x, {"ids": tf.io.VarLenFeature(tf.int64)})["ids"])
        batches = [records([1, 6, 1], [], [-1], [3, -2], []), records([]), records(), records([7])]
        return [([result], {x: batch}) for batch in batches]

    outcomes, ops = planned(build)
    assert isinstance(outcomes[-1], Failure)
    return ops


@pytest.mark.parametrize("combiner", ["sum", "mean", "sqrtn"])
@pytest.mark.parametrize("default_id", [None, 2])
def test_safe_embedding_lookup_becomes_one_op(combiner, default_id):
    ops = parsed_bags(lambda ids: tf.nn.safe_embedding_lookup_sparse(TABLE, ids, None, combiner, default_id))
    assert ops == ["ParseExampleV2", "_EmbeddingBag"]


def test_weighted_and_clipped_lookups_stay():
    def weighted(ids):
        return tf.nn.safe_embedding_lookup_sparse(
            TABLE, ids, ids.with_values(tf.cast(ids.values, tf.float32))
        )

    assert "_EmbeddingBag" not in parsed_bags(weighted)
    assert "_EmbeddingBag" not in parsed_bags(
        lambda ids: tf.nn.safe_embedding_lookup_sparse(TABLE, ids, max_norm=1)
    )


def test_bags_are_not_zeroed_by_another_tensors_empty_rows():
    def embed(ids):
        filled, _ = tf.sparse.fill_empty_rows(ids.with_values(abs(ids.values)), 1)
        _, other_empty = tf.sparse.fill_empty_rows(tf.sparse.retain(ids, ids.values > 2), 1)
        bags = tf.nn.embedding_lookup_sparse(TABLE, filled, None)
        return tf.where(tf.reshape(other_empty, [-1, 1]), tf.zeros_like(bags), bags)

    assert {"_EmbeddingBag", "SelectV2"} <= set(parsed_bags(embed))


@pytest.mark.parametrize("rank", [2, 3])
def test_bags_of_fed_sparse_tensors(rank):
    def build():
        parts = [v1.placeholder(tf.int64, shape) for shape in ([None, rank], [None], [rank])]
        result = tf.nn.safe_embedding_lookup_sparse(TABLE, tf.SparseTensor(*parts))
        steps = []
        for rows, ids, count in [
            ([2, 0, 2], [1, 2, 3], 4),
            ([0, 5], [1, -1], 2),
            ([0, 5], [1, 1], 2),
            ([0, 1], [1], 2),
            ([0], [1, 1], 2),
            ([], [], -1),
        ]:
            indices = np.int64([[row, 0, 0][:rank] for row in rows]).reshape(-1, rank)
            steps.append(([result], dict(zip(parts, (indices, np.int64(ids), [count, 2, 2][:rank])))))
        return steps

    ops = planned(build)[1]
    assert {"_EmbeddingBag", "SparseReshape"} <= set(ops)
    assert "Unique" not in ops


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 0)])
def test_repacked_shapes(order):
    def build():
        x = v1.placeholder(tf.float32, [None, None])
        sizes = [tf.shape(x)[axis] for axis in order]
        return [([tf.stack(sizes), tf.reshape(x, sizes)], {x: TABLE})]

    assert (planned(build)[1] == ["Shape"]) == (order == (0, 1))


@pytest.mark.parametrize(("axis", "width", "fires"), [(0, 11, True), (1, 11, False), (0, 1, False)])
def test_reshape_to_batch_size_and_width(axis, width, fires):
    def build():
        x, other = v1.placeholder(tf.float32, [None, 11]), v1.placeholder(tf.float32, [None, None])
        rows = tf.shape((x, other)[axis])[axis]
        return [([-tf.reshape(x, [rows, width])], {x: TABLE, other: TABLE})]

    assert (planned(build)[1] == ["Neg"]) == fires


def sharded(shards, strategy):
    def build():
        ids = v1.placeholder(tf.int64, [None])
        result = v1.nn.embedding_lookup([tf.constant(shard) for shard in shards], ids, strategy)
        return [([result], {ids: np.int64(batch)}) for batch in ([3, 0, 5, 1, 2, 4, 3], [6], [7], [-1], [])]

    return planned(build)[1]


@pytest.mark.parametrize("strategy", ["mod", "div"])
def test_shards_are_joined_if_they_are_even(strategy):
    for shards in (np.array_split(TABLE, 3), np.array_split(TABLE[:6], 2)):
        (op,) = sharded(shards, strategy)
        assert "Gather" in op
    assert "DynamicPartition" in sharded(np.split(TABLE, [1, 4]), strategy)


@pytest.mark.parametrize(("least", "most"), [(4, 4), (2, 4)])
def test_bincount_of_fixed_length(least, most):
    def build():
        x = v1.placeholder(tf.int32, [None])
        result = tf.math.bincount(x, minlength=least, maxlength=most)
        return [([result], {x: np.int32(batch)}) for batch in ([0, 1, 1], [9], [], [-1])]

    assert (len(planned(build)[1]) == 1) == (least == most)


@pytest.mark.parametrize("shape", [[None], [None, 2]])
def test_repeat_of_a_vector(shape):
    def build():
        x, counts = v1.placeholder(tf.string, shape), v1.placeholder(tf.int32, [None])
        result = tf.repeat(x, counts, axis=0)
        values = sample(np.random.default_rng(1), (3, *shape[1:]), object)
        batches = ([2, 0, 3], [2], [0, 0, 0], [1, -1, 2], [1, 2])
        return [([result], {x: values, counts: np.int32(batch)}) for batch in batches]

    assert ("_Repeat" in planned(build)[1]) == (len(shape) == 1)


@pytest.mark.parametrize(("cross", "fires"), [(tf.sparse.cross_hashed, True), (tf.sparse.cross, False)])
def test_crosses_as_matrices(cross, fires):
    ops = ops_of_text(lambda x: tf.sparse.to_dense(cross([v1.string_split(x), x[:, None]])))
    assert ("_PadRows" in ops) == fires

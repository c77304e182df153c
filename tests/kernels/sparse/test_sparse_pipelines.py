"""Graphs from TensorFlow's Python API, in which these ops meet the others."""

import numpy as np
import tensorflow as tf

from oracle import check_graph, sample, v1

ROWS = [[1.0, 2.0, 3.0], [], [4.0], [5.0, 6.0]]


def test_embedding_lookup_and_its_gradient():
    def build():
        dense_ids = v1.placeholder(tf.int64, [None, 3])
        table = tf.constant(sample(np.random.default_rng(0), (6, 4)))
        ids = tf.sparse.from_dense(dense_ids)
        found = [tf.nn.safe_embedding_lookup_sparse(table, ids, combiner=how) for how in ("mean", "sqrtn")]
        gradient = tf.convert_to_tensor(tf.gradients([x * x for x in found], table)[0])
        batches = [[[1, 0, 5], [0, 0, 0], [-1, 2, 2]], [[0, 0, 0]], [[9, 1, 1]]]
        return [([*found, gradient], {dense_ids: np.int64(batch)}) for batch in batches]

    check_graph(build)


def test_ragged_map_and_its_gradient():
    def build():
        ragged = tf.ragged.constant(ROWS)
        mapped = tf.map_fn(lambda row: row * tf.reduce_sum(row), ragged)
        picked = tf.gather(mapped, [3, 0, 3])[:, :2]
        gradient = tf.convert_to_tensor(tf.gradients(picked.to_tensor(), ragged.values)[0])
        return [[mapped.values, mapped.row_splits, gradient]]

    check_graph(build)


def test_loop_over_a_ragged_list_and_its_gradient():
    def build():
        ragged = tf.ragged.constant([ROWS, ROWS[:1], []])
        mapped = tf.map_fn(lambda rows: rows * rows, ragged)
        return [[*mapped.nested_row_splits, *tf.gradients(mapped.flat_values, ragged.flat_values)]]

    check_graph(build)

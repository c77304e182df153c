"""Programs in the style of TensorFlow 1: reference variables, Switch and Merge, queues and savers."""

import numpy as np
import pytest
import tensorflow as tf
from zoo.exporting import BATCHES, floats

from oracle import check_graph, strings, v1, v1_control_flow


@pytest.fixture(autouse=True)
def switch_and_merge():
    with v1_control_flow():
        yield


def variable(rng, *shape, use_resource=False):
    return v1.Variable(floats(rng, *shape), use_resource=use_resource)


def training_steps(optimizer, loss, feeds):
    """The loss and the update are run apart, since TensorFlow does not order them."""
    train = optimizer.minimize(loss, v1.train.get_or_create_global_step())
    steps = [[v1.global_variables_initializer()]]
    for feed in feeds:
        steps += [([loss], feed), ([train], feed)]
    return [*steps, [tf.identity(x) for x in v1.global_variables()]]


@pytest.mark.parametrize("name", ["Momentum", "Adam", "Ftrl"])
def test_optimizer_with_dense_and_sparse_gradients(name):
    def build():
        rng = np.random.default_rng(0)
        ids, labels = v1.placeholder(tf.int64, [None, 2]), v1.placeholder(tf.int32, [None])
        shards = [variable(rng, 3, 4), variable(rng, 3, 4, use_resource=True)]
        hidden = tf.nn.relu(tf.reduce_sum(v1.nn.embedding_lookup(shards, ids, max_norm=2.0), 1))
        loss = v1.losses.sparse_softmax_cross_entropy(
            labels, tf.nn.bias_add(hidden @ variable(rng, 4, 3), variable(rng, 3))
        )
        optimizer = getattr(v1.train, f"{name}Optimizer")(*[0.1, 0.9][: 1 + (name == "Momentum")])
        return training_steps(
            optimizer,
            loss,
            [{ids: rng.integers(0, 6, (n, 2)), labels: rng.integers(0, 3, n)} for n in (3, 1, 4)],
        )

    check_graph(build)


def test_training_through_loops():
    def build():
        rng = np.random.default_rng(0)
        x, lengths = v1.placeholder(tf.float32, [None, None, 3]), v1.placeholder(tf.int32, [None])
        weights = variable(rng, 6, 3)

        def cell(state, pair):
            new = tf.tanh(tf.concat([pair[0], state], 1) @ weights)
            return tf.cond(
                pair[1] < tf.reduce_min(lengths), lambda: new, lambda: v1.where(pair[1] < lengths, new, state)
            )

        steps = tf.transpose(tf.reverse_sequence(x, lengths, 1, 0), [1, 0, 2])
        states = tf.scan(cell, (steps, tf.range(tf.shape(x)[1])), tf.zeros_like(x[:, 0]))
        norms = tf.map_fn(lambda state: tf.foldr(lambda a, b: a * 0.5 + b, state), states)
        feeds = [{x: floats(rng, n, n + 1, 3), lengths: rng.integers(0, n + 2, n)} for n in (3, 3, 1, 2)]
        return training_steps(v1.train.GradientDescentOptimizer(0.1), tf.reduce_mean(norms**2), feeds)

    check_graph(build)


def test_streaming_metrics():
    def build():
        rng = np.random.default_rng(0)
        labels, logits = v1.placeholder(tf.int64, [None]), v1.placeholder(tf.float32, [None, 3])
        guesses, chances = tf.argmax(logits, 1), tf.nn.softmax(logits)[:, 1]
        values, updates = zip(
            v1.metrics.accuracy(labels, guesses),
            v1.metrics.auc(labels > 0, chances, num_thresholds=9),
            v1.metrics.mean_iou(labels, guesses, 3),
            v1.metrics.recall_at_k(labels, logits, 2),
            v1.metrics.average_precision_at_k(labels, logits, 2),
            v1.metrics.mean_per_class_accuracy(labels, guesses, 3),
        )
        steps = [[v1.local_variables_initializer()]]
        for n in BATCHES[:5]:
            steps += [
                ([tf.group(updates)], {labels: rng.integers(0, 3, n), logits: floats(rng, n, 3)}),
                list(values),
            ]
        return steps

    check_graph(build)


def test_queued_examples():
    def example(n):
        features = {
            "words": tf.train.Feature(bytes_list=tf.train.BytesList(value=[b"a", b"bc", b"d"][: n % 4])),
            "size": tf.train.Feature(float_list=tf.train.FloatList(value=[n / 2])),
        }
        return tf.train.Example(features=tf.train.Features(feature=features)).SerializeToString()

    def build():
        queue = tf.queue.RandomShuffleQueue(9, 0, [tf.string], [[]], seed=3)
        schema = {"words": tf.io.VarLenFeature(tf.string), "size": tf.io.FixedLenFeature([1], tf.float32)}
        parsed = tf.io.parse_example(queue.dequeue_up_to(3), schema)
        ids = tf.sparse.map_values(tf.strings.to_hash_bucket_fast, parsed["words"], 5)
        table = variable(np.random.default_rng(0), 5, 2)
        features = tf.concat([tf.nn.safe_embedding_lookup_sparse(table, ids), parsed["size"]], 1)
        fill = queue.enqueue_many(strings([example(n) for n in range(7)]))
        return [[table.initializer, fill], [features], [queue.close()], [features], [features], [features]]

    assert check_graph(build)[-1].code == "OUT_OF_RANGE"

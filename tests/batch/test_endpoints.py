"""The outputs that are guessed for graphs as training scripts leave them."""

from contextlib import nullcontext

import pytest
import tensorflow as tf

import tfless
from oracle import v1, v1_control_flow
from tfless.batch.endpoints import likely_inputs, likely_outputs


def dense(x, units, name):
    weights = v1.get_variable(f"{name}_weights", [x.shape[-1], units])
    return tf.add(x @ weights, v1.get_variable(f"{name}_bias", [units]), name)


def hidden():
    x = tf.nn.relu(dense(v1.placeholder(tf.float32, [None, 4], "x"), 5, "hidden"))
    v1.summary.scalar("sparsity", tf.nn.zero_fraction(x))
    return x


def cross_entropy(logits):
    labels = v1.placeholder(tf.float32, [None, 3], "labels")
    correct = tf.equal(tf.argmax(logits, 1), tf.argmax(labels, 1))
    tf.reduce_mean(tf.cast(correct, tf.float32), name="accuracy")
    return tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(labels, logits))


def logits_alone():
    return cross_entropy(dense(hidden(), 3, "y"))


def unused_probabilities():
    logits = dense(hidden(), 3, "logits")
    tf.nn.softmax(logits, name="y")
    return cross_entropy(logits)


def loss_by_hand_with_a_penalty():
    y = tf.nn.softmax(dense(hidden(), 3, "logits"), name="y")
    loss = -tf.reduce_sum(v1.placeholder(tf.float32) * tf.math.log(tf.clip_by_value(y, 1e-9, 1)))
    return loss + 0.1 * tf.add_n(list(map(tf.nn.l2_loss, v1.trainable_variables())))


def losses_and_metrics():
    y, labels = dense(hidden(), 1, "y"), v1.placeholder(tf.float32, [None, 1])
    v1.metrics.mean_squared_error(labels, y)
    return v1.losses.sigmoid_cross_entropy(labels, y)


def autoencoder():
    y = tf.sigmoid(dense(hidden(), 4, "decoded"), "y")
    x = v1.get_default_graph().get_tensor_by_name("x:0")
    return tf.identity(tf.reduce_mean(tf.square(y - x)), "loss")


def moving_average_in_a_branch():
    x, training = hidden(), v1.placeholder_with_default(False, [])
    average = v1.get_variable("average", [5], trainable=False)
    mean = tf.cond(training, lambda: tf.reduce_mean(x, 0), lambda: average + 0)
    v1.assign_sub(average, 0.1 * (average - mean))
    return cross_entropy(dense(x - mean, 3, "y"))


def recurrent():
    start, weights = hidden(), v1.get_variable("recurrent", [5, 5])
    state = tf.while_loop(lambda i, _: i < 3, lambda i, x: (i + 1, tf.tanh(x @ weights)), [0, start])[1]
    return cross_entropy(dense(state, 3, "y"))


def train(loss):
    rate = v1.train.exponential_decay(v1.placeholder(tf.float32, []), v1.train.create_global_step(), 9, 0.5)
    variables = v1.trainable_variables()
    gradients = tf.gradients(loss, variables, name="backward")
    clipped, _ = tf.clip_by_global_norm(gradients, v1.placeholder(tf.float32, []))
    v1.train.AdamOptimizer(rate).apply_gradients(zip(clipped, variables))
    v1.summary.scalar("loss", loss)
    v1.summary.merge_all()
    v1.train.Saver(sharded=True, name="keeper")


def guessed(build):
    with tf.Graph().as_default() as graph:
        build()
    ours = tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString()).ir
    return likely_inputs(ours, outputs := likely_outputs(ours)), outputs


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize(
    "network",
    [
        logits_alone,
        unused_probabilities,
        loss_by_hand_with_a_penalty,
        losses_and_metrics,
        autoencoder,
        moving_average_in_a_branch,
        recurrent,
    ],
)
def test_a_training_graph_gives_its_prediction(network, is_old):
    def build():
        with v1.variable_scope(v1.get_variable_scope(), use_resource=not is_old):
            train(network())

    with v1_control_flow() if is_old else nullcontext():
        assert guessed(build) == (["x:0"], ["y:0"])


def test_a_loss_with_no_optimiser_and_no_labels_to_feed():
    def build():
        logits = dense(hidden(), 3, "y")
        tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits([0, 2], logits), name="loss")

    assert guessed(build) == (["x:0"], ["y:0"])


def test_both_heads_of_a_network():
    def build():
        shared, returns = hidden(), v1.placeholder(tf.float32, [None, 1])
        train(cross_entropy(dense(shared, 3, "policy")) + tf.nn.l2_loss(dense(shared, 1, "value") - returns))

    assert guessed(build) == (["x:0"], ["policy:0", "value:0"])


def test_a_graph_for_inference_with_a_saver_a_summary_and_state():
    def build():
        x, total = v1.placeholder(tf.float32, [], "x"), v1.Variable(0.0)
        total.assign_add(x * 0.5)
        v1.summary.scalar("y", tf.sin(x, "y"))
        v1.train.Saver(sharded=True, name="keeper")

    assert guessed(build) == (["x:0"], ["y:0"])


def test_a_saver_alone_is_no_output(tmp_path):
    tf.saved_model.save(tf.train.Checkpoint(weight=tf.Variable(1.0)), str(tmp_path))
    assert likely_outputs(tfless.load(tmp_path).graph.ir) == []

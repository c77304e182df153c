"""The gradients that TensorFlow writes for loops, compiled whole, and lists that only look like theirs."""

import random

import keras
import numpy as np
import pytest
import tensorflow as tf
from backends.dense import compiled
from backends.dense.harness import Subject, check_compiled, floats

import tfless

ops = tf.raw_ops
STEPS = (np.float32, [None, None, 3])


def scanned(x, kernel, every_step):
    def step(time, outputs, h):
        h = tf.tanh(inputs.read(time) + h @ kernel)
        return time + 1, outputs.write(time if every_step else 0, h), h

    steps = tf.shape(x)[0]
    inputs = tf.TensorArray(tf.float32, steps).unstack(x)
    start = 0, tf.TensorArray(tf.float32, steps if every_step else 1), x[0] * 0.5
    _, outputs, h = tf.while_loop(lambda time, *_: time < steps, step, start, maximum_iterations=steps)
    return outputs.stack(), h


@pytest.mark.parametrize("every_step", [True, False])
def test_the_gradient_of_a_scan(every_step):
    def gradients(x, kernel):
        outputs, h = scanned(x, kernel, every_step)
        weights = tf.cumsum(tf.ones_like(outputs))
        return tf.gradients(tf.reduce_sum(outputs * weights) + tf.reduce_sum(h * h), [x, kernel])

    subject = Subject(gradients, STEPS, (np.float32, [3, 3]))
    for steps, batch in ((4, 2), (1, 2), (2, 1), (40, 5), (3, 3)):
        subject.check(floats(steps, batch, 3), floats(3, 3) / 3, atol=1e-4)
    subject.assert_compiled()


@pytest.mark.parametrize(
    "make",
    [
        lambda: keras.layers.LSTM(5),
        lambda: keras.layers.GRU(17, return_sequences=True, go_backwards=True),
        lambda: keras.layers.Bidirectional(keras.layers.SimpleRNN(4, return_sequences=True)),
    ],
)
def test_a_saved_step_that_trains_a_recurrent_layer(make, tmp_path):
    random.seed(0)  # Keras's initialisers draw their seeds from it.
    network = keras.Sequential([keras.Input([6, 3]), make(), keras.layers.Dense(2)])
    optimizer = keras.optimizers.SGD(0.1, momentum=0.5)
    optimizer.build(network.trainable_variables)

    @tf.function(input_signature=[tf.TensorSpec([None, 6, 3], name="x")])
    def step(x):
        with tf.GradientTape() as tape:
            loss = tf.reduce_mean(tf.square(network(x) - 1))
        optimizer.apply(tape.gradient(loss, network.trainable_variables))
        return {"loss": loss}

    module = tf.Module()
    module.kept = [variable.value for variable in (*network.variables, *optimizer.variables)]
    tf.saved_model.save(module, str(tmp_path), step)
    model = tfless.load(tmp_path, compile="always")
    signature = model.signatures["serving_default"]
    for batch in (4, 4, 1, 7, 4):
        x = floats(batch, 6, 3)
        np.testing.assert_allclose(signature(x=x)["loss"], step(x)["loss"], rtol=1e-4)
    found = compiled.explained(model.session, [signature.outputs["loss"].name], [signature.inputs["x"].name])
    assert found.compiled["TensorListPopBack"] and "TensorListPopBack" not in found.elsewhere, found.text


def carrying(x, change, trips=3):
    """`change` gives the next list, and an item to add up."""

    def step(time, items, total):
        items, item = change(items, time)
        return time + 1, items, total * 2 + item

    start = 0, ops.TensorListFromTensor(tensor=x, element_shape=[2]), x[0]
    _, items, total = tf.while_loop(lambda time, *_: time < trips, step, start)
    return ops.TensorListStack(input_handle=items, element_shape=[2], element_dtype=tf.float32), total


def get(items, index):
    return ops.TensorListGetItem(input_handle=items, index=index, element_shape=[2], element_dtype=tf.float32)


def put(items, index, item):
    return ops.TensorListSetItem(input_handle=items, index=index, item=item)


def alone(index, item, length=3):
    blank = ops.TensorListReserve(element_shape=[2], num_elements=length, element_dtype=tf.float32)
    return put(blank, index, item)


CHANGES = {
    "overwritten where it is read": lambda items, t: (put(items, t, get(items, t) + 1), get(items, t)),
    "read after the write": lambda items, t: (new := put(items, t, get(items, t) + 1), get(new, t)),
    "read at the start": lambda items, t: (put(items, t, get(items, 0) + 1), get(items, 0)),
    "written at the start": lambda items, t: (put(items, 0, get(items, t) + 1), get(items, t)),
    "only the start": lambda items, t: (put(items, 0, get(items, 0) + 1), get(items, 0)),
    "read behind": lambda items, t: (put(items, t, [5.0, 6.0]), get(items, tf.maximum(t - 1, 0))),
    "added to": lambda items, t: (tf.add_n([items, alone(t, get(items, t) * 3)]), get(items, t)),
    "added to, second": lambda items, t: (tf.add_n([alone(t, [1.0, 2.0]), items]), get(items, t)),
    "added to at the start": lambda items, t: (tf.add_n([items, alone(0, [1.0, 2.0])]), get(items, t)),
    "added to itself": lambda items, t: (tf.add_n([items, items]), get(items, t)),
    "zeroed": lambda items, t: (ops.ZerosLike(x=items), get(items, t)),
}


@pytest.mark.parametrize("name", CHANGES)
@pytest.mark.parametrize("trips", [1, 3])
def test_a_loop_that_changes_a_full_list(trips, name):
    subject = Subject(lambda x: carrying(tf.tanh(x), CHANGES[name], trips), (np.float32, [None, 2]))
    for length in (3, 1, 4, 2, 3):
        subject.check(floats(length, 2))


def test_a_list_that_is_too_short_for_its_loop():
    def pushing(x, limit):
        items = ops.EmptyTensorList(element_shape=[2], max_num_elements=limit, element_dtype=tf.float32)

        def step(time, items, x):
            return time + 1, ops.TensorListPushBack(input_handle=items, tensor=x), tf.tanh(x)

        _, items, _ = tf.while_loop(lambda time, *_: time < 4, step, (0, items, x))
        return ops.TensorListStack(input_handle=items, element_shape=[2], element_dtype=tf.float32)

    subject = Subject(pushing, (np.float32, [2]), (np.int32, []))
    for limit in (5, 4, -1):
        subject.check(floats(2), np.int32(limit))
    subject.assert_compiled()
    assert subject.check(floats(2), np.int32(3)).code == "INVALID_ARGUMENT"


@pytest.mark.parametrize(
    "feedback", [lambda total, product: 0.0, lambda total, product: total, lambda total, product: product]
)
def test_a_sum_of_products(feedback):
    def summing(x):
        def step(time, h, total):
            product = tf.matmul(h, x, transpose_a=True)
            return time + 1, tf.tanh(h * 2 + feedback(total, product)), total + product

        return tf.while_loop(lambda time, *_: time < 5, step, (0, x, x + 1))[1:]

    check_compiled(summing, floats(3, 3) / 2)

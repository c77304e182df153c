"""The optimisers, against Keras's."""

import inspect

import keras
import numpy as np
import pytest
import tensorflow as tf
from gradients.checking import IS_LONG

import tfless
from oracle import assert_same, sample
from tfless import errors, ops, optimizers

STEPS = 100
NAMES = ["SGD", "Adam", "AdamW", "RMSprop", "Adagrad", "Ftrl"]
CONFIGURATIONS = [
    *((name, {}) for name in (NAMES if IS_LONG else ["AdamW"])),
    *([("SGD", {"momentum": 0.9})] if IS_LONG else []),
    ("SGD", {"momentum": 0.8, "nesterov": True, "weight_decay": 0.1, "clipvalue": 0.3}),
    ("Adam", {"learning_rate": 0.02, "amsgrad": True, "beta_2": 0.9, "global_clipnorm": 1.0}),
    ("RMSprop", {"momentum": 0.5, "centered": True, "clipnorm": 0.5}),
    ("Adagrad", {"learning_rate": 0.1, "global_clipnorm": 1.0}),
    (
        "Ftrl",
        {
            "learning_rate": 0.1, "learning_rate_power": -0.4, "beta": 0.1, "l1_regularization_strength": 0.5,
            "l2_regularization_strength": 0.1, "l2_shrinkage_regularization_strength": 0.05,
        },
    ),
]  # fmt: skip

rng = np.random.default_rng(0)
FIRST = [sample(rng, (6, 3)), sample(rng, (3,))]
IDS, TARGETS = rng.integers(0, 5, (STEPS, 4)), sample(rng, (STEPS, 4, 3))


class Training:
    """Fits rows of a table, plus a bias, to targets. So one gradient is sparse, and has repeated rows."""

    def __init__(self, name, mode=None, **options):
        self.scope = scope = tfless.Scope(tfless.Graph())
        self.weights = table, bias = [tfless.Variable(scope, first) for first in FIRST]
        self.inputs = ids, targets = ops.Placeholder(scope, "int64"), ops.Placeholder(scope, "float32")
        self.loss = ops.L2Loss(scope, ops.GatherV2(scope, table, ids, 0) + bias - targets)
        self.optimizer = getattr(optimizers, name)(scope, **options)
        self.step = self.optimizer.minimize(self.loss)
        self.session = tfless.Session(scope.graph, compile=mode)
        self.session.initialize()

    def run(self, steps):
        for number in steps:
            self.session.run(self.step, dict(zip(self.inputs, (IDS[number], TARGETS[number]))))
        return self.session.run(self.weights)


def in_keras(optimizer):
    weights = table, bias = [keras.Variable(first) for first in FIRST]
    optimizer.build(weights)

    @tf.function(autograph=False)
    def train():
        def step(number):
            ids = tf.gather(IDS, number)
            misses = tf.gather(table, ids) + bias - tf.gather(TARGETS, number)
            optimizer.apply([tf.math.unsorted_segment_sum(misses, ids, 6), tf.reduce_sum(misses, 0)])
            return (number + 1,)

        tf.while_loop(lambda number: number < STEPS, step, (0,))

    train()
    return [variable.numpy() for variable in weights]


@pytest.mark.parametrize("name, options", CONFIGURATIONS)
def test_a_hundred_steps_track_keras_and_survive_a_checkpoint(name, options, tmp_path):
    training = Training(name, "always", **options)
    training.run(range(40))
    training.session.save_checkpoint(tmp_path / "stopped")
    weights = training.run(range(40, STEPS))
    assert_same(weights, in_keras(getattr(keras.optimizers, name)(**options)), rtol=1e-4, atol=2e-6)

    resumed = Training(name, "always", **options)
    resumed.session.restore_checkpoint(tmp_path / "stopped")
    assert_same(resumed.run(range(40, STEPS)), weights, rtol=0, atol=0)
    assert resumed.session.run(resumed.optimizer.iterations) == STEPS


@pytest.mark.parametrize("name", NAMES)
def test_the_defaults_are_those_of_keras(name):
    ours, theirs = (inspect.signature(getattr(x, name)).parameters for x in (optimizers, keras.optimizers))
    for key in ours.keys() - {"scope", "clipping"}:
        assert ours[key].default == theirs[key].default, key


def test_a_schedule_is_given_the_steps_taken():
    scope = tfless.Scope(tfless.Graph())
    w = tfless.Variable(scope, 0.0)
    step = optimizers.SGD(scope, lambda taken: 1 / (taken + 1)).minimize(-w)
    session = tfless.Session(scope.graph)
    session.initialize()
    for _ in range(2):
        session.run(step)
    assert session.run(w) == 1.5


def test_a_rate_that_is_fed_and_a_loss_from_before_the_step():
    scope = tfless.Scope(tfless.Graph())
    w, fixed = tfless.Variable(scope, np.float64(3)), tfless.Variable(scope, np.float64(2), trainable=False)
    rate, loss = ops.Placeholder(scope, "float32"), w * fixed
    step = optimizers.SGD(scope, rate).minimize(loss)
    session = tfless.Session(scope.graph)
    session.initialize()
    assert [session.run([loss, step], {rate: x})[0] for x in (0.5, 0.25)] == [6, 4]
    assert session.run([w, fixed]) == [1.5, 2]


def test_a_step_that_fails_changes_nothing():
    training = Training("Adam")
    with pytest.raises(errors.InvalidArgumentError):
        training.session.run(training.step, dict(zip(training.inputs, ([9], TARGETS[0, :1]))))
    assert_same(
        training.session.run([*training.weights, training.optimizer.iterations]), [*FIRST, np.int64(0)]
    )


def test_steps_inside_a_loop():
    scope = tfless.Scope(tfless.Graph())
    w, optimizer = tfless.Variable(scope, 8.0), optimizers.SGD(scope, 0.25)

    def body(number):
        optimizer.minimize(w * w)
        return [number + 1]

    done = tfless.while_loop(scope, lambda number: number < 3, body, [0])
    session = tfless.Session(scope.graph)
    session.initialize()
    session.run(done)
    assert session.run(w) == 1


def test_mistakes():
    scope = tfless.Scope(tfless.Graph())
    w, other, count = (tfless.Variable(scope, first) for first in ([1.0, 2.0], 1.0, 0))
    sgd = optimizers.SGD(scope)
    for call, message in [
        (lambda: optimizers.Adam(scope, clipnorm=1, clipvalue=1), "only one kind of clipping"),
        (lambda: optimizers.SGD(scope, momentum=2), "momentum must be a number from 0 to 1"),
        (lambda: optimizers.SGD(scope, w).minimize(w), "float scalar"),
        (lambda: sgd.minimize(scope.constant(1.0)), "nothing to train"),
        (lambda: sgd.minimize(w, [w, w]), "given twice"),
        (lambda: sgd.minimize(w, [count]), "int32, so it cannot be trained"),
        (lambda: sgd.minimize(w, [w.read()]), "only a Variable"),
        (lambda: sgd.apply_gradients([([1.0], w)]), r"must have the shape \[2\]"),
    ]:
        with pytest.raises(errors.InvalidArgumentError, match=message):
            call()
    with pytest.warns(UserWarning, match=other.name):
        sgd.minimize(w, [w, other])

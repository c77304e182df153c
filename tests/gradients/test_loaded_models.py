"""Differentiating and training models that TensorFlow saved, and saving them again for TensorFlow."""

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import assert_same, sample, v1
from tfless import errors

rng = np.random.default_rng(0)
IDS = np.int32([[1, 4, 1], [0, 2, 2]])


class Tagger(tf.Module):
    """An embedding, a loop, a branch, a fixed variable, and custom gradients with each kind of capture."""

    def __init__(self):
        self.table = tf.Variable(sample(rng, (5, 2)), name="embedding/table")
        self.kernel = tf.Variable(sample(rng, (2, 2)), name="dense/kernel")
        self.mean = tf.Variable([0.1, 0.2], trainable=False, name="mean")
        self.limit = tf.constant([0.5, 0.25])

    @tf.function(input_signature=[tf.TensorSpec([None, None], tf.int32)], autograph=False)
    def __call__(self, ids):
        @tf.custom_gradient
        def clipped(x, unused):
            return x * self.limit, lambda dy: (
                tf.clip_by_value(dy * x, -self.limit, self.limit) * self.mean,
                None,
            )

        def step(h, x):
            return tf.nn.silu(tf.matmul(h, self.kernel) + x)

        rows = tf.gather(self.table, tf.transpose(ids)) - self.mean
        h = tf.scan(step, rows, tf.zeros_like(rows[0]))[-1]
        h = clipped(h, h)
        return {"y": tf.cond(ids[0, 0] > 0, lambda: h * self.kernel[0], lambda: tf.sin(h))}


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    module, path = Tagger(), tmp_path_factory.mktemp("tagger")
    tf.saved_model.save(module, str(path), module.__call__)
    with tf.GradientTape() as tape:
        loss = module(IDS)["y"] ** 2
    gradients = tape.gradient(loss, [module.table, module.kernel])
    return path, module, [tf.convert_to_tensor(x).numpy() for x in gradients]


def squared_output(model):
    scope, serve = tfless.Scope(model.graph), model.signatures["serving_default"]
    y = scope.output(serve.outputs["y"].name)
    return scope, y * y, {serve.inputs["ids"].name: IDS}


def test_a_signatures_gradients_use_the_custom_ones_in_its_file(tagger, tmp_path):
    path, _, want = tagger
    for _ in range(2):
        model = tfless.load(path)
        scope, loss, feeds = squared_output(model)
        variables = [tfless.Variable.wrap(scope, name) for name in ("embedding/table", "dense/kernel:0")]
        for _ in range(2):
            found = tfless.gradients(scope, loss, variables)
            assert isinstance(found[0], tfless.SparseGradient)
            assert_same(model.session.run(found, feeds), want)
        tfless.save(path := tmp_path / "again", model.session)


def test_a_trained_model_is_saved_for_tensorflow(tagger, tmp_path):
    path, module, (d_table, d_kernel) = tagger
    model = tfless.load(path)
    scope, loss, feeds = squared_output(model)
    step = tfless.optimizers.SGD(scope, 0.5).minimize(loss)
    model.session.initialize()
    model.session.run(step, feeds)
    variables = [tfless.Variable.wrap(scope, name) for name in ("embedding/table", "dense/kernel", "mean")]
    want = [module.table - 0.5 * d_table, module.kernel - 0.5 * d_kernel, module.mean]
    assert_same(model.session.run(variables), [x.numpy() for x in want])

    tfless.save(tmp_path / "trained", model.session)
    theirs = tf.saved_model.load(str(tmp_path / "trained"))
    assert_same(theirs.signatures["serving_default"](ids=tf.constant(IDS))["y"].numpy(), model(ids=IDS)["y"])
    with v1.Session(graph=tf.Graph()) as session:
        v1.saved_model.load(session, ["serve"], str(tmp_path / "trained"))
        session.run(step.name, feeds)
        model.session.run(step, feeds)
        assert_same(session.run(loss.name, feeds), model.session.run(loss, feeds))
    again = tfless.Scope(tfless.load(tmp_path / "trained").graph)
    assert [tfless.Variable.wrap(again, x.name).trainable for x in variables] == [True, True, False]


def test_a_custom_gradient_that_was_not_saved_is_an_error():
    with tf.Graph().as_default() as graph:
        y = tf.nn.silu(x := tf.constant(1.0))
        with graph.gradient_override_map({"Round": "Identity"}):
            rounded = tf.round(x)
    scope = tfless.Scope(tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString()))
    with pytest.raises(errors.UnimplementedError, match=r"custom gradient .* was not saved"):
        tfless.gradients(scope, scope.output(y.name), scope.output(x.name))
    straight_through = tfless.gradients(scope, scope.output(rounded.name), scope.output(x.name))
    assert tfless.Session(scope.graph).run(straight_through) == 1


def test_a_tensorflow_1_checkpoint_is_trained(tmp_path):
    with tf.Graph().as_default(), v1.Session() as session:
        table = v1.Variable(np.ones((3, 2), np.float32), use_resource=False, name="table")
        scale = v1.Variable(2.0, use_resource=False, name="scale")
        fixed = v1.Variable(3.0, use_resource=False, trainable=False, name="fixed")
        loss = tf.reduce_sum(tf.gather(table, [2, 2])) * scale * fixed
        session.run(v1.global_variables_initializer())
        v1.train.Saver().save(session, str(tmp_path / "model"))
    model = tfless.load(tmp_path / "model.meta")
    scope = tfless.Scope(model.graph)
    step = tfless.optimizers.SGD(scope, 0.125).minimize(scope.output(loss.name))
    model.session.initialize()
    model.session.run(step)
    values = model.session.run([tfless.Variable.wrap(scope, name) for name in ("table", "scale", "fixed")])
    assert [x.tolist() for x in values] == [[[1, 1], [1, 1], [-0.5, -0.5]], 0.5, 3]
    with pytest.raises(errors.NotFoundError, match=r"no variable 'tabel'; it has .*'table'"):
        tfless.Variable.wrap(scope, "tabel")

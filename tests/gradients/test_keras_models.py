"""Gradients of Keras files against Keras's own, and the two examples of training."""

import runpy

import keras
import numpy as np
import pytest
import tensorflow as tf
from gradients.checking import IS_LONG
from keras import layers
from serving.harness import serving

import tfless
from inspecting import EXAMPLES
from oracle import assert_same, sample

rng = np.random.default_rng(0)


@pytest.mark.skipif(not IS_LONG, reason="part of make check-gradients")
def test_gradients_of_a_keras_file(tmp_path):
    ids, picture = keras.Input([None], dtype="int32", name="ids"), keras.Input([6, 6, 2], name="picture")
    words = layers.Embedding(7, 4, mask_zero=True)(ids)
    words = layers.Bidirectional(layers.LSTM(2, return_sequences=True))(words)
    words = layers.GRU(3)(layers.LayerNormalization()(layers.MultiHeadAttention(2, 2)(words, words)))
    seen = layers.BatchNormalization()(layers.SeparableConv2D(3, 3, activation="gelu")(picture))
    seen = layers.Conv2DTranspose(2, 2, activation="swish")(
        layers.MaxPooling2D()(layers.UpSampling2D()(seen))
    )
    joined = layers.Concatenate()([words, layers.GlobalAveragePooling2D()(seen)])
    theirs = keras.Model({"ids": ids, "picture": picture}, layers.Dense(2, "softmax")(joined))
    theirs.save(tmp_path / "model.keras")
    given = {"ids": tf.constant([[3, 1, 0], [6, 6, 2]]), "picture": tf.constant(sample(rng, (2, 6, 6, 2)))}
    with tf.GradientTape() as tape:
        tape.watch(given["picture"])
        first = theirs(given)[:, 0]
    d_picture, d_weights = tape.gradient(first, [given["picture"], theirs.trainable_weights])

    model = tfless.load(tmp_path / "model.keras", compile="always")
    scope, signature = tfless.Scope(model.graph), model.signatures["serving_default"]
    (output,) = signature.outputs.values()
    feeds = {signature.inputs[key].name: x.numpy() for key, x in given.items()}
    loss = scope.output(output.name)[:, 0]
    saliency = tfless.gradients(scope, loss, scope.output(signature.inputs["picture"].name))
    assert_same(model.session.run(saliency, feeds), d_picture.numpy())

    step = tfless.optimizers.SGD(scope, 1.0).minimize(loss)
    model.session.initialize()
    model.session.run(step, feeds)
    keras.optimizers.SGD(1.0).apply(d_weights, theirs.trainable_weights)
    assert_same(model.session.run(output.name, feeds), theirs(given).numpy())


def test_the_classifier_example_trains_saves_and_is_served(tmp_path, capsys):
    example = runpy.run_path(str(EXAMPLES / "classifier.py"))
    example["main"](tmp_path / "spirals")
    assert float(capsys.readouterr().out.split()[-1]) > 0.95
    points, arms = example["spirals"](50, rng)
    with serving(tmp_path / "spirals") as client:
        served = client.outputs(inputs=points.tolist())
    assert np.mean(served == arms) > 0.9
    theirs = tf.saved_model.load(str(tmp_path / "spirals")).signatures["serving_default"]
    assert theirs(point=tf.constant(points))["arm"].numpy().tolist() == served


def test_the_fine_tuning_example_changes_only_the_head_and_draws_its_saliency(tmp_path, capsys):
    keras.utils.set_random_seed(0)
    body = [layers.Conv2D(4, 3, activation="relu"), layers.BatchNormalization(), layers.Flatten()]
    theirs = keras.Sequential([keras.Input([8, 8, 3]), *body, layers.Dense(2, "softmax", name="head")])
    tf.random.set_seed(None)
    theirs.save(tmp_path / "model.keras")
    pictures, labels = sample(rng, (32, 8, 8, 3)), np.arange(32) % 2
    np.savez(tmp_path / "examples.npz", pictures=pictures, labels=labels)
    main = runpy.run_path(str(EXAMPLES / "fine_tune.py"))["main"]
    main(tmp_path / "model.keras", "head", tmp_path / "examples.npz", tmp_path)

    tuned = tfless.load(tmp_path / "tuned")
    scope = tfless.Scope(tuned.graph)
    head = tuned.session.run([tfless.Variable.wrap(scope, f"head/{name}") for name in ("kernel", "bias")])
    theirs.get_layer("head").set_weights(head)
    in_tensorflow = tf.saved_model.load(str(tmp_path / "tuned")).signatures["serving_default"]
    (probabilities,) = in_tensorflow(tf.constant(pictures)).values()
    assert_same(probabilities.numpy(), theirs(pictures).numpy())
    assert np.argmax(probabilities, 1).tolist() == labels.tolist()

    with tf.GradientTape() as tape:
        tape.watch(picture := tf.constant(pictures[:1]))
        of_label = theirs(picture)[0, labels[0]]
    saliency = np.abs(tape.gradient(of_label, picture)[0]).max(-1)
    drawn = tf.io.decode_png((tmp_path / "saliency.png").read_bytes())[..., 0]
    np.testing.assert_allclose(drawn, saliency / saliency.max() * 255, atol=1.5)

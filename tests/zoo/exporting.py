"""Saves a model as its author would, then replays the same calls in TensorFlow and in every mode."""

import tempfile

import numpy as np
import tensorflow as tf

import tfless
from oracle import MODES, Failure, assert_same, outcome

BATCHES = (3, 3, 1, 0, 2, 4, 5, 6, 7, 3)
"""Enough different sizes that a region ends up compiled for any size."""
FULL_BATCHES = tuple(filter(None, BATCHES))
"""For the layers that TensorFlow's oneDNN kernels cannot run on an empty batch."""


def spec(*shape, dtype=tf.float32):
    return tf.TensorSpec(shape, dtype)


def floats(rng, *shape):
    return rng.standard_normal(shape).astype(np.float32)


def _recorded(folder, calls):
    model = tf.saved_model.load(folder)

    def call(key, inputs):
        results = model.signatures[key](**tf.nest.map_structure(tf.constant, inputs))
        return {name: result.numpy() for name, result in results.items()}

    return [outcome(call, *item) for item in calls]


def check_saved(folder, calls, **tolerances):
    """Each call is a signature's key and its inputs. State carries over from one to the next."""
    wanted = _recorded(folder, calls)
    assert not isinstance(wanted[0], Failure), f"TensorFlow fails: {wanted[0]}"
    for mode in MODES:
        with tfless.load(folder, compile=mode) as model:
            for number, ((key, inputs), want) in enumerate(zip(calls, wanted)):
                got = outcome(model.signatures[key].run, inputs)
                assert_same(got, want, f"call {number} of {key} in {mode}", **tolerances)


def check_function(function, specs, calls, keep=(), **tolerances):
    """`specs` is by argument name, and each call is a tuple of the arguments."""
    module = tf.Module()
    module.kept = list(keep)
    named = [tf.TensorSpec(item.shape, item.dtype, name) for name, item in specs.items()]
    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(module, folder, tf.function(function, named, autograph=False))
        check_saved(folder, [("serving_default", dict(zip(specs, call))) for call in calls], **tolerances)


def check_keras(model, calls, **tolerances):
    """Biases and scales are made random first, so that dropping one shows."""
    rng = np.random.default_rng(0)
    for weight in model.weights:
        if len(weight.shape) == 1 and "float" in str(weight.dtype):
            weight.assign(weight.numpy() + rng.uniform(0, 0.3, weight.shape).astype(weight.numpy().dtype))
    names = [item.name for item in model.inputs]
    with tempfile.TemporaryDirectory() as folder:
        model.export(folder, verbose=False)
        check_saved(folder, [("serving_default", dict(zip(names, call))) for call in calls], **tolerances)

"""Train two small Keras models that tell whether a point lies in the unit circle.

python examples/keras/train.py [FOLDER]

circle.keras has only built-in layers. custom.keras has a Lambda and a custom layer, so tfless runs it with
the functions in custom_objects.py.
"""

import sys
from pathlib import Path

import keras
import numpy as np


class Gate(keras.layers.Layer):
    """Multiplies each feature by a learnt function of all of them."""

    def __init__(self, sharpness=1.0, **options):
        super().__init__(**options)
        self.sharpness = sharpness

    def build(self, shape):
        self.kernel = self.add_weight((shape[-1], shape[-1]), name="kernel")
        self.bias = self.add_weight((shape[-1],), "zeros", name="bias")

    def call(self, x):
        return x * keras.ops.sigmoid(self.sharpness * (x @ self.kernel + self.bias))

    def get_config(self):
        return {**super().get_config(), "sharpness": self.sharpness}


def network(*hidden):
    inside = keras.layers.Dense(1, "sigmoid", name="inside")
    return keras.Sequential([keras.Input((2,), name="point"), *hidden, inside])


def models():
    square = keras.layers.Lambda(lambda x: x * x, name="square")
    return {
        "circle": network(keras.layers.Dense(16, "relu", name="hidden")),
        "custom": network(square, Gate(sharpness=2.0)),
    }


def main(folder):
    keras.utils.set_random_seed(0)
    points = np.random.uniform(-1.5, 1.5, (4000, 2))
    for name, model in models().items():
        model.compile(keras.optimizers.Adam(0.05), "binary_crossentropy")
        model.fit(points, np.hypot(*points.T) < 1, batch_size=200, epochs=20, verbose=0)
        model.save(Path(folder) / f"{name}.keras")


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else Path(__file__).parent)

"""The Lambda and the custom layer of custom.keras, written with tfless's ops.

tfless run examples/keras/custom.keras --custom-objects examples/keras/custom_objects.py \
    --input_exprs 'point=[[0.1, 0.2]]'
"""

from tfless import ops


def square(scope, config, weights, x):
    return x * x


def gate(scope, config, weights, x):
    kernel, bias = weights
    return x * ops.Sigmoid(scope, config["sharpness"] * (x @ kernel + bias))


custom_objects = {"square": square, "Gate": gate}

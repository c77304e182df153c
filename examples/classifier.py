"""Trains a small classifier from a dataset, and saves it: `python classifier.py spirals`. Then serve it:

tfless serve spirals
curl localhost:8501/v1/models/spirals:predict -d '{"instances": [[0.0, 0.5]]}'
"""

import sys

import numpy as np

import tfless
from tfless import ops

ARMS, WIDTH, STEPS = 3, 32, 400


def spirals(count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Points on the arms of a spiral, and the arm of each."""
    arms, radii = random.integers(0, ARMS, count), random.uniform(0.1, 1, count)
    angles = 2 * np.pi * arms / ARMS + 3 * radii + random.normal(0, 0.1, count)
    return np.float32(np.stack([radii * np.cos(angles), radii * np.sin(angles)], 1)), arms


def main(folder: str) -> None:
    random, scope = np.random.default_rng(0), tfless.Scope(tfless.Graph())

    def layer(name: str, inputs: int, outputs: int) -> tuple[tfless.Variable, tfless.Variable]:
        first = random.normal(0, np.sqrt(2 / inputs), (inputs, outputs))
        named = scope.with_sub_scope(name)
        kernel = tfless.Variable(named.with_name("kernel"), first, "float32")
        return kernel, tfless.Variable(named.with_name("bias"), np.zeros(outputs), "float32")

    hidden_kernel, hidden_bias = layer("hidden", 2, WIDTH)
    output_kernel, output_bias = layer("output", WIDTH, ARMS)

    def logits(points: tfless.Operand) -> tfless.Operand:
        return ops.Relu(scope, points @ hidden_kernel + hidden_bias) @ output_kernel + output_bias

    examples = tfless.Dataset.from_tensor_slices(scope, spirals(600, random))
    points, arms = examples.shuffle(600, seed=1).repeat().batch(32).iterator().get_next()
    loss = ops.Mean(scope, ops.SparseSoftmaxCrossEntropyWithLogits(scope, logits(points), arms).loss, 0)
    step = tfless.optimizers.Adam(scope, learning_rate=0.03).minimize(loss)

    session = tfless.Session(scope.graph)
    session.initialize()
    for number in range(STEPS):
        value, _ = session.run([loss, step])
        if number % 100 == 0:
            print(f"step {number}: loss {value:.3f}")

    given = ops.Placeholder(scope.with_name("point"), "float32", shape=[None, 2])
    classify = tfless.Signature(session, {"point": given}, {"arm": ops.ArgMax(scope, logits(given), 1)})
    unseen, truth = spirals(300, random)
    print(f"accuracy {np.mean(classify(point=unseen)['arm'] == truth):.3f}")
    tfless.save(folder, session, classify)


if __name__ == "__main__":
    main(sys.argv[1])

"""Fine-tunes the last layer of a Keras classifier of pictures, and draws a saliency map.

python fine_tune.py MODEL.keras LAYER EXAMPLES.npz FOLDER

The model gives probabilities, and LAYER is the name of its last Dense layer. The examples are the arrays
`pictures` and `labels`. FOLDER gets the SavedModel `tuned`, and `saliency.png`, which is bright where a
change to the first picture would most change the probability of its label.
"""

import sys
from pathlib import Path

import numpy as np

import tfless
from tfless import ops

BATCH, EPOCHS = 16, 20


def as_png(brightness: np.ndarray) -> bytes:
    with tfless.EagerSession() as session:
        scope = tfless.Scope(session)
        levels = ops.DivNoNan(scope, brightness, brightness.max()) * 255
        return ops.EncodePng(scope, ops.Cast(scope, levels[..., None], "uint8")).numpy()


def main(model_file: str, layer: str, examples_file: str, folder: str) -> None:
    model, examples = tfless.load(model_file), np.load(examples_file)
    scope, signature = tfless.Scope(model.graph), model.signatures["serving_default"]
    (pictures,) = (scope.output(spec.name) for spec in signature.inputs.values())
    (probabilities,) = (scope.output(spec.name) for spec in signature.outputs.values())

    labels = ops.Placeholder(scope, "int64", shape=[None])
    of_label = ops.GatherV2(scope, probabilities, labels, axis=1, batch_dims=1)
    loss = -ops.Mean(scope, ops.Log(scope, of_label + 1e-7), 0)
    head = [tfless.Variable.wrap(scope, f"{layer}/{name}") for name in ("kernel", "bias")]
    step = tfless.optimizers.Adam(scope, learning_rate=0.03).minimize(loss, variables=head)
    model.session.initialize()

    all_pictures, all_labels = examples["pictures"], examples["labels"]
    batches = [
        {pictures: all_pictures[start : start + BATCH], labels: all_labels[start : start + BATCH]}
        for start in range(0, len(all_labels), BATCH)
    ]
    for epoch in range(EPOCHS):
        losses = [model.session.run([loss, step], feeds)[0] for feeds in batches]
        print(f"epoch {epoch}: loss {np.mean(losses):.3f}")
    Path(folder).mkdir(exist_ok=True)
    tfless.save(Path(folder, "tuned"), model.session)

    saliency = ops.Max(scope, abs(tfless.gradients(scope, of_label, pictures)), -1)
    Path(folder, "saliency.png").write_bytes(as_png(model.session.run(saliency, batches[0])[0]))


if __name__ == "__main__":
    main(*sys.argv[1:])

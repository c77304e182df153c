"""Export architectures of keras.applications with random weights, and compare their logits with TensorFlow's.

python tools/check_keras_applications.py [NAME...]
"""

from __future__ import annotations

import argparse
import itertools
import sys
import tempfile
from typing import Any, NamedTuple

import keras
import numpy as np

import tfless
from tfless.ir.blocks import REGION

ARCHITECTURES = {
    "MobileNet": 32,
    "MobileNetV3Small": 64,
    "EfficientNetB0": 64,
    "EfficientNetV2B0": 64,
    "ConvNeXtTiny": 32,
    "NASNetMobile": 64,
    "InceptionV3": 75,
    "Xception": 71,
    "ResNet50V2": 64,
    "DenseNet121": 32,
}
"""The side of each one's pictures."""
TOLERANCE = 1e-3
"""The largest error, as a share of the largest logit."""
LEAST_CONTRAST = 20 * TOLERANCE
"""How far apart, in the same measure, the logits of any two pictures must be."""
MOST_CALLS = 200


class Report(NamedTuple):
    contrast: float
    errors: dict[str, float]
    """By mode, the worst of all calls."""
    faults: list[str]


def pictures(rng: np.random.Generator, count: int, side: int) -> np.ndarray:
    """Each has a colour of its own, since plain noise looks all alike after pooling."""
    colours = rng.uniform(0, 155, (count, 1, 1, 3))
    return (colours + rng.uniform(0, 100, (count, side, side, 3))).astype(np.float32)


def calibrated(name: str, rng: np.random.Generator) -> keras.Model:
    """Batch norm gets real statistics, or random weights would give every picture one answer."""
    side = ARCHITECTURES[name]
    keras.utils.set_random_seed(0)
    model = getattr(keras.applications, name)(
        weights=None, input_shape=(side, side, 3), classes=20, classifier_activation=None
    )
    # As initialised, scales and biases could be dropped unnoticed, and so could each ConvNeXt block.
    for weight in model.trainable_weights:
        if weight.ndim == 1:
            low, high = (0.5, 1.0) if weight.numpy().any() else (-0.1, 0.1)
            weight.assign(rng.uniform(low, high, weight.shape))
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    model(pictures(rng, 16, side), training=True)
    return model


def is_promoted(model: tfless.Model) -> bool:
    """Whether some region has been compiled."""
    signature = model.signatures["serving_default"]
    (spec,), (result,) = signature.inputs.values(), signature.outputs.values()
    compilation = model.session.prepare((spec.name,), (result.name,)).compilation
    regions = [node.attrs["region"] for node in compilation.block.walk() if node.op == REGION]
    return any("compiled to" in region.describe() for region in regions)


def logits(model: tfless.Model, x: np.ndarray) -> Any:
    (key,) = model.signatures["serving_default"].inputs
    (result,) = model(**{key: x}).values()
    return result


def check(name: str) -> Report:
    rng = np.random.default_rng(0)
    source = calibrated(name, rng)
    x = pictures(rng, 3, ARCHITECTURES[name])
    want = source(x, training=False).numpy()
    scale = np.abs(want).max()
    contrast = min(np.abs(a - b).max() for a, b in itertools.combinations(want, 2)) / scale
    report = Report(contrast, {}, [])
    if not contrast > LEAST_CONTRAST:
        report.faults.append("different pictures give nearly the same logits")
    with tempfile.TemporaryDirectory() as folder:
        source.export(folder, verbose=False)
        for mode in ("auto", "always", "never"):
            with tfless.load(folder, compile=mode) as model:
                results = [logits(model, x)]
                while mode != "never" and not is_promoted(model):
                    if len(results) == MOST_CALLS:
                        report.faults.append(f"nothing was promoted in {mode}")
                        break
                    results.append(logits(model, x))
                results.append(logits(model, x))
            report.errors[mode] = np.abs(np.stack(results) - want).max() / scale
            if results[-1].shape != want.shape or not report.errors[mode] < TOLERANCE:
                report.faults.append(f"the logits differ in {mode}")
    return report


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(ARCHITECTURES)}")
    names = parser.parse_args().names or ARCHITECTURES
    if unknown := [name for name in names if name not in ARCHITECTURES]:
        parser.error(f"unknown architecture {unknown[0]!r}")
    failed = False
    for name in names:
        contrast, errors, faults = check(name)
        figures = ", ".join(f"{mode} {error:.1e}" for mode, error in errors.items())
        print(f"{name:17} contrast {contrast:.2f}; error: {figures}; {'; '.join(faults) or 'ok'}", flush=True)
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

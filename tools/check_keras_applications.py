"""Compare the architectures of keras.applications, with random weights, between tfless and Keras.

python tools/check_keras_applications.py [NAME...] [--only PART...]

Ten are exported as SavedModels. The smallest of each family is saved by Keras 3 and 2, in both formats.
"""

from __future__ import annotations

import argparse
import itertools
import sys
import tempfile
from typing import Any, NamedTuple

import keras
import numpy as np
import tf_keras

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
    "MobileNetV2": 32,
    "ResNet50": 32,
    "VGG16": 32,
    "VGG19": 32,
    "InceptionResNetV2": 75,
    "RegNetY002": 32,
    "ResNetRS50": 32,
}
"""The side of each one's pictures."""
EXPORTED = list(ARCHITECTURES)[:10]
LIBRARIES = {"keras3": keras, "keras2": tf_keras}
TOLERANCE = 1e-3
"""The largest error, as a share of the largest logit."""
LEAST_CONTRAST = 20 * TOLERANCE
"""How far apart, in the same measure, the logits of any two pictures must be."""
MOST_CALLS = 200


class Report(NamedTuple):
    contrast: float
    errors: dict[str, float]
    """By mode or format, the worst of all calls."""
    faults: list[str]


def pictures(rng: np.random.Generator, count: int, side: int) -> np.ndarray:
    """Each has a colour of its own, since plain noise looks all alike after pooling."""
    colours = rng.uniform(0, 155, (count, 1, 1, 3))
    return (colours + rng.uniform(0, 100, (count, side, side, 3))).astype(np.float32)


def calibrated(name: str, rng: np.random.Generator, keras: Any = keras) -> Any:
    """Batch norm gets real statistics, or random weights would give every picture one answer."""
    side = ARCHITECTURES[name]
    keras.utils.set_random_seed(0)
    model = getattr(keras.applications, name)(
        weights=None, input_shape=(side, side, 3), classes=20, classifier_activation=None
    )
    # As initialised, scales and biases could be dropped unnoticed, and so could each ConvNeXt block.
    for weight in model.trainable_weights:
        if len(weight.shape) == 1:
            low, high = (0.5, 1.0) if weight.numpy().any() else (-0.1, 0.1)
            weight.assign(rng.uniform(low, high, weight.shape))
    # Without normalisation, each Relu halves the signal's variance, until only the biases are left.
    if not any("Normalization" in type(layer).__name__ for layer in model.layers):
        for kernel in (weight for weight in model.trainable_weights if len(weight.shape) == 4):
            kernel.assign(kernel * 2**0.5)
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


def prepare(name: str, library: Any) -> tuple[Any, np.ndarray, np.ndarray, Report]:
    """A model, some pictures, its logits for them, and a report with no errors yet."""
    rng = np.random.default_rng(0)
    source = calibrated(name, rng, library)
    x = pictures(rng, 3, ARCHITECTURES[name])
    want = source(x, training=False).numpy()
    contrast = min(np.abs(a - b).max() for a, b in itertools.combinations(want, 2)) / np.abs(want).max()
    report = Report(contrast, {}, [])
    if not contrast > LEAST_CONTRAST:
        report.faults.append("different pictures give nearly the same logits")
    return source, x, want, report


def compare(report: Report, label: str, results: list[np.ndarray], want: np.ndarray) -> None:
    report.errors[label] = np.abs(np.stack(results) - want).max() / np.abs(want).max()
    if results[-1].shape != want.shape or not report.errors[label] < TOLERANCE:
        report.faults.append(f"the logits differ in {label}")


def check_files(name: str, library: Any) -> Report:
    source, x, want, report = prepare(name, library)
    with tempfile.TemporaryDirectory() as folder:
        for form, mode in (("keras", "always"), ("h5", "never")):
            source.save(f"{folder}/model.{form}")
            with tfless.keras.load_model(f"{folder}/model.{form}", compile=mode) as model:
                compare(report, form, [model.predict(x)], want)
    return report


def check(name: str) -> Report:
    source, x, want, report = prepare(name, keras)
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
            compare(report, mode, results, want)
    return report


def missing_families(library: Any) -> set[str]:
    """The modules of `library.applications` that no architecture here comes from."""
    modules = {
        name: item.__module__ for name, item in vars(library.applications).items() if name[0].isupper()
    }
    return set(modules.values()) - {modules.get(name) for name in ARCHITECTURES}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(ARCHITECTURES)}")
    parser.add_argument("--only", nargs="+", choices=["export", *LIBRARIES], default=["export", *LIBRARIES])
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in ARCHITECTURES]:
        parser.error(f"unknown architecture {unknown[0]!r}")
    failed = False
    for part, name in itertools.product(arguments.only, arguments.names or ARCHITECTURES):
        if part == "export" and name in EXPORTED:
            contrast, errors, faults = check(name)
        elif part in LIBRARIES and hasattr(LIBRARIES[part].applications, name):
            contrast, errors, faults = check_files(name, LIBRARIES[part])
        else:
            continue
        figures = ", ".join(f"{label} {error:.1e}" for label, error in errors.items())
        verdict = "; ".join(faults) or "ok"
        print(f"{part} {name:17} contrast {contrast:.2f}; error: {figures}; {verdict}", flush=True)
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())

"""Builds the workloads with TensorFlow and Keras: python -m benchmarks.workloads FOLDER NAME ..."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf

from benchmarks.catalogue import Workload
from benchmarks.recipes import control, pictures, records, sequences
from benchmarks.recipes.recipe import Recipe

v1 = tf.compat.v1

_NAMED_RECIPES = (
    control.small_call, control.counter, control.collatz, control.pipeline, control.staging,
    records.int_table, records.string_table, records.wide_and_deep, records.interactions,
    records.nearest_neighbours, records.graph_attention, records.point_cloud,
    sequences.text, sequences.lstm, sequences.transformer, sequences.speech_encoder, sequences.decoder,
    sequences.vocoder, pictures.vision_transformer, pictures.detector, pictures.generator, pictures.restyler,
    pictures.video_classifier,
)  # fmt: skip

RECIPES: dict[str, Callable[[], Recipe]] = {
    **{make.__name__: make for make in _NAMED_RECIPES},
    "mobilenet_v2": partial(pictures.classifier, keras.applications.MobileNetV2),
    "resnet50": partial(pictures.classifier, keras.applications.ResNet50),
    "densenet121": partial(pictures.classifier, keras.applications.DenseNet121),
}


def export(recipe: Recipe, example: Any, path: str) -> None:
    dtype = tf.string if example.dtype == object else example.dtype
    spec = tf.TensorSpec([None, *example.shape[1:]] if example.ndim else [], dtype, name="x")
    if not recipe.dataflow:
        root = tf.train.Checkpoint(state=[recipe.state])
        serve = tf.function(lambda x: {"y": recipe.compute(x)}).get_concrete_function(spec)
        tf.saved_model.save(root, path, {"serving_default": serve})
        return
    v1.disable_control_flow_v2()
    with v1.Session(graph=tf.Graph()) as session:
        x = v1.placeholder(spec.dtype, spec.shape, spec.name)
        outputs = {"y": recipe.compute(x)}
        v1.global_variables_initializer().run()
        v1.saved_model.simple_save(session, path, {"x": x}, outputs)
    v1.enable_control_flow_v2()


def build(workload: Workload) -> None:
    keras.utils.set_random_seed(1)
    recipe = RECIPES[workload.folder.name]()
    cases = {recipe.label.format(size): [recipe.draw(size) for _ in range(2)] for size in recipe.sizes}
    if workload.folder.exists():
        shutil.rmtree(workload.folder)
    export(recipe, recipe.draw(recipe.sizes[0]), str(workload.model))
    workload.write_cases(cases)


if __name__ == "__main__":
    tf.get_logger().setLevel("ERROR")
    for name in sys.argv[2:]:
        print(f"building {name}", file=sys.stderr)
        build(Workload(Path(sys.argv[1], name)))

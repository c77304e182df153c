"""The workloads by name, and how one is laid out on disk."""

from __future__ import annotations

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from benchmarks.measuring import ROOT, run_module

DEFAULT_FOLDER = ROOT / "build" / "workloads"

TITLES = {
    "small_call": "One small call",
    "counter": "Counter loop",
    "collatz": "Nested scalar loops",
    "pipeline": "Dataset pipeline",
    "staging": "Staging map",
    "int_table": "Table of 1M integers",
    "string_table": "Table of 100k strings",
    "wide_and_deep": "Wide and deep on tf.Example",
    "interactions": "Ranking by pairs of embeddings",
    "nearest_neighbours": "Nearest of 150k vectors",
    "graph_attention": "Graph attention",
    "point_cloud": "Point cloud network",
    "text": "Text classifier",
    "lstm": "LSTM",
    "transformer": "Transformer encoder",
    "speech_encoder": "Speech encoder",
    "decoder": "Decoder of 24 tokens",
    "vocoder": "Vocoder",
    "mobilenet_v2": "MobileNetV2",
    "resnet50": "ResNet50",
    "densenet121": "DenseNet121",
    "vision_transformer": "Vision transformer",
    "detector": "One-stage detector",
    "generator": "Picture generator",
    "restyler": "Style transfer",
    "video_classifier": "Video classifier",
}

Cases: TypeAlias = dict[str, list[Any]]
"""By a label for their size, inputs of that size. The first is timed, and all are checked."""


@dataclass(frozen=True)
class Workload:
    """A SavedModel whose default signature takes "x" and gives "y", and inputs for it."""

    folder: Path

    @property
    def model(self) -> Path:
        return self.folder / "model"

    @property
    def is_built(self) -> bool:
        return self._cases_file.exists()

    def read_cases(self) -> Cases:
        return pickle.loads(self._cases_file.read_bytes())

    def write_cases(self, cases: Cases) -> None:
        self._cases_file.write_bytes(pickle.dumps(cases))

    @property
    def _cases_file(self) -> Path:
        return self.folder / "cases.pkl"


def ensure_built(root: Path, names: list[str]) -> dict[str, Workload]:
    """The named workloads. Those that are not yet in `root` are built there, which takes TensorFlow."""
    workloads = {name: Workload(root.resolve() / name) for name in names}
    if missing := [name for name, workload in workloads.items() if not workload.is_built]:
        run_module("benchmarks.workloads", root.resolve(), *missing)
    return workloads

"""Keras files in tfless and in Keras: starting, one warm row, and a file beside its exported SavedModel.

python -m benchmarks.keras_files [MODEL] [--keras tf_keras] [--only PART ...]

MODEL, by default the example, is started and exported. The warm row is always the example's.
"""

from __future__ import annotations

import argparse
import json
import statistics
import tempfile
import time
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measuring import (
    ROOT,
    duration_text,
    durations,
    print_row,
    resident_megabytes,
    rounded,
    run_module,
)

SMALL_MODEL = ROOT / "examples/keras/circle.keras"


def load(library: str, path: Path) -> Any:
    if library == "tfless":
        return import_module("tfless.keras").load_model(path)
    return import_module(library).models.load_model(path, compile=False)


def rows_for(model: Any, count: int) -> np.ndarray:
    shape = [count, *(size or 32 for size in model.input_shape[1:])]
    return np.random.default_rng(0).random(shape, np.float32)


def predict_once(library: str, path: Path) -> dict[str, float]:
    model = load(library, path)
    model.predict(rows_for(model, 1), verbose=0)
    return {"clock": time.time(), "memory": resident_megabytes(peak=True)}


def predict_warm(library: str, path: Path) -> dict[str, float]:
    model = load(library, path)
    call = partial(model.predict, rows_for(model, 1), verbose=0)
    durations(call, 0.5)
    return {"seconds": statistics.median(durations(call, 0.5))}


PROBES = {"start": predict_once, "warm": predict_warm}


def in_new_process(probe: str, library: str, path: Path) -> dict[str, float]:
    started = time.time()
    output = run_module("benchmarks.keras_files", path.resolve(), "--probe", probe, library)
    figures = json.loads(output.splitlines()[-1])
    if "clock" in figures:
        figures["seconds"] = figures["clock"] - started
    return figures


def print_times(title: str, ours: float, theirs: float) -> None:
    print_row(title, [duration_text(ours), duration_text(theirs), rounded(theirs / ours)])


def compare_start(path: Path, keras: str) -> None:
    ours, theirs = (in_new_process("start", library, path) for library in ("tfless", keras))
    print_times(f"start to first prediction, against {keras}", ours["seconds"], theirs["seconds"])
    sizes = ours["memory"], theirs["memory"]
    print_row("its peak memory", [*(f"{size:,.0f} MB" for size in sizes), rounded(sizes[1] / sizes[0])])


def compare_warm() -> None:
    ours, theirs = (in_new_process("warm", library, SMALL_MODEL) for library in ("tfless", "keras"))
    print_times("predict of one row, against keras", ours["seconds"], theirs["seconds"])


def compare_export(path: Path) -> None:
    """The two take turns, and each keeps the best median of its rounds."""
    import tfless

    model = tfless.keras.load_model(path)
    with tempfile.TemporaryDirectory() as folder:
        tfless.save(folder, model.signature.session, model.signature)
        exported = tfless.load(folder).signatures["serving_default"]
    (key,) = exported.inputs
    for count in (1, 32):
        x = rows_for(model, count)
        calls = [partial(model.predict, x), partial(exported, **{key: x})]
        rounds = [[statistics.median(durations(call, 0.25)) for call in calls] for _ in range(6)]
        print_times(f"batch of {count}, against its SavedModel", *np.min(rounds, axis=0))


def main() -> None:
    parts = ["start", "warm", "export"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "model", nargs="?", type=Path, default=SMALL_MODEL, help="a Keras file with one input"
    )
    parser.add_argument(
        "--keras", choices=["keras", "tf_keras"], default="keras", help="one that loads MODEL"
    )
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--probe", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.probe:
        probe, library = args.probe
        print(json.dumps(PROBES[probe](library, args.model)))
        return
    print_row("", ["tfless", "other", "ratio"])
    if "start" in args.only:
        compare_start(args.model, args.keras)
    if "warm" in args.only:
        compare_warm()
    if "export" in args.only:
        compare_export(args.model)


if __name__ == "__main__":
    main()

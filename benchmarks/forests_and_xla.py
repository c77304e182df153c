"""Decision forests and XLA beside TensorFlow with its add-on, warm and from a cold start.

    python -m benchmarks.forests_and_xla train FOLDER      # in the add-ons' environment
    python -m benchmarks.forests_and_xla compare FOLDER --tensorflow-python .venv-addons/bin/python

With `--conformance`, the models of the suites addons-forests and addons-xla are timed too.
"""

from __future__ import annotations

import argparse
import json
import pickle
import re
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.measuring import ROOT, duration_text, durations, print_row

TRAINING_ROWS = 10_000
NUMBERS = 20
CATEGORY_COUNTS = (3, 8, 15, 40)


class Case(NamedTuple):
    label: str
    model: str
    feeds: dict[str, Any]


def examples(rows: int) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    numbers = rng.standard_normal((NUMBERS, rows)).astype(np.float32)
    codes = [rng.integers(0, count, rows) for count in CATEGORY_COUNTS]
    waves = [np.sin(numbers[i] * (1 + i % 3) + numbers[(i + 1) % NUMBERS]) for i in range(NUMBERS)]
    score = sum(waves) + sum(code % 3 + (code >= 10) for code in codes)
    return {
        **{f"n{place}": column for place, column in enumerate(numbers)},
        **{
            f"c{place}": np.char.add(b"v", code.astype(bytes)).astype(object)
            for place, code in enumerate(codes)
        },
        "label": (score > np.median(score)).astype(int),
    }


def train(folder: Path) -> None:
    import ydf

    learners = {
        "boosted": ydf.GradientBoostedTreesLearner("label", early_stopping="NONE", validation_ratio=0.0),
        "random": ydf.RandomForestLearner("label", num_trees=100, compute_oob_performances=False),
    }
    for name, learner in learners.items():
        learner.train(examples(TRAINING_ROWS), verbose=0).to_tensorflow_saved_model(
            str(folder / name), mode="tf"
        )


def forest_cases(folder: Path) -> Iterator[Case]:
    for model in sorted(folder.iterdir()):
        for rows in (1, 1000):
            feeds = {name: column for name, column in examples(rows).items() if name != "label"}
            yield Case(f"{model.name}, {rows:,} at once", str(model.resolve()), feeds)


def suite_cases(conformance: Path) -> Iterator[Case]:
    """The last step of each case that runs a signature."""
    cases = runpy.run_path(str(conformance / "cases.py"))
    for suite in ("addons-forests", "addons-xla"):
        for case in cases["read_suite"](conformance / "suites" / f"{suite}.jsonl.xz"):
            if "signature" in (step := case["steps"][-1]):
                feeds = {name: cases["decode"](tensor) for name, tensor in step["feeds"].items()}
                yield Case(case["name"], str((conformance / case["model"]).resolve()), feeds)


def tfless_calls(case: Case) -> Iterator[Callable[[], Any]]:
    import tfless

    yield partial(tfless.load(case.model).signatures["serving_default"], **case.feeds)


def tensorflow_calls(case: Case) -> Iterator[Callable[[], Any]]:
    """A session, and then the loaded function. The faster one counts."""
    import tensorflow as tf
    import ydf_tf  # noqa: F401

    session = tf.compat.v1.Session(graph=tf.Graph())
    with session.graph.as_default():
        signature = tf.compat.v1.saved_model.load(session, ["serve"], case.model).signature_def[
            "serving_default"
        ]
    outputs = {key: tensor.name for key, tensor in signature.outputs.items()}
    run = session.make_callable(outputs, [signature.inputs[key].name for key in case.feeds])
    yield partial(run, *case.feeds.values())

    model = tf.saved_model.load(case.model)
    tensors = {key: tf.constant(value) for key, value in case.feeds.items()}
    yield lambda: {key: x.numpy() for key, x in model.signatures["serving_default"](**tensors).items()}


ENGINES = {"tensorflow": tensorflow_calls, "tfless": tfless_calls}


def work(engine: str, cases_file: Path, seconds: float) -> None:
    """Print each case's median time and its numeric answers. With no seconds, only get the first answer."""
    for case in map(Case._make, pickle.loads(cases_file.read_bytes())):
        medians = []
        for call in ENGINES[engine](case):
            answers = {key: x.tolist() for key, x in call().items() if x.dtype != object}
            if not seconds:
                return
            durations(call, seconds)
            medians.append(statistics.median(durations(call, seconds)))
        print(json.dumps([min(medians), answers]))


def run_worker(python: str, engine: str, cases: list[Case], seconds: float) -> list[Any]:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(pickle.dumps(list(map(tuple, cases))))
        command = [
            python,
            "-m",
            __spec__.name,
            "work",
            file.name,
            "--engine",
            engine,
            "--seconds",
            str(seconds),
        ]
        printed = subprocess.check_output(command, cwd=ROOT, text=True)
    return list(map(json.loads, printed.splitlines()))


def cold_start(python: str, engine: str, case: Case) -> float:
    """From the start of a process to its end, with one answer between."""
    before = time.perf_counter()
    run_worker(python, engine, [case], 0)
    return time.perf_counter() - before


def compare(cases: list[Case], tensorflow_python: str, seconds: float, *, cold: bool) -> None:
    pythons = {"tensorflow": tensorflow_python, "tfless": sys.executable}
    print_row("cold start" if cold else "warm call", [*pythons, "ratio"])
    if cold:
        for case in cases:
            print_times(case, *(cold_start(python, engine, case) for engine, python in pythons.items()))
        return
    results = [run_worker(python, engine, cases, seconds) for engine, python in pythons.items()]
    for case, (their_time, wanted), (our_time, answers) in zip(cases, *results, strict=True):
        for key, want in wanted.items():
            np.testing.assert_allclose(answers[key], want, 1e-3, 1e-4, err_msg=case.label)
        print_times(case, their_time, our_time)


def print_times(case: Case, theirs: float, ours: float) -> None:
    print_row(case.label, [duration_text(theirs), duration_text(ours), f"{theirs / ours:.1f}x"])


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=["train", "compare", "work"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--tensorflow-python", default=".venv-addons/bin/python")
    parser.add_argument("--conformance", type=Path)
    parser.add_argument("--only", default="", help="a regular expression for the labels of the cases")
    parser.add_argument("--cold", action="store_true")
    parser.add_argument("--seconds", type=float, default=0.5)
    parser.add_argument("--engine", choices=ENGINES)
    options = parser.parse_args()
    if options.action == "train":
        train(options.path)
    elif options.action == "work":
        work(options.engine, options.path, options.seconds)
    else:
        cases = [
            *forest_cases(options.path),
            *(suite_cases(options.conformance) if options.conformance else ()),
        ]
        chosen = [case for case in cases if re.search(options.only, case.label)]
        compare(chosen, options.tensorflow_python, options.seconds, cold=options.cold)


if __name__ == "__main__":
    main()

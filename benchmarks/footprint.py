"""What a process costs with tfless and with TensorFlow: starting, memory, and loops without LLVM.

python -m benchmarks.footprint [--model SAVED_MODEL] [--only PART ...]

Each figure comes from a new process, and is the best of --rounds. Memory is read from /proc.
"""

from __future__ import annotations

import argparse
import json
import resource
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.catalogue import DEFAULT_FOLDER, Workload, ensure_built
from benchmarks.engines import ENGINES
from benchmarks.measuring import duration_text, durations, print_row, resident_megabytes, rounded, run_module

Figures = dict[str, float]
_BATCH_SIZES = (1, 4, 8)


def answer_once(engine: str, model: Path) -> Figures:
    """The default signature is given zeros or a short text, with 1 for each unknown size."""
    import numpy as np

    def made_up(dtype: Any, shape: Any) -> Any:
        sizes = [1 if size in (None, -1) else size for size in shape or ()]
        return np.full(sizes, b"print('hello, world')" if np.dtype(dtype).hasobject else 0, dtype)

    if engine == "tfless":
        import tfless

        serve = tfless.load(model).signatures["serving_default"]
        serve(**{key: made_up(spec.dtype, spec.shape) for key, spec in serve.inputs.items()})
    else:
        import tensorflow as tf

        session = tf.compat.v1.Session(graph=tf.Graph())
        ends = tf.compat.v1.saved_model.load(session, ["serve"], str(model)).signature_def["serving_default"]
        feeds = {
            x.name: made_up(tf.as_dtype(x.dtype).as_numpy_dtype, [dim.size for dim in x.tensor_shape.dim])
            for x in ends.inputs.values()
        }
        session.run([y.name for y in ends.outputs.values()], feeds)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return {
        "clock": time.time(),
        "CPU time": usage.ru_utime + usage.ru_stime,
        "peak memory": resident_megabytes(peak=True),
    }


def serve_batches(engine: str, folder: Path) -> Figures:
    workload = Workload(folder)
    predict = ENGINES[engine].load(workload.model)
    ((picture, *_),) = workload.read_cases().values()
    for size in _BATCH_SIZES * 2:
        durations(partial(predict, picture.repeat(size, 0)), 1.0, at_least=4)
    return {"memory": resident_megabytes(), "peak memory": resident_megabytes(peak=True)}


def loop_without_llvm(engine: str, folder: Path) -> Figures:
    sys.modules["llvmlite"] = None  # type: ignore[assignment]
    workload = Workload(folder)
    ((count, *_),) = workload.read_cases().values()
    call = partial(ENGINES[engine].load(workload.model), count)
    call()
    return {"warm call": statistics.median(durations(call, 1.0))}


_PROBES: dict[str, Callable[[str, Path], Figures]] = {
    probe.__name__: probe for probe in (answer_once, serve_batches, loop_without_llvm)
}


def compare(title: str, probe: Callable[[str, Path], Figures], path: Path, rounds: int) -> None:
    best: dict[str, Figures] = {}
    for engine in ["tfless", "session"] * rounds:
        started = time.time()
        output = run_module("benchmarks.footprint", "--probe", probe.__name__, engine, path.resolve())
        figures = json.loads(output.splitlines()[-1])
        if "clock" in figures:
            figures["wall time"] = figures.pop("clock") - started
        for name, figure in figures.items():
            seen = best.setdefault(name, {})
            seen[engine] = min(figure, seen.get(engine, figure))
    for name, seen in best.items():
        cells = [f"{x:,.0f} MB" if "memory" in name else duration_text(x) for x in seen.values()]
        print_row(f"{title}: {name}", [*cells, rounded(seen["session"] / seen["tfless"])])


def main() -> None:
    parts = ["start", "serving", "loops"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--model", type=Path, help="the SavedModel to start; by default the text classifier")
    parser.add_argument("--workloads", type=Path, default=DEFAULT_FOLDER, help="where they are built")
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--probe", nargs=3, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.probe:
        probe, engine, path = args.probe
        print(json.dumps(_PROBES[probe](engine, Path(path))))
        return

    def workload(name: str) -> Workload:
        return ensure_built(args.workloads, [name])[name]

    print_row("", ["tfless", "TensorFlow", "ratio"])
    if "start" in args.only:
        compare("load and answer once", answer_once, args.model or workload("text").model, args.rounds)
    if "serving" in args.only:
        compare(f"ResNet50, batches {_BATCH_SIZES}", serve_batches, workload("resnet50").folder, args.rounds)
    if "loops" in args.only:
        for name in ("counter", "collatz"):
            compare(f"{name} without LLVM", loop_without_llvm, workload(name).folder, args.rounds)


if __name__ == "__main__":
    main()

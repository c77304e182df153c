"""Feed mutated files and graphs to tfless. Any outcome but a result or an OpError is a fault. Linux only.

python -m tools.fuzz --inputs 1000000 --sanitize /tmp/sanitized
python -m tools.fuzz png --replay 1234
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import tfless
from tools.fuzz import checkpoints, files, graphs, keras_files, model_files, objects, sanitizer, supervisor

TARGETS: dict[str, tuple[Callable[[Path], checkpoints.Case], int]] = {
    "example": (files.example, 340),
    "sequence-example": (files.sequence_example, 190),
    "tfrecord": (files.tfrecord, 100),
    "wav": (files.wav, 100),
    "gif": (files.gif, 80),
    "png": (files.png, 50),
    "bmp": (files.bmp, 70),
    "vocabulary": (files.vocabulary, 15),
    "checkpoint-v1": (checkpoints.v1, 10),
    "checkpoint-v2-index": (checkpoints.v2_index, 15),
    "checkpoint-v2-data": (checkpoints.v2_data, 8),
    "archive": (model_files.archive, 15),
    "training-folder": (model_files.training_folder, 5),
    "graph-file": (model_files.graph_file, 5),
    "keras-hdf5": (keras_files.hdf5, 3),
    "keras-config": (keras_files.config, 3),
    "object-graph": (objects.object_graph, 3),
    "graph-never": (partial(graphs.graph, mode="never"), 10),
    "graph-python": (partial(graphs.graph, mode="python"), 8),
    "graph-always": (partial(graphs.graph, mode="always"), 4),
}
"""Each with its share of the inputs: the cheap ones get more."""


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m tools.fuzz", description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=f"any of {', '.join(TARGETS)}")
    parser.add_argument("--inputs", type=int, default=20_000, help="how many, over all the targets")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--replay", type=int, metavar="NUMBER", help="run one input, and show its traceback")
    parser.add_argument("--sanitize", type=Path, metavar="FOLDER", help="use AddressSanitizer; build there")
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - set(TARGETS):
        parser.error(f"there is no target {min(unknown)!r}")
    return arguments


def main() -> int:
    arguments = _arguments()
    copy = arguments.sanitize and arguments.sanitize.resolve()
    if copy and Path(tfless.__file__).parents[1] != copy:
        sanitizer.build(copy)
        os.execve(sys.executable, sys.orig_argv, sanitizer.environment(copy, 2 * supervisor.MEMORY_MB))
    shares, faults = sum(TARGETS[name][1] for name in arguments.targets), 0
    print(f"{'target':20} {'inputs':>9} {'results':>9} {'OpErrors':>9} {'faults':>7}", flush=True)
    for name in arguments.targets:
        prepare, share = TARGETS[name]
        with tempfile.TemporaryDirectory() as folder:
            case, count = prepare(Path(folder)), -(-arguments.inputs * share // shares)
            if arguments.replay is not None:
                case(supervisor.generator(arguments.seed, arguments.replay))
                continue
            report = supervisor.run(case, arguments.seed, count, cap_memory=not copy)
        faults += report.faults.total()
        print(
            f"{name:20} {count:9} {report.results:9} {report.refusals:9} {report.faults.total():7}",
            flush=True,
        )
        for fault, times in report.faults.items():
            print(f"    {times} x {fault} (--replay {report.first_inputs[fault]})", flush=True)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())

"""Race tfless against TensorFlow, ONNX Runtime and OpenVINO, and write a table and a chart.

python -m benchmarks [WORKLOAD ...] [--peers-python PYTHON] [--rounds 3]

Each engine has a process of its own, and only one works at a time. Workloads are built once, with
TensorFlow and Keras; delete their folder to build them anew. The exit status is 1 if tfless fails on
one, or gives another answer than TensorFlow's session.
"""

from __future__ import annotations

import argparse
import shutil
import sys
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks import chart
from benchmarks.catalogue import DEFAULT_FOLDER, TITLES, Workload, ensure_built
from benchmarks.engines import ENGINES, PEERS
from benchmarks.measuring import ROOT
from benchmarks.results import Row, markdown
from benchmarks.worker import Failure, Worker


def race(
    workloads: Mapping[str, Workload], workers: Mapping[str, Worker], rounds: int, seconds: float
) -> list[Row]:
    rows = {
        (name, label): Row(f"{TITLES[name]}, {label}")
        for name, workload in workloads.items()
        for label in workload.read_cases()
    }
    failed = set()
    for number in range(1, rounds + 1):
        for name, workload in workloads.items():
            print(f"round {number}: {name}", file=sys.stderr)
            for engine, worker in workers.items():
                if (name, engine) in failed:
                    continue
                try:
                    for label, (median, answers) in worker.time(workload, seconds).items():
                        rows[name, label].record(engine, median, answers)
                except Failure as failure:
                    failed.add((name, engine))
                    print(f"  {engine} failed: {' '.join(str(failure).split()):.160}", file=sys.stderr)
    return list(rows.values())


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python -m benchmarks", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=", ".join(TITLES))
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--peers-python", default=sys.executable, help="one that has the peers installed")
    parser.add_argument("--rounds", type=int, default=1, help="each engine's best median is kept")
    parser.add_argument("--seconds", type=float, default=0.7, help="of warming up, and again of timing")
    parser.add_argument("--workloads", type=Path, default=DEFAULT_FOLDER, help="where they are built")
    parser.add_argument("--output", type=Path, default=ROOT / "build" / "bench")
    args = parser.parse_args()
    if unknown := set(args.names) - set(TITLES):
        parser.error(f"there is no workload {min(unknown)!r}")
    if shutil.which(args.peers_python) is None:
        parser.error(f"there is no program {args.peers_python!r}")
    return args


def main() -> int:
    args = parse_arguments()
    workloads = ensure_built(args.workloads, args.names or list(TITLES))
    args.output.mkdir(parents=True, exist_ok=True)
    workers, versions = {}, {}
    with ExitStack() as stack:
        # The session goes first, so that its answers are the ones that count.
        for engine in dict.fromkeys(["session", "tfless", *args.peers]):
            python = sys.executable if engine == "tfless" else args.peers_python
            worker = stack.enter_context(closing(Worker(engine, python, args.output / f"{engine}.log")))
            try:
                versions[engine], workers[engine] = worker.versions(), worker
            except Failure as failure:
                print(f"{ENGINES[engine].title} is left out: {failure}", file=sys.stderr)
        rows = race(workloads, workers, args.rounds, args.seconds)
    method = f"Each figure is the median of warm calls over {args.seconds:g} s"
    method += f", in the best of {args.rounds} rounds." if args.rounds > 1 else "."
    table = markdown(rows, versions, method)
    (args.output / "results.md").write_text(table, encoding="utf-8")
    (args.output / "results.svg").write_text(chart.svg(rows), encoding="utf-8")
    print(table)
    return 0 if all(row.speed_up(["session"]) for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())

"""Time each recorded step of a conformance folder's models, warm, in tfless and in TensorFlow's session.

python -m benchmarks.models CONFORMANCE_FOLDER [-k SUBSTRING ...]

The engines take turns, and the figure for each is its first decile, which other load disturbs least.
TensorFlow is called through its session's callable, which skips the costly Python of `Session.run`.
With --cold, it times loading each model and running its steps up to the first answer, with both
libraries already imported. The exit status is 1 if tfless is slower in any row.
"""

from __future__ import annotations

import argparse
import importlib
import statistics
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from tensorflow.core.protobuf.config_pb2 import CallableOptions

from benchmarks.measuring import duration_text, durations, print_row, rounded
from tfless.errors import OutOfRangeError

Call = Callable[[], object]
_TURNS = 5


class Budget(NamedTuple):
    warm_up_calls: int
    warm_up_seconds: float
    seconds: float


_FEW_CALLS = Budget(10, 0, 0)
"""For a model that counts its calls and refuses too many."""


def tfless_call(engine: Any, step: dict[str, Any], feeds: dict[str, Any]) -> Call:
    if "signature" in step:
        return partial(engine.model.signatures[step["signature"]], **feeds)
    return partial(engine.session.run, step["fetches"], feeds)


def tensorflow_call(engine: Any, step: dict[str, Any], feeds: dict[str, Any]) -> Call:
    fetches = step.get("fetches")
    if "signature" in step:
        signature = engine.signatures[step["signature"]]
        feeds = {signature.inputs[key].name: value for key, value in feeds.items()}
        fetches = [info.name for info in signature.outputs.values()]
    names = dict.fromkeys(fetches or ())
    options = CallableOptions(
        feed=feeds,
        fetch=[name for name in names if ":" in name],
        target=[name for name in names if ":" not in name],
    )
    return partial(engine.session._make_callable_from_options(options), *map(np.asarray, feeds.values()))


def first_deciles(ours: Call, theirs: Call, budget: Budget) -> list[float]:
    durations(ours, budget.warm_up_seconds, at_least=budget.warm_up_calls)
    samples: dict[Call, list[float]] = {ours: [], theirs: []}
    for _ in range(_TURNS):
        for call, found in samples.items():
            found += durations(call, budget.seconds / _TURNS)
    return [statistics.quantiles(found, n=10)[0] for found in samples.values()]


def time_steps(case: dict[str, Any], root: Path, budget: Budget) -> dict[str, list[float]]:
    """For each step that gives a result, tfless's seconds and TensorFlow's."""
    runner, found = importlib.import_module("run"), {}
    ours, theirs = runner.Tfless(case, root), runner.TensorFlow(case, root)
    with ours.session, theirs.session:
        for number, step in enumerate(case["steps"]):
            if "expect" in step:
                feeds = {name: runner.decode(tensor) for name, tensor in step.get("feeds", {}).items()}
                calls = tfless_call(ours, step, feeds), tensorflow_call(theirs, step, feeds)
                found[f"{case['name']} {number}"] = first_deciles(*calls, budget)
    return found


def time_start(case: dict[str, Any], root: Path) -> dict[str, list[float]]:
    """The best of a few loads, up to the first answer: tfless's seconds and TensorFlow's."""
    runner = importlib.import_module("run")
    first = next(number for number, step in enumerate(case["steps"]) if "expect" in step)

    def start(make_engine: Any, make_call: Callable[..., Call]) -> None:
        engine = make_engine(case, root)
        with engine.session:
            for step in case["steps"][: first + 1]:
                if "error" not in step:
                    feeds = {name: runner.decode(tensor) for name, tensor in step.get("feeds", {}).items()}
                    make_call(engine, step, feeds)()

    starts = partial(start, runner.Tfless, tfless_call), partial(start, runner.TensorFlow, tensorflow_call)
    return {case["name"]: [min(durations(call, 0, at_least=2)) for call in starts]}


def time_warm(case: dict[str, Any], root: Path, budget: Budget) -> dict[str, list[float]]:
    try:
        return time_steps(case, root, budget)
    except OutOfRangeError:
        return time_steps(case, root, _FEW_CALLS)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("root", type=Path, help="the folder with run.py, suites/ and models/")
    parser.add_argument("-k", nargs="+", default=[""], help="only models whose name contains one of these")
    parser.add_argument("--seconds", type=float, default=0.15, help="of timing, for each engine and step")
    parser.add_argument("--warm-up", type=float, default=0.3, help="seconds for tfless to compile in")
    parser.add_argument("--cold", action="store_true", help="time the load and the first answer")
    args = parser.parse_args()
    sys.path.insert(0, str(args.root))
    read_suite = importlib.import_module("cases").read_suite
    cases = [case for suite in sorted(args.root.glob("suites/models-*.xz")) for case in read_suite(suite)]
    print_row("model and step", ["tfless", "TensorFlow", "speed-up"])
    gains, budget = {}, Budget(150, args.warm_up, args.seconds)
    for case in (case for case in cases if any(part in case["name"] for part in args.k)):
        steps = time_start(case, args.root) if args.cold else time_warm(case, args.root, budget)
        for label, (mine, other) in steps.items():
            gains[label] = other / mine
            print_row(label, [duration_text(mine), duration_text(other), rounded(gains[label])])
    if not gains:
        parser.error("no model matches")
    slower = [label for label, gain in gains.items() if gain < 1]
    print(f"{len(gains)} rows, geometric mean speed-up {rounded(statistics.geometric_mean(gains.values()))}")
    print(f"slower than TensorFlow: {', '.join(slower) or 'none'}")
    return 1 if slower else 0


if __name__ == "__main__":
    sys.exit(main())

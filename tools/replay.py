"""Checks a build of the dense engine that Python cannot load: one for another processor, or with sanitizers.

COMMAND starts tools/replay.c. Programs are compiled here, and run there at each width of vector that it has.
`make check-arm` and `make check-sanitizers` use this, with tests/ on the path.
"""

import argparse
import math
import os
import random
import subprocess
import sys
from collections import Counter
from functools import partial
from unittest import mock

os.environ.update(TFLESS_STRICT="1", OPENBLAS_NUM_THREADS="1")

import numpy as np
from backends.dense.random_graphs.comparing import compare_engine_with_kernels
from backends.dense.random_graphs.generator import generate
from native.dense.cases import CASES, SMALL
from native.dense.coverage import covering_the_engine
from native.dense.damage import HUGE_SIZES, mutated
from native.dense.programs import WIDTHS, Recording, assert_within_rounding, computation_of, vectors_of
from native.dense.sweeps import BOUNDS, Sweep

from tfless.backends.dense.cpu.executable import Executable

_GIVEN, _RESULT, _TEMPORARY = range(3)
_OUTCOMES = {-1: "refused", 0: "finished", 1: "declined", 2: "stopped"}
_THREADS = (1, 2, 5)


class Crash(BaseException):
    """No fallback may catch it."""


def _numbers(*numbers):
    return np.array(numbers, np.int64).tobytes()


def _given(array):
    return _numbers(_GIVEN, array.nbytes) + array.tobytes()


def _bytes_of(result):
    shape, dtype = result
    return math.prod(shape) * dtype.itemsize


def _encoded(recording):
    buffers = [
        *map(_given, recording.inputs),
        *(_numbers(_RESULT, _bytes_of(result)) for result in recording.results),
        *map(_given, recording.constants),
        *(_numbers(_TEMPORARY, size) for size in recording.temporaries),
    ]
    head = _numbers(recording.lanes, recording.threads, len(recording.words), *recording.words, len(buffers))
    return head + b"".join(buffers)


class Replayer:
    def __init__(self, process):
        self._process = process
        self.widest_lanes = self._receive_number()
        self.outcomes = Counter()

    def _receive(self, size):
        data = self._process.stdout.read(size)
        if len(data) < size:
            raise Crash(f"the replayer ended with status {self._process.wait()}")
        return data

    def _receive_number(self):
        return int(np.frombuffer(self._receive(8), np.int64)[0])

    def _receive_result(self, result):
        shape, dtype = result
        return np.frombuffer(self._receive(_bytes_of(result)), dtype).reshape(shape).copy()[()]

    def attempt(self, recording):
        """The outcome, and the results if the run finished."""
        self._process.stdin.write(_encoded(recording))
        self._process.stdin.flush()
        outcome = _OUTCOMES[self._receive_number()]
        self.outcomes[outcome] += 1
        return outcome, list(map(self._receive_result, recording.results)) if outcome == "finished" else None

    def run(self, recording):
        """Like `Recording.run`."""
        outcome, results = self.attempt(recording)
        assert outcome in ("finished", "declined"), f"a sound program was {outcome}"
        return results


def _check_case(replayer, lanes, build):
    for threads in _THREADS:
        recording = computation_of(build).record(lanes, threads)
        assert_within_rounding(replayer.run(recording), recording.run())


def _check_function(replayer, lanes, name):
    sweep = Sweep(name)
    sweep.assert_within_bound(replayer.run(sweep.computation.record(lanes)))


def _check_graph(replayer, lanes, seed):
    """A session runs as usual, but its programs run in the replayer."""

    def program(executable, value_of, arenas):
        return lambda *inputs: replayer.run(Recording.of(executable, inputs, value_of))

    with vectors_of(lanes), mock.patch.object(Executable, "program", program):
        compare_engine_with_kernels(generate(random.Random(seed)))


def _check_mutations(count, replayer, lanes, name):
    chance = random.Random(f"{name} {lanes}")
    recording = computation_of(CASES[name]).record(lanes, threads=3)
    for _ in range(count if name in SMALL else count // 10):
        replayer.attempt(mutated(recording, chance, HUGE_SIZES))


def _run_checks(replayer, title, check, subjects):
    """Gives the number that fail. `subjects` has each one's argument by its name."""
    failures = 0
    replayer.outcomes.clear()
    for name, subject in subjects.items():
        try:
            check(subject)
        except AssertionError as error:
            failures += 1
            print(f"FAILED: {title}, {name}: {error}")
        except Crash as error:
            sys.exit(f"FAILED: {title}, {name}: {error}")
    runs = ", ".join(f"{count:,} {outcome}" for outcome, count in replayer.outcomes.most_common())
    print(f"{title}: {len(subjects):,} checked, {failures} failed. Runs: {runs}", flush=True)
    return failures


def _check_width(replayer, lanes, seeds, mutations):
    def run(title, check, subjects):
        return _run_checks(replayer, f"{lanes} lanes, {title}", partial(check, replayer, lanes), subjects)

    with covering_the_engine():
        failures = run("cases", _check_case, CASES)
    failures += run("functions", _check_function, {name: name for name in BOUNDS})
    failures += run("random graphs", _check_graph, {f"seed {seed}": seed for seed in seeds})
    return failures + run("mutations", partial(_check_mutations, mutations), {name: name for name in CASES})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", type=int, default=1000, help="random graphs, shared among the widths")
    parser.add_argument("--mutations", type=int, default=300, help="of each small case, at each width")
    parser.add_argument("command", nargs="+", metavar="COMMAND")
    args = parser.parse_args()
    with subprocess.Popen(args.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        replayer = Replayer(process)
        widths = [lanes for lanes in WIDTHS if lanes <= replayer.widest_lanes]
        failures = sum(
            _check_width(replayer, lanes, range(turn, args.graphs, len(widths)), args.mutations)
            for turn, lanes in enumerate(widths)
        )
        process.stdin.close()
    return bool(failures or process.returncode)


if __name__ == "__main__":
    sys.exit(main())

"""The long form of the property tests: many random graphs, compiled against the kernels.

Graph number N is the same in every run, so `--seed N --count 1` repeats a failure.
"""

import argparse
import faulthandler
import gc
import multiprocessing
import os
import random
import sys
import time
import traceback
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial

os.environ.update(TFLESS_STRICT="1", OPENBLAS_NUM_THREADS="1", TF_CPP_MIN_LOG_LEVEL="3")
os.environ.update(TF_ENABLE_ONEDNN_OPTS="0")  # as in conftest.py

from backends.dense.compiled import explained
from backends.dense.random_graphs import comparing
from backends.dense.random_graphs.generator import generate
from backends.dense.random_graphs.listing import listing

from tfless.backends.strictness import CompilerCrash

_CHUNK = 250
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
_EXPLAIN_EVERY = 10


class Tally:
    def __init__(self):
        self.failures = []
        self.graphs, self.compiled_ops, self.other_ops = Counter(), Counter(), Counter()

    def add(self, other):
        self.failures += other.failures
        self.graphs += other.graphs
        self.compiled_ops += other.compiled_ops
        self.other_ops += other.other_ops

    def attempt(self, compare, program, seed):
        self.graphs[compare.__name__] += 1
        try:
            return compare(program)
        except comparing.Disagreement as found:
            report = comparing.earliest_disagreement(compare, program, found)
        except (Exception, CompilerCrash):
            report = traceback.format_exc() + listing(program, program.outputs)
        self.failures.append(f"seed {seed}: {report}\n")
        return None


def _start_worker():
    faulthandler.enable()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def check(seeds, tensorflow_every):
    tally = Tally()
    for seed in seeds:
        program = generate(random.Random(seed))
        ran = tally.attempt(comparing.compare_engine_with_kernels, program, seed)
        if ran and seed % _EXPLAIN_EVERY == 0:
            session, built = ran
            found = explained(session, built.fetches, built.calls[0])
            tally.compiled_ops += found.compiled
            tally.other_ops += found.elsewhere
        if tensorflow_every and seed % tensorflow_every == 0:
            tally.attempt(comparing.compare_kernels_with_tensorflow, program, seed)
    return tally


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0, help="the number of the first graph")
    parser.add_argument("--tensorflow-every", type=int, default=50, help="or 0, never to ask TensorFlow")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    seeds = range(args.seed, args.seed + args.count)
    chunks = [seeds[start : start + _CHUNK] for start in range(0, len(seeds), _CHUNK)]
    total, start = Tally(), time.perf_counter()
    with ProcessPoolExecutor(args.jobs, multiprocessing.get_context("spawn"), _start_worker) as pool:
        tallies = pool.map(partial(check, tensorflow_every=args.tensorflow_every), chunks)
        for chunk in chunks:
            try:
                tally = next(tallies)
            except BrokenProcessPool:
                return f"A process died. All graphs before number {chunk.start} had run."
            for failure in tally.failures:
                print(failure, flush=True)
            total.add(tally)
    print(*(f"{name}: {count:,} graphs" for name, count in total.graphs.items()), sep="\n")
    compiled, others = total.compiled_ops, total.other_ops
    print(f"In a sample, {compiled.total():,} ops ran compiled and {others.total():,} did not.")
    print("Never compiled:", *sorted(set(others) - set(compiled) - {"loop"}))
    print(f"{len(total.failures)} failures in {time.perf_counter() - start:.0f} s")
    return bool(total.failures)


if __name__ == "__main__":
    sys.exit(main())

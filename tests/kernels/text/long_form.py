"""Compare tfless with a live TF Text on many generated rows, or record TF Text's answers to a few."""

import argparse
import contextlib
import io
import random
import sys
import tarfile
import tempfile
from functools import cache

import numpy as np
import tensorflow as tf
from kernels.text import programs, recording
from kernels.text.texts import every_character, random_text

import tfless
from oracle import MODES, assert_same, outcome, v1

BATCH = 1000
RECORDED_ROWS = 24


class Reference:
    """A program in TensorFlow."""

    def __init__(self, program):
        with tf.Graph().as_default() as graph:
            examples = program.draw(random.Random(0), 2)
            self.inputs = [v1.placeholder(x.dtype, [None] * x.ndim) for x in examples]
            results = tf.nest.flatten(program.build(*self.inputs), expand_composites=True)
            v1.tables_initializer(recording.INITIALIZER)
        self.fetches = [x.name for x in results]
        self.graph = graph.as_graph_def().SerializeToString()
        self.session = v1.Session(graph=graph)
        self.session.run(recording.INITIALIZER)

    def run(self, values):
        feeds = {x.name: np.asarray(value, x.dtype.as_numpy_dtype) for x, value in zip(self.inputs, values)}
        return recording.Run(feeds, outcome(self.session.run, self.fetches, feeds))


def record_saved_model():
    sentences = np.array([random_text(random.Random(seed), is_clean=True) for seed in range(4)], object)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        module = programs.Preprocessor()
        tf.saved_model.save(module, "model", module.__call__)
        with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
            tar.add("model", ".", filter=lambda member: member.replace(uname="", gname="", mtime=0))
    outputs = module(sentences)
    run = recording.Run({"sentence": sentences}, [x.numpy() for x in outputs.values()])
    return recording.Case(archive.getvalue(), list(outputs), [run])


def record():
    cases = {recording.SAVED_MODEL: record_saved_model()}
    for name, program in programs.PROGRAMS.items():
        if program.is_recorded:
            reference, rng = Reference(program), random.Random(0)
            sizes = [RECORDED_ROWS] if program.crashes_if_empty else [RECORDED_ROWS, 0]
            batches = [*(program.draw(rng, size) for size in sizes), *program.mistakes]
            cases[name] = recording.Case(
                reference.graph, reference.fetches, list(map(reference.run, batches))
            )
    recording.write(cases)


@cache
def batch_of(draw, seed, size):
    """Programs that draw alike share their rows, which take longer to make than to tokenize."""
    return draw(random.Random(seed), size)


def compare(name, count, seed):
    program = programs.PROGRAMS[name]
    reference = Reference(program)
    sessions = [tfless.Session(tfless.Graph.from_bytes(reference.graph), compile=mode) for mode in MODES]
    for session in sessions:
        session.run(recording.INITIALIZER)
    batches = [
        batch_of(program.draw, seed + start, min(BATCH, count - start)) for start in range(0, count, BATCH)
    ]
    if program.sweeps_unicode:
        batches.append([every_character()])
    for number, values in enumerate(batches):
        feeds, want = reference.run(values)
        got = outcome(sessions[number % len(MODES)].run, reference.fetches, feeds)
        assert_same(got, want, f"{name}, batch {number}")


def main():
    sound = [name for name, program in programs.PROGRAMS.items() if not program.corrupts_memory]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=sound, help="the programs to compare")
    parser.add_argument("--count", type=int, default=100_000, help="rows for each program")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--record", action="store_true", help="rewrite the tests' answers instead")
    arguments = parser.parse_args()
    if arguments.record:
        return record()
    failures = 0
    for name in arguments.names:
        try:
            compare(name, arguments.count, arguments.seed)
            print(f"{name}: agrees on {arguments.count:,} rows", flush=True)
        except AssertionError as error:
            failures += 1
            print(f"DIFFERS: {str(error)[:600]}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())

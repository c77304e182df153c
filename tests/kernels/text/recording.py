"""Graphs with TF Text's answers to them, as `make record-addons` stores them for the tests."""

import io
import json
import lzma
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from oracle import Failure

PATH = Path(__file__).with_name("answers.npz.xz")
INITIALIZER = "initialize"
SAVED_MODEL = "saved_model"
"""The case whose graph is a tar archive of a SavedModel, and whose feeds and fetches are its signature's."""


class Run(NamedTuple):
    feeds: dict
    outcome: list | Failure


class Case(NamedTuple):
    graph: bytes
    fetches: list
    runs: list


def write(cases):
    """Store a dict of cases. The archive has the arrays, and an index in JSON that refers to them by name."""
    arrays = {}

    def store(array):
        array = np.array(array, object) if isinstance(array, bytes) else np.asarray(array)
        if array.dtype == object:
            lengths = np.array(list(map(len, array.flat)), np.int32).reshape(array.shape)
            return [store(np.frombuffer(b"".join(array.flat), np.uint8)), store(lengths)]
        arrays[name := str(len(arrays))] = array
        return name

    def store_run(run):
        outcome = run.outcome.code if isinstance(run.outcome, Failure) else list(map(store, run.outcome))
        return [{name: store(value) for name, value in run.feeds.items()}, outcome]

    index = {name: [store(x.graph), x.fetches, list(map(store_run, x.runs))] for name, x in cases.items()}
    np.savez(archive := io.BytesIO(), index=json.dumps(index).encode(), **arrays)
    PATH.write_bytes(lzma.compress(archive.getvalue(), preset=9))


@cache
def read():
    arrays = np.load(io.BytesIO(lzma.decompress(PATH.read_bytes())))

    def fetch(name):
        if isinstance(name, str):
            return arrays[name]
        data, lengths = io.BytesIO(arrays[name[0]].tobytes()), arrays[name[1]]
        return np.array([data.read(length) for length in lengths.flat], object).reshape(lengths.shape)

    def fetch_run(feeds, outcome):
        outcome = Failure(outcome, "") if isinstance(outcome, str) else list(map(fetch, outcome))
        return Run({name: fetch(value) for name, value in feeds.items()}, outcome)

    return {
        name: Case(fetch(graph).item(), fetches, [fetch_run(*run) for run in runs])
        for name, (graph, fetches, runs) in json.loads(arrays["index"].item()).items()
    }

"""Whether cost grows with the work and no faster, and whether memory stays flat.

python -m benchmarks.scaling [--only PART ...]

Times are CPU times, at one size and at ten times that size, so a ratio near 10 is linear.
"""

from __future__ import annotations

import argparse
import gc
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

import tfless
from benchmarks.measuring import cpu_seconds, duration_text, print_row, resident_megabytes, rounded
from tfless import ops

Costs: TypeAlias = Iterator[tuple[str, float]]
ZERO = np.int64(0)
_NODES = 10_000


def best_of_three(call: Callable[[], object]) -> float:
    return min(cpu_seconds(call) for _ in range(3))


def warm_run(scope: tfless.Scope, fetch: Any, feeds: Any = None, **options: Any) -> float:
    with tfless.Session(scope.graph, **options) as session:
        session.initialize()
        for _ in range(2):
            session.run(fetch, feeds)
        return best_of_three(partial(session.run, fetch, feeds))


def new_scope() -> tfless.Scope:
    return tfless.Scope(tfless.Graph())


def build_chain(scope: tfless.Scope, nodes: int) -> None:
    y = x = ops.Placeholder(scope.with_name("x"), dtype="float32", shape=[8]).output
    for _ in range(nodes // 2):
        y = ops.Tanh(scope, ops.AddV2(scope, y, x)).y
    ops.Identity(scope.with_name("y"), y)


def build_chain_in_tensorflow(nodes: int) -> float:
    import tensorflow as tf

    def build() -> None:
        y = x = tf.raw_ops.Placeholder(dtype=tf.float32, shape=[8])
        for _ in range(nodes // 2):
            y = tf.raw_ops.Tanh(x=tf.raw_ops.AddV2(x=y, y=x))

    with tf.Graph().as_default():
        return cpu_seconds(build)


def graph_nodes(count: int) -> Costs:
    scope = new_scope()
    yield "nodes: building", cpu_seconds(partial(build_chain, scope, count))
    data, loaded = scope.graph.to_bytes(), []
    del scope
    yield "nodes: loading", cpu_seconds(lambda: loaded.append(tfless.Graph.from_bytes(data)))
    with tfless.Session(loaded[0]) as session:
        run = partial(session.run, "y:0", {"x:0": np.ones(8, np.float32)})
        yield "nodes: first run", cpu_seconds(run)
        yield "nodes: warm run", best_of_three(run)


def counted(scope: tfless.Scope, trips: int, step: Callable[[Any, Any], Any], start: Any = ZERO) -> Any:
    """What is left of `start` after `state = step(i, state)` for each `i` below `trips`."""
    loop = tfless.while_loop(scope, lambda i, _: i < trips, lambda i, x: (i + 1, step(i, x)), [ZERO, start])
    return loop[1]


def loop_trips(mode: str, count: int) -> Costs:
    total = counted(scope := new_scope(), count, lambda i, total: (total * 31 + i) % 1009)
    yield f"loop trips, compile={mode}", warm_run(scope, total, compile=mode)


def list_writes(count: int) -> Costs:
    scope = new_scope()
    row = ops.Placeholder(scope, dtype="float32", shape=[16])
    blank = ops.TensorListReserve(scope, [16], count, element_dtype="float32")

    def write(i: Any, items: Any) -> Any:
        return ops.TensorListSetItem(scope, items, ops.Cast(scope, i, DstT="int32"), row)

    stacked = ops.TensorListStack(scope, counted(scope, count, write, blank), [16], element_dtype="float32")
    for mode in ("auto", "python"):
        yield f"list writes, compile={mode}", warm_run(scope, stacked, {row: np.ones(16)}, compile=mode)


def scatter_updates(count: int) -> Costs:
    """The variable grows too, to 100 rows for each update, so copying it would show as a ratio of 100."""
    scope = new_scope()
    rows = tfless.Variable(scope, ops.Fill(scope, [100 * count, 16], 0.0))

    def update(i: Any, state: Any) -> Any:
        ops.ResourceScatterAdd(scope, rows, i * 100, np.ones(16, np.float32))
        return state + ops.ResourceGather(scope, rows, i, dtype="float32")

    yield "scatter updates", warm_run(scope, counted(scope, count, update, np.zeros(16, np.float32)))


def table_keys(count: int) -> Costs:
    numbers = np.random.default_rng(0).choice(1 << 48, count, replace=False)
    for kind, keys in (("int64", numbers), ("string", numbers.astype(bytes).astype(object))):
        table = tfless.MutableTable(scope := new_scope(), kind, "int64", -1)
        given = ops.Placeholder(scope, dtype=kind)
        with tfless.Session(scope.graph) as session:
            insert, find = (
                partial(session.run, x, {given: keys})
                for x in (table.insert(given, numbers), table.lookup(given))
            )
            yield f"{kind} keys: inserting", cpu_seconds(insert)
            yield f"{kind} keys: finding", best_of_three(find)


def staged_keys(count: int) -> Costs:
    """All keys are put, in a scrambled order, before the first is taken."""
    area = tfless.StagingArea(scope := new_scope(), ["int64"], ordered=True)

    def put(i: Any, state: Any) -> Any:
        area.put(i * 7919 % count, [i])
        return state

    def take(i: Any, total: Any) -> Any:
        return total + area.pop()[0]

    yield "staged keys", warm_run(scope, counted(scope, count, take, counted(scope, count, put)))


_GROWING: list[tuple[Callable[[int], Costs], int]] = [
    (graph_nodes, _NODES),
    (partial(loop_trips, "auto"), 2_000_000),
    (partial(loop_trips, "python"), 50_000),
    (partial(loop_trips, "never"), 1000),
    (list_writes, 5000),
    (scatter_updates, 1000),
    # The second size of each is past the caches to begin with, which tells their effect from an algorithm's.
    (table_keys, 100_000),
    (table_keys, 1_000_000),
    (staged_keys, 10_000),
    (staged_keys, 100_000),
]


def report_growth() -> None:
    print_row("", ["size", "time", "at ten times", "ratio"])
    for costs, size in _GROWING:
        dict(costs(10))  # Pays for the imports.
        small, large = dict(costs(size)), dict(costs(10 * size))
        for label, seconds in small.items():
            times = map(duration_text, (seconds, large[label]))
            print_row(label, [f"{size:,}", *times, rounded(large[label] / seconds)])


def report_building() -> None:
    build_chain(new_scope(), 10)
    gc.collect()  # Or freeing the graphs of earlier parts would be charged to this one.
    ours, theirs = cpu_seconds(partial(build_chain, new_scope(), _NODES)), build_chain_in_tensorflow(_NODES)
    print_row("", ["tfless", "tf.raw_ops", "ratio"])
    print_row(f"building {_NODES:,} nodes", [*map(duration_text, (ours, theirs)), rounded(theirs / ours)])


def save_network(path: Path) -> None:
    """Three dense layers with 2 MB of weights, on sequences of any length."""
    scope, random = new_scope(), np.random.default_rng(0)
    y = x = ops.Placeholder(scope, dtype="float32", shape=[None, None, 8]).output
    for shape in ((8, 256), (256, 2048), (2048, 4)):
        weights = tfless.Variable(scope, random.standard_normal(shape, np.float32))
        y = ops.Tanh(scope, ops.BatchMatMulV2(scope, y, weights)).y
    with tfless.Session(scope.graph) as session:
        session.initialize()
        tfless.save(path, session, tfless.Signature(session, {"x": x}, {"y": y}))


def watch_memory(label: str, step: Callable[[int], object], count: int) -> None:
    """The first fifth of the steps may fill caches, and the rest should add nothing."""
    readings = []
    for numbers in (range(count // 5), range(count // 5, count)):
        for number in numbers:
            step(number)
        gc.collect()
        readings.append(resident_megabytes())
    print_row(f"{count:,} {label}", [*(f"{x:,.1f} MB" for x in readings), rounded(readings[1] / readings[0])])


def report_memory() -> None:
    print_row("", ["after a fifth", "at the end", "ratio"])
    calls = tfless.Variable(scope := new_scope(), ZERO)
    word = ops.Placeholder(scope, dtype="string", shape=[None])
    bucket = ops.StringToHashBucketFast(scope, word, num_buckets=100) + calls.count_up_to(10**9)
    with tfless.Session(scope.graph) as session:
        session.initialize()
        serve = tfless.Signature(session, {"word": word}, {"bucket": bucket})
        watch_memory("calls", lambda number: serve(word=[b"%d" % number]), 1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        save_network(path := Path(folder, "model"))

        def load_and_release(number: int) -> None:
            with tfless.load(path, compile="always") as model:
                model(x=np.ones((2, 3, 8), np.float32))

        shapes = np.random.default_rng(0).permutation([(a, b) for a in range(1, 33) for b in range(1, 33)])
        with tfless.load(path) as model:
            watch_memory("input shapes", lambda n: model(x=np.ones((*shapes[n], 8), np.float32)), len(shapes))
        watch_memory("loads and releases", load_and_release, 100)


def main() -> None:
    # Memory goes first, while the heap has no freed room in which a leak could hide.
    parts = {"memory": report_memory, "growth": report_growth, "building": report_building}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    for part in parser.parse_args().only:
        parts[part]()
        print()


if __name__ == "__main__":
    main()

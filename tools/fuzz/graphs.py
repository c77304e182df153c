"""Targets that import a changed GraphDef, and run it under a time-out."""

from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import tfless
from tfless.formats.protos import Message, message_class
from tfless.ir import dtypes
from tfless.ir.dtypes import DType
from tools.fuzz.checkpoints import Case
from tools.fuzz.mutation import TEXTS, messages_in, mutate_bytes, mutate_message
from tools.fuzz.programs import PROGRAMS, build
from tools.fuzz.random_nodes import Grower, supported_ops

_TIMEOUT = 0.05
_CONTROL_OPS = ("Enter", "Exit", "Merge", "Switch", "NextIteration", "LoopCond", "Identity", "NoOp", "For")


class Seed(NamedTuple):
    data: bytes
    initializers: list[str]
    feeds: dict[str, Any]
    fetches: list[str]
    handles: dict[DType, list[str]]

    def run(self, mode: Any, timeout: float = _TIMEOUT) -> list[Any]:
        with tfless.Session(tfless.Graph.from_bytes(self.data), compile=mode) as session:
            session.run(self.initializers, timeout=timeout)
            return session.run(self.fetches, self.feeds, timeout=timeout)


def seeds() -> list[Seed]:
    found = []
    for graph, feeds, fetches in map(build, PROGRAMS):
        values = [value for node in graph.ir.nodes.values() for value in node.outputs]
        handles = {t: [x.name for x in values if x.dtype == t] for t in (dtypes.RESOURCE, dtypes.VARIANT)}
        found.append(
            Seed(graph.to_bytes(), [node.name for node in graph.initializers], feeds, fetches, handles)
        )
    return found


def _change_structure(rng: Random, graph: Message) -> None:
    functions = graph.library.function
    nodes = rng.choice([graph.node, graph.node, *(function.node_def for function in functions)]) or graph.node
    if not nodes:
        return
    node, other = rng.choice(nodes), rng.choice(nodes)
    match rng.randrange(10):
        case 0 | 1 if node.input:
            spellings = [other.name, f"{other.name}:1", f"^{other.name}", *other.input, *other.input]
            node.input[rng.randrange(len(node.input))] = rng.choice(spellings)
        case 2:
            node.input.append(f"^{other.name}")
        case 3:
            node.op = rng.choice(rng.choice([supported_ops(), _CONTROL_OPS, [other.op]]))
        case 4 if node.attr and other.attr:
            source = other.attr[rng.choice(sorted(other.attr))].SerializeToString()
            node.attr[rng.choice(sorted(node.attr))].ParseFromString(source)
        case 5:
            old, new = rng.choice((1, 3, 9)), rng.choice((1, 2, 3, 4, 7, 8, 9, 10, 14, 19, 20, 21, 23))
            for message in messages_in(graph if rng.random() < 0.7 else node):
                for field, value in message.ListFields():
                    if field.name in ("type", "dtype") and value == old:
                        setattr(message, field.name, new)
        case 6 if functions:
            calls = [x for x in messages_in(graph) if x.DESCRIPTOR.name == "NameAttrList"]
            for call in rng.sample(calls, min(1, len(calls))):
                call.name = rng.choice(functions).signature.name + rng.choice(("", "", "", TEXTS[-1]))
        case 7 if functions:
            mutate_message(rng, rng.choice(functions))
        case _:
            mutate_message(rng, node)


def mutated(rng: Random, originals: list[Seed]) -> Seed:
    seed, kind = rng.choice(originals), rng.random()
    if kind < 0.2:
        return seed._replace(data=mutate_bytes(rng, seed.data))
    graph = message_class("tensorflow.GraphDef").FromString(seed.data)
    if kind < 0.55:
        for _ in range(rng.choice((1, 1, 2, 3))):
            _change_structure(rng, graph)
    else:
        grower = Grower(rng, graph, seed.handles)
        seed = seed._replace(fetches=grower.add(rng.choice(supported_ops())), feeds=seed.feeds | grower.feeds)
    return seed._replace(data=graph.SerializeToString(deterministic=True))


def graph(folder: Path, mode: str) -> Case:
    originals = seeds()
    supported_ops()
    for seed in originals:
        seed.run("never", timeout=60)
    return lambda rng: mutated(rng, originals).run(mode)

"""TF Text's ops give the answers that `make record-addons` recorded."""

import pytest
from kernels.text import recording

import tfless
from oracle import MODES, Failure, assert_same, outcome
from tfless.formats.graph_def import parse_graph
from tfless.ir.facts import Fact, compatible
from tfless.ir.op_defs import _table, addon_of
from tfless.passes.inference import infer

GRAPHS = {name: case for name, case in recording.read().items() if name != recording.SAVED_MODEL}


def opened(case, mode):
    session = tfless.Session(tfless.Graph.from_bytes(case.graph), compile=mode)
    session.run(recording.INITIALIZER)
    return session


def text_nodes(case):
    return [node for node in parse_graph(case.graph).nodes.values() if addon_of(node.op)]


@pytest.mark.parametrize("name", GRAPHS)
def test_answers_and_errors(name):
    case = GRAPHS[name]
    for mode in MODES:
        with opened(case, mode) as session:
            for number, (feeds, want) in enumerate(case.runs):
                assert_same(outcome(session.run, case.fetches, feeds), want, f"run {number} in {mode}")


def test_every_op_of_tf_text_is_recorded():
    assert {node.op for case in GRAPHS.values() for node in text_nodes(case)} == set(_table("text"))


@pytest.mark.parametrize(
    "name", [x for x, case in GRAPHS.items() if not isinstance(case.runs[0].outcome, Failure)]
)
def test_shape_rules_hold(name):
    case = GRAPHS[name]
    with opened(case, "never") as session:

        def fact_of(value):
            if value.dtype.names:  # a resource or a variant, which cannot be fetched
                return Fact(value.dtype)
            return Fact(value.dtype, getattr(session.run(value.name, case.runs[0].feeds), "shape", ()))

        for node in {node.op: node for node in text_nodes(case)}.values():
            known, results = list(map(fact_of, node.inputs)), list(map(fact_of, node.outputs))
            for inputs in (known, [Fact(x.dtype) for x in known]):
                for claim, result in zip(infer(node, inputs), results, strict=True):
                    assert compatible(claim.shape, result.shape), f"{node}: {claim} is not {result}"

"""A program as a tfless graph, and its calls in tfless or TensorFlow."""

from typing import NamedTuple

import numpy as np
from backends.dense.random_graphs.program import Loop
from backends.dense.random_graphs.sizes import is_fixed

import tfless
from tfless import ops


class Built(NamedTuple):
    graph: tfless.Graph
    fetches: list
    calls: list
    """The feeds of each, by name."""


def build(program, outputs):
    scope = tfless.Scope(tfless.Graph())
    operands = {}
    for feed in program.feeds:
        placeholder = ops.Placeholder(scope, dtype=feed.tensor.dtype, shape=feed.declared_shape)
        operands[feed.tensor] = placeholder.output
    names = [operands[feed.tensor].name for feed in program.feeds]
    _add_steps(scope, program.steps, operands)
    calls = [dict(zip(names, arrays)) for arrays in zip(*(feed.arrays for feed in program.feeds))]
    return Built(scope.graph, [_operand(scope, x, operands).name for x in outputs], calls)


def _operand(scope, x, operands):
    if isinstance(x, list):
        return [_operand(scope, item, operands) for item in x]
    return operands[x] if x.constant is None else scope.constant(x.constant)


def _add_steps(scope, steps, operands):
    for step in steps:
        if isinstance(step, Loop):
            results = _add_loop(scope, step, operands)
        else:
            op = getattr(ops, step.op)(scope, *_operand(scope, step.inputs, operands), **step.attrs)
            results = op.operation.outputs
        operands.update(zip(step.outputs, results))


def _add_loop(scope, loop, operands):
    def element_shape(x):
        return np.int32([size if is_fixed(size) else -1 for size in x.shape])

    sequence, collected = _operand(scope, loop.sequence, operands), loop.states[0]
    trips = ops.Shape(scope, sequence).output[0]
    if loop.uses_list:
        sequence = ops.TensorListFromTensor(scope, sequence, element_shape(loop.row))
    blank = ops.TensorListReserve(scope, element_shape(collected), trips, element_dtype=collected.dtype)

    def body(trip, rows, *states):
        if loop.uses_list:
            row = ops.TensorListGetItem(
                scope, sequence, trip, element_shape(loop.row), element_dtype=loop.row.dtype
            )
        else:
            row = ops.GatherV2(scope, sequence, trip, 0)
        operands.update(zip([loop.row, *loop.states], [row, *states]))
        _add_steps(scope, loop.body, operands)
        next_states = _operand(scope, loop.next_states, operands)
        return [trip + 1, ops.TensorListSetItem(scope, rows, trip, next_states[0]), *next_states]

    initial = [0, blank, *_operand(scope, loop.initial, operands)]
    shapes = [[], [], *[None] * len(loop.states)]
    _, rows, *states = tfless.while_loop(scope, lambda trip, *_: trip < trips, body, initial, shapes=shapes)
    stacked = ops.TensorListStack(scope, rows, element_shape(collected), element_dtype=collected.dtype)
    return [*states, stacked.as_output()]


def run_calls(built, session):
    """For each call, a list of arrays or the name of an error's code."""
    outcomes = []
    for feeds in built.calls:
        try:
            outcomes.append(session.run(built.fetches, feeds))
        except tfless.errors.OpError as error:
            if error.code == "INTERNAL":
                raise
            outcomes.append(error.code)
    return outcomes


def run_calls_in_tensorflow(built):
    """Like `run_calls`. None stands for a call that TensorFlow cannot run on a CPU."""
    import tensorflow as tf

    from oracle import Failure, outcome, v1

    config = v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), v1.Session(config=config) as session:
        tf.import_graph_def(v1.GraphDef.FromString(built.graph.to_bytes()), name="")
        outcomes = [outcome(session.run, built.fetches, feeds) for feeds in built.calls]
    return [_code_of(x) if isinstance(x, Failure) else x for x in outcomes]


def _code_of(failure):
    is_unsupported = failure.code == "UNIMPLEMENTED" or any(
        words in failure.message for words in ("No OpKernel", "not yet support")
    )
    return None if is_unsupported else failure.code

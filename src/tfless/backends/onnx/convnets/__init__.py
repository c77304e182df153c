"""Running a convolutional network, a dense one or a transformer natively, with its channels last.

ONNX Runtime rearranges tensors at a network's edges, passes over them again for most activations, and has
no Winograd. `claims` finds the terms that can run here, `layers` fuses them, `weights` packs their
constants, and `running` lays out their tensors for each shape that it meets.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

import numpy as np

from tfless.backends.onnx.convnets.claims import Orders, claim, order_of_input
from tfless.backends.onnx.convnets.layers import SHAPES_ONLY, fuse_layers
from tfless.backends.onnx.convnets.running import Convnet
from tfless.backends.onnx.fusion.attention import fuse_attention
from tfless.backends.onnx.fusion.driver import count_uses
from tfless.backends.onnx.terms import Term, constant, in_order, output, view
from tfless.ir.dtypes import INT64
from tfless.native import convnet

LANES = convnet.WIDEST_LANES


def extract_convnet(outputs: Sequence[Term]) -> list[Term]:
    """Put one `Call` in the place of all the convolutions, attention and what lies between, if it can."""
    terms = in_order(outputs)
    if LANES < 8 or not any(term.op in ("Conv", "MatMul") for term in terms):
        return list(outputs)
    original = {term: term.inputs for term in terms}
    may_attend = any(term.op == "Softmax" and term.rank == 4 for term in terms)
    for prepare in (fuse_attention, list) if may_attend else (list,):
        for guard in (term for term in terms if term.op == "PoolGuard"):
            guard.inputs = [constant(True)]  # the native pools need none
        prepared = prepare(outputs)
        if (orders := claim(ordered := count_uses(prepared))) is not None:
            return _with_call(ordered, prepared, orders)
        for term, inputs in original.items():
            term.inputs = inputs
    return list(outputs)


def _with_call(terms: Sequence[Term], outputs: Sequence[Term], orders: Orders) -> list[Term]:
    readers = [term for term in terms if term not in orders]
    wanted = [*outputs, *(x for term in readers for x in term.inputs)]
    results = [term for term in dict.fromkeys(wanted) if term in orders]
    layers = fuse_layers(orders)
    given = {
        (x, order_of_input(layer.first, orders)): None
        for layer in layers
        for x in layer.operands.values()
        if x not in orders
    } | {(x, order): None for x, order in orders.items() if x.op == "Input"}
    make = partial(Convnet, layers, orders, list(given), results, LANES)
    kinds = [layer.kind for layer in layers if layer.kind not in SHAPES_ONLY]
    call = Term("Call", [view(x, order) for x, order in given], INT64, (), make=make, layers=kinds)
    replaced = {}
    for port, term in enumerate(results):
        stored = output(call, port, term.dtype, [term.shape[axis] for axis in orders[term]])
        replaced[term] = view(stored, np.argsort(orders[term]).tolist())
    for term in readers:
        term.inputs = [replaced.get(x, x) for x in term.inputs]
    return [replaced.get(term, term) for term in outputs]

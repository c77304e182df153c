"""Gives XLA's ops the form in which the compiler can fold them and put them in dense regions."""

from __future__ import annotations

from tfless.errors import OpError
from tfless.ir.graph import SOURCE_OP, Block, Node
from tfless.kernels.context import Context, Host
from tfless.kernels.xla.functions import combiner


def name_combiners(block: Block, host: Host) -> None:
    """In place, make each XlaReduceWindow whose function is one plain op a pure `_XlaPool`."""
    for node in block.walk():
        if node.op == "XlaReduceWindow" and (op := _plain_op(node, host)) is not None:
            attrs = {
                "T": node.attrs["T"],
                "Tindices": node.attrs["Tindices"],
                "combiner": op,
                SOURCE_OP: node.op,
            }
            node.become("_XlaPool", node.inputs, attrs)


def _plain_op(node: Node, host: Host) -> str | None:
    try:
        function = combiner(node.attrs["computation"], [node.attrs["T"]], Context(node, host))
    except OpError:
        return None  # the kernel reports it, if the node runs
    return None if function.ufunc is None else function.op

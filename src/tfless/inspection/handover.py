"""The graph that TensorFlow is given: no more than the run needs, held to the files that tfless allowed.

TensorFlow itself confines nothing. So it gets no op that could reach outside the process unless tfless has
that op too, and every path passes through a check, within the graph, against those that tfless granted.
"""

from __future__ import annotations

import os
import uuid
from collections.abc import Iterator

import numpy as np

from tfless.errors import InvalidArgumentError, PermissionDeniedError
from tfless.formats.attrs import encode_attrs
from tfless.formats.graph_def import add_node_protos
from tfless.formats.model_files import StoredModel
from tfless.formats.nodes import unwired_nodes
from tfless.formats.protos import Message, message_class
from tfless.inspection.file_ops import READ, FileUse, file_use, named_file
from tfless.inspection.reach import Reach
from tfless.ir.dtypes import INT32, STRING, string_array
from tfless.ir.graph import Library, Node
from tfless.ir.op_defs import op_def
from tfless.passes.pruning import needed_nodes
from tfless.passes.support import is_supported
from tfless.resources.files import FileAccess

REFUSED_PATH = b"/dev/null/tfless verify did not allow this path"
"""Nothing can be read or made below /dev/null."""


def needed_graph(stored: StoredModel, reach: Reach) -> Message:
    """A GraphDef for loading the model and for the run, with the functions that those refer to."""
    graph, loading = stored.graph, Reach.of_loading(stored)
    ends = [value.node for part in (loading, reach) for value in (*part.fed, *part.fetched)]
    needed = set(needed_nodes([*loading.nodes, *reach.nodes, *ends]))
    proto = message_class("tensorflow.GraphDef")(versions={"producer": graph.producer})
    add_node_protos(proto, [node for node in graph.nodes.values() if node in needed])
    taken: set[str] = set()
    pending = list(proto.node)
    while pending:
        node = pending.pop()
        node.device = ""
        if "_class" in node.attr:
            del node.attr["_class"]  # it may name a node that is left out
        for name in _function_names(node):
            for function in filter(
                None, map(graph.library.get, (name, graph.library.gradients.get(name, "")))
            ):
                if function.name not in taken:
                    taken.add(function.name)
                    proto.library.function.append(function.origin)
                    pending += proto.library.function[-1].node_def
    for name in taken & graph.library.gradients.keys():
        proto.library.gradient.add(function_name=name, gradient_func=graph.library.gradients[name])
    return proto


def _function_names(node: Message) -> Iterator[str]:
    yield node.op
    pending = list(node.attr.values())
    while pending:
        attr = pending.pop()
        for function in [attr.func] if attr.HasField("func") else attr.list.func:
            yield function.name
            pending += function.attr.values()


def confined(proto: Message, stored: StoredModel, reach: Reach, files: FileAccess) -> bytes:
    """The serialized graph with its checks. `files` has gathered what tfless granted in the same runs."""
    copy = message_class("tensorflow.GraphDef")()
    copy.CopyFrom(proto)
    library = Library()
    unrun = {node.name for node in copy.node} - {
        x.name for x in (*reach.nodes, *Reach.of_loading(stored).nodes)
    }
    functions = {function.signature.name for function in copy.library.function}
    for protos in (copy.node, *(function.node_def for function in copy.library.function)):
        is_main = protos is copy.node
        for node in unwired_nodes(protos, library).values():
            if (node.op in functions and node.definition is None) or (is_main and node.name in unrun):
                continue
            _vet(node, files)
            if use := file_use(node):
                for place in use.inputs:
                    _check_path(protos, node.origin, place, _allowed(use, stored, files), is_main)
    return copy.SerializeToString()


def _vet(node: Node, files: FileAccess) -> None:
    use, named = file_use(node), named_file(node)
    is_inert = node.definition is not None and not node.definition.stateful and use is None
    # To TensorFlow, "gs://a" is a URL.
    has_unchecked_paths = "://" in named[1] if named else use is not None and not use.inputs
    if has_unchecked_paths or (not is_supported(node.op) and (not is_inert or "PyFunc" in node.op)):
        raise PermissionDeniedError(
            f"TensorFlow is not given this model: it might run {node}, which tfless cannot confine"
        )
    if named:
        verb, path = named
        (files.readable if verb == READ else files.writable)(path)


def _allowed(use: FileUse, stored: StoredModel, files: FileAccess) -> list[bytes]:
    paths = {path for verb, path in files.granted or () if use.verb in (verb, READ)}
    if use.is_prefix:
        paths = {path.removesuffix(".index") for path in paths if path.endswith(".index")}
        paths |= {stored.checkpoint} if use.verb == READ else set()
    # To TensorFlow, "gs://a" is a URL. An empty name is no file: it asks for a cache in memory.
    return [b"", *sorted(os.fsencode(path) for path in paths if "://" not in path)]


def _check_path(protos: Message, user: Message, place: int, allowed: list[bytes], is_main: bool) -> None:
    """Have `user` get `REFUSED_PATH` in place of any path that is not allowed."""
    if place >= len(user.input) or user.input[place].startswith("^"):
        raise InvalidArgumentError(f"node {user.name!r} has too few inputs")

    def add(op: str, *inputs: str, **attrs: object) -> str:
        node = protos.add(name=f"tfless_verify/{uuid.uuid4().hex}", op=op, input=inputs)
        encode_attrs(node.attr, attrs, op_def(op))
        return node.name if is_main else f"{node.name}:{op_def(op).outputs[0].name}:0"

    path = user.input[place]
    # The control input puts the constants in the path's loop frame.
    beside = "^" + add("Identity", path, T=STRING).partition(":")[0]
    last_axis = add("Const", beside, dtype=INT32, value=np.array(-1, INT32))
    choices = add("Const", beside, dtype=STRING, value=string_array(allowed))
    refusal = add("Const", beside, dtype=STRING, value=string_array(REFUSED_PATH))
    matches = add("Equal", add("ExpandDims", path, last_axis, T=STRING), choices, T=STRING)
    user.input[place] = add("SelectV2", add("Any", matches, last_axis), path, refusal, T=STRING)

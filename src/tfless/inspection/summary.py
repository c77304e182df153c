"""What `tfless show` says of a model, as plain data. Nothing here runs a node."""

from __future__ import annotations

import os
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tfless.batch.choosing import choose_signature
from tfless.batch.endpoints import likely_inputs, likely_outputs, named_tensors
from tfless.batch.features import find_features
from tfless.errors import OpError
from tfless.formats.finding import ModelFile
from tfless.formats.model_files import StoredModel, tag_sets
from tfless.formats.object_graph import has_objects
from tfless.formats.signature_def import find_tensor
from tfless.inspection import contents
from tfless.inspection.file_ops import file_use
from tfless.inspection.reach import Reach
from tfless.ir.dtypes import name_of
from tfless.ir.graph import Graph, Node
from tfless.ir.signatures import DEFAULT_KEY, Ragged, SignatureDef, Sparse, TensorSpec, components
from tfless.loading import read
from tfless.passes.support import missing_extras, missing_ops
from tfless.runtime.signature import declared_shape

_MOST_OUTPUTS_IN_COMMAND = 8


def summarize(
    path: Path,
    file: ModelFile,
    tags: str | None,
    key: str | None,
    callable: str | None,
    every_graph: bool,
    code: Path | None,
) -> dict[str, Any]:
    """`path` is what the user named, and `file` what was found there. `code` has the custom objects."""
    offered = tag_sets(file)
    wanted: Sequence[str | list[str] | None] = offered if every_graph and offered and tags is None else [tags]
    command = ["tfless", "run", os.path.join(".", path) if str(path).startswith("-") else str(path)]
    for name, given in (("--weights", file.weights), ("--custom-objects", code)):
        command += _option(name, str(given)) if given else []
    graphs = [_graph(command, read(file, x), key, callable, len(offered) > 1) for x in wanted]
    checkpoint = file.checkpoint.name if file.checkpoint else None
    return {
        "path": str(path),
        "format": file.form.value,
        "checkpoint": checkpoint,
        "tag_sets": offered,
        "graphs": graphs,
    }


def _graph(
    command: list[str], stored: StoredModel, key: str | None, callable: str | None, needs_tags: bool
) -> dict[str, Any]:
    graph, signatures = stored.graph, stored.signatures
    if callable is not None:
        signatures = {}
    if key is not None:
        signatures = {key: choose_signature(stored.signatures, key)}
    if needs_tags:
        command = [*command, *_option("--tags", ",".join(stored.tags))]
    described = {}
    for name, signature in signatures.items():
        choice = [] if name == DEFAULT_KEY or len(stored.signatures) == 1 else _option("--signature", name)
        described[name] = _signature(graph, signature, [*command, *choice])
    loading = Reach.of_loading(stored)
    ops, is_objects = _op_counts(graph), has_objects(stored.meta_graph)
    return {
        "tags": sorted(stored.tags),
        "tensorflow_version": stored.meta_graph.meta_info_def.tensorflow_version or None,
        "signatures": described,
        "likely_signature": None if signatures or is_objects else _likely_signature(graph, command),
        **_callables(stored, callable, command),
        "loading": _needs(loading.all_nodes(), graph),
        "variables": contents.variables(stored),
        "tables": contents.tables(stored, loading),
        "assets": contents.assets(stored),
        "nodes": sum(ops.values()),
        "functions": len(graph.library),
        "ops": ops,
    }


def _signature(graph: Graph, signature: SignatureDef, command: list[str]) -> dict[str, Any]:
    """A signature that is broken says so, and leaves the rest of the model to be seen."""
    inputs, outputs = _specs(signature.inputs), _specs(signature.outputs)
    try:
        needs, problem = _needs(Reach.of_signature(graph, signature).all_nodes(), graph), None
        for key, features in find_features(graph, signature).items():
            inputs[key]["features"] = {
                x.name: {
                    "dtype": name_of(x.dtype),
                    "shape": contents.shape_list(x.shape),
                    "optional": x.optional,
                }
                for x in features
            }
    except OpError as error:
        needs, problem = _needs([], graph), str(error)
    return {
        "method": signature.method_name,
        "inputs": inputs,
        "outputs": outputs,
        **needs,
        "problem": problem,
        "command": " ".join(map(_quoted, [*command, *(["--data", "rows.csv"] if inputs else [])])),
    }


def _callables(stored: StoredModel, choice: str | None, command: list[str]) -> dict[str, Any]:
    """Every function's traces, and as much as of a signature for the one that `tfless run` would call."""
    found: dict[str, Any] = {"callables": {}, "chosen_callable": None, "callables_problem": None}
    if choice is None and not has_objects(stored.meta_graph):
        return found
    from tfless.saved_model.callables import Callables

    try:
        callables = Callables(stored)
        found["callables"] = {path: list(map(str, callables.traces(path))) for path in callables.numbers}
        path = choice
        if choice is None and not stored.signatures and callables.default is not None:
            path = callables.default if len(callables.usual_traces(callables.default)) == 1 else None
        if path is not None:
            options = [] if choice is None else _option("--callable", choice)
            described = _signature(stored.graph, callables.signature(path), [*command, *options])
            found["chosen_callable"] = {"path": path, **described}
    except OpError as error:
        if choice is not None:
            raise
        found["callables_problem"] = str(error)
    return found


def _likely_signature(graph: Graph, command: list[str]) -> dict[str, Any] | None:
    outputs = likely_outputs(graph)
    if not outputs:
        return None
    for name in outputs[:_MOST_OUTPUTS_IN_COMMAND]:
        command = [*command, *_option("--output", name)]
    fed, fetched = named_tensors(likely_inputs(graph, outputs)), named_tensors(outputs)
    # Nobody knows the dtype that an op without a definition gives.
    untyped = {key: name for key, name in fetched.items() if not find_tensor(graph, name).node.definition}
    typed = {key: name for key, name in fetched.items() if key not in untyped}
    signature = SignatureDef(_declared(graph, fed), _declared(graph, typed), targets=untyped, method_name="")
    described = _signature(graph, signature, command)
    for key, name in untyped.items():
        described["outputs"][key] = {"kind": "dense", "dtype": None, "shape": None, "tensors": [name]}
    return described


def _declared(graph: Graph, names: Mapping[str, str]) -> dict[str, TensorSpec]:
    tensors = {key: find_tensor(graph, name) for key, name in names.items()}
    return {key: TensorSpec(x.name, x.dtype, declared_shape(x)) for key, x in tensors.items()}


def _specs(specs: Mapping[str, TensorSpec]) -> dict[str, dict[str, Any]]:
    kinds = {str: "dense", Sparse: "sparse", Ragged: "ragged"}
    return {
        key: {
            "kind": kinds.get(type(spec.name), "composite"),
            "dtype": name_of(spec.dtype),
            "shape": contents.shape_list(spec.shape),
            "tensors": components(spec.name),
        }
        for key, spec in specs.items()
    }


def _needs(nodes: Sequence[Node], graph: Graph) -> dict[str, Any]:
    uses = [(node, use) for node in nodes if (use := file_use(node))]
    return {
        "missing_ops": missing_ops(nodes, graph.library),
        "missing_extras": missing_extras(nodes, graph.library),
        "file_ops": [{"node": node.name, "op": node.op, "access": use.verb} for node, use in uses],
    }


def _op_counts(graph: Graph) -> dict[str, int]:
    """Count the ops of the whole file. Function bodies stay undecoded, since a run may not need them."""
    ops = (node.op for function in graph.library.values() for node in function.origin.node_def)
    counts = Counter(ops) + Counter(node.op for node in graph.nodes.values())
    return dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))


def _option(name: str, value: str) -> list[str]:
    return [f"{name}={value}"] if value.startswith("-") else [name, value]


def _quoted(word: str) -> str:
    """Quote text for a shell. What cannot be printed goes in the $'...' of bash and zsh, byte by byte."""
    if word.isprintable():
        return shlex.quote(word)
    plain = {byte for byte in range(0x20, 0x7F) if chr(byte) not in "'\\!"}
    return "$'" + "".join(chr(x) if x in plain else f"\\{x:03o}" for x in os.fsencode(word)) + "'"

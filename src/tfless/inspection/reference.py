"""A graph in TensorFlow. No other module imports it, and only `tfless verify` imports this one."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tfless.errors import FailedPreconditionError
from tfless.formats.model_files import StoredModel
from tfless.inspection.differences import Failure, Outcome
from tfless.inspection.reach import Reach
from tfless.ir.dtypes import Array
from tfless.ir.op_defs import addon_of

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import tensorflow as tf
from tensorflow.core.protobuf.error_codes_pb2 import Code


def _import_text_ops(graph_def: Any) -> None:
    """TensorFlow learns TF Text's ops when that package is imported."""
    nodes = [
        *graph_def.node,
        *(node for function in graph_def.library.function for node in function.node_def),
    ]
    if any(addon_of(node.op) == "text" for node in nodes):
        try:
            importlib.import_module("tensorflow_text")
        except ImportError:
            raise FailedPreconditionError("TensorFlow needs tensorflow-text to load this model") from None


class Reference:
    """A TensorFlow session on a serialized GraphDef."""

    version: str = tf.__version__

    def __init__(
        self, graph_def: bytes, timeout: float, threads: int | None = None, *, optimized: bool = True
    ) -> None:
        message = tf.compat.v1.GraphDef.FromString(graph_def)
        _import_text_ops(message)
        try:
            with tf.Graph().as_default() as graph:
                tf.graph_util.import_graph_def(message, name="")
        except (tf.errors.OpError, ValueError) as error:
            raise FailedPreconditionError(f"TensorFlow cannot load the model: {_brief(error)}") from None
        config = tf.compat.v1.ConfigProto(
            device_count={"GPU": 0},
            intra_op_parallelism_threads=threads or 0,
            operation_timeout_in_ms=int(timeout * 1000),
        )
        config.graph_options.rewrite_options.disable_meta_optimizer = not optimized
        self._session = tf.compat.v1.Session(graph=graph, config=config)

    def restore(self, stored: StoredModel) -> None:
        """Read the checkpoint, and then run the initialisers."""
        self._assign(stored.values)
        loading = Reach.of_loading(stored)
        feeds = {value.name: os.fsencode(stored.checkpoint) for value in loading.fed}
        for target in loading.targets:
            if isinstance(outcome := self.run([target.name], feeds), Failure):
                raise FailedPreconditionError(f"TensorFlow cannot load the model: {outcome.message}")

    def _assign(self, values: Mapping[str, Array]) -> None:
        """Set those of a Keras model's variables that are in the graph."""
        graph, writes, feeds = self._session.graph, [], {}
        with graph.as_default():
            for op in graph.get_operations():
                if op.type == "VarHandleOp" and op.name in values:
                    new = tf.compat.v1.placeholder(op.get_attr("dtype"))
                    writes.append(tf.raw_ops.AssignVariableOp(resource=op.outputs[0], value=new))
                    feeds[new] = values[op.name]
        if writes:
            self._session.run(writes, feeds)

    def change_variables(self, change: Callable[[Array], Array]) -> None:
        """Pass the value of each float variable that has one through `change`."""
        graph, writes = self._session.graph, []
        with graph.as_default():
            for op in graph.get_operations():
                if op.type in ("Variable", "VariableV2", "VarHandleOp") and op.get_attr("dtype").is_floating:
                    variable, new = op.outputs[0], tf.compat.v1.placeholder(op.get_attr("dtype"))
                    if op.type == "VarHandleOp":
                        read = tf.raw_ops.ReadVariableOp(resource=variable, dtype=new.dtype)
                        writes.append((read, new, tf.raw_ops.AssignVariableOp(resource=variable, value=new)))
                    else:
                        writes.append((variable, new, tf.raw_ops.Assign(ref=variable, value=new).op))
        for read, new, write in writes:
            if not isinstance(outcome := self.run([read.name], {}), Failure):
                self.run([write.name], {new.name: change(np.asarray(outcome[0]))})

    def run(self, fetches: Sequence[str], feeds: Mapping[str, Any]) -> Outcome:
        try:
            return self._session.run(list(fetches), feeds)
        except tf.errors.OpError as error:
            return Failure(Code.Name(error.error_code), _brief(error))
        except ValueError as error:
            return Failure("INVALID_ARGUMENT", _brief(error))

    def close(self) -> None:
        self._session.close()


def _brief(error: Exception) -> str:
    """TensorFlow's error message, without the Python stack before and after it."""
    lines = str(getattr(error, "message", error)).split("Original stack trace")[0].split("\n")
    start = max((number + 1 for number, line in enumerate(lines) if line.startswith("Node: ")), default=0)
    return " ".join(" ".join(lines[start:]).split())[:400]

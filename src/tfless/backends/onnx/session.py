"""Running a lowered block in ONNX Runtime."""

from __future__ import annotations

import ctypes
import operator
import os
import threading
import time
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from tfless.backends.onnx.fusion import fuse
from tfless.backends.onnx.lowering import Lowered
from tfless.backends.onnx.terms import in_order
from tfless.backends.onnx.wire import Model, encode
from tfless.backends.promotion import Compiled
from tfless.resources.locking import Lockable
from tfless.resources.runs import current_run

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_FATAL_ONLY = 4
_UNSOUND_OPTIMIZERS = [
    "Pad_Fusion",  # takes zeros for a max pool's own padding
    "DivMulFusion",
]
_PATIENCE = 16


class Runner(Lockable):
    """Whatever ONNX Runtime fails on, or a check rejects, goes to `fallback`, which knows the right error."""

    def __init__(self, lowered: Lowered, threads: int, fallback: Compiled) -> None:
        super().__init__()
        self.fallback, self.count, self.checked = fallback, len(lowered.outputs), bool(lowered.checks)
        verdict = [reduce(operator.and_, lowered.checks)] if lowered.checks else []
        outputs = fuse([*lowered.outputs, *lowered.kept, *verdict])
        self.has_loop = any(term.op == "Scan" for term in in_order(outputs))
        model = encode(lowered.inputs, outputs)
        self.inputs, self.outputs, self.tables = model.inputs, model.outputs, model.tables
        is_static = all(term.count is not None for term in lowered.inputs)
        self.session = _open(model, threads, is_static)
        self.credit = _PATIENCE
        """Falls with each run that is handed back. Inputs that are mostly handed back skip the attempt."""

    def after_fork(self) -> None:
        super().after_fork()
        if hasattr(self, "session"):
            # Its destructor would wait for threads that the child does not have.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self.session))

    def run(self, *args: Any) -> Sequence[Any]:
        if self.credit > 0:
            feeds = dict(zip(self.inputs, map(np.asarray, args)), **self.tables)
            try:
                if self.has_loop and (deadline := current_run().deadline) is not None:
                    results = self._run_until(deadline, feeds)
                else:
                    results = self.session.run(self.outputs, feeds, None)
            except Exception:
                current_run().check()
            else:
                if not self.checked or results[-1]:
                    self.credit = _PATIENCE
                    return results[: self.count]
        self.credit = self.credit - 1 if self.credit > -_PATIENCE else 1
        return self.fallback(*args)

    def _run_until(self, deadline: float, feeds: dict[str, Any]) -> Any:
        options = onnxruntime.RunOptions()
        timer = threading.Timer(min(deadline - time.monotonic(), 1e6), setattr, (options, "terminate", True))
        timer.start()
        try:
            return self.session.run(self.outputs, feeds, options)
        finally:
            timer.cancel()


def _open(model: Model, threads: int, is_static: bool) -> Any:
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.enable_mem_pattern = is_static  # it keeps a pattern for every shape that it meets
    options.add_session_config_entry("session.force_spinning_stop", "1")
    buffers = [array.reshape(-1).view(np.uint8) for array in model.weights.values()]
    if buffers:
        options.add_external_initializers_from_files_in_memory(
            list(model.weights), buffers, list(map(len, buffers))
        )
    session = onnxruntime.InferenceSession(
        model.data,
        options,
        ["CPUExecutionProvider"],
        disabled_optimizers=_UNSOUND_OPTIMIZERS,
        enable_fallback=False,
    )
    return session

"""One stage of a region in ONNX Runtime. The only module that imports it."""

from __future__ import annotations

import ctypes
import os
import threading
import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from tfless.backends.onnx.stages import Stage
from tfless.backends.onnx.terms import HandBack
from tfless.backends.onnx.wire import Model, encode
from tfless.native.threads.denormals import call_flushing
from tfless.resources.locking import Lockable
from tfless.resources.runs import current_run

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_FATAL_ONLY = 4
_SLOW_BYTES = 2**20
"""On smaller inputs a timer would cost too much of the run."""
_EMPTY_RESULTS = ("Dimension 0 is 0", "Scan inputs have inconsistent", "Invalid input shape")
"""How it refuses a loop without trips, and a window that is larger than its picture."""
_UNWANTED_OPTIMIZERS = [
    "Pad_Fusion",  # takes zeros for a max pool's own padding
    "ConvMulFusion",  # folds in even an infinite scale
    "SkipLayerNormFusion",  # five times slower than its parts
    "DivMulFusion",  # rounds integer quotients differently
    "MatmulTransposeFusion",  # crashes on a transposed integer tensor that is then cast
    # These also fire on formulas that only look like theirs.
    "LayerNormFusionL1",
    "LayerNormFusionL2",
    "SimplifiedLayerNormFusion",
    "GeluFusionL1",
    "GeluFusionL2",
    "FastGeluFusion",
    "QuickGeluFusion",
    "AttentionFusion",
    "EmbedLayerNormFusion",
    "MatMulScaleFusion",
]


class OnnxSession(Lockable):
    def __init__(self, stage: Stage, threads: int) -> None:
        model = encode(stage.inputs, stage.outputs)
        self.inputs, self.outputs = model.inputs, model.outputs
        self.has_loop = model.has_loop
        self.weights = model.weights
        """ONNX Runtime may go on reading them."""
        # Opening a session sets this thread to flush denormals, which `call_flushing` undoes.
        is_static = all(term.count is not None for term in stage.inputs)
        self.session = call_flushing(_open, model, threads, is_static)
        self._run = self.session._sess.run  # the public method's checks cost more than a small model
        super().__init__()

    def after_fork(self) -> None:
        super().after_fork()
        # Its destructor would wait for threads that the child does not have.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self.session))

    def run(self, *args: Any) -> Sequence[Any]:
        try:
            return self._run_until_deadline(args)
        except Exception as error:
            if any(words in str(error) for words in _EMPTY_RESULTS):
                raise HandBack(str(error)) from None
            raise

    def _run_until_deadline(self, args: Sequence[Any]) -> Sequence[Any]:
        feeds = dict(zip(self.inputs, args))
        deadline = current_run().deadline
        if deadline is None or not (self.has_loop or any(arg.nbytes >= _SLOW_BYTES for arg in args)):
            return self._run(self.outputs, feeds, None)
        options = onnxruntime.RunOptions()
        timer = threading.Timer(min(deadline - time.monotonic(), 1e6), setattr, (options, "terminate", True))
        timer.start()
        try:
            return self._run(self.outputs, feeds, options)
        finally:
            timer.cancel()


def _open(model: Model, threads: int, is_static: bool) -> Any:
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _FATAL_ONLY
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.enable_mem_pattern = is_static  # it keeps a pattern for every shape that it meets
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    options.add_session_config_entry("session.force_spinning_stop", "1")
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    options.add_session_config_entry("session.use_external_initializer_file_buffers_directly", "1")
    buffers = [array.reshape(-1).view(np.uint8) for array in model.weights.values()]
    if buffers:
        options.add_external_initializers_from_files_in_memory(
            list(model.weights), buffers, list(map(len, buffers))
        )
    return onnxruntime.InferenceSession(
        model.data,
        options,
        ["CPUExecutionProvider"],
        disabled_optimizers=_UNWANTED_OPTIMIZERS,
        enable_fallback=False,
    )

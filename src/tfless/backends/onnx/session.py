"""Running a lowered block in ONNX Runtime."""

from __future__ import annotations

import ctypes
import operator
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from tfless.backends.onnx.fusion import fuse
from tfless.backends.onnx.lowering import Lowered
from tfless.backends.onnx.stages import Stage, cut_into_stages
from tfless.backends.onnx.terms import Term, in_order
from tfless.backends.onnx.wire import Model, encode
from tfless.backends.promotion import Compiled
from tfless.resources.locking import Lockable
from tfless.resources.runs import current_run

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_FATAL_ONLY = 4
_UNWANTED_OPTIMIZERS = [
    "Pad_Fusion",  # takes zeros for a max pool's own padding
    "ConvMulFusion",  # folds in even an infinite scale
    "SkipLayerNormFusion",  # five times slower than its parts
    "DivMulFusion",  # rounds integer quotients differently
]
_PATIENCE = 16
_TRIM_BYTES = 8 << 20


class Runner:
    """Whatever ONNX Runtime fails on, or a check rejects, goes to `fallback`, which knows the right error."""

    def __init__(self, lowered: Lowered, threads: int, fallback: Compiled) -> None:
        self.fallback, self.count, self.checked = fallback, len(lowered.outputs), bool(lowered.checks)
        verdict = [reduce(operator.and_, lowered.checks)] if lowered.checks else []
        outputs = fuse([*lowered.outputs, *lowered.kept, *verdict])
        stages = list(cut_into_stages(lowered.inputs, outputs))
        terms = in_order(outputs)
        self.ops = _count_ops(terms)
        constants = [x for stage in stages for x in stage.inputs if x.value is not None]
        places = {term: place for place, term in enumerate([*lowered.inputs, *constants])}
        self.constants = [term.value for term in constants]
        self.steps: list[tuple[Compiled, Callable[[Any], Any]]] = []
        """Each function, and what picks its inputs from the arguments, constants and results so far."""
        made = len(lowered.inputs) + len(self.constants)
        for stage in stages:
            function = _native(stage, threads) if stage.call else _Session(stage, threads).run
            self.steps.append((function, _picker([places[x] for x in stage.inputs])))
            places.update((term, place) for place, term in enumerate(stage.outputs, made))
            made += len(stage.outputs)
        if sum(term.value.nbytes for term in terms if term.value is not None) > _TRIM_BYTES:
            _trim_heap()
        self.handed_back = 0
        self.credit = _PATIENCE
        """Falls with each run that is handed back. Inputs that are mostly handed back skip the attempt."""

    def run(self, *args: Any) -> Sequence[Any]:
        if self.credit > 0:
            values = [*map(np.asarray, args), *self.constants]
            try:
                for function, pick in self.steps:
                    values += (results := function(*pick(values)))
            except Exception:
                current_run().check()
            else:
                if not self.checked or results[-1]:
                    self.credit = _PATIENCE
                    return results[: self.count]
        self.credit = self.credit - 1 if self.credit > -_PATIENCE else 1
        self.handed_back += 1
        return self.fallback(*args)

    def __str__(self) -> str:
        ops = ", ".join(f"{count} {op}" for op, count in self.ops.most_common()) or "a copy"
        misses = f", with {self.handed_back} runs handed back" if self.handed_back else ""
        return f"on ONNX Runtime as {ops}{misses}"


def _count_ops(terms: Sequence[Term]) -> Counter[str]:
    """Those that are left once ONNX Runtime has folded the constants."""
    live = {term for term in terms if term.op == "Input"}
    for term in terms:
        if not live.isdisjoint(term.inputs):
            live.add(term)
    return Counter(term.op for term in terms if term.inputs and term in live)


def _trim_heap() -> None:
    """Rearranging weights leaves twice their size in free blocks, which glibc alone would keep."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _native(stage: Stage, threads: int) -> Compiled:
    assert stage.call is not None
    function, pick = stage.call.attrs["make"](threads), _picker([x.attrs["port"] for x in stage.outputs])
    return lambda *args: pick(function(*args))


def _picker(places: Sequence[int]) -> Callable[[Any], Any]:
    """Gives a sequence of the items at these places."""
    if len(places) > 1:
        return operator.itemgetter(*places)
    return operator.itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class _Session(Lockable):
    def __init__(self, stage: Stage, threads: int) -> None:
        model = encode(stage.inputs, stage.outputs)
        self.inputs, self.outputs = model.inputs, model.outputs
        self.has_loop = model.has_loop
        self.weights = model.weights
        """ONNX Runtime may go on reading them."""
        self.session = _open(model, threads, all(term.count is not None for term in stage.inputs))
        self._run = self.session._sess.run  # the public method's checks cost more than a small model
        super().__init__()

    def after_fork(self) -> None:
        super().after_fork()
        # Its destructor would wait for threads that the child does not have.
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self.session))

    def run(self, *args: Any) -> Sequence[Any]:
        feeds = dict(zip(self.inputs, args))
        if not self.has_loop or (deadline := current_run().deadline) is None:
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

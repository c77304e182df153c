"""Each engine's fastest ordinary way to run a SavedModel, NumPy in and NumPy out.

An engine imports its libraries only when it is used, since the peers may live in another environment.
"""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

Predict: TypeAlias = Callable[[Any], Any]


class Engine(NamedTuple):
    title: str
    packages: tuple[str, ...]
    """The importable names of those whose versions matter."""
    load: Callable[[Path], Predict]
    convert: Callable[[Any], Any] = lambda x: x
    """Puts an input into the engine's own form, outside the timing."""


def load_tfless(model: Path) -> Predict:
    import tfless

    signature = tfless.load(model).signatures["serving_default"]
    return lambda x: signature(x=x)["y"]


def load_session(model: Path) -> Predict:
    """Through the session's callable, which costs a tenth of `Session.run`."""
    import tensorflow as tf
    from tensorflow.core.protobuf.config_pb2 import CallableOptions

    session = tf.compat.v1.Session(graph=tf.Graph())
    meta_graph = tf.compat.v1.saved_model.load(session, ["serve"], str(model))
    ends = meta_graph.signature_def["serving_default"]
    run = session._make_callable_from_options(
        CallableOptions(feed=[ends.inputs["x"].name], fetch=[ends.outputs["y"].name])
    )
    return lambda x: run(x)[0]


def load_function(model: Path, *, xla: bool) -> Predict:
    import tensorflow as tf

    loaded = tf.saved_model.load(str(model))
    spec = loaded.signatures["serving_default"].structured_input_signature[1]["x"]
    traced = tf.function(lambda x: loaded.signatures["serving_default"](x=x)["y"], jit_compile=xla)
    run = traced.get_concrete_function(spec)
    return lambda x: run(tf.convert_to_tensor(x)).numpy()


def load_onnx_runtime(model: Path) -> Predict:
    import onnxruntime

    converted, log = model.with_name("tf2onnx.onnx"), model.with_name("tf2onnx.log")
    if not log.exists():
        command = [sys.executable, "-m", "tf2onnx.convert", f"--saved-model={model}", f"--output={converted}"]
        log.write_bytes(subprocess.run(command, capture_output=True).stderr)
    if not converted.exists():
        raise RuntimeError(f"tf2onnx could not convert the model: see {log}")
    session = onnxruntime.InferenceSession(converted, providers=["CPUExecutionProvider"])
    (name,), outputs = [info.name for info in session.get_inputs()], ["y"]
    return lambda x: session.run(outputs, {name: x})[0]


def as_text(x: Any) -> Any:
    return x.astype(bytes).astype(str).astype(object) if x.dtype == object else x


def load_openvino(model: Path) -> Predict:
    import openvino

    # Left to itself, it computes in bfloat16 on processors that have it.
    compiled = openvino.Core().compile_model(str(model), "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    request = compiled.create_infer_request()
    return lambda x: request.infer({0: x})[0]


ENGINES = {
    "tfless": Engine("tfless", ("numpy", "llvmlite"), load_tfless),
    "session": Engine("TF session", ("tensorflow",), load_session),
    "function": Engine("tf.function", ("tensorflow",), partial(load_function, xla=False)),
    "xla": Engine("XLA", ("tensorflow",), partial(load_function, xla=True)),
    "onnx": Engine("ONNX Runtime", ("tf2onnx", "onnxruntime"), load_onnx_runtime, as_text),
    "openvino": Engine("OpenVINO", ("openvino",), load_openvino),
}
TENSORFLOW = ("session", "function", "xla")
PEERS = tuple(name for name in ENGINES if name != "tfless")

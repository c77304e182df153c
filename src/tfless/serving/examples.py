"""Classify and regress: signatures that take serialized tf.Examples and have outputs of fixed names."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tfless import limits
from tfless.errors import FailedPreconditionError, InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, STRING, Array, DType, name_of, string_array
from tfless.ir.facts import shape_text
from tfless.serving.batching import Tensors
from tfless.serving.endpoints import Endpoint
from tfless.serving.servable import Servable

CLASSIFY_METHOD, REGRESS_METHOD = "tensorflow/serving/classify", "tensorflow/serving/regress"


def classify(
    servable: Servable, key: str, examples: Sequence[bytes], deadline: float
) -> tuple[list[list[str]], Array]:
    """The labels and the scores of each example's classes. What the model does not give is empty or zero."""
    outputs = _run(servable, key, CLASSIFY_METHOD, ("classes", "scores"), examples, deadline)
    first = next(iter(outputs.values()))
    shape = (len(examples), first.shape[-1] if first.ndim else 1)
    classes = outputs["classes"] if "classes" in outputs else np.full(shape, b"", STRING)
    scores = outputs["scores"] if "scores" in outputs else np.zeros(shape, FLOAT32)
    _expect("classes", classes, STRING, shape)
    _expect("scores", scores, FLOAT32, shape)
    return [[label.decode(errors="replace") for label in row] for row in classes.tolist()], scores


def regress(servable: Servable, key: str, examples: Sequence[bytes], deadline: float) -> Array:
    values = _run(servable, key, REGRESS_METHOD, ("outputs",), examples, deadline)["outputs"]
    _expect("outputs", values, FLOAT32, (len(examples), 1) if values.ndim > 1 else (len(examples),))
    return values.ravel()


def takes_examples(endpoint: Endpoint) -> bool:
    return list(endpoint.inputs) == ["inputs"] and endpoint.inputs["inputs"].dtype == STRING


def with_context(examples: Sequence[bytes], context: bytes, servable: Servable) -> list[bytes]:
    """Joining serialized messages merges them."""
    copied = len(context) * len(examples)
    limits.check(copied, servable.settings.max_request_bytes, "bytes in the copies of the context")
    return [context + example for example in examples]


def _run(
    servable: Servable,
    key: str,
    method: str,
    wanted: Sequence[str],
    examples: Sequence[bytes],
    deadline: float,
) -> Tensors:
    endpoint = servable.endpoint(key)
    if servable.settings.check_method_names and (found := endpoint.definition.method_name) != method:
        raise InvalidArgumentError(f"the signature's method_name is {found!r}, not {method!r}")
    present = [name for name in wanted if name in endpoint.outputs]
    if not takes_examples(endpoint) or not present:
        raise FailedPreconditionError(
            f"to {method.rpartition('/')[2]}, a signature needs the one string input 'inputs' and an output "
            f"among {list(wanted)}; this one takes {list(endpoint.inputs)} and gives {list(endpoint.outputs)}"
        )
    if not examples:
        raise InvalidArgumentError("the request has no examples")
    if len(present) < len(endpoint.outputs):
        endpoint = servable.endpoint(key, present)
    return endpoint.run({"inputs": string_array(examples)}, deadline)


def _expect(name: str, tensor: Array, dtype: DType, shape: tuple[int, ...]) -> None:
    if tensor.dtype != dtype or tensor.shape != shape:
        raise InvalidArgumentError(
            f"the output {name!r} must be {name_of(dtype)}{shape_text(shape)}, "
            f"but is {name_of(tensor.dtype)}{shape_text(tensor.shape)}"
        )

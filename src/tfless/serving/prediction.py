"""PredictionService's methods, from request messages to response messages."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tfless import limits
from tfless.errors import FailedPreconditionError, InvalidArgumentError, UnimplementedError
from tfless.formats.protos import Message
from tfless.formats.tensors import (
    fill_listed_tensor_proto,
    fill_tensor_proto,
    full_shape_from_proto,
    tensor_from_proto,
)
from tfless.ir import dtypes
from tfless.ir.dtypes import Array, DType
from tfless.ir.signatures import DEFAULT_KEY
from tfless.serving import examples, messages
from tfless.serving.endpoints import Endpoint
from tfless.serving.servable import Servable
from tfless.serving.settings import Settings

SIGNATURES_FIELD = "signature_def"


def predict(servable: Servable, request: Message, deadline: float) -> Message:
    key = request.model_spec.signature_name or DEFAULT_KEY
    if key not in servable.signatures:
        raise FailedPreconditionError(
            f"Serving signature key {key!r} not found; the model has {list(servable.signatures)}"
        )
    endpoint = servable.endpoint(key, request.output_filter)
    limit = servable.settings.max_request_bytes
    inputs = {name: _input(endpoint, name, proto, limit) for name, proto in request.inputs.items()}
    response = messages.new("PredictResponse", model_spec=servable.model_spec(key))
    for name, tensor in endpoint.run(inputs, deadline).items():
        _fill_output(response.outputs[name], tensor, endpoint.outputs[name].dtype, servable.settings)
    return response


def classify(servable: Servable, request: Message, deadline: float) -> Message:
    key = request.model_spec.signature_name
    response = messages.new("ClassificationResponse", model_spec=servable.model_spec(key))
    _fill_classes(response.result, servable, key, _serialized(servable, request.input), deadline)
    return response


def regress(servable: Servable, request: Message, deadline: float) -> Message:
    key = request.model_spec.signature_name
    response = messages.new("RegressionResponse", model_spec=servable.model_spec(key))
    _fill_values(response.result, servable, key, _serialized(servable, request.input), deadline)
    return response


def multi_inference(servable: Servable, request: Message, deadline: float) -> Message:
    keys = [task.model_spec.signature_name or DEFAULT_KEY for task in request.tasks]
    if len({task.model_spec.name for task in request.tasks}) > 1:
        raise InvalidArgumentError("all the tasks of a request must name the same model")
    if len(set(keys)) < len(keys):
        raise InvalidArgumentError("two tasks of the request name the same signature")
    for task in request.tasks:
        if task.method_name not in (examples.CLASSIFY_METHOD, examples.REGRESS_METHOD):
            raise UnimplementedError(f"a task cannot have the method_name {task.method_name!r}")
    serialized, response = _serialized(servable, request.input), messages.new("MultiInferenceResponse")
    for key, task in zip(keys, request.tasks):
        result = response.results.add(model_spec=servable.model_spec(key))
        if task.method_name == examples.CLASSIFY_METHOD:
            _fill_classes(result.classification_result, servable, key, serialized, deadline)
        else:
            _fill_values(result.regression_result, servable, key, serialized, deadline)
    return response


def model_metadata(servable: Servable, request: Message, deadline: float) -> Message:
    if set(request.metadata_field) != {SIGNATURES_FIELD}:
        raise InvalidArgumentError(f"metadata_field must be [{SIGNATURES_FIELD!r}]")
    response = messages.new("GetModelMetadataResponse", model_spec=servable.model_spec())
    response.metadata[SIGNATURES_FIELD].Pack(servable.signature_map())
    return response


def model_spec_of(request: Message) -> Message:
    """A request's ModelSpec, or that of its first task."""
    holders = getattr(request, "tasks", [request])
    if not holders or not holders[0].HasField("model_spec"):
        raise InvalidArgumentError("Missing ModelSpec")
    return holders[0].model_spec


def _fill_output(proto: Message, tensor: Array, dtype: DType, settings: Settings) -> None:
    if settings.outputs_as_tensor_content:
        fill_tensor_proto(proto, tensor, dtype)
    else:
        # Clients read `float_val` and its like, which TensorFlow Serving fills by default.
        fill_listed_tensor_proto(proto, tensor, dtype)


def _input(endpoint: Endpoint, key: str, proto: Message, limit: int) -> Array:
    if key not in endpoint.inputs:
        raise InvalidArgumentError(f"there is no input {key!r}; the inputs are {list(endpoint.inputs)}")
    wanted, given = endpoint.inputs[key].dtype, dtypes.from_number(proto.dtype)
    if given != wanted:
        raise InvalidArgumentError(
            f"the input {key!r} must be {dtypes.name_of(wanted)}, not {dtypes.name_of(given)}"
        )
    # One value may stand for a whole tensor, so a small request can declare a huge one.
    size = math.prod(full_shape_from_proto(proto.tensor_shape)) * wanted.itemsize
    limits.check(size, limit, f"bytes in the input {key!r}")
    return tensor_from_proto(proto)


def _serialized(servable: Servable, given: Message) -> list[bytes]:
    if given.HasField("example_list"):
        return [example.SerializeToString() for example in given.example_list.examples]
    shared = given.example_list_with_context
    own = [example.SerializeToString() for example in shared.examples]
    return examples.with_context(own, shared.context.SerializeToString(), servable)


def _fill_classes(
    result: Message, servable: Servable, key: str, serialized: Sequence[bytes], deadline: float
) -> None:
    labels, scores = examples.classify(servable, key, serialized, deadline)
    for row in zip(labels, scores.tolist()):
        add = result.classifications.add().classes.add
        for label, score in zip(*row):
            add(label=label, score=score)


def _fill_values(
    result: Message, servable: Servable, key: str, serialized: Sequence[bytes], deadline: float
) -> None:
    for value in examples.regress(servable, key, serialized, deadline).tolist():
        result.regressions.add(value=value)

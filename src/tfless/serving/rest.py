"""TensorFlow Serving's REST API, from a path and a body to the document that answers them."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote

from google.protobuf.json_format import MessageToDict

from tfless.errors import InvalidArgumentError
from tfless.formats.protos import Message
from tfless.serving import examples, json_values
from tfless.serving.prediction import SIGNATURES_FIELD
from tfless.serving.repository import Repository
from tfless.serving.servable import Servable
from tfless.serving.versions import version_number

_MODEL = r"/v1/models/(?P<name>[^/:]+)(?:/versions/(?P<version>[0-9]+)|/labels/(?P<label>[^/:]+))?"
_PATTERNS = {
    "POST": re.compile(_MODEL + ":(?P<method>predict|classify|regress)", re.IGNORECASE | re.ASCII),
    "GET": re.compile(_MODEL + "(?:/(?P<method>metadata))?", re.IGNORECASE | re.ASCII),
}


class Route(NamedTuple):
    method: str
    """The end of the path, such as "predict" or "metadata". Empty for a model's status."""
    name: str
    version: int | None
    label: str | None

    @property
    def api(self) -> str:
        """The label in the metrics, which TensorFlow Serving leaves empty for a GET."""
        return self.method if self.method in _METHODS else ""


@lru_cache(256)
def find_route(verb: str, raw_path: bytes) -> Route:
    """The path is matched before it is unquoted, so that a name may hold any character."""
    path = raw_path.decode(errors="replace")
    match = _PATTERNS[verb].fullmatch(path) if verb in _PATTERNS else None
    version = version_number(match["version"] or "") if match else None
    if match is None or (match["version"] and version is None):
        raise InvalidArgumentError(f"Malformed request: {verb} {path}")
    method, label = (match["method"] or "").lower(), match["label"] and unquote(match["label"])
    return Route(method, unquote(match["name"]), version, label)


def answer(repository: Repository, route: Route, body: bytes, deadline: float) -> Any:
    method, name, version, label = route
    if not method:
        return _as_document(repository.status(name, version, label))
    with repository.lease(name, version, label) as servable:
        if method == "metadata":
            return {
                "model_spec": _as_document(servable.model_spec()),
                "metadata": {SIGNATURES_FIELD: _as_document(servable.signature_map())},
            }
        request = json_values.parse_object(body)
        if type(key := request.get("signature_name", "")) is not str:
            raise InvalidArgumentError("'signature_name' key must be a string value.")
        return _METHODS[method](servable, key, request, deadline)


def _predict(servable: Servable, key: str, request: dict[str, Any], deadline: float) -> Any:
    endpoint = servable.endpoint(key)
    if "inputs" in request:
        if "instances" in request:
            raise InvalidArgumentError("the request must have 'inputs' or 'instances', not both")
        inputs = json_values.inputs_from_columns(request["inputs"], endpoint.inputs)
        return {"outputs": json_values.outputs_as_columns(endpoint.run(inputs, deadline))}
    if "instances" not in request:
        raise InvalidArgumentError("Missing 'inputs' or 'instances' key")
    if type(rows := request["instances"]) is not list:
        raise InvalidArgumentError("'instances' must be a list")
    if not rows:
        return {"predictions": []}
    inputs = json_values.inputs_from_rows(rows, endpoint.inputs)
    return {"predictions": json_values.outputs_as_rows(endpoint.run(inputs, deadline))}


def _classify(servable: Servable, key: str, request: dict[str, Any], deadline: float) -> Any:
    labels, scores = examples.classify(servable, key, _serialized(servable, request), deadline)
    return {"results": [list(zip(*row)) for row in zip(labels, json_values.to_json(scores))]}


def _regress(servable: Servable, key: str, request: dict[str, Any], deadline: float) -> Any:
    values = examples.regress(servable, key, _serialized(servable, request), deadline)
    return {"results": json_values.to_json(values)}


_METHODS: dict[str, Callable[[Servable, str, dict[str, Any], float], Any]] = {
    "predict": _predict,
    "classify": _classify,
    "regress": _regress,
}


def _serialized(servable: Servable, request: dict[str, Any]) -> list[bytes]:
    if type(request.get("examples")) is not list:
        raise InvalidArgumentError("the request needs a list of 'examples'")
    own = [json_values.serialize_example(example) for example in request["examples"]]
    return examples.with_context(own, json_values.serialize_example(request.get("context", {})), servable)


def _as_document(message: Message) -> Any:
    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)

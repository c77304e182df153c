"""A made-up request that fits a signature: to warm it up, and to show as a `curl` line."""

from __future__ import annotations

import base64
import io
import json
import math
import shlex
from typing import Any
from urllib.parse import quote

import numpy as np

from tfless.ir.dtypes import STRING, DType, is_float, storage_dtype
from tfless.ir.facts import Shape
from tfless.ir.graph import Node, Value
from tfless.ir.signatures import DEFAULT_KEY
from tfless.serving import json_values
from tfless.serving.batching import Tensors
from tfless.serving.endpoints import Endpoint
from tfless.serving.examples import CLASSIFY_METHOD, REGRESS_METHOD, takes_examples
from tfless.serving.servable import Servable

_TEXT = "text"
_PARSERS = {"ParseExample", "ParseExampleV2"}
_PICTURE_DECODERS = {"DecodeImage", "DecodeJpeg", "DecodePng"}
_MOST_SPELLED_OUT = 100
_MOST_MADE_UP = 1 << 24
"""Numbers of values: in a line for people to read, and in a made-up tensor, whose size the model dictates."""


def sample_inputs(endpoint: Endpoint) -> Tensors | None:
    """One row of zeros, or None if that would be too large."""
    if _size(endpoint) > _MOST_MADE_UP:
        return None
    text = _string(endpoint)
    return {
        key: np.full(
            _sizes(spec.shape),
            np.array(text, STRING) if spec.dtype == STRING else 0,
            storage_dtype(spec.dtype),
        )
        for key, spec in endpoint.inputs.items()
    }


def curl_line(servable: Servable, base_url: str) -> str:
    """A shell command, all printable ASCII, that calls the default signature or else the first."""
    key = DEFAULT_KEY if DEFAULT_KEY in servable.endpoints else next(iter(servable.endpoints))
    endpoint = servable.endpoints[key]
    request: dict[str, Any] = {} if key == DEFAULT_KEY else {"signature_name": key}
    url = f"{base_url}/v1/models/{quote(servable.name, safe='')}"
    if takes_examples(endpoint) and endpoint.definition.method_name in (CLASSIFY_METHOD, REGRESS_METHOD):
        verb = endpoint.definition.method_name.rpartition("/")[2]
        return _post(f"{url}:{verb}", request | {"examples": [_features(endpoint)]})
    data = _string(endpoint)
    text = json_values.to_json(np.array(data, STRING), as_base64=not data.decode("latin-1").isprintable())
    is_small = _size(endpoint) <= _MOST_SPELLED_OUT
    request["inputs"] = {}
    for name, spec in endpoint.inputs.items():
        value = text if spec.dtype == STRING else _zero(spec.dtype)
        for size in reversed(_sizes(spec.shape)):
            value = [value] * size if is_small else _Source(f"[{value!a}] * {size}")
        request["inputs"][name] = value
    if is_small:
        return _post(f"{url}:predict", request)
    program = f"import json; print(json.dumps({request!a}))"
    return f"{shlex.join(['python3', '-c', program])} | {shlex.join(['curl', '-d', '@-', f'{url}:predict'])}"


class _Source(str):
    """Python source, which stands in a `repr` as it is."""

    def __repr__(self) -> str:
        return str(self)


def _post(url: str, request: Any) -> str:
    return shlex.join(["curl", "-d", json.dumps(request), url])


def _sizes(shape: Shape) -> list[int]:
    return [1] if shape is None else [1 if size is None else size for size in shape]


def _size(endpoint: Endpoint) -> int:
    return sum(math.prod(filter(None, _sizes(spec.shape))) for spec in endpoint.inputs.values())


def _zero(dtype: DType) -> Any:
    if dtype == STRING:
        return _TEXT
    if dtype.kind == "b":
        return False
    return 0.0 if is_float(dtype) else 0


def _string(endpoint: Endpoint) -> bytes:
    """What the signature's ops suggest that its strings are: tf.Examples, pictures or text."""
    ops = {node.op for node in endpoint.nodes}
    if ops & _PARSERS:
        return json_values.serialize_example(_features(endpoint))
    if ops & _PICTURE_DECODERS:
        from PIL import Image

        Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "PNG")
        return base64.urlsafe_b64encode(file.getvalue()) if "DecodeBase64" in ops else file.getvalue()
    return _TEXT.encode()


def _features(endpoint: Endpoint) -> dict[str, Any]:
    """A value for each feature of fixed size that the signature parses."""
    parsers = [node for node in endpoint.nodes if node.op in _PARSERS]
    return {
        key.decode(errors="replace"): [_zero(dtype)] * math.prod(shape) if shape else _zero(dtype)
        for node in parsers
        for key, dtype, shape in zip(_dense_keys(node), node.attrs["Tdense"], node.attrs["dense_shapes"])
        if shape is not None and None not in shape and math.prod(shape) <= _MOST_SPELLED_OUT**2
    }


def _dense_keys(parser: Node) -> list[bytes]:
    assert parser.definition is not None
    given: Any = parser.definition.group_inputs(parser.inputs, parser.attrs)[3]
    nodes = [value.node for value in ([given] if isinstance(given, Value) else given)]
    if any(node.op != "Const" for node in nodes):
        return []
    return [key for node in nodes for key in node.attrs["value"].flat]

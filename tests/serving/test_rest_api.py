import base64
import gzip
import json
from urllib.parse import quote

import numpy as np
import pytest
from serving.harness import DTYPES, ODD_NAME, example, floats, save_adder, serving
from tensorflow_serving.apis.get_model_status_pb2 import GetModelStatusRequest

from tfless.errors import InvalidArgumentError
from tfless.ir.signatures import TensorSpec
from tfless.serving import json_values
from tfless.serving.settings import ModelConfig

PREDICT = "/v1/models/m:predict"


def b64(data):
    return {"b64": base64.b64encode(data).decode()}


def test_values_from_public_reports(client):
    assert client.http("POST", PREDICT, '{"instances": [1111111.0]}') == (
        200,
        b'{"predictions":[555557.5]}\n',
    )
    assert client.outputs("float32", [0.96, 9e-07]) == [0.96, 9e-07]
    assert client.post(signature_name="positives", instances=[-1.0]) == (200, {"predictions": []})
    assert client.post(instances=[]) == (200, {"predictions": []})


def test_rows_and_columns_agree_with_tensorflow(client, in_tensorflow):
    x, s = [[1.5, 2], [-3, 0.25]], ["é", b64(b"a\0")]
    y = in_tensorflow("pair", x=np.float32(x), s=["é", "a\0"])["y"].tolist()
    columns = {"y": y, "text": ["é", "a\0"], "raw_bytes": [b64("é".encode()), b64(b"a\0")]}
    assert client.outputs("pair", {"x": x, "s": s, "ignored": 1}) == columns
    rows = [dict(zip(columns, row)) for row in zip(*columns.values())]
    instances = [{"s": s[0], "x": x[0]}, {"x": x[1], "s": s[1]}]
    assert client.post(signature_name="pair", instances=instances) == (200, {"predictions": rows})


def test_a_lone_tensor_may_drop_its_name(client):
    assert client.post(instances=[{"x": 2}]) == client.post(instances=[2]) == (200, {"predictions": [3.0]})
    assert client.outputs("", {"x": [2]}) == client.outputs("", [2]) == [3.0]
    assert client.outputs("string", b64(b"abc")) == "abc"
    assert client.outputs("total", [1, 2]) == 3.0
    assert client.post(signature_name="float32", inputs=[[], []]) == (200, {"outputs": [[], []]})


def test_a_declared_shape_is_not_enforced(client):
    assert client.post(signature_name="one_row", instances=[1, 2, 5]) == (200, {"predictions": [2.5, 3, 4.5]})
    assert client.outputs("one_row", [[2], [4]]) == [[3], [4]]
    assert client.outputs("one_row", [2]) == [3]


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_comes_back(client, dtype):
    values = [[True, False]] if dtype == "bool" else [["", "a"]] if dtype == "string" else [[0.5, -3.0]]
    if "int" in dtype:
        values = [[int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)]]
    assert json.dumps(client.outputs(dtype, values)) == json.dumps(values)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_floats_come_back_bit_for_bit(client, dtype):
    values = np.frombuffer(np.random.default_rng(0).bytes(8000), dtype)
    values = values[np.isfinite(values)]
    for given in values, np.append(values, np.array([np.nan, np.inf, -np.inf], dtype)):
        np.testing.assert_array_equal(np.array(client.outputs(dtype, given.tolist()), dtype), given)


def test_what_json_lacks(client):
    body = '{"signature_name": "float32", "inputs": [NaN, Infinity, -Infinity, 1e300, 0.1]}'
    assert client.http("POST", PREDICT, body)[1] == b'{"outputs":[NaN,Infinity,-Infinity,Infinity,0.1]}\n'
    assert client.outputs("string", [b64(b"\xff"), {"b64": "YW\nI"}]) == [b64(b"\xff"), "ab"]


def test_classify_and_regress_agree_with_tensorflow(client, in_tensorflow):
    request = {
        "context": {"n": 3, "s": "ab"},
        "examples": [{"x": [1.0, 2]}, {"x": [0.5, 0.0], "s": b64(b"\xff")}],
    }
    merged = [example(x=[1.0, 2.0], n=[3], s=[b"ab"]), example(x=[0.5, 0.0], n=[3], s=[b"\xff"])]
    serialized = [x.SerializeToString() for x in merged]
    for key, labels in ("classify", ["no", "yes"]), ("scores", ["", ""]):
        results = np.array(client.post("m:classify", signature_name=key, **request)[1]["results"], object)
        assert results[..., 0].tolist() == [labels] * 2
        want = in_tensorflow(key, inputs=serialized)["scores"]
        np.testing.assert_allclose(results[..., 1].astype(float), want, rtol=1e-5)
    results = client.post("m:regress", signature_name="regress", **request)[1]["results"]
    np.testing.assert_allclose(
        results, in_tensorflow("regress", inputs=serialized)["outputs"][:, 0], rtol=1e-5
    )


def test_status_and_metadata(client):
    status = {"version": "1", "state": "AVAILABLE", "status": {"error_code": "OK", "error_message": ""}}
    assert client.get("m") == client.get("m/versions/001") == (200, {"model_version_status": [status]})
    metadata = client.get("m/metadata")[1]
    assert metadata["model_spec"] == {"name": "m", "signature_name": "", "version": "1"}
    signature = metadata["metadata"]["signature_def"]["signature_def"]["serving_default"]
    assert signature["method_name"] == "tensorflow/serving/predict"
    assert signature["inputs"]["x"] == {
        "dtype": "DT_FLOAT",
        "tensor_shape": {"dim": [{"size": "-1", "name": ""}], "unknown_rank": False},
        "name": "serving_default_x:0",
    }


def test_routes_match_in_any_case(client):
    assert client.http("POST", "/V1/Models/m/VERSIONS/1:Predict?a=b", '{"inputs": [2]}')[0] == 200
    assert client.get("M")[0] == 404


@pytest.mark.parametrize(
    ("request_line", "status", "words"),
    [
        ("POST /v1/models/other:predict", 404, "Servable not found for request: Latest(other)"),
        ("POST /v1/models/m/versions/7:predict", 404, "Servable not found for request: Specific(m, 7)"),
        ("POST /v1/models/m/labels/x:predict", 400, "Unrecognized servable version label: x"),
        ("GET /v1/models/other", 404, "Could not find any versions of model other"),
        ("GET /v1/models/m/versions/7", 404, "Could not find version 7 of model m"),
        ("GET /v1/models/m:predict", 400, "Malformed request: GET /v1/models/m:predict"),
        ("POST /v1/models/m", 400, "Malformed request"),
        ("PUT /v1/models/m:predict", 400, "Malformed request"),
        (f"GET /v1/models/m/versions/{'9' * 30}", 400, "Malformed request"),
        ("GET /", 404, "/v1/models/"),
    ],
)
def test_wrong_routes(client, request_line, status, words):
    got, body = client.http(*request_line.split(), '{"inputs": [1]}')
    assert got == status
    assert words in json.loads(body)["error"]


@pytest.mark.parametrize(
    ("key", "fields", "words"),
    [
        ("", {}, "Missing 'inputs' or 'instances'"),
        ("", {"inputs": [1], "instances": [1]}, "not both"),
        ("", {"instances": 1}, "must be a list"),
        (7, {"inputs": [1]}, "must be a string"),
        ("absent", {"inputs": [1]}, "'absent' not found"),
        ("", {"inputs": ["1"]}, "not of expected type: float32"),
        ("", {"inputs": [1.0, True]}, "not of expected type"),
        ("", {"inputs": [None]}, "not of expected type"),
        ("", {"inputs": [10**400]}, "does not fit"),
        ("", {"inputs": [[1], [1, 2]]}, "differ in size"),
        ("", {"inputs": [[1], 2]}, "differ in size"),
        ("", {"instances": [{"x": 1}, 2]}, "instance 1"),
        ("", {"instances": [{"z": 1}]}, "no input 'z'"),
        ("int32", {"inputs": [1.0]}, "not of expected type: int32"),
        ("uint8", {"inputs": [256]}, "does not fit uint8"),
        ("uint64", {"inputs": [-1]}, "does not fit uint64"),
        ("bool", {"inputs": [1]}, "not of expected type: bool"),
        ("string", {"inputs": [1]}, "not of expected type: string"),
        ("string", {"inputs": [{"b64": "a!b="}]}, "is not base64"),
        ("pair", {"instances": [[1, 2]]}, "must be named"),
        ("pair", {"inputs": {"x": [[1, 2]]}}, "missing: ['s']"),
        ("pair", {"inputs": {"x": [[1, 2, 3]], "s": [""]}}, "'x' has the shape"),
        ("uneven", {"instances": [1]}, "inconsistent batch sizes"),
        ("total", {"instances": [1]}, "is a scalar"),
        ("numbers", {"instances": ["one"]}, "StringToNumber"),
    ],
)
def test_wrong_predictions(client, key, fields, words):
    status, reply = client.post(signature_name=key, **fields)
    assert status == 400
    assert words in reply["error"]


@pytest.mark.parametrize(
    ("verb", "key", "examples", "words"),
    [
        ("classify", "classify", None, "list of 'examples'"),
        ("classify", "classify", [], "no examples"),
        ("classify", "classify", [1], "must be a JSON object"),
        ("classify", "classify", [{"x": [1.0, "a"]}], "feature 'x'"),
        ("classify", "classify", [{"n": 2**63}], "feature 'n'"),
        ("classify", "classify", [{"x": [1, 2]}], "ParseExample"),
        ("classify", "regress", [{"x": [1.0, 2.0]}], "to classify"),
        ("regress", "", [{"x": [1.0, 2.0]}], "to regress"),
    ],
)
def test_wrong_examples(client, verb, key, examples, words):
    status, reply = client.post(f"m:{verb}", signature_name=key, examples=examples)
    assert status == 400
    assert words in reply["error"]


@pytest.mark.parametrize(
    "body",
    [b"", b"[1]", b'{"inputs": [1', b'{"inputs": "\xff"}', b'{"inputs": "\\ud800"}', b"[" * 100_000]
    + [b'{"signature_name": "float32", "inputs": %s1%s}' % (b"[" * n, b"]" * n) for n in (65, 201)],
    ids=lambda body: repr(body[:20]),
)
def test_wrong_json(client, body):
    status, reply = client.http("POST", PREDICT, body)
    assert (status, list(json.loads(reply))) == (400, ["error"])


def test_complex_numbers_are_unimplemented(client):
    assert client.post(signature_name="complex64", inputs=[1])[0] == 501


def test_bodies_may_be_compressed_or_chunked_up_to_the_limit(client):
    small, zipped = b'{"inputs": [2]}', {"Content-Encoding": "gzip"}
    large = small + b" " * (1 << 20)
    assert client.http("POST", PREDICT, gzip.compress(small), zipped) == (200, b'{"outputs":[3.0]}\n')
    assert client.http("POST", PREDICT, iter([small[:4], small[4:]]))[0] == 200
    assert client.http("POST", PREDICT, large[: 1 << 20])[0] == 200
    assert client.http("POST", PREDICT, small, zipped)[0] == 400
    assert client.http("POST", PREDICT, gzip.compress(large), zipped)[0] == 413
    assert client.http("POST", PREDICT, iter([large]))[0] == 413
    assert client.http("POST", PREDICT, None, {"Content-Length": str(1 << 40)})[0] == 413
    copied = {"context": {"s": "a" * 2000}, "examples": [{}] * 1000}
    assert client.post("m:classify", signature_name="classify", **copied)[0] == 429


def test_metrics_and_odd_names(tmp_path):
    config = ModelConfig(
        ODD_NAME, save_adder(tmp_path / "model", 1, ODD_NAME, ODD_NAME), labels={ODD_NAME: 1}
    )
    name = quote(ODD_NAME, safe="")
    with serving(models=[config]) as client:
        assert client.outputs(ODD_NAME, {ODD_NAME: [1]}, f"{name}/labels/{name}") == [2]
        errors = [client.post(f"{x}:predict", inputs=[1])[1]["error"] for x in (name, name + "2", name + "3")]
        assert all(error.isprintable() and "\\x1b" in error for error in errors)
        client.predict(ODD_NAME, name=ODD_NAME, **{ODD_NAME: floats(1)})
        page = client.http("GET", "/monitoring/prometheus/metrics")[1].decode()
        assert client.http("GET", "/healthz")[0] == 200
    lines = page.split("\n")
    assert all(line.isprintable() for line in lines)
    label = r'model_name="it' + "'" + r's \"odd\"\\n\\x1b[31m$(x)/:é"'
    assert f':tensorflow:serving:request_count{{{label},status="OK"}} 2.0' in lines
    assert f':tensorflow:serving:request_count{{{label},status="INVALID_ARGUMENT"}} 1.0' in lines
    assert ':tensorflow:serving:request_count{model_name="",status="NOT_FOUND"} 2.0' in lines
    latency = f'API="Predict",entrypoint="GRPC",{label}'
    assert f":tensorflow:serving:request_latency_count{{{latency}}} 1.0" in lines
    # As in TensorFlow Serving, the latency is that of the requests that succeeded.
    latency = f'API="predict",entrypoint="REST",{label}'
    assert f":tensorflow:serving:request_latency_count{{{latency}}} 1.0" in lines
    assert f'tfless_model_version_available{{{label},version="1"}} 1.0' in lines


def test_polling_a_status_counts_as_in_serving(tmp_path):
    with serving(save_adder(tmp_path / "m", 1)) as client:
        assert (client.get()[0], client.get("m/metadata")[0]) == (200, 200)
        client.models.GetModelStatus(GetModelStatusRequest(model_spec={"name": "m"}))
        page = client.http("GET", "/monitoring/prometheus/metrics")[1].decode()
    assert [line for line in page.splitlines() if "_count{" in line] == [
        ':tensorflow:serving:request_count{model_name="m",status="OK"} 2.0',
        ':tensorflow:serving:request_latency_count{API="",entrypoint="REST",model_name="m"} 2.0',
    ]


@pytest.mark.parametrize(
    ("body", "want"),
    [
        (b'\xef\xbb\xbf{"a": 1}\r\n\0', {"a": 1}),
        (b'{"Inf": [Inf, -Inf, Infinity]}', {"Inf": [np.inf, -np.inf, np.inf]}),
        (rb'{"a": ["Inf", "\"Inf", "\\", Inf, "-NaN"]}', {"a": ["Inf", '"Inf', "\\", np.inf, "-NaN"]}),
        (b'{"a": -NaN}', {"a": np.nan}),
    ],
)
def test_json_as_serving_reads_it(body, want):
    assert repr(json_values.parse_object(body)) == repr(want)


@pytest.mark.parametrize("body", [b'{"a": Info}', b'{"a": 1Inf}', b'{"a": "Inf', b'{"a": 1}\0{}', b"\0"])
def test_what_is_still_not_json(body):
    with pytest.raises(InvalidArgumentError, match="JSON Parse error"):
        json_values.parse_object(body)


def test_a_misspelled_input_does_not_give_way_to_its_default():
    specs = {key: TensorSpec(f"{key}:0", np.dtype("float32"), None) for key in ("x", "scale")}
    assert list(json_values.inputs_from_columns({"x": 1}, specs)) == ["x"]
    assert list(json_values.inputs_from_columns({"x": 1, "scale": 2, "id": 3}, specs)) == ["x", "scale"]
    with pytest.raises(InvalidArgumentError, match="no input 'scael'"):
        json_values.inputs_from_columns({"x": 1, "scael": 2}, specs)


@pytest.mark.parametrize("allowed", [False, True])
def test_cors_only_when_asked_for(tmp_path, allowed):
    with (
        serving(save_adder(tmp_path / "model", 1), allow_cors=allowed) as client,
        client.connect() as connection,
    ):
        connection.request("OPTIONS", PREDICT)
        response = connection.getresponse()
        got = response.status, response.getheader("Access-Control-Allow-Origin")
    assert got == ((200, "*") if allowed else (400, None))

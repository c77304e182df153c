"""Through the real client, tensorflow-serving-api."""

import importlib
import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import grpc
import numpy as np
import pytest
import tensorflow as tf
from serving.harness import (
    DTYPES,
    HOST,
    PATIENCE,
    Client,
    example,
    floats,
    predict_request,
    save_adder,
    serving,
)
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow_serving.apis import (
    classification_pb2,
    get_model_metadata_pb2,
    get_model_status_pb2,
    inference_pb2,
    model_management_pb2,
    regression_pb2,
)

from tfless import errors

EXAMPLES = [example(x=[1.0, 2.0], n=[3]), example(x=[-1.0, 0.5], n=[3])]
SERIALIZED = [x.SerializeToString() for x in EXAMPLES]
LISTED = {"example_list": {"examples": EXAMPLES}}


@contextmanager
def refused(code, words=""):
    with pytest.raises(grpc.RpcError) as caught:
        yield
    assert caught.value.code().name == code
    assert words in caught.value.details()


def spec(signature=""):
    return {"name": "m", "signature_name": signature}


def test_messages_agree_with_the_real_package(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "tools")
    tool = importlib.import_module("derive_serving_protos")
    assert tool.derive() == tool.TARGET.read_bytes()


def test_predict_agrees_with_tensorflow(client, in_tensorflow):
    inputs = {"x": floats([1, 2], [3, 4]), "s": [b"\xff\0", b""]}
    response = client.prediction.Predict(predict_request("pair", **inputs), PATIENCE)
    want = in_tensorflow("pair", **inputs)
    assert (response.model_spec.version.value, response.model_spec.signature_name) == (1, "pair")
    assert response.outputs["y"].float_val == want["y"].ravel().tolist()
    assert response.outputs["raw_bytes"].string_val == want["raw_bytes"].tolist()
    assert set(response.outputs) == set(want)


@pytest.mark.parametrize("dtype", [*DTYPES, "complex64"])
def test_every_dtype_comes_back_in_its_own_field(client, dtype):
    values = (
        np.array([[b"a", b""], [b"c", b"d"]], object) if dtype == "string" else np.array([[1, 0], [100, 7]])
    )
    for given in values, values[0, :1].reshape(()), values[:0]:
        given = given.astype(tf.as_dtype(dtype).as_numpy_dtype)
        output = client.prediction.Predict(predict_request(dtype, x=given), PATIENCE).outputs["y"]
        assert not output.tensor_content
        got = tf.make_ndarray(output)
        assert (got.dtype, got.shape, got.tolist()) == (given.dtype, given.shape, given.tolist())


def test_output_filter(client):
    request = predict_request("pair", x=floats([1, 2]), s=[b"a"])
    request.output_filter.append("text")
    assert list(client.prediction.Predict(request, PATIENCE).outputs) == ["text"]
    for name, words in ("text", "twice"), ("absent", "no output 'absent'"):
        request.output_filter[1:] = [name]
        with refused("INVALID_ARGUMENT", words):
            client.prediction.Predict(request, PATIENCE)


def test_classify_regress_and_both(client, in_tensorflow):
    shared = {"context": example(n=[3]), "examples": [example(x=[1.0, 2.0]), example(x=[-1.0, 0.5])]}
    request = classification_pb2.ClassificationRequest(
        model_spec=spec("classify"), input={"example_list_with_context": shared}
    )
    classified = client.prediction.Classify(request, PATIENCE).result
    assert [[x.label for x in row.classes] for row in classified.classifications] == [["no", "yes"]] * 2
    scores = [[x.score for x in row.classes] for row in classified.classifications]
    np.testing.assert_allclose(scores, in_tensorflow("classify", inputs=SERIALIZED)["scores"], rtol=1e-5)

    request = regression_pb2.RegressionRequest(model_spec=spec("regress"), input=LISTED)
    regressed = client.prediction.Regress(request, PATIENCE).result
    values = [[x.value] for x in regressed.regressions]
    np.testing.assert_allclose(values, in_tensorflow("regress", inputs=SERIALIZED)["outputs"], rtol=1e-5)

    tasks = [
        {"model_spec": spec(x), "method_name": f"tensorflow/serving/{x}"} for x in ("regress", "classify")
    ]
    request = inference_pb2.MultiInferenceRequest(tasks=tasks, input=LISTED)
    first, second = client.prediction.MultiInference(request, PATIENCE).results
    assert first.regression_result == regressed
    assert len(second.classification_result.classifications) == 2
    request.tasks[1].method_name = "tensorflow/serving/predict"
    with refused("UNIMPLEMENTED"):
        client.prediction.MultiInference(request, PATIENCE)
    request.tasks[1].model_spec.name = "other"
    with refused("INVALID_ARGUMENT", "same model"):
        client.prediction.MultiInference(request, PATIENCE)


def test_method_names_are_checked_when_asked_for(zoo):
    request = regression_pb2.RegressionRequest(model_spec=spec("regress"), input=LISTED)
    with (
        serving(zoo, check_method_names=True, warmup=False) as client,
        refused("INVALID_ARGUMENT", "method_name"),
    ):
        client.prediction.Regress(request, PATIENCE)


def test_metadata_and_status(client, zoo):
    request = get_model_metadata_pb2.GetModelMetadataRequest(
        model_spec=spec(), metadata_field=["signature_def"]
    )
    got = get_model_metadata_pb2.SignatureDefMap()
    assert client.prediction.GetModelMetadata(request, PATIENCE).metadata["signature_def"].Unpack(got)
    stored = SavedModel.FromString((zoo / "saved_model.pb").read_bytes())
    assert dict(got.signature_def) == dict(stored.meta_graphs[0].signature_def)
    request = get_model_status_pb2.GetModelStatusRequest(model_spec=spec())
    (status,) = client.models.GetModelStatus(request, PATIENCE).model_version_status
    assert (status.version, status.state, status.status.error_code) == (1, status.AVAILABLE, 0)


def test_wrong_requests(client):
    with refused("NOT_FOUND", "Latest(other)"):
        client.predict(name="other", x=floats(1))
    with refused("NOT_FOUND", "Latest(\U0001f600"):
        client.predict(name="\U0001f600" * 100_000, x=floats(1))
    with refused("FAILED_PRECONDITION", "'absent' not found"):
        client.predict("absent", x=floats(1))
    with refused("INVALID_ARGUMENT", "must be float32, not int32"):
        client.predict(x=[1])
    with refused("INVALID_ARGUMENT", "no input 'z'"):
        client.predict(x=floats(1), z=floats(1))
    with refused("INVALID_ARGUMENT", "missing"):
        client.predict()
    with refused("RESOURCE_EXHAUSTED"):
        client.predict(x=np.zeros(300_000, np.float32))
    request = predict_request(x=[1.0])
    request.inputs["x"].tensor_shape.dim[0].size = 1 << 28
    with refused("RESOURCE_EXHAUSTED", "bytes in the input 'x'"):
        client.prediction.Predict(request, PATIENCE)
    call = client.channel.unary_unary("/tensorflow.serving.PredictionService/Predict")
    for data, words in (b"\xff", "not a whole PredictRequest"), (b"", "Missing ModelSpec"):
        with refused("INVALID_ARGUMENT", words):
            call(data, PATIENCE)


def reload_request(**paths):
    configs = [{"name": name, "base_path": str(path)} for name, path in paths.items()]
    return model_management_pb2.ReloadConfigRequest(config={"model_config_list": {"config": configs}})


def test_reloading_is_off_unless_asked_for(client, tmp_path):
    request = reload_request(new=save_adder(tmp_path / "new", 5))
    with refused("PERMISSION_DENIED", "--enable_reload_rpc"):
        client.models.HandleReloadConfigRequest(request, PATIENCE)
    with serving(save_adder(tmp_path / "old", 1), allow_reload=True) as other:
        assert other.models.HandleReloadConfigRequest(request, PATIENCE).status.error_code == 0
        assert other.outputs("", [1], "new") == [6]
        assert other.post(inputs=[1])[0] == 404
        with refused("NOT_FOUND", "nowhere"):
            other.models.HandleReloadConfigRequest(reload_request(new=tmp_path / "nowhere"), PATIENCE)
        (save_adder(tmp_path / "broken", 7) / "saved_model.pb").write_bytes(b"\xff")
        with refused("DATA_LOSS", "version 1 of 'new'"):
            other.models.HandleReloadConfigRequest(reload_request(new=tmp_path / "broken"), PATIENCE)
        assert other.outputs("", [1], "new") == [6]


def make_certificate(folder, name):
    key, certificate = folder / f"{name}.key", folder / f"{name}.pem"
    options = f"-x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN={name}".split()
    files = ["-addext", f"subjectAltName=IP:{HOST}", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", "req", *options, *files], check=True, capture_output=True)
    return key.read_bytes(), certificate.read_bytes()


@pytest.mark.parametrize("client_verify", [False, True])
def test_tls(tmp_path, client_verify):
    (key, certificate), own = make_certificate(tmp_path, "server"), make_certificate(tmp_path, "client")
    fields = {"server_key": key.decode(), "server_cert": certificate.decode(), "custom_ca": own[1].decode()}
    config = tmp_path / "ssl.config"
    config.write_text(
        "".join(f"{k}: {json.dumps(v)}\n" for k, v in (fields | {"client_verify": client_verify}).items())
    )
    with serving(save_adder(tmp_path / "model", 1), ssl_config_file=config) as plain:

        def predict(*identity):
            credentials = grpc.ssl_channel_credentials(certificate, *identity)
            address = f"{HOST}:{plain.server.grpc_port}"
            with grpc.secure_channel(address, credentials, [("grpc.enable_http_proxy", 0)]) as channel:
                return Client(None, channel).predict(x=floats(1))["y"]

        assert predict(*own) == [2]
        with refused("UNAVAILABLE"):
            plain.predict(x=floats(1))
        if client_verify:
            with refused("UNAVAILABLE"):
                predict()
        else:
            assert predict() == [2]


def test_a_wrong_ssl_config_is_not_quoted(tmp_path):
    (config := tmp_path / "ssl.config").write_text('server_key: "SECRET\n')
    with pytest.raises(errors.InvalidArgumentError) as caught, serving(ssl_config_file=config):
        pass
    assert "SECRET" not in str(caught.value)


@pytest.mark.parametrize("port", ["grpc_port", "rest_port"])
def test_a_port_in_use_is_refused(client, port):
    with (
        pytest.raises(errors.UnavailableError, match="in use"),
        serving(**{port: getattr(client.server, port)}),
    ):
        pass


def test_outputs_can_come_as_tensor_content(tmp_path):
    with serving(save_adder(tmp_path / "m", 1), outputs_as_tensor_content=True) as client:
        y = client.prediction.Predict(predict_request(x=floats(1, 2)), PATIENCE).outputs["y"]
    assert (y.tensor_content, y.float_val) == (floats(2, 3).tobytes(), [])

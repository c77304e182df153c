"""grpc.health.v1.Health, by the bytes that its messages have on the wire."""

import grpc
import pytest
from serving.harness import PATIENCE, save_adder, serving

SERVING, NOT_SERVING, SERVICE_UNKNOWN = b"\x08\x01", b"\x08\x02", b"\x08\x03"


def request(service):
    return bytes([0x0A, len(service)]) + service.encode()


def check(client, data=b""):
    try:
        return client.channel.unary_unary("/grpc.health.v1.Health/Check")(data, PATIENCE)
    except grpc.RpcError as error:
        return error.code().name


def watch(client, service=""):
    return client.channel.unary_stream("/grpc.health.v1.Health/Watch")(request(service), PATIENCE)


def test_health_follows_the_models_and_the_servers_exit(tmp_path):
    with serving(tmp_path, drain_timeout=PATIENCE) as client:
        changes = watch(client)
        assert (next(changes), check(client)) == (NOT_SERVING, NOT_SERVING)
        assert check(client, request("ModelService")) == SERVING
        save_adder(tmp_path / "1", 1)
        assert next(changes) == SERVING
        for service in "", "PredictionService", "tensorflow.serving.PredictionService":
            assert check(client, request(service)) == SERVING
        client.server.close()
        assert list(changes) == [NOT_SERVING]


def test_wrong_requests_and_too_many_watches(tmp_path):
    with serving(save_adder(tmp_path / "m", 1), max_pending_requests=7) as client:
        assert (check(client, request("other")), check(client, b"\xff")) == ("NOT_FOUND", "INVALID_ARGUMENT")
        unknown = watch(client, "other")
        assert next(unknown) == SERVICE_UNKNOWN
        with pytest.raises(grpc.RpcError, match="too many watches"):
            next(watch(client))


def test_it_can_be_turned_off(tmp_path):
    with serving(tmp_path, grpc_health=False) as client:
        assert check(client) == "UNIMPLEMENTED"

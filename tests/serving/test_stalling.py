"""Clients that stall, go away or send too much leave the server to the others."""

import gzip
import json
import socket
import threading
from contextlib import ExitStack, suppress

import grpc
import pytest
from serving.harness import HOST, PATIENCE, eventually, floats, predict_request, serving

from tfless.serving.settings import Batching

PREDICT = "/v1/models/m:predict"
BODY = b'{"inputs": [2]}'
ANSWER = (200, b'{"outputs":[3.0]}\n')
OFFER = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAMAAABk"}
NEVER = 10 * PATIENCE


def head(size):
    return f"POST {PREDICT} HTTP/1.1\r\nHost: m\r\nContent-Length: {size}\r\n\r\n".encode()


def post(**request):
    body = json.dumps(request).encode()
    return head(len(body)) + body


def connected(port, data=b""):
    connection = socket.create_connection((HOST, port), PATIENCE)
    connection.sendall(data)
    return connection


def read_until_closed(connection):
    received = b""
    with suppress(ConnectionResetError):
        while piece := connection.recv(1 << 16):
            received += piece
    return received


def connections_of(client):
    return client.server._rest.server.server_state.connections


def answers_by_grpc(client):
    return client.prediction.Predict.future(predict_request(x=floats(2)), PATIENCE).exception() is None


def test_an_offer_to_upgrade_is_declined_and_the_request_answered(client):
    with client.connect() as connection:
        for body in (BODY, iter([BODY[:4], BODY[4:]]), BODY + b" " * 500_000):
            connection.request("POST", PREDICT, body, OFFER)
            reply = connection.getresponse()
            assert (reply.status, reply.read()) == ANSWER
    assert (
        client.http("POST", PREDICT, BODY, {"Connection": "close, Upgrade", "Upgrade": "websocket"}) == ANSWER
    )
    assert client.http("GET", "/healthz", None, OFFER)[0] == 200
    assert client.http("CONNECT", "m:80")[0] == 400


def test_stalled_connections_are_dropped_and_idle_ones_kept(zoo):
    whole = head(len(BODY)) + BODY
    stalls = [b"", b"\r\n", b"POST /v1", head(100) + b"{", whole + b"GET /hea", head(1 << 40)]
    with (
        serving(zoo, rest_timeout=0.5, warmup=False) as client,
        client.connect() as idle,
        ExitStack() as stack,
    ):
        idle.request("GET", "/healthz")
        idle.getresponse().read()
        stalled = [stack.enter_context(connected(client.rest_port, data)) for data in stalls]
        statuses = [read_until_closed(connection)[9:12] for connection in stalled]
        assert statuses == [b"", b"", b"", b"504", b"200", b"413"]
        idle.request("GET", "/healthz")
        assert idle.getresponse().status == 200


def test_a_client_that_does_not_read_is_dropped(zoo):
    request = post(signature_name="zeros", inputs=4_000_000)
    with serving(zoo, rest_timeout=2, warmup=False) as client, connected(client.rest_port, request) as deaf:
        assert deaf.recv(12) == b"HTTP/1.1 200"
        eventually(lambda: not connections_of(client))


def test_headers_are_limited(client):
    assert client.http("POST", PREDICT, BODY, {"Cookie": "a" * 30_000}) == ANSWER
    with connected(client.rest_port, b"GET /healthz HTTP/1.1\r\nCookie: " + b"a" * 70_000) as endless:
        assert b"too long" in read_until_closed(endless)


def test_idle_connections_make_way_and_busy_ones_do_not(zoo):
    with serving(zoo, max_connections=4, rest_timeout=NEVER, warmup=False) as client, ExitStack() as stack:
        busy = stack.enter_context(connected(client.rest_port, post(signature_name="wait", inputs={})))
        eventually(lambda: client.predict("arrived")["count"] == 1)
        idle = [stack.enter_context(connected(client.rest_port)) for _ in range(20)]
        assert read_until_closed(idle[0]) == b""
        assert client.http("POST", PREDICT, BODY) == ANSWER
        assert len(connections_of(client)) <= 4
        client.predict("open")
        assert busy.recv(12) == b"HTTP/1.1 200"


def test_unfinished_uploads_share_a_limit(zoo):
    size = 100_000
    with serving(
        zoo, max_pending_requests=2, max_request_bytes=size, rest_timeout=NEVER, warmup=False
    ) as client:
        uploads = client.server._rest.application._uploads
        with ExitStack() as stack:
            for _ in range(2):
                stack.enter_context(connected(client.rest_port, head(size) + b" " * (size - 1)))
            eventually(lambda: uploads._room == 2)
            third = stack.enter_context(connected(client.rest_port, head(size) + b" " * 1000))
            assert third.recv(12) == b"HTTP/1.1 503"
            assert client.http("POST", PREDICT, BODY) == ANSWER
        eventually(lambda: uploads._room == 2 * size)


def test_a_body_that_would_swell_is_refused_before_it_is_parsed(zoo):
    empty_lists, zipped = b'{"inputs": [' + b"[]," * 2_000_000 + b"[]]}", {"Content-Encoding": "GZIP"}
    with serving(zoo, warmup=False) as client:
        assert client.http("POST", PREDICT, gzip.compress(empty_lists), zipped)[0] == 413
        assert client.http("POST", PREDICT, gzip.compress(BODY + b" " * 1_000_000), zipped) == ANSWER
        assert (
            client.http("POST", PREDICT, gzip.compress(BODY[:4]) + gzip.compress(BODY[4:]), zipped) == ANSWER
        )
        assert client.http("POST", PREDICT, gzip.compress(BODY)[:-4], zipped)[0] == 400
    with serving(zoo, max_request_bytes=len(empty_lists), warmup=False) as client:
        assert client.http("POST", PREDICT, empty_lists)[0] == 413


@pytest.mark.parametrize("padding", [0, 200_000])
def test_a_run_ends_when_its_rest_client_goes(zoo, padding):
    with serving(zoo, max_pending_requests=1, rest_timeout=NEVER, warmup=False) as client:
        with connected(client.rest_port, post(signature_name="wait", inputs={}, padding="a" * padding)):
            eventually(lambda: client.predict("arrived")["count"] == 1)
            assert client.post(inputs=[2])[0] == 503
        eventually(lambda: client.post(inputs=[2])[0] == 200)


def test_a_cancelled_call_ends_and_leaves_the_others_running(zoo):
    with serving(zoo, warmup=False) as client:
        cancelled, other = (
            client.prediction.Predict.future(predict_request("wait"), NEVER) for _ in range(2)
        )
        eventually(lambda: client.outputs("arrived") == 2)
        cancelled.cancel()
        eventually(lambda: b'status="CANCELLED"' in client.server.metrics_page())
        client.predict("open")
        assert other.result().outputs["y"].float_val == [1]


def test_a_batch_ends_once_nobody_waits_for_it(zoo):
    def batch_threads():
        return [thread for thread in threading.enumerate() if thread.name == "tfless-batch"]

    eventually(lambda: not batch_threads())
    with serving(zoo, batching=Batching(2, 10_000_000), rest_timeout=NEVER, warmup=False) as client:
        endless = client.prediction.Predict.future(predict_request("spin", x=floats(-1)), NEVER)
        eventually(batch_threads)
        assert client.outputs("spin", [1]) == [1]
        endless.cancel()
        eventually(lambda: not batch_threads())
        eventually(lambda: b'status="CANCELLED"' in client.server.metrics_page())


def test_a_grpc_call_that_sends_nothing_makes_way(zoo):
    release = threading.Event()

    def no_request():
        release.wait(PATIENCE)
        yield from ()

    with serving(zoo, max_pending_requests=1, grpc_stall_timeout=1, warmup=False) as client:
        predict = client.channel.stream_unary("/tensorflow.serving.PredictionService/Predict")
        assert predict.future(no_request()).exception(PATIENCE / 2).code() == grpc.StatusCode.CANCELLED
        release.set()
        eventually(lambda: answers_by_grpc(client))


def test_a_silent_grpc_connection_is_dropped(zoo):
    with serving(zoo, grpc_stall_timeout=1, warmup=False) as client:
        assert answers_by_grpc(client)
        with connected(client.server.grpc_port) as silent:
            read_until_closed(silent)
        assert answers_by_grpc(client)

"""Concurrent requests: state, time limits, batches, and one request never holding up another."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from serving.harness import PATIENCE, eventually, floats, predict_request, serving, together

from tfless.serving.settings import Batching
from tfless.serving.thread_pool import ThreadPool

FULL_BATCHES = Batching(max_batch_size=4, batch_timeout_micros=10_000_000)
"""A batch runs when it is full, and in effect never before."""


@pytest.fixture(scope="module")
def batching(zoo):
    with serving(zoo, batching=FULL_BATCHES, rest_timeout=PATIENCE, warmup=False) as client:
        yield client


def test_concurrent_calls_lose_no_increment_and_are_not_batched(batching):
    def count(number):
        for _ in range(10):
            batching.outputs("add", [1]) if number % 2 else batching.predict("add", x=floats(1))

    together(count, range(32))
    assert batching.outputs("count") == 320
    # In a batch, each would be told the sum of all.
    assert [batching.outputs("add", [1]) for _ in range(2)] == [[321], [322]]


def test_requests_of_both_protocols_share_a_batch_and_get_their_own_rows(batching):
    def call(rows):
        if len(rows) == 1:
            return batching.outputs("with_batch_size", rows)
        return {key: x.tolist() for key, x in batching.predict("with_batch_size", x=floats(*rows)).items()}

    requests = [[1], [2, 3], [4], [[5, 6]], [[7, 8], [9, 10], [11, 12]]]
    assert together(call, requests) == [{"y": rows, "n": [4] * len(rows)} for rows in requests]


def test_what_does_not_fit_a_batch_runs_alone(batching):
    assert batching.outputs("with_batch_size", [1] * 5)["n"] == [5] * 5
    assert batching.outputs("float32", 3) == 3
    assert batching.outputs("total", [1, 2]) == 3
    assert together(lambda x: batching.outputs("positives", [x]), [1, -1, 2, -2]) == [[1], [], [2], []]
    assert batching.predict("with_batch_size", timeout=15, x=floats(1))["n"] == [1]


def test_an_output_as_long_as_its_batch_by_chance_is_not_shared_out(batching):
    rows = [[n, n + 1, n + 2, n + 3] for n in (0, 10, 20, 30)]
    assert together(lambda row: batching.outputs("column_sums", [row]), rows) == rows


def test_a_bad_request_does_not_spoil_its_batch(batching):
    replies = together(lambda s: batching.post(signature_name="numbers", inputs=[s]), ["1", "two", "3", "4"])
    assert [reply.get("outputs", status) for status, reply in replies] == [[1], 400, [3], [4]]


def test_an_endless_request_does_not_hold_up_its_batch(zoo):
    parameters = Batching(max_batch_size=4, batch_timeout_micros=10_000_000, num_batch_threads=1)
    with serving(zoo, batching=parameters, rest_timeout=PATIENCE, warmup=False) as client:
        endless = client.prediction.Predict.future(predict_request("spin", x=floats(-1)), PATIENCE)
        batcher = client.server.repository.models["m"].routes.servables[1].endpoint("spin")._batcher
        eventually(lambda: batcher._open)
        for values in [1, 2, 3], [4, 5, 6, 7]:
            assert together(lambda x: client.outputs("spin", [x]), values) == [[x] for x in values]
        assert not endless.done()


def test_batches_are_padded_to_an_allowed_size(zoo):
    with serving(zoo, batching=Batching(8, allowed_batch_sizes=(2, 8)), warmup=False) as client:
        assert client.outputs("with_batch_size", [1, 2, 3]) == {"y": [1, 2, 3], "n": [8] * 3}
        assert client.outputs("with_batch_size", [1, 2]) == {"y": [1, 2], "n": [2] * 2}


def test_a_full_batching_queue_refuses(zoo):
    parameters = Batching(3, 10_000_000, max_enqueued_batches=1)
    with serving(zoo, batching=parameters, warmup=False) as client:
        first = client.prediction.Predict.future(predict_request("float32", x=floats(1, 2)), PATIENCE)
        batcher = client.server.repository.models["m"].routes.servables[1].endpoint("float32")._batcher
        eventually(lambda: batcher._open)
        status, reply = client.post(signature_name="float32", inputs=[[1], [2]])
        assert (status, "max_enqueued_batches" in reply["error"]) == (503, True)
        assert client.outputs("float32", [2]) == [2]
        assert first.result().outputs["y"].float_val == [1, 2]


def test_time_limits_end_the_run(zoo):
    with serving(zoo, rest_timeout=0.3, max_pending_requests=1, warmup=False) as client:
        assert client.post(signature_name="spin", inputs=[-1])[0] == 504
        with pytest.raises(grpc.RpcError) as caught:
            client.predict("spin", timeout=0.3, x=floats(-1))
        assert caught.value.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        # There is room for one request, so these pass only once the runs have ended.
        eventually(lambda: client.post(inputs=[2])[0] == 200)
        request = predict_request(x=floats(2))
        eventually(lambda: client.prediction.Predict.future(request, PATIENCE).exception() is None)


def test_a_request_that_outlasts_the_drain_is_told(zoo):
    with ThreadPoolExecutor(1) as pool:
        with serving(zoo, warmup=False) as client:
            waiting = pool.submit(client.post, signature_name="wait", inputs={})
            eventually(lambda: client.outputs("arrived") == 1)
        assert waiting.result()[0] == 499


def test_quick_calls_get_past_many_blocked_ones():
    async def main():
        pool, release = ThreadPool(100), threading.Event()
        blocked = [pool.run(release.wait, PATIENCE) for _ in range(40)]
        assert await asyncio.gather(*(pool.run(abs, -n) for n in range(60))) == list(range(60))
        assert not any(x.done() for x in blocked)
        release.set()
        assert all(await asyncio.gather(*blocked))
        pool.close()

    asyncio.run(main())


def test_blocked_requests_hold_up_no_other_until_the_limit(zoo):
    with (
        serving(zoo, max_pending_requests=4, warmup=False) as client,
        ThreadPoolExecutor(4) as pool,
        client.connect() as stalled,
    ):
        stalled.request("POST", "/v1/models/m:predict", None, {"Content-Length": "15"})
        waiting = [pool.submit(client.outputs, "wait") for _ in range(3)]
        eventually(lambda: client.predict("arrived")["count"] == 3)
        assert client.outputs("", [2]) == [3]
        waiting.append(pool.submit(client.outputs, "wait"))
        eventually(lambda: client.predict("arrived")["count"] == 4)
        assert client.post(inputs=[2])[0] == 503
        assert client.http("GET", "/healthz")[0] == 200
        client.predict("open")
        assert [x.result() for x in waiting] == [1] * 4
        stalled.send(b'{"inputs": [2]}')
        assert json.load(stalled.getresponse()) == {"outputs": [3]}

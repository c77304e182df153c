"""Requests a second and latency of `tfless serve`, beside TensorFlow or with several workers.

    python benchmarks/serving.py MODEL                  beside TensorFlow behind the same HTTP stack
    python benchmarks/serving.py [MODEL] --workers 2    beside one process

MODEL is a SavedModel whose default signature takes serialized tf.Examples. Its `inputs.pkl`, which is
unpickled and so must be your own, maps names to inputs: `{"batch1": {"x": array}}`. Without MODEL, the model
is a chain of small string ops, whose time is mostly Python's.

Each server has its own processes. TensorFlow's is tfless's server with one function replaced: the call
of the signature goes to `tf.saved_model.load(MODEL).signatures["serving_default"]`. Clients keep their
connections open and send the next request once the last is answered. The servers take turns, and the round
with the median rate is reported.
"""

from __future__ import annotations

import argparse
import base64
import json
import multiprocessing
import pickle
import re
import selectors
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import tfless
from tfless import ops
from tfless.resources.cores import available_cores
from tfless.serving.server import Server
from tfless.serving.settings import ModelConfig, Settings
from tfless.serving.supervisor import Supervisor

HOST = "127.0.0.1"
_HEAD = re.compile(rb"HTTP/1.1 (\d+).*?content-length: (\d+).*?\r\n\r\n", re.DOTALL)


class Round(NamedTuple):
    rate: float
    p50: float
    p99: float
    answer: bytes


def serve(model: Path, engine: str, pipe: Connection) -> None:
    with Server(Settings([ModelConfig("model", model)], host=HOST, rest_port=0)) as server:
        if engine == "tensorflow":
            with server.repository.lease("model") as servable:
                servable.endpoint("").run_alone = tensorflow_signature(model)
        pipe.send(server.rest_port)
        pipe.recv()


def tensorflow_signature(model: Path) -> Any:
    import tensorflow as tf

    loaded = tf.saved_model.load(str(model))

    def run(inputs: dict[str, Any], deadline: float) -> dict[str, Any]:
        outputs = loaded.signatures["serving_default"](**{key: tf.constant(x) for key, x in inputs.items()})
        return {key: tensor.numpy() for key, tensor in outputs.items()}

    return run


@contextmanager
def started(model: Path, engine: str) -> Iterator[int]:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=serve, args=(model, engine, theirs), daemon=True)
    process.start()
    theirs.close()
    yield ours.recv()
    ours.send("stop")
    process.join()


@contextmanager
def started_workers(model: Path, workers: int) -> Iterator[int]:
    """As `tfless serve --workers` starts them. This process, which supervises them, sees no request."""
    load_model = partial(tfless.load, threads=max(1, available_cores() // workers))
    settings = Settings(
        [ModelConfig("model", model)], load_model=load_model, workers=workers, host=HOST, rest_port=0
    )
    with Supervisor(settings) as supervisor:
        yield supervisor.rest_port


def save_string_model(path: Path) -> dict[str, dict[str, Any]]:
    """Gives the inputs for it."""
    scope = tfless.Scope(tfless.Graph())
    x = text = ops.Placeholder(scope, dtype="string", shape=[None])
    for _ in range(50):
        bucket = ops.StringToHashBucketFast(scope, ops.StringJoin(scope, [text, x]), num_buckets=1 << 20)
        text = ops.AsString(scope, bucket)
    with tfless.Session(scope.graph) as session:
        tfless.save(path, session, tfless.Signature(session, {"x": x}, {"y": bucket}))
    return {"batch8": {"x": [b"word %d" % number for number in range(8)]}}


def http_request(inputs: dict[str, Any]) -> bytes:
    (examples,) = inputs.values()
    body = json.dumps({"instances": [{"b64": base64.b64encode(x).decode()} for x in examples]})
    head = f"POST /v1/models/model:predict HTTP/1.1\r\nHost: {HOST}\r\nContent-Length: {len(body)}\r\n\r\n"
    return (head + body).encode()


def load(port: int, request: bytes, clients: int, seconds: float) -> Round:
    """Bare sockets, so that the clients take as little of the machine as they can."""
    latencies, answer = [], b""
    with selectors.DefaultSelector() as selector:

        def connect() -> None:
            sent, connection = time.perf_counter(), socket.create_connection((HOST, port))
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            selector.register(connection, selectors.EVENT_READ, [connection, sent, b""])
            connection.sendall(request)

        start = time.perf_counter()
        for _ in range(clients):
            connect()
        while selector.get_map():
            for key, _ in selector.select():
                connection, sent, received = key.data
                if not (more := connection.recv(1 << 20)):
                    raise ConnectionError("the server closed a connection")
                key.data[2] = received = received + more
                if not (head := _HEAD.match(received)) or len(received) < head.end() + int(head[2]):
                    continue
                now, answer = time.perf_counter(), received[head.end() :]
                if head[1] != b"200":
                    raise RuntimeError(answer.decode())
                latencies.append(now - sent)
                goes_on = now - start < seconds
                if goes_on and b"connection: close" not in head[0]:
                    key.data[1:] = now, b""
                    connection.sendall(request)
                    continue
                selector.unregister(connection)
                connection.close()
                if goes_on:
                    connect()
    rate = len(latencies) / (time.perf_counter() - start)
    return Round(rate, *np.percentile(latencies, [50, 99]) * 1e3, answer)


def compare(ports: dict[str, int], cases: dict[str, Any], options: argparse.Namespace) -> None:
    """The last server is the baseline."""
    print("inputs     clients server        req/s   p50 ms   p99 ms  ratio")
    for name in [options.only] if options.only else cases:
        request = http_request(cases[name])
        answers = [json.loads(load(port, request, 4, 1).answer)["predictions"] for port in ports.values()]
        np.testing.assert_allclose(*answers, rtol=1e-4, atol=1e-6)
        for clients in options.clients:
            turns = [
                [load(port, request, clients, options.seconds) for port in ports.values()]
                for _ in range(options.rounds)
            ]
            medians = [sorted(rounds)[len(rounds) // 2] for rounds in zip(*turns)]
            for server, (rate, p50, p99, _) in zip(ports, medians):
                figures = f"{rate:8.0f} {p50:8.2f} {p99:8.2f} {rate / medians[-1].rate:6.2f}"
                print(f"{name:10} {clients:7} {server:10} {figures}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path, nargs="?")
    parser.add_argument("--workers", type=int, default=1, help="compare so many workers with one process")
    parser.add_argument("--clients", type=int, nargs="+", default=[1, 8, 32])
    parser.add_argument("--seconds", type=float, default=2, help="of one round")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", help="the name of one set of inputs")
    options = parser.parse_args()
    with ExitStack() as stack:
        if options.model:
            model = options.model.absolute()
            cases = pickle.loads((model / "inputs.pkl").read_bytes())
        else:
            model = Path(stack.enter_context(tempfile.TemporaryDirectory()), "model")
            cases = save_string_model(model)
        if options.workers > 1:
            servers = {
                f"{options.workers} workers": started_workers(model, options.workers),
                "1 process": started(model, "tfless"),
            }
        else:
            servers = {engine: started(model, engine) for engine in ("tfless", "tensorflow")}
        compare({name: stack.enter_context(server) for name, server in servers.items()}, cases, options)


if __name__ == "__main__":
    main()

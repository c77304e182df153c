"""`--workers`: several processes behind the same ports."""

import http.client
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import grpc
import pytest
from serving.harness import (
    HOST,
    PATIENCE,
    Client,
    eventually,
    floats,
    free_ports,
    is_listening,
    open_channel,
    predict_request,
    save_adder,
    serving,
)
from tensorflow_serving.apis.model_management_pb2 import ReloadConfigRequest

import tfless
from tfless import errors, ops
from tfless.serving.settings import METRICS_PATH, ModelConfig, Settings
from tfless.serving.statuses import AVAILABLE, END, LOADING, UNLOADING, Status, merge_versions
from tfless.serving.supervisor import Supervisor

ANSWERED = ':tensorflow:serving:request_count{model_name="m",status="OK"}'
FAILED = Status("END", "DATA_LOSS", "damaged")
MOST_REQUESTS = 20_000


@contextmanager
def two_workers(path, **options):
    defaults = {"host": HOST, "rest_port": 0, "grpc_port": 0, "version_poll_interval": 0.1, "warmup_time": 0}
    settings = Settings([ModelConfig("m", path)], workers=2, **defaults | options)
    with Supervisor(settings) as supervisor, open_channel(supervisor.grpc_port) as channel:
        yield Client(supervisor.rest_port, channel, supervisor)
    assert all(child.process.returncode == 0 for child in supervisor._children)


def metric(client, name):
    lines = client.http("GET", METRICS_PATH)[1].decode().splitlines()
    return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(f"{name} "))


def kill_oldest(client):
    process = client.server._children[0].process
    process.kill()
    process.wait()


def wait_for_replacement(client, exits):
    eventually(lambda: metric(client, "tfless_worker_exits_total") == exits)
    eventually(lambda: metric(client, "tfless_workers") == 2)


class Load:
    """Clients that each send one request after another, and check every answer."""

    def __init__(self, client):
        self.client, self.stop = client, threading.Event()

    def run(self, send):
        """Gives the number of answers, and when each lost request was sent."""
        answered, lost = 0, []
        for number in range(MOST_REQUESTS):
            sent_at = time.monotonic()
            try:
                assert send(number) == [number + 1]
                answered += 1
            except (ConnectionError, http.client.IncompleteRead, grpc.RpcError):
                lost.append(sent_at)
            if self.stop.wait(0.01):
                break
        return answered, lost

    def with_new_connections(self):
        return self.run(lambda number: self.client.outputs("", [number]))

    def with_one_connection(self):
        def send(number):
            try:
                connection.request("POST", "/v1/models/m:predict", json.dumps({"inputs": [number]}))
                return json.load(connection.getresponse())["outputs"]
            except (ConnectionError, http.client.IncompleteRead):
                connection.close()
                raise

        with self.client.connect() as connection:
            return self.run(send)

    def with_grpc(self):
        def send(number):
            reply = stub.Predict(predict_request(x=floats(number)), PATIENCE, wait_for_ready=True)
            return list(reply.outputs["y"].float_val)

        with open_channel(self.client.server.grpc_port) as channel:
            stub = Client(None, channel).prediction
            return self.run(send)


def test_killing_a_worker_under_load_loses_only_its_requests_in_flight(tmp_path):
    def is_balanced():
        reports = [child.report for child in client.server._children]
        return [x and x.busy_connections for x in reports] == [2, 2]

    with two_workers(save_adder(tmp_path / "m", 1)) as client, ThreadPoolExecutor(8) as pool:
        load = Load(client)
        try:
            lasting = [pool.submit(load.with_one_connection) for _ in range(4)]
            fresh = [pool.submit(load.with_new_connections) for _ in range(2)]
            calls = [pool.submit(load.with_grpc) for _ in range(2)]
            eventually(is_balanced)
            counted = metric(client, ANSWERED)
            kill_oldest(client)
            died_at = time.monotonic()
            assert metric(client, ANSWERED) >= counted > 0
            wait_for_replacement(client, exits=1)
            eventually(is_balanced)
        finally:
            load.stop.set()
        # A client learns that its connection is dead from one request, and then connects again.
        assert sorted(len(x.result()[1]) for x in lasting) == [0, 0, 1, 1]
        assert all(len(x.result()[1]) <= 1 for x in fresh + calls)
        assert all(sent_at < died_at for x in fresh for sent_at in x.result()[1])
        assert all(x.result()[0] > 0 for x in lasting + fresh + calls)

        counted = metric(client, ANSWERED)
        for number in range(20):
            assert client.outputs("", [number]) == [number + 1]
        assert metric(client, ANSWERED) == counted + 20


def answers_of_each(client, name):
    """What the model gives for 0 in each worker, asked while the other is paused."""
    answers = []
    for child in client.server._children:
        child.process.send_signal(signal.SIGSTOP)
        try:
            os.waitpid(child.process.pid, os.WUNTRACED)
            answers.append(client.outputs("", [0], name))
        finally:
            child.process.send_signal(signal.SIGCONT)
    return answers


def test_a_reload_reaches_every_worker_and_a_replacement_serves_what_the_others_do(tmp_path):
    save_adder(tmp_path / "m/1", 1)
    save_adder(tmp_path / "other/5", 5)
    with two_workers(tmp_path / "m", allow_reload=True, version_poll_interval=0) as client:
        request = ReloadConfigRequest()
        request.config.model_config_list.config.add(name="other", base_path=str(tmp_path / "other"))
        client.models.HandleReloadConfigRequest(request, PATIENCE)
        assert answers_of_each(client, "other") == [[5], [5]]
        save_adder(tmp_path / "other/6", 6)
        kill_oldest(client)
        wait_for_replacement(client, exits=1)
        assert answers_of_each(client, "other") == [[5], [5]]


def test_a_replacement_that_lacks_a_model_takes_no_requests(tmp_path, caplog):
    save_adder(tmp_path / "1", 1)
    with two_workers(tmp_path) as client:
        shutil.rmtree(tmp_path / "1")
        kill_oldest(client)
        eventually(lambda: "takes no requests until it has loaded ['m']" in caplog.text)
        assert metric(client, "tfless_workers") == 1
        assert [client.outputs("", [0]) for _ in range(20)] == [[1]] * 20
        save_adder(tmp_path / "2", 2)
        wait_for_replacement(client, exits=1)
        eventually(lambda: client.states().get(2) == "AVAILABLE")
        assert answers_of_each(client, "m/versions/2") == [[2], [2]]


def test_a_replacement_that_fails_to_load_is_replaced_in_turn(tmp_path, caplog):
    graph = save_adder(tmp_path / "1", 1) / "saved_model.pb"
    with two_workers(tmp_path, version_poll_interval=0) as client:
        whole = graph.read_bytes()
        graph.write_bytes(b"damaged")
        kill_oldest(client)
        eventually(lambda: "it failed to load 'm'" in caplog.text)
        graph.write_bytes(whole)
        wait_for_replacement(client, exits=2)
        assert answers_of_each(client, "m") == [[1], [1]]


def save_with_second_signature(path, compute):
    scope = tfless.Scope(tfless.Graph())
    x = ops.Placeholder(scope, dtype="float32", shape=[])
    y = compute(scope, x)
    with tfless.Session(scope.graph) as session:
        session.initialize()
        signatures = {"serving_default": x + 1, "second": y}
        tfless.save(
            path,
            session,
            {key: tfless.Signature(session, {"x": x}, {"y": y}) for key, y in signatures.items()},
        )
    return path


def test_a_model_that_changes_its_state_is_refused_without_retries(tmp_path):
    def add_up(scope, x):
        added = tfless.Variable(scope, 0.0, "float32").assign_add(x)
        return ops.Identity(scope.with_control_dependencies([added]), x)

    save_with_second_signature(tmp_path / "1", add_up)
    refusal = pytest.raises(errors.FailedPreconditionError, match="'second' changes the model's state")
    with refusal, two_workers(tmp_path):
        pass


def test_random_numbers_are_not_state(tmp_path):
    def noisy(scope, x):
        return x + ops.RandomUniform(scope, scope.constant([1], "int32"), dtype="float32")

    with serving(save_with_second_signature(tmp_path / "m", noisy), workers=2) as client:
        assert 5 <= client.outputs("second", 5)[0] <= 6


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_workers_finish_their_requests_and_end_with_the_command(tmp_path, ending):
    grpc_port, rest_port = free_ports()
    flags = ["--workers=2", f"--port={grpc_port}", f"--rest_api_port={rest_port}"]
    command = [sys.executable, "-m", "tfless", "serve", save_adder(tmp_path / "m", 1), *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, process_group=0, **pipes) as process, ExitStack() as stack:
        stack.callback(process.kill)
        assert "curl" in list(itertools.islice(process.stdout, 3))[2]
        slow = stack.enter_context(Client(rest_port, stack.enter_context(open_channel(grpc_port))).connect())
        body = b'{"inputs": [5]}'
        slow.request(
            "POST", "/v1/models/m:predict", None, {"Content-Length": len(body), "Expect": "100-continue"}
        )
        assert slow.sock.recv(100).startswith(b"HTTP/1.1 100")
        if ending == signal.SIGINT:
            os.killpg(process.pid, ending)  # as a terminal does
        else:
            process.kill()
        eventually(lambda: not is_listening(rest_port) and not is_listening(grpc_port))
        slow.send(body)
        assert json.load(slow.getresponse()) == {"outputs": [6]}
        _, log = process.communicate(timeout=PATIENCE)  # the pipes close when the last worker has gone
        assert process.returncode == (0 if ending == signal.SIGINT else -ending)
        assert all(" INFO " in line for line in log.splitlines())


def test_workers_do_not_share_the_port_of_another_server(tmp_path):
    model = save_adder(tmp_path / "m", 1)
    with serving(model, workers=2) as other:
        refusal = pytest.raises(errors.UnavailableError, match="cannot listen")
        with refusal, two_workers(model, grpc_port=other.server.grpc_port):
            pass


@pytest.mark.parametrize(
    ("first", "second", "whole"),
    [
        (AVAILABLE, AVAILABLE, AVAILABLE),
        (AVAILABLE, None, LOADING),
        (AVAILABLE, LOADING, LOADING),
        (AVAILABLE, FAILED, FAILED),
        (END, AVAILABLE, AVAILABLE),
        (END, UNLOADING, UNLOADING),
        (END, None, END),
    ],
)
def test_a_version_is_available_once_every_worker_has_it(first, second, whole):
    assert merge_versions([{1: first}, {1: second} if second else {}]) == {1: whole}

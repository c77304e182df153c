"""`tfless serve` as a process, and its flags."""

import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving.harness import (
    HOST,
    ODD_NAME,
    PATIENCE,
    Client,
    eventually,
    floats,
    open_channel,
    save_adder,
    serving,
)

from tfless import cli
from tfless.serving.samples import curl_line
from tfless.serving.settings import Batching, ModelConfig

serve_module = sys.modules["tfless.cli.serve"]


def free_ports():
    with socket.create_server((HOST, 0)) as first, socket.create_server((HOST, 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


def in_shell(line):
    assert line.isascii() and line.isprintable()
    environment = os.environ | {"no_proxy": HOST}
    return json.loads(subprocess.check_output(line, shell=True, timeout=PATIENCE, env=environment))


def test_it_prints_a_curl_line_that_works_and_drains_on_sigterm(tmp_path):
    grpc_port, rest_port = free_ports()
    model = save_adder(tmp_path / ODD_NAME.replace("/", "") / "7", 2, ODD_NAME, ODD_NAME)
    flags = [f"--port={grpc_port}", f"--rest_api_port={rest_port}", "--enable_batching=true"]
    (parameters := tmp_path / "batching").write_text("batch_timeout_micros { value: 1000 }")
    command = [
        sys.executable,
        "-m",
        "tfless",
        "serve",
        model,
        *flags,
        f"--batching_parameters_file={parameters}",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            lines = [process.stdout.readline().strip() for _ in range(3)]
            assert lines[:2] == [f"gRPC on {HOST}:{grpc_port}", f"REST on http://{HOST}:{rest_port}; try"]
            assert in_shell(lines[2]) == {"outputs": [2]}
            with open_channel(grpc_port) as channel, (client := Client(rest_port, channel)).connect() as slow:
                name = model.parent.name
                assert client.predict(ODD_NAME, name=name, **{ODD_NAME: floats(1)})["y"] == [3]
                body = json.dumps({"signature_name": ODD_NAME, "inputs": [5]}).encode()
                path = lines[2].rpartition(str(rest_port))[2]
                slow.request("POST", path, None, {"Content-Length": str(len(body))})
                assert client.http("GET", "/healthz")[0] == 200
                process.send_signal(signal.SIGTERM)
                eventually(lambda: not is_listening(rest_port))
                slow.send(body)
                assert json.load(slow.getresponse()) == {"outputs": [7]}
            assert process.wait(PATIENCE) == 0
            log = process.stderr.read().splitlines()
            assert "loaded version 7" in log[0]
            assert len(log) == 2 and all(line.isprintable() for line in log)
        finally:
            process.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def test_a_grpc_call_in_progress_finishes_in_the_drain(zoo):
    with ThreadPoolExecutor(2) as pool, serving(zoo, drain_timeout=PATIENCE, warmup=False) as client:
        with client.server.repository.lease("m") as servable:
            opener = servable.endpoint("open")
        waiting = pool.submit(client.predict, "wait")
        eventually(lambda: client.outputs("arrived") == 1)
        stopping = pool.submit(client.server.__exit__)
        eventually(lambda: not is_listening(client.rest_port))
        opener.run({}, float("inf"))
        assert waiting.result()["y"] == 1
        stopping.result()


@pytest.mark.parametrize(
    "key", ["serving_default", "pair", "picture", "png", "regress", "count", "bool", "int8"]
)
def test_the_curl_line_fits_the_signature(client, monkeypatch, key):
    with client.server.repository.lease("m") as servable:
        monkeypatch.setattr(servable, "endpoints", {key: servable.endpoints[key]})
        line = curl_line(servable, f"http://{HOST}:{client.rest_port}")
    assert len(line) < 300
    assert list(in_shell(line)) == ["outputs"]


def test_the_curl_line_for_a_large_input_keeps_names_as_text(tmp_path, monkeypatch):
    monkeypatch.setattr("tfless.serving.samples._MOST_SPELLED_OUT", 0)
    config = ModelConfig(ODD_NAME, save_adder(tmp_path / "model", 2, ODD_NAME, ODD_NAME))
    with serving(models=[config]) as client, client.server.repository.lease(ODD_NAME) as servable:
        line = curl_line(servable, f"http://{HOST}:{client.rest_port}")
        assert (line.split()[0], in_shell(line)) == ("python3", {"outputs": [2]})


def settings_of(monkeypatch, *arguments):
    found = []
    monkeypatch.setattr(serve_module, "_run", lambda settings, must_load: found.append(settings))
    with pytest.raises(SystemExit) as caught:
        cli.main(["serve", *arguments])
    assert caught.value.code == 0
    return found[0]


def test_the_defaults_are_closed(monkeypatch):
    settings = settings_of(monkeypatch, "/models/words/")
    assert (settings.host, settings.allow_reload, settings.allow_cors) == ("127.0.0.1", False, False)
    assert (settings.grpc_port, settings.rest_port, settings.models[0].name) == (8500, 8501, "words")


def test_servings_flags(monkeypatch, tmp_path, capsys):
    (monitoring := tmp_path / "monitoring").write_text("prometheus_config { enable: true, path: '/metrics' }")
    flags = f"""--model_base_path=/models/a --port 9000 --enable_batching --enable_model_warmup=false
        --rest_api_timeout_in_ms=5000 --monitoring_config_file={monitoring} --ssl_config_file=
        --tensorflow_intra_op_parallelism=2 --tensorflow_inter_op_parallelism=2 --saved_model_tags=serve
        --file_system_poll_wait_seconds=-1 --grpc_channel_arguments=grpc.a=1,grpc.b=c"""
    settings = settings_of(monkeypatch, *flags.split())
    assert (settings.models[0].name, settings.grpc_port, settings.rest_port) == ("default", 9000, None)
    assert (settings.batching, settings.warmup, settings.rest_timeout) == (Batching(), False, 5)
    assert (settings.metrics_path, settings.ssl_config_file) == ("/metrics", None)
    assert settings.grpc_options == [("grpc.a", 1), ("grpc.b", "c")]
    assert settings.load_model.keywords["threads"] == 2
    assert "--tensorflow_inter_op_parallelism has no effect" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("{0} --platform_config_file=x", "the flag --platform_config_file is not supported"),
        ("{0} --batching_parameters_file=x", "needs --enable_batching"),
        ("{0} --model_base_path={0}", "either MODEL"),
        ("--model_base_path=s3://models", "not a local path"),
        ("--model_config_file={0}/absent", "absent"),
        ("{0}", "neither a saved_model.pb nor numbered folders"),
    ],
)
def test_wrong_command_lines(tmp_path, capsys, arguments, words):
    ports = ["--port=0", f"--rest_api_port={free_ports()[0]}"]
    with pytest.raises(SystemExit) as caught:
        cli.main(["serve", *arguments.format(tmp_path).split(), *ports])
    assert caught.value.code == 1
    assert words in capsys.readouterr().err

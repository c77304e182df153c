"""`tfless serve` as a process, and its flags."""

import json
import os
import signal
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
    free_ports,
    is_listening,
    open_channel,
    save_adder,
    serving,
)

from tfless import cli
from tfless.serving.samples import curl_line
from tfless.serving.settings import NO_TIME_LIMIT, Batching, ModelConfig

serve_module = sys.modules["tfless.cli.serve"]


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
    monkeypatch.setattr(serve_module, "_run", lambda settings: found.append(settings))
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


EVERY_FLAG = """
    port=8500 grpc_socket_path= rest_api_port=8501 rest_api_num_threads=8 rest_api_timeout_in_ms=0
    rest_api_enable_cors_support=false enable_batching=true allow_version_labels_for_unavailable_models=true
    batching_parameters_file= enable_per_model_batching_parameters=true model_config_file=
    model_config_file_poll_wait_seconds=0 model_name=a model_base_path=/a num_load_threads=0
    num_unload_threads=0 max_num_load_retries=5 load_retry_interval_micros=-1 file_system_poll_wait_seconds=1
    flush_filesystem_caches=true tensorflow_session_parallelism=3 tensorflow_session_config_file=
    tensorflow_intra_op_parallelism=0 tensorflow_inter_op_parallelism=0 use_alts_credentials=false
    ssl_config_file= platform_config_file= per_process_gpu_memory_fraction=0.000000 saved_model_tags=serve
    grpc_channel_arguments= grpc_max_threads=8 enable_model_warmup=true num_request_iterations_for_warmup=0
    version=false monitoring_config_file= remove_unused_fields_from_bundle_metagraph=true
    prefer_tflite_model=false num_tflite_pools=2 num_tflite_interpreters_per_pool=1
    enable_signature_method_name_check=false xla_cpu_compilation_enabled=true xla_gpu_compilation_enabled=0
    enable_profiler=False thread_pool_factory_config_file= mixed_precision= skip_initialize_tpu=true
    enable_grpc_healthcheck_service=false enable_serialization_as_tensor_content=true
"""


def test_all_48_flags_of_serving_are_taken(monkeypatch):
    flags = {f"--{flag}" for flag in EVERY_FLAG.split()}
    assert len(flags) == 48
    settings = settings_of(monkeypatch, *sorted(flags))
    assert (settings.per_model_batching, settings.outputs_as_tensor_content) == (True, True)
    assert (settings.grpc_health, settings.rest_timeout) == (False, NO_TIME_LIMIT)
    assert (settings.load_model.keywords["threads"], settings.warmup_iterations) == (3, 1)


def test_the_last_of_a_repeated_flag_counts(monkeypatch):
    flags = "--host=0.0.0.0 --model_name=a --use_alts_credentials --model_base_path=/a --grpc_max_threads 4"
    settings = settings_of(
        monkeypatch, *flags.split(), f"--host={HOST}", "--model_name=", "--use_alts_credentials=0"
    )
    assert (settings.host, settings.models[0].name) == (HOST, "default")


def test_tls_is_not_bypassed_by_a_rest_port_that_nobody_asked_for(monkeypatch):
    assert settings_of(monkeypatch, "/a", "--ssl_config_file=/b").rest_port is None
    assert settings_of(monkeypatch, "/a", "--ssl_config_file=/b", "--rest_api_port=80").rest_port == 80


@pytest.mark.parametrize(
    ("flags", "want"), [("--workers=3", 2), ("--workers=9", 1), ("--workers=3 --threads=5", 5)]
)
def test_workers_share_the_cores(monkeypatch, flags, want):
    monkeypatch.setattr(serve_module, "available_cores", lambda: 8)
    assert settings_of(monkeypatch, "/a", *flags.split()).load_model.keywords["threads"] == want


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("{0} --platform_config_file=x", "the flag --platform_config_file is not supported: tfless has"),
        ("{0} --per_process_gpu_memory_fraction=0.5", "CPU only"),
        ("{0} --use_alts_credentials", "no ALTS"),
        ("{0} --mixed_precision bfloat16", "own dtypes"),
        ("{0} --platform", "there is no flag --platform"),
        ("{0} --workers=2 --grpc_socket_path={0}/socket", "cannot share a Unix socket"),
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

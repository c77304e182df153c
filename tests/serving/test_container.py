"""The container's entry point, run outside one."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from serving.harness import HOST, PATIENCE, Client, floats, free_ports, open_channel, save_adder

ROOT = Path(__file__).parents[2]
(INSTALLED,) = json.loads(re.search("^ENTRYPOINT (.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1])
ENTRY_POINT = ROOT / "docker" / Path(INSTALLED).name


def environment(folder, tfless, **variables):
    """The image's commands are on the path, and `tfless` is this shell command."""
    (script := folder / "tfless").write_text(f"#!/bin/sh\n{tfless}\n")
    script.chmod(0o755)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("MODEL_")}
    return inherited | {"PATH": f"{folder}:{ENTRY_POINT.parent}"} | variables


@pytest.mark.parametrize(
    ("variables", "name", "path"),
    [({}, "model", "/models/model"), ({"MODEL_NAME": "a *", "MODEL_BASE_PATH": "/b $c"}, "a *", "/b $c/a *")],
)
def test_the_command_line(tmp_path, variables, name, path):
    env = environment(tmp_path, "printf '%s\\n' \"$@\"", **variables)
    printed = subprocess.check_output([ENTRY_POINT, "--ssl_config_file=d e"], env=env, text=True)
    ports = ["--host=0.0.0.0", "--port=8500", "--rest_api_port=8501"]
    model = [f"--model_name={name}", f"--model_base_path={path}"]
    assert printed.splitlines() == ["serve", *ports, *model, "--ssl_config_file=d e"]


def test_it_serves_and_hands_sigterm_to_the_server(tmp_path):
    save_adder(tmp_path / "models/taxi/3", 3)
    variables = {"MODEL_NAME": "taxi", "MODEL_BASE_PATH": str(tmp_path / "models")}
    env = environment(tmp_path, f'exec "{sys.executable}" -m tfless "$@"', **variables)
    grpc_port, rest_port = free_ports()
    command = [ENTRY_POINT, f"--host={HOST}", f"--port={grpc_port}", f"--rest_api_port={rest_port}"]
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == f"gRPC on {HOST}:{grpc_port}\n"
            with open_channel(grpc_port) as channel:
                client = Client(rest_port, channel)
                assert client.outputs("", [1], "taxi") == [4]
                assert client.predict(name="taxi", x=floats(2))["y"] == [5]
            process.terminate()
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()

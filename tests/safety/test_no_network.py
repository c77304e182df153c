"""Loading and running open no socket, in Python or in any native library."""

import os
import select
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tfless
from tfless import ops

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("cc"), reason="needs LD_PRELOAD and a C compiler"
)

RUN_IN_EVERY_MODE = """
import sys, tfless

for mode in ("never", "python", "always", "auto"):
    with tfless.load(sys.argv[1], compile=mode) as model:
        assert all(model(x=[[1.0] * 64] * 512, n=1000)["trips"] == 1000 for _ in range(3))
assert {"tfless.backends.dense.cpu.executable", "llvmlite"} <= set(sys.modules), "a compiler did not run"
"""


@pytest.fixture(scope="module")
def observed(tmp_path_factory):
    """The environment of a process whose network calls are reported and refused."""
    library = tmp_path_factory.mktemp("observer") / "refuse_sockets.so"
    source = Path(__file__).with_name("refuse_sockets.c")
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
    return {**os.environ, "LD_PRELOAD": str(library)}


def python(script, argument, environment):
    return subprocess.run(
        [sys.executable, "-c", script, str(argument)], env=environment, capture_output=True, text=True
    )


def test_the_observer_sees_and_stops_a_connection(observed):
    connect = "import socket, sys; socket.socket().connect(('127.0.0.1', int(sys.argv[1])))"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert "network call: socket" in python(connect, port, observed).stderr
        assert not select.select([listener], [], [], 0)[0]
        assert python(connect, port, os.environ).returncode == 0
        assert select.select([listener], [], [], 60)[0]


def test_loading_and_running_use_no_network(observed, tmp_path):
    scope = tfless.Scope(graph := tfless.Graph())
    x, n = ops.Placeholder(scope, "float32", shape=[None, 64]), ops.Placeholder(scope, "int32", shape=[])
    weights = tfless.Variable(scope, np.eye(64, dtype=np.float32))
    y = ops.Softmax(scope, ops.Erf(scope, ops.MatMul(scope, x, weights)))
    (trips,) = tfless.while_loop(scope, lambda i: i < n, lambda i: [i + 1], [0])
    with tfless.Session(graph) as session:
        session.initialize()
        serve = tfless.Signature(session, {"x": x, "n": n}, {"y": y, "trips": trips})
        tfless.save(tmp_path / "model", session, {"serving_default": serve})
    ended = python(RUN_IN_EVERY_MODE, tmp_path / "model", observed)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")

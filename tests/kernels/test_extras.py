import json
import re
import sys
import tomllib
from pathlib import Path

import pytest
import tensorflow as tf

import tfless
from inspecting import output_of
from scoring_models import tfless_command
from tfless import errors
from tfless.kernels.extras import MODULES
from tfless.kernels.registry import all_kernels


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    module, spec = tf.Module(), tf.TensorSpec([], tf.float32)
    module.count = tf.Variable(0)

    def special(x):
        module.count.assign_add(1)
        return tf.cond(x > 0, lambda: tf.math.ndtri(x), lambda: x)

    functions = {"special": special, "plain": lambda x: module.count + 0}
    path = tmp_path_factory.mktemp("model")
    tf.saved_model.save(module, str(path), {key: tf.function(f, [spec]) for key, f in functions.items()})
    return path


def test_a_run_that_needs_a_missing_extra_does_not_start(model_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy", None)
    signatures = tfless.load(model_path).signatures
    with pytest.raises(errors.UnimplementedError, match=re.escape("Ndtri: pip install 'tfless[science]'")):
        signatures["special"](x=0.5)
    assert signatures["plain"](x=0.5) == {"output_0": 0}


def test_show_names_the_missing_extra_of_each_signature(model_path, monkeypatch):
    assert "pip install" not in output_of("show", model_path)
    monkeypatch.setitem(sys.modules, "scipy", None)
    (graph,) = json.loads(tfless_command("show", "--json", model_path).out)["graphs"]
    missing = {key: x["missing_extras"] for key, x in graph["signatures"].items()}
    assert missing == {"special": {"science": ["Ndtri"]}, "plain": {}}
    status, text, _ = tfless_command("show", model_path, "--signature", "special")
    assert status == 1 and "pip install 'tfless[science]'" in text and "To run it" not in text


def test_every_extra_that_a_kernel_names_can_be_installed():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    for extra in {entry.extra for entry in all_kernels().values()} - {None}:
        required = {re.match(r"[\w-]+", line)[0] for line in project["optional-dependencies"][extra]}
        assert set(MODULES[extra]) <= required

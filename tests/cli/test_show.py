import json
import shlex
import shutil
import subprocess

import pytest
import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

import tfless
from inspecting import (
    HOSTILE,
    SENTIMENT,
    SPELT_OUT,
    frozen,
    is_plain_text,
    output_of,
    saved,
    v1,
    with_hostile_names,
    with_unknown_op,
)
from scoring_models import tfless_command
from tfless.inspection.file_ops import _USES
from tfless.ir.op_defs import op_def
from tfless.passes.support import is_supported


def shown(*arguments, status=0):
    ended = tfless_command("show", "--json", *arguments)
    assert ended.status == status, ended.err
    (graph,) = json.loads(ended.out)["graphs"]
    return graph


def doubling():
    x = v1.placeholder(tf.float32, [None], "x")
    return {"x": x}, {"y": x * v1.get_variable("factor", initializer=2.0)}


def test_the_example_in_full():
    graph, words = shown(SENTIMENT), (SENTIMENT / "assets/words.txt").read_text()
    signature = graph["signatures"]["serving_default"]
    assert {key: (x["dtype"], x["shape"]) for key, x in signature["outputs"].items()} == {
        "label": ("string", [None]),
        "score": ("float32", [None]),
    }
    assert (signature["missing_ops"], signature["file_ops"]) == ([], [])
    assert {x["op"] for x in graph["loading"]["file_ops"]} == {"InitializeTableFromTextFileV2", "RestoreV2"}
    assert {"name": "gates", "dtype": "float32", "shape": [24, 32]} in graph["variables"]
    assert [table["size"] for table in graph["tables"]] == [len(words.split())]
    assert graph["assets"] == [{"name": "words.txt", "bytes": len(words), "problem": None}]
    assert graph["ops"]["MatMul"] == 3
    text = output_of("show", SENTIMENT)
    assert f"{len(words.split())} keys" in text and signature["command"] in text


def test_it_runs_nothing(monkeypatch):
    monkeypatch.setattr(tfless.Session, "__init__", None)
    assert "serving_default" in output_of("show", SENTIMENT)


def test_table_sizes_from_constants_and_from_the_checkpoint(tmp_path):
    module = tf.Module()
    module.fixed = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["a", "b"], [1, 2]), 0)
    module.growing = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)
    module.growing.insert(list("abcde"), tf.range(5, dtype=tf.int64))
    module.dense = tf.lookup.experimental.DenseHashTable(tf.int64, tf.int64, 0, -1, -2, 8)
    tf.saved_model.save(module, str(tmp_path))
    sizes = {(x["keys"], x["mutable"]): x["size"] for x in shown(tmp_path)["tables"]}
    assert sizes == {("string", False): 2, ("string", True): 5, ("int64", True): None}


def test_an_asset_that_links_out_is_not_read(tmp_path):
    model = shutil.copytree(SENTIMENT, tmp_path / "model")
    (model / "assets/words.txt").rename(tmp_path / "outside.txt")
    (model / "assets/words.txt").symlink_to(tmp_path / "outside.txt")
    graph = shown(model)
    assert graph["assets"] == [{"name": "words.txt", "bytes": None, "problem": "outside the model's folder"}]
    assert graph["tables"][0]["size"] is None


def test_missing_ops_and_file_ops_are_each_signatures_own(tmp_path):
    module, spec = tf.Module(), tf.TensorSpec([], tf.string)
    functions = {
        "plain": lambda x: tf.strings.length(x),
        "reads": lambda x: tf.function(lambda path: tf.io.read_file(path))(x),
        "saves": lambda x: (tf.raw_ops.Save(filename=x, tensor_names=["x"], data=[x]), x)[1],
    }
    tf.saved_model.save(module, str(tmp_path), {key: tf.function(f, [spec]) for key, f in functions.items()})
    signatures = shown(tmp_path, status=1)["signatures"]
    assert {
        key: (x["missing_ops"], [use["op"] for use in x["file_ops"]]) for key, x in signatures.items()
    } == {
        "plain": ([], []),
        "reads": ([], ["ReadFile"]),
        "saves": (["Save"], ["Save"]),
    }
    assert list(shown(tmp_path, "--signature_def", "reads")["signatures"]) == ["reads"]
    assert "no signature 'other'" in tfless_command("show", tmp_path, "--signature", "other").err


def test_every_file_op_that_tfless_runs_has_its_paths_marked():
    take_paths_from_a_queue = {"ReaderReadV2", "ReaderReadUpToV2"}
    for op, use in _USES.items():
        assert bool(use.inputs) == (is_supported(op) and op not in take_paths_from_a_queue), op
        assert all(op_def(op).inputs[place].dtype == object for place in use.inputs), op


def test_an_unknown_op_is_listed(tmp_path):
    status, out, err = tfless_command("show", with_unknown_op(tmp_path / "graph.pb"))
    assert status == 1 and "missing ops: Sharpen" in out and "Sharpen" in err


def test_features_of_examples(tmp_path):
    def build():
        records = v1.placeholder(tf.string, [None])
        return {"examples": records}, tf.io.parse_example(
            records, {"age": tf.io.FixedLenFeature([2], tf.int64)}
        )

    inputs = shown(saved(tmp_path / "model", build))["signatures"]["serving_default"]["inputs"]
    assert inputs["examples"]["features"] == {"age": {"dtype": "int64", "shape": [2], "optional": False}}


def test_saved_model_clis_flags(tmp_path):
    model = saved(tmp_path / "model", doubling, tags=("serve", "train"))
    assert shown("--dir", model)["tags"] == ["serve"]
    assert shown("--dir", model, "--tag_set", "train")["tags"] == ["train"]
    everything = output_of("show", "--dir", model, "--all")
    assert "Tags: serve" in everything and "Tags: train" in everything
    assert "Tanh" not in output_of("show", SENTIMENT) and "Tanh" in output_of("show", SENTIMENT, "--list_ops")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("key", ["it's $HOME", "--top", HOSTILE])
def test_the_command_can_be_pasted(tmp_path, monkeypatch, key):
    model = saved(tmp_path / "my 'model'; x", doubling, ("serve", "a b"), key)
    proto = SavedModel.FromString((model / "saved_model.pb").read_bytes())
    signatures = proto.meta_graphs[1].signature_def
    signatures["other"].CopyFrom(signatures[key])
    (model / "saved_model.pb").write_bytes(proto.SerializeToString())
    command = shown(model, "--tags", "a b")["signatures"][key]["command"]
    assert command.isprintable() and command in output_of("show", model, "--tags", "a b")
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\0' {command}"]).decode().split("\0")[:-1]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text("x\n4\n")
    assert output_of(*words[1:]).split() == ["y", "8.0"]


def test_a_frozen_graph_gets_a_command_too(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frozen(tmp_path / "-g.pb", lambda: tf.negative(v1.placeholder(tf.int32, [None], "x"), "y"))
    (tmp_path / "rows.csv").write_text("x\n4\n")
    command = shown("./-g.pb")["likely_signature"]["command"]
    assert output_of(*shlex.split(command)[1:]).split() == ["y", "-4"]


def test_names_stay_text(tmp_path):
    path = with_hostile_names(tmp_path / "graph.pb")
    text, as_json = output_of("show", path), output_of("show", path, "--json")
    assert is_plain_text(text) and is_plain_text(as_json) and f"{SPELT_OUT}_in" in text
    assert list(shown(path)["likely_signature"]["inputs"]) == [f"{HOSTILE}_in"]


@pytest.mark.parametrize("command", ["show", "explain", "draw", "verify"])
def test_a_bad_model_is_one_line(tmp_path, command):
    (tmp_path / "saved_model.pb").write_bytes((SENTIMENT / "saved_model.pb").read_bytes()[:999])
    for path, message in [(tmp_path, "cut short"), (tmp_path / "none", "there is no model")]:
        status, out, err = tfless_command(command, path)
        assert (status, out, err.count("\n")) == (1, "", 1) and message in err

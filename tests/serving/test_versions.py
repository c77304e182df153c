"""Version folders, the config file and warm-up."""

import shutil
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import tensorflow as tf
from serving.harness import PATIENCE, eventually, example, floats, predict_request, save_adder, serving
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

import tfless
from tfless import errors, ops
from tfless.serving.settings import Batching, ModelConfig, read_batching, read_model_configs

DATA = "variables/variables.data-00000-of-00001"


def corrupt(folder):
    whole = (folder / DATA).read_bytes()
    (folder / DATA).write_bytes(bytes(byte ^ 1 for byte in whole))
    return folder


def available(client, name="m"):
    return {number for number, state in client.states(name).items() if state == "AVAILABLE"}


def test_32_clients_through_ten_swaps_one_of_them_corrupt(tmp_path):
    base, loaded, stop = tmp_path / "base", [], threading.Event()
    save_adder(base / "1", 1000)

    def load(path):
        model = tfless.load(path)
        loaded.append(weakref.ref(model.graph.ir))
        return model

    def call(number):
        seen = []
        while not stop.wait(0.05) and len(seen) < 5000:
            if number % 2:
                version, rest = divmod(client.outputs("", [number])[0], 1000)
            else:
                response = client.prediction.Predict(predict_request(x=floats(number)), PATIENCE)
                version, rest = divmod(response.outputs["y"].float_val[0], 1000)
                assert version == response.model_spec.version.value
            assert rest == number
            seen.append(version)
        return seen

    with serving(base, load_model=load, batching=Batching()) as client, ThreadPoolExecutor(32) as pool:
        clients = [pool.submit(call, number) for number in range(32)]
        try:
            for version in range(2, 12):
                staged = save_adder(tmp_path / "staged", 1000 * version)
                (corrupt(staged) if version == 6 else staged).rename(base / str(version))
                state = "END" if version == 6 else "AVAILABLE"
                eventually(lambda: client.states().get(version) == state)  # noqa: B023
        finally:
            stop.set()
        histories = [x.result() for x in clients]
        assert all(seen == sorted(seen) and 6 not in seen for seen in histories)
        assert len(set().union(*histories)) > 5
        assert client.get("m/versions/6")[1]["model_version_status"][0]["status"]["error_code"] == "DATA_LOSS"
        assert client.outputs("", [0]) == [11000]
        eventually(lambda: [graph() is not None for graph in loaded] == [False] * 9 + [True])


def test_a_half_copied_version_is_reported_and_tried_again(tmp_path, caplog):
    base, whole = tmp_path / "base", save_adder(tmp_path / "whole", 2)
    save_adder(base / "00000001", 1)
    (base / "notes").mkdir()
    with serving(base) as client:
        shutil.copytree(whole, base / "2", ignore=shutil.ignore_patterns("*.data-*"))
        eventually(lambda: client.states() == {1: "AVAILABLE", 2: "END"})
        assert "version 2 of 'm' failed to load" in caplog.text
        assert client.outputs("", [0]) == [1]
        shutil.copy(whole / DATA, base / "2" / DATA)
        eventually(lambda: client.states() == {1: "END", 2: "AVAILABLE"})
        assert client.outputs("", [0]) == [2]
        (base / "2").rename(tmp_path / "withdrawn")
        eventually(lambda: client.outputs("", [0]) == [1])
        base.rename(tmp_path / "unmounted")
        eventually(lambda: "found no versions" in caplog.text)
        assert client.outputs("", [0]) == [1]


def test_an_unchanged_version_is_tried_only_so_often(tmp_path):
    attempts = []

    def load(path):
        attempts.append(path.name)
        return tfless.load(path)

    save_adder(tmp_path / "1", 1)
    corrupt(save_adder(tmp_path / "2", 2))
    with serving(
        tmp_path, load_model=load, load_retries=2, load_retry_interval=0, version_poll_interval=0
    ) as client:
        for _ in range(5):
            client.server.repository.models["m"].refresh(at_once=False)
        assert attempts == ["2", "1", "2", "2"]
        assert client.outputs("", [0]) == [1]


def test_an_asset_whose_copy_had_stalled_is_read_again(tmp_path):
    (words := tmp_path / "words.txt").write_text("a\nb\n")
    root = tf.Module()
    root.table = tf.lookup.StaticHashTable(
        tf.lookup.TextFileInitializer(str(words), tf.string, -2, tf.int64, -1), -1
    )
    lookup = tf.function(lambda x: root.table[x], input_signature=[tf.TensorSpec([None], tf.string)])
    tf.saved_model.save(root, str(tmp_path / "1"), lookup)
    (asset := tmp_path / "1/assets/words.txt").write_text("a\n")
    with serving(tmp_path) as client:
        assert client.outputs("", ["a", "b"]) == [0, -1]
        asset.write_text("a\nb\n")
        eventually(lambda: client.outputs("", ["a", "b"]) == [0, 1])
        assert client.states() == {1: "AVAILABLE"}


def test_the_server_waits_for_a_first_version(tmp_path):
    with serving(tmp_path / "base") as client:
        assert (client.http("GET", "/healthz")[0], client.get()[0], client.post(inputs=[0])[0]) == (
            503,
            404,
            404,
        )
        save_adder(tmp_path / "base/3", 3)
        eventually(lambda: client.http("GET", "/healthz")[0] == 200)
        assert client.outputs("", [0]) == [3]


def test_a_retired_version_finishes_its_requests(tmp_path):
    save_adder(tmp_path / "1", 1)
    with serving(tmp_path) as client:
        with client.server.repository.lease("m") as old:
            save_adder(tmp_path / "2", 2)
            eventually(lambda: client.states() == {1: "UNLOADING", 2: "AVAILABLE"})
            client.server.repository.models["m"].release_retired()
            assert old.endpoint("").run({"x": floats(0)}, float("inf"))["y"] == [1]
            assert client.post("m/versions/1:predict", inputs=[0])[0] == 404
        eventually(lambda: client.states()[1] == "END")


def test_policies_and_labels_follow_the_config_file(tmp_path, caplog):
    for version in 1, 2, 3:
        save_adder(tmp_path / f"base/{version}", version)
    corrupt(save_adder(tmp_path / "base/0", 0))
    path = tmp_path / "models.config"

    def write(policy, stable=2, name="m"):
        (staged := tmp_path / "staged").write_text(
            f"model_config_list {{ config {{ name: '{name}' base_path: '{tmp_path}/base'"
            f" model_platform: 'tensorflow' model_version_policy {{ {policy} }}"
            f" version_labels {{ key: 'stable' value: {stable} }} }} }}"
        )
        staged.rename(path)

    def stable():
        return client.outputs("", [0], "m/labels/stable")

    write("latest { num_versions: 2 }")
    with serving(model_config_file=path, config_poll_interval=0.02) as client:
        assert (available(client), client.outputs("", [0]), stable()) == ({2, 3}, [3], [2])
        request = predict_request(x=floats(0))
        request.model_spec.version_label = "stable"
        assert client.prediction.Predict(request, PATIENCE).model_spec.version.value == 2
        assert client.states("m/labels/stable") == {2: "AVAILABLE"}

        write("specific { versions: 1 }", stable=1)
        eventually(lambda: stable() == [1] and available(client) == {1})
        write("specific { versions: 0 versions: 3 }", stable=0)
        eventually(lambda: available(client) == {1, 3})
        assert stable() == [1], "a label must not move to a version that failed to load"
        write("all {}")
        eventually(lambda: available(client) == {1, 2, 3} and stable() == [2])

        path.write_text("")
        eventually(lambda: "keeping the present models" in caplog.text)
        assert stable() == [2]
        write("", name="other")
        eventually(lambda: set(client.states().values()) == {"END"})
        assert (available(client, "other"), client.post(inputs=[0])[0]) == ({3}, 404)


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ("config { name: 'a' }", "base_path"),
        ("config { name: 'a' base_path: '/a' } config { name: 'a' base_path: '/b' }", "twice"),
        ("config { name: 'a' base_path: 'gs://a' }", "not a local path"),
        ("config { name: 'a' base_path: '/a' model_platform: 'onnx' }", "model_platform"),
        ("config { name: 'a' base_path: '/a' logging_config {} }", "logging_config"),
        ("config { name: 'a' base_path: '/a' model_version_policy { specific {} } }", "no versions"),
        ("config { nam: 'a' }", "nam"),
    ],
)
def test_wrong_config_files(tmp_path, config, words):
    (path := tmp_path / "config").write_text(f"model_config_list {{ {config} }}")
    with pytest.raises(errors.OpError, match=words):
        read_model_configs(path)


def test_batching_files(tmp_path):
    def read(text):
        (path := tmp_path / "config").write_text(text)
        return read_batching(path)

    text = """max_batch_size { value: 128 } batch_timeout_micros { value: 0 }
        max_enqueued_batches { value: 1000 } num_batch_threads { value: 8 }
        allowed_batch_sizes: [8, 32] pad_variable_length_inputs: true"""
    splitting = "enable_large_batch_splitting { value: true } max_execution_batch_size { value: 32 }"
    assert read(f"{text} {splitting}") == Batching(32, 0, 1000, 8, (8, 32))
    assert read(f"{text} {splitting} allowed_batch_sizes: 128") == Batching(32, 0, 1000, 8, (8, 32, 128))
    with pytest.raises(errors.InvalidArgumentError, match="end in 32 or 128"):
        read(f"{text} {splitting} allowed_batch_sizes: 64")
    with pytest.raises(errors.InvalidArgumentError, match="end in 128"):
        read(text)
    with pytest.raises(errors.InvalidArgumentError, match="at least 1"):
        read("max_batch_size { value: 0 }")


def test_a_version_may_bring_its_own_batching_file(zoo, tmp_path):
    own = shutil.copytree(zoo, tmp_path / "own")
    (own / "batching_params.pbtxt").write_text("max_batch_size { value: 4 } allowed_batch_sizes: 4")
    models = [ModelConfig("own", own), ModelConfig("plain", zoo)]
    common = Batching(8, allowed_batch_sizes=(8,))
    with serving(models=models, batching=common, per_model_batching=True, warmup=False) as client:
        assert [client.outputs("with_batch_size", [1], x.name)["n"] for x in models] == [[4], [1]]


@pytest.mark.parametrize("options", [{"load_retries": 0}, {"version_poll_interval": 0}])
def test_a_server_whose_only_model_fails_for_good_does_not_start(tmp_path, options):
    corrupt(save_adder(tmp_path / "1", 1))
    with pytest.raises(errors.OpError, match="version 1 of 'm' failed"), serving(tmp_path, **options):
        pass


def test_it_gives_up_after_the_last_retry(tmp_path):
    corrupt(save_adder(tmp_path / "1", 1))
    with serving(tmp_path, load_retries=2, load_retry_interval=0) as client:
        eventually(client.server.fatal_problem)


def test_it_goes_on_while_it_has_or_has_had_something_to_serve(tmp_path):
    corrupt(save_adder(tmp_path / "bad/1", 1))
    bad, good = ModelConfig("bad", tmp_path / "bad"), ModelConfig("m", save_adder(tmp_path / "good", 1))
    with serving(models=[bad, good], load_retries=0) as client:
        assert client.outputs("", [0]) == [1]
        assert client.server.configure([bad])
        client.server.repository._poll_versions()
        assert client.server.fatal_problem() is None


def with_warmup(model, folder, *entries):
    (shutil.copytree(model, folder) / "assets.extra").mkdir()
    with tf.io.TFRecordWriter(str(folder / "assets.extra/tf_serving_warmup_requests")) as writer:
        for entry in entries:
            writer.write(PredictionLog(**entry).SerializeToString())
    return folder


def test_warming_up_changes_no_state(zoo, client, tmp_path):
    assert (client.outputs("count"), client.outputs("arrived")) == (0, 0)
    listed = {"example_list": {"examples": [example(x=[1.0, 2.0])]}}
    folder = with_warmup(
        zoo,
        tmp_path / "model",
        {"predict_log": {"request": predict_request("add", x=floats(1))}},
        {"predict_log": {"request": predict_request(x=floats(1))}},
        {"regress_log": {"request": {"model_spec": {"signature_name": "regress"}, "input": listed}}},
    )
    with serving(folder, warmup_time=0.01) as warmed:
        assert warmed.outputs("count") == 0


def test_a_version_that_fails_its_warm_up_takes_no_traffic(tmp_path):
    wrong = {"predict_log": {"request": predict_request(z=floats(1))}}
    with_warmup(save_adder(tmp_path / "1", 1), tmp_path / "2", wrong)
    with serving(tmp_path) as client:
        assert client.states() == {1: "AVAILABLE", 2: "END"}
        assert "no input 'z'" in client.get()[1]["model_version_status"][0]["status"]["error_message"]
    with serving(tmp_path, warmup=False) as client:
        assert client.states() == {2: "AVAILABLE"}


def test_an_archive_is_served_and_warmed_up_by_its_own_requests(tmp_path):
    model = save_adder(tmp_path / "adder", 1)
    with serving(Path(shutil.make_archive(tmp_path / "good", "gztar", model))) as client:
        assert client.states() == {1: "AVAILABLE"} and client.outputs("", [2]) == [3]
    wrong = with_warmup(model, tmp_path / "wrong", {"predict_log": {"request": predict_request(z=floats(1))}})
    with serving(Path(shutil.make_archive(wrong, "zip", wrong))) as client:
        assert client.states() == {1: "END"}


def test_a_signature_that_cannot_run_spoils_only_itself(tmp_path):
    scope = tfless.Scope(tfless.Graph())
    x = ops.Placeholder(scope, dtype="float32", shape=[None])
    indices, shape = scope.constant([[0]], "int64"), scope.constant([1], "int64")
    with tfless.Session(scope.graph) as session:
        sparse = tfless.Signature(session, {"x": x}, {"y": tfless.Sparse(indices, x, shape)})
        same = tfless.Signature(session, {"x": x}, {"y": x})
        tfless.save(tmp_path / "model", session, {"serving_default": same, "sparse": sparse})
    with serving(tmp_path / "model") as client:
        assert client.post(signature_name="sparse", inputs=[1])[0] == 501
        assert (client.outputs("", [1]), client.outputs("", [[1]])) == ([1], [[1]])


def test_the_folder_of_a_version_may_hold_a_keras_file(tmp_path):
    (tmp_path / "3").mkdir()
    shutil.copy(Path(__file__).parents[2] / "examples/keras/circle.keras", tmp_path / "3")
    with serving(tmp_path) as client:
        assert available(client) == {3}
        assert [round(inside) for (inside,) in client.outputs("", [[0.1, 0.2], [1.2, -0.9]])] == [1, 0]

"""A saved or pickled model has the assets that its session used, whole."""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import tensorflow as tf
from runtime.exports import export_counting_v2, v1_loaded, v2_loaded

import tfless
from oracle import outcome
from tfless import errors, ops

CHECKSUMS = "asset_checksums.json"


def save_model(path, words="red\ngreen\nblue\n", note="first", read=ops.ReadFile):
    """It has a vocabulary, and a file that each call reads."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "words.txt").write_text(words)
        Path(folder, "note.txt").write_text(note)
        scope = tfless.Scope(tfless.Graph())
        word = ops.Placeholder(scope, "string", shape=[])
        table = tfless.StaticTable.from_file(scope, f"{folder}/words.txt")
        note_path = scope.with_name("note").constant(f"{folder}/note.txt")
        scope.graph.assets.append(scope.graph.ir.nodes["note"])
        with tfless.Session(scope.graph) as session:
            session.initialize()
            outputs = {"id": table.lookup(word), "note": read(scope, note_path)}
            tfless.save(path, session, tfless.Signature(session, {"word": word}, outputs))
    return path


@pytest.fixture
def saved(tmp_path):
    return save_model(tmp_path / "model")


WHOLE = {"id": 2, "note": b"first"}
DAMAGES = {
    "cut": lambda path: os.truncate(path, 4),
    "emptied": lambda path: os.truncate(path, 0),
    "reordered": lambda path: path.write_bytes(path.read_bytes()[::-1]),
    "longer": lambda path: path.write_bytes(path.read_bytes() + b"more\n"),
    "removed": os.remove,
}


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("name", ["words.txt", "note.txt"])
def test_a_damaged_asset_is_data_loss(saved, name, damage):
    DAMAGES[damage](saved / "assets" / name)
    for path in (saved, saved / "saved_model.pb"):
        with pytest.raises(errors.DataLossError, match=f"{name}.*{CHECKSUMS}"):
            tfless.load(path)


@pytest.mark.parametrize("text", ["", '{"crc32c": {"words', "[]", '{"crc32c": 1}', '{"crc32c": {"a": null}}'])
def test_damaged_checksums_are_data_loss(saved, text):
    (saved / CHECKSUMS).write_text(text)
    assert outcome(tfless.load, saved).code == "DATA_LOSS"


def test_checksums_reach_no_file_outside_the_model(saved):
    (saved.parent / "other.txt").write_text("not the model's")
    (saved / CHECKSUMS).write_text('{"crc32c": {"../../other.txt": 0}}')
    assert outcome(tfless.load, saved).code == "PERMISSION_DENIED"


def test_editing_a_vocabulary_as_the_manual_says(saved):
    (saved / "assets/words.txt").write_text("blue\nred\n")
    (saved / CHECKSUMS).unlink()
    tfless.save(saved, tfless.load(saved).session)
    assert tfless.load(saved)(word="blue")["id"] == 0
    os.truncate(saved / "assets/words.txt", 5)
    assert outcome(tfless.load, saved).code == "DATA_LOSS"


def test_editing_a_vocabulary_whose_table_a_function_makes(tmp_path):
    (tmp_path / "words.txt").write_text("red\nblue\n")
    with tf.Graph().as_default() as graph:
        make = tf.function(
            lambda: tf.raw_ops.HashTableV2(key_dtype=tf.string, value_dtype=tf.int64, shared_name="t")
        )
        table, path = make(), tf.constant(str(tmp_path / "words.txt"), name="path")
        tf.raw_ops.InitializeTableFromTextFileV2(
            table_handle=table, filename=path, key_index=-2, value_index=-1, name="fill"
        )
        tf.raw_ops.LookupTableFindV2(
            table_handle=table, keys="blue", default_value=tf.constant(-1, tf.int64), name="id"
        )
    ours = tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString())
    ours.initializers.append(ours.ir.nodes["fill"])
    ours.assets.append(ours.ir.nodes["path"])
    with tfless.Session(ours) as session:
        session.initialize()
        tfless.save(saved := tmp_path / "model", session)
    (saved / "assets/words.txt").write_text("blue\nred\n")
    (saved / CHECKSUMS).unlink()
    assert tfless.load(saved).session.run("id:0") == 0


def test_tensorflow_ignores_the_checksums_and_may_save_over_them(tmp_path):
    saved = save_model(tmp_path / "model", read=lambda scope, path: scope.constant("first"))
    for loader in (v1_loaded, v2_loaded):
        with loader(saved) as copy:
            assert copy(word="blue") == WHOLE
    shutil.rmtree(saved / "assets")
    export_counting_v2(saved.parent)
    assert (saved / CHECKSUMS).exists()
    assert tfless.load(saved)(words=["blue"])["calls"] == 1


def test_a_model_without_assets_leaves_no_old_checksums(saved):
    scope = tfless.Scope(tfless.Graph())
    scope.constant(1)
    tfless.save(saved, tfless.Session(scope.graph))
    assert not (saved / CHECKSUMS).exists()


@pytest.mark.parametrize(
    "change", [shutil.rmtree, lambda path: (path / "assets/colours.txt").write_text("x")]
)
def test_a_copy_has_the_vocabulary_that_was_loaded(counting, change):
    model = tfless.load(counting)
    change(counting)
    copy = pickle.loads(pickle.dumps(model))
    assert copy(words=["blue"])["rows"].tolist() == model(words=["blue"])["rows"].tolist()


def test_another_asset_that_has_changed_or_gone_is_not_saved(saved, tmp_path):
    model = tfless.load(saved)
    save_model(saved, note="second")
    assert outcome(tfless.save, tmp_path / "copy", model.session).code == "FAILED_PRECONDITION"
    shutil.rmtree(saved)
    assert outcome(tfless.save, tmp_path / "copy", model.session).code == "NOT_FOUND"
    assert not os.listdir(tmp_path)


def test_unpickling_writes_no_file(saved, tmp_path):
    """So nothing is left whenever a pool kills its worker."""
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(tfless.load(saved)))
    shutil.rmtree(saved)
    script = """if True:
        import os, pickle, sys
        writes = []
        def note(event, arguments):
            if event == "os.mkdir" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
                writes.append(arguments[0])
        sys.addaudithook(note)
        answer = pickle.load(open(sys.argv[1], "rb"))(word="blue")
        print(answer["id"], answer["note"], writes)
    """
    printed = subprocess.check_output([sys.executable, "-B", "-c", script, tmp_path / "model.pkl"], text=True)
    assert printed == "2 b'first' []\n"


def test_an_unpickled_model_saves_its_assets(saved, tmp_path):
    model = pickle.loads(pickle.dumps(tfless.load(saved)))
    shutil.rmtree(saved)
    tfless.save(tmp_path / "copy", model.session)
    assert tfless.load(tmp_path / "copy")(word="blue") == WHOLE


@tfless.register_kernel("OpenAsset", inputs=["path: string"], outputs=["contents: string"], stateful=True)
def open_asset(path):
    return Path(os.fsdecode(path.item())).read_bytes()


def test_a_registered_kernel_can_open_an_unpickled_asset(tmp_path):
    saved = save_model(tmp_path / "model", read=ops.OpenAsset)
    model = pickle.loads(pickle.dumps(tfless.load(saved)))
    shutil.rmtree(saved)
    assert model(word="blue") == WHOLE
    folder = model.graph.stored.folder
    del model
    assert not folder.exists()

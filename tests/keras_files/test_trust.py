"""What a Keras file cannot make tfless do, and how a damaged one is refused."""

import base64
import json
import marshal
import struct
import zipfile

import h5py
import pytest

import tfless
from inspecting import EXAMPLES, HOSTILE, is_plain_text
from keras_files.files import KERNEL, functional, layer, sequential, write, write_dense
from tfless.errors import DataLossError, PermissionDeniedError, ResourceExhaustedError, UnimplementedError

CIRCLE = EXAMPLES / "keras/circle.keras"


@pytest.fixture
def path(tmp_path):
    return write_dense(tmp_path / "m.h5")


def test_all_the_code_that_a_model_needs_is_listed_and_none_is_run(tmp_path):
    witness = tmp_path / "witness"
    code = base64.b64encode(marshal.dumps(compile(f"open({str(witness)!r}, 'w')", "", "exec"))).decode()
    others = [
        layer("Lambda", "first", function=[code, None, None], function_type="lambda"),
        layer("TimeDistributed", "wrapper", layer=layer("Mine", "inner")),
        {**layer("Popen", "imported"), "module": "subprocess"},
        layer("Mine", HOSTILE),
    ]
    with pytest.raises(UnimplementedError) as refusal:
        tfless.load(write_dense(tmp_path / "m.h5", *others, activation="wave"))
    message = str(refusal.value)
    for key in ("first", "Mine", "Popen"):
        assert f"{key!r}: lambda scope, config, weights, inputs: ..." in message
    assert "'wave': lambda scope, x: ..." in message
    assert f"'Mine' in 'inner', {HOSTILE!r}" in message
    assert is_plain_text(message)
    assert not witness.exists()


def test_an_unknown_key_is_refused_by_name_unless_it_cannot_matter(tmp_path):
    tfless.load(write_dense(tmp_path / "m.h5", gain_initializer="ones", later_option=None))
    with pytest.raises(UnimplementedError, match=r"'dense' \(Dense\).*: 'gain', 'use_gain'$"):
        tfless.load(write_dense(tmp_path / "m.h5", gain=2, use_gain=False))


def test_any_name_is_only_text(tmp_path, capsys):
    model = tfless.keras.load_model(write_dense(tmp_path / "m.h5", layer("ReLU", HOSTILE)))
    assert list(model.signature(dense_input=[[1, 2, 3]])) == [HOSTILE]
    model.summary()
    assert is_plain_text(capsys.readouterr().out)


@pytest.mark.parametrize("kind", ["external link", "soft link", "external store", "virtual"])
def test_a_weight_cannot_lie_in_another_file(path, tmp_path, kind):
    other, name = str(write_dense(tmp_path / "other.h5")), "model_weights/dense/w0:0"
    with h5py.File(path, "r+") as file:
        del file[name]
        if kind == "external link":
            file[name] = h5py.ExternalLink(other, name)
        elif kind == "soft link":
            file["way_out"] = h5py.ExternalLink(other, name)
            file[name] = h5py.SoftLink("/way_out")
        elif kind == "external store":
            file.create_dataset(name, KERNEL.shape, KERNEL.dtype, external=other)
        else:
            layout = h5py.VirtualLayout(KERNEL.shape, KERNEL.dtype)
            layout[:] = h5py.VirtualSource(other, name, KERNEL.shape)
            file.create_virtual_dataset(name, layout)
    with pytest.raises(PermissionDeniedError):
        tfless.load(path)


def test_assets_and_shards_cannot_lie_outside_the_folder(path, tmp_path):
    folder = tmp_path / "folder"
    with zipfile.ZipFile(CIRCLE) as archive:
        archive.extractall(folder)
    (folder / "assets").mkdir()
    (folder / "assets/vocabulary.txt").symlink_to(path)
    with pytest.raises(PermissionDeniedError, match="link out"):
        tfless.load(folder)
    (index := folder / "other.weights.json").write_text(json.dumps({"weight_map": {"/vars": ["../m.h5"]}}))
    with pytest.raises(PermissionDeniedError, match="shard"):
        tfless.load(CIRCLE, weights=index)


def test_sizes_past_the_limits_are_refused(path):
    with h5py.File(path, "r+") as file:
        del file["model_weights/dense/w0:0"]
        file.create_dataset("model_weights/dense/w0:0", (2**20, 2**20), "float32", chunks=(8, 8))
    with pytest.raises(ResourceExhaustedError, match="declares but does not hold"):
        tfless.load(path)
    nested = layer("ReLU", "relu", batch_input_shape=[None, 1])
    for _ in range(40):
        nested = sequential(nested)
    with pytest.raises(ResourceExhaustedError, match="inside one another"):
        tfless.load(write(path, nested, {}))


def without_progress_in_the_global_heap(data):
    at = data.index(b"GCOL") + 16
    data[at : at + 16] = bytes(16)


def with_a_cycle_in_a_local_heap(data):
    free, start = struct.unpack_from("<QQ", data, data.index(b"HEAP") + 16)
    struct.pack_into("<Q", data, start + free, free)


def cut_short(data):
    del data[len(data) // 2 :]


@pytest.mark.parametrize(
    "damage",
    [without_progress_in_the_global_heap, with_a_cycle_in_a_local_heap, cut_short, bytearray.reverse],
)
def test_damaged_hdf5_is_data_loss(path, damage):
    damage(data := bytearray(path.read_bytes()))
    path.write_bytes(data)
    with pytest.raises(DataLossError):
        tfless.load(path)


def test_a_changed_weight_fails_the_checksum_of_the_zip(tmp_path):
    bias = tfless.keras.load_model(CIRCLE).get_weights()[1].tobytes()
    (path := tmp_path / "m.keras").write_bytes(CIRCLE.read_bytes().replace(bias, bias[::-1]))
    with pytest.raises(DataLossError, match="CRC"):
        tfless.load(path)


def test_a_config_that_contradicts_itself_or_its_weights_is_data_loss(path):
    layers = [(layer("InputLayer", "x", batch_input_shape=[None, 3]), [])]
    for sources, problem in (["y"], "depends on itself"), (["z"], "does not exist"):
        with pytest.raises(DataLossError, match=problem):
            tfless.load(write(path, functional([*layers, (layer("ReLU", "y"), sources)], "x", "y"), {}))
    with pytest.raises(DataLossError, match="more weights for the layer 'dense'"):
        tfless.load(write_dense(path, use_bias=False))

"""Parquet, TFRecord, NumPy's files and folders."""

import base64
import datetime
import decimal
import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import tensorflow as tf
from PIL import Image

from scoring_models import echo, example, examples, export, identity, run, score, tfless_command, written

MATRIX = np.arange(3000 * 4, dtype=np.float32).reshape(3000, 4)


@pytest.mark.parametrize(
    "array", [MATRIX, np.asfortranarray(MATRIX), MATRIX.astype(">f8"), MATRIX.astype(int)]
)
def test_npy_and_npz(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    np.savez_compressed(tmp_path / "a.npz", x=array, id=np.arange(3000))
    assert score(identity((None, 4)), tmp_path / "a.npy").column("y") == MATRIX.tolist()
    rows = score(identity((None, 4)), tmp_path / "a.npz", "--keep", "id").rows
    assert rows == [{"id": i, "y": row} for i, row in enumerate(MATRIX.tolist())]


def test_structured_array(tmp_path):
    np.save(tmp_path / "a.npy", np.array([("é", 0.5, 2)], [("name", "U3"), ("x", "f8"), ("n", "i2")]))
    assert score(echo(), tmp_path / "a.npy").rows == [{"name": "é", "x": 0.5, "n": 2}]


def test_bad_arrays(tmp_path):
    model, path = identity((None, 4)), tmp_path / "a.npy"
    np.save(path, np.array([{}]), allow_pickle=True)
    score(model, path).check_error("pickled")
    np.save(path, MATRIX.reshape(-1, 2, 2))
    score(model, path).check_error("row 1", "[2, 2]")
    np.save(path, MATRIX)
    score(model, written(tmp_path, "cut.npy", path.read_bytes()[:-4])).check_error("cut short")
    np.savez(tmp_path / "a.npz", x=MATRIX, id=[1, 2])
    score(model, tmp_path / "a.npz").check_error("one length")
    np.save(path, np.array([2**31], np.uint32).view("U1"))
    score(identity((None,), "string"), path).check_error("corrupt text")
    np.save(path, [1, 2.5])
    score(identity((None,), "int64"), path).check_error("row 2", "2.5")
    for name in ("junk.npy", "junk.npz", "junk.parquet", "junk.tfrecord"):
        score(model, written(tmp_path, name, "not what its name says")).check_error(name)


def test_parquet_carries_types_through(tmp_path):
    table = pa.table(
        {
            "name": pa.array(["007", "NA"]).dictionary_encode(),
            "x": [decimal.Decimal("1.250"), decimal.Decimal("2")],
            "n": [2**62 + 1, -1],
            "when": [datetime.datetime(2024, 1, 2), None],
        }
    )
    pq.write_table(table, tmp_path / "in.parquet")
    assert (
        run(
            echo().path, "--data", tmp_path / "in.parquet", "--keep", "when", "--out", tmp_path / "o.parquet"
        ).status
        == 0
    )
    scored = pq.read_table(tmp_path / "o.parquet")
    assert scored["when"].equals(table["when"])
    assert scored.drop("when").to_pydict() == {"name": ["007", "NA"], "x": [1.25, 2], "n": [2**62 + 1, -1]}
    pq.write_table(table.set_column(2, "n", pa.array([1, None])), tmp_path / "in.parquet")
    score(echo(), tmp_path / "in.parquet").check_error("row 2, column 'n'")


def test_parquet_lists_in_a_folder_of_parts(tmp_path):
    for part in range(2):
        pq.write_table(
            pa.table({"x": MATRIX[part * 1500 :][:1500].tolist()}), tmp_path / f"part-{part}.parquet"
        )
    written(tmp_path, "_SUCCESS", "")
    assert score(identity((None, 4)), tmp_path, "--format", "parquet").column("y") == MATRIX.tolist()


@pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])
def test_tfrecord(tmp_path, compression):
    path = tmp_path / "a.tfrecord-00000-of-00001"
    with tf.io.TFRecordWriter(str(path), compression) as writer:
        for i in range(3):
            writer.write(example(age=[i + 0.5], name=[b"%d" % i], x=[1.0], n=[i]).SerializeToString())
    assert score(examples(), path).column("age") == [0.5, 1.5, 2.5]
    assert score(examples(), path, "--keep", "name").column("name") == ["0", "1", "2"]
    assert score(echo(), path).rows[2] == {"name": "2", "x": 1, "n": 2}
    score(echo(), written(tmp_path, "cut.tfrecord", path.read_bytes()[:-9])).check_error("cut short")


def test_folder_of_bytes(tmp_path):
    for name, content in {"b.txt": b"\xff\0", "a/c.txt": b"deep", ".hidden": b"", "A.txt": b""}.items():
        written(tmp_path, name, content)
    assert score(identity((None,), "string"), tmp_path).rows == [
        {"file": "A.txt", "y": ""},
        {"file": "a/c.txt", "y": "deep"},
        {"file": "b.txt", "y": {"b64": "/wA="}},
    ]


def test_files_are_encoded_for_a_model_that_decodes_base64(tmp_path):
    model = export("base64", lambda x: {"y": tf.io.decode_base64(x)}, x=tf.TensorSpec([None], tf.string))
    assert score(model, written(tmp_path, "files/a", "???>>>").parent).column("y") == ["???>>>"]
    assert score(model, written(tmp_path, "a.csv", "x\nPz8_Pj4-\n")).column("y") == ["???>>>"]


def picture(height, width, kind):
    pixels = np.random.default_rng(height).integers(0, 256, (height, width, 3), np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), kind)
    return file.getvalue()


@pytest.fixture
def pictures(tmp_path):
    files = {"a.jpg": picture(8, 6, "JPEG"), "b.png": picture(8, 6, "PNG"), "c.bmp": picture(5, 7, "BMP")}
    for name, content in files.items():
        written(tmp_path, name, content)
    return [tf.io.decode_image(content, 3) for content in files.values()]


def test_pictures_of_several_sizes_are_not_padded(tmp_path, pictures):
    result = score(identity((None, None, None, 3), "uint8"), tmp_path)
    assert result.column("y") == [x.numpy().tolist() for x in pictures]
    assert not result.err


def test_pictures_are_resized_and_scaled_only_on_request(tmp_path, pictures):
    model = identity((None, 8, 6, 3))
    score(model, tmp_path, "--pixels", "0..1").check_error("file 'c.bmp'", "--resize")
    expected = [tf.image.resize(x, [8, 6]) / 127.5 - 1 for x in pictures]
    np.testing.assert_allclose(
        score(model, tmp_path, "--resize", "--pixels", "-1..1").column("y"), expected, atol=1e-6
    )


def test_a_float_input_needs_the_range_of_its_pixels(tmp_path, pictures):
    model, path = identity((None, 8, 6, 3)), tmp_path / "b.png"
    numbers = {"x": pictures[1].numpy().tolist()}
    encoded = {"x": {"b64": base64.b64encode(path.read_bytes()).decode()}}
    late = written(tmp_path, "late.jsonl", f"{json.dumps(numbers)}\n{json.dumps(encoded)}\n")
    pq.write_table(pa.table({"x": [path.read_bytes()]}), tmp_path / "a.parquet")
    for data in (path, late, tmp_path / "a.parquet"):
        score(model, data, "--bad-rows", tmp_path / "bad.csv").check_error("'x'", "--pixels 0..1")
        assert score(model, data, "--pixels", "0..255").column("y")[-1] == numbers["x"]


@pytest.mark.parametrize("command", ["explain", "verify"])
def test_other_commands_take_the_range_of_pixels_too(tmp_path, pictures, command):
    arguments = [command, identity((None, 8, 6, 3)).path, "--data", tmp_path / "b.png"]
    tfless_command(*arguments).check_error("--pixels")
    assert tfless_command(*arguments, "--pixels", "0..1").status == 0


def test_picture_layouts(tmp_path, pictures):
    path = tmp_path / "b.png"
    grey = tf.io.decode_png(path.read_bytes(), 1).numpy()
    layouts = {
        (None, 3, 8, 6): pictures[1].numpy().transpose(2, 0, 1),
        (None, 8, 6): grey[..., 0],
        (None, 48): grey.ravel(),
    }
    for shape, expected in layouts.items():
        assert score(identity(shape, "uint8"), path).column("y") == [expected.tolist()]
    assert score(identity(None, "uint8"), path, "--grey").column("y") == [grey.tolist()]
    whole = score(identity((None, None, 3), "uint8"), path, "--row-by-row")
    assert whole.column("y") == [pictures[1].numpy().tolist()]
    score(identity((None, None, 3), "uint8"), path).check_error("--row-by-row")


def test_a_file_that_is_no_picture_is_a_bad_row(tmp_path, pictures):
    written(tmp_path, "b.txt", "notes")
    score(identity((None, None, None, 3), "uint8"), tmp_path).check_error("file 'b.txt'", "picture")

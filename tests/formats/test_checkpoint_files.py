import os
from pathlib import Path

import cramjam
import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import COMPLEXES, FLOATS, INTEGERS, Failure, assert_same, outcome, sample, strings, v1
from tfless.formats.checkpoints import open_checkpoint, table
from tfless.formats.checkpoints.writing import Item, write_bundle
from tfless.formats.checksums import masked_crc32c
from tfless.formats.varints import write_varints

DTYPES = [*FLOATS, *INTEGERS, *COMPLEXES, np.dtype(bool), np.dtype(object)]
RNG = np.random.default_rng(0)
TENSORS = {f"{t}{shape}": sample(RNG, shape, t) for t in DTYPES for shape in [(), (0, 2), (3, 2)]}
TENSORS["long"] = strings([b"x" * 300, b"\0"])
WHOLE = np.arange(9000 * 3, dtype=np.float32).reshape(9000, 3)
PARTS = {
    "9000 3 0,70:-": WHOLE[:70],
    "9000 3 70,8930:0,1": WHOLE[70:, :1],
    "9000 3 70,8930:1,2": WHOLE[70:, 1:],
}


def run(build, engine, folder):
    """Runs the ops that `build` makes, in TensorFlow or in tfless."""
    with tf.Graph().as_default() as graph:
        fetches = [item.name for item in tf.nest.flatten(build())]
    if engine == "tensorflow":
        with v1.Session(graph=graph) as session:
            return outcome(session.run, fetches)
    ours = tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString())
    with tfless.Session(ours, allow_write=folder) as session:
        return outcome(session.run, fetches)


def save_op(prefix, tensors, slices=None, names=None):
    return tf.raw_ops.SaveV2(
        prefix=str(prefix),
        tensor_names=names or list(tensors),
        shape_and_slices=slices or [""] * len(tensors),
        tensors=[tf.constant(tensor) for tensor in tensors.values()],
    )


def restore_op(prefix, name, spec="", dtype=tf.float32):
    return tf.raw_ops.RestoreV2(
        prefix=str(prefix), tensor_names=[name], shape_and_slices=[spec], dtypes=[dtype]
    )


def read(prefix, name):
    return open_checkpoint(str(prefix), Path).read(name.encode())


@pytest.mark.parametrize(("writer", "reader"), [("tensorflow", "tfless"), ("tfless", "tensorflow")])
def test_every_dtype(tmp_path, writer, reader):
    prefix = tmp_path / "new" / "ckpt"
    assert run(lambda: save_op(prefix, TENSORS), writer, tmp_path) == [None]
    got = run(lambda: [restore_op(prefix, key, "", x.dtype) for key, x in TENSORS.items()], reader, tmp_path)
    assert_same(got, list(TENSORS.values()), rtol=0, atol=0)


def test_many_entries(tmp_path):
    tensors = {f"layer/{i}": np.int32(i) for i in range(700)}
    write_bundle(str(tmp_path / "c"), [Item(k.encode(), x.dtype, x) for k, x in tensors.items()], Path)
    theirs = tf.train.load_checkpoint(str(tmp_path / "c"))
    assert {key: theirs.get_tensor(key) for key in theirs.get_variable_to_shape_map()} == tensors
    assert {key: read(tmp_path / "c", key) for key in tensors} == tensors


@pytest.mark.parametrize("writer", ["tensorflow", "tfless"])
def test_slices_in_merged_shards(tmp_path, writer):
    prefix, temporary = tmp_path / "ckpt", tmp_path / "temporary"

    def save():
        prefixes = [str(temporary / f"part{i}") for i in range(len(PARTS) + 1)]
        saves = [save_op(p, {"w": part}, [spec]) for p, (spec, part) in zip(prefixes, PARTS.items())]
        with tf.control_dependencies([*saves, save_op(prefixes[-1], {"whole": WHOLE})]):
            return tf.raw_ops.MergeV2Checkpoints(checkpoint_prefixes=prefixes, destination_prefix=str(prefix))

    assert run(save, writer, tmp_path) == [None]
    assert sorted(os.listdir(tmp_path)) == [*(f"ckpt.data-0000{i}-of-00004" for i in range(4)), "ckpt.index"]
    wanted = {"": WHOLE, "9000 3 -:-": WHOLE, "9000 3 60,20:0,2": WHOLE[60:80, :2], **PARTS}
    for reader in ("tensorflow", "tfless"):
        got = run(
            lambda: [restore_op(prefix, n, spec) for n in ("w", "whole") for spec in wanted], reader, tmp_path
        )
        assert_same(got, [*wanted.values()] * 2)


@pytest.mark.parametrize(
    "build",
    [
        lambda c: restore_op(c, "absent"),
        lambda c: restore_op(f"{c}-absent", "w"),
        lambda c: restore_op(c, "whole", dtype=tf.int32),
        lambda c: restore_op(c, "whole", "9000 4 -:-"),
        lambda c: restore_op(c, "w"),
        lambda c: save_op(f"{c}2", {"a": 1.0, "b": 2.0}, names=["a", "a"]),
        lambda c: save_op(f"{c}2", {"a": [1.0]}, ["4 0,2"]),
        lambda c: tf.raw_ops.MergeV2Checkpoints(checkpoint_prefixes=[f"{c}3"], destination_prefix=f"{c}4"),
        lambda c: tf.io.read_file(f"{c}-absent"),
        lambda c: tf.io.read_file(os.path.dirname(c)),
    ],
)
def test_errors(tmp_path, build):
    prefix = str(tmp_path / "ckpt")
    save_op(prefix, {"w": WHOLE[:70], "whole": WHOLE}, ["9000 3 0,70:-", ""])
    got, want = (run(lambda: build(prefix), engine, tmp_path) for engine in ("tfless", "tensorflow"))
    assert isinstance(want, Failure)
    assert_same(got, want)


def test_write_and_read_file(tmp_path):
    path = str(tmp_path / "new" / "file")
    assert run(lambda: tf.io.write_file(path, b"a\0"), "tfless", tmp_path) == [None]
    assert run(lambda: tf.io.read_file(path), "tfless", tmp_path) == [b"a\0"] == [Path(path).read_bytes()]


def test_v1_files(tmp_path):
    kinds = ("float32", "float64", "float16", "int8", "int64", "uint8", "bool", "complex64", "object")
    tensors = {key: x for key, x in TENSORS.items() if x.dtype.name in kinds and x.size}
    tf.raw_ops.Save(
        filename=f"{tmp_path}/m-00000-of-00004", tensor_names=list(tensors), data=[*tensors.values()]
    )
    for i, (spec, part) in enumerate(PARTS.items(), 1):
        name = f"{tmp_path}/m-0000{i}-of-00004"
        tf.raw_ops.SaveSlices(filename=name, tensor_names=["w"], shapes_and_slices=[spec], data=[part])
    pattern = f"{tmp_path}/m-?????-of-00004"

    def restore():
        spec = "9000 3 60,20:1,2"
        return [
            *(
                tf.raw_ops.Restore(file_pattern=pattern, tensor_name=key, dt=x.dtype)
                for key, x in tensors.items()
            ),
            tf.raw_ops.RestoreSlice(
                file_pattern=pattern, tensor_name="w", shape_and_slice=spec, dt=tf.float32
            ),
            restore_op(pattern, "w"),
        ]

    assert_same(
        run(restore, "tfless", tmp_path), [*tensors.values(), WHOLE[60:80, 1:], WHOLE], rtol=0, atol=0
    )


def rewrite_index(prefix, monkeypatch, change):
    """Writes the index again with each block's bytes and type changed, under a right checksum."""
    path, write_block = Path(f"{prefix}.index"), table._write_block
    entries = dict(table.Table(path).items())

    def write_changed(file, block_entries):
        start = file.tell()
        write_block(file, block_entries)
        file.seek(start)
        block = change(file.read()[:-4])
        file.truncate(file.seek(start))
        file.write(block + masked_crc32c(block).to_bytes(4, "little"))
        return write_varints([start, len(block) - 1])

    with monkeypatch.context() as patch, path.open("w+b") as file:
        patch.setattr(table, "_write_block", write_changed)
        table.write_table(file, entries)


def test_snappy_index(tmp_path, monkeypatch):
    save_op(tmp_path / "c", {"w": WHOLE})
    rewrite_index(tmp_path / "c", monkeypatch, lambda x: bytes(cramjam.snappy.compress_raw(x[:-1])) + b"\1")
    assert_same(tf.train.load_variable(str(tmp_path / "c"), "w"), WHOLE)
    assert_same(read(tmp_path / "c", "w"), WHOLE)


def test_a_block_that_claims_to_be_huge_is_refused(tmp_path, monkeypatch):
    save_op(tmp_path / "c", {"w": WHOLE})
    rewrite_index(tmp_path / "c", monkeypatch, lambda x: write_varints([2**31]) + b"abc\1")
    assert outcome(read, tmp_path / "c", "w").code == "DATA_LOSS"


SMALL = {"a": np.float32([1, 2]), "s": strings([b"ab", b""]), "p": np.int64([5, 6])}


def save_small(prefix, version):
    if version == 2:
        save_op(
            prefix, {**SMALL, "p": SMALL["p"][:1], "q": SMALL["p"][1:]}, ["", "", "2 0,1", "2 1,1"], [*"aspp"]
        )
    else:
        tf.raw_ops.Save(filename=str(prefix), tensor_names=list(SMALL), data=list(SMALL.values()))


@pytest.mark.parametrize("version", [1, 2])
def test_any_flipped_or_missing_byte_is_data_loss(tmp_path, version):
    save_small(tmp_path / "c", version)
    assert_same({name: read(tmp_path / "c", name) for name in SMALL}, SMALL)
    for path in tmp_path.iterdir():
        data = path.read_bytes()
        for i in range(len(data)):
            for damaged in (data[:i], data[:i] + bytes([data[i] ^ 1 << i % 8]) + data[i + 1 :]):
                path.write_bytes(damaged)
                got = outcome(lambda: [read(tmp_path / "c", name) for name in SMALL])
                assert getattr(got, "code", None) == "DATA_LOSS", (path.name, i, got)
        path.write_bytes(data)


def test_only_op_errors_escape_from_an_index_with_right_checksums(tmp_path, monkeypatch):
    rng, prefix = np.random.default_rng(2), tmp_path / "c"
    save_small(prefix, 2)
    original = Path(f"{prefix}.index").read_bytes()

    def mutate(block):
        block = bytearray(block)
        if len(block) > 50:
            block[rng.integers(len(block))] = rng.choice([0, 1, 127, 128, 255, rng.integers(256)])
        return bytes(block)

    codes = set()
    for _ in range(600):
        Path(f"{prefix}.index").write_bytes(original)
        rewrite_index(prefix, monkeypatch, mutate)
        codes |= {getattr(outcome(read, prefix, name), "code", "OK") for name in SMALL}
    assert codes >= {"OK", "DATA_LOSS", "NOT_FOUND"}


def test_weights_are_aligned_and_own_their_memory(tmp_path):
    save_op(tmp_path / "c", {"a": np.int8([1]), "w": WHOLE})
    flags = read(tmp_path / "c", "w").flags
    assert flags.aligned and flags.owndata

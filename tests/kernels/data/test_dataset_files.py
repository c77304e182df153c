import gzip
import zlib

import pytest
import tensorflow as tf
from kernels.data.pipelines import iterate, open_session

from oracle import assert_same, outcome, v1

Dataset = tf.data.Dataset


def read_all(session, start, element, reads):
    return [outcome(session.run, [start]), *(outcome(session.run, element) for _ in range(reads))]


def in_tensorflow(make, reads):
    with tf.Graph().as_default(), v1.Session() as session:
        return read_all(session, *iterate(make()), reads)


def in_tfless(make, reads, **options):
    session, names = open_session(lambda: iterate(make()), **options)
    with session:
        return read_all(session, *names, reads)


@pytest.mark.parametrize(
    ("compression", "compress"),
    [("", bytes), ("GZIP", gzip.compress), ("ZLIB", zlib.compress), ("XZ", bytes)],
)
def test_text_lines(tmp_path, compression, compress):
    for name, text in {"a": b"one\r\n\ntw\ro\0\nlast", "b": b"", "c": b"x\n\r"}.items():
        (tmp_path / name).write_bytes(compress(text))
    paths = [str(tmp_path / name) for name in ("a", "b", "c", "missing", "a")]

    def make():
        return tf.data.TextLineDataset(paths, compression)

    assert_same(in_tfless(make, 9, allow_read=[tmp_path]), in_tensorflow(make, 9))


@pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])
def test_records_of_examples(tmp_path, compression):
    path = str(tmp_path / "records")
    with tf.io.TFRecordWriter(path, compression) as writer:
        for number in range(50):
            feature = tf.train.Feature(int64_list=tf.train.Int64List(value=[number, 1]))
            example = tf.train.Example(features=tf.train.Features(feature={"x": feature}))
            writer.write(example.SerializeToString())
    features = {"x": tf.io.FixedLenFeature([2], tf.int64), "y": tf.io.FixedLenFeature([], tf.string, "none")}

    def make():
        records = tf.data.TFRecordDataset([path, path], compression)
        return records.map(lambda record: tf.io.parse_single_example(record, features)).batch(30)

    assert_same(in_tfless(make, 5, allow_read=[tmp_path]), in_tensorflow(make, 5))


def test_a_corrupt_record_ends_only_its_file(tmp_path):
    path = tmp_path / "records"
    with tf.io.TFRecordWriter(str(path)) as writer:
        for record in (b"first", b"second", b"third"):
            writer.write(record)
    path.write_bytes(path.read_bytes().replace(b"second", b"sec0nd"))

    def make():
        return tf.data.TFRecordDataset([str(path)] * 2)

    assert_same(in_tfless(make, 6, allow_read=[tmp_path]), in_tensorflow(make, 6))


@pytest.mark.parametrize("tfless_writes", [True, False])
def test_cache_files_are_interchangeable(tmp_path, tfless_writes):
    def cached(count):
        return lambda: (
            Dataset.range(count).map(lambda x: (x, tf.fill([x], "a"))).cache(str(tmp_path / "cache"))
        )

    engines = [lambda make: in_tfless(make, 5, allow_write=[tmp_path]), lambda make: in_tensorflow(make, 5)]
    write, read = engines if tfless_writes else engines[::-1]
    written = write(cached(3))
    assert_same(read(cached(0)), written)


def test_files_need_permission(tmp_path):
    (tmp_path / "text").write_text("secret")
    path = str(tmp_path / "text")
    for make in (lambda: tf.data.TextLineDataset(path), lambda: tf.data.TFRecordDataset(path)):
        assert in_tfless(make, 1)[1].code == "PERMISSION_DENIED"
    assert (
        in_tfless(lambda: Dataset.range(1).cache(path), 2, allow_read=[tmp_path])[2].code
        == "PERMISSION_DENIED"
    )
    assert [file.name for file in tmp_path.iterdir()] == ["text"]

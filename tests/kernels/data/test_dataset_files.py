import gzip
import zlib
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from kernels.data.pipelines import iterate, open_session

from oracle import assert_same, outcome, v1

Dataset = tf.data.Dataset
STRING = tf.TensorSpec([], tf.string)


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


CSV_TEXTS = [
    b'n,x,s\r\n1,2.5,"a,""b""\r\nc"\r2,,\n3,NA,""\n 4 ,1e3,z',
    b'1,2,a"b\n2,x,c\n,1,d\n3,1\n4,1,e,f\n\n5,1,"g"h"\n6,1,"i"',
    b"",
    b'7,1,j\n8,1,"never closed\n9,1,k\n',
    b"9,1,",
]


@pytest.mark.parametrize(
    "options",
    [
        {"na_value": "NA"},
        {"header": True, "compression_type": "GZIP"},
        {"use_quote_delim": False},
        {"select_cols": [0, 2], "record_defaults": [np.int32(-1), "none"]},
        {"exclude_cols": [0, 2], "record_defaults": [tf.float64]},
        {"field_delim": "1", "record_defaults": ["", ""]},
        {"field_delim": ",,"},
        {"select_cols": [1, 0], "record_defaults": ["", ""]},
    ],
)
def test_csv(tmp_path, options):
    paths = [str(tmp_path / str(number)) for number in range(len(CSV_TEXTS))]
    for path, text in zip(paths, CSV_TEXTS):
        Path(path).write_bytes(gzip.compress(text) if "compression_type" in options else text)

    def make():
        return tf.data.experimental.CsvDataset(paths, **{"record_defaults": [tf.int64, 0.5, "-"], **options})

    assert_same(in_tfless(make, 22, allow_read=tmp_path), in_tensorflow(make, 22))


@pytest.mark.parametrize(
    ("compression", "compress"), [("", bytes), ("GZIP", gzip.compress), ("ZLIB", zlib.compress)]
)
@pytest.mark.parametrize("footer", [0, 2])
def test_fixed_length_records(tmp_path, compression, compress, footer):
    for name, body in {"a": b"abcdef\0\0\0", "b": b"", "c": b"ghij"}.items():
        (tmp_path / name).write_bytes(compress(b"H" + body + b"F" * footer))
    paths = [str(tmp_path / name) for name in "abca"]

    def make():
        return tf.data.FixedLengthRecordDataset(paths, 3, 1, footer, compression_type=compression)

    assert_same(in_tfless(make, 10, allow_read=tmp_path), in_tensorflow(make, 10))


def test_matching_files(tmp_path):
    for name in ["a.txt", "b.txt", ".c.txt", "d*.csv", "sub/e.txt", "sub/deep/f.txt", "sub.txt/g"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    patterns = [
        "*.txt",
        "*/*",
        "[!a]*",
        "[^a-b].txt",
        "?.txt",
        r"?\*.csv",
        "a.txt",
        "absent",
        "none/*",
        "s*/deep/*",
    ]

    def build():
        pattern = v1.placeholder(tf.string)
        files = tf.data.experimental.from_variant(tf.raw_ops.MatchingFilesDataset(patterns=pattern), STRING)
        return pattern, tf.io.matching_files(pattern), files.batch(99).get_single_element()

    session, (pattern, *fetches) = open_session(build, allow_read=tmp_path)
    with tf.Graph().as_default(), v1.Session() as reference:
        build()
        paths = [f"{tmp_path}/{text}" for text in patterns]
        for given in [*paths, paths[:2]]:
            # TensorFlow's dataset takes a backslash for a Windows separator.
            for fetch in fetches[:1] if "\\" in given else fetches:
                want = outcome(reference.run, fetch, {pattern: given})
                assert_same(outcome(session.run, fetch, {pattern: given}), want, f"{given} by {fetch}")


def test_a_pattern_lists_no_folder_that_may_not_be_read(tmp_path):
    for name in ("open", "private"):
        (tmp_path / name).mkdir()
    (tmp_path / "private/secret").touch()
    (tmp_path / "open/door").symlink_to(tmp_path / "private")
    session, (pattern, found) = open_session(
        lambda: (pattern := v1.placeholder(tf.string), tf.io.matching_files(pattern)),
        allow_read=tmp_path / "open",
    )
    assert session.run(found, {pattern: f"{tmp_path}/open/*"}).tolist() == [f"{tmp_path}/open/door".encode()]
    for text in ("*", "open*", "private/*", "open/*/*", "open/*/secret", "open/../*", "private/secret"):
        assert outcome(session.run, found, {pattern: f"{tmp_path}/{text}"}).code == "PERMISSION_DENIED"

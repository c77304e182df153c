import gzip
import io

import numpy as np
import pytest
import tensorflow as tf

from oracle import outcome
from tfless.formats.checksums import masked_crc32c
from tfless.formats.tfrecord import read_records, write_records

RECORDS = [b"", b"a\0", np.random.default_rng(0).bytes(200_000), bytes(300_000)]
COMPRESSIONS = pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])


def written(records, compression=""):
    write_records(file := io.BytesIO(), records, compression)
    return file.getvalue()


def read(data, compression=""):
    return outcome(lambda: list(read_records(io.BytesIO(data), compression)))


@COMPRESSIONS
def test_both_ways_with_tensorflow(tmp_path, compression):
    theirs, ours = str(tmp_path / "theirs"), str(tmp_path / "ours")
    with tf.io.TFRecordWriter(theirs, compression) as writer:
        for record in RECORDS:
            writer.write(record)
    write_records(ours, RECORDS, compression)
    assert list(read_records(theirs, compression)) == RECORDS
    assert list(tf.data.TFRecordDataset(ours, compression).as_numpy_iterator()) == RECORDS


@COMPRESSIONS
def test_a_cut_file_is_data_loss(compression):
    data = written([b"hello"], compression)
    assert {read(data[:size], compression).code for size in range(1, len(data))} == {"DATA_LOSS"}


def test_any_flipped_byte_is_data_loss():
    data = written([b"hello", b"world"])
    for position in range(len(data)):
        flipped = bytearray(data)
        flipped[position] ^= 0x10
        assert read(flipped).code == "DATA_LOSS"


def test_joined_gzip_files():
    assert read(gzip.compress(written([b"a"])) + gzip.compress(written([b"b"])), "GZIP") == [b"a", b"b"]


def test_refusals(tmp_path):
    length = (2**40).to_bytes(8, "little")
    assert read(length + masked_crc32c(length).to_bytes(4, "little")).code == "RESOURCE_EXHAUSTED"
    assert read(b"", "LZMA").code == "INVALID_ARGUMENT"
    assert read(written([b"a"]), "GZIP").code == "DATA_LOSS"
    assert outcome(list, read_records(tmp_path / "absent")).code == "NOT_FOUND"

import gzip
import zlib

import pytest
import tensorflow as tf
from kernels.data.pipelines import open_session

from oracle import assert_same, outcome, v1
from tfless.formats.tfrecord import write_records

raw = tf.raw_ops
READERS = {
    "lines": (lambda: raw.TextLineReaderV2(), ["text", "empty", "absent", "text"]),
    "lines after a header": (lambda: raw.TextLineReaderV2(skip_header_lines=2), ["empty", "text", "text"]),
    "records": (lambda: raw.TFRecordReaderV2(), ["records", "empty", "records", "text"]),
    "zipped records": (lambda: raw.TFRecordReaderV2(compression_type="GZIP"), ["records.gz"] * 2),
    "fixed": (
        lambda: raw.FixedLengthRecordReaderV2(record_bytes=3, header_bytes=1, footer_bytes=2),
        ["text"] * 2,
    ),
    "overlapping": (
        lambda: raw.FixedLengthRecordReaderV2(record_bytes=5, hop_bytes=3, encoding="GZIP"),
        ["gz"],
    ),
    "with gaps": (
        lambda: raw.FixedLengthRecordReaderV2(record_bytes=2, hop_bytes=5, encoding="ZLIB"),
        ["z"] * 2,
    ),
    "whole": (lambda: raw.WholeFileReaderV2(), ["text", "empty", "z", "absent", "text"]),
    "identity": (lambda: raw.IdentityReaderV2(), ["a", "b", "c"]),
}


@pytest.mark.parametrize("name", READERS)
def test_readers(name, tmp_path):
    text = b"one\r\n\ntwo\nthree\nfour"
    for file, data in {
        "text": text,
        "empty": b"",
        "gz": gzip.compress(text),
        "z": zlib.compress(text),
    }.items():
        (tmp_path / file).write_bytes(data)
    write_records(tmp_path / "records", [b"first", b"", b"third"])
    write_records(tmp_path / "records.gz", [b"first", b"", b"third"], "GZIP")
    make, files = READERS[name]

    def build():
        queue, reader = v1.FIFOQueue(99, tf.string), make()
        fill = queue.enqueue_many([[str(tmp_path / file) for file in files]])
        handles = {"reader_handle": reader, "queue_handle": queue.queue_ref}
        one, some = list(raw.ReaderReadV2(**handles)), list(raw.ReaderReadUpToV2(**handles, num_records=3))
        counts = [raw.ReaderNumRecordsProducedV2(reader_handle=reader)]
        counts.append(raw.ReaderNumWorkUnitsCompletedV2(reader_handle=reader))
        reset = raw.ReaderResetV2(reader_handle=reader)
        return [
            fill,
            fill,
            queue.close(),
            *[one, counts, some, counts] * 4,
            reset,
            counts,
            *[some] * 7,
            counts,
        ]

    with tf.Graph().as_default(), v1.Session() as reference:
        want = [outcome(reference.run, step) for step in build()]
    for mode in ("never", "python"):
        session, steps = open_session(build, compile=mode, allow_read=tmp_path)
        assert_same([outcome(session.run, step) for step in steps], want, mode)


def test_a_read_waits_for_work_until_its_time_is_up():
    def build():
        queue = v1.FIFOQueue(1, tf.string)
        return queue.enqueue("work"), v1.IdentityReader().read(queue).value

    session, (fill, read) = open_session(build)
    assert outcome(session.run, read, timeout=0.01).code == "DEADLINE_EXCEEDED"
    assert session.run([read, fill])[0] == b"work"

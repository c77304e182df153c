"""The builder's datasets give what tf.data's do, and an iterator's position survives in a checkpoint."""

import gzip

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import MODES, assert_same
from tfless import Dataset, errors, ops
from tfless.formats.tfrecord import write_records


@pytest.fixture
def scope():
    return tfless.Scope(tfless.Graph())


class Ours:
    def __init__(self, scope):
        self.range = lambda *bounds: Dataset.range(scope, *bounds)
        self.fill = lambda count, value: ops.Fill(scope, ops.Pack(scope, [count]), value)
        self.zip = Dataset.zip


class Theirs:
    range, zip = tf.data.Dataset.range, tf.data.Dataset.zip
    fill = staticmethod(lambda count, value: tf.fill([count], value))


PIPELINES = {
    "shuffle": lambda api: api.range(20).shuffle(7, seed=3).repeat(3).batch(20),
    "shuffle once": lambda api: api.range(9).shuffle(9, 0, reshuffle_each_iteration=False).repeat(2),
    "cache": lambda api: api.range(6).shuffle(6, seed=2**40).cache().repeat(2).prefetch(2),
    "shard": lambda api: api.range(11).shard(3, 1),
    "flat_map": lambda api: api.range(4).flat_map(lambda x: api.range(x).map(lambda y: {"x": x, "y": y})),
    "interleave": lambda api: api.range(6).interleave(lambda x: api.range(10 * x, 11 * x), 3, 2),
    "window": lambda api: api.range(9).window(3, 2, 2).flat_map(lambda window: window.batch(3)),
    "windows of pairs": lambda api: (
        api.range(7)
        .map(lambda x: (x, -x))
        .window(2, drop_remainder=True)
        .map(lambda a, b: (b, a))
        .flat_map(lambda a, b: api.zip(a, b).batch(2))
    ),
    "padded_batch": lambda api: (
        api.range(5).map(lambda x: (api.fill(x, x), api.fill(x, "a"))).padded_batch(2)
    ),
    "given padding": lambda api: (
        api.range(5)
        .map(lambda x: {"a": api.fill(x, 1.5), "b": api.fill(x, "b")})
        .padded_batch(2, {"a": [6], "b": [None]}, {"a": -1.0, "b": "?"}, drop_remainder=True)
    ),
}


@pytest.mark.parametrize("name", PIPELINES)
def test_stages(name, scope):
    tf.random.set_seed(None)  # A global seed, which another test may have set, would change the shuffles.
    assert_same(list(PIPELINES[name](Ours(scope))), list(PIPELINES[name](Theirs).as_numpy_iterator()))


def test_mistakes_are_named_as_they_are_built(scope):
    numbers = Dataset.range(scope, 4)
    for build, message in [
        (lambda: numbers.flat_map(lambda x: x), "must return a Dataset"),
        (lambda: list(numbers.window(2)), "flat_map"),
        (lambda: numbers.padded_batch(2, [3]), "cannot be padded"),
        (lambda: Dataset.from_tfrecords(scope, [], "xz"), "compression"),
    ]:
        with pytest.raises(errors.InvalidArgumentError, match=message):
            build()


def test_files_that_the_program_names_may_be_read(scope, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbfone\r\ntwo \xff\r\n")
    (tmp_path / "b.txt").write_bytes(b"three")
    (tmp_path / "secret").write_bytes(b"secret")
    write_records(tmp_path / "records", [b"x", b""], "GZIP")
    files = Dataset.list_files(scope, tmp_path / "*.txt")
    lines = files.interleave(lambda path: Dataset.from_text_lines(scope, path), 2)
    assert list(lines) == [b"one", b"three", b"two \xff"]
    assert list(Dataset.from_tfrecords(scope, tmp_path / "records", "gzip")) == [b"x", b""]
    with pytest.raises(errors.PermissionDeniedError):
        list(Dataset.from_text_lines(scope, scope.constant(str(tmp_path / "secret"))))
    for source in (Dataset.list_files, Dataset.from_text_lines):
        with pytest.raises(errors.NotFoundError):
            source(scope, tmp_path / "absent")


def test_csv_as_a_spreadsheet_saves_it(scope, tmp_path):
    path = tmp_path / "rows.csv.gz"
    path.write_bytes(gzip.compress('\ufeff"n";x;y\r\n1;"a;\r\nb";2.5\r\n2;é;NA\r\n;c;1\r\n'.encode()))
    options = {"header": True, "delimiter": ";", "na_value": "NA", "compression": "GZIP"}
    rows = Dataset.from_csv(scope, path, [np.int64, str, 0.5], **options)
    assert list(rows.take(2)) == [(1, b"a;\r\nb", 2.5), (2, "é".encode(), 0.5)]
    with pytest.raises(errors.InvalidArgumentError, match=r"row 4 of .*rows.csv.gz.*field 0 is required"):
        list(rows)
    assert list(Dataset.from_csv(scope, path, [0.5], columns=[2], **options)) == [(2.5,), (0.5,), (1,)]


def unseeded_pipeline(scope):
    """Every kind of chance in it comes from the system."""
    shared = Dataset.range(scope, 5).shuffle(5)
    inner = Dataset.range(scope, 3).flat_map(lambda x: Dataset.range(scope, 9).shuffle(9))
    noisy = inner.filter(lambda _: ops.RandomUniform(scope, np.zeros(0, np.int32), "float32") < 0.7)
    captured = Dataset.range(scope, 2).flat_map(lambda _: shared)
    cached = Dataset.range(scope, 8).shuffle(8).cache()
    return noisy.repeat().zip(captured.repeat(), cached.repeat()).shuffle(4).batch(3).prefetch(2)


@pytest.mark.parametrize("mode", MODES)
def test_a_restored_iterator_reads_on_as_the_saved_one_does(mode, scope, tmp_path):
    element = unseeded_pipeline(scope).iterator().get_next()

    def read(session, count):
        return [session.run(element) for _ in range(count)]

    with tfless.Session(scope.graph, compile=mode) as first, tfless.Session(scope.graph) as second:
        first.initialize()
        before = read(first, 9)
        first.save_checkpoint(tmp_path / "saved")
        after = read(first, 12)
        second.initialize()
        assert not np.array_equal(read(second, 9), before)
        for session in (first, second):
            session.restore_checkpoint(tmp_path / "saved")
            assert_same(read(session, 5), after[:5])
        second.save_checkpoint(tmp_path / "again")
        first.restore_checkpoint(tmp_path / "again")
        assert_same(read(first, 7), after[5:])


def test_restoring_keeps_errors_the_end_and_what_functions_have_counted(scope, tmp_path):
    calls = tfless.Variable(scope, 0)

    def divide(x):
        calls.assign_add(1)
        return 6 // (x - 1)

    element = Dataset.range(scope, 4).map(divide).iterator().get_next()
    with tfless.Session(scope.graph) as session:
        session.initialize()
        session.run(element)
        with pytest.raises(errors.InvalidArgumentError):
            session.run(element)
        session.save_checkpoint(tmp_path / "saved")
    with tfless.Session(scope.graph) as session:
        session.restore_checkpoint(tmp_path / "saved")
        assert [session.run(x) for x in (calls, element, element)] == [2, 6, 3]
        session.save_checkpoint(tmp_path / "saved")
        session.restore_checkpoint(tmp_path / "saved")
        with pytest.raises(errors.OutOfRangeError):
            session.run(element)


def test_a_position_in_other_data_is_refused(tmp_path):
    def start(make):
        scope = tfless.Scope(tfless.Graph())
        element = make(scope).iterator().get_next()
        session = tfless.Session(scope.graph)
        session.initialize()
        return session, element

    session, element = start(lambda scope: Dataset.range(scope, 9))
    assert [session.run(element) for _ in range(3)] == [0, 1, 2]
    session.save_checkpoint(tmp_path / "saved")
    for make, message in [
        (lambda scope: Dataset.range(scope, 2), "now has only 2"),
        (lambda scope: Dataset.range(scope, 9).skip(1), "other stages"),
    ]:
        with pytest.raises(errors.FailedPreconditionError, match=message):
            start(make)[0].restore_checkpoint(tmp_path / "saved")

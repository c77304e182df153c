"""Models in tar and zip archives, sound and not."""

import gzip
import io
import pickle
import shutil
import stat
import tarfile
import tempfile
import zipfile

import pytest
import tensorflow as tf
from runtime.exports import export_v1, signature, v1_session

import tfless
from inspecting import SENTIMENT
from oracle import assert_same, v1
from tfless import errors, limits

TEXT = ["good", "bad film"]


@pytest.fixture(autouse=True)
def scratch(tmp_path_factory, monkeypatch):
    """The temporary folder, which every test must leave empty."""
    folder = tmp_path_factory.mktemp("scratch")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    assert not list(folder.iterdir())


def files_of(folder, prefix=""):
    paths = filter(lambda path: path.is_file(), sorted(folder.rglob("*")))
    return {prefix + str(path.relative_to(folder)): path.read_bytes() for path in paths}


def write_tar(path, members, mode="w:gz"):
    """A member is a file's bytes, or a type of link and its destination."""
    with tarfile.open(path, mode) as archive:
        for name, contents in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(contents, bytes):
                member.size = len(contents)
                archive.addfile(member, io.BytesIO(contents))
            else:
                member.type, member.linkname = contents
                archive.addfile(member)
    return path


def write_zip(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w") as archive:
        for name, contents in members.items():
            member = zipfile.ZipInfo(name)
            if not isinstance(contents, bytes):
                member.external_attr, contents = stat.S_IFLNK << 16, contents[1]
            archive.writestr(member, contents, method)
    return path


def assert_is_sentiment(path):
    assert_same(tfless.load(path)(text=TEXT), tfless.load(SENTIMENT)(text=TEXT))


either_kind = pytest.mark.parametrize("write", [write_tar, write_zip])


@either_kind
@pytest.mark.parametrize("prefix", ["", "./", "model/", "export/Servo/1700000000/"])
def test_a_saved_model_at_any_depth(tmp_path, write, prefix):
    others = {"README.md": b"# Model", "code/inference.py": b"", f"{prefix}._saved_model.pb": b"\0\5"}
    twins = files_of(SENTIMENT, "__MACOSX/")
    assert_is_sentiment(write(tmp_path / "download", files_of(SENTIMENT, prefix) | others | twins))


@pytest.mark.parametrize("mode", ["w", "w:bz2", "w:xz"])
def test_other_compressions_of_tar(tmp_path, mode):
    assert_is_sentiment(write_tar(tmp_path / "model.pb", files_of(SENTIMENT), mode))


def test_a_zip_from_windows(tmp_path):
    members = {name.replace("/", "\\"): data for name, data in files_of(SENTIMENT, "model/").items()}
    assert_is_sentiment(write_zip(tmp_path / "model.zip", members))


def test_a_zip_with_unmarked_utf8_names(tmp_path):
    path = write_zip(tmp_path / "two.zip", files_of(SENTIMENT, "XX/") | files_of(SENTIMENT, "b/"))
    path.write_bytes(path.read_bytes().replace(b"XX/", "é/".encode()))
    with pytest.raises(errors.InvalidArgumentError, match="'é'"):
        tfless.load(path)


@pytest.mark.parametrize(
    ("write", "link"),
    [
        (write_tar, (tarfile.SYMTYPE, "../blobs/1")),
        (write_tar, (tarfile.LNKTYPE, "blobs/1")),
        (write_zip, (tarfile.SYMTYPE, "../blobs/1")),
    ],
)
def test_a_link_within_the_archive(tmp_path, write, link):
    members = files_of(SENTIMENT)
    members |= {"assets/words.txt": link, "blobs/1": members["assets/words.txt"], "loop": (link[0], "loop")}
    assert_is_sentiment(write(tmp_path / "model", members))


@pytest.fixture
def reading_model(tmp_path):
    """A model that opens its asset at each call."""
    (tmp_path / "note.txt").write_text("hello")
    with v1_session() as session:
        path = tf.constant(str(tmp_path / "note.txt"))
        v1.add_to_collection(v1.GraphKeys.ASSET_FILEPATHS, path)
        return export_v1(
            session, tmp_path / "model", {"read": signature({}, {"text": tf.io.read_file(path)})}
        )


def test_assets_outlive_the_unpacked_files(reading_model, tmp_path, scratch):
    model = tfless.load(archive := write_tar(tmp_path / "model.tgz", files_of(reading_model)))
    archive.unlink()
    shutil.rmtree(reading_model)
    assert not list(scratch.iterdir())
    tfless.save(tmp_path / "copy", model.session)
    for each in (model, tfless.load(tmp_path / "copy"), pickle.loads(pickle.dumps(model))):
        assert each() == {"text": b"hello"}


def constant_graph(value):
    with tf.Graph().as_default() as graph:
        tf.constant(value, name="y")
    return graph.as_graph_def().SerializeToString()


def test_the_fullest_form_is_taken(tmp_path):
    graphs = {"zoo/frozen.pb": constant_graph(2), "zoo/graph.pbtxt": b"node { name: 'y' op: 'NoOp' }"}
    assert tfless.load(write_tar(tmp_path / "a", graphs)).session.run("y:0") == 2
    assert_is_sentiment(write_tar(tmp_path / "b", graphs | files_of(SENTIMENT, "zoo/saved_model/")))


@pytest.mark.parametrize(
    ("members", "error", "message"),
    [
        (
            {"a.pb": constant_graph(1), "b/c": constant_graph(2)},
            "INVALID_ARGUMENT",
            "2 models.*'a.pb', 'b/c'",
        ),
        ({"notes.txt": b"hello"}, "NOT_FOUND", "download' holds no model"),
        ({"m.tflite": b"\x1c\0\0\0TFL3"}, "NOT_FOUND", "download/m.tflite' is a TensorFlow Lite file"),
        ({"saved_model.pb": b"\x08\x01\x12\x7f"}, "DATA_LOSS", "download/saved_model.pb' is cut short"),
        ({"a": b"", "a/b": b""}, "INVALID_ARGUMENT", "both a file and a folder"),
        ({"a/" * 100 + "b": b""}, "RESOURCE_EXHAUSTED", "levels of folders"),
    ],
)
@either_kind
def test_an_archive_without_one_model(tmp_path, write, members, error, message):
    with pytest.raises(errors.OpError, match=message) as raised:
        tfless.load(write(tmp_path / "download", members))
    assert raised.value.code == error


@either_kind
def test_no_member_lands_outside(tmp_path, scratch, write):
    (secret := tmp_path / "secret").write_text("kept")
    for members in (
        {"../escaped": b"x"},
        {"a/../../escaped": b"x"},
        {str(secret): b"x"},
        {"up": (tarfile.SYMTYPE, ".."), "up/escaped": b"x"},
        {"assets/words.txt": (tarfile.SYMTYPE, str(secret))},
        {"assets/words.txt": (tarfile.LNKTYPE, str(secret))},
    ):
        with pytest.raises(errors.InvalidArgumentError, match="leads out of the archive"):
            tfless.load(write(tmp_path / "model", files_of(SENTIMENT) | members))
        assert not list(scratch.iterdir()) and secret.read_text() == "kept"


@either_kind
def test_limits(tmp_path, monkeypatch, write):
    monkeypatch.setattr(limits, "MAX_ARCHIVE_BYTES", 1000)
    monkeypatch.setattr(limits, "MAX_ARCHIVE_MEMBERS", 20)
    assert_is_sentiment(write(tmp_path / "large", files_of(SENTIMENT)))
    with pytest.raises(errors.ResourceExhaustedError, match="unpacked bytes"):
        tfless.load(write(tmp_path / "zeros", {name: bytes(500_000) for name in "abc"}))
    with pytest.raises(errors.ResourceExhaustedError, match="files and folders"):
        tfless.load(write(tmp_path / "many", {str(number): b"" for number in range(21)}))


def test_a_size_is_refused_before_it_is_read(tmp_path):
    member = tarfile.TarInfo("variables/variables.data-00000-of-00001")
    member.size = 2**32
    (tmp_path / "huge.tgz").write_bytes(gzip.compress(member.tobuf()))
    with pytest.raises(errors.ResourceExhaustedError, match="unpacked bytes"):
        tfless.load(tmp_path / "huge.tgz")
    with pytest.raises(errors.ResourceExhaustedError, match="header"):
        tfless.load(write_tar(tmp_path / "long.tgz", {"a" * 2**20: b""}))


@either_kind
def test_damage_is_data_loss(tmp_path, write):
    data = write(path := tmp_path / "model", files_of(SENTIMENT)).read_bytes()
    middle = len(data) // 2
    flipped = data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]
    for damaged in (data[:middle], data[:-4], flipped):
        path.write_bytes(damaged)
        with pytest.raises(errors.DataLossError, match=r"the archive .* is cut short or corrupt"):
            tfless.load(path)


def test_what_is_not_unpacked(tmp_path):
    (tmp_path / "frozen.pb.gz").write_bytes(gzip.compress(constant_graph(1)))
    with pytest.raises(errors.UnimplementedError, match="decompress it first"):
        tfless.load(tmp_path / "frozen.pb.gz")
    with pytest.raises(errors.UnimplementedError, match="other than Deflate"):
        tfless.load(write_zip(tmp_path / "model.zip", files_of(SENTIMENT), zipfile.ZIP_BZIP2))

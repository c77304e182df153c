"""TensorFlow confines nothing, so `verify` hands it no op whose paths tfless cannot check."""

import pytest

from tfless.errors import PermissionDeniedError
from tfless.inspection.handover import _vet
from tfless.ir.graph import Node
from tfless.resources.files import FileAccess


def test_a_reader_takes_its_paths_from_a_queue(tmp_path):
    for op in ("ReaderReadV2", "ReaderReadUpToV2"):
        with pytest.raises(PermissionDeniedError, match="cannot confine"):
            _vet(Node("read", op), FileAccess(tmp_path))


@pytest.mark.parametrize(
    ("op", "attr", "no_file"),
    [("FixedUnigramCandidateSampler", "vocab_file", ""), ("DecodeProtoV2", "descriptor_source", "bytes://")],
)
def test_a_path_in_an_attribute_is_checked(op, attr, no_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = FileAccess(tmp_path)
    for allowed in (no_file, str(tmp_path / "file")):
        _vet(Node("node", op, attrs={attr: allowed}), files)
    for refused in (str(tmp_path.parent / "file"), "ram://file"):
        with pytest.raises(PermissionDeniedError):
            _vet(Node("node", op, attrs={attr: refused}), files)

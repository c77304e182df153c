"""Tells what a file holds from its first bytes, since its name proves nothing."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path

from tfless.errors import InvalidArgumentError, OpError, UnimplementedError
from tfless.formats.disk import open_regular
from tfless.formats.varints import read_varint

HEAD_BYTES = 4096

_CONTROL_BYTES = frozenset(range(0x20)) - set(b"\t\n\v\f\r")
_VARINT, _LENGTH_PREFIXED = 0, 2
_FIRST_TEXT_FIELD = rb"(?:\xef\xbb\xbf)?(?:\s|#.*\n)*+(\w+)\s*[:{<]"
_TEXT_FIELDS = {
    **dict.fromkeys((b"node", b"library", b"versions"), "GraphDef"),
    **dict.fromkeys((b"meta_info_def", b"graph_def"), "MetaGraphDef"),
    **dict.fromkeys((b"saved_model_schema_version", b"meta_graphs"), "SavedModel"),
}

_ARCHIVES = {
    "tar": rb".{257}ustar[\0 ]",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9]",
    "xz": rb"\xfd7zXZ\0",
}
_LFS_POINTER = b"version https://git-lfs"
_OTHER_KINDS = {
    rb".{4}TFL3": "a TensorFlow Lite file; load the SavedModel that it was converted from",
    # Its IR version, and then its producer's name, its domain, its own version or its graph.
    rb"\x08[\x01-\x1f](\x12\x00|\x12[\x01-\x7f][ -~]|[\x1a\x22\x28\x32\x3a\x42])": (
        "an ONNX model; run it with ONNX Runtime, or load the TensorFlow model that it was converted from"
    ),
    rb"\x80[\x02-\x05][\x8a\x95c(\]}]": "a Python pickle, as PyTorch and scikit-learn write; it is not run",
    rb'.{4}\0{4}\{"': "a safetensors file, which holds weights and no graph",
    rb"GGUF": "a GGUF model, for llama.cpp",
    rb"\x93NUMPY": "a NumPy array, and no model",
    rb".{12}\x09.{8}\x1a\x0dbrain\.Event": "a TensorBoard log; load the folder of checkpoints",
    rb"\xff\xfe|\xfe\xff": "UTF-16 text; save it as UTF-8",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture, and no model",
    rb"%PDF-": "a PDF document, and no model",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a 7-Zip, RAR or Zstandard archive; unpack it first",
}
_PLACEHOLDERS = {
    _LFS_POINTER: "a Git LFS pointer, and not the file itself; fetch that with `git lfs pull`",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|!--|html|head|body|script|meta)": (
        "a web page, and not the file that the page is about; download that by its direct link"
    ),
    rb"(\xef\xbb\xbf)?\s*<\?xml": "an XML document, such as a server's reply to a download that failed",
}
"""What a download or a clone leaves in place of the file that was wanted."""


def head_of(path: Path) -> bytes:
    with open_regular(path) as file:
        return file.read(HEAD_BYTES)


def is_text(head: bytes) -> bool:
    """A binary graph has control bytes from its first node on."""
    return _CONTROL_BYTES.isdisjoint(head)


def is_hdf5(head: bytes) -> bool:
    return head.startswith(b"\x89HDF\r\n\x1a\n")


def is_keras_json(head: bytes) -> bool:
    """A config of Keras, which people also save as a JSON string or in UTF-16."""
    text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    return text.startswith((b"{", b'"{')) and re.search(rb'"class_name\\?"', text) is not None


def message_name(head: bytes) -> str | None:
    """GraphDef, MetaGraphDef or SavedModel, if the bytes begin as one of those does, in binary or text."""
    if is_text(head):
        first = re.match(_FIRST_TEXT_FIELD, head)
        return _TEXT_FIELDS.get(first[1]) if first else None
    fields = _fields(head)
    first_field, second_field = fields.get(1), fields.get(2)
    if first_field == 1 and isinstance(second_field, bytes) and second_field.startswith(b"\n"):
        return "SavedModel"  # its schema's version, and then a MetaGraph
    if not isinstance(first_field, bytes):
        return None
    inner = _fields(first_field)
    op_or_ops = inner.get(2)
    if isinstance(op_or_ops, bytes):
        # A node has the name of its op here, and a MetaGraph's header a list of ops.
        return "GraphDef" if op_or_ops[:1] not in (b"", b"\n") else "MetaGraphDef"
    return None


def _fields(data: bytes) -> dict[int, int | bytes]:
    """The first value of each field at the start of a binary message. The last may be cut short."""
    fields: dict[int, int | bytes] = {}
    position = 0
    with suppress(ValueError):
        while position < len(data):
            tag, position = read_varint(data, position)
            number, wire_type = divmod(tag, 8)
            value, position = read_varint(data, position)
            if wire_type == _VARINT:
                fields.setdefault(number, value)
            elif wire_type == _LENGTH_PREFIXED:
                fields.setdefault(number, data[position : position + value])
                position += value
            else:
                break
    return fields


def archive_format(head: bytes) -> str | None:
    return next((name for name, pattern in _ARCHIVES.items() if re.match(pattern, head, re.DOTALL)), None)


def refuse_other_kind(path: Path) -> None:
    """Raise an error that says what the file is, if it is of a known kind that tfless does not read."""
    refuse_placeholder(path)
    _refuse(path, _OTHER_KINDS, UnimplementedError)


def refuse_placeholder(path: Path) -> None:
    """The same for a damaged part of a model, whose bytes could by chance look like any other kind."""
    _refuse(path, _PLACEHOLDERS, InvalidArgumentError)


def refuse_lfs_pointer(path: Path) -> None:
    """The same for an asset, which may even be a web page."""
    if head_of(path).startswith(_LFS_POINTER):
        refuse_placeholder(path)


def _refuse(path: Path, kinds: dict[bytes, str], error: type[OpError]) -> None:
    head = head_of(path)
    for pattern, kind in kinds.items():
        if re.match(pattern, head, re.DOTALL):
            raise error(f"{str(path)!r} is {kind}") from None

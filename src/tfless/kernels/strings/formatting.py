"""Tensors as text, and printing."""

from __future__ import annotations

import itertools
import math
import re
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.formats.disk import file_errors
from tfless.ir.dtypes import Array, DType, Opaque, is_float, is_opaque, name_of, string_array
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.context import Context
from tfless.kernels.registry import kernel, kernel_factory
from tfless.kernels.strings.elementwise import scalar_string
from tfless.native.text.numbers import integer_texts

_MAX_WIDTH = 1_000_000
_TERMINAL_CONTROLS = {
    code: f"\\x{code:02x}" for code in (*range(0x20), *range(0x7F, 0xA0)) if chr(code) not in "\t\n\r"
}
_ESCAPES = {b"\n": rb"\n", b"\r": rb"\r", b"\t": rb"\t", b'"': rb"\"", b"'": rb"\'", b"\\": rb"\\"}


def _printf(flag: str, width: int, precision: int, conversion: str) -> bytes:
    digits = f".{precision}" if precision >= 0 else ""
    return f"%{flag}{width if width > 0 else ''}{digits}{conversion}".encode()


def _float_formatter(flag: str, width: int, precision: int, conversion: str) -> Callable[[float], bytes]:
    finite = _printf(flag, width, precision, conversion)
    # Unlike Python, C pads inf and nan with spaces only, and shows the sign of a nan.
    special = _printf(flag.strip("0+ #"), width, -1, "s")
    plus = flag if flag in ("+", " ") else ""

    def format_float(value: float) -> bytes:
        if math.isfinite(value):
            return finite % value
        return special % f"{'-' if math.copysign(1, value) < 0 else plus}{abs(value)}".encode()

    return format_float


@kernel_factory("AsString")
def as_string(
    *, T: DType, precision: int, scientific: bool, shortest: bool, width: int, fill: str
) -> Callable[[Array], Array]:
    if not (is_float(T) or T.kind in "cO") and (scientific or shortest or precision >= 0):
        raise InvalidArgumentError(f"precision, scientific and shortest do not apply to {name_of(T)}")
    if scientific and shortest:
        raise InvalidArgumentError("scientific and shortest exclude each other")
    if fill not in ("", " ", "+", "-", "0", "#"):
        raise InvalidArgumentError(f"{fill!r} is not a fill character")
    if max(width, precision) > _MAX_WIDTH:
        raise InvalidArgumentError(f"width and precision must be at most {_MAX_WIDTH}")
    if is_opaque(T):
        raise UnimplementedError("a variant has no text form")

    if T.kind == "i" and width <= 0 and not fill:
        return integer_texts  # Keras hashes integers by their text.

    convert: Callable[[Any], bytes]
    if T.kind == "O":
        convert = _printf(fill, width, precision if width > 0 else -1, "s").__mod__
    elif T.kind == "b":
        convert = (b"false", b"true").__getitem__
    elif T.kind in "iu":
        convert = _printf(fill.strip("+ ") if T.kind == "u" else fill, width, -1, "d").__mod__
    else:
        real = _float_formatter(fill, width, precision, "g" if shortest else "e" if scientific else "f")
        convert = real if is_float(T) else lambda z: b"(%s,%s)" % (real(z.real), real(z.imag))
    return lambda tensor: string_array(list(map(convert, tensor.reshape(-1).tolist())), tensor.shape)


def _element_text(value: Any) -> bytes:
    if isinstance(value, bytes):
        escape = rb"""[\0-\x1f\x7f"'\\]"""
        return b'"%s"' % re.sub(escape, lambda m: _ESCAPES.get(m[0]) or b"\\%03o" % m[0][0], value)
    if isinstance(value, Opaque) or value.dtype.kind == "c":
        return b"?"
    if not is_float(value.dtype):
        return b"%d" % int(value)
    kind, usual, exact = (np.float64, 15, 17) if value.dtype.itemsize == 8 else (np.float32, 6, 9)
    short = b"%.*g" % (usual, float(value))
    return short if kind(short) == kind(value) else b"%.*g" % (exact, float(value))


def _nested_text(tensor: Array, edge: int, depth: int) -> bytes:
    def part(index: int) -> bytes:
        item = tensor[index]
        return _nested_text(item, edge, depth + 1) if tensor.ndim > 1 else _element_text(item)

    size = len(tensor)
    if size <= 2 * edge:
        parts = list(map(part, range(size)))
    else:
        parts = [*(map(part, range(edge)) if edge else [b""]), b"...", *map(part, range(size - edge, size))]
    gap = b"\n" * (tensor.ndim - 1) + b" " * (depth + 1) if tensor.ndim > 1 else b" "
    return b"[%s]" % gap.join(parts)


def _summary(tensor: Any, edge: int) -> bytes:
    """At most `edge` items from each end of each axis; all of them if it is negative."""
    if tensor.ndim:
        return _nested_text(tensor, tensor.size if edge < 0 else min(edge, tensor.size), 0)
    return _element_text(tensor if isinstance(tensor, Opaque) else tensor[()]) if edge else b"..."


@kernel("StringFormat")
def string_format(inputs: list[Array], *, template: str, placeholder: str, summarize: int) -> bytes:
    whole, mark = attr_bytes(template), attr_bytes(placeholder)
    first, *rest = whole.split(mark) if mark else [bytes([byte]) for byte in whole] or [b""]
    if len(rest) != len(inputs):
        raise InvalidArgumentError(f"the template has {len(rest)} placeholders for {len(inputs)} inputs")
    return first + b"".join(_summary(tensor, summarize) + after for tensor, after in zip(inputs, rest))


def _show(message: bytes, stream: str) -> None:
    target = sys.stdout if stream == "stdout" else sys.stderr
    text = message.decode(errors="backslashreplace").translate(_TERMINAL_CONTROLS)
    print(text, end="", file=target, flush=True)


@kernel("Print")
def print_data(
    tensor: Array, data: list[Array], *, message: str, first_n: int, summarize: int, context: Context
) -> Array:
    if first_n < 0 or next(context.state(itertools.count)) < first_n:
        _show(attr_bytes(message) + b"".join(_summary(item, summarize) for item in data) + b"\n", "stderr")
    return tensor


@kernel("PrintV2")
def print_string(message: Array, *, output_stream: str, end: str, context: Context) -> None:
    line = scalar_string(message, "the input") + attr_bytes(end)
    if output_stream.startswith("file://"):
        path = context.host.files.writable(attr_bytes(output_stream.removeprefix("file://")))
        with file_errors(), path.open("ab") as file:
            file.write(line)
    elif output_stream in ("stdout", "stderr", "log(info)", "log(warning)", "log(error)"):
        _show(line, output_stream)
    else:
        raise InvalidArgumentError(f"{output_stream!r} is not an output stream")

"""Text to numbers, by the grammar of TensorFlow's `safe_strto*` functions, and integers to text."""

cimport numpy as cnp
from cpython.conversion cimport PyOS_string_to_double
from libc.math cimport INFINITY, NAN
from libc.stdint cimport UINT64_MAX, int64_t, uint8_t, uint64_t

from tfless.native.text.string_arrays cimport (
    Span, bytes_of, contiguous, new_like, set_string, span_of, string_at, stripped,
)

import re

from tfless.errors import InvalidArgumentError

cnp.import_array()

cdef object HEXADECIMAL = rb"(?i)[+-]?0x(?=\.?[0-9a-f])[0-9a-f]*(\.[0-9a-f]*)?(p[+-]?[0-9]+)?"
cdef object NAN_WITH_PAYLOAD = rb"(?i)[+-]?nan\(\w*\)"


cdef bint read_integer(Span text, bint is_signed, int bits, uint64_t* out) noexcept:
    cdef const uint8_t* at = text.start
    cdef uint64_t value = 0, digit, limit = UINT64_MAX >> (64 - bits + is_signed)
    cdef bint negative = is_signed and at < text.end and at[0] == c'-'
    if negative or (at < text.end and at[0] == c'+'):
        at += 1
    if at == text.end:
        return False
    limit += negative
    while at < text.end:
        digit = <uint8_t>(at[0] - c'0')
        if digit > 9 or value > (limit - digit) // 10:
            return False
        value = value * 10 + digit
        at += 1
    out[0] = -value if negative else value
    return True


cdef bint read_float(Span text, double* out) except -1:
    """The span lies in a `bytes`, whose final NUL stops the conversion."""
    cdef char* stop = NULL
    try:
        out[0] = PyOS_string_to_double(<const char*>text.start, &stop, NULL)
    except ValueError:
        return False
    if <const uint8_t*>stop == text.end:
        return True
    rare = bytes_of(text.start, text.end)
    if re.fullmatch(HEXADECIMAL, rare):
        try:
            out[0] = float.fromhex(rare.decode())
        except OverflowError:
            out[0] = -INFINITY if text.start[0] == c'-' else INFINITY
        return True
    out[0] = NAN
    return re.fullmatch(NAN_WITH_PAYLOAD, rare) is not None


def parse_numbers(tensor, cnp.dtype dtype not None):
    """A string tensor as float32, float64 or integers. Space may surround a number."""
    if dtype.kind not in b"iuf":
        raise InvalidArgumentError(f"text cannot be read as {dtype}")
    cdef bint is_float = dtype.kind == c'f', is_signed = dtype.kind == c'i', valid
    cdef int bits = 8 * dtype.itemsize
    cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
    cdef cnp.ndarray wide = new_like(strings, cnp.NPY_FLOAT64 if is_float else cnp.NPY_INT64)
    cdef Py_ssize_t i
    for i in range(cnp.PyArray_SIZE(strings)):
        text = string_at(strings, i)
        if is_float:
            valid = read_float(stripped(span_of(text)), <double*>cnp.PyArray_DATA(wide) + i)
        else:
            valid = read_integer(
                stripped(span_of(text)), is_signed, bits, <uint64_t*>cnp.PyArray_DATA(wide) + i
            )
        if not valid:
            raise InvalidArgumentError(f"{text[:80]!r} is not a valid {dtype}")
    return wide.astype(dtype, copy=False)


def integer_texts(tensor):
    """The decimal digits of integers that int64 can hold, as a string tensor."""
    cdef cnp.ndarray numbers = contiguous(tensor, cnp.NPY_INT64)
    cdef cnp.ndarray strings = new_like(numbers, cnp.NPY_OBJECT)
    cdef uint8_t[20] text  # as long as the lowest int64
    cdef uint8_t* end = &text[0] + sizeof(text)
    cdef uint8_t* start
    cdef int64_t number
    cdef uint64_t size
    cdef Py_ssize_t i
    for i in range(cnp.PyArray_SIZE(numbers)):
        number = (<int64_t*>cnp.PyArray_DATA(numbers))[i]
        size = -<uint64_t>number if number < 0 else <uint64_t>number
        start = end
        while size or start == end:
            start -= 1
            start[0] = c'0' + size % 10
            size //= 10
        if number < 0:
            start -= 1
            start[0] = c'-'
        set_string(strings, i, bytes_of(start, end))
    return strings

"""UTF-8 strings as characters, and the parts of them that lie between spaces or offsets."""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t, uint8_t

from tfless.native.text.buffers cimport Integers, Text, Tokens
from tfless.native.text.string_arrays cimport (
    Span,
    bytes_of,
    contiguous,
    int64s,
    new_vector,
    set_string,
    span_of,
    string_at,
)
from tfless.native.text.utf8 cimport CODE_POINTS, promised_size, read_character, write_character

cnp.import_array()


def decode(tensor, bint trust_first_byte=False):
    """The code points, with -1 for a malformed character; their row splits; and each one's start and end.

    With `trust_first_byte`, a malformed character has as many bytes as its first one promises.
    """
    cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
    cdef Integers points = Integers(), splits = Integers(), starts = Integers(), ends = Integers()
    cdef Py_ssize_t row
    cdef Span text
    cdef const uint8_t* at
    cdef const uint8_t* start
    splits.add(0)
    for row in range(cnp.PyArray_SIZE(strings)):
        text = span_of(string_at(strings, row))
        at = text.start
        while at < text.end:
            start = at
            points.add(read_character(&at, text.end))
            if trust_first_byte:
                at = start + min(promised_size(start[0]), text.end - start)
            starts.add(start - text.start)
            ends.add(at - text.start)
        splits.add(points.count)
    return points.array(), splits.array(), starts.array(), ends.array()


def encode(code_points, row_splits):
    """A string for each row of code points."""
    cdef cnp.ndarray points = contiguous(code_points, cnp.NPY_INT32)
    cdef cnp.ndarray splits = contiguous(row_splits, cnp.NPY_INT64)
    cdef cnp.ndarray result = new_vector(cnp.PyArray_SIZE(splits) - 1, cnp.NPY_OBJECT)
    cdef Text out = Text()
    cdef uint8_t[4] encoded
    cdef int64_t row, i, start, end
    cdef int32_t point
    for row in range(cnp.PyArray_SIZE(result)):
        start, end = int64s(splits)[row], int64s(splits)[row + 1]
        if not 0 <= start <= end <= cnp.PyArray_SIZE(points):
            raise ValueError("the row splits do not fit the code points")
        for i in range(start, end):
            point = (<const int32_t*>cnp.PyArray_DATA(points))[i]
            if not 0 <= point < CODE_POINTS or 0xd800 <= point <= 0xdfff:
                point = 0xfffd
            out.add(encoded, encoded + write_character(encoded, point))
        set_string(result, row, out.take())
    return result


cdef inline bint has_bit(Span bitmap, int32_t point) noexcept:
    return 0 <= (point >> 3) < bitmap.end - bitmap.start and (bitmap.start[point >> 3] >> (point & 7)) & 1


def split_at_spaces(tensor, bytes space_bitmap not None):
    """The tokens, row splits, starts and ends. The bitmap has a bit for each code point, set for a space."""
    cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
    cdef Tokens tokens = Tokens()
    cdef Span text, spaces = span_of(space_bitmap)
    cdef const uint8_t* at
    cdef const uint8_t* start
    cdef const uint8_t* end
    cdef Py_ssize_t row
    for row in range(cnp.PyArray_SIZE(strings)):
        text = span_of(string_at(strings, row))
        at = text.start
        while at < text.end:
            start, end = at, text.end
            if has_bit(spaces, read_character(&at, text.end)):
                continue
            while at < end:
                if has_bit(spaces, read_character(&at, text.end)):
                    end = at - 1  # as in TensorFlow, a token keeps all but the last byte of a wide space
            tokens.add(bytes_of(start, end), start - text.start, end - text.start)
        tokens.end_row()
    return tokens.tensors()


def substrings(tensor, row_numbers, start_offsets, end_offsets):
    """For each row number, the bytes of that string from a start to an end."""
    cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
    cdef cnp.ndarray rows = contiguous(row_numbers, cnp.NPY_INT64)
    cdef cnp.ndarray starts = contiguous(start_offsets, cnp.NPY_INT64)
    cdef cnp.ndarray ends = contiguous(end_offsets, cnp.NPY_INT64)
    cdef Py_ssize_t i, count = cnp.PyArray_SIZE(rows)
    if cnp.PyArray_SIZE(starts) != count or cnp.PyArray_SIZE(ends) != count:
        raise ValueError("there must be as many starts as ends")
    cdef cnp.ndarray result = new_vector(count, cnp.NPY_OBJECT)
    cdef int64_t row, start, end
    cdef Span text
    for i in range(count):
        row, start, end = int64s(rows)[i], int64s(starts)[i], int64s(ends)[i]
        if not 0 <= row < cnp.PyArray_SIZE(strings):
            raise ValueError("there are more rows of offsets than strings")
        text = span_of(string_at(strings, row))
        if not 0 <= start <= end <= text.end - text.start:
            raise ValueError(f"a string of {text.end - text.start} bytes has none from {start} to {end}")
        set_string(result, i, bytes_of(text.start + start, text.start + end))
    return result

# cython: boundscheck=False, wraparound=False
"""Protobuf's wire format, read for many messages at once.

A span is a row [start, end] of offsets in `data`. Malformed bytes raise `ValueError`.
"""

import numpy as np

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

cdef enum:
    VARINT = 0
    FIXED64 = 1
    DELIMITED = 2
    FIXED32 = 5


cdef int check_spans(const uint8_t[::1] data, const int64_t[:, ::1] spans) except -1:
    cdef Py_ssize_t i
    if spans.shape[1] != 2:
        raise ValueError("a span is a start and an end")
    for i in range(spans.shape[0]):
        if not 0 <= spans[i, 0] <= spans[i, 1] <= data.shape[0]:
            raise ValueError("a span lies outside the data")
    return 0


cdef inline int64_t read_varint(const uint8_t* data, int64_t at, int64_t end, uint64_t* value) except -1:
    """Gives the offset after the varint."""
    cdef int shift = 0
    value[0] = 0
    while at < end and shift < 64:
        value[0] |= <uint64_t>(data[at] & 0x7F) << shift
        at += 1
        shift += 7
        if data[at - 1] < 0x80:
            return at
    raise ValueError("a number is cut short")


cdef inline int64_t read_field(
    const uint8_t* data, int64_t at, int64_t end, uint64_t* tag, int64_t* payload
) except -1:
    """Finds the field's tag and where its payload starts. Gives the offset after the field."""
    cdef uint64_t length
    payload[0] = read_varint(data, at, end, tag)
    cdef int wire_type = tag[0] & 7
    if tag[0] < 8:
        raise ValueError("a field has no number")
    if wire_type == VARINT:
        return read_varint(data, payload[0], end, &length)
    if wire_type == DELIMITED:
        payload[0] = read_varint(data, payload[0], end, &length)
    elif wire_type == FIXED32:
        length = 4
    elif wire_type == FIXED64:
        length = 8
    else:
        raise ValueError("a field has an unknown wire type")
    if length > <uint64_t>(end - payload[0]):
        raise ValueError("a field is cut short")
    return payload[0] + length


def find_fields(
    const uint8_t[::1] data not None, const int64_t[:, ::1] messages not None, uint64_t number, int wire_type
):
    """Each occurrence of a field, plain or delimited: the index of its message, and its payload's span."""
    check_spans(data, messages)
    cdef Py_ssize_t capacity = messages.shape[0] + 1, count = 0, i
    owners, spans = np.empty(capacity, np.int64), np.empty((capacity, 2), np.int64)
    cdef int64_t[::1] owners_view = owners
    cdef int64_t[:, ::1] spans_view = spans
    cdef int64_t at, payload
    cdef uint64_t tag
    for i in range(messages.shape[0]):
        at = messages[i, 0]
        while at < messages[i, 1]:
            at = read_field(&data[0], at, messages[i, 1], &tag, &payload)
            if tag != (number << 3 | wire_type) and tag != (number << 3 | DELIMITED):
                continue
            if count == capacity:
                capacity *= 2
                owners_view = owners = np.resize(owners, capacity)
                spans_view = spans = np.resize(spans, (capacity, 2))
            owners_view[count] = i
            spans_view[count, 0] = payload
            spans_view[count, 1] = at
            count += 1
    return owners[:count], spans[:count]


def join_spans(const uint8_t[::1] data not None, const int64_t[:, ::1] spans not None):
    """The bytes of all the spans, one after another."""
    check_spans(data, spans)
    cdef Py_ssize_t total = 0, i
    for i in range(spans.shape[0]):
        total += spans[i, 1] - spans[i, 0]
    joined = np.empty(total, np.uint8)
    cdef uint8_t[::1] target = joined
    total = 0
    for i in range(spans.shape[0]):
        memcpy(&target[total], &data[spans[i, 0]], spans[i, 1] - spans[i, 0])
        total += spans[i, 1] - spans[i, 0]
    return joined


def decode_varints(const uint8_t[::1] data not None, const int64_t[:, ::1] spans not None):
    """The varints that fill the spans, as int64, and how many each span has."""
    check_spans(data, spans)
    counts = np.zeros(spans.shape[0], np.int64)
    values = np.empty(np.diff(spans).sum(), np.int64)
    cdef int64_t[::1] counts_view = counts, values_view = values
    cdef Py_ssize_t total = 0, i
    cdef int64_t at
    for i in range(spans.shape[0]):
        at = spans[i, 0]
        while at < spans[i, 1]:
            at = read_varint(&data[0], at, spans[i, 1], <uint64_t*>&values_view[total])
            counts_view[i] += 1
            total += 1
    return values[:total], counts


cdef inline int64_t record_end(const uint8_t[::1] data, int64_t at) except -1:
    cdef int64_t length = 0
    cdef int i
    if data.shape[0] - at < 4:
        raise ValueError("a record is cut short")
    for i in range(4):
        length |= <int64_t>data[at + i] << 8 * i
    if length > data.shape[0] - at - 4:
        raise ValueError("a record is cut short")
    return at + 4 + length


def split_records(const uint8_t[::1] data not None):
    """The spans of records that each follow their length, a little-endian number of four bytes."""
    cdef int64_t at = 0
    cdef Py_ssize_t count = 0, i
    while at < data.shape[0]:
        at = record_end(data, at)
        count += 1
    spans = np.empty((count, 2), np.int64)
    cdef int64_t[:, ::1] spans_view = spans
    at = 0
    for i in range(count):
        spans_view[i, 0] = at + 4
        at = record_end(data, at)
        spans_view[i, 1] = at
    return spans

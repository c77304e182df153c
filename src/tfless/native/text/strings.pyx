"""Byte-wise work on string tensors: translating, stripping, splitting and joining."""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memchr, memcmp, memcpy, memset

from tfless.native.text.string_arrays cimport (
    Span,
    bytes_of,
    contiguous,
    int64s,
    is_space,
    item_at,
    new_like,
    new_matrix,
    new_vector,
    set_string,
    span_of,
    sparse_layout,
    string_at,
    stripped,
)

cnp.import_array()

cdef int64_t MOST_NGRAMS = 1LL << 48  # more than any memory holds, and far from overflowing their count


cdef inline void mark(uint8_t* members, bytes listed) noexcept:
    """Fill a table of 256 flags."""
    cdef uint8_t byte
    memset(members, 0, 256)
    for byte in listed:
        members[byte] = 1


def translate(tensor, bytes table not None, bytes dropped not None):
    """`bytes.translate` for each string."""
    if len(table) != 256:
        raise ValueError("a translation table has 256 bytes")
    cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
    cdef cnp.ndarray result = new_like(strings, cnp.NPY_OBJECT)
    cdef const uint8_t* mapped = span_of(table).start
    cdef uint8_t[256] drops
    mark(drops, dropped)
    cdef Py_ssize_t i, longest = 0
    for i in range(cnp.PyArray_SIZE(strings)):
        longest = max(longest, len(string_at(strings, i)))
    cdef cnp.ndarray scratch = new_vector(longest, cnp.NPY_UINT8)
    cdef uint8_t* start = <uint8_t*>cnp.PyArray_DATA(scratch)
    cdef uint8_t* out
    cdef uint8_t byte
    for i in range(cnp.PyArray_SIZE(strings)):
        out = start
        for byte in string_at(strings, i):
            out[0] = mapped[byte]
            out += 1 - drops[byte]
        set_string(result, i, bytes_of(start, out))
    return result


def strip(tensor):
    cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
    cdef cnp.ndarray result = new_like(strings, cnp.NPY_OBJECT)
    cdef Py_ssize_t i
    cdef Span text
    for i in range(cnp.PyArray_SIZE(strings)):
        text = stripped(span_of(<bytes>item_at(strings, i)))
        set_string(result, i, bytes_of(text.start, text.end))
    return result


def compare(tensor, bytes text not None, bint equal):
    """Whether each string is `text`, or without `equal` whether it is not."""
    cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
    cdef cnp.ndarray result = new_like(strings, cnp.NPY_BOOL)
    cdef uint8_t* out = <uint8_t*>cnp.PyArray_DATA(result)
    cdef Span wanted = span_of(text), item
    cdef Py_ssize_t i, size = len(text)
    cdef bint same
    for i in range(cnp.PyArray_SIZE(strings)):
        item = span_of(<bytes>item_at(strings, i))
        same = item.end - item.start == size and (size == 0 or memcmp(item.start, wanted.start, size) == 0)
        out[i] = same == equal
    return result


def lengths(tensor, bint in_characters):
    """Each string's bytes, or those of them that do not continue a UTF-8 character."""
    cdef cnp.ndarray strings = contiguous(tensor, cnp.NPY_OBJECT)
    cdef cnp.ndarray result = new_like(strings, cnp.NPY_INT32)
    cdef int32_t* out = <int32_t*>cnp.PyArray_DATA(result)
    cdef Py_ssize_t i
    cdef uint8_t byte
    for i in range(cnp.PyArray_SIZE(strings)):
        text = string_at(strings, i)
        out[i] = len(text)
        if in_characters:
            for byte in text:
                out[i] -= (byte & 0xc0) == 0x80
    return result


@cython.final
@cython.internal
cdef class Tokens:
    """Pieces of a string vector, row by row. They point into it, so none outlives the call that made it."""

    cdef cnp.ndarray strings
    cdef cnp.ndarray row_splits
    cdef Span* spans
    cdef Py_ssize_t rows, count, capacity

    def __cinit__(self, tensor):
        self.strings = contiguous(tensor, cnp.NPY_OBJECT)
        self.rows = cnp.PyArray_SIZE(self.strings)
        cdef cnp.npy_intp size = self.rows + 1
        self.row_splits = cnp.PyArray_ZEROS(1, &size, cnp.NPY_INT64, 0)

    def __dealloc__(self):
        PyMem_Free(self.spans)

    cdef inline int add(self, const uint8_t* start, const uint8_t* end) except -1:
        if self.count == self.capacity:
            self.grow()
        self.spans[self.count] = Span(start, end)
        self.count += 1
        return 0

    cdef int grow(self) except -1:
        cdef Py_ssize_t capacity = 2 * self.capacity + 256
        cdef void* spans = PyMem_Realloc(self.spans, capacity * sizeof(Span))
        if spans == NULL:
            raise MemoryError
        self.spans, self.capacity = <Span*>spans, capacity
        return 0

    cdef inline void end_row(self, Py_ssize_t row) noexcept:
        int64s(self.row_splits)[row + 1] = self.count

    cdef tuple sparse(self):
        """Indices, values and dense shape."""
        cdef cnp.ndarray values = new_vector(self.count, cnp.NPY_OBJECT)
        cdef Py_ssize_t i
        for i in range(self.count):
            set_string(values, i, bytes_of(self.spans[i].start, self.spans[i].end))
        indices, shape = sparse_layout(self.row_splits)
        return indices, values, shape


def split_at_any(tensor, bytes delimiters not None, bint skip_empty):
    """Split at each of some bytes, or into bytes if there are none. An empty string has no tokens."""
    cdef Tokens tokens = Tokens(tensor)
    cdef uint8_t[256] splits
    mark(splits, delimiters)
    cdef Py_ssize_t row, i
    cdef Span text
    cdef const uint8_t* at
    for row in range(tokens.rows):
        text = span_of(<bytes>item_at(tokens.strings, row))
        if not delimiters:
            for i in range(text.end - text.start):
                tokens.add(text.start + i, text.start + i + 1)
        elif text.start < text.end:
            while text.start <= text.end:
                at = text.start
                while at < text.end and not splits[at[0]]:
                    at += 1
                if at > text.start or not skip_empty:
                    tokens.add(text.start, at)
                text.start = at + 1
        tokens.end_row(row)
    return tokens.sparse()


cdef int split_words(Tokens tokens, Span text, int64_t cuts) except -1:
    cdef const uint8_t* at = text.start
    while True:
        while at < text.end and is_space(at[0]):
            at += 1
        if cuts == 0:
            return tokens.add(at, text.end)
        if at == text.end:
            return 0
        text.start = at
        while at < text.end and not is_space(at[0]):
            at += 1
        tokens.add(text.start, at)
        cuts -= 1


cdef int split_fields(Tokens tokens, Span text, Span separator, int64_t cuts) except -1:
    cdef Py_ssize_t size = separator.end - separator.start
    cdef const uint8_t* at = text.start
    while cuts != 0 and text.end - at >= size:
        at = <const uint8_t*>memchr(at, separator.start[0], text.end - at - size + 1)
        if at == NULL:
            break
        if size > 1 and memcmp(at, separator.start, size) != 0:
            at += 1
            continue
        tokens.add(text.start, at)
        at += size
        text.start = at
        cuts -= 1
    return tokens.add(text.start, text.end)


def split(tensor, bytes separator not None, int64_t most_cuts):
    """Split at a separator, or at runs of space if it is empty. A negative `most_cuts` is no limit."""
    cdef Tokens tokens = Tokens(tensor)
    cdef Py_ssize_t row
    cdef Span text
    most_cuts = max(most_cuts, -1)
    for row in range(tokens.rows):
        text = span_of(<bytes>item_at(tokens.strings, row))
        if separator or most_cuts == 0:
            split_fields(tokens, text, span_of(separator), most_cuts)
        else:
            split_words(tokens, text, most_cuts)
        tokens.end_row(row)
    return tokens.sparse()


cdef inline uint8_t* append(uint8_t* out, Span text) noexcept:
    memcpy(out, text.start, text.end - text.start)
    return out + (text.end - text.start)


cdef bytes joined(const Span* parts, Py_ssize_t count, Span separator):
    cdef Py_ssize_t i, size = max(count - 1, 0) * (separator.end - separator.start)
    for i in range(count):
        size += parts[i].end - parts[i].start
    cdef bytes result = PyBytes_FromStringAndSize(NULL, size)
    cdef uint8_t* out = <uint8_t*>span_of(result).start
    for i in range(count):
        if i:
            out = append(out, separator)
        out = append(out, parts[i])
    return result


cdef cnp.ndarray checked_splits(row_splits, Py_ssize_t count):
    cdef cnp.ndarray array = contiguous(row_splits, cnp.NPY_INT64)
    cdef const int64_t* splits = int64s(array)
    cdef Py_ssize_t row, rows = cnp.PyArray_SIZE(array) - 1
    if rows < 0 or splits[0] != 0 or splits[rows] != count:
        raise ValueError(f"row splits must run from 0 to {count}")
    for row in range(rows):
        if splits[row] > splits[row + 1]:
            raise ValueError("row splits must not decrease")
    return array


cdef int load_row(Tokens row, Py_ssize_t start, Py_ssize_t stop) except -1:
    cdef Py_ssize_t i
    cdef Span text
    for i in range(start, stop):
        text = span_of(<bytes>item_at(row.strings, i))
        row.add(text.start, text.end)
    return 0


cdef int pad_row(Tokens row, Span pad, Py_ssize_t count) except -1:
    for _ in range(count):
        row.add(pad.start, pad.end)
    return 0


def join_rows(tensor, row_splits, bytes separator not None):
    """A vector with each row's strings joined."""
    cdef Tokens parts = Tokens(tensor)
    cdef cnp.ndarray bounds = checked_splits(row_splits, parts.rows)
    cdef Py_ssize_t row, rows = cnp.PyArray_SIZE(bounds) - 1
    cdef cnp.ndarray result = new_vector(rows, cnp.NPY_OBJECT)
    for row in range(rows):
        parts.count = 0
        load_row(parts, int64s(bounds)[row], int64s(bounds)[row + 1])
        set_string(result, row, joined(parts.spans, parts.count, span_of(separator)))
    return result


def join_each(list tensors not None, bytes separator not None):
    """Join tensors of one shape element by element. Scalars go with every element."""
    cdef list arrays = [contiguous(tensor, cnp.NPY_OBJECT) for tensor in tensors]
    cdef cnp.ndarray array, model = cnp.PyArray_SimpleNew(0, NULL, cnp.NPY_OBJECT)
    for array in arrays:
        if array.ndim and model.ndim and not cnp.PyArray_SAMESHAPE(array, model):
            raise ValueError("the inputs must be scalars or have the same shape")
        if array.ndim:
            model = array
    cdef cnp.ndarray result = new_like(model, cnp.NPY_OBJECT)
    cdef Tokens parts = Tokens(model)
    cdef Py_ssize_t i
    cdef Span text
    for i in range(parts.rows):
        parts.count = 0
        for array in arrays:
            text = span_of(<bytes>item_at(array, i if array.ndim else 0))
            parts.add(text.start, text.end)
        set_string(result, i, joined(parts.spans, parts.count, span_of(separator)))
    return result


def replace_members(tensor, bytes members not None, bint runs, list around_match not None):
    """Replace each of some bytes, or each run of them, with itself as the joint between `around_match`."""
    cdef Tokens parts = Tokens(tensor)
    cdef cnp.ndarray result = new_like(parts.strings, cnp.NPY_OBJECT)
    cdef uint8_t[256] is_member
    mark(is_member, members)
    cdef Py_ssize_t i, piece
    cdef Span text, literal
    cdef const uint8_t* start
    cdef const uint8_t* end
    for i in range(parts.rows):
        parts.count = 0
        text = span_of(<bytes>item_at(parts.strings, i))
        start = text.start
        while start < text.end:
            end = start + 1
            if is_member[start[0]]:
                while runs and end < text.end and is_member[end[0]]:
                    end += 1
                parts.add(text.start, start)
                for piece in range(len(around_match)):
                    if piece:
                        parts.add(start, end)
                    literal = span_of(<bytes?>around_match[piece])
                    parts.add(literal.start, literal.end)
                text.start = end
            start = end
        parts.add(text.start, text.end)
        set_string(result, i, joined(parts.spans, parts.count, span_of(b"")))
    return result


def pad_rows(cnp.ndarray numbers not None, row_splits, padding, Py_ssize_t width):
    """A matrix with a ragged row in each row, cut or padded to `width`, or to the longest if that is -1."""
    if not cnp.PyArray_ISNUMBER(numbers):
        raise ValueError("only numbers can be padded")
    cdef int type_number = cnp.PyArray_TYPE(numbers)
    cdef cnp.ndarray values = contiguous(numbers, type_number), bounds = contiguous(row_splits, cnp.NPY_INT64)
    cdef Py_ssize_t row, rows = cnp.PyArray_SIZE(bounds) - 1, size = cnp.PyArray_ITEMSIZE(values)
    cdef const int64_t* splits = int64s(bounds)
    checked_splits(bounds, min(cnp.PyArray_SIZE(values), splits[rows] if rows >= 0 else 0))
    if width < 0:
        width = 0
        for row in range(rows):
            width = max(width, splits[row + 1] - splits[row])
    cdef cnp.ndarray result = new_matrix(rows, width, type_number)
    cnp.PyArray_FillWithScalar(result, padding)
    for row in range(rows):
        memcpy(
            <char*>cnp.PyArray_DATA(result) + row * width * size,
            <char*>cnp.PyArray_DATA(values) + splits[row] * size,
            min(width, splits[row + 1] - splits[row]) * size,
        )
    return result


cdef class NGrams:
    """Joins each run of neighbouring tokens. A negative `pad_width` pads as far as a width can reach."""

    cdef list widths
    cdef bytes separator, left_pad, right_pad
    cdef int pad_width
    cdef bint keep_short

    def __cinit__(
        self, list widths not None, bytes separator not None, bytes left_pad not None,
        bytes right_pad not None, int pad_width, bint keep_short,
    ):
        if any(not 0 < width < 2**31 for width in widths):
            raise ValueError("n-gram widths must be positive")
        self.widths, self.separator = list(widths), separator
        self.left_pad, self.right_pad = left_pad, right_pad
        self.pad_width, self.keep_short = pad_width, keep_short

    cdef inline int64_t padding(self, int64_t width) noexcept:
        return width - 1 if self.pad_width < 0 else min(self.pad_width, width - 1)

    cdef int64_t count(self, int64_t length) except -1:
        cdef int64_t width, total = 0
        for width in self.widths:
            total += max(0, length + 2 * self.padding(width) - width + 1)
        return total

    cdef int load(self, Tokens row, int64_t start, int64_t stop, int64_t padding) except -1:
        row.count = 0
        pad_row(row, span_of(self.left_pad), padding)
        load_row(row, start, stop)
        return pad_row(row, span_of(self.right_pad), padding)

    def __call__(self, tensor, row_splits):
        """The n-grams and their int64 row splits."""
        cdef Tokens parts = Tokens(tensor)
        cdef cnp.ndarray bounds = checked_splits(row_splits, parts.rows)
        cdef cnp.ndarray result_splits = new_like(bounds, cnp.NPY_INT64)
        cdef const int64_t* splits = int64s(bounds)
        cdef int64_t* ends = int64s(result_splits)
        cdef Py_ssize_t row, rows = cnp.PyArray_SIZE(bounds) - 1
        cdef int64_t length, width, first, done = 0
        ends[0] = 0
        for row in range(rows):
            length = splits[row + 1] - splits[row]
            ends[row + 1] = ends[row] + max(self.count(length), <int64_t>(self.keep_short and length > 0))
            if ends[row + 1] > MOST_NGRAMS:
                raise MemoryError("there are too many n-grams")
        cdef cnp.ndarray result = new_vector(ends[rows], cnp.NPY_OBJECT)
        cdef Span separator = span_of(self.separator)
        for row in range(rows):
            for width in self.widths:
                if splits[row + 1] - splits[row] + 2 * self.padding(width) < width:
                    continue
                self.load(parts, splits[row], splits[row + 1], self.padding(width))
                for first in range(parts.count - width + 1):
                    set_string(result, done, joined(parts.spans + first, width, separator))
                    done += 1
            if done < ends[row + 1]:
                if self.pad_width < 0:
                    raise ValueError("without n-gram widths, the pad width must not be negative")
                self.load(parts, splits[row], splits[row + 1], self.pad_width)
                set_string(result, done, joined(parts.spans, parts.count, separator))
                done += 1
        return result, result_splits

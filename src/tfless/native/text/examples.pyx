"""The wire format of tf.Example and SequenceExample.

A `Locator` finds where each wanted feature lies in each record, and the `Column` that it gives for
a feature decodes the values. Every read is checked against the end of its span.
"""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memcmp, memcpy

from tfless.native.text.string_arrays cimport (
    Span,
    bytes_of,
    contiguous,
    int64s,
    item_at,
    new_vector,
    set_string,
    span_of,
    sparse_layout,
)

from tfless.errors import InvalidArgumentError

cnp.import_array()

cdef enum:
    # Tags: a field number and a wire type.
    VARINT_1 = 1 << 3 | 0
    FIXED32_1 = 1 << 3 | 5
    MESSAGE_1 = 1 << 3 | 2
    MESSAGE_2 = 2 << 3 | 2
    MESSAGE_3 = 3 << 3 | 2
    BYTES_LIST = MESSAGE_1
    FLOAT_LIST = MESSAGE_2
    INT64_LIST = MESSAGE_3


cdef inline bint take_tag(Span* rest, uint8_t tag) noexcept:
    if rest.start == rest.end or rest.start[0] != tag:
        return False
    rest.start += 1
    return True


cdef inline bint take_varint(Span* rest, uint64_t* value) noexcept:
    cdef uint64_t total = 0
    cdef uint8_t byte
    cdef int shift = 0
    while shift < 70 and rest.start < rest.end:
        byte = rest.start[0]
        rest.start += 1
        total |= <uint64_t>(byte & 0x7f) << shift
        if byte < 0x80:
            value[0] = total
            return True
        shift += 7
    return False


cdef inline bint take_bytes(Span* rest, uint64_t size, Span* taken) noexcept:
    if size > <uint64_t>(rest.end - rest.start):
        return False
    taken[0] = Span(rest.start, rest.start + size)
    rest.start += size
    return True


cdef inline bint take_delimited(Span* rest, Span* taken) noexcept:
    cdef uint64_t size = 0
    return take_varint(rest, &size) and take_bytes(rest, size, taken)


cdef inline bint take_field(Span* rest, uint8_t tag, Span* taken) noexcept:
    return take_tag(rest, tag) and take_delimited(rest, taken)


cdef bint skip_field(Span* rest) noexcept:
    cdef uint64_t tag = 0
    cdef Span ignored
    if not take_varint(rest, &tag):
        return False
    if tag & 7 == 0:
        return take_varint(rest, &tag)
    if tag & 7 == 2:
        return take_delimited(rest, &ignored)
    return (tag & 7 == 1 or tag & 7 == 5) and take_bytes(rest, 8 if tag & 7 == 1 else 4, &ignored)


# Each reader stores at most `room` values from `out` on, and gives how many the list has, or -1.

cdef Py_ssize_t read_floats(Span rest, float* out, Py_ssize_t room) noexcept:
    cdef Py_ssize_t count = 0, size
    cdef Span run
    while rest.start < rest.end:
        if take_tag(&rest, FIXED32_1):
            if not take_bytes(&rest, 4, &run):
                return -1
        elif not take_field(&rest, MESSAGE_1, &run) or (run.end - run.start) % 4:
            return -1
        size = (run.end - run.start) // 4
        if size and count + size <= room:
            memcpy(out + count, run.start, 4 * size)
        count += size
    return count


cdef Py_ssize_t read_int64s(Span rest, int64_t* out, Py_ssize_t room) noexcept:
    cdef Py_ssize_t count = 0
    cdef uint64_t value = 0
    cdef Span run
    while rest.start < rest.end:
        if take_tag(&rest, VARINT_1):
            run.start = rest.start
            if not take_varint(&rest, &value):
                return -1
            run.end = rest.start
        elif not take_field(&rest, MESSAGE_1, &run):
            return -1
        while run.start < run.end:
            if not take_varint(&run, &value):
                return -1
            if count < room:
                out[count] = <int64_t>value
            count += 1
    return count


cdef Py_ssize_t read_strings(Span rest, cnp.ndarray out, Py_ssize_t first, Py_ssize_t room) except -2:
    cdef Py_ssize_t count = 0
    cdef Span text
    while rest.start < rest.end:
        if not take_field(&rest, MESSAGE_1, &text):
            return -1
        if count < room:
            set_string(out, first + count, bytes_of(text.start, text.end))
        count += 1
    return count


@cython.final
cdef class Column:
    """One feature of every record. A record that lacks it has a span of NULLs."""

    cdef object owner
    cdef bytes key
    cdef int type_number
    cdef Py_ssize_t rows
    cdef Span* spans

    def __dealloc__(self):
        PyMem_Free(self.spans)

    cdef int fail(self, Py_ssize_t row, str problem) except -1:
        raise InvalidArgumentError(f"feature {self.key!r} of record {row} {problem}")

    cdef Py_ssize_t read(self, Py_ssize_t row, cnp.ndarray out, Py_ssize_t first, Py_ssize_t room) except -1:
        """Count a row's values, and store up to `room` of them from `out[first]` on."""
        cdef Span feature = self.spans[row], values
        if feature.start == feature.end:
            return 0
        cdef uint8_t kind = feature.start[0]
        cdef void* data = cnp.PyArray_DATA(out)
        cdef Py_ssize_t count = -1
        if not take_field(&feature, kind, &values):
            self.fail(row, "is malformed")
        elif kind == FLOAT_LIST and self.type_number == cnp.NPY_FLOAT32:
            count = read_floats(values, <float*>data + first, room)
        elif kind == INT64_LIST and self.type_number == cnp.NPY_INT64:
            count = read_int64s(values, <int64_t*>data + first, room)
        elif kind == BYTES_LIST and self.type_number == cnp.NPY_OBJECT:
            count = read_strings(values, out, first, room)
        else:
            self.fail(row, "has values of another type")
        if count < 0:
            self.fail(row, "is malformed")
        return count

    def fixed(self, tuple shape not None, default):
        """An array of `(rows, *shape)`. `default` has that shape, or no elements if there is none."""
        if default.size and default.shape != shape:
            raise InvalidArgumentError(f"the default for {self.key!r} must have the shape {list(shape)}")
        cdef cnp.ndarray result = new_array((self.rows, *shape), self.type_number)
        cdef Py_ssize_t row, count, size = cnp.PyArray_SIZE(result) // self.rows if self.rows else 0
        for row in range(self.rows):
            if self.spans[row].start == NULL:
                if not default.size:
                    self.fail(row, "is required, but missing")
                result[row, ...] = default
            elif (count := self.read(row, result, row * size, size)) != size:
                self.fail(row, f"has {count} values, not {size}")
        return result

    cpdef tuple ragged(self):
        """Values and row splits."""
        cdef cnp.ndarray row_splits = new_vector(self.rows + 1, cnp.NPY_INT64)
        cdef int64_t* splits = int64s(row_splits)
        cdef Py_ssize_t row
        splits[0] = 0
        for row in range(self.rows):
            splits[row + 1] = splits[row] + self.read(row, row_splits, 0, 0)
        cdef cnp.ndarray values = new_vector(splits[self.rows], self.type_number)
        for row in range(self.rows):
            self.read(row, values, splits[row], splits[row + 1] - splits[row])
        return values, row_splits

    def sparse(self):
        """Indices, values and dense shape."""
        values, row_splits = self.ragged()
        indices, shape = sparse_layout(row_splits)
        return indices, values, shape

    def require(self):
        cdef Py_ssize_t row
        for row in range(self.rows):
            if self.spans[row].start == NULL:
                self.fail(row, "is required, but missing")

    def steps(self):
        """For a feature list: a column with a row for each step, and each record's splits of those."""
        cdef cnp.ndarray row_splits = new_vector(self.rows + 1, cnp.NPY_INT64)
        cdef Py_ssize_t row, count = 0
        cdef Span rest, step
        int64s(row_splits)[0] = 0
        for row in range(self.rows):
            rest = self.spans[row]
            while rest.start != rest.end:
                if not take_field(&rest, MESSAGE_1, &step):
                    self.fail(row, "is malformed")
                count += 1
            int64s(row_splits)[row + 1] = count
        cdef Column steps = new_column(self.owner, self.key, self.type_number, count)
        count = 0
        for row in range(self.rows):
            rest = self.spans[row]
            while take_field(&rest, MESSAGE_1, &step):
                steps.spans[count] = step
                count += 1
        return steps, row_splits


cdef cnp.ndarray new_array(tuple shape, int type_number):
    cdef cnp.npy_intp[64] sizes
    cdef Py_ssize_t axis
    if len(shape) > 64:
        raise InvalidArgumentError("a feature has too many dimensions")
    for axis in range(len(shape)):
        sizes[axis] = shape[axis]
    return cnp.PyArray_SimpleNew(len(shape), sizes, type_number)


cdef Column new_column(owner, bytes key, int type_number, Py_ssize_t rows):
    cdef Column column = Column.__new__(Column)
    column.spans = <Span*>PyMem_Calloc(rows + 1, sizeof(Span))
    if column.spans == NULL:
        raise MemoryError
    column.owner, column.key, column.type_number, column.rows = owner, key, type_number, rows
    return column


cdef inline size_t hash_key(Span key) noexcept:
    cdef size_t state = 0
    while key.start < key.end:
        state = state * 33 + key.start[0]
        key.start += 1
    return state ^ (state >> 9)


@cython.final
cdef class Locator:
    """Finds keys in a map: an Example's features, or a SequenceExample's context or lists.

    The last entry for a key counts. For the first `valued` keys, an entry with no kind does not.
    """

    cdef tuple keys, type_numbers
    cdef uint8_t tag
    cdef Py_ssize_t valued
    cdef cnp.ndarray slots
    cdef size_t mask
    cdef list repeats

    def __cinit__(self, keys, dtypes, Py_ssize_t valued=0, bint feature_lists=False):
        self.keys = tuple([bytes(key) for key in keys])
        self.type_numbers = tuple([dtype.num for dtype in dtypes])
        if len(self.keys) != len(self.type_numbers):
            raise InvalidArgumentError(f"there are {len(self.keys)} keys for {len(self.type_numbers)} dtypes")
        self.tag = MESSAGE_2 if feature_lists else MESSAGE_1
        self.valued = valued
        self.mask = (4 << len(self.keys).bit_length()) - 1
        self.slots = new_vector(self.mask + 1, cnp.NPY_INT64)
        self.slots.fill(-1)
        self.repeats = []
        cdef int64_t* slot
        for index, key in enumerate(self.keys):
            slot = self.slot_of(span_of(key))
            if slot[0] < 0:
                slot[0] = index
            else:
                self.repeats.append((index, slot[0]))

    cdef inline int64_t* slot_of(self, Span key) noexcept:
        """The slot with the key's index, or the empty one where it would be."""
        cdef int64_t* slots = int64s(self.slots)
        cdef size_t at = hash_key(key) & self.mask
        cdef Py_ssize_t size = key.end - key.start
        cdef Span known
        while slots[at] >= 0:
            with cython.boundscheck(False), cython.wraparound(False):
                known = span_of(<bytes>self.keys[slots[at]])
            if known.end - known.start == size and memcmp(known.start, key.start, size) == 0:
                break
            at = (at + 1) & self.mask
        return slots + at

    cdef bint scan_map(self, Span rest, list columns, Py_ssize_t row) except -1:
        cdef Span entry, key, feature
        cdef int64_t index
        while rest.start < rest.end:
            if not take_field(&rest, MESSAGE_1, &entry):
                return False
            if take_field(&entry, MESSAGE_1, &key):
                if not take_field(&entry, MESSAGE_2, &feature):
                    return False
            elif not (take_field(&entry, MESSAGE_2, &feature) and take_field(&entry, MESSAGE_1, &key)):
                return False
            if entry.start != entry.end:
                return False
            index = self.slot_of(key)[0]
            if index >= 0 and (index >= self.valued or feature.start != feature.end):
                (<Column>columns[index]).spans[row] = feature
        return True

    cdef bint scan(self, Span rest, list columns, Py_ssize_t row) except -1:
        cdef Span entries
        while rest.start < rest.end:
            if take_tag(&rest, self.tag):
                if not (take_delimited(&rest, &entries) and self.scan_map(entries, columns, row)):
                    return False
            elif not skip_field(&rest):
                return False
        return True

    def __call__(self, serialized):
        """A column for each key."""
        # The columns point into the records, so they keep a copy that nobody else can change.
        cdef cnp.ndarray records = cnp.PyArray_Copy(contiguous(serialized, cnp.NPY_OBJECT))
        cdef Py_ssize_t row, index, rows = cnp.PyArray_SIZE(records)
        cdef list columns = [
            new_column(records, self.keys[index], self.type_numbers[index], rows)
            for index in range(len(self.keys))
        ]
        for row in range(rows):
            if not self.scan(span_of(<bytes>item_at(records, row)), columns, row):
                raise InvalidArgumentError(f"record {row} is not a serialized Example")
        for index, first in self.repeats:
            memcpy((<Column>columns[index]).spans, (<Column>columns[first]).spans, rows * sizeof(Span))
        return columns

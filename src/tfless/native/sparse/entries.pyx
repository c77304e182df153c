# cython: boundscheck=False, wraparound=False, cdivision=True
"""Loops over the entries of sparse and ragged tensors. Bad indices raise ValueError."""

import numpy as np

cimport numpy as cnp
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t

from tfless.native.sparse.long_sums cimport LONG_SUM, carry_back, carry_over

cnp.import_array()

ctypedef fused real:
    float
    double

ctypedef fused amount:
    float
    double
    int32_t
    int64_t

cdef enum:
    PLAIN = cnp.NPY_ARRAY_IN_ARRAY


cdef cnp.ndarray integers(object values, int rank):
    return cnp.PyArray_FROMANY(values, cnp.NPY_INT64, rank, rank, PLAIN)


cdef inline int64_t* start_of(cnp.ndarray array) noexcept:
    return <int64_t*>cnp.PyArray_DATA(array)


cdef cnp.ndarray zeros(cnp.npy_intp count):
    return cnp.PyArray_ZEROS(1, &count, cnp.NPY_INT64, 0)


cdef inline int compare(int64_t* a, int64_t* b, Py_ssize_t rank) noexcept nogil:
    cdef Py_ssize_t axis
    for axis in range(rank):
        if a[axis] != b[axis]:
            return -1 if a[axis] < b[axis] else 1
    return 0


def is_ordered(indices):
    """Whether the rows of a matrix strictly increase."""
    cdef cnp.ndarray matrix = integers(indices, 2)
    cdef int64_t* rows = start_of(matrix)
    cdef Py_ssize_t rank = matrix.shape[1], i
    for i in range(1, matrix.shape[0]):
        if compare(rows + (i - 1) * rank, rows + i * rank, rank) >= 0:
            return False
    return True


def merge(a_indices, b_indices):
    """For each row of the union of two ordered matrices, its place in each of them, or -1."""
    cdef cnp.ndarray a = integers(a_indices, 2), b = integers(b_indices, 2)
    cdef Py_ssize_t rank = a.shape[1], a_count = a.shape[0], b_count = b.shape[0]
    if b.shape[1] != rank:
        raise ValueError("the operands differ in rank")
    cdef cnp.ndarray in_a = zeros(a_count + b_count), in_b = zeros(a_count + b_count)
    cdef Py_ssize_t i = 0, j = 0, count = 0
    cdef int order
    while i < a_count or j < b_count:
        if i == a_count or j == b_count:
            order = 1 if i == a_count else -1
        else:
            order = compare(start_of(a) + i * rank, start_of(b) + j * rank, rank)
        start_of(in_a)[count] = i if order <= 0 else -1
        start_of(in_b)[count] = j if order >= 0 else -1
        i += order <= 0
        j += order >= 0
        count += 1
    return in_a[:count], in_b[:count]


def fill_rows(row_ids, Py_ssize_t row_count):
    """Lay entries out by row, leaving one place for each empty row.

    Gives the row of each place, the place of each entry, and which rows are empty.
    """
    cdef cnp.ndarray entries = integers(row_ids, 1)
    cdef cnp.ndarray cursors = zeros(row_count), places = zeros(entries.shape[0])
    cdef cnp.ndarray empty = cnp.PyArray_ZEROS(1, cursors.shape, cnp.NPY_BOOL, 0)
    cdef int64_t* ids = start_of(entries)
    cdef int64_t* cursor = start_of(cursors)
    cdef int64_t* place = start_of(places)
    cdef Py_ssize_t i, row, size, total = 0
    for i in range(entries.shape[0]):
        row = place[i] = ids[i]
        if not 0 <= row < row_count:
            raise ValueError(f"entry {i} is in row {row}, outside [0, {row_count})")
        cursor[row] += 1
    for row in range(row_count):
        (<cnp.npy_bool*>cnp.PyArray_DATA(empty))[row] = cursor[row] == 0
        total += max(cursor[row], 1)
    cdef cnp.ndarray rows = zeros(total)
    total = 0
    for row in range(row_count):
        size = max(cursor[row], 1)
        cursor[row] = total
        for i in range(total, total + size):
            start_of(rows)[i] = row
        total += size
    for i in range(entries.shape[0]):
        row = place[i]
        place[i] = cursor[row]
        cursor[row] += 1
    return rows, places, empty


def join_ranges(range_starts, range_limits, int64_t most):
    """The row splits and values of ranges in steps of one, which may hold `most` values together."""
    cdef cnp.ndarray starts = integers(range_starts, 1), limits = integers(range_limits, 1)
    cdef Py_ssize_t row, rows = starts.shape[0]
    if limits.shape[0] != rows:
        raise ValueError("there must be as many limits as starts")
    cdef cnp.ndarray splits = zeros(rows + 1)
    cdef int64_t* ends = start_of(splits)
    cdef int64_t start, length, place
    for row in range(rows):
        start = start_of(starts)[row]
        length = max(start_of(limits)[row], start) - start  # negative if it overflows
        if not 0 <= length <= most - ends[row]:
            raise ValueError("the ranges are too long for the row splits' dtype")
        ends[row + 1] = ends[row] + length
    cdef cnp.ndarray values = zeros(ends[rows])
    for row in range(rows):
        start = start_of(starts)[row] - ends[row]
        for place in range(ends[row], ends[row + 1]):
            start_of(values)[place] = start + place
    return splits, values


def locate_by_splits(row_splits):
    """The row and column of each value of a ragged tensor, and the length of its longest row."""
    cdef cnp.ndarray array = integers(row_splits, 1).copy()
    cdef int64_t* splits = start_of(array)
    cdef Py_ssize_t row_count = array.shape[0] - 1, width = 0, row, i
    if row_count < 0 or splits[0] != 0:
        raise ValueError("row splits must start with 0")
    for row in range(row_count):
        if splits[row + 1] < splits[row]:
            raise ValueError("row splits must not decrease")
        width = max(width, splits[row + 1] - splits[row])
    cdef cnp.ndarray rows = zeros(splits[row_count]), columns = zeros(splits[row_count])
    for row in range(row_count):
        for i in range(splits[row], splits[row + 1]):
            start_of(rows)[i] = row
            start_of(columns)[i] = i - splits[row]
    return rows, columns, width


def locate_by_row_ids(row_ids):
    """As `locate_by_splits`, from the row of each value."""
    cdef cnp.ndarray rows = integers(row_ids, 1)
    cdef cnp.ndarray columns = zeros(rows.shape[0])
    cdef int64_t* ids = start_of(rows)
    cdef Py_ssize_t width = 0, column = 0, i
    for i in range(rows.shape[0]):
        if ids[i] < (ids[i - 1] if i else 0):
            raise ValueError("row ids must not be negative or decrease")
        column = column + 1 if i and ids[i] == ids[i - 1] else 0
        start_of(columns)[i] = column
        width = max(width, column + 1)
    return rows, columns, width


cdef bint reduce_runs(
    real* out, Py_ssize_t segment_count, real* data, Py_ssize_t row_count, Py_ssize_t width,
    int64_t* rows, int64_t* segments, Py_ssize_t count, double power, double* carried,
) noexcept nogil:
    """`carried` is a row of zeros for long float32 sums, or NULL to add all terms one by one."""
    cdef Py_ssize_t i = 0, start, column
    cdef int64_t row, segment, previous = -1
    cdef real* total
    cdef real divisor
    while i < count:
        start, segment = i, segments[i]
        if not previous < segment < segment_count:
            return False
        previous, total = segment, out + segment * width
        while i < count and segments[i] == segment:
            row = rows[i]
            if not 0 <= row < row_count:
                return False
            for column in range(width):
                total[column] += data[row * width + column]
            i += 1
            if carried and (i - start) % LONG_SUM == 0:
                carry_over(carried, <float*>total, width)
        if carried and i - start >= LONG_SUM:
            carry_back(carried, <float*>total, width)
        if power != 0 and i - start > 1:
            divisor = <real>(i - start) if power == 1 else <real>sqrt(i - start)
            for column in range(width):
                total[column] /= divisor
    return True


def reduce_segments(
    cnp.ndarray data not None, indices, segment_ids, Py_ssize_t segment_count, double power,
    bint one_by_one=False,
):
    """Sums of chosen rows of float32 or float64 data, each over its count to a power of 0, 0.5 or 1.

    With `one_by_one`, even a long sum is rounded to the data's dtype after each term.
    """
    cdef bint single = cnp.PyArray_TYPE(data) == cnp.NPY_FLOAT32
    cdef int type_number = cnp.NPY_FLOAT32 if single else cnp.NPY_FLOAT64
    data = cnp.PyArray_FROMANY(data, type_number, 1, 0, PLAIN)
    cdef cnp.ndarray rows = integers(indices, 1), segments = integers(segment_ids, 1)
    cdef Py_ssize_t count = rows.shape[0], row_count = data.shape[0], width = 1, axis
    if segments.shape[0] != count:
        raise ValueError("indices and segment ids differ in length")
    cdef cnp.npy_intp[64] shape
    shape[0] = segment_count
    for axis in range(1, data.ndim):
        shape[axis] = data.shape[axis]
        width *= shape[axis]
    cdef cnp.ndarray result = cnp.PyArray_ZEROS(data.ndim, shape, type_number, 0)
    cdef void* out = cnp.PyArray_DATA(result)
    cdef void* source = cnp.PyArray_DATA(data)
    cdef int64_t* row = start_of(rows)
    cdef int64_t* segment = start_of(segments)
    cdef bint valid, may_carry = single and count >= LONG_SUM and not one_by_one
    cdef cnp.ndarray scratch = np.zeros(width) if may_carry else None
    cdef double* carried = <double*>scratch.data if may_carry else NULL
    with nogil:
        if single:
            valid = reduce_runs(
                <float*>out, segment_count, <float*>source, row_count, width, row, segment, count, power,
                carried,
            )
        else:
            valid = reduce_runs(
                <double*>out, segment_count, <double*>source, row_count, width, row, segment, count, power,
                NULL,
            )
    if not valid:
        raise ValueError(
            f"segment ids must be sorted and in [0, {segment_count}), and indices in [0, {row_count})"
        )
    return result


def edit_distance(const int64_t[::1] a not None, const int64_t[::1] b not None):
    """The Levenshtein distance between two sequences."""
    cdef int64_t[::1] costs = np.arange(b.shape[0] + 1, dtype=np.int64)
    cdef int64_t diagonal, replaced
    cdef Py_ssize_t i, j
    with nogil:
        for i in range(a.shape[0]):
            diagonal, costs[0] = costs[0], i + 1
            for j in range(b.shape[0]):
                replaced, diagonal = diagonal + (a[i] != b[j]), costs[j + 1]
                costs[j + 1] = min(replaced, diagonal + 1, costs[j] + 1)
    return costs[b.shape[0]]


cdef int add_to_bins(
    amount* counts, const cnp.npy_intp* shape, const int64_t* rows, cnp.ndarray values, const amount* weights,
    bint binary,
) except -1:
    cdef Py_ssize_t i, total = cnp.PyArray_SIZE(values), row_length = total // max(shape[0], 1)
    cdef int64_t value, row = -1, row_end = 0
    for i in range(total):
        if rows:
            row = rows[i]
        elif i == row_end:
            row, row_end = row + 1, row_end + max(row_length, 1)
        value = start_of(values)[i]
        if value < 0:
            raise ValueError("the values must not be negative")
        if not 0 <= row < shape[0]:
            raise ValueError(f"there is no row {row}")
        if value < shape[1] and binary:
            counts[row * shape[1] + value] = 1
        elif value < shape[1]:
            counts[row * shape[1] + value] += weights[i] if weights else 1
    return 0


def count_bins(row_ids, row_count, given_values, bins, given_weights, bint binary):
    """A histogram for each row, in the dtype of the weights, which are empty or one for each value.

    Where `row_ids` is None, the values are the rows one after another. Those past the last bin do not count.
    """
    cdef cnp.ndarray values = cnp.PyArray_FROM_OTF(given_values, cnp.NPY_INT64, PLAIN)
    cdef cnp.ndarray weights = cnp.PyArray_FROM_OF(given_weights, PLAIN)
    cdef cnp.ndarray ids = None if row_ids is None else integers(row_ids, 1)
    cdef Py_ssize_t total = cnp.PyArray_SIZE(values)
    if ids is not None and ids.shape[0] != total:
        raise ValueError("there must be a row for each value")
    if cnp.PyArray_SIZE(weights) not in (0, total):
        raise ValueError("the weights must be empty, or one for each value")
    # A float32 total drifts over many weights, and stops at 2 ** 24 when it counts.
    cdef bint is_long = cnp.PyArray_SIZE(weights) > LONG_SUM * row_count or total > 1 << 24
    if is_long and cnp.PyArray_TYPE(weights) == cnp.NPY_FLOAT32:
        return count_bins(ids, row_count, values, bins, weights.astype(np.float64), binary).astype(np.float32)
    cdef cnp.ndarray counts = np.zeros((row_count, bins), weights.dtype)
    cdef const int64_t* rows = NULL if ids is None else start_of(ids)
    cdef void* amounts = cnp.PyArray_DATA(weights) if cnp.PyArray_SIZE(weights) else NULL
    cdef int kind = cnp.PyArray_TYPE(counts)
    if kind == cnp.NPY_FLOAT32:
        add_to_bins(<float*>counts.data, counts.shape, rows, values, <float*>amounts, binary)
    elif kind == cnp.NPY_FLOAT64:
        add_to_bins(<double*>counts.data, counts.shape, rows, values, <double*>amounts, binary)
    elif cnp.PyArray_EquivTypenums(kind, cnp.NPY_INT32):
        add_to_bins(<int32_t*>counts.data, counts.shape, rows, values, <int32_t*>amounts, binary)
    elif cnp.PyArray_EquivTypenums(kind, cnp.NPY_INT64):
        add_to_bins(<int64_t*>counts.data, counts.shape, rows, values, <int64_t*>amounts, binary)
    else:
        raise ValueError(f"weights cannot be {weights.dtype}")
    return counts


def to_dense(given_indices, given_shape, values, default, bint ordered):
    """`default`, but `values` at `indices`. There is one value, or one for each row of the matrix."""
    cdef cnp.ndarray indices = integers(given_indices, 2), shape = integers(given_shape, 1)
    cdef Py_ssize_t rank = shape.shape[0], i, axis
    if indices.shape[1] != rank:
        raise ValueError("the output shape must have one size for each column of the indices")
    cdef cnp.ndarray dense = np.empty(cnp.PyArray_ToList(shape), default.dtype)
    cdef cnp.ndarray places = zeros(indices.shape[0])
    cdef int64_t* index = start_of(indices)
    cdef int64_t* place = start_of(places)
    for i in range(indices.shape[0]):
        for axis in range(rank):
            if not 0 <= index[axis] < dense.shape[axis]:
                raise ValueError(f"index {indices[i].tolist()} is outside the shape {shape.tolist()}")
            place[i] = place[i] * dense.shape[axis] + index[axis]
        if ordered and i and place[i] <= place[i - 1]:
            raise ValueError("sparse indices are repeated or out of order")
        index += rank
    if not (ordered and places.shape[0] == cnp.PyArray_SIZE(dense)):
        dense[...] = default
    if places.shape[0]:
        cnp.PyArray_PutTo(dense, values, places, cnp.NPY_RAISE)
    return dense

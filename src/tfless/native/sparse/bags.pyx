# cython: cdivision=True
"""Sums of rows of an embedding table, without a tensor of the rows in between."""

cimport numpy as cnp
from libc.math cimport sqrt
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from tfless.native.sparse.long_sums cimport LONG_SUM, carry_back, carry_over
from tfless.native.text.string_arrays cimport contiguous, int64s
from tfless.native.threads.pool cimport run_tasks

cnp.import_array()

cdef extern from *:
    void prefetch "__builtin_prefetch" (const void* address) noexcept nogil

ctypedef fused real:
    float
    double

cdef enum:
    LANES = 8
    AHEAD = 8
    CACHE_LINE = 64
    VALUES_FOR_A_TASK = 1 << 16

ctypedef struct Table:
    const void* data
    Py_ssize_t rows
    Py_ssize_t width
    bint single

ctypedef struct EvenBags:
    Table table
    const int64_t* ids
    void* out
    double* totals  # A row for each thread, or NULL if the sums are short.
    Py_ssize_t count, size, bags_for_a_task
    bint wrap, mean, has_bad_id


cdef inline void add_values(real* total, const real* row, Py_ssize_t width) noexcept nogil:
    # Going through a small local array lets the C compiler use vector instructions.
    cdef real[LANES] sums
    cdef Py_ssize_t start = 0, i
    while start + LANES <= width:
        for i in range(LANES):
            sums[i] = total[start + i] + row[start + i]
        memcpy(total + start, sums, sizeof(sums))
        start += LANES
    for i in range(start, width):
        total[i] += row[i]


cdef inline bint add_row(void* out, Py_ssize_t bag, Table table, int64_t row, int64_t coming) noexcept nogil:
    """Also starts to load a row that is coming: in a large table, memory is slower than adding."""
    cdef Py_ssize_t width = table.width, size = width * (4 if table.single else 8), line
    if 0 <= coming < table.rows:
        for line in range(min(size // CACHE_LINE + 1, 8)):
            prefetch(<const char*>table.data + coming * size + line * CACHE_LINE)
    if not 0 <= row < table.rows:
        return False
    if table.single:
        add_values(<float*>out + bag * width, <const float*>table.data + row * width, width)
    else:
        add_values(<double*>out + bag * width, <const double*>table.data + row * width, width)
    return True


cdef inline void divide_bag(void* out, Py_ssize_t bag, Table table, double divisor) noexcept nogil:
    cdef Py_ssize_t i
    if table.single:
        for i in range(bag * table.width, (bag + 1) * table.width):
            (<float*>out)[i] /= <float>divisor
    else:
        for i in range(bag * table.width, (bag + 1) * table.width):
            (<double*>out)[i] /= divisor


cdef cnp.ndarray as_matrix(cnp.ndarray matrix, Table* table):
    """Describe a float32 or float64 matrix, and give the array that must be kept while that is used."""
    table.single = cnp.PyArray_TYPE(matrix) == cnp.NPY_FLOAT32
    matrix = contiguous(matrix, cnp.NPY_FLOAT32 if table.single else cnp.NPY_FLOAT64)
    if matrix.ndim != 2:
        raise ValueError("an embedding table must be a matrix")
    table.data, table.rows, table.width = cnp.PyArray_DATA(matrix), matrix.shape[0], matrix.shape[1]
    return matrix


cdef void sum_some(void* context, size_t phase, size_t number, int thread) noexcept nogil:
    cdef EvenBags bags = (<EvenBags*>context)[0]
    cdef Table table = bags.table
    cdef double* totals = bags.totals + thread * table.width if bags.totals else NULL
    cdef Py_ssize_t first = number * bags.bags_for_a_task, bag, i
    cdef int64_t row, coming
    for bag in range(first, min(first + bags.bags_for_a_task, bags.count)):
        for i in range(bag * bags.size, (bag + 1) * bags.size):
            row = bags.ids[i] + table.rows if bags.wrap and bags.ids[i] < 0 else bags.ids[i]
            coming = bags.ids[i + AHEAD] if i + AHEAD < bags.count * bags.size else -1
            if not add_row(bags.out, bag, table, row, coming):
                (<EvenBags*>context).has_bad_id = True
                return
            if totals and i % LONG_SUM == 0:
                carry_over(totals, <float*>bags.out + bag * table.width, table.width)
        if totals:
            carry_back(totals, <float*>bags.out + bag * table.width, table.width)
        if bags.mean:
            divide_bag(bags.out, bag, table, bags.size)


def sum_rows(cnp.ndarray matrix not None, ids, bint wrap, bint mean, int threads=1):
    """Sum or average the chosen rows along the last axis of `ids`. With `wrap`, -1 is the last row."""
    cdef Table table
    matrix = as_matrix(matrix, &table)
    cdef cnp.ndarray chosen = contiguous(ids, cnp.NPY_INT64)
    if chosen.ndim == 0:
        raise ValueError("the ids must have an axis to sum along")
    cdef cnp.npy_intp[64] shape
    cdef Py_ssize_t last = chosen.ndim - 1, bags = 1, size = chosen.shape[last], i
    for i in range(last):
        shape[i] = chosen.shape[i]
        bags *= shape[i]
    shape[last] = table.width
    cdef cnp.ndarray result = cnp.PyArray_ZEROS(last + 1, shape, cnp.PyArray_TYPE(matrix), 0)
    cdef Py_ssize_t bags_for_a_task = VALUES_FOR_A_TASK // max(size * table.width, 1) + 1
    cdef Py_ssize_t tasks = (bags + bags_for_a_task - 1) // bags_for_a_task
    threads = max(min(threads, tasks // 2), 1)
    cdef cnp.npy_intp[2] totals_shape = [threads, table.width]
    cdef EvenBags work = EvenBags(
        table, int64s(chosen), cnp.PyArray_DATA(result), NULL, bags, size, bags_for_a_task, wrap, mean, False
    )
    cdef cnp.ndarray totals
    if table.single and size > LONG_SUM:
        totals = cnp.PyArray_ZEROS(2, totals_shape, cnp.NPY_FLOAT64, 0)
        work.totals = <double*>totals.data
    with nogil:
        run_tasks(threads, 1, tasks, sum_some, &work)
    if work.has_bad_id:
        bad = chosen[(chosen < (-table.rows if wrap else 0)) | (chosen >= table.rows)]
        raise ValueError(f"the id {bad[0]} is outside [0, {table.rows})")
    return result


def sum_bags(
    cnp.ndarray matrix not None, indices, ids, Py_ssize_t bags, double power, bint skip_negative,
    int64_t default_id, bint zero_empty,
):
    """For each row of a sparse tensor of ids: the sum of their rows, over their count to `power`.

    An empty bag gets the row `default_id`, which must exist even if `zero_empty` then discards it.
    """
    cdef Table table
    matrix = as_matrix(matrix, &table)
    cdef cnp.ndarray places = contiguous(indices, cnp.NPY_INT64), chosen = contiguous(ids, cnp.NPY_INT64)
    if places.ndim != 2 or chosen.ndim != 1 or places.shape[0] != chosen.shape[0] or not places.shape[1]:
        raise ValueError("the indices and values of a sparse tensor must agree")
    cdef cnp.npy_intp[2] shape = [bags, table.width]
    cdef cnp.ndarray result = cnp.PyArray_ZEROS(2, shape, cnp.PyArray_TYPE(matrix), 0)
    cdef cnp.ndarray tally = cnp.PyArray_ZEROS(1, shape, cnp.NPY_INT64, 0)
    cdef void* out = cnp.PyArray_DATA(result)
    cdef const int64_t* entries = int64s(places)
    cdef const int64_t* rows = int64s(chosen)
    cdef int64_t* counts = int64s(tally)
    cdef Py_ssize_t count = chosen.shape[0], rank = places.shape[1], i
    cdef int64_t bag, row
    cdef cnp.ndarray carried
    cdef double* totals = NULL
    with nogil:
        for i in range(count):
            bag, row = entries[i * rank], rows[i]
            if row < 0 and skip_negative:
                continue
            if not 0 <= bag < bags:
                raise ValueError(f"entry {i} is in row {bag}, outside [0, {bags})")
            if not add_row(out, bag, table, row, rows[i + AHEAD] if i + AHEAD < count else -1):
                raise ValueError(f"the id {row} is outside [0, {table.rows})")
            counts[bag] += 1
            if counts[bag] % LONG_SUM == 0 and table.single:
                if totals == NULL:
                    with gil:
                        carried = cnp.PyArray_ZEROS(2, shape, cnp.NPY_FLOAT64, 0)
                        totals = <double*>carried.data
                carry_over(totals + bag * table.width, <float*>out + bag * table.width, table.width)
        for bag in range(bags):
            if counts[bag] >= LONG_SUM and table.single:
                carry_back(totals + bag * table.width, <float*>out + bag * table.width, table.width)
            if counts[bag] > 1 and power != 0:
                divide_bag(out, bag, table, counts[bag] if power == 1 else sqrt(counts[bag]))
            elif counts[bag] == 0:
                if not 0 <= default_id < table.rows:
                    raise ValueError(f"the default id {default_id} is outside [0, {table.rows})")
                if not zero_empty:
                    add_row(out, bag, table, default_id, -1)
    return result

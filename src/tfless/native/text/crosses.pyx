# cython: cdivision=True
"""Feature crosses: which values each combination takes, and its hash."""

cimport numpy as cnp
from libc.stdint cimport INT64_MAX, int64_t, uint64_t

from tfless.native.text.string_arrays cimport contiguous, int64s, new_matrix, new_vector, sparse_layout

cnp.import_array()

cdef double MOST_COMBINATIONS = 2.0**53  # counted exactly by a double


cdef inline uint64_t chain_hashes(uint64_t earlier, uint64_t later) noexcept:
    """TensorFlow's FingerprintCat64."""
    cdef uint64_t factor = 0xc6a4a7935bd1e995ULL, mixed = later * factor
    mixed = (earlier ^ factor ^ ((mixed ^ (mixed >> 47)) * factor)) * factor
    mixed = (mixed ^ (mixed >> 47)) * factor
    return mixed ^ (mixed >> 47)


def row_splits_of(indices, Py_ssize_t rows):
    """The row splits of a sparse matrix. As in TensorFlow, the first entry out of order ends it."""
    cdef cnp.ndarray entries = contiguous(indices, cnp.NPY_INT64)
    if entries.ndim != 2 or entries.shape[1] != 2 or rows < 0:
        raise ValueError("a sparse input must be a matrix")
    cdef cnp.ndarray result = new_vector(rows + 1, cnp.NPY_INT64)
    cdef Py_ssize_t row, count = 0
    int64s(result)[0] = 0
    for row in range(rows):
        while count < entries.shape[0] and int64s(entries)[2 * count] == row:
            count += 1
        int64s(result)[row + 1] = count
    return result


cdef class Product:
    """The combinations in each row of some ragged columns, with the last column varying fastest."""

    cdef cnp.ndarray splits
    cdef readonly cnp.ndarray picks
    """For each column, the index of the value that each combination takes."""

    def __cinit__(self, column_splits):
        cdef list columns = [contiguous(splits, cnp.NPY_INT64) for splits in column_splits]
        cdef Py_ssize_t rows = cnp.PyArray_SIZE(columns[0]) - 1 if columns else 0, row, index, place
        if rows < 0 or any([cnp.PyArray_SIZE(column) != rows + 1 for column in columns]):
            raise ValueError("the inputs must have the same number of rows")
        self.splits = new_vector(rows + 1, cnp.NPY_INT64)
        cdef int64_t* ends = int64s(self.splits)
        cdef const int64_t* bounds
        cdef double product
        ends[0] = 0
        for row in range(rows):
            product = 1
            for column in columns:
                bounds = int64s(column) + row
                product *= max(bounds[1] - bounds[0], 0)
            if not ends[row] + product < MOST_COMBINATIONS:
                raise ValueError("there are too many combinations")
            ends[row + 1] = ends[row] + <int64_t>product
        self.picks = new_matrix(len(columns), ends[rows], cnp.NPY_INT64)
        cdef int64_t* out
        cdef int64_t run, count
        for row in range(rows):
            run = ends[row + 1] - ends[row]
            for index in range(len(columns) if run else 0):
                bounds = int64s(columns[index]) + row
                count = bounds[1] - bounds[0]
                run //= count
                out = int64s(self.picks) + index * ends[rows] + ends[row]
                for place in range(ends[row + 1] - ends[row]):
                    out[place] = bounds[0] + place // run % count

    def hashed(self, list hashes not None, key, int64_t buckets):
        """The bucket of each combination, given the int64 hashes of each column's values and any key."""
        cdef Py_ssize_t count = self.picks.shape[1], index, i
        if len(hashes) != self.picks.shape[0]:
            raise ValueError("each column needs its hashes")
        cdef cnp.ndarray result = new_vector(count, cnp.NPY_INT64), column
        cdef uint64_t* out = <uint64_t*>int64s(result)
        cdef uint64_t start = <int64_t>(key or 0), value
        cdef int64_t pick
        for index in range(len(hashes)):
            column = contiguous(hashes[index], cnp.NPY_INT64)
            for i in range(count):
                pick = int64s(self.picks)[index * count + i]
                if not 0 <= pick < cnp.PyArray_SIZE(column):
                    raise ValueError("a column has too few values")
                value = int64s(column)[pick]
                if index or key is not None:
                    value = chain_hashes(out[i] if index else start, value)
                out[i] = value
        for i in range(count):
            out[i] %= <uint64_t>(buckets if buckets > 0 else INT64_MAX)
        return result

    def row_splits(self):
        return self.splits.copy()

    def sparse(self, values):
        """Indices, the values and the dense shape."""
        indices, shape = sparse_layout(self.splits)
        return indices, values, shape

"""Whole sequences through an LSTM or a GRU, with the weights packed once for the vector unit."""

import numpy as np

from libc.stdlib cimport free


cdef extern from "<stdlib.h>":
    void *aligned_alloc(size_t alignment, size_t size)


cdef extern from "recurrent.h" nogil:
    enum:
        LSTM, GRU_RESET_AFTER, GRU_RESET_BEFORE, STEP_ROWS

    ctypedef struct Cell:
        int kind
        size_t inputs, depth, units, columns, candidate_column
        const float *kernel
        const float *bias
        const float *recurrent
        const float *recurrent_bias

    ctypedef struct Work:
        size_t steps, batch, rows
        const float *x
        const unsigned char *mask
        float *h
        float *c
        float *y
        float *gates
        float *spare

    int widest_lanes()
    void run_cell(int lanes, const Cell *cell, const Work *work)


WIDEST_LANES = widest_lanes()
_KINDS = {"lstm": LSTM, "gru_reset_after": GRU_RESET_AFTER, "gru_reset_before": GRU_RESET_BEFORE}


cdef _round_up(size, multiple):
    return -(-size // multiple) * multiple


cdef _aligned(Py_ssize_t count):
    """Floats that start on a cache line."""
    cdef float[::1] spacious = np.empty(count + 16, np.float32)
    cdef Py_ssize_t skipped = (-<size_t>&spacious[0] % 64) // 4
    return spacious[skipped:skipped + count]


cdef class PackedCell:
    """Each weight is a list with one array for each gate, in the order that recurrent.h gives."""

    cdef Cell cell
    cdef int lanes
    cdef list buffers
    cdef readonly Py_ssize_t units
    """The width of the states, which is rounded up to whole vectors."""

    def __cinit__(self, kind, kernels, biases, recurrents, recurrent_biases, int lanes=WIDEST_LANES):
        if lanes not in (4, 8, 16) or lanes > WIDEST_LANES:
            raise ValueError(f"this processor has no vectors of {lanes} floats")
        inputs, units = kernels[0].shape
        if inputs == 0 or units == 0:
            raise ValueError("a cell cannot be empty")
        self.lanes, self.units, self.buffers = lanes, _round_up(units, lanes), []
        self.cell.kind, self.cell.inputs = _KINDS[kind], inputs
        self.cell.depth, self.cell.units = units, self.units
        starts = [gate * self.units for gate in range(4)]
        if self.cell.kind != LSTM:
            starts[2:] = [_round_up(2 * self.units, 4 * lanes)]
        self.cell.candidate_column = starts[2]
        self.cell.columns = _round_up(starts[len(starts) - 1] + self.units, 4 * lanes)
        self.cell.kernel = self._pack(kernels, starts, inputs)
        self.cell.bias = self._pack(biases, starts, 1)
        self.cell.recurrent = self._pack(recurrents, starts, units)
        self.cell.recurrent_bias = self._pack(recurrent_biases, starts, 1)

    cdef const float *_pack(self, gates, starts, depth) except NULL:
        plain = np.zeros((depth, self.cell.columns), np.float32)
        for gate, start in zip(map(np.atleast_2d, gates), starts, strict=True):
            plain[:gate.shape[0], start:start + gate.shape[1]] = gate
        cdef float[::1] packed = _aligned(plain.size)
        np.asarray(packed)[:] = plain.reshape(depth, -1, 4 * self.lanes).swapaxes(0, 1).ravel()
        self.buffers.append(packed)
        return &packed[0]

    def run(
        self, const float[:, :, ::1] x not None, const unsigned char[:, ::1] mask,
        float[:, ::1] h not None, float[:, ::1] c not None, float[:, :, ::1] y,
        Py_ssize_t first, Py_ssize_t stop,
    ):
        """Advance rows `first` to `stop` of the states `h` and `c` in place, wherever `mask` allows.

        `y` receives each step's new `h`, whether or not the mask lets it be kept.
        """
        cdef Py_ssize_t steps = x.shape[0], batch = x.shape[1]
        if not (
            steps > 0 and 0 <= first < stop <= batch and <size_t>x.shape[2] == self.cell.inputs
            and h.shape[0] == c.shape[0] == batch and h.shape[1] == c.shape[1] == self.units
            and (mask is None or (mask.shape[0] == steps and mask.shape[1] == batch))
            and (y is None or (y.shape[0] == steps and y.shape[1] == batch and y.shape[2] == self.units))
        ):
            raise ValueError("the shapes do not fit the cell")
        cdef Work work
        work.steps, work.batch, work.rows = steps, batch, stop - first
        cdef size_t held = max(work.rows, <size_t>STEP_ROWS) * self.cell.columns
        work.x, work.h, work.c = &x[0, first, 0], &h[first, 0], &c[first, 0]
        work.mask = NULL
        if mask is not None:
            work.mask = &mask[0, first]
        work.y = NULL if y is None else &y[0, first, 0]
        work.gates = <float *>aligned_alloc(64, (held + work.rows * self.cell.columns) * sizeof(float))
        if work.gates == NULL:
            raise MemoryError
        work.spare = work.gates + held
        with nogil:
            run_cell(self.lanes, &self.cell, &work)
        free(work.gates)

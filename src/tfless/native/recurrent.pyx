"""Whole sequences through an LSTM or a GRU, with the weights packed once for the vector unit."""

import numpy as np

from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from tfless.native.threads.pool cimport Task, run_tasks


cdef extern from "<stdlib.h>":
    void *aligned_alloc(size_t alignment, size_t size)


cdef extern from "recurrent.h" nogil:
    enum:
        LSTM, GRU_RESET_AFTER, GRU_RESET_BEFORE

    ctypedef struct Cell:
        int kind
        size_t inputs, units, slabs, width, columns, candidate_column
        const float *kernel
        const float *bias
        const float *recurrent
        const float *recurrent_bias

    ctypedef struct Work:
        const Cell *cell
        size_t steps, phases, batch, rows, groups, group_rows, span, group_floats, piece_floats
        Py_ssize_t x_step, x_row
        bint by_rows
        const float *x
        const unsigned char *mask
        float *h[2]
        float *c
        float *reset_h
        float *y
        float *gates

    int widest_lanes()
    Task task_for(int lanes)


cdef enum:
    LINE = 16  # The floats in a cache line, which no two threads should write.
    PAGE = 1024  # And in a page, within which one thread's prefetching would take lines from another.
    FEWEST_ROWS = 4  # With fewer, reading the weights would cost more than multiplying by them.
    MOST_ROWS = 24  # With more, a task's gates would leave the cache.
    CACHED_WEIGHTS = 1 << 18
    STEP_FOR_A_THREAD = 1 << 14  # Multiplications that outweigh waiting for the others at each step.
    WORK_FOR_A_THREAD = 1 << 20  # And that outweigh waking it.


WIDEST_LANES = widest_lanes()
_KINDS = {"lstm": LSTM, "gru_reset_after": GRU_RESET_AFTER, "gru_reset_before": GRU_RESET_BEFORE}


cdef inline Py_ssize_t _parts(Py_ssize_t total, Py_ssize_t part) except -1 nogil:
    return -(-total // part)


cdef inline Py_ssize_t _round_up(Py_ssize_t size, Py_ssize_t multiple) except -1 nogil:
    return _parts(size, multiple) * multiple


cdef void _copy_rows(
    float *target, size_t target_stride, const float *source, size_t source_stride, size_t rows, size_t size
) noexcept nogil:
    cdef size_t row
    for row in range(rows):
        memcpy(target + row * target_stride, source + row * source_stride, size * sizeof(float))


cdef _aligned(Py_ssize_t count):
    """Floats that start on a cache line."""
    cdef float[::1] spacious = np.empty(count + 16, np.float32)
    cdef Py_ssize_t skipped = (-<size_t>&spacious[0] % 64) // 4
    return spacious[skipped:skipped + count]


cdef class PackedCell:
    """Each weight is a list with one array for each gate, in the order that recurrent.h gives."""

    cdef Cell cell
    cdef Task task
    cdef int threads
    cdef list buffers
    cdef readonly Py_ssize_t multiplications
    """For one step of one row."""

    def __cinit__(
        self, kind, kernels, biases, recurrents, recurrent_biases, int threads, int lanes=WIDEST_LANES
    ):
        if lanes not in (4, 8, 16) or lanes > WIDEST_LANES:
            raise ValueError(f"this processor has no vectors of {lanes} floats")
        inputs, units = kernels[0].shape
        if inputs == 0 or units == 0:
            raise ValueError("a cell cannot be empty")
        self.task, self.threads, self.buffers = task_for(lanes), threads, []
        self.cell.kind, self.cell.inputs, self.cell.units = _KINDS[kind], inputs, units
        self.multiplications = len(kernels) * units * (inputs + units)
        panel, slabs = 4 * lanes, min(threads, self.multiplications // STEP_FOR_A_THREAD)
        width = _round_up(_parts(units, slabs), LINE) if slabs > 1 else _round_up(units, lanes)
        starts = [gate * width for gate in range(4)]
        if self.cell.kind != LSTM:
            starts[2:] = [_round_up(2 * width, panel)]
        self.cell.slabs, self.cell.width, self.cell.candidate_column = _parts(units, width), width, starts[2]
        self.cell.columns = _round_up(starts[len(starts) - 1] + width, panel)
        self.cell.kernel = self._pack(kernels, starts, inputs, panel)
        self.cell.bias = self._pack(biases, starts, 1, panel)
        self.cell.recurrent = self._pack(recurrents, starts, units, panel)
        self.cell.recurrent_bias = self._pack(recurrent_biases, starts, 1, panel)

    cdef const float *_pack(self, gates, starts, depth, panel) except NULL:
        width = self.cell.width
        plain = np.zeros((depth, self.cell.slabs, self.cell.columns), np.float32)
        for gate, start in zip(map(np.atleast_2d, gates), starts, strict=True):
            for slab in range(self.cell.slabs):
                part = gate[:, slab * width:(slab + 1) * width]
                plain[:, slab, start:start + part.shape[1]] = part
        cdef float[::1] packed = _aligned(plain.size)
        np.asarray(packed)[:] = plain.reshape(depth, -1, panel).swapaxes(0, 1).ravel()
        self.buffers.append(packed)
        return &packed[0]

    def run(
        self, const float[:, :, :] x not None, const unsigned char[:, ::1] mask,
        float[:, ::1] h not None, float[:, ::1] c not None, float[:, :, ::1] y,
    ):
        """Advance the states `h` and `c` in place, wherever `mask` allows.

        `y` receives each step's new `h`, whether or not the mask lets it be kept.
        """
        cdef Py_ssize_t steps = x.shape[0], batch = x.shape[1], units = self.cell.units
        if not (
            steps > 0 and batch > 0 and <size_t>x.shape[2] == self.cell.inputs
            and h.shape[0] == c.shape[0] == batch and h.shape[1] == c.shape[1] == units
            and (mask is None or (mask.shape[0] == steps and mask.shape[1] == batch))
            and (y is None or (y.shape[0] == steps and y.shape[1] == batch and y.shape[2] == units))
        ):
            raise ValueError("the shapes do not fit the cell")
        cdef Py_ssize_t first, step = batch * self.multiplications
        cdef int threads = max(
            min(self.threads, step // STEP_FOR_A_THREAD, steps * step // WORK_FOR_A_THREAD), 1
        )
        # A few rows share a pass over the weights with the next steps' rows, which must follow them.
        if 2 * batch <= MOST_ROWS or x.strides[2] != 4 or (x.strides[0] | x.strides[1]) % 4:
            x = np.ascontiguousarray(x)
        cdef Work work
        work.x_step = x.strides[0] // 4
        work.x_row = x.strides[1] // 4 if batch > 1 else x.shape[2]
        work.cell, work.steps, work.batch = &self.cell, steps, batch
        work.phases = steps << (self.cell.kind == GRU_RESET_BEFORE)
        for first in range(0, batch, 2 * MOST_ROWS * threads):
            work.rows = min(batch - first, 2 * MOST_ROWS * threads)
            work.x = &x[0, first, 0]
            work.mask = NULL
            if mask is not None:
                work.mask = &mask[0, first]
            work.y = NULL if y is None else &y[0, first, 0]
            self._run_rows(&work, threads, &h[first, 0], &c[first, 0])

    cdef int _run_rows(self, Work *work, int threads, float *h, float *c) except -1:
        cdef size_t rows = work.rows, units = self.cell.units, stride = self.cell.slabs * self.cell.width
        # Threads with rows of their own exchange no states, but each reads all the weights.
        work.by_rows = work.rows >= <size_t>(FEWEST_ROWS * threads) and self.multiplications <= CACHED_WEIGHTS
        cdef size_t sharers = threads if work.by_rows else _parts(threads, self.cell.slabs)
        cdef size_t groups = _round_up(_parts(rows, MOST_ROWS), sharers)
        work.group_rows = min(max(_parts(rows, groups), FEWEST_ROWS), <Py_ssize_t>rows)
        work.groups = _parts(rows, work.group_rows)
        work.span = MOST_ROWS // rows if work.group_rows == work.batch else 1
        cdef size_t state = _round_up(work.group_rows * stride, LINE), states = _round_up(4 * state, PAGE)
        work.piece_floats = _round_up((work.span + 1) * work.group_rows * self.cell.columns, PAGE) + PAGE
        work.group_floats = states + PAGE + self.cell.slabs * work.piece_floats
        cdef float *memory = <float *>aligned_alloc(4 * PAGE, work.groups * work.group_floats * sizeof(float))
        if memory == NULL:
            raise MemoryError
        work.h[0], work.h[1], work.c = memory, memory + state, memory + 2 * state
        work.reset_h, work.gates = memory + 3 * state, memory + states + PAGE
        cdef size_t group, home, given, count
        with nogil:
            for group in range(work.groups):
                home, given = group * work.group_floats, group * work.group_rows * units
                count = min(rows - group * work.group_rows, work.group_rows)
                memset(memory + home, 0, 3 * state * sizeof(float))
                _copy_rows(work.h[0] + home, stride, h + given, units, count, units)
                _copy_rows(work.c + home, stride, c + given, units, count, units)
            if work.by_rows:
                run_tasks(threads, 1, work.groups, self.task, work)
            else:
                run_tasks(threads, work.phases, self.cell.slabs * work.groups, self.task, work)
            for group in range(work.groups):
                home, given = group * work.group_floats, group * work.group_rows * units
                count = min(rows - group * work.group_rows, work.group_rows)
                _copy_rows(h + given, units, work.h[work.steps & 1] + home, stride, count, units)
                _copy_rows(c + given, units, work.c + home, stride, count, units)
        free(memory)
        return 0

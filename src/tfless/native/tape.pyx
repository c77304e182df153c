# cython: cdivision=True
"""Replays array operations whose operands never move, by calling NumPy's inner loops directly.

A step's operands are arrays of one shape, which it keeps alive, so its strides cannot lead outside them.
A replay never lets go of the GIL, so callers cannot meet in those arrays.
"""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy
from numpy cimport npy_intp

import numpy as np

cnp.import_array()

ctypedef void (*Loop)(char** places, const npy_intp* sizes, const npy_intp* strides, void* data) noexcept

cdef extern from "numpy/ufuncobject.h":
    ctypedef struct PyUFuncObject:
        int nargs, ntypes
        void** functions
        void** data
        const char* types

cdef extern from "thin_products.h":
    int widest_lanes()
    void thin_product(char** places, const npy_intp* sizes, const npy_intp* strides, void* data)

cdef enum:
    MOST_OPERANDS = 4
    MOST_AXES = 6
    MOST_THIN_ROWS = 16
    SMALL_WEIGHTS = 4096  # For one row BLAS packs nothing, and it streams more than these faster.

WIDEST_LANES = widest_lanes()


cdef struct Step:
    # `sizes` and `strides` are the inner loop's, as NumPy lays them out. The other axes are `outer`.
    Loop loop
    void* data
    int operands, axes
    char* places[MOST_OPERANDS]
    npy_intp sizes[4]
    npy_intp strides[9]
    npy_intp outer_sizes[MOST_AXES]
    npy_intp outer_strides[MOST_AXES][MOST_OPERANDS]


cdef inline void move(char* target, const char* source, npy_intp width) noexcept:
    if width == 4:
        (<uint32_t*>target)[0] = (<const uint32_t*>source)[0]
    elif width == 8:
        (<uint64_t*>target)[0] = (<const uint64_t*>source)[0]
    else:
        target[0] = source[0]


# In our own loops, the sizes after the first are parameters.


cdef void select_loop(char** places, const npy_intp* sizes, const npy_intp* strides, void* data) noexcept:
    cdef npy_intp i, side, width = sizes[1]
    for i in range(sizes[0]):
        side = 1 + (places[0][i * strides[0]] == 0)
        move(places[3] + i * strides[3], places[side] + i * strides[side], width)


cdef void gather_loop(char** places, const npy_intp* sizes, const npy_intp* strides, void* is_wrong) noexcept:
    cdef npy_intp i, index, width = sizes[1], rows = sizes[2], row_stride = sizes[3]
    cdef bint is_one_row = strides[1] == 0 and strides[0] == strides[2] == width
    for i in range(1 if is_one_row else sizes[0]):
        index = (<int64_t*>(places[1] + i * strides[1]))[0]
        if not -rows <= index < rows:
            (<bint*>is_wrong)[0] = True
            return
        index = (index + rows if index < 0 else index) * row_stride
        if is_one_row:
            memcpy(places[2], places[0] + index, sizes[0] * width)
        else:
            move(places[2] + i * strides[2], places[0] + i * strides[0] + index, width)


ctypedef fused number:
    uint8_t
    uint32_t
    int32_t
    int64_t
    float
    double


cdef enum Kind:
    UINT8, UINT32, INT32, INT64, FLOAT32, FLOAT64

_KINDS = [np.dtype(name) for name in ("uint8", "uint32", "int32", "int64", "float32", "float64")]


cdef inline void store(char* target, npy_intp kind, number x) noexcept:
    if kind == UINT8:
        (<uint8_t*>target)[0] = <uint8_t>x
    elif kind == UINT32:
        (<uint32_t*>target)[0] = <uint32_t>x
    elif kind == INT32:
        (<int32_t*>target)[0] = <int32_t>x
    elif kind == INT64:
        (<int64_t*>target)[0] = <int64_t>x
    elif kind == FLOAT32:
        (<float*>target)[0] = <float>x
    else:
        (<double*>target)[0] = <double>x


cdef void convert_loop(char** places, const npy_intp* sizes, const npy_intp* strides, void* data) noexcept:
    cdef npy_intp i, given = sizes[1], wanted = sizes[2]
    cdef char* x
    cdef char* target
    for i in range(sizes[0]):
        x, target = places[0] + i * strides[0], places[1] + i * strides[1]
        if given == UINT8:
            store[uint8_t](target, wanted, (<uint8_t*>x)[0])
        elif given == UINT32:
            store[uint32_t](target, wanted, (<uint32_t*>x)[0])
        elif given == INT32:
            store[int32_t](target, wanted, (<int32_t*>x)[0])
        elif given == INT64:
            store[int64_t](target, wanted, (<int64_t*>x)[0])
        elif given == FLOAT32:
            store[float](target, wanted, (<float*>x)[0])
        else:
            store[double](target, wanted, (<double*>x)[0])


cdef void take_step(const Step* step, int axis, char* const* starts) noexcept:
    cdef char* places[MOST_OPERANDS]
    cdef npy_intp i, operand
    for i in range(step.outer_sizes[axis]):
        for operand in range(step.operands):
            places[operand] = starts[operand] + i * step.outer_strides[axis][operand]
        if axis + 1 < step.axes:
            take_step(step, axis + 1, places)
        else:
            step.loop(places, step.sizes, step.strides, step.data)


cdef int require(bint condition) except -1:
    if not condition:
        raise ValueError("the operands do not suit the step")
    return 0


cdef int require_plain(cnp.ndarray x) except -1:
    require(x is not None and cnp.PyArray_ISBEHAVED_RO(x) and cnp.PyArray_ISNUMBER(x))
    return require(cnp.PyArray_SIZE(x) > 0 and cnp.PyArray_ITEMSIZE(x) in (1, 4, 8))


@cython.final
cdef class Tape:
    """A step writes its last operand, and runs its inner loop along their last axis."""

    cdef Step* steps
    cdef Py_ssize_t count
    cdef size_t lanes
    cdef bint has_wrong_index
    cdef list kept, inputs, outputs

    def __cinit__(self, int lanes=WIDEST_LANES):
        require(lanes in (4, 8, 16) and lanes <= widest_lanes())
        self.kept, self.inputs, self.outputs, self.lanes = [], [], [], lanes

    def __dealloc__(self):
        PyMem_Free(self.steps)

    def __len__(self):
        return self.count

    cdef Step _step(self, Loop loop, tuple operands, int core_axes=0) except *:
        cdef Step step
        cdef cnp.ndarray x, out = operands[-1]
        cdef int axis, place, inner = out.ndim - core_axes - 1
        require(len(operands) <= MOST_OPERANDS and 0 <= inner <= MOST_AXES and cnp.PyArray_ISWRITEABLE(out))
        step.loop, step.data, step.operands, step.axes = loop, NULL, len(operands), inner
        step.sizes[0], step.outer_sizes[0] = out.shape[inner], 1
        for place, x in enumerate(operands):
            require_plain(x)
            require(x.ndim == out.ndim and cnp.PyArray_CompareLists(x.shape, out.shape, inner + 1))
            step.places[place], step.strides[place] = <char*>cnp.PyArray_DATA(x), x.strides[inner]
            step.outer_strides[0][place] = 0
            for axis in range(inner):
                step.outer_sizes[axis], step.outer_strides[axis][place] = x.shape[axis], x.strides[axis]
        self.kept.append(operands)
        return step

    cdef int _append(self, Step step) except -1:
        cdef void* grown
        if self.count & (self.count + 1) == 0:
            grown = PyMem_Realloc(self.steps, 2 * (self.count + 1) * sizeof(Step))
            if grown == NULL:
                raise MemoryError
            self.steps = <Step*>grown
        self.steps[self.count] = step
        self.count += 1
        return 0

    def apply(self, ufunc, *operands):
        """With no conversion. For `matmul` the last two axes are the matrices'."""
        require(isinstance(ufunc, np.ufunc) and ufunc.nout == 1 and ufunc.nargs == len(operands))
        require(ufunc is np.matmul or ufunc.signature is None)
        cdef Step step = self._step(NULL, operands, 2 * (ufunc is np.matmul))
        cdef PyUFuncObject* loops = <PyUFuncObject*>ufunc
        cdef int number, place
        for number in range(loops.ntypes):
            for place, x in enumerate(operands):
                if not cnp.PyArray_EquivTypenums(loops.types[number * loops.nargs + place], x.dtype.num):
                    break
            else:
                step.loop = <Loop>loops.functions[number]
                step.data = loops.data[number] if loops.data != NULL else NULL
                break
        require(step.loop != NULL)
        if ufunc is np.matmul:
            (rows, depth), (height, columns), result = [x.shape[-2:] for x in operands]
            require(depth == height and result == (rows, columns))
            step.sizes[1], step.sizes[2], step.sizes[3] = rows, depth, columns
            for place, x in enumerate(operands):
                step.strides[3 + 2 * place], step.strides[4 + 2 * place] = x.strides[-2:]
            has_plain_rows = step.strides[6] == step.strides[8] == 4 and operands[0].dtype == np.float32
            is_thin = 1 < rows <= MOST_THIN_ROWS or (rows == 1 and depth * columns <= SMALL_WEIGHTS)
            if has_plain_rows and is_thin and self.lanes >= 8:
                step.loop, step.data = thin_product, <void*>self.lanes
        self.kept.append(ufunc)
        self._append(step)

    def select(self, condition, a, b, out):
        cdef Step step = self._step(select_loop, (condition, a, b, out))
        require(condition.dtype == bool and a.dtype == b.dtype == out.dtype)
        step.sizes[1] = out.itemsize
        self._append(step)

    def gather(self, rows, indices, out):
        """`rows` has one more axis, its first. An index picks along it, from the end if it is negative."""
        require_plain(rows)
        cdef Step step = self._step(gather_loop, (rows[0], indices, out))
        require(indices.dtype == np.int64 and rows.dtype == out.dtype)
        step.sizes[1], step.sizes[2], step.sizes[3] = out.itemsize, len(rows), rows.strides[0]
        step.data = &self.has_wrong_index
        self._append(step)

    def convert(self, x, out):
        cdef Step step = self._step(convert_loop, (x, out))
        step.sizes[1], step.sizes[2] = _KINDS.index(x.dtype), _KINDS.index(out.dtype)
        self._append(step)

    def connect(self, inputs, outputs):
        """A call's arguments are copied into `inputs`, and its results are copies of `outputs`."""
        inputs, outputs = list(inputs), list(outputs)
        for x in inputs + outputs:
            require_plain(x)
            require(x.flags.c_contiguous)
        for x in inputs:
            require(x.flags.writeable)
        self.inputs, self.outputs = inputs, outputs

    cdef void _replay(self) except *:  # One of NumPy's loops may have set an error.
        cdef Py_ssize_t i
        self.has_wrong_index = False
        for i in range(self.count):
            take_step(self.steps + i, 0, self.steps[i].places)

    def __call__(self, *args):
        cdef cnp.ndarray x, ours
        cdef Py_ssize_t i
        require(len(args) == len(self.inputs))
        # Whatever could let another thread run comes first.
        cdef list given = [], results = []
        for i in range(len(args)):
            ours = <cnp.ndarray>self.inputs[i]
            x = cnp.PyArray_FROM_OTF(args[i], cnp.PyArray_TYPE(ours), cnp.NPY_ARRAY_IN_ARRAY)
            require(cnp.PyArray_SAMESHAPE(x, ours))
            given.append(x)
        for ours in self.outputs:
            results.append(cnp.PyArray_EMPTY(ours.ndim, ours.shape, cnp.PyArray_TYPE(ours), 0))
        copy_each(self.inputs, given)
        self._replay()
        if self.has_wrong_index:
            raise IndexError("an index is out of range")
        copy_each(results, self.outputs)
        return results


cdef void copy_each(list targets, list sources) noexcept:
    cdef cnp.ndarray target, source
    cdef Py_ssize_t i
    for i in range(len(targets)):
        target, source = <cnp.ndarray>targets[i], <cnp.ndarray>sources[i]
        memcpy(cnp.PyArray_DATA(target), cnp.PyArray_DATA(source), cnp.PyArray_NBYTES(target))

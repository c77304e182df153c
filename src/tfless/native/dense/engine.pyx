"""Runs the dense engine's programs on NumPy arrays. engine.h says what a program is."""

cimport cython
cimport numpy as cnp
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.stdint cimport int64_t, uintptr_t
from libc.string cimport memcpy

import threading

import numpy as np

from tfless.native.io.recycling cimport FEWEST_RECYCLED_BYTES, MOST_RECYCLED_BYTES, Recycler
from tfless.native.threads.pool cimport Task, run_tasks

cnp.import_array()


cdef extern from "engine.h" nogil:
    ctypedef struct Prepared "Program":
        pass

    ctypedef struct Buffer:
        int64_t bytes
        int is_writable

    ctypedef struct Host:
        void (*run_tasks)(int, size_t, size_t, Task, void *) noexcept nogil
        int (*should_stop)() noexcept nogil
        double *step_seconds

    enum:
        FINISHED, DECLINED, STOPPED

    const char **dense_step_names
    const char **dense_type_names
    const char **dense_operation_names
    int dense_widest_lanes()
    int dense_panel_width(int lanes)
    Prepared *dense_prepare(const int64_t *, int64_t, const Buffer *, int64_t, int, int, const char **)
    void dense_free(Prepared *)
    int64_t dense_step_count(const Prepared *)
    int64_t dense_scratch_bytes(const Prepared *)
    double dense_work(const Prepared *)
    int dense_run(const Prepared *, char **, char *, const Host *)


cdef enum:
    PAGE_BYTES = 4096
    WORK_WORTH_THE_LOCK = 1 << 19  # A shorter run is over before another thread could use the interpreter.
    PLAIN = cnp.NPY_ARRAY_C_CONTIGUOUS | cnp.NPY_ARRAY_ALIGNED


cdef dict _numbered(const char *const *names):
    cdef dict numbers = {}
    while names[len(numbers)] != NULL:
        numbers[names[len(numbers)].decode()] = len(numbers)
    return numbers


STEP_KINDS = _numbered(dense_step_names)
TYPES = _numbered(dense_type_names)
OPERATIONS = _numbered(dense_operation_names)
WIDEST_LANES = dense_widest_lanes()

_this_thread = threading.local()


def panel_width(int lanes):
    return dense_panel_width(lanes)


cdef int _should_stop() noexcept nogil:
    with gil:
        try:
            PyErr_CheckSignals()
            _this_thread.check()
        except BaseException as error:
            _this_thread.error = error
            return 1
    return 0


cdef int _never_stop() noexcept nogil:
    return 0


@cython.final
cdef class Arenas:
    """Memory that programs share: an arena for the tensors between one run's steps, and that of results."""

    cdef list idle
    cdef Recycler recycler

    def __cinit__(self):
        self.idle = []
        self.recycler = Recycler()

    cdef cnp.ndarray borrow(self, Py_ssize_t size):
        cdef cnp.ndarray arena = self.idle.pop() if self.idle else None
        if arena is not None and cnp.PyArray_DIM(arena, 0) >= size:
            return arena
        # Pages that are never touched cost nothing, and the margin spares growing inputs a new arena each.
        arena = None
        return np.empty(size + size // 4, np.uint8)


@cython.final
cdef class Program:
    """A program for inputs of exact sizes. Calling it gives its results, or None if it declines the data.

    Its buffers are numbered in this order: the inputs, the results, the constants and the temporaries.
    `inputs` and `results` hold a shape and a dtype for each, and `temporaries` a number of bytes.
    During a long run `check` is called now and then, and may raise to end it.
    """

    cdef Prepared *prepared
    cdef Buffer *buffers
    cdef uintptr_t *starts  # A constant's address, or a temporary's offset in the arena.
    cdef Py_ssize_t first_result, first_constant, first_temporary, buffer_count, scratch_start
    cdef list input_dtypes, results, constants
    cdef Arenas arenas
    cdef object check
    cdef bint is_long
    cdef readonly Py_ssize_t arena_bytes

    def __cinit__(
        self, const int64_t[::1] words not None, inputs, results, constants, temporaries,
        Arenas arenas not None, check, int threads, int lanes,
    ):
        self.input_dtypes = [np.dtype(dtype) for _, dtype in inputs]
        self.results = [(np.array(shape, np.intp), np.dtype(dtype)) for shape, dtype in results]
        self.constants, self.arenas, self.check = list(constants), arenas, check
        self.first_result = len(inputs)
        self.first_constant = self.first_result + len(results)
        self.first_temporary = self.first_constant + len(constants)
        self.buffer_count = self.first_temporary + len(temporaries)
        self.buffers = <Buffer *>PyMem_Calloc(self.buffer_count + 1, sizeof(Buffer))
        self.starts = <uintptr_t *>PyMem_Calloc(self.buffer_count + 1, sizeof(uintptr_t))
        if self.buffers == NULL or self.starts == NULL:
            raise MemoryError
        self._describe_buffers([*inputs, *results], temporaries)

        cdef const char *fault = NULL
        self.prepared = dense_prepare(
            &words[0], len(words), self.buffers, self.buffer_count, lanes, threads, &fault
        )
        if self.prepared == NULL:
            raise ValueError(fault.decode())
        self.arena_bytes = self.scratch_start + dense_scratch_bytes(self.prepared) + PAGE_BYTES
        self.is_long = dense_work(self.prepared) > WORK_WORTH_THE_LOCK

    cdef int _describe_buffers(self, list tensors, temporaries) except -1:
        cdef Py_ssize_t number
        cdef cnp.ndarray constant
        for number, (shape, dtype) in enumerate(tensors):
            size = np.dtype(dtype).itemsize
            for length in shape:
                size *= length
            if np.dtype(dtype).hasobject or min(shape, default=0) < 0:
                raise ValueError("a tensor must hold numbers, and have no negative size")
            self.buffers[number] = Buffer(size, number >= self.first_result)
        for number, constant in enumerate(self.constants, self.first_constant):
            if constant is None or not cnp.PyArray_ISCARRAY_RO(constant):
                raise ValueError("a constant is not one block of memory")
            self.buffers[number] = Buffer(cnp.PyArray_NBYTES(constant), False)
            self.starts[number] = <uintptr_t>cnp.PyArray_DATA(constant)
        # The arena starts with the table of the buffers' addresses.
        end = self.buffer_count * sizeof(char *)
        for number, size in enumerate(temporaries, self.first_temporary):
            if size < 0:
                raise ValueError("a temporary has a negative size")
            end += -end % 64
            self.buffers[number] = Buffer(size, True)
            self.starts[number] = end
            end += size
        if end >> 48:
            raise MemoryError
        self.scratch_start = end + -end % PAGE_BYTES
        return 0

    def __dealloc__(self):
        dense_free(self.prepared)
        PyMem_Free(self.buffers)
        PyMem_Free(self.starts)

    def __call__(self, *inputs):
        return self.run(inputs, None, NULL)

    def time(self, *inputs):
        """The results, and the seconds that each step took."""
        cdef cnp.ndarray seconds = np.zeros(dense_step_count(self.prepared))
        return self.run(inputs, None, <double *>cnp.PyArray_DATA(seconds)), seconds.tolist()

    def fill(self, list results not None, *inputs):
        """Write the results into arrays of the caller's."""
        if len(results) != len(self.results):
            raise ValueError("a program was given another number of results than it has")
        for number, result in enumerate(results, self.first_result):
            if not (result.flags.carray and result.nbytes == self.buffers[<Py_ssize_t>number].bytes):
                raise ValueError("a result is not a writable block of the right size")
        return self.run(inputs, results, NULL)

    cdef list run(self, tuple inputs, list targets, double *step_seconds):
        if len(inputs) != self.first_result:
            raise ValueError("a program was given another number of inputs than it has")
        cdef cnp.ndarray arena = self.arenas.borrow(self.arena_bytes)
        cdef char *memory = cnp.PyArray_BYTES(arena) + (-<uintptr_t>cnp.PyArray_BYTES(arena)) % PAGE_BYTES
        cdef char **addresses = <char **>memory
        cdef list held = [], results = []
        cdef cnp.ndarray tensor
        cdef Py_ssize_t number
        cdef int outcome

        for number in range(self.first_result):
            tensor = self._plain(inputs[number], number)
            held.append(tensor)
            addresses[number] = cnp.PyArray_BYTES(tensor)
        for number in range(self.first_result, self.first_constant):
            if targets is None:
                tensor = self._empty_result(number)
            else:
                tensor = <cnp.ndarray?>targets[number - self.first_result]
            results.append(tensor)
            addresses[number] = cnp.PyArray_BYTES(tensor)
        for number in range(self.first_constant, self.first_temporary):
            addresses[number] = <char *>self.starts[number]
        for number in range(self.first_temporary, self.buffer_count):
            addresses[number] = memory + self.starts[number]

        cdef Host host = Host(run_tasks, _never_stop, step_seconds)
        if self.is_long:
            _this_thread.check = self.check
            host.should_stop = _should_stop
            with nogil:
                outcome = dense_run(self.prepared, addresses, memory + self.scratch_start, &host)
        else:
            outcome = dense_run(self.prepared, addresses, memory + self.scratch_start, &host)
        self.arenas.idle.append(arena)
        if outcome == STOPPED:
            raise vars(_this_thread).pop("error")
        if outcome == DECLINED:
            return None
        for number in range(len(results)):
            if cnp.PyArray_NDIM(<cnp.ndarray>results[number]) == 0:
                results[number] = results[number][()]
        return results

    cdef cnp.ndarray _empty_result(self, Py_ssize_t number):
        cdef tuple result = self.results[number - self.first_result]
        cdef cnp.ndarray shape = <cnp.ndarray>result[0]
        cdef cnp.npy_intp *sizes = <cnp.npy_intp *>cnp.PyArray_DATA(shape)
        cdef int rank = cnp.PyArray_DIM(shape, 0), type_number = (<cnp.dtype>result[1]).type_num
        if FEWEST_RECYCLED_BYTES <= self.buffers[number].bytes <= MOST_RECYCLED_BYTES:
            return self.arenas.recycler.empty(rank, sizes, type_number)
        return cnp.PyArray_EMPTY(rank, sizes, type_number, 0)

    cdef cnp.ndarray _plain(self, given, Py_ssize_t number):
        cdef cnp.ndarray tensor
        if cnp.PyArray_Check(given) and cnp.PyArray_ISCARRAY_RO(<cnp.ndarray>given):
            tensor = <cnp.ndarray>given
        else:
            tensor = cnp.PyArray_FROM_OF(given, PLAIN)
        dtype = self.input_dtypes[number]
        is_its_dtype = <object>cnp.PyArray_DESCR(tensor) is dtype or tensor.dtype == dtype
        if not is_its_dtype or cnp.PyArray_NBYTES(tensor) != self.buffers[number].bytes:
            raise ValueError("an input has another dtype or size than the program was made for")
        return tensor


cdef inline int _rank_of(tensor) noexcept:
    return cnp.PyArray_NDIM(<cnp.ndarray>tensor) if cnp.PyArray_Check(tensor) else 0


@cython.final
cdef class Dispatcher:
    """Chooses, on every call, what is ready for the shapes of the tensors.

    It calls `ready[key]`, or else the function that `miss(key, tensors)` gives. If that gives None, it calls
    `declined(tensors)`. The key also holds the contents of the `keyed` tensors, up to `small` entries each.
    """

    cdef dict ready
    cdef list keyed
    cdef Py_ssize_t small
    cdef object miss, declined

    def __init__(self, dict ready not None, list keyed not None, Py_ssize_t small, miss, declined):
        self.ready, self.keyed, self.small = ready, keyed, small
        self.miss, self.declined = miss, declined

    def __call__(self, *tensors):
        cdef bytes key = _shapes_of(tensors)
        for position in self.keyed:
            tensor = tensors[position]
            if tensor.size <= self.small:
                key += <bytes?>tensor.tobytes()
        function = self.ready.get(key)
        if function is None:
            function = self.miss(key, tensors)
        if type(function) is Program:
            results = (<Program>function).run(tensors, None, NULL)
        else:
            results = function(*tensors)
        return self.declined(tensors) if results is None else results


cdef bytes _shapes_of(tuple tensors):
    cdef Py_ssize_t size = 0, length
    for tensor in tensors:
        size += 1 + _rank_of(tensor) * sizeof(cnp.npy_intp)
    cdef bytes key = PyBytes_FromStringAndSize(NULL, size)
    cdef char *cursor = PyBytes_AS_STRING(key)
    for tensor in tensors:
        cursor[0] = _rank_of(tensor)
        length = _rank_of(tensor) * sizeof(cnp.npy_intp)
        if length:
            memcpy(cursor + 1, cnp.PyArray_DIMS(<cnp.ndarray>tensor), length)
        cursor += 1 + length
    return key

"""Arrays whose memory is kept for the next ones when they die.

malloc gives large blocks back to the system, and touching fresh pages takes longer than most of what is
computed in them. The arrays are ordinary ones, which own their data: NumPy calls the allocator below.
"""

cimport cython
cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset, strcpy
from posix.stdlib cimport posix_memalign

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    ctypedef struct PyDataMemAllocator:
        void* ctx
        void* (*malloc)(void*, size_t) noexcept
        void* (*calloc)(void*, size_t, size_t) noexcept
        void* (*realloc)(void*, void*, size_t) noexcept
        void (*free)(void*, void*, size_t) noexcept

    ctypedef struct PyDataMem_Handler:
        char name[127]
        unsigned char version
        PyDataMemAllocator allocator

    object PyDataMem_SetHandler(object handler)


cdef enum:
    HEADER_BYTES = 64  # A cache line, so that the data start on one too.
    MOST_IDLE = 256
    MOST_IDLE_BYTES = 1 << 28

cdef struct Header:
    size_t size

cdef struct Store:
    PyDataMem_Handler handler
    bint is_open
    int count
    size_t idle_bytes
    Header* idle[MOST_IDLE]  # the oldest first


cdef inline Header* header_of(void* data) noexcept:
    return <Header*>(<char*>data - HEADER_BYTES)


cdef Header* take(Store* store, int place) noexcept:
    cdef Header* block = store.idle[place]
    cdef int later
    store.count -= 1
    store.idle_bytes -= block.size
    for later in range(place, store.count):
        store.idle[later] = store.idle[later + 1]
    return block


cdef void* allocate(void* context, size_t size) noexcept:
    cdef Store* store = <Store*>context
    cdef void* block = NULL
    cdef size_t released = 0
    cdef int place
    for place in range(store.count - 1, -1, -1):
        if size <= store.idle[place].size <= size + size // 4:
            return <char*>take(store, place) + HEADER_BYTES
    # As much is let go as is newly taken, so no more is kept than was once alive together.
    while store.count and released < size:
        released += store.idle[0].size
        free(take(store, 0))
    if posix_memalign(&block, HEADER_BYTES, HEADER_BYTES + size):
        return NULL
    (<Header*>block).size = size
    return <char*>block + HEADER_BYTES


cdef void release(void* context, void* data, size_t size) noexcept:
    cdef Store* store = <Store*>context
    if data == NULL:
        return
    cdef Header* block = header_of(data)
    if store.is_open and store.count < MOST_IDLE and store.idle_bytes + block.size <= MOST_IDLE_BYTES:
        store.idle[store.count] = block
        store.count += 1
        store.idle_bytes += block.size
    else:
        free(block)


cdef void* allocate_zeros(void* context, size_t count, size_t item_size) noexcept:
    cdef void* data = allocate(context, count * item_size)
    return memset(data, 0, count * item_size) if data else NULL


cdef void* resize(void* context, void* data, size_t size) noexcept:
    cdef void* moved = allocate(context, size)
    if moved and data:
        memcpy(moved, data, min(size, header_of(data).size))
        release(context, data, 0)
    return moved


cdef Store* store_in(capsule) except NULL:
    return <Store*>PyCapsule_GetPointer(capsule, "mem_handler")


cdef void free_store(capsule) noexcept:
    free(store_in(capsule))


@cython.final
@cython.no_gc
cdef class Recycler:
    """Arrays may outlive it. What is kept goes with it."""

    def __cinit__(self):
        cdef Store* store = <Store*>calloc(1, sizeof(Store))
        if store == NULL:
            raise MemoryError
        strcpy(store.handler.name, "tfless")
        store.handler.version = 1
        store.handler.allocator = PyDataMemAllocator(store, allocate, allocate_zeros, resize, release)
        store.is_open = True
        self.capsule = PyCapsule_New(store, "mem_handler", free_store)

    def __dealloc__(self):
        if self.capsule is None:
            return
        cdef Store* store = store_in(self.capsule)
        store.is_open = False
        while store.count:
            free(take(store, store.count - 1))

    cdef cnp.ndarray empty(self, int rank, cnp.npy_intp* shape, int type_number):
        usual = PyDataMem_SetHandler(self.capsule)
        try:
            return cnp.PyArray_EMPTY(rank, shape, type_number, 0)
        finally:
            PyDataMem_SetHandler(usual)

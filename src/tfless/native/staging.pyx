"""The two stores of a staging map. Nothing here waits or locks, and a call that fails changes nothing."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from heapq import heappop, heappush

from tfless.errors import InternalError, InvalidArgumentError, ResourceExhaustedError

cnp.import_array()

cdef extern from "numpy/arrayobject.h":
    object PyArray_Scalar(void* data, cnp.dtype dtype, PyObject* base)

cdef enum:
    STRING_OVERHEAD = 24


cdef int64_t bytes_of(tensor) except -1:
    if tensor is None:
        return 0
    if not tensor.dtype.hasobject:
        return tensor.nbytes
    if tensor.dtype.kind != "O":
        return STRING_OVERHEAD
    cdef int64_t total = STRING_OVERHEAD * tensor.size
    for item in tensor.flat:
        if isinstance(item, bytes):
            total += len(item)
    return total


@cython.final
cdef class Stores:
    """Each key has a list with a tensor or None for each part. A stored list is replaced, never changed."""

    cdef readonly dict complete, incomplete
    cdef list dtypes
    cdef int64_t capacity, memory_limit, held
    cdef list heap  # The complete keys, and some that have gone.
    cdef list journal
    cdef bint journaling
    cdef int64_t journal_trip

    def __init__(self, dtypes, capacity, memory_limit):
        self.dtypes, self.capacity, self.memory_limit = list(dtypes), capacity, memory_limit
        self.journal = []
        self.clear()

    def clear(self):
        self.complete, self.incomplete, self.heap, self.held = {}, {}, [], 0

    cdef int check(self, list indices, list dtypes, bint reading) except -1:
        cdef Py_ssize_t position, index, previous = -1
        if not indices:
            raise InvalidArgumentError("indices are empty")
        if len(indices) != len(dtypes):
            raise InvalidArgumentError(f"there are {len(indices)} indices for {len(dtypes)} values")
        for index in indices:
            if not 0 <= index < len(self.dtypes):
                raise InvalidArgumentError(f"the map has {len(self.dtypes)} parts, so none at index {index}")
            if index <= previous:
                raise InvalidArgumentError(f"the indices {indices} are not strictly increasing")
            previous = index
        for position in range(len(indices)):
            held, given = self.dtypes[indices[position]], dtypes[position]
            if held is not given and held != given:
                error = InternalError if reading else InvalidArgumentError
                raise error(f"part {indices[position]} of the map is {held}, not {given}")
        return 0

    cdef int64_t weigh(self, list tensors) except -1:
        cdef int64_t total = 0
        if self.memory_limit:
            for tensor in tensors:
                total += bytes_of(tensor)
        return total

    cdef int replace(self, dict store, key, list parts) except -1:
        """The one way in which a store changes. `parts` of None removes the key."""
        old = store.get(key)
        if self.journaling:
            self.journal.append((store, key, old))
        if old is not None:
            self.held -= self.weigh(old)
        if parts is None:
            del store[key]
            return 0
        self.held += self.weigh(parts)
        store[key] = parts
        if old is None and store is self.complete:
            if len(self.heap) > 2 * len(store) + 32:
                self.heap = sorted(store)
            else:
                heappush(self.heap, key)
        return 0

    cpdef bint put(self, key, list indices, list values, list dtypes) except -1:
        """Store the parts at `indices`, or give False if there is no room yet."""
        self.check(indices, dtypes, False)
        cdef int64_t size = self.weigh(values)
        if size > self.memory_limit:
            raise ResourceExhaustedError(f"{size} bytes can never fit the limit of {self.memory_limit}")
        if self.held + size > self.memory_limit:
            return False
        cdef list parts
        cdef Py_ssize_t position
        if len(indices) == len(self.dtypes):
            if self.capacity and len(self.complete) >= self.capacity:
                return False
            parts = list(values)
        else:
            earlier = self.incomplete.get(key)
            parts = [None] * len(self.dtypes) if earlier is None else list(earlier)
            for position in range(len(indices)):
                if parts[indices[position]] is not None:
                    raise InvalidArgumentError(f"key {key} has its part {indices[position]} already")
                parts[indices[position]] = values[position]
            for part in parts:
                if part is None:
                    self.replace(self.incomplete, key, parts)
                    return True
            self.replace(self.incomplete, key, None)
        if key not in self.complete:
            self.replace(self.complete, key, parts)
        return True

    cpdef list get(self, key, list indices, list dtypes, bint remove):
        """The parts at `indices`, or None if the key is not complete yet."""
        self.check(indices, dtypes, True)
        cdef list parts = self.complete.get(key)
        if parts is None:
            return None
        for index in indices:
            if parts[index] is None:
                raise InvalidArgumentError(f"part {index} of key {key} has been removed")
        cdef list values = [parts[index] for index in indices]
        if remove:
            parts = list(parts)
            for index in indices:
                parts[index] = None
            for part in parts:
                if part is not None:
                    break
            else:
                parts = None
            self.replace(self.complete, key, parts)
        return values

    cpdef smallest_key(self):
        """The smallest complete key, or None."""
        while self.heap:
            if self.heap[0] in self.complete:
                return self.heap[0]
            heappop(self.heap)
        return None

    cdef void enter_trip(self, int64_t trip) noexcept:
        if trip != self.journal_trip:
            self.journal.clear()
        self.journal_trip, self.journaling = trip, True

    def settle(self, int64_t abandoned_trip):
        """End a native loop's turn: undo what it did in the trip that it abandoned, if it did one."""
        self.journaling = False
        if abandoned_trip == self.journal_trip:
            for store, key, parts in reversed(self.journal):
                self.replace(store, key, parts)
        self.journal.clear()


# Native loops call these, holding the GIL. `words` is a key and then a scalar for each index. They give 0
# for whatever a kernel must see to: an error, a wait, or a tensor that is not a scalar.


cdef int64_t loop_size(Stores stores, int64_t complete) noexcept:
    return len(stores.complete if complete else stores.incomplete)


cdef int64_t loop_put(Stores stores, int64_t trip, list indices, list dtypes, int64_t* words) noexcept:
    cdef Py_ssize_t i
    try:
        stores.enter_trip(trip)
        values = [PyArray_Scalar(&words[1 + i], dtypes[i], NULL) for i in range(len(dtypes))]
        return stores.put(words[0], indices, values, dtypes)
    except Exception:
        return 0


cdef int64_t loop_get(
    Stores stores, int64_t trip, list indices, list dtypes, int64_t* words, int64_t keyed, int64_t remove
) noexcept:
    cdef Py_ssize_t i
    try:
        stores.enter_trip(trip)
        key = words[0] if keyed else stores.smallest_key()
        values = stores.get(key, indices, dtypes, remove)
        if values is None:
            return 0
        words[0] = key
        for i in range(len(values)):
            if not unbox(values[i], dtypes[i], &words[1 + i]):
                return 0
        return 1
    except Exception:
        return 0


cdef bint unbox(tensor, cnp.dtype dtype, int64_t* word) except -1:
    if type(tensor) is <object>dtype.typeobj:
        cnp.PyArray_ScalarAsCtype(tensor, word)
        return True
    if tensor.ndim or tensor.dtype != dtype:
        return False
    cdef cnp.ndarray array = cnp.PyArray_FROM_O(tensor)
    memcpy(word, cnp.PyArray_DATA(array), cnp.PyArray_ITEMSIZE(array))
    return True


LOOP_CALLS = {"size": <size_t>&loop_size, "put": <size_t>&loop_put, "get": <size_t>&loop_get}

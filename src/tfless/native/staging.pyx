"""The two stores of a staging map. Nothing here waits or locks, and a call that fails changes nothing."""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from libc.stdint cimport int64_t

from tfless.native.scalars cimport box, unbox

from tfless.errors import InternalError, InvalidArgumentError, ResourceExhaustedError

cnp.import_array()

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
cdef class Heap:
    """A binary heap of keys, with the smallest first."""

    cdef int64_t* keys
    cdef Py_ssize_t size, room

    def __dealloc__(self):
        PyMem_Free(self.keys)

    cdef int push(self, int64_t key) except -1:
        cdef Py_ssize_t at = self.size
        cdef void* larger
        if self.size == self.room:
            larger = PyMem_Realloc(self.keys, (2 * self.room + 8) * sizeof(int64_t))
            if larger == NULL:
                raise MemoryError
            self.keys, self.room = <int64_t*>larger, 2 * self.room + 8
        self.size += 1
        while at and key < self.keys[(at - 1) >> 1]:
            self.keys[at] = self.keys[(at - 1) >> 1]
            at = (at - 1) >> 1
        self.keys[at] = key
        return 0

    cdef void drop_smallest(self) noexcept:
        self.size -= 1
        cdef int64_t last = self.keys[self.size]
        cdef Py_ssize_t at = 0, child = 1
        while child < self.size:
            child += child + 1 < self.size and self.keys[child + 1] < self.keys[child]
            if last <= self.keys[child]:
                break
            self.keys[at] = self.keys[child]
            at, child = child, 2 * child + 1
        self.keys[at] = last


@cython.final
cdef class Stores:
    """Each key has a list with a tensor or None for each part. A stored list is replaced, never changed."""

    cdef readonly dict complete, incomplete
    cdef list dtypes
    cdef int64_t capacity, memory_limit, held
    cdef Heap heap  # The complete keys, and some that have gone.
    cdef list journal  # A store, a key and its old parts for each change, up to `journal_end`.
    cdef Py_ssize_t journal_end
    cdef bint journaling
    cdef int64_t journal_trip

    def __init__(self, dtypes, capacity, memory_limit):
        self.dtypes, self.capacity, self.memory_limit = list(dtypes), capacity, memory_limit
        self.journal = []
        self.clear()

    def clear(self):
        self.complete, self.incomplete, self.heap, self.held = {}, {}, Heap(), 0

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
            index = indices[position]
            held, given = self.dtypes[index], dtypes[position]
            if held is not given and held != given:
                error = InternalError if reading else InvalidArgumentError
                raise error(f"part {index} of the map is {held}, not {given}")
        return 0

    cdef inline int64_t weigh(self, list tensors) except -1:
        cdef int64_t total = 0
        if self.memory_limit and tensors is not None:
            for tensor in tensors:
                total += bytes_of(tensor)
        return total

    cdef int replace(self, dict store, key, list old, list parts) except -1:
        """The one way in which a store changes. None stands for an absent key."""
        cdef Py_ssize_t end = self.journal_end
        if self.journaling:
            if end == len(self.journal):
                self.journal += [None, None, None]
            self.journal[end], self.journal[end + 1], self.journal[end + 2] = store, key, old
            self.journal_end += 3
        self.held += self.weigh(parts) - self.weigh(old)
        if parts is None:
            del store[key]
            return 0
        if old is None and store is self.complete:
            if self.heap.size > 2 * len(store) + 32:
                self.heap.size = 0
                for present in store:
                    self.heap.push(present)
            self.heap.push(key)
        store[key] = parts
        return 0

    cpdef bint put(self, key, list indices, list values, list dtypes) except -1:
        """Store the parts at `indices`, or give False if there is no room yet. It may keep `values`."""
        self.check(indices, dtypes, False)
        cdef int64_t size = self.weigh(values)
        if size > self.memory_limit:
            raise ResourceExhaustedError(f"{size} bytes can never fit the limit of {self.memory_limit}")
        if self.held + size > self.memory_limit:
            return False
        cdef list earlier, parts = values
        cdef Py_ssize_t position, index
        if len(indices) < len(self.dtypes):
            earlier = self.incomplete.get(key)
            parts = [None] * len(self.dtypes) if earlier is None else earlier[:]
            for position in range(len(indices)):
                index = indices[position]
                if parts[index] is not None:
                    raise InvalidArgumentError(f"key {key} has its part {index} already")
                parts[index] = values[position]
            if count_present(parts) < len(parts):
                self.replace(self.incomplete, key, earlier, parts)
                return True
            self.replace(self.incomplete, key, earlier, None)
        elif self.capacity and len(self.complete) >= self.capacity:
            return False
        if key not in self.complete:
            self.replace(self.complete, key, None, parts)
        return True

    cpdef list get(self, key, list indices, list dtypes, bint remove):
        """The parts at `indices`, or None if the key is not complete yet."""
        self.check(indices, dtypes, True)
        cdef list rest = None, parts = self.complete.get(key)
        cdef Py_ssize_t position, index
        if parts is None:
            return None
        cdef list values = [None] * len(indices)
        for position in range(len(indices)):
            index = indices[position]
            if parts[index] is None:
                raise InvalidArgumentError(f"part {index} of key {key} has been removed")
            values[position] = parts[index]
        if remove:
            if count_present(parts) > len(indices):
                rest = parts[:]
                for index in indices:
                    rest[index] = None
            self.replace(self.complete, key, parts, rest)
        return values

    cpdef smallest_key(self):
        """The smallest complete key, or None."""
        cdef object key
        while self.heap.size:
            key = self.heap.keys[0]
            if key in self.complete:
                return key
            self.heap.drop_smallest()
        return None

    cdef void enter_trip(self, int64_t trip) noexcept:
        if trip != self.journal_trip:
            self.journal_end = 0
        self.journal_trip, self.journaling = trip, True

    def settle(self, int64_t abandoned_trip):
        """End a native loop's turn: undo what it did in the trip that it abandoned, if it did one."""
        cdef Py_ssize_t start
        self.journaling = False
        if abandoned_trip == self.journal_trip:
            for start in range(self.journal_end - 3, -1, -3):
                store, key, old = self.journal[start], self.journal[start + 1], self.journal[start + 2]
                self.replace(store, key, store.get(key), old)
        self.journal, self.journal_end = [], 0


cdef inline Py_ssize_t count_present(list parts) noexcept:
    cdef Py_ssize_t count = 0
    for part in parts:
        count += part is not None
    return count


# Native loops call these, holding the GIL. `words` is a key and then a scalar for each index. They give 0
# for whatever a kernel must see to: an error, a wait, or a tensor that is not a scalar.


cdef int64_t loop_size(Stores stores, int64_t complete) noexcept:
    return len(stores.complete if complete else stores.incomplete)


cdef int64_t loop_put(Stores stores, int64_t trip, list indices, list dtypes, int64_t* words) noexcept:
    cdef Py_ssize_t i
    try:
        stores.enter_trip(trip)
        values = [box(&words[1 + i], dtypes[i]) for i in range(len(dtypes))]
        return stores.put(words[0], indices, values, dtypes)
    except Exception:
        return 0


cdef int64_t loop_get(
    Stores stores, int64_t trip, list indices, list dtypes, int64_t* words, int64_t keyed, int64_t remove
) noexcept:
    cdef Py_ssize_t i
    cdef object key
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


LOOP_CALLS = {"size": <size_t>&loop_size, "put": <size_t>&loop_put, "get": <size_t>&loop_get}

"""The two stores of a staging map. Nothing here waits or locks, and a call that fails changes nothing."""

cimport cython
cimport numpy as cnp
from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Realloc
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF, Py_XINCREF
from libc.stdint cimport int64_t, uint64_t

from tfless.native.tables.hash_map cimport next_word, set_word, word_at
from tfless.native.tables.heap cimport Heap, drop_smallest, push
from tfless.native.scalar.scalars cimport box, unbox

from tfless.errors import InternalError, InvalidArgumentError, ResourceExhaustedError
from tfless.native.tables.hash_map import HashMap

cnp.import_array()

cdef enum:
    STRING_OVERHEAD = 24


cdef struct Part:
    # A native loop's scalar stays a word, so that staging it makes no Python object.
    bint is_present
    PyObject* tensor
    int64_t word


cdef struct Change:
    bint in_complete
    int64_t key
    Part* old


cdef int64_t bytes_of(tensor) except -1:
    if not tensor.dtype.hasobject:
        return tensor.nbytes
    if tensor.dtype.kind != "O":
        return STRING_OVERHEAD
    cdef int64_t total = STRING_OVERHEAD * tensor.size
    for item in tensor.flat:
        if isinstance(item, bytes):
            total += len(item)
    return total


cdef inline void set_part(Part* target, Part part) noexcept:
    target[0] = part
    Py_XINCREF(part.tensor)


@cython.final
@cython.no_gc
cdef class Stores:
    """Each key leads to the address of an entry, which has a `Part` for each dtype.

    A stored entry is replaced, never changed, so the journal can bring the old one back.
    """

    cdef readonly object complete, incomplete
    cdef list dtypes
    cdef Py_ssize_t width
    cdef int64_t capacity, memory_limit, held
    cdef Heap heap  # The complete keys, and some that have gone.
    cdef Change* journal
    cdef Py_ssize_t changes, journal_room
    cdef int64_t journal_trip

    def __cinit__(self, dtypes, capacity, memory_limit):
        self.dtypes = list(dtypes)
        self.width, self.capacity, self.memory_limit = len(self.dtypes), capacity, memory_limit
        self.complete, self.incomplete = HashMap(False), HashMap(False)

    def __dealloc__(self):
        self.forget_changes()
        PyMem_Free(self.journal)
        PyMem_Free(self.heap.keys)
        self.release_all(self.complete)
        self.release_all(self.incomplete)

    def clear(self):
        stores = self.complete, self.incomplete
        self.complete, self.incomplete, self.heap.size, self.held = HashMap(False), HashMap(False), 0, 0
        for store in stores:
            self.release_all(store)

    cdef void release_all(self, store) noexcept:
        cdef Py_ssize_t cursor = 0
        cdef int64_t key
        cdef uint64_t address
        while store is not None and next_word(store, &cursor, &key, &address):
            self.release(<Part*>address)

    cdef Part* copy_of(self, const Part* entry) except NULL:
        """A new entry, which is blank if `entry` is NULL."""
        cdef Py_ssize_t index
        cdef Part* copy = <Part*>PyMem_Calloc(self.width, sizeof(Part))
        if copy == NULL:
            raise MemoryError
        for index in range(self.width if entry else 0):
            set_part(copy + index, entry[index])
        return copy

    cdef void release(self, Part* entry) noexcept:
        cdef Py_ssize_t index
        for index in range(self.width if entry else 0):
            Py_XDECREF(entry[index].tensor)
        PyMem_Free(entry)

    cdef inline Py_ssize_t count_present(self, const Part* entry) noexcept:
        cdef Py_ssize_t index, count = 0
        for index in range(self.width):
            count += entry[index].is_present
        return count

    cdef int64_t weigh(self, const Part* entry) except -1:
        cdef int64_t total = 0
        cdef Py_ssize_t index
        for index in range(self.width if self.memory_limit and entry else 0):
            if entry[index].tensor:
                total += bytes_of(<object>entry[index].tensor)
            elif entry[index].is_present:
                total += self.dtypes[index].itemsize
        return total

    cdef int check(self, list indices, list dtypes, bint reading) except -1:
        cdef Py_ssize_t position, index, previous = -1
        if not indices:
            raise InvalidArgumentError("indices are empty")
        if len(indices) != len(dtypes):
            raise InvalidArgumentError(f"there are {len(indices)} indices for {len(dtypes)} values")
        for index in indices:
            if not 0 <= index < self.width:
                raise InvalidArgumentError(f"the map has {self.width} parts, so none at index {index}")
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

    cdef inline Part* entry_at(self, bint in_complete, int64_t key) noexcept:
        return <Part*>word_at(self.complete if in_complete else self.incomplete, key)

    cdef int install(self, bint in_complete, int64_t key, const Part* old, Part* entry) except -1:
        """The one way in which a store changes. NULL stands for an absent key."""
        cdef Py_ssize_t cursor = 0
        cdef uint64_t address
        cdef int64_t present, gain = self.weigh(entry) - self.weigh(old)
        if in_complete and old == NULL:
            if self.heap.size > 2 * len(self.complete) + 32:
                self.heap.size = 0
                while next_word(self.complete, &cursor, &present, &address):
                    push(&self.heap, present)
            push(&self.heap, key)
        set_word(self.complete if in_complete else self.incomplete, key, <size_t>entry)
        self.held += gain
        return 0

    cdef int replace(self, bint in_complete, int64_t key, Part* old, Part* entry) except -1:
        """The store takes `entry` over, and the journal `old`."""
        cdef void* larger
        if self.changes == self.journal_room:
            larger = PyMem_Realloc(self.journal, (2 * self.changes + 4) * sizeof(Change))
            if larger == NULL:
                raise MemoryError
            self.journal, self.journal_room = <Change*>larger, 2 * self.changes + 4
        self.install(in_complete, key, old, entry)
        self.journal[self.changes] = Change(in_complete, key, old)
        self.changes += 1
        return 0

    cdef void forget_changes(self) noexcept:
        while self.changes:
            self.changes -= 1
            self.release(self.journal[self.changes].old)

    cdef bint store(self, int64_t key, list indices, list dtypes, list values, int64_t* words) except -1:
        """The parts are `values`, or else `words`."""
        self.check(indices, dtypes, False)
        cdef Py_ssize_t position, index
        cdef Part* earlier
        cdef Part* entry = self.copy_of(NULL)
        try:
            for position in range(len(indices)):
                index = indices[position]
                if words:
                    entry[index] = Part(True, NULL, words[position])
                else:
                    value = values[position]
                    set_part(entry + index, Part(True, <PyObject*>value, 0))
            if not self.has_room(entry, len(indices) == self.width):
                return False
            if len(indices) < self.width:
                earlier = self.entry_at(False, key)
                for index in range(self.width if earlier else 0):
                    if earlier[index].is_present:
                        if entry[index].is_present:
                            raise InvalidArgumentError(f"key {key} has its part {index} already")
                        set_part(entry + index, earlier[index])
                if self.count_present(entry) < self.width:
                    self.replace(False, key, earlier, entry)
                    entry = NULL
                    return True
                self.replace(False, key, earlier, NULL)
            if self.entry_at(True, key) == NULL:
                self.replace(True, key, NULL, entry)
                entry = NULL
            return True
        finally:
            self.release(entry)

    cdef bint has_room(self, const Part* given, bint is_whole) except -1:
        cdef int64_t size = self.weigh(given)
        if size > self.memory_limit:
            raise ResourceExhaustedError(f"{size} bytes can never fit the limit of {self.memory_limit}")
        if self.held + size > self.memory_limit:
            return False
        return not (is_whole and self.capacity and len(self.complete) >= self.capacity)

    cdef Part* fetch(self, int64_t key, list indices, bint remove) except? NULL:
        """The key's entry as it was, which lasts until the changes are forgotten. The indices are checked."""
        cdef Part* entry = self.entry_at(True, key)
        cdef Part* rest = NULL
        cdef Py_ssize_t index
        if entry == NULL:
            return NULL
        for index in indices:
            if not entry[index].is_present:
                raise InvalidArgumentError(f"part {index} of key {key} has been removed")
        if remove:
            if self.count_present(entry) > len(indices):
                rest = self.copy_of(entry)
                for index in indices:
                    Py_XDECREF(rest[index].tensor)
                    rest[index] = Part(False, NULL, 0)
            self.replace(True, key, entry, rest)
        return entry

    cdef bint find_smallest(self, int64_t* key) noexcept:
        while self.heap.size:
            if self.entry_at(True, self.heap.keys[0]):
                key[0] = self.heap.keys[0]
                return True
            drop_smallest(&self.heap)
        return False

    def put(self, int64_t key, list indices not None, list values not None, list dtypes not None):
        """Store the parts at `indices`, or give False if there is no room yet."""
        stored = self.store(key, indices, dtypes, values, NULL)
        self.forget_changes()
        return stored

    def get(self, key, list indices not None, list dtypes not None, bint remove):
        """The parts at `indices`, or None if the key is None or not complete yet."""
        self.check(indices, dtypes, True)
        cdef Part* entry = NULL if key is None else self.fetch(key, indices, remove)
        cdef Py_ssize_t index
        if entry == NULL:
            return None
        values = []
        for index in indices:
            if entry[index].tensor:
                values.append(<object>entry[index].tensor)
            else:
                values.append(box(&entry[index].word, self.dtypes[index]))
        self.forget_changes()
        return values

    def smallest_key(self):
        """The smallest complete key, or None."""
        cdef int64_t key = 0
        return key if self.find_smallest(&key) else None

    cdef void enter_trip(self, int64_t trip) noexcept:
        if trip != self.journal_trip:
            self.forget_changes()
        self.journal_trip = trip

    def settle(self, int64_t abandoned_trip):
        """End a native loop's turn: undo what it did in the trip that it abandoned, if it did one."""
        cdef Change change
        cdef Part* current
        while self.changes and abandoned_trip == self.journal_trip:
            change = self.journal[self.changes - 1]
            current = self.entry_at(change.in_complete, change.key)
            self.install(change.in_complete, change.key, current, change.old)
            self.changes -= 1
            self.release(current)
        self.forget_changes()


# Native loops call these, holding the GIL. `words` is a key and then a scalar for each index. They give 0
# for whatever a kernel must see to: an error, a wait, or a tensor that is not a scalar.


cdef int64_t loop_size(Stores stores, int64_t complete) noexcept:
    return len(stores.complete if complete else stores.incomplete)


cdef int64_t loop_put(Stores stores, int64_t trip, list indices, list dtypes, int64_t* words) noexcept:
    try:
        stores.enter_trip(trip)
        return stores.store(words[0], indices, dtypes, None, words + 1)
    except Exception:
        return 0


cdef int64_t loop_get(
    Stores stores, int64_t trip, list indices, list dtypes, int64_t* words, int64_t keyed, int64_t remove
) noexcept:
    cdef Py_ssize_t i
    cdef Part* entry
    cdef Part part
    try:
        stores.enter_trip(trip)
        stores.check(indices, dtypes, True)
        entry = stores.fetch(words[0], indices, remove) if keyed or stores.find_smallest(words) else NULL
        if entry == NULL:
            return 0
        for i in range(len(indices)):
            part = entry[<Py_ssize_t>indices[i]]
            words[1 + i] = part.word
            if part.tensor and not unbox(<object>part.tensor, dtypes[i], &words[1 + i]):
                return 0
        return 1
    except Exception:
        return 0


LOOP_CALLS = {"size": <size_t>&loop_size, "put": <size_t>&loop_put, "get": <size_t>&loop_get}

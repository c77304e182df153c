# cython: boundscheck=False, wraparound=False
"""The hash map behind most lookup tables."""

cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from tfless.native.tables.table_keys cimport (
    check_bytes, contents_of, is_bytes, item_of, little_endian, murmur, plain_keys, same_bytes, size_of,
)
from tfless.native.threads.pool cimport run_tasks

import numpy as np

cnp.import_array()

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void*) noexcept nogil

cdef extern from "Python.h":
    PyObject** items_of "PySequence_Fast_ITEMS"(list items) noexcept

cdef enum:
    AHEAD = 32  # Lookups in flight, so that their cache misses overlap. A power of two.
    LINE = 4  # The slots for integers in a cache line. Probing for one starts at the first.
    STRETCH = 64
    KEYS_FOR_A_TASK = 4096
    MOST_GROWTH = 64  # In one step, so that a large batch of few distinct keys takes little memory.
    LONGEST_INLINE = 15
    LONG_MARK = 255


cdef struct Key:
    # An integer is `head`. A short string is its length + 1, then its bytes; a long one is LONG_MARK and
    # a hash. So `head` is 0, the sign of an empty slot, for the integer 0 alone.
    uint64_t head
    uint64_t tail
    Py_ssize_t home


cdef struct Batch:
    PyObject* table
    bint* is_refused  # Set if a key is not bytes.
    const void* keys
    const char* defaults
    char* out
    Py_ssize_t count
    Py_ssize_t width  # Of a value, in bytes.
    Py_ssize_t step  # 1 if each key has its own default, or else 0.


cdef inline uint64_t mix(uint64_t bits) noexcept nogil:
    bits *= 0x9E3779B97F4A7C15ULL
    return (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93ULL


cdef inline Py_ssize_t integer_home(uint64_t key, int shift) noexcept nogil:
    return (mix(key) >> shift) & ~(LINE - 1)


cdef inline uint64_t load(const char* items, Py_ssize_t index, Py_ssize_t width) noexcept nogil:
    if width == 8:
        return (<const uint64_t*>items)[index]
    return (<const uint32_t*>items)[index] if width == 4 else (<const uint8_t*>items)[index]


cdef inline void store(char* items, Py_ssize_t index, Py_ssize_t width, uint64_t bits) noexcept nogil:
    if width == 8:
        (<uint64_t*>items)[index] = bits
    elif width == 4:
        (<uint32_t*>items)[index] = <uint32_t>bits
    else:
        (<uint8_t*>items)[index] = <uint8_t>bits


cdef inline void swap(PyObject** a, PyObject** b) noexcept:
    a[0], b[0] = b[0], a[0]


cdef cnp.ndarray plain_values(values):
    cdef cnp.ndarray array = cnp.PyArray_FROM_OF(values, cnp.NPY_ARRAY_IN_ARRAY)
    if not cnp.PyArray_ISNUMBER(array) or cnp.PyArray_ITEMSIZE(array) not in (1, 4, 8):
        raise TypeError("values must be numbers of 1, 4 or 8 bytes")
    return array


@cython.final
cdef class HashMap:
    """From int64 or bytes to numbers of up to 8 bytes, with linear probing.

    A slot holds (head, value) or (head, value, tail), so most lookups touch one cache line. The
    integer 0 has a slot of its own, after the last.
    """

    cdef bint strings, has_zero
    cdef Py_ssize_t count, mask, stride
    cdef int shift
    cdef cnp.ndarray memory
    cdef uint64_t* slots
    cdef list texts
    cdef list journal
    cdef int64_t journal_trip

    def __init__(self, bint strings, Py_ssize_t room=0):
        self.strings = strings
        self.stride = 3 if strings else 2
        self.journal = []
        self.allocate(room)

    def __len__(self):
        return self.count

    def __sizeof__(self):
        return self.memory.nbytes + (self.texts.__sizeof__() if self.strings else 0)

    cdef int allocate(self, Py_ssize_t room) except -1:
        cdef int bits = 3
        while (<Py_ssize_t>1 << bits) < 2 * room:
            bits += 1
        cdef Py_ssize_t capacity = <Py_ssize_t>1 << bits
        texts = [None] * capacity if self.strings else None
        # NumPy asks for huge pages, which halves the cost of a lookup in a large table.
        cdef Py_ssize_t size = (capacity + 1) * self.stride
        cdef cnp.ndarray padded = np.zeros(size + 7, np.uint64)
        cdef Py_ssize_t start = (-<size_t>cnp.PyArray_DATA(padded) & 63) // 8
        self.memory = padded[start:start + size]
        self.slots = <uint64_t*>cnp.PyArray_DATA(self.memory)
        self.texts, self.mask, self.shift = texts, capacity - 1, 64 - bits
        return 0

    cdef int resize(self, Py_ssize_t room) except -1:
        cdef cnp.ndarray old_memory = self.memory
        cdef uint64_t* old = <uint64_t*>cnp.PyArray_DATA(old_memory)
        cdef list old_texts = self.texts
        cdef Py_ssize_t source, target, old_capacity = self.mask + 1
        self.allocate(max(room, self.count))
        for source in range(old_capacity):
            if old[source * self.stride]:
                target = self.home_of_slot(old + source * self.stride)
                while self.slots[target * self.stride]:
                    target = (target + 1) & self.mask
                memcpy(self.slots + target * self.stride, old + source * self.stride, 8 * self.stride)
                if self.strings:
                    # Counting references would fetch every string from memory, twice.
                    swap(items_of(self.texts) + target, items_of(old_texts) + source)
        self.slots[(self.mask + 1) * self.stride + 1] = old[old_capacity * self.stride + 1]
        return 0

    cdef inline bint is_full(self) noexcept:
        return 2 * self.count > self.mask

    cdef inline Py_ssize_t home(self, uint64_t head, uint64_t tail) noexcept nogil:
        if self.strings:
            return mix(head ^ tail * 0xC2B2AE3D27D4EB4FULL) >> self.shift
        return integer_home(head, self.shift)

    cdef inline Py_ssize_t home_of_slot(self, const uint64_t* slot) noexcept:
        return self.home(slot[0], slot[2] if self.strings else 0)

    cdef inline int digest(self, const void* keys, Py_ssize_t index, Key* key) except -1:
        if self.strings:
            check_bytes((<PyObject**>keys)[index])
        self.digest_checked(keys, index, key)
        return 0

    cdef inline void digest_checked(self, const void* keys, Py_ssize_t index, Key* key) noexcept nogil:
        cdef PyObject* text
        cdef const uint8_t* data
        cdef size_t size
        if self.strings:
            text = (<PyObject**>keys)[index]
            data, size = <const uint8_t*>contents_of(text), size_of(text)
            if size > LONGEST_INLINE:
                key.head, key.tail = LONG_MARK, murmur(data, size)
            elif size > 7:
                key.head, key.tail = little_endian(data, 7) << 8 | size + 1, little_endian(data + 7, size - 7)
            else:
                key.head, key.tail = little_endian(data, size) << 8 | size + 1, 0
        else:
            key.head, key.tail = (<const uint64_t*>keys)[index], 0
        key.home = self.home(key.head, key.tail)

    cdef inline Py_ssize_t locate(self, const void* keys, Py_ssize_t index, const Key* key) noexcept nogil:
        """The key's slot, or else the complement of the slot where it would go."""
        if not self.strings:
            return self.locate_integer(key)
        cdef Py_ssize_t at = key.home
        cdef PyObject* text = (<PyObject**>keys)[index]
        while self.slots[3 * at]:
            if self.slots[3 * at] == key.head and self.slots[3 * at + 2] == key.tail:
                if key.head != LONG_MARK or same_bytes(text, item_of(<PyObject*>self.texts, at)):
                    return at
            at = (at + 1) & self.mask
        return ~at

    cdef inline Py_ssize_t locate_integer(self, const Key* key) noexcept nogil:
        cdef Py_ssize_t at = key.home
        if key.head == 0:
            return self.mask + 1 if self.has_zero else ~(self.mask + 1)
        while self.slots[2 * at]:
            if self.slots[2 * at] == key.head:
                return at
            at = (at + 1) & self.mask
        return ~at

    cdef int put_one(self, const void* keys, Py_ssize_t index, uint64_t value) except -1:
        cdef Key key
        if self.is_full():
            self.resize(self.count + 1)
        self.digest(keys, index, &key)
        cdef Py_ssize_t at = self.locate(keys, index, &key)
        if at < 0:
            at = ~at
            self.count += 1
            self.has_zero |= key.head == 0
            self.slots[at * self.stride] = key.head
            if self.strings:
                self.slots[at * self.stride + 2] = key.tail
                self.texts[at] = <object>(<PyObject**>keys)[index]
        self.slots[at * self.stride + 1] = value
        return 0

    cdef int remove_one(self, const void* keys, Py_ssize_t index) except -1:
        cdef Key key
        self.digest(keys, index, &key)
        cdef Py_ssize_t gap = self.locate(keys, index, &key)
        if gap < 0:
            return 0
        self.count -= 1
        if key.head == 0:
            self.has_zero = False
            return 0
        # Move back whatever probed past the gap, so that no tombstone is needed.
        cdef Py_ssize_t at = (gap + 1) & self.mask
        while self.slots[at * self.stride]:
            if (at - self.home_of_slot(self.slots + at * self.stride)) & self.mask >= (at - gap) & self.mask:
                memcpy(self.slots + gap * self.stride, self.slots + at * self.stride, 8 * self.stride)
                if self.strings:
                    self.texts[gap] = self.texts[at]
                gap = at
            at = (at + 1) & self.mask
        self.slots[gap * self.stride] = 0
        if self.strings:
            self.texts[gap] = None
        return 0

    def find(self, keys, defaults, int threads=1):
        """The value of each key, in the dtype of `defaults`, which has one element or one for each key."""
        cdef cnp.ndarray key_array = plain_keys(keys, self.strings), default_array = plain_values(defaults)
        cdef Py_ssize_t count = cnp.PyArray_SIZE(key_array), width = cnp.PyArray_ITEMSIZE(default_array)
        cdef Py_ssize_t step = cnp.PyArray_SIZE(default_array) != 1
        if step and cnp.PyArray_SIZE(default_array) != count:
            raise ValueError("there must be one default, or one for each key")
        cdef cnp.ndarray result = cnp.PyArray_EMPTY(
            cnp.PyArray_NDIM(key_array), cnp.PyArray_DIMS(key_array), cnp.PyArray_TYPE(default_array), 0
        )
        cdef bint is_refused = False
        cdef Batch batch = Batch(
            <PyObject*>self,
            &is_refused,
            cnp.PyArray_DATA(key_array),
            <char*>cnp.PyArray_DATA(default_array),
            <char*>cnp.PyArray_DATA(result),
            count,
            width,
            step,
        )
        # The GIL stays held, so that neither the keys nor the table can change under the workers.
        threads = min(threads, count // KEYS_FOR_A_TASK)
        run_tasks(threads, 1, -(-count // KEYS_FOR_A_TASK), find_some, &batch)
        if is_refused:
            check_bytes(NULL)
        return result

    cdef inline void answer(self, Batch batch, Py_ssize_t index, Py_ssize_t at) noexcept nogil:
        if at >= 0:
            store(batch.out, index, batch.width, self.slots[at * self.stride + 1])
        else:
            store(batch.out, index, batch.width, load(batch.defaults, index * batch.step, batch.width))

    cdef void find_strings(self, Batch batch) noexcept nogil:
        cdef Key pending[AHEAD]
        cdef Key* key
        cdef Py_ssize_t i
        for i in range(batch.count + AHEAD):
            key = &pending[i & (AHEAD - 1)]
            if i >= AHEAD:
                self.answer(batch, i - AHEAD, self.locate(batch.keys, i - AHEAD, key))
            if i + AHEAD < batch.count:
                # The object's type and size, and its first bytes.
                prefetch(<char*>(<PyObject**>batch.keys)[i + AHEAD] + 8)
                prefetch(<char*>(<PyObject**>batch.keys)[i + AHEAD] + 47)
            if i < batch.count:
                if not is_bytes((<PyObject**>batch.keys)[i]):
                    batch.is_refused[0] = True
                    return
                self.digest_checked(batch.keys, i, key)
                prefetch(self.slots + 3 * key.home)
                prefetch(self.slots + 3 * key.home + 5)

    cdef void find_integers(self, Batch batch) noexcept nogil:
        """Compares a whole line without a branch. The few keys that this does not settle are put off."""
        cdef const uint64_t* slots = self.slots
        cdef const uint64_t* keys = <const uint64_t*>batch.keys
        cdef const uint64_t* line
        cdef Py_ssize_t homes[AHEAD]
        cdef Py_ssize_t unsettled[STRETCH]
        cdef Py_ssize_t i, slot, waiting = 0
        cdef uint64_t key, hit, value
        cdef int shift = self.shift
        cdef Key probe
        for i in range(min(batch.count, AHEAD)):
            homes[i] = integer_home(keys[i], shift)
            prefetch(slots + 2 * homes[i])
        for i in range(batch.count):
            key, line = keys[i], slots + 2 * homes[i & (AHEAD - 1)]
            if i + AHEAD < batch.count:
                homes[i & (AHEAD - 1)] = integer_home(keys[i + AHEAD], shift)
                prefetch(slots + 2 * homes[i & (AHEAD - 1)])
            slot = (line[2] == key) | (line[6] == key) | ((line[4] == key) | (line[6] == key)) << 1
            hit = (line[0] == key) | (slot != 0)
            value = load(batch.defaults, i * batch.step, batch.width)
            store(batch.out, i, batch.width, value ^ ((value ^ line[2 * slot + 1]) & -hit))
            unsettled[waiting] = i
            waiting += (key == 0) | (hit ^ 1) & (line[6] != 0)
            if waiting == STRETCH or i + 1 == batch.count:
                for slot in range(waiting):
                    probe = Key(keys[unsettled[slot]], 0, integer_home(keys[unsettled[slot]], shift))
                    self.answer(batch, unsettled[slot], self.locate_integer(&probe))
                waiting = 0

    def put(self, keys, values):
        """Store a value for each key. Of a repeated key's values, the last stays."""
        cdef cnp.ndarray key_array = plain_keys(keys, self.strings), value_array = plain_values(values)
        cdef Py_ssize_t i, count = cnp.PyArray_SIZE(key_array), width = cnp.PyArray_ITEMSIZE(value_array)
        cdef const void* items = cnp.PyArray_DATA(key_array)
        cdef Key coming
        cdef bint has_grown = False
        if cnp.PyArray_SIZE(value_array) != count:
            raise ValueError("there must be one value for each key")
        for i in range(count):
            if self.is_full():
                # Grow as if the remaining keys were all new, and give back afterwards what they did not need.
                self.resize(min(self.count + count - i, MOST_GROWTH * self.count))
                has_grown = True
            if i + AHEAD < count:
                self.digest(items, i + AHEAD, &coming)
                prefetch(self.slots + coming.home * self.stride)
                if self.strings:
                    prefetch(items_of(self.texts) + coming.home)
            self.put_one(items, i, load(<const char*>cnp.PyArray_DATA(value_array), i, width))
        if has_grown and 4 * (self.count + 1) <= self.mask + 1:
            self.resize(self.count + 1)

    def remove(self, keys):
        cdef cnp.ndarray key_array = plain_keys(keys, self.strings)
        cdef Py_ssize_t i
        for i in range(cnp.PyArray_SIZE(key_array)):
            self.remove_one(cnp.PyArray_DATA(key_array), i)

    def export(self, dtype):
        """All keys, and their values as `dtype`."""
        slots = self.memory.reshape(-1, self.stride)
        used = slots[:, 0] != 0
        used[self.mask + 1] = self.has_zero
        keys = np.array(self.texts, object)[used[:self.mask + 1]] if self.strings else slots[used, 0]
        values = slots[used, 1].astype(f"u{dtype.itemsize}").view(dtype)
        return keys if self.strings else keys.view(np.int64), values

    cdef int remember(self, int64_t trip, int64_t key) except -1:
        cdef uint64_t value = 0
        if trip != self.journal_trip:
            self.journal.clear()
            self.journal_trip = trip
        self.journal.append((key, value if loop_find(self, key, &value) else None))
        return 0

    def settle(self, int64_t abandoned_trip):
        """End a native loop's turn: undo what it did in the trip that it abandoned, if it did one."""
        cdef int64_t key
        if abandoned_trip == self.journal_trip:
            for key, value in reversed(self.journal):
                if value is None:
                    self.remove_one(&key, 0)
                else:
                    self.put_one(&key, 0, value)
        self.journal.clear()


cdef void find_some(void* context, size_t phase, size_t number, int thread) noexcept nogil:
    cdef Batch batch = (<Batch*>context)[0]
    cdef Py_ssize_t first = number * KEYS_FOR_A_TASK
    batch.count = min(batch.count - first, KEYS_FOR_A_TASK)
    batch.out += first * batch.width
    batch.defaults += first * batch.step * batch.width
    if (<HashMap>batch.table).strings:
        batch.keys = <PyObject**>batch.keys + first
        (<HashMap>batch.table).find_strings(batch)
    else:
        batch.keys = <const int64_t*>batch.keys + first
        (<HashMap>batch.table).find_integers(batch)


# Native loops call these, holding the GIL, on maps with integer keys. A write gives 0 if it failed.


cdef int64_t loop_size(HashMap table) noexcept:
    return table.count


cdef int64_t loop_find(HashMap table, int64_t key, uint64_t* value) noexcept:
    cdef Key digested = Key(key, 0, table.home(key, 0))
    cdef Py_ssize_t at = table.locate_integer(&digested)
    if at >= 0:
        value[0] = table.slots[at * table.stride + 1]
    return at >= 0


cdef int64_t loop_insert(HashMap table, int64_t trip, int64_t key, uint64_t value) noexcept:
    try:
        table.remember(trip, key)
        table.put_one(&key, 0, value)
    except MemoryError:
        return 0
    return 1


cdef int64_t loop_remove(HashMap table, int64_t trip, int64_t key) noexcept:
    try:
        table.remember(trip, key)
        table.remove_one(&key, 0)
    except MemoryError:
        return 0
    return 1


LOOP_CALLS = {
    "size": <size_t>&loop_size,
    "find": <size_t>&loop_find,
    "insert": <size_t>&loop_insert,
    "remove": <size_t>&loop_remove,
}


cdef uint64_t word_at(table, int64_t key) noexcept:
    cdef uint64_t word = 0
    loop_find(<HashMap>table, key, &word)
    return word


cdef int set_word(table, int64_t key, uint64_t word) except -1:
    return (<HashMap>table).put_one(&key, 0, word) if word else (<HashMap>table).remove_one(&key, 0)


cdef bint next_word(table, Py_ssize_t* cursor, int64_t* key, uint64_t* word) noexcept:
    """Steps through the pairs from a cursor of 0, as `PyDict_Next` does."""
    cdef HashMap pairs = <HashMap>table
    cdef Py_ssize_t at
    for at in range(cursor[0], pairs.mask + 1 + pairs.has_zero):
        if pairs.slots[2 * at] or at > pairs.mask:
            cursor[0], key[0], word[0] = at + 1, pairs.slots[2 * at], pairs.slots[2 * at + 1]
            return True
    return False

from libc.stdint cimport int64_t, uint64_t

# For other native modules. `table` must be a HashMap with integer keys; an absent key reads as 0.

cdef uint64_t word_at(table, int64_t key) noexcept
cdef int set_word(table, int64_t key, uint64_t word) except -1
cdef bint next_word(table, Py_ssize_t* cursor, int64_t* key, uint64_t* word) noexcept

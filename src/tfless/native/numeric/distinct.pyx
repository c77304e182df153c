# cython: boundscheck=False, wraparound=False
"""Finds distinct integers by hashing. `np.unique` sorts, which takes ten times as long."""

import os

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

cnp.import_array()

# Drawn anew in each process, so that nobody can prepare keys that collide. Results do not depend on it.
cdef uint64_t SALT = int.from_bytes(os.urandom(8), "little")
cdef uint64_t MULTIPLIER = 0x9E3779B97F4A7C15


cdef cnp.ndarray zeros(cnp.npy_intp length):
    return cnp.PyArray_ZEROS(1, &length, cnp.NPY_INTP, 0)


def number_integers(given):
    """Where each distinct key first occurs, and each key's number among those."""
    cdef int flags = cnp.NPY_ARRAY_IN_ARRAY | cnp.NPY_ARRAY_FORCECAST
    cdef cnp.ndarray key_array = cnp.PyArray_FROMANY(given, cnp.NPY_INT64, 1, 1, flags)
    cdef Py_ssize_t length = key_array.shape[0], count = 0, position, entry
    cdef int bits = int(2 * length + 1).bit_length()
    cdef uint64_t slot, last_slot = (<uint64_t>1 << bits) - 1
    first_array, number_array, slot_array = zeros(length), zeros(length), zeros(last_slot + 1)
    cdef const int64_t* keys = <int64_t*>cnp.PyArray_DATA(key_array)
    cdef Py_ssize_t* firsts = <Py_ssize_t*>cnp.PyArray_DATA(first_array)
    cdef Py_ssize_t* numbers = <Py_ssize_t*>cnp.PyArray_DATA(number_array)
    # A slot holds 1 + a key's number, or 0. At most half are ever used, so every probe ends.
    cdef Py_ssize_t* slots = <Py_ssize_t*>cnp.PyArray_DATA(slot_array)
    with nogil:
        for position in range(length):
            slot = (<uint64_t>keys[position] ^ SALT) * MULTIPLIER
            slot = (slot ^ (slot >> 32)) * MULTIPLIER >> (64 - bits)
            while slots[slot] and keys[firsts[slots[slot] - 1]] != keys[position]:
                slot = (slot + 1) & last_slot
            entry = slots[slot]
            if not entry:
                firsts[count] = position
                count += 1
                slots[slot] = entry = count
            numbers[position] = entry - 1
    return first_array[:count], number_array

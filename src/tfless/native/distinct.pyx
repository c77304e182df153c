# cython: boundscheck=False, wraparound=False
"""Finds distinct integers by hashing. `np.unique` sorts, which takes ten times as long."""

import os

import numpy as np

from libc.stdint cimport int64_t, uint64_t

# Drawn anew in each process, so that nobody can prepare keys that collide. Results do not depend on it.
cdef uint64_t SALT = int.from_bytes(os.urandom(8), "little")
cdef uint64_t MULTIPLIER = 0x9E3779B97F4A7C15


def number_integers(const int64_t[::1] keys):
    """Where each distinct key first occurs, and each key's number among those."""
    cdef Py_ssize_t length = keys.shape[0], count = 0, position, entry
    cdef int bits = int(2 * length + 1).bit_length()
    cdef uint64_t slot, last_slot = (<uint64_t>1 << bits) - 1
    first_array, number_array = np.empty(length, np.intp), np.empty(length, np.intp)
    cdef Py_ssize_t[::1] firsts = first_array, numbers = number_array
    # A slot holds 1 + a key's number, or 0. At most half are ever used, so every probe ends.
    cdef Py_ssize_t[::1] slots = np.zeros(last_slot + 1, np.intp)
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

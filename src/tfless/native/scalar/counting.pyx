"""The usual case of drawing from a counter, which loops in generated Python do on every trip."""

cimport numpy as cnp
from libc.stdint cimport int32_t, int64_t

from tfless.native.scalar.scalars cimport box, unbox

cnp.import_array()


def quick_counter(cnp.dtype dtype not None, int64_t limit, otherwise):
    """A function of a handle that draws from an unguarded scalar below its limit, or calls `otherwise`."""
    if dtype.type_num not in (cnp.NPY_INT32, cnp.NPY_INT64):
        raise TypeError("a counter is an int32 or an int64")

    def count(handle):
        cdef int64_t wide = 0
        cdef int32_t narrow = 0
        cdef void* number = <void*>&wide if dtype.type_num == cnp.NPY_INT64 else <void*>&narrow
        variable = getattr(handle, "resource", None)
        if getattr(variable, "guards", True):
            return otherwise(handle)
        lock = variable.lock
        lock.acquire()
        try:
            value = variable.value
            if not variable.guards and unbox(value, dtype, number) and wide + narrow < limit:
                wide += 1
                narrow += 1
                variable.value = box(number, dtype)
                return value
        finally:
            lock.release()
        return otherwise(handle)

    return count

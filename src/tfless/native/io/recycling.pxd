cimport cython
cimport numpy as cnp

cdef enum:
    FEWEST_RECYCLED_BYTES = 1 << 16  # malloc keeps smaller blocks at hand itself.
    MOST_RECYCLED_BYTES = 1 << 26  # NumPy asks for huge pages, and so much should not be held for nothing.


@cython.final
cdef class Recycler:
    cdef object capsule

    cdef cnp.ndarray empty(self, int rank, cnp.npy_intp* shape, int type_number)

"""The check that every string feed needs."""

cimport numpy as cnp
from cpython.object cimport PyObject

cnp.import_array()


def all_bytes(cnp.ndarray array not None):
    """Whether an array is contiguous and holds `bytes` objects alone."""
    if cnp.PyArray_TYPE(array) != cnp.NPY_OBJECT or not cnp.PyArray_IS_C_CONTIGUOUS(array):
        return False
    cdef PyObject** items = <PyObject**>cnp.PyArray_DATA(array)
    cdef Py_ssize_t i
    for i in range(cnp.PyArray_SIZE(array)):
        if items[i] == NULL or <void*>items[i].ob_type != <void*>bytes:
            return False
    return True

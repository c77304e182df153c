"""Checks on the way in and out of a run, which Python would make slowly or could not make."""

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


cdef bint is_private(cnp.ndarray array, Py_ssize_t references):
    """Whether nothing but the counted references can reach the array's memory, and all of it is used."""
    if (<PyObject*>array).ob_refcnt != references or not cnp.PyArray_ISCARRAY(array):
        return False
    if cnp.PyArray_CHKFLAGS(array, cnp.NPY_ARRAY_OWNDATA):
        return True
    cdef PyObject* base = cnp.PyArray_BASE(array)
    return (
        base != NULL
        and base.ob_refcnt == 1
        and <void*>base.ob_type == <void*>cnp.ndarray
        and cnp.PyArray_CHKFLAGS(<cnp.ndarray>base, cnp.NPY_ARRAY_OWNDATA)
        and cnp.PyArray_NBYTES(<cnp.ndarray>base) == cnp.PyArray_NBYTES(array)
    )


def as_results(list tensors not None):
    """Make each tensor, in place, what the caller gets: a scalar, or an array with memory of its own."""
    cdef Py_ssize_t i
    for i in range(len(tensors)):
        tensor = tensors[i]
        if type(tensor) is not cnp.ndarray:
            continue
        if cnp.PyArray_NDIM(<cnp.ndarray>tensor) == 0:
            tensors[i] = tensor[()]
        elif not is_private(<cnp.ndarray>tensor, 2):  # the list and `tensor`
            tensors[i] = tensor.copy()
    return tensors

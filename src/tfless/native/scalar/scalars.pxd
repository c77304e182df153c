# Numeric tensors of rank 0, to and from plain memory. A module that uses these calls `import_array`.

cimport numpy as cnp
from cpython.object cimport PyObject
from libc.string cimport memcpy


cdef extern from "numpy/arrayobject.h":
    object PyArray_Scalar(void* data, cnp.dtype dtype, PyObject* base)


cdef inline object box(void* source, cnp.dtype dtype):
    return PyArray_Scalar(source, dtype, NULL)


cdef inline bint unbox(object tensor, cnp.dtype dtype, void* target) except -1:
    """False, with nothing written, unless the tensor is a scalar of this dtype."""
    if type(tensor) is <object>dtype.typeobj:
        cnp.PyArray_ScalarAsCtype(tensor, target)
        return True
    if not isinstance(tensor, cnp.ndarray) or tensor.ndim or tensor.dtype != dtype:
        return False
    memcpy(target, cnp.PyArray_DATA(tensor), cnp.PyArray_ITEMSIZE(tensor))
    return True

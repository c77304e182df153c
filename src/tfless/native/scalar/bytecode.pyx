# cython: cdivision=True
"""Interprets a scalar loop's instructions. `backends/scalar/assembly.py` tells what the registers hold.

As for LLVM, it is the lowering that guards each division, shift, conversion and address.
"""

cimport cython
from libc cimport math
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memcpy

from tfless.native.scalar.frames cimport Code

import numpy as np


cpdef enum Op:
    BRANCH, MOVE, SELECT, ADDRESS, ADD, SUB, MUL, SDIV, SREM, UDIV, UREM, AND, OR, XOR, SHL, ASHR, LSHR
    EXTEND, FADD, FSUB, FMUL, FDIV, FREM, FNEG, EQ, NE, LT, LE, ULT, ULE, FEQ, FNE, FLT, FLE, TO_FLOAT
    FPTOSI, FPTOUI, SITOFLOAT, UITOFLOAT, SITODOUBLE, UITODOUBLE, LOAD1, LOAD2, LOAD4, LOAD8, LOAD_FLOAT
    STORE1, STORE2, STORE4, STORE8, STORE_FLOAT, MATH1, MATH2, CALL, RET


cdef union Register:
    int64_t i
    uint64_t u
    double f
    void* p


cdef struct Step:
    Op op
    int32_t x, a, b, c  # The register to write and those to read. A branch has steps in `b` and `c`.


ctypedef double (*Unary)(double) noexcept nogil
ctypedef double (*Binary)(double, double) noexcept nogil
# A function with fewer arguments ignores the rest.
ctypedef int64_t (*Helper)(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t) noexcept nogil

CALL_ARGUMENTS = 7
OPCODES = {op.name.lower(): op.value for op in Op}
FUNCTIONS = {
    "exp": <size_t>&math.exp, "expm1": <size_t>&math.expm1, "log": <size_t>&math.log,
    "log1p": <size_t>&math.log1p, "sin": <size_t>&math.sin, "cos": <size_t>&math.cos,
    "tan": <size_t>&math.tan, "asin": <size_t>&math.asin, "acos": <size_t>&math.acos,
    "atan": <size_t>&math.atan, "sinh": <size_t>&math.sinh, "cosh": <size_t>&math.cosh,
    "tanh": <size_t>&math.tanh, "fabs": <size_t>&math.fabs, "sqrt": <size_t>&math.sqrt,
    "floor": <size_t>&math.floor, "ceil": <size_t>&math.ceil, "rint": <size_t>&math.rint,
    "trunc": <size_t>&math.trunc, "atan2": <size_t>&math.atan2, "pow": <size_t>&math.pow,
}


cdef inline uint64_t load(const void* source, size_t size) noexcept nogil:
    cdef uint64_t bits = 0
    memcpy(&bits, source, size)
    return bits


@cython.final
cdef class Bytecode(Code):
    """Each step is (op, x, a, b, c). `registers` gives their first bits; the frame's address goes in 0."""

    cdef object tables
    cdef const Step* steps
    cdef const void* registers

    def __cinit__(self, steps, registers):
        for op, x, a, b, c in steps:
            bound = len(steps) if op == BRANCH else len(registers)
            last = b + (CALL_ARGUMENTS - 1) * (op == CALL)
            if min(op, x, a, b, c) < 0 or op >= len(OPCODES) or max(x, a) >= len(registers):
                raise ValueError("a step names no op, or no register")
            if max(last, c) >= bound:
                raise ValueError("a step reaches outside the code or its registers")
        if not steps or steps[-1][0] not in (BRANCH, RET):
            raise ValueError("the code runs off its end")
        cdef const int32_t[:, ::1] step_table = np.array(steps, np.int32)
        cdef const uint64_t[::1] register_table = np.array(registers, np.uint64)
        self.tables, self.spare_words = (step_table, register_table), len(registers)
        self.steps, self.registers = <const Step*>&step_table[0, 0], &register_table[0]

    cdef int64_t run(self, int64_t* frame, int64_t* spare) noexcept nogil:
        cdef Register* r = <Register*>memcpy(spare, self.registers, self.spare_words * sizeof(Register))
        cdef const Step* steps = self.steps
        cdef const Step* step = steps
        cdef Register* x
        cdef Register* a
        cdef Register* b
        cdef float single
        r[0].p = frame
        while True:
            if step.op == BRANCH:
                step = steps + (step.b if r[step.a].u else step.c)
                continue
            x, a, b = r + step.x, r + step.a, r + step.b
            if step.op == MOVE:
                x[0] = a[0]
            elif step.op == SELECT:
                x[0] = b[0] if a.u else r[step.c]
            elif step.op == ADDRESS:
                x.p = a
            elif step.op == ADD:
                x.u = a.u + b.u
            elif step.op == SUB:
                x.u = a.u - b.u
            elif step.op == MUL:
                x.u = a.u * b.u
            elif step.op == SDIV:
                x.i = a.i / b.i
            elif step.op == SREM:
                x.i = a.i % b.i
            elif step.op == UDIV:
                x.u = a.u / b.u
            elif step.op == UREM:
                x.u = a.u % b.u
            elif step.op == AND:
                x.u = a.u & b.u
            elif step.op == OR:
                x.u = a.u | b.u
            elif step.op == XOR:
                x.u = a.u ^ b.u
            elif step.op == SHL:
                x.u = a.u << b.u
            elif step.op == ASHR:
                x.i = a.i >> b.u
            elif step.op == LSHR:
                x.u = a.u >> b.u
            elif step.op == EXTEND:
                x.i = <int64_t>(a.u << b.u) >> b.u
            elif step.op == FADD:
                x.f = a.f + b.f
            elif step.op == FSUB:
                x.f = a.f - b.f
            elif step.op == FMUL:
                x.f = a.f * b.f
            elif step.op == FDIV:
                x.f = a.f / b.f
            elif step.op == FREM:
                x.f = math.fmod(a.f, b.f)
            elif step.op == FNEG:
                x.f = -a.f
            elif step.op == EQ:
                x.u = a.u == b.u
            elif step.op == NE:
                x.u = a.u != b.u
            elif step.op == LT:
                x.u = a.i < b.i
            elif step.op == LE:
                x.u = a.i <= b.i
            elif step.op == ULT:
                x.u = a.u < b.u
            elif step.op == ULE:
                x.u = a.u <= b.u
            elif step.op == FEQ:
                x.u = a.f == b.f
            elif step.op == FNE:
                x.u = a.f != b.f
            elif step.op == FLT:
                x.u = a.f < b.f
            elif step.op == FLE:
                x.u = a.f <= b.f
            elif step.op == TO_FLOAT:
                x.f = <float>a.f
            elif step.op == FPTOSI:
                x.i = <int64_t>a.f
            elif step.op == FPTOUI:
                x.u = <uint64_t>a.f
            elif step.op == SITOFLOAT:
                x.f = <float>a.i
            elif step.op == UITOFLOAT:
                x.f = <float>a.u
            elif step.op == SITODOUBLE:
                x.f = <double>a.i
            elif step.op == UITODOUBLE:
                x.f = <double>a.u
            elif step.op == LOAD1:
                x.u = load(a.p, 1)
            elif step.op == LOAD2:
                x.u = load(a.p, 2)
            elif step.op == LOAD4:
                x.u = load(a.p, 4)
            elif step.op == LOAD8:
                x.u = load(a.p, 8)
            elif step.op == LOAD_FLOAT:
                memcpy(&single, a.p, 4)
                x.f = single
            elif step.op == STORE1:
                memcpy(b.p, a, 1)
            elif step.op == STORE2:
                memcpy(b.p, a, 2)
            elif step.op == STORE4:
                memcpy(b.p, a, 4)
            elif step.op == STORE8:
                memcpy(b.p, a, 8)
            elif step.op == STORE_FLOAT:
                single = <float>a.f
                memcpy(b.p, &single, 4)
            elif step.op == MATH1:
                x.f = (<Unary>r[step.c].p)(a.f)
            elif step.op == MATH2:
                x.f = (<Binary>r[step.c].p)(a.f, b.f)
            elif step.op == CALL:
                x.i = (<Helper>a.p)(b[0].i, b[1].i, b[2].i, b[3].i, b[4].i, b[5].i, b[6].i)
            elif step.op == RET:
                return a.i
            step += 1

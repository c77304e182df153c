/* A thread's floating-point mode: its rounding, and whether it takes denormal numbers for zeros. */

#pragma once

#include <stdint.h>

typedef uint64_t FloatMode;

#if defined(__x86_64__)

#include <xmmintrin.h>

/* MXCSR's flush-to-zero bit, for results, and its denormals-are-zero bit, for operands. */
enum { FLUSH_DENORMALS = 0x8000 | 0x0040 };

static inline FloatMode get_float_mode(void) { return _mm_getcsr(); }
static inline void set_float_mode(FloatMode mode) { _mm_setcsr((unsigned)mode); }

#elif defined(__aarch64__)

/* FPCR's FZ bit, for both. Half precision has a bit of its own, which TensorFlow leaves clear. */
enum { FLUSH_DENORMALS = 1 << 24 };

static inline FloatMode get_float_mode(void) {
    FloatMode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void set_float_mode(FloatMode mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }

#else

/* On other processors TensorFlow keeps denormals too. */
enum { FLUSH_DENORMALS = 0 };

static inline FloatMode get_float_mode(void) { return 0; }
static inline void set_float_mode(FloatMode mode) { (void)mode; }

#endif

#if defined(__x86_64__)
#include <immintrin.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC target("avx2,fma")
#endif

#define USE_AVX2
#define LANES 8
#define KERNEL_TABLE dense_kernels_8
#include "kernels.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif

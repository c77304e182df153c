#if defined(__x86_64__)
#include <immintrin.h>

#if defined(__clang__)
#pragma clang attribute push(                                                              \
    __attribute__((target("avx512f,avx512dq,avx512bw,avx512vl,fma"))), apply_to = function \
)
#else
#pragma GCC target("avx512f,avx512dq,avx512bw,avx512vl,fma,prefer-vector-width=512")
#endif

#define USE_AVX512
#define LANES 16
#define KERNEL_TABLE dense_kernels_16
#include "kernels.h"

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif

/* NEON on 64-bit ARM, and elsewhere whatever vectors the compiler may assume. */

#if defined(__aarch64__)
#include <arm_neon.h>
#define USE_NEON
#endif

#define LANES 4
#define KERNEL_TABLE dense_kernels_4
#include "kernels.h"

/* The processor's limits, for blocks.py: multiplications from registers, and a read of memory. */

#include <stddef.h>

typedef float Floats __attribute__((vector_size(4 * LANES), aligned(4)));
enum { CHAINS = 12, STREAMS = 8 };

/* Does `rounds` times CHAINS times LANES multiply-adds. */
float multiply(size_t rounds, float factor) {
    Floats sums[CHAINS];
    for (int i = 0; i < CHAINS; i++) sums[i] = (Floats){0} + (float)i;
    for (; rounds; rounds--)
#pragma GCC unroll 16
        for (int i = 0; i < CHAINS; i++) sums[i] = sums[i] * factor + factor;
    for (int i = 1; i < CHAINS; i++) sums[0] += sums[i];
    float total = 0;
    for (int lane = 0; lane < LANES; lane++) total += sums[0][lane];
    return total;
}

float add_up(const float *x, size_t count) {
    Floats sum = {0};
    const size_t stream = count / STREAMS;
    for (size_t i = 0; i + LANES <= stream; i += LANES)
        for (int number = 0; number < STREAMS; number++) sum += *(const Floats *)(x + number * stream + i);
    float total = 0;
    for (int lane = 0; lane < LANES; lane++) total += sum[lane];
    return total;
}

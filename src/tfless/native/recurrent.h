/* Recurrent cells, compiled for each width of vector that the processor may have. */

#include <stddef.h>
#include <string.h>

enum { LSTM, GRU_RESET_AFTER, GRU_RESET_BEFORE };

/* out = start + left @ weights, where the weights are packed in panels of four vectors. */
typedef struct {
    float *out;
    const float *start, *left, *weights;
    size_t stride, start_stride, left_stride, depth;
} Product;

/* The units are divided into slabs of `width`, whole vectors, and each slab's weights lie together, so that
 * a thread can keep them in its cache. Within a slab a gate is `width` of the `columns`.
 * An LSTM's gates are input, forget, candidate and output.
 * A GRU's are update, reset and candidate, which starts a new panel. */
typedef struct {
    int kind;
    size_t inputs, units, slabs, width, columns, candidate_column;
    const float *kernel, *bias, *recurrent, *recurrent_bias;
} Cell;

/* Some adjacent rows of a batch, in groups. x, mask and y are [steps, batch, ...], and point at the first.
 * The states' rows are `slabs * width` long. A step reads one `h` and writes the other.
 * Each task, which is a slab of a group, has `span + 1` times `group_rows` rows of `gates`.
 * A thread takes adjacent tasks: one group's slabs if `by_rows`, and otherwise one slab's groups. */
typedef struct {
    const Cell *cell;
    size_t steps, batch, rows, groups, group_rows, span;
    int by_rows;
    const float *x;
    const unsigned char *mask;
    float *h[2], *c, *reset_h, *y, *gates;
} Work;

/* One task's part of all that, at one step. */
typedef struct {
    size_t rows, stride, unit, place;
    int backwards;
    const float *h, *recurrent, *recurrent_bias;
    float *gates, *spare, *next_h, *c, *reset_h;
} Piece;

#define UNROLL _Pragma("GCC unroll 8")

/* AT_MOST and AT_LEAST keep a NaN that is their second argument. */
#if defined(__x86_64__)
#include <immintrin.h>

#define NAME(name) name##_16
#define TARGET __attribute__((target("avx512f,fma")))
#define LANES 16
#define TILE_ROWS 6
#define AT_MOST _mm512_min_ps
#define AT_LEAST _mm512_max_ps
#include "recurrent_steps.h"

#define NAME(name) name##_8
#define TARGET __attribute__((target("avx2,fma")))
#define LANES 8
#define TILE_ROWS 3
#define AT_MOST _mm256_min_ps
#define AT_LEAST _mm256_max_ps
#include "recurrent_steps.h"
#endif

#define NAME(name) name##_4
#define TARGET
#define LANES 4
#define TILE_ROWS 4
#define CHOOSE(mask, a, b) ((Floats)(((mask) & (Ints)(a)) | (~(mask) & (Ints)(b))))
#define AT_MOST(limit, x) CHOOSE((x) > (limit), limit, x)
#define AT_LEAST(limit, x) CHOOSE((x) < (limit), limit, x)
#include "recurrent_steps.h"

static int widest_lanes(void) {
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f")) return 16;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 8;
#endif
    return 4;
}

static void (*task_for(int lanes))(void *, size_t, size_t) {
#if defined(__x86_64__)
    if (lanes == 16) return task_16;
    if (lanes == 8) return task_8;
#endif
    return task_4;
}

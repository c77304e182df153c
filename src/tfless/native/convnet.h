/* The layers of a network, on tensors that are [batch, rows, columns, channels]. */

#include <math.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { PRODUCT, WINOGRAD, DEPTHWISE, MAX_POOL, MEAN_POOL, GLOBAL_MEAN, MAP, SOFTMAX, NORM, ATTENTION, COPY };
enum { STRAIGHT, SIGMOID, SWISH, TANH, GELU, GELU_BY_TANH };
enum {
    TILE = 6,       /* the pixels whose sums are in registers together */
    TABLE_ROW = 8,  /* the pointers that a table has room for at each tap */
    DEEPEST = 2048, /* the rows of weights that stay in the cache while pixels pass */
    SKEW = 16,      /* floats between Winograd's planes, which would otherwise share cache sets */
};

typedef struct {
    ptrdiff_t inputs, outputs, size, stride, dilation, before;
} Axis;

typedef struct {
    size_t sample, head, pixel;
} Strides;

/* Most kinds make sums, to which they add `bias` and `addend`. These are then kept within `low` and `high`,
 * scaled by `slope` where negative, and put through `curve`. A MAP's sums are x times `factor`, and a NORM's
 * are the normalised x times `factor`. SOFTMAX, ATTENTION and COPY have none of those steps.
 *
 * A COPY takes the first `channels` floats of every `depth`.
 *
 * ATTENTION has a row for each head. Its columns' inputs count the keys, and their outputs the queries, x.
 * Its tensors have their columns before their rows. The scores are products times `scale`, plus `addend`,
 * or if it `hides` they become `hidden` where `addend` is 0. Their softmax times `factor` weighs `values`.
 *
 * `weights` are in panels of adjacent channels. They, `bias` and `slope` are padded to whole vectors.
 * A window's taps that lie outside the picture read `blank`, and a mean of none is 0.
 * A task is one of `groups` of panels on a `block` of pixels, or for WINOGRAD of squares of four.
 * For ATTENTION it is one head of one sample on a block of queries. */
typedef struct {
    int kind, curve, hides;
    size_t batch, depth, channels, y_stride;
    Strides factor_strides, addend_strides;
    Axis rows, columns;
    float low, high, epsilon, scale, hidden;
    const float *x, *weights, *bias, *slope, *factor, *addend, *blank, *keys, *values;
    float *y, *scratch;
    size_t units, block, blocks, groups, scratch_size;
    atomic_int *met_non_finite;
} Layer;

typedef struct {
    ptrdiff_t sample, row, column;
} Cursor;

/* out = start + the sum over `taps` of `run` floats from each pointer in `table`, times the weights. */
typedef struct {
    const float **table;
    size_t taps, run;
    const float *weights, *ahead, *start;
    size_t start_stride;
    float *out;
    size_t out_stride, pixels, width;
    const Layer *finish; /* NULL for partial sums */
    size_t pixel, channel;
} Tile;

static inline size_t least(size_t a, size_t b) { return a < b ? a : b; }

static inline Cursor cursor_at(size_t place, size_t rows, size_t columns) {
    return (Cursor){place / columns / rows, place / columns % rows, place % columns};
}

static inline void advance(Cursor *at, ptrdiff_t rows, ptrdiff_t columns) {
    if (++at->column < columns) return;
    at->column = 0;
    if (++at->row == rows) at->row = 0, at->sample++;
}

static inline const float *row_of(const float *mask, Strides by, size_t sample, size_t head, size_t pixel) {
    return mask ? mask + sample * by.sample + head * by.head + pixel * by.pixel : NULL;
}

/* Ends on tiles of five rather than on one that is nearly empty. */
static inline size_t tile_size(size_t left) {
    if (left % TILE == 0 || left > 25) return TILE;
    return left >= 3 ? least(left, 5) : 1;
}

#define KERNELS "convnet_layers.h"
#define NARROWEST_LANES 8
#include "each_width.h"

static void (*task_for(int lanes))(void *, size_t, size_t, int) {
#if defined(__x86_64__)
    if (lanes == 16) return task_16;
    if (lanes == 8) return task_8;
#endif
    return NULL;
}

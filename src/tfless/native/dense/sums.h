/* The inner loop of every product and convolution: a few rows by one panel, with the sums in registers. */

#pragma once

#include "map.h"

#define VECTORS PANEL_VECTORS(LANES)
#define PANEL (VECTORS * LANES)
#define EACH_SUM(rows, vectors) \
    UNROLL for (int i = 0; i < (rows); i++) UNROLL for (int j = 0; j < (vectors); j++)

/* A `Finish` with its tensors found. */
typedef struct {
    float *y;
    const float *scale, *bias, *addend;
    Index y_stride, addend_stride;
    float low, high;
} Output;

/* out = the sum, over `taps`, of `run` floats from each row's pointer in `table` times the weights. */
typedef struct {
    const float **table;
    Index taps, run, x_stride;
    const float *weights, *prefetched;
    Index weight_stride;
    float *out;
    Index out_stride, rows, columns;
    int adds_to_out;
    const Output *output; /* NULL while the sums are partial */
    Index row, column;    /* in the output */
} Sums;

INLINE Output output_of(const Call *call, const Finish *finish) {
    return (Output){
        address(call, finish->y), address(call, finish->scale), address(call, finish->bias),
        address(call, finish->addend), finish->y_stride, finish->addend_stride, finish->low, finish->high,
    };
}

/* Finishes and stores one vector of sums, of which `count` are wanted. */
INLINE void finish_vector(const Output *output, Index row, Index column, Index count, Floats sums) {
    if (output->scale) sums *= load(output->scale + column, count);
    if (output->bias) sums += load(output->bias + column, count);
    if (output->addend) sums += load(output->addend + row * output->addend_stride + column, count);
    store(output->y + row * output->y_stride + column, count, clamp(sums, output->low, output->high));
}

/* Only a tile's last vector can be partial. */
#define COUNT(j) ((j) + 1 < vectors ? LANES : last)

INLINE void finish_sums(const int rows, const int vectors, const Sums *s, Floats sums[TILE_ROWS][VECTORS]) {
    const Output *output = s->output;
    const Index last = s->columns - (vectors - 1) * LANES, real_rows = s->rows, stride = s->out_stride;
    float *out = s->out;
    if (s->adds_to_out)
        EACH_SUM(rows, vectors)
            sums[i][j] += load(out + least(i, real_rows - 1) * stride + j * LANES, COUNT(j));
    if (output && output->scale)
        EACH_SUM(rows, vectors) sums[i][j] *= load(output->scale + s->column + j * LANES, COUNT(j));
    if (output && output->bias)
        EACH_SUM(rows, vectors) sums[i][j] += load(output->bias + s->column + j * LANES, COUNT(j));
    if (output && output->addend) {
        const float *addend = output->addend + s->row * output->addend_stride + s->column;
        EACH_SUM(rows, vectors)
            sums[i][j] +=
                load(addend + least(i, real_rows - 1) * output->addend_stride + j * LANES, COUNT(j));
    }
    if (output && (output->low > -INFINITY || output->high < INFINITY))
        EACH_SUM(rows, vectors) sums[i][j] = clamp(sums[i][j], output->low, output->high);
    EACH_SUM(rows, vectors)
        if (i < real_rows) store(out + i * stride + j * LANES, COUNT(j), sums[i][j]);
}

INLINE void multiply_fixed(const int rows, const int vectors, const Sums *s) {
    const float *weights = s->weights, *prefetched = s->prefetched;
    const Index x_stride = s->x_stride, weight_stride = s->weight_stride, end = s->run * x_stride;
    Floats sums[TILE_ROWS][VECTORS];
    EACH_SUM(rows, vectors) sums[i][j] = (Floats){0};
    for (Index tap = 0; tap < s->taps; tap++) {
        const float *x[TILE_ROWS];
        UNROLL for (int i = 0; i < rows; i++) x[i] = s->table[tap * TABLE_ROW + i];
        for (Index k = 0; k < end; k += x_stride, weights += weight_stride, prefetched += LANES) {
            __builtin_prefetch(prefetched, 0, 2);
            if (LANES == 16 && rows > 2) /* a panel outgrows the first-level cache */
                EACH_SUM(1, vectors) __builtin_prefetch(weights + 8 * PANEL + j * LANES, 0, 3);
            EACH_SUM(rows, vectors) sums[i][j] += x[i][k] * AT(weights + j * LANES);
        }
    }
    finish_sums(rows, vectors, s, sums);
}

/* Calls a function with the number of vectors as a constant, so that its loops unroll. */
#define WITH_VECTORS(function, first, s)                                     \
    switch (((s)->columns - 1) / LANES) {                                    \
    case 0: function(first, 1, s); break;                                    \
    case 1: function(first, 2, s); break;                                    \
    case 2: function(first, VECTORS > 2 ? 3 : 1, s); break;                  \
    default: function(first, VECTORS, s);                                    \
    }

NOT_INLINE void multiply(const Sums *s) {
    if (s->rows == TILE_ROWS) WITH_VECTORS(multiply_fixed, TILE_ROWS, s)
    else if (s->rows == 5) WITH_VECTORS(multiply_fixed, 5, s)
    else if (s->rows > 2) WITH_VECTORS(multiply_fixed, 4, s)
    else if (s->rows == 2) WITH_VECTORS(multiply_fixed, 2, s)
    else WITH_VECTORS(multiply_fixed, 1, s)
}

/* Ends on tiles of five or four rather than on one that is nearly empty. */
INLINE Index next_tile_rows(Index left) {
    if (left % TILE_ROWS == 0 || left > 4 * TILE_ROWS) return TILE_ROWS;
    return divide_up(left, divide_up(left, TILE_ROWS));
}

INLINE void point_at_rows(Sums *s, const float *x, Index stride) {
    UNROLL for (Index i = 0; i < TILE_ROWS; i++) s->table[i] = x + least(i, s->rows - 1) * stride;
}

/* Each of a pass's first tiles fetches a part of the weights for the next pass, which follow these. */
INLINE const float *prefetch_start(const float *panel, Index depth, Index width, Index tile) {
    return tile * LANES < width ? panel + depth * width + tile * depth * LANES : panel;
}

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

/* out = the sum, over `taps`, of `run` floats from each row's pointer in `table` times the weights.
 *
 * The table has one tile's rows. Any more `rows` are whole tiles, each `x_advance` further on. */
typedef struct {
    const float **table;
    Index taps, run, x_stride, x_advance;
    const float *weights;
    Index weight_stride;
    const float *prefetched, *prefetch_end; /* what is still to be fetched of the next weights */
    float *out;
    Index out_stride, rows, columns;
    int adds_to_out, prefetches_finish;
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

/* A tile of sums in registers. Only the first `real_rows` are wanted, and `last` lanes of the last vector. */
#define SUMS_OF_A_TILE const int rows, const int vectors, Index real_rows, Index last, Floats sums[][VECTORS]

INLINE void add_rows(SUMS_OF_A_TILE, const float *x, Index stride) {
    UNROLL for (int i = 0; i < rows; i++, x += i < real_rows ? stride : 0) {
        KEEP_APART(x);
        UNROLL for (int j = 0; j < vectors; j++) sums[i][j] += load(x + j * LANES, COUNT(j));
    }
}

INLINE void store_rows(SUMS_OF_A_TILE, float *y, Index stride) {
    UNROLL for (int i = 0; i < rows; i++, y += stride) {
        KEEP_APART(y);
        if (i >= real_rows) return;
        UNROLL for (int j = 0; j < vectors; j++) store(y + j * LANES, COUNT(j), sums[i][j]);
    }
}

/* Whole vectors get code of their own, with no masks. */
#define FOR_ROWS(function, data, stride)                                              \
    if (last >= LANES) function(rows, vectors, real_rows, LANES, sums, data, stride); \
    else function(rows, vectors, real_rows, last, sums, data, stride)

/* For `real_rows` rows from the `first`. */
INLINE void finish_sums(
    const int rows, const int vectors, const Sums *s, Index first, Index real_rows, Floats sums[][VECTORS]
) {
    const Output *output = s->output;
    const Index last = s->columns - (vectors - 1) * LANES;
    float *out = s->out + first * s->out_stride;
    if (s->adds_to_out) {
        FOR_ROWS(add_rows, out, s->out_stride);
    }
    if (output) {
        if (output->scale || output->bias)
            UNROLL for (int j = 0; j < vectors; j++) {
                const Index column = s->column + j * LANES;
                const Floats scale = output->scale ? load(output->scale + column, COUNT(j)) : splat(1);
                const Floats bias = output->bias ? load(output->bias + column, COUNT(j)) : splat(-0.0f);
                UNROLL for (int i = 0; i < rows; i++) sums[i][j] = sums[i][j] * scale + bias;
            }
        if (output->addend) {
            const float *addend = output->addend + (s->row + first) * output->addend_stride + s->column;
            FOR_ROWS(add_rows, addend, output->addend_stride);
        }
        if (output->low > -INFINITY)
            EACH_SUM(rows, vectors) sums[i][j] = at_least(splat(output->low), sums[i][j]);
        if (output->high < INFINITY)
            EACH_SUM(rows, vectors) sums[i][j] = at_most(splat(output->high), sums[i][j]);
    }
    FOR_ROWS(store_rows, out, s->out_stride);
}

INLINE void prefetch_rows(const int rows, const int vectors, const float *x, Index stride) {
    UNROLL for (int i = 0; i < rows; i++, x += stride) {
        KEEP_APART(x);
        UNROLL for (int j = 0; j < vectors * LANES; j += LINE_FLOATS) __builtin_prefetch(x + j);
    }
}

/* Asks for the lines that a tile's sums will be added to and stored in, to arrive while it multiplies. */
INLINE void prefetch_finish(const int rows, const int vectors, const Sums *s, Index first) {
    prefetch_rows(rows, vectors, s->out + first * s->out_stride, s->out_stride);
    if (!s->output || !s->output->addend) return;
    const Index stride = s->output->addend_stride;
    prefetch_rows(rows, vectors, s->output->addend + (s->row + first) * stride + s->column, stride);
}

/* One tile, from row `first`. A tall one is two that share their weights. */
INLINE void multiply_tile(const int rows, const int vectors, Sums *s, Index first, Index start) {
    const Index x_stride = s->x_stride, weight_stride = s->weight_stride, end = start + s->run * x_stride;
    const float *weights = s->weights, *prefetched = weights;
    if (s->prefetched < s->prefetch_end) {
        prefetched = s->prefetched;
        s->prefetched += s->taps * s->run * LANES;
    }
    if (s->prefetches_finish) prefetch_finish(rows, vectors, s, first);
    Floats sums[TALL_ROWS][VECTORS];
    EACH_SUM(rows, vectors) sums[i][j] = (Floats){0};
    const float **table = s->table, **const table_end = table + s->taps * TABLE_ROW;
    do {
        const float *x[TILE_ROWS];
        UNROLL for (int i = 0; i < least(rows, TILE_ROWS); i++) x[i] = table[i];
        Index k = start, below = start + s->x_advance;
        do {
            if (rows > TILE_ROWS) KEEP_APART(below);
            if (LANES < 16 || rows > 2) __builtin_prefetch(prefetched, 0, 2);
            if (LANES == 16 && vectors > 1) /* a panel outgrows the first-level cache */
                EACH_SUM(1, vectors) __builtin_prefetch(weights + 8 * PANEL + j * LANES, 0, 3);
            EACH_SUM(rows, vectors)
                sums[i][j] += x[i % TILE_ROWS][i < TILE_ROWS ? k : below] * AT(weights + j * LANES);
            weights += weight_stride;
            prefetched += LANES;
            below += x_stride;
        } while ((k += x_stride) < end);
    } while ((table += TABLE_ROW) < table_end);
    finish_sums(rows, vectors, s, first, rows == 4 ? s->rows : rows, sums);
}

/* Each shape of tile has a function of its own, in which the compiler can give every sum a register. */
typedef void (*TileKernel)(Sums *s, Index first, Index start);

#define DEFINE_TILE(rows, vectors)                                                       \
    TIGHT_LOOPS static void tile_##rows##_##vectors(Sums *s, Index first, Index start) { \
        if (vectors <= (rows > TILE_ROWS ? VECTORS / 2 : VECTORS))                       \
            multiply_tile(rows, vectors, s, first, start);                               \
    }
#define DEFINE_TILES(rows) DEFINE_TILE(rows, 1) DEFINE_TILE(rows, 2) DEFINE_TILE(rows, 3) DEFINE_TILE(rows, 4)
#define TILES(rows) {tile_##rows##_1, tile_##rows##_2, tile_##rows##_3, tile_##rows##_4}
DEFINE_TILES(1) DEFINE_TILES(2) DEFINE_TILES(4) DEFINE_TILES(5) DEFINE_TILES(6) DEFINE_TILES(12)

static const TileKernel tile_kernels[TALL_ROWS + 1][4] = {
    [1] = TILES(1), TILES(2), TILES(4), TILES(4), TILES(5), TILES(6), [TALL_ROWS] = TILES(12),
};

INLINE void multiply(Sums *s) {
    const Index vectors = divide_up(s->columns, LANES);
    Index first = 0, start = 0;
    if (2 * vectors <= VECTORS)
        for (; first + TALL_ROWS <= s->rows; first += TALL_ROWS, start += 2 * s->x_advance)
            tile_kernels[TALL_ROWS][vectors - 1](s, first, start);
    for (; first < s->rows; first += TILE_ROWS, start += s->x_advance)
        tile_kernels[least(s->rows, TILE_ROWS)][vectors - 1](s, first, start);
}

/* Whole tiles, or one short tile. The last have five or four rows, so that none is nearly empty. */
INLINE Index next_rows(Index left) {
    const Index tiles = divide_up(left, TILE_ROWS), whole_tiles = tiles - (tiles * TILE_ROWS - left);
    return whole_tiles > 0 ? whole_tiles * TILE_ROWS : divide_up(left, tiles);
}

INLINE void point_at_rows(Sums *s, const float *x, Index stride) {
    UNROLL for (Index i = 0; i < TILE_ROWS; i++) s->table[i] = x + least(i, s->rows - 1) * stride;
    s->x_advance = TILE_ROWS * stride;
}

/* While its first tiles use these packed weights, they fetch the ones that follow. */
INLINE void start_pass(Sums *s, const float *weights, Index depth) {
    s->weights = weights;
    s->prefetched = weights + depth * s->weight_stride;
    s->prefetch_end = s->prefetched + depth * s->weight_stride;
}

INLINE Index rows_before_epilogue(const Map *epilogue, const Tile *finished) {
    return greatest((epilogue->tile_rows - finished->rows) / TALL_ROWS, 1) * TALL_ROWS;
}

/* Runs an epilogue on the rows that are `finished`, once they fill one of its tiles or are the last. */
INLINE void run_epilogue(Call *call, const Map *epilogue, Tile *finished, int is_last, char *scratch) {
    if (!epilogue->length || (finished->rows + TALL_ROWS <= epilogue->tile_rows && !is_last)) return;
    map_part(call, epilogue, *finished, scratch);
    finished->row += finished->rows;
    finished->rows = 0;
}

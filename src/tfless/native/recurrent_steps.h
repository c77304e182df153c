/* The steps of an LSTM or a GRU, on vectors of LANES floats. recurrent.h includes this file once for
 * each instruction set, with the macros defined that its last lines undefine. */

typedef float NAME(floats) __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int NAME(ints) __attribute__((vector_size(4 * LANES)));
#define Floats NAME(floats)
#define Ints NAME(ints)
#define AT(pointer) (*(Floats *)(pointer))
#define INLINE TARGET static inline __attribute__((always_inline))
#define PANEL (4 * LANES)

/* exp(x) - 1, which keeps tanh accurate near zero. NaN passes through. */
INLINE Floats NAME(expm1)(Floats x) {
    Floats limit = (Floats){0} + 87.0f;
    x = AT_MOST(limit, AT_LEAST(-limit, x));
    Floats shifted = x * 1.44269504f + 12582912.0f; /* the low bits now hold round(x / log 2) */
    Floats n = shifted - 12582912.0f;
    Floats r = x - n * 0.693359375f + n * 2.12194440e-4f; /* log 2, in two parts */
    Floats power = (Floats)(((Ints)shifted + 127) << 23);
    Floats square = r * r, tail = (r * (1.0f / 5040) + 1.0f / 720) * square + (r * (1.0f / 120) + 1.0f / 24);
    Floats series = (tail * square + (r * (1.0f / 6) + 0.5f)) * square + r;
    return power * series + (power - 1.0f);
}

INLINE Floats NAME(sigmoid)(Floats x) { return 1.0f / (NAME(expm1)(-x) + 2.0f); }

INLINE Floats NAME(tanh)(Floats x) {
    Floats grown = NAME(expm1)(x + x);
    return grown / (grown + 2.0f);
}

/* A product on `rows` rows and one panel, with all the sums in registers. */
INLINE void NAME(tile)(const int rows, const Product *p, size_t row, size_t panel, int backwards) {
    const float *left = p->left + row * p->left_stride, *weights = p->weights + panel * p->depth * PANEL;
    const float *start = p->start + row * p->start_stride + panel * PANEL;
    float *out = p->out + row * p->stride + panel * PANEL;
    Floats sums[TILE_ROWS][4];
    UNROLL for (int i = 0; i < rows; i++)
        UNROLL for (int j = 0; j < 4; j++) sums[i][j] = AT(start + i * p->start_stride + j * LANES);
    ptrdiff_t step = backwards ? -1 : 1, k = backwards ? p->depth - 1 : 0;
    for (size_t left_to_do = p->depth; left_to_do; left_to_do--, k += step)
        UNROLL for (int i = 0; i < rows; i++)
            UNROLL for (int j = 0; j < 4; j++)
                sums[i][j] += left[i * p->left_stride + k] * AT(weights + k * PANEL + j * LANES);
    UNROLL for (int i = 0; i < rows; i++)
        UNROLL for (int j = 0; j < 4; j++) AT(out + i * p->stride + j * LANES) = sums[i][j];
}

/* Going through the weights in alternate directions finds the last of them still in the cache. */
TARGET static void NAME(multiply)(const Product p, size_t rows, size_t columns, int backwards) {
    size_t panels = columns / PANEL;
    for (size_t n = 0; n < panels; n++) {
        size_t panel = backwards ? panels - 1 - n : n, row = 0;
        for (; rows - row >= TILE_ROWS; row += TILE_ROWS) NAME(tile)(TILE_ROWS, &p, row, panel, backwards);
#if TILE_ROWS > 4
        for (; rows - row >= 4; row += 4) NAME(tile)(4, &p, row, panel, backwards);
#endif
        for (; rows - row >= 2; row += 2) NAME(tile)(2, &p, row, panel, backwards);
        if (row < rows) NAME(tile)(1, &p, row, panel, backwards);
    }
}

/* Adds the share of the state to `gates`, except what a GRU has yet to reset, which goes to `spare`. */
INLINE void NAME(feed_back)(const Cell *cell, const Work *work, float *gates, int backwards) {
    size_t units = cell->units, columns = cell->columns, rows = work->rows;
    Product p = {gates, gates, work->h, cell->recurrent, columns, columns, units, cell->depth};
    if (cell->kind == GRU_RESET_AFTER)
        p.out = work->spare, p.start = cell->recurrent_bias, p.start_stride = 0;
    size_t done = cell->kind == GRU_RESET_BEFORE ? cell->candidate_column : columns;
    NAME(multiply)(p, rows, done, backwards);
    if (done == columns) return;
    for (size_t row = 0; row < rows; row++)
        for (size_t u = 0; u < units; u += LANES) {
            Floats reset = NAME(sigmoid)(AT(gates + row * columns + units + u));
            AT(work->spare + row * units + u) = reset * AT(work->h + row * units + u);
        }
    p.start = p.out = gates + done, p.left = work->spare, p.weights += done * cell->depth;
    NAME(multiply)(p, rows, columns - done, backwards);
}

/* Each activation has a loop of its own, so that the processor overlaps their long chains of latency. */
INLINE void NAME(squash)(float *x, size_t count, const int is_sigmoid) {
    for (float *end = x + count; x < end; x += LANES)
        AT(x) = is_sigmoid ? NAME(sigmoid)(AT(x)) : NAME(tanh)(AT(x));
}

/* These two leave one row's new h at the start of its gates. */
INLINE void NAME(lstm)(size_t units, float *gates, float *c, int advances) {
    float *forget = gates + units, *candidate = forget + units, *output = candidate + units;
    NAME(squash)(gates, 2 * units, 1);
    NAME(squash)(candidate, units, 0);
    NAME(squash)(output, units, 1);
    for (size_t u = 0; u < units; u += LANES) {
        Floats memory = AT(forget + u) * AT(c + u) + AT(gates + u) * AT(candidate + u);
        if (advances) AT(c + u) = memory;
        AT(gates + u) = AT(output + u) * NAME(tanh)(memory);
    }
}

INLINE void NAME(gru)(const Cell *cell, float *gates, const float *fed, const float *h) {
    size_t units = cell->units, last = cell->candidate_column;
    if (cell->kind == GRU_RESET_AFTER) {
        for (size_t u = 0; u < 2 * units; u += LANES)
            AT(gates + u) = NAME(sigmoid)(AT(gates + u) + AT(fed + u));
        for (size_t u = 0; u < units; u += LANES)
            AT(gates + last + u) += AT(gates + units + u) * AT(fed + last + u);
    } else {
        NAME(squash)(gates, units, 1);
    }
    for (size_t u = 0; u < units; u += LANES)
        AT(gates + u) = AT(gates + u) * AT(h + u) + (1.0f - AT(gates + u)) * NAME(tanh)(AT(gates + last + u));
}

/* One step for all the rows. `gates` holds the inputs' share of each gate. */
TARGET static void NAME(step)(const Cell *cell, const Work *work, float *gates, size_t time) {
    size_t units = cell->units, columns = cell->columns;
    NAME(feed_back)(cell, work, gates, time & 1);
    for (size_t row = 0; row < work->rows; row++, gates += columns) {
        size_t place = time * work->batch + row;
        int advances = !work->mask || work->mask[place];
        float *h = work->h + row * units;
        if (cell->kind == LSTM) NAME(lstm)(units, gates, work->c + row * units, advances);
        else NAME(gru)(cell, gates, work->spare + row * columns, h);
        if (advances) memcpy(h, gates, units * sizeof(float));
        if (work->y) memcpy(work->y + place * units, gates, units * sizeof(float));
    }
}

TARGET static void NAME(run)(const Cell *cell, const Work *work) {
    size_t rows = work->rows, columns = cell->columns, inputs = cell->inputs;
    /* With few rows, the inputs of several steps share one pass over their weights. */
    size_t stride = rows == work->batch && rows < STEP_ROWS ? STEP_ROWS / rows : 1;
    for (size_t time = 0; time < work->steps; time += stride) {
        size_t steps = work->steps - time < stride ? work->steps - time : stride;
        const float *x = work->x + time * work->batch * inputs;
        Product p = {work->gates, cell->bias, x, cell->kernel, columns, 0, inputs, inputs};
        NAME(multiply)(p, steps * rows, columns, 0);
        for (size_t i = 0; i < steps; i++) NAME(step)(cell, work, work->gates + i * rows * columns, time + i);
    }
}

#undef Floats
#undef Ints
#undef AT
#undef INLINE
#undef PANEL
#undef NAME
#undef TARGET
#undef LANES
#undef TILE_ROWS
#undef AT_MOST
#undef AT_LEAST

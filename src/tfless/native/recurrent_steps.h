/* The steps of an LSTM or a GRU, on vectors of LANES floats. recurrent.h includes this file once for
 * each instruction set, with NAME, TARGET, LANES and TILE_ROWS defined. */

typedef float NAME(floats) __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int NAME(ints) __attribute__((vector_size(4 * LANES)));
#define Floats NAME(floats)
#define Ints NAME(ints)
#define AT(pointer) (*(Floats *)(pointer))
#define INLINE TARGET static inline __attribute__((always_inline))
#define PANEL (4 * LANES)

INLINE Floats NAME(choose)(Ints mask, float chosen, Floats other) {
    return (Floats)((mask & (Ints)((Floats){0} + chosen)) | (~mask & (Ints)other));
}

/* exp(x) - 1, which keeps tanh accurate near zero. NaN passes through. */
INLINE Floats NAME(expm1)(Floats x) {
    x = NAME(choose)(x > 87.0f, 87.0f, NAME(choose)(x < -87.0f, -87.0f, x));
    Floats shifted = x * 1.44269504f + 12582912.0f; /* the low bits now hold round(x / log 2) */
    Floats n = shifted - 12582912.0f;
    Floats r = x - n * 0.693359375f + n * 2.12194440e-4f;
    Floats power = (Floats)(((Ints)shifted + 127) << 23);
    Floats series = ((r * (1.0f / 5040) + 1.0f / 720) * r + 1.0f / 120) * r + 1.0f / 24;
    series = ((series * r + 1.0f / 6) * r + 0.5f) * (r * r) + r;
    return power * series + (power - 1.0f);
}

INLINE Floats NAME(sigmoid)(Floats x) { return 1.0f / (NAME(expm1)(-x) + 2.0f); }

INLINE Floats NAME(tanh)(Floats x) {
    Floats grown = NAME(expm1)(x + x);
    return grown / (grown + 2.0f);
}

/* A product on `rows` rows and one panel, with all the sums in registers. */
INLINE void NAME(tile)(const int rows, const Product *p, size_t row, size_t panel) {
    const float *left = p->left + row * p->depth, *weights = p->weights + panel * p->depth * PANEL;
    const float *start = p->start + row * p->start_stride + panel * PANEL;
    float *out = p->out + row * p->out_stride + panel * PANEL;
    Floats sums[TILE_ROWS][4];
    UNROLL for (int i = 0; i < rows; i++)
        UNROLL for (int j = 0; j < 4; j++) sums[i][j] = AT(start + i * p->start_stride + j * LANES);
    for (size_t k = 0; k < p->depth; k++, weights += PANEL)
        UNROLL for (int i = 0; i < rows; i++)
            UNROLL for (int j = 0; j < 4; j++) sums[i][j] += left[i * p->depth + k] * AT(weights + j * LANES);
    UNROLL for (int i = 0; i < rows; i++)
        UNROLL for (int j = 0; j < 4; j++) AT(out + i * p->out_stride + j * LANES) = sums[i][j];
}

/* Going through the panels in alternate directions finds the last ones still in the cache. */
TARGET static void NAME(multiply)(const Product p, size_t rows, size_t columns, int backwards) {
    size_t panels = columns / PANEL;
    for (size_t n = 0; n < panels; n++) {
        size_t panel = backwards ? panels - 1 - n : n, row = 0;
        for (; rows - row >= TILE_ROWS; row += TILE_ROWS) NAME(tile)(TILE_ROWS, &p, row, panel);
#if TILE_ROWS > 4
        for (; rows - row >= 4; row += 4) NAME(tile)(4, &p, row, panel);
#endif
        for (; rows - row >= 2; row += 2) NAME(tile)(2, &p, row, panel);
        if (row < rows) NAME(tile)(1, &p, row, panel);
    }
}

/* One step for all the rows. `gates` holds the inputs' share of each gate. */
TARGET static void NAME(step)(const Cell *cell, const Work *work, float *gates, size_t time) {
    size_t units = cell->units, columns = cell->columns, rows = work->rows;
    float *h = work->h, *spare = work->spare;
    int backwards = time & 1;
    if (cell->kind == LSTM) {
        NAME(multiply)((Product){gates, columns, gates, columns, h, cell->recurrent, units}, rows, columns, backwards);
    } else if (cell->kind == GRU_RESET_AFTER) {
        Product product = {spare, columns, cell->recurrent_bias, 0, h, cell->recurrent, units};
        NAME(multiply)(product, rows, columns, backwards);
    } else {
        size_t first = cell->candidate_column;
        NAME(multiply)((Product){gates, columns, gates, columns, h, cell->recurrent, units}, rows, first, backwards);
        for (size_t row = 0; row < rows; row++)
            for (size_t u = 0; u < units; u += LANES)
                AT(spare + row * units + u) = NAME(sigmoid)(AT(gates + row * columns + units + u)) * AT(h + row * units + u);
        Product product = {gates + first, columns, gates + first, columns, spare, cell->recurrent + first * units, units};
        NAME(multiply)(product, rows, columns - first, backwards);
    }
    for (size_t row = 0; row < rows; row++) {
        size_t place = time * work->batch + row;
        int advances = !work->mask || work->mask[place];
        for (size_t u = 0; u < units; u += LANES) {
            const float *gate = gates + row * columns + u, *other = spare + row * columns + u;
            float *state = h + row * units + u;
            Floats next;
            if (cell->kind == LSTM) {
                float *memory = work->c + row * units + u;
                Floats kept = NAME(sigmoid)(AT(gate + units)) * AT(memory);
                Floats c = kept + NAME(sigmoid)(AT(gate)) * NAME(tanh)(AT(gate + 2 * units));
                next = NAME(sigmoid)(AT(gate + 3 * units)) * NAME(tanh)(c);
                if (advances) AT(memory) = c;
            } else {
                Floats update = AT(gate), candidate = AT(gate + cell->candidate_column);
                if (cell->kind == GRU_RESET_AFTER) {
                    update += AT(other);
                    candidate += NAME(sigmoid)(AT(gate + units) + AT(other + units)) * AT(other + cell->candidate_column);
                }
                update = NAME(sigmoid)(update);
                next = update * AT(state) + (1.0f - update) * NAME(tanh)(candidate);
            }
            if (advances) AT(state) = next;
            if (work->y) AT(work->y + place * units + u) = next;
        }
    }
}

TARGET static void NAME(run)(const Cell *cell, const Work *work) {
    size_t rows = work->rows, columns = cell->columns;
    /* With few rows, the inputs of several steps share one pass over their weights. */
    size_t stride = rows == work->batch && rows < STEP_ROWS ? STEP_ROWS / rows : 1;
    for (size_t time = 0; time < work->steps; time += stride) {
        size_t steps = work->steps - time < stride ? work->steps - time : stride;
        const float *x = work->x + time * work->batch * cell->inputs;
        NAME(multiply)((Product){work->gates, columns, cell->bias, 0, x, cell->kernel, cell->inputs}, steps * rows, columns, 0);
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

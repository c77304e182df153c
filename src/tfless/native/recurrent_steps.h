/* The steps of an LSTM or a GRU, on vectors of LANES floats. */

#define PANEL (4 * LANES)
#define TILE_ROWS (LANES == 16 ? 6 : LANES == 8 ? 3 : 4)

/* A product on `rows` rows and one panel, with all the sums in registers. */
INLINE void NAME(tile)(const int rows, const Product *p, ptrdiff_t row, size_t panel, int backwards) {
    const float *left = p->left + row * p->left_stride, *weights = p->weights + panel * p->depth * PANEL;
    const float *start = p->start + row * p->start_stride + panel * PANEL;
    float *out = p->out + row * p->stride + panel * PANEL;
    Floats sums[TILE_ROWS][4];
    UNROLL for (int i = 0; i < rows; i++)
        UNROLL for (int j = 0; j < 4; j++) sums[i][j] = AT(start + i * p->start_stride + j * LANES);
    ptrdiff_t step = backwards ? -1 : 1, k = backwards ? p->depth - 1 : 0;
    for (size_t left_to_do = p->depth; left_to_do; left_to_do--, k += step)
        if (rows == 2)
            UNROLL for (int j = 0; j < 4; j++) {
                Floats weight = AT(weights + k * PANEL + j * LANES);
                KEEP_IN_REGISTER(weight);
                UNROLL for (int i = 0; i < rows; i++) sums[i][j] += left[i * p->left_stride + k] * weight;
            }
        else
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
        /* A row alone has too few sums to keep the multipliers busy, so four rows go as two pairs. */
        for (; rows - row >= TILE_ROWS && (TILE_ROWS != 3 || rows - row != 4); row += TILE_ROWS)
            NAME(tile)(TILE_ROWS, &p, row, panel, backwards);
#if TILE_ROWS > 4
        for (; rows - row >= 4; row += 4) NAME(tile)(4, &p, row, panel, backwards);
#endif
        for (; rows - row >= 2; row += 2) NAME(tile)(2, &p, row, panel, backwards);
        if (row < rows) NAME(tile)(1, &p, row, panel, backwards);
    }
}

INLINE void NAME(squash)(float *x, size_t count, const int is_sigmoid) {
    for (; count >= PANEL; count -= PANEL, x += PANEL) {
        Floats four[4];
        UNROLL for (int v = 0; v < 4; v++) four[v] = AT(x + v * LANES);
        if (is_sigmoid) NAME(sigmoids)(4, four);
        else NAME(tanhs)(4, four);
        UNROLL for (int v = 0; v < 4; v++) AT(x + v * LANES) = four[v];
    }
    for (; count; count -= LANES, x += LANES) AT(x) = is_sigmoid ? NAME(sigmoid)(AT(x)) : NAME(tanh)(AT(x));
}

/* These two leave one row's new h at the start of its gates. */
INLINE void NAME(lstm)(size_t width, float *gates, float *c, int advances) {
    float *forget = gates + width, *candidate = forget + width, *output = candidate + width;
    NAME(squash)(gates, 2 * width, 1);
    NAME(squash)(candidate, width, 0);
    NAME(squash)(output, width, 1);
    for (size_t u = 0; u < width; u += LANES) {
        AT(gates + u) = AT(forget + u) * AT(c + u) + AT(gates + u) * AT(candidate + u);
        if (advances) AT(c + u) = AT(gates + u);
    }
    NAME(squash)(gates, width, 0);
    for (size_t u = 0; u < width; u += LANES) AT(gates + u) *= AT(output + u);
}

INLINE void NAME(gru)(const Cell *cell, float *gates, const float *fed, const float *h) {
    size_t width = cell->width, last = cell->candidate_column;
    if (cell->kind == GRU_RESET_AFTER) {
        for (size_t u = 0; u < 2 * width; u += LANES)
            AT(gates + u) = NAME(sigmoid)(AT(gates + u) + AT(fed + u));
        for (size_t u = 0; u < width; u += LANES)
            AT(gates + last + u) += AT(gates + width + u) * AT(fed + last + u);
    } else {
        NAME(squash)(gates, width, 1);
    }
    for (size_t u = 0; u < width; u += LANES)
        AT(gates + u) = AT(gates + u) * AT(h + u) + (1.0f - AT(gates + u)) * NAME(tanh)(AT(gates + last + u));
}

/* Adds the share of the state to `gates`, except what a GRU has yet to reset. */
INLINE void NAME(feed_back)(const Cell *cell, const Piece *p) {
    size_t columns = cell->columns;
    Product product = {p->gates, p->gates, p->h, p->recurrent, columns, columns, p->stride, cell->units};
    if (cell->kind == GRU_RESET_AFTER)
        product.out = p->spare, product.start = p->recurrent_bias, product.start_stride = 0;
    size_t wanted = cell->kind == GRU_RESET_BEFORE ? cell->candidate_column : columns;
    NAME(multiply)(product, p->rows, wanted, p->backwards);
}

INLINE void NAME(reset)(const Cell *cell, const Piece *p) {
    for (size_t row = 0; row < p->rows; row++)
        for (size_t u = 0; u < cell->width; u += LANES) {
            size_t at = row * p->stride + p->unit + u;
            AT(p->reset_h + at) =
                NAME(sigmoid)(AT(p->gates + row * cell->columns + cell->width + u)) * AT(p->h + at);
        }
}

INLINE void NAME(feed_back_reset)(const Cell *cell, const Piece *p) {
    size_t columns = cell->columns, first = cell->candidate_column;
    float *gates = p->gates + first;
    const float *weights = p->recurrent + first * cell->units;
    Product product = {gates, gates, p->reset_h, weights, columns, columns, p->stride, cell->units};
    NAME(multiply)(product, p->rows, columns - first, p->backwards);
}

INLINE void NAME(advance)(const Work *work, const Piece *p) {
    const Cell *cell = work->cell;
    size_t width = cell->width, real = cell->units - p->unit < width ? cell->units - p->unit : width;
    for (size_t row = 0; row < p->rows; row++) {
        size_t at = row * p->stride + p->unit, place = p->place + row;
        int advances = !work->mask || work->mask[place];
        float *gates = p->gates + row * cell->columns;
        if (cell->kind == LSTM) NAME(lstm)(width, gates, p->c + at, advances);
        else NAME(gru)(cell, gates, p->spare + row * cell->columns, p->h + at);
        for (size_t u = 0; u < width; u += LANES)
            AT(p->next_h + at + u) = AT((advances ? gates : p->h + at) + u);
        if (work->y) memcpy(work->y + place * cell->units + p->unit, gates, real * sizeof(float));
    }
}

TARGET static void NAME(run_piece)(const Work *work, size_t phase, size_t slab, size_t group) {
    const Cell *cell = work->cell;
    int is_halved = cell->kind == GRU_RESET_BEFORE;
    size_t time = phase >> is_halved, ahead = time % work->span, columns = cell->columns;
    size_t first = group * work->group_rows;
    size_t stride = cell->slabs * cell->width, held = work->group_rows * columns;
    size_t home = group * work->group_floats;
    float *gates = work->gates + home + slab * work->piece_floats;
    Piece p = {
        .rows = work->rows - first < work->group_rows ? work->rows - first : work->group_rows,
        .stride = stride,
        .unit = slab * cell->width,
        .place = time * work->batch + first,
        .backwards = time & 1,
        .h = work->h[time & 1] + home,
        .next_h = work->h[~time & 1] + home,
        .c = work->c + home,
        .reset_h = work->reset_h + home,
        .recurrent = cell->recurrent + slab * cell->units * columns,
        .recurrent_bias = cell->recurrent_bias + slab * columns,
        .gates = gates + ahead * held,
        .spare = gates + work->span * held,
    };
    if (phase & is_halved) {
        NAME(feed_back_reset)(cell, &p);
        NAME(advance)(work, &p);
        return;
    }
    if (ahead == 0) { /* the inputs of a span of steps share one pass over their weights */
        size_t inputs = cell->inputs,
               steps = work->steps - time < work->span ? work->steps - time : work->span;
        const float *x = work->x + (ptrdiff_t)time * work->x_step + (ptrdiff_t)first * work->x_row;
        const float *kernel = cell->kernel + slab * inputs * columns;
        Product product = {gates, cell->bias + slab * columns, x, kernel, columns, 0, work->x_row, inputs};
        NAME(multiply)(product, steps * p.rows, columns, 0);
    }
    NAME(feed_back)(cell, &p);
    if (is_halved) NAME(reset)(cell, &p);
    else NAME(advance)(work, &p);
}

TARGET static void NAME(task)(void *context, size_t phase, size_t number, int member) {
    const Work *work = context;
    if (!work->by_rows) NAME(run_piece)(work, phase, number / work->groups, number % work->groups);
    else
        for (phase = 0; phase < work->phases; phase++)
            for (size_t slab = 0; slab < work->cell->slabs; slab++)
                NAME(run_piece)(work, phase, slab, number);
}

#undef PANEL
#undef TILE_ROWS

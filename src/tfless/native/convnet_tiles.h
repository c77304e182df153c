/* A few pixels by a panel of channels: their sums, and the steps that finish them. */

#define VECTORS (LANES / 4) /* in a panel: as many as leave a tile's sums in registers */
#define PANEL (VECTORS * LANES)
#define EACH_SUM(rows, vectors)            \
    UNROLL for (int i = 0; i < (rows); i++) \
        UNROLL for (int j = 0; j < (vectors); j++)

INLINE Floats NAME(get)(const float *from, size_t count) {
    if (count >= LANES) return AT(from);
    return LOAD_FIRST(count, from);
}

INLINE void NAME(put)(float *to, size_t count, Floats x) {
    if (count >= LANES) AT(to) = x;
    else STORE_FIRST(count, to, x);
}

INLINE Floats NAME(clipped)(const Layer *layer, Floats x) {
    return AT_MOST(layer->high - (Floats){0}, AT_LEAST(layer->low - (Floats){0}, x));
}

INLINE Floats NAME(sloped)(Floats x, Floats slope) {
    return AT_LEAST((Floats){0}, x) + AT_MOST((Floats){0}, x) * slope;
}

/* exp(x) for x up to 0, and 0 where that would be subnormal. */
INLINE Floats NAME(decay)(Floats x) { return (Floats)((Ints)NAME(exp)(x) & ~(x < -87.0f)); }

INLINE Floats NAME(logistic)(Floats x) { return (Floats)((Ints)NAME(sigmoid)(x) & ~(x < -87.0f)); }

/* The normal distribution function, from the fit of erfc that fusion/accuracy.py describes. */
INLINE Floats NAME(normal)(Floats x) {
    static const float fit[] = {-0.82215223f, 1.48851587f, -1.13520398f, 0.27886807f, -0.18628806f,
                                0.09678418f,  0.37409196f, 1.00002368f,  -1.26551223f};
    Floats t = 1.0f / (AT_LEAST(-x, x) * 0.353553391f + 1.0f), series = 0.17087277f - (Floats){0};
    _Pragma("GCC unroll 9") for (int i = 0; i < 9; i++) series = series * t + fit[i];
    Floats tail = 0.5f * t * NAME(decay)(series - 0.5f * x * x);
    return CHOOSE(x < 0, tail, 1.0f - tail);
}

INLINE Floats NAME(bent)(int curve, Floats x) {
    switch (curve) {
    case TANH: return NAME(tanh)(x);
    case SWISH: return x * NAME(logistic)(x);
    case GELU: return x * NAME(normal)(x);
    case GELU_BY_TANH: return x * NAME(logistic)(x * (1.59576912f + 0.0713548163f * x * x));
    default: return NAME(logistic)(x);
    }
}

/* On `width` channels of some pixels, in place. */
TARGET static void NAME(bend)(const Layer *layer, float *y, size_t pixels, size_t width) {
    if (width == layer->y_stride) width *= pixels, pixels = 1;
    for (; pixels; pixels--, y += layer->y_stride)
        for (size_t c = 0; c < width; c += LANES)
            NAME(put)(y + c, width - c, NAME(bent)(layer->curve, NAME(get)(y + c, width - c)));
}

/* Everything after the bias and before the curve, for one vector. */
INLINE void NAME(finish)(const Layer *layer, size_t pixel, size_t channel, Floats x) {
    size_t count = layer->channels - channel;
    if (layer->addend) x += NAME(get)(layer->addend + pixel * layer->channels + channel, count);
    x = NAME(clipped)(layer, x);
    if (layer->slope) x = NAME(sloped)(x, AT(layer->slope + channel));
    NAME(put)(layer->y + pixel * layer->y_stride + channel, count, x);
}

/* Only a tile's last vector can be partial. */
#define COUNT(j) ((j) + 1 < vectors ? LANES : last)

INLINE void NAME(finish_tile)(const int rows, const int vectors, const Tile *t, Floats sums[TILE][VECTORS]) {
    const Layer *layer = t->finish;
    size_t last = t->width - (vectors - 1) * LANES, pixels = t->pixels, stride = t->out_stride;
    float *out = t->out;
    if (layer && layer->addend) {
        const float *addend = layer->addend + t->pixel * layer->channels + t->channel;
        EACH_SUM(rows, vectors)
            sums[i][j] += NAME(get)(addend + least(i, pixels - 1) * layer->channels + j * LANES, COUNT(j));
    }
    if (layer)
        EACH_SUM(rows, vectors) sums[i][j] = NAME(clipped)(layer, sums[i][j]);
    if (layer && layer->slope)
        EACH_SUM(rows, vectors)
            sums[i][j] = NAME(sloped)(sums[i][j], AT(layer->slope + t->channel + j * LANES));
    EACH_SUM(rows, vectors)
        if ((size_t)i < pixels) NAME(put)(out + i * stride + j * LANES, COUNT(j), sums[i][j]);
    if (layer && layer->curve) NAME(bend)(layer, out, pixels, t->width);
}

INLINE void NAME(product_tile)(const int rows, const int vectors, const Tile *t) {
    size_t last = t->width - (vectors - 1) * LANES, run = t->run;
    const float *weights = t->weights, *ahead = t->ahead;
    Floats sums[TILE][VECTORS];
    if (t->start_stride)
        EACH_SUM(rows, vectors)
            sums[i][j] =
                NAME(get)(t->start + least(i, t->pixels - 1) * t->start_stride + j * LANES, COUNT(j));
    else
        EACH_SUM(rows, vectors) sums[i][j] = AT(t->start + j * LANES);
    for (size_t tap = 0; tap < t->taps; tap++) {
        const float *x[TILE];
        UNROLL for (int i = 0; i < rows; i++) x[i] = t->table[tap * TABLE_ROW + i];
        for (size_t k = 0; k < run; k++, weights += vectors * LANES, ahead += LANES) {
            __builtin_prefetch(ahead, 0, 2);
            EACH_SUM(rows, vectors) sums[i][j] += x[i][k] * AT(weights + j * LANES);
        }
    }
    NAME(finish_tile)(rows, vectors, t, sums);
}

INLINE void NAME(depthwise_tile)(const int rows, const int vectors, const Tile *t) {
    size_t last = t->width - (vectors - 1) * LANES;
    const float *weights = t->weights;
    Floats sums[TILE][VECTORS];
    EACH_SUM(rows, vectors) sums[i][j] = AT(t->start + j * LANES);
    for (size_t tap = 0; tap < t->taps; tap++, weights += vectors * LANES)
        EACH_SUM(rows, vectors) {
            const float *x = t->table[tap * TABLE_ROW + i] + t->channel + j * LANES;
            sums[i][j] += NAME(get)(x, COUNT(j)) * AT(weights + j * LANES);
        }
    NAME(finish_tile)(rows, vectors, t, sums);
}

#define FOR_ITS_WIDTH(function, rows, t)                 \
    switch (((t)->width - 1) / LANES) {                  \
    case 0: function(rows, 1, t); break;                 \
    case 1: function(rows, 2, t); break;                 \
    case 2:                                              \
        if (VECTORS > 2) function(rows, VECTORS - 1, t); \
        break;                                           \
    default:                                             \
        if (VECTORS > 2) function(rows, VECTORS, t);     \
    }

TARGET static __attribute__((noinline)) void NAME(multiply)(const Tile *t) {
    if (t->pixels == TILE) FOR_ITS_WIDTH(NAME(product_tile), TILE, t)
    else if (t->pixels > 1) FOR_ITS_WIDTH(NAME(product_tile), TILE - 1, t)
    else FOR_ITS_WIDTH(NAME(product_tile), 1, t)
}

TARGET static __attribute__((noinline)) void NAME(multiply_by_channel)(const Tile *t) {
    FOR_ITS_WIDTH(NAME(depthwise_tile), TILE, t)
}

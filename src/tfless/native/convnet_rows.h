/* The layers that look at all of a pixel's channels at once. */

typedef double NAME(doubles) __attribute__((vector_size(8 * LANES)));
#define Doubles NAME(doubles)
#define WIDENED(x) __builtin_convertvector(x, Doubles)

/* The first `count` lanes of x, and `rest` in the others. */
INLINE Floats NAME(first)(size_t count, Floats x, float rest) {
    if (count >= LANES) return x;
    Ints lanes = {0};
    for (int lane = 0; lane < LANES; lane++) lanes[lane] = lane;
    return CHOOSE(lanes < (int)count, x, rest - (Floats){0});
}

INLINE double NAME(total)(const Doubles *sums, size_t count) {
    double total = 0;
    for (size_t lane = 0; lane < least(count, LANES); lane++) total += (*sums)[lane];
    return total;
}

/* y = exp(x - the largest x). Gives their sum, which is NaN if any x was. */
INLINE float NAME(shares)(const float *x, float *y, size_t count) {
    Floats largests = x[0] - (Floats){0};
    for (size_t c = 0; c < count; c += LANES)
        largests = AT_LEAST(largests, NAME(first)(count - c, NAME(get)(x + c, count - c), x[0]));
    float largest = x[0];
    for (size_t lane = 0; lane < least(count, LANES); lane++)
        largest = largests[lane] > largest ? largests[lane] : largest;
    Doubles sums = {0};
    for (size_t c = 0; c < count; c += LANES) {
        Floats shares = NAME(decay)(NAME(first)(count - c, NAME(get)(x + c, count - c) - largest, -100));
        NAME(put)(y + c, count - c, shares);
        sums += WIDENED(shares);
    }
    return NAME(total)(&sums, count);
}

TARGET static void NAME(softmax)(const Layer *layer, size_t first, size_t stop) {
    const size_t channels = layer->channels;
    for (size_t pixel = first; pixel < stop; pixel++) {
        float *y = layer->y + pixel * layer->y_stride;
        float total = NAME(shares)(layer->x + pixel * channels, y, channels);
        for (size_t c = 0; c < channels; c += LANES)
            NAME(put)(y + c, channels - c, NAME(get)(y + c, channels - c) / total);
    }
}

TARGET static void NAME(norm)(const Layer *shared, size_t first, size_t stop) {
    const Layer layer = *shared;
    const size_t channels = layer.channels;
    for (size_t pixel = first; pixel < stop; pixel++) {
        const float *x = layer.x + pixel * channels;
        Doubles sums = {0}, squares = {0};
        for (size_t c = 0; c < channels; c += LANES) sums += WIDENED(NAME(get)(x + c, channels - c));
        float mean = NAME(total)(&sums, channels) / channels;
        for (size_t c = 0; c < channels; c += LANES) {
            Floats centred = NAME(first)(channels - c, NAME(get)(x + c, channels - c) - mean, 0);
            squares += WIDENED(centred * centred);
        }
        float gain = 1 / sqrtf(NAME(total)(&squares, channels) / channels + layer.epsilon);
        for (size_t c = 0; c < channels; c += LANES) {
            Floats scaled = (NAME(get)(x + c, channels - c) - mean) * gain;
            scaled *= NAME(get)(layer.factor + c, channels - c);
            NAME(finish)(&layer, pixel, c, scaled + AT(layer.bias + c));
        }
    }
    if (layer.curve) NAME(bend)(shared, layer.y + first * layer.y_stride, stop - first, channels);
}

#undef Doubles
#undef WIDENED

/* The layers of convnet.h, on vectors of LANES floats. */

#include "convnet_tiles.h"
#include "convnet_taps.h"

/* While the first tiles pass over `size` weights, they fetch as many again from just beyond them. */
INLINE const float *NAME(ahead)(const float *weights, size_t size, size_t depth, size_t tile) {
    return tile * depth * LANES < size ? weights + size + tile * depth * LANES : weights;
}

INLINE void NAME(point_at_rows)(Tile *t, const float *x, size_t stride) {
    UNROLL for (size_t i = 0; i < TILE; i++) t->table[i] = x + least(i, t->pixels - 1) * stride;
}

TARGET static void NAME(product)(
    const Layer *layer, size_t first, size_t stop, size_t channel, float *scratch
) {
    const Axis down = layer->rows, across = layer->columns;
    size_t row_depth = across.size * layer->depth, depth = down.size * row_depth;
    size_t width = least(layer->channels - channel, PANEL), padded = (width + LANES - 1) / LANES * LANES;
    int is_plain = depth == layer->depth && down.stride * across.stride == 1 &&
                   down.before + across.before == 0 && down.inputs == down.outputs &&
                   across.inputs == across.outputs;
    size_t span = depth <= DEEPEST ? depth : is_plain ? DEEPEST : row_depth;
    Tile t = {(const float **)scratch, 1, .out_stride = layer->y_stride, .width = width, .channel = channel};
    for (size_t done = 0; done < depth; done += span) {
        size_t part = t.run = least(span, depth - done), top = done / row_depth;
        size_t bottom = (done + part) / row_depth;
        Cursor at = cursor_at(first, down.outputs, across.outputs);
        t.weights = layer->weights + channel * depth + done * padded;
        t.finish = done + part == depth ? layer : NULL;
        t.start_stride = done ? layer->y_stride : 0;
        for (size_t pixel = first, number = 0; pixel < stop; pixel += t.pixels, number++) {
            t.pixel = pixel, t.pixels = tile_size(stop - pixel);
            t.out = layer->y + pixel * layer->y_stride + channel;
            t.start = done ? t.out : layer->bias + channel;
            t.ahead = NAME(ahead)(t.weights, part * padded, part, number);
            if (is_plain) NAME(point_at_rows)(&t, layer->x + pixel * depth + done, depth);
            else NAME(find_taps)(layer, &at, &t, top, bottom, 1);
            NAME(multiply)(&t);
        }
    }
}

/* A sum of `x * 0` is NaN if any x was not finite. */
INLINE void NAME(report)(const Layer *layer, Floats zeros) {
    for (int lane = 0; lane < LANES; lane++)
        if (zeros[lane] != 0) *layer->met_non_finite = 1;
}

INLINE Floats NAME(pool)(const Layer *layer, const Tile *t, Floats zeros) {
    for (size_t i = 0; i < t->pixels; i++) {
        const float **taps = t->table + i;
        size_t count = 0;
        for (size_t tap = 0; layer->kind == MEAN_POOL && tap < t->taps; tap++)
            count += taps[tap * TABLE_ROW] != layer->blank;
        for (size_t c = 0; c < layer->channels; c += LANES) {
            Floats total = AT(layer->blank), largest = total;
            for (size_t tap = 0; tap < t->taps; tap++) {
                Floats x = NAME(get)(taps[tap * TABLE_ROW] + c, layer->channels - c);
                largest = AT_LEAST(largest, x);
                total += x * (float)(layer->kind == MEAN_POOL);
            }
            Floats pooled = largest;
            if (layer->kind == MEAN_POOL) pooled = total / (float)(count + !count);
            else zeros += total * 0;
            NAME(finish)(layer, t->pixel + i, c, pooled + AT(layer->bias + c));
        }
    }
    if (layer->curve) NAME(bend)(layer, layer->y + t->pixel * layer->y_stride, t->pixels, layer->channels);
    return zeros;
}

/* The layers in which each channel keeps to itself. */
TARGET static void NAME(slide)(const Layer *layer, size_t first, size_t stop, float *scratch) {
    Cursor at = cursor_at(first, layer->rows.outputs, layer->columns.outputs);
    Tile t = {(const float **)scratch, .out_stride = layer->y_stride, .finish = layer};
    Floats zeros = {0};
    for (t.pixel = first; t.pixel < stop; t.pixel += t.pixels) {
        t.pixels = least(stop - t.pixel, TILE);
        NAME(find_taps)(layer, &at, &t, 0, layer->rows.size, 0);
        if (layer->kind != DEPTHWISE) zeros = NAME(pool)(layer, &t, zeros);
        else
            for (t.channel = 0; t.channel < layer->channels; t.channel += PANEL) {
                t.width = least(layer->channels - t.channel, PANEL);
                t.weights = layer->weights + t.channel * t.taps, t.start = layer->bias + t.channel;
                t.out = layer->y + t.pixel * layer->y_stride + t.channel;
                NAME(multiply_by_channel)(&t);
            }
    }
    NAME(report)(layer, zeros);
}

/* Sums of short stretches are added up, which loses less than one long sum. */
TARGET static void NAME(global_mean)(const Layer *layer, size_t sample, size_t channel) {
    size_t pixels = layer->rows.inputs * layer->columns.inputs,
           stop = least(channel + PANEL, layer->channels);
    for (size_t c = channel; c < stop; c += LANES) {
        const float *x = layer->x + sample * pixels * layer->depth + c;
        Floats total = {0};
        for (size_t start = 0; start < pixels; start += 128) {
            Floats part = {0};
            for (size_t i = start; i < least(start + 128, pixels); i++)
                part += NAME(get)(x + i * layer->depth, stop - c);
            total += part;
        }
        NAME(finish)(layer, sample, c, total / (float)pixels + AT(layer->bias + c));
    }
    if (layer->curve) NAME(bend)(layer, layer->y + sample * layer->y_stride + channel, 1, stop - channel);
}

TARGET static void NAME(map)(const Layer *shared, size_t first, size_t stop) {
    const Layer layer = *shared; /* no store can change a copy, so its fields stay in registers */
    size_t pixels = layer.rows.outputs * layer.columns.outputs, sample = first / pixels,
           place = first % pixels;
    for (size_t pixel = first; pixel < stop; pixel++) {
        size_t factors = sample * layer.factor_strides.sample + place * layer.factor_strides.pixel;
        for (size_t c = 0; c < layer.channels; c += LANES) {
            Floats x = NAME(get)(layer.x + pixel * layer.channels + c, layer.channels - c);
            if (layer.factor) x *= NAME(get)(layer.factor + factors + c, layer.channels - c);
            NAME(finish)(&layer, pixel, c, x + AT(layer.bias + c));
        }
        if (++place == pixels) place = 0, sample++;
    }
    if (layer.curve) NAME(bend)(shared, layer.y + first * layer.y_stride, stop - first, layer.channels);
}

static void NAME(copy)(const Layer *layer, size_t first, size_t stop) {
    for (size_t pixel = first; pixel < stop; pixel++)
        memcpy(layer->y + pixel * layer->y_stride, layer->x + pixel * layer->depth, 4 * layer->channels);
}

#include "convnet_rows.h"
#include "convnet_attention.h"
#include "convnet_winograd.h"

TARGET static void NAME(task)(void *context, size_t phase, size_t number, int member) {
    const Layer *layer = context;
    float *scratch = layer->scratch + member * layer->scratch_size;
    size_t first = number % layer->blocks * layer->block, stop = least(first + layer->block, layer->units);
    size_t group = number / layer->blocks, panels = (layer->channels + PANEL - 1) / PANEL;
    size_t low = panels * group / layer->groups * PANEL, high = panels * (group + 1) / layer->groups * PANEL;
    switch (layer->kind) {
    case PRODUCT:
        for (size_t channel = low; channel < high; channel += PANEL)
            NAME(product)(layer, first, stop, channel, scratch);
        break;
    case GLOBAL_MEAN:
        for (size_t sample = first; sample < stop; sample++)
            for (size_t channel = low; channel < high; channel += PANEL)
                NAME(global_mean)(layer, sample, channel);
        break;
    case WINOGRAD: NAME(winograd)(layer, first, stop - first, low, high, scratch); break;
    case MAP: NAME(map)(layer, first, stop); break;
    case SOFTMAX: NAME(softmax)(layer, first, stop); break;
    case NORM: NAME(norm)(layer, first, stop); break;
    case ATTENTION: NAME(attend)(layer, group, first, stop, scratch); break;
    case COPY: NAME(copy)(layer, first, stop); break;
    default: NAME(slide)(layer, first, stop, scratch);
    }
}

#undef VECTORS
#undef PANEL
#undef EACH_SUM
#undef Longs
#undef COUNT
#undef FOR_ITS_WIDTH

/* Attention, a tile of queries at a time, so that the scores never leave the cache. */

#define PADDED(size) (((size) + LANES - 1) / LANES * LANES)

/* Lays a matrix out as a product's weights are. Its entry [row, column] is at row * down + column * across. */
INLINE void NAME(lay_in_panels)(
    const float *matrix, size_t rows, size_t down, size_t columns, size_t across, float *panels
) {
    for (size_t start = 0; start < columns; start += PANEL) {
        size_t width = least(columns - start, PANEL), padded = PADDED(width);
        for (size_t row = 0; row < rows; row++, panels += padded) {
            const float *from = matrix + row * down + start * across;
            AT(panels + padded - LANES) = (Floats){0};
            for (size_t column = 0; column < width; column++) panels[column] = from[column * across];
        }
    }
}

/* The tile's rows times all the panels of a matrix. */
INLINE void NAME(times_panels)(Tile *t, const float *panels, size_t rows, size_t columns, float *out) {
    for (size_t start = 0; start < columns; start += PANEL) {
        t->run = rows, t->width = least(columns - start, PANEL);
        t->weights = t->ahead = panels + start * rows, t->out = out + start;
        NAME(multiply)(t);
    }
}

/* Turns one query's products into weights, in place, and gives what they are yet to be divided by. */
INLINE float NAME(weigh)(const Layer *layer, float *scores, const float *mask, const float *factor) {
    const size_t keys = layer->columns.inputs;
    const Floats hidden = layer->hidden - (Floats){0};
    for (size_t c = 0; c < keys; c += LANES) {
        Floats x = NAME(get)(scores + c, keys - c) * layer->scale;
        if (mask) {
            Floats masks = NAME(get)(mask + c, keys - c);
            if (layer->hides) x = CHOOSE(masks != 0, x, hidden);
            else x += masks;
        }
        AT(scores + c) = x;
    }
    float total = NAME(shares)(scores, scores, keys);
    for (size_t c = 0; factor && c < keys; c += LANES) AT(scores + c) *= NAME(get)(factor + c, keys - c);
    return total;
}

TARGET static void NAME(attend)(const Layer *layer, size_t group, size_t first, size_t stop, float *scratch) {
    const size_t heads = layer->rows.inputs, sample = group / heads, head = group % heads;
    const size_t keys = layer->columns.inputs, depth = layer->depth, channels = layer->channels;
    const size_t first_key = sample * keys * heads + head, score_stride = PADDED(keys) + SKEW;
    float *key_panels = scratch, *value_panels = key_panels + depth * PADDED(keys);
    float *scores = value_panels + keys * PADDED(channels), totals[TILE];
    NAME(lay_in_panels)(layer->keys + first_key * depth, depth, 1, keys, heads * depth, key_panels);
    NAME(lay_in_panels)(
        layer->values + first_key * channels, keys, heads * channels, channels, 1, value_panels
    );

    const float *table[TILE];
    Tile t = {table, 1, .start = layer->blank};
    Floats zeros = {0};
    for (size_t query = first; query < stop; query += t.pixels) {
        size_t place = (sample * layer->columns.outputs + query) * heads + head;
        float *y = layer->y + place * layer->y_stride;
        t.pixels = tile_size(stop - query), t.out_stride = score_stride;
        NAME(point_at_rows)(&t, layer->x + place * depth, heads * depth);
        NAME(times_panels)(&t, key_panels, depth, keys, scores);
        for (size_t i = 0; i < t.pixels; i++)
            totals[i] = NAME(weigh)(
                layer, scores + i * score_stride,
                row_of(layer->addend, layer->addend_strides, sample, head, query + i),
                row_of(layer->factor, layer->factor_strides, sample, head, query + i)
            );
        t.out_stride = heads * layer->y_stride;
        NAME(point_at_rows)(&t, scores, score_stride);
        NAME(times_panels)(&t, value_panels, keys, channels, y);
        for (size_t i = 0; i < t.pixels; i++, y += t.out_stride)
            for (size_t c = 0; c < channels; c += LANES) {
                Floats mean = NAME(get)(y + c, channels - c) / totals[i];
                NAME(put)(y + c, channels - c, mean);
                zeros += mean * 0;
            }
    }
    NAME(report)(layer, zeros);
}

#undef PADDED

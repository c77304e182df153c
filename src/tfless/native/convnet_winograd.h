/* A 3 by 3 convolution by Winograd's F(2, 3): 16 multiplications for a square of four outputs, not 36.
 *
 * Larger squares would save more, but their rounding errors grow, and reach an output from inputs that lie
 * outside its window. Infinities can cancel to NaN here, so they are reported. */

/* The 4 by 4 patches under `count` squares, as 16 planes of [count, depth]. */
INLINE void NAME(transform_inputs)(const Layer *layer, Cursor at, size_t count, float *planes, size_t plane) {
    const Axis down = layer->rows, across = layer->columns;
    const size_t depth = layer->depth;
    for (; count; count--, planes += depth, advance(&at, (down.outputs + 1) / 2, (across.outputs + 1) / 2)) {
        const float *taps[4][4];
        EACH_SUM(4, 4) {
            ptrdiff_t y = 2 * at.row + i - down.before, x = 2 * at.column + j - across.before;
            int is_inside = y >= 0 && y < down.inputs && x >= 0 && x < across.inputs;
            taps[i][j] = is_inside ? layer->x + ((at.sample * down.inputs + y) * across.inputs + x) * depth
                                   : layer->blank;
        }
        for (size_t c = 0; c < depth; c += LANES) {
            Floats d[4][4];
            UNROLL for (int j = 0; j < 4; j++) {
                Floats a = NAME(get)(taps[0][j] + c, depth - c), b = NAME(get)(taps[1][j] + c, depth - c);
                Floats e = NAME(get)(taps[2][j] + c, depth - c), f = NAME(get)(taps[3][j] + c, depth - c);
                d[0][j] = a - e, d[1][j] = b + e, d[2][j] = e - b, d[3][j] = b - f;
            }
            UNROLL for (int i = 0; i < 4; i++) {
                Floats row[4] = {d[i][0] - d[i][2], d[i][1] + d[i][2], d[i][2] - d[i][1], d[i][1] - d[i][3]};
                UNROLL for (int j = 0; j < 4; j++)
                    NAME(put)(planes + (4 * i + j) * plane + c, depth - c, row[j]);
            }
        }
    }
}

/* Each square has 16 panels of `sums`. */
INLINE void NAME(transform_outputs)(
    const Layer *shared, Cursor at, size_t count, const float *sums, size_t channel
) {
    const Layer layer = *shared;
    const ptrdiff_t rows = layer.rows.outputs, columns = layer.columns.outputs;
    size_t width = least(layer.channels - channel, PANEL);
    Floats zeros = {0};
    for (; count; count--, sums += 16 * PANEL + SKEW, advance(&at, (rows + 1) / 2, (columns + 1) / 2)) {
        size_t corner = (at.sample * rows + 2 * at.row) * columns + 2 * at.column;
        int tall = least(rows - 2 * at.row, 2), wide = least(columns - 2 * at.column, 2);
        for (size_t c = 0; c < width; c += LANES) {
            Floats m[2][4];
            UNROLL for (int j = 0; j < 4; j++) {
                const float *top = sums + j * PANEL + c;
                m[0][j] = AT(top) + AT(top + 4 * PANEL) + AT(top + 8 * PANEL);
                m[1][j] = AT(top + 4 * PANEL) - AT(top + 8 * PANEL) - AT(top + 12 * PANEL);
            }
            EACH_SUM(2, 2)
                if (i < tall && j < wide) {
                    Floats y = j ? m[i][1] - m[i][2] - m[i][3] : m[i][0] + m[i][1] + m[i][2];
                    zeros += y * 0;
                    NAME(finish)(
                        &layer, corner + i * columns + j, channel + c, y + AT(layer.bias + channel + c)
                    );
                }
        }
        for (int i = 0; layer.curve && i < tall; i++)
            NAME(bend)(shared, layer.y + (corner + i * columns) * layer.y_stride + channel, wide, width);
    }
    NAME(report)(shared, zeros);
}

TARGET static void NAME(winograd)(
    const Layer *layer, size_t first, size_t count, size_t low, size_t high, float *planes
) {
    size_t depth = layer->depth, plane = (count * depth + SKEW - 1) / SKEW * SKEW + SKEW;
    Cursor at = cursor_at(first, (layer->rows.outputs + 1) / 2, (layer->columns.outputs + 1) / 2);
    float *sums = planes + 16 * plane;
    const float *table[TABLE_ROW];
    NAME(transform_inputs)(layer, at, count, planes, plane);
    for (size_t channel = low; channel < high; channel += PANEL) {
        size_t width = (least(layer->channels - channel, PANEL) + LANES - 1) / LANES * LANES;
        Tile t = {table, 1, depth, .start = layer->blank, .out_stride = 16 * PANEL + SKEW, .width = width};
        for (size_t place = 0; place < 16; place++) {
            t.weights = layer->weights + (16 * channel + place * width) * depth;
            for (size_t square = 0, number = 0; square < count; square += t.pixels, number++) {
                t.pixels = tile_size(count - square);
                t.out = sums + square * t.out_stride + place * PANEL;
                t.ahead = NAME(ahead)(t.weights, depth * width, depth, number);
                NAME(point_at_rows)(&t, planes + place * plane + square * depth, depth);
                NAME(multiply)(&t);
            }
        }
        NAME(transform_outputs)(layer, at, count, sums, channel);
    }
}

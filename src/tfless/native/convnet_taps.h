/* Finding the inputs under a tile's windows, as a table of pointers. */

typedef int64_t NAME(longs) __attribute__((vector_size(4 * LANES), aligned(8), may_alias));
#define Longs NAME(longs)

/* The usual case of `find_taps`: the pixels are in one row, and their windows within the picture. */
INLINE int NAME(find_inner_taps)(
    const Layer *layer, Cursor *at, Tile *t, ptrdiff_t first, ptrdiff_t stop, int joins
) {
    const Axis *down = &layer->rows, *across = &layer->columns;
    ptrdiff_t top = at->row * down->stride - down->before,
              left = at->column * across->stride - across->before;
    ptrdiff_t right = left + (TILE - 1) * across->stride + (across->size - 1) * across->dilation;
    if (top < 0 || top + (stop - 1) * down->dilation >= down->inputs || left < 0 || right >= across->inputs ||
        at->column + TILE >= across->outputs)
        return 0;
    const ptrdiff_t depth = layer->depth, columns = joins ? 1 : across->size;
    const ptrdiff_t next_row = down->dilation * across->inputs * depth,
                    next_column = across->dilation * depth;
    const float *corner = layer->x + ((at->sample * down->inputs + top) * across->inputs + left) * depth;
    Longs spread;
    UNROLL for (int i = 0; i < LANES / 2; i++) spread[i] = i;
    for (size_t i = 0; i < TABLE_ROW; i += LANES / 2, spread += LANES / 2) {
        Longs corners = (intptr_t)corner + spread * (ptrdiff_t)(across->stride * depth * sizeof(float));
        const float **entry = t->table + i;
        for (ptrdiff_t row = first; row < stop; row++)
            for (ptrdiff_t column = 0; column < columns; column++, entry += TABLE_ROW)
                *(Longs *)entry =
                    corners + (ptrdiff_t)((row * next_row + column * next_column) * sizeof(float));
    }
    t->taps = (stop - first) * columns, t->run = joins ? across->size * depth : depth;
    at->column += t->pixels;
    return 1;
}

/* Points the table at each tap of the tile's pixels, in the window's rows from `first` to `stop`.
 * Where allowed, and the windows' columns are all there and adjacent, a row of them is one long tap. */
INLINE void NAME(find_taps)(
    const Layer *layer, Cursor *at, Tile *t, ptrdiff_t first, ptrdiff_t stop, int may_join
) {
    int joins = may_join && layer->columns.dilation == 1;
    if (NAME(find_inner_taps)(layer, at, t, first, stop, joins)) return;
    const Axis down = layer->rows, across = layer->columns;
    const ptrdiff_t pixel_bytes = layer->depth * sizeof(float);
    int64_t tops[TABLE_ROW], lefts[TABLE_ROW], corners[TABLE_ROW];
    Cursor here = *at;
    UNROLL for (size_t i = 0; i < TABLE_ROW; i++) {
        if (i < t->pixels) here = *at, advance(at, down.outputs, across.outputs);
        tops[i] = here.row * down.stride - down.before,
        lefts[i] = here.column * across.stride - across.before;
        corners[i] = (intptr_t)layer->x +
                     ((here.sample * down.inputs + tops[i]) * across.inputs + lefts[i]) * pixel_bytes;
        joins &= lefts[i] >= 0 && lefts[i] + across.size <= across.inputs;
    }
    ptrdiff_t columns = joins ? 1 : across.size;
    t->taps = (stop - first) * columns, t->run = joins ? across.size * layer->depth : layer->depth;
    for (size_t i = 0; i < TABLE_ROW; i += LANES / 2) {
        const float **entry = t->table + i;
        for (ptrdiff_t dy = first * down.dilation; dy < stop * down.dilation; dy += down.dilation)
            for (ptrdiff_t dx = 0; dx < columns * across.dilation;
                 dx += across.dilation, entry += TABLE_ROW) {
                Longs y = *(Longs *)(tops + i) + dy, x = *(Longs *)(lefts + i) + dx;
                Longs outside = (y | x | (down.inputs - 1 - y) | (across.inputs - 1 - x)) < 0;
                Longs address = *(Longs *)(corners + i) + (dy * across.inputs + dx) * pixel_bytes;
                *(Longs *)entry = (address & ~outside) | ((intptr_t)layer->blank & outside);
            }
    }
}

/* Finding the inputs under the windows of a few pixels, as a table of pointers.
 *
 * A line is one row of a window, in one of its planes. Where a line's taps are adjacent in memory and all
 * inside the input, they may be joined into one long tap. */

#pragma once

#include "sums.h"

typedef int64_t Addresses __attribute__((vector_size(4 * LANES), aligned(8), may_alias));
enum { ADDRESSES = LANES / 2 };

typedef struct {
    Index sample, plane, row, column;
} Pixel;

typedef struct {
    const Window *window;
    const float *x;
    Index depth, first_line, stop_line;
    int may_join;
} Taps;

INLINE Pixel pixel_at(Index position, Index planes, Index rows, Index columns) {
    Index line = position / columns, plane = line / rows;
    return (Pixel){plane / planes, plane % planes, line % rows, position % columns};
}

INLINE void advance(Pixel *at, Index planes, Index rows, Index columns) {
    if (++at->column < columns) return;
    at->column = 0;
    if (++at->row < rows) return;
    at->row = 0;
    if (++at->plane < planes) return;
    at->plane = 0;
    at->sample++;
}

/* How far one of a window's lines lies behind and below its first. */
typedef struct {
    Index number, back, down;
} WindowLine;

INLINE WindowLine line_at(const Window *window, Index number) {
    const Index plane = number < window->rows.size ? 0 : number / window->rows.size;
    const Index row = number - plane * window->rows.size;
    return (WindowLine){number, plane * window->planes.dilation, row * window->rows.dilation};
}

INLINE void next_line(const Window *window, WindowLine *line) {
    line->number++;
    line->down += window->rows.dilation;
    if (line->down < window->rows.size * window->rows.dilation) return;
    line->down = 0;
    line->back += window->planes.dilation;
}

#define EACH_LINE(line, taps)                                                                            \
    for (WindowLine line = line_at((taps)->window, (taps)->first_line); line.number < (taps)->stop_line; \
         next_line((taps)->window, &line))

INLINE Index window_start(const Span *span, Index position) { return position * span->stride - span->before; }

INLINE int is_inside(const Span *span, Index first, Index last) {
    return window_start(span, first) >= 0 &&
           window_start(span, last) + (span->size - 1) * span->dilation < span->inputs;
}

/* The usual case: whole tiles of pixels that are in one row, with their windows wholly inside the input. */
INLINE int find_inner_taps(const Taps *taps, Pixel *at, Sums *s) {
    const Window *window = taps->window;
    const Span *back = &window->planes, *down = &window->rows, *across = &window->columns;
    if (s->rows < TILE_ROWS || at->column + TILE_ROWS > across->outputs ||
        !is_inside(down, at->row, at->row) || !is_inside(across, at->column, at->column + TILE_ROWS - 1) ||
        !is_inside(back, at->plane, at->plane))
        return 0;
    const Index most = least(s->rows, across->outputs - at->column);
    s->rows = TILE_ROWS;
    while (s->rows + TILE_ROWS <= most && is_inside(across, at->column, at->column + s->rows + TILE_ROWS - 1))
        s->rows += TILE_ROWS;

    const Index pixel_bytes = window->pitch * sizeof(float), columns = taps->may_join ? 1 : across->size;
    const Index next_column = across->dilation * pixel_bytes;
    const Index front = at->sample * back->inputs + window_start(back, at->plane);
    const Index top = front * down->inputs + window_start(down, at->row);
    const Index corner =
        (intptr_t)taps->x + (top * across->inputs + window_start(across, at->column)) * pixel_bytes;
    Addresses numbers;
    UNROLL for (int i = 0; i < ADDRESSES; i++) numbers[i] = i;
    for (int i = 0; i < TILE_ROWS; i += ADDRESSES, numbers += ADDRESSES) {
        Addresses corners = corner + numbers * (across->stride * pixel_bytes);
        const float **entry = s->table + i;
        EACH_LINE(line, taps) {
            const Index offset = (line.back * down->inputs + line.down) * across->inputs * pixel_bytes;
            for (Index column = 0; column < columns; column++, entry += TABLE_ROW)
                *(Addresses *)entry = corners + (offset + column * next_column);
        }
    }
    s->taps = (taps->stop_line - taps->first_line) * columns;
    s->run = taps->may_join ? across->size * taps->depth : taps->depth;
    s->x_advance = TILE_ROWS * across->stride * window->pitch;
    at->column += s->rows - 1;
    advance(at, back->outputs, down->outputs, across->outputs);
    return 1;
}

/* Fills the table for the next `s->rows` pixels or for fewer, and moves `at` past them. */
INLINE void find_taps(const Taps *taps, Pixel *at, Sums *s) {
    if (find_inner_taps(taps, at, s)) return;
    s->rows = least(s->rows, TILE_ROWS);
    const Window *window = taps->window;
    const Span back = window->planes, down = window->rows, across = window->columns;
    const Index pixel_bytes = window->pitch * sizeof(float);
    int64_t fronts[TABLE_ROW], tops[TABLE_ROW], lefts[TABLE_ROW], corners[TABLE_ROW];
    int joins = taps->may_join;
    Pixel here = *at;
    UNROLL for (int i = 0; i < TABLE_ROW; i++) {
        if (i < s->rows) {
            here = *at;
            advance(at, back.outputs, down.outputs, across.outputs);
        }
        fronts[i] = window_start(&back, here.plane);
        tops[i] = window_start(&down, here.row);
        lefts[i] = window_start(&across, here.column);
        Index line = (here.sample * back.inputs + fronts[i]) * down.inputs + tops[i];
        corners[i] = (intptr_t)taps->x + (line * across.inputs + lefts[i]) * pixel_bytes;
        joins &= is_inside(&across, here.column, here.column);
    }
    const Index columns = joins ? 1 : across.size;
    s->taps = (taps->stop_line - taps->first_line) * columns;
    s->run = joins ? across.size * taps->depth : taps->depth;
    for (int i = 0; i < TILE_ROWS; i += ADDRESSES) {
        const float **entry = s->table + i;
        EACH_LINE(line, taps) {
            const Index dz = line.back, dy = line.down;
            Addresses z = *(Addresses *)(fronts + i) + dz, y = *(Addresses *)(tops + i) + dy;
            /* Negative if a coordinate is outside the input. Such a tap points at the blank. */
            Addresses margins = z | y | (back.inputs - 1 - z) | (down.inputs - 1 - y);
            Addresses starts =
                *(Addresses *)(corners + i) + (dz * down.inputs + dy) * across.inputs * pixel_bytes;
            for (Index dx = 0; dx < columns * across.dilation; dx += across.dilation, entry += TABLE_ROW) {
                Addresses x = *(Addresses *)(lefts + i) + dx;
                Addresses is_outside = (margins | x | (across.inputs - 1 - x)) < 0;
                *(Addresses *)entry =
                    ((starts + dx * pixel_bytes) & ~is_outside) | ((intptr_t)window->blank & is_outside);
            }
        }
    }
}

INLINE Pixel output_pixel(const Window *window, Index position) {
    return pixel_at(position, window->planes.outputs, window->rows.outputs, window->columns.outputs);
}

/* A map's registers, and loading and storing them a tile at a time. */

#pragma once

#include "operands.h"

/* A value for each element of the tile. Strides are in bytes, and 0 where the value repeats.
 * The data are in the register's home in scratch memory, or else still in the tensor that was loaded. */
typedef struct {
    char *data;
    Index row_stride, vector_stride;
} Register;

typedef struct {
    Index row, rows, column, columns;
} Tile;

INLINE Index vector_bytes(int holds_integers) { return LANES * (holds_integers ? 8 : 4); }

INLINE Register at_home(char *home, int holds_integers, Index vectors) {
    Index bytes = vector_bytes(holds_integers);
    return (Register){home, vectors * bytes, vectors > 1 ? bytes : 0};
}

/* A way down a tile's rows in an operand, by stretches of rows that are evenly spaced. */
typedef struct {
    char *data;
    Index rows, row_bytes; /* of this stretch */
    Index row, stop;
    Index stretches_left; /* before an axis further out must move */
    char *origin;
} Walk;

INLINE void find_stretch(Walk *walk, const Operand *operand) {
    const Axes *axes = &operand->rows;
    walk->data = walk->origin + offset_of(axes, walk->row) * item_size(operand->type);
    walk->rows = walk->stop - walk->row;
    if (axes->count == 1) return;
    const Index size = axes->sizes[axes->count - 1], outer = axes->sizes[axes->count - 2];
    const int is_whole = walk->row % size == 0;
    walk->stretches_left = is_whole && walk->rows > size ? outer - 1 - walk->row / size % outer : 0;
    walk->rows = least(walk->rows, size - walk->row % size);
}

INLINE Walk start_walk(const Call *call, const Operand *operand, Tile tile) {
    const Index item = item_size(operand->type);
    Walk walk = {
        .row_bytes = operand->rows.strides[operand->rows.count - 1] * item,
        .row = tile.row,
        .stop = tile.row + tile.rows,
        .origin = (char *)address(call, operand->place) + tile.column * operand->column_stride * item,
    };
    find_stretch(&walk, operand);
    return walk;
}

/* Gives whether there is one. Most need no division to be found. */
INLINE int next_stretch(Walk *walk, const Operand *operand) {
    walk->row += walk->rows;
    if (walk->row == walk->stop) return 0;
    if (walk->stretches_left) {
        walk->stretches_left--;
        walk->data += operand->rows.strides[operand->rows.count - 2] * item_size(operand->type);
        walk->rows = least(walk->rows, walk->stop - walk->row);
    } else {
        find_stretch(walk, operand);
    }
    return 1;
}

INLINE int is_one_plain_stretch(const Operand *operand, const Walk *walk, Tile tile) {
    return operand->type == FLOAT32 && operand->column_stride == 1 && walk->rows == tile.rows;
}

/* Whether the whole vectors that cover the tile lie within the buffer. Spare lanes may hold anything. */
INLINE int has_whole_vectors(const Operand *operand, const Walk *walk, Tile tile) {
    const Index first = tile.column + (walk->data - walk->origin) / 4;
    const Index furthest = first + greatest((tile.rows - 1) * walk->row_bytes / 4, 0);
    return furthest + round_up(tile.columns, LANES) <= operand->readable;
}

static void
load_tile(const Call *call, const Operand *operand, const Tile *place, char *home, Register *loaded) {
    const Tile tile = *place;
    Walk walk = start_walk(call, operand, tile);
    if (is_one_plain_stretch(operand, &walk, tile) && has_whole_vectors(operand, &walk, tile)) {
        *loaded = (Register){walk.data, walk.row_bytes, vector_bytes(0)};
        return;
    }
    const Type type = operand->type;
    const Index stride = operand->column_stride, next_row = walk.row_bytes;
    const Index columns = stride ? tile.columns : 1;
    *loaded = at_home(home, is_integer(type), divide_up(columns, LANES));
    const Index home_row = loaded->row_stride;
    if (next_row == 0 && walk.rows == tile.rows) {
        walk.rows = 1;
        walk.stop = walk.row + 1;
        loaded->row_stride = 0;
    }
    do {
        const char *from = walk.data;
        if (type == FLOAT32 && next_row == sizeof(float) && least(walk.rows, columns) >= LANES / 2)
            read_transposed((float *)home, home_row / 4, (const float *)from, stride, walk.rows, columns);
        else if (type == FLOAT32 && columns == 1)
            for (Index i = 0; i < walk.rows; i++)
                *(Ints *)(home + i * home_row) = (Ints){0} + (int32_t)*(Word *)(from + i * next_row);
        else if (type == FLOAT32 && stride != 1 && columns < walk.rows)
            copy_down_columns(
                (Word *)home, home_row / 4, 1, (const Word *)from, next_row / 4, stride, walk.rows, columns
            );
        else
            for (Index i = 0; i < walk.rows; i++) {
                char *to = home + i * home_row;
                read_run(to, from + i * next_row, type, stride, columns);
                if (columns == 1) spread_first(to, is_integer(type));
            }
        home += walk.rows * home_row;
    } while (next_stretch(&walk, operand));
}

static void store_tile(const Call *call, const Operand *operand, const Tile *place, const Register *stored) {
    const Tile tile = *place;
    Register value = *stored;
    const Type type = operand->type;
    const Index stride = operand->column_stride;
    /* A value that repeats along the row has only one vector. */
    const Index run = value.vector_stride ? tile.columns : LANES;
    const int is_one_short_run = type == FLOAT32 && tile.columns <= LANES;
    Walk walk = start_walk(call, operand, tile);
    do {
        char *to = walk.data;
        const char *from = value.data;
        if (is_one_short_run && tile.columns > 1 && stride == 1)
            for (Index i = 0; i < walk.rows; i++, to += walk.row_bytes, from += value.row_stride)
                store((float *)to, tile.columns, AT(from));
        else if (is_one_short_run)
            copy_down_columns(
                (Word *)to, walk.row_bytes / 4, stride, (const Word *)from, value.row_stride / 4, 1,
                walk.rows, tile.columns
            );
        else
            for (Index i = 0; i < walk.rows; i++, to += walk.row_bytes, from += value.row_stride)
                for (Index done = 0; done < tile.columns; done += run)
                    write_run(
                        to + done * stride * item_size(type), from, type, stride,
                        least(run, tile.columns - done)
                    );
        value.data += walk.rows * value.row_stride;
    } while (next_stretch(&walk, operand));
}

static void
load_narrow(const Call *call, const Operand *operand, const Tile *place, char *home, Register *loaded) {
    const Tile tile = {place->row, place->rows, 0, 1};
    const Type type = operand->type;
    Walk walk = start_walk(call, operand, tile);
    do {
        char *to = home + (walk.row - tile.row) * vector_bytes(is_integer(type)) / LANES;
        read_run(to, walk.data, type, walk.row_bytes / item_size(type), walk.rows);
    } while (next_stretch(&walk, operand));
    *loaded = at_home(home, is_integer(type), divide_up(tile.rows, LANES));
}

static void store_narrow(const Call *call, const Operand *operand, const Tile *place, const Register *value) {
    const Tile tile = {place->row, place->rows, 0, 1};
    const Type type = operand->type;
    Walk walk = start_walk(call, operand, tile);
    do {
        const char *from = value->data + (walk.row - tile.row) * vector_bytes(is_integer(type)) / LANES;
        write_run(walk.data, from, type, walk.row_bytes / item_size(type), walk.rows);
    } while (next_stretch(&walk, operand));
}

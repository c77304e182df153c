/* The map block: an interpreter whose every instruction is a tight loop over a tile in the cache. */

#pragma once

#include "combining.h"
#include "operands.h"
#include "special.h"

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

/* How many rows, from this one on, are evenly spaced. */
INLINE Index even_rows(const Axes *rows, Index row) {
    if (rows->count == 1) return INT64_MAX;
    Index size = rows->sizes[rows->count - 1];
    return size - row % size;
}

INLINE char *start_of(const Call *call, const Operand *operand, Index row, Index column) {
    Index offset = offset_of(&operand->rows, row) + column * operand->column_stride;
    return (char *)address(call, operand->place) + offset * item_size(operand->type);
}

INLINE Index row_bytes(const Operand *operand) {
    return operand->rows.strides[operand->rows.count - 1] * item_size(operand->type);
}

/* Whether this part of a tensor can serve as a register, with no copy. */
INLINE int is_usable_in_place(const Operand *operand, Tile tile) {
    return operand->type == FLOAT32 && operand->column_stride == 1 && tile.columns % LANES == 0 &&
           even_rows(&operand->rows, tile.row) >= tile.rows;
}

INLINE Register in_place(const Call *call, const Operand *operand, Tile tile) {
    return (Register){start_of(call, operand, tile.row, tile.column), row_bytes(operand), vector_bytes(0)};
}

static Register load_tile(const Call *call, const Operand *operand, Tile tile, char *home) {
    if (is_usable_in_place(operand, tile)) return in_place(call, operand, tile);
    const Type type = operand->type;
    const Index stride = operand->column_stride, next_row = row_bytes(operand);
    const Index columns = stride ? tile.columns : 1;
    Register loaded = at_home(home, is_integer(type), divide_up(columns, LANES));
    if (next_row == 0 && even_rows(&operand->rows, tile.row) >= tile.rows) {
        tile.rows = 1;
        loaded.row_stride = 0;
    }
    for (Index row = tile.row, left = tile.rows; left;) {
        Index rows = least(left, even_rows(&operand->rows, row));
        const char *from = start_of(call, operand, row, tile.column);
        if (type == FLOAT32 && next_row == sizeof(float) && least(rows, columns) >= LANES / 2)
            read_transposed((float *)home, loaded.row_stride / 4, (const float *)from, stride, rows, columns);
        else if (type == FLOAT32 && columns == 1)
            for (Index i = 0; i < rows; i++)
                *(Ints *)(home + i * loaded.row_stride) = (Ints){0} + (int32_t)*(Word *)(from + i * next_row);
        else
            for (Index i = 0; i < rows; i++) {
                char *to = home + i * loaded.row_stride;
                read_run(to, from + i * next_row, type, stride, columns);
                if (columns == 1) spread_first(to, is_integer(type));
            }
        home += rows * loaded.row_stride;
        row += rows;
        left -= rows;
    }
    return loaded;
}

static void store_tile(const Call *call, const Operand *operand, Tile tile, Register value) {
    const Type type = operand->type;
    const Index stride = operand->column_stride, next_row = row_bytes(operand);
    /* A value that repeats along the row has only one vector. */
    const Index run = value.vector_stride ? tile.columns : LANES;
    for (Index row = tile.row, left = tile.rows; left;) {
        Index rows = least(left, even_rows(&operand->rows, row));
        char *to = start_of(call, operand, row, tile.column);
        for (Index i = 0; i < rows; i++, to += next_row, value.data += value.row_stride)
            for (Index done = 0; done < tile.columns; done += run)
                write_run(
                    to + done * stride * item_size(type), value.data, type, stride,
                    least(run, tile.columns - done)
                );
        row += rows;
        left -= rows;
    }
}

/* What one instruction works on. Inputs that it does not have repeat its first. */
typedef struct {
    Register result;
    const Register *inputs[3];
    Index rows, vectors;
} Work;

INLINE int is_one_run(Register value, Index vectors) {
    return value.row_stride == vectors * value.vector_stride;
}

/* Copies the work into locals, as one long row if it can be. */
#define FOR_EACH_VECTOR(arity, ...)                                                                \
    Register result = work->result, x = *work->inputs[0];                                          \
    Register y = arity > 1 ? *work->inputs[1] : x, z = arity > 2 ? *work->inputs[2] : x;           \
    Index rows = work->rows, vectors = work->vectors;                                              \
    if (vectors == 1) {                                                                            \
        result.vector_stride = result.row_stride;                                                  \
        x.vector_stride = x.row_stride;                                                            \
        y.vector_stride = y.row_stride;                                                            \
        z.vector_stride = z.row_stride;                                                            \
    }                                                                                              \
    if (is_one_run(result, vectors) & is_one_run(x, vectors) & is_one_run(y, vectors) &            \
        is_one_run(z, vectors)) {                                                                  \
        vectors *= rows;                                                                           \
        rows = 1;                                                                                  \
    }                                                                                              \
    for (Index row = 0; row < rows; row++) {                                                       \
        char *out = result.data + row * result.row_stride;                                         \
        const char *first = x.data + row * x.row_stride;                                           \
        const char *second = y.data + row * y.row_stride;                                          \
        const char *third = z.data + row * z.row_stride;                                           \
        for (Index left = vectors; left; left--) {                                                 \
            __VA_ARGS__;                                                                           \
            out += result.vector_stride;                                                           \
            first += x.vector_stride;                                                              \
            second += y.vector_stride;                                                             \
            third += z.vector_stride;                                                              \
        }                                                                                          \
    }

#define DEFINE_ON_VECTORS(name, arity, value)                                                      \
    static void apply_##name(const Work *work) {                                                   \
        FOR_EACH_VECTOR(arity, {                                                                   \
            __attribute__((unused)) Floats a = AT(first), b = AT(second), c = AT(third);           \
            AT(out) = value;                                                                       \
        })                                                                                         \
    }

#define DEFINE_ON_LANES(name, arity, Result, First, Others, value)                                 \
    static void apply_##name(const Work *work) {                                                   \
        FOR_EACH_VECTOR(arity, {                                                                   \
            Result values[LANES];                                                                  \
            EACH_LANE {                                                                            \
                First a = ((const First *)first)[lane];                                            \
                __attribute__((unused)) Others b = arity > 1 ? ((const Others *)second)[lane] : 0; \
                __attribute__((unused)) Others c = arity > 2 ? ((const Others *)third)[lane] : 0;  \
                values[lane] = value;                                                              \
            }                                                                                      \
            memcpy(out, values, sizeof values);                                                    \
        })                                                                                         \
    }

VECTOR_OPERATIONS(DEFINE_ON_VECTORS)
LANE_OPERATIONS(DEFINE_ON_LANES)

#define AS_ENTRY(name, ...) [OP_##name] = apply_##name,
static void (*const operations[OPERATION_COUNT])(const Work *) = {
    VECTOR_OPERATIONS(AS_ENTRY) LANE_OPERATIONS(AS_ENTRY)
};

INLINE Register combine_rows(const Combiner combiner, Register x, Tile tile, char *home) {
    for (Index row = 0; row < tile.rows; row++) {
        const float *values = (const float *)(x.data + row * x.row_stride);
        AT(home + row * vector_bytes(0)) = combine_row(combiner, values, x.vector_stride / 4, tile.columns);
    }
    return at_home(home, 0, 1);
}

/* Each element's position in the whole map, counted row by row. */
static Register count_positions(const Map *map, Tile tile, char *home) {
    Index *positions = (Index *)home, padded = round_up(tile.columns, LANES);
    for (Index row = 0; row < tile.rows; row++)
        for (Index column = 0; column < padded; column++)
            *positions++ = (tile.row + row) * map->columns + tile.column + column;
    return (Register){home, padded * sizeof(Index), vector_bytes(1)};
}

static void require_nonzero(Call *call, Register x, Tile tile) {
    for (Index row = 0; row < tile.rows; row++)
        for (Index column = 0; column < tile.columns; column++) {
            const char *vector = x.data + row * x.row_stride + column / LANES * x.vector_stride;
            if (((const Index *)vector)[column % LANES] == 0) call->outcome = DECLINED;
        }
}

static void map_one_tile(Call *call, const Map *map, const Tile wide, char *scratch) {
    const Tile narrow = {wide.row, wide.rows, 0, 1};
    const Instruction *end = map->instructions + map->length;
    Register registers[MOST_REGISTERS];
    for (const Instruction *now = map->instructions; now < end; now++) {
        const Tile tile = now->is_narrow ? narrow : wide;
        char *home = scratch + now->result * map->register_bytes;
        Register *result = registers + now->result;
        const Register *x = registers + now->inputs[0];
        switch (now->opcode) {
        case OP_load: *result = load_tile(call, now->operand, tile, home); break;
        case OP_store: store_tile(call, now->operand, tile, *x); break;
        case OP_float_constant:
            *(Ints *)home = (Ints){0} + (int32_t)now->bits;
            *result = (Register){home, 0, 0};
            break;
        case OP_integer_constant:
            EACH_LANE((Index *)home)[lane] = now->bits;
            *result = (Register){home, 0, 0};
            break;
        case OP_position: *result = count_positions(map, tile, home); break;
        case OP_require_nonzero: require_nonzero(call, *x, tile); break;
        case OP_row_sum: *result = combine_rows(SUM, *x, wide, home); break;
        case OP_row_maximum: *result = combine_rows(MAXIMUM, *x, wide, home); break;
        case OP_row_minimum: *result = combine_rows(MINIMUM, *x, wide, home); break;
        default: {
            const Instruction *next = now + 1;
            Index vectors = divide_up(tile.columns, LANES);
            int stores_at_once = next < end && next->opcode == OP_store && next->inputs[0] == now->result &&
                                 next->is_narrow == now->is_narrow && is_usable_in_place(next->operand, tile);
            Work work = {
                at_home(home, now->gives_integers, vectors),
                {x, registers + now->inputs[1], registers + now->inputs[2]},
                tile.rows,
                vectors,
            };
            if (stores_at_once) work.result = in_place(call, next->operand, tile);
            operations[now->opcode](&work);
            *result = work.result;
            now += stores_at_once;
        }
        }
    }
}

/* Runs the map on any part of its elements. */
static void map_part(Call *call, const Map *map, Tile part, char *scratch) {
    for (Index row = 0; row < part.rows; row += map->tile_rows)
        for (Index column = 0; column < part.columns; column += map->tile_columns) {
            Tile tile = {
                part.row + row, least(map->tile_rows, part.rows - row),
                part.column + column, least(map->tile_columns, part.columns - column),
            };
            map_one_tile(call, map, tile, scratch);
        }
}

static void map_task(void *context, size_t phase, size_t number, int thread) {
    Call *call = context;
    const Map *map = call->step->details;
    Index across = divide_up(map->columns, map->tile_columns);
    Index tiles = across * divide_up(map->rows, map->tile_rows), tasks = call->step->tasks;
    Index share = divide_up(tiles, tasks);
    for (Index i = number * share; i < least(tiles, (number + 1) * share); i++) {
        Index row = i / across * map->tile_rows, column = i % across * map->tile_columns;
        Tile tile = {
            row, least(map->tile_rows, map->rows - row),
            column, least(map->tile_columns, map->columns - column),
        };
        map_one_tile(call, map, tile, scratch_of(call, thread));
    }
}

static void run_map(Call *call) {
    const Map *map = call->step->details;
    if (call->step->threads > 1) run_tasks(call, map_task);
    else map_part(call, map, (Tile){0, map->rows, 0, map->columns}, call->scratch);
}

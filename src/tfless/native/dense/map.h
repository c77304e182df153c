/* The map block: an interpreter whose every instruction is a tight loop over a tile in the cache. */

#pragma once

#include "combining.h"
#include "special.h"
#include "tiles.h"

/* What one instruction works on. Inputs that it does not have repeat its first. */
typedef struct {
    const Register *result, *inputs[3];
    Index rows, vectors;
} Work;

INLINE int is_one_run(Register value, Index vectors) {
    return value.row_stride == vectors * value.vector_stride;
}

INLINE Register transposed(Register x) { return (Register){x.data, x.vector_stride, x.row_stride}; }

/* Copies the work into locals, as one long row if it can be, and otherwise with its longer side as the rows.
 * The body has `left` vectors of a row before it. */
#define FOR_EACH_ROW(arity, ...)                                                                   \
    Register result = *work->result, x = *work->inputs[0];                                         \
    Register y = arity > 1 ? *work->inputs[1] : x, z = arity > 2 ? *work->inputs[2] : x;           \
    Index rows = work->rows, vectors = work->vectors;                                              \
    if (is_one_run(result, vectors) & is_one_run(x, vectors) & is_one_run(y, vectors) &            \
        is_one_run(z, vectors)) {                                                                  \
        vectors *= rows;                                                                           \
        rows = 1;                                                                                  \
    } else if (rows > vectors) {                                                                   \
        rows = work->vectors, vectors = work->rows;                                                \
        result = transposed(result), x = transposed(x), y = transposed(y), z = transposed(z);      \
    }                                                                                              \
    for (Index row = 0; row < rows; row++) {                                                       \
        char *out = result.data + row * result.row_stride;                                         \
        const char *first = x.data + row * x.row_stride;                                           \
        const char *second = y.data + row * y.row_stride;                                          \
        const char *third = z.data + row * z.row_stride;                                           \
        Index left = vectors;                                                                      \
        __VA_ARGS__                                                                                \
    }

#define NEXT_INPUTS first += x.vector_stride, second += y.vector_stride, third += z.vector_stride

#define APPLY_TO_VECTORS(count, value)                                                             \
    for (; left >= count; left -= count) {                                                         \
        Floats values[count];                                                                      \
        UNROLL for (int i = 0; i < count; i++, NEXT_INPUTS) {                                      \
            __attribute__((unused)) Floats a = AT(first), b = AT(second), c = AT(third);           \
            values[i] = value;                                                                     \
        }                                                                                          \
        UNROLL for (int i = 0; i < count; i++, out += result.vector_stride) AT(out) = values[i];   \
    }

#define DEFINE_ON_VECTORS(name, arity, together, value)                                                     \
    INTERLEAVED static void apply_##name(const Work *work) {                                                \
        FOR_EACH_ROW(arity, if (together > 1) APPLY_TO_VECTORS(together, value) APPLY_TO_VECTORS(1, value)) \
    }

#define DEFINE_ON_LANES(name, arity, Result, First, Others, value)                                 \
    static void apply_##name(const Work *work) {                                                   \
        FOR_EACH_ROW(arity, for (; left; left--, out += result.vector_stride, NEXT_INPUTS) {       \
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
    float *totals = (float *)home;
    for (Index row = 0; row < tile.rows; row += LANES) {
        const Index count = least(tile.rows - row, LANES);
        Floats parts[LANES], results = {0};
        for (int i = 0; i < count; i++) {
            const float *values = (const float *)(x.data + (row + i) * x.row_stride);
            parts[i] = combine_vectors(combiner, values, x.vector_stride / 4, tile.columns);
            if (count < LANES)
                results = choose(LANE_NUMBERS == i, combine_lanes(combiner, parts[i]), results);
        }
        AT(totals + row) = count < LANES ? results : combine_each(combiner, parts);
    }
    return at_home(home, 0, divide_up(tile.rows, LANES));
}

/* From a narrow register to a wide one, with a vector for each row. */
INLINE Register spread_rows(Register x, Index rows, int holds_integers, char *home) {
    for (Index row = 0; row < rows; row++)
        if (holds_integers) EACH_LANE((Index *)home)[row * LANES + lane] = ((const Index *)x.data)[row];
        else ((Ints *)home)[row] = (Ints){0} + (int32_t)((const Word *)x.data)[row];
    return at_home(home, holds_integers, 1);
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
    const Instruction *end = map->instructions + map->length;
    Register registers[MOST_REGISTERS];
    for (const Instruction *now = map->instructions; now < end; now++) {
        const Index rows = now->is_narrow ? 1 : wide.rows;
        const Index columns = now->is_narrow ? wide.rows : wide.columns;
        char *home = scratch + now->result * map->register_bytes;
        Register *result = registers + now->result;
        const Register *x = registers + now->inputs[0];
        switch (now->opcode) {
        case OP_load:
            if (now->is_narrow) load_narrow(call, now->operand, &wide, home, result);
            else load_tile(call, now->operand, &wide, home, result);
            break;
        case OP_store:
            if (now->is_narrow) store_narrow(call, now->operand, &wide, x);
            else store_tile(call, now->operand, &wide, x);
            break;
        case OP_spread: *result = spread_rows(*x, wide.rows, now->gives_integers, home); break;
        case OP_float_constant:
            *(Ints *)home = (Ints){0} + (int32_t)now->bits;
            *result = (Register){home, 0, 0};
            break;
        case OP_integer_constant:
            EACH_LANE((Index *)home)[lane] = now->bits;
            *result = (Register){home, 0, 0};
            break;
        case OP_position: *result = count_positions(map, wide, home); break;
        case OP_require_nonzero: require_nonzero(call, *x, (Tile){0, rows, 0, columns}); break;
        case OP_row_sum: *result = combine_rows(SUM, *x, wide, home); break;
        case OP_row_maximum: *result = combine_rows(MAXIMUM, *x, wide, home); break;
        case OP_row_minimum: *result = combine_rows(MINIMUM, *x, wide, home); break;
        default: {
            const Index vectors = divide_up(columns, LANES);
            *result = at_home(home, now->gives_integers, vectors);
            /* A result that is stored next is computed straight into its tensor. */
            const Instruction *next = now + 1;
            int is_stored = next < end && next->opcode == OP_store && next->inputs[0] == now->result &&
                            !now->is_narrow && columns % LANES == 0;
            if (is_stored) {
                const Walk walk = start_walk(call, next->operand, wide);
                is_stored = is_one_plain_stretch(next->operand, &walk, wide);
                if (is_stored) *result = (Register){walk.data, walk.row_bytes, vector_bytes(0)};
            }
            const Work work = {
                result, {x, registers + now->inputs[1], registers + now->inputs[2]}, rows, vectors
            };
            operations[now->opcode](&work);
            now += is_stored;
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

static void map_rows(Call *call, Index first, Index stop, char *scratch) {
    const Map *map = call->step->details;
    map_part(call, map, (Tile){first, stop - first, 0, map->columns}, scratch);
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
    else map_rows(call, 0, map->rows, call->scratch);
}

/* Reading maps. Besides the tensors' bounds, this checks that no register is read before it is written, or
 * as the wrong type. */

#include "reader.h"

enum {
    TILE_FLOATS = 1024, /* A few registers of this size stay in the first-level cache. */
    PANEL_ROWS = 2 * TALL_ROWS + TILE_ROWS, /* A product finishes about so many before its epilogue runs. */
    TRANSPOSED_COLUMNS = 64,
    LONGEST_REDUCED_ROW = 1 << 16,
    ARITHMETIC_WORK = 2,
    FUNCTION_WORK = 24,
};

typedef enum { NOTHING, FLOATS, INTEGERS } Content;

/* A constant is both narrow and wide. */
typedef struct {
    Content content;
    int is_narrow, is_wide;
} Holding;

typedef struct {
    int arity;
    Content result, first, others;
} Signature;

#define CONTENT_float FLOATS
#define CONTENT_Index INTEGERS
#define ON_VECTORS(name, arity, together, value) [OP_##name] = {arity, FLOATS, FLOATS, FLOATS},
#define ON_LANES(name, arity, Result, First, Others, value) \
    [OP_##name] = {arity, CONTENT_##Result, CONTENT_##First, CONTENT_##Others},

/* Those of `load`, `store` and `spread` follow from their operands. */
static const Signature signatures[OPERATION_COUNT] = {
    [OP_store] = {1},
    [OP_spread] = {1},
    [OP_float_constant] = {0, FLOATS},
    [OP_integer_constant] = {0, INTEGERS},
    [OP_position] = {0, INTEGERS},
    [OP_require_nonzero] = {1, NOTHING, INTEGERS},
    [OP_row_sum] = {1, FLOATS, FLOATS},
    [OP_row_maximum] = {1, FLOATS, FLOATS},
    [OP_row_minimum] = {1, FLOATS, FLOATS},
    VECTOR_OPERATIONS(ON_VECTORS) LANE_OPERATIONS(ON_LANES)
};

static const Operand *read_operand(Reader *reader, const Map *map, int is_narrow, Use use) {
    Operand *operand = NEW(reader, Operand);
    Reach reach = {0};
    operand->type = read_between(reader, 0, TYPE_COUNT - 1);
    require(
        reader, read_axes(reader, &operand->rows, &reach) == map->rows,
        "an operand has other rows than its map"
    );
    operand->column_stride = read_stride(reader);
    if (!is_narrow) extend(reader, &reach, map->columns, operand->column_stride);
    if (map->rows == 0 || map->columns == 0) reach = (Reach){0, -1};
    const int has_adjacent_rows = operand->rows.count == 1 && operand->column_stride == 1 && !is_narrow &&
                                  (map->rows == 1 || operand->rows.strides[0] == map->columns);
    const Place place = operand->place =
        read_place(reader, operand->type, reach, has_adjacent_rows ? use : use & WRITTEN);
    operand->readable = INT64_MAX; /* a link has a vector to spare */
    if (place.buffer >= 0) {
        const Index furthest = place.offset + greatest((reader->trips - 1) * place.per_trip, 0);
        operand->readable = (reader->buffers[place.buffer].bytes - furthest) / item_size(operand->type);
    }
    return operand;
}

static int reduces_rows(Opcode opcode) { return opcode >= OP_row_sum && opcode <= OP_row_minimum; }

static void check_input(Reader *reader, const Instruction *instruction, Holding input, Content wanted) {
    const Opcode opcode = instruction->opcode;
    const int wants_narrow = opcode == OP_spread || (instruction->is_narrow && !reduces_rows(opcode));
    int fits = input.content == wanted && (wants_narrow ? input.is_narrow : input.is_wide);
    if (wants_narrow && (opcode == OP_spread || opcode == OP_store)) fits &= !input.is_wide;
    require(reader, fits, "a register does not hold what is read from it");
}

static void read_instruction(
    Reader *reader, const Map *map, Instruction *instruction, Holding *registers, Use links
) {
    const Opcode opcode = instruction->opcode = read_between(reader, 0, OPERATION_COUNT - 1);
    Signature signature = signatures[opcode];
    instruction->is_narrow = read_between(reader, 0, 1);
    instruction->result = read_between(reader, 0, MOST_REGISTERS - 1);
    for (int i = 0; i < 3; i++)
        instruction->inputs[i] =
            i < signature.arity ? read_between(reader, 0, MOST_REGISTERS - 1) : instruction->inputs[0];

    const int is_constant = opcode == OP_float_constant || opcode == OP_integer_constant;
    if (is_constant) instruction->bits = read_between(reader, INT64_MIN, INT64_MAX);
    if (opcode == OP_spread) signature.result = signature.first = registers[instruction->inputs[0]].content;
    if (opcode == OP_spread || opcode == OP_position || reduces_rows(opcode))
        require(reader, instruction->is_narrow == reduces_rows(opcode), "an operation has the wrong width");
    if (opcode == OP_load || opcode == OP_store) {
        const Use use = opcode == OP_store ? WRITTEN | (links & MAY_BE_OUTGOING) : links;
        instruction->operand = read_operand(reader, map, instruction->is_narrow, use);
        Content content = is_integer(instruction->operand->type) ? INTEGERS : FLOATS;
        if (opcode == OP_load) signature.result = content;
        else signature.first = content;
    }
    for (int i = 0; i < signature.arity; i++) {
        const int input = instruction->inputs[i];
        check_input(reader, instruction, registers[input], i ? signature.others : signature.first);
        require(
            reader, signature.result == NOTHING || input != instruction->result, "a result is its own input"
        );
    }
    instruction->gives_integers = signature.result == INTEGERS;
    const int is_narrow = is_constant || instruction->is_narrow;
    const int is_wide = is_constant || !instruction->is_narrow;
    if (signature.result != NOTHING)
        registers[instruction->result] = (Holding){signature.result, is_narrow, is_wide};
}

static int loads_transposed(const Instruction *instruction) {
    if (instruction->opcode != OP_load) return 0;
    const Operand *operand = instruction->operand;
    return operand->column_stride > 1 && operand->rows.strides[operand->rows.count - 1] == 1;
}

static Index work_of(const Instruction *instruction) {
    const Opcode opcode = instruction->opcode;
    if (instruction->is_narrow && !reduces_rows(opcode)) return 0;
    if (opcode == OP_load || opcode == OP_store) return MEMORY_WORK;
    return opcode >= OP_sqrt && opcode <= OP_fmod ? FUNCTION_WORK : ARITHMETIC_WORK;
}

Index read_instructions(Reader *reader, Map *map, Index widest, Use links) {
    map->rows = read_between(reader, 0, LARGEST_SIZE);
    map->columns = read_between(reader, 0, LARGEST_SIZE);
    map->length = read_between(reader, 0, reader->end - reader->words);
    map->instructions = allocate(reader, map->length * sizeof(Instruction));
    Holding registers[MOST_REGISTERS] = {{NOTHING}};
    Index used_registers = 0, item = sizeof(float), work = 0;
    int needs_whole_rows = 0;
    for (Instruction *instruction = map->instructions; instruction < map->instructions + map->length;
         instruction++) {
        read_instruction(reader, map, instruction, registers, links);
        used_registers = greatest(used_registers, instruction->result + 1);
        if (instruction->gives_integers) item = sizeof(Index);
        if (loads_transposed(instruction)) widest = least(widest, TRANSPOSED_COLUMNS);
        needs_whole_rows |= reduces_rows(instruction->opcode);
        work += work_of(instruction);
    }
    require(reader, !needs_whole_rows || map->columns <= LONGEST_REDUCED_ROW, "a reduced row is too long");
    map->tile_columns =
        greatest(needs_whole_rows ? map->columns : least(map->columns, least(widest, TILE_FLOATS)), 1);
    const Index padded = round_up(map->tile_columns, reader->lanes);
    const int is_panel_wide = padded <= widest && widest <= reader->panel;
    /* Each narrow operation waits for the one before it, so more rows share that wait. */
    const Index tile_floats = needs_whole_rows ? 2 * TILE_FLOATS : TILE_FLOATS;
    const Index fitting_rows = greatest(tile_floats / padded, is_panel_wide ? PANEL_ROWS : 1);
    map->tile_rows = greatest(least(map->rows, fitting_rows), 1);
    map->register_bytes = round_up(map->tile_rows * padded * item, CACHE_LINE) + CACHE_LINE;
    map->scratch_bytes = used_registers * map->register_bytes;
    return times(reader, map->rows, round_up(map->columns, reader->lanes)) * least(work, 1 << 12);
}

const void *read_map(Reader *reader, Step *step) {
    Map *map = NEW(reader, Map);
    Index work = read_instructions(reader, map, TILE_FLOATS, MAY_BE_INCOMING | MAY_BE_OUTGOING);
    Index tiles = divide_up(map->rows, map->tile_rows) * divide_up(map->columns, map->tile_columns);
    divide_items(reader, step, greatest(tiles, 1), work);
    step->scratch_bytes = map->scratch_bytes;
    return map;
}

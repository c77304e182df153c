/* Moving runs of elements between a tensor of any type and a map's registers. */

#pragma once

#include "functions.h"
#include "steps.h"

INLINE Floats widen_float16(Bits half) {
    Bits size = half & 0x7fff;
    Floats normal = (Floats)((size << 13) + ((127 - 15) << 23));
    Floats result = choose((Ints)size < 0x400, CONVERT((Ints)size, Floats) * 0x1p-24f, normal);
    result = choose((Ints)size >= 0x7c00, (Floats)(size << 13 | 0x7f800000), result);
    return (Floats)((Bits)result | half >> 15 << 31);
}

INLINE Bits narrow_to_float16(Floats x) {
    Floats size = magnitude(round_to_float16(x));
    Floats normal = (Floats)(((Bits)size >> 13) - ((127 - 15) << 10));
    Floats result = choose(size < 0x1p-14f, (Floats)CONVERT(size * 0x1p24f, Ints), normal);
    result = choose(size == INFINITY, (Floats)((Bits){0} + 0x7c00), result);
    result = choose(size != size, (Floats)((Bits){0} + 0x7e00), result);
    return (Bits)result | (Bits)x >> 31 << 15;
}

/* The branch lets the compiler use vectors for adjacent elements. */
#define COPY_RUN(To, to_stride, From, from_stride, value)                \
    do {                                                                 \
        To *restrict target = to;                                        \
        const From *restrict source = from;                              \
        if (stride == 1)                                                 \
            for (Index i = 0; i < count; i++) {                          \
                From x = source[i];                                      \
                target[i] = value;                                       \
            }                                                            \
        else                                                             \
            for (Index i = 0; i < count; i++) {                          \
                From x = source[i * from_stride];                        \
                target[i * to_stride] = value;                           \
            }                                                            \
    } while (0)

typedef uint32_t __attribute__((may_alias)) Word;

NOT_INLINE void read_any_run(void *to, const void *from, Type type, Index stride, Index count) {
    switch (type) {
    case FLOAT32: COPY_RUN(Word, 1, Word, stride, x); break;
    case BFLOAT16: COPY_RUN(Word, 1, uint16_t, stride, (uint32_t)x << 16); break;
    case BOOL: COPY_RUN(float, 1, uint8_t, stride, x != 0); break;
    case INT8: COPY_RUN(Index, 1, int8_t, stride, x); break;
    case UINT8: COPY_RUN(Index, 1, uint8_t, stride, x); break;
    case INT16: COPY_RUN(Index, 1, int16_t, stride, x); break;
    case UINT16: COPY_RUN(Index, 1, uint16_t, stride, x); break;
    case INT32: COPY_RUN(Index, 1, int32_t, stride, x); break;
    case INT64: COPY_RUN(Index, 1, int64_t, stride, x); break;
    default:
        COPY_RUN(Word, 1, uint16_t, stride, x);
        for (float *y = to; count > 0; count -= LANES, y += LANES) AT(y) = widen_float16((Bits)AT(y));
    }
}

NOT_INLINE void write_any_run(void *to, const void *from, Type type, Index stride, Index count) {
    switch (type) {
    case FLOAT32: COPY_RUN(Word, stride, Word, 1, x); break;
    case BOOL: COPY_RUN(uint8_t, stride, float, 1, x != 0); break;
    case INT8:
    case UINT8: COPY_RUN(uint8_t, stride, Index, 1, x); break;
    case INT16:
    case UINT16: COPY_RUN(uint16_t, stride, Index, 1, x); break;
    case INT32: COPY_RUN(int32_t, stride, Index, 1, x); break;
    case INT64: COPY_RUN(int64_t, stride, Index, 1, x); break;
    default:
        for (Index done = 0; done < count; done += LANES) {
            Floats x = AT((const float *)from + done);
            Bits bits = type == FLOAT16 ? narrow_to_float16(x) : (Bits)round_to_bfloat16(x) >> 16;
            uint16_t *y = (uint16_t *)to + done * stride;
            if (stride == 1 && count - done >= LANES) EACH_LANE y[lane] = bits[lane];
            else
                for (Index lane = 0; lane < least(LANES, count - done); lane++) y[lane * stride] = bits[lane];
        }
    }
}

/* The register has room for whole vectors. */
INLINE void read_run(void *to, const void *from, Type type, Index stride, Index count) {
    if (type != FLOAT32 || stride != 1) read_any_run(to, from, type, stride, count);
    else
        for (Index i = 0; i < count; i += LANES)
            AT((float *)to + i) = load((const float *)from + i, count - i);
}

INLINE void write_run(void *to, const void *from, Type type, Index stride, Index count) {
    if (type != FLOAT32 || stride != 1) write_any_run(to, from, type, stride, count);
    else
        for (Index i = 0; i < count; i += LANES)
            store((float *)to + i, count - i, AT((const float *)from + i));
}

/* For rows too short to pay for a loop of their own. */
INLINE void copy_down_columns(
    Word *to, Index to_row, Index to_column, const Word *from, Index from_row, Index from_column, Index rows,
    Index columns
) {
    for (; columns; columns--, to += to_column, from += from_column)
        for (Index i = 0; i < rows; i++) to[i * to_row] = from[i * from_row];
}

/* Fills a vector with its first element. */
INLINE void spread_first(void *vector, int holds_integers) {
    if (holds_integers) {
        Index *integers = vector, first = integers[0];
        EACH_LANE integers[lane] = first;
    } else {
        *(Ints *)vector = (Ints){0} + (int32_t)*(Word *)vector;
    }
}

/* Reads a matrix whose columns are `stride` apart and whose rows are adjacent, into rows of whole vectors. */
static void read_transposed(
    float *to, Index to_stride, const float *from, Index stride, Index rows, Index columns
) {
    for (Index column = 0; column < columns; column += LANES)
        for (Index row = 0; row < rows; row += LANES) {
            Floats square[LANES];
            UNROLL EACH_LANE {
                square[lane] = (Floats){0};
                if (column + lane < columns)
                    square[lane] = load(from + (column + lane) * stride + row, rows - row);
            }
            transpose(square);
            UNROLL EACH_LANE if (row + lane < rows) AT(to + (row + lane) * to_stride + column) = square[lane];
        }
}

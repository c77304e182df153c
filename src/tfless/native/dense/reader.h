/* Reading a program's words, and checking each size against the buffers. A fault ends the reading at once. */

#pragma once

#include <setjmp.h>

#include "steps.h"

#define LARGEST_SIZE ((Index)1 << 44) /* Sums of a few such numbers, in bytes, cannot overflow. */

enum {
    WORK_FOR_A_THREAD = 1 << 17, /* Work is counted in the multiplications of a product that take as long. */
    WORK_FOR_A_TASK = 1 << 21,
    MEMORY_WORK = 4, /* of reading or writing one float */
};

typedef struct {
    const Index *words, *end;
    const Buffer *buffers;
    Index buffer_count;
    Index trips; /* of the loop being read, or 1 */
    int is_in_loop;
    const Step *last_step; /* of the loop being read, or of the program */
    Index incoming_floats; /* in the link that the step being read may read, or 0 */
    int has_outgoing;
    int lanes, panel, threads;
    Program *program;
    const char **fault;
    jmp_buf escape;
} Reader;

/* The first and last elements that a step touches, counted from a tensor's place. */
typedef struct {
    Index low, high;
} Reach;

/* A link holds only some rows, so a tensor may lie in one only if the step goes through it row by row. */
typedef enum { READ = 0, WRITTEN = 1, OPTIONAL = 2, MAY_BE_INCOMING = 4, MAY_BE_OUTGOING = 8 } Use;

void require(Reader *reader, int holds, const char *fault);

/* Zeroed memory that lasts as long as the program. */
void *allocate(Reader *reader, Index bytes);
#define NEW(reader, Struct) ((Struct *)allocate(reader, sizeof(Struct)))

Index times(Reader *reader, Index a, Index b);
Index read_between(Reader *reader, Index low, Index high);
Index read_size(Reader *reader);
Index read_stride(Reader *reader);
float read_float(Reader *reader);

/* Gives the number of positions, and widens `reach` to cover them. */
Index read_axes(Reader *reader, Axes *axes, Reach *reach);
void extend(Reader *reader, Reach *reach, Index size, Index stride);

Place read_place(Reader *reader, Type type, Reach reach, Use use);
/* For `count` adjacent elements. */
Place read_tensor(Reader *reader, Type type, Index count, Use use);

/* Sets the step's work, and gives it as many threads as that is worth. */
void choose_threads(Reader *reader, Step *step, Index work);
/* Also divides `items` of equal work into tasks. Gives the items in one. */
Index divide_items(Reader *reader, Step *step, Index items, Index work);

/* Its tiles are no wider than `widest`, unless it reduces rows. It may use the `links`. Gives its work. */
Index read_instructions(Reader *reader, Map *map, Index widest, Use links);

void read_step(Reader *reader, Step *step, StepKind last_kind);

#define DECLARE_READER(name) const void *read_##name(Reader *reader, Step *step);
STEP_KINDS(DECLARE_READER)
#undef DECLARE_READER

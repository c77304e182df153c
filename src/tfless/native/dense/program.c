/* Preparing a program, and running its steps in order. */

#include <stdlib.h>
#include <time.h>

#include "reader.h"

enum {
    CHUNK_BYTES = 1 << 12,
    PAGE_BYTES = 1 << 12,
    STEP_WORK = 1 << 11, /* what even the smallest step costs */
};

typedef struct Chunk {
    struct Chunk *previous;
    Index free_bytes;
    _Alignas(16) char bytes[];
} Chunk;

struct Program {
    const Kernel *kernels;
    Step *steps;
    Index step_count, scratch_bytes;
    double work;
    Chunk *memory;
};

#define AS_NAME(name, ...) #name,
#define AS_READER(name) read_##name,

const char *const dense_step_names[] = {STEP_KINDS(AS_NAME) "loop", NULL};
const char *const dense_operation_names[] = {ALL_OPERATIONS(AS_NAME) NULL};
const char *const dense_type_names[] = {
    "float32", "float16", "bfloat16", "bool", "int8", "uint8", "int16", "uint16", "int32", "int64", NULL,
};

int dense_widest_lanes(void) {
#if defined(__x86_64__)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 4;
    int has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                     __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return has_avx512 ? 16 : 8;
#else
    return 4;
#endif
}

int dense_panel_width(int lanes) { return lanes * PANEL_VECTORS(lanes); }

static const Kernel *kernels_for(int lanes) {
    if (lanes > dense_widest_lanes()) return NULL;
#if defined(__x86_64__)
    if (lanes == 16) return dense_kernels_16;
    if (lanes == 8) return dense_kernels_8;
#endif
    return lanes == 4 ? dense_kernels_4 : NULL;
}

void *allocate(Reader *reader, Index bytes) {
    Chunk *chunk = reader->program->memory;
    bytes = round_up(bytes, 16);
    if (!chunk || chunk->free_bytes < bytes) {
        Index size = greatest(bytes, CHUNK_BYTES);
        chunk = calloc(1, sizeof(Chunk) + size);
        require(reader, chunk != NULL, "there is no memory for the program");
        chunk->previous = reader->program->memory;
        chunk->free_bytes = size;
        reader->program->memory = chunk;
    }
    chunk->free_bytes -= bytes;
    return chunk->bytes + chunk->free_bytes;
}

static const void *read_loop(Reader *reader, Step *step) {
    require(reader, !reader->is_in_loop, "a loop is inside another");
    Loop *loop = NEW(reader, Loop);
    loop->trips = reader->trips = read_size(reader);
    step->inner_steps = read_between(reader, 0, reader->last_step - step);
    const Step *last_step = reader->last_step;
    reader->last_step = step + step->inner_steps;
    reader->is_in_loop = 1;
    for (Step *inner = step + 1; inner <= reader->last_step; inner += 1 + inner->inner_steps) {
        read_step(reader, inner, STEP_KIND_COUNT - 1);
        reader->program->work += (double)inner->work * loop->trips;
    }
    reader->last_step = last_step;
    reader->is_in_loop = 0;
    reader->trips = 1;
    return loop;
}

void read_step(Reader *reader, Step *step, StepKind last_kind) {
    static const void *(*const readers[])(Reader *, Step *) = {STEP_KINDS(AS_READER) read_loop};
    Program *program = reader->program;
    step->kind = read_between(reader, 0, last_kind);
    step->details = readers[step->kind](reader, step);
    step->work += STEP_WORK;
    step->scratch_bytes = round_up(step->scratch_bytes, step->threads > 1 ? PAGE_BYTES : CACHE_LINE);
    program->scratch_bytes =
        greatest(program->scratch_bytes, times(reader, step->threads, step->scratch_bytes));
}

static void read_steps(Reader *reader) {
    Program *program = reader->program;
    program->kernels = kernels_for(reader->lanes);
    require(reader, program->kernels != NULL, "this processor has no vectors of that width");
    require(reader, reader->threads > 0, "a program needs a thread");
    program->step_count = read_between(reader, 0, reader->end - reader->words);
    program->steps = allocate(reader, program->step_count * sizeof(Step));
    reader->last_step = program->steps + program->step_count - 1;
    for (Step *step = program->steps; step <= reader->last_step; step += 1 + step->inner_steps) {
        read_step(reader, step, STEP_KIND_COUNT - 1);
        program->work += step->work;
    }
    require(reader, reader->words == reader->end, "the program goes on after its last step");
}

Program *dense_prepare(
    const Index *words, Index word_count, const Buffer *buffers, Index buffer_count, int lanes, int threads,
    const char **fault
) {
    Program *volatile program = calloc(1, sizeof(Program));
    *fault = "there is no memory for the program";
    if (!program) return NULL;
    Reader reader = {
        .words = words, .end = words + word_count, .buffers = buffers, .buffer_count = buffer_count,
        .trips = 1, .lanes = lanes, .panel = dense_panel_width(lanes), .threads = threads,
        .program = program, .fault = fault,
    };
    if (setjmp(reader.escape)) {
        dense_free(program);
        return NULL;
    }
    read_steps(&reader);
    return program;
}

void dense_free(Program *program) {
    while (program && program->memory) {
        Chunk *chunk = program->memory;
        program->memory = chunk->previous;
        free(chunk);
    }
    free(program);
}

Index dense_step_count(const Program *program) { return program->step_count; }
Index dense_scratch_bytes(const Program *program) { return program->scratch_bytes; }
double dense_work(const Program *program) { return program->work; }

double dense_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

/* `unchecked` is the work done since the host was last asked whether to stop. */
static void run_steps(const Program *program, const Step *step, Index count, Call *call, Index *unchecked) {
    const Step *end = step + count;
    for (; step < end && call->outcome == FINISHED; step += 1 + step->inner_steps) {
        if (step->kind == STEP_loop) {
            const Loop *loop = step->details;
            for (Index trip = 0; step->inner_steps && trip < loop->trips && call->outcome == FINISHED;
                 trip++) {
                call->trip = trip;
                run_steps(program, step + 1, step->inner_steps, call, unchecked);
            }
            call->trip = 0;
            continue;
        }
        if (*unchecked > WORK_BETWEEN_CHECKS) {
            *unchecked = 0;
            if (call->host->should_stop()) {
                call->outcome = STOPPED;
                return;
            }
        }
        call->step = step;
        if (call->host->step_seconds) call->seconds = call->host->step_seconds + (step - program->steps);
        const double start = call->seconds ? dense_seconds() : 0;
        program->kernels[step->kind](call);
        if (call->seconds) *call->seconds += dense_seconds() - start;
        *unchecked += step->work;
    }
}

Outcome dense_run(const Program *program, char *const *buffers, char *scratch, const Host *host) {
    Call call = {.buffers = buffers, .scratch = scratch, .host = host, .outcome = FINISHED};
    Index unchecked = 0;
    run_steps(program, program->steps, program->step_count, &call, &unchecked);
    return call.outcome;
}

/* The dense engine: runs a program of steps over numbered buffers. It needs no Python.
 *
 * A program arrives as 64-bit words, which `backends/dense/cpu` writes and `read_*.c` read. Reading checks
 * that every step keeps within its buffers, so running checks only the indices that come with the data. */

#pragma once

#include <stddef.h>
#include <stdint.h>

typedef int64_t Index;
typedef struct Program Program;

typedef struct {
    Index bytes;
    int is_writable;
} Buffer;

typedef void (*Task)(void *context, size_t phase, size_t number, int thread);

/* What the engine needs of the process that it runs in. */
typedef struct {
    /* Runs each phase's tasks, all before any of the next phase, on at most `threads` threads. */
    void (*run_tasks)(int threads, size_t phases, size_t tasks, Task task, void *context);
    /* Called now and then during a long run, which ends if it gives other than 0. */
    int (*should_stop)(void);
    /* NULL, or a total for each step, to which the run adds the step's time. */
    double *step_seconds;
} Host;

typedef enum {
    FINISHED,
    /* A step met data that it leaves to the caller, such as an index out of range. The results are void. */
    DECLINED,
    STOPPED,
} Outcome;

/* The most floats in a vector on this processor: 16, 8 or 4. Any of those up to that number may be used. */
int dense_widest_lanes(void);

/* How many columns of a matrix of weights are packed together. */
int dense_panel_width(int lanes);

/* The names of the steps, the element types and a map's operations, in the order of their numbers. */
extern const char *const dense_step_names[], *const dense_type_names[], *const dense_operation_names[];

/* Gives NULL, and the reason in `fault`, if the words are no program for these buffers. */
Program *dense_prepare(
    const Index *words, Index word_count, const Buffer *buffers, Index buffer_count, int lanes, int threads,
    const char **fault
);
void dense_free(Program *program);

Index dense_step_count(const Program *program);
Index dense_scratch_bytes(const Program *program);

/* Roughly the multiplications that take as long as a run. */
double dense_work(const Program *program);

/* Any number of threads may run one program at once, each with buffers and scratch memory of its own. */
Outcome dense_run(const Program *program, char *const *buffers, char *scratch, const Host *host);

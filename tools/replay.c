/* Runs the dense engine's programs without Python, for tools/replay.py.
 *
 * Numbers are 64 bits wide. It first writes the widest lanes that it has. Then, for each program, it reads
 *     lanes, threads, the number of words, the words, the number of buffers,
 *     and each buffer's role and size in bytes, with its contents if it is GIVEN,
 * and writes the outcome, followed by the contents of the results if the run finished. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dense/engine.h"
#include "threads/pool.h"

enum { GIVEN, RESULT, TEMPORARY };
enum { REFUSED = -1 };
enum { MOST_WORK = 1 << 29 }; /* A damaged program may keep within its buffers, and yet take days. */

static void receive(void *data, Index bytes) {
    if (fread(data, 1, bytes, stdin) == (size_t)bytes) return;
    fputs("replay: the input ends within a program\n", stderr);
    exit(1);
}

static Index receive_number(void) {
    Index number;
    receive(&number, sizeof number);
    return number;
}

static void send_number(Index number) { fwrite(&number, sizeof number, 1, stdout); }

/* Of the exact size, so that a sanitizer sees any access beyond it. What is never written reads as NaN. */
static void *new_block(Index bytes) {
    void *block = malloc(bytes);
    if (!block) abort();
    return memset(block, 0xff, bytes);
}

static void run_in_pool(int threads, size_t phases, size_t tasks, Task task, void *context) {
    run_job((Job){task, context, phases, tasks, threads});
}

static int never_stop(void) { return 0; }

static Index run(Program *program, char **contents) {
    if (dense_work(program) > MOST_WORK) return STOPPED;
    const Host host = {run_in_pool, never_stop};
    char *scratch = new_block(dense_scratch_bytes(program));
    const Outcome outcome = dense_run(program, contents, scratch, &host);
    free(scratch);
    return outcome;
}

static void replay(int lanes) {
    const int threads = receive_number();
    const Index word_count = receive_number();
    Index *words = new_block(word_count * sizeof(Index));
    receive(words, word_count * sizeof(Index));

    const Index count = receive_number();
    Index *roles = new_block(count * sizeof(Index));
    Buffer *buffers = new_block(count * sizeof(Buffer));
    char **contents = new_block(count * sizeof(char *));
    for (Index i = 0; i < count; i++) {
        roles[i] = receive_number();
        buffers[i] = (Buffer){receive_number(), roles[i] != GIVEN};
        contents[i] = new_block(buffers[i].bytes);
        if (roles[i] == GIVEN) receive(contents[i], buffers[i].bytes);
    }

    const char *fault;
    Program *program = dense_prepare(words, word_count, buffers, count, lanes, threads, &fault);
    free(words);
    const Index outcome = program ? run(program, contents) : REFUSED;
    send_number(outcome);
    for (Index i = 0; i < count; i++) {
        if (outcome == FINISHED && roles[i] == RESULT) fwrite(contents[i], 1, buffers[i].bytes, stdout);
        free(contents[i]);
    }
    dense_free(program);
    free(contents);
    free(buffers);
    free(roles);
}

int main(void) {
    reset_pool();
    set_float_mode(get_float_mode() | FLUSH_DENORMALS);
    send_number(dense_widest_lanes());
    Index lanes;
    while (!fflush(stdout) && fread(&lanes, sizeof lanes, 1, stdin)) replay(lanes);
    return 0;
}

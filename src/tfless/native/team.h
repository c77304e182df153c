/* The process's helper threads, for native work whose steps are too short for a lock between them.
 *
 * A job is a series of phases, each of tasks that can run in any order. Every member has a share of each
 * phase, the same each time, so that its data stay in its cache. It then takes whatever the others have
 * not begun: a helper that wakes late, or never, holds nothing up. Helpers never touch Python. */

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

#include "float_mode.h"

enum {
    MOST_MEMBERS = 64,
    SPINS_BEFORE_HELPING = 64,
    SPINS_BEFORE_YIELDING = 128,
    /* On a busy host, a virtual processor that has gone idle can take milliseconds to come back. */
    LINGERING_NANOSECONDS = 1000000,
};

/* `member` is below the job's `members`, and differs between tasks that run at once. */
typedef void (*Task)(void *context, size_t phase, size_t number, int member);

typedef struct {
    Task task;
    void *context;
    size_t phases, tasks;
    int members;
} Job;

/* Both count through all the phases of a job. */
typedef struct {
    _Alignas(128) atomic_size_t begun;
    _Alignas(128) atomic_size_t done;
} Share;

static struct {
    Share shares[MOST_MEMBERS];
    Job job;
    FloatMode float_mode; /* the caller's, so that a task's result does not depend on who runs it */
    int helpers;
    atomic_flag hired;
    _Alignas(128) atomic_uint_least64_t call; /* a job's serial number and members; no members once closed */
    atomic_int inside, sleepers;
    pthread_mutex_t mutex;
    pthread_cond_t bell;
} team;

static void relax(unsigned *spins) {
    if (++*spins % SPINS_BEFORE_YIELDING == 0) sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Runs what is left of one share of a phase. Gives whether there was any. */
static int take_from(const Job *job, int me, int owner, size_t phase, size_t first, size_t size) {
    Share *share = &team.shares[owner];
    int took = 0;
    for (size_t turn = atomic_load(&share->begun); turn < (phase + 1) * size;)
        if (atomic_compare_exchange_strong(&share->begun, &turn, turn + 1)) {
            job->task(job->context, phase, first + turn++ - phase * size, me);
            atomic_fetch_add(&share->done, 1);
            took = 1;
        }
    return took;
}

static void take_part(const Job job, int me) {
    size_t firsts[MOST_MEMBERS + 1];
    for (int member = 0; member <= job.members; member++) firsts[member] = job.tasks * member / job.members;
    /* Looking into a share slows its owner, so wait a little first, unless someone has been behind. */
    unsigned patience = 0;
    for (size_t phase = 0; phase < job.phases; phase++) {
        take_from(&job, me, me, phase, firsts[me], firsts[me + 1] - firsts[me]);
        unsigned spins = 0, helped = 0;
        for (int i = 1; i <= job.members; i++) {
            int owner = (me + i) % job.members;
            size_t size = firsts[owner + 1] - firsts[owner];
            for (; atomic_load(&team.shares[owner].done) < (phase + 1) * size; relax(&spins))
                if (spins >= patience) {
                    for (int other = owner; other != me; other = (other + 1) % job.members)
                        helped |= take_from(
                            &job, me, other, phase, firsts[other], firsts[other + 1] - firsts[other]
                        );
                    patience = UINT_MAX;
                }
        }
        patience = helped ? 0 : SPINS_BEFORE_HELPING;
    }
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static int is_called(int me, uint64_t call, uint64_t answered) {
    return call != answered && (call & 255) > (uint64_t)me;
}

static uint64_t await_call(int me, uint64_t answered) {
    uint64_t call;
    unsigned spins = 0;
    for (int64_t end = nanoseconds() + LINGERING_NANOSECONDS; nanoseconds() < end; relax(&spins))
        if (is_called(me, call = atomic_load(&team.call), answered)) return call;
    pthread_mutex_lock(&team.mutex);
    atomic_fetch_add(&team.sleepers, 1);
    while (!is_called(me, call = atomic_load(&team.call), answered))
        pthread_cond_wait(&team.bell, &team.mutex);
    atomic_fetch_sub(&team.sleepers, 1);
    pthread_mutex_unlock(&team.mutex);
    return call;
}

static void *help(void *number) {
    int me = (int)(intptr_t)number;
    for (uint64_t call = 0;;) {
        call = await_call(me, call);
        atomic_fetch_add(&team.inside, 1);
        if (atomic_load(&team.call) == call) {
            set_float_mode(team.float_mode);
            take_part(team.job, me);
        }
        atomic_fetch_sub(&team.inside, 1);
    }
    return NULL;
}

/* Helpers block every signal, so that Ctrl-C goes to a thread that can act on it. */
static void start_helpers(int wanted) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    while (team.helpers < wanted &&
           !pthread_create(&thread, NULL, help, (void *)(intptr_t)(team.helpers + 1))) {
        pthread_detach(thread);
        team.helpers++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* For a new process, and for a forked one, which has none of its parent's threads. */
static void found_team(void) {
    team.helpers = 0;
    team.call = team.inside = team.sleepers = 0;
    atomic_flag_clear(&team.hired);
    pthread_mutex_init(&team.mutex, NULL);
    pthread_cond_init(&team.bell, NULL);
}

/* Whoever finds the team busy works alone. */
static void run_job(Job job) {
    if (job.members > MOST_MEMBERS) job.members = MOST_MEMBERS;
    if ((size_t)job.members > job.tasks) job.members = job.tasks;
    if (job.members < 2 || atomic_flag_test_and_set(&team.hired)) {
        for (size_t phase = 0; phase < job.phases; phase++)
            for (size_t number = 0; number < job.tasks; number++) job.task(job.context, phase, number, 0);
        return;
    }
    if (team.helpers < job.members - 1) start_helpers(job.members - 1);
    for (int member = 0; member < job.members; member++)
        team.shares[member].begun = team.shares[member].done = 0;
    team.job = job;
    team.float_mode = get_float_mode();
    uint64_t serial = atomic_load(&team.call) + 256;
    atomic_store(&team.call, serial | job.members);
    if (atomic_load(&team.sleepers)) {
        pthread_mutex_lock(&team.mutex);
        pthread_mutex_unlock(&team.mutex);
        pthread_cond_broadcast(&team.bell);
    }
    take_part(job, 0);
    atomic_store(&team.call, serial);
    for (unsigned spins = 0; atomic_load(&team.inside);) relax(&spins);
    atomic_flag_clear(&team.hired);
}

/* The process's thread pool, for native work whose steps are too short for a lock between them.
 *
 * A job is a series of phases, each of tasks that can run in any order. Every thread owns a share of each
 * phase, the same each time, so that its data stay in its cache. It then steals whatever the others have
 * not begun, so a worker that is slow, or never wakes, holds nothing up. It steals from the back, so that
 * each owner's tasks stay consecutive. The caller is thread 0.
 *
 * This file needs no Python. Include it in one source file, call `reset_pool` once, then `run_job`. */

#pragma once

#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

#include "float_mode.h"

enum {
    MAX_THREADS = 64,
    SERIAL_STEP = 256, /* above MAX_THREADS, so that a ticket holds both numbers */
    STOLEN_BITS = 20,
    MOST_STOLEN = (1 << STOLEN_BITS) - 1,
    SPINS_BEFORE_STEALING = 64,
    SPINS_BEFORE_YIELDING = 128,
    /* On a busy host, a virtual processor that has gone idle can take milliseconds to come back. */
    SPIN_NANOSECONDS = 1000000,
};

/* `thread` is below the job's `threads`, and differs between tasks that run at once. */
typedef void (*Task)(void *context, size_t phase, size_t number, int thread);

typedef struct {
    Task task;
    void *context;
    size_t phases, tasks;
    int threads;
} Job;

/* Both count through all the phases of a job. The low bits of `claims` are those stolen in this phase. */
typedef struct {
    _Alignas(128) atomic_uint_least64_t claims;
    _Alignas(128) atomic_size_t done;
} Share;

static struct {
    Share shares[MAX_THREADS];
    Job job;
    FloatMode float_mode; /* the caller's, so that a task's result does not depend on who runs it */
    int workers;
    atomic_flag busy;
    /* The job's serial number, with its number of threads in the low bits; those are 0 once it ends. */
    _Alignas(128) atomic_uint_least64_t ticket;
    atomic_int active_workers, sleepers;
    pthread_mutex_t mutex;
    pthread_cond_t wakeup;
} pool;

static void relax(unsigned *spins) {
    if (++*spins % SPINS_BEFORE_YIELDING == 0) sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Runs what is left of one share of a phase. Gives whether there was any. */
static int run_share(const Job *job, int self, int owner, size_t phase, size_t first, size_t size) {
    Share *share = &pool.shares[owner];
    int ran_any = 0;
    for (uint64_t claims = atomic_load(&share->claims); claims >> STOLEN_BITS < (phase + 1) * size;) {
        const uint64_t begun = (claims >> STOLEN_BITS) - phase * size;
        const uint64_t stolen = begun ? claims & MOST_STOLEN : 0;
        const int from_back = owner != self && stolen < MOST_STOLEN;
        const uint64_t claimed = (phase * size + begun + 1) << STOLEN_BITS | (stolen + from_back);
        if (!atomic_compare_exchange_strong(&share->claims, &claims, claimed)) continue;
        job->task(job->context, phase, first + (from_back ? size - 1 - stolen : begun - stolen), self);
        claims = claimed;
        atomic_fetch_add(&share->done, 1);
        ran_any = 1;
    }
    return ran_any;
}

static void work_on(const Job job, int self) {
    size_t firsts[MAX_THREADS + 1];
    for (int thread = 0; thread <= job.threads; thread++)
        firsts[thread] = job.tasks * thread / job.threads;
    /* Looking into a share slows its owner, so wait a little first, unless someone has been behind. */
    unsigned spins_before_stealing = 0;
    for (size_t phase = 0; phase < job.phases; phase++) {
        run_share(&job, self, self, phase, firsts[self], firsts[self + 1] - firsts[self]);
        unsigned spins = 0, stole = 0;
        for (int i = 1; i <= job.threads; i++) {
            int owner = (self + i) % job.threads;
            size_t size = firsts[owner + 1] - firsts[owner];
            for (; atomic_load(&pool.shares[owner].done) < (phase + 1) * size; relax(&spins))
                if (spins >= spins_before_stealing) {
                    for (int other = owner; other != self; other = (other + 1) % job.threads)
                        stole |= run_share(
                            &job, self, other, phase, firsts[other], firsts[other + 1] - firsts[other]
                        );
                    spins_before_stealing = UINT_MAX;
                }
        }
        spins_before_stealing = stole ? 0 : SPINS_BEFORE_STEALING;
    }
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static int has_new_job(int self, uint64_t ticket, uint64_t last_ticket) {
    return ticket != last_ticket && (ticket % SERIAL_STEP) > (uint64_t)self;
}

static uint64_t wait_for_job(int self, uint64_t last_ticket) {
    uint64_t ticket;
    unsigned spins = 0;
    for (int64_t end = nanoseconds() + SPIN_NANOSECONDS; nanoseconds() < end; relax(&spins))
        if (has_new_job(self, ticket = atomic_load(&pool.ticket), last_ticket)) return ticket;
    pthread_mutex_lock(&pool.mutex);
    atomic_fetch_add(&pool.sleepers, 1);
    while (!has_new_job(self, ticket = atomic_load(&pool.ticket), last_ticket))
        pthread_cond_wait(&pool.wakeup, &pool.mutex);
    atomic_fetch_sub(&pool.sleepers, 1);
    pthread_mutex_unlock(&pool.mutex);
    return ticket;
}

static void *worker_main(void *number) {
    int self = (int)(intptr_t)number;
    for (uint64_t ticket = 0;;) {
        ticket = wait_for_job(self, ticket);
        atomic_fetch_add(&pool.active_workers, 1);
        if (atomic_load(&pool.ticket) == ticket) {
            set_float_mode(pool.float_mode);
            work_on(pool.job, self);
        }
        atomic_fetch_sub(&pool.active_workers, 1);
    }
    return NULL;
}

/* Workers block every signal, so that Ctrl-C goes to a thread that can act on it. */
static void start_workers(int wanted) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    while (pool.workers < wanted &&
           !pthread_create(&thread, NULL, worker_main, (void *)(intptr_t)(pool.workers + 1))) {
        pthread_detach(thread);
        pool.workers++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* For a new process, and for a forked one, which has none of its parent's threads. */
static void reset_pool(void) {
    pool.workers = 0;
    pool.ticket = pool.active_workers = pool.sleepers = 0;
    atomic_flag_clear(&pool.busy);
    pthread_mutex_init(&pool.mutex, NULL);
    pthread_cond_init(&pool.wakeup, NULL);
}

/* A caller that finds the pool busy runs its tasks itself. */
static void run_job(Job job) {
    if (job.threads > MAX_THREADS) job.threads = MAX_THREADS;
    if ((size_t)job.threads > job.tasks) job.threads = job.tasks;
    if (job.threads < 2 || atomic_flag_test_and_set(&pool.busy)) {
        for (size_t phase = 0; phase < job.phases; phase++)
            for (size_t number = 0; number < job.tasks; number++) job.task(job.context, phase, number, 0);
        return;
    }
    if (pool.workers < job.threads - 1) start_workers(job.threads - 1);
    for (int thread = 0; thread < job.threads; thread++)
        pool.shares[thread].claims = pool.shares[thread].done = 0;
    pool.job = job;
    pool.float_mode = get_float_mode();
    uint64_t serial = atomic_load(&pool.ticket) + SERIAL_STEP;
    atomic_store(&pool.ticket, serial | job.threads);
    if (atomic_load(&pool.sleepers)) {
        pthread_mutex_lock(&pool.mutex);
        pthread_mutex_unlock(&pool.mutex);
        pthread_cond_broadcast(&pool.wakeup);
    }
    work_on(job, 0);
    atomic_store(&pool.ticket, serial);
    for (unsigned spins = 0; atomic_load(&pool.active_workers);) relax(&spins);
    atomic_flag_clear(&pool.busy);
}

"""The thread pool that the native modules share. See pool.h."""

cdef extern from "pool.h" nogil:
    ctypedef struct Job:
        Task task
        void* context
        size_t phases, tasks
        int threads

    void reset_pool()
    void run_job(Job job)
    int pthread_atfork(void*, void*, void (*in_child)() noexcept nogil)


cdef void run_tasks(int threads, size_t phases, size_t tasks, Task task, void* context) noexcept nogil:
    """Run each phase's tasks, all before any of the next phase, on at most `threads` threads."""
    run_job(Job(task, context, phases, tasks, threads))


reset_pool()
if pthread_atfork(NULL, NULL, reset_pool):
    raise MemoryError

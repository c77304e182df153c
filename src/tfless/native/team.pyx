"""The one team of helper threads that the native modules share. See team.h."""

cdef extern from "team.h" nogil:
    ctypedef struct Job:
        Task task
        void* context
        size_t phases, tasks
        int members

    void found_team()
    void run_job(Job job)
    int pthread_atfork(void*, void*, void (*in_child)() noexcept nogil)


cdef void share_out(int threads, size_t phases, size_t tasks, Task task, void* context) noexcept nogil:
    """Run each phase's tasks, all before any of the next phase, on at most `threads` threads."""
    run_job(Job(task, context, phases, tasks, threads))


found_team()
if pthread_atfork(NULL, NULL, found_team):
    raise MemoryError

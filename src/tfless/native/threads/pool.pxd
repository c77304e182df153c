ctypedef void (*Task)(void* context, size_t phase, size_t number, int thread) noexcept nogil

cdef void run_tasks(int threads, size_t phases, size_t tasks, Task task, void* context) noexcept nogil

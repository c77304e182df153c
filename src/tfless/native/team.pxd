ctypedef void (*Task)(void* context, size_t phase, size_t number, int member) noexcept nogil

cdef void share_out(int threads, size_t phases, size_t tasks, Task task, void* context) noexcept nogil

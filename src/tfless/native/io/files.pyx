"""Finding and reading files quickly. For a small file, None means that Python should look closer."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.errno cimport EINTR, errno
from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport strlen
from posix.fcntl cimport O_CLOEXEC, O_RDONLY, open
from posix.stat cimport S_ISREG, stat, struct_stat
from posix.stdlib cimport realpath
from posix.unistd cimport close, pread, read

from os import strerror
from os.path import normpath

from tfless.native.threads.pool cimport run_tasks


cdef extern from "Python.h":
    object PyOS_FSPath(object path)
    bytes PyUnicode_EncodeFSDefault(object text)


cdef extern from * nogil:
    """
    #include <fcntl.h>
    #include <stdint.h>
    #include <unistd.h>
    #ifdef __linux__
    #include <sys/syscall.h>
    #endif

    /* One call to the system, where `realpath` makes one for each folder. False if it cannot tell. */
    static int exists_without_links(const char *path) {
    #if defined(SYS_openat2) && defined(O_PATH)
        enum { NO_SYMBOLIC_LINKS = 4 };
        struct { uint64_t flags, mode, resolve; } how = {O_PATH | O_CLOEXEC, 0, NO_SYMBOLIC_LINKS};
        int file = syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
        if (file >= 0) return close(file), 1;
    #endif
        return 0;
    }
    """
    bint exists_without_links(const char* path)


cdef enum:
    SMALL = 1 << 14
    PIECE = 1 << 19
    CUT_SHORT = -1


cdef struct Reading:
    int file
    int64_t offset
    unsigned char* target
    Py_ssize_t size
    int error


cdef bytes encoded(path):
    name = PyOS_FSPath(path)
    return PyUnicode_EncodeFSDefault(name) if isinstance(name, str) else bytes(name)


def existing_real_path(path):
    """The path with every link resolved, by the system."""
    cdef bytes name = encoded(path)
    cdef const char* given = name
    cdef char* found
    if <Py_ssize_t>strlen(given) != len(name):
        return None
    cdef bint is_plain
    with nogil:
        is_plain = given[0] == c'/' and given[1] != c'/' and exists_without_links(given)
        found = NULL if is_plain else realpath(given, NULL)
    if is_plain:
        return normpath(name)
    if found == NULL:
        return None
    try:
        return <bytes>found
    finally:
        free(found)


def read_small_file(path):
    """The contents of a regular file that is as long as it claims."""
    cdef bytes name = encoded(path)
    cdef const char* given = name
    cdef struct_stat status
    cdef char buffer[SMALL]
    cdef Py_ssize_t size = -1
    cdef int file
    if <Py_ssize_t>strlen(given) != len(name):
        return None
    with nogil:
        if stat(given, &status) == 0 and S_ISREG(status.st_mode) and 0 < status.st_size < SMALL:
            file = open(given, O_RDONLY | O_CLOEXEC)
            if file >= 0:
                size = read(file, buffer, SMALL)
                close(file)
    return PyBytes_FromStringAndSize(buffer, size) if size > 0 and size == status.st_size else None


cdef void read_piece(void* context, size_t phase, size_t number, int thread) noexcept nogil:
    cdef Reading* reading = <Reading*>context
    cdef Py_ssize_t done = number * PIECE, stop = min(done + PIECE, reading.size), count
    while done < stop:
        count = pread(reading.file, reading.target + done, stop - done, reading.offset + done)
        if count > 0:
            done += count
        elif count == 0 or errno != EINTR:
            reading.error = errno if count else CUT_SHORT
            return


def read_into(unsigned char[::1] target not None, int file, int64_t offset, int threads):
    """Gives whether the file had enough. Threads share the work, most of which is touching new pages."""
    cdef Py_ssize_t size = len(target)
    if size == 0:
        return True
    cdef Reading reading = Reading(file, offset, &target[0], size, 0)
    with nogil:
        run_tasks(threads, 1, (size + PIECE - 1) // PIECE, read_piece, &reading)
    if reading.error > 0:
        raise OSError(reading.error, strerror(reading.error))
    return reading.error == 0

"""The memory into which large tensors are read, and the reading."""

import errno
import os
import threading

import numpy as np
import pytest

from tfless.formats.memory import empty_tensor
from tfless.native.io.files import read_into

FLOAT32 = np.dtype(np.float32)


def filled(number, size):
    tensor = empty_tensor((size, 3), FLOAT32)
    tensor[:] = number
    return tensor


def test_dropping_a_tensor_leaves_its_neighbours_whole():
    sizes = [0, 5, 21_845, 21_846, 100_001, 3_000_001, 70_000, 1_500_000, 1_500_000, 30_000]
    tensors = {number: filled(number, size) for number, size in enumerate(sizes * 2)}
    for number in list(tensors)[::3]:
        del tensors[number]
    for number, tensor in tensors.items():
        assert tensor.shape == ((sizes * 2)[number], 3)
        assert (tensor == number).all()


def test_a_view_keeps_a_tensors_pages():
    view = filled(7, 100_000)[5:].T
    assert (view == 7).all()


def test_threads_get_tensors_of_their_own():
    tensors = {}

    def fill(first):
        for number in range(first, first + 20):
            tensors[number] = filled(number, 30_000)

    threads = [threading.Thread(target=fill, args=[first]) for first in range(0, 80, 20)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [number for number, tensor in sorted(tensors.items()) if (tensor == number).all()] == [*range(80)]


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("size", [0, 1, 1 << 19, (3 << 19) + 1])
def test_reading_gives_the_bytes_or_says_that_the_file_is_short(size, threads, tmp_path):
    data = np.random.default_rng(0).bytes(size + 11)
    (tmp_path / "file").write_bytes(data)
    target = np.zeros(size, np.uint8)
    with open(tmp_path / "file", "rb") as file:
        assert read_into(target, file.fileno(), 11, threads)
        assert target.tobytes() == data[11:]
        assert not read_into(np.zeros(size + 1, np.uint8), file.fileno(), 11, threads)


def test_a_failed_read_raises_the_systems_error(tmp_path):
    folder = os.open(tmp_path, os.O_RDONLY)
    with pytest.raises(OSError) as raised:
        read_into(np.zeros(9, np.uint8), folder, 0, 1)
    os.close(folder)
    assert raised.value.errno == errno.EISDIR

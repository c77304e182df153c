"""A large result takes the memory of one that has died, and is otherwise an ordinary array."""

import gc
import pickle

import numpy as np
import pytest
import tensorflow as tf
from backends.dense.harness import Subject


@pytest.fixture
def doubled():
    subject = Subject(lambda x: x * 2, (np.float32, [None]))
    return lambda size, value=1: subject.run(np.full(size, value, np.float32))[0]


def test_a_result_that_is_alive_keeps_its_memory(doubled):
    kept = [doubled(50_000, value) for value in range(300)]
    views = [result[1:] for result in kept[::2]]
    del kept
    later = [doubled(50_000, -1) for _ in range(300)]
    assert [(view.min(), view.max()) for view in views] == [(4 * i, 4 * i) for i in range(150)]
    assert all((result == -2).all() for result in later)


def test_a_dead_result_is_not_handed_to_other_arrays(doubled):
    address = doubled(50_000).ctypes.data
    others = [np.empty(50_000, np.float32) for _ in range(20)]
    assert not any(abs(other.ctypes.data - address) < 1000 for other in others)
    assert doubled(45_000).ctypes.data == address
    assert address % 64 == 0


def test_a_result_is_an_ordinary_array_that_outlives_its_session():
    subject = Subject(lambda x: tf.tanh(x) + 1, (np.float32, [None]))
    (result,) = subject.run(np.zeros(50_000, np.float32))
    del subject
    gc.collect()
    assert result.flags.owndata and result.flags.writeable
    for size in (200_000, 10, 0, 70_000):
        ones = int(result.sum())
        result.resize(size, refcheck=False)
        assert result.sum() == min(ones, size)
    result += 3
    assert (pickle.loads(pickle.dumps(result)) == 3).all()
    assert np._core.multiarray.get_handler_name(np.empty(50_000)) == "default_allocator"

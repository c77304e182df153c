"""A run takes denormal numbers for zeros, in every thread, and leaves its caller's arithmetic as it was."""

import numpy as np
import pytest
import tensorflow as tf
from runtime.helpers import building
from threadpoolctl import threadpool_info, threadpool_limits

import tfless
from oracle import MODES, check_graph, v1
from tfless.native.threads.denormals import call_flushing, may_have_met_denormals

SMALL = np.float32(1e-20)
"""Its square is denormal."""
DENORMAL = np.float32(1e-40)


def keeps_denormals():
    return bool((SMALL * SMALL).view(np.int32)) and bool(DENORMAL > 0)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_comparisons_and_integers_downstream(dtype):
    small = np.sqrt(np.finfo(dtype).smallest_normal) / dtype(10)

    def build():
        x, fed = v1.placeholder(dtype, [3]), v1.placeholder(dtype, [3])
        folded = tf.constant(small) * tf.constant(small)
        results = [x * x > 0, folded > 0, fed > 0, tf.cast(fed, tf.bool), tf.argmax(fed), 1 / fed]
        return [(results, {x: [small] * 3, fed: [0, small * small, 0]})]

    (results,) = check_graph(build)
    assert not any(np.any(result) for result in results[:-1])


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("timeout", [None, 60])
def test_the_callers_mode_is_put_back(mode, timeout):
    with building() as open_session:
        x, index = v1.placeholder(tf.float32, [1]), v1.placeholder(tf.int32, [])
        y = tf.gather(x * x, index)
    session = open_session(mode)

    def run(position):
        return session.run(y.name, {x.name: [SMALL], index.name: position}, timeout)

    assert run(0).view(np.int32) == 0 and keeps_denormals()
    with pytest.raises(tfless.errors.InvalidArgumentError):
        run(5)
    assert keeps_denormals()
    assert call_flushing(lambda: (run(0), keeps_denormals())) == (0, False)


def test_dataset_threads():
    def build():
        numbers = tf.data.Dataset.from_tensors(SMALL).repeat(4)
        positive = numbers.map(lambda x: x * x > 0, num_parallel_calls=2).batch(4).prefetch(1)
        return [[v1.data.make_one_shot_iterator(positive).get_next()]]

    ((positive,),) = check_graph(build)
    assert not positive.any()


def multiply(a, b):
    return tf.matmul(a, b)


def contract(a, b):
    return tf.einsum("ij,jk->ki", a, b)


def convolve(a, b):
    return tf.nn.conv2d(a[None, None], b[None, None], 1, "VALID")


@pytest.mark.parametrize("mode", ["never", "always"])
@pytest.mark.parametrize("product", [multiply, contract, convolve])
@pytest.mark.parametrize(
    "factors", [(SMALL, SMALL), (DENORMAL, 1e6), (1e6, DENORMAL), (1e30, DENORMAL)], ids=str
)
def test_products_that_threads_share(factors, product, mode):
    with building() as open_session:
        a, b = v1.placeholder(tf.float32, [256, 512]), v1.placeholder(tf.float32, [512, 384])
        y = product(a, b)
    feeds = {x.name: np.full(x.shape, factor, np.float32) for x, factor in zip((a, b), factors)}
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        assert not open_session(mode, threads=2).run(y.name, feeds).any()
        assert threadpool_info()[: len(before)] == before


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.complex64, np.complex128])
def test_which_products_are_repeated_on_one_thread(dtype):
    def is_repeated(factor, total):
        operand, result = (np.array([[0, -0.0, 1, -1e-3] * 9 + [x]], dtype) for x in (factor, total))
        return call_flushing(may_have_met_denormals, operand, result.T, 100)

    least_normal = np.finfo(dtype).smallest_normal
    assert not is_repeated(least_normal, 1e-15)
    assert is_repeated(-least_normal / 4, 1) and is_repeated(np.inf, 1)
    assert is_repeated(1, least_normal / 4) and is_repeated(1, -least_normal * 1000)

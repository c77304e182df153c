import threading

import numpy as np
import pytest
import tensorflow as tf
from kernels.data.pipelines import MODES, check_pipeline, iterate, open_session

from oracle import check_graph, outcome, v1

Dataset, ops = tf.data.Dataset, tf.raw_ops
SCALARS = {"output_types": [tf.int64], "output_shapes": [[]]}
LARGEST, SMALLEST = 2**63 - 1, -(2**63)


def raw_iterator(**attrs):
    return ops.IteratorV2(**{"shared_name": "", "container": "", **SCALARS, **attrs})


def raw_range(start=0, stop=3, step=1, **attrs):
    return ops.RangeDataset(start=start, stop=stop, step=step, **{**SCALARS, **attrs})


@pytest.mark.parametrize(
    "bounds",
    [(0, 4, 1), (5, -3, -3), (2, 2, 1), (3, 0, 1), (0, 5, 0), (7, LARGEST, 2), (SMALLEST, -1, 2**62)],
)
def test_range(bounds):
    check_pipeline(lambda: Dataset.range(*bounds), 6)


@pytest.mark.parametrize(
    "dtype", [tf.int8, tf.uint16, tf.half, tf.bfloat16, tf.float32, tf.complex64, tf.bool]
)
def test_range_casts_as_c_does(dtype):
    check_pipeline(lambda: Dataset.range(-3001, 9000, 3000, output_type=dtype), 7)


def test_skipping_everything_leaves_nothing():
    def build():
        dataset = Dataset.range(10).skip(-1)
        start, element = iterate(dataset)
        return [[dataset.cardinality()], [start], element]

    count, _, read = check_graph(build)
    assert (count, read.code) == ([0], "OUT_OF_RANGE")


@pytest.mark.parametrize(
    "bounds",
    [
        (LARGEST - 3, LARGEST - 1, 5),
        (SMALLEST + 3, SMALLEST, -2),
        (SMALLEST, LARGEST - 1, 2**62),
        (LARGEST, SMALLEST, SMALLEST),
        (0, LARGEST, -1),
    ],
)
def test_range_is_right_where_tensorflow_overflows(bounds):
    def build():
        dataset = Dataset.range(*bounds)
        return dataset.cardinality(), *iterate(dataset)

    session, (count, start, element) = open_session(build)
    with session:
        assert session.run([count, start])[0] == len(range(*bounds))
        assert [session.run(element)[0] for _ in range(*bounds)] == list(range(*bounds))
        assert outcome(session.run, element).code == "OUT_OF_RANGE"


def test_a_failed_restart_keeps_the_position():
    def build():
        step, iterator = v1.placeholder(tf.int64), raw_iterator()
        start = ops.MakeIterator(dataset=raw_range(0, 9, step), iterator=iterator)
        read = ops.IteratorGetNext(iterator=iterator, **SCALARS)
        others = [
            raw_range(metadata=b"\xff"),
            raw_range(output_types=[tf.int32]),
            Dataset.range(4).batch(2)._variant_tensor,
        ]
        refused = [[ops.MakeIterator(dataset=other, iterator=iterator)] for other in others]
        return [
            read,
            ([start], {step: 2}),
            read,
            ([start], {step: 0}),
            ([start], {step: [1]}),
            *refused,
            read,
        ]

    assert check_graph(build)[-1] == [2]


def test_a_read_with_other_attributes_uses_up_the_element():
    def build():
        iterator = raw_iterator()
        wrong_type = ops.IteratorGetNext(iterator=iterator, output_types=[tf.int32], output_shapes=[[]])
        wrong_shape = ops.IteratorGetNextSync(iterator=iterator, output_types=[tf.int64], output_shapes=[[2]])
        optional = ops.IteratorGetNextAsOptional(iterator=iterator, **SCALARS)
        value = ops.OptionalGetValue(optional=optional, **SCALARS)
        start = ops.MakeIterator(dataset=raw_range(), iterator=iterator)
        return [[start], wrong_type, wrong_shape, value, value, [ops.OptionalHasValue(optional=optional)]]

    assert check_graph(build)[3] == [2]


def test_iterators_are_shared_by_name_and_by_string_handle():
    def build():
        first, second = raw_iterator(shared_name="it"), raw_iterator(shared_name="it")
        token = ops.IteratorToStringHandle(resource_handle=first)
        handles = [
            second,
            ops.IteratorFromStringHandleV2(string_handle=token),
            ops.IteratorFromStringHandleV2(string_handle=token, output_types=[tf.float32]),
            ops.IteratorFromStringHandleV2(string_handle="nonsense"),
            ops.IteratorFromStringHandleV2(string_handle=[token]),
            raw_iterator(shared_name="it", output_types=[tf.string]),
            raw_iterator(),
            ops.Iterator(shared_name="it", container="", **SCALARS),
        ]
        reads = [ops.IteratorGetNext(iterator=handle, **SCALARS) for handle in handles]
        destroy = ops.DestroyResourceOp(resource=first)
        return [[ops.MakeIterator(dataset=raw_range(0, 9), iterator=first)], *reads, [destroy], reads[0]]

    check_graph(build)


def test_anonymous_iterators_start_afresh():
    def build():
        iterator = ops.AnonymousIteratorV3(**SCALARS)
        with tf.control_dependencies([ops.MakeIterator(dataset=raw_range(5, 9), iterator=iterator)]):
            return [ops.IteratorGetNext(iterator=iterator, **SCALARS)] * 2

    assert check_graph(build) == [[5], [5]]


@pytest.mark.parametrize("step", [1, 0])
def test_one_shot_iterator(step):
    def build():
        return [[v1.data.make_one_shot_iterator(Dataset.range(0, 2, step)).get_next()]] * 4

    check_graph(build, MODES)


def test_threads_share_out_the_elements():
    session, (start, element) = open_session(lambda: iterate(Dataset.range(400).prefetch(3)))
    found = []

    def drain():
        while isinstance(read := outcome(session.run, element), list):
            found.append(read[0])

    with session:
        session.run(start)
        threads = [threading.Thread(target=drain) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    np.testing.assert_array_equal(sorted(found), np.arange(400))

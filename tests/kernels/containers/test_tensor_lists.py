import numpy as np
import pytest
import tensorflow as tf

from oracle import check_graph, sample, v1
from tfless.resources.slots import NO_SLOTS, Slots

ops = tf.raw_ops
MODES = ("never", "python")


def hidden(value, dtype=None):
    """A constant that TensorFlow's shape inference cannot see."""
    return v1.placeholder_with_default(tf.constant(value, dtype), None)


def forget(handle):
    return v1.placeholder_with_default(handle, None)


def list_steps(rng, dtype):
    """Random lists, each made from an earlier one, and random looks at them."""

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    def stated():
        return hidden(pick(-1, -1, [-1], [2], [2], [2], [-1], pick([3], [], [-2], 2)), tf.int32)

    def item(*rows):
        return hidden(sample(rng, (*rows, *pick(*[(2,)] * 8, (3,), ())), dtype.as_numpy_dtype), dtype)

    def number():
        return hidden(int(rng.integers(0, 5)))

    def indices():
        return hidden(rng.integers(0, 3, 2), tf.int32)

    typed = {"element_dtype": dtype}
    lengths = hidden([2, 0, 2], tf.int64)
    sources = [
        lambda: ops.EmptyTensorList(element_shape=stated(), max_num_elements=hidden(pick(-1, 1)), **typed),
        lambda: ops.TensorListReserve(element_shape=stated(), num_elements=number(), **typed),
        lambda: ops.TensorListFromTensor(tensor=item(pick(0, 3, 4)), element_shape=stated()),
        lambda: ops.TensorListScatter(tensor=item(2), indices=indices(), element_shape=stated()),
        lambda: ops.TensorListScatterV2(
            tensor=item(2), indices=indices(), element_shape=stated(), num_elements=number() - 1
        ),
        lambda: ops.TensorListSplit(tensor=item(4), element_shape=hidden(pick(-1, [-1, 2])), lengths=lengths),
    ]
    changes = [
        lambda x: ops.TensorListPushBack(input_handle=x, tensor=item()),
        lambda x: ops.TensorListPopBack(input_handle=x, element_shape=stated(), **typed)[0],
        lambda x: ops.TensorListSetItem(
            input_handle=x, index=number(), item=item(), resize_if_index_out_of_bounds=pick(True, False)
        ),
        lambda x: ops.TensorListResize(input_handle=x, size=number()),
        lambda x: ops.TensorListScatterIntoExistingList(input_handle=x, tensor=item(2), indices=indices()),
        lambda x: ops.TensorListConcatLists(input_a=x, input_b=pick(*lists), **typed),
        lambda x: ops.TensorListPushBackBatch(input_handles=tf.stack([x, x]), tensor=item(2))[1],
    ]
    if dtype != tf.string:
        changes += [lambda x: ops.ZerosLike(x=x), lambda x: ops.AddN(inputs=[x, x])]
    looks = [
        lambda x: [
            ops.TensorListLength(input_handle=x),
            ops.TensorListElementShape(input_handle=x, shape_type=tf.int64),
        ],
        lambda x: [ops.TensorListGetItem(input_handle=x, index=number(), element_shape=stated(), **typed)],
        lambda x: [ops.TensorListPopBack(input_handle=x, element_shape=stated(), **typed)[1]],
        lambda x: [
            ops.TensorListGather(
                input_handle=x,
                indices=tf.range(ops.TensorListLength(input_handle=x))[::-2],
                element_shape=stated(),
                **typed,
            )
        ],
        lambda x: [
            *ops.TensorListConcatV2(
                input_handle=x, element_shape=hidden(-1), leading_dims=hidden([], tf.int64), **typed
            )
        ],
        lambda x: [*ops.TensorListConcat(input_handle=x, **typed)],
    ]
    lists = [forget(pick(*sources)()) for _ in range(3)]
    for _ in range(7):
        lists.append(forget(pick(*changes)(pick(*lists))))
    stacks = [[ops.TensorListStack(input_handle=x, element_shape=stated(), **typed)] for x in lists]
    return stacks + [pick(*looks)(x) for x in lists]


@pytest.mark.parametrize("seed", range(12))
def test_random_lists(seed):
    dtype = [tf.float32, tf.int64, tf.string][seed % 3]
    check_graph(lambda: list_steps(np.random.default_rng(seed), dtype), MODES)


def test_older_versions_of_a_list_stay_as_they_were():
    def build():
        first = tf.TensorArray(tf.int32, 100, element_shape=[]).unstack(tf.range(100))
        _, last = tf.while_loop(
            lambda i, _: i < 100, lambda i, x: (i + 3, x.write(i, x.read(99 - i))), [0, first]
        )
        with tf.control_dependencies([last.flow]):
            return [[first.stack(), last.stack()]] * 2

    check_graph(build)


def test_lists_of_lists():
    def build():
        inner = ops.TensorListFromTensor(tensor=[1.0, 2.0], element_shape=tf.constant([], tf.int32))
        outer = ops.EmptyTensorList(element_shape=-1, max_num_elements=-1, element_dtype=tf.variant)
        outer = ops.TensorListPushBack(input_handle=outer, tensor=inner)
        total = ops.AddN(inputs=[outer, ops.ZerosLike(x=outer), outer])
        stacked = ops.TensorListStack(input_handle=total, element_shape=-1, element_dtype=tf.variant)
        return [[ops.TensorListStack(input_handle=stacked[0], element_shape=-1, element_dtype=tf.float32)]]

    check_graph(build)


def test_slots_agree_with_copied_lists():
    rng = np.random.default_rng(0)
    versions = [(NO_SLOTS, {}), (Slots.of([*range(1100)]), dict(enumerate(range(1100))))]
    for step in range(200):
        slots, model = versions[rng.integers(len(versions))]
        index = int(rng.integers(rng.choice([40, 2000, 10**7])))
        versions.append((slots.set(index, step), {**model, index: step}))
    for slots, model in versions:
        assert all(slots.get(index) == item for index, item in model.items())
        assert slots.get(2**31) is None
        assert slots.first(1500) == [model.get(index) for index in range(1500)]


@pytest.mark.parametrize("keys", [[1, 2, 3], ["a", "a\0", ""], [[1.0, 2.0], [2.0, 1.0], [1.0]]])
def test_maps(keys):
    def build():
        a, b, c = map(tf.constant, keys)
        one = ops.TensorMapInsert(input_handle=ops.EmptyTensorMap(), key=a, value=[1.0])
        two = ops.TensorMapInsert(input_handle=one, key=b, value=2.0)
        erased = [ops.TensorMapErase(input_handle=two, key=key, value_dtype=tf.float32) for key in (a, c)]
        replaced = ops.TensorMapInsert(input_handle=two, key=a, value=3.0)
        steps = [[ops.TensorMapStackKeys(input_handle=one, key_dtype=a.dtype)]]
        for made in (one, two, *erased, replaced, ops.AddN(inputs=[one, two]), ops.ZerosLike(x=two)):
            steps += [
                [ops.TensorMapSize(input_handle=made), ops.TensorMapHasKey(input_handle=made, key=b)],
                [ops.TensorMapLookup(input_handle=made, key=a, value_dtype=tf.float32)],
            ]
        return steps

    check_graph(build, MODES)

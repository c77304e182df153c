import numpy as np
import pytest
import tensorflow as tf
from kernels.data.pipelines import MODES, check_pipeline, iterate
from tensorflow.python.data.experimental.ops import global_shuffle_op, random_access

from oracle import check_graph, v1

Dataset, ops = tf.data.Dataset, tf.raw_ops


def failing(x):
    """The same number, but an error for one in seven."""
    return x * (1 // tf.minimum(x % 7, 1))


def stages(n):
    """Stages from int64 scalars to int64 scalars. `n(low, high)` draws a setting."""
    a, b, c, flag = n(1, 5), n(1, 4), n(1, 3), bool(n(0, 2))
    count, wide = n(-1, 40), n(1, 40)
    return {
        "map": lambda d: d.map(lambda x: x * a + b),
        "failing map": lambda d: d.map(failing),
        "parallel map": lambda d: d.map(failing, num_parallel_calls=a),
        "filter": lambda d: d.filter(lambda x: tf.not_equal(x % 5, b)),
        "failing filter": lambda d: d.filter(lambda x: failing(x) % 3 > 0),
        "take": lambda d: d.take(count),
        "skip": lambda d: d.skip(b if flag else count),
        "repeat": lambda d: d.repeat(a - 2),
        "shard": lambda d: d.shard(a, b % a),
        "batch": lambda d: d.batch(wide, flag).map(tf.reduce_sum),
        "parallel batch": lambda d: d.batch(a, flag, num_parallel_calls=1).unbatch(),
        "unbatch": lambda d: d.batch(a, flag).unbatch(),
        "padded": lambda d: (
            d.map(lambda x: tf.range(x % 4)).padded_batch(a, drop_remainder=flag).map(tf.reduce_sum)
        ),
        "window": lambda d: d.window(a, b, c, flag).flat_map(lambda window: window),
        "flat_map": lambda d: d.flat_map(lambda x: Dataset.range(failing(x) % 4)),
        "interleave": lambda d: d.interleave(lambda x: Dataset.range(x, x + x % 5).map(failing), a, b),
        "failing interleave": lambda d: d.interleave(lambda x: Dataset.range(failing(x) % 4), a, b),
        "zip": lambda d: Dataset.zip(d, Dataset.range(wide + 30).map(lambda x: x + 1)).map(tf.subtract),
        "enumerate": lambda d: d.enumerate(a).map(tf.multiply),
        "concatenate": lambda d: Dataset.range(a).concatenate(d),
        "shuffle": lambda d: d.shuffle(wide, seed=a, reshuffle_each_iteration=flag),
        "cache": lambda d: d.cache(),
        "prefetch": lambda d: d.prefetch(a - 2),
        "scan": lambda d: d.scan(np.int64(a), lambda total, x: (total + failing(x), total)),
        "take_while": lambda d: d.take_while(lambda x: x < wide + 9),
        "unique": lambda d: d.unique(),
        "ignore_errors": lambda d: d.ignore_errors(),
    }


STAGE_NAMES = list(stages(max))


def check_stages(names, seed):
    rng = np.random.default_rng(seed)

    def draw(low, high):
        return int(rng.integers(low, high))

    chosen, length = [stages(draw)[name] for name in names], int(rng.choice([0, 5, 40, 70]))

    def make():
        dataset = Dataset.range(1, length) if seed % 2 else Dataset.from_tensor_slices(np.arange(length))
        for stage in chosen:
            dataset = stage(dataset)
        return dataset

    check_pipeline(make, 75)


@pytest.mark.parametrize("name", STAGE_NAMES)
def test_each_stage_among_others(name):
    seed = STAGE_NAMES.index(name)
    check_stages(["failing map", name] if seed % 3 else [name, "repeat"], seed)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Dataset.range(4).batch(0),
        lambda: Dataset.range(4).shard(2, 2),
        lambda: Dataset.range(4).window(2, shift=0).flat_map(lambda window: window),
        lambda: Dataset.range(4).shuffle(0),
        lambda: Dataset.range(4).prefetch(-5),
        lambda: Dataset.range(4).map(lambda x: x, num_parallel_calls=-3),
        lambda: Dataset.range(4).interleave(Dataset.range, 2, num_parallel_calls=3),
        lambda: Dataset.range(5).map(tf.range).batch(2),
        lambda: Dataset.range(5).map(lambda x: (tf.range(x), tf.range(x % 3))).unbatch(),
        lambda: Dataset.range(6).map(tf.range).padded_batch(2, [3], np.int64(-1)),
        lambda: Dataset.range(5).map(lambda x: tf.fill([x, 2], "a")).padded_batch(2, [None, 3], "pad"),
        lambda: Dataset.range(3).apply(tf.data.experimental.assert_cardinality(2)),
        lambda: Dataset.range(3).apply(tf.data.experimental.assert_cardinality(5)),
        lambda: Dataset.range(6).interleave(lambda x: Dataset.range(x).map(failing), 3, 2, 2),
        lambda: Dataset.range(6).filter(lambda x: x > 0).shuffle(tf.data.UNKNOWN_CARDINALITY, seed=3),
        lambda: Dataset.from_tensor_slices((["a", "b\0", "c"], np.eye(3))).repeat(2).batch(4),
        lambda: Dataset.from_tensor_slices(tf.ragged.constant([[1], [], [2, 3]])).batch(2).unbatch(),
        lambda: Dataset.from_tensors(tf.sparse.eye(2)).repeat(3).batch(2),
        lambda: tf.data.experimental.from_list([(1, "a"), (2, "b")]),
        lambda: Dataset.range(3).map(lambda x: tf.random.uniform([], seed=4)).repeat(2).prefetch(1),
        lambda: global_shuffle_op._global_shuffle(Dataset.range(5), seed=2).repeat(2),
        lambda: global_shuffle_op._global_shuffle(Dataset.range(10**6).skip(9).batch(2, True), seed=2),
        lambda: global_shuffle_op._global_shuffle(Dataset.range(4).flat_map(Dataset.range), seed=2),
        lambda: global_shuffle_op._global_shuffle(Dataset.range(4).repeat(2).shard(2, 1).prefetch(1), seed=1),
        lambda: global_shuffle_op._global_shuffle(Dataset.range(4).filter(lambda x: x > 0), seed=2),
        lambda: global_shuffle_op._global_shuffle(Dataset.range(5).batch(2), seed=2),
        lambda: global_shuffle_op._global_shuffle(Dataset.range(0), seed=2),
    ],
)
def test_unusual_settings_and_elements(make):
    check_pipeline(make, 12)


@pytest.mark.parametrize("name", [name for name in STAGE_NAMES if name != "parallel batch"])
def test_random_access(name):
    def build():
        dataset = stages(lambda low, high: high - 1)[name](Dataset.range(1, 45))
        index = v1.placeholder(tf.int64, [])
        element = random_access.at(dataset, index)
        return [([element], {index: place}) for place in (1, 0, 6, -1, 1000)]

    check_graph(build, ["python"])


def test_reduce_and_single_element():
    def build():
        count = v1.placeholder(tf.int64, [])
        numbers = Dataset.range(1, count)
        total = numbers.map(failing).batch(2).reduce(np.int64(0), lambda s, x: s + tf.reduce_sum(x))
        noise = numbers.reduce(0.0, lambda s, x: s + tf.random.uniform([], seed=1))
        return [
            ([x], {count: n}) for n in (0, 2, 6, 100) for x in (total, noise, numbers.get_single_element())
        ]

    check_graph(build)


def test_effects_happen_element_by_element():
    def build():
        calls = tf.Variable(0, dtype=tf.int64)
        dataset = Dataset.range(100).map(lambda x: x * 2).map(lambda x: x + calls.assign_add(1))
        start, element = iterate(dataset.filter(lambda x: x % 2 < 1).batch(3).take(2))
        return [[calls.initializer], [start], *[element, [calls.read_value()]] * 3]

    assert check_graph(build)[-1] == [12]


def test_a_function_that_runs_out_of_range():
    def build():
        steps = []
        for stage in ("map", "legacy map", "filter"):
            count = tf.Variable(0, dtype=tf.int64)

            def tick(x, count=count):
                return ops.ResourceCountUpTo(resource=count.handle, limit=2, T=tf.int64) >= 0

            source = v1.data.Dataset.range(5) if stage == "legacy map" else Dataset.range(5)
            start, element = iterate(source.filter(tick) if stage == "filter" else source.map(tick))
            steps += [[count.initializer], [start], *[element] * 4]
        return steps

    check_graph(build, MODES)


def test_optionals():
    def build():
        x = tf.constant([1.0, 2.0])
        some, none = ops.OptionalFromValue(components=[x]), ops.OptionalNone()
        variants = [some, none, tf.zeros_like(some), tf.add_n([some, some]), tf.add_n([some, none])]
        return [
            step
            for variant in variants
            for step in (
                [ops.OptionalHasValue(optional=variant)],
                ops.OptionalGetValue(optional=variant, output_types=[tf.float32], output_shapes=[None]),
                ops.OptionalGetValue(optional=variant, output_types=[tf.int32], output_shapes=[None]),
            )
        ]

    check_graph(build)


@pytest.mark.parametrize("keys", [["a", "b", "c"], ["a", "a"], []])
def test_table_from_dataset(keys):
    def build():
        pairs = Dataset.zip(Dataset.from_tensor_slices(tf.constant(keys, tf.string)), Dataset.range(9))
        table = ops.HashTableV2(key_dtype=tf.string, value_dtype=tf.int64)
        fill = ops.InitializeTableFromDataset(table_handle=table, dataset=pairs._variant_tensor)
        find = ops.LookupTableFindV2(table_handle=table, keys=["c", "z"], default_value=np.int64(-1))
        return [[fill], [find], [fill]]

    check_graph(build, MODES)


def test_cardinality_with_moderate_effort():
    def build():
        inners = [Dataset.range, lambda x: Dataset.range(3).repeat(), lambda x: Dataset.range(x).unique()]
        sources = [Dataset.range(4), Dataset.range(0), Dataset.range(2).unique()]
        flat = [source.flat_map(inner).batch(2)._variant_tensor for source in sources for inner in inners]
        return [[ops.DatasetCardinality(input_dataset=x, cardinality_options=b"\x08\x02")] for x in flat]

    check_graph(build, MODES)

"""Functions that run on whole chunks give what they give element by element."""

import numpy as np
import pytest
import tensorflow as tf
from kernels.data.pipelines import iterate

from oracle import check_graph, sample
from tfless.runtime import engine

ROWS = 40
TABLE = np.arange(30, dtype=np.float32).reshape(10, 3)

# Each takes an index from 0 to 9, a 2 by 3 float matrix and a string.
STACKABLE = {
    "broadcasting": lambda i, m, s: (
        m * tf.cast(i, tf.float32) + [1.0, 2.0, 3.0],
        i + tf.constant([[1], [2]]),
    ),
    "constants": lambda i, m, s: (7, "text", TABLE[:2], i),
    "unary": lambda i, m, s: (tf.nn.softmax(tf.tanh(m)), tf.nn.bias_add(m, TABLE[0]), tf.cast(-i, tf.uint8)),
    "selects": lambda i, m, s: (
        tf.where(m > 0, m, 0.0),
        tf.compat.v1.where(i > 3, m, -m),
        tf.where(i > 4, s, "no"),
    ),
    "same shapes": lambda i, m, s: (
        tf.add_n([m, m, TABLE[:2]]),
        tf.raw_ops.ClipByValue(t=m, clip_value_min=-(m[0, 0] ** 2), clip_value_max=1.0),
    ),
    "reductions": lambda i, m, s: (
        tf.reduce_sum(m),
        tf.reduce_max(m, -1, True),
        tf.argmax(m, 0),
        tf.reduce_sum(i),
        tf.cumsum(m, 1),
    ),
    "reshapes": lambda i, m, s: (
        tf.reshape(m, [-1]),
        tf.squeeze(m[None]),
        tf.expand_dims(i, 0),
        tf.fill([2], s),
    ),
    "joins": lambda i, m, s: (tf.stack([i, 3], -1), tf.concat([m, TABLE[:1]], 0), *tf.unstack(m, axis=-1)),
    "layout": lambda i, m, s: (
        tf.transpose(m),
        tf.tile(m, [2, 1]),
        tf.pad(m, [[1, 0], [0, 2]]),
        tf.reverse(m, [0]),
    ),
    "slices": lambda i, m, s: (m[1], m[..., ::-2], m[None, :1, -1], tf.slice(m, [1, 0], [1, -1])),
    "gathers": lambda i, m, s: (
        tf.gather(TABLE, i),
        tf.gather(m, [2, 0], axis=1),
        tf.gather(m, [i % 3, 0], axis=-1),
        tf.one_hot([i, 1], 4, axis=0),
    ),
    "products": lambda i, m, s: (tf.matmul(m, TABLE, transpose_b=True), tf.matmul(m, m, transpose_a=True)),
    "strings": lambda i, m, s: (
        tf.strings.join([s, "-", tf.as_string([i, i])]),
        tf.strings.length(s),
        s + "!",
        tf.strings.to_hash_bucket_fast(s, 9),
    ),
    "failing": lambda i, m, s: 10 // i,
    "failing gather": lambda i, m, s: tf.gather(TABLE[:8], i),
}
UNSTACKABLE = {
    "varying shape": lambda i, m, s: tf.range(i),
    "varying axis": lambda i, m, s: tf.reduce_sum(tf.tile(m, [3, 2]), i % 2),
    "large": lambda i, m, s: tf.reduce_sum(tf.one_hot(i, 10_000)),
    "random": lambda i, m, s: m + tf.random.uniform([], seed=1),
}


@pytest.mark.parametrize("name", [*STACKABLE, *UNSTACKABLE])
def test_map(name, monkeypatch):
    compiled, compile_on_blocks = [], engine.compile_on_blocks

    def record(*arguments):
        compiled.append(compile_on_blocks(*arguments))
        return compiled[-1]

    def build():
        rng = np.random.default_rng(0)
        rows = rng.integers(0, 10, ROWS, np.int32), sample(rng, (ROWS, 2, 3)), sample(rng, ROWS, object)
        start, element = iterate(
            tf.data.Dataset.from_tensor_slices(rows).map((STACKABLE | UNSTACKABLE)[name])
        )
        return [[start], *[element] * (ROWS + 1)]

    monkeypatch.setattr(engine, "compile_on_blocks", record)
    check_graph(build, ["python"])
    assert [function is not None for function in compiled] == [name in STACKABLE]


def test_a_long_pipeline_across_chunks():
    def build():
        numbers = tf.data.Dataset.range(17_000).shard(2, 1).filter(lambda x: x % 97 < 2).map(lambda x: x * x)
        return [
            [
                numbers.enumerate()
                .batch(7)
                .reduce(np.int64(0), lambda s, x: s * 3 + tf.reduce_sum(x[0] * x[1]))
            ]
        ]

    check_graph(build, ["python", "always"])


def test_only_immutable_tables_are_read_ahead():
    def build():
        fixed = tf.compat.v1.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer([1, 2], [5, 6]), -1)
        mutable = tf.lookup.experimental.MutableHashTable(tf.int32, tf.int32, -1)
        keys = tf.data.Dataset.from_tensor_slices(tf.range(ROWS))
        start, element = iterate(tf.data.Dataset.zip(keys.map(fixed.lookup), keys.map(mutable.lookup)))
        return [[start], element, [fixed.initializer], element, [mutable.insert(2, 9)], element, element]

    assert check_graph(build, ["python"])[-2] == [6, 9]

"""Small calls, loops, pipelines and staging maps."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from benchmarks.recipes.recipe import Recipe, normal, random

v1 = tf.compat.v1
ZERO = np.int64(0)


def small_call() -> Recipe:
    mean, scale = tf.Variable(20.0), tf.Variable(0.125)
    return Recipe(lambda x: (x - mean) * scale, normal, [4], "{} numbers", [mean, scale])


def counter() -> Recipe:
    """Sums the last digits of numbers that a ResourceCountUpTo hands out."""

    def compute(trips: Any) -> Any:
        issued = v1.get_variable("issued", initializer=ZERO, use_resource=True)

        def take(last: Any, digits: Any) -> Any:
            with tf.control_dependencies([last]):
                number = issued.count_up_to(10**15)
            return number, digits + number % 10

        with tf.control_dependencies([issued.assign(ZERO)]):
            start = tf.identity(ZERO)
        return tf.while_loop(lambda last, _: last + 1 < trips, take, [start, start])[1]

    return Recipe(compute, about, [50_000], "{:,} trips", dataflow=True)


def collatz() -> Recipe:
    """The longest Collatz chain that starts at or below x."""

    def chain_length(start: Any) -> Any:
        value, length = start, tf.constant(ZERO)
        while value != 1:
            value = value * 3 + 1 if value % 2 == 1 else value // 2
            length += 1
        return length

    def compute(start: Any) -> Any:
        longest = tf.constant(ZERO)
        while start > 0:
            longest = tf.maximum(longest, chain_length(start))
            start -= 1
        return longest

    return Recipe(compute, about, [1000], "{:,} chains")


def pipeline() -> Recipe:
    def compute(count: Any) -> Any:
        scrambled = tf.data.Dataset.range(count).map(lambda i: i * 7919 % 1009)
        batches = scrambled.filter(lambda value: value > 300).batch(128)
        return batches.reduce(ZERO, lambda spread, batch: spread + tf.reduce_max(batch) - batch[0])

    return Recipe(compute, about, [20_000], "{:,} elements")


def staging() -> Recipe:
    """Orders arrive in two halves; each is counted while it waits, and taken out once it is whole."""

    def compute(orders: Any) -> Any:
        area = {"dtypes": [tf.int64] * 2, "shared_name": "orders"}

        def handle(key: Any, takings: Any) -> Any:
            put = partial(tf.raw_ops.OrderedMapStage, key=key, **area)
            price = after(takings, put, indices=[1], values=[key % 50])
            unfinished = after(price, tf.raw_ops.OrderedMapIncompleteSize, **area)
            amount = after(unfinished, put, indices=[0], values=[tf.cast(unfinished, tf.int64) + 2])
            halves = after(amount, tf.raw_ops.OrderedMapUnstage, key=key, indices=[0, 1], **area)
            return key + 1, tf.ensure_shape(takings + halves[0] * halves[1], [])

        return tf.while_loop(lambda key, _: key < orders, handle, [ZERO, ZERO])[1]

    return Recipe(compute, about, [5000], "{:,} keys", dataflow=True)


def about(count: int) -> Any:
    return np.array(count + random.integers(-count // 200, count // 200), np.int64)


def after(earlier: Any, op: Callable[..., Any], **arguments: Any) -> Any:
    with tf.control_dependencies([earlier]):
        return op(**arguments)

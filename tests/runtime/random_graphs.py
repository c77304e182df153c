"""Seeded random programs with nested loops, branches, calls and state, built with TensorFlow."""

import numpy as np
import tensorflow as tf

from oracle import v1


class Program:
    """Integers only, so that every mode must agree exactly. Each effect is ordered after the one before."""

    def __init__(self, seed, use_resource):
        self.rng = np.random.default_rng(seed)
        self.use_resource = use_resource
        self.variables = [v1.Variable(np.int64(n), use_resource=use_resource) for n in (3, 5)]
        self.weight = v1.Variable(np.arange(3), use_resource=use_resource)

    def pick(self, items):
        return items[self.rng.integers(len(items))]

    def scalar(self, pool):
        return tf.reduce_sum(self.pick(pool))

    def predicate(self, pool):
        return self.scalar(pool) % int(self.rng.integers(2, 4)) < 1

    def arithmetic(self, pool, depth):
        a, b = self.pick(pool), self.pick(pool)
        return self.pick(
            [
                lambda: a + b,
                lambda: a - b * int(self.rng.integers(5)),
                lambda: (a * b) % 1009,
                lambda: a // (abs(b) + 1),
                lambda: tf.maximum(a, b),
                lambda: tf.where(a < b, a, -b),
                lambda: tf.reduce_sum(a * self.weight),
                lambda: tf.gather(self.weight, self.scalar(pool) % 3),
                lambda: tf.size(a, tf.int64) + b,
                lambda: tf.constant(self.rng.integers(9), tf.int64),
            ]
        )()

    def vector(self, pool, depth):
        return tf.stack([self.scalar(pool) for _ in range(3)])

    def branch(self, pool, depth):
        def arm():
            return self.block(pool, depth + 1) if self.rng.random() < 0.8 else self.pick(pool)

        return tf.cond(self.predicate(pool), arm, arm)

    def case(self, pool, depth):
        index = tf.cast(self.scalar(pool) % 5 - 1, tf.int32)
        return tf.switch_case(index, [lambda: tf.reduce_sum(self.block(pool, depth + 2))] * 3)

    def loop(self, pool, depth):
        limit = self.scalar(pool) % 4

        def body(i, a, b):
            result = self.block([*pool, i, a, b], depth + 1)
            return i + 1, *self.pick([(result, a), (result, b), (b, result)])

        initial = [np.int64(0), self.pick(pool), self.pick(pool)]
        shapes = [tf.TensorShape([]), tf.TensorShape(None), tf.TensorShape(None)]
        parallel = self.pick([1, 2, 10])
        return self.pick(tf.while_loop(lambda i, a, b: i < limit, body, initial, shapes, parallel))

    def call(self, pool, depth):
        if not self.use_resource:
            return self.arithmetic(pool, depth)
        function = tf.function(lambda *xs: [self.block(list(xs), depth + 1) for _ in "ab"], autograph=False)
        return self.pick(function(self.pick(pool), self.pick(pool)))

    def block(self, pool, depth):
        pool = list(pool)
        nested = [self.branch, self.loop, self.call, self.case] if depth < 3 else []
        for _ in range(self.rng.integers(1, 4)):
            pool.append(self.pick([self.arithmetic] * 4 + [self.vector, *nested])(pool, depth))
        return pool[-1] + self.pick(pool)

    def stateful(self, x):
        """A loop whose trips update the variables, in a branch or not, and may divide by zero."""

        def update(value):
            variable = self.pick(self.variables)
            with tf.control_dependencies([variable.assign_add(tf.reduce_sum(value) % 7)]):
                return tf.reduce_sum(value) + variable.read_value()

        def body(i, total):
            value = self.block([i, total, x], 2) + total
            after = tf.cond(self.predicate([value]), lambda: update(value), lambda: tf.reduce_sum(value))
            return i + 1, tf.reshape(update(after) % 101, [])

        total = tf.while_loop(lambda i, _: i < 3, body, [np.int64(0), np.int64(1)], parallel_iterations=1)[1]
        return 100 // (total % 4)


def steps(seed, use_resource):
    program = Program(seed, use_resource)
    x, y = v1.placeholder(tf.int64, []), v1.placeholder(tf.int64, program.pick([None, [3], [None]]))
    pure = [program.block([x, y], 0), program.block([x, y], 0)]
    stateful = program.stateful(x)
    reweigh = program.weight.assign_add([1, 2, 3])
    reads = [variable.read_value() for variable in program.variables]

    def feeds():
        return {x: program.rng.integers(-20, 20), y: program.rng.integers(-20, 20, 3)}

    calls = [(pure, feeds()), ([stateful], feeds()), reads]
    return [[v1.global_variables_initializer()], *calls, [reweigh], *calls, (pure, feeds())]

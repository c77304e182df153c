"""Seeded loops that are LSTMs and GRUs, or differ from one in some detail that a matcher might miss."""

import numpy as np
import tensorflow as tf
from zoo.random_networks import Draw

from oracle import v1

FEATURES, UNITS = 2, 3


class Recurrence:
    def __init__(self, seed):
        self.draw = Draw(seed)

    def usually(self, usual, *others):
        return self.draw.pick(*others) if self.draw.chance(0.07) else usual

    def gates(self, x, h, count):
        draw, width = self.draw, count * UNITS
        bias = self.usually(
            draw.weights(width), draw.weights(), draw.weights(1, width), tf.reduce_sum(x, 1, True)
        )
        if draw.chance():
            joined = tf.concat(self.usually([x, h], [h, x], [x, h, x], [x, -h], [h, self.context]), 1)
            total = tf.matmul(joined, draw.weights(joined.shape[1], width)) + bias
        else:
            given = tf.matmul(x, draw.weights(x.shape[1], width)) + bias
            total = self.usually(tf.add, tf.subtract)(given, tf.matmul(h, draw.weights(UNITS, width)))
        pieces = tf.split(total, count, 1)
        pieces = self.usually(pieces, [total[:, n::count] for n in range(count)], pieces[:1] * count)
        return [self.usually(piece, piece + 1, piece[:, :1], piece[:, ::-1], piece * 0.5) for piece in pieces]

    def gate(self, x):
        return self.usually(tf.sigmoid, tf.tanh)(x)

    def lstm(self, x, h, c):
        entry, forget, candidate, output = self.gates(x, self.usually(h, c), 4)
        next_c = self.gate(forget) * self.usually(c, h) + self.gate(entry) * tf.tanh(candidate)
        return self.gate(output) * tf.tanh(self.usually(next_c, c)), self.usually(next_c, c, -next_c)

    def gru(self, x, h, c):
        update, reset = map(self.gate, self.gates(x, h, 2))
        if self.draw.chance():
            (candidate,) = self.gates(x, reset * self.usually(h, c), 1)
        else:
            recurrent = tf.matmul(h, self.draw.weights(UNITS, UNITS)) + self.draw.weights(UNITS)
            candidate = tf.matmul(x, self.draw.weights(x.shape[1], UNITS)) + reset * recurrent
        rest = self.usually(1, 0.5) - self.usually(update, reset)
        return update * h + rest * tf.tanh(candidate), self.usually(c, c + h, h)

    def layer(self, x, keep, h, c):
        """The output and the next state."""
        draw = self.draw
        new = draw.pick(self.lstm, self.gru)(x, h, c)
        state = new
        if draw.chance():
            mask = self.usually(keep, tf.tile(keep, [1, UNITS]), keep[:1], keep & (h > 0), x[:, :1] > 0.01)
            is_inverted = draw.chance()
            state = [
                tf.where(self.usually(mask, ~mask), *(pair[::-1] if is_inverted else pair))
                for pair in zip(new, (self.usually(h, c), c))
            ]
        output = draw.pick(
            state[0], state[0], new[0], tf.where(keep, new[0], 0), h, self.usually(h, c, state[1])
        )
        return output, list(state)

    def build(self):
        """The steps for `check_graph`."""
        draw = self.draw
        x = v1.placeholder(tf.float32, [None, None, FEATURES])
        first, lengths = v1.placeholder(tf.float32, [None, UNITS]), v1.placeholder(tf.int32, [None])
        self.context, depth = first[:, :FEATURES], draw.number(1, 2)
        time = tf.shape(x)[1]
        rows = tf.transpose(x, [1, 0, 2])
        rows = tf.TensorArray(tf.float32, time).unstack(draw.pick(rows, rows, rows[::-1], tf.tanh(rows)))

        def body(t, states, outputs):
            item = rows.read(self.usually(t, time - 1 - t)) if draw.chance(0.8) else x[:, t]
            item = self.usually(item, item * tf.cast(t, tf.float32), item + states[-1][0][:, :FEATURES])
            moved = []
            for state in states:
                item, state = self.layer(item, (t < lengths)[:, None], *state)
                moved.append([tf.ensure_shape(part, [None, UNITS]) for part in state])
            return t + 1, moved, outputs.write(self.usually(t, time - 1 - t), item)

        zeros = tf.zeros([tf.shape(x)[0], UNITS])
        states = [[draw.pick(first, zeros), draw.pick(-first, zeros)] for _ in range(depth)]
        outputs = tf.TensorArray(tf.float32, time, element_shape=[None, UNITS])
        limit = draw.pick(time, time, tf.reduce_max(lengths))
        _, states, outputs = tf.while_loop(
            lambda t, *_: t < limit, body, (self.usually(0, 1), states, outputs)
        )
        results = [*tf.nest.flatten(states), outputs.stack(), outputs.stack()[-1]]
        fetches = [tf.identity(item) for item in results if draw.chance(0.4)] or results[-1:]

        def feeds(batch, steps, rows_of_state):
            return {
                x: draw.weights(batch, steps, FEATURES),
                first: draw.weights(rows_of_state, UNITS),
                lengths: np.int32([steps, *draw.rng.integers(0, steps + 1, batch - 1)]),
            }

        sizes = [
            (2, 4, 2),
            (2, 4, 2),
            (1, 1, 1),
            (3, 2, 3),
            (3, 3, 3),
            (5, 6, 5),
            (4, 5, 4),
            (1, 3, 1),
            (3, 5, 3),
        ]
        return [(fetches, feeds(*size)) for size in (*sizes, (3, 4, 1), (1, 4, 3))]

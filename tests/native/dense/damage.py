"""Programs that have been damaged, which the engine must refuse or else run within their buffers."""

import numpy as np

_EXTREMES = (0, 1, -1, 2, 63, 64, 1000, 2**62, 2**63 - 1, -(2**63))
HUGE_SIZES = (2**31, 2**44, -(2**44))
"""With a stride of 0 these fit any buffer, and make a step that takes too long to wait for."""


def mutated(recording, random, more_extremes=()):
    """A few of the words are changed. Most changes are small, so that many programs still run."""
    words = recording.words.copy()
    for _ in range(random.choice((1, 1, 2, 3))):
        position = random.randrange(len(words))
        word = words[position : position + 1]
        nearby = word + 1, word - 1, word * 2, word // 2, -word
        word[:] = random.choice(nearby if random.random() < 0.7 else _EXTREMES + more_extremes)
    return recording._replace(words=words)


def _short_array(array):
    return array.reshape(-1)[:-1]


def _short_result(result):
    shape, dtype = result
    return [int(np.prod(shape)) - 1], dtype


def with_a_short_buffer(recording):
    """For each buffer, its name and the program that has one element less of it."""
    shorteners = {
        "inputs": _short_array,
        "results": _short_result,
        "constants": _short_array,
        "temporaries": lambda size: size - 1,
    }
    for group, shorten in shorteners.items():
        for number, buffer in enumerate(getattr(recording, group)):
            buffers = list(getattr(recording, group))
            buffers[number] = shorten(buffer)
            yield f"{group}[{number}]", recording._replace(**{group: buffers})

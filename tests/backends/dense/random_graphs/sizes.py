"""The size of an axis is an int, or a tuple with its size in each call if that changes."""

import math
import operator


class Unsuitable(Exception):
    """A rule does not apply to its operand."""


def require(condition):
    if not condition:
        raise Unsuitable


def is_fixed(size):
    return isinstance(size, int)


def in_call(size, call):
    return size if is_fixed(size) else size[call]


def shape_in_call(shape, call):
    return [in_call(size, call) for size in shape]


def least(size):
    return size if is_fixed(size) else min(size)


def most(size):
    return size if is_fixed(size) else max(size)


def derive(function, *sizes):
    """The size that is this function of the others in each call."""
    changing = [size for size in sizes if not is_fixed(size)]
    if not changing:
        return function(*sizes)
    results = tuple(function(*shape_in_call(sizes, call)) for call in range(len(changing[0])))
    return results if len(set(results)) > 1 else results[0]


def plus(a, b):
    return derive(operator.add, a, b)


def product(sizes):
    return derive(lambda *factors: math.prod(factors), *sizes)


def broadcast(*shapes):
    rank = max(map(len, shapes))
    padded = [[1] * (rank - len(shape)) + list(shape) for shape in shapes]
    result = []
    for sizes in zip(*padded):
        stretched = set(sizes) - {1}
        require(len(stretched) <= 1)
        result.append(stretched.pop() if stretched else 1)
    return result

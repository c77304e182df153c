"""The table of the ways in which a program grows."""

from collections.abc import Callable
from typing import NamedTuple

from backends.dense.random_graphs.values import FLOATS


class Rule(NamedTuple):
    apply: Callable
    """Takes the program and a tensor. Adds steps and gives a tensor, or raises `Unsuitable`."""
    dtypes: tuple
    ranks: tuple
    weight: int
    """How often it is drawn."""


RULES = {}


def rule(dtypes=FLOATS, ranks=(0, 1, 2, 3, 4, 5), weight=1):
    def register(function):
        RULES[function.__name__] = Rule(function, dtypes, ranks, weight)
        return function

    return register


def at_least(rank):
    return tuple(range(rank, 6))


def replaced(shape, axis, *sizes):
    """The shape with these sizes in place of one axis."""
    return [*shape[:axis], *sizes, *shape[axis + 1 :]]

"""Grows a random program, rule by rule."""

from contextlib import suppress

from backends.dense.random_graphs import arranging, elementwise, patterns, reducing  # noqa: F401
from backends.dense.random_graphs.program import Program
from backends.dense.random_graphs.rules import RULES, at_least, rule
from backends.dense.random_graphs.sizes import Unsuitable, derive, least, most, product, require
from backends.dense.random_graphs.values import DISTRIBUTIONS, FLOAT32

_MOST_ELEMENTS = 60_000
_VIEWS = ("strided_slice", "transpose", "split", "reverse", "broadcast_to")


@rule(ranks=at_least(1), weight=4)
def loop(p, x):
    """A random body, which ends by mixing what it made into its state."""
    require(least(x.shape[0]) and most(x.shape[0]) <= 17)

    def body(row, state):
        y = p.map(p.pick("AddV2", "Mul", "Sub", "Maximum"), row, state)
        for _ in range(p.between(0, 3)):
            with suppress(Unsuitable):
                candidate = _apply(p, p.pick(*_SINGLE_OPS), y)
                if (candidate.dtype, candidate.shape) == (y.dtype, y.shape):
                    y = candidate
        return [y]

    return p.pick(*p.loop(x, [p.operand(x.shape[1:], x.dtype)], body))


_WEIGHTED = [name for name, entry in RULES.items() for _ in range(entry.weight)]
_FORMULAS = [*patterns.PATTERNS, "loop"]
_SINGLE_OPS = [name for name in _WEIGHTED if name not in _FORMULAS]


def generate(random, focus=None):
    """A program that begins with the rule named `focus`, or with a view and then that rule."""
    p = Program(random)
    p.calls = p.pick(1, 1, 1, 1, 1, 2, 2, 2, 3, 1, 1, 1, 1, 1, 2, 2, 2, 3, 1, 6)
    p.distribution = p.pick(*DISTRIBUTIONS)
    focus = focus or p.pick(*_WEIGHTED)
    names = [p.pick(*_VIEWS)] if p.chance(40) else []
    names.append(focus)
    names += [p.pick(*_SINGLE_OPS) for _ in range(p.between(0, 2 if focus in _FORMULAS else 5))]
    results = [_first_input(p, RULES[focus])]
    unread = list(results)
    for name in names:
        x = p.pick(*results) if len(results) > 2 and p.chance(20) else results[-1]
        with suppress(Unsuitable):
            results.append(_apply(p, name, x))
            unread = [*(y for y in unread if y is not x), results[-1]]
    if len(results) > 2 and p.chance(20):
        unread.append(p.pick(*results[1:]))
    p.outputs = list(dict.fromkeys([*p.outputs, *unread]))
    return p


def _first_input(p, entry):
    dtype = FLOAT32 if FLOAT32 in entry.dtypes and not p.chance(30) else p.pick(*entry.dtypes)
    rank = p.pick(*entry.ranks)
    if len(entry.ranks) > 4 and p.chance(50):
        rank = p.pick(2, 3)
    room = p.pick(100, 400, 400, 400, 2000, 2000, 2000, 2000, 100, 30_000)
    shape = [1] * rank
    for filled, axis in enumerate(p.shuffled(range(rank))):
        axes_left = rank - filled
        shape[axis] = p.size(min(room, 3 * room ** (1 / axes_left)))
        room /= shape[axis]
    if rank and p.chance(4):
        shape[p.between(0, rank - 1)] = 0
    for axis in range(rank if p.calls > 1 else 0):
        if p.chance(85 if axis == 0 else 10 if axis == rank - 1 else 45):
            sizes = tuple(0 if p.chance(4) else p.size(shape[axis] + 3) for _ in range(p.calls))
            shape[axis] = derive(int, sizes)
    return p.feed(shape, dtype)


def _apply(p, name, x):
    """First gives x a dtype and a rank that the rule takes."""
    entry = RULES[name]
    require(x.most_elements <= _MOST_ELEMENTS // 2)
    if x.dtype not in entry.dtypes:
        x = p.cast(x, entry.dtypes[0])
    if x.rank not in entry.ranks:
        rank = min(entry.ranks, key=lambda rank: abs(rank - x.rank))
        padded = [1] * (rank - x.rank) + x.shape
        merged = len(padded) - rank + 1
        x = p.reshape(x, [product(padded[:merged]), *padded[merged:]])
    return entry.apply(p, x)

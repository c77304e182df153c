"""Gradients of reductions and running totals."""

from __future__ import annotations

import numpy as np

from tfless.ir.dtypes import INT32
from tfless.passes.gradients.table import gradient
from tfless.passes.gradients.terms import Term, apply, count_up, join, product, rank_of, shape_of


def _positive(axes: Term, x: Term) -> Term:
    return axes.cast(INT32).reshape([-1]) % rank_of(x)("Maximum", 1)


def _known_axes(axes: Term, x: Term) -> list[int] | None:
    given = axes.integers
    return None if given is None or x.rank is None else sorted({axis % max(x.rank, 1) for axis in given})


def _aligned(y: Term, x: Term, axes: Term, keep_dims: bool) -> Term:
    """A reduction's result with a size of one for each reduced axis."""
    if keep_dims or y.shape == ():
        return y
    if (known := _known_axes(axes, x)) is None:
        is_reduced = count_up(rank_of(x))[:, None]("Equal", _positive(axes, x))("Any", 1)
        return y.reshape(is_reduced.where(1, shape_of(x)))
    for axis in known:
        y = y("ExpandDims", axis)
    return y


@gradient("Sum")
def total(dy: Term, x: Term, axes: Term, *, keep_dims: bool) -> Term:
    return _aligned(dy, x, axes, keep_dims)("BroadcastTo", shape_of(x))


@gradient("Mean")
def mean(dy: Term, x: Term, axes: Term, *, keep_dims: bool) -> Term:
    count = product(shape_of(x)("Gather", _known_axes(axes, x) or _positive(axes, x)))
    return total(dy / count.cast(dy.dtype), x, axes, keep_dims=keep_dims)


@gradient("Max", "Min")
def extreme(dy: Term, x: Term, axes: Term, *, keep_dims: bool, y: Term) -> Term:
    """Equal extremes share the gradient."""
    is_extreme = x("Equal", _aligned(y, x, axes, keep_dims)).cast(x.dtype)
    return is_extreme * (_aligned(dy, x, axes, keep_dims) / is_extreme.sum(axes, keep_dims=True))


@gradient("Prod")
def prod(dy: Term, x: Term, axes: Term, *, keep_dims: bool) -> Term:
    """The product of the others is that of those before times that of those after, even beside zeros."""
    reduced, shape = _positive(axes, x), shape_of(x)
    kept = apply("ListDiff", count_up(rank_of(x)), reduced)
    order = join(reduced, kept)
    rows = x("Transpose", order).reshape([product(shape("Gather", part)) for part in (reduced, kept)])
    others = rows("Cumprod", 0, exclusive=True) * rows("Cumprod", 0, exclusive=True, reverse=True)
    others = others.reshape(shape("Gather", order))("Transpose", order("InvertPermutation"))
    return _aligned(dy, x, axes, keep_dims) * others.conj()


@gradient("EuclideanNorm")
def norm(dy: Term, x: Term, axes: Term, *, keep_dims: bool, y: Term) -> Term:
    return x * _aligned(dy / y, x, axes, keep_dims)


@gradient("L2Loss")
def l2_loss(dy: Term, x: Term) -> Term:
    return x * dy


@gradient("Cumsum")
def cumsum(dy: Term, x: Term, axis: Term, *, exclusive: bool, reverse: bool) -> Term:
    return dy("Cumsum", axis, exclusive=exclusive, reverse=not reverse)


@gradient("CumulativeLogsumexp")
def cumulative_logsumexp(dy: Term, x: Term, axis: Term, *, exclusive: bool, reverse: bool, y: Term) -> Term:
    """Sums `dy * exp(x - y)` as logarithms, lest it overflow, and so takes each sign of `dy` by itself."""

    def part(weights: Term) -> Term:
        counts = weights("Greater", 0)("LogicalAnd", y("IsFinite"))
        logs = counts.where(
            counts.where(weights, 1)("Log") - counts.where(y, 0), float(np.finfo(x.dtype).min)
        )
        return (logs("CumulativeLogsumexp", axis, exclusive=exclusive, reverse=not reverse) + x)("Exp")

    return part(dy) - part(-dy)


@gradient("Cumprod")
def cumprod(dy: Term, x: Term, axis: Term, *, exclusive: bool, reverse: bool, y: Term) -> Term:
    """One cannot divide by a zero. Only the first zero has a gradient: that of a one in its place."""
    is_zero = x("Equal", 0)
    is_first_zero = is_zero("LogicalAnd", is_zero.cast(INT32)("Cumsum", axis, reverse=reverse)("Equal", 1))
    without = is_first_zero.where(1, x)("Cumprod", axis, exclusive=exclusive, reverse=reverse)
    at_zero, elsewhere = (
        cumsum(dy * products.conj(), x, axis, exclusive=exclusive, reverse=reverse)
        for products in (without, y)
    )
    return is_first_zero.where(at_zero, elsewhere("DivNoNan", x.conj()))

"""Undoing a broadcast."""

from __future__ import annotations

from tfless.ir.facts import Shape
from tfless.passes.gradients.terms import Term, apply, shape_of


def unbroadcast(gradient: Term, x: Term, other: Term) -> Term:
    """The gradient of `x`, from that of `x` broadcast against `other`."""
    if x.value == other.value:
        return gradient
    axes = broadcast_axes(x.shape, other.shape)
    if axes is None:
        shape = shape_of(x)
        return gradient.sum(apply("BroadcastGradientArgs", shape, shape_of(other))).reshape(shape)
    return summed(gradient, axes, x)


def summed(gradient: Term, axes: list[int], x: Term) -> Term:
    return gradient.sum(axes).reshape(shape_of(x)) if axes else gradient


def broadcast_axes(own: Shape, other: Shape) -> list[int] | None:
    """The axes of the result along which a tensor is repeated, or None if only a run can tell."""
    if own is None or other is None:
        return [] if other == () else None
    added = max(len(other) - len(own), 0)
    axes = list(range(added))
    aligned = (1,) * (len(own) - len(other)) + other[added:]
    for axis, (size, other_size) in enumerate(zip(own, aligned), added):
        if other_size == 1:
            continue
        if size is None:
            return None
        if size == 1:
            axes.append(axis)
    return axes

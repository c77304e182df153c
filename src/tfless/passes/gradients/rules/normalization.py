"""Gradients of normalisations."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from tfless.passes.gradients.table import formula, gradient
from tfless.passes.gradients.terms import Term, apply, apply_all, attrs_for, shape_of


class _Channels(NamedTuple):
    """Where a data format has its channels."""

    data_format: str

    @property
    def other_axes(self) -> list[int]:
        return [axis for axis, letter in enumerate(self.data_format) if letter != "C"]

    def align(self, vector: Term) -> Term:
        return vector.reshape([-1 if letter == "C" else 1 for letter in self.data_format])

    def mean(self, x: Term) -> Term:
        return x("Mean", self.other_axes, keep_dims=True)


@gradient("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3")
def batch_norm(
    dy: Term,
    x: Term,
    scale: Term,
    offset: Term,
    mean: Term,
    variance: Term,
    *,
    outputs: list[Term],
    attrs: Mapping[str, Any],
) -> list[Term | None]:
    if attrs["is_training"]:
        op = "FusedBatchNormGradV3" if len(outputs) == 6 else "FusedBatchNormGradV2"
        dx, d_scale, d_offset, *_ = apply_all(op, dy, x, scale, *outputs[3:], **attrs_for(op, attrs))
        return [dx, d_scale, d_offset, None, None]
    channels, wide = _Channels(attrs["data_format"]), dy.cast(scale.dtype)
    inverse = (variance + attrs["epsilon"])("Rsqrt")
    d_offset = wide.sum(channels.other_axes)
    d_scale = (wide * (x.cast(scale.dtype) - channels.align(mean))).sum(channels.other_axes) * inverse
    dx = (wide * channels.align(scale * inverse)).cast(x.dtype)
    return [dx, d_scale, d_offset, -d_offset * scale * inverse, d_scale * scale * inverse * inverse * -0.5]


@formula("FusedBatchNormGrad", "FusedBatchNormGradV2", "FusedBatchNormGradV3")
def batch_norm_grad(
    dy: Term,
    x: Term,
    scale: Term,
    mean: Term,
    variance: Term,
    *workspace: Term,
    epsilon: float,
    data_format: str,
    is_training: bool,
) -> tuple[Term, Term, Term]:
    """In training, the statistics that the op is given are those of `x`, and change with it."""
    channels, wide, values = _Channels(data_format), dy.cast(scale.dtype), x.cast(scale.dtype)
    centred = values - (channels.mean(values) if is_training else channels.align(mean))
    spread = channels.mean(centred * centred) if is_training else channels.align(variance)
    inverse = (spread + epsilon)("Rsqrt")
    normalised = centred * inverse
    through = (
        wide - channels.mean(wide) - normalised * channels.mean(wide * normalised) if is_training else wide
    )
    dx = (through * inverse * channels.align(scale)).cast(x.dtype)
    return dx, (wide * normalised).sum(channels.other_axes), wide.sum(channels.other_axes)


@formula("LRN")
def local_response(x: Term, *, depth_radius: int, bias: float, alpha: float, beta: float) -> Term:
    squares = (x * x)("Pad", [[0, 0], [0, 0], [0, 0], [depth_radius, depth_radius]])
    depth = shape_of(x)[3]
    sums = apply("AddN", [squares[..., start : depth + start] for start in range(2 * depth_radius + 1)])
    return x * (sums * alpha + bias)("Pow", -beta)

"""Shape rules for optimiser ops."""

from __future__ import annotations

from tfless.ir.facts import Fact, Shape
from tfless.kernels.training.updates import REF_OPS
from tfless.passes.inference import shape_rule


@shape_rule(*REF_OPS)
def apply(var: Fact, *others: Fact) -> Shape:
    return var.shape

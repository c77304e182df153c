"""Rewrites of terms into the forms that ONNX Runtime runs fastest."""

from __future__ import annotations

from collections.abc import Sequence

from tfless.backends.onnx.fusion import convolutions, spelling, transformers
from tfless.backends.onnx.fusion.accuracy import make_accurate
from tfless.backends.onnx.fusion.driver import rewrite
from tfless.backends.onnx.fusion.loops import distribute_loops
from tfless.backends.onnx.fusion.narrowing import narrow
from tfless.backends.onnx.terms import Term


def fuse(outputs: Sequence[Term]) -> list[Term]:
    outputs = rewrite(outputs, transformers.RULES)
    outputs = rewrite(outputs, convolutions.RULES)
    return narrow(distribute_loops(outputs))


def spell_out(outputs: Sequence[Term]) -> list[Term]:
    """Leave only ops that ONNX Runtime has, and gets right."""
    return make_accurate(rewrite(outputs, spelling.RULES))

"""Shape rules for summaries."""

from __future__ import annotations

from typing import Any

from tfless.ir.facts import Shape
from tfless.passes.inference import shape_rule


@shape_rule("ScalarSummary", "HistogramSummary", "ImageSummary", "TensorSummaryV2", "MergeSummary")
def summary(*inputs: Any) -> Shape:
    return ()

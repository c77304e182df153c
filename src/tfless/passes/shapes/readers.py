"""Shape rules for TensorFlow 1's readers."""

from __future__ import annotations

from tfless.ir.facts import Fact, Shape, refine
from tfless.passes.inference import shape_rule


@shape_rule(
    "TextLineReaderV2", "TFRecordReaderV2", "FixedLengthRecordReaderV2", "WholeFileReaderV2",
    "IdentityReaderV2", "ReaderNumRecordsProducedV2", "ReaderNumWorkUnitsCompletedV2",
)  # fmt: skip
def scalar(*inputs: Fact) -> Shape:
    return ()


@shape_rule("ReaderReadV2")
def read(reader: Fact, queue: Fact) -> tuple[Shape, Shape]:
    return (), ()


@shape_rule("ReaderReadUpToV2")
def read_up_to(reader: Fact, queue: Fact, count: Fact) -> tuple[Shape, Shape]:
    refine(count.shape, ())
    return (None,), (None,)

"""Shape rules: files, checkpoints and serialised tensors."""

from __future__ import annotations

from tfless.formats.checkpoints.slices import parse_slice
from tfless.ir.dtypes import DType
from tfless.ir.facts import Fact, Shape, refine
from tfless.ir.op_defs import attr_text
from tfless.passes.inference import shape_rule


@shape_rule("ReadFile", "ShardedFilename", "ShardedFilespec")
def scalar_from_scalars(*inputs: Fact) -> Shape:
    for fact in inputs:
        refine(fact.shape, ())
    return ()


@shape_rule("SerializeTensor")
def serialize_tensor(tensor: Fact) -> Shape:
    return ()


@shape_rule("ParseTensor")
def parse_tensor(serialized: Fact) -> Shape:
    refine(serialized.shape, ())
    return None


def _slice_shape(spec: bytes) -> Shape:
    return parse_slice(attr_text(spec)).shape if spec else None


@shape_rule("RestoreSlice")
def restore_slice(file_pattern: Fact, tensor_name: Fact, spec: Fact) -> Shape:
    return _slice_shape(spec.value.item()) if spec.value is not None and spec.value.size == 1 else None


@shape_rule("RestoreV2")
def restore_v2(prefix: Fact, names: Fact, slices: Fact, *, dtypes: list[DType]) -> list[Shape]:
    refine(names.shape, (len(dtypes),))
    refine(slices.shape, (len(dtypes),))
    return [None] * len(dtypes) if slices.value is None else list(map(_slice_shape, slices.value.tolist()))


@shape_rule("MatchingFiles")
def matching_files(patterns: Fact) -> Shape:
    return (None,)

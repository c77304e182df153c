"""The ops of SentencePiece."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tfless.errors import InternalError
from tfless.ir.dtypes import INT32, Array, DType, string_array
from tfless.ir.op_defs import attr_bytes
from tfless.kernels import checks
from tfless.kernels.context import Context
from tfless.kernels.registry import Effect, kernel, kernel_factory
from tfless.kernels.state.names import check_names
from tfless.kernels.state.variables import scalar_handle
from tfless.kernels.text.rows import framed, to_lists
from tfless.kernels.text.sentence_piece_model import (
    Request,
    Segmentations,
    SentencePieceModel,
    library_errors,
)
from tfless.resources.manager import Handle


def _model(handle: Handle) -> SentencePieceModel:
    return scalar_handle(handle).get(SentencePieceModel)


@kernel_factory("SentencepieceOp", effect=Effect.READS, extra="text")
def open_model(
    *, model: str, container: str, shared_name: str, use_node_name_sharing: bool, context: Context
) -> Callable[[], Handle]:
    check_names(container, shared_name)
    name = shared_name or (context.name if use_node_name_sharing else "")
    # A model cannot change, so private ones that are equal can be one. No shared name starts with "_".
    name = name or f"_{hashlib.sha256(attr_bytes(model)).hexdigest()}"
    handle = context.host.resources.handle(container, name, SentencePieceModel)

    def run() -> Handle:
        handle.get_or_create(SentencePieceModel, lambda: SentencePieceModel(attr_bytes(model)))
        return handle

    return run


class _Framing(NamedTuple):
    """The control ids before and after each row, and whether the whole is then reversed."""

    before: list[int]
    after: list[int]
    is_reversed: bool

    @classmethod
    def of(cls, model: SentencePieceModel, add_bos: Array, add_eos: Array, reverse: Array) -> _Framing:
        before = [model.processor.bos_id()] if checks.scalar(add_bos, "add_bos") else []
        after = [model.processor.eos_id()] if checks.scalar(add_eos, "add_eos") else []
        if -1 in before + after:
            raise InternalError("the SentencePiece model lacks the start or end token that is to be added")
        return cls(before, after, checks.scalar(reverse, "reverse"))

    def apply(self, model: SentencePieceModel, found: Segmentations) -> Segmentations:
        before, after = np.array(self.before, INT32), np.array(self.after, INT32)
        no_offsets = np.zeros(len(before)), np.zeros(len(after))
        offsets = tuple(framed(x, found.splits, *no_offsets, self.is_reversed)[0] for x in found.offsets)
        if found.tokens.dtype != INT32:
            before, after = model.pieces[before], model.pieces[after]
        return Segmentations(*framed(found.tokens, found.splits, before, after, self.is_reversed), offsets)


def _for_each_string(setting: Array, count: int, name: str) -> list[Any]:
    if not setting.ndim:
        return [setting.item()] * count
    checks.require(
        setting.ndim == 1 and len(setting) >= count, f"{name} must be a scalar, or one for each string"
    )
    return setting[:count].tolist()


@kernel_factory(
    "SentencepieceTokenizeOp", "SentencepieceTokenizeWithOffsetsOp", effect=Effect.READS, extra="text"
)
def tokenize(*, out_type: DType, Tsplits: DType, return_nbest: bool, context: Context) -> Callable[..., Any]:
    request = Request(out_type, with_offsets=context.node.op == "SentencepieceTokenizeWithOffsetsOp")
    threads = context.host.threads

    def segment(
        model: SentencePieceModel, texts: list[bytes], nbest_size: Array, alpha: Array
    ) -> Segmentations:
        if return_nbest:
            count = checks.scalar(nbest_size, "nbest_size")
            checks.require(count >= 1, "with return_nbest, nbest_size must be at least 1")
            return model.several_best(texts, request, count)
        sizes = _for_each_string(nbest_size, len(texts), "nbest_size")
        if set(sizes) <= {0, 1}:
            return model.best(texts, request, threads)
        return model.sampled(texts, request, sizes, _for_each_string(alpha, len(texts), "alpha"))

    def run(
        handle: Handle, strings: Array, nbest_size: Array, alpha: Array, *options: Array
    ) -> tuple[Array, ...]:
        model = _model(handle)
        framing = _Framing.of(model, *options)
        with library_errors("SentencePiece cannot tokenize"):
            found = segment(model, strings.ravel().tolist(), nbest_size, alpha)
        tokens, splits, offsets = framing.apply(model, found)
        return tokens, splits.astype(Tsplits, copy=False), *offsets

    return run


@kernel("SentencepieceDetokenizeOp", effect=Effect.READS, extra="text")
def detokenize(handle: Handle, tokens: Array, splits: Array, *options: Array) -> Array:
    model = _model(handle)
    step = -1 if _Framing.of(model, *options).is_reversed else 1
    rows = to_lists(tokens, splits)
    with library_errors("SentencePiece cannot detokenize"):
        return string_array([model.processor.decode(row[::step], return_type=bytes) for row in rows])


@kernel("SentencepieceVocabSizeOp", effect=Effect.READS, extra="text")
def vocabulary_size(handle: Handle) -> np.int32:
    return np.int32(len(_model(handle).pieces))


@kernel("SentencepieceIdToStringOp", effect=Effect.READS, extra="text")
def id_to_string(handle: Handle, ids: Array) -> Array:
    pieces = _model(handle).pieces
    checks.check_indices(ids, len(pieces), "the tensor of ids")
    return pieces[ids]


@kernel("SentencepieceStringToIdOp", effect=Effect.READS, extra="text")
def string_to_id(handle: Handle, pieces: Array) -> Array:
    return np.array(_model(handle).processor.piece_to_id(pieces.ravel().tolist()), INT32).reshape(
        pieces.shape
    )

"""A SentencePiece model, which segments text. Its library is given the model's bytes, and never a path."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from tfless.errors import InternalError, OutOfRangeError
from tfless.formats.protos import Message
from tfless.formats.sentencepiece_model import UNIGRAM, PieceKind, parse_model
from tfless.ir.dtypes import INT32, INT64, Array, DType, string_array
from tfless.kernels import checks
from tfless.kernels.text.rows import from_lists
from tfless.native.text.unigram import Unigram
from tfless.resources.manager import Resource

_UNKNOWN_PENALTY = 10
_USER_DEFINED_PENALTY = 0.1
_BYTES_FOR_A_THREAD = 2000
"""The library starts its threads anew for each batch, which pays only for about this much text."""


@contextmanager
def library_errors(doing: str) -> Iterator[None]:
    """Give the library's errors the codes that they have in TensorFlow."""
    try:
        yield
    except IndexError as error:
        raise OutOfRangeError(f"{doing}: {error}") from None
    except RuntimeError as error:
        raise InternalError(f"{doing}: {error}") from None
    except UnicodeDecodeError as error:  # the library's message quotes a piece that is not UTF-8
        raise InternalError(f"{doing}: {error.object.decode(errors='replace')}") from None


class Request(NamedTuple):
    """What is wanted of each token."""

    dtype: DType
    """int32 for its id, or string for its piece."""
    with_offsets: bool

    @property
    def form(self) -> Any:
        """The library's name for such results."""
        if self.with_offsets:
            return "offset_mapping"
        return int if self.dtype == INT32 else bytes


class Segmentations(NamedTuple):
    tokens: Array
    splits: Array
    offsets: tuple[Array, ...] = ()
    """The starts and ends, if they were asked for."""


def _from_library(rows: list[Any], request: Request) -> Segmentations:
    if not request.with_offsets:
        return Segmentations(*from_lists(rows, request.dtype))
    key = "ids" if request.dtype == INT32 else "pieces"
    spans = np.fromiter(chain.from_iterable(span for row in rows for span in row["offsets"]), INT64)
    tokens, splits = from_lists([row[key] for row in rows], request.dtype)
    return Segmentations(tokens, splits, (spans[::2].copy(), spans[1::2].copy()))


def _as_offset_mapping(message: Any) -> dict[str, list[Any]]:
    return {
        "ids": [x.id for x in message.pieces],
        "pieces": [x.piece.encode() if isinstance(x.piece, str) else x.piece for x in message.pieces],
        "offsets": [(x.begin, x.end) for x in message.pieces],
    }


def _unigram(model: Message, processor: Any) -> Unigram:
    """Our own search for the best pieces, since the library's breaks ties otherwise than TensorFlow's."""
    texts, scores, kinds = zip(*[(piece.text, piece.score, piece.kind) for piece in model.pieces])
    is_normal, is_user_defined = (
        np.array(kinds) == kind for kind in (PieceKind.NORMAL, PieceKind.USER_DEFINED)
    )
    limits, normal_scores = np.finfo(np.float32), np.array(scores, np.float32)[is_normal]
    # A piece that the user defined scores more than any other way to spell it.
    ceilings = np.array(list(map(len, texts)), np.float32) * normal_scores.max(initial=limits.tiny)
    byte_pieces = [b"<0x%02X>" % byte for byte in range(256)] if model.training.byte_fallback else []
    return Unigram(
        [
            text if can_match else b""
            for text, can_match in zip(texts, (is_normal | is_user_defined).tolist())
        ],
        np.where(is_user_defined, ceilings.astype(np.float64) - _USER_DEFINED_PENALTY, scores),
        processor.unk_id(),
        normal_scores.min(initial=limits.max) - _UNKNOWN_PENALTY,
        [(piece, processor.piece_to_id(piece)) for piece in byte_pieces],
    )


class SentencePieceModel(Resource):
    def __init__(self, serialized: bytes) -> None:
        from sentencepiece import SentencePieceProcessor

        super().__init__()
        checks.require(serialized, "the SentencePiece model is empty")
        with library_errors("the SentencePiece model is damaged"):
            self.processor: Any = SentencePieceProcessor(model_proto=serialized)
        model = parse_model(serialized)
        self.pieces = string_array([piece.text for piece in model.pieces])
        self._unigram = _unigram(model, self.processor) if model.training.algorithm == UNIGRAM else None

    def best(self, texts: list[bytes], request: Request, threads: int) -> Segmentations:
        if self._unigram is not None:
            return self._best_by_unigram(self._unigram, texts, request)
        if threads := min(threads, sum(map(len, texts)) // _BYTES_FOR_A_THREAD):
            rows = self.processor.encode(texts, return_type=request.form, num_threads=threads)
        else:
            rows = [self.processor.encode(text, return_type=request.form) for text in texts]
        return _from_library(rows, request)

    def _best_by_unigram(self, unigram: Unigram, texts: list[bytes], request: Request) -> Segmentations:
        results = self.processor.normalize(texts, with_offsets=request.with_offsets)
        normalized = [text for text, _ in results] if request.with_offsets else results
        pieces, ids, splits, starts, ends = unigram.tokenize(normalized)
        tokens = ids.astype(INT32) if request.dtype == INT32 else pieces
        if not request.with_offsets:
            return Segmentations(tokens, splits)
        sources, source_splits = from_lists([offsets for _, offsets in results], INT64)
        row_starts = source_splits[:-1].repeat(splits[1:] - splits[:-1])
        return Segmentations(tokens, splits, (sources[row_starts + starts], sources[row_starts + ends]))

    def several_best(self, texts: list[bytes], request: Request, count: int) -> Segmentations:
        """Up to `count` rows for each text."""
        if request.with_offsets:
            messages = self.processor.nbest_encode(texts, nbest_size=count, return_type="proto")
            return _from_library([_as_offset_mapping(x) for best in messages for x in best.nbests], request)
        lists = self.processor.nbest_encode(texts, nbest_size=count, return_type=request.form)
        return _from_library([row for best in lists for row in best], request)

    def sampled(
        self, texts: list[bytes], request: Request, sizes: list[int], alphas: list[float]
    ) -> Segmentations:
        """A draw from each text's best segmentations. A size of 0 or 1 is the best, and -1 is all."""
        rows = [
            self.processor.encode(
                text,
                return_type=request.form,
                enable_sampling=size not in (0, 1),
                nbest_size=size,
                alpha=alpha,
            )
            for text, size, alpha in zip(texts, sizes, alphas)
        ]
        return _from_library(rows, request)

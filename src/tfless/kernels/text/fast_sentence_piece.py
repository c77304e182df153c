"""The fast form of SentencePiece: a simpler algorithm than the library's, whose ids can differ."""

from __future__ import annotations

import re
from collections.abc import Callable
from enum import IntEnum
from typing import TYPE_CHECKING

import numpy as np

from tfless.errors import InternalError, UnimplementedError
from tfless.ir.dtypes import INT32, Array, DType, string_array
from tfless.kernels import checks
from tfless.kernels.registry import kernel_factory
from tfless.kernels.text.flat_models import LatestModel, read_trie
from tfless.kernels.text.rows import framed, row_lengths
from tfless.native.text.strings import join_rows

if TYPE_CHECKING:
    from tfless.formats.flat_buffers import FlatTable

_SPACES = b" \t\r\n"
_RUN_OF_SPACES = re.compile(b"[%s]{2,}" % _SPACES)
_TO_PLAIN_SPACES = bytes.maketrans(_SPACES, b" " * len(_SPACES))
_SPACE_SYMBOL = "\N{LOWER ONE EIGHTH BLOCK}".encode()
_VERSION_FIELD = 0


class _EncoderField(IntEnum):
    START_ID = 1
    END_ID = 2
    UNKNOWN_ID = 3
    UNKNOWN_SCORE = 4
    FIRST_ID = 5
    PIECES = 6
    SCORES = 7
    SQUEEZES_SPACES = 8
    ADDS_SPACE = 9
    ESCAPES_SPACES = 10
    REPLACED = 11
    REPLACEMENTS = 12


class _DecoderField(IntEnum):
    FIRST_ID = 1
    PIECES = 2
    DROPS_SPACE = 5


def _check_version(model: FlatTable) -> None:
    if version := model.scalar(_VERSION_FIELD, "i1"):
        raise InternalError(f"the vocabulary has the unknown version {version}")


class _Encoder:
    def __init__(self, model: FlatTable) -> None:
        _check_version(model)
        self.start_id: int = model.scalar(_EncoderField.START_ID, "<i4")
        self.end_id: int = model.scalar(_EncoderField.END_ID, "<i4")
        self.unknown_id: int = model.scalar(_EncoderField.UNKNOWN_ID, "<i4", default=-1)
        self.unknown_score: float = model.scalar(_EncoderField.UNKNOWN_SCORE, "<f4")
        self.first_id: int = model.scalar(_EncoderField.FIRST_ID, "<i4")
        self.pieces = read_trie(model, _EncoderField.PIECES)
        self.scores = model.vector(_EncoderField.SCORES, "<f4").copy()
        self.squeezes_spaces: bool = model.scalar(_EncoderField.SQUEEZES_SPACES, "?")
        self.adds_space: bool = model.scalar(_EncoderField.ADDS_SPACE, "?")
        self.escapes_spaces: bool = model.scalar(_EncoderField.ESCAPES_SPACES, "?")
        self.replaced = read_trie(model, _EncoderField.REPLACED)
        self.replacements = model.string(_EncoderField.REPLACEMENTS)
        checks.require(self.scores.size, "the vocabulary is damaged: it has no pieces")

    def _normalize(self, text: bytes) -> bytes:
        text = self.replaced.replace(b" " + text if text and self.adds_space else text, self.replacements)
        if self.squeezes_spaces:
            has_run = b"  " in text.translate(_TO_PLAIN_SPACES)
            text = (_RUN_OF_SPACES.sub(b" ", text) if has_run else text).rstrip(_SPACES)
        return text.translate(_TO_PLAIN_SPACES).replace(b" ", _SPACE_SYMBOL) if self.escapes_spaces else text

    def __call__(self, strings: Array) -> tuple[Array, Array]:
        texts = list(map(self._normalize, strings.flat))
        ids, splits = self.pieces.best_pieces(texts, self.scores, self.unknown_id, self.unknown_score)
        if self.first_id:
            ids[ids != self.unknown_id] += self.first_id
        return ids.astype(INT32), splits


@kernel_factory("TFText>FastSentencepieceTokenize", extra="text")
def fast_sentencepiece_tokenize(*, out_type: DType, Tsplits: DType) -> Callable[..., tuple[Array, Array]]:
    if out_type != INT32:
        raise UnimplementedError("the fast SentencePiece tokenizer gives only ids")
    encoder = LatestModel(_Encoder)

    def run(
        model: Array,
        strings: Array,
        nbest_size: Array,
        alpha: Array,
        add_bos: Array,
        add_eos: Array,
        reverse: Array,
    ) -> tuple[Array, Array]:
        encode = encoder(model)
        before = np.array([encode.start_id] if checks.scalar(add_bos, "add_bos") else [], INT32)
        after = np.array([encode.end_id] if checks.scalar(add_eos, "add_eos") else [], INT32)
        ids, splits = framed(*encode(strings), before, after, checks.scalar(reverse, "reverse"))
        return ids, splits.astype(Tsplits, copy=False)

    return run


class _Decoder:
    def __init__(self, model: FlatTable) -> None:
        _check_version(model)
        self.first_id: int = model.scalar(_DecoderField.FIRST_ID, "<i4")
        # TensorFlow reads each piece as a C string.
        pieces = [piece.partition(b"\0")[0] for piece in model.strings(_DecoderField.PIECES)]
        dropped = b" " if model.scalar(_DecoderField.DROPS_SPACE, "?") else b""
        self.pieces = string_array(pieces)
        self.first_pieces = string_array([piece.removeprefix(dropped) for piece in pieces])

    def __call__(self, ids: Array, splits: Array) -> Array:
        firsts = splits[:-1][row_lengths(splits, ids.size) > 0]
        places = ids.ravel().astype(np.int64) - self.first_id
        if ((places < 0) | (places >= len(self.pieces))).any():
            raise InternalError(f"an id is not in the vocabulary of {len(self.pieces):,} pieces")
        pieces = self.pieces[places]
        pieces[firsts] = self.first_pieces[places[firsts]]
        return join_rows(pieces, splits, b"")


@kernel_factory("TFText>FastSentencepieceDetokenize", extra="text")
def fast_sentencepiece_detokenize() -> Callable[[Array, Array, Array], Array]:
    decoder = LatestModel(_Decoder)
    return lambda model, ids, splits: decoder(model)(ids, splits)

"""The fast forms of BERT's normalizer and of WordPiece."""

from __future__ import annotations

import sys
from collections.abc import Callable
from enum import IntEnum
from functools import cache
from string import punctuation as ascii_punctuation
from typing import TYPE_CHECKING

import numpy as np

from tfless.errors import FailedPreconditionError
from tfless.ir.dtypes import Array, string_array
from tfless.kernels import checks
from tfless.kernels.registry import kernel_factory
from tfless.kernels.text.flat_models import LatestModel, check_ids
from tfless.kernels.text.rows import row_lengths
from tfless.kernels.text.unicode_data import characters, code_points
from tfless.native.text.fast_normalizer import FastNormalizer
from tfless.native.text.fast_wordpiece import FastWordpiece
from tfless.native.text.strings import join_rows

if TYPE_CHECKING:
    from tfless.formats.flat_buffers import FlatTable

_SPACE, _PUNCTUATION = 1, 2
_IDEOGRAPHS = (
    (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x2A6DF), (0x2A700, 0x2CEAF),
    (0x2F800, 0x2FA1F),
)  # fmt: skip
"""BERT makes a word of each, as of punctuation."""


class _NormalizerField(IntEnum):
    TRIE = 1
    VALUE_OF_NUL = 2
    POOL = 3


class _WordpieceField(IntEnum):
    TRIE = 0
    FAILURES = 1
    POPS = 2
    SUFFIX_ROOT = 3
    MOST_WORD_BYTES = 4
    SUFFIX = 5
    UNKNOWN = 6
    UNKNOWN_ID = 7
    BARE_SUFFIX_TOKENS = 8
    PUNCTUATION_LINK = 9
    SPLITS_WORDS = 10
    CAN_DETOKENIZE = 11
    TOKENS = 12
    IS_SUFFIX = 13


def _read_normalizer(model: FlatTable) -> FastNormalizer:
    return FastNormalizer(
        model.vector(_NormalizerField.TRIE, "<u4"),
        model.scalar(_NormalizerField.VALUE_OF_NUL, "<u4"),
        model.string(_NormalizerField.POOL),
    )


@kernel_factory("FastBertNormalize", extra="text")
def fast_bert_normalize(*, get_offsets: bool) -> Callable[[Array, Array], tuple[Array, ...]]:
    normalizer = LatestModel(_read_normalizer)
    return lambda strings, model: normalizer(model).normalize(strings, get_offsets)


@cache
def _character_kinds() -> Array:
    kinds = np.zeros(sys.maxunicode + 1, np.uint8)
    for first, last in _IDEOGRAPHS:
        kinds[first : last + 1] = _PUNCTUATION
    kinds[code_points(characters("punctuation") + ascii_punctuation)] = _PUNCTUATION
    kinds[code_points(characters("space"))] = _SPACE
    return kinds


def _read_tokenizer(model: FlatTable) -> FastWordpiece:
    trie, failures = (
        model.vector(_WordpieceField.TRIE, "<u4"),
        model.vector(_WordpieceField.FAILURES, "(2,)<u4"),
    )
    checks.require(0 < len(trie) == len(failures), "the vocabulary is damaged: its trie is not whole")
    return FastWordpiece(
        trie=trie,
        failures=failures,
        pops=model.vector(_WordpieceField.POPS, "<i4"),
        bare_suffix_tokens=model.vector(_WordpieceField.BARE_SUFFIX_TOKENS, "<i4"),
        kinds=_character_kinds() if model.scalar(_WordpieceField.SPLITS_WORDS, "?") else None,
        suffix=model.string(_WordpieceField.SUFFIX),
        unknown=model.string(_WordpieceField.UNKNOWN),
        suffix_root=model.scalar(_WordpieceField.SUFFIX_ROOT, "<u4"),
        punctuation_link=model.scalar(_WordpieceField.PUNCTUATION_LINK, "<u4"),
        unknown_id=model.scalar(_WordpieceField.UNKNOWN_ID, "<i4"),
        most_word_bytes=model.scalar(_WordpieceField.MOST_WORD_BYTES, "<i4"),
    )


@kernel_factory("FastWordpieceTokenizeWithOffsets", extra="text")
def fast_wordpiece_tokenize() -> Callable[[Array, Array], tuple[Array, ...]]:
    tokenizer = LatestModel(_read_tokenizer)
    return lambda strings, model: tokenizer(model).tokenize(strings)


def _read_spellings(model: FlatTable) -> Array:
    """For each token, its text after another token and its text at the start of a row."""
    if not model.scalar(_WordpieceField.CAN_DETOKENIZE, "?"):
        raise FailedPreconditionError("the vocabulary was built without support_detokenization")
    tokens, flags = model.strings(_WordpieceField.TOKENS), model.vector(_WordpieceField.IS_SUFFIX, "u1")
    checks.require(len(tokens) == len(flags), "the vocabulary is damaged: its lists differ in length")
    suffix = model.string(_WordpieceField.SUFFIX)
    pairs = [(x, suffix + x) if is_suffix else (b" " + x, x) for x, is_suffix in zip(tokens, flags.tolist())]
    return string_array(pairs, (len(tokens), 2))


@kernel_factory("TFText>FastWordpieceDetokenize", extra="text")
def fast_wordpiece_detokenize() -> Callable[[Array, Array, Array], Array]:
    spellings_of = LatestModel(_read_spellings)

    def run(ids: Array, splits: Array, model: Array) -> Array:
        spellings = spellings_of(model)
        row_lengths(splits, ids.size)
        check_ids(ids.ravel(), len(spellings))
        starts_row = np.zeros(ids.size + 1, np.intp)
        starts_row[splits] = 1
        return join_rows(spellings[ids.ravel(), starts_row[:-1]], splits, b"")

    return run

"""A tokenizer whose vocabulary has phrases of several words."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from enum import IntEnum
from typing import TYPE_CHECKING

from tfless.errors import FailedPreconditionError
from tfless.ir.dtypes import INT64, STRING, Array, string_array
from tfless.kernels.registry import Effect, kernel_factory
from tfless.kernels.text.flat_models import LatestModel, check_ids, read_trie
from tfless.kernels.text.rows import from_lists, to_lists
from tfless.native.text.characters import split_at_spaces

if TYPE_CHECKING:
    from tfless.formats.flat_buffers import FlatTable

_ENDINGS = (b".", b",", b"!", b"?", b"'d", b"'ll", b"'m", b"'re", b"'s", b"'t", b"'ve")
_RANDOM = random.SystemRandom()


class _Field(IntEnum):
    STOP_PERCENTAGE = 0
    UNKNOWN = 1
    UNKNOWN_ID = 2
    CAN_DETOKENIZE = 3
    PHRASES = 4
    TRIE = 5
    SPACE_BITMAP = 6
    SPLITS_ENDINGS = 7


def _with_ending_apart(word: bytes) -> bytes:
    return next((word.removesuffix(x) + b" " + x for x in _ENDINGS if word.endswith(x)), word)


class _Tokenizer:
    def __init__(self, model: FlatTable) -> None:
        self.stop_chance: float = model.scalar(_Field.STOP_PERCENTAGE, "<i4") / 100
        """Of taking a phrase without looking for a longer one."""
        self.unknown: tuple[bytes, int] = model.string(_Field.UNKNOWN), model.scalar(_Field.UNKNOWN_ID, "<i4")
        self.phrases = read_trie(model, _Field.TRIE)
        self.space_bitmap = model.string(_Field.SPACE_BITMAP)
        self.splits_endings: bool = model.scalar(_Field.SPLITS_ENDINGS, "?")

    def __call__(self, strings: Array) -> tuple[Array, Array, Array]:
        words, word_splits, _, _ = split_at_spaces(strings, self.space_bitmap)
        rows = [list(self._tokens(row)) for row in to_lists(words, word_splits)]
        phrases, splits = from_lists([[phrase for phrase, _ in row] for row in rows], STRING)
        ids, _ = from_lists([[number for _, number in row] for row in rows], INT64)
        return phrases, ids, splits

    def _tokens(self, words: list[bytes]) -> Iterator[tuple[bytes, int]]:
        text = b" ".join(map(_with_ending_apart, words) if self.splits_endings else words) + b" "
        start = 0
        while start < len(text) - 1:
            token, end = self.unknown, text.index(b" ", start)
            for number, key_end in self.phrases.keys_at(text, start):
                if text.startswith(b" ", key_end):
                    token, end = (text[start:key_end], number), key_end
                    if self.stop_chance > 0 and _RANDOM.random() < self.stop_chance:
                        break
            yield token
            start = end + 1


# It may draw random numbers, so it is never folded or merged.
@kernel_factory("PhraseTokenize", effect=Effect.READS, extra="text")
def phrase_tokenize() -> Callable[[Array, Array], tuple[Array, Array, Array]]:
    tokenizer = LatestModel(_Tokenizer)
    return lambda strings, model: tokenizer(model)(strings)


class _Detokenizer:
    def __init__(self, model: FlatTable) -> None:
        if not model.scalar(_Field.CAN_DETOKENIZE, "?"):
            raise FailedPreconditionError("the vocabulary was built without support_detokenization")
        self.phrases = model.strings(_Field.PHRASES)
        self.joins_endings: bool = model.scalar(_Field.SPLITS_ENDINGS, "?")

    def __call__(self, ids: Array, splits: Array) -> Array:
        check_ids(ids.ravel(), len(self.phrases))
        return string_array([self._join([self.phrases[x] for x in row]) for row in to_lists(ids, splits)])

    def _join(self, phrases: list[bytes]) -> bytes:
        if not self.joins_endings:
            return b" ".join(phrases)
        text = bytearray()
        for phrase in phrases:
            text += b" " + phrase if text and phrase not in _ENDINGS else phrase
        return bytes(text)


@kernel_factory("TFText>PhraseDetokenize", extra="text")
def phrase_detokenize() -> Callable[[Array, Array, Array], Array]:
    detokenizer = LatestModel(_Detokenizer)
    return lambda ids, splits, model: detokenizer(model)(ids, splits)

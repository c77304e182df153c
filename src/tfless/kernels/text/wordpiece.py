"""WordPiece, with its vocabulary in a lookup table."""

from __future__ import annotations

from collections.abc import Callable
from weakref import WeakKeyDictionary

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import INT64, STRING, Array
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.registry import Effect, kernel_factory
from tfless.kernels.state.variables import scalar_handle
from tfless.native.text.vocabulary import Vocabulary
from tfless.native.text.wordpiece import Wordpiece
from tfless.resources.manager import Handle
from tfless.resources.tables import HashTable, Table

_NOT_A_TOKEN = -1
_VOCABULARIES: WeakKeyDictionary[Table, Vocabulary] = WeakKeyDictionary()
"""Of the tables that cannot change."""


def _vocabulary_of(table: Table) -> Vocabulary:
    if (vocabulary := _VOCABULARIES.get(table)) is not None:
        return vocabulary
    table.check_dtypes(STRING, INT64)
    if table.key_shape or table.value_shape:
        raise InvalidArgumentError("a vocabulary must map one string to one number")
    if isinstance(table, HashTable) and not table.size():
        raise InvalidArgumentError("the vocabulary's table is not initialised")
    keys, ids = table.export()
    vocabulary = Vocabulary(keys[ids != _NOT_A_TOKEN].tolist())
    if isinstance(table, HashTable):
        _VOCABULARIES[table] = vocabulary
    return vocabulary


@kernel_factory("WordpieceTokenizeWithOffsets", effect=Effect.READS)
def wordpiece_tokenize(
    *,
    suffix_indicator: str,
    max_bytes_per_word: int,
    max_chars_per_token: int,
    use_unknown_token: bool,
    unknown_token: str,
    split_unknown_characters: bool,
    output_row_partition_type: str,
) -> Callable[[Array, Handle], tuple[Array, ...]]:
    unknown = attr_bytes(unknown_token) if use_unknown_token else None
    tokenizer = Wordpiece(
        attr_bytes(suffix_indicator),
        unknown,
        max_bytes_per_word,
        max_chars_per_token,
        split_unknown_characters,
    )

    def run(words: Array, handle: Handle) -> tuple[Array, ...]:
        vocabulary = _vocabulary_of(scalar_handle(handle).get(Table))
        tokens, splits, starts, ends = tokenizer.tokenize(words, vocabulary)
        partition = splits if output_row_partition_type == "row_splits" else np.diff(splits)
        return tokens, partition, starts, ends

    return run

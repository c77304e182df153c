"""Splitting text at spaces, where the script changes, where labels say, and into bytes or bits."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tfless.errors import InternalError, InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels import checks
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.entries import splits_of
from tfless.kernels.strings.unicode import unicode_script
from tfless.kernels.text.rows import columns, row_lengths, row_numbers
from tfless.kernels.text.unicode_data import is_space
from tfless.native.text.characters import decode, split_at_spaces, substrings
from tfless.native.text.strings import join_rows

_SPLIT_LABEL = 0


class _Grouping(NamedTuple):
    """Characters gathered into tokens. A character is its index among those of all the rows."""

    kept: Array
    token_splits: Array
    """Divides `kept` into tokens."""
    firsts: Array
    lasts: Array
    row_splits: Array
    """Divides the tokens into rows."""

    @property
    def rows(self) -> Array:
        return row_numbers(self.row_splits[1:] - self.row_splits[:-1])


def _group(dropped: Array, breaks: Array, splits: Array) -> _Grouping:
    """A token is what is kept of the characters from one break, or start of a row, to the next."""
    starts = np.append(breaks, True)
    starts[splits] = True
    kept = np.flatnonzero(~dropped)
    groups = starts.cumsum()[kept]
    is_bound = np.ones(len(kept) + 1, bool)
    is_bound[1:-1] = groups[1:] != groups[:-1]
    token_splits = np.flatnonzero(is_bound)
    firsts, lasts = kept[token_splits[:-1]], kept[token_splits[1:] - 1]
    return _Grouping(kept, token_splits, firsts, lasts, firsts.searchsorted(splits))


def _differs_from_previous(values: Array) -> Array:
    differs = np.ones(len(values), bool)
    differs[1:] = values[1:] != values[:-1]
    return differs


def _code_point_tokens(points: Array, splits: Array, dropped: Array, breaks: Array) -> tuple[Array, ...]:
    row_lengths(splits, points.size)
    tokens = _group(dropped, breaks, splits)
    row_starts = splits[tokens.rows]
    return (
        points[tokens.kept],
        tokens.token_splits.astype(splits.dtype),
        tokens.firsts - row_starts,
        tokens.lasts + 1 - row_starts,
        tokens.row_splits.astype(splits.dtype),
    )


@kernel("WhitespaceTokenizeWithOffsets")
def split_code_points_at_spaces(points: Array, splits: Array) -> tuple[Array, ...]:
    spaces = is_space(points.ravel())
    return _code_point_tokens(points.ravel(), splits, spaces, spaces)


@kernel("UnicodeScriptTokenizeWithOffsets")
def split_by_script(points: Array, splits: Array, *, keep_whitespace: bool) -> tuple[Array, ...]:
    points = points.ravel()
    spaces, breaks = is_space(points), _differs_from_previous(unicode_script(points))
    if keep_whitespace:
        return _code_point_tokens(
            points, splits, np.zeros_like(spaces), breaks | _differs_from_previous(spaces)
        )
    return _code_point_tokens(points, splits, spaces, breaks)


@kernel("TFText>WhitespaceTokenizeWithOffsetsV2")
def whitespace_tokenize(strings: Array, config: Array) -> tuple[Array, ...]:
    tokens, splits, starts, ends = split_at_spaces(strings, checks.scalar(config, "the configuration"))
    return tokens, splits, starts.astype(np.int32), ends.astype(np.int32)


def _split_or_merge(
    strings: Array, starts_token: Array, label_splits: Array, at_spaces: bool
) -> tuple[Array, ...]:
    """`starts_token` has a row for each string, with at least one flag for each of its characters."""
    points, splits, starts, ends = decode(strings, trust_first_byte=True)
    lengths, label_counts = np.diff(splits), row_lengths(label_splits, starts_token.size)
    checks.require(len(label_counts) == len(lengths), "there must be one row of labels for each string")
    checks.require((lengths <= label_counts).all(), "a string has more characters than labels")
    rows, spaces = row_numbers(lengths), is_space(points)
    labels = starts_token[label_splits[rows] + columns(splits, lengths)]
    tokens = _group(spaces, np.where(spaces, at_spaces, labels), splits)
    characters = substrings(strings, rows[tokens.kept], starts[tokens.kept], ends[tokens.kept])
    values = join_rows(characters, tokens.token_splits, b"")
    return values, tokens.row_splits, starts[tokens.firsts], ends[tokens.lasts]


@kernel("SplitMergeTokenizeWithOffsets")
def split_by_labels(
    strings: Array, labels: Array, splits: Array, *, force_split_at_break_character: bool
) -> tuple[Array, ...]:
    return _split_or_merge(strings, labels.ravel() == _SPLIT_LABEL, splits, force_split_at_break_character)


@kernel("TokenizerFromLogits")
def split_by_logits(strings: Array, logits: Array, force_split: Array) -> tuple[Array, ...]:
    checks.check_rank(logits, 3, "logits")
    rows, width, choices = logits.shape
    if choices != 2:
        raise InternalError(f"a character must have 2 logits, not {choices}")
    at_spaces = checks.scalar(force_split, "force_split_at_break_character")
    starts_token = logits[..., 0] > logits[..., 1]
    return _split_or_merge(strings, starts_token.ravel(), np.arange(rows + 1) * width, at_spaces)


@kernel("TFText>ByteSplitWithOffsets")
def split_into_bytes(strings: Array) -> tuple[Array, ...]:
    lengths = np.fromiter(map(len, strings.flat), np.int64)
    splits = splits_of(lengths)
    starts = columns(splits, lengths).astype(np.int32)
    return np.frombuffer(b"".join(strings.flat), np.uint8), splits, starts, starts + 1


@kernel("TFText>ByteSplitByOffsets")
def split_by_offsets(strings: Array, starts: Array, ends: Array, splits: Array) -> tuple[Array, Array]:
    lengths = row_lengths(splits, starts.size)
    checks.require(len(lengths) == strings.size, "there must be one row of offsets for each string")
    return substrings(strings, row_numbers(lengths), starts, ends), splits


@kernel("TFText>Utf8Binarize")
def binarize(strings: Array, *, word_length: int, bits_per_char: int, replacement_char: int) -> Array:
    """The lowest bits of each string's first characters."""
    if word_length < 0 or bits_per_char < 0:
        raise InvalidArgumentError("word_length and bits_per_char must not be negative")
    points, splits, _, _ = decode(strings)
    lengths = np.diff(splits)
    places = columns(splits, lengths)
    fits = places < word_length
    padded = np.zeros((strings.size, word_length, 1), np.int32)
    padded[row_numbers(lengths)[fits], places[fits], 0] = np.where(points < 0, replacement_char, points)[fits]
    bits = (padded >> np.arange(bits_per_char, dtype=np.int32)) & 1
    return bits.astype(np.float32).reshape(*strings.shape, word_length * bits_per_char)

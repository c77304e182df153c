"""Splitting text at the matches of a regular expression."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import Array
from tfless.kernels.registry import kernel
from tfless.kernels.sparse.entries import splits_of
from tfless.kernels.strings.elementwise import map_strings, scalar_string
from tfless.kernels.strings.regex import as_character_classes, compile_regexp
from tfless.kernels.text.rows import row_numbers
from tfless.native.text.characters import substrings


class _Splitter:
    """The delimiter is the pattern's first group. It is a token too if `kept` matches all of it."""

    def __init__(self, pattern: bytes, kept: bytes) -> None:
        self.delimiter = compile_regexp(pattern)
        self.kept = compile_regexp(kept, captures=False) if kept else None
        self.classes = as_character_classes(pattern, self.kept) if self.delimiter.groups else None

    def __call__(self, strings: Array) -> tuple[Array, Array, Array, Array]:
        """The tokens, row splits, starts and ends."""
        if self.classes is not None:
            return self.classes.split(strings, self._spans)
        rows = [list(self._spans(item)) for item in strings.flat]
        lengths = np.array(list(map(len, rows)), np.int64)
        starts, ends = np.array([span for row in rows for span in row], np.int64).reshape(-1, 2).T.copy()
        return substrings(strings, row_numbers(lengths), starts, ends), splits_of(lengths), starts, ends

    def _spans(self, item: bytes) -> Iterator[tuple[int, int]]:
        # Each search sees only what is left of the text, which matters to anchors.
        text, position = memoryview(item), 0
        while self.delimiter.groups:
            (found, match_end), (start, end), *_ = self.delimiter.search(
                text[position:], 0, len(item) - position
            )
            if found < 0:
                break
            if match_end == 0 or start < 0:
                raise InvalidArgumentError(
                    "the pattern matches without a delimiter, so the split would not end"
                )
            start, end = position + start, position + end
            if start > position:
                yield position, start
            if self.kept is not None and self.kept.matches(item[start:end]):
                yield start, end
            position += match_end
        if position < len(item):
            yield position, len(item)


_splitter = lru_cache(maxsize=64)(_Splitter)


@kernel("RegexSplitWithOffsets")
def regex_split(strings: Array, pattern: Array, kept: Array) -> tuple[Array, ...]:
    split = _splitter(scalar_string(pattern, "the pattern"), scalar_string(kept, "the pattern to keep"))
    if b"\0" in b"".join(strings.flat):
        # TensorFlow hands RE2 a C string, which ends at the first NUL.
        strings = map_strings(lambda item: item.partition(b"\0")[0], strings)
    tokens, splits, starts, ends = split(strings)
    return tokens, starts, ends, splits

"""Spans of text as a tag for each token, and back: Begin, Outside, Inside, Singleton or End."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tfless.ir.dtypes import INT32, STRING, Array
from tfless.kernels import checks
from tfless.kernels.registry import kernel
from tfless.kernels.text.rows import from_lists, to_lists

Span = tuple[int, int, bytes]


def _records(fields: Sequence[Array], splits: Sequence[Array]) -> list[list[Any]]:
    """Ragged tensors of one shape, as rows of tuples."""
    lists = [to_lists(values, bounds) for values, bounds in zip(fields, splits)]
    checks.require(
        len({tuple(x.tolist()) for x in splits}) == 1, "starts, ends and labels must have one shape"
    )
    return [list(zip(*row)) for row in zip(*lists)]


def _tags(tokens: list[tuple[int, int]], spans: list[Span], is_strict: bool) -> Iterator[bytes]:
    """A strict tag is given only to a token that does not overhang its span."""
    pending = spans[::-1]
    for start, end in tokens:
        tag = b"O"
        while pending and end > pending[-1][0]:
            span_start, span_end, kind = pending[-1]
            if start >= span_end:
                pending.pop()
            elif end < span_end or (end == span_end and start < span_start):
                if start > span_start:
                    tag = b"I-" + kind
                elif start == span_start or not is_strict:
                    tag = b"B-" + kind
                break
            elif (start, end) == (span_start, span_end):
                tag = b"S-" + pending.pop()[2]
                break
            else:
                pending.pop()
                if start < span_start:
                    tag = b"B-" + kind
                elif is_strict and end != span_end:
                    break
                else:
                    tag = b"E-" + kind
        yield tag


@kernel("TFText>OffsetsToBoiseTags")
def offsets_to_tags(
    token_starts: Array, token_ends: Array, span_starts: Array, span_ends: Array, kinds: Array, *rest: Array
) -> Array:
    *splits, strict = rest
    tokens = _records([token_starts, token_ends], splits[:2])
    spans = _records([span_starts, span_ends, kinds], splits[2:])
    checks.require(len(tokens) == len(spans), "tokens and spans must have the same number of rows")
    is_strict = checks.scalar(strict, "use_strict_boundary_mode")
    return from_lists([list(_tags(*row, is_strict)) for row in zip(tokens, spans)], STRING)[0]


def _spans(tokens: list[Span]) -> Iterator[Span]:
    open_start, open_kind, previous_end = None, b"", 0
    for start, end, tag in tokens:
        span_start = start if open_start is None else open_start
        if tag.startswith((b"B-", b"I-")):
            open_start, open_kind = span_start, tag[2:]
        elif tag.startswith((b"E-", b"S-")):
            yield span_start, end, tag[2:]
            open_start = None
        elif tag.startswith(b"O") and open_start is not None:
            yield open_start, previous_end, open_kind
            open_start = None
        previous_end = end
    if open_start is not None:
        yield open_start, previous_end, open_kind


@kernel("TFText>BoiseTagsToOffsets")
def tags_to_offsets(starts: Array, ends: Array, tags: Array, *splits: Array) -> tuple[Array, ...]:
    rows = [list(_spans(row)) for row in _records([starts, ends, tags], splits)]
    spans, span_splits = from_lists(rows, np.dtype([("start", INT32), ("end", INT32), ("kind", STRING)]))
    return spans["start"].copy(), spans["end"].copy(), spans["kind"].copy(), span_splits

"""Plain-text reports, in which a model's names stay text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tfless.cli.common import harmless

_WIDEST_COLUMN = 60
"""A longer cell pushes the rest of its own row aside, and leaves the others alone."""


def print_lines(lines: Iterable[str]) -> None:
    for line in lines:
        print(harmless(line))


def columns(rows: Sequence[Sequence[str]], right: int = 0) -> list[str]:
    """Rows as aligned lines. The first `right` columns are numbers, and go to the right."""
    cells = [list(map(harmless, row)) for row in rows]
    widths = [max((len(x) for x in column if len(x) <= _WIDEST_COLUMN), default=0) for column in zip(*cells)]
    return [
        "  ".join(
            cell.rjust(width) if place < right else cell.ljust(width)
            for place, (cell, width) in enumerate(zip(row, widths))
        ).rstrip()
        for row in cells
    ]


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size * 0.9995:
            return (
                f"{seconds / size:,.0f} {unit}" if seconds >= 100 * size else f"{seconds / size:.3g} {unit}"
            )
    return f"{seconds * 1e6:.3g} us"

"""What a race found, and its table."""

from __future__ import annotations

import os
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.engines import ENGINES, PEERS, TENSORFLOW
from benchmarks.measuring import duration_text, rounded

_TOLERANCE = 1e-3
"""Of the largest number in an answer. Integers must be equal."""


@dataclass
class Row:
    """One workload at one size. The first answers that it is given are the ones that count."""

    title: str
    seconds: dict[str, float] = field(default_factory=dict)
    """The best median of each engine that has always been right."""
    wrong: set[str] = field(default_factory=set)
    expected: Sequence[Any] = ()

    def record(self, engine: str, seconds: float, answers: Sequence[Any]) -> None:
        self.expected = self.expected or answers
        if engine in self.wrong or not all(map(_agree, answers, self.expected)):
            self.wrong.add(engine)
            self.seconds.pop(engine, None)
        else:
            self.seconds[engine] = min(seconds, self.seconds.get(engine, seconds))

    def speed_up(self, rivals: Iterable[str]) -> float | None:
        """How many times faster tfless is than the fastest of these."""
        times = [self.seconds[engine] for engine in rivals if engine in self.seconds]
        return min(times) / self.seconds["tfless"] if times and "tfless" in self.seconds else None

    def cell(self, engine: str) -> str:
        if engine not in self.seconds:
            return "wrong" if engine in self.wrong else "–"
        text = duration_text(self.seconds[engine])
        return f"**{text}**" if self.seconds[engine] == min(self.seconds.values()) else text


def _agree(answer: Any, expected: Any) -> bool:
    if (answer.dtype, answer.shape) != (expected.dtype, expected.shape):
        return False
    if expected.dtype.kind != "f":
        return np.array_equal(answer, expected)
    return np.allclose(answer, expected, rtol=0, atol=_TOLERANCE * np.abs(expected).max())


def hardware() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = names[0] if names else platform.machine()
    return f"{len(os.sched_getaffinity(0))} cores of {processor}, {platform.system()} {platform.machine()}"


def markdown(rows: Iterable[Row], versions: Mapping[str, Mapping[str, str]], method: str) -> str:
    """`versions` has those of the packages of each engine that took part."""
    engines = [engine for engine in ENGINES if engine in versions]
    table = [["Workload", *(ENGINES[engine].title for engine in engines), "vs best TF", "vs best peer"]]
    table.append([":--"] + ["--:"] * (len(engines) + 2))
    for row in rows:
        gains = [row.speed_up(TENSORFLOW), row.speed_up(PEERS)]
        table.append([row.title, *map(row.cell, engines), *(f"{rounded(x)}×" if x else "–" for x in gains)])
    packages = dict.fromkeys(
        f"{name} {number}" for engine in engines for name, number in versions[engine].items()
    )
    return "\n".join(
        [
            *(f"| {' | '.join(cells)} |" for cells in table),
            "",
            f"{method} The fastest is in bold, and a ratio under 1 is a loss for tfless.",
            'A dash means that the engine cannot run the workload, and "wrong" that its answer differs.',
            "",
            f"Hardware: {hardware()}.",
            f"Versions: Python {platform.python_version()}, {', '.join(packages)}.",
            "",
        ]
    )

"""The states of versions, in one process and over several workers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias


class Status(NamedTuple):
    state: str
    code: str = "OK"
    message: str = ""


AVAILABLE, LOADING, UNLOADING, END = map(Status, ("AVAILABLE", "LOADING", "UNLOADING", "END"))

Statuses: TypeAlias = Mapping[str, Mapping[int, Status]]
"""By model and version."""


def merge_versions(workers: Sequence[Mapping[int, Status]]) -> dict[int, Status]:
    """One model's statuses in each worker, as those of the whole server."""
    numbers = sorted({number for statuses in workers for number in statuses})
    return {number: _merge([statuses.get(number) for statuses in workers]) for number in numbers}


def merge_models(workers: Sequence[Statuses]) -> Statuses:
    names = sorted({name for statuses in workers for name in statuses})
    return {name: merge_versions([statuses.get(name, {}) for statuses in workers]) for name in names}


def _merge(statuses: Sequence[Status | None]) -> Status:
    """A version becomes available with the last worker that loads it, and ends with the last that has it."""
    if failures := [x for x in statuses if x and x.code != "OK"]:
        return failures[0]
    if LOADING in statuses or (AVAILABLE in statuses and None in statuses):
        return LOADING
    return next(status for status in (AVAILABLE, UNLOADING, END) if status in statuses)

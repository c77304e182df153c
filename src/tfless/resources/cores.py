"""How many cores the process can keep busy.

A container sees all its host's cores, but may have a quota of only a few. More threads than that use up the
quota early in each period, and then all of them stand still.
"""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath


def available_cores() -> int:
    """The cores that the process may run on, or its CPU quota if that is less."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, cpu_quota() or cores)


@cache
def cpu_quota(proc: Path = Path("/proc/self")) -> int | None:
    """The least quota of the process's cgroup and those above it, rounded up to whole cores."""
    quotas = filter(None, map(_quota_of, _cgroup_folders(proc)))
    return min(map(math.ceil, quotas), default=None)


def _cgroup_folders(proc: Path) -> Iterator[Path]:
    """The folders of the process's cgroup and of its visible ancestors, in cgroup v1 and v2."""
    paths: dict[str, PurePosixPath] = {}
    for line in _read(proc / "cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers:
            paths["cgroup2"] = PurePosixPath(path)
        elif "cpu" in controllers.split(","):
            paths["cgroup"] = PurePosixPath(path)
    for line in _read(proc / "mountinfo").splitlines():
        mount, _, source = line.partition(" - ")
        file_system, *_, options = source.split(" ")
        if file_system not in paths or (file_system == "cgroup" and "cpu" not in options.split(",")):
            continue
        root, mount_point = mount.split(" ")[3:5]
        yield Path(mount_point)
        # A container's mount shows only part of the hierarchy, from `root` down.
        if paths[file_system].is_relative_to(root):
            below = paths[file_system].relative_to(root)
            yield from (Path(mount_point, folder) for folder in (below, *below.parents))


def _quota_of(folder: Path) -> float | None:
    """In cores. For no quota, cgroup v2 writes "max" and v1 writes -1."""
    quota, _, period = _read(folder / "cpu.max").partition(" ")
    if not quota:
        quota, period = _read(folder / "cpu.cfs_quota_us"), _read(folder / "cpu.cfs_period_us")
    return int(quota) / int(period) if quota.isdecimal() and period.isdecimal() else None


def _read(path: Path) -> str:
    """The file's text, or none on a system that lacks or hides it."""
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""

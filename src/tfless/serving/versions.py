"""Keeps the loaded versions of one model in step with its folder."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

from threadpoolctl import threadpool_limits

from tfless.errors import AbortedError, InvalidArgumentError, NotFoundError, OpError
from tfless.formats.disk import file_errors
from tfless.formats.finding import GRAPH_FILES, find_model, unpacked
from tfless.serving.reporting import as_op_error, log, message_of, printable
from tfless.serving.servable import ChangesStateError, Servable
from tfless.serving.settings import ModelConfig, Settings
from tfless.serving.statuses import AVAILABLE, END, LOADING, UNLOADING, Status
from tfless.serving.warmup import warm_up

_Stamp: TypeAlias = frozenset[tuple[str, int, int]]
"""The path, size and time of change of each file in a version's folder."""

_VERSION = re.compile("0*[0-9]{1,18}")
_MOST_ENDED = 32


class _Routes(NamedTuple):
    servables: Mapping[int, Servable]
    labels: Mapping[str, int]

    def labelled(self, label: str) -> int:
        if label not in self.labels:
            raise InvalidArgumentError(f"Unrecognized servable version label: {printable(label)}")
        return self.labels[label]


@dataclass
class _Candidate:
    """A version that is wanted and has yet to load from the files as they are now."""

    stamp: _Stamp
    failures: int = 0
    retry_at: float = 0
    has_retries: bool = True


class Versions:
    """The loaded versions of one model.

    One thread at a time changes it. Requests read `routes` and `statuses`, which are replaced whole.
    """

    def __init__(self, config: ModelConfig, settings: Settings) -> None:
        self.config, self._settings = config, settings
        self.routes = _Routes({}, {})
        self.statuses: Mapping[int, Status] = {}
        self.problem: OpError | None = None
        """Why the model is not served as its config asks."""
        self._candidates: dict[int, _Candidate] = {}
        self._asset_sizes: dict[Servable, dict[str, int]] = {}
        """The sizes that each loaded version's assets had when it was loaded."""
        self._retired: list[Servable] = []

    def lease(self, version: int | None, label: str | None) -> Servable:
        while True:
            routes = self.routes
            number = version if label is None else routes.labelled(label)
            if number is None:
                number = max(routes.servables, default=None)
            if number is None or number not in routes.servables:
                raise not_found(self.config.name, number)
            # This fails only once newer routes are in place.
            if routes.servables[number].lease():
                return routes.servables[number]

    def refresh(self, *, at_once: bool, only: Collection[int] | None = None) -> None:
        """Load what the policy wants, and only then retire the rest.

        Unless `at_once`, a folder is loaded only when it has not changed since the call before.
        `only` hides all other versions.
        """
        try:
            found = _find_versions(self.config.base_path)
        except OpError as error:
            if str(error) != str(self.problem):
                log.warning("found no versions of %r: %s", self.config.name, error)
            self.problem = error
            self._publish(self.routes.servables)
            return
        if only is not None:
            found = {number: folder for number, folder in found.items() if number in only}
        wanted, loaded = self.config.wanted(found), dict(self.routes.servables)
        for number in wanted:
            if number in found and self._is_stale(loaded.get(number), found[number]):
                loaded |= self._attempt(number, found[number], at_once)
            else:
                self._candidates.pop(number, None)
        for number in sorted(found.keys() - wanted, reverse=True) if self.config.latest else ():
            if not loaded and self.problem:
                loaded |= self._attempt(number, found[number], at_once)
        self._candidates = {number: x for number, x in self._candidates.items() if number in found}
        if absent := [number for number in wanted if number not in found]:
            self.problem = NotFoundError(f"{self.config.name!r} has no folder for version {absent[0]}")
        elif all(number in loaded and number not in self._candidates for number in wanted):
            self.problem = None
        self._publish(self._kept(loaded, wanted))

    def has_given_up(self) -> bool:
        """Whether there are versions, and all have failed to load for the last time."""
        candidates = self._candidates.values()
        if self.routes.servables or not candidates:
            return False
        # Retries come with the looks at the folder.
        return self._settings.version_poll_interval <= 0 or not any(x.has_retries for x in candidates)

    def retire_all(self) -> None:
        self.config = ModelConfig(self.config.name, self.config.base_path)
        self._publish({})

    def release_retired(self) -> bool:
        """Close the retired versions whose last request has ended. Tells whether there were any."""
        idle = [servable for servable in self._retired if servable.retire()]
        for servable in idle:
            self._retired.remove(servable)
            del self._asset_sizes[servable]
            servable.close()
            if self.statuses.get(servable.version) == UNLOADING:
                self._set_status(servable.version, END)
                log.info("unloaded version %d of %r", servable.version, self.config.name)
        return bool(idle)

    def close(self) -> None:
        """End even the runs in progress."""
        for servable in (*self.routes.servables.values(), *self._retired):
            servable.close()

    def _is_stale(self, servable: Servable | None, folder: Path) -> bool:
        """Assets have no checksum, so one whose copy had stalled shows only by growing afterwards."""
        if servable is None or servable.folder != folder:
            return True
        return any(_size(path) > size for path, size in self._asset_sizes[servable].items())

    def _attempt(self, number: int, folder: Path, at_once: bool) -> dict[int, Servable]:
        stamp, candidate = _stamp(folder), self._candidates.get(number)
        if candidate is None or candidate.stamp != stamp:
            candidate = self._candidates[number] = _Candidate(stamp)
            if not at_once:
                return {}
        elif not at_once and (not candidate.has_retries or time.monotonic() < candidate.retry_at):
            return {}
        is_new = number not in self.routes.servables
        if is_new:
            self._set_status(number, LOADING)
        try:
            servable = self._load(number, folder, stamp)
        except Exception as cause:
            error = as_op_error(cause)
            # A new error, since the traceback of the old one would keep the half-loaded model alive.
            self.problem = type(error)(f"version {number} of {self.config.name!r} failed to load: {error}")
            log.warning("%s", self.problem)
            candidate.failures += 1
            is_final = isinstance(error, ChangesStateError)
            candidate.has_retries = not is_final and candidate.failures <= self._settings.load_retries
            candidate.retry_at = time.monotonic() + self._settings.load_retry_interval
            if is_new:
                self._set_status(number, Status("END", error.code, message_of(error)))
            return {}
        del self._candidates[number]
        log.info("loaded version %d of %r", number, self.config.name)
        return {number: servable}

    def _load(self, number: int, folder: Path, stamp: _Stamp) -> Servable:
        model = self._settings.load_model(folder)
        # Requests are threads already, and BLAS's own pool spins to a standstill when many call it at once.
        threadpool_limits(1, user_api="blas")
        try:
            servable = Servable(self.config.name, number, folder, model, self._settings)
            asset_sizes = {asset.path: _size(asset.path) for asset in servable.stored.assets.values()}
            if self._settings.warmup:
                warm_up(servable)
            if _stamp(folder) != stamp:
                raise AbortedError("its files changed while it was loading")
        except BaseException:
            model.close()
            raise
        self._asset_sizes[servable] = asset_sizes
        return servable

    def _kept(self, loaded: Mapping[int, Servable], wanted: list[int]) -> dict[int, Servable]:
        """What is wanted, and old versions to stand in for those that have not loaded."""
        ranked = sorted(loaded, key=lambda number: (number in wanted, number), reverse=True)
        count = len(wanted) if self.config.latest else max(1, len(loaded.keys() & wanted))
        labelled = [
            self.routes.labels.get(label)
            for label, number in self.config.labels.items()
            if number in wanted and number not in loaded
        ]
        return {number: loaded[number] for number in loaded if number in ranked[:count] + labelled}

    def _publish(self, servables: Mapping[int, Servable]) -> None:
        """Route requests to these versions, and retire the others. A label moves only to a loaded version."""
        before = self.routes
        labels = dict(self.config.labels)
        for label, number in self.config.labels.items():
            if number not in servables and before.labels.get(label) in servables:
                labels[label] = before.labels[label]
        self.routes = _Routes(servables, labels)
        for servable in self._asset_sizes.keys() - servables.values() - set(self._retired):
            servable.retire()
            self._retired.append(servable)
            if servable.version not in servables:
                self._set_status(servable.version, UNLOADING)
        for number in servables.keys() - before.servables.keys():
            self._set_status(number, AVAILABLE)

    def _set_status(self, number: int, status: Status) -> None:
        statuses = {**{key: x for key, x in self.statuses.items() if key != number}, number: status}
        ended = [key for key, x in statuses.items() if x.state == "END"]
        self.statuses = {key: x for key, x in statuses.items() if key not in ended[:-_MOST_ENDED]}


def not_found(name: str, version: int | None) -> NotFoundError:
    name = printable(name)
    request = f"Latest({name})" if version is None else f"Specific({name}, {version})"
    return NotFoundError(f"Servable not found for request: {request}")


def version_number(text: str) -> int | None:
    return int(text[-18:]) if _VERSION.fullmatch(text) else None


def _find_versions(base: Path) -> dict[int, Path]:
    """The numbered folders in `base`, or else the one model that it is, in any form."""
    with file_errors():
        if base.is_dir() and not any((base / name).exists() for name in GRAPH_FILES):
            numbered = [(version_number(x.name), x) for x in sorted(base.iterdir()) if x.is_dir()]
            if found := {number: path for number, path in numbered if number is not None}:
                return found
        if not base.is_file():
            _require_model(base)
    number = version_number(base.name)
    return {1 if number is None else number: base}


def _require_model(base: Path) -> None:
    if any((base / name).exists() for name in GRAPH_FILES):
        return
    try:
        with unpacked(base) as model:
            find_model(model.path)
    except NotFoundError:
        if not base.is_dir():
            raise
        raise NotFoundError(f"{str(base)!r} holds neither a saved_model.pb nor numbered folders") from None


def _stamp(folder: Path) -> _Stamp:
    files = []
    paths = [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names]
    for path in [str(folder)] if os.path.isfile(folder) else paths:
        try:
            status = os.stat(path)
        except OSError:
            continue
        files.append((path, status.st_size, status.st_mtime_ns))
    return frozenset(files)


def _size(path: str) -> int:
    """A file's size, or -1 if it is not there."""
    try:
        return os.path.getsize(path)
    except (OSError, ValueError):
        return -1

"""All the served models, and the thread that watches their folders and the config file."""

from __future__ import annotations

import ctypes
import gc
import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence

from tfless.errors import InvalidArgumentError, NotFoundError, OpError
from tfless.formats.protos import Message
from tfless.serving import messages
from tfless.serving.reporting import as_op_error, log, printable
from tfless.serving.servable import Servable
from tfless.serving.settings import ModelConfig, Settings, read_model_configs
from tfless.serving.versions import Versions, not_found

_RELEASE_INTERVAL = 0.25


class Repository:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.models: Mapping[str, Versions] = {}
        """The models in the config."""
        self._known: Mapping[str, Versions] = {}
        """The models that are or once were in the config. They keep a status, and may have requests left."""
        self._changing = threading.Lock()
        self._closed = threading.Event()
        self._file_configs: Sequence[ModelConfig] = ()
        self._file_problem = ""

    def open(self) -> None:
        """Load the models, and then go on watching."""
        if path := self._settings.model_config_file:
            self._file_configs = read_model_configs(path)
        self.configure(self._file_configs if path else self._settings.models)
        threading.Thread(target=self._watch, name="tfless-watcher", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        for versions in self._known.values():
            versions.close()

    def configure(self, configs: Sequence[ModelConfig]) -> OpError | None:
        """Serve these models and no others. Gives the first thing that kept one from loading."""
        with self._changing:
            models = {x.name: self._known.get(x.name) or Versions(x, self._settings) for x in configs}
            self._known = {**self._known, **models}
            for config in configs:
                versions = models[config.name]
                if config.name not in self.models or config != versions.config or versions.problem:
                    versions.config = config
                    versions.refresh(at_once=True)
            dropped, self.models = self.models.keys() - models.keys(), models
            for name in dropped:
                self._known[name].retire_all()
            return next((versions.problem for versions in models.values() if versions.problem), None)

    def lease(self, name: str, version: int | None = None, label: str | None = None) -> Servable:
        """The version for a request, to be used in a `with` block. By default the highest."""
        if (versions := self._known.get(name)) is None:
            raise not_found(name, version) if name else InvalidArgumentError("Missing model name")
        return versions.lease(version, label)

    def status(self, name: str, version: int | None = None, label: str | None = None) -> Message:
        if not name:
            raise InvalidArgumentError("Missing model name")
        versions = self._known.get(name)
        if versions is None or not (statuses := versions.statuses):
            raise NotFoundError(f"Could not find any versions of model {printable(name)}")
        if label is not None:
            version = versions.routes.labelled(label)
        if version is not None and version not in statuses:
            raise NotFoundError(f"Could not find version {version} of model {printable(name)}")
        response = messages.new("GetModelStatusResponse")
        for number in sorted(statuses, reverse=True) if version is None else [version]:
            state, code, message = statuses[number]
            status = {"error_code": code, "error_message": message}
            response.model_version_status.add(version=number, state=state, status=status)
        return response

    def unavailable(self) -> list[str]:
        """The models in the config that have no version to answer with."""
        return [name for name, versions in self.models.items() if not versions.routes.servables]

    def _watch(self) -> None:
        chores: dict[Callable[[], None], float] = {
            self._poll_config_file: self._settings.config_poll_interval,
            self._poll_versions: self._settings.version_poll_interval,
            self._release_retired: _RELEASE_INTERVAL,
        }
        due = {chore: time.monotonic() + (wait if wait > 0 else math.inf) for chore, wait in chores.items()}
        while True:
            chore = min(due, key=due.__getitem__)
            if self._closed.wait(due[chore] - time.monotonic()):
                break
            try:
                chore()
            except Exception as error:
                log.warning("could not look for changes: %s", as_op_error(error))
            due[chore] = time.monotonic() + chores[chore]
        self.close()  # what was loading at the time

    def _poll_config_file(self) -> None:
        if (path := self._settings.model_config_file) is None:
            return
        try:
            configs = read_model_configs(path)
        except OpError as error:
            if str(error) != self._file_problem:
                log.warning("keeping the present models: %s", error)
            self._file_problem = str(error)
            return
        self._file_problem = ""
        if configs != self._file_configs:
            self._file_configs = configs
            self.configure(configs)

    def _poll_versions(self) -> None:
        with self._changing:
            for versions in self.models.values():
                versions.refresh(at_once=False)

    def _release_retired(self) -> None:
        with self._changing:
            released = [versions.release_retired() for versions in self._known.values()]
        if any(released):
            _return_memory()


def _return_memory() -> None:
    # Graphs are full of cycles, and a busy server seldom makes a full collection by itself.
    gc.collect()
    # glibc keeps what is freed in a pool for each thread, where it would add up over the versions.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)

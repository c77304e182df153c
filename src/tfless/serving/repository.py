"""All the served models, and the thread that watches their folders and the config file."""

from __future__ import annotations

import ctypes
import gc
import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from tfless.errors import InvalidArgumentError, NotFoundError, OpError
from tfless.formats.protos import Message
from tfless.serving import messages
from tfless.serving.reporting import as_op_error, log, printable
from tfless.serving.servable import Servable
from tfless.serving.settings import ModelConfig, Settings, read_model_configs
from tfless.serving.statuses import AVAILABLE, Statuses, merge_versions
from tfless.serving.versions import Versions, not_found

_RELEASE_INTERVAL = 0.25


class Contents(NamedTuple):
    """What a repository serves. A new worker starts from another's, since the files may have moved on."""

    configs: Sequence[ModelConfig]
    file_configs: Sequence[ModelConfig]
    """What the config file last said, which a reload may have overruled."""
    versions: Mapping[str, Sequence[int]]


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
        self._peers: Sequence[Statuses] = ()
        self._fatal_problem: OpError | None = None
        self._is_starting = True
        """Whether the first config is still in force, and nothing of it has been served yet."""

    def open(self, inherited: Contents | None = None) -> None:
        """Load the models, and then go on watching."""
        if inherited:
            self._file_configs = inherited.file_configs
            self._is_starting = not any(inherited.versions.values())
            self._apply(inherited.configs, inherited.versions)
        elif path := self._settings.model_config_file:
            self._file_configs = read_model_configs(path)
            self._apply(self._file_configs, {})
        else:
            self._apply(self._settings.models, {})
        self._check_start()
        threading.Thread(target=self._watch, name="tfless-watcher", daemon=True).start()

    def close(self) -> None:
        self._closed.set()
        for versions in self._known.values():
            versions.close()

    def configure(self, configs: Sequence[ModelConfig]) -> OpError | None:
        """Serve these models and no others. Gives the first thing that kept one from loading."""
        self._is_starting = False
        return self._apply(configs, {})

    def fatal_problem(self) -> OpError | None:
        """Why the server should exit: it has never had a model to serve, and will not try again."""
        return self._fatal_problem

    def contents(self) -> Contents:
        models = self.models
        numbers = {name: list(versions.routes.servables) for name, versions in models.items()}
        return Contents([versions.config for versions in models.values()], self._file_configs, numbers)

    def statuses(self) -> Statuses:
        return {name: versions.statuses for name, versions in self.models.items()}

    def set_peers(self, peers: Sequence[Statuses]) -> None:
        """The other workers' statuses. A client's next request may go to any of them."""
        self._peers = peers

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
        statuses = merge_versions([statuses, *(peer.get(name, {}) for peer in self._peers)])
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
        """The models in the config that have no version to answer with, here or in another worker."""
        elsewhere = {name for peer in self._peers for name, x in peer.items() if AVAILABLE not in x.values()}
        return [name for name, x in self.models.items() if not x.routes.servables or name in elsewhere]

    def _apply(self, configs: Sequence[ModelConfig], only: Mapping[str, Sequence[int]]) -> OpError | None:
        with self._changing:
            models = {x.name: self._known.get(x.name) or Versions(x, self._settings) for x in configs}
            self._known = {**self._known, **models}
            for config in configs:
                versions = models[config.name]
                if config.name not in self.models or config != versions.config or versions.problem:
                    versions.config = config
                    versions.refresh(at_once=True, only=only.get(config.name))
            dropped, self.models = self.models.keys() - models.keys(), models
            for name in dropped:
                self._known[name].retire_all()
            return next((versions.problem for versions in models.values() if versions.problem), None)

    def _check_start(self) -> None:
        models = self.models.values()
        if any(versions.routes.servables for versions in models):
            self._is_starting, self._fatal_problem = False, None
        if self._is_starting and (self._settings.must_load or all(x.has_given_up() for x in models)):
            self._fatal_problem = next((versions.problem for versions in models if versions.problem), None)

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
            self._check_start()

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

"""One loaded version of a model."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Self

from tfless.batch.choosing import with_callable
from tfless.batch.interface import find_state_change
from tfless.errors import FailedPreconditionError, InvalidArgumentError, OpError
from tfless.formats.model_files import StoredModel
from tfless.formats.protos import Message
from tfless.formats.signature_def import fill_signature_proto
from tfless.ir.signatures import DEFAULT_KEY
from tfless.runtime.model import Model
from tfless.serving import messages
from tfless.serving.cancelling import is_caller_cancelled
from tfless.serving.endpoints import Endpoint, add_shapeless_feeds
from tfless.serving.reporting import log
from tfless.serving.settings import Batching, Settings, read_batching

_MOST_OUTPUT_FILTERS = 64
_BATCHING_FILE = "batching_params.pbtxt"


class ChangesStateError(FailedPreconditionError):
    """Several workers cannot serve the model, however often they try."""


class Servable:
    """Making one compiles its signatures. A request holds it from `lease` to the end of a `with` block."""

    def __init__(self, name: str, version: int, folder: Path, model: Model, settings: Settings) -> None:
        self.name, self.version, self.folder, self.settings = name, version, folder, settings
        self._model = model
        model.session.cancel_runs_when(is_caller_cancelled)
        assert model.graph.stored is not None
        self.stored: StoredModel = model.graph.stored
        signatures = with_callable(model, settings.callable).signatures
        self.signatures = {key: signature.definition for key, signature in signatures.items()}
        self._shapeless = add_shapeless_feeds(model.graph.ir, self.signatures.values())
        self._batching = self._read_batching()
        self._filtered = lru_cache(_MOST_OUTPUT_FILTERS)(self._compile)
        self.endpoints: dict[str, Endpoint] = {}
        self._lock = threading.Lock()
        self._leases, self._retired = 0, False
        self._compile_all()

    def own_file(self, name: str) -> Path:
        """A file in the model's folder. If that came in an archive, the file is now in memory."""
        folder = self.stored.file.path.parent if self.stored.file else self.folder
        return self._model.session.files.locate(folder / name)

    def endpoint(self, key: str, outputs: Sequence[str] = ()) -> Endpoint:
        """The signature, by default "serving_default", cut down to `outputs` if any are named."""
        key = key or DEFAULT_KEY
        if not outputs and (endpoint := self.endpoints.get(key)):
            return endpoint
        if key not in self.signatures:
            raise InvalidArgumentError(
                f"Serving signature name: {key!r} not found; the model has {list(self.signatures)}"
            )
        known = self.signatures[key].outputs
        if unknown := [output for output in outputs if output not in known]:
            raise InvalidArgumentError(f"there is no output {unknown[0]!r}; the outputs are {list(known)}")
        if len(set(outputs)) < len(outputs):
            raise InvalidArgumentError("the output_filter names an output twice")
        if len(outputs) == len(known) and key in self.endpoints:
            return self.endpoints[key]
        return self._filtered(key, frozenset(outputs))

    def model_spec(self, signature: str | None = None) -> Message:
        """The model, version and signature, as a response names them."""
        spec = messages.new("ModelSpec", name=self.name)
        spec.version.value = self.version
        if signature is not None:
            spec.signature_name = signature or DEFAULT_KEY
        return spec

    def signature_map(self) -> Message:
        described = messages.new("SignatureDefMap", signature_def=self.stored.meta_graph.signature_def)
        for key, signature in self.signatures.items():
            if signature is not self.stored.signatures.get(key):
                described.signature_def[key].Clear()
                fill_signature_proto(described.signature_def[key], signature, self.stored.graph)
        return described

    def lease(self) -> bool:
        """Hold the version for a request. False if it has been retired."""
        with self._lock:
            if self._retired:
                return False
            self._leases += 1
            return True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._leases -= 1

    def retire(self) -> bool:
        """Give no more leases, and tell whether the last has ended."""
        with self._lock:
            self._retired = True
            return not self._leases

    def close(self) -> None:
        self._model.close()

    def _read_batching(self) -> Batching | None:
        common = self.settings.batching
        if common is None or not self.settings.per_model_batching:
            return common
        if not (path := self.own_file(_BATCHING_FILE)).exists():
            return None
        return replace(read_batching(path), num_batch_threads=common.num_batch_threads)

    def _compile_all(self) -> None:
        """A signature that cannot run spoils the version only if it is the default, or no other can."""
        failure: OpError = FailedPreconditionError("the model has no signatures")
        for key in self.signatures:
            try:
                self.endpoints[key] = self._compile(key, frozenset())
            except OpError as error:
                if key == DEFAULT_KEY or isinstance(error, ChangesStateError):
                    raise
                failure = error
                log.warning("the signature %r of %r cannot be served: %s", key, self.name, error)
        if not self.endpoints:
            raise failure

    def _compile(self, key: str, outputs: frozenset[str]) -> Endpoint:
        definition = self.signatures[key]
        if outputs:
            kept = {output: spec for output, spec in definition.outputs.items() if output in outputs}
            definition = definition._replace(outputs=kept, targets={})
        endpoint = Endpoint(self._model.session, definition, self._shapeless, self._batching)
        if self.settings.workers > 1 and (node := find_state_change(endpoint.nodes, self._model.graph.ir)):
            raise ChangesStateError(
                f"the signature {key!r} changes the model's state, at {node}; each worker would change a copy"
                " of its own, so serve it without --workers"
            )
        return endpoint

"""A signature on Spark's workers. It is sent once, and loaded once in each worker process."""

from __future__ import annotations

import hashlib
import pickle
import tempfile
from collections import OrderedDict
from pathlib import Path
from typing import Any

from tfless.errors import UnimplementedError
from tfless.runtime.pickling import pack, unpack_signature
from tfless.runtime.signature import Signature

try:
    from pyspark import TaskContext
    from pyspark.sql import SparkSession
except ImportError:
    raise UnimplementedError("Spark needs pyspark: pip install 'tfless[spark]'") from None

__all__ = ["WHY_NO_STATE", "ShippedSignature", "SparkSession"]

WHY_NO_STATE = (
    "on Spark each worker would change a copy of its own, and a retried task would do so twice, so score it"
    " locally"
)
_MOST_LOADED = 4

_loaded: OrderedDict[str, Signature] = OrderedDict()
"""A worker's loaded signatures by their names, with the most recently used last."""


class ShippedSignature:
    """A signature as the workers get it, with the model's present state.

    It goes as a broadcast or, since Spark Connect has none, as a file among the session's artifacts.
    """

    def __init__(self, session: Any, signature: Signature) -> None:
        packed = pickle.dumps(pack(signature.session, signature))
        self._name = f"tfless-{hashlib.sha256(packed).hexdigest()}"
        self._broadcast = None
        if isinstance(session, SparkSession):  # Connect's session is of another class
            self._broadcast = session.sparkContext.broadcast(packed)
            return
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, self._name).write_bytes(packed)
            session.addArtifact(str(Path(folder, self._name)), file=True)

    def signature(self) -> Signature:
        """The signature, loaded at most once in each worker. Call this in a task."""
        if self._name not in _loaded:
            files, options = pickle.loads(self._packed())
            task = TaskContext.get()
            # Other tasks have the machine's other cores.
            threads = options["threads"] or (max(int(task.cpus()), 1) if task else None)
            _loaded[self._name] = unpack_signature(files, {**options, "threads": threads})
            if len(_loaded) > _MOST_LOADED:
                _loaded.popitem(last=False)
        _loaded.move_to_end(self._name)
        return _loaded[self._name]

    def _packed(self) -> bytes:
        from pyspark import SparkFiles  # the client-only package lacks it, but a worker has it

        return self._broadcast.value if self._broadcast else Path(SparkFiles.get(self._name)).read_bytes()

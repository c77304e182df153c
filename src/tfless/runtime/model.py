"""A session with its signatures."""

from __future__ import annotations

import copyreg
from collections.abc import Mapping
from typing import Any, Self

from tfless.errors import InvalidArgumentError
from tfless.ir.signatures import DEFAULT_KEY
from tfless.runtime.session import Session
from tfless.runtime.signature import Signature


class Model:
    """What `tfless.load` gives: a restored and initialised `session`, its `graph` and its `signatures`.

    A pickled model carries its graph, assets and present state, so it needs no file where it arrives.
    """

    def __init__(self, session: Session, signatures: Mapping[str, Signature]) -> None:
        self.session = session
        self.graph = session.graph
        self.signatures = dict(signatures)

    def __call__(self, /, **inputs: Any) -> dict[str, Any]:
        """Run the default signature, or the only one."""
        return (self.signatures.get(DEFAULT_KEY) or self._only_signature()).run(inputs)

    def _only_signature(self) -> Signature:
        if not self.signatures:
            raise InvalidArgumentError(
                "the model has no signatures; make one with signature(inputs, outputs), or call its own"
                " functions through tfless.saved_model.load"
            )
        if len(self.signatures) > 1:
            raise InvalidArgumentError(
                f"the model has no default signature; use one of {list(self.signatures)}"
            )
        return next(iter(self.signatures.values()))

    def signature(self, inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> Signature:
        """A new signature, from keys to tensors of the graph, such as `{"x": "in:0"}`."""
        return Signature(self.session, inputs, outputs)

    def close(self) -> None:
        self.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str | tuple[Any, ...]:
        """For subclasses, since what `pickling` registers holds only for this very class."""
        return copyreg.dispatch_table[Model](self)

    def __repr__(self) -> str:
        return f"<tfless.Model with the signatures {list(self.signatures)}>"

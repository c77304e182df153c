"""The same calls on fresh copies of a model, in tfless and in TensorFlow."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from tfless.errors import OpError, PermissionDeniedError, UnimplementedError
from tfless.formats.graph_def import graph_from_proto
from tfless.formats.model_files import StoredModel
from tfless.formats.protos import Message
from tfless.inspection.calls import Call
from tfless.inspection.differences import Failure, Outcome, Spread, Tolerance, difference
from tfless.inspection.handover import confined
from tfless.inspection.nudging import nudged, with_nudged_constants
from tfless.inspection.reach import Reach
from tfless.resources.files import FileAccess
from tfless.runtime.graph import Graph
from tfless.runtime.loading import start
from tfless.runtime.session import Session

if TYPE_CHECKING:
    from tfless.inspection.reference import Reference

_REPLAYS = 4
_NUDGED_REPLAYS = 8
_CHANCY_OP = re.compile("Random|Shuffle|Timestamp|NonDeterministic")


@dataclass(frozen=True)
class Trial:
    stored: StoredModel
    options: dict[str, Any]
    """Those of a `Session`."""
    calls: Sequence[Call]
    tolerance: Tolerance

    @property
    def reach(self) -> Reach:
        feeds = dict.fromkeys(name for call in self.calls for name in call.feeds)
        return Reach.of(self.stored.graph, feeds, self.calls[0].fetches)

    @property
    def is_random(self) -> bool:
        stateful = [node for node in self.reach.all_nodes() if node.definition and node.definition.stateful]
        return any("seed" in node.attrs or _CHANCY_OP.search(node.op) for node in stateful)

    def edited(self, proto: Message, fetches: Sequence[str]) -> Trial:
        """The same calls on another GraphDef, with more fetches before their own."""
        calls = [call._replace(fetches=(*fetches, *call.fetches)) for call in self.calls]
        return replace(self, stored=replace(self.stored, graph=graph_from_proto(proto)), calls=calls)

    @contextmanager
    def ours(self) -> Iterator[Session]:
        """A tfless session for the trial. Its `files` record the paths that they grant."""
        session = Session(Graph.from_ir(self.stored.graph), **self.options)
        session.files.granted = set()
        with start(session, self.stored):
            yield session

    @contextmanager
    def theirs(self, proto: Message, files: FileAccess, *, optimized: bool = True) -> Iterator[Reference]:
        graph_def = confined(proto, self.stored, self.reach, files)
        from tfless.inspection.reference import Reference

        threads = self.options["threads"] if optimized else 1
        with closing(Reference(graph_def, self.calls[0].timeout, threads, optimized=optimized)) as reference:
            reference.restore(self.stored)
            yield reference

    def our_outcomes(self, session: Session) -> list[Outcome]:
        """What tfless refuses to do is an error, and ends the trial before TensorFlow has seen the model."""
        outcomes: list[Outcome] = []
        for call in self.calls:
            try:
                outcomes.append(call.run(session))
            except (PermissionDeniedError, UnimplementedError):
                raise
            except OpError as error:
                outcomes.append(Failure(error.code, str(error)))
        return outcomes

    def their_outcomes(self, reference: Reference) -> list[Outcome]:
        return [reference.run(call.fetches, call.feeds) for call in self.calls]

    def _differing(self, these: Sequence[Outcome], those: Sequence[Outcome]) -> set[int]:
        """The places of the fetches that differ in any call. If only one side fails, that is all of them."""
        places: set[int] = set()
        for call, one, other in zip(self.calls, these, those):
            if isinstance(one, Failure) or isinstance(other, Failure):
                places.update(range(len(call.fetches)) if type(one) is not type(other) else ())
            else:
                pairs = enumerate(zip(one, other))
                places.update(
                    i for i, (x, y) in pairs if x is not None and difference(x, y, self.tolerance).fault
                )
        return places

    def unrepeatable(self, proto: Message, files: FileAccess, theirs: Sequence[Outcome]) -> set[int]:
        """The places of the fetches for which TensorFlow does not agree with itself."""
        if not self.is_random:
            return set()
        places: set[int] = set()
        for _ in range(_REPLAYS):
            with self.theirs(proto, files) as reference:
                places |= self._differing(self.their_outcomes(reference), theirs)
        return places

    def own_spreads(
        self, proto: Message, files: FileAccess, theirs: Sequence[Outcome]
    ) -> Iterator[list[Spread]]:
        """How far each fetch moves in TensorFlow when only the rounding changes, for each of some replays."""
        with self.theirs(proto, files, optimized=False) as reference:
            yield self._spreads(self.their_outcomes(reference), theirs)
        for seed in range(_NUDGED_REPLAYS):
            nudge = partial(nudged, rng=np.random.default_rng(seed))
            with self.theirs(with_nudged_constants(proto, nudge), files) as reference:
                reference.change_variables(nudge)
                outcomes = [
                    reference.run(call.fetches, {name: nudge(feed) for name, feed in call.feeds.items()})
                    for call in self.calls
                ]
            yield self._spreads(outcomes, theirs)

    def _spreads(self, these: Sequence[Outcome], those: Sequence[Outcome]) -> list[Spread]:
        spreads = [Spread() for _ in self.calls[0].fetches]
        for one, other in zip(these, those):
            if not isinstance(one, Failure) and not isinstance(other, Failure):
                for place, (x, y) in enumerate(zip(one, other)):
                    if x is not None and np.shape(x) == np.shape(y):
                        spreads[place] = spreads[place].plus(difference(x, y, self.tolerance))
        return spreads

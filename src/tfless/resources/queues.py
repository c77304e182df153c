"""Queues. Enqueues are served in the order in which they came, and so are dequeues."""

from __future__ import annotations

import heapq
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

from tfless.errors import CancelledError, OutOfRangeError, ResourceExhaustedError
from tfless.ir.dtypes import DType
from tfless.ir.facts import Shape
from tfless.resources import philox
from tfless.resources.manager import Resource
from tfless.resources.runs import Waiting, announce_change

Element: TypeAlias = tuple[Any, ...]


class Layout(NamedTuple):
    """What the nodes that share a queue must agree on. `shapes` may be empty, and `capacity` negative."""

    kind: str
    dtypes: tuple[DType, ...]
    shapes: tuple[Shape, ...]
    capacity: int


class Queue(Resource):
    """First in, first out. Subclasses choose another order."""

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.layout = layout
        self.closed = False
        self.items: Any = deque()
        self._putters: deque[object] = deque()
        self._getters: deque[object] = deque()

    def _push(self, element: Element) -> None:
        self.items.append(element)

    def _pop(self) -> Element:
        return self.items.popleft()

    def _restore(self, taken: Sequence[Element]) -> None:
        self.items.extendleft(reversed(taken))

    def _available(self, wanted: int) -> int:
        """How many of the elements that a dequeue wants it may take now."""
        return min(wanted, len(self.items))

    @contextmanager
    def _turn(self, line: deque[object]) -> Iterator[object]:
        ticket = object()
        with self.lock:
            line.append(ticket)
        try:
            yield ticket
        finally:
            with self.lock:
                line.remove(ticket)
            announce_change()

    def put(self, elements: Sequence[Element]) -> Waiting[None]:
        done, capacity = 0, self.layout.capacity
        with self._turn(self._putters) as ticket:
            while True:
                with self.lock:
                    if self.closed:
                        raise CancelledError("the queue is closed")
                    before = done
                    if self._putters[0] is ticket:
                        while done < len(elements) and not 0 <= capacity <= len(self.items):
                            self._push(elements[done])
                            done += 1
                if done == len(elements):
                    return
                if done > before:
                    announce_change()
                yield None

    def put_at_once(self, elements: Sequence[Element]) -> None:
        """For a queue that has no capacity to wait for."""
        with self.lock:
            for element in elements:
                self._push(element)
        announce_change()

    def get(self, count: int, allow_fewer: bool = False) -> Waiting[list[Element]]:
        """Takes elements as they come, which makes room for more. They go back if the rest never arrive."""
        taken: list[Element] = []
        with self._turn(self._getters) as ticket:
            try:
                while True:
                    with self.lock:
                        moved = self._take(count, allow_fewer, taken) if self._getters[0] is ticket else 0
                        if len(taken) == count or (self.closed and taken):
                            return taken
                    if moved:
                        announce_change()
                    yield None
            except BaseException:
                with self.lock:
                    self._restore(taken)
                raise

    def _take(self, count: int, allow_fewer: bool, taken: list[Element]) -> int:
        total = len(taken) + len(self.items)
        if self.closed and total < (1 if allow_fewer else count):
            raise OutOfRangeError(f"the queue is closed, and has {total} elements of the {count} requested")
        moved = self._available(count - len(taken))
        taken.extend(self._pop() for _ in range(moved))
        return moved

    def shut(self, cancel_pending: bool) -> Waiting[None]:
        """Refuse further elements: at once, or once the waiting enqueues are done."""
        with self._turn(self._putters) as ticket:
            while not cancel_pending and self._putters[0] is not ticket:
                yield None
            with self.lock:
                was_closed, self.closed = self.closed, True
            if was_closed and not cancel_pending:
                raise CancelledError("the queue is already closed")

    def close(self) -> None:
        self.closed = True
        announce_change()

    def after_fork(self) -> None:
        super().after_fork()
        self._putters, self._getters = deque(), deque()


class _Prioritised:
    __slots__ = ("element", "priority")

    def __init__(self, element: Element) -> None:
        self.element, self.priority = element, int(element[0])

    def __lt__(self, other: _Prioritised) -> bool:
        return self.priority < other.priority


class PriorityQueue(Queue):
    """The smallest first component leaves first. A binary heap breaks ties as TensorFlow's does."""

    def __init__(self, layout: Layout) -> None:
        super().__init__(layout)
        self.items = []

    def _push(self, element: Element) -> None:
        heapq.heappush(self.items, _Prioritised(element))

    def _pop(self) -> Element:
        return heapq.heappop(self.items).element

    def _restore(self, taken: Sequence[Element]) -> None:
        for element in taken:
            self._push(element)

    def _available(self, wanted: int) -> int:
        # A batch is sorted, so it is taken all at once.
        return min(wanted, len(self.items)) if self.closed or len(self.items) >= wanted else 0


class RandomShuffleQueue(Queue):
    def __init__(self, layout: Layout, min_after_dequeue: int, seed: int, seed2: int) -> None:
        super().__init__(layout)
        self.items = []
        self._reserve = min_after_dequeue
        self._words = philox.word_stream(*((seed, seed2) if seed or seed2 else (philox.random_seed(), 0)))

    def _pop(self) -> Element:
        place = next(self._words) % len(self.items)
        self.items[place], self.items[-1] = self.items[-1], self.items[place]
        return self.items.pop()

    def _restore(self, taken: Sequence[Element]) -> None:
        self.items.extend(reversed(taken))

    def _available(self, wanted: int) -> int:
        return max(min(wanted, len(self.items) - (0 if self.closed else self._reserve)), 0)


class StagingArea(Resource):
    """A bare queue, without closing or turns. A `capacity` or `memory_limit` of 0 is no bound."""

    def __init__(self, capacity: int, memory_limit: int) -> None:
        super().__init__()
        self.capacity, self.memory_limit = capacity, memory_limit
        self.items: deque[tuple[Element, int]] = deque()
        """Each element, with its size in bytes."""
        self._bytes = 0

    def put(self, element: Element) -> Waiting[None]:
        size = sum(map(_byte_size, element)) if self.memory_limit else 0
        if size > self.memory_limit:
            raise ResourceExhaustedError(f"{size} bytes can never fit the limit of {self.memory_limit}")
        while True:
            with self.lock:
                if not 0 < self.capacity <= len(self.items) and self._bytes + size <= self.memory_limit:
                    self.items.append((element, size))
                    self._bytes += size
                    break
            yield None
        announce_change()

    def get(self) -> Waiting[Element]:
        while True:
            with self.lock:
                if self.items:
                    element, size = self.items.popleft()
                    self._bytes -= size
                    break
            yield None
        announce_change()
        return element

    def peek(self, index: int) -> Waiting[Element]:
        while True:
            with self.lock:
                if index < len(self.items):
                    return self.items[index][0]
            yield None

    def clear(self) -> None:
        with self.lock:
            self.items.clear()
            self._bytes = 0
        announce_change()


_STRING_OVERHEAD = 24


def _byte_size(tensor: Any) -> int:
    if not tensor.dtype.hasobject:
        return tensor.nbytes
    items = getattr(tensor, "flat", (tensor,))
    return sum(_STRING_OVERHEAD + (len(item) if isinstance(item, bytes) else 0) for item in items)

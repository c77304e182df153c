"""Handles, and the store in which a session finds its resources by name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from tfless.errors import InvalidArgumentError, NotFoundError
from tfless.ir.dtypes import RESOURCE, Opaque
from tfless.resources.locking import Lockable

R = TypeVar("R", bound="Resource")
T = TypeVar("T")


class Resource(Lockable):
    """State that outlives the op that changed it."""

    def close(self) -> None:
        """Called when the resource is destroyed or its session closes: end threads, wake waiters."""

    def source_files(self) -> Mapping[Path, bytes]:
        """The files that it was made from, as they were then. A save writes these."""
        return {}


class Handle(Opaque):
    """A resource tensor: a named place, which is empty until the resource is made and once it is destroyed.

    `Handle(name=...)` made directly is anonymous: its resource lives as long as the handle does.
    """

    __slots__ = ("container", "name", "resource")
    dtype = RESOURCE

    def __init__(self, container: str = "", name: str = "", resource: Resource | None = None) -> None:
        self.container, self.name = container, name
        self.resource: Any = resource

    def get(self, kind: type[R]) -> R:
        resource = self.resource
        if isinstance(resource, kind):
            return resource
        if resource is None:
            raise NotFoundError(f"{self} does not exist")
        raise InvalidArgumentError(f"{self} is a {type(resource).__name__}, not a {kind.__name__}")

    def get_or_create(self, kind: type[R], make: Callable[[], R]) -> R:
        if self.resource is None:
            with _CREATION.lock:
                if self.resource is None:
                    self.resource = make()
        return self.get(kind)

    def destroy(self) -> None:
        resource, self.resource = self.resource, None
        if resource is None:
            raise NotFoundError(f"{self} does not exist")
        resource.close()

    def __repr__(self) -> str:
        return f"resource {f'{self.container}/{self.name}' if self.container else self.name!r}"


_CREATION = Lockable()


class ResourceManager(Lockable):
    """A session's state: named resources, and what single nodes keep between runs."""

    def __init__(self) -> None:
        super().__init__()
        self.handles: dict[tuple[str, str, type[Resource]], Handle] = {}
        self._node_states: dict[str, Any] = {}

    def handle(self, container: str, name: str, kind: type[Resource]) -> Handle:
        """The one handle for this container, name and class of resource."""
        key = (container or "localhost", name, kind)
        return self.handles.get(key) or self.handles.setdefault(key, Handle(key[0], name))

    def add_name(self, handle: Handle, name: str, kind: type[Resource]) -> None:
        """Let a second name, in the same container, lead to a handle."""
        self.handles[handle.container, name, kind] = handle

    def node_state(self, node_name: str, make: Callable[[], T]) -> T:
        with self.lock:
            if (state := self._node_states.get(node_name)) is None:
                state = self._node_states[node_name] = make()
            return state

    def close(self) -> None:
        """Runs in other threads may still be making and destroying resources."""
        private = [state for state in self._node_states.copy().values() if isinstance(state, Handle)]
        for handle in [*self.handles.values(), *private]:
            with suppress(NotFoundError):
                handle.destroy()
        self.handles.clear()
        self._node_states.clear()

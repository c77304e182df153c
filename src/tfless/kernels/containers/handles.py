"""The older handles, which are pairs of strings that name a resource of the run or of the session."""

from __future__ import annotations

import itertools
from typing import Any, TypeVar

from tfless.errors import InvalidArgumentError, NotFoundError
from tfless.ir.dtypes import STRING, Array, string_array
from tfless.ir.op_defs import attr_bytes, attr_text
from tfless.resources.manager import Handle, Resource, ResourceManager
from tfless.resources.runs import current_run
from tfless.resources.variables import RefVariable

R = TypeVar("R", bound=Resource)

_NUMBERS = itertools.count()


def name_for_run(container: str, resource: Resource) -> Array:
    names = (container.encode(), b"%d" % next(_NUMBERS))
    current_run().resources[names] = resource
    return string_array(names)


def as_ref(names: Array) -> Handle:
    return Handle(resource=RefVariable(names.shape, names))


def as_named_ref(handle: Handle) -> Handle:
    return as_ref(string_array([attr_bytes(handle.container), attr_bytes(handle.name)]))


def named_by(handle: Handle, resources: ResourceManager, kind: type[R]) -> R:
    """The session's resource behind a resource handle, or behind what `as_named_ref` gave."""
    if type(handle.resource) is RefVariable:
        if (names := handle.resource.value) is None or names.shape != (2,) or names.dtype != STRING:
            raise InvalidArgumentError(f"the handle is not that of a {kind.__name__.lower()}")
        container, name = map(attr_text, names)
        handle = resources.handle(container, name, kind)
    return handle.get(kind)


def resolve(handle: Any, kind: type[R]) -> R:
    """The resource behind a resource handle, a string handle or a reference to one."""
    if type(handle) is Handle:
        if type(handle.resource) is not RefVariable:
            return handle.get(kind)
        handle = handle.resource.value
    if handle is None or handle.shape != (2,):
        raise InvalidArgumentError(f"the handle is not that of a {kind.__name__}")
    resource = current_run().resources.get(tuple(handle))
    if not isinstance(resource, kind):
        raise NotFoundError(f"this run has no such {kind.__name__}")
    return resource

"""The older handles of tensor arrays and stacks, which are strings that name a resource of the run."""

from __future__ import annotations

import itertools
from typing import Any, TypeVar

from tfless.errors import InvalidArgumentError, NotFoundError
from tfless.ir.dtypes import Array, string_array
from tfless.resources.manager import Handle, Resource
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

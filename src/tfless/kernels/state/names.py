"""How shared resources are named."""

import re
from collections.abc import Callable

from tfless.errors import InvalidArgumentError
from tfless.kernels.context import Context
from tfless.resources.manager import Handle, R

_CONTAINER = re.compile(r"([A-Za-z0-9.][A-Za-z0-9./-]*)?")


def check_names(container: str, shared_name: str) -> None:
    if not _CONTAINER.fullmatch(container):
        raise InvalidArgumentError(f"{container!r} is not a valid container name")
    if shared_name.startswith("_"):
        raise InvalidArgumentError(f"the shared name {shared_name!r} starts with an underscore")


def node_resource(context: Context, kind: type[R], make: Callable[[], R]) -> Handle:
    """The resource with the node's shared name, or else the node's own. It is made on first use."""
    container, shared_name = context.node.attrs["container"], context.node.attrs["shared_name"]
    check_names(container, shared_name)
    # No shared name starts with an underscore, so such a name is private to the node.
    handle = context.host.resources.handle(container, shared_name or f"_{context.node.name}", kind)
    handle.get_or_create(kind, make)
    return handle

"""How tables and staging maps are named."""

import re

from tfless.errors import InvalidArgumentError

_CONTAINER = re.compile(r"([A-Za-z0-9.][A-Za-z0-9./-]*)?")


def check_names(container: str, shared_name: str) -> None:
    if not _CONTAINER.fullmatch(container):
        raise InvalidArgumentError(f"{container!r} is not a valid container name")
    if shared_name.startswith("_"):
        raise InvalidArgumentError(f"the shared name {shared_name!r} starts with an underscore")

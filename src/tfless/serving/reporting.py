"""How the server words what goes wrong."""

from __future__ import annotations

import logging

from tfless.errors import InternalError, OpError, ResourceExhaustedError

log = logging.getLogger("tfless.serving")

_LONGEST_MESSAGE = 1024
"""In bytes. gRPC carries a message in its trailers, which clients limit to 8 KiB after escaping."""


def printable(text: str) -> str:
    """One line in which whatever a terminal would obey is spelled out, as in "\\x1b"."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def log_to_standard_error(prefix: str = "") -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine(f"%(asctime)s %(levelname)s {prefix}%(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.INFO)


class _OneLine(logging.Formatter):
    """Messages hold names from models and clients, so they must not break a line or steer the terminal."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def message_of(error: OpError) -> str:
    """What a client is told. Names from models and requests may be in it, of any length."""
    data = printable(str(error)[: _LONGEST_MESSAGE + 1]).encode()
    if len(data) <= _LONGEST_MESSAGE:
        return data.decode()
    return data[:_LONGEST_MESSAGE].decode(errors="ignore") + "..."


def as_op_error(error: Exception) -> OpError:
    """An error with a status code. One that had none is a fault of ours, and is logged in full."""
    if isinstance(error, OpError):
        return error
    if isinstance(error, MemoryError):
        return ResourceExhaustedError("the server ran out of memory")
    log.error("unexpected error", exc_info=error)
    return InternalError(f"unexpected {type(error).__name__}; the server's log has the details")

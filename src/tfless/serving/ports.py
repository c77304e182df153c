"""TCP sockets to listen on."""

from __future__ import annotations

import socket

from tfless.errors import OpError, UnavailableError

BACKLOG = 2048


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def bind(host: str, port: int) -> socket.socket:
    """A socket that has the port, but refuses connections until `listen`."""
    bound = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    try:
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        if bound.family == socket.AF_INET6:
            bound.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 1)
        bound.bind((host, port))
    except OSError as error:
        bound.close()
        raise _refusal(host, port, error) from None
    return bound


def listen(bound: socket.socket) -> int:
    """Start to take connections, and give the port."""
    host, port = bound.getsockname()[:2]
    try:
        bound.listen(BACKLOG)
    except OSError as error:
        raise _refusal(host, port, error) from None
    return port


def _refusal(host: str, port: int, error: OSError) -> OpError:
    return UnavailableError(f"cannot listen on {address(host, port)}: {error.strerror}")

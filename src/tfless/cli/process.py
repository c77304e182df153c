"""The command's process: its standard streams, and the signals that end it."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def standard_streams() -> Iterator[None]:
    """Within this, a closed or full standard stream raises OSError when it is used, like any other file."""
    # A closed descriptor is filled, since the next file to be opened would take its number. Opened the
    # wrong way round, it still fails. Messages for a closed standard error are dropped.
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_WRONLY), "r")
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    try:
        yield
    finally:
        _flush_standard_output()


def discard_standard_output() -> None:
    """Drop what could not be written, which Python would try again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _flush_standard_output() -> None:
    try:
        sys.stdout.flush()
    except OSError as error:
        discard_standard_output()
        if isinstance(error, BrokenPipeError):  # the reader, such as `head`, has all that it wants
            raise SystemExit(1) from None
        raise OSError(error.errno, f"standard output cannot be written: {error.strerror}") from None


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """SIGTERM and SIGHUP unwind like Ctrl-C, so that no half-written file stays behind."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) == signal.SIG_DFL:  # under nohup, SIGHUP stays ignored
                    signal.signal(number, lambda received, _: sys.exit(128 + received))
                    stack.callback(signal.signal, number, signal.SIG_DFL)
        yield

"""What becomes of a crash in the compiler or in an engine.

For a user the run goes on in the kernels, and `explain` shows the exception. Tests set TFLESS_STRICT=1, which
their subprocesses inherit, so that such a fallback cannot hide a bug from them.
"""

from __future__ import annotations

import os

VARIABLE = "TFLESS_STRICT"


class CompilerCrash(BaseException):
    """Not an `Exception`, so that nothing turns it into an op's error, which a test might be expecting."""


def raise_if_strict(error: Exception) -> None:
    """Call this before falling back from an exception that is not a deliberate refusal.

    An engine may fail on bad input. So run the kernels first, and call this only if they succeed.
    """
    if os.environ.get(VARIABLE) == "1":
        raise CompilerCrash(f"{type(error).__name__}: {error}") from error

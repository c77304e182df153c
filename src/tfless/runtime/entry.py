"""The function that calls a compiled plan, with its checks and conversions decided beforehand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from tfless.errors import ResourceExhaustedError
from tfless.ir.dtypes import is_opaque, storage_dtype
from tfless.kernels.registry import Effect, effect_of
from tfless.native.io.feeds import all_bytes, as_results
from tfless.native.threads.denormals import call_flushing
from tfless.resources.forks import FORKING, WORK_FILE, yield_to_fork
from tfless.resources.runs import CURRENT_RUN, QUIET, Cancellation, Run, call_in_run
from tfless.resources.variables import Guard
from tfless.runtime.compiler import Compilation
from tfless.runtime.feeds import Feed, private_copy


def generate_entry(
    compilation: Compilation,
    feeds: Sequence[Feed],
    is_tensor: Sequence[bool],
    guard: Guard,
    rebuild: Callable[..., list[Any]],
    cancellation: Cancellation,
) -> Callable[..., list[Any]]:
    """Gives `entry(timeout, *feeds)`. `is_tensor` tells, for each fetch, whether it has a result."""
    block = compilation.code.block
    writers = [node for node in block.nodes if effect_of(node) >= Effect.WRITES]
    # Runs that have neither a deadline nor resources of their own can be one `Run`, which is made once.
    shared_context = QUIET.copy()
    shared_context.run(CURRENT_RUN.set, Run(cancellation))
    # An op that takes nothing, such as one that opens a table, cannot hold on to the caller's array.
    may_keep_feeds = any(node.inputs or node.blocks for node in writers)
    namespace: dict[str, Any] = {
        "ndarray": np.ndarray, "guard": guard, "rebuild": rebuild, "body": compilation.code.function,
        "quiet": shared_context.copy, "call_in_run": call_in_run, "new_run": partial(Run, cancellation),
        "as_results": as_results, "all_bytes": all_bytes, "private_copy": private_copy,
        "flushing": call_flushing,
        "forking": FORKING, "yield_to_fork": yield_to_fork, "cancellation": cancellation,
        "results_too_large": results_too_large,
    }  # fmt: skip
    arguments = "".join(f", x{number}" for number in range(len(feeds)))
    lines = ["if forking: yield_to_fork()", f"if guard.broken: return rebuild(timeout{arguments})"]
    for number, feed in enumerate(feeds):
        namespace |= {f"convert{number}": feed.convert, f"dtype{number}": storage_dtype(feed.dtype)}
        lines.append(f"if {_needs_conversion(feed, number)}: x{number} = convert{number}(x{number})")
        if may_keep_feeds:
            lines.append(f"x{number} = private_copy(x{number})")
    in_run = f"call_in_run(new_run(timeout), body{arguments})"
    call = in_run if writers else f"quiet().run(flushing, body{arguments}) if timeout is None else {in_run}"
    lines += [
        f"try: results = as_results({call})",
        "except MemoryError: raise results_too_large() from None",
        "except Exception: cancellation.check(); raise",
        "if cancellation.cancelled: cancellation.check()",
    ]
    if all(is_tensor):
        lines.append("return results")
    else:
        lines.append("results = iter(results)")
        lines.append(f"return [{', '.join('next(results)' if wanted else 'None' for wanted in is_tensor)}]")
    source = "\n    ".join([f"def entry(timeout{arguments}):", *lines])
    exec(compile(source, WORK_FILE, "exec"), namespace)
    return namespace.pop("entry")


def results_too_large() -> ResourceExhaustedError:
    """A result may be a view of one repeated value until it is copied for the caller."""
    return ResourceExhaustedError("the results do not fit in memory")


def _needs_conversion(feed: Feed, number: int) -> str:
    """A test that is false for a tensor that can be used as it is."""
    x = f"x{number}"
    if is_opaque(feed.dtype):
        return "True"
    if feed.shape == () and feed.dtype.kind != "O":
        return f"type({x}) is not dtype{number}.type"
    tests = [f"type({x}) is not ndarray", f"({x}.dtype is not dtype{number} and {x}.dtype != dtype{number})"]
    if feed.dtype.kind == "O":
        tests[1] = f"not all_bytes({x})"
    if feed.shape is not None:
        tests.append(f"{x}.ndim != {len(feed.shape)}")
        tests += [
            f"{x}.shape[{axis}] != {int(size)}" for axis, size in enumerate(feed.shape) if size is not None
        ]
    return " or ".join(tests)

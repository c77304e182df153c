"""Holds two runs of a program against each other."""

import numpy as np
from backends.dense.random_graphs.balls import identical, precision
from backends.dense.random_graphs.bounds import Bounds
from backends.dense.random_graphs.listing import listing
from backends.dense.random_graphs.program import all_steps
from backends.dense.random_graphs.running import build, run_calls, run_calls_in_tensorflow
from backends.dense.random_graphs.values import FLOAT64, FLOATS, HALVES

import tfless

_CLOSE_ULPS = 8
"""Values that are this close agree, without the cost of working out their bounds. For halves it is one."""


class Disagreement(AssertionError):
    pass


def compare_engine_with_kernels(program, outputs=None):
    """Gives the compiled session and what it ran, for a look at `explain`."""
    outputs = outputs or program.outputs
    built = build(program, outputs)
    session = tfless.Session(built.graph, compile="always")
    runs = {"compiled": run_calls(built, session), "kernels": _run_kernels(built)}
    judge(program, outputs, runs, Bounds())
    return session, built


def compare_kernels_with_tensorflow(program, outputs=None):
    if any(map(_is_beyond_tensorflow, all_steps(program.steps))):
        return
    outputs = outputs or program.outputs
    built = build(program, outputs)
    runs = {"kernels": _run_kernels(built), "TensorFlow": run_calls_in_tensorflow(built)}
    judge(program, outputs, runs, Bounds(is_tensorflow=True))


def _is_beyond_tensorflow(step):
    """Where its CPU kernels depart from its own definition of the op."""
    if max(step.attrs.get("dilations", [1])) > 1:
        return not step.op.startswith("Conv2D")  # The others refuse a dilation, or silently ignore it.
    if "3D" in step.op and step.attrs["padding"] == "SAME":
        # Windows that leave two or more pixels unread are shifted, as if by a negative padding.
        return any(
            stride >= size + 2 for stride, size in zip(step.attrs["strides"][1:4], _window_sizes(step))
        )
    return False


def _window_sizes(step):
    if "ksize" in step.attrs:
        return step.attrs["ksize"][1:4]
    filters = step.outputs[0] if "Filter" in step.op else step.inputs[1]
    return filters.shape[:3]


def _run_kernels(built):
    return run_calls(built, tfless.Session(built.graph, compile="never"))


def judge(program, outputs, runs, bounds):
    """Two values agree if they are all but equal, or if rounding explains them both."""
    for call, (got, want) in enumerate(zip(*runs.values(), strict=True)):
        if want is not None and (problem := _problem(program, outputs, call, got, want, bounds)):
            raise Disagreement(
                f"{' against '.join(runs)}, call {call}: {problem}\n{listing(program, outputs)}"
            )


def _problem(program, outputs, call, got, want, bounds):
    if isinstance(got, str) or isinstance(want, str):
        codes = [x if isinstance(x, str) else "results" for x in (got, want)]
        return None if codes[0] == codes[1] else " against ".join(codes)
    balls = None
    for place, (a, b) in enumerate(zip(map(np.asarray, got), map(np.asarray, want), strict=True)):
        if (a.dtype, a.shape) != (b.dtype, b.shape):
            return f"result {place} is {a.dtype}{a.shape} against {b.dtype}{b.shape}"
        with np.errstate(all="ignore"):
            if (is_close := _close(a, b)).all():
                continue
            balls = balls or bounds.of(program, call, outputs)
            is_wrong = ~is_close & ~(balls[place].holds(a) & balls[place].holds(b))
        if is_wrong.any():
            index = tuple(np.argwhere(is_wrong)[0].tolist())
            centre, radius = balls[place].centre[index], balls[place].radius[index]
            return (
                f"{is_wrong.sum()} of {a.size} values of result {place} differ. At {index}, {a[index]!s} "
                f"against {b[index]!s}, where {centre:.10} ± {radius:.2} is right"
                if a.dtype in FLOATS
                else f"result {place} at {index} is {a[index]} against {b[index]}, where {centre} is right"
            )
    return None


def _close(a, b):
    if a.dtype not in FLOATS:
        return a == b
    tolerance = precision(a.dtype).epsilon * (1 if a.dtype in HALVES else _CLOSE_ULPS)
    a, b = a.astype(FLOAT64), b.astype(FLOAT64)
    return identical(a, b) | (np.abs(a - b) < tolerance * np.abs(b))


def earliest_disagreement(compare, program, found):
    """The disagreement with the first step's output alone that shows one, which is quicker to read."""
    for step in program.steps:
        for output in step.outputs:
            try:
                compare(program, [output])
            except Disagreement as earlier:
                return earlier
    return found

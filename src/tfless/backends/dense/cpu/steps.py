"""Writes each kind of step as the engine's words."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from tfless.backends.dense.cpu import products
from tfless.backends.dense.cpu.chains import is_top_k
from tfless.backends.dense.cpu.maps import write_map, write_sizes
from tfless.backends.dense.cpu.recurrent import write_recurrent
from tfless.backends.dense.cpu.schedule import Step
from tfless.backends.dense.cpu.writer import INCOMING, OUTGOING, Buffer, Writer
from tfless.backends.dense.ir.functions import COMBINERS
from tfless.backends.dense.ir.tensors import Tensor, loop_parts
from tfless.ir.dtypes import FLOAT32


def write_steps(writer: Writer, steps: Sequence[Step]) -> None:
    for step in steps:
        writer.serving = step
        if step.stages:
            _write_chain(writer, step.stages)
        elif step.head is None:
            write_map(writer, step)
        else:
            _WRITERS[step.head.op](writer, step, step.head)


def _prepare_weights_ahead(writer: Writer, inner_steps: Iterable[Step]) -> None:
    """Any packing that the steps of a chain or a loop need becomes a step before it."""
    outer = writer.serving
    for step in inner_steps:
        if step.head is not None:
            writer.serving = step
            products.prepare_weights(writer, step.head)
    writer.serving = outer


def _has_invariant_weights(step: Step) -> bool:
    return step.head is not None and step.head.op == "product" and not step.head.inputs[1].varies


def _write_chain(writer: Writer, stages: Sequence[Step]) -> None:
    _prepare_weights_ahead(writer, stages)
    writer.begin("ranking" if is_top_k(stages[-1]) else "chain")
    writer.write(len(stages))
    start = writer.step_count
    for stage in stages:
        if stage.link is not None:
            writer.buffers[stage.link] = Buffer(number=OUTGOING)
        write_steps(writer, [stage])
        if stage.link is not None:
            writer.buffers[stage.link] = Buffer(number=INCOMING)
    # The stages take turns, so all that any of them touches is alive throughout.
    for buffer in writer.temporaries:
        if buffer.last_step >= start:
            buffer.first_step = min(buffer.first_step, start)
            writer.touch(buffer)


def _write_lines(writer: Writer, step: Step, result: Tensor) -> None:
    (x,) = result.inputs
    writer.begin(result.op)
    writer.write(list(COMBINERS).index(result.attrs["combiner"]))
    writer.write_type(x.dtype)
    writer.write(*x.shape)
    writer.write_tensor(x)
    writer.write_tensor(result)


def _write_gather(writer: Writer, step: Step, result: Tensor) -> None:
    x, indices = result.inputs
    batch, outer, length, inner = x.shape
    writer.begin("gather")
    writer.write_type(x.dtype)
    writer.write_type(indices.dtype)
    writer.write(batch, outer, length, indices.shape[1], inner)
    for tensor in (x, indices, result):
        writer.write_tensor(tensor)


def _write_segments(writer: Writer, step: Step, result: Tensor) -> None:
    x, ids = result.inputs
    writer.begin("segments")
    writer.write(list(COMBINERS).index(result.attrs["combiner"]))
    writer.write_type(ids.dtype)
    writer.write(ids.count, *result.shape)
    for tensor in (x, ids, result):
        writer.write_tensor(tensor)


def _write_interpolate(writer: Writer, step: Step, result: Tensor) -> None:
    x = result.inputs[0]
    writer.begin("interpolate")
    writer.write_type(x.dtype)
    writer.write(*x.shape, *result.shape[1:3])
    for tensor in (*result.inputs, result):
        writer.write_tensor(tensor)


def _write_top_k(writer: Writer, step: Step, result: Tensor) -> None:
    (x,) = result.inputs
    writer.begin("top_k")
    writer.write(*x.shape, result.shape[1])
    for tensor in (x, step.outputs.get(0), step.outputs.get(1)):
        writer.write_tensor(tensor)


def _write_fourier(writer: Writer, step: Step, result: Tensor) -> None:
    real, *imaginary = result.inputs
    rows, length = real.shape[0], int(real.shape[1])
    angles = np.arange(length) * (-2 * np.pi / length)
    roots = np.concatenate([np.cos(angles), np.sin(angles)]).astype(FLOAT32)
    writer.begin("fourier")
    writer.write(rows, length, result.shape[2])
    writer.write_tensor(real)
    writer.write_tensor(imaginary[0] if imaginary else None)
    writer.write_place(writer.constant(writer.weights.by_content(roots)))
    writer.write_tensor(result)


def _write_loop(writer: Writer, step: Step, loop: Tensor) -> None:
    _prepare_weights_ahead(writer, filter(_has_invariant_weights, step.body))
    writer.begin("loop")
    writer.write(loop.attrs["trips"], None)
    start, length_word = writer.step_count, len(writer.words) - 1
    carried = [writer.buffer_of(x) for x in (*loop_parts(loop)[0], *step.collected)]
    for buffer in carried:
        writer.touch(buffer)
    write_steps(writer, step.body)
    writer.words[length_word] = writer.step_count - start
    # What the body reads from outside must last through every trip.
    for buffer in writer.temporaries:
        if 0 <= buffer.first_step <= start <= buffer.last_step:
            writer.touch(buffer)


_WRITERS: dict[str, Callable[[Writer, Step, Tensor], None]] = {
    "contraction": products.write_contraction,
    "convolution": products.write_convolution,
    "depthwise": products.write_depthwise,
    "fourier": _write_fourier,
    "gather": _write_gather,
    "interpolate": _write_interpolate,
    "loop": _write_loop,
    "max_pool_gradient": products.write_max_pool_gradient,
    "pool": products.write_depthwise,
    "product": products.write_product,
    "recurrent": write_recurrent,
    "reduce": _write_lines,
    "scan": _write_lines,
    "segments": _write_segments,
    "sizes": lambda writer, step, sizes: write_sizes(writer, sizes),
    "top_k": _write_top_k,
}

"""Shape rules for cuDNN's recurrent networks."""

from __future__ import annotations

from typing import Any

from tfless.ir.facts import Fact, Shape
from tfless.kernels.cudnn.parameters import directions_of
from tfless.passes.inference import shape_rule
from tfless.passes.shapes.array.dims import ranked, times


@shape_rule("CudnnRNN")
def network(
    x: Fact, input_h: Fact, input_c: Fact, *others: Fact, rnn_mode: str, direction: str
) -> tuple[Shape, ...]:
    h = ranked(input_h, 3, "input_h")
    c = ranked(input_c, 3, "input_c") if rnn_mode == "lstm" else ()
    return (*ranked(x, 3, "the input")[:2], times(h[2], directions_of(direction))), h, c, (0,)


@shape_rule("CudnnRNNV2", "CudnnRNNV3")
def network_with_host_space(*inputs: Fact, rnn_mode: str, direction: str) -> tuple[Shape, ...]:
    return *network(*inputs, rnn_mode=rnn_mode, direction=direction), (0,)


@shape_rule("CudnnRNNParamsSize")
def params_size(*sizes: Fact) -> Shape:
    return (1,)


@shape_rule("CudnnRNNCanonicalToParams")
def to_params(*inputs: Any) -> Shape:
    return (None,)


@shape_rule("CudnnRNNParamsToCanonical")
def to_canonical(*inputs: Fact, num_params: int) -> tuple[list[Shape], list[Shape]]:
    return [(None, None)] * num_params, [(None,)] * num_params

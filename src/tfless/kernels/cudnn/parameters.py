"""cuDNN's flat vector of parameters: all the matrices, and then all the biases.

Both come layer by layer, and in a layer the forward direction before the backward one. A direction has
one matrix for each gate on the input, one for each gate on the state, and perhaps a projection. It has two
biases for each gate, in the same order. An LSTM's gates are input, forget, cell and output; a GRU's are
reset, update and candidate.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tfless.ir.dtypes import Array, DType
from tfless.kernels.checks import require, scalar
from tfless.kernels.context import Context
from tfless.kernels.registry import Effect, kernel

_GATES = {"rnn_relu": 1, "rnn_tanh": 1, "gru": 3, "lstm": 4}


class Weights(NamedTuple):
    """Of one direction of one layer. A matrix has a row for each of its outputs."""

    on_input: Array | None
    """None if the input goes to each gate as it is."""
    on_state: Array
    projection: Array | None
    input_bias: Array
    state_bias: Array


class Layout(NamedTuple):
    gates: int
    layers: int
    directions: int
    units: int
    input_size: int
    skips_input: bool
    projected_size: int
    """Zero if there is no projection."""

    @classmethod
    def of(cls, attrs: Mapping[str, Any], layers: int, units: int, input_size: int) -> Layout:
        require(min(layers, units, input_size) > 0, "there must be some layers, units and inputs")
        mode, projected_size = attrs["input_mode"], attrs.get("num_proj", 0)
        skips_input = mode == "skip_input" or (mode == "auto_select" and input_size == units)
        require(not skips_input or input_size == units, "skip_input needs as many inputs as units")
        require(0 <= projected_size <= units, "num_proj must be from 0 to the number of units")
        require(not projected_size or attrs["rnn_mode"] == "lstm", "only an LSTM has a projection")
        # cuDNN takes a projection to the same size to mean none.
        projected_size = 0 if projected_size == units else projected_size
        gates, directions = _GATES[attrs["rnn_mode"]], directions_of(attrs["direction"])
        return cls(gates, layers, directions, units, input_size, skips_input, projected_size)

    @property
    def state_size(self) -> int:
        return self.projected_size or self.units

    def _matrix_shapes(self, layer: int) -> list[tuple[int, int]]:
        """For the input, the state and the projection, with all gates stacked. An absent one is empty."""
        first_width = 0 if self.skips_input else self.input_size
        width = self.directions * self.state_size if layer else first_width
        rows = self.gates * self.units
        return [(rows, width), (rows, self.state_size), (self.projected_size, self.units)]

    @property
    def size(self) -> int:
        first, later = (sum(map(math.prod, self._matrix_shapes(layer))) for layer in (0, 1))
        biases = self.layers * 2 * self.gates * self.units
        return self.directions * (first + (self.layers - 1) * later + biases)

    def unpack(self, params: Array) -> list[Weights]:
        require(params.shape == (self.size,), f"params must be a vector of {self.size} values")
        count = self.layers * self.directions
        shapes = [shape for place in range(count) for shape in self._matrix_shapes(place // self.directions)]
        *flat, biases = np.split(params, np.cumsum(list(map(math.prod, shapes))))
        matrices = (part.reshape(shape) if part.size else None for part, shape in zip(flat, shapes))
        return [_weights(matrices, *pair) for pair in biases.reshape(count, 2, -1)]


def _weights(matrices: Iterator[Any], input_bias: Array, state_bias: Array) -> Weights:
    return Weights(next(matrices), next(matrices), next(matrices), input_bias, state_bias)


def directions_of(direction: str) -> int:
    return 2 if direction == "bidirectional" else 1


def _given_layout(sizes: Sequence[Array], context: Context) -> Layout:
    names = ("num_layers", "num_units", "input_size")
    return Layout.of(context.node.attrs, *map(scalar, sizes, names))


def _canonical(layout: Layout, params: Array, count: int) -> tuple[list[Array], list[Array]]:
    """A matrix and a bias for each gate."""
    expected = layout.layers * layout.directions * 2 * layout.gates
    require(count == expected, f"num_params is {count}, but the network has {expected} matrices")
    matrices, biases = [], []
    for weights in layout.unpack(params):
        no_input = np.empty((len(weights.on_state), 0), params.dtype)
        for matrix in (no_input if weights.on_input is None else weights.on_input, weights.on_state):
            matrices += np.split(matrix, layout.gates)
        for bias in (weights.input_bias, weights.state_bias):
            biases += np.split(bias, layout.gates)
    return matrices, biases


@kernel("CudnnRNNParamsSize", effect=Effect.READS)
def params_size(*sizes: Array, S: DType, context: Context) -> Array:
    return np.array([_given_layout(sizes, context).size], S)


@kernel("CudnnRNNParamsToCanonical", effect=Effect.READS)
def to_canonical(*inputs: Array, num_params: int, context: Context) -> tuple[list[Array], list[Array]]:
    *sizes, params = inputs
    return _canonical(_given_layout(sizes, context), params, num_params)


@kernel("CudnnRNNCanonicalToParams", effect=Effect.READS)
def to_params(*inputs: Any, num_params: int, context: Context) -> Array:
    *sizes, matrices, biases = inputs
    params = np.concatenate([tensor.reshape(-1) for tensor in (*matrices, *biases)])
    expected_matrices, expected_biases = _canonical(_given_layout(sizes, context), params, num_params)
    for given, expected in zip(matrices + biases, expected_matrices + expected_biases):
        require(given.size == expected.size, f"expected a tensor of shape {list(expected.shape)}")
    return params

"""The native LSTM and GRU, and the team of threads that shares their steps."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from backends.onnx.harness import floats

from oracle import assert_same
from tfless.native.recurrent import WIDEST_LANES, PackedCell

KINDS = ["lstm", "gru_reset_after", "gru_reset_before"]


def reference(kind, kernels, biases, recurrents, recurrent_biases, x, h, c, mask):
    def sigmoid(x):
        return 1 / (1 + np.exp(-x))

    rows = []
    for row, advances in zip(x.astype(np.float64), mask[..., None]):
        given = [row @ kernel + bias for kernel, bias in zip(kernels, biases)]
        fed = [h @ matrix + bias for matrix, bias in zip(recurrents, recurrent_biases)]
        first, second = sigmoid(given[0] + fed[0]), sigmoid(given[1] + fed[1])
        if kind == "lstm":
            memory = second * c + first * np.tanh(given[2] + fed[2])
            rows.append(sigmoid(given[3] + fed[3]) * np.tanh(memory))
            c = np.where(advances, memory, c)
        else:
            reset = second * fed[2] if kind == "gru_reset_after" else (second * h) @ recurrents[2]
            rows.append(first * h + (1 - first) * np.tanh(given[2] + reset))
        h = np.where(advances, rows[-1], h)
    return [np.float32(result) for result in (h, c, rows)]


def problem(kind, steps, batch, units):
    gates = range(4 if kind == "lstm" else 3)
    scales = [((7, units), 0.4), ((units,), 1), ((units, units), units**-0.5 / 2)]
    scales.append(((units,), kind == "gru_reset_after"))
    weights = [[floats(*shape, seed=gate) * scale for gate in gates] for shape, scale in scales]
    states = floats(batch, units), floats(batch, units, seed=1)
    return weights, (floats(steps, batch, 7), *states, floats(steps, batch) > -1)


def run(cell, x, h, c, mask):
    h, c, y = h.copy(), c.copy(), np.empty((len(x), *h.shape), np.float32)
    cell.run(x, mask.view(np.uint8), h, c, y)
    return [h, c, y]


@pytest.mark.parametrize("lanes", [lanes for lanes in (4, 8, 16) if lanes <= WIDEST_LANES])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("steps", "batch", "units"),
    [
        (1, 1, 1),
        (51, 1, 33),
        (9, 13, 16),
        (20, 53, 130),
        (101, 1, 150),
        (30, 3, 200),
        (3, 301, 40),
        (4, 30, 300),
    ],
)
def test_every_vector_width_and_number_of_threads(lanes, kind, steps, batch, units):
    weights, args = problem(kind, steps, batch, units)
    alone = run(PackedCell(kind, *weights, 1, lanes), *args)
    assert_same(alone, reference(kind, *weights, *args))
    for threads in (2, 3, 7, 100):
        for got, wanted in zip(run(PackedCell(kind, *weights, threads, lanes), *args), alone):
            np.testing.assert_array_equal(got, wanted)


@pytest.mark.parametrize("batch", [1, 5, 13, 120])
@pytest.mark.parametrize(
    "lay_out",
    [
        lambda x: np.ascontiguousarray(x.swapaxes(0, 1)).swapaxes(0, 1),
        lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
        lambda x: np.repeat(x, 2, 1)[:, ::2],
        np.asfortranarray,
    ],
)
def test_the_inputs_may_lie_in_memory_in_any_order(lay_out, batch):
    weights, (x, *rest) = problem("lstm", 30, batch, 70)
    cell = PackedCell("lstm", *weights, 2)
    for got, wanted in zip(run(cell, lay_out(x), *rest), run(cell, x, *rest)):
        np.testing.assert_array_equal(got, wanted)


def test_callers_that_compete_for_the_team_get_the_same_answers():
    weights, args = problem("lstm", 60, 1, 128)
    cell = PackedCell("lstm", *weights, 3)
    wanted = run(cell, *args)[2]
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: np.array_equal(run(cell, *args)[2], wanted), range(400)))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_starts_a_team_of_its_own():
    weights, args = problem("lstm", 60, 1, 128)
    cell = PackedCell("lstm", *weights, 2)
    wanted = run(cell, *args)[2]
    if (child := os.fork()) == 0:
        status = 1
        try:
            status = int(not np.array_equal(run(cell, *args)[2], wanted))
            if os.path.isdir("/proc/self/task"):
                status |= len(os.listdir("/proc/self/task")) != 2
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0


def test_shapes_that_do_not_fit_are_refused():
    cell = PackedCell("lstm", [floats(3, 4)] * 4, [floats(4)] * 4, [floats(4, 4)] * 4, [floats(4)] * 4, 1)
    for x, state in (((5, 2, 4), (2, 4)), ((5, 3, 3), (2, 4)), ((5, 2, 3), (2, 16)), ((0, 2, 3), (2, 4))):
        with pytest.raises(ValueError, match="do not fit"):
            cell.run(floats(*x), None, floats(*state), floats(*state), None)

"""Time each block of the native engine alone, as a share of the processor's limits.

python -m benchmarks.blocks [SUBSTRING ...] [--threads N]

The limits are the multiply-adds of a loop that touches no memory, and the bytes that a plain sum reads from
a large array. Both are measured on as many threads, with a small C file that this compiles. A block whose
data stay in the cache can pass the second, and Winograd's method the first.
"""

from __future__ import annotations

import argparse
import ctypes
import math
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks.measuring import duration_text, durations, print_row
from tfless.backends.dense.cpu.executable import Executable
from tfless.backends.dense.ir import moves, windows
from tfless.backends.dense.ir.arithmetic import (
    add,
    apply,
    matmul,
    maximum,
    mean,
    multiply,
    reduce_axes,
    subtract,
)
from tfless.backends.dense.ir.making import constant, make
from tfless.backends.dense.ir.tensors import Tensor, in_order
from tfless.backends.dense.lowering.driver import Boundary, Lowered
from tfless.backends.dense.lowering.indexing import largest
from tfless.backends.dense.lowering.normalization import softmax
from tfless.backends.dense.rewrites.cells import Cell
from tfless.backends.promotion import StepCost
from tfless.ir.dtypes import FLOAT32, INT32
from tfless.kernels.nn.windows import Span
from tfless.native.dense.engine import WIDEST_LANES, Arenas
from tfless.native.threads.denormals import call_flushing

random = np.random.default_rng(0)
_CHAINS, _ROUNDS, _SUMMED_FLOATS = 12, 1_000_000, 1 << 25
_INDEX_LIMIT = 4096
_TURNS = 5


def given(*shape: int) -> Tensor:
    return Tensor("input", (), FLOAT32, shape)


def indices(count: int) -> Tensor:
    return Tensor("input", (), INT32, (count,))


def weights(*shape: int) -> Tensor:
    return constant(random.standard_normal(shape, np.float32) / math.prod(shape[:-1]) ** 0.5)


def biased_relu(x: Tensor) -> Tensor:
    return maximum(add(x, weights(x.shape[-1])), 0)


def same_spans(x: Tensor, size: int, stride: int) -> list[Span]:
    margin = size // 2
    return [Span(n, size, stride, 1, margin, margin, (n - 1) // stride + 1) for n in x.shape[1:-1]]


def dense(x: Tensor, columns: int) -> Tensor:
    return biased_relu(matmul(x, weights(x.shape[-1], columns)))


def convolve(x: Tensor, size: int, outputs: int, stride: int = 1) -> Tensor:
    filters = weights(*[size] * (x.rank - 2), x.shape[-1], outputs)
    return biased_relu(windows.convolution(x, filters, same_spans(x, size, stride)))


def depthwise(x: Tensor, size: int) -> Tensor:
    return biased_relu(windows.depthwise(x, weights(size, size, x.shape[-1], 1), same_spans(x, size, 1)))


def max_pool(x: Tensor) -> Tensor:
    return windows.pool("maximum", x, same_spans(x, 3, 2))


def silu(x: Tensor) -> Tensor:
    return multiply(x, apply("sigmoid", x))


def layer_norm(x: Tensor) -> Tensor:
    centred = subtract(x, mean(x, [1]))
    scale = apply("divide", 1, apply("sqrt", add(mean(multiply(centred, centred), [1]), 1e-5)))
    return add(multiply(multiply(centred, scale), weights(x.shape[1])), weights(x.shape[1]))


def attention(heads: int, length: int, depth: int) -> Tensor:
    scores = matmul(given(heads, length, depth), moves.transpose(given(heads, length, depth), (0, 2, 1)))
    return matmul(softmax(scores), given(heads, length, depth))


def lstm(steps: int, batch: int, units: int) -> Tensor:
    kernels, recurrent = ([weights(units, units).value for _ in range(4)] for _ in range(2))
    biases = [np.zeros(units, FLOAT32)] * 4
    inputs = [given(steps, batch, units), given(batch, units), given(batch, units)]
    cell = Cell("lstm", kernels, biases, recurrent, biases)
    run = Tensor("recurrent", inputs, FLOAT32, (steps, batch, units), cell=cell)
    return Tensor("output", [run], FLOAT32, (batch, units), port=0)


BLOCKS: dict[str, Callable[[], Tensor]] = {
    "product: 384 by 384 by 384": lambda: dense(given(384, 384), 384),
    "product: depth of 16": lambda: dense(given(1200, 16), 96),
    "product: 16 columns": lambda: dense(given(1200, 96), 16),
    "product: then SiLU": lambda: silu(matmul(given(196, 96), weights(96, 576))),
    "product: one row": lambda: dense(given(1, 4096), 4096),
    "product: one row, transposed": lambda: matmul(
        given(1, 512), moves.transpose(weights(32768, 512), (1, 0))
    ),
    "window: 3 by 3 over 3 channels": lambda: convolve(given(1, 160, 160, 3), 3, 32, stride=2),
    "window: 3 by 3, strided": lambda: convolve(given(1, 56, 56, 64), 3, 128, stride=2),
    "window: 3 by 3, Winograd": lambda: convolve(given(1, 28, 28, 128), 3, 128),
    "window: Winograd, 16 channels": lambda: convolve(given(1, 64, 64, 16), 3, 16),
    "window: three axes": lambda: convolve(given(1, 8, 24, 24, 32), 3, 64),
    "window: depthwise 3 by 3": lambda: depthwise(given(1, 28, 28, 96), 3),
    "window: depthwise 7 by 7": lambda: depthwise(given(1, 28, 28, 96), 7),
    "window: max pool": lambda: max_pool(given(1, 112, 112, 64)),
    "chain: inverted bottleneck": lambda: dense(depthwise(dense(given(1, 56, 56, 24), 144), 3), 24),
    "chain: attention": lambda: attention(8, 256, 64),
    "map: add": lambda: add(given(1 << 22), given(1 << 22)),
    "map: SiLU": lambda: silu(given(1 << 16)),
    "reduce: layer norm": lambda: layer_norm(given(192, 384)),
    "reduce: softmax": lambda: softmax(given(1024, 64)),
    "reduce: columns": lambda: reduce_axes("sum", given(1 << 16, 64), [0]),
    "move: transpose": lambda: moves.transpose(given(2000, 2000), (1, 0)),
    "move: gather": lambda: moves.gather(given(_INDEX_LIMIT, 64), indices(1 << 15)),
    "move: segment sum": lambda: make(
        "segments", [given(1 << 15, 64), indices(1 << 15)], FLOAT32, (_INDEX_LIMIT, 64), combiner="sum"
    ),
    "select: top 20": lambda: largest(given(32, 1 << 17), 20)[1],
    "transform: FFT of 512": lambda: make("fourier", [given(1024, 512)], FLOAT32, (2, 1024, 257)),
    "loop: LSTM": lambda: lstm(50, 24, 128),
}


class Limits:
    """Each is measured anew when it is asked for, since a shared machine's speed drifts."""

    def __init__(self, pool: ThreadPoolExecutor, threads: int) -> None:
        with tempfile.TemporaryDirectory() as folder:
            options = ["-O2", "-march=native", "-shared", "-fPIC", f"-DLANES={WIDEST_LANES}"]
            source = Path(__file__).with_name("peak.c")
            subprocess.run(["cc", *options, source, "-o", f"{folder}/peak"], check=True)
            self._library = ctypes.CDLL(f"{folder}/peak")
        self._library.multiply.argtypes = [ctypes.c_size_t, ctypes.c_float]
        self._library.add_up.argtypes = [ctypes.c_void_p, ctypes.c_size_t]
        self._arrays = [np.ones(_SUMMED_FLOATS, np.float32) for _ in range(threads)]
        self._pool = pool

    def multiplications_a_second(self) -> float:
        return self._rate(_ROUNDS * _CHAINS * WIDEST_LANES, lambda _: self._library.multiply(_ROUNDS, 0.5))

    def bytes_a_second(self) -> float:
        return self._rate(4 * _SUMMED_FLOATS, lambda x: self._library.add_up(x.ctypes.data, x.size))

    def _rate(self, amount: int, work: Callable[[Any], object]) -> float:
        seconds = min(durations(lambda: list(self._pool.map(work, self._arrays)), 0, at_least=2))
        return len(self._arrays) * amount / seconds


class Block:
    def __init__(self, result: Tensor, threads: int) -> None:
        inputs = [x for x in in_order([result]) if x.op == "input"]
        lowered = Lowered(inputs=list(map(_boundary, inputs)), results=[_boundary(result)])
        self.costs: list[StepCost] = []
        program = Executable(lowered, threads).timed_program(int, Arenas(), self.costs)
        self._run = partial(call_flushing, program, *map(_sample, inputs))

    def seconds(self) -> float:
        """Of its steps, without the call from Python."""
        runs = len(durations(self._run, 0.01))
        return min(map(sum, zip(*(cost.laps[-runs:] for cost in self.costs))))


def _boundary(x: Tensor) -> Boundary:
    return Boundary(x, x.shape, x.dtype)


def _sample(x: Tensor) -> Any:
    if x.dtype == INT32:
        return random.integers(_INDEX_LIMIT, size=x.shape, dtype=np.int32)
    return random.standard_normal(x.shape, np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=[""], metavar="SUBSTRING", help="of the blocks' names")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    print_row("", ["time", "GFLOP/s", "of the peak", "GB/s", "of memory's"])
    with ThreadPoolExecutor(args.threads) as pool:
        limits = Limits(pool, args.threads)
        for name in (name for name in BLOCKS if any(part in name for part in args.parts)):
            block = Block(BLOCKS[name](), args.threads)
            turns = [
                (block.seconds(), limits.multiplications_a_second(), limits.bytes_a_second())
                for _ in range(_TURNS)
            ]
            seconds, peak, bandwidth = map(median, zip(*turns))
            pace = sum(cost.multiplications for cost in block.costs) / seconds
            traffic = sum(cost.memory_bytes for cost in block.costs) / seconds
            arithmetic = [f"{2 * pace / 1e9:.1f}", f"{pace / peak:.0%}"] if pace else ["", ""]
            memory = [f"{traffic / 1e9:.1f}", f"{traffic / bandwidth:.0%}"]
            print_row(name, [duration_text(seconds), *arithmetic, *memory])


if __name__ == "__main__":
    main()

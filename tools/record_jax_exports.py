"""Export JAX functions for TensorFlow, and record JAX's own answers, for tests/kernels/xla.

It needs the add-ons' environment: `make record-addons`.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import tensorflow as tf
from jax import lax
from jax.experimental import jax2tf

TARGET = Path(__file__).parents[1] / "tests/kernels/xla/jax_exports.npz"
BATCHES = (3, 1)
WIDTH = 4


class Export(NamedTuple):
    """A function of one matrix of floats, which gives a list."""

    function: Any
    shape: str = f"b, {WIDTH}"
    platforms: tuple[str, ...] = ("cpu",)


def linear_algebra(x: Any) -> list[Any]:
    square = x.T @ x + jnp.eye(WIDTH)
    return [
        jnp.linalg.cholesky(square),
        jnp.linalg.solve(square, x.T),
        jnp.linalg.eigvalsh(square),
        jnp.linalg.svd(square, compute_uv=False),
        jnp.abs(jnp.linalg.qr(square)[0]),
    ]


def open_sizes(x: Any) -> list[Any]:
    """Each of these is a custom call while the batch is unknown."""
    rows = x.shape[0]
    return [
        *lax.top_k(x.T, rows),
        *lax.top_k(x, 2),
        *lax.approx_max_k(x, 2),
        *lax.approx_max_k(x.T, rows),
        jnp.cumsum(x, axis=0),
        lax.rng_bit_generator(jnp.arange(4, dtype=jnp.uint32), (rows, 2))[1],
    ]


def functions(x: Any) -> list[Any]:
    unit = jnp.tanh(x)
    special = [lax.erf, lax.tan, lax.asin, lax.acos, lax.sinh, lax.cosh, lax.asinh, lax.atanh, lax.erf_inv]
    return [*(function(unit) for function in special), lax.acosh(2 + unit), jnp.fft.rfft(x), jnp.sort(x)]


def dtypes(x: Any) -> list[Any]:
    return [x > 0, x.astype(jnp.float16), (9 * x).astype(jnp.int8), x.astype(jnp.float64) / 3, x[:, :0], x]


def control_flow(x: Any) -> list[Any]:
    key = jax.random.key(7)
    total, partial_sums = lax.scan(lambda total, row: (total + row, total), jnp.zeros(WIDTH, x.dtype), x)
    doubled = lax.while_loop(lambda y: jnp.abs(y).sum() < 100, lambda y: 2 * y, x)
    return [total, partial_sums, doubled, jax.random.normal(key, x.shape), lax.empty(x.shape, x.dtype)[:, :0]]


def by_platform(x: Any) -> list[Any]:
    return [lax.platform_dependent(x, cpu=lambda y: y + 1, default=lambda y: y - 1)]


def sharded(x: Any) -> list[Any]:
    mesh = jax.sharding.Mesh(np.array(jax.devices()[:1]), ["rows"])
    rows = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("rows"))
    return [lax.with_sharding_constraint(2 * x, rows) + 1]


EXPORTS = {
    "linear_algebra": Export(linear_algebra),
    "open_sizes": Export(open_sizes),
    "functions": Export(functions),
    "dtypes": Export(dtypes),
    "control_flow": Export(control_flow),
    "by_platform": Export(by_platform, platforms=("tpu", "cpu", "cuda")),
    "sharded": Export(sharded),
}


def graph_of(export: Export) -> bytes:
    """Its input is "x", and its outputs are those of "results"."""
    converted = jax2tf.convert(
        export.function,
        polymorphic_shapes=[export.shape],
        native_serialization_platforms=export.platforms,
        with_gradient=False,
    )
    with tf.Graph().as_default() as graph:
        tf.identity_n(converted(tf.compat.v1.placeholder(tf.float32, [None, WIDTH], "x")), name="results")
    return graph.as_graph_def().SerializeToString()


def main() -> None:
    jax.config.update("jax_enable_x64", True)
    # Otherwise a module holds the paths of the files that made it.
    jax.config.update("jax_traceback_in_locations_limit", 0)
    rng = np.random.default_rng(0)
    arrays = {f"x/{rows}": rng.standard_normal((rows, WIDTH), np.float32) for rows in BATCHES}
    for name, export in EXPORTS.items():
        arrays[f"graph/{name}"] = np.frombuffer(graph_of(export), np.uint8)
        for rows in BATCHES:
            results = jax.jit(export.function)(arrays[f"x/{rows}"])
            arrays |= {f"{name}/{rows}/{port}": np.asarray(result) for port, result in enumerate(results)}
    np.savez_compressed(TARGET, **arrays)


if __name__ == "__main__":
    main()

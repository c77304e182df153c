"""XlaCallModule, which holds a whole program in StableHLO, as JAX exports it."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from tfless.errors import InvalidArgumentError, NotFoundError
from tfless.ir.dtypes import Array, DType
from tfless.ir.facts import Fact, Shape, compatible
from tfless.ir.graph import Attrs
from tfless.ir.op_defs import attr_bytes
from tfless.kernels.context import Context
from tfless.kernels.registry import Effect, kernel_factory

if TYPE_CHECKING:
    from tfless.kernels.xla.executables import Executable, Weights

_VERSIONS = range(4, 11)
_FIRST_VERSION_WITH_ASSERTIONS = 7
_MOST_EXECUTABLES = 64
"""Of one node. Each set of shapes needs its own."""


@kernel_factory("XlaCallModule", effect=Effect.READS, extra="jax")
def call_module(*, context: Context) -> Callable[[list[Array]], list[Array]]:
    node = context.node
    _check_version(node.attrs)
    weights: Weights = {}
    compile_for = partial(_compile, node.attrs, _platform_index(node.attrs), weights)
    executable_for = context.state(lambda: lru_cache(_MOST_EXECUTABLES)(compile_for))
    constants = frozenset(place for place, value in enumerate(node.inputs) if value.node.op == "Const")

    def run(arguments: list[Array]) -> list[Array]:
        executable: Executable = executable_for(*[x.shape for x in arguments])
        return executable.run(arguments, constants)

    return run


def _check_version(attrs: Attrs) -> None:
    if attrs["version"] not in _VERSIONS or attrs["dim_args_spec"]:
        supported = f"{_VERSIONS[0]} to {_VERSIONS[-1]}"
        raise InvalidArgumentError(f"the module has version {attrs['version']}, not one from {supported}")


def _platform_index(attrs: Attrs) -> int | None:
    """A module for several platforms takes this as its first argument."""
    platforms = attrs["platforms"]
    if platforms and "CPU" not in platforms and "platform" not in attrs["disabled_checks"]:
        raise NotFoundError(f"the module was exported for {', '.join(platforms)}, and not for the CPU")
    if len(platforms) < 2:
        return None
    return platforms.index("CPU") if "CPU" in platforms else 0


def _compile(
    attrs: Attrs, platform_index: int | None, weights: Weights, *shapes: tuple[int, ...]
) -> Executable:
    from tfless.kernels.xla import executables, stablehlo

    executables.check_process()
    arguments = [Fact(dtype, shape) for dtype, shape in zip(attrs["Tin"], shapes)]
    has_assertions = attrs["version"] >= _FIRST_VERSION_WITH_ASSERTIONS
    program = stablehlo.specialize(
        attr_bytes(attrs["module"]),
        arguments,
        platform_index=platform_index,
        checks_shapes=has_assertions and "shape_assertions" not in attrs["disabled_checks"],
    )
    _check_results(program.results, attrs["Tout"], attrs["Sout"])
    return executables.Executable(program, arguments, weights)


def _check_results(results: list[Fact], dtypes: list[DType], shapes: list[Shape]) -> None:
    """The compiler believes what the node declares, since this enforces it."""
    if not len(results) == len(dtypes) == len(shapes):
        raise InvalidArgumentError(f"the module gives {len(results)} results, and its node {len(dtypes)}")
    for result, dtype, shape in zip(results, dtypes, shapes):
        if result.dtype != dtype or not compatible(result.shape, shape):
            raise InvalidArgumentError(f"the module gives {result}, and its node {Fact(dtype, shape)}")

"""Checks a StableHLO module and fixes its shapes, with jaxlib's MLIR bindings.

They are imported from jaxlib's private modules. The public ones are in `jax`, which is slow to import.
"""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from jaxlib import _jax
from jaxlib.mlir import ir
from jaxlib.mlir._mlir_libs import _chlo, _jax_mlir_ext, _mlirHlo, _sdy, _stablehlo

from tfless.errors import InvalidArgumentError, UnimplementedError
from tfless.ir.dtypes import from_name
from tfless.ir.facts import Fact, compatible

_MAGIC = b"ML\xefR"
_LONGEST_REASON = 600
_DIALECTS = frozenset({"builtin", "chlo", "func", "sdy", "stablehlo"})
_TRANSFERS = frozenset({"stablehlo.infeed", "stablehlo.outfeed", "stablehlo.recv", "stablehlo.send"})
"""They would wait for a host that is not there."""

_ALLOWED_CALLS = re.compile(
    r"""
    lapack_[sdcz](geev|gees|gehrd|geqp3|geqrf|gesdd|gesvd|getrf|gtsv|potrf|trsm
        |heevd|syevd|hetrd|sytrd|orgqr|ungqr|ormqr|unmqr)_ffi
    | Cholesky | Eigh | Qr | ProductOfElementaryHouseholderReflectors | TopK | ApproxTopK
    | mhlo\.(acos|acosh|asin|asinh|atanh|cosh|erf|sinh|tan|topk)
    | stablehlo\.dynamic_(approx_top_k|reduce_window|rng_bit_generator|top_k)
    | shape_assertion | Sharding | SPMDFullToShardShape | SPMDShardToFullShape | AllocateBuffer
    """,
    re.VERBOSE,
)
"""The custom calls that only compute. Another could reach a Python callback, or anything registered."""

_ELEMENT_TYPES = {
    "bool": "i1",
    "bfloat16": "bf16",
    "complex64": "complex<f32>",
    "complex128": "complex<f64>",
    "float8_e4m3fn": "f8E4M3FN",
    "float8_e5m2": "f8E5M2",
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"ui{bits}" for bits in (8, 16, 32, 64)},
}
_DTYPE_NAMES = {element_type: name for name, element_type in _ELEMENT_TYPES.items()}


class Program(NamedTuple):
    bytecode: bytes
    results: list[Fact]
    calls_lapack: bool


def specialize(
    artifact: bytes, arguments: Sequence[Fact], *, platform_index: int | None, checks_shapes: bool
) -> Program:
    """The module for arguments of these shapes. Its `main` takes and gives only the op's own tensors."""
    if not artifact.startswith(_MAGIC):
        raise InvalidArgumentError("the module is damaged: it is not StableHLO")
    with _context() as context:
        with _reporting(context, "the module is damaged, or too new for this jaxlib"):
            module = _stablehlo.deserialize_portable_artifact(context, artifact)
            # Only a second reading finds some damage, which jaxlib would otherwise find and print.
            module = ir.Module.parse(_bytecode_of(module))
            main = _main_of(module)
        calls = _check_operations(module)
        with _reporting(context, "the module cannot take these inputs"):
            _bind_arguments(main, arguments, platform_index)
            bytecode = _jax.mlir.refine_polymorphic_shapes(
                _bytecode_of(module), enable_shape_assertions=checks_shapes, enable_shardy=True
            )
            refined = ir.Module.parse(bytecode)
            results = [_fact_of(result) for result in _type_of(_main_of(refined)).results]
    return Program(bytecode, results, calls_lapack=any(call.startswith("lapack_") for call in calls))


@contextmanager
def _context() -> Iterator[Any]:
    registry = ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(registry)
    with ir.Context() as context, ir.Location.unknown():
        context.enable_multithreading(False)
        context.append_dialect_registry(registry)
        context.load_all_available_dialects()
        for register in (_stablehlo.register_dialect, _chlo.register_dialect, _sdy.register_dialect):
            register(context)
        _mlirHlo.register_mhlo_dialect(context)
        yield context


@contextmanager
def _reporting(context: Any, problem: str) -> Iterator[None]:
    """MLIR would print its reasons, and raise an error that lacks them."""
    reasons: list[str] = []

    def note(diagnostic: Any) -> bool:
        with suppress(RuntimeError):  # the message quotes bytes that are not text
            reasons.append(diagnostic.message)
        return True

    with context.attach_diagnostic_handler(note):
        try:
            yield
        except (ValueError, LookupError, RuntimeError, ir.MLIRError) as error:
            reason = reasons[0] if reasons else str(error)
            raise InvalidArgumentError(f"{problem}: {reason[:_LONGEST_REASON]}") from None


def _main_of(module: Any) -> Any:
    main = ir.SymbolTable(module.operation)["main"].operation
    if main.name != "func.func" or len(main.regions[0].blocks) != 1:
        raise ValueError("its main is not a plain function")
    return main


def _type_of(function: Any) -> Any:
    return function.attributes["function_type"].value


def _bytecode_of(module: Any) -> bytes:
    file = io.BytesIO()
    module.operation.write_bytecode(file)
    return file.getvalue()


def _operations(operation: Any) -> Iterator[Any]:
    pending = [operation]
    while pending:
        yield (current := pending.pop())
        pending += [inner.operation for region in current.regions for block in region for inner in block]


def _check_operations(module: Any) -> set[str]:
    """Refuse what does more than compute on one device. Gives the targets of the custom calls."""
    attributes = module.operation.attributes
    for name in ("mhlo.num_partitions", "mhlo.num_replicas"):
        if name in attributes and getattr(attributes[name], "value", None) != 1:
            raise UnimplementedError("the module was exported for several devices")
    calls = set()
    for operation in _operations(module.operation):
        if operation.name.partition(".")[0] not in _DIALECTS or operation.name in _TRANSFERS:
            raise UnimplementedError(f"the module has the operation {operation.name!r}, which is not allowed")
        if operation.name == "stablehlo.custom_call":
            calls.add(operation.attributes["call_target_name"].value_bytes.decode(errors="replace"))
    if refused := sorted(call for call in calls if not _ALLOWED_CALLS.fullmatch(call)):
        raise UnimplementedError(f"the module calls {refused}; only listed numerical routines are allowed")
    return calls


def _is_token(value: Any) -> bool:
    return str(value.type) == "!stablehlo.token"


def _fact_of(tensor_type: Any) -> Fact:
    name = _DTYPE_NAMES.get(str(getattr(tensor_type, "element_type", None)))
    if name is None:
        raise UnimplementedError(f"the module takes or gives a {tensor_type}, which is not supported")
    if not tensor_type.has_rank:
        return Fact(from_name(name))
    return Fact(from_name(name), tuple(size if size >= 0 else None for size in tensor_type.shape))


def _emit(op: str, result_type: Any, *operands: Any, **attributes: Any) -> Any:
    return ir.Operation.create(op, [result_type], list(operands), attributes).result


def _bind_arguments(main: Any, arguments: Sequence[Fact], platform_index: int | None) -> None:
    """Give `main` new parameters with static shapes. It makes its own platform index and effect tokens."""
    (body,) = main.regions[0].blocks
    old = list(body.arguments)
    tensors = [parameter for parameter in old if not _is_token(parameter)]
    with ir.InsertionPoint.at_block_begin(body):
        for token in filter(_is_token, old):
            token.replace_all_uses_with(_emit("stablehlo.after_all", token.type))
        if platform_index is not None:
            index = tensors.pop(0)
            value = ir.Attribute.parse(f"dense<{platform_index}> : {index.type}")
            index.replace_all_uses_with(_emit("stablehlo.constant", index.type, value=value))
        if len(tensors) != len(arguments):
            raise ValueError(f"it takes {len(tensors)}, not {len(arguments)}")
        for parameter, given in zip(tensors, arguments):
            wanted = _fact_of(parameter.type)
            if wanted.dtype != given.dtype or not compatible(wanted.shape, given.shape):
                raise ValueError(f"it takes {wanted}, not {given}")
            static_type = ir.RankedTensorType.get(given.shape, parameter.type.element_type)
            static = body.add_argument(static_type, ir.Location.unknown())
            parameter.replace_all_uses_with(_emit("stablehlo.convert", parameter.type, static))
    for _ in old:
        body.erase_argument(0)

    old_return = body.operations[len(body.operations) - 1].operation
    results = [result for result in old_return.operands if not _is_token(result)]
    ir.Operation.create("func.return", operands=results, ip=ir.InsertionPoint(old_return))
    old_return.erase()
    function_type = ir.FunctionType.get([x.type for x in body.arguments], [x.type for x in results])
    main.attributes["function_type"] = ir.TypeAttr.get(function_type)
    # These may ask for other layouts, or let the program write over its inputs.
    for name in ("arg_attrs", "res_attrs"):
        if name in main.attributes:
            del main.attributes[name]

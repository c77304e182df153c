"""Write src/tfless/ops.pyi, the types of the op classes, from the op definitions."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from tfless.builder.op_classes import Parameter, base_of, output_names, parameters_of, python_name
from tfless.builder.op_docs import REFERENCE, op_doc
from tfless.ir.op_defs import ArgDef, OpDef, op_def, tensorflow_op_names
from tfless.passes.support import supported_ops

TARGET = Path(__file__).parents[1] / "src/tfless/ops.pyi"

# Ops such as Any and Variable would hide imports of the same names, hence the underscores.
HEADER = """\
# Written by tools/generate_ops_stub.py. Do not edit.
# fmt: off
# ruff: noqa
from collections.abc import Iterable as _Iterable, Sequence as _Sequence
from typing import Self as _Self

from numpy.typing import ArrayLike as _ArrayLike, DTypeLike as _DTypeLike

from tfless.builder.functions import Function as _Function
from tfless.builder.op_classes import CompoundOp as _CompoundOp, OperandOp as _OperandOp
from tfless.builder.operands import OperandLike as _OperandLike, Output as _Output
from tfless.builder.scope import Scope as _Scope
from tfless.ir.dtypes import Array as _Array, DType as _DType
from tfless.ir.facts import Shape as _Shape
from tfless.ir.graph import FunctionRef as _FunctionRef
"""
GIVEN = {
    "string": "str | bytes",
    "type": "_DTypeLike",
    "shape": "_Sequence[int | None] | None",
    "tensor": "_ArrayLike",
    "func": "_Function",
}
READ = {"string": "str", "type": "_DType", "shape": "_Shape", "tensor": "_Array", "func": "_FunctionRef"}


def attr_type(kind: str, names: dict[str, str], container: str) -> str:
    if kind.startswith("list("):
        return f"{container}[{attr_type(kind[5:-1], names, container)}]"
    return names.get(kind, kind)


def tensor_type(arg: ArgDef) -> str:
    return "list[_Output]" if arg.is_list else "_Output"


def declare(definition: OpDef, parameter: Parameter) -> str:
    if parameter.is_input:
        is_list = any(arg.is_list for arg in definition.inputs if arg.name == parameter.field)
        return f"{parameter.name}: {'_Iterable[_OperandLike]' if is_list else '_OperandLike'}"
    annotation = attr_type(definition.attrs[parameter.field].type, GIVEN, "_Sequence")
    return f"{parameter.name}: {annotation}{' = ...' if parameter.is_optional else ''}"


def class_lines(definition: OpDef) -> Iterator[str]:
    parameters = parameters_of(definition)
    positional = [declare(definition, x) for x in parameters if not x.is_keyword]
    keywords = [declare(definition, x) for x in parameters if x.is_keyword]
    signature = ", ".join(["scope: _Scope", *positional, *(["*", *keywords] if keywords else [])])
    yield f"\nclass {definition.name}(_{base_of(definition).__name__}):"
    if definition.name in REFERENCE:
        yield from (f"    {line}".rstrip() for line in f'"""{op_doc(definition)}"""'.splitlines())
    fields = {name: attr_type(attr.type, READ, "list") for name, attr in definition.attrs.items()}
    fields = {arg.name: tensor_type(arg) for arg in definition.inputs} | fields
    yield "    class _Inputs:" + ("" if fields else " ...")
    yield from (f"        {python_name(name, ['scope'])}: {kind}" for name, kind in fields.items())
    for name, arg in zip(output_names(definition), definition.outputs):
        yield f"    {name}: {tensor_type(arg)}"
    yield f"    def __init__(self, {signature}) -> None: ..."
    yield f"    @classmethod\n    def create(cls, {signature}) -> _Self: ..."
    yield "    @property\n    def inputs(self) -> _Inputs: ..."


def generate() -> str:
    public = sorted(op for op in set(supported_ops()) & set(tensorflow_op_names()) if not op.startswith("_"))
    return HEADER + "".join(f"{line}\n" for op in public for line in class_lines(op_def(op)))


if __name__ == "__main__":
    TARGET.write_text(generate())

"""Tensors with the arithmetic that gradient rules need.

Arithmetic on terms makes drafts: nodes that belong to no graph yet, and that may read a forward tensor of any
function or loop. Only the drafts that a wanted gradient needs are ever added to a graph.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tfless.errors import UnimplementedError
from tfless.ir.control_flow import ENTERS, SWITCHES
from tfless.ir.dtypes import FLOAT32, INT32, RESOURCE, VARIANT, DType, storage_dtype
from tfless.ir.facts import Shape, is_static
from tfless.ir.graph import Node, Value
from tfless.ir.op_defs import op_def
from tfless.passes.declared import fact_of, infer_new
from tfless.passes.rewriting import make_node


class Draft(Node):
    """A node of the gradient that is not in a graph."""

    __slots__ = ()


class Parameter(Node):
    """A parameter of a function that has one caller."""

    __slots__ = ("argument",)
    argument: Value | None
    """The caller's tensor; None for a loop variable that changes."""


class Term:
    """A forward tensor, or the output of a draft. Calling it applies an op, with it as the first input."""

    __slots__ = ("value",)

    def __init__(self, value: Value) -> None:
        self.value = value

    @property
    def dtype(self) -> DType:
        return self.value.dtype

    @property
    def shape(self) -> Shape:
        return fact_of(self.value).shape

    @property
    def rank(self) -> int | None:
        return fact_of(self.value).rank

    @property
    def integers(self) -> list[int] | None:
        """The elements of a constant."""
        tensor = fact_of(self.value).value
        return None if tensor is None else np.ravel(tensor).tolist()

    def __call__(self, op: str, *others: Any, **attrs: Any) -> Term:
        return apply(op, self, *others, **attrs)

    def cast(self, dtype: DType) -> Term:
        return self if dtype == self.dtype else self("Cast", DstT=dtype)

    def conj(self) -> Term:
        return self("Conj") if self.dtype.kind == "c" else self

    def reshape(self, shape: Any) -> Term:
        return self("Reshape", shape)

    def sum(self, axes: Any = None, keep_dims: bool = False) -> Term:
        return self("Sum", count_up(rank_of(self)) if axes is None else axes, keep_dims=keep_dims)

    def where(self, if_true: Term | float, if_false: Term | float) -> Term:
        return self("SelectV2", if_true, if_false)

    def __getitem__(self, index: Any) -> Term:
        """NumPy's basic indexing, without steps. An index or a bound may be an int32 term."""
        bounds: list[tuple[Any, Any]] = []
        masks = dict.fromkeys(["begin", "end", "ellipsis", "new_axis", "shrink_axis"], 0)
        for position, item in enumerate(index if isinstance(index, tuple) else (index,)):
            if isinstance(item, slice):
                masks["begin"] |= (item.start is None) << position
                masks["end"] |= (item.stop is None) << position
                bounds.append((item.start or 0, item.stop or 0))
            elif item is None or item is Ellipsis:
                masks["new_axis" if item is None else "ellipsis"] |= 1 << position
                bounds.append((0, 0))
            else:
                masks["shrink_axis"] |= 1 << position
                bounds.append((item, item + 1))
        begin, end = map(list, zip(*bounds))
        attrs = {f"{name}_mask": mask for name, mask in masks.items()}
        return self("StridedSlice", begin, end, [1] * len(bounds), **attrs)

    def __add__(self, other: Term | float) -> Term:
        return apply("AddV2", self, other)

    def __sub__(self, other: Term | float) -> Term:
        return apply("Sub", self, other)

    def __rsub__(self, other: float) -> Term:
        return apply("Sub", other, self)

    def __mul__(self, other: Term | complex) -> Term:
        return apply("Mul", self, other)

    def __truediv__(self, other: Term | float) -> Term:
        return apply("RealDiv", self, other)

    def __mod__(self, other: Term | int) -> Term:
        return apply("FloorMod", self, other)

    def __neg__(self) -> Term:
        return apply("Neg", self)


def apply(op: str, *inputs: Any, **attrs: Any) -> Term:
    return apply_all(op, *inputs, **attrs)[0]


def apply_all(op: str, *inputs: Any, **attrs: Any) -> list[Term]:
    """The outputs of a new draft. An input is a term, a number or a list of them, as the op wants."""
    args = op_def(op).inputs
    groups = [list(given) if arg.is_list else [given] for arg, given in zip(args, inputs, strict=True)]
    for arg, group in zip(args, groups):
        if arg.number_attr:
            attrs[arg.number_attr] = len(group)
        if arg.type_attr and (term := next((x for x in group if isinstance(x, Term)), None)):
            attrs.setdefault(arg.type_attr, term.dtype)
    values = [
        as_term(item, attrs.get(arg.type_attr, arg.dtype)).value
        for arg, group in zip(args, groups)
        for item in group
    ]
    draft = Draft("", op, values, make_node("", op, values, attrs).attrs)
    infer_new(draft)
    return [
        Term(value) if fact.value is None or op == "Const" else constant(fact.value, fact.dtype)
        for value, fact in zip(draft.outputs, draft.facts)
    ]


def as_term(item: Any, dtype: DType | None = None) -> Term:
    """Without a dtype, numbers are int32."""
    if isinstance(item, Term):
        return item
    if isinstance(item, list) and any(isinstance(part, Term) for part in item):
        return apply("Pack", item)
    return constant(item, INT32 if dtype is None else dtype)


def constant(value: Any, dtype: DType) -> Term:
    return apply("Const", value=np.asarray(value, storage_dtype(dtype)), dtype=dtype)


def attrs_for(op: str, attrs: Mapping[str, Any]) -> dict[str, Any]:
    """Those of another op's attributes that `op` has too, dtypes aside."""
    return {
        name: attrs[name] for name, attr in op_def(op).attrs.items() if name in attrs and attr.type != "type"
    }


def passed_on(value: Value) -> Value | None:
    """The tensor of which this one is only another name, in a function, branch or loop."""
    node = value.node
    if isinstance(node, Parameter):
        return node.argument
    if node.op in SWITCHES or (node.op in ENTERS and node.attrs["is_constant"]):
        return node.inputs[0]
    return None


def origin(value: Value) -> Value:
    """The tensor behind all its other names and identities."""
    while source := (value.node.inputs[0] if value.node.op == "Identity" else passed_on(value)):
        value = source
    return value


def shape_of(x: Term, dtype: DType = INT32) -> Term:
    """The shape of a tensor, or of what a variable holds."""
    if x.dtype != RESOURCE:
        return x("Shape", out_type=dtype)
    content = fact_of(x.value).content
    if content and is_static(content[0].shape):
        return constant(content[0].shape, dtype)
    return x("VariableShape", out_type=dtype)


def rank_of(x: Term) -> Term:
    return shape_of(x)("Size") if x.rank is None else constant(x.rank, INT32)


def size_of(x: Term) -> Term:
    return product(shape_of(x))


def product(sizes: Term) -> Term:
    known = sizes.integers
    return sizes("Prod", 0) if known is None else constant(np.prod(known), sizes.dtype)


def known_rank(x: Term) -> int:
    if x.rank is None:
        raise UnimplementedError("the rank of its input is not known")
    return x.rank


def count_up(stop: Term) -> Term:
    known = stop.integers
    return apply("Range", 0, stop, 1) if known is None or known[0] > 32 else as_term(np.arange(known[0]))


def join(*vectors: Any) -> Term:
    """The concatenation of int32 vectors, such as parts of shapes."""
    return apply("ConcatV2", [as_term(vector) for vector in vectors], 0)


def fill(shape: Any, number: float, dtype: DType) -> Term:
    return apply("Fill", shape, constant(number, dtype))


def held_dtype(x: Term) -> DType:
    """The dtype of the gradient of `x`. Like TensorFlow, it takes an undeclared variable for float32."""
    if x.dtype != RESOURCE:
        return x.dtype
    content = fact_of(x.value).content
    return content[0].dtype if content else FLOAT32


def zeros_like(x: Term) -> Term:
    if x.dtype == VARIANT or x.dtype.kind == "O":
        return x("ZerosLike")
    return fill(shape_of(x), 0, held_dtype(x))


def or_zeros(gradients: Sequence[Term | None], tensors: Sequence[Term]) -> list[Term]:
    return [gradient or zeros_like(x) for gradient, x in zip(gradients, tensors)]


def drafts_behind(values: Iterable[Value], known: Container[Node] = ()) -> list[Node]:
    """The drafts that these tensors need, each after its inputs, leaving out the `known` ones."""
    done: dict[Node, None] = {}

    def is_missing(node: Node) -> bool:
        return isinstance(node, Draft) and node not in done and node not in known

    pending = [value.node for value in values][::-1]
    while pending:
        if not is_missing(node := pending.pop()):
            continue
        if missing := [value.node for value in node.inputs if is_missing(value.node)]:
            pending += [node, *missing]
        else:
            done[node] = None
    return list(done)

"""An ONNX graph as expressions, with the shapes that the lowerings and fusions need.

A term's `op` is an ONNX op, with attributes as ONNX spells them, or one of a few of our own, which
`wire` writes out:

- `Input`, `Constant` and `Absent` (an optional input);
- `Output`, one result (`port`) of an op that has several;
- `View`, a transposition that may drop axes of size 1. A convolution's result is such a view of a
  channels-first tensor, and later ops work beneath the view, so that layers meet with none between;
- `Slice`, with constant `windows`, and `DynamicSlice`, which is ONNX's own form;
- `Call`, a native function that runs between two ONNX models, which `make(threads)` gives;
- `PRelu`, `Swish` and `PoolGuard`, which `fusion/spelling.py` replaces unless a native network takes them;
- `Attention`, which `fusion/attention.py` makes for a native network alone;
- `State` and `Step`, which stand in a `Scan`'s body for a carried value and for a row of a sequence.

A term's rank is always known, and no tensor that is computed is ever empty.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from math import prod
from typing import Any, Literal, TypeAlias

import numpy as np

from tfless.ir.dtypes import BOOL, INT64, DType
from tfless.ir.facts import Dim, Fact, element_count, refine

Dims: TypeAlias = tuple[Dim, ...]
Operand: TypeAlias = "Term | float"
Require: TypeAlias = Callable[["Term"], None]
"""Takes a bool tensor. A run in which any of it is false is given back to the kernels."""

END = 2**63 - 1
"""Beyond the end of any axis."""


class HandBack(Exception):
    """An engine leaves this run to the kernels, on purpose."""


class Unsupported(Exception):
    """ONNX Runtime cannot be trusted to give this node's answer. The message says why."""


class Term:
    __slots__ = (
        "attrs", "batch_source", "dtype", "entries", "inputs", "op", "shape", "sizes", "uses", "value",
        "varying",
    )  # fmt: skip

    def __init__(self, op: str, inputs: Iterable[Term], dtype: DType, shape: Iterable[Dim], **attrs: Any):
        self.op = op
        self.inputs = list(inputs)
        self.dtype = dtype
        self.shape: Dims = tuple(shape)
        self.attrs = attrs
        self.value: Any = None
        self.entries: Dims | None = None
        self.sizes: dict[int, Term] = {}
        """Its sizes at run time, by axis, once any has been asked for."""
        self.batch_source: Term | Literal[False] | None = None
        """Once that has been asked, the earliest other term whose first axis is sure to be as long."""
        self.uses = 0
        """At least the number of its readers, while a fusion pass runs."""
        self.varying: bool = op in ("State", "Step") or (
            op != "Scan" and any(term.varying for term in self.inputs)
        )
        """Whether it belongs in the body of a loop."""

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def count(self) -> int | None:
        return None if None in self.shape else prod(self.shape)  # type: ignore[arg-type]

    @property
    def fact(self) -> Fact:
        return Fact(self.dtype, self.shape, self.value, self.entries)

    def learn(self, shape: Dims | None) -> None:
        """Take in what else is known of the shape."""
        self.shape = refine(self.shape, shape) or ()
        if self.op == "View":
            known = dict(zip(self.attrs["axes"], self.shape))
            self.inputs[0].learn(tuple(known.get(axis, 1) for axis in range(self.inputs[0].rank)))

    def __add__(self, other: Operand) -> Term:
        return elementwise("Add", self, other)

    def __sub__(self, other: Operand) -> Term:
        return elementwise("Sub", self, other)

    def __mul__(self, other: Operand) -> Term:
        return elementwise("Mul", self, other)

    def __truediv__(self, other: Operand) -> Term:
        return elementwise("Div", self, other)

    def __lt__(self, other: Operand) -> Term:
        return elementwise("Less", self, other)

    def __le__(self, other: Operand) -> Term:
        return elementwise("LessOrEqual", self, other)

    def __gt__(self, other: Operand) -> Term:
        return elementwise("Greater", self, other)

    def __ge__(self, other: Operand) -> Term:
        return elementwise("GreaterOrEqual", self, other)

    def __and__(self, other: Term) -> Term:
        return elementwise("And", self, other)

    def __or__(self, other: Term) -> Term:
        return elementwise("Or", self, other)

    def __invert__(self) -> Term:
        return elementwise("Not", self)

    def __repr__(self) -> str:
        return f"{self.op}: {self.fact}"


def constant(value: Any, dtype: DType | None = None) -> Term:
    array = np.asarray(value, dtype)
    term = Term("Constant", (), array.dtype, array.shape)
    term.value = array
    return term


def int64s(values: Any) -> Term:
    return constant(values, INT64)


def output(term: Term, port: int, dtype: DType, shape: Iterable[Dim]) -> Term:
    return Term("Output", [term], dtype, shape, port=port)


def in_order(outputs: Iterable[Term], within: Callable[[Term], bool] = lambda term: True) -> list[Term]:
    """Every term that the outputs need, each after its inputs. Those not `within` end the search."""
    order: list[Term] = []
    seen: set[Term] = set()
    stack = [(term, False) for term in reversed(list(outputs))]
    while stack:
        term, ready = stack.pop()
        if ready:
            order.append(term)
        elif term not in seen and within(term):
            seen.add(term)
            stack.append((term, True))
            stack.extend((operand, False) for operand in reversed(term.inputs))
    return order


def scan_parts(scan: Term) -> tuple[Term, list[Term], list[Term]]:
    """A step that counts the trips, the states, and the body's results, of which the states' come first.

    The input of a state is its first value, and that of a step is its sequence.
    """
    end = 1 + scan.attrs["states"]
    return scan.inputs[0], scan.inputs[1:end], scan.inputs[end:]


def known(term: Term) -> Any:
    """A constant as Python numbers."""
    if term.value is None:
        raise Unsupported("an argument that must be constant is not")
    return term.value.tolist()


def axis_in(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise Unsupported("an axis is out of range")
    return axis % rank


# Views


def view(x: Term, axes: Iterable[int], layout: bool = False) -> Term:
    """The given axes of `x`, in that order; those left out have size 1.

    With `layout`, `x` is channels-first, and ops on the view are moved beneath it.
    """
    axes = tuple(axes)
    if x.op == "View":
        axes, layout = tuple(x.attrs["axes"][axis] for axis in axes), layout or x.attrs["layout"]
        x = x.inputs[0]
    if axes == tuple(range(x.rank)):
        return x
    shape = [x.shape[axis] for axis in axes]
    if x.value is not None:
        dropped = [axis for axis in range(x.rank) if axis not in axes]
        return constant(x.value.transpose(*axes, *dropped).reshape(shape))
    return Term("View", [x], x.dtype, shape, axes=axes, layout=layout)


def is_layout(x: Term) -> bool:
    return x.op == "View" and x.attrs["layout"]


def beneath(x: Term, like: Term) -> Term:
    """`x`, which broadcasts against the view `like`, arranged as the tensor beneath that view."""
    axes, rank = like.attrs["axes"], like.inputs[0].rank
    if x.op == "View" and x.attrs["axes"] == axes and x.inputs[0].rank == rank:
        return x.inputs[0]
    if x.rank == 0:
        return x
    order = [*(axis for axis in range(rank) if axis not in axes), *axes]
    return view(unsqueeze(x, range(rank - x.rank)), np.argsort(order).tolist())


def above(x: Term, like: Term) -> Term:
    """The inverse of `beneath`."""
    return view(x, like.attrs["axes"], layout=True)


def unsqueeze(x: Term, axes: Iterable[int]) -> Term:
    """`axes` are rising positions in the result."""
    axes = list(axes)
    if not axes:
        return x
    if x.value is not None:
        return constant(np.expand_dims(x.value, axes))
    shape = list(x.shape)
    for axis in axes:
        shape.insert(axis, 1)
    if x.op == "View":
        order = list(x.attrs["axes"])
        dropped = [axis for axis in range(x.inputs[0].rank) if axis not in order]
        if len(dropped) >= len(axes):
            for position, axis in zip(axes, dropped):
                order.insert(position, axis)
            return view(x.inputs[0], order, x.attrs["layout"])
    return Term("Unsqueeze", [x, int64s(axes)], x.dtype, shape)


def squeeze(x: Term, axes: Sequence[int]) -> Term:
    """The axes must be certain to have size 1."""
    return view(x, [axis for axis in range(x.rank) if axis not in axes])


def reshape(x: Term, sizes: Sequence[Term | Dim]) -> Term:
    """One of the sizes may be -1 or None, to stand for the rest."""
    target = vector([-1 if size is None else size for size in sizes])
    shape = [None if size is None or size < 0 else size for size in target.fact.integers() or ()]
    if x.count is not None and target.value is not None:
        if x.value is not None:
            return constant(x.value.reshape(target.value))
        shape = list(np.broadcast_to(0, x.shape).reshape(target.value).shape)  # type: ignore[arg-type]
        while x.op in ("Reshape", "Unsqueeze") and x.inputs[0].count is not None:
            x = x.inputs[0]
        if tuple(shape) == x.shape:
            return x
    return Term("Reshape", [x, target], x.dtype, shape, allowzero=1)


def window(x: Term, windows: dict[int, slice]) -> Term:
    """Python's slicing, by axis. A backward slice of an axis of unknown size must have no start."""
    spans, shape = {}, list(x.shape)
    for axis, part in windows.items():
        size, step = x.shape[axis], part.step or 1
        if size is not None:
            taken = range(size)[part]
            shape[axis] = len(taken)
            if taken != range(size):
                spans[axis] = (taken.start, taken.stop if taken.stop >= 0 else -END, step)
        elif step < 0 and part.start is not None:
            raise Unsupported("ONNX clamps the start of a backward slice differently")
        elif step < 0:
            spans[axis] = (-1, -END if part.stop is None else part.stop, step)
        elif part.start or part.stop is not None or step > 1:
            spans[axis] = (part.start or 0, END if part.stop is None else part.stop, step)
    if not spans:
        return x
    if x.value is not None:
        return constant(x.value[tuple(windows.get(axis, slice(None)) for axis in range(x.rank))])
    if is_layout(x):
        return above(window(x.inputs[0], {x.attrs["axes"][axis]: windows[axis] for axis in spans}), x)
    return Term("Slice", [x], x.dtype, shape, windows=spans)


def concat(parts: Sequence[Term], axis: int) -> Term:
    if len(parts) == 1:
        return parts[0]
    if like := next(filter(is_layout, parts), None):
        return above(concat([beneath(part, like) for part in parts], like.attrs["axes"][axis]), like)
    sizes = [part.shape[axis] for part in parts]
    shape = list(parts[0].shape)
    shape[axis] = None if None in sizes else sum(sizes)  # type: ignore[arg-type]
    return Term("Concat", parts, parts[0].dtype, shape, axis=axis)


def take(x: Term, indices: Term, axis: int = 0) -> Term:
    """ONNX's Gather, which counts negative indices from the end and fails beyond it."""
    shape = (*x.shape[:axis], *indices.shape, *x.shape[axis + 1 :])
    return Term("Gather", [x, indices], x.dtype, shape, axis=axis)


# Sizes, as int64 scalars that are constant where they can be


def size_of(x: Term, axis: int) -> Term:
    if x.shape[axis] is not None:
        return int64s(x.shape[axis])
    axis %= x.rank
    # Asking a tensor in mid-network for its shape would force it out of its blocked layout.
    while (source := _same_size(x, axis)) is not None:
        x, axis = source
    if not x.sizes:
        shape = Term("Shape", [x], INT64, [x.rank])
        x.sizes = {axis: take(shape, int64s(axis)) for axis in range(x.rank)}
    return x.sizes[axis]


def _same_size(x: Term, axis: int) -> tuple[Term, int] | None:
    if x.op == "View":
        return x.inputs[0], x.attrs["axes"][axis]
    if axis == 0 and (source := _batch_source(x)) is not x:
        return source, 0
    if is_elementwise(x):
        back = axis - x.rank
        wide = [term for term in x.inputs if term.rank >= -back and term.shape[back] != 1]
        return (wide[0], wide[0].rank + back) if len(wide) == 1 else None
    return None


def _batch_source(x: Term) -> Term:
    for term in in_order([x], lambda term: term.batch_source is None):
        sources = {operand.batch_source or operand for operand in _batch_operands(term)}
        term.batch_source = sources.pop() if len(sources) == 1 else False
    return x.batch_source or x


def _batch_operands(x: Term) -> list[Term]:
    """Those whose first axes broadcast to that of `x`."""
    if not x.rank or not x.inputs:
        return []
    if is_elementwise(x) or (x.op == "MatMul" and x.rank > 2):
        return [operand for operand in x.inputs if operand.rank == x.rank and operand.shape[0] != 1]
    match x.op:
        case "Gather" if x.attrs["axis"] == 0 and x.inputs[1].rank:
            return x.inputs[1:]
        case "View":
            keeps_batch = x.attrs["axes"][0] == 0
        case "Reshape":
            count = element_count(x.shape[1:])
            keeps_batch = bool(count and x.inputs[0].rank) and count == element_count(x.inputs[0].shape[1:])
        case "ReduceMean" | "Unsqueeze":
            keeps_batch = 0 not in known(x.inputs[1])
        case "Slice":
            keeps_batch = 0 not in x.attrs["windows"]
        case _:
            keeps_batch = x.op in ("Conv", "MaxPool", "AveragePool", "MatMul", "Softmax")
    return x.inputs[:1] if keeps_batch else []


def sizes_of(x: Term) -> list[Term]:
    return [size_of(x, axis) for axis in range(x.rank)]


def entries_of(x: Term) -> list[Term]:
    """The entries of an integer vector."""
    entries = x.fact.integers()
    if entries is None or x.rank != 1:
        raise Unsupported("a list of sizes is not a vector of known length")
    wide = cast(x, INT64)
    return [take(wide, int64s(i)) if entry is None else int64s(entry) for i, entry in enumerate(entries)]


def vector(sizes: Sequence[Term | int]) -> Term:
    parts = [size if isinstance(size, Term) else int64s(size) for size in sizes]
    entries = tuple(None if part.value is None else int(part.value) for part in parts)
    if None not in entries:
        return int64s(entries)
    term = concat([unsqueeze(part, [0]) for part in parts], 0)
    term.entries = entries
    return term


# Arithmetic

_PREDICATES = {"Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Equal", "IsNaN", "IsInf"}
_FOLDS: dict[str, Callable[..., Any]] = {
    "Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Less": np.less, "LessOrEqual": np.less_equal,
    "Greater": np.greater, "GreaterOrEqual": np.greater_equal, "Equal": np.equal, "And": np.logical_and,
    "Or": np.logical_or, "Not": np.logical_not, "Where": np.where, "Sqrt": np.sqrt,
    "Reciprocal": np.reciprocal,
}  # fmt: skip
_ELEMENTWISE = {
    *_PREDICATES, *_FOLDS, "Abs", "Cast", "Ceil", "Clip", "Cos", "Div", "Elu", "Erf", "Erfc", "Exp", "Floor",
    "Gelu", "LeakyRelu", "Log", "Max", "Min", "Mod", "Neg", "Pow", "PRelu", "Relu", "Round", "Selu",
    "Sigmoid", "Sign", "Sin", "Softplus", "Softsign", "Swish", "Tanh", "Xor",
}  # fmt: skip


def is_elementwise(term: Term) -> bool:
    return term.op in _ELEMENTWISE


def broadcast(*shapes: Dims) -> Dims:
    result = []
    for back in range(-max(map(len, shapes)), 0):
        sizes = {shape[back] for shape in shapes if len(shape) >= -back} - {1}
        if len(sizes - {None}) > 1:
            raise Unsupported("the shapes do not broadcast")
        result.append(next(iter(sizes - {None} or sizes), 1))
    return tuple(result)


def elementwise(op: str, *operands: Operand, **attrs: Any) -> Term:
    """A Python number takes the dtype of the last term among the operands."""
    dtype = next(x.dtype for x in reversed(operands) if isinstance(x, Term))
    inputs = [x if isinstance(x, Term) else constant(x, dtype) for x in operands]
    if op in _FOLDS and all(x.value is not None for x in inputs):
        return constant(_FOLDS[op](*(x.value for x in inputs)))
    shape = broadcast(*(x.shape for x in inputs))
    if like := next((x for x in inputs if is_layout(x) and x.rank == len(shape)), None):
        return above(elementwise(op, *(beneath(x, like) for x in inputs), **attrs), like)
    return Term(op, inputs, BOOL if op in _PREDICATES else attrs.get("to", dtype), shape, **attrs)


def equal(a: Term, b: Operand) -> Term:
    return constant(True) if a is b and a.dtype == INT64 and not a.rank else elementwise("Equal", a, b)


def where(condition: Term, a: Operand, b: Operand) -> Term:
    if isinstance(a, Term) and isinstance(b, Term) and a.dtype == BOOL:
        return (condition & a) | (~condition & b)
    return elementwise("Where", condition, a, b)


def cast(x: Term, dtype: DType) -> Term:
    if x.dtype == dtype:
        return x
    return elementwise("Cast", x, to=dtype) if x.value is None else constant(x.value.astype(dtype))


def reduce(op: str, x: Term, axes: Iterable[int] | None = None, keep: bool = False) -> Term:
    axes = sorted(range(x.rank) if axes is None else axes)
    if not axes:
        return x
    if is_layout(x):
        kept = above(reduce(op, x.inputs[0], [x.attrs["axes"][axis] for axis in axes], True), x)
    else:
        shape = [1 if axis in axes else size for axis, size in enumerate(x.shape)]
        if op == "ReduceMean" and x.rank == 4 and axes == [2, 3] and x.dtype == np.float32:
            kept = Term("GlobalAveragePool", [x], x.dtype, shape)
        else:
            kept = Term(op, [x, int64s(axes)], x.dtype, shape)
    return kept if keep else squeeze(kept, axes)


def all_of(x: Term) -> Term:
    return cast(reduce("ReduceMin", cast(x, np.dtype(np.uint8))), BOOL) if x.rank else x


def _total(x: Term) -> Term:
    """A number that is finite only if all of `x` is, found with one cheap pass."""
    while x.op == "View":
        x = x.inputs[0]
    return reduce("ReduceSum", x)


def has_no_nan(x: Term) -> Term:
    """May be false also for a tensor with infinities."""
    return ~elementwise("IsNaN", _total(x))


def is_finite(x: Term) -> Term:
    """May be false also for a tensor of huge numbers."""
    return elementwise("Abs", _total(x)) < np.inf


def matmul(a: Term, b: Term) -> Term:
    """Both have a rank of at least 2."""
    shape = (*broadcast(a.shape[:-2], b.shape[:-2]), a.shape[-2], b.shape[-1])
    return Term("MatMul", [a, b], a.dtype, shape)

"""Derives the function that a SymbolicGradient node calls: inputs and output gradients to input gradients."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from tfless.errors import UnimplementedError
from tfless.ir.control_flow import called_function
from tfless.ir.dtypes import INT32, is_float
from tfless.ir.graph import Body, Library, Node, Value
from tfless.passes.frames import breadth_first
from tfless.passes.rewriting import make_node


class _Term:
    """A tensor of the gradient function, with the arithmetic that the rules need."""

    def __init__(self, nodes: dict[str, Node], value: Value) -> None:
        self.nodes, self.value = nodes, value

    def all(self, op: str, *inputs: _Term | float, **attrs: Any) -> list[_Term]:
        values = [x.value if isinstance(x, _Term) else self.constant(x).value for x in inputs]
        node = make_node(f"gradient:{len(self.nodes)}", op, values, attrs)
        self.nodes[node.name] = node
        return [_Term(self.nodes, value) for value in node.outputs]

    def __call__(self, op: str, *others: _Term | float, **attrs: Any) -> _Term:
        return self.all(op, self, *others, **attrs)[0]

    def constant(self, value: Any, dtype: Any = None) -> _Term:
        tensor = np.array(value, self.value.dtype if dtype is None else dtype)
        return self.all("Const", value=tensor, dtype=tensor.dtype)[0]

    def mask(self, op: str, other: _Term) -> _Term:
        return self(op, other)("Cast", DstT=self.value.dtype)

    def __mul__(self, other: _Term | float) -> _Term:
        return self("Mul", other)

    def __truediv__(self, other: _Term | float) -> _Term:
        return self("RealDiv", other)

    def __neg__(self) -> _Term:
        return self("Neg")


_Rule: TypeAlias = Callable[..., Sequence[_Term | None]]
"""From a node's attributes, output gradient, output and inputs, to the gradients of its first inputs."""

_UNARY: dict[str, Callable[[_Term, _Term, _Term], _Term]] = {
    "Identity": lambda dy, y, x: dy,
    "Neg": lambda dy, y, x: -dy,
    "Abs": lambda dy, y, x: dy * x("Sign"),
    "Square": lambda dy, y, x: dy * x * 2,
    "Sqrt": lambda dy, y, x: y("SqrtGrad", dy),
    "Rsqrt": lambda dy, y, x: y("RsqrtGrad", dy),
    "Reciprocal": lambda dy, y, x: -dy * y * y,
    "Exp": lambda dy, y, x: dy * y,
    "Expm1": lambda dy, y, x: dy * x("Exp"),
    "Log": lambda dy, y, x: dy / x,
    "Log1p": lambda dy, y, x: dy / x("AddV2", 1),
    "Sin": lambda dy, y, x: dy * x("Cos"),
    "Cos": lambda dy, y, x: -dy * x("Sin"),
    "Sinh": lambda dy, y, x: dy * x("Cosh"),
    "Cosh": lambda dy, y, x: dy * x("Sinh"),
    "Tanh": lambda dy, y, x: y("TanhGrad", dy),
    "Sigmoid": lambda dy, y, x: y("SigmoidGrad", dy),
    "Relu": lambda dy, y, x: dy("ReluGrad", x),
    "Relu6": lambda dy, y, x: dy("Relu6Grad", x),
    "Softmax": lambda dy, y, x: dy("Sub", _row_sums(dy * y)) * y,
    "LogSoftmax": lambda dy, y, x: dy("Sub", _row_sums(dy) * y("Exp")),
    "Cast": lambda dy, y, x: dy("Cast", DstT=x.value.dtype),
    **dict.fromkeys(["Reshape", "ExpandDims", "Squeeze"], lambda dy, y, x: dy("Reshape", x("Shape"))),
}

_BINARY: dict[str, Callable[[_Term, _Term, _Term, _Term], tuple[_Term, _Term]]] = {
    **dict.fromkeys(["Add", "AddV2"], lambda dz, z, x, y: (dz, dz)),
    "Sub": lambda dz, z, x, y: (dz, -dz),
    "Mul": lambda dz, z, x, y: (dz * y, dz * x),
    **dict.fromkeys(["Div", "RealDiv"], lambda dz, z, x, y: (dz / y, -dz * z / y)),
    "SquaredDifference": lambda dz, z, x, y: (dx := dz * x("Sub", y) * 2, -dx),
    "Maximum": lambda dz, z, x, y: (dx := dz * x.mask("GreaterEqual", y), dz("Sub", dx)),
    "Minimum": lambda dz, z, x, y: (dx := dz * x.mask("LessEqual", y), dz("Sub", dx)),
}


def _row_sums(x: _Term) -> _Term:
    return x("Sum", x.constant(-1, INT32), keep_dims=True)


def _unbroadcast(gradients: Sequence[_Term], inputs: Sequence[_Term]) -> list[_Term]:
    shapes = [x("Shape") for x in inputs]
    axes = shapes[0].all("BroadcastGradientArgs", *shapes)
    return [dx("Sum", over)("Reshape", shape) for dx, over, shape in zip(gradients, axes, shapes)]


def _sum(attrs: Any, dy: _Term, y: _Term, x: _Term, axes: _Term) -> list[_Term]:
    return [dy("Reshape", x("Sum", axes, keep_dims=True)("Shape"))("BroadcastTo", x("Shape"))]


def _mean(attrs: Any, dy: _Term, y: _Term, x: _Term, axes: _Term) -> list[_Term]:
    return _sum(attrs, dy / x("OnesLike")("Sum", axes, keep_dims=attrs["keep_dims"]), y, x, axes)


def _matmul(
    op: str, flags: tuple[str, str], attrs: Any, dy: _Term, y: _Term, a: _Term, b: _Term
) -> list[_Term]:
    flips_a, flips_b = (attrs[flag] for flag in flags)

    def product(left: _Term, flips_left: bool, right: _Term, flips_right: bool) -> _Term:
        return left(op, right, **dict(zip(flags, (flips_left, flips_right))))

    gradients = [
        product(b, flips_b, dy, True) if flips_a else product(dy, False, b, not flips_b),
        product(dy, True, a, flips_a) if flips_b else product(a, not flips_a, dy, False),
    ]
    if op == "MatMul":
        return gradients
    zero, one, minus_two = (dy.constant([n], INT32) for n in (0, 1, -2))
    batches = [x("Shape")("StridedSlice", zero, minus_two, one) for x in (a, b)]
    axes = dy.all("BroadcastGradientArgs", *batches)
    return [dx("Sum", over)("Reshape", x("Shape")) for dx, over, x in zip(gradients, axes, (a, b))]


def _concat(attrs: Any, dy: _Term, y: _Term, *inputs: _Term) -> list[_Term]:
    *parts, axis = inputs
    shapes = [part("Shape") for part in parts]
    offsets = dy.all("ConcatOffset", axis("Cast", DstT=INT32), *shapes)
    return [dy("Slice", offset, shape) for offset, shape in zip(offsets, shapes)]


def _strided_slice(attrs: Any, dy: _Term, y: _Term, x: _Term, *bounds: _Term) -> list[_Term]:
    masks = {name: value for name, value in attrs.items() if name.endswith("_mask")}
    return [x("Shape", out_type=attrs["Index"])("StridedSliceGrad", *bounds, dy, **masks)]


_RULES: dict[str, _Rule] = {
    "Sum": _sum,
    "Mean": _mean,
    "MatMul": partial(_matmul, "MatMul", ("transpose_a", "transpose_b")),
    "BatchMatMulV2": partial(_matmul, "BatchMatMulV2", ("adj_x", "adj_y")),
    "ConcatV2": _concat,
    "StridedSlice": _strided_slice,
    "AddN": lambda attrs, dy, y, *inputs: [dy] * len(inputs),
    "Pack": lambda attrs, dy, y, *inputs: dy.all("Unpack", dy, num=len(inputs), axis=attrs["axis"]),
    "BiasAdd": lambda attrs, dy, y, x, bias: [dy, dy("BiasAddGrad", data_format=attrs["data_format"])],
    "Transpose": lambda attrs, dy, y, x, order: [dy("Transpose", order("InvertPermutation"))],
    "Select": lambda attrs, dy, y, c, *arms: [
        None,
        c("Select", dy, z := dy("ZerosLike")),
        c("Select", z, dy),
    ],
    **dict.fromkeys(["StopGradient", "ZerosLike", "OnesLike", "Sign", "Floor"], lambda *arguments: []),
}


def gradient_body(forward: Body, library: Library) -> Body:
    """The result shares `forward`'s nodes, and changes none of them."""
    nodes = dict(forward.nodes)
    seeds = [
        Node(f"gradient:seed{index}", "_Arg", attrs={"T": result.dtype, "index": len(forward.params) + index})
        for index, result in enumerate(forward.results)
    ]
    shares: dict[Value, list[_Term]] = {}
    for result, seed in zip(forward.results, seeds):
        shares.setdefault(result, []).append(_Term(nodes, Value(seed, 0)))

    def total(value: Value) -> _Term:
        first, *rest = shares.get(value) or [_Term(nodes, value)("ZerosLike")]
        return first("AddN", *rest) if rest else first

    for node in reversed(breadth_first(forward)):
        if node.inputs and any(value in shares and is_float(value.dtype) for value in node.outputs):
            inputs, outputs = ([_Term(nodes, x) for x in values] for values in (node.inputs, node.outputs))
            gradients = _through(node, [total(value) for value in node.outputs], outputs, inputs, library)
            for value, gradient in zip(node.inputs, gradients):
                if gradient is not None:
                    shares.setdefault(value, []).append(gradient)
    results = [total(Value(param, 0)).value for param in forward.params]
    return Body(forward.params + seeds, nodes, results)


def _through(
    node: Node, gradients: list[_Term], outputs: list[_Term], inputs: list[_Term], library: Library
) -> Sequence[_Term | None]:
    dy, y = gradients[0], outputs[0]
    if (function := called_function(node, library)) is not None:
        return dy.all(
            "SymbolicGradient", *inputs, *gradients, f=function, Tout=[x.dtype for x in node.inputs]
        )
    if node.op == "Split":
        return [None, dy.all("ConcatV2", *gradients, inputs[0])[0]]
    if node.op == "Unpack":
        return dy.all("Pack", *gradients, axis=node.attrs["axis"])
    if node.op in _UNARY:
        return [_UNARY[node.op](dy, y, inputs[0])]
    if node.op in _BINARY:
        return _unbroadcast(_BINARY[node.op](dy, y, *inputs), inputs)
    if node.op in _RULES:
        return _RULES[node.op](node.attrs, dy, y, *inputs)
    raise UnimplementedError(f"SymbolicGradient cannot differentiate {node}")

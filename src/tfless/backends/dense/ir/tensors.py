"""The nodes of the dense IR.

| Op | Inputs | Attributes | Is |
| --- | --- | --- | --- |
| input | | | Given |
| constant | | storage? | Known. A weight is a view of a vector that has a storage in place of a value |
| sizes | | entries | Integers that follow from symbols |
| view | base | layout | Some of the base's elements, rearranged or repeated |
| map | operands | function | An element-wise function, with broadcasting |
| reduce, scan | x | combiner | The middle axis of [outer, length, inner], combined |
| product | a, b | | Matrix products, over equal batch axes |
| contraction | a, b | depth_rank | A product whose a is [depth..., rows...], and b [depth, columns] |
| convolution | x, filters | spans | Channels last, in groups if the filters are shallower than x |
| depthwise | x, filters | spans | A window over each channel by itself |
| pool | x | spans, combiner, blank | Likewise, where taps outside x read `blank` |
| max_pool_gradient | x, gradient | spans | Each gradient, added where its window's largest input is |
| assemble | parts | regions | Each part written to its region, a layout. The regions cover the result |
| pad | x, filler | region | x written to its region, with the filler elsewhere |
| gather | x, indices | | [batch, outer, length, inner] at [batch, count] |
| segments | x, ids | combiner | The rows of x, combined by id. An extreme starts from a finite limit |
| interpolate | x, rows, columns | | Pictures, read bilinearly at these positions |
| top_k | x | | Each row's largest elements, and their positions |
| fourier | real, imaginary? | | [2, rows, bins]: the parts of each row's first frequencies |
| complex | real, imaginary | | A pair. It exists only between lowerings |
| loop | states, updates, items, checks | trips, states, items | The last states, then all trips' items |
| state | initial | | In a loop, the update from the trip before |
| recurrent | x, h, c, mask? | cell | The last h, the last c, and each step's h |
| output | loop, recurrent or top_k | port | One of its results |
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from tfless.backends.dense.ir.layouts import Layout
from tfless.ir.dtypes import DType, name_of


class Unsupported(Exception):
    """A node is left to its kernel. The message says why."""


class Tensor:
    """A value, and the op that makes it."""

    __slots__ = ("attrs", "copy", "count", "dtype", "inputs", "op", "origin", "shape", "value", "varies")

    def __init__(
        self, op: str, inputs: Sequence[Tensor], dtype: DType, shape: Sequence[int], **attrs: Any
    ) -> None:
        self.op = op
        self.inputs = list(inputs)
        self.dtype = dtype
        self.shape = tuple(shape)
        self.count: int = math.prod(shape)
        self.attrs = attrs
        self.value: Any = None
        """The array, if it is known. It may hold symbols, as objects, or halves yet to be widened."""
        self.varies: bool = op == "state" or (op != "loop" and any(x.varies for x in inputs))
        """Whether it differs between the trips of a loop."""
        self.copy: Tensor | None = None
        """A view's contiguous copy, once one has been made."""
        self.origin: str | None = None
        """The name of the graph's node that it was made for."""

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def base(self) -> Tensor:
        """The tensor whose contents this one's `layout` refers to."""
        return self.inputs[0] if self.op == "view" else self

    @property
    def layout(self) -> Layout:
        return self.attrs["layout"] if self.op == "view" else Layout.contiguous(self.shape)

    @property
    def is_constant(self) -> bool:
        if self.value is None:
            return "storage" in self.base.attrs and self.layout.is_fixed()
        return not self.value.dtype.hasobject

    @property
    def is_known(self) -> bool:
        """Whether it is constant, or made of symbols."""
        return self.value is not None or self.is_constant

    @property
    def scalar(self) -> Any:
        """The number that every element is known to be, or else None."""
        value = self.value if self.value is not None and self.value.size == 1 else self.base.value
        return value.item() if value is not None and value.size == 1 and not value.dtype.hasobject else None

    def is_map(self, function: str) -> bool:
        return self.op == "map" and self.attrs["function"] == function

    def __repr__(self) -> str:
        return f"{self.attrs.get('function', self.op)} {name_of(self.dtype)}{list(self.shape)}"


def in_order(roots: Iterable[Tensor], is_wanted: Callable[[Tensor], bool] = lambda _: True) -> list[Tensor]:
    """Each tensor after its inputs. The walk does not go into those that are not wanted."""
    ordered: list[Tensor] = []
    seen: set[Tensor] = set()
    pending = [(root, False) for root in reversed(list(roots))]
    while pending:
        tensor, has_its_inputs = pending.pop()
        if has_its_inputs:
            ordered.append(tensor)
        elif tensor not in seen and is_wanted(tensor):
            seen.add(tensor)
            pending.append((tensor, True))
            pending += [(x, False) for x in reversed(tensor.inputs)]
    return ordered


def loop_parts(loop: Tensor) -> tuple[list[Tensor], list[Tensor], list[Tensor]]:
    """Its states, their updates, and the items that it collects."""
    count = loop.attrs["states"]
    items = loop.inputs[2 * count :][: loop.attrs["items"]]
    return loop.inputs[:count], loop.inputs[count : 2 * count], items

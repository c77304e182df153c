"""Gradients of lists, optionals and tensor arrays. That of a list is a list, whose unset items are zeros."""

from __future__ import annotations

from typing import Any

from tfless.ir.dtypes import INT64, DType
from tfless.passes.gradients.shares import Gradient, Rows, source_tensor
from tfless.passes.gradients.table import gradient
from tfless.passes.gradients.terms import Term, apply, apply_all, join, or_zeros, shape_of, zeros_like

_ANY_SHAPE = -1


def _row_shape(x: Term) -> Term:
    return shape_of(x)[1:]


def _blank_like(items: Term, dtype: DType) -> Term:
    return apply("TensorListReserve", _ANY_SHAPE, items("TensorListLength"), element_dtype=dtype)


@gradient("TensorListFromTensor", sparse=True)
def from_tensor(dy: Gradient, x: Term, element_shape: Term) -> Gradient:
    return dy if isinstance(dy, Rows) else dy("TensorListStack", _row_shape(x), element_dtype=x.dtype)


@gradient("TensorListStack")
def stack(dy: Term, items: Term, element_shape: Term) -> Term:
    return dy("TensorListFromTensor", _ANY_SHAPE)


@gradient("TensorListGetItem")
def get_item(dy: Term, items: Term, index: Term, element_shape: Term) -> Gradient:
    if source_tensor(items) is not None:
        return Rows(index.cast(INT64).reshape([1]), dy("ExpandDims", 0))
    return _blank_like(items, dy.dtype)("TensorListSetItem", index, dy)


@gradient("TensorListSetItem")
def set_item(
    dy: Term, items: Term, index: Term, item: Term, *, resize_if_index_out_of_bounds: bool
) -> tuple[Term, None, Term]:
    rest = dy("TensorListSetItem", index, zeros_like(item))
    if resize_if_index_out_of_bounds:
        rest = resize(rest, items)
    return rest, None, dy("TensorListGetItem", index, shape_of(item), element_dtype=item.dtype)


@gradient("TensorListResize")
def resize(dy: Term, items: Term, *size: Term) -> Term:
    return dy("TensorListResize", items("TensorListLength"))


@gradient("TensorListPushBack")
def push(dy: Term, items: Term, item: Term) -> list[Term]:
    return apply_all("TensorListPopBack", dy, shape_of(item), element_dtype=item.dtype)


@gradient("TensorListPopBack", all_outputs=True)
def pop(gradients: list[Term | None], items: Term, element_shape: Term, *, outputs: list[Term]) -> Term:
    d_rest, d_item = or_zeros(gradients, outputs)
    return d_rest("TensorListPushBack", d_item)


@gradient("TensorListGather")
def gather(dy: Term, items: Term, indices: Term, element_shape: Term) -> Term:
    distinct, places = apply_all("Unique", indices)
    sums = dy("UnsortedSegmentSum", places, distinct("Size"))
    return _blank_like(items, dy.dtype)("TensorListScatterIntoExistingList", sums, distinct)


@gradient("TensorListScatter", "TensorListScatterV2")
def scatter(dy: Term, x: Term, indices: Term, *rest: Term) -> Term:
    return dy("TensorListGather", indices, _row_shape(x), element_dtype=x.dtype)


@gradient("TensorListScatterIntoExistingList")
def scatter_into(dy: Term, items: Term, x: Term, indices: Term) -> tuple[Term, Term]:
    rest = dy("TensorListScatterIntoExistingList", zeros_like(x), indices)
    return resize(rest, items), scatter(dy, x, indices)


@gradient("TensorListConcat", "TensorListConcatV2")
def concat(dy: Term, items: Term, *rest: Term, outputs: list[Term]) -> Term:
    return dy("TensorListSplit", _ANY_SHAPE, outputs[1])


@gradient("TensorListSplit")
def split(dy: Term, x: Term, element_shape: Term, lengths: Term) -> Term:
    return dy("TensorListConcatV2", join([-1], _row_shape(x)), lengths, element_dtype=x.dtype)


@gradient("OptionalFromValue")
def optional_from_value(dy: Term, parts: list[Term]) -> list[Term]:
    dtypes, shapes = [part.dtype for part in parts], [part.shape for part in parts]
    return apply_all("OptionalGetValue", dy, output_types=dtypes, output_shapes=shapes)


@gradient("OptionalGetValue", all_outputs=True)
def optional_get_value(gradients: list[Term | None], optional: Term, *, outputs: list[Term]) -> Term:
    return apply("OptionalFromValue", or_zeros(gradients, outputs))


# An array's gradient is a second array, which sums what is written to it. The gradient of a flow is a flow
# that orders the reads of that array after its writes.


def _array_reader(writer: str) -> Any:
    def rule(dy: Term, handle: Term, *inputs: Term, outputs: list[Term], label: str) -> list[Term | None]:
        *where, flow = inputs
        array, opened = apply_all("TensorArrayGradV3", handle, flow, source=label)
        written = array(writer, *where, dy, *outputs[1:], opened)
        return [None, *[None] * len(where), written]

    return rule


gradient("TensorArrayReadV3")(_array_reader("TensorArrayWriteV3"))
gradient("TensorArrayGatherV3")(_array_reader("TensorArrayScatterV3"))
gradient("TensorArrayConcatV3")(_array_reader("TensorArraySplitV3"))


def _array_writer(reader: str) -> Any:
    def rule(
        d_flow: Term, handle: Term, where: Term, x: Term, flow: Term, *, y: Term, label: str
    ) -> list[Any]:
        array = handle("TensorArrayGradV3", y, source=label)
        return [None, None, array(reader, where, d_flow, dtype=x.dtype), d_flow]

    return rule


gradient("TensorArrayWriteV3")(_array_writer("TensorArrayReadV3"))
gradient("TensorArrayScatterV3")(_array_writer("TensorArrayGatherV3"))


@gradient("TensorArraySplitV3")
def array_split(d_flow: Term, handle: Term, x: Term, *rest: Term, y: Term, label: str) -> list[Term | None]:
    array = handle("TensorArrayGradV3", y, source=label)
    return [None, array("TensorArrayConcatV3", d_flow, dtype=x.dtype), None, d_flow]

"""Shape rules for the losses and gradients that are ops of their own."""

from __future__ import annotations

from tfless.ir.facts import Fact, Shape
from tfless.passes.inference import shape_rule
from tfless.passes.shapes.array.dims import ranked, times
from tfless.passes.shapes.nn import agree, sizes_in


@shape_rule("CTCLoss")
def ctc_loss(inputs: Fact, indices: Fact, values: Fact, lengths: Fact) -> tuple[Shape, Shape]:
    steps, batch, classes = ranked(inputs, 3, "inputs")
    batch = agree(batch, *ranked(lengths, 1, "sequence_length"))
    return (batch,), (steps, batch, classes)


@shape_rule("LSTMBlockCellGrad")
def lstm_cell_grad(
    x: Fact, cs_prev: Fact, h_prev: Fact, weights: Fact, wci: Fact, wcf: Fact, wco: Fact, *others: Fact
) -> tuple[Shape, ...]:
    batch, cells = ranked(cs_prev, 2, "cs_prev")
    peepholes = [ranked(vector, 1, "the peephole weights") for vector in (wci, wcf, wco)]
    return (batch, cells), (batch, times(4, cells)), *peepholes


@shape_rule("BlockLSTMGrad", "BlockLSTMGradV2")
def block_lstm_grad(seq_len_max: Fact, *inputs: Fact) -> tuple[Shape, ...]:
    ranks = {"x": 3, "cs_prev": 2, "h_prev": 2, "w": 2, "wci": 1, "wcf": 1, "wco": 1, "b": 1}
    return tuple(ranked(fact, rank, name) for fact, (name, rank) in zip(inputs, ranks.items()))


@shape_rule("GRUBlockCellGrad")
def gru_cell_grad(x: Fact, h_prev: Fact, *others: Fact) -> tuple[Shape, ...]:
    (rows, depth), (batch, cells) = ranked(x, 2, "x"), ranked(h_prev, 2, "h_prev")
    batch = agree(rows, batch)
    return (batch, depth), (batch, cells), (batch, cells), (batch, times(2, cells))


@shape_rule("CropAndResizeGradImage")
def crop_image_gradient(grads: Fact, boxes: Fact, box_index: Fact, image_size: Fact) -> Shape:
    return sizes_in(image_size, 4)


@shape_rule("CropAndResizeGradBoxes")
def crop_boxes_gradient(grads: Fact, *others: Fact) -> Shape:
    return ranked(grads, 4, "grads")[0], 4


shape_rule("Dilation2DBackpropInput")(lambda x, weights, grad: ranked(x, 4, "the input"))
shape_rule("Dilation2DBackpropFilter")(lambda x, weights, grad: ranked(weights, 3, "the filter"))

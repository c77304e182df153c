import itertools

import numpy as np
import pytest

from oracle import FLOATS, check_op, sample

ONCE = {"modes": ["never"]}


def sparse_labels(rows):
    indices = [(row, place) for row, labels in enumerate(rows) for place in range(len(labels))]
    return np.int64(indices).reshape(-1, 2), np.int32([label for labels in rows for label in labels])


@pytest.mark.parametrize(("collapse", "merge", "ignore"), list(itertools.product([False, True], repeat=3)))
def test_ctc_loss(collapse, merge, ignore):
    logits = 3 * sample(np.random.default_rng(0), (7, 6, 4), np.float64 if ignore else np.float32)
    labels = sparse_labels([[0, 1, 1, 2], [2], [3], [1, 1, 1], [0, 3, 5], [1, 1] if ignore else [3]])
    attrs = {"preprocess_collapse_repeated": collapse, "ctc_merge_repeated": merge}
    lengths = np.int32([7, 3, 4, 3, 5, 1])
    loss, _ = check_op(
        "CTCLoss",
        logits,
        *labels,
        lengths,
        ignore_longer_outputs_than_inputs=ignore,
        **attrs,
        atol=1e-5,
        rtol=1e-5,
    )
    assert np.isinf(loss[3]) == (merge and not collapse)


def test_ctc_loss_refuses_what_tensorflow_does():
    logits = np.zeros((2, 1, 3), np.float32)
    for row, length in [([0, 1, 0], 2), ([0], 3), ([0], -1), ([2, 0], 2), ([-1], 2), ([], 2)]:
        assert check_op("CTCLoss", logits, *sparse_labels([row]), np.int32([length]), **ONCE).code


@pytest.mark.parametrize("use_peephole", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_lstm_gradients(use_peephole, dtype):
    rng = np.random.default_rng(0)

    def tensors(*shapes):
        return [sample(rng, shape, dtype) / 2 for shape in shapes]

    options = {"use_peephole": use_peephole, "atol": 2e-2 if dtype == "float16" else None, **ONCE}
    parameters = tensors((2, 3), (2, 3), (8, 12), (3,), (3,), (3,), (12,))
    check_op("LSTMBlockCellGrad", *tensors((2, 5)), *parameters, *tensors(*[(2, 3)] * 8), **options)
    for op, steps in [("BlockLSTMGrad", 4), ("BlockLSTMGradV2", 3)]:
        check_op(op, np.int64(steps), *tensors((4, 2, 5)), *parameters, *tensors(*[(4, 2, 3)] * 9), **options)


def test_gru_gradient():
    rng = np.random.default_rng(0)
    inputs = [sample(rng, shape) for shape in [(2, 5), (2, 3), (8, 6), (8, 3), (6,), (3,), *[(2, 3)] * 4]]
    check_op("GRUBlockCellGrad", *inputs)
    check_op("GRUBlockCellGrad", *inputs[:-1], inputs[-1][:1], **ONCE)


@pytest.mark.parametrize(("size", "dtype"), [((3, 4), "float32"), ((1, 1), "float64"), ((2, 5), "float16")])
def test_crop_gradients(size, dtype):
    rng = np.random.default_rng(0)
    images, grads = sample(rng, (2, 5, 6, 2), dtype), sample(rng, (4, *size, 2))
    boxes = np.float32([[0, 0, 1, 1], [0.9, 0.8, 0.1, 0.33], [-0.3, 0.2, 0.7, 1.4], [0.2, 0.2, 0.2, 0.2]])
    for index in map(np.int32, ([0, 1, 1, 0], [0, 2, 1, 0])):
        for method in ("bilinear", "nearest"):
            shape = np.int32(images.shape)
            check_op("CropAndResizeGradImage", grads, boxes, index, shape, T=dtype, method=method, **ONCE)
        check_op("CropAndResizeGradBoxes", grads, images, boxes, index, **ONCE)
    check_op("CropAndResizeGradBoxes", grads[:0], images.astype(np.uint8), boxes[:0], index[:0], **ONCE)


@pytest.mark.parametrize("dtype", [*FLOATS, np.int32, np.uint8], ids=str)
def test_dilation_gradients(dtype):
    rng = np.random.default_rng(0)
    x, weights = (sample(rng, shape, np.uint8).astype(dtype) // 5 for shape in [(2, 6, 7, 2), (2, 3, 2)])
    for padding, stride, rate, size in [
        ("SAME", 2, 1, (3, 4)),
        ("VALID", 1, 2, (4, 3)),
        ("SAME", 1, 3, (6, 7)),
    ]:
        grad = sample(rng, (2, *size, 2), np.uint8).astype(dtype) // 4
        attrs = {"strides": [1, stride, stride, 1], "rates": [1, rate, rate, 1], "padding": padding}
        for op in ("Dilation2DBackpropInput", "Dilation2DBackpropFilter"):
            check_op(op, x.astype(dtype), weights.astype(dtype), grad.astype(dtype), **attrs, **ONCE)

"""Resizing, warping, colours and non-max suppression."""

import numpy as np
import pytest

from oracle import BFLOAT16, FLOATS, Failure, check_op, sample

ROUNDS = 4
F32 = np.float32
FLAGS = [{}, {"align_corners": True}, {"half_pixel_centers": True}]
FILTERS = ["lanczos1", "lanczos3", "lanczos5", "gaussian", "box", "triangle", "keyscubic", "mitchellcubic"]
PIXEL_TYPES = [np.float32, np.uint8, np.float64, np.float16, np.int32]


def pictures(rng, dtype=F32, largest=14):
    return sample(rng, (2, *rng.integers(1, largest, 2), rng.integers(1, 4)), dtype)


def new_size(rng):
    return rng.integers(1, 14, 2, np.int32)


@pytest.mark.parametrize("flags", FLAGS, ids=str)
@pytest.mark.parametrize("op", ["ResizeBilinear", "ResizeNearestNeighbor", "ResizeBicubic"])
def test_resize(op, flags):
    rng = np.random.default_rng(0)
    for dtype in PIXEL_TYPES:
        check_op(op, pictures(rng, dtype), new_size(rng), **flags)
        x = pictures(rng)
        (y,) = check_op(op, x, new_size(rng), **flags)
        check_op(f"{op}Grad", y, np.array(x.shape[1:3], np.int32) if "Nearest" in op else x, **flags)
    check_op(op, x, np.array(x.shape[1:3], np.int32), **flags)
    check_op(op, x[:0], [2, 3], **flags)
    check_op(op, x.astype(BFLOAT16), [2, 3], **flags)


@pytest.mark.parametrize("align_corners", [True, False])
def test_resize_area(align_corners):
    rng = np.random.default_rng(1)
    for dtype in PIXEL_TYPES:
        check_op("ResizeArea", pictures(rng, dtype), new_size(rng), align_corners=align_corners)


@pytest.mark.parametrize("op", ["ResizeBilinear", "ResizeNearestNeighbor", "ResizeBicubic", "ResizeArea"])
def test_resize_refusals(op):
    x = np.ones((1, 2, 2, 1), F32)
    for images, size in ((x[0], [2, 2]), (x, [2]), (x, [0, 2]), (x, [2, -1]), (x[:, :0], [2, 2])):
        assert isinstance(check_op(op, images, size), Failure)
    if op != "ResizeArea":
        assert isinstance(check_op(op, x, [3, 3], align_corners=True, half_pixel_centers=True), Failure)


@pytest.mark.parametrize("antialias", [True, False])
@pytest.mark.parametrize("kernel_type", FILTERS)
def test_scale_and_translate(kernel_type, antialias):
    rng = np.random.default_rng(2)
    attrs = {"kernel_type": kernel_type, "antialias": antialias, "atol": 1e-4}
    for number in range(ROUNDS // 2):
        x, size = pictures(rng, PIXEL_TYPES[number % 4]), new_size(rng)
        placement = size.astype(F32) / np.array(x.shape[1:3], F32), sample(rng, 2) * (number % 2)
        (y,) = check_op("ScaleAndTranslate", x, size, *placement, **attrs)
        check_op("ScaleAndTranslateGrad", y, x.astype(F32), *placement, **attrs)
    assert isinstance(check_op("ScaleAndTranslate", x, size, [0.0, 1.0], [0.0, 0.0], **attrs), Failure)


@pytest.mark.parametrize("method", ["bilinear", "nearest"])
def test_crop_and_resize(method):
    rng = np.random.default_rng(3)
    attrs = {"method": method, "extrapolation_value": 7.0}
    for dtype in PIXEL_TYPES:
        boxes = np.concatenate([rng.uniform(-0.2, 1.2, (4, 4)), [[0, 0, 1, 1], [1, 1, 0, 0]]]).astype(F32)
        check_op(
            "CropAndResize",
            pictures(rng, dtype),
            boxes,
            rng.integers(0, 2, 6, np.int32),
            new_size(rng),
            **attrs,
        )
    x = pictures(rng)
    check_op("CropAndResize", x, boxes[:0], np.zeros(0, np.int32), [2, 2], **attrs)
    for bad in (
        (boxes[:1], [2], [2, 2]),
        (boxes[:1], [-1], [2, 2]),
        (boxes, [0], [2, 2]),
        (boxes[:1], [0], [0, 2]),
    ):
        assert isinstance(check_op("CropAndResize", x, *bad, **attrs), Failure)


@pytest.mark.parametrize("fill_mode", ["CONSTANT", "REFLECT", "WRAP", "NEAREST"])
@pytest.mark.parametrize("interpolation", ["NEAREST", "BILINEAR"])
def test_projective_transform(interpolation, fill_mode):
    rng = np.random.default_rng(4)
    attrs = {"interpolation": interpolation, "fill_mode": fill_mode, "atol": 1e-4, "rtol": 1e-3}
    for dtype in PIXEL_TYPES:
        transforms = (rng.integers(-8, 9, (rng.integers(1, 3), 8)) / [4, 4, 1, 4, 4, 1, 16, 16]).astype(F32)
        check_op(
            "ImageProjectiveTransformV3", pictures(rng, dtype, 7), transforms, new_size(rng), 3.0, **attrs
        )
    x = pictures(rng)
    check_op("ImageProjectiveTransformV2", x, transforms, [3, 4], **attrs)
    assert isinstance(
        check_op("ImageProjectiveTransformV3", x, transforms[:, :7], [3, 4], 0.0, **attrs), Failure
    )


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_colour_spaces(dtype):
    rng = np.random.default_rng(5)
    for shape in ((3,), (0, 3), (9, 9, 3), (2, 4)):
        x = (rng.integers(0, 5, shape) / 4).astype(dtype)
        check_op("RGBToHSV", x)
        check_op("HSVToRGB", x)


def test_colour_adjustments():
    rng = np.random.default_rng(6)
    for shape in ((4, 5, 3), (2, 2, 4, 5, 3), (0, 2, 3), (2, 2, 1), (4, 3)):
        for op, amounts in (
            ("AdjustContrastv2", (0.0, 2.5)),
            ("AdjustHue", (-0.4, 0.7)),
            ("AdjustSaturation", (0.3, 2.0)),
        ):
            for amount in amounts:
                check_op(op, rng.random(shape, F32), amount)


def detections(rng, *shape):
    return rng.uniform(-0.1, 1.1, (*shape, 4)).astype(F32)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_non_max_suppression(dtype):
    rng = np.random.default_rng(7)
    for _ in range(ROUNDS):
        count, limit = rng.integers(0, [30, 20]).tolist()
        boxes, scores = detections(rng, count).astype(dtype), (rng.integers(0, 16, count) / 16).astype(dtype)
        overlap, least, pad = dtype(rng.choice([0, 0.1, 0.3, 1])), dtype(0.25), bool(rng.integers(2))
        check_op("NonMaxSuppressionV2", boxes, scores, limit, overlap)
        check_op("NonMaxSuppressionV3", boxes, scores, limit, overlap, least)
        check_op("NonMaxSuppressionV4", boxes, scores, limit, overlap, least, pad_to_max_output_size=pad)
        check_op(
            "NonMaxSuppressionV5", boxes, scores, limit, overlap, least, dtype(0), pad_to_max_output_size=pad
        )
        if dtype == F32:
            check_op("NonMaxSuppression", boxes, scores, limit, iou_threshold=float(overlap))
            check_op(
                "NonMaxSuppressionV5", boxes, scores, limit, overlap, least, 0.2, pad_to_max_output_size=pad
            )
            check_op(
                "NonMaxSuppressionWithOverlaps", rng.random((count, count), F32), scores, limit, 0.7, least
            )


@pytest.mark.parametrize("special", [None, np.nan, np.inf])
@pytest.mark.parametrize("levels", [2, 50, 10**6])
def test_non_max_suppression_goes_through_thousands_of_boxes_in_order(levels, special):
    rng = np.random.default_rng(9)
    boxes, scores = detections(rng, 6000), (rng.integers(0, levels, 6000) / levels).astype(F32)
    if special is not None:
        scores[rng.random(6000) < 0.1] = special
    for limit, overlap, least in ((5, 0.5, 0.1), (60, 0.0, -1.0), (60, 0.02, 0.3), (6000, 0.2, 0.1)):
        check_op("NonMaxSuppressionV3", boxes, scores, limit, overlap, least)


@pytest.mark.parametrize("variants", [1, 7])
def test_combined_non_max_suppression_of_thousands_of_scores(variants):
    rng = np.random.default_rng(10)
    boxes = detections(rng, 2, 900, variants)
    scores = (rng.permutation(2 * 900 * 7).reshape(2, 900, 7) / 12600).astype(F32)
    scores[..., 0] += 1  # One class is full long before the others have a box.
    for each, total, overlap in ((3, 15, 0.5), (40, 60, 0.0), (100, 20, 0.3), (900, 3000, 0.1)):
        check_op("CombinedNonMaxSuppression", boxes, scores, each, total, overlap, 0.2)


def test_non_max_suppression_refusals():
    boxes, scores = np.ones((3, 4), F32), np.ones(3, F32)
    for inputs in (
        (boxes[:, :3], scores, 2, 0.5),
        (boxes, scores[:2], 2, 0.5),
        (boxes, scores, [2], 0.5),
        (boxes, scores, -1, 0.5),
        (boxes, scores, 2, 1.5),
    ):
        assert isinstance(check_op("NonMaxSuppressionV3", *inputs, 0.0), Failure)


@pytest.mark.parametrize("pad_per_class", [True, False])
@pytest.mark.parametrize("clip_boxes", [True, False])
def test_combined_non_max_suppression(clip_boxes, pad_per_class):
    rng = np.random.default_rng(8)
    attrs = {"clip_boxes": clip_boxes, "pad_per_class": pad_per_class}
    for _ in range(ROUNDS):
        count, classes, each, total = rng.integers(1, [12, 4, 6, 14]).tolist()
        boxes, scores = (
            detections(rng, 2, count, rng.choice([1, classes])),
            rng.random((2, count, classes), F32),
        )
        check_op("CombinedNonMaxSuppression", boxes, scores, each, total, 0.2, 0.3, **attrs)
    assert isinstance(
        check_op("CombinedNonMaxSuppression", boxes[:1], scores, each, total, 0.2, 0.3), Failure
    )

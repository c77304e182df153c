"""Shape rules for image ops."""

from __future__ import annotations

from tfless.ir.facts import Dim, Fact, Shape
from tfless.passes.inference import shape_rule
from tfless.passes.shapes.array.dims import at_least, ranked
from tfless.passes.shapes.nn import agree, sizes_in


@shape_rule(
    "ResizeArea",
    "ResizeBicubic",
    "ResizeBilinear",
    "ResizeNearestNeighbor",
    "ResizeNearestNeighborGrad",
    "ScaleAndTranslate",
)
def resize(images: Fact, size: Fact, *placement: Fact) -> Shape:
    batch, _, _, channels = ranked(images, 4, "images")
    return batch, *sizes_in(size, 2), channels


@shape_rule("ResizeBicubicGrad", "ResizeBilinearGrad", "ScaleAndTranslateGrad")
def resize_grad(grads: Fact, original: Fact, *placement: Fact) -> Shape:
    batch, _, _, channels = ranked(grads, 4, "grads")
    return batch, *ranked(original, 4, "original")[1:3], channels


@shape_rule("CropAndResize")
def crop_and_resize(images: Fact, boxes: Fact, box_index: Fact, size: Fact) -> Shape:
    count = boxes.shape[0] if boxes.shape is not None and boxes.shape[1:] == (4,) else None
    return count, *sizes_in(size, 2), ranked(images, 4, "images")[3]


@shape_rule("ImageProjectiveTransformV2", "ImageProjectiveTransformV3")
def projective_transform(images: Fact, transforms: Fact, size: Fact, *fill_value: Fact) -> Shape:
    return resize(images, size)


@shape_rule("AdjustContrastv2", "AdjustHue", "AdjustSaturation")
def adjust(images: Fact, amount: Fact) -> Shape:
    return at_least(images, 3, "images")


@shape_rule("RGBToHSV", "HSVToRGB")
def convert_colours(images: Fact) -> Shape:
    shape = at_least(images, 1, "images")
    return shape and (*shape[:-1], 3)


# Each of these decodes any format. Only DecodeImage and DecodeWebP give a rank that depends on the file.
shape_rule("DecodeGif")(lambda contents: (None, None, None, 3))
shape_rule("ExtractJpegShape")(lambda contents: (3,))
shape_rule("EncodeJpeg", "EncodeJpegVariableQuality")(lambda *inputs: ())
shape_rule("EncodePng")(lambda images: None if images.shape is None else images.shape[:-3])


@shape_rule("DecodeJpeg", "DecodePng", "DecodeBmp", "DecodeAndCropJpeg")
def decode_picture(*inputs: Fact, channels: int) -> Shape:
    return None, None, channels if channels > 0 else None


@shape_rule("DecodeImage")
def decode_image(contents: Fact, *, channels: int, expand_animations: bool) -> Shape:
    return None if expand_animations else decode_picture(channels=channels)


def _count(fact: Fact) -> Dim:
    return None if fact.value is None or fact.value.ndim or fact.value < 0 else int(fact.value)


shape_rule(
    "NonMaxSuppression", "NonMaxSuppressionV2", "NonMaxSuppressionV3", "NonMaxSuppressionWithOverlaps"
)(lambda *inputs: (None,))


@shape_rule("NonMaxSuppressionV4")
def suppress_padded(
    boxes: Fact, scores: Fact, limit: Fact, *thresholds: Fact, pad_to_max_output_size: bool
) -> tuple[Shape, ...]:
    return (_count(limit) if pad_to_max_output_size else None,), ()


@shape_rule("NonMaxSuppressionV5")
def suppress_softly(*inputs: Fact, pad_to_max_output_size: bool) -> tuple[Shape, ...]:
    selected, count = suppress_padded(*inputs, pad_to_max_output_size=pad_to_max_output_size)
    return selected, selected, count


@shape_rule("CombinedNonMaxSuppression")
def suppress_combined(
    boxes: Fact, scores: Fact, per_class: Fact, total: Fact, *thresholds: Fact, pad_per_class: bool
) -> tuple[Shape, ...]:
    batch, _, classes = ranked(scores, 3, "scores")
    batch, size, each = agree(batch, ranked(boxes, 4, "boxes")[0]), _count(total), _count(per_class)
    if pad_per_class:
        size = None if size is None or each is None or classes is None else min(size, each * classes)
    return (batch, size, 4), (batch, size), (batch, size), (batch,)


@shape_rule("FusedResizeAndPadConv2D")
def fused_resize_and_pad_conv2d(images: Fact, size: Fact, paddings: Fact, weights: Fact) -> Shape:
    return ranked(images, 4, "images")[0], None, None, ranked(weights, 4, "the filter")[3]


shape_rule("DecodeWebP")(lambda contents: None)
shape_rule("DrawBoundingBoxesV2")(lambda images, boxes, colours: ranked(images, 4, "images"))


@shape_rule("ExtractGlimpseV2")
def extract_glimpse(images: Fact, size: Fact, offsets: Fact) -> Shape:
    return resize(images, size)

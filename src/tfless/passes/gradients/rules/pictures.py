"""Gradients of resizing, warping and changes of colour."""

from __future__ import annotations

from tfless.ir.dtypes import FLOAT32, INT32
from tfless.passes.gradients.rules.nn import Attrs, like
from tfless.passes.gradients.table import formula, gradient
from tfless.passes.gradients.terms import Term, apply, apply_all, constant, count_up, join, product, shape_of


def _picture_size(images: Term) -> Term:
    return shape_of(images)[1:3]


@gradient("ResizeNearestNeighbor")
def resize_nearest(dy: Term, images: Term, size: Term, *, attrs: Attrs) -> Term:
    return like("ResizeNearestNeighborGrad", attrs, dy, _picture_size(images))


@gradient("ResizeNearestNeighborGrad")
def resize_nearest_grad(dz: Term, dy: Term, size: Term, *, attrs: Attrs) -> Term:
    return like("ResizeNearestNeighbor", attrs, dz, _picture_size(dy))


def _interpolation(forward: str, backward: str) -> None:
    gradient(forward)(lambda dy, images, size, *, attrs: like(backward, attrs, dy, images))
    gradient(backward)(lambda dz, dy, images, *, attrs: (like(forward, attrs, dz, _picture_size(dy)), None))


_interpolation("ResizeBilinear", "ResizeBilinearGrad")
_interpolation("ResizeBicubic", "ResizeBicubicGrad")


@gradient("CropAndResize")
def crop_and_resize(
    dy: Term, images: Term, boxes: Term, owners: Term, size: Term, *, method: str
) -> tuple[Term, Term | None]:
    d_images = dy("CropAndResizeGradImage", boxes, owners, shape_of(images), T=images.dtype, method=method)
    return d_images, dy("CropAndResizeGradBoxes", images, boxes, owners) if method == "bilinear" else None


@gradient("ScaleAndTranslate")
def scale_and_translate(
    dy: Term, images: Term, size: Term, scale: Term, shift: Term, *, attrs: Attrs
) -> Term:
    return like("ScaleAndTranslateGrad", attrs, dy, images.cast(FLOAT32), scale, shift).cast(images.dtype)


@gradient("ScaleAndTranslateGrad")
def scale_and_translate_grad(
    dz: Term, dy: Term, images: Term, scale: Term, shift: Term, *, attrs: Attrs
) -> tuple[Term, None]:
    return like("ScaleAndTranslate", attrs, dz, _picture_size(dy), scale, shift), None


@gradient("ResizeArea")
def resize_area(dy: Term, images: Term, size: Term, *, attrs: Attrs) -> Term:
    """Resizing an identity matrix gives the weights along one axis."""
    for axis, equation in ((1, "bHwc,Hh->bhwc"), (2, "bhWc,Ww->bhwc")):
        length = shape_of(images)[axis]
        identity = count_up(length)("OneHot", length, constant(1, FLOAT32), 0)
        weights = like("ResizeArea", attrs, identity[None, :, None], [size[axis - 1], 1])[0, :, 0]
        dy = apply("Einsum", [dy, weights], equation=equation)
    return dy.cast(images.dtype)


@gradient("ImageProjectiveTransformV3")
def warp(dy: Term, images: Term, transforms: Term, size: Term, blank: Term, *, attrs: Attrs) -> Term:
    """The pixels that one result mixes differ in the parities of their rows and columns.

    So warping just the pixels of one such kind gives that pixel's weight, and warping their rows and columns
    finds it. The op computes in float32, which could not hold the position of a pixel in a whole batch.
    """
    shape = shape_of(images)
    pictures, rows, columns = (count_up(shape[axis]) for axis in range(3))
    kinds = ((rows % 2)[:, None] * 2 + columns % 2)("OneHot", 4, constant(1, FLOAT32), 0)

    def warped(tensor: Term) -> Term:
        batch = tensor("BroadcastTo", join(shape[:3], [4]))
        return like("ImageProjectiveTransformV3", attrs, batch, transforms, size, constant(0, FLOAT32))

    weights = warped(kinds)
    row, column = (
        warped(kinds * numbers.cast(FLOAT32))("DivNoNan", weights)("Round").cast(INT32)
        for numbers in (rows[:, None, None], columns[:, None])
    )
    sources = (pictures[:, None, None, None] * shape[1] + row) * shape[2] + column
    shares = weights.cast(dy.dtype)[..., None] * dy[..., None, :]
    return shares("UnsortedSegmentSum", sources, product(shape[:3])).reshape(shape)


@formula("AdjustContrastv2")
def adjust_contrast(images: Term, factor: Term) -> Term:
    mean = images("Mean", [-3, -2], keep_dims=True)
    return (images - mean) * factor.cast(images.dtype) + mean


def _channels(pixels: Term) -> list[Term]:
    return apply_all("Unpack", pixels, num=3, axis=-1)


@formula("RGBToHSV")
def to_hsv(pixels: Term) -> Term:
    red, green, blue = _channels(pixels)
    value = red("Maximum", green)("Maximum", blue)
    spread = value - red("Minimum", green)("Minimum", blue)
    others = green("Equal", value).where(
        (blue - red)("DivNoNan", spread) + 2, (red - green)("DivNoNan", spread) + 4
    )
    hue = red("Equal", value).where((green - blue)("DivNoNan", spread), others) / 6 % 1
    saturation = value("Greater", 0).where(spread("DivNoNan", value), 0)
    return apply("Pack", [hue, saturation, value], axis=-1)


@formula("HSVToRGB")
def to_rgb(pixels: Term) -> Term:
    hue, saturation, value = _channels(pixels)
    turn = hue * 6
    ramps = [(turn - 3)("Abs") - 1, 2 - (turn - 2)("Abs"), 2 - (turn - 4)("Abs")]
    channels = [(1 - saturation + saturation * ramp("ClipByValue", 0, 1)) * value for ramp in ramps]
    return apply("Pack", channels, axis=-1)


@formula("AdjustHue")
def adjust_hue(pixels: Term, delta: Term) -> Term:
    hue, *rest = _channels(to_hsv(pixels))
    return to_rgb(apply("Pack", [(hue + delta.cast(hue.dtype)) % 1, *rest], axis=-1))


@formula("AdjustSaturation")
def adjust_saturation(pixels: Term, scale: Term) -> Term:
    hue, saturation, value = _channels(to_hsv(pixels))
    scaled = (saturation * scale.cast(hue.dtype))("ClipByValue", 0, 1)
    return to_rgb(apply("Pack", [hue, scaled, value], axis=-1))

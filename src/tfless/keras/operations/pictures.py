"""Functions of pictures. Inside, a picture is one of a batch and has its channels last."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any

import numpy as np

from tfless.builder.operands import Output
from tfless.errors import InvalidArgumentError
from tfless.ir.dtypes import FLOAT32, INT32, Array, as_dtype, is_float
from tfless.keras.operations.arranging import flip, quarter_turns
from tfless.keras.operations.elementwise import limits_of, saturate_cast
from tfless.keras.operations.operands import (
    Size,
    as_list,
    cast,
    known_size,
    larger,
    move_axes,
    one_of,
    op,
    product,
    reshape,
    size_of,
    sizes_of,
    smaller,
    swap_axes,
    tensor,
)
from tfless.keras.operations.promotion import as_float
from tfless.keras.operations.reductions import deviation, mean
from tfless.keras.operations.registry import KERAS_OPS, TF_FUNCTIONS, keras_op, tf_function
from tfless.keras.operations.signals import check_table
from tfless.keras.tensors import rank_of

_FILTERS = {"bilinear": "triangle", "bicubic": "keyscubic"} | {
    name: name for name in ("lanczos3", "lanczos5", "gaussian", "mitchellcubic")
}
_GREY = [[0.2989], [0.587], [0.114]]


def is_channels_first(data_format: str | None) -> bool:
    return one_of(data_format, [None, "channels_last", "channels_first"], "data_format") == "channels_first"


def of_pictures(function: Callable[..., Output]) -> Callable[..., Output]:
    """Let a function also take one picture alone, and a `data_format`."""

    @wraps(function)
    def adapted(images: Output, *args: Any, data_format: str | None = None, **options: Any) -> Output:
        is_alone, is_first = rank_of(images) == 3, is_channels_first(data_format)
        batch = images[None] if is_alone else images
        result = function(move_axes(batch, 1, -1) if is_first else batch, *args, **options)
        result = move_axes(result, 3, 1) if is_first else result
        return result[0] if is_alone else result

    return adapted


def resized(x: Output, size: Any, method: str = "bilinear", antialias: bool = False) -> Output:
    """The result is float32, unless the method only picks pixels."""
    one_of(method, ["nearest", "area", *_FILTERS], "the interpolation")
    size = tensor(size, x, INT32)
    if method == "nearest":
        return op("ResizeNearestNeighbor", x, size, half_pixel_centers=True)
    if method == "area":
        return op("ResizeArea", x, size)
    if method in ("bilinear", "bicubic") and not antialias:
        return op(f"Resize{method.title()}", x, size, half_pixel_centers=True)
    scale = cast(size, FLOAT32) / cast(op("Shape", x)[1:3], FLOAT32)
    return op("ScaleAndTranslate", x, size, scale, [0, 0], kernel_type=_FILTERS[method], antialias=antialias)


def crop(x: Output, top: Size, left: Size, height: Size, width: Size) -> Output:
    return op("Slice", x, [0, top, left, 0], [-1, height, width, -1])


def crop_centre(x: Output, height: Size, width: Size) -> Output:
    return crop(x, (size_of(x, 1) - height) // 2, (size_of(x, 2) - width) // 2, height, width)


def with_aspect_of(x: Output, size: Sequence[int]) -> tuple[Size, Size]:
    """The height that suits the picture's width, and the width that suits its height."""
    return size_of(x, 2) * size[0] // size[1], size_of(x, 1) * size[1] // size[0]


def _padded(x: Output, rows: Sequence[Size], columns: Sequence[Size], value: Any = 0) -> Output:
    return op("PadV2", x, [[0, 0], rows, columns, [0, 0]], value)


@keras_op("Resize")
@of_pictures
def resize(
    x: Output,
    size: Sequence[int],
    interpolation: str = "bilinear",
    antialias: bool = False,
    crop_to_aspect_ratio: bool = False,
    pad_to_aspect_ratio: bool = False,
    fill_mode: str = "constant",
    fill_value: float = 0.0,
) -> Output:
    sides = list(zip(sizes_of(x)[1:3], with_aspect_of(x, size)))
    if crop_to_aspect_ratio:
        x = crop_centre(x, *(larger(smaller(own, suited), 1) for own, suited in sides))
    elif pad_to_aspect_ratio:
        one_of(fill_mode, ["constant"], "fill_mode")
        rows, columns = ([larger(suited - own, 0) // 2] * 2 for own, suited in sides)
        x = _padded(x, rows, columns, np.array(fill_value).astype(x.dtype))
    return resized(x, size, interpolation, antialias)


def _scaled_to_fit(x: Output, size: Any) -> Output:
    own = cast(op("Shape", x)[1:3], FLOAT32)
    return own * op("Min", cast(tensor(size, x), FLOAT32) / own, 0)


@tf_function("image.resize")
@of_pictures
def tf_resize(
    x: Output,
    size: Any,
    method: str = "bilinear",
    preserve_aspect_ratio: bool = False,
    antialias: bool = False,
) -> Output:
    if preserve_aspect_ratio:
        size = cast(op("Round", _scaled_to_fit(x, size)), INT32)
    return resized(x, size, method, antialias)


@tf_function("compat.v1.image.resize_images", "compat.v1.image.resize")
@of_pictures
def resize_as_tf1(
    x: Output, size: Any, method: Any = 0, align_corners: bool = False, preserve_aspect_ratio: bool = False
) -> Output:
    names = {0: "Bilinear", 1: "NearestNeighbor", 2: "Bicubic", 3: "Area"}
    names |= dict(zip(["bilinear", "nearest", "bicubic", "area"], names.values()))  # type: ignore[arg-type]
    if preserve_aspect_ratio:
        size = cast(op("Round", _scaled_to_fit(x, size)), INT32)
    return op(f"Resize{names[one_of(method, names, 'the method')]}", x, size, align_corners=align_corners)


@tf_function("image.resize_with_pad")
@of_pictures
def resize_with_pad(
    x: Output, target_height: int, target_width: int, method: str = "bilinear", antialias: bool = False
) -> Output:
    own, target = cast(op("Shape", x)[1:3], FLOAT32), np.array([target_height, target_width], FLOAT32)
    exact = own / op("Max", own / target, 0)
    corner = op("Maximum", cast(op("Floor", (target - exact) / 2), INT32), 0)
    fitted = resized(x, cast(op("Floor", exact), INT32), method, antialias)
    return pad_to_box(fitted, corner[0], corner[1], target_height, target_width)


@tf_function("image.crop_to_bounding_box")
@of_pictures
def crop_to_box(
    x: Output, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Output:
    return crop(x, offset_height, offset_width, target_height, target_width)


@tf_function("image.pad_to_bounding_box")
@of_pictures
def pad_to_box(
    x: Output, offset_height: Any, offset_width: Any, target_height: Any, target_width: Any
) -> Output:
    batch, height, width, channels = sizes_of(x)
    rows = [offset_height, target_height - offset_height - height]
    columns = [offset_width, target_width - offset_width - width]
    return reshape(_padded(x, rows, columns), [batch, target_height, target_width, channels])


@tf_function("image.resize_with_crop_or_pad")
@of_pictures
def crop_or_pad(x: Output, target_height: Any, target_width: Any) -> Output:
    height, width = smaller(size_of(x, 1), target_height), smaller(size_of(x, 2), target_width)
    top, left = (target_height - height) // 2, (target_width - width) // 2
    return pad_to_box(crop_centre(x, height, width), top, left, target_height, target_width)


@tf_function("image.central_crop")
@of_pictures
def central_crop(x: Output, central_fraction: float) -> Output:
    def kept(size: Size) -> Size:
        if isinstance(size, int):
            return size - 2 * int((size - size * central_fraction) / 2)
        exact = cast(size, np.float64)
        return size - 2 * cast((exact - exact * central_fraction) / 2, INT32)

    return crop_centre(x, *map(kept, sizes_of(x)[1:3]))


def _margins(size: Size, before: Any, after: Any, target: Any, sign: int) -> list[Size]:
    """Two of `before`, `after` and `target` are given. `sign` is 1 to pad and -1 to crop."""
    if [before, after, target].count(None) != 1:
        raise InvalidArgumentError("exactly two of an axis's margins and target size must be given")
    if target is None:
        return [before, after]
    both = sign * (target - size)
    return [both - after, after] if before is None else [before, both - before]


@keras_op("PadImages")
@of_pictures
def pad_pictures(x: Output, target_height: Any = None, target_width: Any = None, **margins: Any) -> Output:
    top, bottom, left, right = (margins.get(f"{side}_padding") for side in ("top", "bottom", "left", "right"))
    rows = _margins(size_of(x, 1), top, bottom, target_height, 1)
    return _padded(x, rows, _margins(size_of(x, 2), left, right, target_width, 1))


@keras_op("CropImages")
@of_pictures
def crop_pictures(x: Output, target_height: Any = None, target_width: Any = None, **margins: Any) -> Output:
    top, bottom, left, right = (
        margins.get(f"{side}_cropping") for side in ("top", "bottom", "left", "right")
    )
    _, height, width, _ = sizes_of(x)
    top, bottom = _margins(height, top, bottom, target_height, -1)
    left, right = _margins(width, left, right, target_width, -1)
    return crop(x, top, left, height - top - bottom, width - left - right)


@keras_op("RGBToGrayscale")
@of_pictures
def to_grey(x: Output) -> Output:
    return x if known_size(x, -1) == 1 else cast(as_float(x) @ _GREY, x.dtype)


@tf_function("image.convert_image_dtype")
def convert_pixels(x: Output, dtype: Any, saturate: bool = False) -> Output:
    """Floats run from 0 to 1, and integers over their whole range."""
    dtype, convert = as_dtype(dtype), saturate_cast if saturate else cast
    if dtype == x.dtype or (is_float(dtype) and is_float(x.dtype)):
        return cast(x, dtype)
    if is_float(dtype):
        return cast(x, dtype) * (1 / limits_of(x.dtype)[1])
    if is_float(x.dtype):
        return convert(x * (limits_of(dtype)[1] + 0.5), dtype)
    own, wanted = limits_of(x.dtype)[1] + 1, limits_of(dtype)[1] + 1
    return convert(x // (own // wanted), dtype) if own > wanted else convert(x, dtype) * (wanted // own)


def _in_floats(function: Callable[..., Output]) -> Callable[..., Output]:
    def adapted(x: Output, **options: Any) -> Output:
        floats = x if x.dtype.name in ("float16", "float32") else convert_pixels(x, FLOAT32)
        return convert_pixels(function(floats, **options), x.dtype, saturate=True)

    return adapted


@tf_function("image.per_image_standardization")
def standardize(x: Output) -> Output:
    x, axes = cast(x, FLOAT32), [-3, -2, -1]
    least = op("Rsqrt", cast(tensor(product(sizes_of(x)[-3:]), x), FLOAT32))
    return (x - mean(x, axes, keepdims=True)) / op("Maximum", deviation(x, axes, keepdims=True), least)


def _filtered(x: Output, filters: Array, padding: str) -> Output:
    """Each channel with each of the filters, which have the axes (row, column, filter)."""
    weights = np.repeat(filters[:, :, None, :], known_size(x, -1), axis=2)
    return op("DepthwiseConv2dNative", x, weights, strides=[1] * 4, padding=padding)


def _gaussian(sizes: Sequence[int], sigmas: Sequence[float]) -> Array:
    check_table(*sizes)
    lines = [np.exp(-0.5 * ((np.arange(n) - (n - 1) / 2) / sigma) ** 2) for n, sigma in zip(sizes, sigmas)]
    weights = np.outer(*lines)
    return (weights / weights.sum())[..., None]


@keras_op("GaussianBlur")
@of_pictures
def gaussian_blur(x: Output, kernel_size: Sequence[int] = (3, 3), sigma: Sequence[float] = (1, 1)) -> Output:
    return _filtered(x, _gaussian(kernel_size, sigma), "SAME")


@keras_op("SobelEdges")
@tf_function("image.sobel_edges")
@of_pictures
def sobel_edges(x: Output) -> Output:
    downward = np.outer([-1.0, 0, 1], [1, 2, 1])
    padded = op("MirrorPad", x, [[0, 0], [1, 1], [1, 1], [0, 0]], mode="REFLECT")
    return reshape(_filtered(padded, np.stack([downward, downward.T], -1), "VALID"), [*sizes_of(x), 2])


@keras_op("SSIM")
def structural_similarity(
    image1: Output,
    image2: Any,
    max_val: float = 1.0,
    filter_size: int = 11,
    filter_sigma: float = 1.5,
    k1: float = 0.01,
    k2: float = 0.03,
    data_format: str | None = None,
) -> Output:
    window = _gaussian([filter_size] * 2, [filter_sigma] * 2)
    local_mean = partial(of_pictures(_filtered), filters=window, padding="VALID", data_format=data_format)
    x, y = as_float(image1), as_float(tensor(image2, image1))
    mean_x, mean_y = local_mean(x), local_mean(y)
    products, squares = 2 * mean_x * mean_y, mean_x * mean_x + mean_y * mean_y
    c1, c2 = (k1 * max_val) ** 2, (k2 * max_val) ** 2
    luminance = (products + c1) / (squares + c1)
    structure = (2 * local_mean(x * y) - products + c2) / (local_mean(x * x + y * y) - squares + c2)
    return mean(luminance * structure, [-3, -2, -1])


@keras_op("AffineTransform")
@of_pictures
def affine_transform(
    x: Output,
    transform: Any,
    interpolation: str = "bilinear",
    fill_mode: str = "constant",
    fill_value: Any = 0,
) -> Output:
    rows = reshape(cast(tensor(transform, x), FLOAT32), [-1, 8])
    modes = {"interpolation": interpolation.upper(), "fill_mode": fill_mode.upper()}
    return op("ImageProjectiveTransformV3", x, rows, sizes_of(x)[1:3], fill_value, **modes)


@keras_op("ExtractPatches")
def extract_patches(
    x: Output,
    size: Any,
    strides: Any = None,
    dilation_rate: Any = 1,
    padding: str = "valid",
    data_format: str | None = None,
) -> Output:
    rank = max(2, len(as_list(size)))
    is_alone, is_first = rank_of(x) == rank + 1, is_channels_first(data_format)
    sizes, steps, rates = ([1, *np.broadcast_to(n, rank), 1] for n in (size, strides or size, dilation_rate))
    x = x[None] if is_alone else x
    x = move_axes(x, 1, -1) if is_first else x
    attrs: dict[str, Any] = {"ksizes": sizes, "strides": steps, "padding": padding.upper()}
    if rank == 2:
        patches = op("ExtractImagePatches", x, rates=rates, **attrs)
    else:
        one_of(max(rates), [1], "the dilation of a volume's patches")
        patches = op("ExtractVolumePatches", x, **attrs)
    patches = move_axes(patches, -1, 1) if is_first else patches
    return patches[0] if is_alone else patches


@tf_function("image.extract_patches")
def tf_extract_patches(x: Output, sizes: Any, strides: Any, rates: Any, padding: str) -> Output:
    return op("ExtractImagePatches", x, ksizes=sizes, strides=strides, rates=rates, padding=padding)


@tf_function("image.crop_and_resize")
def crop_and_resize(x: Output, boxes: Any, box_indices: Any, crop_size: Any, **attrs: Any) -> Output:
    return op("CropAndResize", x, boxes, box_indices, crop_size, **attrs)


KERAS_OPS.update(
    RGBToHSV=of_pictures(partial(op, "RGBToHSV")),
    HSVToRGB=of_pictures(partial(op, "HSVToRGB")),
    DepthToSpace=of_pictures(partial(op, "DepthToSpace")),
    SpaceToDepth=of_pictures(partial(op, "SpaceToDepth")),
)
TF_FUNCTIONS.update(
    {
        "image.flip_left_right": lambda x: flip(x, -2),
        "image.flip_up_down": lambda x: flip(x, -3),
        "image.transpose": lambda x: swap_axes(x, -3, -2),
        "image.rot90": partial(quarter_turns, axes=[-3, -2]),
        "image.grayscale_to_rgb": lambda x: op("ConcatV2", [x, x, x], -1),
        "image.rgb_to_grayscale": _in_floats(lambda x: x @ _GREY),
        "image.adjust_brightness": _in_floats(lambda x, delta: x + delta),
        "image.adjust_gamma": _in_floats(lambda x, gamma=1, gain=1: gain * x**gamma),
        "image.adjust_hue": _in_floats(lambda x, delta: op("AdjustHue", x, delta)),
        "image.adjust_contrast": _in_floats(
            lambda x, contrast_factor: op("AdjustContrastv2", x, contrast_factor)
        ),
        "image.adjust_saturation": _in_floats(
            lambda x, saturation_factor: op("AdjustSaturation", x, saturation_factor)
        ),
    }
)

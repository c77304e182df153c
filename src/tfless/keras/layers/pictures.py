"""Preprocessing layers for pictures. Most of the random ones do nothing at inference."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tfless.builder.arguments import build
from tfless.builder.branches import cond
from tfless.builder.operands import Operand, Output
from tfless.builder.scope import Scope
from tfless.errors import UnimplementedError
from tfless.ir.dtypes import FLOAT32, INT32
from tfless.keras.config import Config
from tfless.keras.operations.elementwise import clip, is_nan
from tfless.keras.operations.operands import (
    Size,
    cast,
    count_up,
    larger,
    op,
    pad_axis,
    reshape,
    size_of,
    sizes_of,
    smaller,
    tensor,
    where,
)
from tfless.keras.operations.pictures import crop_centre, of_pictures, resize, resized, with_aspect_of
from tfless.keras.operations.reductions import reduce
from tfless.keras.table import layer
from tfless.keras.tensors import rank_of
from tfless.keras.weights import Weights

_KEYS = "data_format bounding_box_format rng_type"
_RANDOM_LAYERS = """AugMix CutMix Equalization MixUp Mosaic RandAugment RandomBrightness
    RandomColorDegeneration RandomColorJitter RandomContrast RandomElasticTransform RandomErasing RandomFlip
    RandomGaussianBlur RandomGrayscale RandomHeight RandomHue RandomInvert RandomPerspective
    RandomPosterization RandomRotation RandomSaturation RandomSharpness RandomShear RandomTranslation
    RandomWidth RandomZoom Solarization"""
_RANDOM_KEYS = """addition_factor all_ops alpha bins brightness_factor chain_depth contrast_factor factor
    fill_mode fill_value height_factor hue_factor interpolation kernel_size mode num_chains num_ops offset
    saturation_factor scale sigma threshold_factor value_range width_factor x_factor y_factor"""
_LEVELS = 256


def _transform(
    scope: Scope,
    config: Config,
    inputs: Any,
    change: Callable[[Output], Output],
    change_labels: Callable[[Output], Output] | None = None,
) -> Any:
    """Keras 3 also takes a dict, with the pictures, their labels and their boxes.

    A layer that moves pixels gives `change_labels`, for the pictures that hold a label for each pixel.
    """

    def apply(function: Callable[[Output], Output], x: Operand) -> Output:
        floats = cast(build(scope, "Identity", x), config.compute_dtype)
        return cast(
            of_pictures(function)(floats, data_format=config.get("data_format")), config.compute_dtype
        )

    if not isinstance(inputs, Mapping):
        return apply(change, inputs)
    outputs = {**inputs, "images": apply(change, inputs["images"])}
    if change_labels and "bounding_boxes" in inputs:
        raise UnimplementedError("moving bounding boxes with their pictures is not supported")
    if change_labels and "segmentation_masks" in inputs:
        outputs["segmentation_masks"] = apply(change_labels, inputs["segmentation_masks"])
    return outputs


def _refuse_training(training: bool) -> None:
    if training:
        raise UnimplementedError("it is called with training=True, and its random changes are not supported")


@layer(*_RANDOM_LAYERS.split(), keys=f"{_KEYS} {_RANDOM_KEYS}")
def augmentation(scope: Scope, config: Config, weights: Weights, inputs: Any, training: bool = False) -> Any:
    _refuse_training(training)
    if not isinstance(inputs, Operand):
        return inputs
    keeps_dtype = config.class_name in ("RandomHeight", "RandomWidth")
    return cast(inputs.as_output(), None if keeps_dtype else config.compute_dtype)


@layer(
    "Resizing",
    keys=f"""{_KEYS} height width interpolation antialias crop_to_aspect_ratio pad_to_aspect_ratio fill_mode
        fill_value""",
)
def resizing(scope: Scope, config: Config, weights: Weights, inputs: Any) -> Any:
    keys = ("antialias", "crop_to_aspect_ratio", "pad_to_aspect_ratio", "fill_mode", "fill_value")
    options = {key: config[key] for key in keys if key in config}

    def resizer(method: str) -> Callable[[Output], Output]:
        return lambda x: resize(x, [config["height"], config["width"]], method.lower(), **options)

    return _transform(
        scope, config, inputs, resizer(config.get("interpolation", "bilinear")), resizer("nearest")
    )


@layer("CenterCrop", keys=f"{_KEYS} height width")
def centre_crop(scope: Scope, config: Config, weights: Weights, inputs: Any) -> Any:
    """A picture that is too small is cut to the wanted proportions, and enlarged."""
    size = [config["height"], config["width"]]

    def cropper(method: str) -> Callable[[Output], Output]:
        def cropped(x: Output) -> Output:
            def enlarged() -> Output:
                return cast(resize(x, size, method, crop_to_aspect_ratio=True), x.dtype)

            spare = smaller(size_of(x, 1) - size[0], size_of(x, 2) - size[1])
            if isinstance(spare, int):
                return crop_centre(x, *size) if spare >= 0 else enlarged()
            return cond(scope, spare >= 0, lambda: crop_centre(x, *size), enlarged)

        return cropped

    return _transform(scope, config, inputs, cropper("bilinear"), cropper("nearest"))


@layer("RandomCrop", keys=f"{_KEYS} height width")
def random_crop(scope: Scope, config: Config, weights: Weights, inputs: Any, training: bool = False) -> Any:
    """At inference, older versions cut the picture to the wanted proportions and resize it."""
    if training or config.version >= (3, 8):
        return augmentation(scope, config, weights, inputs, training)
    size = [config["height"], config["width"]]

    def fitted(x: Output) -> Output:
        if config.version < (3, 6):
            return resize(x, size, crop_to_aspect_ratio=True)
        # Keras 3.6 and 3.7 find that cut's corner, but take only the wanted size from there.
        spares = [larger(own - suited, 0) for own, suited in zip(sizes_of(x)[1:3], with_aspect_of(x, size))]
        top, left = (spare // 2 for spare in spares)
        return resized(x[:, top : top + size[0], left : left + size[1]], size)

    return _transform(scope, config, inputs, fitted, fitted)


def _in_levels(config: Config, change: Callable[[Output], Output]) -> Callable[[Output], Output]:
    """Let a function of pixels from 0 to 255 take those in the layer's range."""
    low, high = sorted(config.get("value_range", (0, 255)))
    if (low, high) == (0, 255):
        return change
    return lambda x: change((x - low) / (high - low) * 255) / 255 * (high - low) + low


@layer("AutoContrast", keys=f"{_KEYS} value_range")
def auto_contrast(scope: Scope, config: Config, weights: Weights, inputs: Any) -> Any:
    def stretched(x: Output) -> Output:
        low, high = (reduce(name, x, [1, 2], keepdims=True) for name in ("Min", "Max"))
        scale = 255 / (high - low)
        return clip(x * scale - low * scale, 0, 255)

    def where_not_flat(x: Output) -> Output:
        y = _in_levels(config, stretched)(x)
        return where(is_nan(y), x, y)

    # Keras takes the second and third axes for the picture's, whatever the data format.
    return _transform(scope, config.replace(data_format=None), inputs, where_not_flat)


@layer(
    "ContrastLimitedAdaptiveHistogramEqualization",
    keys=f"{_KEYS} value_range clip_limit tile_grid_size factor",
)
def adaptive_equalization(scope: Scope, config: Config, weights: Weights, inputs: Any) -> Any:
    def equalized(x: Output) -> Output:
        return _equalized(cast(x, FLOAT32), config["tile_grid_size"], config["clip_limit"])

    return _transform(scope, config, inputs, _in_levels(config, equalized))


def _equalized(x: Output, grid: Sequence[int], clip_limit: float) -> Output:
    """Each tile's histogram gives a curve. A pixel gets a blend of the curves of the four nearest tiles."""
    batch, height, width, channels = sizes_of(x)
    tile = [(size + count - 1) // count for size, count in zip((height, width), grid)]
    margins = [[0, side * count - size] for side, count, size in zip(tile, grid, (height, width))]
    levels = cast(clip(op("MirrorPad", x, [[0, 0], *margins, [0, 0]], mode="SYMMETRIC"), 0, 255), INT32)

    def bins(rows: Output, columns: Output, levels: Output) -> Output:
        """Each pixel's place in the table of all curves, for these tiles."""
        tiles = (count_up(batch, x)[:, None, None] * grid[0] + rows[:, None]) * grid[1] + columns
        return (tiles[..., None] * channels + count_up(channels, x)) * _LEVELS + levels

    own_tiles = [count_up(side * count, x) // side for side, count in zip(tile, grid)]
    places = reshape(bins(own_tiles[0], own_tiles[1], levels), [-1])
    counts = op(
        "DenseBincount", places, batch * grid[0] * grid[1] * channels * _LEVELS, tensor([], x, FLOAT32)
    )
    curves = _curves(reshape(counts, [-1, _LEVELS]), cast(tensor(tile[0] * tile[1], x), FLOAT32), clip_limit)
    terms = [
        op("GatherV2", reshape(curves, [-1]), bins(rows, columns, levels[:, :height, :width]), 0)
        * (row_share[:, None] * column_share)[..., None]
        for rows, row_share in _nearest_tiles(height, tile[0], grid[0], x)
        for columns, column_share in _nearest_tiles(width, tile[1], grid[1], x)
    ]
    return reshape(op("AddN", terms), sizes_of(x))


def _curves(counts: Output, area: Output, clip_limit: float) -> Output:
    if clip_limit > 0:
        clipped = op("Minimum", counts, area * (clip_limit / _LEVELS))
        counts = clipped + reduce("Mean", counts - clipped, -1, keepdims=True)
    totals = op("Cumsum", counts, -1)
    span = area - totals[:, :1]
    return clip((totals - totals[:, :1]) * 255 / where(op("Equal", span, 0), 1, span), 0, 255)


def _nearest_tiles(size: Size, side: Size, count: int, beside: Output) -> list[tuple[Output, Output]]:
    """For each pixel of an axis: the tile before it with its share, and the tile after it with its share."""
    position = cast(count_up(size, beside), FLOAT32) / cast(tensor(side, beside), FLOAT32) - 0.5
    before = op("Floor", position)
    tiles = [clip(cast(before, INT32) + step, 0, count - 1) for step in (0, 1)]
    return list(zip(tiles, [1 - (position - before), position - before]))


@layer("MaxNumBoundingBoxes", keys=f"{_KEYS} max_number fill_value factor")
def limit_boxes(scope: Scope, config: Config, weights: Weights, inputs: Any) -> Any:
    if not isinstance(inputs, Mapping) or "bounding_boxes" not in inputs:
        return inputs
    count, axis = config["max_number"], rank_of(inputs["images"]) - 3

    def fitted(x: Output) -> Output:
        sizes = sizes_of(x)
        kept = x[(*[slice(None)] * axis, slice(count))]
        padded = pad_axis(kept, axis, 0, larger(count - sizes[axis], 0), config.get("fill_value", -1))
        return reshape(padded, [*sizes[:axis], count, *sizes[axis + 1 :]])

    boxes = inputs["bounding_boxes"]
    return {**inputs, "bounding_boxes": {**boxes, **{key: fitted(boxes[key]) for key in ("boxes", "labels")}}}

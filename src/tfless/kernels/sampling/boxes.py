"""Random crops that keep enough of some object. The arithmetic is in float32, as TensorFlow's is."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tfless.ir.dtypes import FLOAT32, INT64, Array
from tfless.kernels.checks import require, scalar
from tfless.kernels.context import Context
from tfless.kernels.random.distributions import Position
from tfless.kernels.random.stateful import generator_of
from tfless.kernels.random.stateless import from_seeds
from tfless.kernels.registry import Effect, kernel, kernel_factory
from tfless.kernels.sampling.draws import Draws
from tfless.resources.runs import current_run

Crop = tuple[Array, Array, Array]


def _propose(
    height: int, width: int, area_range: list[float], aspect: np.float32, draws: Draws
) -> list[int] | None:
    """The top, left, bottom and right of a crop with this aspect ratio, or None if there is none."""
    least_area, most_area = (np.float32(share) * width * height for share in area_range)
    if not (height and width) or least_area > most_area:
        return None

    def columns_for(rows: int) -> int:
        return round(rows * aspect)

    most_rows = round(np.sqrt(most_area / aspect))
    if columns_for(most_rows) > width:
        most_rows = int((width + 0.5 - 1e-7) / float(aspect))
        if columns_for(most_rows) > width:
            most_rows -= 1
    most_rows = min(most_rows, height)
    rows = min(round(np.sqrt(least_area / aspect)), most_rows)
    if rows < most_rows:
        rows += draws.below(most_rows - rows + 1)
    # Rounding may have put the area just outside its range.
    if rows * columns_for(rows) < least_area:
        rows += 1
    if rows * columns_for(rows) > most_area:
        rows -= 1
    columns = columns_for(rows)
    if not (least_area <= rows * columns <= most_area and 0 < rows <= height and 0 < columns <= width):
        return None
    top = draws.below(height - rows) if rows < height else 0
    left = draws.below(width - columns) if columns < width else 0
    return [top, left, top + rows, left + columns]


def _covers_an_object(crop: list[int], objects: Array, least_share: float) -> bool:
    areas = (objects[:, 2:] - objects[:, :2]).prod(axis=1).astype(FLOAT32)
    overlap = np.minimum(objects[:, 2:], crop[2:]) - np.maximum(objects[:, :2], crop[:2])
    shares = overlap.clip(0).prod(axis=1).astype(FLOAT32) / areas
    return bool(((areas >= 1) & (shares >= least_share)).any())


def _check_attrs(attrs: Mapping[str, Any]) -> None:
    aspects, areas = attrs["aspect_ratio_range"], attrs["area_range"]
    require(
        len(aspects) == 2 and all(0 < x < np.inf for x in aspects), "aspect_ratio_range must be two ratios"
    )
    require(len(areas) == 2 and all(0 < x <= 1 for x in areas), "area_range must be two numbers in (0, 1]")
    require(attrs["max_attempts"] > 0, "max_attempts must be greater than zero")


def _sample(
    position: Position, image_size: Array, boxes: Array, least_share: float, attrs: Mapping[str, Any]
) -> Crop:
    require(image_size.shape == (3,), "image_size must be a height, a width and a number of channels")
    height, width, _ = image_size.tolist()
    require(0 <= min(height, width) <= max(height, width) < 2**31 - 1, "the image's size is out of range")
    require(boxes.ndim == 3 and boxes.shape[2] == 4, "bounding_boxes must be [batch, boxes, 4]")
    require(((boxes >= 0) & (boxes <= 1)).all(), "the coordinates of a box must be in [0, 1]")
    require(least_share >= 0, "min_object_covered must not be negative")
    require(boxes.size or attrs["use_image_if_no_bounding_boxes"], "there are no bounding boxes")
    whole, scale = [0, 0, height, width], np.array([height, width] * 2, FLOAT32)
    objects = (boxes.reshape(-1, 4) * scale).astype(INT64) if boxes.size else np.array([whole])

    draws, crop = Draws(position), whole
    narrowest, widest = map(np.float32, attrs["aspect_ratio_range"])
    for _ in range(attrs["max_attempts"]):
        current_run().check()
        aspect = draws.float32() * (widest - narrowest) + narrowest
        proposal = _propose(height, width, attrs["area_range"], aspect, draws)
        if proposal and _covers_an_object(proposal, objects, least_share):
            crop = proposal
            break
    top, left, bottom, right = crop
    begin, size = np.array([[top, left, 0], [bottom - top, right - left, -1]]).astype(image_size.dtype)
    return begin, size, (np.array(crop, FLOAT32) / scale).reshape(1, 1, 4)


@kernel_factory("SampleDistortedBoundingBox", "SampleDistortedBoundingBoxV2")
def distorted_box(*, seed: int, seed2: int, max_attempts: int, context: Context) -> Callable[..., Crop]:
    attrs, generator = context.node.attrs, generator_of(context, seed, seed2)
    _check_attrs(attrs)

    def run(image_size: Array, boxes: Array, covered: Array | None = None) -> Crop:
        least_share = (
            attrs["min_object_covered"] if covered is None else scalar(covered, "min_object_covered")
        )
        return _sample(generator().reserve(max_attempts), image_size, boxes, least_share, attrs)

    return run


@kernel("StatelessSampleDistortedBoundingBox", effect=Effect.READS)
def seeded_distorted_box(
    image_size: Array, boxes: Array, covered: Array, seeds: Array, *, context: Context
) -> Crop:
    attrs = context.node.attrs
    _check_attrs(attrs)
    return _sample(from_seeds(seeds), image_size, boxes, scalar(covered, "min_object_covered"), attrs)

import io
import itertools

import numpy as np
import pytest
import tensorflow as tf
from kernels.data.pipelines import open_session
from PIL import Image

from oracle import assert_same, check_op, outcome, sample

ONCE = {"modes": ["never"]}


@pytest.mark.parametrize(("channels", "dtype"), [(1, np.float32), (3, np.float16), (4, np.float32)])
def test_drawing_boxes(channels, dtype):
    rng = np.random.default_rng(0)
    images, corners = sample(rng, (2, 19, 22, channels), dtype), rng.uniform(-0.4, 1.2, (2, 14, 2))
    boxes = np.concatenate([corners, corners + rng.uniform(-0.1, 0.6, corners.shape)], -1).astype(np.float32)
    for colours in ((3, 4), (0, 4), (2, 2)):
        check_op("DrawBoundingBoxesV2", images, boxes, sample(rng, colours), **ONCE)


@pytest.mark.parametrize(("centered", "normalized"), list(itertools.product([False, True], repeat=2)))
def test_glimpses(centered, normalized):
    rng = np.random.default_rng(0)
    images, offsets = sample(rng, (20, 7, 9, 2)), sample(rng, (20, 2)) * (0.6 if normalized else 4)
    attrs = {"centered": centered, "normalized": normalized, "uniform_noise": False, "noise": "zero"}
    for size in ([3, 4], [0, 2]):
        check_op("ExtractGlimpseV2", images, size, offsets, **attrs, **ONCE)


@pytest.mark.parametrize("noise", ["uniform", "gaussian"])
def test_noise_round_a_glimpse(noise):
    images = np.float32([[[[1, 11], [2, 12]], [[3, 13], [4, 14]]]])
    session, name = open_session(
        lambda: tf.image.extract_glimpse(images, [30, 30], [[0, 0]], False, False, noise)
    )
    first, second = session.run(name), session.run(name)
    assert (first[:, :2, :2] == images).all() and (first != second).any()
    assert first.min() >= 1 and first.max() <= 14 and (first[..., 0].max() <= 4) == (noise == "gaussian")


def webp(channels, frames=1, **options):
    pixels = np.random.default_rng(0).integers(0, 256, (frames, 9, 11, channels), np.uint8)
    first, *rest = map(Image.fromarray, pixels)
    first.save(file := io.BytesIO(), "WEBP", save_all=frames > 1, append_images=rest, **options)
    return file.getvalue()


@pytest.mark.parametrize("frames", [1, 3])
@pytest.mark.parametrize(("channels", "lossless"), [(3, False), (3, True), (4, False), (4, True)])
def test_webp(channels, lossless, frames):
    data = webp(channels, frames, lossless=lossless)
    for wanted in (0, 3, 4):
        check_op("DecodeWebP", data, channels=wanted, **ONCE)
    for expand in (False, True):
        check_op("DecodeImage", data, expand_animations=expand, **ONCE)


def test_webp_among_other_formats_and_damaged():
    data = webp(3)
    for contents in (data[:40], b"RIFF", tf.io.encode_png(np.ones((2, 2, 3), np.uint8)).numpy()):
        check_op("DecodeWebP", contents, **ONCE)
    session, name = open_session(lambda: tf.io.decode_png(data))
    assert_same(session.run(name), tf.io.decode_webp(data).numpy()[0])
    check_op("DecodeImage", data, dtype=tf.float32, **ONCE)
    animation = webp(4, 2)
    session, name = open_session(lambda: tf.io.decode_webp(animation[:24] + b"\xff" * 6 + animation[30:]))
    assert outcome(session.run, name).code == "RESOURCE_EXHAUSTED"

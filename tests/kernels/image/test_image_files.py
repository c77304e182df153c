"""Decoding and encoding pictures."""

import io
import struct
import zlib

import numpy as np
import pytest
import tensorflow as tf
from PIL import Image

import tfless
from oracle import Failure, check_op, outcome, v1
from tfless.kernels.image.codecs import jpeg

ROUNDS = 8
ADAM7 = ((0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1))


def check(op, *inputs, **attrs):
    return check_op(op, *inputs, modes=("never",), **attrs)


def picture(rng, height, width, channels, dtype=np.uint8):
    """Smooth enough for every PNG filter to have its turn."""
    steps = rng.integers(-4, 6, (height, width, channels)) * (np.iinfo(dtype).max // 255)
    return steps.cumsum(0).cumsum(1).astype(dtype)


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def png_file(samples, kind, depth, interlaced=False, size=None, **extra):
    def line(row):
        bits = np.unpackbits(row.astype(">u2").view(np.uint8)).reshape(-1, 16)[:, -depth:]
        return b"\0" + np.packbits(bits).tobytes()

    parts = [samples[y::down, x::across] for y, x, down, across in ADAM7] if interlaced else [samples]
    header = struct.pack(">IIBBBBB", *(size or samples.shape[1::-1]), depth, kind, 0, 0, interlaced)
    stream = zlib.compress(b"".join(line(row.ravel()) for part in parts if part.size for row in part))
    chunks = [
        name.encode() + body for name, body in {"IHDR": header, **extra, "IDAT": stream, "IEND": b""}.items()
    ]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(c) - 4).to_bytes(4) + c + zlib.crc32(c).to_bytes(4) for c in chunks
    )


def gif_file(rng, frames=3, side=20, **options):
    images = [picture(rng, side, side + 3, 3)]
    for _ in range(frames - 1):
        images.append(images[-1].copy())
        images[-1][rng.integers(side) :, rng.integers(side) :] = rng.integers(256)
    first, *rest = map(Image.fromarray, images)
    return saved(first, "GIF", save_all=True, append_images=rest, **options)


@pytest.fixture(scope="module")
def files():
    rng = np.random.default_rng(0)
    image = Image.fromarray(picture(rng, 19, 21, 3))
    return {kind: saved(image, kind) for kind in ("JPEG", "PNG", "GIF", "BMP")} | {"animation": gif_file(rng)}


@pytest.fixture(scope="module")
def decode():
    with tf.Graph().as_default() as graph:
        tf.raw_ops.DecodeImage(contents=v1.placeholder(tf.string, name="file"), name="pixels")
    with tfless.Session(tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString())) as session:
        yield lambda data: session.run("pixels:0", {"file:0": data})


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "GIF", "BMP", "animation"])
def test_each_decoder_on_each_format(kind, files):
    check("DecodeGif", files[kind])
    for channels in (0, 1, 3, 4):
        for op in ("DecodeJpeg", "DecodePng", "DecodeBmp", "DecodeImage"):
            check(op, files[kind], channels=channels)
    for dtype in (np.uint16, np.float32):
        check("DecodeImage", files[kind], dtype=dtype, expand_animations=False)


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_jpeg_options(mode):
    rng = np.random.default_rng(1)
    for _ in range(2 * ROUNDS):
        height, width = rng.integers(1, 50, 2).tolist()
        image = Image.fromarray(picture(rng, height, width, 3)).convert(mode)
        data = saved(
            image,
            "JPEG",
            subsampling=int(rng.integers(1 if mode == "CMYK" else 3)),
            progressive=bool(rng.integers(2)),
        )
        attrs = {"channels": int(rng.choice([0, 1, 3])), "ratio": int(rng.choice([1, 1, 2, 4, 8]))}
        attrs |= {
            "fancy_upscaling": bool(rng.integers(2)),
            "dct_method": str(rng.choice(["", "INTEGER_ACCURATE"])),
        }
        check("DecodeJpeg", data, **attrs)
        check("ExtractJpegShape", data)


def test_jpeg_windows_and_damage(files):
    data = files["JPEG"]
    # TensorFlow upsamples colour differently in a window's outer columns, unless they are the picture's.
    for window in ([0, 0, 19, 21], [3, 0, 7, 21], [0, 0, 20, 5], [-1, 0, 5, 5], [0, 0, 0, 5]):
        check("DecodeAndCropJpeg", data, window)
    assert isinstance(check("DecodeJpeg", data[:-60]), Failure)
    check("DecodeJpeg", data + b"trailing \xff\xda bytes")
    check("DecodeJpeg", data[:-2] + b"stray bytes" + data[-2:])
    assert isinstance(check("DecodeJpeg", data, ratio=3), Failure)


def test_recovering_a_truncated_jpeg():
    """TensorFlow sees only the whole file, since it can spin for ever on a cut one."""
    data = saved(Image.fromarray(picture(np.random.default_rng(9), 64, 32, 3)), "JPEG")
    whole, recovered = tf.io.decode_jpeg(data).numpy(), jpeg.decode(data[:-60], 0, recover=True)
    assert recovered.shape == whole.shape
    np.testing.assert_array_equal(recovered[:24], whole[:24])


@pytest.mark.parametrize(
    ("kind", "depth"),
    [
        (0, 1),
        (0, 2),
        (0, 4),
        (3, 1),
        (3, 4),
        (3, 8),
        *((kind, depth) for kind in (0, 2, 4, 6) for depth in (8, 16)),
    ],
)
def test_png_kinds(kind, depth):
    rng = np.random.default_rng(2)
    for transparent in (False, True):
        samples = rng.integers(0, 2**depth, (*rng.integers(1, 12, 2), {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[kind]))
        extra = {"PLTE": rng.bytes(3 << depth)} if kind == 3 else {}
        if transparent and kind < 4:
            extra["tRNS"] = rng.bytes(2) if kind == 3 else samples[0, 0].astype(">u2").tobytes()
        data = png_file(samples, kind, depth, interlaced=transparent, **extra)
        for channels in (0, 1, 3, 4):
            for dtype in (np.uint8, np.uint16):
                check("DecodePng", data, channels=channels, dtype=dtype)


@pytest.mark.parametrize(
    "extra", [{"sRGB": b"\0"}, *({"gAMA": g.to_bytes(4)} for g in (45455, 70000, 100000))]
)
def test_png_to_grey_follows_gamma(extra):
    rng = np.random.default_rng(8)
    samples = rng.integers(0, 256, (30, 30, 3))
    samples[0] = samples[0, :, :1]
    check("DecodePng", png_file(samples, 2, 8, **extra), channels=1)
    check("DecodePng", png_file(samples, 2, 8, **extra), channels=3)
    check("DecodePng", png_file(samples[..., :1], 3, 8, **extra, PLTE=rng.bytes(768)), channels=1)


@pytest.mark.parametrize("options", [{}, {"interlace": False}, {"transparency": 3}, {"disposal": 2}], ids=str)
def test_gif(options):
    rng = np.random.default_rng(3)
    for frames, side in ((1, 1), (1, 150), (4, 20)):
        check("DecodeGif", gif_file(rng, frames, side, **options))


@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "1"])
def test_bmp(mode):
    data = saved(Image.fromarray(picture(np.random.default_rng(4), 4, 5, 4)).convert(mode), "BMP")
    top_down = data[:22] + struct.pack("<i", -4) + data[26:]
    for channels in (0, 3, 4):
        check("DecodeBmp", data, channels=channels)
        check("DecodeBmp", top_down, channels=channels)


def test_encode_jpeg():
    rng = np.random.default_rng(5)
    for _ in range(2 * ROUNDS):
        image = picture(rng, *rng.integers(1, 40, 2), rng.choice([1, 3]))
        attrs = {
            name: bool(rng.integers(2)) for name in ("progressive", "optimize_size", "chroma_downsampling")
        }
        check("EncodeJpeg", image, quality=int(rng.integers(101)), **attrs)
    check("EncodeJpeg", image, density_unit="cm", x_density=7, y_density=9, xmp_metadata="<x/>")
    check("EncodeJpegVariableQuality", image, 40)
    for bad in (picture(rng, 2, 2, 2), picture(rng, 0, 2, 3), image[0]):
        assert isinstance(check("EncodeJpeg", bad), Failure)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_encode_png(dtype):
    rng = np.random.default_rng(6)
    for _ in range(2 * ROUNDS):
        image = picture(rng, *rng.choice([1, 3, 10, 70], 2), rng.integers(1, 5), dtype)
        (data,) = check("EncodePng", image, compression=int(rng.choice([-1, 1, 9])))
        check("DecodePng", data, dtype=dtype)
    check("EncodePng", np.stack([image, image[::-1]]))
    assert isinstance(check("EncodePng", picture(rng, 2, 2, 5, dtype)), Failure)


def test_what_is_no_picture(files):
    for data in (b"", b"text", [files["PNG"]], *(file[:20] for file in files.values()), files["PNG"][:-30]):
        assert isinstance(check("DecodeImage", data), Failure)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "BMP", "animation"])
def test_damaged_files_raise_only_op_errors(kind, files, decode, monkeypatch):
    monkeypatch.setattr("tfless.limits.MAX_PICTURE_PIXELS", 10_000)
    rng = np.random.default_rng(7)
    for _ in range(40 * ROUNDS):
        data = np.frombuffer(files[kind], np.uint8).copy()
        data[rng.integers(rng.choice([40, data.size]), size=2)] = rng.integers(256, size=2)
        result = outcome(decode, data[: rng.choice([data.size, rng.integers(data.size)])].tobytes())
        if isinstance(result, Failure):
            assert result.code in ("INVALID_ARGUMENT", "RESOURCE_EXHAUSTED", "UNIMPLEMENTED"), result


def test_huge_pictures_are_refused_from_their_headers(files, decode):
    side = (60_000).to_bytes(2)
    frame = files["JPEG"].index(b"\xff\xc0") + 5
    for data in (
        files["JPEG"][:frame] + side * 2 + files["JPEG"][frame + 4 :],
        png_file(np.zeros((1, 1, 1), int), 0, 8, size=(60_000, 60_000)),
        b"GIF89a" + bytes(7) + b"," + bytes(4) + side[::-1] * 2 + b"\0\2\0;",
    ):
        with pytest.raises(tfless.errors.ResourceExhaustedError):
            decode(data)

"""Targets for records, sound, vocabularies and pictures. Most feed a session, as a model's user would."""

import io
import struct
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from PIL import Image

import tfless
from tfless import ops
from tfless.formats.checksums import masked_crc32c
from tfless.formats.protos import message_class
from tfless.formats.tfrecord import read_records, write_records
from tfless.ir.dtypes import string_array
from tfless.kernels.image.codecs import png as png_codec
from tfless.kernels.signal.wav import encode_wav
from tfless.native.pictures.decoding import png_chunks
from tools.fuzz.checkpoints import Case
from tools.fuzz.mutation import mutate_bytes, mutate_message

_KINDS = ["float32", "int64", "string"]
_KEYS = ["floats", "integers", "strings"]
_FEATURES = {
    "floats": {"float_list": {"value": [0.5, -2.0]}},
    "integers": {"int64_list": {"value": [-1, 300]}},
    "strings": {"bytes_list": {"value": [b"", b"some text"]}},
}
_NOTHING = string_array([])
_PIXELS = (np.arange(9 * 11 * 4).reshape(9, 11, 4) ** 2 // 50 % 256).astype(np.uint8)


def _runners(build: Callable[[Any, Any], Iterator[Any]], shape: Sequence[int | None] = ()) -> list[Any]:
    """For each op that `build` makes of a string placeholder, a function that feeds and runs it."""
    scope = tfless.Scope(graph := tfless.Graph())
    data = ops.Placeholder(scope.with_name("data"), "string", shape=shape)
    made, session = list(build(scope, data)), tfless.Session(graph, compile="python")
    fetches = [tuple(value.name for value in graph.ir.nodes[op.operation.name].outputs) for op in made]
    return [lambda fed, names=names: session.prepare(("data:0",), names).run(None, fed) for names in fetches]


def _messages(message: Any, runners: Sequence[Any]) -> Case:
    original, rng = message.SerializeToString(deterministic=True), Random(0)
    seeds = [original] * 100
    for run in runners:
        run(string_array([original]))
    for _ in range(100):
        mutate_message(rng, variant := type(message).FromString(original))
        seeds.append(variant.SerializeToString(deterministic=True))
    return lambda rng: rng.choice(runners)(string_array([original, mutate_bytes(rng, rng.choice(seeds))]))


def example(folder: Path) -> Case:
    def build(scope: Any, data: Any) -> Iterator[Any]:
        defaults = [np.zeros(2, np.float32), np.zeros(0, np.int64), string_array(b"")]
        shapes = [[2], [2], [None]]
        yield ops.ParseExampleV2(
            scope, data, _NOTHING, _NOTHING, _KEYS, _NOTHING, defaults, 0, [], [], [], shapes
        )
        yield ops.ParseExampleV2(scope, data, _NOTHING, _KEYS, _NOTHING, _NOTHING, [], 3, _KINDS, [], [], [])
        yield ops.ParseExampleV2(
            scope, data, _NOTHING, _NOTHING, _NOTHING, _KEYS, [], 0, [], _KINDS, ["int32"] * 3, []
        )

    return _messages(
        message_class("tensorflow.Example")(features={"feature": _FEATURES}), _runners(build, [None])
    )


def sequence_example(folder: Path) -> Case:
    def build(scope: Any, data: Any) -> Iterator[Any]:
        common = {"Ncontext_sparse": 3, "context_sparse_types": _KINDS}
        head, unflagged = (scope, data, _NOTHING, _KEYS, _NOTHING, _NOTHING), np.zeros(0, bool)
        sparse = {"Nfeature_list_sparse": 3, "feature_list_sparse_types": _KINDS}
        dense = {"feature_list_dense_types": _KINDS, "feature_list_dense_shapes": [[2]] * 3}
        ragged = {"feature_list_ragged_value_types": _KINDS, "feature_list_ragged_split_types": ["int64"] * 3}
        for inputs, attrs in [
            ((_KEYS, _NOTHING, _NOTHING, unflagged), sparse),
            ((_NOTHING, _KEYS, _NOTHING, [True, False, True]), {"Nfeature_list_dense": 3, **dense}),
            ((_NOTHING, _NOTHING, _KEYS, unflagged), ragged),
        ]:
            yield ops.ParseSequenceExampleV2(*head, *inputs, [], **common, **attrs)

    lists = {key: {"feature": [feature] * 2} for key, feature in _FEATURES.items()}
    message = message_class("tensorflow.SequenceExample")(
        context={"feature": _FEATURES}, feature_lists={"feature_list": lists}
    )
    return _messages(message, _runners(build, [None]))


def tfrecord(folder: Path) -> Case:
    records, files = [b"first", b"", b"third" * 9], {}
    for compression in ("", "GZIP", "ZLIB"):
        write_records(file := io.BytesIO(), records, compression)
        files[compression] = file.getvalue()

    def case(rng: Random) -> None:
        if rng.random() < 0.25:
            length = mutate_bytes(rng, files[""][:8]).ljust(8, b"\0")[:8]
            data = length + masked_crc32c(length).to_bytes(4, "little") + files[""][12:]
            list(read_records(io.BytesIO(zlib.compress(data)), "ZLIB"))
        else:
            compression = rng.choice(list(files))
            found = read_records(io.BytesIO(mutate_bytes(rng, files[compression])), compression)
            assert set(found) <= set(records), "a damaged file gave a wrong record"

    return case


def _decoding(seeds: Sequence[bytes], runners: Sequence[Any], mutate: Any = mutate_bytes) -> Case:
    for seed in seeds:
        runners[0](seed)
    return lambda rng: rng.choice(runners)(mutate(rng, rng.choice(seeds)))


def wav(folder: Path) -> Case:
    def build(scope: Any, data: Any) -> Iterator[Any]:
        for channels, samples in ((-1, -1), (1, 4), (3, 40)):
            yield ops.DecodeWav(scope, data, desired_channels=channels, desired_samples=samples)

    sounds = [np.linspace(-1, 1, 12, dtype=np.float32).reshape(-1, channels) for channels in (1, 2)]
    seeds = [encode_wav(sound, np.array(8000)) for sound in sounds]
    seeds.append(seeds[0][:12] + b"JUNK\2\0\0\0ab" + seeds[0][12:] + b"LIST\2\0\0\0cd")
    return _decoding(seeds, _runners(build))


def vocabulary(folder: Path) -> Case:
    path, original = folder / "vocabulary.txt", b"zero\t0\t0.5\nun\t-1\t1e3\r\ndeux\t22\t0x1p4\n"
    scope, initializers = tfless.Scope(graph := tfless.Graph()), []
    for key, value, key_index, value_index in [
        ("string", "int64", -2, -1),
        ("string", "float32", 0, 2),
        ("int64", "string", 1, 0),
        ("string", "int32", 0, 1),
    ]:
        handle = ops.HashTableV2(scope, key, value)
        initializers.append(
            ops.InitializeTableFromTextFileV2(scope, handle, str(path), key_index, value_index)
        )

    def case(rng: Random) -> None:
        path.write_bytes(mutate_bytes(rng, original))
        with tfless.Session(graph, compile="never", allow_read=path) as session:
            session.run(rng.choice(initializers))

    return case


def _decode_pictures(scope: Any, data: Any) -> Iterator[Any]:
    for channels in (0, 1, 3, 4):
        yield ops.DecodeImage(scope, data, channels=channels)
    yield ops.DecodeImage(scope, data, dtype="uint16", expand_animations=False)


def _saved(mode: str, kind: str, **options: Any) -> bytes:
    Image.fromarray(_PIXELS).convert(mode).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def _mutate_png(rng: Random, data: bytes) -> bytes:
    """Mostly one chunk, or the lines before they are deflated, under right checksums."""
    if rng.random() < 0.1:
        return mutate_bytes(rng, data)
    found = png_chunks(data, len(png_codec.SIGNATURE))
    chunks = [(name, body) for name, bodies in found.items() for body in bodies]
    chunks.insert(1, rng.choice([(b"gAMA", struct.pack(">I", 45455)), (b"tRNS", bytes(2)), (b"tEXt", b"a")]))
    name, body = chunks[place := rng.randrange(len(chunks) - 1)]
    if name == b"IDAT" and rng.random() < 0.8:
        chunks[place] = name, zlib.compress(mutate_bytes(rng, zlib.decompress(body)), 1)
    elif name == b"IHDR" and rng.random() < 0.5:
        sizes = rng.randint(1, 6), rng.randint(1, 6), 1 << rng.randrange(5), rng.randrange(7)
        chunks[place] = name, struct.pack(">IIBBxxB", *sizes, rng.randrange(2))
    else:
        chunks[place] = name, mutate_bytes(rng, body)
    return png_codec.SIGNATURE + b"".join(
        len(body).to_bytes(4) + name + body + zlib.crc32(name + body).to_bytes(4) for name, body in chunks
    )


def png(folder: Path) -> Case:
    seeds = [png_codec.encode(_PIXELS[..., :samples], 6) for samples in (1, 2, 3, 4)]
    seeds += [png_codec.encode(_PIXELS * np.uint16(251), 6), png_codec.encode(_PIXELS * 0, 6)]
    seeds += [_saved("1", "PNG"), _saved("P", "PNG", bits=4)]
    return _decoding(seeds, _runners(_decode_pictures), _mutate_png)


def gif(folder: Path) -> Case:
    later = [Image.fromarray(_PIXELS[::-1, :, 0] // 64 * 64)]
    seeds = [_saved("1", "GIF", transparency=1), _saved("L", "GIF", save_all=True, append_images=later)]
    Image.fromarray(np.tile(_PIXELS[..., 0] // 128, (2, 2))).save(file := io.BytesIO(), "GIF", interlace=True)
    return _decoding([*seeds, file.getvalue()], _runners(_decode_pictures))


def bmp(folder: Path) -> Case:
    def mutate(rng: Random, data: bytes) -> bytes:
        return mutate_bytes(rng, data[:34]) + data[34:] if rng.random() < 0.8 else mutate_bytes(rng, data)

    return _decoding(
        [_saved(mode, "BMP") for mode in ("L", "RGB", "RGBA")], _runners(_decode_pictures), mutate
    )

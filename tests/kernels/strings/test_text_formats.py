"""Tensors to text, and text to tensors: formatting, raw bytes, CSV and Unicode."""

import itertools

import numpy as np
import pytest
import tensorflow as tf

import tfless
from oracle import BFLOAT16, COMPLEXES, FLOATS, INTEGERS, Failure, check_op, sample, strings, v1

ONCE = {"modes": ("never",)}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("dtype", [*FLOATS, *INTEGERS, *COMPLEXES, np.dtype(bool), np.dtype(object)], ids=str)
def test_as_string(rng, dtype):
    x = sample(rng, (2, 4), dtype)
    if dtype in FLOATS:
        x[0] = [np.nan, -np.inf, -0.0, 60000]
    check_op("AsString", x)
    check_op("AsString", x[0, 0])
    for fill in ("", "0", " ", "+", "-", "#", "x", "00"):
        check_op("AsString", x, width=12, fill=fill, **ONCE)
    for scientific, shortest, precision in [(1, 0, -1), (0, 1, -1), (1, 1, -1), (0, 0, 0), (0, 1, 2)]:
        check_op(
            "AsString", x, scientific=bool(scientific), shortest=bool(shortest), precision=precision, **ONCE
        )


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32, np.int64])
def test_as_string_of_the_extreme_integers(dtype):
    limits = np.iinfo(dtype)
    x = np.array([[limits.min, -10, -1], [0, 100, limits.max]], dtype)
    for tensor in (x, x.T, x[:0]):
        check_op("AsString", tensor)


def test_string_format(rng):
    for shape, summarize in itertools.product([(), (0,), (7,), (2, 0), (5, 5), (3, 1, 7)], (-1, 1, 3)):
        inputs = [sample(rng, shape, dtype) for dtype in (np.float32, np.float64, BFLOAT16, np.int8, object)]
        check_op("StringFormat", inputs, template="{}; " * 5, placeholder="{}", summarize=summarize)
    check_op(
        "StringFormat", [strings(["\"'\\\n\0\x7fé", b"\xff"]), [1e-7, np.inf], [True]], template="%s" * 3
    )
    check_op("StringFormat", [], template="plain")
    assert isinstance(check_op("StringFormat", [1, 2], template="%s"), Failure)


def run_twice(build, **options):
    with tf.Graph().as_default() as graph:
        target = build().name
    with tfless.Session(
        tfless.Graph.from_bytes(graph.as_graph_def().SerializeToString()), **options
    ) as session:
        return [session.run(target) for _ in range(2)]


def test_print(capsys):
    assert run_twice(lambda: v1.Print(5, [[1, 2]], "seen ", first_n=1)) == [5, 5]
    run_twice(lambda: tf.raw_ops.PrintV2(input="hi", output_stream="stdout", end="!"))
    assert tuple(capsys.readouterr()) == ("hi!hi!", "seen [1 2]\n")
    with pytest.raises(tfless.errors.InvalidArgumentError):
        run_twice(lambda: tf.raw_ops.PrintV2(input="hi", output_stream="printer"))


def test_printing_to_a_file_needs_permission(tmp_path):
    def build():
        return tf.raw_ops.PrintV2(input="hi", output_stream=f"file://{tmp_path}/log")

    with pytest.raises(tfless.errors.PermissionDeniedError):
        run_twice(build)
    run_twice(build, allow_write=tmp_path)
    assert (tmp_path / "log").read_text() == "hi\nhi\n"


@pytest.mark.parametrize("dtype", [*FLOATS, *COMPLEXES, "int8", "uint16", "int32", "int64"], ids=str)
def test_decode_raw(rng, dtype):
    x = strings([[bytes(rng.integers(1, 100, 16, np.uint8))] for _ in range(3)])
    for little in (True, False):
        check_op("DecodeRaw", x, out_type=dtype, little_endian=little)
        for size in (8, 24, 3, 0) * (dtype not in [np.float16, *COMPLEXES]):
            check_op("DecodePaddedRaw", x, size, out_type=dtype, little_endian=little, **ONCE)
    for odd in ("", ["", ""], x[:0], ["abc"], ["a" * 16, "a" * 32]):
        check_op("DecodeRaw", odd, out_type=dtype, **ONCE)


def test_decode_csv(rng):
    defaults = [np.int32([7]), np.float32([]), strings(["-"]), np.float64(1), np.int64([2])]
    check_op("DecodeCSV", [["1,2.5,a,,3"], ['NA," 4 ","b,""c""",1e3,']], defaults, na_value="NA")
    check_op("DecodeCSV", strings([]), defaults)
    for bad in ("1,,a,1,1", "x,1,a,1,1", "1,1", "1,1,a,1,1,1"):
        assert isinstance(check_op("DecodeCSV", bad, defaults), Failure)
    for attrs in (
        {"field_delim": ";;"},
        {"select_cols": [1, 0]},
        {"select_cols": [-1, 0]},
        {"select_cols": [0]},
    ):
        assert isinstance(check_op("DecodeCSV", "a,b", [[""], [""]], **attrs), Failure)
    fields = ["", "a", "b c", '"a;b"', '"a""b"', '""', '"a', 'a"b', "\na", "a\r", '"a"b', '"\n"']
    for _ in range(150):
        record = ";".join(rng.choice(fields, rng.integers(1, 4)))
        width = int(rng.integers(1, 3))
        selected = sorted(rng.choice(3, width, replace=False).tolist()) if rng.integers(2) else []
        attrs = {"field_delim": ";", "use_quote_delim": bool(rng.integers(3)), "select_cols": selected}
        check_op("DecodeCSV", record, [["-"]] * width, **attrs, **ONCE)


POLICIES = list(itertools.product(("replace", "ignore", "strict"), (False, True)))


@pytest.mark.parametrize(
    ("encoding", "items"),
    [
        ("UTF-8", ["", "aé\n中😀", "\ufeffx\ufffd"]),
        ("utf8", [b"a\xe2\x82b\xed\xa0\x80", b"\xf0\x9f\x98", b"\xc0\x80\x01"]),
        ("UTF-16-BE", ["a😀\t".encode("utf-16-be"), b"\0a\xd8\0\0b\0"]),
        ("UTF-16", ["é😀".encode("utf-16")]),
        ("UTF-16", ["é😀".encode("utf-16-be")]),
        ("UTF-32-LE", ["é😀".encode("utf-32-le"), b"\0\0\x11\0a"]),
        ("US-ASCII", [b"a\xe9"]),
        ("ISO-8859-1", [b"a\xe9\x01"]),
        ("shift_jis", ["aこんにちは".encode("shift_jis")]),
        ("no such thing", ["a"]),
    ],
)
def test_unicode_decoding(encoding, items):
    for errors, controls in POLICIES:
        attrs = {"input_encoding": encoding, "errors": errors, "replace_control_characters": controls}
        check_op("UnicodeDecodeWithOffsets", strings(items), replacement_char=63, **attrs, **ONCE)
        check_op("UnicodeTranscode", strings(items), output_encoding="UTF-8", **attrs, **ONCE)
    check_op("UnicodeDecode", strings([items]), input_encoding=encoding, Tsplits=tf.int32)
    for output in ("UTF-16-BE", "UTF-32-BE"):
        check_op("UnicodeTranscode", strings(items[-1]), input_encoding=encoding, output_encoding=output)


def test_unicode_encode():
    points = [97, 0x1F600, 0, 0xFFFE, 0xD800, -1, 0x110000]
    for encoding, errors in itertools.product(
        ("UTF-8", "UTF-16-BE", "UTF-32-BE"), ("replace", "ignore", "strict")
    ):
        check_op("UnicodeEncode", points[:4], [0, 0, 3, 4], output_encoding=encoding, errors=errors)
        check_op("UnicodeEncode", points, [0, 5, 7], output_encoding=encoding, errors=errors)
    for splits in ([0, 1], [1, 2], [0, 3, 2], []):
        assert isinstance(
            check_op("UnicodeEncode", [97, 98], np.int64(splits), output_encoding="UTF-8"), Failure
        )
    check_op("UnicodeEncode", np.int32([]), [0], output_encoding="UTF-8")


def test_script_ranges_agree_with_tensorflow():
    check_op("UnicodeScript", np.arange(-2, 0x110002, dtype=np.int32), **ONCE)
    check_op("UnicodeScript", 97)

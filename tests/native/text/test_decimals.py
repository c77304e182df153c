"""The native loops agree with Python and NumPy."""

import numpy as np
import pytest

from tfless.native.text.decimals import float32_texts, parse_decimals


def test_float32_texts_are_numpys():
    random = np.random.default_rng(0)
    any_bits = random.integers(0, 2**32, 50_000, np.uint32).view(np.float32)
    short = np.float32(random.integers(-999, 999, 20_000) * 10.0 ** random.integers(-16, 8, 20_000))
    tens = np.float32(10.0 ** np.arange(-16, 9))
    values = np.concatenate([any_bits, short, tens, np.nextafter(tens, 0), np.nextafter(tens, np.inf)])
    texts = float32_texts(values)
    np.testing.assert_array_equal(list(map(float, texts)), [float(str(value)) for value in values])
    assert float32_texts(np.float32([1, -0.0, 120, 0.001, -1e-5, 1.5e-12])) == [
        "1.0", "-0.0", "120.0", "0.001", "-1e-05", "1.5e-12",
    ]  # fmt: skip


def test_decimals_are_pythons():
    random = np.random.default_rng(0)
    texts = [
        f"{x:.{places}f}" for x, places in zip(random.normal(0, 1000, 5000), random.integers(0, 12, 5000))
    ]
    texts += ["-0", ".5", "5.", "999999999999999"]
    expected = np.array(list(map(float, texts))).tobytes()
    assert parse_decimals(texts, ".").tobytes() == expected
    assert parse_decimals([text.replace(".", ",") for text in texts], ",").tobytes() == expected


@pytest.mark.parametrize("text", ["", "-", ".", "1.2.3", "1,5", "1e3", "--1", "1-", "é", "1\0", "1" * 16])
def test_other_spellings_are_left_alone(text):
    assert parse_decimals(["1", text], ".") is None

import struct

import numpy as np
import pytest
import tensorflow as tf

from oracle import Failure, check_graph, check_op, sample, v1

RANKS = [(1, ""), (2, "2D"), (3, "3D")]


@pytest.mark.parametrize(("real", "complex_"), [(np.float32, np.complex64), (np.float64, np.complex128)])
@pytest.mark.parametrize(("rank", "suffix"), RANKS)
def test_fourier(rank, suffix, real, complex_):
    rng = np.random.default_rng(rank)
    for batch in [(), (2,), (0,)]:
        sizes = rng.integers(2, 8, rank).astype(np.int32)
        spectrum = sample(rng, (*batch, *sizes), complex_)
        check_op(f"FFT{suffix}", spectrum)
        check_op(f"IFFT{suffix}", spectrum)
        for lengths in (sizes, sizes - 1, sizes * 2):
            check_op(f"RFFT{suffix}", spectrum.real, lengths, Tcomplex=complex_)
            check_op(f"IRFFT{suffix}", spectrum, lengths, Treal=real)


@pytest.mark.parametrize(("rank", "suffix"), RANKS)
def test_fourier_errors(rank, suffix):
    signal = np.ones((4,) * rank, np.float32)
    assert isinstance(check_op(f"FFT{suffix}", np.complex64(signal[0])), Failure)
    assert isinstance(check_op(f"RFFT{suffix}", np.float64(signal), [4] * rank), Failure)
    for lengths in ([-1] * rank, [4] * (rank + 1), 4):
        assert isinstance(check_op(f"RFFT{suffix}", signal, lengths), Failure)


@pytest.mark.parametrize(
    ("shape", "window", "stride"),
    [((2000, 1), 480, 160), ((100, 2), 16, 30), ((64, 3), 64, 1), ((10, 1), 11, 2), ((9, 1), 2, 3)],
)
def test_spectrogram(shape, window, stride):
    audio = sample(np.random.default_rng(0), shape)
    for squared in (False, True):
        check_op("AudioSpectrogram", audio, window_size=window, stride=stride, magnitude_squared=squared)


@pytest.mark.parametrize(
    ("bins", "rate", "attrs"),
    [
        (257, 16000, {}),
        (513, 22050, {"dct_coefficient_count": 40, "lower_frequency_limit": 0}),
        (129, 8000, {"filterbank_channel_count": 20}),
        (17, 44100, {"upper_frequency_limit": 15000.5, "lower_frequency_limit": 300}),
        (65, 6000, {}),
        (65, 16000, {"dct_coefficient_count": 41}),
        (65, 0, {}),
    ],
)
def test_mfcc(bins, rate, attrs):
    check_op("Mfcc", sample(np.random.default_rng(0), (2, 3, bins)) ** 2, rate, **attrs)


def test_wav():
    (wav,) = check_op("EncodeWav", sample(np.random.default_rng(0), (9, 2)), 8000)
    for channels, samples in [(-1, -1), (1, 4), (3, 12), (-1, 0), (-2, -1)]:
        check_op("DecodeWav", wav, desired_channels=channels, desired_samples=samples)


def test_damaged_wav_files():
    rng = np.random.default_rng(0)
    wav = tf.audio.encode_wav(sample(rng, (6, 2)), 8000).numpy()
    extra = struct.pack("<I", 2) + b"ab"
    files = [wav[:length] for length in range(len(wav))]
    files += [wav[:12] + b"JUNK" + extra + wav[12:], wav + b"LIST" + extra, wav + wav[36:], wav + b"x"]
    for place in range(44):
        files += [wav[:place] + bytes([byte]) + wav[place + 1 :] for byte in (0, 18, 127)]

    def build():
        contents = v1.placeholder(tf.string)
        decoded = list(tf.audio.decode_wav(contents))
        return [(decoded, {contents: file}) for file in files]

    check_graph(build, modes=["never"])

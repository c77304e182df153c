"""Shape rules for Fourier transforms and audio."""

from __future__ import annotations

from tfless.errors import InvalidArgumentError
from tfless.ir.facts import Fact, Shape, refine
from tfless.kernels.signal.audio import fft_length_for, frame_count
from tfless.kernels.signal.fourier import SUFFIXES, bin_count
from tfless.passes.inference import shape_rule


def _register_transforms(rank: int, suffix: str) -> None:
    @shape_rule(f"FFT{suffix}", f"IFFT{suffix}")
    def same_shape(tensor: Fact) -> Shape:
        if tensor.rank is not None and tensor.rank < rank:
            raise InvalidArgumentError(f"the input must have rank {rank} or more, not {tensor.rank}")
        return tensor.shape

    @shape_rule(f"IRFFT{suffix}")
    def real_inverse(tensor: Fact, fft_length: Fact) -> Shape:
        refine(fft_length.shape, (rank,))
        lengths = fft_length.integers() or (None,) * rank
        if any(length is not None and length < 0 for length in lengths):
            raise InvalidArgumentError("fft_length must not be negative")
        shape = same_shape(tensor)
        return shape and (*shape[:-rank], *lengths)

    @shape_rule(f"RFFT{suffix}")
    def real_forward(tensor: Fact, fft_length: Fact) -> Shape:
        shape = real_inverse(tensor, fft_length)
        return shape and (*shape[:-1], shape[-1] and bin_count(shape[-1]))


for _rank, _suffix in SUFFIXES.items():
    _register_transforms(_rank, _suffix)


@shape_rule("AudioSpectrogram")
def spectrogram(audio: Fact, *, window_size: int, stride: int) -> Shape:
    bins = bin_count(fft_length_for(window_size, stride))
    samples, channels = refine(audio.shape, (None, None)) or ()
    return channels, samples and frame_count(samples, window_size, stride), bins


@shape_rule("Mfcc")
def mfcc(power: Fact, sample_rate: Fact, *, dct_coefficient_count: int) -> Shape:
    channels, frames, _ = refine(power.shape, (None, None, None)) or ()
    return channels, frames, dct_coefficient_count


@shape_rule("DecodeWav")
def decode_wav(contents: Fact, *, desired_channels: int, desired_samples: int) -> tuple[Shape, Shape]:
    refine(contents.shape, ())
    return tuple(None if size < 0 else size for size in (desired_samples, desired_channels)), ()


@shape_rule("EncodeWav")
def encode_wav(audio: Fact, sample_rate: Fact) -> Shape:
    return ()

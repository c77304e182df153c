"""Gradients of Fourier transforms."""

from __future__ import annotations

from tfless.ir.dtypes import INT32
from tfless.passes.gradients.rules.elementwise import as_complex, real_part
from tfless.passes.gradients.table import gradient
from tfless.passes.gradients.terms import Term, apply, count_up, fill, join, product, shape_of


def _fitted(x: Term, sizes: Term, rank: int) -> Term:
    """`x` with its last axes cut, or padded with zeros, to these sizes."""
    shape = shape_of(x)
    wanted = join(shape[:-rank], sizes)
    zeros = fill(shape_of(shape), 0, INT32)
    common = shape("Minimum", wanted)
    return x("Slice", zeros, common)("Pad", apply("Pack", [zeros, wanted - common], axis=1))


def _transforms(suffix: str, rank: int) -> None:
    def sizes(x: Term) -> Term:
        return shape_of(x)[-rank:]

    def count(lengths: Term, like: Term) -> Term:
        return product(lengths).cast(like.dtype)

    gradient(f"FFT{suffix}")(lambda dy, x: dy(f"IFFT{suffix}") * count(sizes(dy), dy))
    gradient(f"IFFT{suffix}")(lambda dy, x: dy(f"FFT{suffix}") / count(sizes(dy), dy))

    @gradient(f"RFFT{suffix}")
    def of_real(dy: Term, x: Term, lengths: Term) -> Term:
        whole = real_part(_fitted(dy, lengths, rank)(f"IFFT{suffix}"))
        return _fitted(whole * count(lengths, whole), sizes(x), rank)

    @gradient(f"IRFFT{suffix}")
    def to_real(dy: Term, x: Term, lengths: Term) -> Term:
        """A frequency stands for its negative too, unless it is its own negative."""
        length = lengths[-1]
        frequencies = count_up(length("FloorDiv", 2) + 1)
        uses = (frequencies * 2 % length)("NotEqual", 0).cast(dy.dtype) + 1
        spectrum = dy(f"RFFT{suffix}", lengths, Tcomplex=x.dtype)
        return _fitted(spectrum * as_complex(uses / count(lengths, dy)), sizes(x), rank)


_transforms("", 1)
_transforms("2D", 2)
_transforms("3D", 3)

"""Special functions. The common ones are native, and the rest come from SciPy."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from tfless.ir.dtypes import FLOAT64, Array
from tfless.kernels import checks
from tfless.kernels.math.precision import in_float32
from tfless.kernels.registry import kernel
from tfless.native.numeric import special


def _in_float64(function: Callable[..., Array]) -> Callable[..., Array]:
    return lambda *inputs: function(*[x.astype(FLOAT64) for x in inputs]).astype(inputs[0].dtype)


# In float32 these lean on NumPy's SIMD tanh and exp, which is several times as fast as the C library.
@kernel("Erf")
@in_float32
def erf(x: Array) -> Array:
    return special.erf(x) if x.itemsize == 8 else np.tanh(special.atanh_of_erf(x))


@kernel("Erfc")
@in_float32
def erfc(x: Array) -> Array:
    if x.itemsize == 8:
        return special.erfc(x)
    # In the tail, exp would magnify the rounding of a float32 square up to a hundred times.
    gaussian = np.exp(-np.square(x, dtype=FLOAT64)).astype(x.dtype)
    return special.erfc_from_gaussian(x, gaussian)


kernel("Lgamma")(_in_float64(special.log_gamma))
kernel("Digamma")(_in_float64(special.digamma))
kernel("Igamma")(_in_float64(special.lower_gamma))
kernel("Igammac")(_in_float64(special.upper_gamma))
kernel("BesselI0e")(_in_float64(lambda x: special.scaled_bessel_i(0.0, x)))
kernel("BesselI1e")(_in_float64(lambda x: special.scaled_bessel_i(1.0, x)))


def _from_scipy(name: str) -> Callable[..., Array]:
    def run(*inputs: Array) -> Array:
        import scipy.special

        return getattr(scipy.special, name)(*inputs)

    return _in_float64(run)


SCIPY_NAMES = {
    "Erfinv": "erfinv",
    "Ndtri": "ndtri",
    "Dawsn": "dawsn",
    "Expint": "expi",
    "Spence": "spence",
    **{
        f"Bessel{name}": name.lower()
        for name in ["I0", "I1", "J0", "J1", "K0", "K1", "K0e", "K1e", "Y0", "Y1"]
    },
}
for _op, _name in SCIPY_NAMES.items():
    kernel(_op, extra="science")(_from_scipy(_name))


@kernel("Betainc", extra="science")
def betainc(a: Array, b: Array, x: Array) -> Array:
    checks.require(len({a.shape, b.shape, x.shape} - {()}) <= 1, "shapes must be equal or scalar")
    return _from_scipy("betainc")(a, b, x)


def _hurwitz_zeta(x: Array, q: Array) -> Array:
    import scipy.special

    # At a pole, the limits from its two sides agree only for an even power.
    has_no_limit = (q <= 0) & (q == np.floor(q)) & (x != 1) & (x % 2 != 0)
    return np.where(has_no_limit, np.nan, scipy.special.zeta(x, q))


def _polygamma(order: Array, x: Array) -> Array:
    factorial = np.exp(special.log_gamma(order + 1))
    derivative = np.where(order % 2, factorial, -factorial) * _hurwitz_zeta(order + 1, x)
    is_whole = (order >= 0) & (order == np.floor(order))
    digamma = np.where((x <= 0) & (x == np.floor(x)), np.nan, special.digamma(x))
    return np.where(order == 0, digamma, np.where(is_whole, derivative, np.nan))


kernel("Zeta", extra="science")(_in_float64(_hurwitz_zeta))
kernel("Polygamma", extra="science")(_in_float64(_polygamma))

# cython: cdivision=True
"""The special functions that ordinary models use, as ufuncs. NumPy has none of them."""

cimport cython
from libc cimport math
from libc.math cimport INFINITY, M_PI, NAN, exp, fabs, floor, isinf, isnan, log, sqrt, tan

cdef double EPSILON = 1e-16
cdef double TINY = 1e-300
cdef int MAX_TERMS = 100000

# Minimax fits, highest power first, whose relative errors are below float32's rounding.
# atanh(erf(x)) / x in powers of x * x, for x up to 4:
cdef float[7] ERF_FIT = [
    1.41855006e-07, -5.66851683e-06, 8.76375259e-05, -0.000619785021, -0.000191830602, 0.102769056,
    1.12837927,
]
# exp(x * x) erfc(x) / t in powers of t = 1 / (1 + x / 2), for x up to 10.2, where erfc underflows:
cdef float[9] ERFC_FIT = [
    -0.059120237, 0.284827174, -0.487726266, 0.278674, -0.0270468616, 0.202866398, 0.243058058, 0.282381637,
    0.282086054,
]


@cython.ufunc
cdef double erf(double x) noexcept nogil:
    return math.erf(x)


@cython.ufunc
cdef double erfc(double x) noexcept nogil:
    return math.erfc(x)


@cython.ufunc
cdef float atanh_of_erf(float x) noexcept nogil:
    cdef float u = min(x * x, <float>16)
    cdef float *c = ERF_FIT
    return x * ((((((c[0] * u + c[1]) * u + c[2]) * u + c[3]) * u + c[4]) * u + c[5]) * u + c[6])


@cython.ufunc
cdef float erfc_from_gaussian(float x, float gaussian) noexcept nogil:
    """erfc(x), given exp(-x * x)."""
    cdef float one = 1, two = 2
    cdef float t = two / (two + math.fabsf(x)), sign = math.copysignf(one, x)
    cdef float *c = ERFC_FIT
    cdef float upper = (((c[0] * t + c[1]) * t + c[2]) * t + c[3]) * t + c[4]
    cdef float fit = (((upper * t + c[5]) * t + c[6]) * t + c[7]) * t + c[8]
    return (one - sign) + sign * gaussian * t * fit


@cython.ufunc
cdef double log_gamma(double x) noexcept nogil:
    return math.lgamma(x)


@cython.ufunc
cdef double digamma(double x) noexcept nogil:
    cdef double total = 0, z
    if x == 0:
        return -INFINITY
    if x < 0:
        if x == floor(x):
            return NAN
        total = -M_PI / tan(M_PI * (x - math.rint(x)))
        x = 1 - x
    while x < 16:
        total -= 1 / x
        x += 1
    # The asymptotic series, whose coefficients are B(2n) / 2n for the Bernoulli numbers B.
    z = 1 / (x * x)
    z *= 1. / 12 - z * (1. / 120 - z * (1. / 252 - z * (1. / 240 - z / 132)))
    return total + log(x) - 0.5 / x - z


cdef double gamma_series(double a, double x) noexcept nogil:
    """P(a, x) by its power series, which is quick for x < a + 1."""
    cdef double term = 1, total = 1
    cdef int n
    for n in range(1, MAX_TERMS):
        term *= x / (a + n)
        total += term
        if term < total * EPSILON:
            return total * exp(a * log(x) - x - math.lgamma(a + 1))
    return NAN


cdef double gamma_fraction(double a, double x) noexcept nogil:
    """Q(a, x) by Legendre's continued fraction and Lentz's method, which is quick for x >= a + 1."""
    cdef double b = x + 1 - a
    cdef double c = 1 / TINY, d = 1 / b, value = d, numerator
    cdef int n
    for n in range(1, MAX_TERMS):
        numerator = n * (a - n)
        b += 2
        d = 1 / (b + numerator * d)
        c = b + numerator / c
        value *= c * d
        if fabs(c * d - 1) < 4 * EPSILON:
            return value * exp(a * log(x) - x - math.lgamma(a))
    return NAN


cdef double incomplete_gamma(double a, double x, bint upper) noexcept nogil:
    cdef double part
    if not (a > 0 and x >= 0):
        return NAN
    if isinf(a) or x < a + 1:
        part = 0 if isinf(a) else gamma_series(a, x)
        return 1 - part if upper else part
    part = 0 if isinf(x) else gamma_fraction(a, x)
    return part if upper else 1 - part


@cython.ufunc
cdef double lower_gamma(double a, double x) noexcept nogil:
    return 0 if x == 0 else incomplete_gamma(a, x, False)


@cython.ufunc
cdef double upper_gamma(double a, double x) noexcept nogil:
    return 0 if a == x == INFINITY else incomplete_gamma(a, x, True)


@cython.ufunc
cdef double scaled_bessel_i(double order, double x) noexcept nogil:
    """exp(-|x|) I(order, x), for the orders 0 and 1."""
    cdef double size = fabs(x), term = 1, total = 1, k = 0
    if isnan(x):
        return x
    if size < 25:
        while term > total * EPSILON:
            k += 1
            term *= x * x / (4 * k * (k + order))
            total += term
        return total * exp(-size) * (x / 2 if order else 1)
    # Hankel's expansion, whose terms fall below rounding before they grow again.
    while fabs(term) > EPSILON:
        k += 1
        term *= ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size)
        total += term
    return total / sqrt(2 * M_PI * size) * (-1 if order and x < 0 else 1)

"""Sine, cosine and logarithm as polynomials, accurate to a few units in the last place.

Unlike the C library's, they vectorise, and they give the same bits on every platform.
"""

import math

import numpy as np

from uqdbench.core.compiled import inline_kernel

# Taylor coefficients, highest power first.
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(7, -1, -1))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(8, -1, -1))
_ATANH = tuple(1 / (2 * k + 1) for k in range(9, -1, -1))

_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_LOG_2 = 0.6931471805599453


@inline_kernel
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = coefficients[0]
    for k in range(1, len(coefficients)):
        total = total * x + coefficients[k]
    return total


@inline_kernel
def cos_sin_of_turns(turns: float) -> tuple[float, float]:
    """(cos 2πt, sin 2πt). In turns, the reduction to an eighth of the circle is exact."""
    quarters = np.rint(4.0 * turns)
    angle = math.tau * (turns - 0.25 * quarters)
    cosine = _polynomial(_COSINE, angle * angle)
    sine = _polynomial(_SINE, angle * angle) * angle
    quadrant = quarters - 4.0 * np.floor(0.25 * quarters)
    odd = (quadrant == 1.0) | (quadrant == 3.0)
    x, y = (-sine if odd else cosine), (cosine if odd else sine)
    return (-x if quadrant >= 2.0 else x), (-y if quadrant >= 2.0 else y)


@inline_kernel
def log(x: float) -> float:
    """The natural logarithm of a positive, normal number."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)  # Between √½ and √2.
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    return np.int32(exponent) * _LOG_2 + 2.0 * ratio * _polynomial(_ATANH, ratio * ratio)

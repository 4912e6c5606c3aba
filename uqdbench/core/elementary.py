"""Elementary functions as polynomials, accurate to a few units in the last place.

Unlike the C library's, they vectorise, and they give the same bits on every platform.
"""

import math
from typing import Any

import numpy as np

from uqdbench.core.compiled import inline_kernel

# Taylor coefficients, highest power first.
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(7, -1, -1))
_WIDE_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(9, -1, -1))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(8, -1, -1))
_ATANH = tuple(1 / (2 * k + 1) for k in range(9, -1, -1))
_EXPM1 = tuple(1 / math.factorial(k) for k in range(13, 0, -1))
_EXP = tuple(np.float32(1 / math.factorial(k)) for k in range(6, -1, -1))

_ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
_LOG_2 = 0.6931471805599453


@inline_kernel
def _polynomial(coefficients: tuple[Any, ...], x: Any) -> Any:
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
def sin_of_turns(turns: float) -> float:
    """sin 2πt alone, at half the cost of both."""
    near = turns - np.rint(turns)
    angle = math.tau * max(min(near, 0.5 - near), -0.5 - near)
    return _polynomial(_WIDE_SINE, angle * angle) * angle


@inline_kernel
def log(x: float) -> float:
    """The natural logarithm of a positive, normal number."""
    bits = np.float64(x).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = np.int64(bits - (exponent << 52)).view(np.float64)  # Between √½ and √2.
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    return np.int32(exponent) * _LOG_2 + 2.0 * ratio * _polynomial(_ATANH, ratio * ratio)


@inline_kernel
def expm1(x: float) -> float:
    """e^x − 1, for x between −700 and 700."""
    twos = np.rint(x * (1 / _LOG_2))
    # log 2 in two parts, of which the first multiplies exactly.
    rest = (x - twos * 0.6931471803691238) - twos * 1.9082149292705877e-10
    scale = np.int64((np.int64(twos) + 1023) << 52).view(np.float64)
    return scale * (rest * _polynomial(_EXPM1, rest)) + (scale - 1.0)


@inline_kernel
def sigmoid(x: np.float32) -> np.float32:
    """1 / (1 + e^−x) in float32. Past ±30 it stays level, which keeps denormals away."""
    power = min(max(-x, np.float32(-30)), np.float32(30))
    twos = np.rint(power * np.float32(1 / _LOG_2))
    # log 2 in two parts, of which the first multiplies exactly.
    rest = (power - twos * np.float32(0.693359375)) - twos * np.float32(_LOG_2 - 0.693359375)
    scale = np.int32((np.int32(twos) + 127) << 23).view(np.float32)
    return np.float32(1) / (np.float32(1) + scale * _polynomial(_EXP, rest))

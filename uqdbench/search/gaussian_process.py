"""A Gaussian process over a fixed set of points, updated one observation at a time."""

import math

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, as_count, as_finite, as_floats
from uqdbench.core.compiled import kernel
from uqdbench.core.errors import InputError


class GaussianProcess:
    """A Gaussian process that keeps its `mean` and `variance` current at each of `points`.

    Its kernel is Matérn 5/2, with this `length` and `variance`, and `noise` is the variance of an
    observation. `prior` is the prior mean: (n,), or (n, outputs) for outputs that share the kernel.
    An observation extends the Cholesky factor by a row, and so costs time linear in the points.
    """

    def __init__(
        self,
        points: ArrayLike,
        prior: ArrayLike,
        *,
        length: float = 0.1,
        variance: float = 1.0,
        noise: float = 0.03,
    ) -> None:
        for name, value in (("length", length), ("variance", variance), ("noise", noise)):
            if as_finite(name, value) <= 0:
                raise InputError(f"{name} must be positive, but is {value!r}.")
        scaled = as_floats("points", points, (None, None)) * (math.sqrt(5) / length)
        self._axes = scaled.T.copy()
        shape = (len(scaled), None) if np.ndim(prior) == 2 else (len(scaled),)
        self.mean = np.array(as_floats("prior", prior, shape), order="F")
        self.variance = np.full(len(scaled), float(variance))
        self._scale, self._noise = float(variance), float(noise)
        # Row t is the covariance of observation t with each point, given those before it.
        self._factors = np.empty((8, len(scaled)))
        self._observed = 0

    def observe(self, point: int, value: ArrayLike) -> None:
        """Take in a noisy value of the point with this index."""
        if as_count("point", point, minimum=0) >= len(self.variance):
            raise InputError(f"point must be below {len(self.variance)}, but is {point}.")
        value = as_floats("value", np.atleast_1d(value), self.mean.shape[1:] or (1,))
        if self._observed == len(self._factors):
            self._factors = np.concatenate([self._factors, np.empty_like(self._factors)])
        distances = _distances(self._axes, int(point))
        spread = math.sqrt(self.variance[point] + self._noise)
        factor = _extend(
            self._factors,
            self._observed,
            int(point),
            distances,
            np.exp(-distances),
            self._scale,
            spread,
            self.variance,
        )
        surprises = (value - self.mean[point]) / spread
        for output, surprise in zip(np.atleast_2d(self.mean.T), surprises, strict=True):
            output += surprise * factor
        self._observed += 1


@kernel
def _distances(axes: Floats, point: int) -> Floats:
    squares = np.zeros(axes.shape[1])
    for axis in range(len(axes)):
        here = axes[axis, point]
        for i in range(len(squares)):
            squares[i] += (axes[axis, i] - here) ** 2
    return np.sqrt(squares)


@kernel
def _extend(
    factors: Floats,
    row: int,
    point: int,
    distances: Floats,
    decay: Floats,
    scale: float,
    spread: float,
    variance: Floats,
) -> Floats:
    factor = factors[row]
    for i in range(len(factor)):
        factor[i] = scale * (1 + distances[i] + distances[i] ** 2 / 3) * decay[i]
    for earlier in range(row):
        weight = factors[earlier, point]
        for i in range(len(factor)):
            factor[i] -= weight * factors[earlier, i]
    for i in range(len(factor)):
        factor[i] /= spread
        variance[i] = max(variance[i] - factor[i] ** 2, 0.0)
    return factor

"""Statistics over each solution's samples.

All are taken about the first sample, so that equal samples give exactly their value and exactly
no variance: without noise, an algorithm's beliefs are then the truth to the last bit.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, as_array, as_shaped
from uqdbench.core.compiled import kernel
from uqdbench.core.errors import InputError


def sample_mean(samples: ArrayLike) -> Floats:
    """The mean of each solution's samples: (n, samples) to (n,), or (n, samples, d) to (n, d)."""
    values = _as_samples(samples)
    return values[:, 0].copy() if values.shape[1] == 1 else _per_axis(_means, values)


def sample_variance(samples: ArrayLike) -> Floats:
    """The unbiased variance of each solution's samples, shaped as their mean; 0 for one sample."""
    return _per_axis(_variances, _as_samples(samples))


def spread(descriptors: ArrayLike) -> Floats:
    """The standard deviation of descriptor samples (n, samples, d), averaged over axes: (n,)."""
    variances = sample_variance(as_shaped("descriptors", descriptors, (None, None, None)))
    return sample_mean(np.sqrt(variances))


def _as_samples(samples: ArrayLike) -> Floats:
    values = as_array("samples", samples)
    if not 2 <= values.ndim <= 3 or values.shape[1] == 0:
        raise InputError(
            "samples must have shape (n, samples) or (n, samples, d) with at least one sample, "
            f"but has shape {values.shape}."
        )
    return values


def _per_axis(statistic: Callable[[Floats], Floats], values: Floats) -> Floats:
    return statistic(values) if values.ndim == 3 else statistic(values[:, :, None])[:, 0]


@kernel
def _means(values: Floats) -> Floats:
    count, samples, axes = values.shape
    means = np.empty((count, axes))
    for row in range(count):
        for axis in range(axes):
            first, total = values[row, 0, axis], 0.0
            for sample in range(1, samples):
                total += values[row, sample, axis] - first
            means[row, axis] = first + total / samples
    return means


@kernel
def _variances(values: Floats) -> Floats:
    count, samples, axes = values.shape
    variances = _means(values)
    for row in range(count):
        for axis in range(axes):
            mean, squares = variances[row, axis], 0.0
            for sample in range(samples):
                squares += (values[row, sample, axis] - mean) ** 2
            variances[row, axis] = squares / max(samples - 1, 1)
    return variances

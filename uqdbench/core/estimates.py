"""Statistics over each solution's samples.

Samples come as `tell` gets them: (n, samples, ...), or flat, (total, ...), with `counts` saying how
many belong to each solution.

All are taken about the first sample, so that equal samples give exactly their value and exactly
no variance: without noise, an algorithm's beliefs are then the truth to the last bit.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, Integers, as_array, as_shaped
from uqdbench.core.compiled import kernel
from uqdbench.core.errors import InputError


def sample_mean(samples: ArrayLike, counts: ArrayLike | None = None) -> Floats:
    """The mean of each solution's samples: (n, samples) to (n,), or (n, samples, d) to (n, d).

    With `counts`, one for each solution, the samples are flat: (total,) or (total, d).
    """
    if counts is not None:
        return by_count(sample_mean, "samples", samples, counts)
    values = _as_samples(samples)
    return values[:, 0].copy() if values.shape[1] == 1 else _per_axis(_means, values)


def sample_variance(samples: ArrayLike, counts: ArrayLike | None = None) -> Floats:
    """The unbiased variance of each solution's samples, shaped as their mean; 0 for one sample."""
    if counts is not None:
        return by_count(sample_variance, "samples", samples, counts)
    return _per_axis(_variances, _as_samples(samples))


def spread(descriptors: ArrayLike, counts: ArrayLike | None = None) -> Floats:
    """The standard deviation of descriptor samples (n, samples, d), averaged over axes: (n,)."""
    if counts is not None:
        return by_count(spread, "descriptors", descriptors, counts)
    variances = sample_variance(as_shaped("descriptors", descriptors, (None, None, None)))
    return sample_mean(np.sqrt(variances))


def by_count(
    statistic: Callable[[Floats], Floats], name: str, samples: ArrayLike, counts: ArrayLike
) -> Floats:
    """A statistic of (n, samples, ...) arrays, taken of flat samples: equal counts go together."""
    values = as_array(name, samples)
    if np.ndim(counts) == 0:  # One count for all, so the samples are not flat.
        return statistic(as_shaped(name, values, (None, counts, *values.shape[2:])))  # type: ignore[arg-type]
    edges = sample_edges(name, values, counts)
    lengths = np.diff(edges)
    order = np.argsort(lengths, kind="stable")
    found = [
        statistic(values[edges[group, None] + np.arange(lengths[group].max(initial=1))])
        for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1)
    ]
    return np.concatenate(found)[np.argsort(order)]


def sample_edges(name: str, flat: Floats, counts: ArrayLike) -> Integers:
    """Where each solution's samples start among flat ones, and where the last one's end."""
    lengths = np.asarray(counts)
    whole = lengths.ndim == 1 and (lengths.dtype.kind in "iu" or not lengths.size)
    if not whole or lengths.min(initial=1) < 1:
        raise InputError("counts must hold a whole number of at least 1 for each solution.")
    total = lengths.sum(dtype=np.float64)  # Whole numbers could overflow.
    if flat.shape[:1] != (total,):
        raise InputError(
            f"The counts add up to {total:,.0f}, so {name} must have that many rows, "
            f"but has shape {flat.shape}."
        )
    edges = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=edges[1:])
    return edges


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

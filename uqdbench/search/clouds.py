"""Measures of the cloud of descriptors that one solution's samples make.

With `counts`, the descriptors are flat, (total, d), as `tell` gets them.
"""

import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, Integers, as_floats
from uqdbench.core.compiled import kernel
from uqdbench.core.errors import InputError
from uqdbench.core.estimates import by_count
from uqdbench.core.grid import Cells


def mean_pairwise_distance(descriptors: ArrayLike, counts: ArrayLike | None = None) -> Floats:
    """The mean distance between two of a solution's samples: (n, samples, d) to (n,)."""
    if counts is not None:
        return by_count(mean_pairwise_distance, "descriptors", descriptors, counts)
    clouds = as_floats("descriptors", descriptors, (None, None, None))
    return _mean_pairwise_distance(np.ascontiguousarray(clouds.transpose(1, 2, 0)))


def modal_descriptor(
    grid: Cells, descriptors: ArrayLike, counts: ArrayLike | None = None
) -> Floats:
    """The mean of those samples that lie in the cell most often hit: (n, samples, d) to (n, d).

    Of cells hit equally often, the one hit first counts.
    """
    if counts is not None:
        mode = functools.partial(modal_descriptor, grid)
        return by_count(mode, "descriptors", descriptors, counts)
    clouds = as_floats("descriptors", descriptors, (None, None, grid.dimensions))
    if not clouds.shape[1]:
        raise InputError("descriptors must hold at least one sample of each solution.")
    cells = grid.locate(clouds.reshape(-1, grid.dimensions)).reshape(clouds.shape[:2])
    return _modal_descriptor(cells, clouds)


@kernel
def _mean_pairwise_distance(clouds: Floats) -> Floats:
    samples, dimensions, count = clouds.shape  # Solutions last, to work on many at once.
    total, squared = np.zeros(count), np.zeros(count)
    for first in range(samples):
        for second in range(first):
            for axis in range(dimensions):
                for i in range(count):
                    squared[i] += (clouds[first, axis, i] - clouds[second, axis, i]) ** 2
            for i in range(count):
                total[i] += math.sqrt(squared[i])
                squared[i] = 0.0
    return total / max(samples * (samples - 1) // 2, 1)


@kernel
def _modal_descriptor(cells: Integers, clouds: Floats) -> Floats:
    count, samples, dimensions = clouds.shape
    modes = np.empty((count, dimensions))
    for i in range(count):
        best, most = 0, 0
        for sample in range(samples):
            hits = 0
            for other in range(samples):
                hits += cells[i, other] == cells[i, sample]
            if hits > most:
                best, most = sample, hits
        for axis in range(dimensions):
            offset = 0.0
            for other in range(samples):
                if cells[i, other] == cells[i, best]:
                    offset += clouds[i, other, axis] - clouds[i, best, axis]
            modes[i, axis] = clouds[i, best, axis] + offset / most
    return modes

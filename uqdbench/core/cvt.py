"""Cells around centroids: a centroidal Voronoi tessellation (Vassiliades et al. 2018)."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uqdbench.core.checks import Floats, Integers, as_count, as_interval
from uqdbench.core.errors import InputError
from uqdbench.core.grid import Bounds, Cells
from uqdbench.core.neighbours import Nearest, PointIndex

MAX_DIMENSIONS = 1000
MAX_COORDINATES = 5_000_000

_POINTS_PER_CELL = 40  # At most: their number is rounded down to a power of 2.
_ITERATIONS = 10


@dataclass(frozen=True, init=False)
class CVT(Cells):
    """`cells` cells of about equal volume. A descriptor belongs to the nearest centroid.

    The centroids follow from the number of cells and the bounds alone, never from a run's seed.
    """

    cells: int
    bounds: Bounds

    def __init__(self, cells: int, bounds: Sequence[Sequence[float]]) -> None:
        intervals = tuple(as_interval("Each axis of a CVT's bounds", pair) for pair in bounds)
        cells = as_count("cells", cells)
        if not 0 < len(intervals) <= MAX_DIMENSIONS:
            raise InputError(
                f"A CVT has 1 to {MAX_DIMENSIONS:,} dimensions, not {len(intervals):,}."
            )
        if cells * len(intervals) > MAX_COORDINATES:
            raise InputError(
                f"A CVT's cells times its dimensions may be {MAX_COORDINATES:,} at most."
            )
        object.__setattr__(self, "cells", cells)
        object.__setattr__(self, "bounds", intervals)

    @property
    def size(self) -> int:
        return self.cells

    def centres_of(self, cells: Integers) -> Floats:
        return self._tessellation[0][cells]

    def locate(self, descriptors: Floats) -> Integers:
        return _nearest(self._tessellation[1], descriptors)

    @functools.cached_property
    def _tessellation(self) -> tuple[Floats, PointIndex]:
        return _k_means(self.cells, self.bounds)


def _nearest(centroids: PointIndex, points: Floats) -> Integers:
    return centroids.search(points, Nearest.none(len(points), 1)).labels[:, 0]


@functools.lru_cache(maxsize=4)
def _k_means(cells: int, bounds: Bounds) -> tuple[Floats, PointIndex]:
    """Lloyd's algorithm. scipy's compares each point with each centroid, which takes minutes."""
    from scipy.stats.qmc import Sobol

    # Evenly spread points need fewer iterations than random ones. The shift breaks their ties.
    count = max(cells * _POINTS_PER_CELL, 8192)
    points = Sobol(len(bounds), scramble=False).random_base2(count.bit_length() - 1)
    low, high = np.transpose(bounds)
    points = low + (high - low) * ((points + np.random.default_rng(0).random(len(bounds))) % 1)
    centroids = points[:cells].copy()
    for _ in range(_ITERATIONS):
        owners = _nearest(PointIndex(centroids), points)
        members, sums = np.bincount(owners, minlength=cells)[:, None], np.zeros_like(centroids)
        np.add.at(sums, owners, points)
        np.divide(sums, members, out=centroids, where=members > 0)
    return centroids, PointIndex(centroids)

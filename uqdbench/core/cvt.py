"""Cells around centroids: a centroidal Voronoi tessellation (Vassiliades et al. 2018)."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, Integers, as_count, as_floats, as_interval
from uqdbench.core.errors import InputError
from uqdbench.core.grid import Bounds, Cells
from uqdbench.core.neighbours import Nearest, PointIndex

MAX_DIMENSIONS = 1000
MAX_COORDINATES = 5_000_000

_POINTS_PER_CELL = 40  # At most: their number is rounded down to a power of 2.
_ITERATIONS = 10

Centroids = tuple[tuple[float, ...], ...]


@dataclass(frozen=True, init=False)
class CVT(Cells):
    """Cells around centroids (a centroidal Voronoi tessellation), for descriptors of many axes.

    A descriptor belongs to the nearest centroid. `cells` is the centroids, (n, dimensions), or a
    number of cells of about equal volume. Their centroids then follow from that number and the
    bounds alone, never from a run's seed. `bounds` holds (low, high) for each axis.
    Its other methods are those of `Cells`.
    """

    cells: int | Centroids
    bounds: Bounds

    def __init__(self, cells: int | ArrayLike, bounds: Sequence[Sequence[float]]) -> None:
        intervals = tuple(as_interval("Each axis of a CVT's bounds", pair) for pair in bounds)
        if not 0 < len(intervals) <= MAX_DIMENSIONS:
            raise InputError(
                f"A CVT has 1 to {MAX_DIMENSIONS:,} dimensions, not {len(intervals):,}."
            )
        given = isinstance(cells, list | tuple) or np.ndim(cells) > 0
        points = as_floats("centroids", cells, (None, len(intervals))) if given else None
        count = as_count("The number of cells", cells if points is None else len(points))
        if count * len(intervals) > MAX_COORDINATES:
            raise InputError(
                f"A CVT's cells times its dimensions may be {MAX_COORDINATES:,} at most."
            )
        object.__setattr__(self, "cells", count if points is None else _frozen(points, intervals))
        object.__setattr__(self, "bounds", intervals)

    @property
    def size(self) -> int:
        return self.cells if isinstance(self.cells, int) else len(self.cells)

    def centres_of(self, cells: Integers) -> Floats:
        return self._tessellation[0][cells]

    def locate(self, descriptors: Floats) -> Integers:
        return _nearest(self._tessellation[1], descriptors)

    @functools.cached_property
    def _tessellation(self) -> tuple[Floats, PointIndex]:
        if isinstance(self.cells, int):
            return _k_means(self.cells, self.bounds)
        centroids = np.array(self.cells)
        return centroids, PointIndex(centroids)


def _frozen(centroids: Floats, bounds: Bounds) -> Centroids:
    """A user's centroids as tuples, which compare, hash and can be spelled in a task's ID."""
    low, high = np.transpose(bounds)
    rounding = np.finfo(np.float32).eps * np.abs(bounds).max(axis=1)
    outside = ((centroids < low - rounding) | (centroids > high + rounding)).any(axis=1)
    if outside.any():
        row = outside.argmax()
        raise InputError(
            f"Centroid {row}, {centroids[row].tolist()}, is outside the bounds {bounds}. "
            "Give the centroids in the descriptor's units."
        )
    rows = tuple(map(tuple, (centroids + 0.0).tolist()))  # Adding 0 spells −0.0 as 0.0.
    commonest, count = Counter(rows).most_common(1)[0]
    if count > 1:
        raise InputError(
            f"The centroid {list(commonest)} is there {count} times, so a cell could not be filled."
        )
    return rows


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

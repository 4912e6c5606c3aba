"""Novelty, of Lehman and Stanley (2011): the mean distance to the nearest behaviours seen."""

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, as_count, as_floats
from uqdbench.core.neighbours import Nearest, PointIndex


class NoveltyArchive:
    """Past descriptors, to measure new ones against. With a `capacity`, the oldest leave.

    Distances are Euclidean, or with `manhattan` the mean of the absolute differences.
    With `squared`, a Euclidean distance is left as the sum of squares.
    """

    def __init__(
        self,
        dimensions: int,
        k: int = 15,
        *,
        capacity: int | None = None,
        manhattan: bool = False,
        squared: bool = False,
    ) -> None:
        self.dimensions, self.k = as_count("dimensions", dimensions), as_count("k", k)
        self.capacity = None if capacity is None else as_count("capacity", capacity)
        self.manhattan, self.squared = manhattan, squared
        # Oldest first, each part over twice as large as the next. So there are few parts, and a
        # descriptor is indexed anew only a few times, however large the archive grows.
        self._parts: list[tuple[Floats, PointIndex]] = []
        self._fitness = np.empty(0)
        self._added = 0  # Which labels the next descriptor.

    def __len__(self) -> int:
        return len(self._fitness)

    def add(self, descriptors: ArrayLike, fitness: ArrayLike | None = None) -> None:
        """`fitness` is only needed for `local_competition`."""
        points = as_floats("descriptors", descriptors, (None, self.dimensions)).copy()
        fitness = np.zeros(len(points)) if fitness is None else fitness
        all_fitness = np.append(self._fitness, as_floats("fitness", fitness, (len(points),)))
        if not len(points):
            return
        # With a capacity parts stay small, since the oldest is indexed anew whenever it shrinks.
        largest = np.inf if self.capacity is None else max(self.capacity // 16, 256)
        self._added += len(points)
        while self._parts and len(self._parts[-1][0]) <= min(
            max(2 * len(points), 128), largest - len(points)
        ):
            points = np.concatenate([self._parts.pop()[0], points])
        self._parts.append(self._part(points, self._added - len(points)))

        excess = max(len(all_fitness) - (self.capacity or len(all_fitness)), 0)
        self._fitness = all_fitness[excess:]
        while excess and excess >= len(self._parts[0][0]):
            excess -= len(self._parts.pop(0)[0])
        if excess:
            self._parts[0] = self._part(self._parts[0][0][excess:], self._added - len(self))

    def _part(self, points: Floats, first_label: int) -> tuple[Floats, PointIndex]:
        return points, PointIndex(points, first_label, manhattan=self.manhattan)

    def novelty(self, descriptors: ArrayLike, population: ArrayLike | None = None) -> Floats:
        """The mean distance to the k nearest in the archive and `population`; 0 for none.

        To measure a population against itself, use `novelty_within`.
        """
        return self._mean(self._nearest(descriptors, population, self.k).distances)

    def novelty_within(self, population: ArrayLike) -> Floats:
        """Each member's novelty among the other members and the archive."""
        return self._mean(self._nearest(population, population, self.k + 1).distances[:, 1:])

    def local_competition(self, population: ArrayLike, fitness: ArrayLike) -> tuple[Floats, Floats]:
        """`novelty_within`, and how many of the same k neighbours have a lower fitness."""
        distances, labels = self._nearest(population, population, self.k + 1)
        fitness = as_floats("fitness", fitness, (len(labels),))
        # Among equal descriptors a member need not come first, or at all.
        labels = np.maximum(labels - (self._added - len(self)), -1)
        itself = labels == len(self) + np.arange(len(labels))[:, None]
        itself[:, -1] |= ~itself.any(axis=1)
        beaten = np.append(self._fitness, fitness)[labels] < fitness[:, None]
        return self._mean(distances[:, 1:]), (beaten & ~itself & (labels >= 0)).sum(1, dtype=float)

    def distance(self, descriptors: ArrayLike) -> Floats:
        """The distance to the nearest in the archive, which is infinite while that is empty."""
        return self._lengths(self._nearest(descriptors, None, 1).distances[:, 0])

    def _nearest(self, descriptors: ArrayLike, population: ArrayLike | None, k: int) -> Nearest:
        queries = as_floats("descriptors", descriptors, (None, self.dimensions))
        indexes = [index for _, index in self._parts]
        if population is not None:
            members = as_floats("population", population, (None, self.dimensions))
            indexes.append(PointIndex(members, self._added, manhattan=self.manhattan))
        found = Nearest.none(len(queries), min(k, max(2, sum(map(len, indexes)))))
        for index in sorted(indexes, key=len, reverse=True):  # The largest prunes the rest most.
            index.search(queries, found)
        return found

    def _lengths(self, distances: Floats) -> Floats:
        if self.manhattan:
            return distances / self.dimensions
        return distances if self.squared else np.sqrt(distances)

    def _mean(self, distances: Floats) -> Floats:
        known = distances[:, : np.count_nonzero(distances[:1] < np.inf)]
        return self._lengths(known).sum(axis=1) / max(known.shape[1], 1)

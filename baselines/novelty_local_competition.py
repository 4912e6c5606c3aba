"""Novelty search with local competition: Lehman and Stanley (2011), "Evolving a Diversity of
Virtual Creatures through Novelty Search and Local Competition".

Departure: the fronts decide the tournaments of the plain genetic algorithm, not NSGA-II's
survival, and within a front novelty takes the place of genetic diversity.
"""

from dataclasses import dataclass

import numpy as np
from uqdbench.baselines.novelty_search import NoveltySearch

from uqdbench import Floats


@dataclass(kw_only=True, eq=False)
class NoveltyLocalCompetition(NoveltySearch):
    """Selects by two objectives: novelty, and how many neighbours are less fit."""

    def scores(self, fitness: Floats, descriptors: Floats) -> Floats:
        novelty, beaten = self.seen.local_competition(descriptors, fitness)
        self.remember(novelty, fitness, descriptors)
        return novelty / (1 + novelty) - fronts(novelty, beaten)


def fronts(first: Floats, second: Floats) -> Floats:
    """Non-dominated sorting of two objectives to maximise. The best front is 0."""
    numbers = np.empty(len(first))
    # In this order, a front dominates a point just if the front's latest member does.
    order = np.lexsort((-second, -first))
    latest: list[tuple[float, float]] = []
    for index, point in zip(
        order, zip(second[order].tolist(), first[order].tolist(), strict=True), strict=True
    ):
        front = 0
        while front < len(latest) and latest[front] > point:
            front += 1
        latest[front : front + 1] = [point]
        numbers[index] = front
    return numbers

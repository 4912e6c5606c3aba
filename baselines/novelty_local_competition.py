"""Novelty search with local competition: Lehman and Stanley (2011), "Evolving a Diversity of
Virtual Creatures through Novelty Search and Local Competition".

Departure: the fronts decide the tournaments of the plain genetic algorithm, not NSGA-II's
survival, and within a front novelty takes the place of genetic diversity.

BibTeX: lehman2011evolving
"""

from bisect import bisect_left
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
    costs = list(zip((-second).tolist(), (-first).tolist(), strict=True))
    # In this order, a front dominates a point just if the front's latest member does.
    latest: list[tuple[float, float]] = []
    for index in np.lexsort((-second, -first)).tolist():
        numbers[index] = front = bisect_left(latest, costs[index])
        latest[front : front + 1] = [costs[index]]
    return numbers

"""NEAT with novelty search: Lehman and Stanley (2011).

It departs from the paper as `neat-fitness` does. Distance is (|dx| + |dy|) / 2, as in the authors'
release; their paper says squared Euclidean, which their biped does use, and `squared=True` gives.

BibTeX: lehman2011abandoning, stanley2002evolving
"""

from dataclasses import dataclass

import numpy as np
from uqdbench.baselines.neat_fitness import NeatFitness

import uqdbench
from uqdbench import Count, Floats, NonNegative


@dataclass(kw_only=True, eq=False)
class NeatNovelty(NeatFitness):
    """NEAT that selects by novelty, and never looks at the fitness."""

    k: Count = 15
    #: How far from all of the archive a newcomer must be to join it, at first. It adapts.
    threshold: NonNegative = 6.0
    #: Keep only this many of the latest entries.
    capacity: int | None = None
    squared: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        dimensions = self.problem.grid.dimensions
        self.seen = uqdbench.NoveltyArchive(
            dimensions,
            self.k,
            capacity=self.capacity,
            manhattan=not self.squared,
            squared=self.squared,
        )
        self.born = self.entered = self.barren_periods = 0

    def scores(self, fitness: Floats, descriptors: Floats) -> Floats:
        members = self.neat.descriptors
        if members is None:
            novelty = self.seen.novelty_within(descriptors)
        else:
            novelty = self.seen.novelty(descriptors, members)
        for far in descriptors[self.seen.distance(descriptors) > self.threshold, np.newaxis]:
            if self.seen.distance(far)[0] > self.threshold:  # From those just added, too.
                self.seen.add(far)
                self.entered += 1
        return novelty

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        super().tell(fitness, descriptors)
        self.born += len(fitness)
        if self.born >= self.population and self.neat.descriptors is not None:
            self.barren_periods = 0 if self.entered else self.barren_periods + 1
            if self.entered > 4:
                self.threshold *= 1.2
            elif self.barren_periods == 10:
                self.threshold, self.barren_periods = 0.95 * self.threshold, 0
            self.born, self.entered = self.born - self.population, 0
            self.neat.scores = self.seen.novelty_within(self.neat.descriptors)

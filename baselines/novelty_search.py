"""Novelty search: Lehman and Stanley (2011), "Abandoning Objectives: Evolution through the Search
for Novelty Alone".

Departure: it runs in the plain genetic algorithm. `neat-novelty` is the paper's own setting.

BibTeX: lehman2011abandoning
"""

from dataclasses import dataclass

from uqdbench.baselines.genetic_algorithm import GeneticAlgorithm

import uqdbench
from uqdbench import Count, Floats, NonNegative


@dataclass(kw_only=True, eq=False)
class NoveltySearch(GeneticAlgorithm):
    """Selects by the distance to the nearest behaviours in the population and in an archive."""

    k: Count = 15
    #: The novelty that enters the archive, at first. It adapts.
    threshold: NonNegative = 1.0
    #: Keep only this many of the latest entries.
    capacity: int | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        dimensions = self.problem.grid.dimensions
        self.seen = uqdbench.NoveltyArchive(dimensions, self.k, capacity=self.capacity)

    def scores(self, fitness: Floats, descriptors: Floats) -> Floats:
        novelty = self.seen.novelty_within(descriptors)
        self.remember(novelty, fitness, descriptors)
        return novelty

    def remember(self, novelty: Floats, fitness: Floats, descriptors: Floats) -> None:
        novel = novelty > self.threshold
        self.seen.add(descriptors[novel], fitness[novel])
        if novel.sum() > 4:
            self.threshold *= 1.2
        elif not novel.any():
            self.threshold *= 0.95

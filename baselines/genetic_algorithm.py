"""A generational genetic algorithm, the control of Mouret and Clune (2015).

It selects by binary tournaments, keeps one elite and has no crossover. It offers all that it
evaluates to an archive which it never reads. The operators and their settings are ours.

BibTeX: mouret2015illuminating
"""

from dataclasses import dataclass

import numpy as np

import uqdbench
from uqdbench import Count, Floats, NonNegative, UpTo


@dataclass(kw_only=True, eq=False)
class GeneticAlgorithm(uqdbench.Algorithm):
    """Selects by fitness alone, and reports the best solution that it met in each cell."""

    population: Count = UpTo(100)
    samples: Count = 1
    sigma: NonNegative = 0.1
    #: For genes that are headings: wrap around instead of clipping.
    wrap: bool = False
    #: The first genes are uniform within this distance of 0.5.
    initial_radius: NonNegative = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scale_down(population=self.problem.batch_size(self.samples))
        self.archive = uqdbench.GridArchive(self.problem.grid, self.problem.genes)
        uniform = uqdbench.uniform_solutions(self.population, self.problem.genes, self.rng)
        self.members = 0.5 + self.initial_radius * (2 * uniform - 1)

    def ask(self) -> tuple[Floats, int]:
        return self.members, self.samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        fitness, descriptors = uqdbench.sample_mean(fitness), uqdbench.sample_mean(descriptors)
        self.archive.add(self.members, fitness, descriptors)
        scores = self.scores(fitness, descriptors)
        first, second = self.rng.integers(self.population, size=(2, self.population))
        parents = self.members[np.where(scores[first] >= scores[second], first, second)]
        children = uqdbench.gaussian_mutation(parents, self.rng, sigma=self.sigma, wrap=self.wrap)
        children[0] = self.members[scores.argmax()]
        self.members = children

    def scores(self, fitness: Floats, descriptors: Floats) -> Floats:
        """What wins a tournament."""
        return fitness

    def elites(self) -> uqdbench.Elites:
        return self.archive.elites()

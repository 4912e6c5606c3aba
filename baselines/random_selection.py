"""Random selection, the control of Lehman and Stanley (2011): is novelty better than drift?

BibTeX: lehman2011abandoning
"""

from dataclasses import dataclass

from uqdbench.baselines.genetic_algorithm import GeneticAlgorithm

from uqdbench import Floats


@dataclass(kw_only=True, eq=False)
class RandomSelection(GeneticAlgorithm):
    """The genetic algorithm, with tournaments decided by chance."""

    def scores(self, fitness: Floats, descriptors: Floats) -> Floats:
        return self.rng.random(len(fitness))

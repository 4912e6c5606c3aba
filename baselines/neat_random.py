"""NEAT with random scores, the control of Lehman and Stanley (2011).

It departs from the paper only as `neat-fitness` does.
"""

from dataclasses import dataclass

from uqdbench.baselines.neat_fitness import NeatFitness

from uqdbench import Floats


@dataclass(kw_only=True, eq=False)
class NeatRandom(NeatFitness):
    """NEAT that gives each genome a random score at birth."""

    def scores(self, fitness: Floats, descriptors: Floats) -> Floats:
        return self.rng.random(len(fitness))

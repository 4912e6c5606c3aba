"""NEAT with random scores, the control of Lehman and Stanley (2011).

It departs from the paper as `neat-fitness` does. All scores are drawn anew with each batch of
births: in a steady state, a score kept for life would let the luckiest genomes stay for good.

BibTeX: lehman2011abandoning, stanley2002evolving
"""

from dataclasses import dataclass

from uqdbench.baselines.neat_fitness import NeatFitness

from uqdbench import Floats


@dataclass(kw_only=True, eq=False)
class NeatRandom(NeatFitness):
    """NEAT that selects at random, so that the population drifts."""

    def scores(self, fitness: Floats, descriptors: Floats) -> Floats:
        self.neat.scores = self.rng.random(len(self.neat.scores))
        return self.rng.random(len(fitness))

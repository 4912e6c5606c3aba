"""MAP-Elites as it built the maps of Cully, Clune, Tarapore and Mouret (2015), "Robots that can
adapt like animals": each gene takes one of 21 values, and a mutation draws it anew.

Departure: children come in batches of 200, where the paper's pseudocode has one at a time.

BibTeX: cully2015robots
"""

from dataclasses import dataclass

import numpy as np

import uqdbench
from uqdbench import Count, Floats, Fraction, UpTo

STEPS = 20


@dataclass(kw_only=True, eq=False)
class MapElitesResetting(uqdbench.Algorithm):
    """Keeps the fittest solution seen in each cell, and draws a few genes of an elite anew."""

    batch_size: Count = UpTo(200)
    initial_solutions: Count = UpTo(400)
    #: The chance of each gene to be drawn anew.
    rate: Fraction = 0.05

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scale_down(batch_size=self.problem.batch_size())
        self.scale_down(initial_solutions=2 * self.batch_size)
        self.archive = uqdbench.GridArchive(self.problem.grid, self.problem.genes)
        self.born = 0

    def ask(self) -> tuple[Floats, int]:
        shape = self.batch_size, self.problem.genes
        self.children = self.rng.integers(STEPS, size=shape, endpoint=True) / STEPS
        if self.born >= self.initial_solutions:
            parents = self.archive.sample(self.batch_size, self.rng)
            self.children = np.where(self.rng.random(shape) < self.rate, self.children, parents)
        return self.children, 1

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        self.archive.add(self.children, fitness[:, 0], descriptors[:, 0])
        self.born += self.batch_size

    def elites(self) -> uqdbench.Elites:
        return self.archive.elites()

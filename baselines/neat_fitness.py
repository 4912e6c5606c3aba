"""Steady-state NEAT that selects by fitness, as in Lehman and Stanley (2011), "Abandoning
Objectives: Evolution through the Search for Novelty Alone". It runs on the robot mazes
and the biped, whose controllers tell it their shape. The defaults are those for the mazes.

Departures: births come in batches, and a network has at most six hidden nodes.

BibTeX: lehman2011abandoning, stanley2002evolving
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

import uqdbench
from uqdbench import Count, Floats, Fraction, NonNegative, UpTo


@dataclass(kw_only=True, eq=False)
class NeatFitness(uqdbench.Algorithm):
    """Grows the robot's network from a minimal one, and selects by fitness."""

    check_task: ClassVar[str] = "DeceptiveMaze-Hard-v0"

    population: Count = UpTo(250)
    births: Count = UpTo(32)
    #: The number of species that it aims for.
    species: Count = 16
    #: It selects by this power of the fitness, counted from the lowest.
    power: Count = 1
    #: The chance that a mutation adds a link, and the share of such links that close a loop.
    add_link: Fraction = 0.1
    recurrent: Fraction = 0.2
    #: The most that a mutation moves a weight.
    perturbation: NonNegative = 0.8

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scale_down(population=self.problem.budget // 10, births=self.problem.budget // 80)
        self.neat = uqdbench.NeatPopulation(
            self.population,
            self.problem.network,
            species=self.species,
            add_link=self.add_link,
            recurrent=self.recurrent,
            perturbation=self.perturbation,
        )
        self.archive = uqdbench.GridArchive(self.problem.grid, self.problem.genes)

    def ask(self) -> tuple[Floats, int]:
        self.children = self.neat.breed(self.births, self.rng)
        return self.children, 1

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        fitness, descriptors = fitness[:, 0], descriptors[:, 0]
        self.archive.add(self.children, fitness, descriptors)
        self.neat.admit(self.scores(fitness, descriptors), descriptors)

    def scores(self, fitness: Floats, descriptors: Floats) -> Floats:
        return np.maximum(fitness - self.problem.fitness_bounds[0], 0) ** self.power

    def elites(self) -> uqdbench.Elites:
        return self.archive.elites()

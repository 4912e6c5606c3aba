"""ARIA: Grillotti, Flageat, Lim and Cully (2023), "Don't Bet on Luck Alone: Enhancing Behavioral
Reproducibility of Quality-Diversity Solutions in Uncertain Domains".

Departures: the paper spends 409,600 evaluations on a cell. Here a cell gets its share of what
MAP-Elites leaves, which on the arm is 4 pairs for about 80 steps. So few steps would not settle,
so Adam's rate falls linearly to 0. All cells on the frontier are optimised side by side, and
evaluations left at the end sample the result again.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

import uqdbench
from uqdbench import Count, Entries, Floats, Fraction, Integers, NonNegative

MAP_ELITES_BATCH = 512


@dataclass(kw_only=True, eq=False)
class Aria(uqdbench.DeepAlgorithm):
    """Runs MAP-Elites, then pulls a solution into each cell by an evolution strategy."""

    map_elites_share: Fraction = 0.1
    #: For correcting the archive, and for placing each optimised solution.
    samples: Count = 32
    pairs: Count = 4
    sigma: NonNegative = 0.005
    learning_rate: NonNegative = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        self.phase, self.spent = "illuminate", 0
        # Under a small budget, both give way to leave each cell a few steps.
        eighth = max(self.problem.budget // (8 * self.problem.grid.size), 1)
        self.samples, self.pairs = min(self.samples, eighth), min(self.pairs, eighth)
        self.unvisited = np.ones(self.problem.grid.size, bool)
        self.reached = np.empty((self.problem.grid.size, self.problem.genes))

    def ask(self) -> tuple[Floats, int]:
        if self.phase == "illuminate":
            self.solutions = self.breed(MAP_ELITES_BATCH)
            return self.solutions, 1
        if self.phase == "climb":
            shape = len(self.targets), self.pairs, self.problem.genes
            self.noise = self.rng.standard_normal(shape)
            mirrored = self.solutions[:, None] + self.sigma * np.hstack([self.noise, -self.noise])
            return mirrored.reshape(-1, self.problem.genes), 1
        if self.phase == "rest":
            return self.archive[self.archive.places()].solutions, 1
        return self.solutions, self.samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        self.spent += fitness.size
        if self.phase == "climb":
            self.climb(fitness[:, 0], descriptors[:, 0])
        elif self.phase == "rest":
            self.archive.update(self.archive.places(), fitness, descriptors)
        elif self.phase == "illuminate":
            self.archive.add(Entries.of(self.solutions, fitness, descriptors))
            if self.spent >= self.map_elites_share * self.problem.budget:
                self.phase, self.solutions = "correct", self.elites().solutions
        else:
            if self.unvisited.all():  # Corrected, and then improved, solutions replace the lot.
                self.archive = uqdbench.DeepArchive(self.problem.grid, self.problem.genes, 1)
            self.archive.add(Entries.of(self.solutions, fitness, descriptors))
            if self.phase == "correct":
                self.improve_elites()
            else:
                self.complete()

    def improve_elites(self) -> None:
        per_cell = (self.problem.budget - self.spent) // self.problem.grid.size
        self.steps = max(1, (per_cell - self.samples) // (2 * self.pairs))
        solutions, _, descriptors = self.elites()
        self.start(solutions, self.problem.grid.index(descriptors))

    def complete(self) -> None:
        """Start each empty cell on the frontier from its nearest finished one."""
        self.reached[self.targets], self.unvisited[self.targets] = self.solutions, False
        empty, finished = np.flatnonzero(self.unvisited), np.flatnonzero(~self.unvisited)
        if not len(empty):
            self.phase = "rest"
            return
        centres = self.problem.grid.centres
        distance, nearest = KDTree(centres[finished]).query(centres[empty])
        frontier = distance <= 1.5 * distance.min()
        self.start(self.reached[finished[nearest[frontier]]], empty[frontier])

    def start(self, solutions: Floats, targets: Integers) -> None:
        self.phase, self.solutions, self.targets, self.step = "climb", solutions, targets, 0
        self.momentum, self.power = np.zeros((2, *solutions.shape))

    def climb(self, fitness: Floats, descriptors: Floats) -> None:
        utility = self.centred_ranks(fitness, descriptors)
        advantage = utility[:, : self.pairs] - utility[:, self.pairs :]
        gradient = np.einsum("cp,cpg->cg", advantage, self.noise)
        self.step += 1  # Adam, with its usual constants.
        self.momentum = 0.9 * self.momentum + 0.1 * gradient
        self.power = 0.999 * self.power + 0.001 * gradient**2
        scale = np.sqrt(self.power / (1 - 0.999**self.step)) + 1e-8
        rate = self.learning_rate * (1 - (self.step - 1) / self.steps)
        move = rate * self.momentum / (1 - 0.9**self.step) / scale
        self.solutions = np.clip(self.solutions + move, 0, 1)
        if self.step == self.steps:
            self.phase = "place"

    def centred_ranks(self, fitness: Floats, descriptors: Floats) -> Floats:
        """Samples inside the target cell rank first, by fitness; the others by closeness."""
        grid, population = self.problem.grid, 2 * self.pairs
        inside = grid.index(descriptors) == self.targets.repeat(population)
        offset = descriptors - grid.centres_of(self.targets).repeat(population, axis=0)
        worth = np.where(
            inside, fitness - fitness.min() + 1, -np.einsum("nd,nd->n", offset, offset)
        )
        worth = worth.reshape(-1, population).T.copy()
        wins = sum((worth > rival).astype(np.int16) - (worth < rival) for rival in worth)
        return np.transpose(wins) / (2 * population - 2)

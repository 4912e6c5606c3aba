"""ARIA: Grillotti, Flageat, Lim and Cully (2023), "Don't Bet on Luck Alone: Enhancing Behavioral
Reproducibility of Quality-Diversity Solutions in Uncertain Domains".

As in the authors' code, each target cell keeps the solution optimised for it, which is never placed
again. So it reports the cell's centre, even where no solution can get there, and the mean fitness
of the last step's samples.

Departures: the paper gives each cell 100 steps of 2,048 pairs. Here a cell gets its share of the
budget: about 100 steps of fewer pairs, and then fewer steps, down to 16 for a random part of the
cells. So few pairs would not settle, so Adam's rate falls linearly to 0. MAP-Elites gets a share of
the budget, not 2,000,000 evaluations. Many cells are optimised side by side. Genes are clipped, and
equal samples share a rank.

BibTeX: grillotti2023luck
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree
from uqdbench.baselines.map_elites import MapElites

import uqdbench
from uqdbench import Count, Elites, Floats, Fraction, Integers, NonNegative, UpTo

USUAL_STEPS, FEWEST_STEPS = 100, 16


@dataclass(kw_only=True, eq=False)
class Aria(uqdbench.Algorithm):
    """Runs MAP-Elites, then pulls a solution into each cell by an evolution strategy."""

    map_elites_share: Fraction = 0.1
    iso_sigma: NonNegative = 0.01
    line_sigma: NonNegative = 0.1
    #: Of each elite of MAP-Elites, to correct its archive.
    samples: Count = UpTo(2048)
    pairs: Count = UpTo(2048)
    sigma: NonNegative = 0.005
    learning_rate: NonNegative = 0.01

    def __post_init__(self) -> None:
        super().__post_init__()
        self.grid, self.left = self.problem.grid, self.problem.budget
        per_cell = self.left // self.grid.size
        self.scale_down(samples=per_cell // 24, pairs=per_cell // (2 * USUAL_STEPS))
        self.map_elites = MapElites(
            replace(self.problem, budget=int(self.map_elites_share * self.left)),
            self.rng,
            batch_size=UpTo(4096),
            iso_sigma=self.iso_sigma,
            line_sigma=self.line_sigma,
        )
        self.phase, self.archive = "illuminate", self.map_elites.archive

    def ask(self) -> tuple[Floats, int]:
        if self.phase == "illuminate":
            return self.map_elites.ask()
        if self.phase == "correct":
            return self.archive.elites().solutions, self.samples
        candidates = self.searches.ask(self.rng, pairs=self.pairs, sigma=self.sigma)
        return candidates.reshape(-1, self.problem.genes), 1

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        self.left -= fitness.size
        if self.phase == "illuminate":
            self.map_elites.tell(fitness, descriptors)
            if self.map_elites.born >= self.map_elites.problem.budget:
                self.phase = "correct"
        elif self.phase == "correct":
            solutions = self.archive.elites().solutions
            self.archive = uqdbench.GridArchive(self.grid, self.problem.genes)
            self.archive.add(solutions, *map(uqdbench.sample_mean, (fitness, descriptors)))
            self.plan()
        else:
            self.climb(fitness[:, 0], descriptors[:, 0])

    def plan(self) -> None:
        """Share the budget among as many cells as it can serve, filled ones first."""
        steps = self.left // (2 * self.pairs)
        count = min(max(steps // FEWEST_STEPS, 1), self.grid.size)
        self.steps = max(steps // count, 1)
        filled, others = self.archive.cells(), self.rng.choice(self.grid.size, count, replace=False)
        improved = np.sort(self.rng.permutation(len(filled))[:count])
        self.waiting = others[~np.isin(others, filled)][: count - len(improved)]
        searches = uqdbench.EvolutionStrategies(self.archive.elites().solutions[improved])
        self.finished, self.finished_cells = searches[:0], filled[:0]
        self.finished_fitness: list[Floats] = []
        self.start(searches, filled[improved])

    def start(self, searches: uqdbench.EvolutionStrategies, targets: Integers) -> None:
        self.phase, self.searches, self.targets, self.step = "climb", searches, targets, 0
        self.centres = self.grid.centres_of(targets).repeat(2 * self.pairs, axis=0)

    def climb(self, fitness: Floats, descriptors: Floats) -> None:
        rate = self.learning_rate * max(1 - self.step / self.steps, 0)
        self.searches.tell(self.worth(fitness, descriptors), learning_rate=rate)
        self.fitness = uqdbench.sample_mean(fitness.reshape(len(self.targets), -1))
        self.step += 1
        if self.step == self.steps and len(self.waiting):
            self.complete()

    def worth(self, fitness: Floats, descriptors: Floats) -> Floats:
        """Samples inside the target cell rank first, by fitness; the others by closeness."""
        inside = self.grid.index(descriptors) == self.targets.repeat(2 * self.pairs)
        offset = descriptors - self.centres
        closeness = -np.einsum("nd,nd->n", offset, offset)
        return np.where(inside, fitness - fitness.min(), closeness).reshape(len(self.targets), -1)

    def complete(self) -> None:
        """Start the empty cells on the frontier, each from its nearest finished one."""
        self.finished += self.searches
        self.finished_cells = np.append(self.finished_cells, self.targets)
        self.finished_fitness.append(self.fitness)
        finished = KDTree(self.grid.centres_of(self.finished_cells))
        distance, nearest = finished.query(self.grid.centres_of(self.waiting))
        frontier = distance <= 1.5 * np.quantile(distance, 0.05)
        self.start(self.finished[nearest[frontier]], self.waiting[frontier])
        self.waiting = self.waiting[~frontier]

    def elites(self) -> Elites:
        """The solution of each target cell, and in other cells that of MAP-Elites."""
        others = self.archive.elites()
        if self.phase != "climb" or not (self.step or len(self.finished)):
            return others
        searches, cells, fitness = self.finished, self.finished_cells, self.finished_fitness
        if self.step:
            searches, cells = searches + self.searches, np.append(cells, self.targets)
            fitness = [*fitness, self.fitness]
        own = searches.solutions, np.concatenate(fitness), self.grid.centres_of(cells)
        kept = ~np.isin(self.archive.cells(), cells)
        return Elites(*(np.concatenate([a, b[kept]]) for a, b in zip(own, others, strict=True)))

"""MAP-Elites with tournaments and crossover, for maps whose evaluations are slow and free of noise.

It is ours. A tournament over the whole map would improve only its fastest region. Here each is held
in one slice of the map, among the elites that lie alike on one axis, so that every slice gets
fast solutions: on a hexapod, the gaits that never use one of the legs.

BibTeX: uqdbench, mouret2015illuminating, vassiliades2018discovering
"""

from dataclasses import dataclass

import numpy as np
from uqdbench.baselines.map_elites import MapElites

import uqdbench
from uqdbench import Count, Floats, Fraction, NonNegative, UpTo


@dataclass(kw_only=True, eq=False)
class TournamentElites(MapElites):
    """Breeds from the best of each slice of the map, by crossover, lines and sparse mutation."""

    batch_size: Count = UpTo(64)
    initial_solutions: Count = UpTo(1024)
    iso_sigma: NonNegative = 0.02
    line_sigma: NonNegative = 0.3
    #: The elites that meet in a tournament.
    rivals: Count = 32
    #: The slices along each axis.
    slices: Count = 5
    #: The share of the tournaments that is kept for the lowest slice of an axis.
    lowest_share: Fraction = 0.1
    #: Crossover exchanges this many genes in a row.
    block: Count = 1
    #: The chance of each block to come from the mate, and of each gene to mutate.
    crossover_rate: Fraction = 0.25
    mutation_rate: Fraction = 0.1
    mutation_sigma: NonNegative = 0.2

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scale_down(initial_solutions=self.problem.budget // 20)

    def breed(self) -> Floats:
        solutions, fitness, descriptors = self.archive.elites()
        parents, mates = solutions[self.winners(fitness, descriptors)]
        count, genes = parents.shape
        swapped = self.rng.random((count, genes))[:, np.arange(genes) // self.block]
        crossed = np.where(swapped < self.crossover_rate, mates, parents)
        lined = uqdbench.iso_line_dd(
            parents, mates, self.rng, iso_sigma=self.iso_sigma, line_sigma=self.line_sigma
        )
        moved = uqdbench.gaussian_mutation(parents, self.rng, sigma=self.mutation_sigma)
        mutated = np.where(self.rng.random(parents.shape) < self.mutation_rate, moved, parents)
        children = np.choose(self.rng.integers(3, size=(count, 1)), (crossed, lined, mutated))
        # A copy of a parent would waste an evaluation.
        copies = (children == parents).all(axis=1) | (children == mates).all(axis=1)
        return np.where(copies[:, None], lined, children)

    def winners(self, fitness: Floats, descriptors: Floats) -> np.ndarray:
        """The rows of parents and of their mates, (2, batch). A pair comes from one slice."""
        low, high = np.transpose(self.problem.grid.bounds)
        places = ((descriptors - low) / (high - low) * self.slices).clip(0, self.slices - 1)
        best_first = np.argsort(-fitness, kind="stable")
        levels = places.astype(int)[best_first].T
        slices = [[best_first[axis == level] for level in np.unique(axis)] for axis in levels]
        axes = self.rng.integers(len(slices), size=self.batch_size)
        heights = self.rng.random(len(axes)) * (self.rng.random(len(axes)) >= self.lowest_share)
        drawn = zip(axes, heights, strict=True)
        chosen = [slices[axis][int(height * len(slices[axis]))] for axis, height in drawn]
        ranks = self.rng.random((2, self.batch_size, self.rivals)).min(axis=2).T
        pairs = zip(chosen, ranks, strict=True)
        return np.array([rows[(rank * len(rows)).astype(int)] for rows, rank in pairs]).T

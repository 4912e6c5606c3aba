"""Adaptive-Sampling with drifting elites: Justesen, Risi and Mouret (2019), "MAP-Elites for noisy
domains by adaptive sampling".

Departure: the paper holds one contest at a time. Here many advance side by side, a sample a
round. In one round a cell admits one child, and is sampled once however many lost there.
"""

from dataclasses import dataclass

import numpy as np

import uqdbench
from uqdbench import Count, Entries, Floats, Integers


@dataclass(kw_only=True, eq=False)
class AdaptiveSampling(uqdbench.DeepAlgorithm):
    """Samples a promising child until it is as well known as the entry it would replace."""

    depth: Count = 10
    #: New children a round.
    batch_size: Count = 512
    samples: Count = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self.contenders = Entries.empty(self.problem.genes, self.problem.grid.dimensions)
        self.defenders: Integers = np.empty(0, np.int64)

    def ask(self) -> tuple[Floats, int]:
        self.children = self.breed(self.batch_size)
        groups = self.archive[self.defenders].solutions, self.contenders.solutions, self.children
        return np.concatenate(groups), self.samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        borders = np.cumsum([len(self.defenders), len(self.contenders)])
        old, waiting, new = zip(
            np.split(fitness, borders), np.split(descriptors, borders), strict=True
        )
        self.archive.update(self.defenders, *old, in_place=True)
        self.contest(self.contenders.updated(*waiting) + Entries.of(self.children, *new))

    def contest(self, contenders: Entries) -> None:
        cells = self.problem.grid.index(contenders.descriptors)
        last = self.archive.place_at(cells, rank=self.depth - 1)
        full = last >= 0
        rivals = self.archive[last[full]]
        losing, proven = np.zeros(len(cells), bool), ~full
        losing[full] = contenders.fitness[full] <= rivals.fitness
        proven[full] = contenders.samples[full] >= rivals.samples

        ready = np.flatnonzero(proven & ~losing)
        admitted = ready[np.unique(cells[ready], return_index=True)[1]]
        self.archive.add(contenders[admitted])
        undecided = ~losing
        undecided[admitted] = False
        self.contenders = contenders[undecided]
        self.defenders = self.archive.places(np.unique(cells[losing]))

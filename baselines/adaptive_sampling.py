"""Adaptive-Sampling with drifting elites: Justesen, Risi and Mouret (2019), "MAP-Elites for noisy
domains by adaptive sampling". It follows the implementation in Flageat's
Uncertain_Quality_Diversity, with a depth from the Deep-Grid code.

Departures: the paper holds one contest at a time. Here many advance side by side, a sample a round,
and each is judged against its cell as it stood before that round's admissions. Children come from
Iso+LineDD.

BibTeX: justesen2019adaptive
"""

from dataclasses import dataclass

import numpy as np

import uqdbench
from uqdbench import Count, Entries, Floats, Integers, UpTo


@dataclass(kw_only=True, eq=False)
class AdaptiveSampling(uqdbench.DeepAlgorithm):
    """Samples a promising child until it is as well known as the entry it would replace."""

    depth: Count = 10
    #: Contests side by side. A new child takes the place of each that ends.
    batch_size: Count = UpTo(1024)
    #: Samples at a time.
    samples: Count = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        # A lost contest costs a sample of each entry in the cell.
        self.scale_down(batch_size=self.problem.batch_size(self.samples * self.depth))
        self.dimensions = self.problem.grid.dimensions
        self.contenders = self.losers = Entries.empty(self.problem.genes, self.dimensions)

    def ask(self) -> tuple[Floats, Integers]:
        grid = self.problem.grid
        cells, losses = np.unique(grid.index(self.losers.descriptors), return_counts=True)
        self.defended, self.homes = self.archive.places(cells), cells.repeat(self.depth)
        self.batch = self.archive[self.defended] + self.contenders
        if (vacant := self.batch_size - len(self.contenders) - len(self.losers)) > 0:
            self.batch += Entries.unsampled(self.breed(vacant), self.dimensions)
        self.counts = np.full(len(self.batch), self.samples)
        self.counts[: len(self.defended)] *= losses.repeat(self.depth)
        return self.batch.solutions, self.counts

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        batch = self.batch.updated(fitness, descriptors, self.counts)
        # Entries whose mean has left their cell must contest their new one, like any child.
        cells = self.problem.grid.index(batch.descriptors[: len(self.homes)])
        stays = np.zeros(len(batch), bool)
        stays[: len(cells)] = cells == self.homes
        self.archive.remove(self.defended)
        self.archive.add(batch[stays])
        self.judge(self.losers + batch[~stays])

    def judge(self, contenders: Entries) -> None:
        """The first are the last round's losers, whose cells have been sampled again since."""
        cells = self.problem.grid.index(contenders.descriptors)
        last = self.archive.place_at(cells, rank=self.depth - 1)
        full = last >= 0
        rivals = self.archive[last[full]]
        ahead, proven = ~full, ~full
        ahead[full] = contenders.fitness[full] > rivals.fitness
        proven[full] = contenders.samples[full] >= rivals.samples
        judged_twice = np.arange(len(contenders)) < len(self.losers)

        self.archive.add(contenders[ahead & proven])
        self.contenders = contenders[ahead & ~proven]
        self.losers = contenders[~ahead & ~judged_twice]

"""MAP-Elites Low-Spread: Macé and others (2023), "The Quality-Diversity Transformer: Generating
Behavior-Conditioned Trajectories with Decision Transformers".

Departure: the paper names only an elite's cell. The descriptor reported here is the mean of the
samples that fell into it.
"""

from dataclasses import dataclass

import numpy as np

import uqdbench
from uqdbench import Count, Entries, Floats


@dataclass(kw_only=True, eq=False)
class MapElitesLowSpread(uqdbench.DeepAlgorithm):
    """Admits a child to its most frequent cell only if it is fitter and no more scattered."""

    #: Evaluations a generation.
    generation: Count = 4096
    samples: Count = 32

    def __post_init__(self) -> None:
        super().__post_init__()
        self.fitness_in = np.full(self.problem.grid.size, -np.inf)
        self.scatter_in = np.full(self.problem.grid.size, np.inf)

    def ask(self) -> tuple[Floats, int]:
        self.children = self.breed(self.generation // self.samples)
        return self.children, self.samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        mean = uqdbench.sample_mean(fitness)
        mode = uqdbench.modal_descriptor(self.problem.grid, descriptors)
        scatter = uqdbench.mean_pairwise_distance(descriptors)
        cells = self.problem.grid.index(mode)

        # Children that share a cell meet it one after another.
        waiting = np.arange(len(cells))
        while len(waiting):
            at = cells[waiting]
            better = (mean[waiting] > self.fitness_in[at]) & (
                scatter[waiting] <= self.scatter_in[at]
            )
            waiting = waiting[better]
            won, first = np.unique(cells[waiting], return_index=True)
            winners, waiting = waiting[first], np.delete(waiting, first)
            self.fitness_in[won], self.scatter_in[won] = mean[winners], scatter[winners]
            self.archive.add(
                Entries.of(self.children[winners], mean[winners, None], mode[winners, None])
            )

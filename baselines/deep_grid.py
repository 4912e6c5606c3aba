"""Deep-Grid MAP-Elites: Flageat and Cully (2020), "Fast and stable MAP-Elites in noisy domains
using deep grids".

Departure: it reports each cell's best entry, where the paper scores a cell by a random draw.
"""

from dataclasses import dataclass

import uqdbench
from uqdbench import Count, Entries, Floats


@dataclass(kw_only=True, eq=False)
class DeepGrid(uqdbench.DeepAlgorithm):
    """Lets every child overwrite a random entry of its cell, so that luck does not last."""

    depth: Count = 32
    #: Evaluations a generation.
    generation: Count = 4096
    samples: Count = 1

    def ask(self) -> tuple[Floats, int]:
        self.children = self.breed(self.generation // self.samples, proportional=True)
        return self.children, self.samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        self.archive.add(Entries.of(self.children, fitness, descriptors), evict_at_random=self.rng)

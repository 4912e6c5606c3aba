"""Deep-Grid MAP-Elites: Flageat and Cully (2020), "Fast and stable MAP-Elites in noisy domains
using deep grids".

The depth, the eviction and the choice of parents are those of the paper's code. Departures: it
reports each cell's best entry, where the paper scores a cell by draws from it. Children come from
Iso+LineDD in generations of 4,096, and not from polynomial mutation in generations of 100.

BibTeX: flageat2020fast
"""

from dataclasses import dataclass

import uqdbench
from uqdbench import Count, Entries, Floats, UpTo


@dataclass(kw_only=True, eq=False)
class DeepGrid(uqdbench.DeepAlgorithm):
    """Lets every child overwrite a random entry of its cell, so that luck does not last."""

    depth: Count = 50
    #: Evaluations a generation.
    generation: Count = UpTo(4096)
    samples: Count = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scale_down(samples=self.problem.most_samples)
        self.scale_down(generation=self.samples * self.problem.batch_size(self.samples))

    def ask(self) -> tuple[Floats, int]:
        self.children = self.breed(self.generation // self.samples, proportional=True)
        return self.children, self.samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        self.archive.add(Entries.of(self.children, fitness, descriptors), evict_at_random=self.rng)

"""Random search, the control of Mouret and Clune (2015).

BibTeX: mouret2015illuminating
"""

from dataclasses import dataclass

import uqdbench
from uqdbench import Count, Entries, Floats, UpTo


@dataclass(kw_only=True, eq=False)
class RandomSearch(uqdbench.Algorithm):
    """Offers uniform solutions to an archive that it never reads."""

    batch_size: Count = UpTo(4096)
    samples: Count = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scale_down(batch_size=self.problem.batch_size(self.samples))
        self.archive = uqdbench.DeepArchive(self.problem.grid, self.problem.genes, depth=1)

    def ask(self) -> tuple[Floats, int]:
        self.solutions = uqdbench.uniform_solutions(self.batch_size, self.problem.genes, self.rng)
        return self.solutions, self.samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        self.archive.add(Entries.of(self.solutions, fitness, descriptors))

    def elites(self) -> uqdbench.Elites:
        return self.archive.elites()

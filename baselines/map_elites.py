"""MAP-Elites: Mouret and Clune (2015), "Illuminating search spaces by mapping elites".

Departures: children come in batches, and from Iso+LineDD (Vassiliades and Mouret 2018). With
`line_sigma=0` that is Gaussian mutation. The batch of 128 and both sigmas are those of the
benchmark of Flageat, Grillotti and Cully (2023).

BibTeX: mouret2015illuminating, vassiliades2018discovering
"""

from dataclasses import dataclass

import uqdbench
from uqdbench import Count, Floats, NonNegative, UpTo


@dataclass(kw_only=True, eq=False)
class MapElites(uqdbench.Algorithm):
    """Keeps the fittest solution seen in each cell, and trusts every sample."""

    batch_size: Count = UpTo(128)
    samples: Count = 1
    iso_sigma: NonNegative = 0.01
    line_sigma: NonNegative = 0.1
    #: How many uniform solutions start the search, in whole batches.
    initial_solutions: Count = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scale_down(samples=self.problem.most_samples)
        self.scale_down(batch_size=self.problem.batch_size(self.samples))
        self.archive = uqdbench.GridArchive(self.problem.grid, self.problem.genes)
        self.born = 0

    def ask(self) -> tuple[Floats, int]:
        if self.born < self.initial_solutions:
            self.children = uqdbench.uniform_solutions(
                self.batch_size, self.problem.genes, self.rng
            )
        else:
            self.children = self.breed()
        return self.children, self.samples

    def breed(self) -> Floats:
        parents = self.archive.sample(2 * self.batch_size, self.rng)
        return uqdbench.iso_line_dd(
            parents[: self.batch_size],
            parents[self.batch_size :],
            self.rng,
            iso_sigma=self.iso_sigma,
            line_sigma=self.line_sigma,
        )

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        self.archive.add(
            self.children,
            uqdbench.sample_mean(fitness),
            uqdbench.sample_mean(descriptors),
            merit=self.merit(descriptors),
        )
        self.born += self.batch_size

    def merit(self, descriptors: Floats) -> Floats | None:
        """What wins a cell, where that is not the mean fitness."""
        return None

    def elites(self) -> uqdbench.Elites:
        return self.archive.elites()

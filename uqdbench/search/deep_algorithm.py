"""What the algorithms with a deep archive have in common."""

from dataclasses import dataclass

from uqdbench.core.checks import Count, Floats, NonNegative
from uqdbench.search.algorithm import Algorithm, Elites
from uqdbench.search.deep_archive import DeepArchive
from uqdbench.search.entries import Entries
from uqdbench.search.variation import iso_line_dd, uniform_solutions


@dataclass(kw_only=True, eq=False, repr=False)
class DeepAlgorithm(Algorithm):
    """An algorithm with a `DeepArchive` and Iso+LineDD. A subclass adds `ask` and `tell`."""

    #: The entries that each cell keeps.
    depth: Count = 1
    #: The sigma of the part of `iso_line_dd` that goes in every direction.
    iso_sigma: NonNegative = 0.01
    #: The sigma of its part along the line to the mate.
    line_sigma: NonNegative = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        self.archive = DeepArchive(self.problem.grid, self.problem.genes, self.depth, self.merit)

    def merit(self, entries: Entries) -> Floats:
        """What ranks the entries of a cell."""
        return entries.fitness

    def breed(self, count: int, *, proportional: bool = False) -> Floats:
        """At least one child of the archive's entries, or uniform solutions while it is empty."""
        count = max(count, 1)
        if not len(self.archive):
            return uniform_solutions(count, self.problem.genes, self.rng)
        parents = self.archive.sample(2 * count, self.rng, proportional=proportional)
        sigmas = {"iso_sigma": self.iso_sigma, "line_sigma": self.line_sigma}
        return iso_line_dd(parents[:count], parents[count:], self.rng, **sigmas)

    def elites(self) -> Elites:
        return self.archive.elites()

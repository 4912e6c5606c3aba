"""pyribs: its schedulers as algorithms. Importing this does not import pyribs."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from uqdbench.core.checks import Count, Floats
from uqdbench.core.errors import InputError
from uqdbench.core.estimates import sample_mean
from uqdbench.core.grid import Grid
from uqdbench.search.algorithm import Algorithm, Elites


@dataclass(kw_only=True, eq=False, repr=False)
class RibsAlgorithm(Algorithm):
    """Subclass this and return any pyribs `Scheduler` from `make_scheduler`.

    pyribs is told the mean of each solution's samples, and the elites are its result archive's.
    """

    requires: ClassVar[tuple[str, ...]] = ("ribs",)

    samples: Count = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scheduler = self.make_scheduler()

    @abstractmethod
    def make_scheduler(self) -> Any:
        """Build it from `self.problem`, and seed each part with `self.seed()`."""

    def seed(self) -> int:
        """A new seed that follows from the run's."""
        return int(self.rng.integers(2**31))

    def grid_archive(self, **options: Any) -> Any:
        """A seeded pyribs `GridArchive` with the problem's cells."""
        from ribs.archives import GridArchive

        grid = self.problem.grid
        if not isinstance(grid, Grid):
            raise InputError("A pyribs GridArchive needs a task that is scored on a grid.")
        return GridArchive(
            solution_dim=self.problem.genes,
            dims=grid.shape,
            ranges=grid.bounds,
            seed=self.seed(),
            **options,
        )

    def ask(self) -> tuple[Floats, int]:
        return self.scheduler.ask(), self.samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        self.scheduler.tell(sample_mean(fitness), sample_mean(descriptors))

    def elites(self) -> Elites:
        return ribs_elites(self.scheduler.result_archive)


def ribs_elites(archive: Any) -> Elites:
    return Elites(*archive.data(["solution", "objective", "measures"], return_type="tuple"))

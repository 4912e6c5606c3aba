"""pyribs: its schedulers as algorithms, and our archives as its. It loads on first use."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from uqdbench.core.checks import Count, Floats
from uqdbench.core.cvt import CVT
from uqdbench.core.errors import InputError
from uqdbench.core.estimates import sample_mean
from uqdbench.core.grid import Cells, Grid
from uqdbench.evaluation.correction import Archives
from uqdbench.search.algorithm import Algorithm, Elites

MAX_NUMBERS = 125_000_000  # 1 GB. pyribs sets aside a row for every cell at the start.


@dataclass(kw_only=True, eq=False, repr=False)
class RibsAlgorithm(Algorithm):
    """Subclass this and return any pyribs `Scheduler` from `make_scheduler`.

    pyribs is told the mean of each solution's samples, and the elites are its result archive's.
    """

    requires: ClassVar[tuple[str, ...]] = ("ribs",)

    #: How often each solution is evaluated.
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
        """A seeded pyribs archive with the problem's cells: a `GridArchive` or a `CVTArchive`."""
        return _empty_archive(self.problem.grid, self.problem.genes, seed=self.seed(), **options)

    def ask(self) -> tuple[Floats, int]:
        return self.scheduler.ask(), self.samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        self.scheduler.tell(sample_mean(fitness), sample_mean(descriptors))

    def elites(self) -> Elites:
        return ribs_elites(self.scheduler.result_archive)


def ribs_elites(archive: Any) -> Elites:
    return Elites(*archive.data(["solution", "objective", "measures"], return_type="tuple"))


def ribs_archive(archives: Archives, *, illusory: bool = False) -> Any:
    """The corrected archive, or the illusory one, as a pyribs archive with the task's cells."""
    spec, ours = archives.task.spec, archives.illusory if illusory else archives.corrected
    if ours is None:
        raise InputError("Solutions that came without beliefs have no illusory archive.")
    lowest = spec.fitness_bounds[0]
    theirs = _empty_archive(spec.grid, spec.environment.genes, qd_score_offset=lowest, seed=0)
    if len(ours):
        # pyribs rounds otherwise at a cell's edge, where an elite could oust its neighbour.
        measures = ours.descriptors.copy()
        astray = theirs.index_of(measures) != ours.cells
        measures[astray] = spec.grid.centres_of(ours.cells[astray])
        theirs.add(ours.solutions, ours.fitness, measures)
    return theirs


def _empty_archive(cells: Cells, genes: int, **options: Any) -> Any:
    from ribs.archives import CVTArchive, GridArchive

    if cells.size * (genes + cells.dimensions + 3) > MAX_NUMBERS:
        raise InputError(
            f"Too large for memory: a pyribs archive may hold {MAX_NUMBERS:,} numbers, but this "
            f"one has {cells.size:,} cells of {genes + cells.dimensions + 3:,}. Use fewer cells."
        )
    options |= {"solution_dim": genes, "ranges": cells.bounds}
    if isinstance(cells, Grid):
        return GridArchive(dims=cells.shape, **options)
    if isinstance(cells, CVT):
        return CVTArchive(centroids=cells.centres, **options)
    raise InputError(f"pyribs has archives for a Grid and a CVT, not for {type(cells).__name__}.")

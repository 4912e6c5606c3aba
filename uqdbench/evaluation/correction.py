"""The two archives behind every score: what is believed, and what is really there."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, Integers, as_floats
from uqdbench.core.errors import InputError
from uqdbench.core.grid import Cells
from uqdbench.search.grid_archive import GridArchive
from uqdbench.tasks.environment import Expectation
from uqdbench.tasks.registry import as_task
from uqdbench.tasks.sampling import first_twins
from uqdbench.tasks.task import Task


@dataclass(frozen=True, eq=False)
class Archive:
    """One elite for each filled cell, in the order of the cells."""

    cells: Integers
    solutions: Floats
    fitness: Floats
    descriptors: Floats

    def __len__(self) -> int:
        return len(self.cells)


@dataclass(frozen=True, eq=False)
class CorrectedArchive(Archive):
    """Its fitness and descriptors are expectations."""

    variance: Floats


@dataclass(frozen=True, eq=False)
class Archives:
    """An archive as its algorithm believes it to be, and as it really is.

        archives = result.archives
        print(len(archives.illusory), len(archives.corrected))  # The cells that each fills.

    Both have a row for each filled cell, in `cells` (n,), `solutions` (n, genes), `fitness` (n,)
    and `descriptors` (n, d). `correct` and `best_known` also return `Archives`.
    """

    #: The task on whose cells both lie.
    task: Task
    #: The elites, placed by what is believed of them. None if they came without beliefs.
    illusory: Archive | None
    #: The same solutions, placed by their expected fitness and descriptor. It also has `variance`.
    corrected: CorrectedArchive
    #: The expectation of each illusory elite, or of each solution if there were no beliefs.
    truth: Expectation
    #: "exact", or the estimate used, such as "mean of 512".
    correction: str


def correct(
    task: str | Task,
    solutions: ArrayLike,
    fitness: ArrayLike | None = None,
    descriptors: ArrayLike | None = None,
    *,
    reevaluations: int | None = None,
    reduce: str = "mean",
    rng: np.random.Generator | None = None,
) -> Archives:
    """Place solutions by what is believed of them, then those that remain by their expectation."""
    task = as_task(task)
    grid = task.spec.grid
    entrants = task.clipped(solutions)
    illusory, kept = None, np.arange(len(entrants))
    if fitness is not None and descriptors is not None:
        count = len(entrants)
        fitness = as_floats("fitness", fitness, (count,))
        descriptors = as_floats("descriptors", descriptors, (count, grid.dimensions))
        cells, kept = _winners(grid, fitness, descriptors)
        illusory = Archive(cells, *_rows(kept, entrants, fitness, descriptors))
        entrants = illusory.solutions
    elif len(entrants) > grid.size:
        raise InputError(
            f"{len(entrants):,} solutions came without fitness and descriptors, but the grid "
            f"has {grid.size:,} cells, and that is every entrant's allowance."
        )

    if task.exact and reevaluations is None and reduce == "mean":
        truth, correction = task.expected(entrants), "exact"
    else:
        originals, copies = _originals(entrants, kept)
        options: dict[str, Any] = {"reevaluations": reevaluations, "reduce": reduce, "rng": rng}
        truth = task.expected(entrants[originals], **options).take(copies)
        correction = f"{reduce} of {int(reevaluations or task.spec.reevaluations)}"
    return Archives(task, illusory, corrected_archive(grid, entrants, truth), truth, correction)


def _originals(entrants: Floats, offered: Integers) -> tuple[Integers, Integers]:
    """The rows that copy none offered earlier, and for each entrant which of them it equals.

    Only those draw noise, so that adding copies to an archive changes no estimate at all.
    """
    order = np.argsort(offered)
    original = np.empty_like(order)
    original[order] = order[first_twins(entrants[order])]
    return np.unique(original, return_inverse=True)


def corrected_archive(grid: Cells, solutions: Floats, truth: Expectation) -> CorrectedArchive:
    # Of equally fit solutions the first offered stays, so the steadiest go first.
    order = np.argsort(truth.variance, kind="stable")
    cells, kept = _winners(grid, *_rows(order, *truth[:2]))
    return CorrectedArchive(cells, *_rows(order[kept], solutions, *truth))


def _winners(grid: Cells, fitness: Floats, descriptors: Floats) -> tuple[Integers, Integers]:
    """The cells that an archive would fill, and the row that it would keep in each."""
    archive = GridArchive(grid, genes=0)
    archive.add(np.empty((len(fitness), 0)), fitness, descriptors)
    return archive.cells(), archive.origins()


def _rows(kept: Integers, *arrays: Floats) -> list[Floats]:
    return [each.take(kept, axis=0) for each in arrays]

"""What an archive delivers to someone who looks a cell up and runs what is there."""

import functools

import numpy as np

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.compiled import kernel
from uqdbench.core.grid import Cells, Grid
from uqdbench.core.neighbours import Nearest, PointIndex
from uqdbench.evaluation.correction import Archive
from uqdbench.evaluation.plane import MAX_SIDE, answer_empty_cells

#: Every cell is looked up, filled or not, so past this many there is no look-up score.
MAX_LOOKUP_CELLS = 4_000_000

_COORDINATES_AT_ONCE = 2**18
_FARTHEST = 1e100  # In cells. Squares stay finite up to here.


def deliveries(grid: Cells, illusory: Archive, expected: Floats, worth: Floats) -> Floats:
    """For every cell, the worth of the elite that it is answered with, divided by 1 + its miss.

    `expected` and `worth` hold each illusory elite's true descriptor and true worth.
    """
    if len(illusory) == 0:
        return np.zeros(grid.size)
    believed, landings = (
        _in_cells(each, grid.spacing) for each in (illusory.descriptors, expected)
    )
    answers = np.full(grid.size, -1)
    answers[illusory.cells] = np.arange(len(illusory))
    if isinstance(grid, Grid) and grid.dimensions == 2 and max(grid.shape) <= MAX_SIDE:
        centres = _all_centres(grid)
        answer_empty_cells(answers, grid.shape[0], centres, believed)
        homes = centres.take(grid.locate(expected), axis=0)
        return _discounted(centres, answers, landings, homes, worth)

    index, homes = PointIndex(believed, first_of_ties=True), _centres(grid, grid.locate(expected))
    delivered, step = np.empty(grid.size), max(1, _COORDINATES_AT_ONCE // grid.dimensions)
    for start in range(0, grid.size, step):
        stop = min(start + step, grid.size)
        centres, rows = _centres(grid, np.arange(start, stop)), answers[start:stop]
        empty = np.flatnonzero(rows < 0)
        rows[empty] = index.search(centres[empty], Nearest.none(len(empty), 1)).labels[:, 0]
        delivered[start:stop] = _discounted(centres, rows, landings, homes, worth)
    return delivered


@functools.lru_cache(maxsize=1)
def _all_centres(grid: Grid) -> Floats:
    return _centres(grid, np.arange(grid.size))


def _centres(grid: Cells, cells: Integers) -> Floats:
    return _in_cells(grid.centres_of(cells), grid.spacing)


@kernel
def _in_cells(points: Floats, spacing: Floats) -> Floats:
    scaled = np.empty(points.shape)
    for axis in range(len(spacing)):
        limit = _FARTHEST * spacing[axis]
        for row in range(len(points)):
            scaled[row, axis] = min(max(points[row, axis], -limit), limit) / spacing[axis]
    return scaled


@kernel
def _discounted(
    centres: Floats, rows: Integers, landings: Floats, homes: Floats, worth: Floats
) -> Floats:
    """worth / (1 + miss), where miss = |landing − centre| − |landing − home|."""
    values = np.empty(len(centres))
    for cell in range(len(centres)):
        row, wanted, reached, excess = rows[cell], 0.0, 0.0, 0.0
        for axis in range(centres.shape[1]):
            to_centre = landings[row, axis] - centres[cell, axis]
            to_home = landings[row, axis] - homes[row, axis]
            wanted += to_centre * to_centre
            reached += to_home * to_home
            excess += (homes[row, axis] - centres[cell, axis]) * (to_centre + to_home)
        # a − b is (a² − b²) / (a + b), which keeps its digits far outside the bounds too.
        both = np.sqrt(wanted) + np.sqrt(reached)
        values[cell] = worth[row] * (both / (both + excess) if excess > 0 else 1.0)
    return values

"""What an archive delivers to someone who looks a cell up and runs what is there."""

import numpy as np

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.compiled import kernel
from uqdbench.core.grid import Cells
from uqdbench.core.neighbours import Nearest, PointIndex
from uqdbench.evaluation.correction import Archive

#: Every cell is looked up, filled or not, so past this many there is no look-up score.
MAX_LOOKUP_CELLS = 4_000_000

_COORDINATES_AT_ONCE = 2**18
_FARTHEST = 1e100  # In cells. Squares stay finite up to here.


def deliveries(grid: Cells, illusory: Archive, expected: Floats, worth: Floats) -> Floats:
    """For every cell, the worth of the elite that it is answered with, divided by 1 + its miss.

    `expected` and `worth` hold each illusory elite's true descriptor and true worth.
    """
    delivered = np.zeros(grid.size)
    if len(illusory) == 0:
        return delivered
    believed = PointIndex(_in_cells(grid, illusory.descriptors), first_of_ties=True)
    landings = _in_cells(grid, expected)
    homes = _in_cells(grid, grid.centres_of(grid.locate(expected)))
    answers = np.full(grid.size, -1)
    answers[illusory.cells] = np.arange(len(illusory))
    step = max(1, _COORDINATES_AT_ONCE // grid.dimensions)
    for start in range(0, grid.size, step):
        stop = min(start + step, grid.size)
        centres, rows = (
            _in_cells(grid, grid.centres_of(np.arange(start, stop))),
            answers[start:stop],
        )
        empty = np.flatnonzero(rows < 0)
        rows[empty] = believed.search(centres[empty], Nearest.none(len(empty), 1)).labels[:, 0]
        delivered[start:stop] = _discounted(centres, rows, landings, homes, worth)
    return delivered


def _in_cells(grid: Cells, points: Floats) -> Floats:
    return np.clip(points, -_FARTHEST * grid.spacing, _FARTHEST * grid.spacing) / grid.spacing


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

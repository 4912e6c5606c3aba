"""An archive of one elite to a cell."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uqdbench.core.checks import Floats, Integers, as_count, as_floats, require_memory
from uqdbench.core.compiled import kernel
from uqdbench.core.draws import draw_key, uniform_at
from uqdbench.core.errors import InputError
from uqdbench.core.grid import Cells
from uqdbench.search.algorithm import Elites


class GridArchive:
    """Keeps the best solution offered to each cell. An equal newcomer does not evict.

        archive = GridArchive(problem.grid, problem.genes)
        archive.add(solutions, fitness, descriptors)
        parents = archive.sample(128, rng)

    Memory grows with the filled cells, not with the grid.
    """

    def __init__(self, grid: Cells, genes: int) -> None:
        self.grid = grid
        self.genes = as_count("genes", genes, minimum=0)
        self._size = 0
        self._offered = 0
        # One more than the row of each cell's elite, so that untouched memory means "empty".
        self._row_of_cell = np.zeros(grid.size, np.int32)
        # One row an elite: merit, origin, fitness, descriptor, genes.
        self._rows = np.empty((0, 3 + grid.dimensions + self.genes))

    def __len__(self) -> int:
        return self._size

    def add(
        self,
        solutions: ArrayLike,
        fitness: ArrayLike,
        descriptors: ArrayLike,
        *,
        merit: ArrayLike | None = None,
    ) -> None:
        """Offer a batch, with the same result as offering its rows one by one.

        A cell goes to the highest `merit`, which is the fitness unless given.
        """
        solutions = as_floats("solutions", solutions, (None, self.genes))
        count = len(solutions)
        fitness = as_floats("fitness", fitness, (count,))
        descriptors = as_floats("descriptors", descriptors, (count, self.grid.dimensions))
        merit = fitness if merit is None else as_floats("merit", merit, (count,))
        if self._size + count > len(self._rows) < len(self._row_of_cell):
            self._grow(min(2 * self._size + count, len(self._row_of_cell)))
        self._size = _compete(
            self._rows,
            self._row_of_cell,
            self._size,
            self._offered,
            self.grid.locate(descriptors),
            merit,
            fitness,
            descriptors,
            solutions,
        )
        self._offered += count

    def _grow(self, capacity: int) -> None:
        rows = np.empty((capacity, self._rows.shape[1]))
        rows[: self._size] = self._rows[: self._size]
        self._rows = rows

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """The solutions of `count` filled cells, drawn uniformly with replacement."""
        count = as_count("count", count, minimum=0)
        require_memory("the parents", count * self.genes)
        if not self._size:
            raise InputError("Cannot sample from an empty archive.")
        return _draw_solutions(self._rows, self._size, self.genes, count, draw_key(rng))

    def elites(self) -> Elites:
        """Copies of the elites, in the order of their cells."""
        return Elites(*_unpack(self._rows, self._rows_by_cell(), self.genes))

    def origins(self) -> Integers:
        """For each elite, its place among all rows ever offered. It links elites to side data."""
        return self._rows[self._rows_by_cell(), 1].astype(np.int64)

    def cells(self) -> Integers:
        """The filled cells, in order."""
        return np.flatnonzero(self._row_of_cell > 0)

    def _rows_by_cell(self) -> NDArray[np.int32]:
        return _filled_rows(self._row_of_cell, self._size)


@kernel
def _filled_rows(row_of_cell: NDArray[np.int32], size: int) -> NDArray[np.int32]:
    rows, found = np.empty(size + 1, np.int32), 0
    for cell in range(len(row_of_cell)):
        rows[found] = row_of_cell[cell] - 1
        found += row_of_cell[cell] > 0
    return rows[:size]


@kernel
def _unpack(rows: Floats, order: NDArray[np.int32], genes: int) -> tuple[Floats, Floats, Floats]:
    count, dimensions = len(order), rows.shape[1] - 3 - genes
    solutions, descriptors = np.empty((count, genes)), np.empty((count, dimensions))
    fitness = np.empty(count)
    for i in range(count):
        row = order[i]
        fitness[i] = rows[row, 2]
        for axis in range(dimensions):
            descriptors[i, axis] = rows[row, 3 + axis]
        for gene in range(genes):
            solutions[i, gene] = rows[row, 3 + dimensions + gene]
    return solutions, fitness, descriptors


@kernel
def _compete(
    rows: Floats,
    row_of_cell: NDArray[np.int32],
    size: int,
    offered: int,
    cells: Integers,
    merit: Floats,
    fitness: Floats,
    descriptors: Floats,
    solutions: Floats,
) -> int:
    dimensions = descriptors.shape[1]
    for i in range(len(cells)):
        row = row_of_cell[cells[i]] - 1
        if row < 0:
            row = size
            size += 1
            row_of_cell[cells[i]] = size
        elif merit[i] <= rows[row, 0]:
            continue
        rows[row, 0], rows[row, 1], rows[row, 2] = merit[i], offered + i, fitness[i]
        for axis in range(dimensions):
            rows[row, 3 + axis] = descriptors[i, axis]
        for gene in range(solutions.shape[1]):
            rows[row, 3 + dimensions + gene] = solutions[i, gene]
    return size


@kernel
def _draw_solutions(rows: Floats, size: int, genes: int, count: int, key: int) -> Floats:
    drawn = np.empty((count, genes))
    first_gene = np.uint64(rows.shape[1] - genes)  # Unsigned indices skip numba's wrap-around.
    for i in range(count):
        row = np.uint64(uniform_at(key, i) * size)
        for gene in range(genes):
            drawn[i, gene] = rows[row, first_gene + np.uint64(gene)]
    return drawn

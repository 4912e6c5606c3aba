"""An archive of several entries to a cell, with running estimates."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uqdbench.core.checks import Floats, Integers, as_count, as_floats, require_memory
from uqdbench.core.draws import draw_key
from uqdbench.core.errors import InputError
from uqdbench.core.grid import Cells
from uqdbench.search.algorithm import Elites
from uqdbench.search.entries import Entries
from uqdbench.search.shelves import Shelves

MAX_DEPTH = 1_000_000


class DeepArchive:
    """Keeps the best `depth` entries of each cell. On a tie, the entry that was there stays ahead.

        archive = DeepArchive(problem.grid, problem.genes, depth=8)
        archive.add(Entries.of(solutions, fitness, descriptors))
        places = archive.places()
        fitness, descriptors = task.evaluate(archive[places].solutions, samples=1)
        archive.update(places, fitness, descriptors)

    A *place* names an entry until the archive next changes. Entries rank by their mean fitness,
    or by `merit(entries)` if that is given. Memory grows with the entries, whatever the depth.
    """

    def __init__(
        self,
        grid: Cells,
        genes: int,
        depth: int,
        merit: Callable[[Entries], Floats] | None = None,
    ) -> None:
        self.grid = grid
        self.genes = as_count("genes", genes)
        self.depth = as_count("depth", depth)
        if self.depth > MAX_DEPTH:
            raise InputError(f"depth may be {MAX_DEPTH:,} at most, not {self.depth:,}.")
        self._merit = merit
        self._width = Entries.empty(genes, grid.dimensions).rows.shape[1]
        self._shelves = Shelves(grid.size, self.depth, self._width)

    def __len__(self) -> int:
        """The number of entries."""
        return len(self._shelves)

    def add(self, entries: Entries, *, evict_at_random: np.random.Generator | None = None) -> None:
        """Offer entries, one after another, each to the cell of its mean descriptor.

        With `evict_at_random`, all get in: in a full cell each overwrites a random entry.
        """
        if entries.rows.shape[1] != self._width or entries.dimensions != self.grid.dimensions:
            raise InputError(
                f"The archive takes {self.genes} genes and {self.grid.dimensions} descriptor axes, "
                f"but the entries have {entries.solutions.shape[1]} and {entries.dimensions}."
            )
        if not entries.samples.all():
            raise InputError("An entry needs a sample before it can be added.")
        merit, cells = self._judge(entries)
        key = -1 if evict_at_random is None else draw_key(evict_at_random)
        self._shelves.insert(entries.rows, merit, cells, key)

    def _judge(self, entries: Entries) -> tuple[Floats, Integers]:
        merit = self._merit(entries) if self._merit else entries.fitness
        return as_floats("merit", merit, (len(entries),)), self.grid.index(entries.descriptors)

    def places(self, cells: ArrayLike | None = None) -> Integers:
        """The places of all entries, or of those in some cells: cell by cell, best first."""
        shelves = self._shelves.in_order() if cells is None else self._of(cells)
        return self._shelves.places(shelves, self.depth)

    def place_at(self, cells: ArrayLike, rank: int) -> Integers:
        """The place of each cell's entry of this rank, or -1 where the cell holds too few."""
        rank, shelves = as_count("rank", rank, minimum=0), self._of(cells).astype(np.int64)
        return np.where(self._shelves.counts[shelves] > rank, shelves * self.depth + rank, -1)

    def ranks(self, places: Integers) -> Integers:
        """The rank of each place within its cell, 0 being the best."""
        return places % self.depth

    def __getitem__(self, places: ArrayLike) -> Entries:
        return Entries(self._shelves.gather(self._checked(places)), self.grid.dimensions)

    def remove(self, places: ArrayLike) -> None:
        """Take entries out. The others keep their order."""
        places = self._checked(places, distinct=True)
        self._shelves.revise(places, np.full(len(places), -np.inf), np.empty((0, self._width)))

    def update(
        self,
        places: ArrayLike,
        fitness: ArrayLike,
        descriptors: ArrayLike,
        counts: ArrayLike | None = None,
        *,
        in_place: bool = False,
    ) -> None:
        """Give entries further samples: take them out, and add them again by their new means.

        With `in_place`, only those whose mean has left their cell are taken out, so the others
        still win ties against later arrivals.
        """
        places = self._checked(places, distinct=True)
        entries = self[places].updated(fitness, descriptors, counts)
        merit, cells = self._judge(entries)
        stays = (self._shelves.of(cells) == places // self.depth) & in_place
        self._shelves.revise(places, np.where(stays, merit, -np.inf), entries.rows)
        moved = np.flatnonzero(~stays)
        self._shelves.insert(entries.rows.take(moved, axis=0), merit[moved], cells[moved])

    def sample(self, count: int, rng: np.random.Generator, *, proportional: bool = False) -> Floats:
        """The top solutions of `count` filled cells, drawn uniformly with replacement.

        With `proportional`, any entry may be drawn, by its merit above the cell's lowest.
        """
        count = as_count("count", count, minimum=0)
        require_memory("the parents", count * self.genes)
        if not len(self):
            raise InputError("Cannot sample from an empty archive.")
        places = self._shelves.draw(count, bool(proportional), draw_key(rng))
        return self._shelves.gather(places, first_column=self._width - self.genes)

    def elites(self) -> Elites:
        """Each cell's top entry, in the order of the cells."""
        top = self[self._shelves.places(self._shelves.in_order(), ranks=1)]
        return Elites(top.solutions.copy(), top.fitness.copy(), top.descriptors.copy())

    def _of(self, cells: ArrayLike) -> NDArray[np.int32]:
        return self._shelves.of(_as_indices("cells", cells, self.grid.size))

    def _checked(self, places: ArrayLike, distinct: bool = False) -> Integers:
        places = _as_indices("places", places, len(self._shelves.counts) * self.depth)
        if not self._shelves.hold(places):
            raise InputError("A place holds no entry. Places last only until the archive changes.")
        if distinct and self._shelves.repeat(places):
            raise InputError("places must name each entry at most once.")
        return places


def _as_indices(name: str, value: ArrayLike, limit: int) -> Integers:
    array = np.asarray(value)
    whole = array.ndim == 1 and (array.dtype.kind in "iu" or not array.size)
    if not whole or (array.size and not 0 <= array.min() <= array.max() < limit):
        raise InputError(f"{name} must be a list of whole numbers from 0 to {limit - 1}.")
    return np.require(array, np.int64, ["C", "W"])

"""An archive of several entries to a cell, with running estimates."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uqdbench.core.checks import Floats, Integers, as_count, as_floats, require_memory
from uqdbench.core.compiled import inline_kernel, kernel
from uqdbench.core.draws import draw_key, uniform_at
from uqdbench.core.errors import InputError
from uqdbench.core.grid import Cells
from uqdbench.search.algorithm import Elites
from uqdbench.search.entries import Entries


class _Shelves(NamedTuple):
    """A shelf for each cell that was ever reached. Entries stay put; `order` ranks them."""

    counts: Integers  # (shelves,)
    merits: Floats  # (shelves, depth), best first.
    order: NDArray[np.int32]  # (shelves, depth): the slot of each rank, then the free slots.
    rows: Floats  # (shelves, depth, width), by slot.


class DeepArchive:
    """Keeps the best `depth` entries of each cell. On a tie, the entry that was there stays ahead.

        archive = DeepArchive(problem.grid, problem.genes, depth=8)
        archive.add(Entries.of(solutions, fitness, descriptors))
        places = archive.places()
        fitness, descriptors = task.evaluate(archive[places].solutions, samples=1)
        archive.update(places, fitness, descriptors)

    A *place* names an entry until the archive next changes. Entries rank by their mean fitness,
    or by `merit(entries)` if that is given.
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
        self._merit = merit
        self._width = Entries.empty(genes, grid.dimensions).rows.shape[1]
        self._shelf_of_cell = np.zeros(grid.size, np.int32)  # Plus one, so that 0 is "none".
        self._used = 0
        self._shelves = self._allocate(0)

    def __len__(self) -> int:
        """The number of entries."""
        return int(self._shelves.counts.sum())

    def add(self, entries: Entries, *, evict_at_random: np.random.Generator | None = None) -> None:
        """Offer entries, one after another, each to the cell of its mean descriptor.

        With `evict_at_random`, all get in: in a full cell each overwrites a random entry.
        """
        if entries.rows.shape[1] != self._width or entries.dimensions != self.grid.dimensions:
            raise InputError(
                f"The archive takes {self.genes} genes and {self.grid.dimensions} descriptor axes, "
                f"but the entries have {entries.solutions.shape[1]} and {entries.dimensions}."
            )
        merit, cells = self._judge(entries)
        key = -1 if evict_at_random is None else draw_key(evict_at_random)
        self._insert(entries.rows, merit, cells, key)

    def _judge(self, entries: Entries) -> tuple[Floats, Integers]:
        merit = self._merit(entries) if self._merit else entries.fitness
        return as_floats("merit", merit, (len(entries),)), self.grid.index(entries.descriptors)

    def _insert(self, rows: Floats, merit: Floats, cells: Integers, key: int = -1) -> None:
        self._reserve(_count_new(self._shelf_of_cell, cells))
        self._used = _insert(
            *self._shelves, self._shelf_of_cell, self._used, cells, merit, rows, key
        )

    def places(self, cells: ArrayLike | None = None) -> Integers:
        """The places of all entries, or of those in some cells: cell by cell, best first."""
        shelves = self._shelf_of_cell[self._shelf_of_cell > 0] if cells is None else self._of(cells)
        return _places(self._shelves.counts, shelves, self.depth)

    def place_at(self, cells: ArrayLike, rank: int) -> Integers:
        """The place of each cell's entry of this rank, or -1 where the cell holds too few."""
        rank, shelves = as_count("rank", rank, minimum=0), self._of(cells).astype(np.int64) - 1
        counts = np.append(self._shelves.counts, 0)[shelves]
        return np.where(counts > rank, shelves * self.depth + rank, -1)

    def ranks(self, places: Integers) -> Integers:
        """The rank of each place within its cell, 0 being the best."""
        return places % self.depth

    def __getitem__(self, places: ArrayLike) -> Entries:
        _, _, order, rows = self._shelves
        return Entries(_gather(order, rows, self._checked(places), 0), self.grid.dimensions)

    def update(
        self,
        places: ArrayLike,
        fitness: ArrayLike,
        descriptors: ArrayLike,
        *,
        in_place: bool = False,
    ) -> None:
        """Give entries further samples: take them out, and add them again by their new means.

        With `in_place`, only those whose mean has left their cell are taken out, so the others
        still win ties against later arrivals.
        """
        places = self._checked(places)
        if _has_repeats(places, self._shelves.order.size):
            raise InputError("places must name each entry at most once.")
        entries = self[places].updated(fitness, descriptors)
        merit, cells = self._judge(entries)
        stays = (self._shelf_of_cell[cells] == places // self.depth + 1) & in_place
        _revise(*self._shelves, places, np.where(stays, merit, -np.inf), entries.rows)
        moved = np.flatnonzero(~stays)
        self._insert(entries.rows.take(moved, axis=0), merit[moved], cells[moved])

    def sample(self, count: int, rng: np.random.Generator, *, proportional: bool = False) -> Floats:
        """The top solutions of `count` filled cells, drawn uniformly with replacement.

        With `proportional`, any entry may be drawn, by its merit above the cell's lowest.
        """
        count = as_count("count", count, minimum=0)
        require_memory("the parents", count * self.genes)
        counts, merits, order, rows = self._shelves
        filled = np.flatnonzero(counts > 0)
        if not len(filled):
            raise InputError("Cannot sample from an empty archive.")
        places = _draw(counts, merits, filled, count, bool(proportional), draw_key(rng))
        return _gather(order, rows, places, self._width - self.genes)

    def elites(self) -> Elites:
        """Each cell's top entry, in the order of the cells."""
        places = self.places()
        top = self[places[self.ranks(places) == 0]]
        return Elites(top.solutions.copy(), top.fitness.copy(), top.descriptors.copy())

    def _of(self, cells: ArrayLike) -> NDArray[np.int32]:
        return self._shelf_of_cell[_as_indices("cells", cells, len(self._shelf_of_cell))]

    def _checked(self, places: ArrayLike) -> Integers:
        places = _as_indices("places", places, self._shelves.order.size)
        if not _all_held(self._shelves.counts, places, self.depth):
            raise InputError("A place holds no entry. Places last only until the archive changes.")
        return places

    def _reserve(self, new_shelves: int) -> None:
        if self._used + new_shelves > len(self._shelves.counts) < self.grid.size:
            larger = self._allocate(min(2 * self._used + new_shelves, self.grid.size))
            for name in larger._fields:
                old = getattr(self._shelves, name)
                getattr(larger, name)[: len(old)] = old
            self._shelves = larger

    def _allocate(self, shelves: int) -> _Shelves:
        require_memory("an archive this deep", shelves * self.depth * self._width)
        return _Shelves(
            np.zeros(shelves, np.int64),
            np.zeros((shelves, self.depth)),
            np.tile(np.arange(self.depth, dtype=np.int32), (shelves, 1)),
            np.zeros((shelves, self.depth, self._width)),
        )


def _as_indices(name: str, value: ArrayLike, limit: int) -> Integers:
    array = np.asarray(value)
    whole = array.ndim == 1 and (array.dtype.kind in "iu" or not array.size)
    if not whole or (array.size and not 0 <= array.min() <= array.max() < limit):
        raise InputError(f"{name} must be a list of whole numbers from 0 to {limit - 1}.")
    return np.require(array, np.int64, ["C", "W"])


@kernel
def _count_new(shelf_of_cell: NDArray[np.int32], cells: Integers) -> int:
    new = 0
    for cell in cells:
        new += shelf_of_cell[cell] == 0
    return new


@inline_kernel
def _rise(merits: Floats, order: NDArray[np.int32], shelf: int, rank: int) -> None:
    """Move an entry up past those of strictly lower merit."""
    merit, slot = merits[shelf, rank], order[shelf, rank]
    while rank > 0 and merit > merits[shelf, rank - 1]:
        merits[shelf, rank], order[shelf, rank] = merits[shelf, rank - 1], order[shelf, rank - 1]
        rank -= 1
    merits[shelf, rank], order[shelf, rank] = merit, slot


@kernel
def _insert(
    counts: Integers,
    merits: Floats,
    order: NDArray[np.int32],
    rows: Floats,
    shelf_of_cell: NDArray[np.int32],
    used: int,
    cells: Integers,
    merit: Floats,
    newcomers: Floats,
    key: int,
) -> int:
    depth = merits.shape[1]
    for i in range(len(cells)):
        if shelf_of_cell[cells[i]] == 0:
            used += 1
            shelf_of_cell[cells[i]] = used
        shelf = shelf_of_cell[cells[i]] - 1
        if counts[shelf] < depth:
            counts[shelf] += 1
        elif key >= 0:
            # The victim goes last, and so its slot is the one overwritten.
            victim = int(uniform_at(key, i) * depth)
            slot = order[shelf, victim]
            for rank in range(victim, depth - 1):
                merits[shelf, rank] = merits[shelf, rank + 1]
                order[shelf, rank] = order[shelf, rank + 1]
            order[shelf, depth - 1] = slot
        elif merit[i] <= merits[shelf, depth - 1]:
            continue
        last = counts[shelf] - 1
        merits[shelf, last], slot = merit[i], order[shelf, last]
        for column in range(rows.shape[2]):
            rows[shelf, slot, column] = newcomers[i, column]
        _rise(merits, order, shelf, last)
    return used


@kernel
def _revise(
    counts: Integers,
    merits: Floats,
    order: NDArray[np.int32],
    rows: Floats,
    places: Integers,
    merit: Floats,
    revised: Floats,
) -> None:
    """Rewrite entries, drop those of merit −∞, and put their cells in order again."""
    depth = merits.shape[1]
    touched = np.zeros(len(counts), np.bool_)
    for i, place in enumerate(places):
        shelf, rank = divmod(place, depth)
        merits[shelf, rank], touched[shelf] = merit[i], True
        if merit[i] > -np.inf:
            for column in range(rows.shape[2]):
                rows[shelf, order[shelf, rank], column] = revised[i, column]
    for shelf in range(len(counts)):
        if not touched[shelf]:
            continue
        for rank in range(1, counts[shelf]):
            _rise(merits, order, shelf, rank)
        while counts[shelf] and merits[shelf, counts[shelf] - 1] == -np.inf:
            counts[shelf] -= 1


@kernel
def _places(counts: Integers, shelves_from_one: NDArray[np.int32], depth: int) -> Integers:
    places, found = np.empty(len(shelves_from_one) * depth, np.int64), 0
    for shelf in shelves_from_one:
        for rank in range(counts[shelf - 1] if shelf else 0):
            places[found] = (shelf - 1) * depth + rank
            found += 1
    return places[:found]


@kernel
def _all_held(counts: Integers, places: Integers, depth: int) -> bool:
    held = True
    for place in places:
        held &= place % depth < counts[place // depth]
    return held


@kernel
def _has_repeats(places: Integers, limit: int) -> bool:
    seen = np.zeros(limit, np.bool_)
    for place in places:
        if seen[place]:
            return True
        seen[place] = True
    return False


@kernel
def _gather(order: NDArray[np.int32], rows: Floats, places: Integers, first_column: int) -> Floats:
    depth = order.shape[1]
    gathered = np.empty((len(places), rows.shape[2] - first_column))
    for i, place in enumerate(places):
        shelf = place // depth
        row = rows[shelf, order[shelf, place - shelf * depth], first_column:]
        for column in range(len(row)):
            gathered[i, column] = row[column]
    return gathered


@kernel
def _draw(
    counts: Integers, merits: Floats, filled: Integers, count: int, proportional: bool, key: int
) -> Integers:
    places = np.empty(count, np.int64)
    for i in range(count):
        shelf, rank = filled[int(uniform_at(key, i) * len(filled))], 0
        if proportional:
            held = merits[shelf, : counts[shelf]]
            lowest, total, draw = held[-1], 0.0, uniform_at(key, count + i)
            for other in range(len(held)):
                total += held[other] - lowest
            if total > 0.0:
                reached = 0.0
                for other in range(len(held) - 1):
                    reached += held[other] - lowest
                    rank += reached <= draw * total
            else:
                rank = int(draw * len(held))
        places[i] = shelf * merits.shape[1] + rank
    return places

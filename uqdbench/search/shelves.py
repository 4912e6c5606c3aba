"""The storage behind `DeepArchive`: a ranked shelf for each cell that was ever reached.

Rows stay where they were first written. A shelf is a stretch of two long arrays: `merits`, best
first, and `slots`, the row of each rank and then the shelf's spare rows. A shelf that outgrows its
stretch moves to a longer one at the end. A *place* is shelf × depth + rank. Nothing is checked.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from uqdbench.core.checks import Floats, Integers, require_memory
from uqdbench.core.compiled import inline_kernel, kernel
from uqdbench.core.draws import uniform_at

Indices = NDArray[np.int32]

_COUNT, _START, _ROOM, _CELL = range(4)  # The columns of the table of shelves.
_SHELVES, _RANKS, _ROWS, _ENTRIES = range(4)  # How many of each are in use.


class Shelves:
    def __init__(self, cells: int, depth: int, width: int) -> None:
        self._depth = depth
        # Shelf 0 stays empty, so that untouched memory means "none", and so does row 0.
        self._shelf_of_cell = np.zeros(cells, np.int32)
        self._used = np.array([1, 0, 1, 0])
        self._table = np.zeros((1, 4), np.int64)
        self._merits, self._slots = np.zeros(0), np.zeros(0, np.int32)
        self._rows = np.zeros((1, width))
        self._order = np.zeros(0, np.int32)
        self._removed = False  # Until an entry is, no shelf can be empty.

    def __len__(self) -> int:
        return int(self._used[_ENTRIES])

    @property
    def counts(self) -> Integers:
        """The number of entries on each shelf."""
        return self._table[: self._used[_SHELVES], _COUNT]

    def of(self, cells: Integers) -> Indices:
        return self._shelf_of_cell[cells]

    def in_order(self) -> Indices:
        """All shelves, in the order of their cells."""
        cells = self._table[1 : self._used[_SHELVES], _CELL]
        if len(self._order) < len(cells):
            self._order = self.of(np.sort(cells))
        return self._order

    def insert(self, rows: Floats, merit: Floats, cells: Integers, key: int = -1) -> None:
        """Offer rows in turn. With a random key, a full shelf evicts any entry, not its worst."""
        done = 0
        while True:
            arrays = self._table, self._merits, self._slots, self._rows, self._shelf_of_cell
            done = _insert(*arrays, self._used, self._depth, cells, merit, rows, key, done)
            if done == len(rows):
                return
            shelves, ranks, held, _ = self._used
            self._table = _with_room(self._table, shelves + 1)
            longest = min(2 * held, self._depth)
            self._merits = _with_room(self._merits, ranks + longest)
            self._slots = _with_room(self._slots, ranks + longest)
            self._rows = _with_room(self._rows, held + 1)

    def revise(self, places: Integers, merit: Floats, rows: Floats) -> None:
        """Rewrite entries, drop those of merit −∞, and put their shelves in order again."""
        leaving = np.count_nonzero(merit == -np.inf)
        self._used[_ENTRIES] -= leaving
        self._removed |= bool(leaving)
        _revise(
            self._table, self._merits, self._slots, self._rows, self._depth, places, merit, rows
        )

    def places(self, shelves: Indices, ranks: int) -> Integers:
        """The places of the best `ranks` entries on each of these shelves."""
        return _places(self._table, self._depth, shelves, ranks)

    def hold(self, places: Integers) -> bool:
        return _all_held(self._table, self._depth, places)

    def repeat(self, places: Integers) -> bool:
        return _has_repeats(self._table, self._depth, places, len(self._slots))

    def gather(self, places: Integers, first_column: int = 0) -> Floats:
        return _gather(self._table, self._slots, self._rows, self._depth, places, first_column)

    def draw(self, count: int, proportional: bool, key: int) -> Integers:
        """A place on each of `count` uniformly drawn shelves that hold entries."""
        if self._removed:
            filled = np.flatnonzero(self.counts > 0)
            shelves = filled[_below(len(filled), count, key)]
        else:
            shelves = 1 + _below(len(self.counts) - 1, count, key)
        if proportional:
            return _by_merit(self._table, self._merits, self._depth, shelves, key)
        return shelves * self._depth


def _with_room(array: NDArray[Any], length: int) -> NDArray[Any]:
    if length <= len(array):
        return array
    length = max(length + length // 2, 256)
    require_memory("the archive's entries", length * np.prod(array.shape[1:], dtype=int).item())
    larger = np.zeros((length, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


@inline_kernel
def _rise(merits: Floats, slots: Indices, top: int, at: int) -> None:
    """Move an entry up past those of strictly lower merit."""
    merit, slot, here, one = merits[at], slots[at], np.uint64(at), np.uint64(1)
    while here > np.uint64(top) and merit > merits[here - one]:
        merits[here], slots[here] = merits[here - one], slots[here - one]
        here -= one
    merits[here], slots[here] = merit, slot


@inline_kernel
def _sink(merits: Floats, slots: Indices, bottom: int, at: int) -> None:
    """Move an entry down past those of equal or higher merit."""
    merit, slot, here, one = merits[at], slots[at], np.uint64(at), np.uint64(1)
    while here < np.uint64(bottom) and merit <= merits[here + one]:
        merits[here], slots[here] = merits[here + one], slots[here + one]
        here += one
    merits[here], slots[here] = merit, slot


@kernel
def _insert(
    table: Integers,
    merits: Floats,
    slots: Indices,
    rows: Floats,
    shelf_of_cell: Indices,
    used: Integers,
    depth: int,
    cells: Integers,
    merit: Floats,
    newcomers: Floats,
    key: int,
    first: int,
) -> int:
    """Returns how many are done, which is not all if an array needs more room."""
    for i in range(first, len(cells)):
        if shelf_of_cell[cells[i]] == 0:
            if used[_SHELVES] == len(table):
                return i
            shelf_of_cell[cells[i]] = used[_SHELVES]
            table[used[_SHELVES], _CELL] = cells[i]
            used[_SHELVES] += 1
        shelf = shelf_of_cell[cells[i]]
        count, top = table[shelf, _COUNT], table[shelf, _START]
        if count < depth:
            if count == table[shelf, _ROOM]:
                room, end = min(max(2 * count, 2), depth), used[_RANKS]
                if end + room > len(merits):
                    return i
                for rank in range(count):
                    merits[end + rank], slots[end + rank] = merits[top + rank], slots[top + rank]
                table[shelf, _START], table[shelf, _ROOM], top = end, room, end
                used[_RANKS] += room
            at = top + count
            if slots[at] == 0:
                if used[_ROWS] == len(rows):
                    return i
                slots[at] = used[_ROWS]
                used[_ROWS] += 1
            table[shelf, _COUNT] = count = count + 1
            used[_ENTRIES] += 1
        elif key >= 0:
            at = top + int(uniform_at(key, i) * depth)
        elif merit[i] > merits[top + depth - 1]:
            at = top + depth - 1
        else:
            continue
        merits[at], slot = merit[i], np.uint64(slots[at])
        for column in range(rows.shape[1]):
            rows[slot, column] = newcomers[i, column]
        if at > top and merit[i] > merits[at - 1]:
            _rise(merits, slots, top, at)
        else:
            _sink(merits, slots, top + count - 1, at)
    return len(cells)


@kernel
def _revise(
    table: Integers,
    merits: Floats,
    slots: Indices,
    rows: Floats,
    depth: int,
    places: Integers,
    merit: Floats,
    revised: Floats,
) -> None:
    touched = np.zeros(len(table), np.bool_)
    for i, place in enumerate(places):
        shelf, rank = divmod(place, depth)
        at = table[shelf, _START] + rank
        merits[at], touched[shelf] = merit[i], True
        if merit[i] > -np.inf:
            for column in range(rows.shape[1]):
                rows[slots[at], column] = revised[i, column]
    for shelf in range(len(table)):
        if not touched[shelf]:
            continue
        count, top = table[shelf, _COUNT], table[shelf, _START]
        for rank in range(1, count):
            _rise(merits, slots, top, top + rank)
        while count and merits[top + count - 1] == -np.inf:
            count -= 1
        table[shelf, _COUNT] = count


@kernel
def _places(table: Integers, depth: int, shelves: Indices, ranks: int) -> Integers:
    found = 0
    for shelf in shelves:
        found += min(table[shelf, _COUNT], ranks)
    places, found = np.empty(found, np.int64), 0
    for shelf in shelves:
        for rank in range(min(table[shelf, _COUNT], ranks)):
            places[found] = shelf * depth + rank
            found += 1
    return places


@kernel
def _all_held(table: Integers, depth: int, places: Integers) -> bool:
    held = True
    for place in places:
        shelf, rank = divmod(place, depth)
        held &= rank < table[shelf, _COUNT]
    return held


@kernel
def _has_repeats(table: Integers, depth: int, places: Integers, ranks: int) -> bool:
    seen = np.zeros(ranks, np.bool_)
    for place in places:
        shelf, rank = divmod(place, depth)
        if seen[table[shelf, _START] + rank]:
            return True
        seen[table[shelf, _START] + rank] = True
    return False


@kernel
def _gather(
    table: Integers, slots: Indices, rows: Floats, depth: int, places: Integers, first_column: int
) -> Floats:
    # In two passes, so that the processor can wait for many distant rows at once.
    found = np.empty(len(places), np.uint32)
    for i, place in enumerate(places):
        shelf, rank = divmod(place, depth)
        found[i] = slots[table[shelf, _START] + rank]
    gathered = np.empty((len(places), rows.shape[1] - first_column))
    for i in range(len(found)):
        for column in range(gathered.shape[1]):
            gathered[i, column] = rows[found[i], np.uint64(first_column + column)]
    return gathered


@kernel
def _below(limit: int, count: int, key: int) -> Integers:
    drawn = np.empty(count, np.int64)
    for i in range(count):
        drawn[i] = int(uniform_at(key, i) * limit)
    return drawn


@kernel
def _by_merit(table: Integers, merits: Floats, depth: int, shelves: Integers, key: int) -> Integers:
    """By rejection, which needs a few tries where a running sum reads the whole shelf."""
    places, drawn = np.empty_like(shelves), len(shelves)
    for i, shelf in enumerate(shelves):
        held, top = table[shelf, _COUNT], table[shelf, _START]
        lowest = merits[top + held - 1]
        while True:
            # The whole part of one draw proposes a rank, and its fraction decides.
            draw, drawn = uniform_at(key, drawn) * held, drawn + 1
            rank = int(draw)
            if merits[top + rank] - lowest >= (1 - (draw - rank)) * (merits[top] - lowest):
                break
        places[i] = shelf * depth + rank
    return places

"""Laying a task's cells out on the pixels of a flat picture."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.grid import Cells, Grid


@dataclass(frozen=True)
class Side:
    """One direction of the picture, from `low` to `high` along the descriptor's axis `axes[0]`."""

    pixels: int
    low: float = 0.0
    high: float = 1.0
    #: Each further axis runs within a cell of the one before it.
    axes: list[int] = field(default_factory=list)
    #: The cells along the first axis, if others are nested in them.
    blocks: int = 0


class Tiles(ABC):
    x: Side
    y: Side
    #: What a reader must know that the axes do not tell.
    note = ""

    @abstractmethod
    def pixels_of(self, cells: Integers) -> Integers:
        """A pixel of each cell, numbered row by row from the lowest y."""

    def picture(self, cells: Integers, merit: Floats) -> Integers:
        """For each pixel, which of these cells shows there, or −1. The best hides others."""
        picture, best_first = self._background(cells), np.argsort(-merit, kind="stable")
        pixels, first = np.unique(self.pixels_of(cells)[best_first], return_index=True)
        picture[pixels] = best_first[first]
        return picture

    def _background(self, cells: Integers) -> Integers:
        return np.full(self.x.pixels * self.y.pixels, -1)


class _Nested(Tiles):
    """A grid, with its axes across and up in turn, as in Cully et al. (2015).

    Of more than two, those that are not divided are left out.
    """

    def __init__(self, grid: Grid, most: int) -> None:
        self._grid, self._most = grid, most
        divided = [axis for axis, length in enumerate(grid.shape) if length > 1]
        axes = divided if grid.dimensions > 2 and divided else list(range(grid.dimensions))[:2]
        self.x, self.y = self._side(axes[::2]), self._side(axes[1::2])
        if self.x.pixels * self.y.pixels < grid.size:
            self.note = "The grid is finer than the picture, which shows the best of near cells."

    def _side(self, axes: list[int]) -> Side:
        if not axes:
            return Side(1)
        shape = [self._grid.shape[axis] for axis in axes]
        pixels = min(math.prod(shape), self._most)
        return Side(pixels, *self._grid.bounds[axes[0]], axes, shape[0] * (len(axes) > 1))

    def pixels_of(self, cells: Integers) -> Integers:
        shape, places = self._grid.shape, []
        steps = np.unravel_index(cells, shape)
        for side in (self.x, self.y):
            place, length = np.zeros(len(cells), int), 1
            for axis in side.axes:
                place, length = place * shape[axis] + steps[axis], length * shape[axis]
            places.append((2 * place + 1) * side.pixels // (2 * length))
        return places[1] * self.x.pixels + places[0]


class _Regions(Tiles):
    """Cells of any shape on one or two axes. A pixel shows the cell in which its centre lies."""

    def __init__(self, cells: Cells, most: int) -> None:
        self._cells = cells
        sides = [Side(most, *bounds, [axis]) for axis, bounds in enumerate(cells.bounds)]
        self.x, self.y = (*sides, Side(1))[:2]
        # With y first, so that x runs fastest.
        self._raster = Grid([most] * cells.dimensions, cells.bounds[::-1])

    def pixels_of(self, cells: Integers) -> Integers:
        return self._raster.index(self._cells.centres_of(cells)[:, ::-1])

    def _background(self, cells: Integers) -> Integers:
        rows = np.full(self._cells.size, -1)
        rows[cells] = np.arange(len(cells))
        return rows[self._cells.index(self._raster.centres[:, ::-1])]


def tiles_of(cells: Cells, most: int) -> Tiles | None:
    """On `most` pixels to a side at most. None where no flat picture holds the cells."""
    if isinstance(cells, Grid):
        return _Nested(cells, most)
    return _Regions(cells, most) if cells.dimensions <= 2 else None

"""How descriptor space is cut into cells."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, Integers, as_count, as_floats, as_interval
from uqdbench.core.compiled import kernel
from uqdbench.core.errors import InputError
from uqdbench.core.neighbours import Nearest, PointIndex

MAX_CELLS = 100_000_000

Bounds = tuple[tuple[float, float], ...]


class Cells(ABC):
    """The base class of `Grid` and `CVT`: a box of descriptors, divided into numbered cells."""

    #: The box: (low, high) for each axis.
    bounds: Bounds

    @property
    def dimensions(self) -> int:
        """The number of axes."""
        return len(self.bounds)

    @property
    @abstractmethod
    def size(self) -> int:
        """The number of cells."""

    @property
    def centres(self) -> Floats:
        """The centre of each cell, (size, dimensions)."""
        return self.centres_of(np.arange(self.size))

    @abstractmethod
    def centres_of(self, cells: Integers) -> Floats:
        """The centres of these cells, (n, dimensions)."""

    @property
    def cell_widths(self) -> Floats:
        """A cell's extent along each axis. Where cells differ, that of a box of the mean volume."""
        return np.diff(self.bounds)[:, 0] / self.size ** (1 / self.dimensions)

    @cached_property
    def spacing(self) -> Floats:
        """One cell's distance along each axis: here, the median from a centre to the next."""
        centres = self.centres
        squares = PointIndex(centres).search(centres, Nearest.none(self.size, 2)).distances[:, 1]
        apart = np.sqrt(squares[(squares > 0) & (squares < np.inf)])
        return np.full(self.dimensions, np.median(apart) if len(apart) else 1.0)

    def boxes(self, cells: Integers) -> tuple[Floats, Floats]:
        """The lower and upper corners of these cells: exact on a grid, and else of `cell_widths`.

        They are infinite where a cell absorbs what lies outside the bounds.
        """
        return _boxes(self.centres_of(cells), self.cell_widths / 2, np.array(self.bounds))

    def index(self, descriptors: ArrayLike) -> Integers:
        """The cell of each descriptor, (n,)."""
        return self.locate(as_floats("descriptors", descriptors, (None, self.dimensions)))

    @abstractmethod
    def locate(self, descriptors: Floats) -> Integers:
        """`index` for an array that has been checked already."""


@dataclass(frozen=True, init=False)
class Grid(Cells):
    """Equal cells over a box: `Grid((50, 50), [(-1, 1), (-1, 1)])`.

    `shape` is the number of cells along each axis. `bounds` holds (low, high) for each, and is the
    unit box by default. Cells are numbered with the last axis fastest. A cell includes its lower
    edge, and border cells absorb whatever lies outside. Its other methods
    are those of `Cells`.
    """

    shape: tuple[int, ...]
    bounds: Bounds

    def __init__(self, shape: Sequence[int], bounds: Sequence[Sequence[float]] | None = None):
        if np.ndim(shape) != 1 or len(shape) == 0:
            raise InputError(f"A grid's shape lists the cells along each axis; got {shape!r}.")
        lengths = tuple(as_count("Each length of a grid", length) for length in shape)
        if math.prod(lengths) > MAX_CELLS:
            raise InputError(
                f"A grid may have {MAX_CELLS:,} cells, but this one, over {len(lengths)} axes, "
                f"would have about 10^{sum(map(math.log10, lengths)):.0f}. Use CVT cells "
                "instead: make(..., cells=1000), or uqdbench.CVT(1000, bounds)."
            )
        pairs = [(0, 1)] * len(lengths) if bounds is None else bounds
        intervals = tuple(as_interval("Each axis of a grid's bounds", pair) for pair in pairs)
        if len(intervals) != len(lengths):
            raise InputError(f"A grid of {len(lengths)} axes has bounds for {len(intervals)}.")
        object.__setattr__(self, "shape", lengths)
        object.__setattr__(self, "bounds", intervals)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def centres_of(self, cells: Integers) -> Floats:
        steps = np.unravel_index(cells, self.shape)
        centres = np.empty((len(steps[0]), self.dimensions))
        for axis, (low, high, count) in enumerate(self._axes):
            centres[:, axis] = low + (high - low) * (steps[axis] + 0.5) / count
        return centres

    @property
    def cell_widths(self) -> Floats:
        return np.diff(self.bounds)[:, 0] / self.shape

    @cached_property
    def spacing(self) -> Floats:
        return self.cell_widths

    def locate(self, descriptors: Floats) -> Integers:
        return _grid_cells(descriptors, self._axes)

    @cached_property
    def _axes(self) -> Floats:
        return np.column_stack([self.bounds, self.shape])


@kernel
def _grid_cells(descriptors: Floats, axes: Floats) -> Integers:
    cells = np.zeros(len(descriptors), np.int64)
    for axis in range(len(axes)):
        low, span, count = axes[axis, 0], axes[axis, 1] - axes[axis, 0], axes[axis, 2]
        cells_per_unit = count / span
        for row in range(len(descriptors)):
            x = descriptors[row, axis]
            # Rounding can put x on the wrong side of an edge, so compare with the edge itself.
            edge = np.rint((x - low) * cells_per_unit)
            step = edge - (x < low + span * edge / count)
            cells[row] = cells[row] * np.int64(count) + np.int32(min(max(step, 0.0), count - 1))
    return cells


@kernel
def _boxes(centres: Floats, half: Floats, bounds: Floats) -> tuple[Floats, Floats]:
    lower, upper = np.empty(centres.shape), np.empty(centres.shape)
    for axis in range(len(half)):
        low, high, reach = bounds[axis, 0], bounds[axis, 1], half[axis]
        for row in range(len(centres)):
            centre = centres[row, axis]
            lower[row, axis] = -np.inf if centre - 2 * reach < low else centre - reach
            upper[row, axis] = np.inf if centre + 2 * reach > high else centre + reach
    return lower, upper

"""The landscape as an environment. docs/landscapes.md gives its construction."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from uqdbench.core.checks import Count, Floats, Integers, NonNegative, as_count, require_memory
from uqdbench.core.compiled import kernel
from uqdbench.core.cvt import CVT
from uqdbench.core.elementary import expm1, log
from uqdbench.core.errors import InputError
from uqdbench.core.grid import Bounds, Cells, Grid
from uqdbench.tasks.environment import Environment
from uqdbench.tasks.landscape.geometry import inner_products, on_sheets, survey, tiled
from uqdbench.tasks.landscape.instance import (
    HOMES_PER_FAMILY,
    NO_ROTATION,
    RIPPLES,
    WAVES,
    Rotation,
    Sheets,
    Stream,
    draw_rotation,
    draw_sheets,
)

#: The width of a cell of the stock grid: the unit of `rough`, and of the descriptor's noise.
CELL = 1 / 32

_AWAY_HEIGHT = 0.6
_STEEPNESS = 30.0
# Far above any use. Steeper waves would lose the optimum to the rounding of its genes.
_LIMITS = {
    "axes": 100,
    "families": 1000,
    "bend": 1000,
    "rough": 32,
    "pitch": 1000,
    "condition": 10**8,
    "bumps": 100,
}


@dataclass(frozen=True, kw_only=True)
class Landscape(Environment, trusted=True):
    """Families of good solutions, each on a curved sheet, and each the best in its own cells.

    BibTeX: uqdbench
    """

    instance: int = 0
    genes: Count = field(default=32)
    axes: Count = 2
    families: Count = 6
    #: How fast a sheet winds as the descriptor moves.
    bend: NonNegative = 4.0
    #: How far a residual throws the descriptor, in 32nds of an axis, and how abruptly.
    rough: NonNegative = 2.0
    pitch: NonNegative = 10.0
    #: The ratio of the largest weight in the cost to the smallest.
    condition: NonNegative = 1.0
    #: The height of the cosine in the cost.
    bumps: NonNegative = 0.0
    #: The task's cells, which the families own. `on` sets them.
    cells: Cells | None = field(default=None, metadata={"fixed": True})

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "instance", as_count("instance", self.instance, minimum=0))
        for name, limit in _LIMITS.items():
            if getattr(self, name) > limit:
                raise InputError(f"{name} may be {limit:,} at most, not {getattr(self, name)!r}.")
        if self.genes < 2 * self.axes:
            raise InputError(
                f"genes must be at least twice the axes, which is {2 * self.axes}, but is "
                f"{self.genes}: each axis needs a gene to move along it and one to leave the sheet."
            )
        if self.condition < 1:
            raise InputError(f"condition must be at least 1, but is {self.condition!r}.")
        sheets = self.families * (self.axes + 1 + WAVES) * self.genes
        require_memory("so many families, axes and genes", 3 * sheets)

    @property
    def dimensions(self) -> int:
        return self.axes

    @property
    def fitness_bounds(self) -> tuple[float, float]:
        return 0.0, 1.0

    @property
    def descriptor_bounds(self) -> Bounds:
        return ((0.0, 1.0),) * self.axes

    @property
    def usual_cells(self) -> Cells:
        return Grid((32,) * self.axes) if self.axes <= 2 else CVT(1024, self.descriptor_bounds)

    def on(self, cells: Cells) -> Landscape:
        return self if cells == self.cells else replace(self, cells=cells)

    def evaluate(self, solutions: Floats, **noise: Floats) -> tuple[Floats, Floats]:
        families, descriptors, costs, _ = survey(solutions, *self._needed_rotation, *self._tables)
        return _fitness(costs, families, self._cells.locate(descriptors), self.owners), descriptors

    def first_residual(self, solutions: Floats) -> Floats:
        """r₁ of each solution."""
        return survey(solutions, *self.rotation, *self._tables)[3]

    def best_solutions(self) -> Floats:
        """For each cell, its owner's solution at its centre. It has fitness 1."""
        require_memory("the best solution of every cell", self._cells.size * self.genes)
        return on_sheets(self._cells.centres, self.owners, *self.sheets)

    @cached_property
    def _cells(self) -> Cells:
        return self.cells or self.usual_cells

    @property
    def _stream(self) -> Stream:
        return Stream(f"landscape {self.instance}")

    @cached_property
    def sheets(self) -> Sheets:
        return draw_sheets(self._stream, self.families, self.genes, self.axes, self.bend)

    @cached_property
    def homes(self) -> Floats:
        """(families, 2, axes): a family owns the cells that are nearest to one of its homes."""
        return self._stream.part("homes").uniform(self.families, HOMES_PER_FAMILY, self.axes)

    @cached_property
    def owners(self) -> Integers:
        """The family of each cell."""
        require_memory("the owner of every cell", 3 * self._cells.size * self.axes)
        return _nearest(self._cells.centres, self.homes.reshape(-1, self.axes)) // HOMES_PER_FAMILY

    @cached_property
    def ripples(self) -> tuple[Floats, Floats]:
        """W (16, genes) and V (16, axes), with `pitch` and `rough` in them."""
        stream, pitch = self._stream.part("ripples"), self.pitch / math.sqrt(self.genes)
        return (
            stream.part("directions").normal(pitch, RIPPLES, self.genes),
            stream.part("shifts").normal(self.rough * CELL / 4, RIPPLES, self.axes),
        )

    @cached_property
    def rotation(self) -> Rotation:
        return draw_rotation(self._stream.part("rotation"), self.genes)

    @cached_property
    def _needed_rotation(self) -> Rotation:
        """A plain sum of squares is the same after any rotation."""
        return self.rotation if self.condition != 1 or self.bumps else NO_ROTATION

    @cached_property
    def _tables(self) -> tuple[Any, ...]:
        basis, (directions, shifts) = self.sheets.basis, self.ripples
        return (
            *self.sheets,
            tiled(basis.reshape(-1, self.genes)),
            inner_products(basis),
            tiled(directions),
            shifts,
            _log_spaced(self.condition, self.genes),
            self.bumps,
        )


@kernel
def _fitness(costs: Floats, families: Integers, cells: Integers, owners: Integers) -> Floats:
    fitness = np.empty(len(costs))
    for i in range(len(costs)):
        height = 1.0 if owners[cells[i]] == families[i] else _AWAY_HEIGHT
        fitness[i] = height / (1.0 + _STEEPNESS * costs[i])
    return fitness


@kernel
def _log_spaced(ratio: float, count: int) -> Floats:
    """From 1/√ratio to √ratio."""
    values = np.empty(count)
    for i in range(count):
        values[i] = 1.0 + expm1(log(ratio) * (i / (count - 1) - 0.5))
    return values


@kernel
def _nearest(points: Floats, homes: Floats) -> Integers:
    nearest = np.zeros(len(points), np.int64)
    for row in range(len(points)):
        least = np.inf
        for home in range(len(homes)):
            distance = 0.0
            for axis in range(points.shape[1]):
                distance += (points[row, axis] - homes[home, axis]) ** 2
            if distance < least:
                nearest[row], least = home, distance
    return nearest

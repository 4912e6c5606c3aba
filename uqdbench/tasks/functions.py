"""A user's function as an environment."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from uqdbench.core.checks import Floats, as_array, as_count, as_gene_bounds, as_interval
from uqdbench.core.errors import InputError
from uqdbench.core.settings import frozen
from uqdbench.tasks.environment import MAX_GENES, Environment

FIXED = {"fixed": True}


@dataclass(frozen=True, kw_only=True)
class FunctionEnvironment(Environment):
    """A deterministic function of a batch of solutions, which it gets in its own units."""

    function: Callable[..., Any] = field(metadata=FIXED)
    genes: int = field(default=0)
    dimensions: int = field(default=0, metadata=FIXED)
    fitness_bounds: tuple[float, float] = field(default=(0.0, 0.0))
    gene_bounds: Any = field(default=None, metadata=FIXED)

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(f"A task needs a function, not {self.function!r}.")
        bounds = as_interval("fitness_bounds", self.fitness_bounds)
        object.__setattr__(self, "fitness_bounds", bounds)
        object.__setattr__(self, "genes", as_count("genes", self.genes))
        if self.gene_bounds is not None:
            object.__setattr__(self, "gene_bounds", frozen(as_array("bounds", self.gene_bounds)))

    def check(self) -> None:
        if self.genes <= MAX_GENES:  # The spec refuses more, which would fill the memory here.
            _ = self._box

    @cached_property
    def _box(self) -> tuple[Floats, Floats] | None:
        bounds = self.gene_bounds
        return None if bounds is None else as_gene_bounds("bounds", bounds, self.genes)

    @property
    def phenotype_span(self) -> float | Floats:  # type: ignore[override]
        return 1.0 if self._box is None else self._box[1] - self._box[0]

    def in_own_units(self, solutions: Any) -> Floats:
        """Solutions as the function gets them."""
        genes = np.asarray(solutions, np.float64)
        if self._box is None:
            return genes
        low, high = self._box
        values = low + genes * (high - low)
        # Rounding must not cross a bound. Phenotype noise may.
        return np.minimum(values, high, out=values, where=genes <= 1)

    def evaluate(self, solutions: Floats, **noise: Floats) -> Any:
        return self.function(self.in_own_units(solutions))

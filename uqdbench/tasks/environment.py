"""Environments: the noise-free part of a task."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uqdbench.core.checks import Floats, Integers, as_floats, check_fields
from uqdbench.core.errors import InputError
from uqdbench.core.grid import Bounds, Cells
from uqdbench.core.network import Network
from uqdbench.core.preference import Preference
from uqdbench.tasks.determinism import require_deterministic
from uqdbench.tasks.trust import Trustable

MAX_GENES = 100_000


class Expectation(NamedTuple):
    """Mean fitness (n,), mean descriptors (n, d), and descriptor variance summed over axes (n,)."""

    fitness: Floats
    descriptors: Floats
    variance: Floats

    def take(self, rows: Integers) -> Expectation:
        return Expectation(*(each.take(rows, axis=0) for each in self))


class PhenotypeNoise(NamedTuple):
    """Independent noise on each gene's phenotype. Every field has shape (n, genes)."""

    mean: Floats
    variance: Floats
    characteristic: NDArray[np.complex128]


@dataclass(frozen=True, kw_only=True)
class Environment(Trustable, ABC):
    """The base class of what maps solutions to fitness and descriptors, before any noise.

    A subclass is a frozen dataclass whose fields are settings that `make` can change. It needs
    `evaluate`, and the properties `genes` (the length of a solution), `dimensions` and
    `fitness_bounds`; the rest is optional. For a plain function, `register` is simpler.
    """

    def __post_init__(self) -> None:
        check_fields(self)

    def check(self) -> None:
        """Raise if a user's settings make no sense, where that takes compiled code to tell."""

    @property
    @abstractmethod
    def genes(self) -> int: ...

    @property
    @abstractmethod
    def dimensions(self) -> int:
        """The length of a descriptor."""

    @property
    @abstractmethod
    def fitness_bounds(self) -> tuple[float, float]: ...

    @property
    def descriptor_bounds(self) -> Bounds | None:
        """The box that cells must cover, where it follows from the settings."""
        return None

    @property
    def usual_cells(self) -> Cells | None:
        """The cells of a variant whose settings have moved `descriptor_bounds`, if it cares."""
        return None

    def on(self, cells: Cells) -> Environment:
        """This environment for a task with these cells, which few environments need to know."""
        return self

    @property
    def preference(self) -> Preference | None:
        """How the user trades fitness against spread, where that is part of the task."""
        return None

    @property
    def gene_bounds(self) -> Any:
        """What 0 and 1 are in a user's own units, if any: a pair, or a pair for each gene."""
        return None

    @property
    def flat_fitness(self) -> bool:
        """Whether all solutions are equally fit, so that only reproducibility can rank them."""
        return False

    @property
    def noise_inputs(self) -> Mapping[str, int]:
        """How many axes the noise has at `initial_state` and `dynamics`, where they exist.

        Noise at `phenotype` is added to the genes, unless it is listed here too.
        """
        return {}

    @property
    def network(self) -> Network | None:
        """The shape of the neural network that the genes stand for, if NEAT can grow it."""
        return None

    #: Packages besides NumPy and numba that its outcomes depend on.
    requires: ClassVar[tuple[str, ...]] = ()

    #: Where evaluations are slow: settings under which they are quick, and pass through the same
    #: code. Published rows are then held to short runs of that variant.
    abridged: ClassVar[Mapping[str, Any]] = {}

    #: Settings under which other work defines the task, and which its archives may follow.
    conventions: ClassVar[tuple[Mapping[str, Any], ...]] = ()

    #: Whether pictures of the descriptor's plane have y pointing down.
    y_points_down: ClassVar[bool] = False

    #: How far a gene's phenotype moves as the gene goes from 0 to 1, such as 2π radians.
    phenotype_span: ClassVar[float] = 1.0

    @abstractmethod
    def evaluate(self, solutions: Floats, **noise: Floats) -> tuple[Floats, Floats]:
        """New arrays of fitness (n,) and descriptors (n, d).

        Phenotype noise can take genes out of [0, 1]. `noise` holds an array (n, axes) for each
        of `noise_inputs` that the task makes uncertain.
        """

    def checked_evaluate(self, solutions: Floats, **noise: Floats) -> tuple[Floats, Floats]:
        count = len(solutions)
        if count == 0:
            return np.empty(0), np.empty((0, self.dimensions))
        outcome = self.evaluate(solutions.copy(), **noise)
        if not isinstance(outcome, tuple | list) or len(outcome) != 2:
            raise InputError("The task's function must return the pair (fitness, descriptors).")
        shape = (count, self.dimensions)
        return (
            as_floats("The fitness from the task's function", outcome[0], (count,)).copy(),
            as_floats("The descriptors from the task's function", outcome[1], shape).copy(),
        )

    def expected(self, solutions: Floats) -> Expectation:
        """The outcome without noise."""
        if self.trusted:
            return Expectation(*self.evaluate(solutions), np.zeros(len(solutions)))
        outcome = self.checked_evaluate(solutions)
        require_deterministic(self.checked_evaluate, solutions, {}, outcome)
        return Expectation(*outcome, np.zeros(len(solutions)))

    def expected_under(self, solutions: Floats, noise: PhenotypeNoise) -> Expectation | None:
        """The expectation under phenotype noise, if it has a closed form."""
        return None

    def sketch(self, solutions: Floats) -> Floats | None:
        """A line that pictures each solution, (n, points, 2): in the descriptor's plane, if any."""
        return None

    def scenery(self) -> Floats:
        """Segments (x1, y1, x2, y2) to draw behind a sketch."""
        return np.empty((0, 4))

    def landmarks(self) -> dict[str, tuple[float, float]]:
        """Named points to mark in a picture."""
        return {}

"""The frozen definition of a task, and variants of it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from uqdbench.core.checks import as_count, as_finite, as_non_negative
from uqdbench.core.cvt import CVT
from uqdbench.core.errors import InputError
from uqdbench.core.grid import Bounds, Cells, Grid
from uqdbench.core.settings import frozen, label
from uqdbench.tasks.best_known import BestKnown
from uqdbench.tasks.environment import MAX_GENES, Environment
from uqdbench.tasks.failure import Failure
from uqdbench.tasks.noise_settings import with_settings
from uqdbench.tasks.uncertainty import INHERENT, Uncertainty, as_uncertainties

DEFAULT_REEVALUATIONS = 512

# The counts that a variant can set, and the least that each may be.
_COUNTS = {"budget": 1, "reevaluations": 2}


@dataclass(frozen=True, kw_only=True)
class TaskSpec:
    """The definition of a task: everything that decides a score.

    `spec` and `registry` give one. A change to it needs a new version in the ID.
    """

    #: Such as "Name-v0". That of a variant spells out its settings: "Name-v0[sigma=0.3]".
    id: str
    #: What turns a solution into a fitness and a descriptor.
    environment: Environment
    #: The cells on which archives are scored.
    grid: Cells
    #: The evaluations that a run may spend, unless it is given another number.
    budget: int
    #: Where the noise is, and of what kind.
    uncertainty: tuple[Uncertainty, ...] = ()
    #: The samples that estimate each elite's expectation, where it has no closed form.
    reevaluations: int = DEFAULT_REEVALUATIONS
    #: The variance that scores 0 for reproducibility. None leaves it to `Task` to measure.
    reference_variance: float | None = None
    #: Of a variant: the task whose declared reference variance it scales.
    reference_origin: TaskSpec | None = field(default=None, repr=False)
    #: A sample with a higher fitness solves the task.
    solved_fitness: float | None = None
    #: Gives the best solutions known for this spec, and is asked again for each variant.
    best_known: BestKnown | None = None
    #: What the task diagnoses.
    description: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "uncertainty", _all_noise(self.environment, self.uncertainty))
        object.__setattr__(self, "budget", as_count("budget", self.budget))
        reevaluations = as_count("reevaluations", self.reevaluations, minimum=2)
        object.__setattr__(self, "reevaluations", reevaluations)
        if self.reference_variance is not None:
            as_non_negative("reference_variance", self.reference_variance)
        if self.solved_fitness is not None:
            as_finite("solved_fitness", self.solved_fitness)
        if self.environment.genes > MAX_GENES:
            raise InputError(f"A task may have {MAX_GENES:,} genes, not {self.environment.genes}.")
        if self.grid.dimensions != self.environment.dimensions:
            raise InputError(
                f"The grid has {self.grid.dimensions} axes, but the descriptor of {self.id} has "
                f"{self.environment.dimensions}."
            )
        object.__setattr__(self, "environment", self.environment.on(self.grid))
        widths = self.noise_widths
        for each in self.uncertainty:
            if each.location not in widths:
                raise InputError(
                    f"{self.id} has no {each.location} to put noise on. "
                    f"Its locations are: {', '.join(widths)}."
                )
            each.axes(widths[each.location])

    def __hash__(self) -> int:
        return hash(self.id)  # A user's parts may have no hash. Equality still compares them all.

    @property
    def fitness_bounds(self) -> tuple[float, float]:
        """The fitness that counts as a quality of 0, and that which counts as 1."""
        return self.environment.fitness_bounds

    @property
    def headline(self) -> str:
        """The name of the score that sums up the corrected archive on this task."""
        return "reproducibility_score" if self.environment.flat_fitness else "corrected_qd_score"

    @property
    def scatter(self) -> tuple[Uncertainty, ...]:
        """The noise that can reach the descriptor."""
        return tuple(each for each in self.uncertainty if each.location != "fitness")

    @property
    def failures(self) -> list[Failure]:
        """They strike in this order, and before any noise is added to the outcome."""
        return [each.noise for each in self.uncertainty if isinstance(each.noise, Failure)]

    @property
    def noise_widths(self) -> dict[str, int]:
        """The number of axes at each location that the environment has."""
        return {
            "fitness": 1,
            "descriptor": self.environment.dimensions,
            "outcome": 1,
            "phenotype": self.environment.genes,
            **self.environment.noise_inputs,
        }

    @property
    def environment_settings(self) -> dict[str, Any]:
        """Every setting of the environment that a variant can change, with its present value."""
        free = [each.name for each in fields(self.environment) if not each.metadata.get("fixed")]
        return {name: getattr(self.environment, name) for name in free}


def _all_noise(environment: Environment, declared: Any) -> tuple[Uncertainty, ...]:
    """A simulator's own randomness comes first, once, whether it was listed or not."""
    listed = as_uncertainties(declared)
    if INHERENT.location not in environment.noise_inputs:
        return listed
    return INHERENT, *(each for each in listed if each.location != INHERENT.location)


def variant(stock: TaskSpec, settings: dict[str, Any]) -> TaskSpec:
    """The task with some settings changed, under an ID that spells out each change."""
    settings = {key: frozen(value) for key, value in settings.items()}
    changes: dict[str, Any] = {}

    uncertainty = list(
        _all_noise(stock.environment, settings.pop("uncertainty", stock.uncertainty))
    )
    if tuple(uncertainty) != stock.uncertainty:
        changes["uncertainty"] = [(u.location, u.distribution, u.parameters) for u in uncertainty]
    wanted_cells: dict[str, Any] = {
        key: settings.pop(key) for key in ("grid", "cells") if key in settings
    }
    own = stock.environment_settings
    counts = {
        key: as_count(key, settings.pop(key), minimum)
        for key, minimum in _COUNTS.items()
        if key in settings
    }
    changes |= {key: count for key, count in counts.items() if count != getattr(stock, key)}

    changes |= {key: value for key, value in settings.items() if key in own and value != own[key]}
    uncertainty, noise_changes = with_settings(
        stock.id,
        uncertainty,
        {key: value for key, value in settings.items() if key not in own},
        taken=[*own, "uncertainty", "grid", "cells", *_COUNTS],
    )
    changes |= noise_changes
    environment = replace(stock.environment, **{k: v for k, v in settings.items() if k in own})
    if changes:
        environment.check()
    grid = _cells(stock, environment, **wanted_cells)
    if wanted_cells and grid != stock.grid:
        changes |= _spelled(grid, _bounds(stock, environment))

    if not changes:
        return stock
    changed = replace(
        stock,
        id=label(stock.id, changes),
        environment=environment,
        uncertainty=tuple(uncertainty),
        grid=grid,
        budget=counts.get("budget", stock.budget),
        reevaluations=counts.get("reevaluations", stock.reevaluations),
    )
    if changed.scatter == stock.scatter and not changes.keys() & own.keys():
        return changed
    origin = stock.reference_origin if stock.reference_variance is None else stock
    if origin is not None and not _kinds(origin) & _kinds(changed):
        origin = None  # Its reference says nothing about another kind of noise.
    return replace(changed, reference_variance=None, reference_origin=origin)


def _kinds(spec: TaskSpec) -> set[tuple[str, object]]:
    return {(each.location, each.distribution) for each in spec.scatter}


def _cells(stock: TaskSpec, environment: Environment, grid: Any = None, cells: Any = None) -> Cells:
    """A variant's cells: `grid` is a shape or any `Cells`, and `cells` a number of CVT cells."""
    bounds = _bounds(stock, environment)
    if grid is not None and cells is not None:
        raise InputError("Give grid= or cells=, not both.")
    if cells is not None:
        return CVT(cells, bounds)
    if isinstance(grid, Mapping):
        return CVT(**grid) if "cells" in grid else Grid(**grid)
    if grid is not None:
        return grid if isinstance(grid, Cells) else Grid(grid, bounds)
    if bounds == stock.grid.bounds:
        return stock.grid
    if environment.usual_cells is not None:
        return environment.usual_cells
    if isinstance(stock.grid, Grid):
        return Grid(stock.grid.shape * (len(bounds) // stock.grid.dimensions), bounds)
    return CVT(stock.grid.size, bounds)


def _bounds(stock: TaskSpec, environment: Environment) -> Bounds:
    """The stock task's, unless the settings have moved the environment's."""
    moved = environment.descriptor_bounds != stock.environment.descriptor_bounds
    return (moved and environment.descriptor_bounds) or stock.grid.bounds


def _spelled(grid: Cells, bounds: Bounds) -> dict[str, Any]:
    """The cells as a literal setting, so that the variant's ID can rebuild them."""
    if not isinstance(grid, Grid | CVT):
        return {"grid": grid}
    if grid.bounds != bounds:
        return {"grid": asdict(grid)}
    return {"grid": grid.shape} if isinstance(grid, Grid) else {"cells": grid.cells}

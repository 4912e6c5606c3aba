"""Task IDs: registering them, and turning them into specs and tasks."""

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any

import gymnasium

from uqdbench.core.errors import InputError, UnknownNameError, unknown_name
from uqdbench.core.grid import Cells
from uqdbench.core.user_files import import_place
from uqdbench.tasks.environment import BatchFunction, Environment, FunctionEnvironment
from uqdbench.tasks.ids import TaskId
from uqdbench.tasks.portable_id import PortableId
from uqdbench.tasks.spec import DEFAULT_REEVALUATIONS, TaskSpec, variant
from uqdbench.tasks.task import Task
from uqdbench.tasks.uncertainty import Uncertainty, as_uncertainties

_specs: dict[str, TaskSpec] = {}

#: Every registered task's spec, by ID.
registry: Mapping[str, TaskSpec] = MappingProxyType(_specs)


def register(
    task_id: str,
    environment: BatchFunction | Environment,
    *,
    grid: Cells,
    genes: int | None = None,
    fitness_bounds: tuple[float, float] | None = None,
    uncertainty: Iterable[Uncertainty] = (),
    budget: int = 1_000_000,
    reevaluations: int = DEFAULT_REEVALUATIONS,
    reference_variance: float | None = None,
    solved_fitness: float | None = None,
    description: str = "",
) -> TaskSpec:
    """Add a task, to uqdbench and to Gymnasium.

    `environment` is a deterministic function from solutions (n, genes) to fitness (n,) and
    descriptors (n, d), which needs `genes` and `fitness_bounds`; or an `Environment`, which
    knows them.
    """
    if not isinstance(grid, Cells):
        raise InputError(f"grid must be a uqdbench.Grid(shape, bounds), not {grid!r}.")
    if not isinstance(environment, Environment):
        if genes is None or fitness_bounds is None:
            raise InputError("A task made from a function needs genes= and fitness_bounds=.")
        environment = FunctionEnvironment(
            function=environment,
            genes=genes,
            dimensions=grid.dimensions,
            fitness_bounds=fitness_bounds,
        )
    elif genes is not None or fitness_bounds is not None:
        raise InputError("An Environment knows its genes and fitness_bounds: leave them out.")
    environment.check()
    new = TaskSpec(
        id=task_id,
        environment=environment,
        grid=grid,
        budget=budget,
        uncertainty=as_uncertainties(uncertainty),
        reevaluations=reevaluations,
        reference_variance=reference_variance,
        solved_fitness=solved_fitness,
        description=description,
    )
    add(new)
    return new


def add(*specs: TaskSpec) -> None:
    """Register finished specs, as a family of tasks does."""
    for each in specs:
        _add(each)


def _add(new: TaskSpec) -> None:
    parsed = TaskId.parse(str(new.id))
    if parsed.registered != new.id or not parsed.versioned:
        raise InputError(f"A task's ID must look like 'Name-v0', but is {new.id!r}.")
    if new.id in _specs:
        raise InputError(f"{new.id} is registered already. A changed task needs a new version.")
    gymnasium.register(
        f"uqdbench/{new.id}",
        entry_point="uqdbench.interop.gym:TaskEnv",
        vector_entry_point="uqdbench.interop.gym:TaskVectorEnv",
        kwargs={"task": PortableId(new)},
    )
    _specs[new.id] = new


def spec(task_id: str, **settings: Any) -> TaskSpec:
    """The spec behind an ID, or the variant of it that has these settings.

    `module:Name-v0` and `file.py:Name-v0` import that first. A variant's own ID, such as
    `Name-v0[sigma=0.3]`, works too.
    """
    if not isinstance(task_id, str):
        raise InputError(f"A task's ID is a string such as 'RedundantArm-v0', not {task_id!r}.")
    parsed = TaskId.parse(task_id)
    if parsed.place:
        import_place(parsed.place)
    if parsed.registered not in _specs:
        raise _unknown_task(parsed.registered)
    return variant(_specs[parsed.registered], parsed.settings | settings)


def _unknown_task(task_id: str) -> UnknownNameError:
    name = TaskId.parse(task_id).name
    if versions := [known for known in _specs if TaskId.parse(known).name == name]:
        return UnknownNameError(
            f"Unknown task {task_id!r}. The versions of {name} are: {', '.join(versions)}."
        )
    return unknown_name("task", task_id, _specs)


def make(task_id: str, *, seed: int | None = None, **settings: Any) -> Task:
    """A task to evaluate solutions on. Settings make a variant, which has an ID of its own.

    task = uqdbench.make("RedundantArm-GaussFitness-v0", seed=0, sigma=0.3)
    fitness, descriptors = task.evaluate(solutions)
    """
    return Task(spec(task_id, **settings), seed)


def as_task(task: str | TaskSpec | Task) -> Task:
    if isinstance(task, Task):
        return task
    return Task(task) if isinstance(task, TaskSpec) else make(task)

"""Task IDs: registering them, and turning them into specs and tasks."""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any

import gymnasium
from numpy.typing import ArrayLike

from uqdbench.core.errors import InputError, UnknownNameError, unknown_name
from uqdbench.core.grid import Cells
from uqdbench.core.user_files import import_place
from uqdbench.tasks.environment import Environment
from uqdbench.tasks.episodes import WEIGHT_BOUNDS, Episodes
from uqdbench.tasks.functions import FunctionEnvironment
from uqdbench.tasks.ids import TaskId
from uqdbench.tasks.portable_id import PortableId
from uqdbench.tasks.simulator import SIMULATOR_REEVALUATIONS, Simulator
from uqdbench.tasks.spec import DEFAULT_REEVALUATIONS, TaskSpec, variant
from uqdbench.tasks.task import Task
from uqdbench.tasks.uncertainty import Uncertainty, as_uncertainties

_specs: dict[str, TaskSpec] = {}

#: Every registered task's spec, by ID.
registry: Mapping[str, TaskSpec] = MappingProxyType(_specs)


def register(
    task_id: str,
    environment: Callable[..., Any] | Environment | None = None,
    *,
    simulate: Callable[..., Any] | None = None,
    grid: Cells,
    genes: int | None = None,
    bounds: ArrayLike | None = None,
    fitness_bounds: tuple[float, float] | None = None,
    batch_size: int | None = None,
    failure: tuple[float, ArrayLike] | None = None,
    uncertainty: Iterable[Uncertainty] = (),
    budget: int = 1_000_000,
    reevaluations: int | None = None,
    reference_variance: float | None = None,
    solved_fitness: float | None = None,
    description: str = "",
) -> TaskSpec:
    """Add a task, to uqdbench and to Gymnasium. It is one of:

    - `environment`, a deterministic function from solutions (n, genes) to fitness (n,) and
      descriptors (n, d);
    - `simulate`, a stochastic function from one solution and a generator to a fitness and a
      descriptor. With `batch_size` it gets up to that many solutions at once. `failure` is the
      outcome of an episode that raises or is not finite, which otherwise stops the run;
    - `Episodes` of a Gymnasium environment, which know their `genes`;
    - an `Environment`, which knows its `fitness_bounds` too.

    A function gets its solutions within `bounds`: one pair, or a pair for each gene. Where
    scores are not exact, each elite gets `reevaluations` samples: 32 of a simulator, else 512.

    `grid` is the cells of the archive, and `fitness_bounds` the fitness that counts as a quality
    of 0 and of 1. `uncertainty` declares noise to add. `budget`, `reference_variance`,
    `solved_fitness` and `description` are as in the `TaskSpec`, which is returned.
    """
    if not isinstance(grid, Cells):
        raise InputError(f"grid must be a uqdbench.Grid(shape, bounds), not {grid!r}.")
    if (environment is None) == (simulate is None):
        raise InputError("Give either a deterministic function or simulate=, and not both.")
    if isinstance(environment, Episodes):
        environment, simulate = None, environment
    if isinstance(simulate, Episodes):
        if genes is not None or batch_size is not None:
            raise InputError("Episodes know their genes, and take no batch_size: leave them out.")
        genes, bounds = simulate.genes, WEIGHT_BOUNDS if bounds is None else bounds
    if simulate is None and (batch_size is not None or failure is not None):
        raise InputError("batch_size and failure apply only to a function given as simulate=.")

    if isinstance(environment, Environment):
        if genes is not None or fitness_bounds is not None or bounds is not None:
            raise InputError(
                "An Environment knows its genes, bounds and fitness_bounds: leave them out."
            )
    elif genes is None or fitness_bounds is None:
        missing = "genes= and fitness_bounds=" if genes is None else "fitness_bounds="
        raise InputError(f"A task made from a function needs {missing}.")
    else:
        sizes: dict[str, Any] = {
            "genes": genes,
            "gene_bounds": bounds,
            "dimensions": grid.dimensions,
            "fitness_bounds": fitness_bounds,
        }
        environment = (
            FunctionEnvironment(function=environment, **sizes)  # type: ignore[arg-type]
            if simulate is None
            else Simulator(function=simulate, batch_size=batch_size, failure=failure, **sizes)
        )
    if reevaluations is None:
        simulated = isinstance(environment, Simulator)
        reevaluations = SIMULATOR_REEVALUATIONS if simulated else DEFAULT_REEVALUATIONS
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
        raise InputError(f"A task's ID is a string such as 'Name-v0', not {task_id!r}.")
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
    """The task of this ID, to evaluate solutions on.

        task = uqdbench.make("Name-v0", seed=0, sigma=0.3)
        fitness, descriptors = task.evaluate(solutions)

    `seed` decides its noise. Other keywords make a variant, which has an ID of its own: they are
    the settings of the environment, the parameters of the noise, `noise`, `uncertainty`, `budget`,
    `reevaluations`, `grid` and `cells`.
    """
    return Task(spec(task_id, **settings), seed)


def as_task(task: str | TaskSpec | Task) -> Task:
    if isinstance(task, Task):
        return task
    return Task(task) if isinstance(task, TaskSpec) else make(task)

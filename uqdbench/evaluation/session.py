"""The exchange between an algorithm and a task, with the budget and the interface enforced."""

from typing import Any

import numpy as np

from uqdbench.core.checks import Floats, Integers, as_count, as_floats
from uqdbench.core.errors import AlgorithmError, InputError
from uqdbench.search.algorithm import Elites, Problem
from uqdbench.tasks.sampling import as_samples, total_of
from uqdbench.tasks.task import Task, spaces


def problem_of(task: Task, budget: int | None = None, seed: int = 0) -> Problem:
    """The `Problem` that an algorithm gets for a task, so that you can drive one yourself.

    `budget` defaults to the task's. `seed` is only for the `sample()` of the two spaces.
    """
    solution_space, descriptor_space = spaces(task.spec, seed)
    return Problem(
        solution_space=solution_space,
        descriptor_space=descriptor_space,
        grid=task.spec.grid,
        fitness_bounds=task.spec.fitness_bounds,
        budget=task.spec.budget if budget is None else as_count("budget", budget),
        preference=task.spec.environment.preference,
        network=task.spec.environment.network,
    )


class Session:
    def __init__(
        self, search: Any, name: str, task: Task, budget: int, noise: np.random.Generator
    ) -> None:
        self.search, self.name, self.task, self.budget = search, name, task, budget
        self.spent = self.rounds = 0
        self.evaluations_to_solve: int | None = None
        #: Set this to a list to keep every round's samples.
        self.log: list[tuple[Floats, Floats]] | None = None
        self._noise = noise

    def step(self) -> bool:
        """One round of ask and tell. False if it did not fit the budget."""
        left = self.budget - self.spent
        if left == 0:
            return False
        solutions, samples = self._ask()
        cost = total_of(samples, len(solutions))
        if cost > left:
            if not self.spent:
                raise InputError(
                    f"A budget of {self.budget:,} is too small for the first batch of {self.name}: "
                    f"{cost:,} evaluations of {len(solutions):,} solutions."
                )
            return False

        fitness, descriptors = self.task.sampler.sample(solutions, samples, self._noise)
        if self.evaluations_to_solve is None and self.task.spec.solved_fitness is not None:
            solving = np.flatnonzero(fitness > self.task.spec.solved_fitness)
            if len(solving):
                self.evaluations_to_solve = self.spent + int(solving[0]) + 1
        if self.log is not None:
            self.log.append((fitness.flatten(), descriptors.reshape(cost, -1).copy()))
        self.spent += cost
        self.rounds += 1
        self.search.tell(fitness, descriptors)
        return True

    def samples(self) -> tuple[Floats, Floats] | None:
        if self.log is None:
            return None
        return np.concatenate([f for f, _ in self.log]), np.concatenate([d for _, d in self.log])

    def _ask(self) -> tuple[Floats, int | Integers]:
        request = self.search.ask()
        try:
            if not isinstance(request, tuple) or len(request) != 2:
                raise InputError(f"it must return (solutions, samples), not {_kind(request)}.")
            solutions = self.task.clipped(request[0])
            if len(solutions) == 0:
                raise InputError("it must ask for at least one solution.")
            return solutions, as_samples(request[1], len(solutions))
        except InputError as error:
            raise AlgorithmError(f"{self.name}.ask(): {error}") from None

    def elites(self) -> Elites:
        """What the algorithm reports now, checked. The arrays may still be its own."""
        reported = self.search.elites()
        try:
            return self._checked(reported)
        except InputError as error:
            raise AlgorithmError(f"{self.name}.elites(): {error}") from None

    def _checked(self, reported: Any) -> Elites:
        if not isinstance(reported, tuple) or len(reported) != 3:
            raise InputError(
                f"it must return (solutions, fitness, descriptors), not {_kind(reported)}."
            )
        solutions = self.task.clipped(reported[0])
        count, dimensions = len(solutions), self.task.spec.grid.dimensions
        fitness = as_floats("fitness", reported[1], (count,))
        descriptors = as_floats("descriptors", reported[2], (count, dimensions))
        return Elites(solutions, fitness, descriptors)


def _kind(value: object) -> str:
    return f"a tuple of {len(value)}" if isinstance(value, tuple) else type(value).__name__

"""The exchange between an algorithm and a task, with the budget and the interface enforced."""

import copy
from typing import Any

import numpy as np

from uqdbench.core.checks import Floats, as_count, as_floats
from uqdbench.core.errors import AlgorithmError, InputError
from uqdbench.search.algorithm import Elites, Problem
from uqdbench.tasks.task import Task, spaces


def problem_of(task: Task, budget: int | None = None, seed: int = 0) -> Problem:
    """What an algorithm gets to know of a task. `seed` is for the spaces' own `sample()`."""
    solution_space, descriptor_space = spaces(task.spec, seed)
    return Problem(
        solution_space=solution_space,
        descriptor_space=descriptor_space,
        grid=task.spec.grid,
        fitness_bounds=task.spec.fitness_bounds,
        budget=task.spec.budget if budget is None else as_count("budget", budget),
    )


class Session:
    def __init__(
        self, search: Any, name: str, task: Task, budget: int, noise: np.random.Generator
    ) -> None:
        self.search, self.name, self.task, self.budget = search, name, task, budget
        self.spent = self.rounds = 0
        #: Whether a request was refused before the elites of the last tell had been taken.
        self.refused_unprepared = False
        self.evaluations_to_solve: int | None = None
        #: Set this to a list to keep every round's samples.
        self.log: list[tuple[Floats, Floats]] | None = None
        self._noise = noise
        self._recent_cost = 0.0
        self._elites: Elites | None = None

    def step(self, wary: bool = False) -> bool:
        """One round of ask and tell. False if it did not fit the budget.

        `wary` expects that of any request, and not only of one near the end.
        """
        left = self.budget - self.spent
        if left == 0:
            return False
        prepared = wary or left < 2 * self._recent_cost
        if prepared:
            # This request may go unanswered, and ask() may take elites out to sample them again.
            self._elites = copy.deepcopy(self.elites())
        solutions, samples = self._ask()
        cost = len(solutions) * samples
        if cost > left:
            if not self.spent:
                raise InputError(
                    f"A budget of {self.budget:,} is too small for the first batch of {self.name}: "
                    f"{len(solutions):,} solutions × {samples:,} samples = {cost:,} evaluations."
                )
            self.refused_unprepared = not prepared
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
        self._recent_cost = max(cost, 0.75 * self._recent_cost)
        self._elites = None
        self.search.tell(fitness, descriptors)
        return True

    def samples(self) -> tuple[Floats, Floats] | None:
        if self.log is None:
            return None
        return np.concatenate([f for f, _ in self.log]), np.concatenate([d for _, d in self.log])

    def _ask(self) -> tuple[Floats, int]:
        request = self.search.ask()
        try:
            if not isinstance(request, tuple) or len(request) != 2:
                raise InputError(f"it must return (solutions, samples), not {_kind(request)}.")
            solutions = self.task.clipped(request[0])
            if len(solutions) == 0:
                raise InputError("it must ask for at least one solution.")
            return solutions, as_count("samples", request[1])
        except InputError as error:
            raise AlgorithmError(f"{self.name}.ask(): {error}") from None

    def elites(self) -> Elites:
        """The checked elites, as they stood after the last tell."""
        if self._elites is None:
            reported = self.search.elites()
            try:
                self._elites = self._checked(reported)
            except InputError as error:
                raise AlgorithmError(f"{self.name}.elites(): {error}") from None
        return self._elites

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

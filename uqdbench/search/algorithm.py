"""The interface between an algorithm and the benchmark."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Box

from uqdbench.core.checks import Floats, check_fields
from uqdbench.core.grid import Cells

METHODS = ("ask", "tell", "elites")


@dataclass(frozen=True, kw_only=True)
class Problem:
    """All that an algorithm may know. It holds no task, ID or noise declaration."""

    solution_space: Box
    descriptor_space: Box
    grid: Cells
    fitness_bounds: tuple[float, float]
    budget: int

    @property
    def genes(self) -> int:
        return self.solution_space.shape[0]


class Elites(NamedTuple):
    """Solutions (n, genes), with the fitness (n,) and descriptors (n, d) believed of them."""

    solutions: Floats
    fitness: Floats
    descriptors: Floats

    def save(self, path: str | Path) -> None:
        """Write an .npz file that `uqdbench score` reads."""
        np.savez(path, **self._asdict())


@dataclass(eq=False, repr=False)
class Algorithm(ABC):
    """A search that the runner drives:

        algorithm = MyAlgorithm(problem, rng, **settings)
        while the budget lasts:
            solutions, samples = algorithm.ask()
            algorithm.tell(*task.evaluate(solutions, samples))
        solutions, fitness, descriptors = algorithm.elites()

    Any class with these methods works, subclass or not. A subclass that is a dataclass gets its
    constructor for free, and settings annotated `Count`, `NonNegative` or `Fraction` are checked.
    """

    problem: Problem
    rng: np.random.Generator

    def __post_init__(self) -> None:
        check_fields(self)

    @abstractmethod
    def ask(self) -> tuple[Floats, int]:
        """Solutions (n, genes) to evaluate, and how many samples each should get."""

    @abstractmethod
    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        """Take the raw samples, (n, samples) and (n, samples, d), in the order asked for."""

    @abstractmethod
    def elites(self) -> tuple[Floats, Floats, Floats]:
        """The present result. Calling this must not change the course of the search."""

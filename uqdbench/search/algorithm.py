"""The interface between an algorithm and the benchmark."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Box

from uqdbench.core.checks import Floats, Integers, check_fields
from uqdbench.core.grid import Cells
from uqdbench.core.network import Network
from uqdbench.core.preference import Preference

METHODS = ("ask", "tell", "elites")

_GENERATIONS, _SOLUTIONS = 100, 250


class UpTo(int):
    """A default that `Algorithm.scale_down` may lower: `batch_size: Count = UpTo(128)`."""

    def __repr__(self) -> str:
        return f"up to {int(self)}"


@dataclass(frozen=True, kw_only=True)
class Problem:
    """All that an algorithm may know of its task, which is neither its ID nor its noise."""

    #: The box of the solutions, which is [0, 1] for each gene.
    solution_space: Box
    #: The box that the cells cover. Noisy descriptors can leave it.
    descriptor_space: Box
    #: The cells on which the elites will be scored.
    grid: Cells
    #: The fitness that counts as a quality of 0, and that which counts as 1.
    fitness_bounds: tuple[float, float]
    #: The evaluations that the run may spend. Each sample is one.
    budget: int
    #: How the user trades fitness against spread, on the tasks that say.
    preference: Preference | None = None
    #: The shape of the controller, on the tasks whose genes are a network that NEAT can grow.
    network: Network | None = None

    @property
    def genes(self) -> int:
        """The length of a solution."""
        return self.solution_space.shape[0]

    @property
    def most_samples(self) -> int:
        """The most samples of each solution that leave room for 250 solutions, but at least 2."""
        return max(self.budget // _SOLUTIONS, 2)

    def batch_size(self, samples: int = 1) -> int:
        """The most solutions in a generation that leave room for 100 generations.

        Under 10,000 solutions in all, there are as many generations as solutions in each.
        """
        solutions = self.budget // samples
        return max(solutions // _GENERATIONS, math.isqrt(solutions), 1)


class Elites(NamedTuple):
    """Solutions (n, genes), with the fitness (n,) and descriptors (n, d) believed of them."""

    #: (n, genes), in [0, 1].
    solutions: Floats
    #: (n,), the algorithm's estimates.
    fitness: Floats
    #: (n, d), the algorithm's estimates.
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

    #: What is known of the task.
    problem: Problem
    #: The source of all the algorithm's randomness.
    rng: np.random.Generator

    def __post_init__(self) -> None:
        names = (field.name for field in fields(self))
        self._scalable = {name for name in names if isinstance(getattr(self, name), UpTo)}
        check_fields(self)

    def scale_down(self, **limits: int) -> None:
        """Lower `UpTo` defaults to these limits, but not below 1. The user's own values stay."""
        for name in self._scalable.intersection(limits):
            setattr(self, name, max(min(getattr(self, name), limits[name]), 1))

    @abstractmethod
    def ask(self) -> tuple[Floats, int | Integers]:
        """Solutions (n, genes) to evaluate, and their samples: one count for all, or one each."""

    @abstractmethod
    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        """Take the raw samples, in the order asked for.

        They are (n, samples) and (n, samples, d), or after a count each, (total,) and (total, d).
        """

    @abstractmethod
    def elites(self) -> tuple[Floats, Floats, Floats]:
        """The present result. Calling this must not change the course of the search."""

"""Failure: one draw spoils the fitness and the descriptor together."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from uqdbench.core.checks import Finite, Floats, NonNegative
from uqdbench.core.errors import InputError
from uqdbench.tasks.distributions import Distribution, PerSolution, Shape
from uqdbench.tasks.environment import Environment, Expectation


@dataclass(frozen=True, kw_only=True)
class Failure(Distribution, trusted=True):
    """With `probability`, a sample has this `fitness`, and this `descriptor` on every axis.

    As a distribution it is 1 for a failure and else 0, given each solution's chance.
    """

    probability: NonNegative
    fitness: Finite
    descriptor: Finite

    given: ClassVar[str] = "chances"
    lengths: ClassVar[tuple[str, ...]] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.probability > 1:
            raise InputError(f"probability must be from 0 to 1, but is {self.probability!r}.")

    def chances(self, environment: Environment, solutions: Floats) -> Floats:
        return np.full(len(solutions), self.probability)

    def gains(self, chances: Floats) -> Floats:
        """The factor on the fitness of each solution's successes."""
        return np.ones(len(chances))

    def sample(self, chances: Floats, shape: Shape, rng: np.random.Generator) -> Floats:
        return (rng.random(shape) < chances[:, None, None]).astype(np.float64)

    def moments(self, chances: Floats) -> tuple[PerSolution, PerSolution]:
        return chances, chances * (1 - chances)

    def spoil(
        self,
        chances: Floats,
        samples: int,
        fitness: Floats,
        descriptors: Floats,
        rng: np.random.Generator,
    ) -> tuple[Floats, Floats]:
        """Samples (n, samples, axes) of outcomes that have one sample a solution, or all."""
        failed = self.sample(chances, (len(chances), samples, 1), rng) > 0
        return (
            np.where(failed, self.fitness, self.gains(chances)[:, None, None] * fitness),
            np.where(failed, self.descriptor, descriptors),
        )

    def expected(self, chances: Floats, success: Expectation) -> Expectation:
        """The moments of the mixture of successes and failures."""
        share, variance = 1 - chances, self.moments(chances)[1]
        fall = self.descriptor - success.descriptors
        return Expectation(
            share * self.gains(chances) * success.fitness + chances * self.fitness,
            success.descriptors + chances[:, None] * fall,
            share * success.variance + variance * (fall * fall).cumsum(axis=1)[:, -1],
        )

"""Gaussian noise whose sigma follows the fitness that a solution has before noise is added."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from uqdbench.core.checks import Finite, Floats, NonNegative, as_interval
from uqdbench.tasks.distributions import VaryingGaussian


@dataclass(frozen=True, kw_only=True)
class GaussianByFitness(VaryingGaussian):
    """Its sigma is linear in the fitness, but for a corner or a step at `low` and at `high`."""

    low: Finite
    high: Finite

    given: ClassVar[str] = "fitness"

    def __post_init__(self) -> None:
        super().__post_init__()
        as_interval("The range of fitness", (self.low, self.high))


@dataclass(frozen=True, kw_only=True)
class SlopedGaussian(GaussianByFitness, trusted=True):
    """sigma goes from `sigma_low` at fitness `low` to `sigma_high` at `high`, then is level."""

    sigma_low: NonNegative
    sigma_high: NonNegative
    low: Finite = 0.0
    high: Finite = 1.0

    lengths: ClassVar[tuple[str, ...]] = ("sigma_low", "sigma_high")

    def sigmas(self, fitness: Floats) -> Floats:
        share = np.minimum(np.maximum((fitness - self.low) / (self.high - self.low), 0.0), 1.0)
        return self.sigma_low + (self.sigma_high - self.sigma_low) * share


@dataclass(frozen=True, kw_only=True)
class BandedGaussian(GaussianByFitness, trusted=True):
    """`sigma` where the fitness is from `low` to `high`, and no noise elsewhere."""

    sigma: NonNegative

    lengths: ClassVar[tuple[str, ...]] = ("sigma",)

    def sigmas(self, fitness: Floats) -> Floats:
        return np.where((self.low <= fitness) & (fitness <= self.high), self.sigma, 0.0)

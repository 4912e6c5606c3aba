"""Failure that a solution brings on itself."""

from dataclasses import dataclass

import numpy as np

from uqdbench.core.checks import Finite, Floats, NonNegative
from uqdbench.core.errors import InputError
from uqdbench.tasks.environment import Environment
from uqdbench.tasks.failure import Failure
from uqdbench.tasks.landscape.landscape import Landscape


@dataclass(frozen=True, kw_only=True)
class RecklessFailure(Failure, trusted=True):
    """The chance is ρ = min(probability, risk·|r₁|), and a success is 1 + ρ times as fit."""

    risk: NonNegative
    fitness: Finite = 0.0
    descriptor: Finite = 0.5

    def chances(self, environment: Environment, solutions: Floats) -> Floats:
        if not isinstance(environment, Landscape):
            raise InputError("reckless_failure needs a landscape. Any task can have 'failure'.")
        reckless = self.risk * np.abs(environment.first_residual(solutions))
        return np.minimum(reckless, self.probability)

    def gains(self, chances: Floats) -> Floats:
        return 1 + chances

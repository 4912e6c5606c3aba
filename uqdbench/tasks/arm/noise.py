"""Noise that depends on the arm's angles."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from uqdbench.core.checks import Floats, NonNegative
from uqdbench.core.compiled import kernel
from uqdbench.tasks.arm.kinematics import gene_variance
from uqdbench.tasks.distributions import VaryingGaussian


@dataclass(frozen=True, kw_only=True)
class TwoVariance(VaryingGaussian, trusted=True):
    """sigma1 where the product of the angles 2π(x − ½) is at least 0, else sigma2."""

    sigma1: NonNegative
    sigma2: NonNegative

    lengths: ClassVar[tuple[str, ...]] = ("sigma1", "sigma2")

    def sigmas(self, solutions: Floats) -> Floats:
        return _by_sign_of_product(solutions, self.sigma1, self.sigma2)


@kernel
def _by_sign_of_product(solutions: Floats, non_negative: float, negative: float) -> Floats:
    chosen = np.empty(len(solutions))
    for row in range(len(solutions)):
        # Counting signs, since the product itself underflows on long arms.
        below = level = 0
        for gene in range(solutions.shape[1]):
            below += solutions[row, gene] < 0.5
            level += solutions[row, gene] == 0.5
        chosen[row] = negative if (below % 2 == 1) & (level == 0) else non_negative
    return chosen


@dataclass(frozen=True, kw_only=True)
class ContinuousVariance(VaryingGaussian, trusted=True):
    """sigma is eta times the variance of the angles 2π(x − ½)."""

    eta: NonNegative

    lengths: ClassVar[tuple[str, ...]] = ("eta",)

    def sigmas(self, solutions: Floats) -> Floats:
        return gene_variance(solutions, self.eta * math.tau * math.tau)

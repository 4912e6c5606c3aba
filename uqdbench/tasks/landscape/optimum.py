"""The optimum of a landscape, which is known by construction."""

from dataclasses import dataclass

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.tasks.best_known import BestKnown
from uqdbench.tasks.landscape.landscape import Landscape
from uqdbench.tasks.landscape.recklessness import RecklessFailure
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.uncertainty import Uncertainty


@dataclass(frozen=True)
class OwnersSheets(BestKnown):
    """For each cell, the point of its owner's sheet at its centre."""

    def __call__(self, spec: TaskSpec) -> Floats | None:
        landscape = spec.environment
        if not isinstance(landscape, Landscape):
            return None
        if np.min(spec.grid.bounds) < 0 or np.max(spec.grid.bounds) > 1:
            return None  # Out there, the sheets leave the box.
        if not all(_spares_the_optimum(each, landscape.genes) for each in spec.uncertainty):
            return None
        return landscape.best_solutions()


def _spares_the_optimum(uncertainty: Uncertainty, genes: int) -> bool:
    if type(noise := uncertainty.noise) is RecklessFailure:
        return noise.fitness <= 0  # The optimum never fails, and then no risk pays.
    shift = uncertainty.fixed_mean(genes)
    return shift == 0 or (shift is not None and uncertainty.location == "fitness")

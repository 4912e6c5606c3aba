"""CMA-MAE: Fontaine and Nikolaidis (2023), "Covariance Matrix Adaptation MAP-Annealing". It runs
in pyribs.

The learning rate and the rules are those of pyribs' examples, and the thresholds start at the
task's lowest fitness. It departs as `cma-me` does.

BibTeX: fontaine2023covariance, tjanaka2023pyribs
"""

import math
from dataclasses import dataclass
from typing import Any

from uqdbench.baselines.cma_me import CmaMe

from uqdbench import Floats, Fraction, sample_mean


@dataclass(kw_only=True, eq=False)
class CmaMae(CmaMe):
    """CMA-ME whose cells raise their thresholds slowly, so that a search stays to optimise."""

    learning_rate: Fraction = 0.01

    def make_scheduler(self) -> Any:
        from ribs.schedulers import Scheduler

        lowest = self.problem.fitness_bounds[0]
        soft = self.grid_archive(learning_rate=self.learning_rate, threshold_min=lowest)
        rules = {"ranker": "imp", "selection_rule": "mu", "restart_rule": "basic"}
        return Scheduler(soft, self.make_emitters(soft, rules), result_archive=self.grid_archive())

    def ask(self) -> tuple[Floats, int]:
        self.solutions, samples = super().ask()
        return self.solutions, samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        soft, lowest = self.scheduler.archive, self.problem.fitness_bounds[0]
        if soft.empty and sample_mean(fitness).max() <= lowest:
            # An emitter restarts from an elite, and none of these would pass a threshold.
            soft.add(self.solutions[:1], [math.nextafter(lowest, math.inf)], descriptors[:1, 0])
        super().tell(fitness, descriptors)

"""CMA-ME: Fontaine, Togelius, Nikolaidis and Hoover (2020), "Covariance Matrix Adaptation for the
Rapid Illumination of Behavior Space". It runs in pyribs, with improvement emitters.

Departures: a generation has 4,096 evaluations, as for the other baselines, and so the populations
are larger than the paper's. Emitters start at uniform solutions, and the task clips their genes.
"""

from dataclasses import dataclass
from typing import Any

import uqdbench
from uqdbench import Count, NonNegative


@dataclass(kw_only=True, eq=False)
class CmaMe(uqdbench.RibsAlgorithm):
    """Several CMA-ES searches, each rewarded for new cells and for improving the archive."""

    emitters: Count = 16
    #: Evaluations a generation, over all emitters.
    generation: Count = 4096
    sigma: NonNegative = 0.1

    def make_scheduler(self) -> Any:
        from ribs.schedulers import Scheduler

        archive = self.grid_archive()
        rules = {"ranker": "2imp", "selection_rule": "filter", "restart_rule": "no_improvement"}
        return Scheduler(archive, self.make_emitters(archive, rules))

    def make_emitters(self, archive: Any, rules: dict[str, Any]) -> list[Any]:
        from ribs.emitters import EvolutionStrategyEmitter

        population = max(self.generation // (self.emitters * self.samples), 8)
        return [
            EvolutionStrategyEmitter(
                archive,
                x0=start,
                sigma0=self.sigma,
                batch_size=population,
                seed=self.seed(),
                **rules,
            )
            for start in uqdbench.uniform_solutions(self.emitters, self.problem.genes, self.rng)
        ]

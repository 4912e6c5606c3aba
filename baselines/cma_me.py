"""CMA-ME: Fontaine, Togelius, Nikolaidis and Hoover (2020), "Covariance Matrix Adaptation for the
Rapid Illumination of Behavior Space". It runs in pyribs, with improvement emitters.

The ranking, selection and restart rules and the 15 emitters are those of pyribs' examples.
Departures: the emitters share a generation of 4,096 evaluations, so their populations are larger
than the 36 there. They start at uniform solutions with a sigma of ours, and the task clips genes.

BibTeX: fontaine2020covariance, tjanaka2023pyribs
"""

from dataclasses import dataclass
from typing import Any

import uqdbench
from uqdbench import Count, NonNegative, UpTo

USUAL_POPULATION, SMALLEST_POPULATION = 36, 8
MAX_COVARIANCES = 50_000_000  # pyribs holds each three times, which then takes 1.2 GB.


@dataclass(kw_only=True, eq=False)
class CmaMe(uqdbench.RibsAlgorithm):
    """Several CMA-ES searches, each rewarded for new cells and for improving the archive."""

    emitters: Count = UpTo(15)
    #: Evaluations a generation, over all emitters.
    generation: Count = UpTo(4096)
    sigma: NonNegative = 0.1

    def make_scheduler(self) -> Any:
        from ribs.schedulers import Scheduler

        archive = self.grid_archive()
        rules = {"ranker": "2imp", "selection_rule": "filter", "restart_rule": "no_improvement"}
        return Scheduler(archive, self.make_emitters(archive, rules))

    def make_emitters(self, archive: Any, rules: dict[str, Any]) -> list[Any]:
        from ribs.emitters import EvolutionStrategyEmitter

        self.scale_down(generation=self.samples * self.problem.batch_size(self.samples))
        self.scale_down(emitters=self.generation // (self.samples * USUAL_POPULATION))
        if self.emitters * self.problem.genes**2 > MAX_COVARIANCES:
            raise uqdbench.InputError(
                f"Too large for memory: emitters × genes² may be {MAX_COVARIANCES:,} at most, but "
                f"there are {self.emitters:,} emitters and {self.problem.genes:,} genes."
            )
        population = max(self.generation // (self.emitters * self.samples), SMALLEST_POPULATION)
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

"""Atlas Elites, uqdbench's own method. docs/atlas-elites.md explains it.

Two searches share the budget by what each delivers. The atlas learns smooth sheets of solutions,
along which every sample helps every cell. The breeder keeps a pool of single solutions, with
honest beliefs about each. Towards the end the pool takes in the sheets' solutions, and finds out
where they land.

BibTeX: uqdbench
"""

from dataclasses import dataclass

import numpy as np
from uqdbench.baselines.atlas_elites.atlas import Atlas
from uqdbench.baselines.atlas_elites.breeder import Breeder
from uqdbench.baselines.atlas_elites.merit import Merit
from uqdbench.baselines.atlas_elites.operators import Operators
from uqdbench.baselines.atlas_elites.pool import Pool
from uqdbench.baselines.atlas_elites.schedule import Schedule
from uqdbench.baselines.atlas_elites.surrogate import Surrogate

import uqdbench
from uqdbench import Count, Floats, Integers, NonNegative, UpTo


@dataclass(kw_only=True, eq=False)
class AtlasElites(uqdbench.Algorithm):
    """Shares each sample among neighbours, along sheets and through a model, and keeps beliefs."""

    #: The most sheets that it keeps, one for each family of solutions.
    sheets: Count = 16
    #: Leave out an elite where a neighbour would serve its cell better.
    prune: bool = True
    #: How many times the model is fitted, if the breeder gets the whole budget.
    rounds: Count = 24
    features: Count = 64
    #: The most Adam steps on the model's frequencies in a round.
    training_steps: int = UpTo(400)
    #: It steers only by a model that leaves less than this share of the descriptors unexplained.
    max_unexplained: NonNegative = 0.3

    def __post_init__(self) -> None:
        super().__post_init__()
        self.scale_down(training_steps=self.problem.budget // 100)
        self.merit = Merit(self.problem)
        self.pool = Pool(self.merit)
        self.atlas = Atlas(self.merit, self.rng, self.sheets)
        self.surrogate = Surrogate(
            self.pool, self.rng, self.rounds, self.features, self.training_steps
        )
        operators = Operators(self.pool, self.atlas, self.surrogate, self.rng, self.max_unexplained)
        self.breeder = Breeder(operators)
        self.schedule = Schedule(self.pool, self.atlas, self.rng)

    def ask(self) -> tuple[Floats, int | Integers]:
        plan = self.schedule
        self.on_a_sheet = plan.favours_the_atlas()
        with uqdbench.one_blas_thread():
            if self.on_a_sheet:
                return self.atlas.ask(plan.sheet_batch(), plan.left_for_sheets())
            return self.breeder.ask(plan.breeding_batch(), plan.progress, plan.placing())

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        with uqdbench.one_blas_thread():
            if self.on_a_sheet:
                self.atlas.tell(fitness, descriptors)
            else:
                self.breeder.tell(fitness, descriptors, self.schedule.progress)
        self.schedule.record(np.ravel(fitness), self.on_a_sheet)

    def elites(self) -> uqdbench.Elites:
        pool = self.pool
        # Without noise one sample is certainty, so nothing is reported on trust.
        if self.merit.noisy and self.atlas.sheets:
            with uqdbench.one_blas_thread():
                pool = pool.joined_by(self.atlas.everywhere())
        return pool.report(self.prune)

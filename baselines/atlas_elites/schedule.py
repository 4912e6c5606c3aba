"""Whose turn it is, the atlas's or the breeder's, and how many samples a turn may take."""

import math

import numpy as np
from uqdbench.baselines.atlas_elites.atlas import Atlas
from uqdbench.baselines.atlas_elites.pool import Pool

from uqdbench import Floats

REVIEWS, GENERATIONS = 50, 150
LEAST_SHARE = 0.02
DECISIVENESS = 10  # The odds of a turn are the ratio of the two scores, to this power.
HANDICAP = 1.7  # A young sheet has yet to spread, so it must be this much fitter than the pool.
PLACING_SHARE = 0.45
GENES_AT_ONCE = 2**22


class Schedule:
    def __init__(self, pool: Pool, atlas: Atlas, rng: np.random.Generator) -> None:
        self.pool, self.atlas, self.rng = pool, atlas, rng
        self.merit, self.budget = pool.merit, pool.merit.problem.budget
        self.largest_batch = max(GENES_AT_ONCE // self.merit.problem.genes, 64)
        self.spent = self.reviewed = 0
        #: The atlas's share of the samples, and how many it is behind that.
        self.share, self.owed = 0.5, 0.0
        #: When the sheets stop learning.
        self.end = self.budget
        self.bred_quality = self.bred = 0.0

    @property
    def progress(self) -> float:
        return min(self.spent / self.budget, 1)

    @property
    def most(self) -> int:
        """For one turn. A loop of the user's may go on past the budget."""
        left = self.budget - self.spent
        return min(self.largest_batch, left) if left > 0 else self.largest_batch

    @property
    def ended(self) -> bool:
        return self.end - self.spent < self.atlas.least_batch

    def favours_the_atlas(self) -> bool:
        return self.owed > 0 and not self.ended and self.atlas.applies

    def placing(self) -> bool:
        """Whether the sheets are done, and good enough for the pool to draw on."""
        return self.ended and self.share > 0.3 and bool(self.atlas.sheets)

    def left_for_sheets(self) -> float:
        return (self.end - self.spent) * self.share

    def sheet_batch(self) -> int:
        return min(max(self.budget // REVIEWS, 100), self.most)

    def breeding_batch(self) -> int:
        """A generation ranks and copies the whole pool, so a large or wide pool gets large ones."""
        wanted = max(self.budget // GENERATIONS, len(self.pool) // 4, self.merit.problem.genes, 64)
        return min(wanted, self.most)

    def record(self, fitness: Floats, on_a_sheet: bool) -> None:
        self.spent += len(fitness)
        self.owed += (self.share - on_a_sheet) * len(fitness)
        if not on_a_sheet:
            self.bred_quality = 0.8 * self.bred_quality + self.merit.quality(fitness).sum()
            self.bred = 0.8 * self.bred + len(fitness)
        due = self.spent - self.reviewed >= self.budget / REVIEWS
        if due and self.atlas.sheets and not self.ended:
            self.review()

    def review(self) -> None:
        self.reviewed = self.spent
        if self.atlas.costs:
            cells = self.rng.integers(self.pool.grid.size, size=256)
            theirs, ours = self.atlas.promise(), self.pool.look_up(cells).value.mean()
        else:
            theirs = self.atlas.sheets[0].gauge.hoped
            ours = HANDICAP * self.bred_quality / self.bred
        odds = math.prod([min(max(theirs, 0) / max(ours, 1e-9), 10)] * DECISIVENESS)
        self.share = float(np.clip(odds / (1 + odds), LEAST_SHARE, 1 - LEAST_SHARE))
        self.end = int(self.budget * (1 - self.placing_share()))

    def placing_share(self) -> float:
        """Less where the samples are too few to locate each elite, or to finish the sheets."""
        scatter = self.atlas.sheets[0].gauge.scatter + 0.1 * self.merit.noisy
        sheet = self.atlas.costs[0] if self.atlas.costs else self.budget
        need = 30 * scatter * self.pool.grid.size + 3 * sheet
        return PLACING_SHARE * self.budget / (self.budget + need * self.merit.noisy)

"""Several sheets, each started away from the others, and refined where it is the best."""

import functools
import math

import numpy as np
from uqdbench.baselines.atlas_elites.beliefs import Children, Estimate, chances
from uqdbench.baselines.atlas_elites.merit import Merit
from uqdbench.baselines.atlas_elites.sheet import GROWN, LEAST_PAIRS, Sheet
from uqdbench.baselines.atlas_elites.sites import Sites

from uqdbench import Floats, Integers

MOST_AXES = 16
PATIENCE = 6  # It stops planting once this many in a row have turned out to be known.


class Atlas:
    def __init__(self, merit: Merit, rng: np.random.Generator, most_sheets: int) -> None:
        self.merit, self.problem, self.rng = merit, merit.problem, rng
        self.most_sheets = most_sheets
        #: Of each solution. A spread, which a preference puts a price on, takes two.
        self.samples = 2 if self.problem.preference else 1
        self.least_batch = self.samples * LEAST_PAIRS * 5 // 2
        self.sheets: list[Sheet] = []
        #: For each sheet and site: the merit, and the squared miss in cells.
        self.merits: list[Floats] = []
        self.misses: list[Floats] = []
        #: The samples that each sheet took to grow.
        self.costs: list[int] = []
        self.repeats = self.wasted = 0

    @property
    def applies(self) -> bool:
        return self.merit.axes <= MOST_AXES and not self.merit.flat

    @functools.cached_property
    def sites(self) -> Sites:
        return Sites(self.problem.grid, self.rng)

    def ask(self, most: int, left: float) -> tuple[Floats, int]:
        self.left = left / self.samples
        self.turn, interest = len(self.sheets) - 1, np.ones(len(self.sites))
        if not self.sheets or (self.sheets[-1].grown and self.affords_another()):
            self.current, self.turn = self.planted(), len(self.sheets)
        else:
            if self.sheets[-1].grown:
                self.turn, interest = self.most_deserving()
            self.current = self.sheets[self.turn]
        return self.current.ask(interest, most // self.samples), self.samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        tally = self.merit.tally(fitness, descriptors, np.full(len(fitness), self.samples))
        outcomes, _ = self.merit.observe(tally, tally.squares)
        sheet, turn = self.current, slice(self.turn, self.turn + 1)
        was_rooted, was_grown = sheet.rooted, sheet.grown
        used = sheet.spent / (sheet.spent + self.left + 1)
        sheet.tell(outcomes[:, 0], self.sites.scaled(outcomes[:, 1:]), (GROWN + 2) * used * used)
        self.sheets[turn] = [sheet]
        self.merits[turn], self.misses[turn] = [sheet.merit_map()], [sheet.miss_map()]
        if sheet.rooted and not was_rooted and self.drops_as_known(sheet):
            return
        if sheet.grown and not was_grown:
            self.costs.append(sheet.spent)

    def affords_another(self) -> bool:
        """Enough must be left to refine them all."""
        needed = sum(self.costs) / len(self.costs) * (1 + 1.2 * len(self.sheets))
        hopeful = self.repeats < PATIENCE and len(self.sheets) < self.most_sheets
        return hopeful and self.left > max(needed, 2 * self.wasted)

    def planted(self) -> Sheet:
        """It starts from the middle of the box, pushed away from each sheet that is known."""
        middle = np.full(self.problem.genes, 0.5)
        start = middle + 0.01 * self.rng.standard_normal(len(middle))
        shunned = []
        for sheet in self.sheets:
            way = sheet.way_from(middle)
            start -= min(0.3 + 0.2 * sheet.repeats, 1) * way
            shunned.append(way / (math.sqrt((way**2).sum()) + 1e-12))
        return Sheet(self.sites, np.clip(start, 0, 1), shunned, self.rng)

    def drops_as_known(self, youngest: Sheet) -> bool:
        twin = next((each for each in self.sheets[:-1] if youngest.lies_on(each)), None)
        self.repeats = self.repeats + 1 if twin else 0
        if twin:
            twin.repeats += 1
            self.wasted += youngest.spent
            del self.sheets[-1], self.merits[-1], self.misses[-1]
        return twin is not None

    def most_deserving(self) -> tuple[int, Floats]:
        """A sheet is due samples at the sites where it leads, or as a young one may yet lead."""
        hopes = np.array(self.merits) * [[1 + 5 / each.stage] for each in self.sheets]
        lead = hopes / hopes.max(axis=0)
        for _ in range(4):
            lead *= lead
        due = (lead.mean(axis=1) + 0.02) / [each.spent for each in self.sheets]
        turn = int(due.argmax())
        return turn, lead[turn] + 0.02

    def promise(self) -> float:
        """Its mean value to a cell, if the pool can mend two thirds of each miss."""
        doubt = np.concatenate(self.misses) / 9
        centres = np.zeros((len(doubt), self.merit.axes))
        chance = chances(centres, doubt, centres - 0.5, centres + 0.5, np.ones(self.merit.axes))
        return float((self.merits * chance.reshape(len(self.sheets), -1)).max(axis=0).mean())

    def best_merit(self, descriptors: Floats) -> Floats:
        return np.max(self.merits, axis=0).take(self.sites.nearest(descriptors))

    def solutions(self, sheets: Integers, descriptors: Floats) -> Floats:
        features = self.sites.features_at(self.sites.scaled(descriptors))
        solutions = np.empty((len(sheets), self.problem.genes))
        for each in np.unique(sheets):
            solutions[sheets == each] = self.sheets[each].at(features[sheets == each])
        return solutions

    def children(self, descriptors: Floats) -> Children:
        """The solution of the best sheet for each descriptor."""
        sites = self.sites.nearest(descriptors)
        merits, misses = np.array(self.merits), np.array(self.misses)
        best = merits[:, sites].argmax(axis=0)
        outcome = np.column_stack([merits[best, sites], descriptors])
        if not (youngest := self.sheets[-1]).rooted:
            place = self.sites.middle + self.sites.span * youngest.origin
            outcome[best == len(self.sheets) - 1, 1:] = place
        doubt = np.column_stack([(0.05 * outcome[:, 0]) ** 2, misses[best, sites]])
        gauges = [each.gauge for each in self.sheets]
        noise = np.array([[2 * each.noise * each.noise, each.scatter] for each in gauges])
        solutions = self.solutions(best, descriptors)
        return Children(solutions, Estimate(outcome, doubt), noise[best], best)

    def everywhere(self) -> Children:
        """Only where the best sheet has been tried: a hurried one may never have bent at all."""
        best, tried = np.argmax(self.merits, axis=0), np.array([each.tried for each in self.sheets])
        return self.children(self.sites.centres[tried[best, np.arange(len(best))] > 0])

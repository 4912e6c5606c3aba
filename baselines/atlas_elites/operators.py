"""The ways of making children. Each says what it expects of them, too."""

from collections.abc import Callable

import numpy as np
from uqdbench.baselines.atlas_elites.atlas import Atlas
from uqdbench.baselines.atlas_elites.beliefs import Children, Estimate, rows_of
from uqdbench.baselines.atlas_elites.merit import UNKNOWN
from uqdbench.baselines.atlas_elites.pool import Answers, Pool
from uqdbench.baselines.atlas_elites.surrogate import Surrogate

import uqdbench
from uqdbench import Floats, Integers

MUTATIONS = {"tiny": 0.005, "small": 0.02, "large": 0.07}
BLIND = ("fresh", *MUTATIONS, "reset", "cross", "line", "near", "blend")
OPERATORS = (*BLIND, "steer", "sheet", "slide")

#: A parent wins a tournament of this size. With 0, it is the elite that serves a random cell, which
#: favours those at the edge of the unknown.
PICKS = (1, 4, 32, 0)

LONGEST_CLIMB, STEERED_TOURNAMENT = 0.3, 3


class Operators:
    def __init__(
        self,
        pool: Pool,
        atlas: Atlas,
        surrogate: Surrogate,
        rng: np.random.Generator,
        max_unexplained: float,
    ) -> None:
        self.pool, self.atlas, self.surrogate, self.rng = pool, atlas, surrogate, rng
        self.genes, self.grid = pool.merit.problem.genes, pool.grid
        self.max_unexplained = max_unexplained

    def available(self, placing: bool) -> tuple[str, ...]:
        steering = ("steer",) * (self.surrogate.unexplained < self.max_unexplained)
        return BLIND + steering + ("sheet", "slide") * placing

    def make(self, name: str, picks: Integers) -> Children:
        """A child for each entry of `picks`, which says how its parents are chosen."""
        if name in MUTATIONS:
            parents, genes = self.parents(picks)
            sigma = MUTATIONS[name]
            return self.like(parents, uqdbench.gaussian_mutation(genes, self.rng, sigma=sigma))
        operator: Callable[[Integers], Children] = getattr(self, name)
        return operator(picks)

    def fresh(self, picks: Integers) -> Children:
        """Uniform in the whole box, or in a smaller one about its middle."""
        count = len(picks)
        width = np.minimum(0.1 + 1.5 * self.rng.random((count, 1)), 1)
        solutions = 0.5 + width * (self.rng.random((count, self.genes)) - 0.5)
        middle = np.r_[0, np.mean(self.grid.bounds, axis=1)]
        guess = Estimate(np.tile(middle, (count, 1)), np.zeros((count, 2)))
        return Children(solutions, guess, np.zeros((count, 2)), np.zeros(count, np.int64))

    def reset(self, picks: Integers) -> Children:
        """About two genes are drawn anew."""
        parents, genes = self.parents(picks)
        chosen = self.rng.random(genes.shape) < 1 / self.genes
        chosen[np.arange(len(picks)), self.rng.integers(self.genes, size=len(picks))] = True
        return self.like(parents, np.where(chosen, self.rng.random(genes.shape), genes))

    def cross(self, picks: Integers) -> Children:
        """A run of up to half the genes comes from a mate."""
        (parents, genes), (_, mates) = self.parents(picks), self.parents(picks)
        start, length = self.genes * self.rng.random((2, len(picks), 1))
        chosen = (np.arange(self.genes) - start.astype(np.int64)) % self.genes <= length / 2
        return self.like(parents, np.where(chosen, mates, genes))

    def line(self, picks: Integers) -> Children:
        (parents, genes), (_, mates) = self.parents(picks), self.parents(picks)
        return self.like(parents, self.iso_line(genes, mates, 0.2))

    def near(self, picks: Integers) -> Children:
        """Along the line to an elite of a nearby cell."""
        parents, genes = self.parents(picks)
        mates = self.genes_of(self.around(self.pool.places[parents], 1, 3))
        return self.like(parents, self.iso_line(genes, mates, 0.5))

    def blend(self, picks: Integers) -> Children:
        """The mean of four neighbours, in which their separate flaws cancel."""
        parents, genes = self.parents(picks)
        for _ in range(3):
            genes += self.genes_of(self.around(self.pool.places[parents], 0.7, 2))
        blends = uqdbench.gaussian_mutation(genes / 4, self.rng, sigma=MUTATIONS["tiny"])
        return self.like(parents, blends)

    def steer(self, picks: Integers) -> Children:
        """A good elite from nearby, moved on the model into a cell that is empty or in doubt."""
        pool, count = self.pool, len(picks)
        centres, filled = self.targets(count, self.unsettled)
        rivals = np.array([self.around(centres, 0.2, 6) for _ in range(STEERED_TOURNAMENT)])
        believed = pool.standing.belief.outcome
        parents = rivals[believed[rivals, 0].argmax(axis=0), np.arange(count)]
        start = uqdbench.gaussian_mutation(self.genes_of(parents), self.rng, sigma=0.003)
        # Aim off by the model's error at the parent, and keep clear of the cell's edges.
        aim = centres + pool.members.modelled[parents, 1:] - believed[parents, 1:]
        margin = 3 * np.sqrt(pool.model_doubt[1]) * pool.spacing
        room = np.maximum(0.4995 * self.grid.cell_widths - margin, 0)
        climb = 0.005 + LONGEST_CLIMB * self.rng.random(count) ** 2 * self.rng.random(count)
        steered = uqdbench.steer(self.surrogate.model, start, aim - room, aim + room, climb, filled)
        children = self.like(parents, steered)
        children.guess.doubt[:] = UNKNOWN
        return children

    def sheet(self, picks: Integers) -> Children:
        """The best sheet's solution for a cell that has less than the atlas promises."""
        centres, _ = self.targets(len(picks), self.short_of_the_atlas)
        jitter = 0.15 * self.pool.spacing * self.rng.standard_normal(centres.shape)
        children = self.atlas.children(centres + jitter)
        children.guess.doubt[:] /= 2  # The operator's record adds whatever is missing.
        return children

    def slide(self, picks: Integers) -> Children:
        """An elite whose place is known, moved along its sheet to the centre of such a cell."""
        centres, _ = self.targets(len(picks), self.short_of_the_atlas)
        parents = self.around(centres, 0, 1)
        sheets, places = self.pool.members.born.sheet[parents], self.pool.places[parents]
        way = self.atlas.solutions(sheets, centres) - self.atlas.solutions(sheets, places)
        children = self.like(parents, self.genes_of(parents) + way)
        children.guess.outcome[:, 1:] += centres - places
        return children

    def like(self, parents: Integers, solutions: Floats) -> Children:
        standing, sheets = self.pool.standing, self.pool.members.born.sheet
        guess = rows_of(standing.unmodelled, parents)
        return Children(np.clip(solutions, 0, 1), guess, standing.noise[parents], sheets[parents])

    def iso_line(self, genes: Floats, mates: Floats, sigma: float) -> Floats:
        tiny = MUTATIONS["tiny"]
        return uqdbench.iso_line_dd(genes, mates, self.rng, iso_sigma=tiny, line_sigma=sigma)

    def genes_of(self, members: Integers) -> Floats:
        return self.pool.members.born.solutions.take(members, axis=0)

    def parents(self, picks: Integers) -> tuple[Integers, Floats]:
        pool, parents = self.pool, np.empty(len(picks), np.int64)
        for pick, size in enumerate(PICKS):
            rows = np.flatnonzero(picks == pick)
            if size:
                drawn = pool.elites[self.rng.integers(len(pool.elites), size=(len(rows), size))]
                winners = pool.standing.value[drawn].argmax(axis=1)
                parents[rows] = drawn[np.arange(len(rows)), winners]
            elif len(rows):
                cells = self.rng.integers(self.grid.size, size=len(rows))
                parents[rows] = pool.look_up(cells).member
        return parents, self.genes_of(parents)

    def around(self, places: Floats, least: float, most: float) -> Integers:
        """An elite near each place, after a random step of between so many cells."""
        step = least + (most - least) * self.rng.random((len(places), 1)) ** 2
        strayed = places / self.pool.spacing + step * self.rng.standard_normal(places.shape)
        return self.pool.nearest(strayed)

    def targets(
        self, count: int, need: Callable[[Integers, Answers], Floats]
    ) -> tuple[Floats, Floats]:
        """The centres of cells drawn by their need, and whether each is filled."""
        size = self.grid.size
        cells = np.arange(size) if size <= 4 * count else self.rng.integers(size, size=4 * count)
        answers = self.pool.look_up(cells)
        odds = np.cumsum(need(cells, answers) + 1e-12)
        drawn = np.searchsorted(odds / odds[-1], (np.arange(count) + self.rng.random()) / count)
        return self.grid.centres_of(cells[drawn]), (answers.distance[drawn] == 0) * 1.0

    def unsettled(self, cells: Integers, answers: Answers) -> Floats:
        in_doubt = 1.1 - self.pool.standing.chance[answers.member]
        return np.where(answers.distance == 0, in_doubt, 1 / np.maximum(answers.distance, 1) ** 2)

    def short_of_the_atlas(self, cells: Integers, answers: Answers) -> Floats:
        promised = self.atlas.best_merit(self.grid.centres_of(cells))
        return np.square(np.maximum(promised - answers.value, 0) + 0.02 * promised)

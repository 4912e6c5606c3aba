"""A generation of the pool: more samples where they may change an elite, and children."""

import numpy as np
from uqdbench.baselines.atlas_elites.beliefs import Estimate, joined, rows_of
from uqdbench.baselines.atlas_elites.merit import UNKNOWN
from uqdbench.baselines.atlas_elites.operators import OPERATORS, PICKS, Operators
from uqdbench.baselines.atlas_elites.pool import Members
from uqdbench.baselines.atlas_elites.records import Errors, Gains

from uqdbench import Floats, Integers

QUESTIONED_SHARE = 0.35  # At most, until the last part of the budget, over which it rises to all.
LAST_PART = 0.2
LEAST_GAIN = 1e-5


class Breeder:
    def __init__(self, operators: Operators) -> None:
        self.operators, self.rng = operators, operators.rng
        self.pool, self.merit, self.surrogate = (
            operators.pool,
            operators.pool.merit,
            operators.surrogate,
        )
        self.gains = Gains(len(OPERATORS)), Gains(len(PICKS))
        self.errors = Errors(self.merit, len(OPERATORS))

    def ask(self, size: int, progress: float, placing: bool) -> tuple[Floats, Integers]:
        self.placing = placing
        self.questioned, more = self.question(size, progress)
        self.makers, first = self.plan(size - int(more.sum()), needed=not len(more))
        operators, picks = self.makers.T
        made = [
            self.operators.make(OPERATORS[each], picks[operators == each])
            for each in np.unique(operators)
        ]
        self.children = joined(made or [self.operators.fresh(picks)])
        self.solutions, self.samples = self.children.solutions, np.concatenate([first, more])
        if len(more):
            self.solutions = np.vstack([self.solutions, self.operators.genes_of(self.questioned)])
        return self.solutions, self.samples

    def question(self, size: int, progress: float) -> tuple[Integers, Integers]:
        """The members whose next samples should gain more than a child's, and how many each."""
        if not (self.merit.noisy and len(self.pool)):
            return np.empty(0, np.int64), np.empty(0, np.int64)
        more, gain = self.imagine(max(size // 8, 2))
        patience = min((1 - progress) / LAST_PART, 1)
        rows = np.flatnonzero(gain > patience * self.gains[0].rate + LEAST_GAIN)
        rows = rows[np.argsort(-gain[rows], kind="stable")]
        rows = rows[np.cumsum(more[rows]) <= size * (1 - (1 - QUESTIONED_SHARE) * patience)]
        return rows, more[rows]

    def imagine(self, most: int) -> tuple[Integers, Floats]:
        """Enough samples to halve each member's doubt, and their gain in two imagined outcomes."""
        pool, tally = self.pool, self.pool.members.tally
        outcome, doubt = pool.standing.belief
        noise = self.merit.observe(tally, pool.standing.noise)[1] * tally.samples[:, None]
        halving = np.where(doubt > 0, noise / (doubt + 1e-100), UNKNOWN)
        more = np.clip(np.minimum(*halving.T), 2, most).astype(np.int64)
        after = doubt * noise / (noise + more[:, None] * doubt + 1e-300)
        deviation = np.sqrt(np.maximum(doubt - after, 0))
        shift = np.hstack([deviation[:, :1], deviation[:, 1:] * pool.spacing])
        shift *= self.rng.standard_normal(shift.shape)
        gain = np.zeros(len(pool))
        for imagined in (outcome + shift, outcome - shift):
            cells, _, value = pool.valued(Estimate(imagined, after))
            held = pool.holders(cells)[1]
            # An empty cell is served by a neighbour, about half as well.
            gain += np.maximum(value - np.where(held > 0, held, pool.standing.value / 2), 0)
        return more, gain / (2 * more)

    def plan(self, room: int, needed: bool) -> tuple[Integers, Integers]:
        """Each child's operator and way of picking parents, and its first samples."""
        names = self.operators.available(self.placing) if len(self.pool) else OPERATORS[:1]
        each = min(self.first_samples("steer" in names), max(room, 1 if needed else 2))
        shares = self.gains[0].shares(np.isin(OPERATORS, names) * 1.0)
        operators = np.sort(self.rng.choice(len(OPERATORS), room // each, p=shares))
        shares = self.gains[1].shares(np.ones(len(PICKS)))
        picks = self.rng.choice(len(PICKS), len(operators), p=shares)
        samples = np.full(len(operators), each)
        if each == 1 and room > 16:
            # Noise may yet turn up, so a few children get the samples of a few others.
            operators, picks, samples = (a[: -(room // 17)] for a in (operators, picks, samples))
            samples[: 16 * (room // 17) : 16] = 2
        return np.column_stack([operators, picks]), samples

    def first_samples(self, steering: bool) -> int:
        problem = self.merit.problem
        if len(self.pool) and not (self.merit.noisy or problem.preference):
            return 1
        # A model pools them anyway, and fewer children cost less time to steer and to fit.
        affordable = problem.budget // (self.surrogate.rounds * max(problem.grid.size, 2048))
        return min(max(affordable, 2), 32) if steering and not self.placing else 2

    def tell(self, fitness: Floats, descriptors: Floats, progress: float) -> None:
        pool, merit, was_noisy = self.pool, self.merit, self.merit.noisy
        tally = merit.tally(fitness, descriptors, self.samples)
        noise = tally.noise()
        if (tally.samples > 1).any():
            noise[tally.samples == 1] = usual = noise[tally.samples > 1].mean(axis=0)
            if len(pool) and not was_noisy:
                pool.members.born.noise[:] = usual
        own = Estimate(*merit.observe(tally, noise))

        new, old = np.split(np.arange(len(noise)), [len(self.makers)])
        born = self.errors.corrected(
            self.children, self.makers[:, 0], rows_of(own, new), noise[new]
        )
        modelled = self.surrogate.test(born.solutions, rows_of(own, new), self.samples[new])
        newcomers = Members(born, rows_of(tally, new), modelled, self.makers)
        if len(old):
            pool.add_samples(self.questioned, rows_of(tally, old))
        makers, gains = self.admit(newcomers)
        for column, record in enumerate(self.gains):
            record.record(self.makers[:, column], self.samples[new], makers[:, column], gains)
        if not self.placing:
            self.surrogate.learn(self.solutions, own.outcome, self.samples, progress)

    def admit(self, newcomers: Members) -> tuple[Integers, Floats]:
        """A cell's gain is due to its new elite. A loss is due to the old one, which was lucky."""
        pool = self.pool
        if not len(pool):
            pool.admit(newcomers)
            return pool.members.makers[pool.elites], pool.standing.value[pool.elites]
        columns = pool.standing.cell, pool.standing.value, pool.members.makers
        cells, values, makers = (each[pool.elites] for each in columns)
        pool.admit(newcomers)
        holders, held = pool.holders(cells)
        gains = pool.standing.value.copy()
        gains[holders[held > 0]] = np.maximum(held - values, 0)[held > 0]
        return (
            np.vstack([pool.members.makers[pool.elites], makers]),
            np.concatenate([gains[pool.elites], np.minimum(held - values, 0)]),
        )

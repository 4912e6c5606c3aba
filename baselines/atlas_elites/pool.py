"""The solutions that are kept, a few for each cell, and ranked by what they would deliver there."""

import copy
import functools
from typing import NamedTuple, Self

import numpy as np
from scipy.spatial import KDTree
from uqdbench.baselines.atlas_elites.beliefs import (
    Children,
    Estimate,
    chances,
    joined,
    rows_of,
    weighed,
    with_guess,
)
from uqdbench.baselines.atlas_elites.merit import UNKNOWN, Merit, Tally

import uqdbench
from uqdbench import Floats, Integers

DEPTH = 3
NOISE_PRIOR = 2.0  # A child's expected noise counts as this many samples.
RIVALS = 24  # The neighbours that an elite is compared with, when pruning.
INSIDE = 0.38  # The mean distance from a point to the centre of its cell.


class Members(NamedTuple):
    born: Children
    tally: Tally
    #: The surrogate's outcome.
    modelled: Floats
    #: The operator and the way of picking parents that made each.
    makers: Integers


class Standing(NamedTuple):
    noise: Floats
    #: By its samples and its guess. Its children inherit this, so that the model counts only once.
    unmodelled: Estimate
    belief: Estimate
    cell: Integers
    chance: Floats
    value: Floats


class Answers(NamedTuple):
    """For each cell looked up: the member that serves it, how well, and from how far."""

    member: Integers
    value: Floats
    distance: Floats


class Pool:
    """Its members are in the order of their cells, and within a cell the elite comes first."""

    members: Members
    standing: Standing

    def __init__(self, merit: Merit) -> None:
        self.merit, self.grid, self.spacing = merit, merit.problem.grid, merit.spacing
        self.elites: Integers = np.empty(0, np.int64)
        self.model_doubt = np.full(2, UNKNOWN)

    def __len__(self) -> int:
        return len(self.members.makers) if len(self.elites) else 0

    @property
    def places(self) -> Floats:
        return self.standing.belief.outcome[:, 1:]

    def admit(self, newcomers: Members) -> None:
        self.members = joined([self.members, newcomers]) if len(self) else newcomers
        self.rank()

    def add_samples(self, rows: Integers, tally: Tally) -> None:
        merged = self.merit.merged(rows_of(self.members.tally, rows), tally)
        for column, values in zip(self.members.tally, merged, strict=True):
            column[rows] = values

    def judge(self, members: Members) -> Standing:
        born, tally = members.born, members.tally
        weight = NOISE_PRIOR + np.maximum(tally.samples - 1, 0)
        noise = (NOISE_PRIOR * born.noise + tally.squares) / weight[:, None]
        own = Estimate(*self.merit.observe(tally, noise))
        model_doubt = np.tile(self.model_doubt, (len(noise), 1))
        untried = np.flatnonzero(tally.samples == 0)
        own.doubt[untried] = model_doubt[untried] = UNKNOWN
        unmodelled = with_guess(own, born.guess, self.merit.scales)
        belief = weighed(unmodelled, Estimate(members.modelled, model_doubt))
        return Standing(noise, unmodelled, belief, *self.valued(belief))

    def valued(self, belief: Estimate) -> tuple[Integers, Floats, Floats]:
        """The cell of each, the share of its worth that it delivers there, and that value."""
        places = np.ascontiguousarray(belief.outcome[:, 1:])
        cells = self.grid.locate(places)
        chance = chances(places, belief.doubt[:, 1].copy(), *self.grid.boxes(cells), self.spacing)
        return cells, chance, chance * self.merit.worth(belief.outcome[:, 0])

    def rank(self) -> None:
        standing = self.judge(self.members)
        order = np.lexsort((-standing.value, standing.cell))
        starts = np.flatnonzero(np.diff(standing.cell[order], prepend=-1))
        ranks = np.arange(len(order)) - np.repeat(starts, np.diff(starts, append=len(order)))
        kept = ranks < (DEPTH if self.merit.noisy else 1)
        self.members = rows_of(self.members, order[kept])
        self.standing = rows_of(standing, order[kept])
        self.elites = np.flatnonzero(ranks[kept] == 0)
        vars(self).pop("tree", None)

    @functools.cached_property
    def tree(self) -> KDTree:
        places = self.places[self.elites] / self.spacing
        return KDTree(places, balanced_tree=False, compact_nodes=False)

    def nearest(self, places: Floats) -> Integers:
        """The elite nearest to each place, which is given in cells."""
        return self.elites.take(self.tree.query(places)[1])

    def holders(self, cells: Integers) -> tuple[Integers, Floats]:
        """The elite of each cell and its value, which is 0 if the cell is empty."""
        first = np.minimum(np.searchsorted(self.standing.cell, cells), len(self) - 1)
        return first, self.standing.value[first] * (self.standing.cell[first] == cells)

    def from_afar(self, members: Integers, distances: Floats) -> Floats:
        """What members deliver to cells that are not their own."""
        outcome, doubt = self.standing.belief
        reach = np.sqrt(distances**2 + self.merit.axes * doubt[members, 1])
        return self.merit.worth(outcome[members, 0]) / (1 + np.maximum(reach - INSIDE, 0))

    def look_up(self, cells: Integers) -> Answers:
        (members, values), distances = self.holders(cells), np.zeros(len(cells))
        empty = np.flatnonzero(values == 0)
        centres = self.grid.centres_of(cells[empty]) / self.spacing
        distances[empty], nearest = self.tree.query(centres)
        members[empty] = self.elites[nearest]
        values[empty] = self.from_afar(members[empty], distances[empty])
        return Answers(members, values, distances)

    def joined_by(self, untried: Children) -> Self:
        """A copy that also holds solutions without any sample."""
        count, blank = len(untried.solutions), np.zeros(untried.guess.outcome.shape)
        tally = Tally(np.zeros(count, np.int64), blank, np.zeros((count, 2)))
        pool = copy.copy(self)
        pool.admit(Members(untried, tally, blank, np.zeros((count, 2), np.int64)))
        return pool

    def unrivalled(self) -> Integers:
        """The elites that serve their cells at least as well as any neighbour would."""
        elites, values = self.elites, self.standing.value[self.elites]
        centres = self.grid.centres_of(self.standing.cell[elites]) / self.spacing
        distances, others = self.tree.query(centres, list(range(1, min(RIVALS, len(elites)) + 1)))
        offers = self.from_afar(elites[others], np.maximum(distances, 0.5))
        offers[elites[others] == elites[:, None]] = 0
        return elites.compress((offers.max(axis=1) <= values) | (values == values.max()))

    def report(self, prune: bool) -> uqdbench.Elites:
        merit = self.merit
        if not len(self):
            genes = merit.problem.genes
            return uqdbench.Elites(np.empty((0, genes)), np.empty(0), np.empty((0, merit.axes)))
        chosen = self.unrivalled() if prune else self.elites
        tally, believed = rows_of(self.members.tally, chosen), self.standing.belief.outcome[chosen]
        fitness = tally.mean[:, 0]
        # A merit with a price in it says nothing of the fitness, so then the samples speak alone.
        shrunk = (tally.samples == 0) | (not merit.price)
        fitness = fitness + shrunk * merit.span * (believed[:, 0] - merit.quality(fitness))
        return uqdbench.Elites(self.members.born.solutions[chosen], fitness, believed[:, 1:])

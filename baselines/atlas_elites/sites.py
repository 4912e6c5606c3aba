"""The places in descriptor space at which sheets are sampled, and smooth functions over them."""

import numpy as np
from scipy.spatial import KDTree

import uqdbench
from uqdbench import Floats, Integers

MOST_SITES, NEIGHBOURS, BUMPS = 1024, 48, 61
OVERLAP = 2.5  # A bump's radius over the distance to the nearest of those before it.


class Sites:
    """Up to 1,024 cell centres, in units that make the descriptor's bounds −½ and ½."""

    def __init__(self, grid: uqdbench.Cells, rng: np.random.Generator) -> None:
        low, high = np.transpose(grid.bounds)
        self.middle, self.span = (low + high) / 2, high - low
        self.cells_across = self.span / grid.spacing
        cells = np.sort(rng.choice(grid.size, min(grid.size, MOST_SITES), replace=False))
        self.centres = grid.centres_of(cells)
        self.places = self.scaled(self.centres)
        self.tree = KDTree(self.places)
        ranks = list(range(1, min(NEIGHBOURS, len(cells)) + 1))
        self.neighbours = self.tree.query(self.places, ranks)[1]
        self.knots, self.gaps = self.spread_out(min(BUMPS, len(cells) - 1))
        self.features = self.features_at(self.places)

    def __len__(self) -> int:
        return len(self.places)

    def scaled(self, descriptors: Floats) -> Floats:
        places: Floats = (descriptors - self.middle) / self.span
        return places

    def nearest(self, descriptors: Floats) -> Integers:
        return np.asarray(self.tree.query(self.scaled(descriptors))[1])

    def spread_out(self, count: int) -> tuple[Floats, Floats]:
        """Each knot is the site farthest from those before it, so the bumps get ever narrower."""
        squares = (self.places**2).sum(axis=1)
        knots, gaps = np.empty(count, np.int64), np.empty(count)
        for each in range(count):
            knots[each] = knot = squares.argmax()
            gaps[each] = np.sqrt(squares[knot])
            squares = np.minimum(squares, ((self.places - self.places[knot]) ** 2).sum(axis=1))
        return self.places[knots], gaps

    def features_at(self, places: Floats) -> Floats:
        """A constant, the place itself, and the bumps, of which the narrow ones are low."""
        bumps = _bumps(places, self.knots, self.gaps)
        return np.column_stack([np.ones(len(places)), places, bumps])

    def prior(self, origin: Floats, level: float, slope: float, bump: float) -> Floats:
        """The precision of the weights, from their deviations. The level is that at `origin`."""
        deviations = np.repeat([np.inf, slope, bump], [1, len(origin), len(self.knots)])
        at_origin = np.r_[1, origin, np.zeros(len(self.knots))] / level
        return np.diag(1 / deviations**2) + np.outer(at_origin, at_origin)


class Map:
    """A quantity that varies over the sites, from samples that fade."""

    def __init__(self, sites: Sites) -> None:
        self.sites = sites
        self.sums, self.counts = np.zeros((2, len(sites)))

    def add(self, keep: float, visited: Integers, values: Floats) -> None:
        self.sums = keep * self.sums + np.bincount(visited, values, len(self.sites))
        self.counts = keep * self.counts + np.bincount(visited, minlength=len(self.sites))

    def smoothed(self, enough: float, usual: float) -> Floats:
        """At each site, the mean over as few of the nearest sites as hold enough samples."""
        return _smoothed(self.sites.neighbours, self.sums, self.counts, enough, usual)


@uqdbench.kernel
def _bumps(places: Floats, knots: Floats, gaps: Floats) -> Floats:
    bumps = np.empty((len(places), len(knots)))
    for row in range(len(places)):
        for knot in range(len(knots)):
            square = 0.0
            for axis in range(places.shape[1]):
                square += (places[row, axis] - knots[knot, axis]) ** 2
            bumps[row, knot] = gaps[knot] * max(1 - square / (OVERLAP * gaps[knot]) ** 2, 0.0) ** 3
    return bumps


@uqdbench.kernel
def _smoothed(
    neighbours: Integers, sums: Floats, counts: Floats, enough: float, usual: float
) -> Floats:
    means = np.empty(len(sums))
    for site in range(len(sums)):
        total = count = 0.0
        for other in neighbours[site]:
            total, count = total + sums[other], count + counts[other]
            if count >= enough:
                break
        lacking = 0.25 * max(enough - count, 0.0)
        means[site] = (total + lacking * usual) / (count + lacking)
    return means

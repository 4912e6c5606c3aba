"""A sheet: one smooth map from descriptors to solutions, which every sample on it improves.

It starts as a single solution, and climbs until it has taken root on one hill. Then it spreads over
the descriptor space. Its `age` is the information that it has gathered, in units that would locate
one solution to within a nudge. So it takes as many samples as the noise demands.
"""

import math

import numpy as np
from numpy.linalg import solve
from uqdbench.baselines.atlas_elites.gauge import Gauge
from uqdbench.baselines.atlas_elites.sites import Map, Sites

from uqdbench import Floats

FREE, ROOTED, GROWN = 3, 8, 24  # Stages, in age.
LEAST_PAIRS = 4


def tamed(values: Floats, limit: float = 3) -> Floats:
    """Values about 0, with those past `limit` times the mean size cut back."""
    most = limit * np.abs(values).mean(axis=0)
    return np.clip(values, -most, most)


class Sheet:
    def __init__(
        self, sites: Sites, start: Floats, shunned: list[Floats], rng: np.random.Generator
    ) -> None:
        """While young, it does not move in the `shunned` directions."""
        self.sites, self.shunned, self.rng = sites, shunned, rng
        features, self.axes, self.genes = sites.features.shape[1], len(sites.span), len(start)
        self.weights = np.zeros((features, self.genes))
        self.weights[0] = start
        self.gauge = Gauge(self.genes)
        self.age = self.stage = 0.0
        self.spent = self.updates = 0
        #: How many later sheets have turned out to be this one again.
        self.repeats = 0
        self.pairs = max(self.genes, 16)
        self.origin = np.zeros(self.axes)
        #: What is known of the weights, for the merit and for the aim, as precisions.
        self.climbed, self.aimed = np.zeros((2, features, features))
        #: Their ratio is the descriptor's derivative by the genes.
        self.slopes, self.leverage = np.zeros((self.axes, self.genes)), 0.0
        self.merits, self.misses = Map(sites), Map(sites)
        #: Its reach when it was last sampled.
        self.tried = np.zeros(len(sites))

    @property
    def rooted(self) -> bool:
        return self.stage >= ROOTED

    @property
    def grown(self) -> bool:
        return self.stage >= GROWN

    def at(self, features: Floats) -> Floats:
        return np.clip(features @ self.weights[: features.shape[1]], 0, 1)

    def reach(self) -> Floats:
        """1 at the sites that it has spread to, and else 0."""
        distances = np.sqrt(((self.sites.places - self.origin) ** 2).sum(axis=1))
        share = self.rooted * (0.15 + (self.stage - ROOTED) / (GROWN - ROOTED))
        return np.where(distances <= distances.min() + share * distances.max(), 1.0, 0.0)

    def ask(self, interest: Floats, most: int) -> Floats:
        """Pairs of opposite nudges about its points, and a quarter of those points twice."""
        pairs = max(min(self.pairs, most * 2 // 5), LEAST_PAIRS)
        self.tried = self.reach()
        if self.rooted:
            odds = np.cumsum(interest * self.tried)
            self.visited = np.searchsorted(odds, odds[-1] * self.rng.random(pairs), "right")
            self.features = self.sites.features[self.visited]
        else:
            self.features = np.ones((pairs, 1))
        points = self.at(self.features)
        self.nudges = self.gauge.sigma * self.rng.standard_normal(points.shape)
        checked = points[: pairs // 4]
        return np.vstack([points + self.nudges, points - self.nudges, checked, checked]).clip(0, 1)

    def tell(self, merits: Floats, places: Floats, hurry: float) -> None:
        """`hurry` is the least stage that it must reach, if it is to spread within the budget."""
        gauge, pairs, checks = self.gauge, len(self.nudges), len(self.nudges) // 4
        middle = np.median(merits)
        outcomes = np.column_stack([middle + tamed(merits - middle, 6), places])
        up, down, first, second = np.split(outcomes, np.cumsum([pairs, pairs, checks]))
        changes, nudged = tamed((up - down) / 2), (up[:, 0] + down[:, 0]) / 2
        plain = (first + second) / 2
        aims = self.sites.places[self.visited[:checks]] if self.rooted else self.origin
        # The product of two independent misses leaves the noise out.
        one, two = np.split(tamed(np.vstack([aims - first[:, 1:], aims - second[:, 1:]]), 4), 2)
        misses, scatters = self.in_cells(one * two), self.in_cells((one - two) ** 2 / 2)
        drops = plain[:, 0] - (nudged[:checks] if self.rooted else nudged.mean())

        # It remembers about the last third of its life, since it has moved.
        memory = 2 + max(self.age - 10, 0) / 3
        keep = memory / (memory + min(pairs * gauge.pace or 0.2, self.stride))
        lasting = (1 + keep) / 2 if self.rooted else keep
        gauge.read(keep, changes[:, 0], nudged, drops, scatters, misses)
        pace = min(gauge.pace, self.stride / pairs)
        self.slopes = lasting * self.slopes + changes[:, 1:].T @ self.nudges
        self.leverage = lasting * self.leverage + pairs * gauge.sigma * gauge.sigma
        uphill = (self.features.T * changes[:, 0]) @ self.nudges
        uphill *= pace * self.genes / (2 * gauge.drop)

        self.spent, self.updates = self.spent + len(merits), self.updates + 1
        if self.rooted:
            self.bend(keep, pace, uphill, aims - plain[:, 1:])
            lift = gauge.merit / max(gauge.merit - gauge.drop, gauge.merit / 2)
            visited = np.r_[self.visited, self.visited[:checks]]
            self.merits.add(lasting, visited, np.r_[lift * nudged, plain[:, 0]])
            self.misses.add(keep, self.visited[:checks], misses)
        else:
            self.climb(keep, pairs * pace, uphill[0])
            self.origin += (places.mean(axis=0) - self.origin) * max(1 - keep, 1 / self.updates)
        self.age += pairs * pace
        self.stage = max(self.stage, self.age, hurry)
        gauge.adapt(keep)
        wanted = max(self.stride / (2 * gauge.pace), self.genes, 16, self.spent / 200)
        self.pairs = int(min(wanted, 4 * pairs))

    @property
    def stride(self) -> float:
        """The most that one update may add to its age."""
        return min(max(self.age / 20, 1), 1000)

    def in_cells(self, squares: Floats) -> Floats:
        return np.asarray((squares * self.sites.cells_across**2).mean(axis=1))

    def climb(self, keep: float, information: float, uphill: Floats) -> None:
        self.climbed[0, 0] = keep * self.climbed[0, 0] + information
        move = uphill / (self.climbed[0, 0] + 0.5)
        for way in self.shunned if self.age < FREE else ():
            move -= max((move * way).sum(), 0) * way
        self.weights[0] = np.clip(self.weights[0] + move, 0, 1)

    def bend(self, keep: float, pace: float, uphill: Floats, misses: Floats) -> None:
        """Two recursive regressions: up the merit, moving no descriptor, and onto the aim."""
        seen = self.features.T @ self.features
        self.climbed = keep * self.climbed + pace * seen
        # As the samples that raised a bump fade, it sinks.
        uphill[1 + self.axes :] -= (1 - keep) * self.weights[1 + self.axes :]
        move = solve(self.climbed + self.sites.prior(self.origin, 1, 1.2, 1), uphill)

        usual = misses.mean(axis=0)
        misses = usual + tamed(misses - usual)
        variance = (misses**2).mean() + 1e-10
        share = len(misses) / len(self.features) / variance
        self.aimed = keep * (1 if self.grown else 0.5) * self.aimed + share * seen
        pull = self.features[: len(misses)].T @ misses / variance
        precision = self.aimed + self.sites.prior(self.origin, 0.1, 1, 0.02)
        shift = solve(precision + 1e-5 * np.diag(np.diag(precision)), pull)

        jacobian = self.slopes / self.leverage
        gram = jacobian @ jacobian.T
        gram += np.eye(self.axes) * (1e-3 * np.trace(gram) / self.axes + 1e-12)
        self.weights += move + (shift - move @ jacobian.T) @ solve(gram, jacobian)

    def merit_map(self) -> Floats:
        """Its merit at each site that it has reached, smoothed until that is good to 6%."""
        gauge = self.gauge
        ratio = gauge.noise / (0.06 * gauge.merit)
        smoothed = self.merits.smoothed(ratio * ratio + 0.5, 0.8 * gauge.merit)
        return np.maximum(smoothed, 1e-9) * self.reach()

    def miss_map(self) -> Floats:
        gauge = self.gauge
        ratio = 1 + gauge.scatter / (gauge.miss + 1e-9)
        return np.maximum(self.misses.smoothed(4 * ratio * ratio, gauge.miss), gauge.miss / 2)

    def way_from(self, solution: Floats) -> Floats:
        """From a solution to the nearest of its own."""
        ways = self.at(self.sites.features) - solution
        return np.asarray(ways[(ways**2).sum(axis=1).argmin()])

    def lies_on(self, other: Sheet) -> bool:
        """Whether its root lies on the other, or near it with a descriptor that responds alike."""
        apart = math.sqrt((other.way_from(self.weights[0]) ** 2).mean()) / self.gauge.sigma
        ours, theirs = self.slopes, other.slopes
        alike = (ours * theirs).sum() > 0.6 * math.sqrt((ours**2).sum() * (theirs**2).sum())
        return apart < (3.5 if alike else 1)

"""Some elites of an archive evaluated again, and how far luck could have taken each."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from uqdbench.core.checks import Floats, Integers
from uqdbench.tasks.task import Task

#: All that checking an archive may spend on a task without a closed form.
MAX_SIMULATOR_CALLS = 480
#: How many other ranges of the genes may be tried, with one call for each probe.
RIVALS = 3
#: Of a range: room for rounded numbers, and for the error of a model that gave the beliefs.
SLACK = 0.05
ROUNDING = 1e-6

_PROBES, _SAMPLES = 128, 4096
# Two samples of each show its noise. Half as many probes do unless genes had to be clipped.
_SIMULATED_PROBES = MAX_SIMULATOR_CALLS // (2 + RIVALS)


def to_unit_box(genes: Floats, bounds: Floats | None) -> Floats:
    """`bounds` holds the genes' lowest values, then their highest."""
    return genes if bounds is None else (genes - bounds[0]) / (bounds[1] - bounds[0])


def outside_box(solutions: Floats) -> NDArray[np.bool_]:
    """Which genes leave [0, 1] by more than rounding."""
    return (solutions < -ROUNDING) | (solutions > 1 + ROUNDING)


class Probes:
    """An outcome here is a row of 1 + d numbers: the fitness, then the descriptor."""

    def __init__(self, task: Task, genes: Floats, bounds: Floats | None) -> None:
        self.task, self.genes, self.bounds = task, genes, bounds
        self._rng = np.random.default_rng(0)
        #: The lowest and highest outcome that the task declares.
        self.box = np.transpose([task.spec.fitness_bounds, *task.spec.grid.bounds])
        self.ranges = self.box[1] - self.box[0]

        solutions = to_unit_box(genes, bounds)
        strays = np.zeros(len(solutions), bool)
        strays[np.flatnonzero(outside_box(solutions)) // solutions.shape[1]] = True
        self.rows = self._choose(np.flatnonzero(strays))
        self.solutions, self.clipped = task.clipped(solutions[self.rows]), strays[self.rows]

        # Samples are cheap where there is a closed form, unless solutions are very long.
        affordable = min(_SAMPLES, 2**24 // solutions.shape[1]) if task.exact else 0
        self._count = max(max(affordable, _SIMULATED_PROBES) // len(self.rows), 2)
        self.samples = self._outcomes(self.solutions, self._count)
        self.means = self.samples.mean(axis=1)

    def _choose(self, strays: Integers) -> Integers:
        """Rows at random, of which up to half are drawn from those that had to be clipped."""
        count = len(self.genes)
        wanted = _PROBES if self.task.exact else _SIMULATED_PROBES // (1 if len(strays) else 2)
        if count <= wanted:
            return np.arange(count)
        first = self._rng.choice(strays, min(len(strays), wanted // 2), replace=False)
        return np.union1d(first, self._rng.choice(count, wanted - len(first), replace=False))

    def _outcomes(self, solutions: Floats, samples: int) -> Floats:
        return np.dstack(self.task.evaluate(solutions, samples, rng=self._rng))

    def means_under(self, bounds: Floats | None) -> Floats:
        """The probes' mean outcomes if the genes have this range. None is the range given."""
        samples = self._count if self.task.exact else 1
        if bounds is None:
            return self.samples[:, :samples].mean(axis=1)
        solutions = to_unit_box(self.genes[self.rows], bounds)
        return self._outcomes(solutions, samples).mean(axis=1)

    def distances(self, believed: Floats, found: Floats | None = None) -> Floats:
        """Between descriptors, in sides of the grid's box. By default, to the probes' means."""
        offsets = believed - (self.means[:, 1:] if found is None else found)
        return np.abs(offsets / self.ranges[1:]).max(axis=1)

    def at_centres(self, believed: Floats) -> NDArray[np.bool_]:
        """Some algorithms report the cell that a solution was meant for, and no sample of it.
        That may be far from the truth, but it is in the task's units."""
        grid = self.task.spec.grid
        offsets = believed - grid.centres_of(grid.index(believed))
        return (np.abs(offsets) - 1e-3 * grid.cell_widths).max(axis=1) < 0

    def beyond_luck(self, beliefs: Floats) -> NDArray[np.bool_]:
        """For which probes the fitness, and for which the descriptor, is out of reach: (n, 2).

        They count only if they are most of the probes, or most of the clipped ones.
        """
        beyond = self._outside(self._reach, beliefs)
        if beyond.any():
            beyond = self._outside(self._reach + self._rare_noise[:, None], beliefs)
        return beyond

    def _outside(self, reach: Floats, beliefs: Floats) -> NDArray[np.bool_]:
        outside = (beliefs < reach[0]) | (beliefs > reach[1])
        meant = self.at_centres(beliefs[:, 1:])
        in_bounds = (beliefs[:, 0] >= self.box[0, 0]) & (beliefs[:, 0] <= self.box[1, 0])
        beyond = np.column_stack(
            [outside[:, 0] & ~(meant & in_bounds), outside[:, 1:].any(axis=1) & ~meant]
        )
        most = 2 * beyond.sum(axis=0) > len(beyond)
        most_clipped = 2 * beyond[self.clipped].sum(axis=0) > self.clipped.sum()
        return beyond & (most | (most_clipped & self.clipped[:, None]))

    @cached_property
    def _reach(self) -> Floats:
        """The lowest and highest outcome that luck could give each probe: (2, n, 1 + d)."""
        noise = (self.samples - self.means[:, None]) * math.sqrt(self._count / (self._count - 1))
        least, most = _extremes(noise)
        lowest, highest = _extremes(self.samples)
        # A search draws far more samples than these, and keeps the one with the highest fitness.
        margin = (most - least) / 4
        margin[0] *= 1 if self.task.exact else 8
        low = np.maximum(self.means + least, lowest) - margin
        high = np.minimum(self.means + most, highest) + margin
        if not self.task.exact and not self.clipped.any():
            # So few samples miss a simulator's rare outcomes, which may fill a whole archive.
            low, high = np.minimum(low, self.box[0]), np.maximum(high, self.box[1])
        return np.stack([low - SLACK * self.ranges, high + SLACK * self.ranges])

    @cached_property
    def _rare_noise(self) -> Floats:
        """What many more draws of the noise on outcomes add to the reach, with no simulator."""
        samples = max(2**21 // self.means.size, 1)
        plain = self.means[:, None, :1].copy(), self.means[:, None, 1:].copy()
        noisy = np.dstack(
            self.task.sampler.with_outcome_noise(self.solutions, samples, *plain, self._rng)
        )
        extremes = _extremes(noisy - noisy.mean(axis=1, keepdims=True))
        seen = _extremes(self.samples - self.means[:, None])
        return np.stack(
            [np.minimum(extremes[0] - seen[0], 0), np.maximum(extremes[1] - seen[1], 0)]
        )


def _extremes(samples: Floats) -> Floats:
    """The least and the most in each column of (n, samples, columns)."""
    columns = samples.reshape(-1, samples.shape[2]).T.copy()  # NumPy is slow along a short axis.
    return np.stack([columns.min(axis=1), columns.max(axis=1)])

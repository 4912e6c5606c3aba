"""From raw samples to what the search maximises.

Throughout, an *outcome* is a row of a merit and then a descriptor. A *noise* is the variance of one
sample and a *doubt* that of an estimate. Each is a pair: of the merit, and of the descriptor along
one axis, in cells.
"""

import math
from typing import NamedTuple

import numpy as np

import uqdbench
from uqdbench import Floats, Integers

UNKNOWN = 1e30  # The doubt of what nothing is known about.


class Tally(NamedTuple):
    """The samples of each solution."""

    samples: Integers
    #: The mean fitness, and then the mean descriptor.
    mean: Floats
    #: The summed squares about those means, in the units of a noise.
    squares: Floats

    def noise(self) -> Floats:
        return self.squares / np.maximum(self.samples - 1, 1)[:, None]


class Merit:
    """The fitness as a share of its bounds, less a price on the descriptor's spread.

    The price is the user's preference. Where all solutions are equally fit, only steadiness is left
    to optimise. Elsewhere the price is 0.
    """

    def __init__(self, problem: uqdbench.Problem) -> None:
        self.problem, self.spacing = problem, problem.grid.spacing
        self.axes = problem.grid.dimensions
        self.worst, best = problem.fitness_bounds
        self.span = best - self.worst
        self.scales = 1 / np.r_[self.span * self.span, self.spacing**2 * self.axes]
        self.lowest, self.highest = math.inf, -math.inf
        self.usual_spread = 0.0
        self.noisy = False

    @property
    def flat(self) -> bool:
        return self.lowest == self.highest and not self.problem.preference

    @property
    def price(self) -> float:
        """Of one cell of spread."""
        if preference := self.problem.preference:
            cell = math.sqrt((self.spacing**2).mean())
            return preference.delta_fitness / preference.delta_spread * cell / self.span
        return 1 / self.usual_spread if self.flat and self.usual_spread else 0.0

    def quality(self, fitness: Floats) -> Floats:
        return (fitness - self.worst) / self.span

    def tally(self, fitness: Floats, descriptors: Floats, samples: Integers) -> Tally:
        """Sum up a batch, and note what it shows of the task."""
        outcomes = np.column_stack([fitness.ravel(), descriptors.reshape(fitness.size, -1)])
        tally = Tally(samples, *_moments(outcomes, samples, self.scales))
        self.lowest = min(self.lowest, float(fitness.min()))
        self.highest = max(self.highest, float(fitness.max()))
        self.noisy = self.noisy or bool(tally.squares.any())
        self.usual_spread = self.usual_spread or math.sqrt(tally.noise()[:, 1].mean())
        return tally

    def observe(self, tally: Tally, noise: Floats) -> tuple[Floats, Floats]:
        """The outcome by a solution's own samples alone, and its doubt."""
        outcomes = tally.mean.copy()
        outcomes[:, 0] = self.quality(outcomes[:, 0])
        doubt = noise / np.maximum(tally.samples, 1)[:, None]
        if price := self.price:
            # As if the spread were along one line, where it is hardest to measure.
            freedom = np.maximum(tally.samples - 1, 1 / UNKNOWN)
            # The root of a sample variance is too small, by about this factor.
            spread = np.sqrt(tally.noise()[:, 1]) * (1 + 0.25 / np.maximum(freedom, 1))
            outcomes[:, 0] -= price * spread
            doubt[:, 0] += price * price * noise[:, 1] / (2 * freedom)
        return outcomes, doubt

    def worth(self, merit: Floats) -> Floats:
        """What a cell gains from an elite of this merit: above 0, and rising with it."""
        if self.flat:
            return 1 / (1 + np.maximum((self.lowest - self.worst) / self.span - merit, 0) ** 2)
        return np.maximum(merit, 0) + 1e-6 / (1 + np.maximum(-merit, 0))

    def squared(self, gaps: Floats) -> Floats:
        """Differences between outcomes, in the units of a doubt."""
        places = (gaps[:, 1:] ** 2 * self.scales[1:]).sum(axis=1)
        return np.column_stack([gaps[:, 0] ** 2, places])

    def merged(self, old: Tally, new: Tally) -> Tally:
        samples = old.samples + new.samples
        share, gaps = (new.samples / samples)[:, None], new.mean - old.mean
        between = self.squared(gaps) * [self.scales[0], 1] * share * old.samples[:, None]
        return Tally(samples, old.mean + share * gaps, old.squares + new.squares + between)


@uqdbench.kernel
def _moments(outcomes: Floats, samples: Integers, scales: Floats) -> tuple[Floats, Floats]:
    """Taken about each first sample, so that equal samples give just that, with no rounding."""
    mean, squares = np.empty((len(samples), len(scales))), np.zeros((len(samples), 2))
    start = 0
    for row in range(len(samples)):
        for column in range(len(scales)):
            first, total, square = outcomes[start, column], 0.0, 0.0
            for sample in range(start, start + samples[row]):
                total += outcomes[sample, column] - first
                square += (outcomes[sample, column] - first) ** 2
            mean[row, column] = first + total / samples[row]
            about_mean = max(square - total * total / samples[row], 0.0)
            squares[row, min(column, 1)] += about_mean * scales[column]
        start += samples[row]
    return mean, squares

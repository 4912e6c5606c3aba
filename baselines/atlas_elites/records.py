"""What each way of making children has gained, and how its children differ from its guesses."""

import numpy as np
from uqdbench.baselines.atlas_elites.beliefs import Children, Estimate
from uqdbench.baselines.atlas_elites.merit import UNKNOWN, Merit

from uqdbench import Floats, Integers

FADE = 0.97  # Of gains, in a generation.
LEAST_SHARE = 0.015
INHERITED = 0.35  # The parent's part in a child's expected noise. The rest is its operator's.


class Gains:
    """Shares the samples among some options, by the value that each has added for a sample."""

    def __init__(self, options: int) -> None:
        self.gained, self.spent = np.zeros((2, options))

    @property
    def rate(self) -> float:
        return float(max(self.gained.sum(), 0) / (self.spent.sum() + 1e-9))

    def shares(self, available: Floats) -> Floats:
        usual = self.rate + 1e-12
        # An option starts as if 20 samples had gained the usual.
        rates = available * (np.maximum(self.gained, 0) / usual + 20) / (self.spent + 20)
        odds = rates * rates * rates
        odds = odds / odds.sum() + LEAST_SHARE * available
        shares: Floats = odds / odds.sum()
        return shares

    def record(self, tried: Integers, samples: Integers, credited: Integers, gains: Floats) -> None:
        self.spent = FADE * self.spent + np.bincount(tried, samples, len(self.spent))
        self.gained = FADE * self.gained + np.bincount(credited, gains, len(self.gained))


class Errors:
    """Empirical Bayes: an operator's guesses are as good as they have lately turned out."""

    def __init__(self, merit: Merit, operators: int) -> None:
        self.merit, self.sums = merit, np.zeros((operators, 8))

    def corrected(
        self, children: Children, operators: Integers, own: Estimate, noise: Floats
    ) -> Children:
        guess = children.guess
        gaps = own.outcome - guess.outcome
        excess = (self.merit.squared(gaps) - own.doubt - guess.doubt) * (guess.doubt < UNKNOWN)
        # The spread of a single sample is unknown, and would swamp the others.
        known = (own.doubt[:, :1] < np.sqrt(UNKNOWN)) * 1.0
        terms = known * np.column_stack([known, gaps[:, 0], excess, own.doubt, noise])
        sums = [np.bincount(operators, term, len(self.sums)) for term in terms.T]
        self.sums = 0.8 * self.sums + np.column_stack(sums)

        count = np.maximum(self.sums[operators, :1], 1)
        _, bias, excess, doubt, usual = np.split(self.sums[operators] / count, [1, 2, 4, 6], axis=1)
        excess[:, :1] -= bias * bias
        error = doubt / np.sqrt(count)  # Of the excess itself.
        added = np.maximum(excess - error, 0) + 0.3 * error + 1e-12 + UNKNOWN * (count < 4)
        outcome = np.hstack([guess.outcome[:, :1] + bias, guess.outcome[:, 1:]])
        inherited = INHERITED * children.noise.any(axis=1, keepdims=True)
        return children._replace(
            guess=Estimate(outcome, guess.doubt + added),
            noise=inherited * children.noise + (1 - inherited) * usual,
        )

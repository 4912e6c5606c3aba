"""One model of all the breeder's samples, which is trusted as far as it predicts fresh ones."""

import numpy as np
from uqdbench.baselines.atlas_elites.beliefs import Estimate
from uqdbench.baselines.atlas_elites.pool import Pool

import uqdbench
from uqdbench import Floats, Integers

MOST_AXES = 16  # Steering inverts a matrix of this size for each child.
MOST_ROWS, MOST_NUMBERS = 300_000, 2**23
EFFORT = 0.6  # Training steps, times the genes and 8, for each new sample.


class Surrogate:
    def __init__(
        self, pool: Pool, rng: np.random.Generator, rounds: int, features: int, steps: int
    ) -> None:
        self.pool, self.merit, self.problem = pool, pool.merit, pool.merit.problem
        self.rounds, self.features, self.steps = rounds, features, steps
        self.model = uqdbench.FourierModel(self.problem.genes, 1 + self.merit.axes, rng, features)
        # It needs about two samples for each of its frequencies' weights.
        affordable = self.problem.budget >= 2 * features * self.problem.genes
        self.applies = affordable and self.merit.axes <= MOST_AXES
        self.history: list[tuple[Floats, Floats, Integers]] = []
        self.seen = self.fitted_on = self.fits = 0
        #: Over recent tests, the sums of: weights, errors net of noise, their squares, and noise.
        self.tests = np.zeros((4, 2))
        self.variety = 0.0

    @property
    def unexplained(self) -> float:
        """Its error as a share of the variance of the elites' descriptors."""
        return float(self.pool.model_doubt[1]) / max(self.variety, 1e-30)

    def test(self, solutions: Floats, own: Estimate, samples: Integers) -> Floats:
        """Predict solutions that it has not seen, and tell the pool how far off it is."""
        if not self.fits:
            return np.zeros(own.outcome.shape)
        predicted = self.model.predict(solutions)
        # One sample says nothing of its own noise.
        weights = (samples * samples * (samples > self.merit.noisy))[:, None] * np.ones(2)
        errors = weights * (self.merit.squared(own.outcome - predicted) - own.doubt)
        terms = weights, errors, errors**2, weights * own.doubt * samples[:, None]
        self.tests += np.sum(terms, axis=1)
        if self.tests[0, 0]:
            weight, error, squares, noise = self.tests
            # Only an error that stands out from the noise counts, but no fit is free of noise.
            least = noise * 4 * self.features / self.fitted_on
            self.pool.model_doubt = np.maximum(error - np.sqrt(squares), least) / weight + 1e-12
        return predicted

    def learn(
        self, solutions: Floats, outcomes: Floats, samples: Integers, progress: float
    ) -> None:
        if not self.applies:
            return
        self.history.append((solutions, outcomes, samples))
        self.seen += int(samples.sum())
        if self.seen - self.fitted_on >= self.problem.budget / self.rounds:
            self.fit(progress)

    def fit(self, progress: float) -> None:
        pool, genes = self.pool, self.problem.genes
        latest = slice(-min(MOST_ROWS, MOST_NUMBERS // genes + 1), None)
        solutions, outcomes, samples = (
            np.concatenate(each)[latest] for each in zip(*self.history, strict=True)
        )
        self.history = [(solutions, outcomes, samples)]
        affordable = int(EFFORT * (self.seen - self.fitted_on) / (8 + genes))
        steps = min(affordable, self.steps * (2 if self.fits < 4 else 1))
        self.model.fit(solutions, outcomes, steps, 0.1 * (1 - 0.9 * progress), samples)
        self.fitted_on, self.fits = self.seen, self.fits + 1
        self.tests *= [[0.2], [0.2], [0.04], [0.2]]
        self.variety = float((pool.places[pool.elites].var(axis=0) * self.merit.scales[1:]).sum())
        pool.members.modelled[:] = self.model.predict(pool.members.born.solutions)
        pool.rank()

"""The evolution strategy of Salimans and others (2017), for many solutions side by side."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, as_count, as_floats, as_non_negative, require_memory
from uqdbench.core.compiled import kernel
from uqdbench.core.draws import draw_key, normals
from uqdbench.core.errors import InputError


class EvolutionStrategies:
    """Each solution climbs by mirrored samples, centred ranks and its own Adam, within [0, 1].

        searches = EvolutionStrategies(solutions)
        candidates = searches.ask(rng, pairs=4, sigma=0.005)  # (n, 8, genes)
        searches.tell(worth_of(candidates), learning_rate=0.01)  # From (n, 8).

    Indexing copies searches with their Adam state, and `+` joins them.
    """

    def __init__(self, solutions: ArrayLike) -> None:
        solutions = as_floats("solutions", solutions, (None, None))
        # For each search: its solution, then Adam's two moments.
        self._state = np.zeros((len(solutions), 3, solutions.shape[1]))
        self._state[:, 0] = solutions
        self._steps = np.zeros(len(solutions))
        self._noise: Floats | None = None

    @property
    def solutions(self) -> Floats:
        """Where each search stands, (n, genes)."""
        return self._state[:, 0]

    def __len__(self) -> int:
        return len(self._state)

    def __getitem__(self, which: Any) -> EvolutionStrategies:
        chosen = np.atleast_1d(np.arange(len(self))[which])
        return self._with(self._state[chosen], self._steps[chosen])

    def __add__(self, other: EvolutionStrategies) -> EvolutionStrategies:
        state = np.concatenate([self._state, other._state])
        return self._with(state, np.concatenate([self._steps, other._steps]))

    def _with(self, state: Floats, steps: Floats) -> EvolutionStrategies:
        searches = EvolutionStrategies(self.solutions[:0])
        searches._state, searches._steps = state, steps
        return searches

    def ask(self, rng: np.random.Generator, *, pairs: int, sigma: float) -> Floats:
        """(n, 2 × pairs, genes): each solution plus some noise, and then minus the same."""
        count, genes = self.solutions.shape
        pairs, sigma = as_count("pairs", pairs), as_non_negative("sigma", sigma)
        require_memory("the candidates", 2 * count * pairs * genes)
        noise = normals(draw_key(rng), count * pairs * genes, 1.0)
        self._noise = noise.reshape(count, pairs, genes)
        return _mirrored(self._state, self._noise, sigma)

    def tell(self, worth: ArrayLike, *, learning_rate: float) -> None:
        """One step towards the candidates of higher worth. Equal ones share their rank."""
        if self._noise is None:
            raise InputError("tell needs an ask before it.")
        worth = as_floats("worth", worth, (len(self), 2 * self._noise.shape[1]))
        rate = as_non_negative("learning_rate", learning_rate)
        _step(self._state, self._steps, self._noise, worth, rate)
        self._noise = None


@kernel
def _mirrored(state: Floats, noise: Floats, sigma: float) -> Floats:
    count, pairs, genes = noise.shape
    candidates = np.empty((count, 2 * pairs, genes))
    for i in range(count):
        for pair in range(pairs):
            for gene in range(genes):
                centre, offset = state[i, 0, gene], sigma * noise[i, pair, gene]
                candidates[i, pair, gene] = min(max(centre + offset, 0.0), 1.0)
                candidates[i, pairs + pair, gene] = min(max(centre - offset, 0.0), 1.0)
    return candidates


@kernel
def _step(state: Floats, steps: Floats, noise: Floats, worth: Floats, rate: float) -> None:
    count, pairs, genes = noise.shape
    gradient = np.empty(genes)
    for i in range(count):
        gradient[:] = 0.0
        for pair in range(pairs):
            plus, minus, lead = worth[i, pair], worth[i, pairs + pair], 0
            for rival in range(2 * pairs):
                other = worth[i, rival]
                lead += (plus > other) + (minus < other) - (plus < other) - (minus > other)
            for gene in range(genes):
                gradient[gene] += lead / (4 * pairs - 2) * noise[i, pair, gene]
        steps[i] += 1
        # Adam, with the constants of Kingma and Ba (2015).
        warm, warmer = 1 - 0.9 ** int(steps[i]), 1 - 0.999 ** int(steps[i])
        for gene in range(genes):
            state[i, 1, gene] = mean = 0.9 * state[i, 1, gene] + 0.1 * gradient[gene]
            state[i, 2, gene] = power = 0.999 * state[i, 2, gene] + 0.001 * gradient[gene] ** 2
            move = rate * mean / warm / (np.sqrt(power / warmer) + 1e-8)
            state[i, 0, gene] = min(max(state[i, 0, gene] + move, 0.0), 1.0)

"""The environment of the trade-off tasks, and its optimum."""

from dataclasses import dataclass

import numpy as np

from uqdbench.core.checks import Count, Floats, NonNegative
from uqdbench.core.compiled import kernel
from uqdbench.core.preference import Preference
from uqdbench.tasks.best_known import BestKnown
from uqdbench.tasks.by_fitness import GaussianByFitness
from uqdbench.tasks.closed_form import closed_form
from uqdbench.tasks.environment import Environment
from uqdbench.tasks.spec import TaskSpec

_AXES = 2
_FOOT, _RUN = 0.5, 0.4  # The mean gene at which the fitness starts to rise, and for how long.


@dataclass(frozen=True, kw_only=True)
class Ramp(Environment, trusted=True):
    """The first two genes are the descriptor. The fitness rises with the mean of the others.

    BibTeX: flageat2024exploring
    """

    fitness_genes: Count = 16
    delta_fitness: NonNegative
    delta_spread: NonNegative

    def __post_init__(self) -> None:
        super().__post_init__()
        _ = self.preference  # A bad one fails here, not in the middle of a run.

    @property
    def genes(self) -> int:
        return _AXES + self.fitness_genes

    @property
    def dimensions(self) -> int:
        return _AXES

    @property
    def fitness_bounds(self) -> tuple[float, float]:
        return 0.0, 1.0

    @property
    def preference(self) -> Preference:
        return Preference(delta_fitness=self.delta_fitness, delta_spread=self.delta_spread)

    def evaluate(self, solutions: Floats, **noise: Floats) -> tuple[Floats, Floats]:
        return _fitness(solutions), solutions[:, :_AXES].copy()


@kernel
def _fitness(solutions: Floats) -> Floats:
    count, genes = solutions.shape
    fitness = np.empty(count)
    for row in range(count):
        total = 0.0
        for gene in range(_AXES, genes):
            total += solutions[row, gene]
        height = min(max((total / (genes - _AXES) - _FOOT) / _RUN, 0.0), 1.0)
        # Squared, so that near the top a mutation moves it as far as it moves one gene.
        fitness[row] = height * height
    return fitness


@dataclass(frozen=True)
class PreferredFitness(BestKnown):
    """Each cell's centre, at the fitness that is worth most."""

    def __call__(self, spec: TaskSpec) -> Floats | None:
        ramp, noises = spec.environment, spec.uncertainty
        if not isinstance(ramp, Ramp):
            return None
        if np.min(spec.grid.bounds) < 0 or np.max(spec.grid.bounds) > 1:
            return None
        if any(each.fixed_mean(ramp.genes) != 0 for each in noises):
            return None
        spreads = [each.noise for each in noises if each.location == "descriptor"]
        if len(spreads) > 1:
            return None  # The spread of a sum is not linear in the fitness.

        # The worth is linear in the fitness between corners, so it is greatest beside one.
        corners = [0.0, 1.0]
        for noise in spreads:
            if isinstance(noise, GaussianByFitness):
                corners += [noise.low, noise.high]
            elif np.ndim(noise.moments(np.full((1, ramp.genes), 0.5))[1]):
                return None  # It depends on the genes in some other way.
        candidates = _genes_beside(np.clip(corners, 0, 1))[:, None].repeat(ramp.genes, axis=1)
        if (truth := closed_form(spec, candidates)) is None:
            return None
        worth = ramp.preference.worth(truth.fitness, truth.variance, _AXES)
        solutions = np.full((spec.grid.size, ramp.genes), candidates[worth.argmax(), 0])
        solutions[:, :_AXES] = spec.grid.centres
        return solutions


def _genes_beside(fitness: Floats) -> Floats:
    """The genes next to those of each fitness in float32, so that rounding crosses no step."""
    genes = (_FOOT + _RUN * np.sqrt(fitness)).astype(np.float32)
    sides = [np.nextafter(genes, np.float32(end)) for end in (1, 0)]
    return np.concatenate([genes, *sides]).astype(np.float64)

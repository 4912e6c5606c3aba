"""Telling an archive that was made for another definition of fitness.

Scoring it would print a loss that is only a change of units.
"""

from dataclasses import replace

import numpy as np

from uqdbench.core.checks import as_floats
from uqdbench.core.errors import InputError
from uqdbench.core.estimates import sample_variance
from uqdbench.search.algorithm import Elites
from uqdbench.tasks.task import Task

_PROBED = 256


def require_same_convention(task: Task, elites: Elites) -> None:
    """Raise if another of the environment's fitness conventions explains the numbers far better."""
    environment = task.spec.environment
    solutions = task.clipped(elites.solutions)
    believed = as_floats("fitness", elites.fitness, (len(solutions),))
    if not len(solutions) or not environment.fitness_conventions:
        return
    ours = believed - environment.evaluate(solutions)[0]
    if np.abs(ours).max() < 1e-4:
        return
    for name in environment.fitness_conventions:
        other = believed - replace(environment, **{"fitness": name}).evaluate(solutions)[0]
        # Noise and luck add to both residuals, and luck gives them an offset.
        exact = np.median(np.abs(other)) < 0.01 * np.median(np.abs(ours))
        if exact or (len(solutions) >= 30 and other.std() < 0.25 * ours.std() and name != "zero"):
            raise InputError(
                f"This archive's fitness cannot be that of {task.spec.id}: it follows the "
                f"convention {name!r}. Score it with --task-set fitness={name}, or in Python on "
                f"make(..., fitness={name!r})."
            )


def require_plausible_fitness(task: Task, elites: Elites) -> None:
    """Raise if most of the believed fitness is farther from the truth than noise could take it."""
    require_same_convention(task, elites)
    if not len(elites.fitness):
        return
    every = slice(None, None, -(-len(elites.fitness) // _PROBED))
    samples = task.evaluate(elites.solutions[every], 64, rng=np.random.default_rng(0))[0]
    low, high = task.spec.fitness_bounds
    allowed = 0.05 * (high - low) + 10 * np.sqrt(sample_variance(samples).mean())
    miss = np.median(np.abs(elites.fitness[every] - samples.mean(axis=1)))
    if miss > allowed:
        raise InputError(
            f"This archive's fitness cannot be that of {task.spec.id}: it is typically {miss:.3g} "
            "off. Name the task it was made on (for QDax's arm, --task-set fitness=gene_std), or "
            "leave its fitness aside with --solutions-only."
        )

"""Exact expectations, put together from the environment and each declared noise."""

import numpy as np

from uqdbench.core.checks import Floats
from uqdbench.tasks.environment import Environment, Expectation, PhenotypeNoise
from uqdbench.tasks.sampling import rows_at_once
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.uncertainty import Uncertainty


def has_closed_form(spec: TaskSpec) -> bool:
    if spec.environment.trusted and not any(each.inner for each in spec.uncertainty):
        return True  # Without an evaluation, which may need a package that is not installed.
    return closed_form(spec, np.full((1, spec.environment.genes), 0.5)) is not None


def closed_form(spec: TaskSpec, solutions: Floats) -> Expectation | None:
    """The exact expectation, or None if the task has no closed form."""
    inner = [each for each in spec.uncertainty if each.inner]
    if not inner:
        outcome: Expectation | None = spec.environment.expected(solutions)
    elif any(each.noise.given == "fitness" for each in spec.uncertainty):
        return None  # It would take the whole distribution of the fitness.
    else:
        outcome = _under_phenotype_noise(spec.environment, inner, solutions)
    if outcome is None:
        return None

    clean = outcome.fitness.copy()
    for failure in spec.failures:
        outcome = failure.expected(failure.chances(spec.environment, solutions), outcome)
    fitness, descriptors, total_variance = outcome
    for each in spec.uncertainty:
        if each.location == "fitness":
            fitness += each.moments(solutions, clean)[0]
        elif each.location == "descriptor":
            mean, variance = each.moments(solutions, clean)
            axes = each.axes(descriptors.shape[1])
            for axis in axes:
                descriptors[:, axis] += mean
            total_variance += len(axes) * variance
    return outcome


def _under_phenotype_noise(
    environment: Environment, inner: list[Uncertainty], solutions: Floats
) -> Expectation | None:
    """In pieces, since the noise takes four times the memory of the solutions."""
    parts = []
    for start in range(0, len(solutions) or 1, step := rows_at_once(solutions.shape[1])):
        piece = solutions[start : start + step]
        noise = _phenotype_noise(inner, piece)
        if noise is None or (part := environment.expected_under(piece, noise)) is None:
            return None
        parts.append(part)
    return Expectation(*map(np.concatenate, zip(*parts, strict=True)))


def _phenotype_noise(inner: list[Uncertainty], solutions: Floats) -> PhenotypeNoise | None:
    shape = solutions.shape
    total = PhenotypeNoise(np.zeros(shape), np.zeros(shape), np.ones(shape, complex))
    for each in inner:
        if each.location != "phenotype":
            return None
        axes = each.axes(shape[1])
        characteristic = each.noise.characteristic(solutions, len(axes))
        if characteristic is None:
            return None
        mean, variance = each.noise.moments(solutions)
        for axis in axes:
            total.mean[:, axis] += mean
            total.variance[:, axis] += variance
            total.characteristic[:, axis] *= characteristic
    return total

"""Noisy samples of a task, and expectations estimated from them."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from uqdbench.core.checks import Floats, Integers, as_count, as_floats, require_memory
from uqdbench.core.compiled import kernel
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.core.estimates import sample_mean, sample_variance
from uqdbench.tasks.crew import Crew
from uqdbench.tasks.determinism import Watched
from uqdbench.tasks.environment import Expectation
from uqdbench.tasks.meter import Meter
from uqdbench.tasks.simulator import Simulator
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.uncertainty import Uncertainty

REDUCTIONS = ("mean", "median")

# Work goes in pieces of about this many numbers, so that memory does not grow with the request.
_PIECE = 2**19


def rows_at_once(width: int) -> int:
    """How many rows of this many numbers make a piece."""
    return max(1, _PIECE // width)


def first_twins(solutions: Floats) -> Integers:
    """For each solution, the first row that equals it."""
    first: dict[bytes, int] = {}
    rows = [first.setdefault((each + 0.0).tobytes(), row) for row, each in enumerate(solutions)]
    return np.array(rows, np.int64)


def as_samples(samples: Any, solutions: int) -> int | Integers:
    """One count for all solutions, or an array with a count for each."""
    if type(samples) is int and samples > 0:
        return samples
    if not (isinstance(samples, list | tuple) or np.ndim(samples)):
        return as_count("samples", samples)
    counts = as_floats("samples", samples, (solutions,))
    if (wrong := (counts < 1) | (counts > 2**40) | (counts != np.floor(counts))).any():
        row = wrong.argmax()
        raise InputError(
            f"samples must be whole numbers from 1 to 2**40, but row {row} holds {counts[row]:g}."
        )
    return counts.astype(np.int64)


def total_of(samples: int | Integers, solutions: int) -> int:
    return solutions * samples if isinstance(samples, int) else int(samples.sum())


class Sampler:
    """Applies a task's declared noise, each at its location."""

    def __init__(self, spec: TaskSpec, meter: Meter, crew: Crew) -> None:
        self._meter, self._crew = meter, crew
        self._environment = spec.environment
        self._watched = Watched(spec.environment.checked_evaluate)
        self._evaluate = spec.environment.evaluate if spec.environment.trusted else self._watched
        self._widths = spec.noise_widths
        self._floats_per_sample = 1 + spec.environment.dimensions
        self._inner = [each for each in spec.uncertainty if each.inner]
        self._failures = spec.failures
        self._on_fitness = [each for each in spec.uncertainty if each.location == "fitness"]
        self._on_descriptor = [each for each in spec.uncertainty if each.location == "descriptor"]

    def of(self, spec: TaskSpec) -> Sampler:
        """A sampler of another task, with the same meter and crew."""
        return Sampler(spec, self._meter, self._crew)

    def sample(
        self, solutions: Floats, samples: int | Integers, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Fitness (n, samples) and descriptors (n, samples, d) of checked, clipped solutions.

        With a count for each solution they are flat: (total,) and (total, d).
        """
        if not isinstance(samples, int):
            return self._sample_flat(solutions, samples, rng)
        fitness, descriptors = self._outcomes(solutions, samples, len(solutions) * samples, rng)
        if self._inner:
            fitness = fitness.reshape(-1, samples, 1)
            descriptors = descriptors.reshape(-1, samples, descriptors.shape[1])
        else:
            fitness, descriptors = fitness[:, None, None], descriptors[:, None]
        return self.with_outcome_noise(solutions, samples, fitness, descriptors, rng)

    def _sample_flat(
        self, solutions: Floats, samples: Integers, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        total = int(samples.sum())
        outcome = self._outcomes(solutions, samples, total, rng)
        fitness, descriptors = outcome if self._inner else (o.repeat(samples, 0) for o in outcome)
        if self._on_fitness or self._on_descriptor or self._failures:
            for piece, rows in _pieces(solutions, samples, total, solutions.shape[1]):
                plain = fitness[piece, None, None], descriptors[piece, None]
                noisy = self.with_outcome_noise(rows, 1, *plain, rng)
                fitness[piece], descriptors[piece] = noisy[0][:, 0], noisy[1][:, 0]
        return fitness, descriptors

    def _outcomes(
        self, solutions: Floats, samples: int | Integers, total: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Before noise is added to them: one for each sample if they differ, else each solution."""
        require_memory("the samples", total * self._floats_per_sample)
        if self._inner:
            return self._simulate_each_sample(solutions, samples, total, rng)
        self._meter.add(total)
        return self._evaluate(solutions)

    def with_outcome_noise(
        self,
        solutions: Floats,
        samples: int,
        fitness: Floats,
        descriptors: Floats,
        rng: np.random.Generator,
    ) -> tuple[Floats, Floats]:
        """Both outcomes come with three axes, and with one sample or all on the second."""
        clean = fitness
        for failure in self._failures:
            chances = failure.chances(self._environment, solutions)
            fitness, descriptors = failure.spoil(chances, samples, fitness, descriptors, rng)
        for each in self._on_fitness:
            fitness = _add_into(_noise(each, solutions, clean, samples, 1, rng), fitness)
        for each in self._on_descriptor:
            noise = _noise(each, solutions, clean, samples, descriptors.shape[2], rng)
            descriptors = _add_into(noise, descriptors)

        if fitness.shape[1] != samples:
            fitness = fitness.repeat(samples, axis=1)
        if descriptors.shape[1] != samples:
            descriptors = descriptors.repeat(samples, axis=1)
        return fitness[:, :, 0], descriptors

    def _simulate_each_sample(
        self, solutions: Floats, samples: int | Integers, total: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        fitness, descriptors = np.empty(total), np.empty((total, self._widths["descriptor"]))
        width = solutions.shape[1] + sum(self._widths[each.location] for each in self._inner)
        for piece, rows in _pieces(solutions, samples, total, width):
            noise: dict[str, Floats] = {}
            for each in self._inner:
                draw = each.sample(rows, 1, self._widths[each.location], rng)[:, 0]
                if each.location in noise:
                    draw += noise[each.location]
                noise[each.location] = draw
            if "phenotype" in noise and "phenotype" not in self._environment.noise_inputs:
                shift = noise.pop("phenotype")
                shift /= self._environment.phenotype_span
                rows += shift
            if isinstance(self._environment, Simulator):
                outcome = self._crew.evaluate(self._environment, self._meter, rows, **noise)
            else:
                outcome = self._evaluate(rows, **noise)
                self._meter.add(len(rows))
            fitness[piece], descriptors[piece] = outcome
        return fitness, descriptors

    def estimate(
        self, solutions: Floats, samples: int, reduce: str, rng: np.random.Generator
    ) -> Expectation:
        """The mean or median of fresh samples, and their unbiased variance.

        Equal solutions share one estimate, so that copies neither cost nor get lucky.
        """
        if reduce not in REDUCTIONS:
            raise unknown_name("reduction", reduce, REDUCTIONS)
        distinct, copies = np.unique(first_twins(solutions), return_inverse=True)
        count, dimensions = len(distinct), self._widths["descriptor"]
        result = Expectation(np.empty(count), np.empty((count, dimensions)), np.empty(count))
        step = rows_at_once(samples * (1 + dimensions))
        self._watched.test_next()
        with self._meter.showing("scoring", count * samples):
            for start in range(0, count, step):
                piece = slice(start, start + step)
                drawn = self.sample(solutions[distinct[piece]], samples, rng)
                result.variance[piece] = sample_variance(drawn[1]).sum(axis=1)
                for centres, each in zip(result[:2], drawn, strict=True):
                    centres[piece] = sample_mean(each) if reduce == "mean" else np.median(each, 1)
        return result.take(copies)


def _noise(
    source: Uncertainty,
    solutions: Floats,
    fitness: Floats,
    samples: int,
    width: int,
    rng: np.random.Generator,
) -> Floats:
    """(n, samples, width). The fitness has one value for each solution, or one for each sample."""
    if source.noise.given != "fitness":
        return source.sample(solutions, samples, width, rng)
    noise = source.sample(fitness.ravel(), samples // fitness.shape[1], width, rng)
    return noise.reshape(len(solutions), samples, width)


def _pieces(
    solutions: Floats, samples: int | Integers, total: int, width: int
) -> Iterator[tuple[slice, Floats]]:
    """Runs of the flat samples that take `width` numbers each, with the solution of each sample."""
    step = rows_at_once(width)
    ends = None if isinstance(samples, int) else samples.cumsum()
    for start in range(0, total, step):
        positions = np.arange(start, min(start + step, total))
        owners = positions // samples if ends is None else ends.searchsorted(positions, "right")
        yield slice(start, start + step), solutions.take(owners, axis=0)


@kernel
def _add_into(noise: Floats, values: Floats) -> Floats:
    """noise += values, where values holds one sample a row or as many as the noise."""
    count, samples, axes = noise.shape
    if values.shape[1] == samples:
        flat_noise, flat_values = noise.ravel(), values.ravel()
        for i in range(len(flat_noise)):
            flat_noise[i] += flat_values[i]
        return noise
    for row in range(count):
        for axis in range(axes):
            value = values[row, 0, axis]
            for sample in range(samples):
                noise[row, sample, axis] += value
    return noise

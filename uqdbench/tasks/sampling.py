"""Noisy samples of a task, and expectations estimated from them."""

import numpy as np

from uqdbench.core.checks import Floats, require_memory
from uqdbench.core.compiled import kernel
from uqdbench.core.errors import unknown_name
from uqdbench.core.estimates import sample_mean, sample_variance
from uqdbench.tasks.environment import Expectation
from uqdbench.tasks.spec import TaskSpec
from uqdbench.tasks.uncertainty import OUTCOMES

REDUCTIONS = ("mean", "median")

# Work goes in pieces of about this many numbers, so that memory does not grow with the request.
_PIECE = 2**19


class Sampler:
    """Applies a task's declared noise, each at its location."""

    def __init__(self, spec: TaskSpec) -> None:
        self._environment = spec.environment
        trusted = spec.environment.trusted
        self._evaluate = spec.environment.evaluate if trusted else spec.environment.checked_evaluate
        self._widths = spec.noise_widths
        self._floats_per_sample = 1 + spec.environment.dimensions
        self._inner = [each for each in spec.uncertainty if each.location not in OUTCOMES]
        self._on_fitness = [each for each in spec.uncertainty if each.location == "fitness"]
        self._on_descriptor = [each for each in spec.uncertainty if each.location == "descriptor"]

    def sample(
        self, solutions: Floats, samples: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Fitness (n, samples) and descriptors (n, samples, d) of checked, clipped solutions."""
        require_memory("the samples", len(solutions) * samples * self._floats_per_sample)
        if self._inner:
            fitness, descriptors = self._simulate_each_sample(solutions, samples, rng)
        else:
            fitness, descriptors = self._evaluate(solutions)
            fitness, descriptors = fitness[:, None, None], descriptors[:, None]

        for each in self._on_fitness:
            fitness = _add_into(each.sample(solutions, samples, 1, rng), fitness)
        for each in self._on_descriptor:
            noise = each.sample(solutions, samples, descriptors.shape[2], rng)
            descriptors = _add_into(noise, descriptors)

        if fitness.shape[1] != samples:
            fitness = fitness.repeat(samples, axis=1)
        if descriptors.shape[1] != samples:
            descriptors = descriptors.repeat(samples, axis=1)
        return fitness[:, :, 0], descriptors

    def _simulate_each_sample(
        self, solutions: Floats, samples: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        count, dimensions = len(solutions), self._widths["descriptor"]
        fitness, descriptors = np.empty(count * samples), np.empty((count * samples, dimensions))
        width = solutions.shape[1] + sum(self._widths[each.location] for each in self._inner)
        step = max(1, _PIECE // width)
        for start in range(0, count * samples, step):
            stop = min(start + step, count * samples)
            rows = solutions.take(np.arange(start, stop) // samples, axis=0)
            noise: dict[str, Floats] = {}
            for each in self._inner:
                draw = each.sample(rows, 1, self._widths[each.location], rng)[:, 0]
                if each.location in noise:
                    draw += noise[each.location]
                noise[each.location] = draw
            if (shift := noise.pop("phenotype", None)) is not None:
                shift /= self._environment.phenotype_span
                rows += shift
            fitness[start:stop], descriptors[start:stop] = self._evaluate(rows, **noise)
        return fitness.reshape(count, samples, 1), descriptors.reshape(count, samples, dimensions)

    def estimate(
        self, solutions: Floats, samples: int, reduce: str, rng: np.random.Generator
    ) -> Expectation:
        """The mean or median of fresh samples, and their unbiased variance."""
        if reduce not in REDUCTIONS:
            raise unknown_name("reduction", reduce, REDUCTIONS)
        count, dimensions = len(solutions), self._widths["descriptor"]
        result = Expectation(np.empty(count), np.empty((count, dimensions)), np.empty(count))
        step = max(1, _PIECE // (samples * (1 + dimensions)))
        for start in range(0, count, step):
            piece = slice(start, start + step)
            drawn = self.sample(solutions[piece], samples, rng)
            result.variance[piece] = sample_variance(drawn[1]).sum(axis=1)
            for centres, values in zip(result[:2], drawn, strict=True):
                centres[piece] = sample_mean(values) if reduce == "mean" else np.median(values, 1)
        return result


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

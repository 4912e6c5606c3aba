"""Solutions together with running estimates from the samples they have had."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, Integers, as_count, as_floats
from uqdbench.core.compiled import kernel
from uqdbench.core.errors import InputError
from uqdbench.core.estimates import sample_edges, sample_mean

# A row holds the sample count, the mean fitness, the mean descriptor, the descriptor's summed
# squared deviations, and the genes.
_MEANS = 2

_BLOCK = 32


class Entries:
    """Solutions with running estimates of their fitness, descriptor and spread.

        children = Entries.of(solutions, fitness, descriptors)  # From raw samples.
        children = children.updated(more_fitness, more_descriptors)

    Entries can be indexed like an array, and joined with `+`. A `DeepArchive` holds them.
    """

    def __init__(self, rows: Floats, dimensions: int) -> None:
        self.rows = rows
        self.dimensions = dimensions

    @classmethod
    def empty(cls, genes: int, dimensions: int) -> Entries:
        """No entries, for others to be joined to."""
        return cls(np.empty((0, _MEANS + 2 * dimensions + genes)), dimensions)

    @classmethod
    def unsampled(cls, solutions: ArrayLike, dimensions: int) -> Entries:
        """Solutions (n, genes) that await their first samples."""
        solutions = as_floats("solutions", solutions, (None, None))
        estimates = _MEANS + 2 * as_count("dimensions", dimensions, minimum=0)
        return cls(_unsampled(solutions, estimates), dimensions)

    @classmethod
    def of(
        cls,
        solutions: ArrayLike,
        fitness: ArrayLike,
        descriptors: ArrayLike,
        counts: ArrayLike | None = None,
    ) -> Entries:
        """From solutions (n, genes) and their samples, (n, samples) and (n, samples, d).

        With one count for each solution, the samples are flat: (total,) and (total, d).
        """
        solutions = as_floats("solutions", solutions, (None, None))
        fitness, descriptors, edges = _flat(fitness, descriptors, counts, len(solutions), None)
        rows = _unsampled(solutions, _MEANS + 2 * descriptors.shape[1])
        return cls(_absorb(rows, fitness, descriptors, edges), descriptors.shape[1])

    def updated(
        self, fitness: ArrayLike, descriptors: ArrayLike, counts: ArrayLike | None = None
    ) -> Entries:
        """The same solutions, with further samples taken into their estimates."""
        samples = _flat(fitness, descriptors, counts, len(self), self.dimensions)
        return Entries(_absorb(self.rows.copy(), *samples), self.dimensions)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Any) -> Entries:
        chosen = np.atleast_1d(np.arange(len(self))[which])
        return Entries(self.rows.take(chosen, axis=0), self.dimensions)

    def __add__(self, other: Entries) -> Entries:
        return Entries(np.concatenate([self.rows, other.rows]), self.dimensions)

    @property
    def samples(self) -> Floats:
        """How many samples each has had."""
        return self.rows[:, 0]

    @property
    def fitness(self) -> Floats:
        """The mean of each one's fitness samples, (n,)."""
        return self.rows[:, 1]

    @property
    def descriptors(self) -> Floats:
        """The mean of each one's descriptor samples, (n, d)."""
        return self.rows[:, _MEANS : _MEANS + self.dimensions]

    @property
    def spread(self) -> Floats:
        """The standard deviation of the descriptor samples, averaged over axes; 0 for one."""
        squares = self.rows[:, _MEANS + self.dimensions : _MEANS + 2 * self.dimensions]
        return sample_mean(np.sqrt(squares)) / np.sqrt(np.maximum(self.samples - 1, 1))

    @property
    def solutions(self) -> Floats:
        """The genes, (n, genes)."""
        return self.rows[:, _MEANS + 2 * self.dimensions :]


def _flat(
    fitness: ArrayLike,
    descriptors: ArrayLike,
    counts: Any,
    solutions: int,
    dimensions: int | None,
) -> tuple[Floats, Floats, Integers]:
    """The samples in one run, and the edges between those of one solution and the next."""
    if counts is not None and np.ndim(counts):
        fitness = as_floats("fitness", fitness, (None,))
        edges = sample_edges("fitness", fitness, counts)
        if len(counts) != solutions:
            raise InputError(f"There are {solutions:,} solutions, but {len(counts):,} counts.")
        return fitness, as_floats("descriptors", descriptors, (len(fitness), dimensions)), edges
    fitness = as_floats("fitness", fitness, (solutions, counts))
    if solutions and not fitness.shape[1]:
        raise InputError("fitness must hold at least one sample of each solution.")
    descriptors = as_floats("descriptors", descriptors, (*fitness.shape, dimensions))
    edges = np.arange(0, fitness.size + 1, fitness.shape[1] or 1)
    return fitness.ravel(), descriptors.reshape(fitness.size, descriptors.shape[2]), edges


@kernel
def _unsampled(solutions: Floats, estimates: int) -> Floats:
    rows = np.zeros((len(solutions), estimates + solutions.shape[1]))
    for i in range(len(solutions)):
        row = rows[i, estimates:]
        for gene in range(len(row)):
            row[gene] = solutions[i, gene]
    return rows


@kernel
def _absorb(rows: Floats, fitness: Floats, descriptors: Floats, edges: Integers) -> Floats:
    """Welford's update, in place. Equal samples leave a mean exact and the spread at 0."""
    dimensions = descriptors.shape[1]
    # A few rows take turns, so that none waits for its own last update.
    for first in range(0, len(rows), _BLOCK):
        block, ends = rows[first : first + _BLOCK], edges[first : first + _BLOCK + 1]
        longest = 0
        for i in range(len(block)):
            longest = max(longest, ends[i + 1] - ends[i])
        for turn in range(longest):
            for i in range(len(block)):
                if ends[i] + turn >= ends[i + 1]:
                    continue
                sample = np.uint64(ends[i] + turn)  # Unsigned indices skip numba's wrap-around.
                block[i, 0] += 1.0
                weight = 1.0 / block[i, 0]
                block[i, 1] += (fitness[sample] - block[i, 1]) * weight
                for axis in range(dimensions):
                    before = descriptors[sample, axis] - block[i, _MEANS + axis]
                    block[i, _MEANS + axis] += before * weight
                    block[i, _MEANS + dimensions + axis] += before * before * (1.0 - weight)
    return rows

"""Steered Elites, uqdbench's own baseline. docs/steered-elites.md explains it.

Neighbouring solutions carry almost the same information, so it fits one model to all its samples.
The model sharpens each estimate, and steers children into the cells that need them. Where the model
cannot predict fresh children, the search goes on as Extract-MAP-Elites.

BibTeX: uqdbench
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.special import ndtr
from uqdbench.baselines.extract_map_elites import ExtractMapElites

import uqdbench
from uqdbench import Count, Entries, Floats, Integers, NonNegative, UpTo

UNSTEERED_ROUNDS = 3
MAX_DIMENSIONS = 16  # Steering inverts a matrix of this size for each child.
MAX_CANDIDATES = 1_000_000  # Of more cells, each round considers a random part.


@dataclass(kw_only=True, eq=False)
class SteeredElites(uqdbench.Algorithm):
    """Learns a model of the task from its samples, and steers children into cells by it."""

    rounds: Count = 24
    features: Count = 64
    #: Adam steps on the model's frequencies, each round.
    training_steps: int = UpTo(400)
    #: It gives up a model that, after a third of the rounds, leaves this share unexplained.
    max_unexplained: NonNegative = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        budget, genes, grid = self.problem.budget, self.problem.genes, self.problem.grid
        self.scale_down(training_steps=budget // 100)
        self.fallback = ExtractMapElites(self.problem, self.rng)
        self.batch_samples = int(np.clip(budget // (self.rounds * grid.size), 2, 32))
        self.batch_size = max(budget // (self.rounds * self.batch_samples), 1)
        self.modelling, self.round = grid.dimensions <= MAX_DIMENSIONS, 0
        if self.modelling:
            self.model = uqdbench.FourierModel(genes, 1 + grid.dimensions, self.rng, self.features)
            # A row for each solution so far. Columns are its merit, then its descriptor.
            self.solutions = np.empty((0, genes))
            self.observed = self.noise = np.empty((0, 1 + grid.dimensions))

    def ask(self) -> tuple[Floats, int | Integers]:
        if not self.modelling:
            return self.fallback.ask()
        steering = self.round >= UNSTEERED_ROUNDS
        self.batch = self.steered() if steering else self.fallback.breed(self.batch_size)
        return self.batch, self.batch_samples

    def tell(self, fitness: Floats, descriptors: Floats) -> None:
        if not self.modelling:
            self.fallback.tell(fitness, descriptors)
            return
        self.fallback.archive.add(Entries.of(self.batch, fitness, descriptors))
        observed, noise = self.observe(fitness, descriptors)
        self.solutions = np.vstack([self.solutions, self.batch])
        self.observed = np.vstack([self.observed, observed])
        self.noise = np.vstack([self.noise, noise])
        self.round += 1
        if self.modelling and self.round == UNSTEERED_ROUNDS - 1:
            self.fit_model(4 * self.training_steps)
        elif self.modelling and self.round >= UNSTEERED_ROUNDS:
            self.modelling = self.model_passes(observed, noise)
            if self.modelling:
                self.fit_model(self.training_steps)
                self.believe()

    def fit_model(self, steps: int) -> None:
        rate = 0.1 * max(1 - 0.9 * self.round / self.rounds, 0.1)
        self.model.fit(self.solutions, self.observed, steps, rate)
        self.predicted = self.model.predict(self.solutions)
        self.training_error = ((self.predicted - self.observed)[:, 1:] ** 2).mean()

    def model_passes(self, observed: Floats, noise: Floats) -> bool:
        """Measure its error, net of the noise, on the batch that it has not seen yet."""
        squares = (self.model.predict(self.batch) - observed) ** 2
        excess = (squares - noise).mean(axis=0)
        floor = noise.mean(axis=0) * 4 * self.features / len(self.observed)
        self.error = np.maximum(excess, floor) + 1e-30
        explainable = (self.observed.var(axis=0) - self.noise.mean(axis=0))[1:].sum()
        unexplained = excess[1:].sum() / max(explainable, 1e-300)
        # A model that merely recites its data will not get better; one that is just slow may.
        recites = unexplained > 0.1 and squares[:, 1:].mean() > 5 * self.training_error
        slow = unexplained > self.max_unexplained and 3 * self.round >= self.rounds
        return not (recites or slow)

    def observe(self, fitness: Floats, descriptors: Floats) -> tuple[Floats, Floats]:
        """Each child's merit and descriptor, and the variance of those as estimates."""
        variance = uqdbench.sample_variance(descriptors)
        if not self.round:
            # Where all are equally fit, only steadiness is left to optimise.
            self.flat_fitness = float(fitness[0, 0]) if np.ptp(fitness) == 0 else None
            self.usual_variance = variance.sum(axis=1).mean() + 1e-300
        if self.flat_fitness is None:
            merit, merit_variance = uqdbench.sample_mean(fitness), uqdbench.sample_variance(fitness)
        else:
            merit = -np.sqrt(variance.sum(axis=1) / self.usual_variance)
            merit_variance = merit**2 / 2
            self.modelling = bool((fitness == self.flat_fitness).all())
        variances = np.column_stack([merit_variance, variance])
        # A few samples can miss a rare outcome, so none is taken to be steadier than the median.
        noise = np.maximum(variances, np.median(variances, axis=0)) / self.batch_samples
        return np.column_stack([merit, uqdbench.sample_mean(descriptors)]), noise

    def weight_on_model(self) -> Floats:
        return self.noise / (self.noise + self.error)

    def believe(self) -> None:
        """Weigh model against samples by their errors, and give each cell its best bet."""
        on_model = self.weight_on_model()
        self.believed = self.observed + on_model * (self.predicted - self.observed)
        merit, places = self.believed[:, 0], self.believed[:, 1:]
        variance = on_model**2 * self.error + (1 - on_model) ** 2 * self.noise
        doubt = np.sqrt(variance[:, 1:]) + 1e-100
        self.cells = self.problem.grid.index(places)
        low, high = self.problem.grid.boxes(self.cells)
        self.chance = (ndtr((high - places) / doubt) - ndtr((low - places) / doubt)).prod(axis=1)
        worst, best = self.problem.fitness_bounds
        flat = self.flat_fitness is not None
        worth = 1 / (1 + merit**2) if flat else np.maximum((merit - worst) / (best - worst), 0)
        bets = uqdbench.GridArchive(self.problem.grid, genes=0)
        bets.add(np.empty((len(merit), 0)), (self.chance + 1e-6) * worth, places)
        self.chosen = bets.origins()

    def need(self, empty: NDArray[np.bool_], distances: Floats) -> Floats:
        """High where the elite may lie outside its cell, and in empty cells near an elite."""
        need = np.empty(len(empty))
        need[~empty] = 1.1 - self.chance[self.chosen]
        need[empty] = np.maximum(distances, 1) ** -2.0
        return need

    def steered(self) -> Floats:
        """Children of nearby elites, moved on the model into cells drawn by their need."""
        grid, count, rng = self.problem.grid, self.batch_size, self.rng
        width = grid.cell_widths
        elites = KDTree(self.believed[self.chosen, 1:] / width, balanced_tree=False)
        filled = self.cells[self.chosen]
        if grid.size <= MAX_CANDIDATES:
            cells = np.arange(grid.size)
        else:
            cells = np.union1d(filled, rng.integers(grid.size, size=4 * count))
        empty = ~np.isin(cells, filled)
        need = self.need(empty, elites.query(grid.centres_of(cells[empty]) / width)[0])
        targets = rng.choice(len(cells), count, p=need / need.sum())

        centres = grid.centres_of(cells[targets])
        stray = np.exp(rng.uniform(-1.5, 2, (count, 1))) * rng.standard_normal(centres.shape)
        parents = self.chosen[elites.query(centres / width + stray)[1]]
        children = uqdbench.gaussian_mutation(self.solutions[parents], rng, sigma=0.003)
        # Aim off by the model's error at the parent, and keep clear of the cell's edges.
        aim = centres + (self.predicted - self.believed)[parents, 1:]
        room = np.maximum(0.4995 * width - 3 * np.sqrt(self.error[1:]), 0)
        climb = np.exp(rng.uniform(np.log(0.005), np.log(0.15), count))
        return uqdbench.steer(self.model, children, aim - room, aim + room, climb, ~empty[targets])

    def elites(self) -> uqdbench.Elites:
        if not self.modelling or self.round < UNSTEERED_ROUNDS:
            return self.fallback.elites()
        merit, places = self.believed[self.chosen, 0], self.believed[self.chosen, 1:]
        fitness = merit if self.flat_fitness is None else np.full(len(merit), self.flat_fitness)
        return uqdbench.Elites(self.solutions[self.chosen], fitness, places)

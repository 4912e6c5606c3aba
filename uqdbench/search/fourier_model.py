"""A regression from genes to several outputs, on Fourier features whose frequencies are learned."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from uqdbench.core.checks import Floats, Integers, as_count, as_floats, as_non_negative
from uqdbench.core.errors import InputError
from uqdbench.core.threads import one_blas_thread

Singles = NDArray[np.float32]

_MINIBATCH = 256
_MOST_SOLVED = 100_000  # The latest rows; more would not change 64 coefficients.
_PIECE = 1024  # Rows whose features fit in the processor's cache.
_RIDGE = 1e-6


def _pieces(count: int) -> list[slice]:
    return [slice(start, start + _PIECE) for start in range(0, count, _PIECE)]


class FourierModel:
    """outputs = sin(genes · frequencies + phases) · amplitudes.

    Adam moves the frequencies and phases, and ridge regression then sets the amplitudes. Each `fit`
    carries on from the last.
    """

    def __init__(self, genes: int, outputs: int, rng: np.random.Generator, features: int = 64):
        self.genes, self.outputs = as_count("genes", genes), as_count("outputs", outputs)
        self._rng, features = rng, as_count("features", features)
        # From waves that are all but linear across the box to waves that turn a few times.
        scales = 14 / math.sqrt(genes) * np.exp(rng.uniform(-2, 0.3, features))
        frequencies = rng.standard_normal((genes, features)) * scales
        phases = rng.uniform(-math.pi, math.pi, features)
        self._waves = np.vstack([frequencies, phases]).astype(np.float32)
        self._trained = np.zeros((features, outputs), np.float32)  # Adam's own amplitudes.
        self._moments = [np.zeros((2, *p.shape), np.float32) for p in (self._waves, self._trained)]
        self._steps = 0
        self._amplitudes, self._offsets = self._trained.copy(), np.zeros(outputs)

    def fit(
        self,
        solutions: ArrayLike,
        targets: ArrayLike,
        steps: int,
        rate: float = 0.1,
        samples: ArrayLike | None = None,
    ) -> None:
        """`steps` of Adam at a rate that falls to 0. With none, the features stay as they are.

        A row counts as often as the `samples` behind it.
        """
        inputs = self._inputs(solutions)
        targets = as_floats("targets", targets, (len(inputs), self.outputs))
        if not len(inputs):
            raise InputError("A model needs at least one solution to fit.")
        counts = np.ones(len(inputs)) if samples is None else samples
        counts = as_floats("samples", counts, (len(inputs),)).astype(np.int64)
        if counts.min() < 1:
            raise InputError("Each row of a model needs at least one sample.")
        offsets, scales = targets.mean(axis=0), targets.std(axis=0) + 1e-12
        standard = ((targets - offsets) / scales).astype(np.float32)
        steps, rate = as_count("steps", steps, 0), as_non_negative("rate", rate)
        with one_blas_thread():
            self._descend(inputs, standard, counts, steps, rate)
            latest = slice(-_MOST_SOLVED, None)
            solved = self._regress(inputs[latest], standard[latest], counts[latest])
        self._amplitudes, self._offsets = (solved * scales).astype(np.float32), offsets

    def _regress(self, inputs: Singles, targets: Singles, counts: Integers) -> Floats:
        gram = _RIDGE * counts.sum() * np.eye(len(self._trained))
        products = np.zeros(self._trained.shape)
        for piece in _pieces(len(inputs)):
            roots = np.sqrt(counts[piece, None])
            features = np.sin(inputs[piece] @ self._waves) * roots
            gram += features.T @ features
            products += features.T @ (targets[piece] * roots)
        return np.linalg.solve(gram, products)

    def _descend(
        self, inputs: Singles, targets: Singles, counts: Integers, steps: int, rate: float
    ) -> None:
        lots = np.repeat(np.arange(len(inputs), dtype=np.int32), counts)
        # Outputs that cannot be predicted get less weight, so as not to take the features over.
        probes = lots[self._rng.integers(len(lots), size=min(len(inputs), 8000))]
        errors = np.sin(inputs[probes] @ self._waves) @ self._trained - targets[probes]
        weights = (
            1 / np.sqrt((errors**2).mean(axis=0) + 1e-6)
            if self._steps
            else np.ones(self.outputs, np.float32)
        )
        weights /= weights.mean()
        for step, rows in enumerate(lots[self._rng.integers(len(lots), size=(steps, _MINIBATCH))]):
            batch = inputs.take(rows, axis=0)
            angles = batch @ self._waves
            features = np.sin(angles)
            errors = (features @ self._trained - targets.take(rows, axis=0)) * weights
            slopes = batch.T @ (errors @ self._trained.T * np.cos(angles)), features.T @ errors
            self._steps += 1
            now = rate * min(1, 2 * (1 - step / steps))
            for values, slope, (mean, power), size in zip(
                (self._waves, self._trained), slopes, self._moments, (now, now / 50), strict=True
            ):
                mean += 0.1 * (slope - mean)
                power += 0.01 * (slope**2 - power)
                values -= size * mean / (np.sqrt(power / (1 - 0.99**self._steps)) + 1e-12)

    def predict(self, solutions: ArrayLike) -> Floats:
        """(n, outputs)."""
        return self._project(np.sin, solutions, self._amplitudes) + self._offsets

    def slopes(self, solutions: ArrayLike) -> Singles:
        """The derivative of each output by each gene: (n, outputs, genes)."""
        per_feature = self._amplitudes[:, :, None] * self._waves[:-1].T[:, None, :]
        flat = self._project(np.cos, solutions, per_feature.reshape(len(per_feature), -1))
        return flat.reshape(-1, self.outputs, self.genes)

    def _project(self, wave: np.ufunc, solutions: ArrayLike, weights: Singles) -> Singles:
        inputs = self._inputs(solutions)
        projected = np.empty((len(inputs), weights.shape[1]), np.float32)
        with one_blas_thread():
            for piece in _pieces(len(inputs)):
                projected[piece] = wave(inputs[piece] @ self._waves) @ weights
        return projected

    def _inputs(self, solutions: ArrayLike) -> Singles:
        solutions = as_floats("solutions", solutions, (None, self.genes))
        inputs = np.ones((len(solutions), self.genes + 1), np.float32)
        inputs[:, :-1] = solutions - 0.5
        return inputs

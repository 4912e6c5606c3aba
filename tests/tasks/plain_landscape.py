"""The definition of a landscape in plain NumPy: an oracle for the tests, and a peer for timing."""

import numpy as np


class PlainLandscape:
    """Takes an instance's random numbers from the environment, and none of its code."""

    def __init__(self, environment, cells):
        self.cells, k = cells, environment.axes
        basis, frequencies, phases = environment.sheets
        self.families = [
            (each[:k], each[k], each[k + 1 :], 2 * np.pi * bend, 2 * np.pi * phase)
            for each, bend, phase in zip(basis, frequencies, phases, strict=True)
        ]
        self.rotation = np.eye(environment.genes)
        for pair, (cos, sin) in zip(*environment.rotation, strict=True):
            self.rotation[:, pair] = self.rotation[:, pair] @ [[cos, sin], [-sin, cos]]
        directions, self.shifts = environment.ripples
        self.directions = self.rotation.T @ directions.T
        self.weights = environment.condition ** np.linspace(-0.5, 0.5, environment.genes)
        self.bumps = environment.bumps
        distances = np.linalg.norm(cells.centres[:, None, None] - environment.homes, axis=3)
        self.owners = distances.min(axis=2).argmin(axis=1)

    def nearest(self, solutions):
        """The family, the position p on its sheet, and the rotated residual r."""
        u, positions, residuals = 2 * solutions - 1, [], []
        for signs, offset, waves, bend, phase in self.families:
            p = u @ signs.T / np.abs(signs).sum(axis=1)
            positions.append(p)
            residuals.append(u - (p @ signs + offset + np.sin(p @ bend + phase) @ waves))
        positions, residuals, rows = np.array(positions), np.array(residuals), np.arange(len(u))
        family = (residuals**2).sum(axis=2).argmin(axis=0)
        return family, positions[family, rows], residuals[family, rows] @ self.rotation

    def __call__(self, solutions):
        family, p, r = self.nearest(solutions)
        triangle = 2 * np.abs((r @ self.directions - 0.5) % 2 - 1) - 1
        descriptors = 0.5 + p + triangle @ self.shifts
        costs = self.weights * r**2
        if self.bumps:
            costs += self.bumps * (1 - np.cos(10 * np.pi * r))
        height = np.where(self.owners[self.cells.index(descriptors)] == family, 1, 0.6)
        return height / (1 + 30 * costs.mean(axis=1)), descriptors

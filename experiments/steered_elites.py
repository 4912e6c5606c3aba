"""The ablation of Steered Elites, and tasks that it was not made for.

uqdbench leaderboard experiments/steered_elites.py:ABLATION --dir experiments
uqdbench leaderboard experiments/steered_elites.py:CARRY_OVER --dir experiments
"""

import numpy as np
from uqdbench.baselines.steered_elites import SteeredElites

import uqdbench
from uqdbench import Entry, Suite, Uncertainty


class NoSteering(SteeredElites):
    def steered(self):
        parents, mates = self.solutions[self.rng.choice(self.chosen, (2, self.batch_size))]
        return uqdbench.iso_line_dd(parents, mates, self.rng)


class NoPooling(SteeredElites):
    def weight_on_model(self):
        return np.zeros_like(self.noise)


class NoAiming(SteeredElites):
    def need(self, empty, distances):
        return np.ones(len(empty))


class RandomFeatures(SteeredElites):
    """With more of them, and without giving up, to be fair to the idea."""

    def __init__(self, problem, rng):
        super().__init__(problem, rng, training_steps=0, features=256, max_unexplained=1e9)


class NoFallback(SteeredElites):
    def model_passes(self, observed, noise):
        super().model_passes(observed, noise)
        return True


MAZE = "DeceptiveMaze-Hard-NoisyDynamics-v0"
ARMS = [
    f"RedundantArm-{n}-v0"
    for n in ("BimodalFitness", "LargeGaussDescriptor", "BimodalDescriptor", "GaussPhenotype")
]

ABLATION = Suite(
    "steered-elites-ablation",
    description="Steered Elites with one part taken out at a time.",
    tasks=[*ARMS, MAZE],
    seeds=range(3),
    entries=[
        Entry("steered-elites"),
        *(Entry(each, tasks=ARMS) for each in (NoSteering, NoPooling, NoAiming, RandomFeatures)),
        Entry(NoFallback, tasks=[MAZE]),
    ],
    checkpoints=1,
)


def gaussian(**sigmas):
    return [Uncertainty(place, "gaussian", {"sigma": sigma}) for place, sigma in sigmas.items()]


def rastrigin(solutions):
    x = 10.24 * solutions - 5.12
    return -(10 + x**2 - 10 * np.cos(2 * np.pi * x)).sum(axis=1), x[:, :2]


def kinked(solutions):
    """A fixed random network with kinks, which no short sum of sines can match."""
    rng = np.random.default_rng(5)
    first, second, last = (rng.standard_normal(shape) for shape in ((10, 24), (24, 24), (24, 3)))
    outputs = (np.abs(np.tanh((solutions - 0.5) @ first * 2) @ second / 3) - 0.8) @ last / 8
    return -np.abs(outputs[:, 0]), outputs[:, 1:]


uqdbench.register(
    "Rastrigin-v0",
    rastrigin,
    genes=6,
    grid=uqdbench.Grid((50, 50), [(-5.12, 5.12)] * 2),
    fitness_bounds=(-250, 0),
    uncertainty=gaussian(fitness=10, descriptor=0.2),
)
uqdbench.register(
    "Kinked-v0",
    kinked,
    genes=10,
    grid=uqdbench.Grid((50, 50), [(-1, 1)] * 2),
    fitness_bounds=(-2, 0),
    uncertainty=gaussian(fitness=0.1, descriptor=0.04),
)

CARRY_OVER = Suite(
    "steered-elites-carry-over",
    description="Steered Elites beside the strongest published baselines, away from the board.",
    tasks=[
        "Rastrigin-v0",
        "Kinked-v0",
        "RedundantArm-SmallGaussDescriptor-v0[joints=20]",
        "RedundantArm-GaussFitness-v0[joints=20]",
        "RedundantArm-SmallGaussDescriptor-v0[sigma=0.04]",
        "RedundantArm-GaussFitness-v0[sigma=0.5]",
        uqdbench.spec("RedundantArm-v0", uncertainty=gaussian(fitness=0.1, descriptor=0.02)).id,
        "RedundantArm-SmallGaussDescriptor-v0[joints=40]",
        "RedundantArm-GaussFitness-v0[joints=40]",
    ],
    seeds=range(3),
    entries=[
        Entry("steered-elites"),
        Entry("map-elites-sampling"),
        Entry("map-elites-sampling", {"samples": 2}),
        Entry("deep-grid-sampling", {"samples": 32}),
        Entry("parallel-adaptive-sampling"),
        Entry("adaptive-sampling", {"samples": 32}),
        Entry("extract-map-elites"),
        Entry("extract-map-elites", {"samples": 32}),
        Entry("cma-me", {"samples": 32}),
    ],
    checkpoints=1,
)

"""Gymnasium's ant on QDax's omnidirectional task, with a small feed-forward network.

BibTeX: chalumeau2024qdax, flageat2023uncertain, todorov2012mujoco
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats
from uqdbench.core.compiled import kernel, threaded_kernel
from uqdbench.core.elementary import expm1
from uqdbench.core.grid import Bounds
from uqdbench.tasks.robots import bodies
from uqdbench.tasks.robots.engine import UNSTABLE, Body, Noise, Physics, advance, begin
from uqdbench.tasks.robots.robot import Robot, square

OBSERVED, HIDDEN, MOTORS = 27, 8, 8
HEALTHY_HEIGHTS = (0.2, 1.0)
CONTROL_COST = 0.5
LOWEST_REWARD = 1 - CONTROL_COST * MOTORS

_FIRST_LAYER = (OBSERVED + 1) * HIDDEN


@dataclass(frozen=True, kw_only=True)
class OmniAnt(Robot, trusted=True):
    """The descriptor is where it ends. A healthy tick earns 1, and each costs half its effort.

    The ticks after a fall get the lowest reward. In Gymnasium they are free, and then a wasteful
    policy gains by jumping out of the healthy heights.

    Each layer's genes are a row of weights for each input and then the biases, all within ±1.
    """

    seconds: float = 5.0

    joints: ClassVar[int] = MOTORS
    steps_per_tick: ClassVar[int] = 5

    @property
    def genes(self) -> int:
        return _FIRST_LAYER + (HIDDEN + 1) * MOTORS

    @property
    def dimensions(self) -> int:
        return 2

    @property
    def fitness_bounds(self) -> tuple[float, float]:
        return self.ticks * LOWEST_REWARD, float(self.ticks)

    @property
    def descriptor_bounds(self) -> Bounds:
        return square(round(1.2 * self.seconds, 9))

    @cached_property
    def body(self) -> Body:
        return Body(bodies.ant(), 4, tuple(range(MOTORS)), tuple(range(MOTORS)))

    def act(self, physics: Physics, solution: Floats, noise: Noise) -> int:
        return _walk(physics, solution, noise)

    def judge(self, physics: Physics, ticks: int) -> tuple[float, ArrayLike]:
        end = physics.poses[ticks]
        return _reward(physics.efforts, ticks, end), end[:2]


@kernel
def _healthy(pose: Floats) -> bool:
    return bool(HEALTHY_HEIGHTS[0] <= pose[2] <= HEALTHY_HEIGHTS[1])


@kernel
def _reward(efforts: Floats, ticks: int, end: Floats) -> float:
    earned = ticks - (not _healthy(end))
    lost = len(efforts) - 1 - earned
    return float(earned - CONTROL_COST * efforts[1 : earned + 1].sum() + LOWEST_REWARD * lost)


@kernel
def _layer(weights: Floats, inputs: Floats, outputs: Floats) -> None:
    width = len(outputs)
    for unit in range(width):
        outputs[unit] = weights[len(inputs) * width + unit]
    for source in range(len(inputs)):
        for unit in range(width):
            outputs[unit] += weights[source * width + unit] * inputs[source]
    for unit in range(width):
        grown = expm1(2 * min(max(outputs[unit], -20.0), 20.0))
        outputs[unit] = grown / (grown + 2)  # tanh


@threaded_kernel
def _walk(physics: Physics, genes: Floats, noise: Noise) -> int:
    weights, ticks = 2 * genes - 1, len(physics.poses) - 1
    observed, hidden, actions = np.empty(OBSERVED), np.empty(HIDDEN), np.empty(MOTORS)
    if not begin(physics, noise):
        return UNSTABLE
    for tick in range(ticks):
        angles = len(physics.pose) - 2  # It does not know where it is.
        for i in range(OBSERVED):
            observed[i] = physics.pose[i + 2] if i < angles else physics.velocity[i - angles]
        _layer(weights[:_FIRST_LAYER], observed, hidden)
        _layer(weights[_FIRST_LAYER:], hidden, actions)
        if not advance(physics, noise, actions, tick):
            return UNSTABLE
        if not _healthy(physics.pose):
            return tick + 1
    return ticks

"""The hexapod of Cully, Clune, Tarapore and Mouret (2015), with its periodic controller.

BibTeX: cully2015robots, todorov2012mujoco
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats
from uqdbench.core.compiled import kernel, threaded_kernel
from uqdbench.core.errors import InputError
from uqdbench.core.grid import Bounds
from uqdbench.tasks.robots import bodies
from uqdbench.tasks.robots.engine import UNSTABLE, Body, Noise, Physics, advance, begin
from uqdbench.tasks.robots.robot import Robot, square

LEGS = 6
#: The samples in a signal's period of one second.
PERIOD = 100

_PHASES = ((0, 0.25), (0.5, 0.75), (0, 0.25), (0, 0.75), (0.5, 0.25), (0, 0.75))
#: The paper's reference gait.
TRIPOD = tuple(gene for swing, lift in _PHASES for gene in (1.0, swing, 0.5, 0.25, lift, 0.5))

# Rounded, so that they are the same with every C library.
_BELL = tuple(round(math.exp(-0.5 * (0.3 * k) ** 2), 12) for k in range(-10, 11))
_SMOOTHING = np.array(_BELL) / math.fsum(_BELL)


@dataclass(frozen=True, kw_only=True)
class _Hexapod(Robot):
    """For each leg: amplitude, phase and duty of the swing, and then of the lift."""

    #: Legs, numbered 0 to 5 clockwise from the right front.
    missing: tuple[int, ...] = ()
    unpowered: tuple[int, ...] = ()
    #: These have a lower leg of half the length.
    shortened: tuple[int, ...] = ()

    joints: ClassVar[int] = 3 * LEGS

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("missing", "unpowered", "shortened"):
            legs = getattr(self, name)
            if not isinstance(legs, tuple) or not all(
                type(k) is int and 0 <= k < LEGS for k in legs
            ):
                raise InputError(f"{name} must be a list of legs from 0 to 5, not {legs!r}.")

    @property
    def genes(self) -> int:
        return 6 * LEGS

    @cached_property
    def body(self) -> Body:
        joints = tuple(each for each in range(self.joints) if each // 3 not in self.missing)
        motors = tuple(each for each in joints if each // 3 not in self.unpowered)
        xml = bodies.hexapod(self.missing, self.unpowered, self.shortened)
        return Body(xml, LEGS, joints, motors)

    def act(self, physics: Physics, solution: Floats, noise: Noise) -> int:
        return _walk(physics, solution, noise)


@dataclass(frozen=True, kw_only=True)
class Hexapod(_Hexapod, trusted=True):
    """The fitness is the forward speed, and the descriptor each foot's share of time on the ground.

    Turning over ends the episode, with a speed of 0.
    """

    seconds: float = 5.0

    @property
    def dimensions(self) -> int:
        return LEGS

    @property
    def fitness_bounds(self) -> tuple[float, float]:
        return 0.0, 0.5

    def judge(self, physics: Physics, ticks: int) -> tuple[float, ArrayLike]:
        end = physics.poses[ticks]
        speed = 0.0 if _turned_over(end) else end[0] / self.seconds
        return speed, physics.touches[1 : ticks + 1].sum(axis=0) / ticks


@dataclass(frozen=True, kw_only=True)
class OmniHexapod(_Hexapod, trusted=True):
    """The descriptor is where it ends. There it should face along the arc that leads there.

    The fitness is minus the angle that it is off by, or −π if it has turned over.
    """

    seconds: float = 3.0

    @property
    def dimensions(self) -> int:
        return 2

    @property
    def fitness_bounds(self) -> tuple[float, float]:
        return -math.pi, 0.0

    @property
    def descriptor_bounds(self) -> Bounds:
        return square(round(0.2 * self.seconds, 9))

    def judge(self, physics: Physics, ticks: int) -> tuple[float, ArrayLike]:
        end = physics.poses[ticks]
        x, y, _, qw, qx, qy, qz = end[:7].tolist()
        heading = math.atan2(2 * (qw * qz + qx * qy), 1 - 2 * (qy * qy + qz * qz))
        off = abs(math.remainder(heading - 2 * math.atan2(y, x), math.tau))
        return -math.pi if _turned_over(end) else -off, (x, y)


@kernel
def targets_of(genes: Floats) -> Floats:
    """The target of each joint over one period, (100, 18)."""
    targets, wave = np.empty((PERIOD, 3 * LEGS)), np.empty(2 * PERIOD + len(_SMOOTHING))
    smooth = np.empty(PERIOD)
    for signal in range(2 * LEGS):
        amplitude, phase, duty = genes[3 * signal], genes[3 * signal + 1], genes[3 * signal + 2]
        # Less a hair, since 100 × 0.29 is under 29 in binary, and 100 × 0.07 over 7.
        high, shift = PERIOD * duty - 1e-9, int(PERIOD * phase + 1e-9)
        for i in range(PERIOD + len(_SMOOTHING)):
            wave[i] = 1.0 if (i + shift - len(_SMOOTHING) // 2) % PERIOD < high else -1.0
        smooth[:] = 0.0
        for k in range(len(_SMOOTHING)):
            for i in range(PERIOD):
                smooth[i] += _SMOOTHING[k] * wave[i + k]
        hip = signal // 2 * 3
        for i in range(PERIOD):
            if signal % 2:
                targets[i, hip + 1] = targets[i, hip + 2] = math.pi / 4 * amplitude * smooth[i]
            else:
                targets[i, hip] = math.pi / 8 * amplitude * smooth[i]
    return targets


@kernel
def _turned_over(pose: Floats) -> bool:
    return bool(pose[4] * pose[4] + pose[5] * pose[5] > 0.5)


@threaded_kernel
def _walk(physics: Physics, genes: Floats, noise: Noise) -> int:
    targets, ticks = targets_of(genes), len(physics.poses) - 1
    if not begin(physics, noise):
        return UNSTABLE
    for tick in range(ticks):
        if not advance(physics, noise, targets[tick % PERIOD], tick):
            return UNSTABLE
        if _turned_over(physics.pose):
            return tick + 1
    return ticks

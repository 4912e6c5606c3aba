"""The biped of Lehman and Stanley (2011), with its continuous-time recurrent network.

BibTeX: lehman2011abandoning, todorov2012mujoco
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, Integers
from uqdbench.core.compiled import kernel, threaded_kernel
from uqdbench.core.elementary import expm1
from uqdbench.core.grid import Bounds
from uqdbench.core.network import Network, Trait
from uqdbench.tasks.robots import bodies
from uqdbench.tasks.robots.engine import TIME_STEP, UNSTABLE, Body, Noise, Physics, advance, begin
from uqdbench.tasks.robots.robot import Robot, square

FEET, MOTORS, UNITS, MAX_WEIGHT = 2, 6, 12, 5.0
TIME_CONSTANT, BIAS = Trait(0.1, 5.0, 0.5), Trait(-8.0, 8.0, 0.5)
#: The torso starts at 1.
FALLEN_HEIGHT = 0.525
#: How many places make the descriptor of a walk.
MARKS = 15

#: As in Lehman's code, each output starts linked to itself and to its twin on the other leg.
NETWORK = Network(
    inputs=FEET,
    outputs=MOTORS,
    units=UNITS,
    max_weight=MAX_WEIGHT,
    first_links=tuple((k, FEET + (k + leg) % MOTORS) for k in range(MOTORS) for leg in (0, 3)),
    traits=(TIME_CONSTANT, BIAS),
)

_RANGES = np.array(bodies.BIPED_JOINTS * FEET)
# A brain has a column for each unit. Its rows are the weights from each source, and then these.
_RATE, _BIAS, _STATE, _SUM = range(FEET + UNITS, FEET + UNITS + 4)
_WARM_UP_STEPS = 100  # Lehman's code too lets the network run for a second before the start.


@dataclass(frozen=True, kw_only=True)
class _Biped(Robot):
    """The inputs are the feet's contacts, left first. Its place is that of its centre of mass."""

    joints: ClassVar[int] = MOTORS

    @property
    def network(self) -> Network:
        return NETWORK

    @property
    def genes(self) -> int:
        return NETWORK.genes

    @cached_property
    def body(self) -> Body:
        return Body(bodies.biped(), FEET, tuple(range(MOTORS)), tuple(range(MOTORS)))

    def act(self, physics: Physics, solution: Floats, noise: Noise) -> int:
        return _walk(physics, solution, noise)

    def path(self, physics: Physics) -> Floats:
        return physics.centres


@dataclass(frozen=True, kw_only=True)
class Biped(_Biped, trusted=True):
    """The fitness is the distance from the start. The descriptor is (x·|x|, y·|y|) at 15 times."""

    seconds: float = 15.0

    @property
    def dimensions(self) -> int:
        return 2 * MARKS

    @property
    def fitness_bounds(self) -> tuple[float, float]:
        return 0.0, 15.0

    @cached_property
    def _marks(self) -> Integers:
        return -(-self.ticks * np.arange(1, MARKS + 1) // MARKS)

    def judge(self, physics: Physics, ticks: int) -> tuple[float, ArrayLike]:
        return _distance_and_places(physics.centres, self._marks, ticks)


@dataclass(frozen=True, kw_only=True)
class OmniBiped(_Biped, trusted=True):
    """The fitness is the time upright, and the descriptor is where it ends."""

    seconds: float = 3.0

    @property
    def dimensions(self) -> int:
        return 2

    @property
    def fitness_bounds(self) -> tuple[float, float]:
        return 0.0, self.seconds

    @property
    def descriptor_bounds(self) -> Bounds:
        return square(round(0.6 * self.seconds, 9))

    def judge(self, physics: Physics, ticks: int) -> tuple[float, ArrayLike]:
        return self.seconds * ticks / self.ticks, physics.centres[ticks]


@kernel
def _distance_and_places(path: Floats, marks: Integers, ticks: int) -> tuple[float, Floats]:
    places = np.empty(2 * len(marks))
    for i in range(len(places)):
        way = path[min(marks[i // 2], ticks), i % 2] - path[0, i % 2]
        places[i] = way * abs(way)
    return math.sqrt(abs(places[-2]) + abs(places[-1])), places


@kernel
def _across(low: float, high: float, share: float) -> float:
    return low + share * (high - low)


@kernel
def brain_of(genes: Floats) -> Floats:
    sources = FEET + UNITS
    brain = np.zeros((_SUM + 1, UNITS))
    for unit in range(UNITS):
        for source in range(sources):
            brain[source, unit] = MAX_WEIGHT * (2 * genes[unit * sources + source] - 1)
        slowness, bias = genes[UNITS * sources + unit], genes[UNITS * (sources + 1) + unit]
        brain[_RATE, unit] = TIME_STEP / _across(TIME_CONSTANT.low, TIME_CONSTANT.high, slowness)
        brain[_BIAS, unit] = _across(BIAS.low, BIAS.high, bias)
    return brain


@kernel
def think(brain: Floats, signals: Floats) -> None:
    """One step of y += (dt/τ)(Σ w·o − y) and o = sigmoid(y + b). Signals are inputs, then o."""
    for unit in range(UNITS):
        brain[_SUM, unit] = 0.0
    for source in range(FEET + UNITS):
        signal = signals[source]
        for unit in range(UNITS):
            brain[_SUM, unit] += brain[source, unit] * signal
    for unit in range(UNITS):
        brain[_STATE, unit] += brain[_RATE, unit] * (brain[_SUM, unit] - brain[_STATE, unit])
        signals[FEET + unit] = 1 / (2 + expm1(-brain[_STATE, unit] - brain[_BIAS, unit]))


@threaded_kernel
def _walk(physics: Physics, genes: Floats, noise: Noise) -> int:
    brain, signals, targets = brain_of(genes), np.zeros(FEET + UNITS), np.empty(MOTORS)
    for _ in range(_WARM_UP_STEPS):
        think(brain, signals)
    if not begin(physics, noise):
        return UNSTABLE
    ticks = len(physics.poses) - 1
    for tick in range(ticks):
        for foot in range(FEET):
            signals[foot] = physics.touches[tick, foot]
        think(brain, signals)
        for motor in range(MOTORS):
            targets[motor] = _across(_RANGES[motor, 0], _RANGES[motor, 1], signals[FEET + motor])
        if not advance(physics, noise, targets, tick):
            return UNSTABLE
        if physics.pose[2] < FALLEN_HEIGHT:
            return tick + 1
    return ticks

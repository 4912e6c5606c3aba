"""What all robots share: episodes in threads, their noise, and their record."""

from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from uqdbench.core.checks import Count, Floats, as_finite, as_floats
from uqdbench.core.errors import InputError, SimulatorError
from uqdbench.core.threads import over_rows
from uqdbench.tasks.environment import Environment
from uqdbench.tasks.robots.engine import (
    TIME_STEP,
    TORSO,
    UNSTABLE,
    Body,
    Noise,
    Physics,
    physics_of,
)
from uqdbench.tasks.spec import TaskSpec

MAX_SECONDS, MAX_SUBSTEPS = 300, 1000

_SKETCH_POINTS = 31


class Motion(NamedTuple):
    """One episode, with a row for each tick of the controller up to its end or a fall."""

    times: Floats
    #: MuJoCo's `qpos`: the torso's place and quaternion, then the angle of each joint.
    poses: Floats
    #: 1 for each foot that is on the ground.
    touches: Floats


@dataclass(frozen=True, kw_only=True)
class Robot(Environment):
    """An unstable episode has the lowest fitness, and a descriptor of zeros."""

    seconds: float
    #: Cuts each step of 0.01 s into this many, which leaves the controller's pace as it is.
    substeps: Count = 1

    requires: ClassVar[tuple[str, ...]] = ("mujoco",)
    abridged: ClassVar[Mapping[str, Any]] = {"seconds": 0.2, "reevaluations": 2}

    #: Of the intact robot. Each joint has a motor.
    joints: ClassVar[int]
    #: The steps of 0.01 s from one command to the next.
    steps_per_tick: ClassVar[int] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 < as_finite("seconds", self.seconds) <= MAX_SECONDS:
            raise InputError(f"seconds must lie above 0 and up to {MAX_SECONDS}: {self.seconds}.")
        if abs(self.ticks * self.tick - self.seconds) > 1e-9 or not self.ticks:
            raise InputError(f"seconds must be a multiple of {self.tick:g}, not {self.seconds}.")
        if self.substeps > MAX_SUBSTEPS:
            raise InputError(f"substeps may be {MAX_SUBSTEPS:,} at most, not {self.substeps:,}.")

    @property
    def tick(self) -> float:
        return TIME_STEP * self.steps_per_tick

    @cached_property
    def ticks(self) -> int:
        return round(self.seconds / self.tick)

    @property
    @abstractmethod
    def body(self) -> Body: ...

    @abstractmethod
    def act(self, physics: Physics, solution: Floats, noise: Noise) -> int:
        """Run an episode. Returns the ticks that it lasted, or `UNSTABLE`."""

    @abstractmethod
    def judge(self, physics: Physics, ticks: int) -> tuple[float, ArrayLike]:
        """The fitness and the descriptor of the episode on record."""

    def path(self, physics: Physics) -> Floats:
        """The x and y that count as the robot's place, tick by tick."""
        return physics.poses[:, :2]

    @property
    def noise_inputs(self) -> dict[str, int]:
        return {
            "phenotype": self.joints,
            "initial_state": 2 * (TORSO + self.joints) - 1,
            "dynamics": self.ticks * self.joints,
        }

    def evaluate(self, solutions: Floats, **noise: Floats) -> tuple[Floats, Floats]:
        fitness = np.full(len(solutions), float(self.fitness_bounds[0]))
        descriptors = np.zeros((len(solutions), self.dimensions))

        def keep(row: int, physics: Physics, ticks: int) -> None:
            fitness[row], descriptors[row] = self.judge(physics, ticks)

        self._run(solutions, noise, keep)
        return fitness, descriptors

    def sketch(self, solutions: Floats) -> Floats:
        """The path on the ground, without noise."""
        paths = np.zeros((len(solutions), _SKETCH_POINTS, 2))

        def keep(row: int, physics: Physics, ticks: int) -> None:
            paths[row] = self.path(physics)[np.linspace(0, ticks, _SKETCH_POINTS).astype(int)]

        self._run(solutions, {}, keep)
        return paths

    def landmarks(self) -> dict[str, tuple[float, float]]:
        return {"start": (0.0, 0.0)}

    def motion(self, solution: ArrayLike) -> Motion:
        """The whole episode of one solution, without noise."""
        found = []

        def keep(_: int, physics: Physics, ticks: int) -> None:
            rows = (each[: ticks + 1].copy() for each in (physics.poses, physics.touches))
            found.append(Motion(self.tick * np.arange(ticks + 1.0), *rows))

        self._run(as_floats("solution", solution, (self.genes,)).clip(0, 1)[None], {}, keep)
        if not found:
            raise SimulatorError("The episode of this solution is unstable.")
        return found[0]

    def _run(
        self,
        solutions: Floats,
        noise: Mapping[str, Floats],
        keep: Callable[[int, Physics, int], None],
    ) -> None:
        none = np.empty((len(solutions), 0))
        draws = [noise.get(location, none) for location in Noise._fields]
        # Episodes differ in length, so each thread takes the next row that is left.
        rows, body = iter(range(len(solutions))), self.body

        def work(_: slice) -> None:
            try:
                physics = physics_of(body, self.ticks, self.steps_per_tick, self.substeps)
                for row in rows:
                    own = Noise(draws[0][row], draws[1][row], draws[2][row])
                    if (ticks := self.act(physics, solutions[row], own)) != UNSTABLE:
                        keep(row, physics, ticks)
            finally:
                deque(rows, maxlen=0)  # After Ctrl-C the other threads stop too.

        over_rows(work, len(solutions), 1)


def robot_of(spec: TaskSpec) -> Robot:
    if not isinstance(spec.environment, Robot):
        raise InputError(f"{spec.id} is no legged robot, so it has no gait to show.")
    return spec.environment


def square(half_width: float) -> tuple[tuple[float, float], ...]:
    return ((-half_width, half_width),) * 2

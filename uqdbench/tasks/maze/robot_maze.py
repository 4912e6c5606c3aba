"""The mazes of Lehman and Stanley (2008, 2011), for a robot with a recurrent controller."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from uqdbench.core.checks import Count, Floats, as_floats
from uqdbench.core.errors import InputError
from uqdbench.core.grid import Bounds
from uqdbench.core.network import Network
from uqdbench.core.threads import over_rows
from uqdbench.tasks.environment import Environment
from uqdbench.tasks.maze import robot

MAX_PATH_POINTS = 500
MAX_WALLS = 10_000

_BEST = 300.0

# NEAT starts from one hidden unit, between all inputs and both outputs.
_NETWORK = Network(
    inputs=robot.INPUTS,
    outputs=2,
    units=robot.UNITS,
    max_weight=robot.MAX_WEIGHT,
    first_links=(*((2, k) for k in range(robot.INPUTS)), *((k, robot.INPUTS + 2) for k in (0, 1))),
    constant_inputs=1,
)


@dataclass(frozen=True, kw_only=True)
class RobotMaze(Environment, trusted=True):
    """Genes are the controller's weights. The descriptor is where the robot ends.

    With more `path_points`, it is where the robot is at that many evenly spaced times.

    BibTeX: lehman2011abandoning, lehman2008exploiting
    """

    walls: tuple[tuple[float, float, float, float], ...]
    #: x, y and the heading in degrees.
    start: tuple[float, float, float]
    goal: tuple[float, float]
    #: The width and the height that the cells cover.
    size: tuple[float, float]
    path_points: Count = 1

    phenotype_span: ClassVar[float] = 2 * robot.MAX_WEIGHT
    y_points_down: ClassVar[bool] = True
    solved_fitness: ClassVar[float] = _BEST - robot.GOAL_RADIUS

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.path_points > MAX_PATH_POINTS:
            raise InputError(f"path_points may be {MAX_PATH_POINTS} at most: {self.path_points}.")

    def check(self) -> None:
        walls = self.scenery()
        as_floats("size", self.size, (2,))
        as_floats("goal", self.goal, (2,))
        start = as_floats("start", self.start, (3,))[:2]
        if len(walls) > MAX_WALLS:
            raise InputError(f"A maze may have {MAX_WALLS:,} walls, not {len(walls):,}.")
        spans, offsets = walls[:, 2:] - walls[:, :2], start - walls[:, :2]
        lengths = (spans**2).sum(axis=1)
        if (lengths == 0).any():
            raise InputError(f"walls must have a length, but row {lengths.argmin()} is a point.")
        shares = np.clip((offsets * spans).sum(axis=1) / lengths, 0, 1)
        close = np.hypot(*(offsets - shares[:, None] * spans).T) < robot.RADIUS
        if close.any():
            raise InputError(
                f"The robot, of radius {robot.RADIUS:g}, would start inside wall {close.argmax()}."
            )

    @property
    def network(self) -> Network:
        return _NETWORK

    @property
    def genes(self) -> int:
        return _NETWORK.genes

    @property
    def dimensions(self) -> int:
        return 2 * self.path_points

    @property
    def fitness_bounds(self) -> tuple[float, float]:
        return 0.0, _BEST

    @property
    def descriptor_bounds(self) -> Bounds:
        return ((0.0, self.size[0]), (0.0, self.size[1])) * self.path_points

    @property
    def noise_inputs(self) -> dict[str, int]:
        return {"initial_state": 3, "dynamics": 2 * robot.STEPS}

    @cached_property
    def layout(self) -> tuple[robot.Singles, robot.Singles]:
        """The walls and the goal as the simulator takes them."""
        return self.scenery().astype(np.float32), np.array(self.goal, np.float32)

    def evaluate(self, solutions: Floats, **noise: Floats) -> tuple[Floats, Floats]:
        paths = self._paths(solutions, self.path_points, **noise)
        return self.fitness_at(paths[:, -1]), paths.reshape(len(solutions), self.dimensions)

    def fitness_at(self, places: Floats) -> Floats:
        return np.maximum(_BEST - np.sqrt(((places - self.goal) ** 2).sum(axis=-1)), 0.0)

    def _paths(self, solutions: Floats, points: int, **noise: Floats) -> Floats:
        count = len(solutions)
        poses = noise.get("initial_state", np.zeros((count, 3))) + self.start
        motors = noise.get("dynamics", np.empty((count, 0)))
        steps = -(-robot.STEPS * np.arange(1, points + 1) // points)
        paths, layout = np.empty((count, points, 2)), self.layout

        def simulate(rows: slice) -> None:
            robot.run_episodes(
                solutions[rows], poses[rows], motors[rows], *layout, steps, paths[rows]
            )

        over_rows(simulate, count, robot.LANES)
        return paths

    def sketch(self, solutions: Floats) -> Floats:
        starts = np.tile(self.start[:2], (len(solutions), 1, 1))
        return np.hstack([starts, self._paths(solutions, robot.STEPS // 4)])

    def scenery(self) -> Floats:
        return as_floats("walls", self.walls, (None, 4))

    def landmarks(self) -> dict[str, tuple[float, float]]:
        return {"start": self.start[:2], "goal": self.goal}


# fmt: off
MEDIUM = RobotMaze(
    start=(30, 22, 0), goal=(270, 100), size=(300, 140),
    walls=(
        (293, 7, 289, 130), (289, 130, 6, 134), (6, 134, 8, 5), (8, 5, 292, 7),
        (241, 130, 58, 65), (114, 7, 73, 42), (130, 91, 107, 46), (196, 8, 139, 51),
        (219, 122, 182, 63), (267, 9, 214, 63), (271, 129, 237, 88),
    ),
)
HARD = RobotMaze(
    start=(36, 184, 0), goal=(31, 20), size=(200, 200),
    walls=(
        (41, 5, 3, 8), (3, 8, 4, 49), (4, 49, 57, 53), (4, 49, 7, 202),
        (7, 202, 195, 198), (195, 198, 186, 8), (186, 8, 39, 5), (56, 54, 56, 157),
        (57, 106, 158, 162), (77, 201, 108, 164), (6, 80, 33, 121), (192, 146, 87, 91),
        (56, 55, 133, 30),
    ),
)
# fmt: on

_BY_THE_START = ((4, 49, 7, 202), (7, 202, 195, 198))
OPEN = replace(HARD, walls=tuple(wall for wall in HARD.walls if wall not in _BY_THE_START))

"""The maze robot as an ordinary Gymnasium environment, one step at a time."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from uqdbench.core.checks import as_floats
from uqdbench.core.errors import InputError, unknown_name
from uqdbench.tasks.maze import robot
from uqdbench.tasks.maze.robot_maze import RobotMaze
from uqdbench.tasks.registry import spec

_PIXELS = 3  # To a unit of length.


class MazeRobotEnv(gymnasium.Env[Any, Any]):
    """It observes six rangefinders and four radars, and acts by the two outputs, all in [0, 1].

    A step's reward is the fitness that it gains, so that an episode's return is the task's
    fitness less that of the start. `info` holds the position, the heading and the fitness.
    """

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 30}  # type: ignore[misc]

    def __init__(self, task: str, render_mode: str | None = None, **settings: Any) -> None:
        chosen = spec(task, **settings)
        if not isinstance(chosen.environment, RobotMaze) or chosen.uncertainty:
            raise InputError(f"The robot needs a robot maze without noise, not {chosen.id}.")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise unknown_name("render mode", render_mode, self.metadata["render_modes"])
        self.maze, self.render_mode = chosen.environment, render_mode
        self.observation_space = Box(0.0, 1.0, (10,), np.float32)
        self.action_space = Box(0.0, 1.0, (2,), np.float32)
        self.reset()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[robot.Singles, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = robot.start_state(np.array([self.maze.start], float))
        self._trail: list[Any] = []
        return self._observe()

    def step(self, action: ArrayLike) -> tuple[robot.Singles, float, bool, bool, dict[str, Any]]:
        outputs = as_floats("action", action, (2,)).clip(0.0, 1.0)
        self._state[robot.OUTPUTS], self._state[robot.OUTPUTS + robot.LANES] = outputs
        before = self._fitness
        arrived = not robot.move(self._state, *self.maze.layout)
        observation, info = self._observe()
        return observation, self._fitness - before, arrived, False, info

    def _observe(self) -> tuple[robot.Singles, dict[str, Any]]:
        robot.sense(self._state, *self.maze.layout)
        position = self._state[robot.X : robot.HEADING : robot.LANES].astype(float)
        self._fitness: float = float(self.maze.fitness_at(position))
        self._trail.append(tuple(position * _PIXELS))
        heading = float(self._state[robot.HEADING])
        info = {"position": position, "heading": heading, "fitness": self._fitness}
        return self._state[robot.RANGES : robot.UNIT_VALUES : robot.LANES].copy(), info

    def render(self) -> NDArray[np.uint8] | None:
        if self.render_mode is None:
            return None
        from PIL import Image, ImageDraw

        width, height = (round(_PIXELS * (side + 4)) for side in self.maze.size)
        image = Image.new("RGB", (width, height), "white")
        pen = ImageDraw.Draw(image)
        for wall in self.maze.scenery():
            pen.line(tuple(wall * _PIXELS), "black", 3)
        pen.circle(
            tuple(np.multiply(self.maze.goal, _PIXELS)), robot.GOAL_RADIUS * _PIXELS, "green"
        )
        pen.line(self._trail, "lightsteelblue", 2)
        here, radius = self._trail[-1], robot.RADIUS * _PIXELS
        pen.circle(here, radius, "royalblue")
        nose = here + radius * self._state[robot.COS : robot.NEXT_X : robot.LANES]
        pen.line([here, tuple(nose)], "white", 3)
        return np.array(image)

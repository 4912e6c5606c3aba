"""Tasks as Gymnasium bandits: the action is a solution, the reward its fitness, and the
observation its descriptor.

They never terminate. If they did, a vector environment would spend every second step on a reset
and report the reward 0, which is the arm's best fitness.
"""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, as_count, as_floats
from uqdbench.core.errors import InputError
from uqdbench.tasks.registry import make
from uqdbench.tasks.task import Task

# Noisy descriptors leave the grid's box, and Gymnasium warns of infinite bounds.
_FAR = float(np.finfo(np.float32).max)


def _set_up(task_id: str, render_mode: str | None, settings: dict[str, Any]) -> tuple[Task, Box]:
    if render_mode is not None:
        raise InputError(f"A task does not render, so render_mode cannot be {render_mode!r}.")
    if "seed" in settings:
        raise InputError("Seed a Gymnasium environment with reset(seed=...).")
    task = make(task_id, **settings)
    return task, Box(-_FAR, _FAR, task.descriptor_space.shape, np.float64)


class TaskEnv(gymnasium.Env[Any, Any]):
    """One solution a step. `reset` observes zeros."""

    def __init__(self, task: str, render_mode: str | None = None, **settings: Any) -> None:
        self.task, self.observation_space = _set_up(task, render_mode, settings)
        self.action_space = self.task.solution_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        return np.zeros(self.task.descriptor_space.shape), {}

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        solution = as_floats("action", action, self.task.solution_space.shape)
        fitness, descriptors = self.task.evaluate(solution[None], rng=self.np_random)
        return descriptors[0], float(fitness[0]), False, False, {}


class TaskVectorEnv(VectorEnv[Any, Any, Any]):
    """`num_envs` solutions a step, in one batched evaluation."""

    def __init__(
        self, task: str, num_envs: int = 1, render_mode: str | None = None, **settings: Any
    ) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}
        self.num_envs = as_count("num_envs", num_envs)
        self.task, self.single_observation_space = _set_up(task, render_mode, settings)
        self.single_action_space = self.task.solution_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | list[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        if isinstance(seed, list | tuple):
            self.np_random = np.random.default_rng(seed)
        else:
            super().reset(seed=seed)
        return np.zeros((self.num_envs, *self.task.descriptor_space.shape)), {}

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Any, Any, dict[str, Any]]:
        solutions = as_floats("actions", actions, (self.num_envs, *self.task.solution_space.shape))
        fitness, descriptors = self.task.evaluate(solutions, rng=self.np_random)
        terminated, truncated = np.zeros((2, self.num_envs), bool)
        return descriptors, fitness, terminated, truncated, {}

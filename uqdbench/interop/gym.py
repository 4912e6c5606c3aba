"""Tasks as Gymnasium bandits: the action is a solution, the reward its fitness, and the
observation its descriptor.

They never terminate. If they did, a vector environment would spend every second step on a reset
and report the reward 0, which is the arm's best fitness.
"""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from uqdbench.core.checks import Floats, as_count, as_floats
from uqdbench.core.errors import InputError
from uqdbench.tasks.portable_id import PortableId
from uqdbench.tasks.registry import make
from uqdbench.tasks.spec import variant
from uqdbench.tasks.task import Task

# Noisy descriptors leave the grid's box, and Gymnasium warns of infinite bounds.
_FAR = float(np.finfo(np.float32).max)


def _set_up(task_id: str, render_mode: str | None, settings: dict[str, Any]) -> tuple[Task, Box]:
    if render_mode is not None:
        raise InputError(f"A task does not render, so render_mode cannot be {render_mode!r}.")
    if "seed" in settings:
        raise InputError("Seed a Gymnasium environment with reset(seed=...).")
    if isinstance(task_id, PortableId):
        task = Task(variant(task_id.spec, settings))
    else:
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
    """`num_envs` solutions a step. It steps, truncates and resets as `SyncVectorEnv` does.

    A list of seeds gives each environment the very noise that it has there. One seed, or none,
    gives them all one stream, so that a step is one batched evaluation.
    """

    def __init__(
        self,
        task: str,
        num_envs: int = 1,
        render_mode: str | None = None,
        max_episode_steps: int | None = None,
        disable_env_checker: bool | None = None,  # `make_vec` passes it on in this mode.
        **settings: Any,
    ) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}
        self.num_envs = as_count("num_envs", num_envs)
        self.task, self.single_observation_space = _set_up(task, render_mode, settings)
        self.single_action_space = self.task.solution_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

        unlimited = max_episode_steps in (None, -1)
        self._limit = np.inf if unlimited else as_count("max_episode_steps", max_episode_steps)
        self._steps = np.zeros(self.num_envs, int)
        self._observations = np.zeros((self.num_envs, *self.task.descriptor_space.shape))
        #: One for each environment, or empty while they share `np_random`.
        self._streams: list[np.random.Generator] = []

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"reset_mask must be {self.num_envs} booleans, not {chosen!r}.")
        if seed is not None and np.ndim(seed):  # type: ignore[arg-type]
            self._seed_each(seed, chosen)
        elif seed is not None:
            first = as_count("seed", seed, minimum=0)
            if chosen.all():
                super().reset(seed=first)
                self._streams = []
            else:
                self._seed_each(range(first, first + self.num_envs), chosen)
        self._steps[chosen], self._observations[chosen] = 0, 0.0
        return self._observations.copy(), {}

    def _seed_each(self, seeds: Any, chosen: NDArray[np.bool_]) -> None:
        if len(seeds) != self.num_envs:
            raise InputError(f"{self.num_envs} environments need as many seeds, not {len(seeds)}.")
        streams = list(self._streams or self.np_random.spawn(self.num_envs))
        for env in np.flatnonzero(chosen):
            if seeds[env] is not None:
                streams[env] = seeding.np_random(as_count("seed", seeds[env], minimum=0))[0]
        self._streams = streams

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Any, Any, dict[str, Any]]:
        solutions = as_floats("actions", actions, (self.num_envs, *self.task.solution_space.shape))
        # The step after a truncation is a reset, which ignores its action.
        running = self._steps < self._limit
        fitness, descriptors = np.zeros(self.num_envs), np.zeros_like(self._observations)
        for envs, rng in self._batches(running):
            fitness[envs], descriptors[envs] = self.task.evaluate(solutions[envs], rng=rng)
        self._steps, self._observations = (self._steps + 1) * running, descriptors.copy()
        return descriptors, fitness, np.zeros(self.num_envs, bool), self._steps >= self._limit, {}

    def _batches(self, running: NDArray[np.bool_]) -> list[tuple[Any, np.random.Generator]]:
        if self._streams:
            return [(slice(env, env + 1), self._streams[env]) for env in np.flatnonzero(running)]
        return [(slice(None) if running.all() else running, self.np_random)]

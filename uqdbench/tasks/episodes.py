"""Any Gymnasium environment as a simulator: a solution is the weights of a policy network."""

import itertools
import threading
import weakref
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike

from uqdbench.core.checks import Floats, as_count
from uqdbench.core.errors import InputError

#: Of a policy's weights, unless the task is registered with other `bounds`.
WEIGHT_BOUNDS = (-1.0, 1.0)


class Episode(NamedTuple):
    """What happened in one episode, step by step. The functions given to `Episodes` get one."""

    #: (steps + 1, inputs), from the reset on, as `gymnasium.spaces.flatten` gives them.
    observations: Floats
    #: (steps, ...), as the environment got them.
    actions: np.ndarray
    #: (steps,), the reward of each step.
    rewards: Floats
    #: The environment's `info` that came with each observation.
    infos: list[dict[str, Any]]
    #: False if it ran out of time.
    terminated: bool


def total_reward(episode: Episode) -> float:
    return float(episode.rewards.sum())


@dataclass(frozen=True, eq=False)
class Episodes:
    """Episodes of a Gymnasium environment, which is an ID or a function that makes one.

    The policy has tanh layers of the sizes in `hidden`. The genes are each layer's weights
    (inputs × outputs, row by row) and then its biases. `descriptor` and `fitness` are functions of
    an `Episode`. Call it with weights and a generator for one sample, or `play` for the episode.
    """

    environment: str | Callable[[], gymnasium.Env[Any, Any]]
    _: KW_ONLY
    descriptor: Callable[[Episode], ArrayLike]
    fitness: Callable[[Episode], float] = total_reward
    hidden: tuple[int, ...] = (8,)
    #: By default the environment's own limit.
    max_steps: int | None = None

    #: The sizes of all layers, from the observation to the action.
    layers: tuple[int, ...] = field(init=False)
    # Another process may not have registered the ID.
    _recipe: Any = field(init=False, repr=False)

    def __post_init__(self) -> None:
        for name in ("descriptor", "fitness"):
            if not callable(getattr(self, name)):
                raise InputError(f"{name} must be a function of an episode.")
        if not isinstance(self.hidden, tuple | list):
            raise InputError(f"hidden must list the layers' sizes, such as (8,): {self.hidden!r}.")
        hidden = tuple(as_count("A size in hidden", size) for size in self.hidden)
        steps = None if self.max_steps is None else as_count("max_steps", self.max_steps)
        with _made(self.environment, steps) as made:
            steps = steps or (made.spec.max_episode_steps if made.spec else None)
            if not steps:
                raise InputError("The environment has no time limit, so Episodes needs max_steps=.")
            layers = _inputs(made.observation_space), *hidden, _outputs(made.action_space)
            recipe = made.spec if isinstance(self.environment, str) else self.environment
        settled = {"hidden": hidden, "max_steps": steps, "layers": layers, "_recipe": recipe}
        for name, value in settled.items():
            object.__setattr__(self, name, value)

    @property
    def genes(self) -> int:
        """The number of weights and biases in the policy."""
        return sum((inputs + 1) * outputs for inputs, outputs in itertools.pairwise(self.layers))

    def __call__(self, weights: Floats, rng: np.random.Generator) -> tuple[float, ArrayLike]:
        episode = self.play(weights, rng)
        return self.fitness(episode), self.descriptor(episode)

    def play(self, weights: ArrayLike, rng: np.random.Generator) -> Episode:
        """One episode, whose reset is seeded from `rng`."""
        *hidden, (last, last_biases) = self._split(np.asarray(weights, np.float64))
        environment = self._instance()
        space, act = environment.observation_space, _actor(environment.action_space)
        observation, info = environment.reset(seed=int(rng.integers(2**63)))
        observations, infos = [np.array(spaces.flatten(space, observation), float)], [dict(info)]
        actions, rewards, terminated = [], [], False
        for _ in range(self.max_steps or 0):
            signal = observations[-1]
            for matrix, biases in hidden:
                signal = np.tanh(signal @ matrix + biases)
            actions.append(act(signal @ last + last_biases))
            observation, reward, terminated, truncated, info = environment.step(actions[-1])
            observations.append(np.array(spaces.flatten(space, observation), float))
            rewards.append(reward)
            infos.append(dict(info))
            if terminated or truncated:
                break
        return Episode(
            np.array(observations),
            np.array(actions),
            np.array(rewards, np.float64),
            infos,
            bool(terminated),
        )

    def _split(self, weights: Floats) -> list[tuple[Floats, Floats]]:
        if weights.shape != (self.genes,):
            raise InputError(f"weights must have shape ({self.genes},), not {weights.shape}.")
        layers, start = [], 0
        for inputs, outputs in itertools.pairwise(self.layers):
            block = weights[start : (start := start + (inputs + 1) * outputs)].reshape(-1, outputs)
            layers.append((block[:-1], block[-1]))
        return layers

    def _instance(self) -> gymnasium.Env[Any, Any]:
        """One for each thread, kept out of the fields since it may not pickle."""
        instances = vars(_thread).setdefault("instances", weakref.WeakKeyDictionary())
        if self not in instances:
            instances[self] = _made(self._recipe, self.max_steps)
        return instances[self]


_thread = threading.local()


def _made(recipe: Any, max_steps: int | None) -> gymnasium.Env[Any, Any]:
    if isinstance(recipe, str | gymnasium.envs.registration.EnvSpec):
        try:
            return gymnasium.make(recipe, max_episode_steps=max_steps, disable_env_checker=True)
        except (gymnasium.error.Error, ImportError) as error:
            raise InputError(f"Gymnasium cannot make {recipe!r}: {error}") from None
    if not callable(recipe) or not isinstance(made := recipe(), gymnasium.Env):
        raise InputError(
            f"Episodes needs a Gymnasium ID, or a function that makes an environment: {recipe!r}."
        )
    return made


def _inputs(space: spaces.Space[Any]) -> int:
    try:
        return spaces.flatdim(space)
    except ValueError, NotImplementedError:
        raise InputError(f"A policy cannot observe {space}, which has no fixed size.") from None


def _outputs(space: spaces.Space[Any]) -> int:
    _actor(space)
    return spaces.flatdim(space)


def _actor(space: spaces.Space[Any]) -> Callable[[Floats], Any]:
    """The function from the last layer's outputs to an action in the space."""
    if isinstance(space, spaces.Discrete):
        return lambda outputs: int(space.start + outputs.argmax())
    if isinstance(space, spaces.MultiDiscrete):
        ends = space.nvec.cumsum()[:-1]

        def choices(outputs: Floats) -> Any:
            best = np.reshape([each.argmax() for each in np.split(outputs, ends)], space.shape)
            return (space.start + best).astype(space.dtype)

        return choices
    if isinstance(space, spaces.MultiBinary):
        return lambda outputs: (outputs > 0).astype(space.dtype).reshape(space.shape)
    if isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.floating):
        return _box_actor(space)
    raise InputError(
        f"A policy cannot act in {space}. It needs a Box of floats, Discrete, MultiDiscrete or "
        "MultiBinary."
    )


def _box_actor(space: spaces.Box) -> Callable[[Floats], Any]:
    """tanh spans an axis that has two bounds. Any other axis gets the output, clipped."""
    low, high = (each.ravel().astype(np.float64) for each in (space.low, space.high))
    bounded = np.isfinite(low) & np.isfinite(high)
    bottom, top = np.where(bounded, [low, high], 0.0)
    middle, reach = (top + bottom) / 2, (top - bottom) / 2

    def act(outputs: Floats) -> Any:
        action = np.where(bounded, middle + reach * np.tanh(outputs), outputs)
        return np.minimum(np.maximum(action, low), high).astype(space.dtype).reshape(space.shape)

    return act

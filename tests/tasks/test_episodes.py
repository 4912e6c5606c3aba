"""Gymnasium environments as tasks."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import uqdbench
from uqdbench import Episodes, Grid, InputError
from uqdbench.core.user_files import pickled


def last(episode):
    return episode.observations[-1, :2]


def test_pendulum_matches_a_loop_by_hand(rng):
    weights = rng.uniform(-1, 1, 3 * 4 + 4 + 4 + 1)
    episodes = Episodes("Pendulum-v1", hidden=(4,), descriptor=last)
    fitness, descriptor = episodes(weights, np.random.default_rng(1))

    pendulum, total = gymnasium.make("Pendulum-v1"), 0
    state, _ = pendulum.reset(seed=int(np.random.default_rng(1).integers(2**63)))
    for _ in range(200):
        hidden = np.tanh(state @ weights[:12].reshape(3, 4) + weights[12:16])
        torque = 2 * np.tanh(hidden @ weights[16:20] + weights[20])
        state, reward, *_ = pendulum.step(np.float32([torque]))
        total += reward
    assert (fitness, *descriptor) == pytest.approx((total, *state[:2]), abs=1e-5)


def test_a_discrete_policy_balances_the_pole(rng):
    episodes = Episodes("CartPole-v1", hidden=(), descriptor=last, max_steps=100)
    towards_the_lean = np.array([[0, 0], [0, 0], [0, 1], [0, 1], [0, 0]]).ravel()
    good, bad = episodes.play(towards_the_lean, rng), episodes.play(-towards_the_lean, rng)
    assert (good.observations.shape, len(good.infos), good.terminated) == ((101, 4), 101, False)
    assert bad.terminated
    assert len(bad.rewards) == len(bad.actions) < 20


class Echo(gymnasium.Env):
    observation_space = spaces.Dict(place=spaces.Discrete(2), speed=spaces.Box(0, 1, (1,)))

    def __init__(self, action_space):
        self.action_space = action_space

    def reset(self, seed=None, options=None):
        return {"place": 1, "speed": np.float32([0.5])}, {}

    def step(self, action):
        assert action in self.action_space
        return self.reset()[0], 1.0, False, False, {}


@pytest.mark.parametrize(
    ("space", "outputs", "action"),
    [
        (spaces.Discrete(3, start=-1), [5, 0, 1], -1),
        (spaces.MultiDiscrete([2, 3], start=[0, 10]), [0, 1, 0, 0, 1], [1, 12]),
        (spaces.MultiBinary(2), [1, -1], [1, 0]),
        (
            spaces.Box(np.float32([2, 0, -np.inf]), np.float32([4, np.inf, np.inf])),
            [0, -3, -3],
            [3, 0, -3],
        ),
    ],
)
def test_each_kind_of_action(space, outputs, action, rng):
    episodes = Episodes(lambda: Echo(space), hidden=(), descriptor=last, max_steps=2)
    episode = episodes.play(np.r_[np.zeros(3 * len(outputs)), outputs], rng)
    assert episode.actions.tolist() == [action] * 2
    assert episode.observations[0].tolist() == [0, 1, 0.5]


def test_episodes_differ_and_follow_the_seed():
    episodes = Episodes("Pendulum-v1", descriptor=last, max_steps=5)
    uqdbench.register("Swing-v0", episodes, grid=Grid((3, 3)), fitness_bounds=(-90, 0))
    task = uqdbench.make("Swing-v0")
    assert (task.spec.environment.genes, task.spec.environment.gene_bounds) == (41, (-1, 1))
    first, again = (
        each.evaluate([[0.5] * 41], 4, rng=np.random.default_rng(0))[0]
        for each in (task, pickle.loads(pickled(task)))
    )
    assert len(np.unique(first)) == 4
    assert np.array_equal(first, again)


def test_an_environment_needs_no_registration_where_it_is_sent(rng):
    gymnasium.register(
        "Echo-v0", Echo, max_episode_steps=3, kwargs={"action_space": spaces.Discrete(2)}
    )
    sent = pickled(Episodes("Echo-v0", hidden=(), descriptor=last))
    del gymnasium.registry["Echo-v0"]
    assert pickle.loads(sent)(np.zeros(8), rng)[0] == 3


@pytest.mark.parametrize(
    ("environment", "options", "cause"),
    [
        ("Pendulm-v1", {}, "Did you mean: `Pendulum`"),
        (3, {}, "Gymnasium ID, or a function"),
        ("Pendulum-v1", {"hidden": 8}, "hidden must list"),
        ("Pendulum-v1", {"hidden": (0,)}, "size in hidden"),
        ("Pendulum-v1", {"descriptor": (0, 1)}, "descriptor must be a function"),
        (lambda: Echo(spaces.Discrete(2)), {}, "needs max_steps"),
        (lambda: Echo(spaces.Text(3)), {"max_steps": 1}, "cannot act in"),
    ],
)
def test_mistakes_name_their_cause(environment, options, cause):
    with pytest.raises(InputError, match=cause):
        Episodes(environment, **{"descriptor": last} | options)

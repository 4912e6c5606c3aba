import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import uqdbench

ROBOTS = ["MazeRobot-Medium-v0", "MazeRobot-Hard-v0"]


@pytest.mark.parametrize("name", [*uqdbench.registry, *ROBOTS])
def test_passes_check_env(name):
    check_env(gymnasium.make(f"uqdbench/{name}").unwrapped)


@pytest.mark.parametrize("mode", [None, "sync"])
def test_every_batch_of_a_vector_env_is_evaluated(mode, rng):
    envs = gymnasium.make_vec("uqdbench/RedundantArm-v0", 3, vectorization_mode=mode, joints=5)
    envs.reset(seed=0)
    for actions in rng.random((4, 3, 5)):
        observations, rewards, terminated, truncated, _ = envs.step(actions)
        fitness, descriptors = uqdbench.make("RedundantArm-v0", joints=5).evaluate(actions)
        assert (rewards == fitness).all()
        assert (observations == descriptors).all()
        assert not (terminated | truncated).any()


@pytest.mark.parametrize("mode", [None, "sync"])
@pytest.mark.parametrize("seed", [3, [1, 2]])
def test_vector_noise_follows_the_seed_and_differs_between_envs(mode, seed):
    envs = gymnasium.make_vec("uqdbench/RedundantArm-GaussFitness-v0", 2, vectorization_mode=mode)
    rewards = []
    for _ in range(2):
        envs.reset(seed=seed)
        rewards.append(envs.step(np.zeros((2, 8)))[1].tolist())
    assert rewards[0] == rewards[1]
    assert rewards[0][0] != rewards[0][1]


def test_the_robot_ends_at_the_goal_and_its_return_is_the_fitness_gained():
    env = gymnasium.make("uqdbench/MazeRobot-Hard-v0", walls=[], goal=(136, 184))
    env.reset()
    rewards, terminated = [], False
    while not terminated and len(rewards) < 400:
        _, reward, terminated, _, info = env.step(np.array([0.5, 1]))
        rewards.append(reward)
    assert terminated
    assert sum(rewards) == pytest.approx(info["fitness"] - 200)


def test_the_robot_is_drawn_where_it_is():
    env = gymnasium.make("uqdbench/MazeRobot-Hard-v0", render_mode="rgb_array")
    env.reset()
    assert env.render()[3 * 184, 3 * 32].tolist() == [65, 105, 225]

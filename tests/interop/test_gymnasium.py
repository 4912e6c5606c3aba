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


def transcript(mode, task, resets, **options):
    """All that three environments return over five steps after each reset."""
    envs = gymnasium.make_vec(f"uqdbench/{task}", 3, vectorization_mode=mode, **options)
    rng, returned = np.random.default_rng(0), []
    for seed, mask in resets:
        chosen = None if mask is None else {"reset_mask": np.array(mask)}
        returned.append(envs.reset(seed=seed, options=chosen))
        returned += [envs.step(rng.random(envs.action_space.shape)) for _ in range(5)]
    return returned


@pytest.mark.parametrize("limit", [None, -1, 1, 3])
@pytest.mark.parametrize(
    "task", ["RedundantArm-BimodalFitness-v0", "RedundantArm-GaussPhenotype-v0"]
)
def test_with_a_list_of_seeds_the_own_mode_equals_sync(task, limit):
    resets = [
        ([7, 1, 7], None),
        (None, None),
        ([None, 2, None], None),
        ([4, 5, 6], [True, False, False]),
        (20, [False, True, True]),
    ]
    own, sync = (transcript(mode, task, resets, max_episode_steps=limit) for mode in (None, "sync"))
    np.testing.assert_equal(own, sync)


def test_with_one_seed_the_own_mode_equals_sync_but_for_the_noise():
    resets = [(3, None), (None, [False, True, False]), (4, None)]
    options = {"max_episode_steps": 2, "disable_env_checker": True}
    own, sync = (transcript(m, "RedundantArm-v0", resets, **options) for m in (None, "sync"))
    np.testing.assert_equal(own, sync)


def test_one_seed_after_a_list_gives_one_batch_of_its_own_stream():
    task = "RedundantArm-GaussFitness-v0"
    envs, actions = gymnasium.make_vec(f"uqdbench/{task}", 3), np.zeros((3, 8))
    envs.reset(seed=[1, 2, 3])
    envs.reset(seed=5)
    batch = uqdbench.make(task).evaluate(actions, rng=np.random.default_rng(5))
    assert (envs.step(actions)[1] == batch[0]).all()


@pytest.mark.parametrize(
    ("options", "seed", "cause"),
    [
        ({}, [1, 2], "3 environments need as many seeds, not 2"),
        ({}, [1, 2, -3], "seed must be a whole number"),
        ({"max_episode_steps": 0}, 0, "max_episode_steps"),
    ],
)
def test_a_vector_env_names_a_mistake(options, seed, cause):
    with pytest.raises(uqdbench.InputError, match=cause):
        gymnasium.make_vec("uqdbench/RedundantArm-v0", 3, **options).reset(seed=seed)


SPAWNING = """
import gymnasium, numpy, uqdbench
from helper import scaled

if __name__ == "__main__":
    noise = [uqdbench.Uncertainty("fitness", "gaussian", {"sigma": 0.1})]
    uqdbench.register("Mine-v0", scaled(100), genes=1, grid=uqdbench.Grid((4,)),
                      fitness_bounds=(0, 100), uncertainty=noise)
    for mode, options in (("sync", {}), ("async", {"context": "spawn"})):
        envs = gymnasium.make_vec("uqdbench/Mine-v0", 2, mode, options, sigma=0.5)
        envs.reset(seed=0)
        print(*envs.step(numpy.array([[0.25], [0.5]]))[1])
        envs.close()
"""


def test_a_users_task_runs_in_spawned_workers(python, tmp_path):
    (tmp_path / "helper.py").write_text("def scaled(by):\n    return lambda x: (by * x[:, 0], x)")
    (tmp_path / "main.py").write_text(SPAWNING)
    done = python("main.py")
    assert done.returncode == 0, done.stderr
    sync, spawned = done.stdout.splitlines()
    assert sync == spawned
    assert [float(each) for each in spawned.split()] == pytest.approx([25, 50], abs=2)


def test_an_environments_spec_goes_through_json():
    text = gymnasium.make("uqdbench/RedundantArm-v0", joints=3).spec.to_json()
    again = gymnasium.make(gymnasium.envs.registration.EnvSpec.from_json(text))
    assert again.action_space.shape == (3,)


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

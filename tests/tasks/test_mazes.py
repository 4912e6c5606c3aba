import gymnasium
import numpy as np
import pytest

import uqdbench
from uqdbench import InputError, make

HARD = "DeceptiveMaze-Hard-v0"


@pytest.mark.parametrize(
    ("maze", "outputs", "steps", "pose", "ranges", "radar"),
    [
        ("Medium", None, 0, (30, 22, 0), (16.85, 23.66, 66.43, 72.50, 100, 22.26), 0),
        ("Medium", (0.5, 1), 400, (82.5, 22, 0), (16.48, 23.14, 13.93, 9.07, 11.89, 74.76), 0),
        (
            "Medium",
            (0.25, 0.75),
            30,
            (60.139, 14.187, 286.5),
            (31.81, 10.08, 9.18, 18.25, 35.18, 100),
            1,
        ),
        ("Hard", None, 0, (36, 184, 0), (100, 81.56, 55.24, 24.07, 17.38, 29.35), 3),
        (
            "Hard",
            (0.6, 0.6),
            20,
            (56.586, 187.562, 21),
            (72.24, 55.30, 25.67, 14.51, 14.45, 53.82),
            3,
        ),
        (
            "Hard",
            (0.25, 0.75),
            30,
            (91.985, 144.270, 286.5),
            (37.53, 30.72, 16.91, 19.57, 100, 58.69),
            0,
        ),
    ],
)
def test_constant_outputs_match_the_original_simulator(maze, outputs, steps, pose, ranges, radar):
    env = gymnasium.make(f"uqdbench/MazeRobot-{maze}-v0")
    observation, info = env.reset()
    for _ in range(steps):
        observation, *_, info = env.step(np.array(outputs))
    assert (*info["position"], info["heading"]) == pytest.approx(pose, abs=0.01)
    assert 100 * observation[:6] == pytest.approx(ranges, abs=0.01)
    assert (observation[6:] == np.eye(4)[radar]).all()


@pytest.mark.parametrize(
    ("maze", "ends"),
    [("Medium", [[72.87, 30.31], [15.59, 112.55]]), ("Hard", [[45.83, 156.78], [64.99, 143.07]])],
)
def test_controller_vectors(maze, ends):
    task = make(f"DeceptiveMaze-{maze}-v0")
    fitness, found = task.evaluate([[0.505] * 152, [0.495] * 152])
    assert found == pytest.approx(np.array(ends), abs=0.01)
    assert fitness == pytest.approx(300 - np.hypot(*(found - task.spec.environment.goal).T))


def test_the_controller_is_the_documented_network(rng):
    solution = rng.uniform(0.4, 0.6, 152)
    weights, units = 6 * (solution.reshape(8, 19) - 0.5), np.zeros(8)
    env = gymnasium.make("uqdbench/MazeRobot-Hard-v0")
    observation, _ = env.reset()
    for _ in range(20):
        units = 1 / (1 + np.exp(-4.924273 * weights @ np.r_[1, observation, units]))
        observation, *_, info = env.step(units[:2])
    path = make(HARD, path_points=20, cells=2).evaluate([solution])[1][0]
    assert path[:2] == pytest.approx(info["position"], abs=0.01)
    assert (path[-2:] == make(HARD).evaluate([solution])[1][0]).all()


def test_a_robots_result_depends_on_neither_batch_nor_threads(rng, python, tmp_path):
    solutions, task = rng.random((200, 152)), make(HARD)
    ends = task.evaluate(solutions)[1]
    assert (task.evaluate(solutions[::-1])[1] == ends[::-1]).all()
    assert all((task.evaluate(solutions[[row]])[1] == ends[row]).all() for row in (0, 31, 199))
    np.save(tmp_path / "x.npy", solutions)
    code = "import numpy, uqdbench\n"
    code += f"print(uqdbench.make('{HARD}').evaluate(numpy.load('x.npy'))[1].sum())"
    assert {float(python("-c", code, NUMBA_NUM_THREADS=n).stdout) for n in "13"} == {ends.sum()}


def test_no_robot_leaves_the_hard_maze_but_some_leave_the_open_one(rng):
    solutions = rng.random((1000, 152))
    assert (
        8 < make(HARD).evaluate(solutions)[1].min() < make(HARD).evaluate(solutions)[1].max() < 195
    )
    assert make("DeceptiveMaze-Open-v0").evaluate(solutions)[1].max() > 300


def test_own_walls_and_stopping_at_the_goal():
    forwards = np.full((1, 152), 0.5)
    forwards[0, 19] = 1  # The bias of the second output.
    layout = {"start": (0, 0, 0), "goal": (100, 0)}
    assert make(HARD, walls=[], **layout).evaluate(forwards)[0] > 295
    blocked = make(HARD, walls=[(50, -20, 50, 20)], **layout).evaluate(forwards)[1]
    assert 39 <= blocked[0, 0] <= 42


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"walls": [(1, 2, 3)]}, r"walls must have shape \(n, 4\)"),
        ({"walls": [(1, 1, 1, 1)]}, "is a point"),
        ({"start": (5, 100, 0)}, "inside wall 3"),
        ({"path_points": 501}, "500 at most"),
        ({"path_points": 500}, "cells=1000"),
    ],
)
def test_bad_mazes_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        make(HARD, **settings)


def test_a_path_of_1000_dimensions_is_scored_on_cvt_cells():
    result = uqdbench.run(
        "map-elites", make(HARD, path_points=500, cells=20), seed=0, budget=256, checkpoints=1
    )
    assert result.elites.descriptors.shape[1] == 1000
    assert result.scores.corrected_coverage == result.scores.illusory_coverage > 0


def test_noisy_start_is_uniform_around_the_start():
    still = np.full((1, 152), 0.5)
    ends = make("DeceptiveMaze-Hard-NoisyStart-v0", seed=0).evaluate(still, 2000)[1][0]
    assert ends.min(axis=0) == pytest.approx([33, 181], abs=0.05)
    assert ends.max(axis=0) == pytest.approx([39, 187], abs=0.05)


def test_motor_noise_is_fresh_at_every_step():
    task = make("DeceptiveMaze-Hard-NoisyDynamics-v0", seed=0, walls=[], path_points=40, cells=2)
    after_ten = task.evaluate(np.full((1, 152), 0.5), 4000)[1][0, :, 0]
    # The k-th last draw moves the robot by k times itself.
    assert after_ten.std() == pytest.approx(0.1 * np.sqrt(sum(k * k for k in range(11))), rel=0.05)


@pytest.mark.parametrize(
    ("degrees", "end"),
    [
        ([0] * 20, (10, 1)),
        ([90] * 20, (1, 3.349999)),
        ([45] * 20, (10, 6.349999)),
        (np.degrees(0.7 * np.arange(20)), (5.462518, 1.406386)),
        ([0] * 4 + [90] * 2 + [180] * 4 + [90] * 2 + [0] * 4 + [270, 90] * 2, (9, 9)),
    ],
)
def test_mini_maze_vectors(degrees, end):
    fitness, ends = make("DeceptiveMaze-Mini-v0").evaluate([(np.divide(degrees, 360) + 0.5) % 1])
    assert ends[0] == pytest.approx(end, abs=5e-7)
    assert fitness[0] == pytest.approx(-np.hypot(end[0] - 9, end[1] - 9), abs=1e-6)

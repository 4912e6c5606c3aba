"""The robots through `task.evaluate`, beside MuJoCo's bare steps and Gymnasium's loop."""

import ctypes
import functools
import os
import subprocess
from pathlib import Path

import gymnasium
import mujoco
import numba
import numpy as np
import pytest

import uqdbench
from uqdbench.tasks.robots import engine

ROBOTS = [name for name, spec in uqdbench.registry.items() if "mujoco" in spec.environment.requires]


@pytest.fixture
def threads(monkeypatch):
    limit = functools.partial(monkeypatch.setattr, numba.config, "NUMBA_NUM_THREADS")
    limit(1)
    return limit


def bare_steps(task, solutions, monkeypatch):
    """A replay of the very episodes: their starts and commands go to mj_step and nothing else."""
    robot = task.spec.environment
    model = engine.model_of(robot.body)
    data, episodes, act = mujoco.MjData(model), [], type(robot).act

    def recording(self, physics, solution, noise):
        # An episode that is cut after k ticks leaves its k-th command behind.
        ticks, commands = act(self, physics, solution, noise), []
        for tick in range(1, ticks + 1):
            act(self, physics._replace(poses=physics.poses[: tick + 1]), solution, noise)
            commands.append(physics.controls.copy())
        engine.begin(physics, noise)
        episodes.append((physics.pose.copy(), physics.velocity.copy(), np.array(commands)))
        return act(self, physics, solution, noise)

    with monkeypatch.context() as patch:
        patch.setattr(type(robot), "act", recording)
        task.evaluate(solutions, rng=np.random.default_rng(1))
    step = ctypes.CDLL(min(Path(mujoco.__file__).parent.glob("libmujoco.*"))).mj_step
    step.argtypes, step.restype = [ctypes.c_ssize_t] * 2, None

    @numba.njit
    def play(model, data, controls, commands, repeats):
        for command in commands:
            for motor in range(len(controls)):
                controls[motor] = command[motor]
            for _ in range(repeats):
                step(model, data)

    def replay():
        for pose, velocity, commands in episodes:
            mujoco.mj_resetData(model, data)
            data.qpos, data.qvel = pose, velocity
            play(model._address, data._address, data.ctrl, commands, robot.steps_per_tick)

    return replay


@pytest.mark.parametrize("name", ROBOTS)
@pytest.mark.parametrize("batch", [32, 1000])
def test_overhead(race, threads, monkeypatch, name, batch):
    """Recording is slow, so a batch repeats a few episodes, noise and all."""
    task, distinct = uqdbench.make(name), 8
    robot = task.spec.environment
    solutions = np.random.default_rng(0).random((distinct, robot.genes))
    drawn, evaluate = {}, type(robot).evaluate

    def with_the_same_noise(self, rows, **noise):
        drawn.update({} if drawn else noise)
        cycle = np.arange(len(rows)) % distinct
        return evaluate(self, solutions[cycle], **{k: v[cycle] for k, v in drawn.items()})

    monkeypatch.setattr(type(robot), "evaluate", with_the_same_noise)
    task, rows = uqdbench.make(name), np.tile(solutions, (batch // distinct, 1))
    replay = bare_steps(task, solutions, monkeypatch)
    race(
        f"`evaluate` of {batch:,} on `{name}`, one core",
        lambda: task.evaluate(rows),
        rounds=7 if batch < 100 else 3,
        bare_steps=lambda: [replay() for _ in range(batch // distinct)],
    )


def test_the_ant_against_gymnasium(race, threads):
    """Weights are small, so that both sides stay up for all 100 ticks."""
    task, theirs = (
        uqdbench.make("Ant-NoisyOmni-v0"),
        gymnasium.make("Ant-v5", include_cfrc_ext_in_observation=False, max_episode_steps=100),
    )
    weights = np.random.default_rng(0).uniform(-0.15, 0.15, (32, 296))

    def loop():
        for each in weights:
            first, second = each[:224].reshape(28, 8), each[224:].reshape(9, 8)
            observed, ended, cut = theirs.reset()[0], False, False
            while not (ended or cut):
                hidden = np.tanh(observed @ first[:-1] + first[-1])
                observed, _, ended, cut, _ = theirs.step(np.tanh(hidden @ second[:-1] + second[-1]))

    title = "32 episodes of the ant, one core"
    race(title, lambda: task.evaluate((weights + 1) / 2), Gymnasium=loop)


@pytest.mark.parametrize("name", ["Hexapod-v0", "Biped-v0", "Ant-NoisyOmni-v0"])
@pytest.mark.parametrize("batch", [32, 1000])
def test_two_cores(race, threads, name, batch):
    task = uqdbench.make(name)
    solutions = np.random.default_rng(0).random((batch, task.spec.environment.genes))

    def on(count):
        threads(count)
        task.evaluate(solutions, rng=np.random.default_rng(1))

    title = f"`evaluate` of {batch:,} on `{name}`, two cores"
    race(title, lambda: on(2), rounds=7 if batch < 100 else 3, one_core=lambda: on(1))


@pytest.mark.skipif("QDAX_PYTHON" not in os.environ, reason="docs/speed.md says how to set it up.")
@pytest.mark.parametrize("batch", [32, 1000])
def test_the_ant_against_qdax(race, batch):
    task = uqdbench.make("Ant-NoisyOmni-v0")
    solutions = np.random.default_rng(0).uniform(0.425, 0.575, (batch, 296))
    command = os.environ["QDAX_PYTHON"], Path(__file__).with_name("qdax_ant.py"), str(batch)
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as peer:

        def theirs():
            print(file=peer.stdin, flush=True)
            assert f"scored {batch}\n" in peer.stdout

        title = f"{batch:,} episodes of the ant, two cores"
        race(title, lambda: task.evaluate(solutions), rounds=3, QDax=theirs)


def test_memory(benchmark, peak_megabytes):
    """The hexapod's noise is the widest: 5,418 numbers for each episode."""
    code = "uqdbench.make('Hexapod-NoisyOmni-v0').evaluate(numpy.full((10_000, 36), 0.3))"
    megabytes = benchmark.pedantic(peak_megabytes, (code,), rounds=1)
    title = "A process that evaluates 10,000 on `Hexapod-NoisyOmni-v0`"
    benchmark.extra_info.update(title=title, megabytes=megabytes, calls=1, peers={})
    assert megabytes < 1000

from functools import partial

import gymnasium
import numpy as np
import peers
import pytest

import uqdbench

TASK = "RedundantArm-SmallGaussDescriptor-v0"


def map_elites(samples=1, generations=2000, batch=128, joints=8, side=100, checkpoints=1):
    task = uqdbench.make(TASK, joints=joints, grid=(side, side))
    budget = generations * batch * samples
    return uqdbench.run(
        "map-elites",
        task,
        seed=0,
        budget=budget,
        checkpoints=checkpoints,
        samples=samples,
        batch_size=batch,
    )


@pytest.mark.parametrize("samples", [1, 30])
def test_the_papers_workload(race, samples):
    race(
        f"`run`, the paper's workload, samples={samples}",
        partial(map_elites, samples),
        rounds=3,
        pyribs=partial(peers.pyribs_map_elites, samples),
        QDax=peers.qdax_map_elites(peers.jax_arm, samples),
    )


def test_ten_checkpoints(race):
    ours, theirs = partial(map_elites, checkpoints=10), partial(peers.pyribs_map_elites, 1)
    race("The same with ten checkpoints, samples=1", ours, rounds=9, pyribs=theirs)


@pytest.mark.parametrize("samples", [1, 30])
def test_ask_and_tell(race, samples):
    def loop():
        task = uqdbench.make(TASK, seed=0)
        cls = uqdbench.algorithms["map-elites"]
        search = cls(uqdbench.problem_of(task), np.random.default_rng(0), samples=samples)
        for _ in range(2000):
            search.tell(*task.evaluate(*search.ask()))

    race(
        f"The same by ask and tell, samples={samples}",
        loop,
        rounds=9,
        pyribs=partial(peers.pyribs_map_elites, samples),
    )


@pytest.mark.parametrize(
    "shape",
    [
        {"generations": 200},
        {"generations": 20_000},
        {"joints": 3},
        {"joints": 100},
        {"batch": 1},
        {"batch": 37},
        {"batch": 10_000, "generations": 100},
        {"side": 10},
        {"side": 1000},
    ],
    ids=str,
)
def test_other_shapes(race, shape):
    spelled = ", ".join(f"{key}={value}" for key, value in shape.items())
    race(
        f"`run`, {spelled}",
        partial(map_elites, **shape),
        rounds=3,
        pyribs=partial(peers.pyribs_map_elites, 1, **shape),
    )


def test_six_descriptor_axes(race, sphere):
    def theirs():
        scheduler = peers.pyribs_scheduler(side=6, axes=6)
        for _ in range(2000):
            scheduler.tell(*sphere(scheduler.ask()))

    ours = partial(uqdbench.run, "map-elites", "Six-v0", seed=0, budget=256_000)
    race("`run`, a NumPy task with 6 descriptor axes", ours, rounds=3, pyribs=theirs)


@pytest.mark.parametrize(
    ("rows", "joints"), [(1, 8), (37, 8), (128, 8), (100_000, 8), (10_000, 3), (10_000, 100)]
)
def test_evaluate(race, rng, rows, joints):
    solutions, task = rng.random((rows, joints)), uqdbench.make("RedundantArm-v0", joints=joints)
    title = f"`evaluate`, {rows:,} × {joints} genes"
    race(title, partial(task.evaluate, solutions), NumPy=partial(peers.plain_arm, solutions))


def test_gymnasium_step(race, rng):
    ours = gymnasium.make(f"uqdbench/{TASK}")
    theirs = gymnasium.make(gymnasium.envs.registration.EnvSpec("Plain-v0", peers.PlainArmEnv))
    for env in (ours, theirs):
        env.reset(seed=0)
    action = rng.random(8)
    race(
        "Gymnasium, one step", partial(ours.step, action), a_NumPy_env=partial(theirs.step, action)
    )


@pytest.mark.parametrize("count", [1, 128])
def test_gymnasium_vector_step(race, rng, count):
    ours = gymnasium.make_vec(f"uqdbench/{TASK}", count)
    theirs = gymnasium.vector.SyncVectorEnv([peers.PlainArmEnv] * count)
    for envs in (ours, theirs):
        envs.reset(seed=0)
    actions = rng.random((count, 8))
    race(
        f"Gymnasium, a vector step of {count}",
        partial(ours.step, actions),
        NumPy_envs=partial(theirs.step, actions),
    )


def test_the_pyribs_adapter(race):
    class Adapted(uqdbench.RibsAlgorithm):
        def make_scheduler(self):
            return peers.pyribs_scheduler()

    def bare():
        scheduler, task = peers.pyribs_scheduler(), uqdbench.make(TASK, seed=0)
        for _ in range(2000):
            scheduler.tell(*task.evaluate(scheduler.ask()))

    ours = partial(uqdbench.run, Adapted, TASK, seed=0, budget=256_000)
    race("pyribs under `run`", ours, rounds=21, the_bare_loop=bare)


@pytest.mark.parametrize("samples", [1, 30])
def test_the_qdax_scoring_function(race, samples):
    ours = peers.qdax_map_elites(uqdbench.qdax_scoring_function(TASK), samples, 200)
    theirs = peers.qdax_map_elites(peers.jax_arm, samples, 200)
    race(f"QDax on our scoring function, samples={samples}", ours, rounds=15, a_JAX_arm=theirs)
